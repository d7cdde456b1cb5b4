package mso

// A census keeps the types of the long stretches of a string, so that the type
// of a position takes time in the logarithm of the string's length.

import (
	"context"
	"errors"
	"math/bits"

	"folearn/internal/lists"
	"folearn/internal/logic/abort"
	"folearn/internal/structure/document"
	"folearn/logic"
	"folearn/structure"
)

// censusChunk is the number of letters in the shortest stretch of a census.
const censusChunk = 1 << 13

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
	letters int
	levels  []int // where each starts
	starts  int
	loaded  map[uint32]Type
}

const censusHeader = 3

// openStoredTypes returns nil if s has no census that fits it.
func openStoredTypes(s *structure.Structure, letters int) *storedTypes {
	c := &storedTypes{words: sectionOf(s, censusSection), letters: letters, starts: censusHeader + letters}
	if c.data == nil || c.at(0) != censusVersion || c.at(1) != s.Size() || c.at(2) != letters {
		return nil
	}
	c.loaded = map[uint32]Type{}
	for count := s.Size() / censusChunk; count > 0; count /= 2 {
		c.levels = append(c.levels, c.starts)
		c.starts += count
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
func AddCensus(ctx context.Context, s *structure.Structure) (*structure.Structure, error) {
	d, letter := document.Of(s), s.Attribute(document.Letter)
	isPlainString := d != nil && d.Kind() == document.String && letter != nil && len(s.Relations()) <= 1
	if !isPlainString || s.Size() < leastCensused || letter.Distinct() > mostCensusLetters {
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
	defer abort.Catch(&err)
	t, err := NewTyper(ctx, s, isLetter, nil)
	if err != nil {
		return nil, err
	}
	data = appendWords(nil, censusVersion, uint32(s.Size()), uint32(len(t.samples)))
	for _, e := range t.samples {
		data = appendWords(data, uint32(e))
	}
	v := &view{Typer: t, rank: MaxTypeRank}
	kept := &algebra{ctx: ctx}
	known := map[uint32]Type{}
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

// censusQuery is what a [Query] keeps between its uses of a census.
type censusQuery struct {
	asked int // elements so far
	typer *Typer
	holds predicate // nil if types do not settle the query
}

// holdsByCensus evaluates a query at some elements without a pass over the string. It returns nil if there is
// no census, if types do not settle the query, or once so many elements were asked for that a pass is quicker.
func (q *Query) holdsByCensus(ctx context.Context, elements []structure.Element) []bool {
	q.mu.Lock()
	defer q.mu.Unlock()
	s, c := q.document.Structure(), &q.census
	c.asked += len(elements)
	if c.asked > s.Size()/censusChunk || sectionOf(s, censusSection).data == nil || len(s.Relations()) > 1 {
		return nil
	}
	if c.typer == nil {
		t, err := NewTyper(ctx, s, isLetter, q.label)
		abort.If(err)
		c.typer, c.holds = t, t.predicateOf(q.formula, q.vars[0], q.named)
	}
	if c.holds == nil {
		return nil
	}
	types, err := c.typer.Types(ctx, logic.Rank(q.formula), elements, q.named)
	if errors.Is(err, ErrTooManyTypes) {
		c.holds = nil
		return nil
	}
	abort.If(err)
	return lists.Map(types, c.holds)
}
