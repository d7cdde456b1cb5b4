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
	options  Options
	finder   *finder
	filler   filler
	complete *completeSearch // made on demand
	settled  []mask          // for each scope, the candidates that no informative question violates
	deferred []mask          // those that only a question with an almost certain "no" can test
	tieBreak []uint32        // a random number for each scope

	stale        bool // the belief must be updated before the next question
	unsurprising int  // answers since the belief was updated
	checks       int  // answers in a row that were about no living candidate
}

// NewLearner returns a learner without answers.
func NewLearner(b *Bias, options Options) *Learner {
	n := len(b.scopes)
	l := &Learner{
		belief: newBelief(newSpace(b)), options: options, finder: newFinder(b, options.Seed), stale: true,
		settled: make([]mask, n), deferred: make([]mask, n), tieBreak: make([]uint32, n),
	}
	l.filler = filler{belief: l.belief, random: l.finder.random, deferred: l.deferred}
	for at := range l.tieBreak {
		l.tieBreak[at] = l.finder.random.Uint32()
	}
	return l
}

// Record takes in an answer, to a question of the learner's or not. Its only error is a [*Clash].
func (l *Learner) Record(a Answer) error {
	l.answers = append(l.answers, a)
	about, err := l.record(len(l.answers) - 1)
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
	isNoInOneScope := !a.Yes && a.Values != nil && l.scopeOf[about[0]] == l.scopeOf[about[len(about)-1]]
	expected := isNoInOneScope && slices.ContainsFunc(about, func(c Candidate) bool { return l.probability(c) > 0.99 })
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
	if q := l.familyQuestion(); q != nil {
		return q, nil
	}
	next := l.partialQuestion
	if l.options.Complete {
		next = l.completeQuestion
	}
	values, err := next(ctx)
	if err == nil && values == nil {
		values, err = l.finalCheck(ctx)
	}
	if err != nil || values == nil {
		return nil, err
	}
	return &Question{Values: values}, nil
}

// partialQuestion first narrows down any "no" that has no likely explanation. Then it tests the likeliest
// candidate. It returns nil if no informative question is left.
func (l *Learner) partialQuestion(ctx context.Context) ([]int, error) {
	for _, k := range slices.Backward(l.clauses) {
		if !k.local.empty() {
			continue
		}
		_, _, share := l.likeliest(k)
		if share >= sure {
			continue
		}
		values := l.halve(k)
		if values != nil && share > 0.5 {
			values = l.addUnlikely(values)
		}
		if values != nil {
			return values, nil
		}
	}
	for {
		c, isDeferred := l.nextCandidate()
		if c < 0 {
			return nil, nil
		}
		values, err := l.questionAbout(ctx, c, isDeferred)
		if err != nil || values != nil {
			return values, err
		}
	}
}

// nextCandidate returns the likeliest candidate that may still be tested, or -1, and whether it was deferred.
func (l *Learner) nextCandidate() (best Candidate, isDeferred bool) {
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
			priority *= 1 + 1e-15*float64(l.tieBreak[at])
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

// questionAbout returns a question about c, or else settles or defers c.
func (l *Learner) questionAbout(ctx context.Context, c Candidate, isDeferred bool) ([]int, error) {
	at, f := l.locate(c)
	proven := witnessRules{forbiddenSets: l.forbiddenSets, cost: l.cost, watchers: l.watchers}
	if !isDeferred {
		careful := proven
		careful.maxSteps = 30_000
		careful.forbiddenSets = func(at int, buffer []mask) []mask {
			return append(l.forbiddenSets(at, buffer), l.presumed[at]...)
		}
		values, err := l.finder.witness(ctx, c, careful)
		if err != nil {
			return nil, err
		}
		if values != nil {
			return l.addUnlikely(values), nil
		}
		// A proof on three or four variables is slow, and faster once the clauses have shrunk.
		l.deferred[at].add(f)
		if len(l.vars(c)) > 2 {
			return nil, nil
		}
	}
	values, err := l.finder.witness(ctx, c, proven)
	switch {
	case err != nil:
		return nil, err
	case values == nil:
		l.settled[at].add(f)
	case isDeferred:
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

// addUnlikely adds unlikely candidates to a question. If the question's own candidate is unlikely too, it adds
// enough to make "yes" and "no" about equally likely. Otherwise it adds so few that a "no" still points at
// that candidate.
func (l *Learner) addUnlikely(values []int) []int {
	const goodGuess, extraShare = 0.3, 0.15
	hazard := 0.0
	for _, c := range l.violated(values) {
		hazard += l.hazard[c]
	}
	limit := math.Ln2 - hazard
	if hazard > -math.Log(1-sure) {
		return values
	} else if hazard > goodGuess {
		limit = extraShare * -math.Expm1(-hazard)
	}
	if filled := l.filler.fill(values, limit, hazard <= goodGuess); l.informative(l.violated(filled)) {
		return filled
	}
	return values
}

// halve returns a part of a question that got a "no", such that the part gets a "no" with a chance of about
// one half. It returns nil if it finds none.
func (l *Learner) halve(k *clause) []int {
	const attempts = 24
	source, total := l.answers[k.answer].Values, 0.0
	chances, byVariable := make([]float64, len(k.members)), map[int][]int{}
	var vars []int
	for i, c := range k.members {
		chances[i] = l.probability(c)
		total += chances[i]
		for _, v := range l.vars(c) {
			byVariable[v] = append(byVariable[v], i)
			if len(byVariable[v]) == 1 {
				vars = append(vars, v)
			}
		}
	}
	// If several members are likely in the target, less than half of the total makes the odds even.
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
					more += chances[i]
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

// finalCheck returns a solution of the converged network that the user has not seen. Informative questions
// can never clash, so only these reveal a target that the language cannot express.
func (l *Learner) finalCheck(ctx context.Context) ([]int, error) {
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

// Network returns the constraints learned, without those that others on their variables imply, and then with
// them. Before convergence it returns only the candidates that are known to be in the target.
func (l *Learner) Network(ctx context.Context, converged bool) (network, implied []Candidate, err error) {
	if converged {
		implied = l.list(l.alive)
		network, err = l.finder.reduce(ctx, implied)
		return network, implied, err
	}
	for _, k := range l.clauses {
		if len(k.members) == 1 {
			network = append(network, k.members[0])
		}
	}
	slices.Sort(network)
	return network, nil, nil
}
