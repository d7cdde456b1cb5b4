package mso

// A transition depends on a symbol of many bits, called tracks, and on few of
// them at a time. So it is kept as a reduced, ordered decision diagram whose
// leaves are states, and no alphabet is ever listed (Klarlund's MONA).

// track is one bit of a symbol: a bit of the label class, or a variable.
type track int32

const noTrack track = 1<<31 - 1

// ref is a node of a diagram, or the leaf ^ref if it is negative.
type ref int32

func leaf(value int) ref   { return ref(^value) }
func (r ref) isLeaf() bool { return r < 0 }
func (r ref) value() int   { return int(^r) }

type decision struct {
	track   track
	off, on ref
}

// diagram holds shared decision nodes: equal functions have equal refs.
type diagram struct {
	nodes  []decision
	unique map[decision]ref
}

func (d *diagram) branch(t track, off, on ref) ref {
	if off == on {
		return off
	}
	node := decision{t, off, on}
	r, ok := d.unique[node]
	if !ok {
		if d.unique == nil {
			d.unique = map[decision]ref{}
		}
		r = ref(len(d.nodes))
		d.nodes, d.unique[node] = append(d.nodes, node), r
	}
	return r
}

func (d *diagram) top(r ref) track {
	if r.isLeaf() {
		return noTrack
	}
	return d.nodes[r].track
}

// cofactors returns r with track t off and on. No track of r precedes t.
func (d *diagram) cofactors(r ref, t track) (off, on ref) {
	if d.top(r) != t {
		return r, r
	}
	return d.nodes[r].off, d.nodes[r].on
}

// follow returns the value of r at a symbol, in which bit t is track t.
func (d *diagram) follow(r ref, symbol int) int {
	for !r.isLeaf() {
		if node := d.nodes[r]; symbol>>node.track&1 == 0 {
			r = node.off
		} else {
			r = node.on
		}
	}
	return r.value()
}

// relabeller returns a function that copies functions of from into d, with their leaves changed.
func (d *diagram) relabeller(from *diagram, change func(int) int) func(ref) ref {
	type entry struct {
		image ref
		done  bool
	}
	var memo []entry
	var relabel func(ref) ref
	relabel = func(r ref) ref {
		if r.isLeaf() {
			return leaf(change(r.value()))
		}
		if int(r) >= len(memo) {
			memo = append(memo, make([]entry, len(from.nodes)-len(memo))...)
		}
		if !memo[r].done {
			node := from.nodes[r]
			memo[r] = entry{d.branch(node.track, relabel(node.off), relabel(node.on)), true}
		}
		return memo[r].image
	}
	return relabel
}

// combiner returns a function that builds in d the pointwise combination of a
// function of a and one of b. Once work is spent, its results mean nothing.
func (d *diagram) combiner(a, b *diagram, work *budget, combine func(int, int) int) func(ref, ref) ref {
	memo := map[[2]ref]ref{}
	var apply func(x, y ref) ref
	apply = func(x, y ref) ref {
		if r, ok := memo[[2]ref{x, y}]; ok {
			return r
		}
		r := leaf(0)
		switch t := min(a.top(x), b.top(y)); {
		case !work.spend(1):
		case t == noTrack:
			r = leaf(combine(x.value(), y.value()))
		default:
			xOff, xOn := a.cofactors(x, t)
			yOff, yOn := b.cofactors(y, t)
			r = d.branch(t, apply(xOff, yOff), apply(xOn, yOn))
		}
		memo[[2]ref{x, y}] = r
		return r
	}
	return apply
}

// budget is the work that one construction may still do.
type budget int

func (b *budget) spend(n int) bool {
	*b -= budget(n)
	return *b >= 0
}

// numbering gives values the numbers 0, 1, ... in the order in which it meets them.
type numbering[T comparable] struct {
	values []T
	ids    map[T]int
}

func (n *numbering[T]) id(value T) int {
	id, ok := n.ids[value]
	if !ok {
		if n.ids == nil {
			n.ids = map[T]int{}
		}
		id = len(n.values)
		n.values, n.ids[value] = append(n.values, value), id
	}
	return id
}

// listNumbering is a numbering of lists.
type listNumbering struct {
	lists [][]uint32
	ids   map[string]uint32
	key   []byte
}

// id returns the number of list, which it copies if it is new.
func (n *listNumbering) id(list []uint32) uint32 {
	n.key = n.key[:0]
	for _, v := range list {
		n.key = append(n.key, byte(v), byte(v>>8), byte(v>>16), byte(v>>24))
	}
	id, ok := n.ids[string(n.key)]
	if !ok {
		if n.ids == nil {
			n.ids = map[string]uint32{}
		}
		id = uint32(len(n.lists))
		n.lists = append(n.lists, append([]uint32(nil), list...))
		n.ids[string(n.key)] = id
	}
	return id
}
