package structure

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"

	"folearn/internal/lists"
)

// maxCount bounds the elements of a structure and the rows of a relation.
const maxCount = math.MaxInt32

// Builder collects the parts of a Structure. Its methods keep their first
// error for Build to return. It is not safe for concurrent use.
type Builder struct {
	base       Structure // a copy, which shares its arrays with the original
	names      *nameTable
	relations  map[signature]*RelationBuilder
	attributes map[string]*AttributeBuilder
	sections   map[string]section
	notes      []string
	err        error
}

type signature struct {
	name  string
	arity int
}

// NewBuilder returns a Builder of a structure with no elements.
func NewBuilder() *Builder { return new(Structure).Extend() }

// Extend returns a Builder of a structure that has all that s has, without
// copying it. The elements of s keep their numbers. A relation or attribute
// of s that is asked of the Builder is copied, and may then be added to.
func (s *Structure) Extend() *Builder {
	b := &Builder{
		base:       *s,
		names:      new(nameTable),
		relations:  map[signature]*RelationBuilder{},
		attributes: map[string]*AttributeBuilder{},
		sections:   map[string]section{},
		notes:      slices.Clone(s.notes),
	}
	maps.Copy(b.sections, s.sections)
	return b
}

func (b *Builder) fail(err error) {
	if b.err == nil {
		b.err = err
	}
}

func (b *Builder) failf(format string, args ...any) { b.fail(fmt.Errorf(format, args...)) }

// Size returns the number of elements so far.
func (b *Builder) Size() int { return b.base.size + b.names.len() }

// Grow makes room for n more elements.
func (b *Builder) Grow(n int) { b.names.bounds = grow(b.names.bounds, n+1) }

// GrowNames is like Grow, for names that are no small numbers and have size bytes in all.
func (b *Builder) GrowNames(n, size int) {
	b.Grow(n)
	b.names.reserve(n, size)
}

// AddFact adds one fact, with its relation and elements if they are new.
func (b *Builder) AddFact(relation string, names ...string) {
	tuple := make([]Element, 0, 8)
	for _, name := range names {
		tuple = append(tuple, b.Element(name))
	}
	b.Relation(relation, len(names)).Add(tuple...)
}

// SetSection stores a blob under name, or removes it if data is nil. An index
// keeps it as it is. The Builder keeps data.
func (b *Builder) SetSection(name string, data []byte) {
	if data == nil {
		delete(b.sections, name)
		return
	}
	b.sections[name] = section{data: data}
}

// Note records, in one sentence, something that was left out or assumed.
func (b *Builder) Note(note string) { b.notes = append(b.notes, note) }

// Notef is like Note, with the formatting of fmt.Sprintf.
func (b *Builder) Notef(format string, args ...any) { b.Note(fmt.Sprintf(format, args...)) }

// Build sorts and indexes what was added, in time linear in its size. The
// Builder must not be used afterwards.
func (b *Builder) Build() (*Structure, error) {
	// What the Builder was not asked for stays as the base has it.
	relations := lists.Filter(b.base.relations, func(r *Relation) bool {
		return b.relations[signature{r.name, r.arity}] == nil
	})
	attributes := lists.Filter(b.base.attributes, func(a *Attribute) bool { return b.attributes[a.name] == nil })
	// Attributes of elements shrink in building, so they go first. Those of
	// facts need their relations.
	attributes = b.buildAttributes(attributes, false)
	bySignature := func(x, y *RelationBuilder) int {
		return cmp.Or(cmp.Compare(x.name, y.name), cmp.Compare(x.arity, y.arity))
	}
	for _, rb := range slices.SortedFunc(maps.Values(b.relations), bySignature) {
		if b.err == nil {
			relations = append(relations, rb.build())
		}
	}
	attributes = b.buildAttributes(attributes, true)
	if b.err != nil {
		return nil, b.err
	}
	slices.SortFunc(relations, compareRelations)
	slices.SortFunc(attributes, compareAttributes)

	s := b.base
	s.size, s.sections, s.notes = b.Size(), b.sections, b.notes
	if b.names.len() > 0 {
		s.layers = append(slices.Clip(s.layers), b.names)
	}
	// An extension makes no profiles, which would cost the size of its base.
	if len(b.base.relations) == 0 && s.guard == nil && len(relations) > fewRelations {
		s.profiles = &profiles{relations: relations, size: s.size}
		s.assignSlots(relations)
	}
	return s.link(relations, attributes), nil
}

func (b *Builder) buildAttributes(built []*Attribute, ofFacts bool) []*Attribute {
	for _, name := range slices.Sorted(maps.Keys(b.attributes)) {
		if ab := b.attributes[name]; b.err == nil && (ab.of != nil) == ofFacts {
			built = append(built, ab.build())
			if !ofFacts && ab.needed > b.Size() {
				b.failf("attribute %s has a value for element %d, which was never added", name, ab.needed-1)
			}
		}
	}
	return built
}

// Element returns the element with the given name, which it adds if it is
// new. Elements are numbered in the order in which they are added.
func (b *Builder) Element(name string) Element { return b.ElementBytes(bytesOf(name)) }

// ElementBytes is like Element. It does not keep name.
func (b *Builder) ElementBytes(name []byte) Element {
	if b.base.size > 0 {
		if e, ok := b.base.LookupBytes(name); ok {
			return e
		}
	}
	if b.names.full(name) || b.Size() == maxCount {
		b.failf("a structure holds at most 2,147,483,647 elements, with 4 GiB of names")
		return 0
	}
	return Element(b.base.size + b.names.intern(name))
}

// AppendElements appends to buf the element of each name, as ElementBytes
// does. On a large universe, batches of some hundred names are several times
// faster than single calls.
func (b *Builder) AppendElements(buf []Element, names [][]byte) []Element {
	for batch := range slices.Chunk(names, 128) {
		if b.names.len() > cachedNames {
			b.names.prefetch(batch)
		}
		for _, name := range batch {
			buf = append(buf, b.ElementBytes(name))
		}
	}
	return buf
}

// Lookup returns the element with the given name, if it has been added.
func (b *Builder) Lookup(name string) (Element, bool) {
	if i, ok := b.names.find(bytesOf(name)); ok {
		return Element(b.base.size + i), true
	}
	return b.base.Lookup(name)
}

// Name returns the name of e.
func (b *Builder) Name(e Element) string { return string(b.nameBytes(e)) }

func (b *Builder) nameBytes(e Element) []byte {
	if int(e) < b.base.size {
		return b.base.nameBytes(e)
	}
	return b.names.at(int(e) - b.base.size)
}
