// Package structure stores finite relational structures: a universe of named
// elements, relations of any arity, and attributes of elements and of facts.
//
// A Structure is immutable and safe for concurrent use. It consists of flat
// arrays that serve both in memory and in a memory-mapped index, and it
// answers local questions, such as the facts at an element, in time that does
// not depend on its size. Make one with a Builder, or read one from a file
// with package load.
package structure

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"

	"folearn/internal/lists"
	"folearn/internal/suggest"
)

// Element identifies a member of the universe. Elements count from 0.
type Element uint32

// Fact identifies a tuple by its rank in its relation.
type Fact uint32

// Structure is a finite relational structure with attributes.
type Structure struct {
	size       int
	numbered   int          // so many first elements are named 1, 2, ...
	layers     []*nameTable // the other names: a table per Builder that added some
	relations  []*Relation
	attributes []*Attribute
	sections   map[string]section
	notes      []string
	aliases    *aliases

	profiles   *profiles
	profiled   []*Relation // by slot in profiles; nil where hidden or replaced
	unprofiled []*Relation

	reads *tracker // nil unless tracked
	guard *guard   // nil unless some arrays lie in an index and are yet to be checked
}

type section struct {
	data  []byte
	guard *guard
}

// Size returns the number of elements.
func (s *Structure) Size() int { return s.size }

// Name returns the name of e.
func (s *Structure) Name(e Element) string { return string(s.nameBytes(e)) }

// AppendName appends the name of e to buf.
func (s *Structure) AppendName(buf []byte, e Element) []byte { return append(buf, s.nameBytes(e)...) }

func (s *Structure) nameBytes(e Element) []byte {
	i := int(e) - s.numbered
	if i < 0 {
		return strconv.AppendInt(nil, int64(e)+1, 10)
	}
	for _, layer := range s.layers {
		if i < layer.len() {
			return layer.at(i)
		}
		i -= layer.len()
	}
	return nil
}

// Lookup returns the element with the given name.
func (s *Structure) Lookup(name string) (Element, bool) { return s.LookupBytes(bytesOf(name)) }

// LookupBytes is like Lookup.
func (s *Structure) LookupBytes(name []byte) (Element, bool) {
	if s.numbered > 0 {
		if n := smallNumber(name); 1 <= n && n <= s.numbered {
			return Element(n - 1), true
		}
	}
	first := s.numbered
	for _, layer := range s.layers {
		if i, ok := layer.find(name); ok {
			return Element(first + i), true
		}
		first += layer.len()
	}
	return 0, false
}

// Nearest returns the element name most like name, or "" if there is none.
// It looks at the first two million elements only.
func (s *Structure) Nearest(name string) string {
	// Of the numbered elements, the last says most: where the numbers end.
	first := max(s.numbered-1, 0)
	return suggest.Nearest(name, func(yield func(string) bool) {
		for e := first; e < min(s.size, first+2_000_000); e++ {
			if !yield(s.Name(Element(e))) {
				return
			}
		}
	})
}

// Relations returns the relations, sorted by name and then by arity. The
// caller must not change the slice.
func (s *Structure) Relations() []*Relation { return s.relations }

// Relation returns the relation with that name or alias and that arity, or nil.
func (s *Structure) Relation(name string, arity int) *Relation {
	want := &Relation{name: name, arity: arity}
	if i, ok := slices.BinarySearchFunc(s.relations, want, compareRelations); ok {
		return s.relations[i]
	}
	return s.aliases.relation(signature{name, arity})
}

func compareRelations(a, b *Relation) int {
	return cmp.Or(cmp.Compare(a.name, b.name), cmp.Compare(a.arity, b.arity))
}

// Attributes returns the attributes of elements and of facts, sorted by name.
// The caller must not change the slice.
func (s *Structure) Attributes() []*Attribute { return s.attributes }

// Attribute returns the attribute with that name or alias, or nil.
func (s *Structure) Attribute(name string) *Attribute {
	byName := func(a *Attribute, name string) int { return cmp.Compare(a.name, name) }
	if i, ok := slices.BinarySearchFunc(s.attributes, name, byName); ok {
		return s.attributes[i]
	}
	return s.aliases.attribute(name)
}

// Section returns the blob stored under name, or nil. The caller must not
// change it. In an index it starts at a multiple of 8 bytes, and the first
// call reads all of it; see OpenSection for large ones.
func (s *Structure) Section(name string) []byte {
	if sec := s.sections[name]; intact(sec.guard, sec.data) {
		return sec.data
	}
	return nil
}

// OpenSection is like Section, but reads nothing. The caller must pass each
// part of the blob to check before using it, and not use it if check fails.
func (s *Structure) OpenSection(name string) (data []byte, check func(part []byte) bool) {
	sec := s.sections[name]
	return sec.data, func(part []byte) bool { return intact(sec.guard, part) }
}

// Sections returns the names of the stored blobs, sorted.
func (s *Structure) Sections() []string { return slices.Sorted(maps.Keys(s.sections)) }

// Notes returns what the reader left out or assumed, one sentence each.
func (s *Structure) Notes() []string { return s.notes }

// Tracked returns a view of s that counts the distinct elements passed to
// Incident and Neighbours, and to At, Holds, Find and Code of its relations
// and attributes. Views made from it add to the same count.
func (s *Structure) Tracked() *Structure {
	view := *s
	view.reads = newTracker(s.size)
	return view.link(s.relations, s.attributes)
}

// ElementsRead returns the count kept by a tracked view, and 0 for any other.
func (s *Structure) ElementsRead() int {
	if s.reads == nil {
		return 0
	}
	return s.reads.len()
}

// Without returns a view of s that hides the relations and attributes with
// the given names or aliases. "name/2" hides only the relation of that arity.
// A hidden relation takes its weights with it. Sections remain, so whoever
// stores one must record which relations it describes.
func (s *Structure) Without(names ...string) (*Structure, error) {
	found := map[string]bool{}
	for _, name := range names {
		found[name] = false
	}
	isNamed := func(aliases []string, own ...string) (named bool) {
		for _, name := range append(own, aliases...) {
			if _, ok := found[name]; ok {
				found[name], named = true, true
			}
		}
		return named
	}
	relations := lists.Filter(s.relations, func(r *Relation) bool {
		return !isNamed(r.aliases, r.name, r.nameAndArity())
	})
	attributes := lists.Filter(s.attributes, func(a *Attribute) bool { return !isNamed(a.aliases, a.name) })
	for _, name := range names {
		if !found[name] {
			known := append(lists.Map(s.relations, (*Relation).Name), lists.Map(s.attributes, (*Attribute).Name)...)
			hint := suggest.Hint(name, slices.Values(known))
			return nil, fmt.Errorf("no relation or attribute is named %q%s", name, hint)
		}
	}
	view := *s
	return view.link(relations, attributes), nil
}

// link gives s its own headers for sorted relations and attributes, which
// share their arrays with the originals, and returns s. Weights of relations
// that are not given are dropped.
func (s *Structure) link(relations []*Relation, attributes []*Attribute) *Structure {
	s.relations, s.attributes = make([]*Relation, len(relations)), nil
	s.profiled, s.unprofiled = make([]*Relation, len(s.profiled)), nil
	copies := make([]Relation, len(relations))
	for i, original := range relations {
		r := &copies[i]
		*r = *original
		r.index, r.reads, r.weights = i, s.reads, nil
		s.relations[i] = r
		if r.slot == noSlot {
			s.unprofiled = append(s.unprofiled, r)
		} else {
			s.profiled[r.slot] = r
		}
	}
	for _, original := range attributes {
		a := *original
		if a.relation == nil {
			a.reads = s.reads
		} else {
			i, ok := slices.BinarySearchFunc(s.relations, a.relation, compareRelations)
			if !ok {
				continue
			}
			a.relation = s.relations[i]
			a.relation.weights = append(a.relation.weights, &a)
		}
		s.attributes = append(s.attributes, &a)
	}
	s.aliases = &aliases{relations: s.relations, attributes: s.attributes}
	return s
}
