package recursion

import (
	"math/bits"
	"slices"

	"folearn/internal/bitset"
	"folearn/structure"
)

// sample is the few examples on which clauses are sought: those that the
// program so far does not accept.
type sample struct {
	tuples    []row // the positives first
	positives int
}

// sampleSize is the most examples of one label in a sample.
const sampleSize = 64

// cover is a set of the examples of a sample.
type cover struct{ positives, negatives uint64 }

func (c cover) or(other cover) cover {
	return cover{c.positives | other.positives, c.negatives | other.negatives}
}

func (c cover) counts() (positives, negatives int) {
	return bits.OnesCount64(c.positives), bits.OnesCount64(c.negatives)
}

func (s sample) only(i int) cover {
	if i < s.positives {
		return cover{positives: 1 << i}
	}
	return cover{negatives: 1 << (i - s.positives)}
}

// graph is a program unfolded from a sample. Its nodes are the tuples for which
// the examples ask, directly or not, and each has the instances of steps that
// could prove it. Whatever base or filter is then chosen, the least fixed point
// is found by one walk through this graph.
type graph struct {
	sample
	arity    int
	cells    []structure.Element // the tuple of each node
	nodes    []node
	examples []node  // the instances of the entry
	order    []int32 // of the nodes: each after those that it asks for, but for cycles
	isCyclic bool

	instances []instance
	children  []int32
	steps     []stepRows // the entry is the first
}

type node struct {
	first, end int32 // its instances; first is -1 until it is unfolded
	isBase     bool  // a base of the program holds of it
	isRunning  bool  // its children are being unfolded
	askers     cover // the examples that lead to it
	direct     cover // those that ask for it themselves
}

// instance is a row of a step. It proves its node if all its children hold.
type instance struct {
	step, row  int32
	first, end int32 // its children
}

// stepRows are the values of a step's variables in each of its instances.
type stepRows struct {
	*clause
	width int
	cells []structure.Element
	alive bitset.Set // the rows that a filter leaves; nil for all
}

// unfolder builds graphs, and keeps its memory from one to the next.
type unfolder struct {
	*work
	*graph
	bases   []*clause
	maxSize int
	numbers map[tuple]int32 // of the nodes
	row     row
	asked   []tuple
}

// unfold returns the graph of p, or nil if that is larger than limit.
func (u *unfolder) unfold(p *program, s sample, limit int) *graph {
	g := u.graph
	if g == nil {
		g = new(graph)
	}
	*g = graph{
		sample: s, arity: p.arity(), steps: []stepRows{{clause: p.entry}},
		cells: g.cells[:0], nodes: g.nodes[:0], examples: g.examples[:0], order: g.order[:0],
		instances: g.instances[:0], children: g.children[:0],
	}
	u.graph, u.maxSize, u.bases = g, limit, u.bases[:0]
	u.numbers = make(map[tuple]int32, 4*sampleSize)
	u.row = slices.Grow(u.row, 4*maxWidth)
	for _, c := range p.clauses {
		if len(c.calls) == 0 {
			u.bases = append(u.bases, c)
		} else {
			g.steps = append(g.steps, stepRows{clause: c})
		}
	}
	for _, example := range s.tuples {
		n := node{first: int32(len(g.instances))}
		u.instantiate(0, example)
		n.end = int32(len(g.instances))
		g.examples = append(g.examples, n)
		if !u.descend(n) {
			return nil
		}
	}
	return g
}

// keep returns the last graph, which the next will then leave alone.
func (u *unfolder) keep() (g *graph) {
	g, u.graph = u.graph, nil
	return g
}

func (g *graph) size() int { return len(g.instances) + len(g.children) }

func (g *graph) tupleOf(n int32) row { return g.cells[int(n)*g.arity : int(n+1)*g.arity] }

func (g *graph) childrenOf(n node) []int32 {
	if n.first == n.end {
		return nil
	}
	return g.children[g.instances[n.first].first:g.instances[n.end-1].end]
}

// descend unfolds the children of n, and reports whether the graph is still within its limit.
func (u *unfolder) descend(n node) bool {
	if u.size() > u.maxSize || u.isSpent() {
		return false
	}
	for _, child := range u.childrenOf(n) {
		if u.nodes[child].first >= 0 {
			u.isCyclic = u.isCyclic || u.nodes[child].isRunning
			continue
		}
		unfolded := node{first: int32(len(u.instances)), isRunning: true}
		for _, base := range u.bases {
			hasNoRow := base.each(append(u.row[:0], u.tupleOf(child)...), u.work, func(row) bool { return false })
			unfolded.isBase = unfolded.isBase || !hasNoRow
		}
		for step := 1; step < len(u.steps) && !unfolded.isBase; step++ {
			u.instantiate(step, u.tupleOf(child))
		}
		unfolded.end = int32(len(u.instances))
		u.nodes[child] = unfolded
		if !u.descend(unfolded) {
			return false
		}
		u.nodes[child].isRunning, u.order = false, append(u.order, child)
	}
	return true
}

// instantiate adds the instances of a step for a tuple.
func (u *unfolder) instantiate(step int, head row) {
	rows := &u.steps[step]
	rows.each(append(u.row[:0], head...), u.work, func(r row) bool {
		u.asked = u.asked[:0]
		for _, c := range rows.calls {
			u.asked = c.appendTuples(u.asked, r)
		}
		first := int32(len(u.children))
		for _, t := range u.asked {
			u.children = append(u.children, u.nodeOf(t))
		}
		number := int32(len(rows.cells) / len(r))
		u.instances = append(u.instances, instance{int32(step), number, first, int32(len(u.children))})
		rows.width, rows.cells = len(r), append(rows.cells, r...)
		u.spend(3 + 3*len(u.asked))
		return u.size() <= u.maxSize
	})
}

// nodeOf returns the node of a tuple. A new one has no instances until descend comes to it.
func (u *unfolder) nodeOf(t tuple) int32 {
	n, isKnown := u.numbers[t]
	if !isKnown {
		n = int32(len(u.nodes))
		u.numbers[t] = n
		u.cells, u.nodes = append(u.cells, t[:u.arity]...), append(u.nodes, node{first: -1})
	}
	return n
}

// findAskers sets the askers of each node. It returns the examples that lead to
// an instance of the last step.
func (g *graph) findAskers(w *work) (reached cover) {
	for i, example := range g.examples {
		for _, child := range g.childrenOf(example) {
			n := &g.nodes[child]
			n.direct = n.direct.or(g.only(i))
			n.askers = n.direct
		}
	}
	for changed := true; changed; changed = changed && g.isCyclic {
		changed = false
		for _, parent := range slices.Backward(g.order) {
			for _, child := range g.childrenOf(g.nodes[parent]) {
				n := &g.nodes[child]
				askers := n.askers.or(g.nodes[parent].askers)
				n.askers, changed = askers, changed || askers != n.askers
			}
		}
		w.spend(g.size() / 4)
	}
	for _, n := range g.nodes {
		if n.first < n.end && int(g.instances[n.end-1].step) == len(g.steps)-1 {
			reached = reached.or(n.askers)
		}
	}
	return reached
}

// tally counts the examples of a sample that a program accepts.
type tally struct{ positives, negatives int }

// solve finds the least fixed point for up to 64 choices of a further base at
// once. Bit i of given[n] says that base i holds of node n. The result for each node goes into truth.
func (g *graph) solve(given, truth []uint64, tallies []tally, w *work) {
	copy(truth, given)
	for changed := true; changed; changed = changed && g.isCyclic {
		changed = false
		for _, n := range g.order {
			if proved := truth[n] | g.prove(g.nodes[n], truth); proved != truth[n] {
				truth[n], changed = proved, true
			}
		}
		w.spend(g.size()/3 + 1)
	}
	clear(tallies)
	for i, example := range g.examples {
		for set := g.prove(example, truth) & (1<<len(tallies) - 1); set != 0; set &= set - 1 {
			if t := &tallies[bits.TrailingZeros64(set)]; i < g.positives {
				t.positives++
			} else {
				t.negatives++
			}
		}
	}
	w.spend(len(g.examples) * (1 + len(tallies)/16))
}

func (g *graph) prove(n node, truth []uint64) (some uint64) {
	if n.isBase {
		return ^uint64(0)
	}
	for _, in := range g.instances[n.first:n.end] {
		if alive := g.steps[in.step].alive; alive != nil && !alive.Has(int(in.row)) {
			continue
		}
		all := ^uint64(0)
		for _, child := range g.children[in.first:in.end] {
			all &= truth[child]
		}
		some |= all
	}
	return some
}
