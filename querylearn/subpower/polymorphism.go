package subpower

// Polymorphisms of a constraint language, by SAT. A variable says that an entry
// of the table has a value. A choice of rows of a relation becomes clauses only
// once a candidate table has broken it.

import (
	"context"
	"slices"
	"sort"

	"folearn/internal/sat"
)

// A csp is a SAT solver whose variables take one of size values.
type csp struct {
	*sat.Solver
	is [][]sat.Lit // by variable, then by value
}

func newCSP(variables, size int) csp {
	c := csp{Solver: sat.New()}
	for range variables {
		c.is = append(c.is, c.NewLits(size))
		c.ExactlyOne(c.is[len(c.is)-1]...)
	}
	return c
}

// require adds, unless a literal of clause holds, that scope takes one of the
// sorted tuples: each prefix of values is followed by one that continues it.
func (c csp) require(scope []int, tuples []Tuple, clause ...sat.Lit) {
	if len(scope) == 0 {
		if len(tuples) == 0 {
			c.Add(clause...)
		}
		return
	}
	onward := slices.Clone(clause)
	for len(tuples) > 0 {
		at := len(tuples[0]) - len(scope)
		is := c.is[scope[0]][tuples[0][at]]
		end := sort.Search(len(tuples), func(i int) bool { return tuples[i][at] > tuples[0][at] })
		c.require(scope[1:], tuples[:end], append(slices.Clip(clause), is.Not())...)
		onward, tuples = append(onward, is), tuples[end:]
	}
	if len(onward)-len(clause) < len(c.is[scope[0]]) {
		c.Add(onward...)
	}
}

// maxChoices bounds the entries of a table times their values, for SAT.
const maxChoices = 1 << 21

// polymorphism returns an operation that preserves the language and meets the
// clauses of demand, or nil.
func (l *Language) polymorphism(ctx context.Context, arity int, demand func(csp)) (*Operation, error) {
	entries, ok := tableSize(l.Size, arity)
	if !ok || entries*l.Size > maxChoices {
		return nil, errGaveUp
	}
	c := newCSP(entries, l.Size)
	demand(c)
	op := Operation{Size: l.Size, Arity: arity, Table: make(Tuple, entries)}
	for {
		if ok, err := c.Solve(ctx); !ok {
			return nil, err
		}
		for i := range op.Table {
			op.Table[i] = uint8(slices.IndexFunc(c.is[i], c.Value))
		}
		room, each := 4*entries, max(entries/4, 4*entries/max(1, len(l.Relations)))
		for _, r := range l.Relations {
			// Each entry is clausesAt a few times, so that the clauses reach all of the table.
			clausesAt, added := map[int]int{}, 0
			err := r.violations(ctx, op, func(scope []int) bool {
				if latest := slices.Max(scope); clausesAt[latest] < 4 {
					clausesAt[latest]++
					c.require(scope, r.Tuples)
					added++
				}
				return added <= each
			})
			if err != nil {
				return nil, err
			}
			room -= added
			if room < 0 {
				break
			}
		}
		if room == 4*entries {
			return &op, nil
		}
	}
}

func (l *Language) find(ctx context.Context, kind Kind, k int) (*Operation, *Term, error) {
	wanted := condition(kind, k, l.Size)
	op, err := l.polymorphism(ctx, wanted.arity, func(c csp) {
		var first sat.Lit // the pair follows its first option
		for i, col := range wanted.columns {
			if i == 0 || col.pair != wanted.columns[i-1].pair {
				first = sat.True
				if kind == GMM {
					first = c.NewLit()
				}
			}
			is := c.is[index(col.args, l.Size)]
			c.Add(first.Not(), is[col.want[0]])
			if col.want[1] != free {
				c.Add(first, is[col.want[1]])
			}
		}
	})
	return op, nil, err
}

// hasSiggers looks for a polymorphism with s(a,r,e,a) = s(r,a,r,e).
func (l *Language) hasSiggers(ctx context.Context) (bool, error) {
	op, err := l.polymorphism(ctx, 4, func(c csp) {
		v := make(Tuple, 3)
		for more := true; more; more = advance(v, l.Size) {
			a, r, e := v[0], v[1], v[2]
			right := c.is[index(Tuple{r, a, r, e}, l.Size)]
			for value, left := range c.is[index(Tuple{a, r, e, a}, l.Size)] {
				c.Add(left.Not(), right[value])
				c.Add(left, right[value].Not())
			}
		}
	})
	return op != nil, err
}
