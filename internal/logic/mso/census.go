package mso

// The types of the stretches of a string. A short stretch is scanned, and the census keeps the
// types of the long ones, so that a type takes time in the logarithm of the string's length.

import (
	"context"
	"errors"
	"math/bits"
	"slices"

	"folearn/internal/structure/document"
	"folearn/structure"
)

// censusChunk is the number of letters in the shortest stretch of a census.
const censusChunk = 1 << 13

// stretches cuts a string of this length at multiples of powers of two. A block's size is its length.
type stretches int

func stretch(at, size int) piece {
	if size == 1 {
		return piece{nodePiece, at, 0}
	}
	return piece{blockPiece, at, size}
}

func (s stretches) whole() piece               { return stretch(0, int(s)) }
func (stretches) beside(piece) (piece, bool)   { return piece{}, false }
func (stretches) contains(p piece, e int) bool { return p.at <= e && e < p.at+max(1, p.size) }
func (stretches) member(p piece) (int, bool)   { return p.at, true }

func (stretches) parts(p piece) []piece {
	first := 1 << (bits.Len(uint(p.size-1)) - 1)
	return []piece{stretch(p.at+first, p.size-first), stretch(p.at, first)}
}

// scanner holds the buffers of scan, and tables of the products with one letter.
type scanner struct {
	classes  []byte
	suffixes []uint32
	sides    [MaxTypeRank][2]letterSteps // by rank: to the left, and to the right
}

// letterSteps numbers the types that a scan has met. It has the next one by number and class, or 0.
type letterSteps struct {
	types numbering[Type]
	next  []uint32
}

// step returns the number of the type with one more letter, and notes it.
func (t *Typer) step(steps *letterSteps, isLeft bool, from uint32, class byte) uint32 {
	outer := steps.types.values[from]
	inner := t.node(t.rank(outer), class, 0, 0)
	if isLeft {
		outer, inner = inner, outer
	}
	to := uint32(steps.types.id(t.join(intoHole, outer, inner)))
	steps.next = append(steps.next, make([]uint32, len(steps.types.values)*len(t.samples)-len(steps.next))...)
	steps.next[int(from)*len(t.samples)+int(class)] = to
	return to
}

// scan returns the type of a stretch. Its options are the lower types of a prefix, a marked letter and a suffix.
func (t *Typer) scan(rank int, classes []byte) Type {
	lower, width := max(0, rank-1), len(t.samples)
	left, right := &t.scanner.sides[lower][0], &t.scanner.sides[lower][1]
	for _, steps := range []*letterSteps{left, right} {
		if steps.next == nil {
			steps.types.id(t.empty(lower, allLinks))
			steps.next = make([]uint32, width)
		}
	}
	suffixes := slices.Grow(t.scanner.suffixes[:0], len(classes))[:len(classes)]
	t.scanner.suffixes = suffixes
	var suffix, prefix uint32
	for i := len(classes) - 1; i >= 0; i-- {
		suffixes[i] = suffix
		suffix = left.next[int(suffix)*width+int(classes[i])]
		if suffix == 0 {
			suffix = t.step(left, true, suffixes[i], classes[i])
		}
	}
	if rank == 0 {
		return left.types.values[suffix]
	}
	var options []uint32
	var recent [1 << 10]uint64 // most positions repeat an earlier one
	marked := map[byte]Type{}
	for i, class := range classes {
		key := 1<<63 | uint64(prefix)<<35 | uint64(suffixes[i])<<7 | uint64(class)
		if seen := &recent[key*golden>>54]; *seen != key {
			if _, ok := marked[class]; !ok {
				marked[class] = t.node(lower, class, 0, 1<<lower)
			}
			option := t.between(right.types.values[prefix], marked[class], left.types.values[suffixes[i]])
			*seen, options = key, append(options, uint32(option))
		}
		next := right.next[int(prefix)*width+int(class)]
		if next == 0 {
			next = t.step(right, false, prefix, class)
		}
		prefix = next
	}
	return t.raised(left.types.values[suffix], options)
}

const (
	censusSection = "mso types"
	censusVersion = 1
	// A census pays on a long string, and stays small on a small alphabet.
	leastCensused     = 1 << 20
	mostCensusLetters = 5
)

// storedTypes reads a census. Its words are the version, the length of the string and the number of
// letters; a position of each letter; the type of each stretch, shortest stretches first; where each
// type starts, and where the last one ends; and the types, each after those that it mentions.
type storedTypes struct {
	words
	size, letters int
	levels        []int // where each starts
	starts        int
	loaded        map[uint32]Type
}

const censusHeader = 3

// openStoredTypes returns nil if s has no census that fits it.
func openStoredTypes(s *structure.Structure, letters int) *storedTypes {
	c := &storedTypes{size: s.Size(), letters: letters, starts: censusHeader + letters, loaded: map[uint32]Type{}}
	c.data, c.check = s.OpenSection(censusSection)
	if c.data == nil || c.at(0) != censusVersion || c.at(1) != c.size || c.at(2) != letters {
		return nil
	}
	for count := c.size / censusChunk; count > 0; count /= 2 {
		c.levels, c.starts = append(c.levels, c.starts), c.starts+count
	}
	return c
}

func (c *storedTypes) samples() (samples []structure.Element) {
	for i := range c.letters {
		samples = append(samples, structure.Element(c.at(censusHeader+i)))
	}
	return samples
}

func (c *storedTypes) has(p piece) bool {
	return c != nil && p.size >= censusChunk && bits.OnesCount(uint(p.size)) == 1
}

func (c *storedTypes) load(a *algebra, p piece) Type {
	id := c.at(c.levels[bits.TrailingZeros(uint(p.size/censusChunk))] + p.at/p.size)
	return a.copy(uint32(id), c.loaded, func(id uint32) (list []uint32) {
		for at, end := c.at(c.starts+int(id)), c.at(c.starts+int(id)+1); at < end; at++ {
			list = append(list, uint32(c.at(at)))
		}
		return list
	})
}

// copy brings in a type that has another number elsewhere.
func (a *algebra) copy(id uint32, known map[uint32]Type, read func(id uint32) []uint32) Type {
	t, ok := known[id]
	if ok {
		return t
	}
	if list := read(id); list[rankWord] == 0 {
		t = a.atomic(list)
	} else {
		var options []uint32
		for _, option := range list[optionWords:] {
			options = append(options, uint32(a.copy(option, known, read)))
		}
		t = a.raised(a.copy(list[lowerWord], known, read), options)
	}
	known[id] = t
	return t
}

func isLetter(a *structure.Attribute) bool { return a.Name() == document.Letter }

// AddCensus returns a long string on a small alphabet with the types of its stretches, which are
// saved when it is. It takes linear time. Any other structure is returned as it is.
func AddCensus(ctx context.Context, s *structure.Structure) (_ *structure.Structure, err error) {
	d, letter := document.Of(s), s.Attribute(document.Letter)
	if d == nil || d.Kind() != document.String || letter == nil || len(s.Relations()) > 1 {
		return s, nil
	} else if s.Size() < leastCensused || letter.Distinct() > mostCensusLetters {
		return s, nil
	}
	data, err := encodeCensus(ctx, s)
	if errors.Is(err, ErrTooManyTypes) {
		return s, nil
	} else if err != nil {
		return nil, err
	}
	b := s.Extend()
	b.SetSection(censusSection, data)
	return b.Build()
}

func encodeCensus(ctx context.Context, s *structure.Structure) (data []byte, err error) {
	defer halt(&err)
	t, err := NewTyper(ctx, s, isLetter, nil)
	if err != nil {
		return nil, err
	}
	data = appendWords(nil, censusVersion, uint32(s.Size()), uint32(len(t.samples)))
	for _, e := range t.samples {
		data = appendWords(data, uint32(e))
	}
	v, kept, known := &view{Typer: t, rank: MaxTypeRank}, &algebra{ctx: ctx}, map[uint32]Type{}
	read := func(id uint32) []uint32 { return t.list(Type(id)) }
	for size := censusChunk; size <= s.Size(); size *= 2 {
		for at := 0; at+size <= s.Size(); at += size {
			id := kept.copy(uint32(v.typeOf(stretch(at, size))), known, read)
			data = appendWords(data, uint32(id))
		}
	}
	start := uint32(len(data)/4 + len(kept.entries) + 1)
	data = appendWords(data, start)
	for _, e := range kept.entries {
		data = appendWords(data, start+e.end)
	}
	return appendWords(data, kept.words...), nil
}
