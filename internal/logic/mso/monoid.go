package mso

import (
	"fmt"
	"iter"
	"math/bits"
	"slices"

	"folearn/internal/logic/abort"
	"folearn/internal/numbering"
	"folearn/logic"
)

// A stretch of a word, or a tree with a hole, acts on states as a function:
// an element of the automaton's transition monoid. Its profile says, for each
// set of parameters, which functions it can have with just those placed in it.
// Profiles multiply as stretches join, and a document has few different ones.
// A whole subtree acts as a constant function.

type (
	function = uint32
	profile  = uint32
	// paramSet has bit i for parameter i, which is variable i+1.
	paramSet = int
)

const (
	identity       function = 0
	neutralProfile profile  = 0 // of the empty stretch

	maxProfiles   = 1 << 20
	maxMonoidWork = 200_000_000
)

// monoid numbers the functions and profiles that it has met, and remembers their products.
// Past its limits it aborts with errTooLarge.
type monoid struct {
	table     *table
	params    int
	emptyTree profile
	functions numbering.Lists // the image of each state
	profiles  numbering.Lists // 2^params+1 offsets into the list itself, then the sets that they delimit
	composed  map[[2]function]function
	products  map[[2]profile]profile
	nodes     map[nodeKey]profile
	work      budget
	image     []uint32
}

type nodeKey struct {
	other profile
	class uint16
	hole  uint16
}

func newMonoid(t *table, params int) *monoid {
	m := &monoid{
		table: t, params: params, work: maxMonoidWork, image: make([]uint32, t.states),
		composed: map[[2]function]function{}, products: map[[2]profile]profile{}, nodes: map[nodeKey]profile{},
	}
	m.unmarked(m.function(func(q state) state { return q }))
	m.emptyTree = m.unmarked(m.function(func(state) state { return 0 }))
	return m
}

func (m *monoid) function(image func(state) state) function {
	m.work.spend(len(m.image))
	for q := range m.image {
		m.image[q] = uint32(image(state(q)))
	}
	return m.functions.ID(m.image)
}

func (m *monoid) apply(f function, q state) state { return state(m.functions.At(f)[q]) }

// compose returns the function that applies inner and then outer.
func (m *monoid) compose(inner, outer function) function {
	f, ok := m.composed[[2]function{inner, outer}]
	if !ok {
		m.work.spend(32)
		f = m.function(func(q state) state { return m.apply(outer, m.apply(inner, q)) })
		m.composed[[2]function{inner, outer}] = f
	}
	return f
}

// profile returns the profile whose sets are made by collect, which appends to its argument.
func (m *monoid) profile(collect func(set []function, placed paramSet) []function) profile {
	sets := 1 << m.params
	list := make([]uint32, sets+1, 4*sets)
	for placed := range sets {
		start := len(list)
		list[placed] = uint32(start)
		list = collect(list, placed)
		m.work.spend(4 + len(list) - start)
		slices.Sort(list[start:])
		list = list[:start+len(slices.Compact(list[start:]))]
	}
	list[sets] = uint32(len(list))
	if m.profiles.Len() >= maxProfiles {
		abort.If(errTooLarge)
	}
	return m.profiles.ID(list)
}

func (m *monoid) unmarked(f function) profile {
	return m.profile(func(set []function, placed paramSet) []function {
		if placed == 0 {
			return append(set, f)
		}
		return set
	})
}

// options returns, in ascending order, the functions of p with just these parameters placed.
func (m *monoid) options(p profile, placed paramSet) []function {
	list := m.profiles.At(p)
	return list[list[placed]:list[placed+1]]
}

// subsets yields every subset of a set of parameters.
func subsets(of paramSet) iter.Seq[paramSet] {
	return func(yield func(paramSet) bool) {
		for part := of; yield(part) && part != 0; {
			part = (part - 1) & of
		}
	}
}

func eachBit(set int, do func(int)) {
	for ; set != 0; set &= set - 1 {
		do(bits.TrailingZeros(uint(set)))
	}
}

// product returns the profile of inner followed by outer.
func (m *monoid) product(inner, outer profile) profile {
	p, ok := m.products[[2]profile{inner, outer}]
	if ok {
		return p
	}
	p = m.profile(func(set []function, placed paramSet) []function {
		for part := range subsets(placed) {
			for _, f := range m.options(inner, part) {
				for _, g := range m.options(outer, placed&^part) {
					set = append(set, m.compose(f, g))
				}
			}
		}
		return set
	})
	m.products[[2]profile{inner, outer}] = p
	return p
}

// node returns the profile of one node with a hole at one side, and a subtree at the other.
func (m *monoid) node(class byte, hole side, other profile) profile {
	key := nodeKey{other, uint16(class), uint16(hole)}
	p, ok := m.nodes[key]
	if ok {
		return p
	}
	p = m.profile(func(set []function, placed paramSet) []function {
		for here := range subsets(placed) {
			for _, subtree := range m.options(other, placed&^here) {
				set = append(set, m.nodeFunction(class, hole, subtree, here))
			}
		}
		return set
	})
	m.nodes[key] = p
	return p
}

func (m *monoid) nodeFunction(class byte, hole side, subtree function, here paramSet) function {
	other := m.apply(subtree, 0)
	return m.function(func(q state) state { return m.table.nextFrom(hole, q, other, class, here<<1) })
}

// tooManyProfiles describes the limits of the monoid for f.
func tooManyProfiles(f logic.Formula) func() *LimitError {
	return func() *LimitError {
		const limit = "%d kinds of block, or %d steps to tell them apart, in its index"
		return &LimitError{f, fmt.Sprintf(limit, maxProfiles, maxMonoidWork)}
	}
}
