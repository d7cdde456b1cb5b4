package delimited

import (
	"slices"
	"strings"
	"unicode"
)

// Header is the user's word on whether a table's first row names its columns.
type Header string

// The values of a Header.
const (
	GuessHeader Header = ""
	WithHeader  Header = "yes"
	NoHeader    Header = "no"
)

// Hints are what a reader knows about a table's first row, beyond its cells. All are optional.
type Hints struct {
	// Given overrules any guess.
	Given Header
	// IsName reports whether a cell surely names its column. One such cell makes a header.
	IsName func(column int, cell string) bool
	// IsData reports whether a cell is surely data. Unless another is a name, the row is no header.
	IsData func(column int, cell string) bool
	// Usual says that such tables mostly have a header, so that no more is needed
	// than that no cell looks like data.
	Usual bool
}

// IsHeader guesses whether the first of a table's rows names the columns. Where
// the hints do not tell, each column votes: a word above numbers, dates or yes/no
// values is a name, and a value that comes again further down is not. Where all cells
// are distinct words, only usual column names such as "id" or "label" make a header.
func (h Hints) IsHeader(rows [][]string) bool {
	switch {
	case len(rows) == 0:
		return false
	case h.Given != GuessHeader:
		return h.Given == WithHeader
	case anyCell(rows[0], h.IsName):
		return true
	case anyCell(rows[0], h.IsData):
		return false
	}
	// Where files were joined, the header itself comes again.
	others := slices.DeleteFunc(slices.Clone(rows[1:]), func(row []string) bool {
		return len(row) > 1 && slices.Equal(row, rows[0])
	})
	votes, opposed := 0, false
	for column, name := range rows[0] {
		var below []string
		for _, row := range others {
			if column < len(row) && !Missing(row[column]) {
				below = append(below, row[column])
			}
		}
		vote := headerVote(name, below)
		votes, opposed = votes+vote, opposed || vote < 0
	}
	return votes > 0 || h.Usual && !opposed
}

// IsHeader is [Hints.IsHeader] without hints.
func IsHeader(rows [][]string) bool { return Hints{}.IsHeader(rows) }

func anyCell(row []string, test func(column int, cell string) bool) bool {
	for column, cell := range row {
		if test != nil && test(column, cell) {
			return true
		}
	}
	return false
}

func headerVote(name string, below []string) int {
	switch {
	case MissingNumber(name):
		return 0
	case isValue(name) || slices.Contains(below, name):
		return -2
	case IsWordAboveValues(name, below):
		return 4
	case most(below, IsTruth):
		return -2
	case IsUsualName(name) && !most(below, IsUsualName): // node1 above node2 is no name
		return 2
	case len(below) >= 8 && 4*len(slices.Compact(slices.Sorted(slices.Values(below)))) <= len(below):
		return 1 // a category would have come again
	}
	return 0
}

// IsWordAboveValues reports whether a cell is a word, and nearly all below it
// are numbers, dates, or yes and no.
func IsWordAboveValues(cell string, below []string) bool {
	below = slices.DeleteFunc(slices.Clone(below), Missing)
	if Missing(cell) || isValue(cell) {
		return false
	}
	return most(below, isValue) || !IsTruth(cell) && most(below, IsTruth)
}

// most reports whether nine cells in ten pass the test.
func most(cells []string, test func(string) bool) bool {
	passed := count(cells, test)
	return passed > 0 && 10*passed >= 9*len(cells)
}

// isValue reports whether a cell looks like a number, a date or a time.
func isValue(cell string) bool {
	isWordLetter := func(r rune) bool { return unicode.IsLetter(r) && r != 'T' && r != 'Z' }
	return IsNumber(cell) || IsDigits(cell[:1]) && !strings.ContainsFunc(cell, isWordLetter)
}

// IsUsualName reports whether a cell is a name that columns often have, such as id or label.
func IsUsualName(name string) bool {
	name = strings.ToLower(name)
	switch strings.TrimRight(name, "0123456789_ ") {
	case "id", "key", "name", "label", "class", "category", "type", "kind", "value", "weight", "date",
		"source", "target", "src", "dst", "from", "to", "node", "vertex", "element", "item",
		"head", "tail", "relation", "subject", "predicate", "object", "fold", "result":
		return true
	}
	return strings.HasSuffix(name, "_id") || strings.HasSuffix(name, " id")
}
