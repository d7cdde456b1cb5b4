package acquire

import (
	"context"
	"math"
	"slices"

	"folearn/internal/lists"
	"folearn/querylearn/constraint/internal/solver"
)

// Options says which questions a [Learner] may ask.
type Options struct {
	Complete bool // only complete assignments
	General  bool // also questions about whole families
	Seed     uint64
}

// Question is an assignment, or else a family of candidates with its wording.
type Question struct {
	Values []int
	Family []Candidate
	Rule   string // the family with loops, if its cells can be named so
	Words  string
}

// Learner chooses questions until the version space has converged.
//
// Every constraint of the target costs one "no", so the aim is to ask few questions beside those. A likely
// candidate gets a question of its own. Unlikely ones are tested many at a time, so that "yes" and "no" are about
// equally likely, and some are added to the questions about uncertain guesses. If such a set gets a "no", it is
// halved.
type Learner struct {
	*belief
	options      Options
	finder       *finder
	filler       filler
	whole        *wholeSearch
	settled      []mask // for each scope: candidates that no informative question violates
	deferred     []mask // those that only questions presumed to fail can test
	order        []uint32
	stale        bool
	checks       int
	unsurprising int // answers since the belief was updated
}

// NewLearner returns a learner without answers.
func NewLearner(b *Bias, options Options) *Learner {
	l := &Learner{belief: newBelief(newSpace(b)), options: options, finder: newFinder(b, options.Seed), stale: true,
		settled: make([]mask, len(b.scopes)), deferred: make([]mask, len(b.scopes)), order: make([]uint32, len(b.scopes))}
	l.filler = filler{belief: l.belief, random: l.finder.random, resting: l.deferred}
	for at := range l.order {
		l.order[at] = l.finder.random.Uint32()
	}
	return l
}

// Record takes in an answer, to a question of the learner's or not. Its only error is a [*Clash].
func (l *Learner) Record(a Answer) error {
	about, err := l.record(a)
	if err != nil {
		return err
	}
	l.observe(a, about)
	if len(about) > 0 {
		l.checks = 0
	} else {
		l.checks++
	}
	// Confirming what was all but certain changes little.
	expected := !a.Yes && a.Values != nil && l.scopeOf[about[0]] == l.scopeOf[about[len(about)-1]] &&
		slices.ContainsFunc(about, func(c Candidate) bool { return l.probability(c) > 0.99 })
	l.unsurprising++
	if !expected || l.unsurprising > 40 {
		l.stale, l.unsurprising = true, 0
	} else if !l.stale {
		l.noteExplanation(&clause{members: about})
	}
	return nil
}

// Next returns the next question, or nil once the version space has converged.
func (l *Learner) Next(ctx context.Context) (*Question, error) {
	if l.stale {
		l.update()
		l.stale = false
	}
	if q := l.general(); q != nil {
		return q, nil
	}
	next := l.partial
	if l.options.Complete {
		next = l.complete
	}
	values, err := next(ctx)
	if err == nil && values == nil {
		values, err = l.check(ctx)
	}
	if err != nil || values == nil {
		return nil, err
	}
	return &Question{Values: values}, nil
}

func (l *Learner) partial(ctx context.Context) ([]int, error) {
	for _, k := range slices.Backward(l.clauses) {
		if !k.local.empty() {
			continue
		}
		if _, _, share := l.likeliest(k); share < sure {
			if values := l.halve(k); values != nil && share > 0.5 {
				return l.topUp(values), nil
			} else if values != nil {
				return values, nil
			}
		}
	}
	for {
		c, late := l.seed()
		if c < 0 {
			return nil, nil
		}
		values, err := l.test(ctx, c, late)
		if err != nil || values != nil {
			return values, err
		}
	}
}

// seed returns the likeliest candidate that may still be tested, or -1, and whether it was deferred.
func (l *Learner) seed() (best Candidate, late bool) {
	const certain = 3 // above this hazard the order is by arity, then the tightest, which may imply others
	best, top := -1, math.Inf(-1)
	for at, alive := range l.alive {
		open := alive.minus(l.settled[at])
		if open.empty() {
			continue
		}
		s := &l.scopes[at]
		for f := range open.all() {
			c := s.candidate(f)
			priority := l.hazard[c]
			if priority > certain {
				priority = certain + 10*float64(maxArity-len(s.vars)) + s.kind.forms[f].tightness
			}
			priority *= 1 + 1e-15*float64(l.order[at])
			if l.deferred[at].has(f) {
				priority -= 100
			}
			if priority > top {
				best, top = c, priority
			}
		}
	}
	return best, top < 0
}

// test returns a question about c, or else settles or defers c.
func (l *Learner) test(ctx context.Context, c Candidate, late bool) ([]int, error) {
	at, f := l.locate(c)
	proven := rules{forbiddenSets: l.forbiddenSets, cost: l.cost, watchers: l.watchers}
	if !late {
		careful := proven
		careful.patience = 30_000
		careful.forbiddenSets = func(at int, buffer []mask) []mask {
			return append(l.forbiddenSets(at, buffer), l.presumed[at]...)
		}
		if values, err := l.finder.witness(ctx, c, careful); err != nil {
			return nil, err
		} else if values != nil {
			return l.topUp(values), nil
		}
		// A proof on three or four variables is dear, and cheaper once the clauses have shrunk.
		l.deferred[at] = l.deferred[at].or(only(f))
		if len(l.vars(c)) > 2 {
			return nil, nil
		}
	}
	values, err := l.finder.witness(ctx, c, proven)
	switch {
	case err != nil:
		return nil, err
	case values == nil:
		l.settled[at] = l.settled[at].or(only(f))
	case late:
		return values, nil
	}
	return nil, nil
}

func (l *Learner) cost(at int, violated mask) (hazard float64) {
	for f := range violated.and(l.alive[at]).all() {
		hazard += l.hazard[l.scopes[at].candidate(f)]
	}
	return hazard
}

// topUp adds unlikely candidates to a question. If the question's own candidate is unlikely too, it adds enough to
// make "yes" and "no" about equally likely. Otherwise it adds so few that a "no" still points at that candidate.
func (l *Learner) topUp(values []int) []int {
	const goodGuess, riders = 0.3, 0.15
	hazard := 0.0
	for _, c := range l.violated(values) {
		hazard += l.hazard[c]
	}
	limit := math.Ln2 - hazard
	if hazard > -math.Log(1-sure) {
		return values
	} else if hazard > goodGuess {
		limit = riders * -math.Expm1(-hazard)
	}
	if filled := l.filler.fill(values, limit, hazard <= goodGuess); l.informative(l.violated(filled)) {
		return filled
	}
	return values
}

// halve returns a part of a failed question that holds about half of the blame, if there is one.
func (l *Learner) halve(k *clause) []int {
	const attempts = 24
	source, total := l.answers[k.answer].Values, 0.0
	blame, byVariable := make([]float64, len(k.members)), map[int][]int{}
	var vars []int
	for i, c := range k.members {
		blame[i] = l.probability(c)
		total += blame[i]
		for _, v := range l.vars(c) {
			byVariable[v] = append(byVariable[v], i)
			if len(byVariable[v]) == 1 {
				vars = append(vars, v)
			}
		}
	}
	// With several culprits likely, less than half of the blame makes the odds even.
	goal := min(total/2, math.Ln2)
	var best []int
	miss := goal
	for attempt := 0; attempt < attempts && miss > goal/50; attempt++ {
		l.finder.random.Shuffle(len(vars), func(i, j int) { vars[i], vars[j] = vars[j], vars[i] })
		values, held := l.blank(), 0.0
		for _, v := range vars {
			values[v] = source[v]
			more := 0.0
			for _, i := range byVariable[v] {
				if !slices.ContainsFunc(l.vars(k.members[i]), func(u int) bool { return values[u] == Unset }) {
					more += blame[i]
				}
			}
			if held+more-goal > math.Abs(goal-held) {
				values[v] = Unset
			} else {
				held += more
			}
		}
		if math.Abs(held-goal) < miss && l.informative(l.violated(values)) {
			best, miss = values, math.Abs(held-goal)
		}
	}
	return best
}

// check returns a solution of the converged network that the user has not seen. Informative questions
// can never clash, so only these reveal a target that the language cannot express.
func (l *Learner) check(ctx context.Context) ([]int, error) {
	wanted, budget := 5, 10_000_000
	if l.options.General {
		wanted = 2
	}
	if l.checks >= wanted {
		return nil, nil
	}
	trees := lists.Map(l.list(l.alive), l.tree)
	sampler := solver.NewSampler(l.ranges, trees, l.finder.random)
	for range 2 * wanted {
		values := sampler.Sample(&budget)
		if !slices.ContainsFunc(l.answers, func(a Answer) bool { return values != nil && slices.Equal(a.Values, values) }) {
			return values, ctx.Err()
		}
	}
	return nil, nil
}

// general returns a question about the family that is expected to save the most questions.
func (l *Learner) general() *Question {
	if !l.options.General {
		return nil
	}
	attested := make([]bool, l.formCount)
	for _, k := range l.clauses {
		attested[l.form(k.members[0]).id] = attested[l.form(k.members[0]).id] || len(k.members) == 1
	}
	var best *family
	top := 0.0
	for _, f := range l.families {
		leastChance := 0.5
		if f.form.differs || attested[f.form.id] {
			leastChance = 0.02
		}
		if f.granted || f.chance < leastChance {
			continue
		}
		open := 0.0
		for _, c := range f.members {
			if at, form := l.locate(c); !l.settled[at].has(form) && !blocked(l.forbiddenSets(int(at), nil), only(form)) {
				open++
			}
		}
		if score := f.chance * math.Log(open); f.chance*open >= 2 && score > top {
			best, top = f, score
		}
	}
	if best == nil {
		return nil
	}
	rule, _ := best.rule()
	return &Question{Family: best.members, Rule: rule, Words: l.words(best)}
}

// Network returns the constraints learned, without those that others on their variables imply.
// Before convergence they are only the candidates known to be in the target.
func (l *Learner) Network(ctx context.Context, converged bool) ([]Candidate, error) {
	if converged {
		return l.finder.reduce(ctx, l.list(l.alive))
	}
	var known []Candidate
	for _, k := range l.clauses {
		if len(k.members) == 1 {
			known = append(known, k.members[0])
		}
	}
	slices.Sort(known)
	return known, nil
}

// Implied returns every candidate that a converged network implies on its own variables.
func (l *Learner) Implied() []Candidate { return l.list(l.alive) }
