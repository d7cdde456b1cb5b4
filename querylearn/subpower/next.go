package subpower

// Nonempty, Fix-values and Next. With the constraint's variables at the front
// of the order, every later fork survives as long as its first value does, so
// the work is to find new witnesses for the projections that lost theirs.

import (
	"context"
	"fmt"
	"slices"

	"folearn/internal/bitset"
)

// A Constraint allows the variables of Scope the values in Tuples.
type Constraint struct {
	Scope  []int   `json:"scope"`
	Tuples []Tuple `json:"tuples"`
}

func (c Constraint) check(variables, size int) error {
	for _, v := range c.Scope {
		if v < 0 || v >= variables {
			return fmt.Errorf("the scope has the variable %d, outside 0 to %d", v, variables-1)
		}
	}
	for _, t := range c.Tuples {
		if err := t.check(len(c.Scope), size); err != nil {
			return err
		}
	}
	return nil
}

// normal returns the same constraint on distinct variables, in the present
// order, with sorted and distinct tuples.
func (r *Representation) normal(c Constraint) Constraint {
	scope := slices.Clone(c.Scope)
	slices.SortFunc(scope, func(v, w int) int { return r.place[v] - r.place[w] })
	n := Constraint{Scope: slices.Compact(scope)}
	whole := make(Tuple, r.Arity())
	for _, t := range c.Tuples {
		if slices.Equal(project(nil, overwrite(whole, c.Scope, t), c.Scope), t) {
			n.Tuples = append(n.Tuples, project(nil, whole, n.Scope))
		}
	}
	slices.SortFunc(n.Tuples, slices.Compare)
	n.Tuples = slices.CompactFunc(n.Tuples, slices.Equal)
	return n
}

func (c Constraint) allows(t Tuple) bool {
	var space [16]uint8
	_, found := slices.BinarySearchFunc(c.Tuples, project(space[:0], t, c.Scope), slices.Compare)
	return found
}

// meet brings the scope of a normal constraint to the front, and returns one
// member of the relation for each of its tuples that has one, in their order.
func (r *Representation) meet(c Constraint) []Tuple {
	for i, v := range c.Scope {
		r.bring(v, i)
	}
	var members []Tuple
	b, ok := r.Any()
	if !ok {
		return nil
	}
	for _, t := range c.Tuples {
		if next := r.steer(b, 0, c.Scope, t); next != nil {
			b, members = next, append(members, next)
		}
	}
	return members
}

// steer interpolates from b to the given values of vars, which are in order,
// and keeps the first kept variables of the order as they are.
func (r *Representation) steer(b Tuple, kept int, vars []int, values Tuple) Tuple {
	prefix := slices.Clip(r.order[:kept])
	for i, v := range vars {
		b = r.interpolate(b, prefix, v, values[i])
		if b == nil {
			return nil
		}
		prefix = append(prefix, v)
	}
	return b
}

// Nonempty returns a tuple of the relation that satisfies c, or nil. The
// constraint may be any relation.
func (r *Representation) Nonempty(c Constraint) (Tuple, error) {
	if err := c.check(r.Arity(), r.edge.size()); err != nil {
		return nil, err
	}
	if members := r.meet(r.normal(c)); len(members) > 0 {
		return members[0], nil
	}
	return nil, nil
}

// FixValues keeps the tuples that begin with the given values.
func (r *Representation) FixValues(ctx context.Context, values Tuple) error {
	c := Constraint{Tuples: []Tuple{values}}
	for v := range values {
		c.Scope = append(c.Scope, v)
	}
	return r.Next(ctx, c)
}

// Next keeps the tuples that satisfy c, which the edge operation must preserve.
// After an error the relation is as it was.
func (r *Representation) Next(ctx context.Context, c Constraint) error {
	if err := c.check(r.Arity(), r.edge.size()); err != nil {
		return err
	}
	if err := ctx.Err(); err != nil {
		return err
	}
	c = r.normal(c)
	if r.satisfies(c) {
		return nil
	}
	s := restriction{Representation: r, c: c, members: r.meet(c), alive: make(bitset.Set, r.rows.words())}
	for row, t := range r.rows.rows {
		if c.allows(t) {
			s.alive.Add(row)
			s.pool = append(s.pool, t)
		}
	}
	for _, t := range s.members {
		s.keep(t)
	}
	s.moveForks()
	for width := 1; width <= r.width() && len(s.members) > 0; width++ {
		for vars, values := range r.everySlot(width) {
			if r.rows.first(vars, values, s.alive) < 0 && r.rows.first(vars, values, nil) >= 0 {
				if err := ctx.Err(); err != nil {
					return err
				}
				s.recover(vars, values)
			}
		}
	}
	s.moveForks()
	s.finish()
	return nil
}

// satisfies reports whether all generators, and so all tuples, satisfy c.
func (r *Representation) satisfies(c Constraint) bool {
	for _, f := range r.everyFork() {
		if !c.allows(f.u) || !c.allows(f.v) {
			return false
		}
	}
	return !slices.ContainsFunc(r.rows.rows, func(t Tuple) bool { return !c.allows(t) })
}

// A restriction is one run of Next. Until it finishes, the Representation
// stands for the old relation.
type restriction struct {
	*Representation
	c       Constraint
	members []Tuple    // from meet
	alive   bitset.Set // the rows that satisfy c
	pool    []Tuple    // all known tuples that do
}

func (s *restriction) keep(t Tuple) {
	s.rows.add(t)
	if len(s.alive) < s.rows.words() {
		s.alive = append(s.alive, 0)
	}
	s.alive.Add(len(s.rows.rows) - 1)
	s.pool = append(s.pool, t)
}

// moveForks carries the forks behind the scope over to tuples that satisfy the
// constraint, wherever one with the first value is known.
func (s *restriction) moveForks() {
	for v, f := range s.everyFork() {
		if s.place[v] < len(s.c.Scope) {
			continue
		}
		if !s.c.allows(f.u) {
			t := s.rows.find([]int{v}, Tuple{f.u[v]}, s.alive)
			if t == nil {
				continue
			}
			*f = fork{t, s.edge.P.of(t, f.u, f.v)}
		}
		s.pool = append(s.pool, f.v)
	}
}

// recover finds a witness for values at vars that satisfies the constraint, if
// there is one. It tries the cheap ways first.
func (s *restriction) recover(vars []int, values Tuple) {
	for skip := 0; skip < len(vars) && len(vars) > 1; skip++ {
		if s.rows.first(slices.Concat(vars[:skip], vars[skip+1:]),
			slices.Concat(values[:skip], values[skip+1:]), s.alive) < 0 {
			return
		}
	}
	wanted := overwrite(make(Tuple, s.Arity()), vars, values)
	var rest []int
	starts := slices.Clone(s.members)
	for _, v := range vars {
		if s.place[v] >= len(s.c.Scope) {
			rest = append(rest, v)
		} else {
			starts = slices.DeleteFunc(starts, func(t Tuple) bool { return t[v] != wanted[v] })
		}
	}
	starts = slices.DeleteFunc(starts, func(t Tuple) bool { return !s.compatible(t, rest, wanted) })
	if len(starts) == 0 {
		return
	}
	slices.SortFunc(rest, func(v, w int) int { return s.place[v] - s.place[w] })
	steer := func() Tuple {
		for _, b := range starts {
			if t := s.steer(b, len(s.c.Scope), rest, project(nil, wanted, rest)); t != nil {
				return t
			}
		}
		return nil
	}
	t := steer()
	if t == nil {
		t = s.combine(vars, values)
	}
	if t == nil {
		for i, v := range rest {
			s.bring(v, len(s.c.Scope)+i)
		}
		t = steer()
	}
	if t != nil {
		s.keep(t)
	}
}

// compatible reports whether t on the scope and wanted on rest pass the test of
// the small projections. For a near-unanimity operation that decides.
func (s *restriction) compatible(t Tuple, rest []int, wanted Tuple) bool {
	all := slices.Concat(s.c.Scope, rest)
	values := project(project(nil, t, s.c.Scope), wanted, rest)
	var someVars []int
	var someValues Tuple
	for some := range subsets(len(all), min(s.width(), len(all))) {
		someVars, someValues = someVars[:0], project(someValues[:0], values, some)
		for _, i := range some {
			someVars = append(someVars, all[i])
		}
		if s.rows.first(someVars, someValues, nil) < 0 {
			return false
		}
	}
	return true
}

// combine looks for values at vars among the known tuples and a few of their products.
func (s *restriction) combine(vars []int, values Tuple) Tuple {
	var seen Tuple
	for _, t := range s.pool {
		if t[vars[0]] != values[0] {
			continue
		}
		seen = project(seen[:0], t, vars)
		if slices.Equal(seen, values) {
			return t
		}
	}
	args, entries := make([]Tuple, s.edge.K+1), make(Tuple, s.edge.K+1)
	for range 32 {
		for i := range args {
			args[i] = s.pool[s.rng.IntN(len(s.pool))]
		}
		seen = seen[:0]
		for _, v := range vars {
			for i, arg := range args {
				entries[i] = arg[v]
			}
			seen = append(seen, s.edge.E.At(entries...))
		}
		if slices.Equal(seen, values) {
			return s.edge.E.of(args...)
		}
	}
	return nil
}

// finish drops all that breaks the constraint, and the rows that are not needed.
func (s *restriction) finish() {
	for v, f := range s.everyFork() {
		if s.place[v] < len(s.c.Scope) || !s.c.allows(f.u) {
			*f = fork{}
		}
	}
	// The members are sorted, so those with a common prefix stand together.
	for i, v := range s.c.Scope {
		var siblings []Tuple
		for _, t := range s.members {
			if len(siblings) > 0 && slices.ContainsFunc(s.c.Scope[:i], func(w int) bool { return t[w] != siblings[0][w] }) {
				siblings = nil
			}
			if len(siblings) > 0 && siblings[len(siblings)-1][v] == t[v] {
				continue
			}
			for _, u := range siblings {
				s.noteFork(v, u, t)
				s.noteFork(v, t, u)
			}
			siblings = append(siblings, t)
		}
	}
	s.compact(s.alive)
}

// compact keeps the rows of among that are the first witness of some projection.
func (r *Representation) compact(among bitset.Set) {
	needed := make(bitset.Set, r.rows.words())
	for vars, values := range r.everySlot(r.width()) {
		if row := r.rows.first(vars, values, among); row >= 0 {
			needed.Add(row)
		}
	}
	old := r.rows.rows
	r.rows = newMatrix(r.Arity(), r.edge.size())
	for row, t := range old {
		if needed.Has(row) {
			r.rows.add(t)
		}
	}
}

// truncate projects the relation to its first n variables, in their natural order.
func (r *Representation) truncate(n int) {
	for v := range n {
		r.bring(v, v)
	}
	r.order, r.place, r.forks, r.rows.where = r.order[:n], r.place[:n], r.forks[:n], r.rows.where[:n*r.edge.size()]
	for _, f := range r.everyFork() {
		*f = fork{f.u[:n:n], f.v[:n:n]}
	}
	for row, t := range r.rows.rows {
		r.rows.rows[row] = t[:n:n]
	}
	r.compact(nil)
}
