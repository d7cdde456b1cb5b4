package graphfile

import (
	"slices"
	"strings"

	"folearn/internal/option"
	"folearn/internal/structure/delimited"
	"folearn/structure"
)

// maxHeaderRows is the most rows that may stand above the first edge.
const maxHeaderRows = 3

// edgeHeader is what stands above the edges of a list.
type edgeHeader struct {
	height   int      // the number of rows that are no edges
	names    []string // of the columns, or nil
	from, to int
}

// EdgeColumns returns the columns that a header names as the ends of edges. If
// it names none, they are the first two.
func EdgeColumns(header []string) (from, to int, named bool) {
	index := func(name string) int {
		return slices.IndexFunc(header, func(cell string) bool { return strings.EqualFold(cell, name) })
	}
	for _, ends := range [...][2]string{{"source", "target"}, {"from", "to"}, {"src", "dst"}} {
		if from, to := index(ends[0]), index(ends[1]); from >= 0 && to >= 0 {
			return from, to, true
		}
	}
	return 0, 1, false
}

// findEdgeHeader tells the header from the edges, and notes each guess that
// could lose an edge or invent one.
func findEdgeHeader(b *structure.Builder, sample [][]string, given delimited.Header) edgeHeader {
	h := edgeHeader{to: 1}
	switch given {
	case delimited.NoHeader:
		return h
	case delimited.WithHeader:
		from, to, _ := EdgeColumns(sample[0])
		return edgeHeader{1, sample[0], from, to}
	}
	named := -1
	for i, row := range sample[:min(len(sample), maxHeaderRows)] {
		from, to, ok := EdgeColumns(row)
		mayBeHeader := i == 0 || !h.isEdge(sample[i:]) && !h.isEdge(sample)
		if ok && mayBeHeader {
			named, h = i, edgeHeader{i + 1, row, from, to}
			break
		}
	}
	for h.height < min(len(sample), maxHeaderRows) && h.startsWithNames(sample[h.height:]) {
		h.height++
		if h.names == nil {
			h.names = sample[0]
		}
	}
	for i, row := range sample[:h.height] {
		if i != named && (h.height > 1 || !h.isSurelyHeader(sample)) {
			b.Notef("the row %.60q is taken for a header, not an edge", strings.Join(row, ", "))
		}
	}
	if h.height == 0 && h.standsAlone(sample) {
		b.Notef(option.Spell("the first row, %.60q, is read as an edge; if it is a header, give {Header yes}"),
			strings.Join(sample[0], ", "))
	}
	return h
}

// startsWithNames reports whether the first row names columns. One below
// another header needs plainer evidence.
func (h edgeHeader) startsWithNames(rows [][]string) bool {
	words, isEdge := wordsAboveNumbers(rows), h.isEdge(rows)
	if h.height > 0 {
		return !isEdge && len(words) > 0
	}
	aboveUnits := !isEdge && len(rows) > 2 && len(wordsAboveNumbers(rows[1:])) > 0 && !h.isEdge(rows[1:])
	return delimited.Hints{
		IsName: func(column int, _ string) bool {
			isEnd := column == h.from || column == h.to
			return aboveUnits || !isEnd && slices.Contains(words, column)
		},
		IsData: func(int, string) bool { return isEdge },
	}.IsHeader(rows)
}

// isSurelyHeader reports whether a first row that passes for a header leaves no room for doubt.
func (h edgeHeader) isSurelyHeader(rows [][]string) bool {
	words := wordsAboveNumbers(rows)
	if len(words) == 0 || h.isEdge(rows) {
		return false
	}
	return words[0] <= max(h.from, h.to) || slices.ContainsFunc(rows[0], delimited.IsUsualName)
}

// ends returns the names of a row's vertices.
func (h edgeHeader) ends(row []string) (names []string) {
	for _, column := range []int{h.from, h.to} {
		if column < len(row) && row[column] != "" {
			names = append(names, row[column])
		}
	}
	return names
}

// isEdge reports whether an end of the first row is a number or comes again.
func (h edgeHeader) isEdge(rows [][]string) bool {
	return slices.ContainsFunc(h.ends(rows[0]), func(name string) bool {
		hasName := func(row []string) bool { return slices.Contains(h.ends(row), name) }
		return structure.IsNumber(name) || slices.ContainsFunc(rows[1:], hasName)
	})
}

// standsAlone reports whether the first row, and no other, is an edge that meets no other.
func (h edgeHeader) standsAlone(rows [][]string) bool {
	if len(rows) < 3 || h.isEdge(rows) {
		return false
	}
	uses := map[string]int{}
	for _, row := range rows {
		for _, name := range h.ends(row) {
			uses[name]++
		}
	}
	return !slices.ContainsFunc(rows[1:], func(row []string) bool {
		return !slices.ContainsFunc(h.ends(row), func(name string) bool { return uses[name] > 1 })
	})
}

// wordsAboveNumbers returns the columns that hold a word in the first row, and only numbers below.
func wordsAboveNumbers(rows [][]string) (columns []int) {
	isWord := func(cell string) bool {
		_, isNumber := delimited.Number(cell, ',')
		return !isNumber && !structure.IsNumber(cell) && !delimited.MissingNumber(cell)
	}
	for i, cell := range rows[0] {
		below := slices.DeleteFunc(sampleColumn(rows[1:], i), delimited.MissingNumber)
		if isWord(cell) && len(below) > 0 && !slices.ContainsFunc(below, isWord) {
			columns = append(columns, i)
		}
	}
	return columns
}
