package recursion

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"folearn/erm/learn"
	"folearn/internal/erm/syntax"
	"folearn/logic"
	"folearn/logic/eval"
)

// The widths of the whole search.
const (
	minLevel     = 2
	maxLevel     = 6
	checkedSize  = 1000       // the most examples of one label on which programs are compared
	retryWork    = 20_000_000 // for repeating a move whose result fails on negatives outside its sample
	stepsAllowed = 20_000_000
)

// work is a budget in ticks, of which one is about a look at one fact. It is
// never timed, so the answer does not depend on the machine.
type work struct {
	ctx         context.Context
	used, limit int64
	nextCheck   int64
}

func (w *work) spend(ticks int) { w.used += int64(ticks) }

func (w *work) isSpent() bool {
	if w.used >= w.nextCheck {
		w.nextCheck = w.used + 1<<16
		if w.ctx.Err() != nil {
			w.limit = 0
		}
	}
	return w.used >= w.limit
}

// counts are the true and false positives and the false and true negatives.
type counts struct{ tp, fp, fn, tn float64 }

// bits is the length of the labels, given which examples are accepted.
func (c counts) bits() float64 {
	const notClean = 8
	switch {
	case c.fp+c.fn < 1e-9:
		return 0
	case c.tp*c.tn <= c.fp*c.fn:
		return notClean + entropy(c.tp+c.fn, c.fp+c.tn)
	}
	return notClean + entropy(c.tp, c.fp) + entropy(c.fn, c.tn)
}

func entropy(a, b float64) float64 {
	if a <= 0 || b <= 0 {
		return 0
	}
	return a*math.Log2((a+b)/a) + b*math.Log2((a+b)/b)
}

// learner searches for the program with the least score: the bits of its errors and of its atoms.
type learner struct {
	*learn.Problem
	joiner
	unfolder
	*work
	name     string
	examples []int // those on which programs are compared, in random order
	atomBits float64

	best  *candidate // recursive
	bound float64    // the score to beat
	// onResult is told each recursive program that a move has led to, and may change the limit of work.
	onResult      func(*candidate)
	hardNegatives [2][]int // by whether the program is negated: the negatives that proposals have accepted
}

// candidate is a program with its true score. For a negated program, the
// negative examples count as the positives here.
type candidate struct {
	*program
	counts
	holds     []bool // of the entry, for each of learner.examples
	accepted  []row  // the positives among those
	score     float64
	depthBits float64 // what it saves by its recursion
	graphSize int     // on the last sample
}

func newLearner(p *learn.Problem, name string, w *work) *learner {
	l := &learner{Problem: p, joiner: joiner{newVocabulary(p), w}, unfolder: unfolder{work: w}, work: w, name: name}
	var taken [2]float64
	for _, i := range rand.New(rand.NewPCG(p.Seed, 20)).Perm(p.Sample.Len()) {
		if n := &taken[oneIf(p.Sample.Positive[i])]; *n < checkedSize {
			*n, l.examples = *n+1, append(l.examples, i)
		}
	}
	// On few examples a rule without errors is worth many atoms.
	l.atomBits, l.bound = min(5, entropy(taken[0], taken[1])/40), math.Inf(1)
	return l
}

func oneIf(b bool) int {
	if b {
		return 1
	}
	return 0
}

func identity(arity int) *clause {
	args := make([]int, arity)
	for i := range args {
		args[i] = i
	}
	return &clause{calls: []call{{args: args}}}
}

// search tries ever larger moves, until the work is spent or no larger one can win. The level bounds the literals
// that one move adds. An entry other than the identity uses up some of it, and so does a negation.
func (l *learner) search() {
	entries := make([][]*clause, maxLevel) // by what they take of the level
	if l.Sample.Arity <= maxCallArity {
		entries[0] = []*clause{identity(l.Sample.Arity)}
	}
	for level := minLevel; level <= maxLevel && !l.isSpent() && l.atomBits*float64(level) < l.bound; level++ {
		if level == minLevel+1 {
			copy(entries[1:], l.helperEntries())
		}
		for taken := 0; level-taken >= minLevel; taken++ {
			for _, entry := range entries[taken] {
				l.grow(&program{entry: entry}, level-taken)
			}
			for i := 0; taken > 0 && i < len(entries[taken-1]); i++ {
				l.grow(&program{entry: entries[taken-1][i], isNegated: true}, level-taken)
			}
		}
	}
}

// helperEntries lists the ways in which an example may ask for another relation than its own, the likelier first.
func (l *learner) helperEntries() [][]*clause {
	cells := l.Sample.Subset(l.examples[:min(len(l.examples), sampleSize)]).Elements
	entries := make([][]*clause, 3)
	t := l.firstTable(cells, l.Sample.Arity)
	for arity := 1; arity <= 2; arity++ {
		seen := map[uint64]bool{}
		for size := range 2 {
			for _, s := range l.skeletons(t, size, maxLevel, make([]sort, arity), seen) {
				// The negation of a universal entry is an existential one.
				isPlain := arity == l.Sample.Arity && s.price() == 1
				if extra := size + arity + len(s.calls) - 2; extra < len(entries) && s.calls[0].over == nil && !isPlain {
					entries[extra] = append(entries[extra], s.clause)
				}
			}
		}
	}
	return entries
}

// grow adds clauses to an empty program while they pay. Adding cannot mend a
// false positive, so it first adds only clauses that make none. If that leaves
// errors, it goes back to where another clause scored better, as under noise.
func (l *learner) grow(empty *program, level int) {
	if l.isSpent() {
		return
	}
	var lenient *candidate
	for at := l.candidateOf(empty, make([]bool, len(l.examples))); at != nil && at.fn > 0; {
		pure, best := l.next(at, level, retryWork)
		beatsPure := best != nil && (pure == nil || best.score < pure.score)
		if lenient == nil && beatsPure {
			lenient = best
		}
		at = pure
	}
	for at := lenient; at != nil && at.fn > 0; {
		_, at = l.next(at, max(minLevel, level-1), 0)
	}
}

// next makes one move, with spare work for repeating it.
// It returns the best result with no new false positive, and the best of all.
func (l *learner) next(from *candidate, level int, spare int64) (pure, best *candidate) {
	m := move{learner: l, from: from, sample: l.sampleFor(from), level: level}
	if m.positives == 0 || m.isDone(from.price()+1) {
		return nil, nil
	}
	if len(from.clauses) > 0 {
		g := l.unfold(from.program, m.sample, smallGraph<<(2*level))
		if g == nil {
			return nil, nil
		}
		from.graphSize = g.size()
	}
	start := l.used
	m.run()
	spare -= max(l.used-start, retryWork/5)
	if m.best == nil {
		return nil, nil
	}
	best = l.check(m.best.program, from)
	if m.pure == m.best {
		pure = best
	} else if m.pure != nil {
		pure = l.check(m.pure.program, from)
	}
	best = least(from, best, pure)
	if pure != nil && pure.fp > from.fp {
		var other *candidate
		if spare >= 0 && l.noteHardNegatives(from, pure) {
			pure, other = l.next(from, level, spare)
		} else {
			pure = nil
		}
		best = least(from, best, other)
	}
	return least(from, pure), best
}

// least returns the candidate with the least score, or nil if none is better than from.
func least(from *candidate, candidates ...*candidate) (best *candidate) {
	for _, c := range candidates {
		if c != nil && c.score < cmp.Or(best, from).score {
			best = c
		}
	}
	return best
}

// noteHardNegatives remembers some new false positives for later samples, and reports whether there were any.
func (l *learner) noteHardNegatives(from, to *candidate) bool {
	hard := &l.hardNegatives[oneIf(to.isNegated)]
	before := len(*hard)
	for k, i := range l.examples {
		isNew := to.holds[k] && !from.holds[k] && l.Sample.Positive[i] == to.isNegated && !slices.Contains(*hard, k)
		if isNew && len(*hard) < before+sampleSize/8 {
			*hard = append(*hard, k)
		}
	}
	return len(*hard) > before
}

func (l *learner) sampleFor(c *candidate) (s sample) {
	var negatives []int
	for _, k := range slices.Backward(l.hardNegatives[oneIf(c.isNegated)]) {
		if !c.holds[k] && len(negatives) < sampleSize*3/4 {
			negatives = append(negatives, k)
		}
	}
	for k, i := range l.examples {
		switch {
		case c.holds[k]:
		case l.Sample.Positive[i] != c.isNegated:
			if len(s.tuples) < sampleSize {
				s.tuples = append(s.tuples, l.Sample.Tuple(i))
			}
		case len(negatives) < sampleSize && !slices.Contains(negatives, k):
			negatives = append(negatives, k)
		}
	}
	s.positives = len(s.tuples)
	for _, k := range negatives {
		s.tuples = append(s.tuples, l.Sample.Tuple(l.examples[k]))
	}
	return s
}

// check scores a program by its own fixed point, without the clauses that it
// does not need. It returns nil for one that takes too long.
func (l *learner) check(p *program, from *candidate) *candidate {
	c := l.evaluate(p)
	if c == nil || c.score >= from.score {
		return c
	}
	// A new clause may do the work of older ones, which matters once the program might win.
	for i := len(p.clauses) - 1; i >= 0 && c.bits() < l.bound; i-- {
		shorter := *c.program
		shorter.clauses = slices.Delete(slices.Clone(c.clauses), i, i+1)
		if other := l.evaluate(&shorter); other != nil && other.score < c.score && other.fp <= c.fp {
			c = other
		}
	}
	if !c.isRecursive() {
		return c
	}
	// Where errors remain or a step only swaps arguments, some example must need a second step.
	swaps := slices.ContainsFunc(c.clauses, (*clause).onlySwaps)
	shallow := l.evaluateTo(c.program, oneIf(c.bits() > 0 || swaps))
	if shallow == nil || shallow.bits() <= c.bits() {
		return c
	}
	c.depthBits = shallow.bits() - c.bits()
	if c.score < l.bound {
		l.best, l.bound = c, c.score
	}
	l.onResult(c)
	return c
}

// evaluate returns nil for a program that takes too long.
func (l *learner) evaluate(p *program) *candidate { return l.evaluateTo(p, -1) }

// evaluateTo allows only so many steps in a row, unless that is negative.
func (l *learner) evaluateTo(p *program, steps int) *candidate {
	plain := *p
	plain.isNegated = false
	f, d := plain.write(l.Structure, l.name, l.Sample.Arity)
	definitions := []logic.Definition{d}
	if steps >= 0 {
		definitions = stages(d, steps)
	}
	query, err := eval.Compile(l.Structure, f, learn.Variables(l.Sample.Arity),
		eval.WithDefinitions(definitions...), eval.WithJobs(1), eval.WithStepLimit(stepsAllowed))
	if err != nil {
		return nil
	}
	l.spend(20_000 + 100*len(l.examples)*len(p.clauses))
	holds, err := query.HoldsAll(l.ctx, l.Sample.Subset(l.examples).Elements)
	if err != nil {
		l.spend(stepsAllowed)
		return nil
	}
	return l.candidateOf(p, holds)
}

// stages returns definitions of which the last is d with its recursion cut off after so many steps.
func stages(d logic.Definition, steps int) []logic.Definition {
	stageName := func(i int) string { return fmt.Sprintf("%s, stage %d", d.Name, i) }
	all := []logic.Definition{{Name: stageName(0), Vars: d.Vars, Body: logic.Truth(false)}}
	for i := range steps + 1 {
		body := syntax.RenameRelation(d.Body, d.Name, stageName(i))
		all = append(all, logic.Definition{Name: stageName(i + 1), Vars: d.Vars, Body: body})
	}
	all[len(all)-1].Name = d.Name
	return all
}

func (l *learner) candidateOf(p *program, holds []bool) *candidate {
	c := &candidate{program: p, holds: holds}
	for k, i := range l.examples {
		switch isPositive := l.Sample.Positive[i] != p.isNegated; {
		case holds[k] && isPositive:
			c.tp, c.accepted = c.tp+1, append(c.accepted, l.Sample.Tuple(i))
		case holds[k]:
			c.fp++
		case isPositive:
			c.fn++
		default:
			c.tn++
		}
	}
	c.score = c.bits() + l.atomBits*p.price()
	return c
}
