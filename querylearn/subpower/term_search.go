package subpower

// Finding a term that satisfies identities. The variables, read as tuples over
// the identities' columns, generate a subpower that holds every term. That is
// too large to list, so only a few columns are kept, and one joins them when
// the term found so far fails on it. If a subpower on some of the columns lacks
// the wanted tuple, no term exists.

import (
	"context"
	"errors"
	"iter"
	"slices"

	"folearn/internal/lists"
)

var errGaveUp = errors.New("the search reached its limit")

// A closure lists the subpower that its tuples generate, with a term for each.
type closure struct {
	tuples []Tuple
	terms  []*Term
	seen   map[string]bool
}

// maxClosure bounds the memory of a search.
const maxClosure = 1 << 21

func (c *closure) add(t Tuple, term *Term) bool {
	if c.seen[string(t)] {
		return false
	}
	c.seen[string(t)] = true
	c.tuples, c.terms = append(c.tuples, slices.Clone(t)), append(c.terms, term)
	return true
}

type termSearch struct {
	*Algebra
	ctx   context.Context
	work  int // products that may still be computed
	arity int
	seeds []*Term
}

// generate closes the seeds' values under the operations until accept takes a
// tuple. It returns that tuple's term, or nil if the closure ends without one.
func (s *termSearch) generate(c *closure, seeds []*Term, vars []Tuple, accept func(Tuple) bool) (*Term, error) {
	c.seen = map[string]bool{}
	for _, seed := range seeds {
		if t := seed.on(vars); c.add(t, seed) && accept(t) {
			return seed, nil
		}
	}
	product := make(Tuple, len(vars[0]))
	for newest := 0; newest < len(c.tuples); newest++ {
		for i := range s.Operations {
			op := &s.Operations[i]
			args := make([]Tuple, op.Arity)
			for chosen := range choices(op.Arity, newest) {
				s.work--
				if s.work < 0 || len(c.tuples) > maxClosure {
					return nil, errGaveUp
				}
				if s.work%4096 == 0 && s.ctx.Err() != nil {
					return nil, s.ctx.Err()
				}
				for place, j := range chosen {
					args[place] = c.tuples[j]
				}
				if c.seen[string(op.apply(product, args...))] {
					continue
				}
				term := &Term{op: op, args: lists.Map(chosen, func(j int) *Term { return c.terms[j] })}
				if c.add(product, term) && accept(product) {
					return term, nil
				}
			}
		}
	}
	return nil, nil
}

// choices yields the lists of arity numbers whose greatest is newest.
func choices(arity, newest int) iter.Seq[[]int] {
	return func(yield func([]int) bool) {
		if arity == 0 {
			if newest == 0 {
				yield(nil)
			}
			return
		}
		chosen, others := make([]int, arity), make([]int, arity-1)
		for first := range arity {
			for more := true; more; more = advance(others, newest+1) {
				if slices.Contains(others[:first], newest) {
					continue
				}
				copy(chosen, others[:first])
				chosen[first] = newest
				copy(chosen[first+1:], others[first:])
				if !yield(chosen) {
					return
				}
			}
		}
	}
}

// makeSeeds makes the seeds: the variables under each of the first unary terms,
// which brings a group's inverse within reach.
func (s *termSearch) makeSeeds() {
	identity := Tabulate("", s.Size, 1, func(x Tuple) uint8 { return x[0] }).Table
	var unary closure
	s.work = 100_000
	// Any unary terms will do, so it does not matter how the closure ends.
	_, _ = s.generate(&unary, []*Term{variable(0)}, []Tuple{identity}, func(Tuple) bool { return len(unary.terms) >= 64 })
	for _, u := range unary.terms {
		for i := range s.arity {
			s.seeds = append(s.seeds, u.of(variable(i)))
		}
	}
}

// refine returns a term that is right on all the columns, or nil if none is.
func (s *termSearch) refine(columns []column) (*Term, error) {
	all := variables(s.arity, columns)
	kept := make([]bool, len(columns))
	for term := variable(0); ; {
		failed := firstFailure(columns, term.on(all))
		if failed < 0 {
			return term, nil
		}
		kept[failed] = true
		// With two options, the failure is that of the pair's columns together.
		for i, col := range slices.Backward(columns[:failed+1]) {
			if col.pair != columns[failed].pair || col.want[0] == col.want[1] {
				break
			}
			kept[i] = true
		}
		var some []column
		for i, col := range columns {
			if kept[i] {
				some = append(some, col)
			}
		}
		var err error
		term, err = s.generate(&closure{}, s.seeds, variables(s.arity, some), func(t Tuple) bool {
			return firstFailure(some, t) < 0
		})
		if term == nil {
			return nil, err
		}
	}
}

// refuted looks for one pair of elements on which no term is right. Pairs that
// generate little come first.
func (s *termSearch) refuted(columns []column, pairs [][2]uint8) bool {
	for total := s.work; total > 0 && len(pairs) > 0 && s.ctx.Err() == nil; pairs = pairs[1:] {
		a, b := pairs[0][0], pairs[0][1]
		own := slices.DeleteFunc(slices.Clone(columns), func(col column) bool {
			return col.pair != pairs[0] && col.pair != [2]uint8{a, a} && col.pair != [2]uint8{b, b}
		})
		share := total/4 + 1
		s.work = share
		if term, err := s.refine(own); term == nil && err == nil {
			return true
		}
		total -= share - s.work + len(columns)
	}
	return false
}

func (a *Algebra) pairsBySpan(ctx context.Context) [][2]uint8 {
	var pairs [][2]uint8
	spans := a.spans(ctx)
	for y := range spans {
		for x := range y {
			pairs = append(pairs, [2]uint8{uint8(x), uint8(y)})
		}
	}
	slices.SortStableFunc(pairs, func(p, q [2]uint8) int { return len(spans[p[0]][p[1]]) - len(spans[q[0]][q[1]]) })
	return pairs
}

// maxProducts ends a search after some seconds.
const maxProducts = 1 << 25

func (a *Algebra) find(ctx context.Context, kind Kind, k int) (*Operation, *Term, error) {
	wanted := condition(kind, k, a.Size)
	s := termSearch{Algebra: a, ctx: ctx, arity: wanted.arity}
	s.makeSeeds()
	var pairs [][2]uint8
	for budget := maxProducts >> 9; budget <= maxProducts; budget *= 8 {
		s.work = budget
		term, err := s.refine(wanted.columns)
		if errors.Is(err, errGaveUp) && kind == Malcev {
			term = a.quasigroupTerm(ctx)
			if term != nil {
				err = nil
			}
		}
		if term != nil {
			if _, ok := tableSize(a.Size, wanted.arity); !ok {
				return nil, nil, errGaveUp
			}
			if op := term.operation(ctx, a.Size, wanted.arity); ctx.Err() == nil {
				return &op, term, nil
			}
			return nil, nil, ctx.Err()
		}
		if !errors.Is(err, errGaveUp) {
			return nil, nil, err
		}
		if pairs == nil {
			pairs = a.pairsBySpan(ctx)
		}
		s.work = budget
		if s.refuted(wanted.columns, pairs) {
			return nil, nil, nil
		}
	}
	return nil, nil, errGaveUp
}

// quasigroupTerm returns the Mal'cev term (x / (y \ y)) * (y \ z) if some basic
// operation is a Latin square. Its divisions are powers of its translations.
func (a *Algebra) quasigroupTerm(ctx context.Context) *Term {
	x, y, z := variable(0), variable(1), variable(2)
	// undo returns the term d with product(x, d(x, y)) = y, or nil.
	undo := func(product *Term) *Term {
		table := product.operation(ctx, a.Size, 2)
		if ctx.Err() != nil {
			return nil
		}
		order, err := idempotentPower(table)
		if err != nil || !slices.Equal(iterate(table, order).Table, y.operation(ctx, a.Size, 2).Table) {
			return nil
		}
		division := y
		for range order - 1 {
			division = product.of(x, division)
		}
		return division
	}
	for i, op := range a.Operations {
		if op.Arity != 2 {
			continue
		}
		product := &Term{op: &a.Operations[i], args: []*Term{x, y}}
		if left, right := undo(product), undo(product.of(y, x)); left != nil && right != nil {
			return product.of(right.of(left.of(y, y), x), left.of(y, z))
		}
	}
	return nil
}
