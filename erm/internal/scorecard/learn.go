package scorecard

import (
	"cmp"
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"folearn/erm/internal/feature"
	"folearn/erm/internal/ground"
	"folearn/erm/learn"
	"folearn/internal/bitset"
	"folearn/internal/lists"
)

// Target is what the examples of a problem are to predict, in place of its two labels.
type Target struct {
	// Quantities, if not nil, has a number for each example.
	Quantities []float64
	// Classes, if not nil, has for each example one of more than two labels, from 0 to Labels-1.
	Classes []uint8
	Labels  int
}

// learner holds what the sums of one card share.
type learner struct {
	ctx, uncancelled context.Context // the second is never cancelled
	problem          *learn.Problem
	size             int // of the sample

	classes         []uint8
	weights         []float64 // of the examples; nil if all count alike
	shifts          []float64 // by label: what the sample's make-up adds to its margin
	quantities      []float64 // less mean, in deviations
	mean, deviation float64

	price    float64 // of a bit, in nats
	longest  int     // conjunction
	summands int     // the most in one sum
	breadth  int     // the fewest proposals that a round tries
	work     int64   // the most cells for joins
	further  int     // the most routes beyond the first
	saved    float64 // the loss, beyond the prices, by all rounds so far
	round    int

	space   *feature.Space
	routes  []*route
	menus   map[*ground.Table][]*bundle
	columns []*column
	seen    map[uint64]bool              // the features that were offered as columns
	paired  map[[2]*feature.Feature]bool // the terms that have been combined
	used    int                          // columns
	rowsOf  map[uint64]bitset.Set
	sums    []*sum
}

// Learn returns a card for a problem with at least one example. With the zero Target, it is
// for the problem's own two labels. The answer is the same for any number of jobs. If ctx
// ends first, Learn returns the best card so far.
func Learn(ctx context.Context, p *learn.Problem, target Target) *Card {
	l := newLearner(ctx, p, target, largestSample)
	if target.Quantities == nil && l.mayFitNoise() {
		held, restore := l.holdOut()
		l.price = highestPrice
		l.gather()
		l.choosePrice(held)
		restore()
	} else {
		l.gather()
	}
	l.run(mostRounds, 2)
	l.refit()
	return l.card()
}

func newLearner(ctx context.Context, p *learn.Problem, target Target, mostExamples int) *learner {
	l := &learner{
		ctx: ctx, uncancelled: context.WithoutCancel(ctx), price: lowestPrice, longest: mostTests, breadth: 24,
		summands: mostParts, further: furtherRoutes,
		work:  math.MaxInt64,
		menus: map[*ground.Table][]*bundle{}, seen: map[uint64]bool{}, rowsOf: map[uint64]bitset.Set{},
		paired: map[[2]*feature.Feature]bool{},
	}
	if target.Classes == nil {
		target.Classes, target.Labels = make([]uint8, p.Sample.Len()), 2
		for i, isPositive := range p.Sample.Positive {
			if isPositive && target.Quantities == nil {
				target.Classes[i] = 1
			}
		}
	}
	for size := mostExamples; ; size = l.size / 2 {
		l.draw(p, target, size)
		l.space = feature.NewSpace(l.problem, float32(reach))
		if l.firstJoinsFit() {
			break
		}
	}
	for label := range target.Labels {
		if label > 0 || target.Labels > 2 {
			l.sums = append(l.sums, l.newSum(label))
		}
	}
	if p.MaxSize > 0 {
		l.shareAtoms(p.MaxSize)
	}
	return l
}

// shareAtoms divides a bound on the size among the sums.
func (l *learner) shareAtoms(atoms int) {
	if l.quantities == nil {
		atoms-- // for the comparison with the cut-off
	}
	for i, s := range l.sums {
		s.budget = (atoms + len(l.sums) - 1 - i) / len(l.sums)
	}
}

// draw takes a sample of at most about size examples, with as many of the rare labels as it can.
func (l *learner) draw(p *learn.Problem, target Target, size int) {
	members := make([][]int, target.Labels)
	for _, i := range rand.New(rand.NewPCG(p.Seed, 1)).Perm(p.Sample.Len()) {
		members[target.Classes[i]] = append(members[target.Classes[i]], i)
	}
	var chosen []int
	l.shifts = make([]float64, target.Labels)
	for rank, label := range rarestFirst(members) {
		all := members[label]
		kept := min(len(all), (size-len(chosen))/(target.Labels-rank))
		chosen = append(chosen, all[:kept]...)
		l.shifts[label] = math.Log(float64(max(1, kept)) / float64(max(1, len(all))))
	}
	slices.Sort(chosen)
	l.problem, l.size = p.Subset(chosen), len(chosen)
	if l.problem.Params > 0 {
		l.problem.Params = 0 // the simplest way to keep to a bound on names is to use none
	}
	l.classes = lists.Map(chosen, func(i int) uint8 { return target.Classes[i] })
	l.weighDrawn()
	if target.Quantities != nil {
		l.standardise(lists.Map(chosen, func(i int) float64 { return target.Quantities[i] }))
	}
}

// rarestFirst returns the labels from the rarest to the commonest.
func rarestFirst(members [][]int) []int {
	labels := make([]int, len(members))
	for i := range labels {
		labels[i] = i
	}
	slices.SortStableFunc(labels, func(a, b int) int { return cmp.Compare(len(members[a]), len(members[b])) })
	return labels
}

// weighDrawn lets drawn negatives keep their proportions, but count as one example each on average.
func (l *learner) weighDrawn() {
	l.weights = slices.Clone(l.problem.Sample.Weights)
	if l.weights == nil {
		return
	}
	var weight, count float64
	for i, class := range l.classes {
		if class == 0 {
			weight, count = weight+l.weights[i], count+1
		}
	}
	for i, class := range l.classes {
		if class == 0 {
			l.weights[i] *= count / weight
		}
	}
	l.shifts[0] -= math.Log(max(1, weight) / max(1, count))
}

func (l *learner) standardise(quantities []float64) {
	l.mean, l.deviation = meanAndDeviation(quantities)
	l.deviation, l.price, l.quantities = cmp.Or(l.deviation, 1), quantityPrice, quantities
	for i, v := range quantities {
		quantities[i] = (v - l.mean) / l.deviation
		l.problem.Sample.Positive[i] = v > l.mean // for the choice of words and names
	}
}

func (l *learner) newSum(label int) *sum {
	s := &sum{
		learner: l, label: label, parts: []*part{l.newPart(proposal{})}, precision: firstPrecision, budget: unbounded,
		margins: make([]float64, l.size), gradient: make([]float64, l.size), slopes: make([]slope, l.size),
	}
	if l.quantities != nil {
		return s
	}
	own := 0.5
	for _, class := range l.classes {
		if int(class) == label {
			own++
		}
	}
	odds := own / float64(l.size+1)
	if len(l.shifts) == 2 {
		odds /= 1 - odds
	} else {
		s.odds = slices.Repeat([]float64{odds}, l.size)
	}
	s.prior = math.Log(odds)
	s.parts[0].setWeight(s.prior, s.margins)
	return s
}

// run improves each sum in turn, until so many rounds in a row have saved next to nothing.
func (l *learner) run(rounds, patience int) {
	for idle := 0; rounds > 0 && idle < patience && l.ctx.Err() == nil; rounds-- {
		l.round++
		l.problem.Report(learn.Progress{Stage: "adding up points", Done: int64(l.round), Errors: -1})
		l.combine()
		saved := 0.0
		for _, s := range l.sums {
			s.differentiate()
			s.refine()
			saved += s.improve(s.scan())
		}
		l.evict()
		l.saved += saved
		idle++
		if saved > max(1, l.saved*leastProgress) {
			idle = 0
		}
	}
}

// refit fits the weights once more, with no new parts.
func (l *learner) refit() {
	for _, s := range l.sums {
		s.differentiate()
		s.improve(nil)
	}
}
