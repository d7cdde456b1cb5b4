// Package eval evaluates formulas on structures.
//
// [Compile] resolves a formula's names and returns a [Query]. Every
// quantifier, count and sum becomes one kind of task: add up a weight over the
// values of some variables that satisfy some conjuncts. A task is planned when
// it first runs:
//
//   - Conjuncts that share no variable are solved apart, and their results multiplied.
//   - Each step binds variables along the guard with the fewest candidates at
//     that moment, so a guarded quantifier costs a degree and hubs are avoided.
//   - A window in time narrows a guard's candidates before any is bound, by
//     bisection if they are stored in the order of their dates.
//   - Where every guard is large, the task takes a detour: the elements far from
//     a bound one are counted as a total minus the near ones, and comparisons
//     with the rest of the structure use a sorted list.
//   - A costly result that depends on at most two elements is remembered in a
//     table of bounded size.
//
// A long rule that repeats its tests is evaluated for many tuples at once, with a bit for each.
// A recursive definition is solved by tabling, from the tuple that is asked about.
//
// Numbers are exact: machine integers that grow when they would overflow.
package eval
