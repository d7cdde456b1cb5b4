package mso

import (
	"context"
	"math"
	"math/bits"
	"slices"

	"folearn/structure"
)

// With several free variables, one pass keeps for each state the ways to place
// some of them that lead there. The ways are either counted, or kept as shared
// unions and products, from which the accepted ones are read off. That yields
// them in no order, so they are listed in batches that can be sorted in memory.

// batchSize is the least number of tuples that a batch may hold. The tests lower it.
var batchSize int64 = 1 << 20

// lister finds the tuples of a machine's first few variables, each within a range.
type lister struct {
	*machine
	ranges []interval
	named  placement
}

type interval struct{ start, end int }

func newLister(m *machine, free int, named []structure.Element) *lister {
	return &lister{
		machine: m, ranges: slices.Repeat([]interval{{0, len(m.alphabet.of)}}, free),
		named: place(slices.Concat(slices.Repeat([]structure.Element{nowhere}, free), named)),
	}
}

// semiring says how to add up ways. Its zero is T's.
type semiring[T comparable] struct {
	one      T
	add, mul func(a, b T) T
	at       func(e, marks int) T // the one way that puts some variables at e
}

// reached is the ways that lead to one state.
type reached[T any] struct {
	state state
	ways  T
}

// fold adds up the accepted ways.
func fold[T comparable](ctx context.Context, l *lister, r semiring[T]) (total T) {
	p := &pass[T]{lister: l, semiring: r, sums: make([]T, l.states)}
	none, n := []reached[T]{{0, r.one}}, len(l.alphabet.of)
	top := none
	if l.document.IsTree() {
		top = p.tree(ctx, none)
	} else {
		var rows [2][]reached[T]
		for e := range n {
			poll(ctx, e)
			rows[e%2] = p.step(rows[e%2][:0], e, top, none)
			top = rows[e%2]
		}
	}
	for _, at := range top {
		if l.accepts[at.state] {
			total = r.add(total, at.ways)
		}
	}
	return total
}

// pass is the scratch space of one fold.
type pass[T comparable] struct {
	*lister
	semiring[T]
	sums []T // by state
}

// tree goes backwards through the nodes, so that the rows of a node's first
// child and next sibling are the last on a stack.
func (p *pass[T]) tree(ctx context.Context, none []reached[T]) []reached[T] {
	shape := p.document.Shape()
	var stack [][]reached[T]
	pop := func(node int) (row []reached[T]) {
		if node == shape.Len() {
			return none
		}
		row, stack = stack[len(stack)-1], stack[:len(stack)-1]
		return row
	}
	for e := shape.Len() - 1; e >= 0; e-- {
		poll(ctx, e)
		child, sibling := shape.Below(e)
		left := pop(child)
		row := p.step(nil, e, left, pop(sibling))
		stack = append(stack, row)
	}
	return stack[0]
}

// step appends to row the ways that end with element e.
func (p *pass[T]) step(row []reached[T], e int, left, right []reached[T]) []reached[T] {
	var zero T
	allowed, given, class := 0, p.named.marksAt(e), p.alphabet.of[e]
	for v, within := range p.ranges {
		allowed |= bit(within.start <= e && e < within.end) << v
	}
	for _, a := range left {
		for _, b := range right {
			for marks := range subsets(allowed) {
				to := p.next(a.state, b.state, class, marks|given)
				if int(to) == p.dead {
					continue
				}
				ways := p.mul(a.ways, b.ways)
				if marks != 0 {
					ways = p.mul(ways, p.at(e, marks))
				}
				if p.sums[to] == zero {
					row = append(row, reached[T]{state: to})
				}
				p.sums[to] = p.add(p.sums[to], ways)
			}
		}
	}
	for i, at := range row {
		row[i].ways, p.sums[at.state] = p.sums[at.state], zero
	}
	return row
}

// count returns the number of tuples, or [math.MaxInt64] if that is less.
func (l *lister) count(ctx context.Context) int64 {
	return fold(ctx, l, semiring[int64]{one: 1, add: cappedSum, mul: cappedProduct, at: func(_, _ int) int64 { return 1 }})
}

func cappedSum(a, b int64) int64 { return min(a, math.MaxInt64-b) + b }

func cappedProduct(a, b int64) int64 {
	if high, low := bits.Mul64(uint64(a), uint64(b)); high == 0 && low <= math.MaxInt64 {
		return int64(low)
	}
	return math.MaxInt64
}

// ways is a set of ways to place some variables: one way, or the union or product of two sets.
type ways struct {
	a, b    *ways
	size    int64
	element structure.Element
	marks   uint16
	isUnion bool
}

// each puts each of the ways into tuple in turn, and calls then.
func (w *ways) each(tuple []structure.Element, then func()) {
	for ; w.isUnion; w = w.b { // b is the larger, so the recursion stays shallow
		w.a.each(tuple, then)
	}
	if w.a != nil {
		w.a.each(tuple, func() { w.b.each(tuple, then) })
		return
	}
	eachBit(int(w.marks), func(v int) { tuple[v] = w.element })
	then()
}

func waysSemiring() semiring[*ways] {
	r := semiring[*ways]{one: &ways{size: 1}}
	r.at = func(e, marks int) *ways { return &ways{size: 1, element: structure.Element(e), marks: uint16(marks)} }
	r.add = func(a, b *ways) *ways {
		if a == nil {
			return b
		} else if a.size > b.size {
			a, b = b, a
		}
		return &ways{a: a, b: b, size: cappedSum(a.size, b.size), isUnion: true}
	}
	r.mul = func(a, b *ways) *ways {
		if a == r.one {
			return b
		} else if b == r.one {
			return a
		}
		return &ways{a: a, b: b, size: cappedProduct(a.size, b.size)}
	}
	return r
}

// stream yields the tuples in order, and reports whether yield wants more. The
// variables before v are fixed. If one value of v has too many tuples, it is fixed too.
func (l *lister) stream(ctx context.Context, v int, yield func([]structure.Element) bool) (more bool) {
	n := len(l.alphabet.of)
	defer func() { l.ranges[v] = interval{0, n} }()
	room := max(batchSize, int64(n)) // so a batch pays for its pass, and the last variable always fits
	for start, length := 0, n; start < n; {
		l.ranges[v] = interval{start, min(start+length, n)}
		count := l.count(ctx)
		switch {
		case count > room && length > 1:
			length = max(int(int64(length)/(count/room+1)), 1)
			continue
		case count > room:
			more = l.stream(ctx, v+1, yield)
		default:
			more = l.list(ctx, count, yield)
		}
		if !more {
			return false
		}
		start += length
		if count < room/2 {
			length = min(4*length, n)
		}
	}
	return true
}

// list yields the count tuples within the ranges.
func (l *lister) list(ctx context.Context, count int64, yield func([]structure.Element) bool) (more bool) {
	if count == 0 {
		return true
	}
	width := len(l.ranges)
	tuple, cells := make([]structure.Element, width), make([]structure.Element, 0, int(count)*width)
	fold(ctx, l, waysSemiring()).each(tuple, func() { cells = append(cells, tuple...) })
	for _, tuple := range slices.SortedFunc(slices.Chunk(cells, width), slices.Compare) {
		if !yield(tuple) {
			return false
		}
	}
	return true
}
