package subpower

// Solving by local consistency. Arc consistency removes a value that some
// constraint has no tuple for. Singleton arc consistency also removes a value
// whose choice makes arc consistency fail. If a near-unanimity operation
// preserves the constraints, what survives the latter has a solution, as in
// every language of bounded width. So the search never goes back past a point
// where it has established that, and takes polynomial time. Its answers are
// right for any constraints.

import (
	"context"
	"math/bits"
	"math/rand/v2"
	"slices"

	"folearn/internal/lists"
)

// A valueSet holds the values that a variable may still take.
type valueSet [maxDomain / 64]uint64

func only(a uint8) (s valueSet) {
	s.add(a)
	return s
}

func (s *valueSet) add(a uint8)      { s[a/64] |= 1 << (a % 64) }
func (s *valueSet) has(a uint8) bool { return s[a/64]>>(a%64)&1 == 1 }

func (s valueSet) without(a uint8) valueSet {
	s[a/64] &^= 1 << (a % 64)
	return s
}

// from returns the first value at or after a, going round. The set must not be empty.
func (s *valueSet) from(a uint8) uint8 {
	for {
		if rest := s[a/64] >> (a % 64); rest != 0 {
			return a + uint8(bits.TrailingZeros64(rest))
		}
		a += 64 - a%64
	}
}

func (s *valueSet) single() bool { return *s == only(s.from(0)) }

// A change is what a variable's values were before they were narrowed.
type change struct {
	variable int
	before   valueSet
}

// A network is an instance under search. Between calls it is arc consistent.
type network struct {
	size        int
	constraints []Constraint
	watchers    [][]int // the constraints on each variable
	values      []valueSet
	trail       []change
	queue       []int // constraints to revise
	queued      []bool
	support     []valueSet // scratch space of revise
	order       []int      // the variables, shuffled: along a chain of implications, probing is quadratic
	lastFailure int        // the place in order where a choice last failed
	rng         *rand.Rand
}

// newNetwork returns nil if arc consistency refutes the instance.
func newNetwork(in *Instance) *network {
	rng := rand.New(rand.NewPCG(1, 1))
	n := &network{
		size: in.Domain, watchers: make([][]int, in.Variables), queued: make([]bool, len(in.Constraints)),
		order: rng.Perm(in.Variables), rng: rng,
	}
	var all valueSet
	for a := range in.Domain {
		all.add(uint8(a))
	}
	n.values = slices.Repeat([]valueSet{all}, in.Variables)
	whole := make(Tuple, in.Variables)
	for i, c := range in.Constraints {
		c.Tuples = lists.Filter(c.Tuples, func(t Tuple) bool { return c.assign(whole, t) })
		for _, v := range c.Scope {
			n.watchers[v] = append(n.watchers[v], i)
		}
		n.constraints = append(n.constraints, c)
		n.queue = append(n.queue, i)
		n.queued[i] = true
	}
	if !n.propagate() {
		return nil
	}
	return n
}

func (n *network) set(v int, values valueSet) {
	if values == n.values[v] {
		return
	}
	n.trail = append(n.trail, change{v, n.values[v]})
	n.values[v] = values
	for _, c := range n.watchers[v] {
		if !n.queued[c] {
			n.queue, n.queued[c] = append(n.queue, c), true
		}
	}
}

// undo takes back all changes since the trail had the length mark.
func (n *network) undo(mark int) {
	for _, c := range slices.Backward(n.trail[mark:]) {
		n.values[c.variable] = c.before
	}
	n.trail = n.trail[:mark]
}

// revise keeps the values that some tuple of c can still use, and reports whether there is such a tuple.
func (n *network) revise(c Constraint) (alive bool) {
	n.support = append(n.support[:0], make([]valueSet, len(c.Scope))...)
tuples:
	for _, t := range c.Tuples {
		for i, v := range c.Scope {
			if !n.values[v].has(t[i]) {
				continue tuples
			}
		}
		for i, a := range t {
			n.support[i].add(a)
		}
		alive = true
	}
	for i := 0; i < len(c.Scope) && alive; i++ {
		n.set(c.Scope[i], n.support[i])
	}
	return alive
}

// propagate restores arc consistency. If it fails, the caller must undo.
func (n *network) propagate() bool {
	alive := true
	for i := 0; i < len(n.queue); i++ {
		alive = alive && n.revise(n.constraints[n.queue[i]])
		n.queued[n.queue[i]] = false
	}
	n.queue = n.queue[:0]
	return alive
}

// narrow leaves v some of its values and propagates. If that fails, nothing has changed.
func (n *network) narrow(v int, values valueSet) bool {
	mark := len(n.trail)
	n.set(v, values)
	if !n.propagate() {
		n.undo(mark)
		return false
	}
	return true
}

// probe establishes singleton arc consistency. If it fails, the caller must undo.
func (n *network) probe(ctx context.Context) bool {
	passed := map[int]valueSet{} // since the last removal
	for at, sinceRemoval := n.lastFailure, 0; sinceRemoval < len(n.order); at = (at + 1) % len(n.order) {
		v := n.order[at]
		sinceRemoval++
		for value := 0; value < n.size && !n.values[v].single(); value++ {
			a, known, mark := uint8(value), passed[v], len(n.trail)
			if !n.values[v].has(a) || known.has(a) {
				continue
			}
			if ctx.Err() != nil {
				return false
			}
			if n.narrow(v, only(a)) {
				n.noteForced(passed, mark)
				n.undo(mark)
				continue
			}
			n.lastFailure, sinceRemoval, passed = at, 0, map[int]valueSet{}
			if !n.narrow(v, n.values[v].without(a)) {
				return false
			}
		}
	}
	return true
}

// noteForced records the values that a successful probe has forced, whose own probes cannot fail.
func (n *network) noteForced(passed map[int]valueSet, mark int) {
	for _, c := range n.trail[mark:] {
		if values := &n.values[c.variable]; values.single() {
			known := passed[c.variable]
			known.add(values.from(0))
			passed[c.variable] = known
		}
	}
}

// solution returns a random solution or nil, and leaves the network as it was.
func (n *network) solution(ctx context.Context) Tuple {
	type choice struct {
		at, mark int
		value    uint8
	}
	var choices []choice
	defer n.undo(len(n.trail))
	for at := 0; at < len(n.order); {
		v, mark := n.order[at], len(n.trail)
		if n.values[v].single() {
			at++
			continue
		}
		a := n.values[v].from(uint8(n.rng.IntN(n.size)))
		if n.narrow(v, only(a)) {
			choices = append(choices, choice{at, mark, a})
			continue
		}
		n.lastFailure = at
		for alive := n.narrow(v, n.values[v].without(a)); !alive || ctx.Err() != nil; {
			if len(choices) == 0 || ctx.Err() != nil {
				return nil
			}
			last := choices[len(choices)-1]
			choices, at, v = choices[:len(choices)-1], last.at, n.order[last.at]
			n.undo(last.mark)
			alive = n.narrow(v, n.values[v].without(last.value)) && n.probe(ctx)
		}
	}
	t := make(Tuple, len(n.values))
	for v := range t {
		t[v] = n.values[v].from(0)
	}
	return t
}

// witness adds to r a solution for each way to extend vars and values to a
// projection of r's width, where r has none and there is one.
func (n *network) witness(ctx context.Context, r *Representation, vars []int, values Tuple) {
	first := 0
	if len(vars) > 0 {
		first = vars[len(vars)-1] + 1
	}
	last := len(vars)+1 == r.width()
	for v := first; v < r.Arity() && ctx.Err() == nil; v++ {
		for value := range n.size {
			a, mark := uint8(value), len(n.trail)
			vars, values := append(vars, v), append(values, a)
			known := r.rows.first(vars, values, nil) >= 0
			isDone := known && last
			if isDone || !n.values[v].has(a) || !n.narrow(v, only(a)) {
				continue
			}
			if !known {
				if t := n.solution(ctx); t != nil {
					r.rows.add(t)
					known = true
				}
			}
			if known && !last {
				n.witness(ctx, r, vars, values)
			}
			n.undo(mark)
		}
	}
}
