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

// polish is how many more tuples are tried for a better witness once there is one.
const polish = 1500

// rules says which assignments a witness may be, and which are better.
type rules struct {
	forbiddenSets func(at int, buffer []mask) []mask
	watchers      [][]*clause                         // optional; no witness violates all of a clause
	cost          func(at int, violated mask) float64 // optional
	patience      int                                 // if positive, the steps after which the search gives up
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
	shut          []bool // whether each class of a filled kind is blocked; made on demand
}

// piece is the members of a clause in one part.
type piece struct {
	part  int
	forms mask
}

// A witnessSearch is one search for an assignment that violates a form and no clause.
type witnessSearch struct {
	*finder
	rules
	ctx           context.Context
	goal          *form
	vars          []int
	parts         []part
	tuple, values []int
	domains       [maxArity + 1][maxArity][]int // by depth, then position
	best          []int
	bestCost      float64
	steps, stop   int
	spans         [maxArity][][]piece // clauses over several parts, by the depth that completes them
}

// witness returns an assignment of c's variables that violates c within the rules, or nil if there is none.
func (f *finder) witness(ctx context.Context, c Candidate, r rules) ([]int, error) {
	if at, form := f.locate(c); blocked(r.forbiddenSets(int(at), nil), only(form)) {
		return nil, nil
	}
	// What the pairs alone rule out is the same for many scopes, and so is proved only once.
	if len(f.vars(c)) > 2 {
		pairs := rules{forbiddenSets: func(at int, buffer []mask) []mask {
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

func (f *finder) newWitnessSearch(ctx context.Context, c Candidate, r rules) *witnessSearch {
	h := &witnessSearch{finder: f, rules: r, ctx: ctx, goal: f.form(c), vars: f.vars(c), bestCost: math.Inf(1),
		stop: cmp.Or(r.patience, math.MaxInt)}
	f.eachScope(h.vars, func(at int, vars []int) {
		h.parts = append(h.parts, part{at: at, forbiddenSets: r.forbiddenSets(at, nil), first: slices.Index(h.vars, vars[0]),
			last: slices.Index(h.vars, vars[len(vars)-1])})
	})
	h.findSpans()
	return h
}

func (f *finder) search(ctx context.Context, c Candidate, r rules) ([]int, error) {
	h := f.newWitnessSearch(ctx, c, r)
	key := h.cacheKey(f.scopes[f.scopeOf[c]].kind)
	if f.impossible[key] {
		return nil, nil
	}
	h.tuple, h.values = make([]int, len(h.vars)), f.blank()
	for position, v := range h.vars {
		domain := f.random.Perm(f.ranges[v].Size())
		for i := range domain {
			domain[i] += f.ranges[v].Low
		}
		h.domains[0][position] = domain
	}
	if err := cmp.Or(h.run(), ctx.Err()); err != nil {
		return nil, err
	}
	if h.best == nil && h.stop > 0 {
		f.impossible[key] = true
	}
	return h.best, nil
}

// run leaves a witness in h.best. If there is none, h.stop stays positive unless the search gave up.
func (h *witnessSearch) run() error {
	const brief = 100_000
	if h.patience > 0 {
		h.extend(0)
		return nil
	}
	h.stop = brief
	h.extend(0)
	if h.best != nil || h.stop > 0 {
		return nil
	}
	// Most likely there is no witness, and proving that is costly. The cache may hold the proof for the same
	// problem with its variables in another order.
	key := h.canonical()
	h.steps, h.stop = 0, math.MaxInt
	if h.impossible[key] {
		return nil
	}
	box, tuples := make([]expr.Range, len(h.vars)), 1.0
	for position, v := range h.vars {
		box[position], tuples = h.ranges[v], tuples*float64(h.ranges[v].Size())
	}
	if tuples <= manyTuples {
		h.extend(0)
	} else if h.bisect(box); h.steps > maxBoxes {
		return errTooWide
	}
	h.impossible[key] = h.best == nil && h.stop > 0
	return nil
}

func (h *witnessSearch) findSpans() {
	for i := 0; i < len(h.parts) && h.watchers != nil; i++ {
		for _, k := range h.watchers[h.parts[i].at] {
			if !k.local.empty() || int(h.scopeOf[k.members[0]]) != h.parts[i].at {
				continue
			}
			var span []piece
			depth := 0
			for _, c := range k.members {
				at, form := h.locate(c)
				p := slices.IndexFunc(h.parts, func(p part) bool { return p.at == int(at) })
				if p < 0 {
					break
				}
				span, depth = append(span, piece{p, only(form)}), max(depth, h.parts[p].last)
			}
			if len(span) == len(k.members) {
				h.spans[depth] = append(h.spans[depth], span)
			}
		}
	}
}

func (h *witnessSearch) extend(depth int) {
	last := depth == len(h.vars)-1
	for _, value := range h.domains[depth][depth] {
		h.steps++
		if h.steps > h.stop || h.steps%4096 == 0 && h.ctx.Err() != nil {
			h.stop = 0
			return
		}
		h.tuple[depth], h.values[h.vars[depth]] = value, value
		switch {
		case last && h.goal.tree.Holds(h.tuple) || h.isForbidden(depth):
		case last:
			h.consider()
		case h.narrow(depth):
			h.extend(depth + 1)
		}
	}
}

// isForbidden checks the parts and clauses that end at this depth, other than the pairs that narrow has seen to.
func (h *witnessSearch) isForbidden(depth int) bool {
	for i := range h.parts {
		p := &h.parts[i]
		if s := &h.scopes[p.at]; p.last == depth && len(p.forbiddenSets) > 0 && len(s.vars) != 2 &&
			blocked(p.forbiddenSets, s.violated(h.values)) {
			return true
		}
	}
	return slices.ContainsFunc(h.spans[depth], func(span []piece) bool {
		return !slices.ContainsFunc(span, func(p piece) bool {
			return !p.forms.within(h.scopes[h.parts[p.part].at].violated(h.values))
		})
	})
}

// narrow removes the values of later variables that a pair with this one forbids.
func (h *witnessSearch) narrow(depth int) bool {
	for position := depth + 1; position < len(h.vars); position++ {
		h.domains[depth+1][position] = append(h.domains[depth+1][position][:0], h.domains[depth][position]...)
	}
	for i := range h.parts {
		p := &h.parts[i]
		s := &h.scopes[p.at]
		if p.first != depth || len(s.vars) != 2 || len(p.forbiddenSets) == 0 {
			continue
		}
		domain := &h.domains[depth+1][p.last]
		h.steps += len(*domain)
		*domain = p.filter(s.kind, h.tuple[depth], *domain)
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
	for _, class := range k.classes[len(p.shut):] {
		p.shut = append(p.shut, blocked(p.forbiddenSets, class))
	}
	row := k.table[k.offset([]int{first, k.ranges[1].Low}):]
	for _, second := range seconds {
		if !p.shut[row[second-k.ranges[1].Low]-1] {
			kept = append(kept, second)
		}
	}
	return kept
}

func (h *witnessSearch) consider() {
	cost := 0.0
	for i := 0; i < len(h.parts) && h.cost != nil; i++ {
		at := h.parts[i].at
		cost += h.cost(at, h.scopes[at].violated(h.values))
	}
	if cost >= h.bestCost {
		return
	}
	h.best = slices.Clone(h.values)
	h.bestCost = cost
	h.stop = min(h.stop, h.steps+polish)
	if h.cost == nil {
		h.stop = 0
	}
}

// reduce drops the candidates that others on the same variables, or on some of them, imply.
func (f *finder) reduce(ctx context.Context, candidates []Candidate) ([]Candidate, error) {
	kept := make([]mask, len(f.scopes))
	for _, c := range candidates {
		at, form := f.locate(c)
		kept[at] = kept[at].or(only(form))
	}
	others := rules{forbiddenSets: func(at int, buffer []mask) []mask {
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
		kept[at] = kept[at].minus(only(form))
		values, err := f.witness(ctx, c, others)
		if err != nil {
			return nil, err
		}
		if values != nil {
			kept[at] = kept[at].or(only(form))
		}
	}
	return f.list(kept), nil
}
