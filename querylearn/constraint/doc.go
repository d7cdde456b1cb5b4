// Package constraint learns constraint models from solutions and from questions.
//
// There are four ways in:
//
//   - [Learn] computes the version space that solutions and non-solutions leave (Conacq).
//   - [LearnSoft] learns weighted constraints from examples of which some are wrong.
//   - [Ask] questions an [Oracle] until one model remains (QuAcq, and active Conacq).
//   - [Mine] finds global constraints and quantified rules, from as little as one solution,
//     and carries them to other sizes (ModelSeeker and Claudien).
//
// Each gives a [Model], which prints as text or MiniZinc. Its [Instance] checks assignments
// and completes partial ones. The language of rules is described in docs/constraints.md.
package constraint
