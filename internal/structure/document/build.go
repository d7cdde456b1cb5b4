package document

import (
	"encoding/binary"
	"errors"
	"fmt"
	"strconv"
	"unicode/utf8"

	"folearn/structure"
)

const (
	// maxLetters is the most letters that many strings may have together. Each
	// has a stored name, unlike the letters of one string.
	maxLetters = 50_000_000
	// maxAligned is the greatest length of strings whose heads have the
	// attributes letter1, letter2, and so on.
	maxAligned = 256
)

func appendWords(data []byte, values ...int) []byte {
	for _, v := range values {
		data = binary.LittleEndian.AppendUint32(data, uint32(v))
	}
	return data
}

// NewString returns a Builder of the string text, which must be UTF-8. Its
// characters are the elements 1, 2, ... The Builder takes text over.
func NewString(text []byte) (*structure.Builder, error) {
	var counts [256]int
	for _, c := range text {
		counts[c]++
	}
	var values []string
	var codes [256]byte
	isASCII := true
	for c, count := range counts {
		if count > 0 {
			codes[c], values = byte(len(values)), append(values, string(rune(c)))
			isASCII = c < utf8.RuneSelf
		}
	}
	if len(text) == 0 {
		return nil, errors.New("there is no text")
	}
	b := structure.NewBuilder()
	if isASCII {
		for i, c := range text {
			text[i] = codes[c]
		}
		b.Numbered(len(text))
		b.TextColumn(Letter, values, text)
	} else {
		addCharacters(b, text)
	}
	b.Chain(Succ)
	b.SetSection(headerSection, appendWords(nil, b.Size(), int(String)))
	return b, nil
}

// addCharacters adds a text whose characters may have several bytes.
func addCharacters(b *structure.Builder, text []byte) {
	codes, size, last := make([]uint32, utf8.MaxRune+1), 0, rune(0)
	for _, r := range string(text) {
		codes[r], size, last = 1, size+1, max(last, r)
	}
	var values []string
	for r := range last + 1 {
		if codes[r] == 1 {
			codes[r], values = uint32(len(values)), append(values, string(r))
		}
	}
	b.Numbered(size)
	if len(values) < 256 {
		b.TextColumn(Letter, values, encode[uint8](text, codes, size))
	} else {
		b.WideTextColumn(Letter, values, encode[uint32](text, codes, size))
	}
}

func encode[Code uint8 | uint32](text []byte, codes []uint32, size int) []Code {
	column := make([]Code, 0, size)
	for _, r := range string(text) {
		column = append(column, Code(codes[r]))
	}
	return column
}

// NewStrings returns a Builder of many strings. The head of each has its name,
// and its positions are "name:1", "name:2", and so on.
func NewStrings(names, texts []string) (*structure.Builder, error) {
	total, longest := 0, 0
	for _, text := range texts {
		length := utf8.RuneCountInString(text)
		total, longest = total+length, max(longest, length)
	}
	if total > maxLetters {
		return nil, fmt.Errorf("the strings have %d letters, and the limit for more than one string is %d; "+
			"put each in a file of its own", total, maxLetters)
	}
	b := structure.NewBuilder()
	b.Grow(total + len(texts))
	succ, letter := b.Relation(Succ, 2), b.Attribute(Letter, structure.Text)
	var aligned []*structure.AttributeBuilder
	for i := 1; i <= longest && longest <= maxAligned; i++ {
		aligned = append(aligned, b.Attribute(Letter+strconv.Itoa(i), structure.Text))
	}
	var heads, name []byte
	for i, text := range texts {
		size := b.Size()
		head, at := b.Element(names[i]), 0
		heads = appendWords(heads, int(head))
		name = append(append(name[:0], names[i]...), ':')
		b.Relation(Whole, 1).Add(head)
		for offset, r := range text {
			at++
			e, character := b.ElementBytes(strconv.AppendInt(name, int64(at), 10)), text[offset:offset+utf8.RuneLen(r)]
			succ.Add(e-1, e)
			err := letter.Set(e, character)
			if err == nil && aligned != nil {
				err = aligned[at-1].Set(head, character)
			}
			if err != nil {
				return nil, err
			}
		}
		if b.Size() != size+1+at {
			return nil, fmt.Errorf("the name %.80q is used twice, for strings or their positions", names[i])
		}
	}
	b.SetSection(headsSection, heads)
	b.SetSection(headerSection, appendWords(nil, b.Size(), int(Strings)))
	return b, nil
}

// NewTree returns a Builder of a tree of the kind XML or JSON, whose nodes are
// the elements 1, 2, ... It takes the parent of each node, in document order,
// and 0 for the root.
func NewTree(kind Kind, parents []structure.Element) *structure.Builder {
	n := len(parents)
	shape := make(Shape, 8*n)
	for v := n - 1; v >= 0; v-- {
		parent, end := int(parents[v]), max(v+1, shape.End(v))
		appendWords(shape[8*v:8*v], parent, end)
		appendWords(shape[8*parent+4:8*parent+4], max(end, shape.End(parent)))
	}
	b := structure.NewBuilder()
	b.Numbered(n)
	child, next := b.Relation(Child, 2), b.Relation(Next, 2)
	for v := range n {
		below, sibling := shape.Below(v)
		if sibling < n {
			next.Add(structure.Element(v), structure.Element(sibling))
		}
		for ; below < n; _, below = shape.Below(below) {
			child.Add(structure.Element(v), structure.Element(below))
		}
	}
	b.SetSection(shapeSection, shape)
	b.SetSection(headerSection, appendWords(nil, n, int(kind)))
	return b
}
