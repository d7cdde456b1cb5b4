package acquire

import (
	"cmp"
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"folearn/querylearn/constraint/internal/expr"
)

// A partial question shows the user only its own variables, so whether a candidate can still be
// tested is decided on its scope alone. That makes the proof of convergence a search over at most
// four variables, however hard the whole network is to solve.

// improvingSteps is how many more tuples are tried for a better witness once there is one.
const improvingSteps = 1500

// witnessRules says which assignments a witness may be, and which are better.
type witnessRules struct {
	forbiddenSets func(at int, buffer []mask) []mask
	watchers      [][]*clause                         // optional; no witness violates all of a clause
	cost          func(at int, violated mask) float64 // optional
	maxSteps      int                                 // if positive, the steps after which the search gives up
}

// finder searches for witnesses, and remembers the situations that have none.
type finder struct {
	*Bias
	random     *rand.Rand
	impossible map[string]bool
}

func newFinder(b *Bias, seed uint64) *finder {
	return &finder{Bias: b, random: rand.New(rand.NewPCG(seed, 1)), impossible: map[string]bool{}}
}

// part is a scope within the candidate's.
type part struct {
	at            int
	forbiddenSets []mask
	first, last   int    // positions in the candidate's scope
	isBlocked     []bool // whether each class of a filled kind is blocked; made on demand
}

// piece is the members of a clause in one part.
type piece struct {
	part  int
	forms mask
}

// A witnessSearch is one search for a witness: an assignment that violates the goal, and not all of any clause.
type witnessSearch struct {
	*finder
	witnessRules
	ctx     context.Context
	goal    *form
	vars    []int
	parts   []part
	spans   [maxArity][][]piece           // clauses over several parts, by the depth that completes them
	domains [maxArity + 1][maxArity][]int // by depth, then position
	tuple   []int                         // the values so far, by position
	values  []int                         // the same, by variable

	best     []int
	bestCost float64
	steps    int
	stop     int // the last step allowed; 0 once the search has stopped early
}

// witness returns an assignment of c's variables that violates c within the rules, or nil if there is none.
func (f *finder) witness(ctx context.Context, c Candidate, r witnessRules) ([]int, error) {
	if at, form := f.locate(c); blocked(r.forbiddenSets(int(at), nil), only(form)) {
		return nil, nil
	}
	// What the pairs alone rule out is the same for many scopes, and so is proved only once.
	if len(f.vars(c)) > 2 {
		pairs := witnessRules{forbiddenSets: func(at int, buffer []mask) []mask {
			if len(f.scopes[at].vars) > 2 {
				return buffer
			}
			return r.forbiddenSets(at, buffer)
		}}
		if values, err := f.search(ctx, c, pairs); values == nil {
			return nil, err
		}
	}
	return f.search(ctx, c, r)
}

func (f *finder) newWitnessSearch(ctx context.Context, c Candidate, r witnessRules) *witnessSearch {
	w := &witnessSearch{finder: f, witnessRules: r, ctx: ctx, goal: f.form(c), vars: f.vars(c), bestCost: math.Inf(1),
		stop: cmp.Or(r.maxSteps, math.MaxInt)}
	f.eachScope(w.vars, func(at int, vars []int) {
		first, last := slices.Index(w.vars, vars[0]), slices.Index(w.vars, vars[len(vars)-1])
		w.parts = append(w.parts, part{at: at, forbiddenSets: r.forbiddenSets(at, nil), first: first, last: last})
	})
	w.findSpans()
	return w
}

func (f *finder) search(ctx context.Context, c Candidate, r witnessRules) ([]int, error) {
	w := f.newWitnessSearch(ctx, c, r)
	key := w.cacheKey(f.scopes[f.scopeOf[c]].kind)
	if f.impossible[key] {
		return nil, nil
	}
	w.tuple, w.values = make([]int, len(w.vars)), f.blank()
	for position, v := range w.vars {
		domain := f.random.Perm(f.ranges[v].Size())
		for i := range domain {
			domain[i] += f.ranges[v].Low
		}
		w.domains[0][position] = domain
	}
	if err := cmp.Or(w.run(), ctx.Err()); err != nil {
		return nil, err
	}
	if w.best == nil && w.stop > 0 {
		f.impossible[key] = true
	}
	return w.best, nil
}

// run leaves a witness in w.best. If there is none, w.stop stays positive unless the search gave up.
func (w *witnessSearch) run() error {
	const brief = 100_000
	if w.maxSteps > 0 {
		w.extend(0)
		return nil
	}
	w.stop = brief
	w.extend(0)
	if w.best != nil || w.stop > 0 {
		return nil
	}
	// Most likely there is no witness, and proving that is costly. The cache may hold the proof for the same
	// problem with its variables in another order.
	key := w.canonicalKey()
	w.steps, w.stop = 0, math.MaxInt
	if w.impossible[key] {
		return nil
	}
	box, tuples := make([]expr.Range, len(w.vars)), 1.0
	for position, v := range w.vars {
		box[position] = w.ranges[v]
		tuples *= float64(w.ranges[v].Size())
	}
	if tuples <= manyTuples {
		w.extend(0)
	} else {
		w.bisect(box)
		if w.steps > maxBoxes {
			return errTooWide
		}
	}
	w.impossible[key] = w.best == nil && w.stop > 0
	return nil
}

// findSpans collects the clauses that lie within the variables, but in more than one scope.
func (w *witnessSearch) findSpans() {
	for i := 0; i < len(w.parts) && w.watchers != nil; i++ {
		for _, k := range w.watchers[w.parts[i].at] {
			if !k.local.empty() || int(w.scopeOf[k.members[0]]) != w.parts[i].at {
				continue
			}
			var span []piece
			depth := 0
			for _, c := range k.members {
				at, form := w.locate(c)
				p := slices.IndexFunc(w.parts, func(p part) bool { return p.at == int(at) })
				if p < 0 {
					break
				}
				span, depth = append(span, piece{p, only(form)}), max(depth, w.parts[p].last)
			}
			if len(span) == len(k.members) {
				w.spans[depth] = append(w.spans[depth], span)
			}
		}
	}
}

// extend tries each value at this position, by backtracking.
func (w *witnessSearch) extend(depth int) {
	last := depth == len(w.vars)-1
	for _, value := range w.domains[depth][depth] {
		w.steps++
		if w.steps > w.stop || w.steps%4096 == 0 && w.ctx.Err() != nil {
			w.stop = 0
			return
		}
		w.tuple[depth], w.values[w.vars[depth]] = value, value
		switch {
		case last && w.goal.tree.Holds(w.tuple) || w.isForbidden(depth):
		case last:
			w.consider()
		case w.narrow(depth):
			w.extend(depth + 1)
		}
	}
}

// isForbidden checks the parts and clauses that end at this depth, except for pairs, which narrow checks.
func (w *witnessSearch) isForbidden(depth int) bool {
	for i := range w.parts {
		p := &w.parts[i]
		s := &w.scopes[p.at]
		isDue := p.last == depth && len(p.forbiddenSets) > 0 && len(s.vars) != 2
		if isDue && blocked(p.forbiddenSets, s.violated(w.values)) {
			return true
		}
	}
	return slices.ContainsFunc(w.spans[depth], func(span []piece) bool {
		return !slices.ContainsFunc(span, func(p piece) bool {
			return !p.forms.within(w.scopes[w.parts[p.part].at].violated(w.values))
		})
	})
}

// narrow removes the values of later variables that a pair with this one forbids.
func (w *witnessSearch) narrow(depth int) bool {
	for position := depth + 1; position < len(w.vars); position++ {
		w.domains[depth+1][position] = append(w.domains[depth+1][position][:0], w.domains[depth][position]...)
	}
	for i := range w.parts {
		p := &w.parts[i]
		s := &w.scopes[p.at]
		if p.first != depth || len(s.vars) != 2 || len(p.forbiddenSets) == 0 {
			continue
		}
		domain := &w.domains[depth+1][p.last]
		w.steps += len(*domain)
		*domain = p.filter(s.kind, w.tuple[depth], *domain)
		if len(*domain) == 0 {
			return false
		}
	}
	return true
}

// filter keeps the second values that a pair allows beside the first.
func (p *part) filter(k *kind, first int, seconds []int) []int {
	kept := seconds[:0]
	if !k.filled {
		for _, second := range seconds {
			if class := k.class([]int{first, second}); !blocked(p.forbiddenSets, k.classes[class]) {
				kept = append(kept, second)
			}
		}
		return kept
	}
	for _, class := range k.classes[len(p.isBlocked):] {
		p.isBlocked = append(p.isBlocked, blocked(p.forbiddenSets, class))
	}
	row := k.table[k.offset([]int{first, k.ranges[1].Low}):]
	for _, second := range seconds {
		if !p.isBlocked[row[second-k.ranges[1].Low]-1] {
			kept = append(kept, second)
		}
	}
	return kept
}

// consider keeps the present witness if it is the cheapest so far.
func (w *witnessSearch) consider() {
	cost := 0.0
	for i := 0; i < len(w.parts) && w.cost != nil; i++ {
		at := w.parts[i].at
		cost += w.cost(at, w.scopes[at].violated(w.values))
	}
	if cost >= w.bestCost {
		return
	}
	w.best = slices.Clone(w.values)
	w.bestCost = cost
	w.stop = min(w.stop, w.steps+improvingSteps)
	if w.cost == nil {
		w.stop = 0
	}
}

// reduce drops the candidates that others on the same variables, or on some of them, imply.
func (f *finder) reduce(ctx context.Context, candidates []Candidate) ([]Candidate, error) {
	kept := make([]mask, len(f.scopes))
	for _, c := range candidates {
		at, form := f.locate(c)
		kept[at].add(form)
	}
	others := witnessRules{forbiddenSets: func(at int, buffer []mask) []mask {
		for form := range kept[at].all() {
			buffer = append(buffer, only(form))
		}
		return buffer
	}}
	loosestFirst := slices.Clone(candidates)
	slices.SortStableFunc(loosestFirst, func(c, d Candidate) int {
		if arity := len(f.vars(c)) - len(f.vars(d)); arity != 0 {
			return arity
		}
		return int(math.Round(1e6 * (f.form(c).tightness - f.form(d).tightness)))
	})
	for _, c := range loosestFirst {
		at, form := f.locate(c)
		kept[at].remove(form)
		values, err := f.witness(ctx, c, others)
		if err != nil {
			return nil, err
		}
		if values != nil {
			kept[at].add(form)
		}
	}
	return f.list(kept), nil
}
