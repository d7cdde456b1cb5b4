package structure

import (
	"encoding/binary"
	"unsafe"
)

// codec writes or reads the table of contents of an index. One walk over the
// structure serves for both, so the two cannot disagree. When writing, it
// changes nothing that it is shown.
type codec struct {
	reading  bool
	contents []byte // written so far, or left to read

	arrays [][]byte // to write, with their padding
	offset int      // of the next array

	data   []byte // to read arrays from
	guard  *guard
	failed bool
}

func (c *codec) structure(s *Structure) {
	integer(c, &s.size)
	integer(c, &s.numbered)
	list(c, &s.layers, func(t **nameTable) {
		c.stringList(&allocate(t).stringList)
		array(c, &(*t).direct)
		array(c, &(*t).slots)
	})
	list(c, &s.relations, func(r **Relation) { c.relation(allocate(r)) })
	list(c, &s.attributes, func(a **Attribute) { c.attribute(allocate(a), s.relations) })
	list(c, &s.notes, c.text)
	sections := s.Sections()
	list(c, &sections, func(name *string) {
		c.text(name)
		data := s.sections[*name].data
		array(c, &data)
		if c.reading {
			s.sections[*name] = section{data, c.guard}
		}
	})
	profiled := s.profiles != nil
	c.flag(&profiled)
	if profiled {
		p := allocate(&s.profiles)
		array(c, &p.node)
		array(c, &p.trie)
		p.size, p.guard = len(p.node), c.guard
	}
}

func (c *codec) relation(r *Relation) {
	c.text(&r.name)
	list(c, &r.aliases, c.text)
	integer(c, &r.len)
	c.flag(&r.symmetric)
	c.flag(&r.chain)
	array(c, &r.tuples)
	array(c, &r.members)
	list(c, &r.columns, func(col *column) {
		c.keySet(&col.keySet)
		array(c, &col.starts)
		array(c, &col.order)
		integer(c, &col.distinct)
		integer(c, &col.maxDegree)
	})
	if c.reading {
		r.arity, r.slot = len(r.columns), noSlot
		r.guard, r.plain = c.guard, c.guard == nil && !r.chain
	}
}

func (c *codec) attribute(a *Attribute, relations []*Relation) {
	c.text(&a.name)
	list(c, &a.aliases, c.text)
	integer(c, &a.kind)
	of := -1
	if a.relation != nil {
		of = a.relation.index
	}
	integer(c, &of)
	integer(c, &a.count)
	integer(c, &a.distinct)
	integer(c, &a.least)
	integer(c, &a.most)
	integer(c, &a.scale)
	c.text(&a.total)
	c.flag(&a.ranked)
	c.stringList(&a.values)
	c.keySet(&a.keySet)
	array(c, &a.codes)
	array(c, &a.small)
	if c.reading {
		a.guard = c.guard
		if of >= 0 && of < len(relations) && !c.failed {
			a.relation = relations[of]
		}
	}
}

func (c *codec) keySet(k *keySet) {
	integer(c, &k.low)
	integer(c, &k.span)
	integer(c, &k.shift)
	array(c, &k.keys)
	array(c, &k.buckets)
}

func (c *codec) stringList(l *stringList) {
	array(c, &l.text)
	array(c, &l.bounds)
	if c.reading {
		l.guard = c.guard
	}
}

func allocate[T any](pointer **T) *T {
	if *pointer == nil {
		*pointer = new(T)
	}
	return *pointer
}

func integer[T ~int | ~int64 | ~uint32 | ~uint8](c *codec, n *T) {
	if !c.reading {
		c.contents = binary.AppendVarint(c.contents, int64(*n))
	} else if value, size := binary.Varint(c.contents); size > 0 {
		*n, c.contents = T(value), c.contents[size:]
	} else {
		c.failed = true
	}
}

// length codes the length of something that takes at least that many bytes of the contents.
func (c *codec) length(n int) int {
	integer(c, &n)
	if c.reading && (c.failed || uint(n) > uint(len(c.contents))) {
		c.failed = true
		return 0
	}
	return n
}

func (c *codec) flag(b *bool) {
	var n uint8
	if *b {
		n = 1
	}
	integer(c, &n)
	if c.reading {
		*b = n != 0
	}
}

func (c *codec) text(s *string) {
	if n := c.length(len(*s)); c.reading {
		*s, c.contents = string(c.contents[:n]), c.contents[n:]
	} else {
		c.contents = append(c.contents, *s...)
	}
}

func list[T any](c *codec, items *[]T, each func(*T)) {
	if n := c.length(len(*items)); c.reading && n > 0 {
		*items = make([]T, n)
	}
	for i := 0; i < len(*items) && !c.failed; i++ {
		each(&(*items)[i])
	}
}

// array codes where a slice of integers lies in the file.
func array[T any](c *codec, items *[]T) {
	offset, n, size := c.offset, len(*items), int(unsafe.Sizeof((*items)[0]))
	integer(c, &offset)
	integer(c, &n)
	switch {
	case !c.reading:
		padding := make([]byte, -(n*size)&7)
		c.arrays, c.offset = append(c.arrays, reinterpret[byte](*items), padding), offset+n*size+len(padding)
	case offset < 0, offset > len(c.data), offset%8 != 0, n < 0, n > (len(c.data)-offset)/size:
		c.failed = true
	default:
		*items = reinterpret[T](c.data[offset : offset+n*size])
	}
}
