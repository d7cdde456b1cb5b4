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
		d.nodes = append(d.nodes, node)
		d.unique[node] = r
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
// function of a and one of b.
func (d *diagram) combiner(a, b *diagram, work *budget, combine func(int, int) int) func(ref, ref) ref {
	memo := map[[2]ref]ref{}
	var apply func(x, y ref) ref
	apply = func(x, y ref) ref {
		if r, ok := memo[[2]ref{x, y}]; ok {
			return r
		}
		work.spend(1)
		var r ref
		if t := min(a.top(x), b.top(y)); t == noTrack {
			r = leaf(combine(x.value(), y.value()))
		} else {
			xOff, xOn := a.cofactors(x, t)
			yOff, yOn := b.cofactors(y, t)
			r = d.branch(t, apply(xOff, yOff), apply(xOn, yOn))
		}
		memo[[2]ref{x, y}] = r
		return r
	}
	return apply
}
