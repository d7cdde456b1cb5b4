// Package search is the default learner. It looks for the formula that gives the
// shortest description of the labels: the formula's own bits plus the bits of
// its errors. So it needs no declarations, and no flag for noise.
//
// It joins along facts from the examples' own elements, which makes it local.
// docs/search.md has the method. The code is in these layers, from the top down:
//
//   - The learner (learn.go) runs rounds of growing effort, each on a sample of the
//     examples (sample.go), until the budget says that more is not worth it (budget.go,
//     stop.go). It then chooses among their formulas (answer.go).
//   - A round (round.go) climbs: it changes the best formula while that improves its
//     score (climb.go). Where it is stuck, it tries other moves (move.go). Most of those
//     climb by another metric for a while (metric.go).
//   - One step of a climb opens several goals in the formula (goal.go). A goal is a place
//     for a new part, with the labels pushed down to it.
//   - For each goal, drafts of that part grow by one literal at a time (grow.go). A site is
//     where a draft can take the next literal, and an offer is a literal that does well there.
//   - The offers come from scanning a table's menu (scan.go, menu.go): its own literals, and
//     those at the ends of its routes, which are chains of joins (route.go, open.go). They
//     may also be thresholds on terms that are made for one goal (measure.go, tune.go).
//   - After each step the formula is tidied, without new literals (tidy.go, rewrite.go).
//
// A part fixes an example if it puts its label right, and breaks one if it makes it wrong.
// What a part tells is its information gain: the bits that it saves on the labels of the
// examples that it decides. Work is counted in cells of memory touched, and never timed.
package search
