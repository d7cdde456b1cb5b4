package structure

import (
	"slices"
	"sync"
)

// Incidence is a fact together with its relation.
type Incidence struct {
	Relation *Relation
	Fact     Fact
}

const (
	noSlot = -1
	// fewRelations is how many relations are quicker to ask one by one than
	// to look up in a profile.
	fewRelations = 4
)

// profiles tells in which relations an element occurs, so that the others
// need not be asked. Elements share the nodes of a trie of such sets.
type profiles struct {
	once      sync.Once
	relations []*Relation // to build from, on first use; nil in an index
	size      int

	node  []uint32 // by element; 0 is the empty set
	trie  []uint32 // per node: its parent, and the slot of the relation that it adds
	guard *guard
}

// assignSlots records that the profiles of s are of these relations, in this order.
func (s *Structure) assignSlots(relations []*Relation) {
	s.profiled = make([]*Relation, len(relations))
	for slot, r := range relations {
		r.slot = slot
	}
}

func (p *profiles) build() {
	if p.relations == nil {
		return
	}
	p.node, p.trie = makeArray[uint32](p.size), []uint32{0, 0}
	child := []uint32{0} // by node: its latest child
	// Adding the relations backwards makes a walk to the root meet them in order.
	for slot, r := range slices.Backward(p.relations) {
		firstNew := uint32(len(child))
		for position := range r.arity {
			for e := range r.Elements(position) {
				node := p.node[e]
				if node >= firstNew {
					continue
				}
				if child[node] < firstNew {
					child[node] = uint32(len(child))
					child = append(child, 0)
					p.trie = append(p.trie, node, uint32(slot))
				}
				p.node[e] = child[node]
			}
		}
	}
}

// relationsAt returns, in order, some relations among which are all that e
// occurs in. It may use buf.
func (s *Structure) relationsAt(e Element, buf []*Relation) []*Relation {
	if s.reads != nil {
		s.reads.mark(e)
	}
	p := s.profiles
	if p == nil || int(e) >= p.size {
		return s.unprofiled
	}
	p.once.Do(p.build)
	if !intact(p.guard, p.node[e:e+1]) {
		return nil
	}
	for node := int(p.node[e]); node != 0; node = int(p.trie[2*node]) {
		if !intact(p.guard, p.trie[2*node:2*node+2]) {
			return nil
		}
		if r := s.profiled[p.trie[2*node+1]]; r != nil {
			buf = append(buf, r)
		}
	}
	if len(s.unprofiled) > 0 {
		buf = append(buf, s.unprofiled...)
		slices.SortFunc(buf, func(a, b *Relation) int { return a.index - b.index })
	}
	return buf
}

// Incident appends to buf every fact in which e occurs, once each, grouped by
// relation in the order of Relations.
func (s *Structure) Incident(e Element, buf []Incidence) []Incidence {
	var stack [32]*Relation
	for _, r := range s.relationsAt(e, stack[:0]) {
		for position := range r.arity {
			facts := r.At(position, e)
			for i := range facts.Len() {
				if f := facts.Get(i); position == 0 || !slices.Contains(r.Tuple(f)[:position], e) {
					buf = append(buf, Incidence{r, f})
				}
			}
		}
	}
	return buf
}

// Neighbours appends to buf the neighbours of e in the Gaifman graph: the
// other elements that share a fact with it, sorted and distinct.
func (s *Structure) Neighbours(e Element, buf []Element) []Element {
	var stack [32]*Relation
	start := len(buf)
	for _, r := range s.relationsAt(e, stack[:0]) {
		positions := r.arity
		if r.symmetric || r.arity == 1 {
			positions--
		}
		for position := range positions {
			facts := r.At(position, e)
			for i := range facts.Len() {
				for _, other := range r.Tuple(facts.Get(i)) {
					if other != e {
						buf = append(buf, other)
					}
				}
			}
		}
	}
	slices.Sort(buf[start:])
	return buf[:start+len(slices.Compact(buf[start:]))]
}
