package delimited

import (
	"strings"
	"unicode"
)

// IsHeader guesses whether the first of a table's rows names the columns. Each
// column votes: a word above numbers, dates or yes/no values is a name, and a
// value that comes again further down is not. Where all cells are distinct
// words, only usual column names such as "id", "source" or "label" make a header.
func IsHeader(rows [][]string) bool {
	if len(rows) == 0 {
		return false
	}
	votes := 0
	for column, name := range rows[0] {
		var below []string
		for _, row := range rows[1:] {
			if column < len(row) && !Missing(row[column]) {
				below = append(below, row[column])
			}
		}
		votes += headerVote(name, below)
	}
	return votes > 0
}

func headerVote(name string, below []string) int {
	if Missing(name) {
		return 0
	}
	distinct := map[string]bool{}
	values, truths, usual := 0, 0, 0
	for _, cell := range below {
		distinct[cell] = true
		if isValue(cell) {
			values++
		}
		if _, ok := Truth(cell); ok {
			truths++
		}
		if isUsualName(cell) {
			usual++
		}
	}
	_, isTruth := Truth(name)
	most := func(n int) bool { return n > 0 && 10*n >= 9*len(below) }
	switch {
	case isValue(name):
		return -2
	case distinct[name]:
		return -2
	case most(values):
		return 4
	case most(truths):
		if isTruth {
			return -2
		}
		return 4
	case isUsualName(name) && !most(usual): // node1 above node2 is no name
		return 2
	case len(below) >= 8 && 4*len(distinct) <= len(below):
		return 1 // a category would have come again
	}
	return 0
}

// isValue reports whether a cell looks like a number, a date or a time.
func isValue(cell string) bool {
	return isNumber(cell) || cell[0] >= '0' && cell[0] <= '9' && !strings.ContainsFunc(cell, func(r rune) bool {
		return unicode.IsLetter(r) && r != 'T' && r != 'Z'
	})
}

func isUsualName(name string) bool {
	name = strings.ToLower(name)
	switch strings.TrimRight(name, "0123456789_ ") {
	case "id", "key", "name", "label", "class", "category", "type", "kind", "value", "weight", "date",
		"source", "target", "src", "dst", "from", "to", "node", "vertex", "element", "item",
		"head", "tail", "relation", "subject", "predicate", "object", "fold", "result":
		return true
	}
	return strings.HasSuffix(name, "_id") || strings.HasSuffix(name, " id")
}
