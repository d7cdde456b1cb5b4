package subpower

// The paper's procedure Next, which adds one constraint to a representation. With the constraint's variables
// at the front of the order, every later fork survives as long as its first value does. So the work is to find
// new witnesses for the projections that lost theirs.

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
		if c.assign(whole, t) {
			n.Tuples = append(n.Tuples, project(nil, whole, n.Scope))
		}
	}
	n.Tuples = distinct(n.Tuples)
	return n
}

// assign writes a tuple of c into a tuple of all variables. It fails if a variable that is in the scope twice
// would get two values.
func (c Constraint) assign(whole, t Tuple) bool {
	return slices.Equal(project(nil, overwrite(whole, c.Scope, t), c.Scope), t)
}

// allows reports whether a tuple of all variables satisfies c, whose own tuples must be sorted.
func (c Constraint) allows(t Tuple) bool {
	var space [16]uint8
	_, found := slices.BinarySearchFunc(c.Tuples, project(space[:0], t, c.Scope), slices.Compare)
	return found
}

// membersFor brings the scope of a normal constraint to the front, and returns one
// member of the relation for each of its tuples that has one, in their order.
func (r *Representation) membersFor(c Constraint) []Tuple {
	for i, v := range c.Scope {
		r.moveForward(v, i)
	}
	var members []Tuple
	b, ok := r.Any()
	if !ok {
		return nil
	}
	for _, t := range c.Tuples {
		if next := r.interpolateAll(b, 0, c.Scope, t); next != nil {
			b, members = next, append(members, next)
		}
	}
	return members
}

// interpolateAll interpolates from b to the given values of vars, which are in order,
// and keeps the first kept variables of the order as they are.
func (r *Representation) interpolateAll(b Tuple, kept int, vars []int, values Tuple) Tuple {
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
	s := restriction{Representation: r, c: c, members: r.membersFor(c), alive: bitset.Where(r.rows.rows, c.allows)}
	for _, t := range s.members {
		s.keep(t)
	}
	s.moveForks()
	// The forks are generators anyway, so they are the first choice as witnesses.
	for _, f := range r.everyFork() {
		if c.allows(f.v) {
			s.keep(f.v)
		}
	}
	for width := 1; width <= r.width() && len(s.members) > 0; width++ {
		for vars, values := range r.everyProjection(width) {
			if r.rows.first(vars, values, s.alive) < 0 && r.rows.first(vars, values, nil) >= 0 {
				if err := ctx.Err(); err != nil {
					return err
				}
				s.findWitness(vars, values)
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
	members []Tuple    // from membersFor
	alive   bitset.Set // the rows that satisfy c
}

func (s *restriction) keep(t Tuple) {
	s.rows.add(t)
	if len(s.alive) < s.rows.words() {
		s.alive = append(s.alive, 0)
	}
	s.alive.Add(len(s.rows.rows) - 1)
}

// moveForks carries the forks behind the scope over to tuples that satisfy the
// constraint, wherever one with the first value is known.
func (s *restriction) moveForks() {
	for v, f := range s.everyFork() {
		if s.place[v] < len(s.c.Scope) || s.c.allows(f.u) {
			continue
		}
		if t := s.rows.find([]int{v}, Tuple{f.u[v]}, s.alive); t != nil {
			*f = fork{t, s.edge.P.of(t, f.u, f.v)}
		}
	}
}

// findWitness adds a witness for values at vars that satisfies the constraint, if there is one.
func (s *restriction) findWitness(vars []int, values Tuple) {
	wanted := overwrite(make(Tuple, s.Arity()), vars, values)
	var rest []int // outside the scope
	starts := slices.Clone(s.members)
	for _, v := range vars {
		if s.place[v] >= len(s.c.Scope) {
			rest = append(rest, v)
		} else {
			starts = slices.DeleteFunc(starts, func(t Tuple) bool { return t[v] != wanted[v] })
		}
	}
	slices.SortFunc(rest, func(v, w int) int { return s.place[v] - s.place[w] })
	try := func() bool {
		for _, b := range starts {
			if t := s.interpolateAll(b, len(s.c.Scope), rest, project(nil, wanted, rest)); t != nil {
				s.keep(t)
				return true
			}
		}
		return false
	}
	// Interpolation often succeeds where the variables are. Its failure is a proof only once they follow the scope.
	if len(starts) > 0 && !try() {
		for i, v := range rest {
			s.moveForward(v, len(s.c.Scope)+i)
		}
		try()
	}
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
			differs := func(w int) bool { return t[w] != siblings[0][w] }
			if len(siblings) > 0 && slices.ContainsFunc(s.c.Scope[:i], differs) {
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
	for vars, values := range r.everyProjection(r.width()) {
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
		r.moveForward(v, v)
	}
	r.order, r.place = r.order[:n], r.place[:n]
	r.forks, r.rows.where = r.forks[:n], r.rows.where[:n*r.edge.size()]
	for _, f := range r.everyFork() {
		*f = fork{f.u[:n:n], f.v[:n:n]}
	}
	for row, t := range r.rows.rows {
		r.rows.rows[row] = t[:n:n]
	}
	r.compact(nil)
}
