// Package learn holds what all learners share: the problem that they are
// given and the hypothesis that they return. Most programs use package erm,
// which picks a learner and checks its answer.
package learn

import (
	"context"
	"encoding/binary"
	"runtime"
	"slices"
	"strconv"

	"folearn/erm/shard"
	"folearn/internal/bitset"
	"folearn/logic"
	"folearn/logic/eval"
	"folearn/structure"
)

// Logic names the language in which a learner may answer.
type Logic string

// The logics. With Auto, counts and sums appear only where they pay for their length.
const (
	Auto Logic = ""
	FO   Logic = "fo"
	FOCN Logic = "focn"
	FOWA Logic = "fowa"
	MSO  Logic = "mso"
	// LFP has recursive definitions. A learner may answer in it under Auto, and it cannot be asked for.
	LFP Logic = "lfp"
)

// Unbounded leaves the rank or the number of parameters to the learner.
const Unbounded = -1

// Sample is a list of labelled tuples of one length. Repeated and
// contradictory examples each count.
type Sample struct {
	Arity    int
	Elements []structure.Element // the tuples, one after another
	Positive []bool
	// Weights, if not nil, says for how many tuples each example stands. A drawn
	// negative stands for many, and a listed example for one.
	Weights []float64
}

// Len returns the number of examples.
func (s Sample) Len() int { return len(s.Positive) }

// Tuple returns example i without copying it.
func (s Sample) Tuple(i int) []structure.Element {
	return s.Elements[i*s.Arity : (i+1)*s.Arity : (i+1)*s.Arity]
}

// Subset returns the examples with the given indexes, in that order.
func (s Sample) Subset(indexes []int) Sample {
	return Sample{
		Arity:    s.Arity,
		Elements: pickTuples(s.Elements, s.Arity, indexes),
		Positive: pick(s.Positive, indexes),
		Weights:  pick(s.Weights, indexes),
	}
}

// Errors counts the negative examples that are accepted, and the positive ones that are not.
func (s Sample) Errors(accepted []bool) (falsePositives, falseNegatives int) {
	for i, isAccepted := range accepted {
		if isAccepted && !s.Positive[i] {
			falsePositives++
		} else if !isAccepted && s.Positive[i] {
			falseNegatives++
		}
	}
	return falsePositives, falseNegatives
}

// Key returns a text that identifies a tuple, for use in a map.
func Key(tuple []structure.Element) string {
	key := make([]byte, 0, 32)
	for _, e := range tuple {
		key = binary.LittleEndian.AppendUint32(key, uint32(e))
	}
	return string(key)
}

func pickTuples(tuples []structure.Element, arity int, indexes []int) []structure.Element {
	picked := make([]structure.Element, 0, len(indexes)*arity)
	for _, i := range indexes {
		picked = append(picked, tuples[i*arity:(i+1)*arity]...)
	}
	return picked
}

// Cost weighs the two kinds of error. The zero value weighs them equally.
type Cost struct{ FalsePositive, FalseNegative float64 }

// Weights returns the weight of a false positive and of a false negative.
func (c Cost) Weights() (falsePositive, falseNegative float64) {
	if c == (Cost{}) {
		return 1, 1
	}
	return c.FalsePositive, c.FalseNegative
}

// Of returns the weight of some errors, scaled so that the two kinds weigh 1 on average.
func (c Cost) Of(falsePositives, falseNegatives int) float64 {
	fp, fn := c.Weights()
	return 2 * (fp*float64(falsePositives) + fn*float64(falseNegatives)) / (fp + fn)
}

// Problem is a learning task with two labels.
type Problem struct {
	Structure *structure.Structure
	Sample    Sample
	Logic     Logic
	Rank      int // upper bound on quantifier rank, or Unbounded
	Params    int // upper bound on the number of elements named, or Unbounded
	MaxSize   int // upper bound on the number of atoms, or 0 for none
	Cost      Cost

	// View says what each example may see of Structure. It is nil if all see everything.
	View *View
	// Unlisted says that only the positives were given. The negatives stand, by their
	// weights, for all unlisted tuples, which are unknown rather than false. The best
	// formula is then the narrowest short one that covers the positives.
	Unlisted bool

	// Literals, if not nil, are what the default search combines, in place of the facts of Structure.
	Literals []Literal

	// Partial, if not nil, says that Structure holds only the examples' surroundings.
	Partial *Partial

	Jobs     int // at most this many goroutines; 0 means one per core
	Seed     uint64
	Progress func(Progress) // may be nil; never called concurrently
	// Runner, if not nil, runs the searches for parameters in place of [shard.Local].
	Runner shard.Runner
}

// Partial marks a structure that holds only the rows near the examples. A learner must not count over all its
// elements or follow paths of any length, since the whole would give other results. Problem.Rank is set so low
// that no formula reaches the outermost rows, whose facts are incomplete.
type Partial struct {
	// Blocked are the positions at which an element may lack facts.
	Blocked []structure.Position
}

// Subset returns the problem of the examples with the given indexes, in that order.
func (p *Problem) Subset(indexes []int) *Problem {
	part := *p
	part.Sample, part.View = p.Sample.Subset(indexes), p.View.Subset(indexes)
	part.Literals = slices.Clone(p.Literals)
	for i, literal := range p.Literals {
		part.Literals[i].Holds = bitset.Where(indexes, bitset.Set(literal.Holds).Has)
	}
	return &part
}

// Holds evaluates a formula on each example, through the example's view.
func (p *Problem) Holds(ctx context.Context, f logic.Formula, definitions ...logic.Definition) ([]bool, error) {
	if p.Literals != nil {
		accepted, holds := p.combination(f), make([]bool, p.Sample.Len())
		for example := range accepted.All {
			holds[example] = true
		}
		return holds, nil
	}
	return p.View.Holds(ctx, Question{
		Structure: p.Structure, Formula: f, Variables: Variables(p.Sample.Arity), Definitions: definitions,
		Tuples: p.Sample.Elements, Options: []eval.Option{eval.WithJobs(p.Workers())},
	})
}

// Accepted returns for each example whether h's formula holds. It evaluates that only if h does not say.
func (p *Problem) Accepted(ctx context.Context, h *Hypothesis) ([]bool, error) {
	if h.Accepted != nil {
		return h.Accepted, nil
	}
	return p.Holds(ctx, h.Formula, h.Definitions...)
}

// Workers returns the number of goroutines that a learner may use.
func (p *Problem) Workers() int {
	const alwaysAllowed = 16 // so that results can be compared across Jobs on a small machine
	cores := runtime.GOMAXPROCS(0)
	if p.Jobs > 0 {
		return min(p.Jobs, max(cores, alwaysAllowed))
	}
	return cores
}

// Search runs a search for parameters.
func (p *Problem) Search(ctx context.Context, s *shard.Search) shard.Outcome {
	if p.Runner != nil {
		return p.Runner(ctx, s)
	}
	return shard.Local(ctx, s)
}

// Report passes progress on to whoever listens.
func (p *Problem) Report(progress Progress) {
	if p.Progress != nil {
		p.Progress(progress)
	}
}

// Progress is the state of a running learner.
type Progress struct {
	Stage       string // a few words on what it is doing
	Done, Total int64  // units of work; Total is 0 if unknown
	Errors      int    // of the best formula so far, or -1 before there is one
	Floor       int    // a proved lower bound on errors
}

// Hypothesis is a learner's answer.
type Hypothesis struct {
	// Formula has its free variables among Variables(arity). It names its
	// parameters as logic.Text.
	Formula logic.Formula
	// Definitions are the relations that the learner introduced.
	Definitions []logic.Definition
	// Accepted says for each example whether Formula holds, as the learner reckons it. It may be nil. The errors that
	// are reported never come from it, but from evaluating Formula.
	Accepted []bool
	// Bits is the price of Formula and Definitions, without that of the errors, or 0 if the learner has no prices.
	Bits float64
	// Alternatives are other formulas worth showing, from short to accurate.
	Alternatives []logic.Formula
	// Simpler, if set, is a shorter rule with some errors, where the examples
	// are too few to decide between it and Formula.
	Simpler logic.Formula
	// Equivalent, on strings and trees, is a regular expression or a path that
	// selects the same as Formula, where that is shorter.
	Equivalent string
	// Notes say, a sentence each, what the user should know, such as that the search had to narrow.
	Notes []string
	// Work is what the default search has spent, in cells: about one for each value that it touched.
	Work int64
	// Complete is false if the run was cut short.
	Complete bool
	// Floor is a proved lower bound on the errors of any formula within the
	// problem's bounds. Optimal says that Formula is proved to be a best one.
	Floor   int
	Optimal bool
	// Proof is nil unless the learner went through the formulas by size.
	Proof *Proof
}

// Proof says how far the formulas within a problem's bounds have been gone through.
type Proof struct {
	// Size is the number of atoms up to which no formula does better than the answer.
	Size int `json:"proved_size"`
	// Shortest says that no shorter formula does as well as the answer.
	Shortest bool `json:"shortest"`
}

// Variables returns x1, ..., xk: the free variables of a hypothesis on tuples of length k.
func Variables(k int) []logic.Var {
	vars := make([]logic.Var, k)
	for i := range vars {
		vars[i] = logic.Var("x" + strconv.Itoa(i+1))
	}
	return vars
}
