package table

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"folearn/internal/lists"
	"folearn/internal/structure/delimited"
)

// This file tells the rows that people put below a table from its data.

// maxFootnotes is the most rows of text below a table.
const maxFootnotes = 20

func (t *Table) truncate(rows int) {
	for _, c := range t.Columns {
		c.Truncate(rows)
	}
	t.Lines = t.Lines[:rows]
}

// filled returns the columns that have something in a row.
func (t *Table) filled(row int) []*Column {
	return lists.Filter(t.Columns, func(c *Column) bool { return !delimited.MissingNumber(c.text(row)) })
}

// firstFootnote returns the row from which only lone cells follow, the first of
// them a phrase that stands below numbers or is set off by an empty row. Failing
// that it returns the number of rows.
func (t *Table) firstFootnote() int {
	first := t.Len()
	for row := t.Len() - 1; row >= max(t.Len()-maxFootnotes, 2) && len(t.Columns) > 1; row-- {
		filled := t.filled(row)
		if len(filled) != 1 {
			break
		}
		cell := filled[0].text(row)
		setOff := len(t.Columns) > 2 && t.Lines[row]-t.Lines[row-1] > t.Lines[1]-t.Lines[0] && len(t.filled(row-1)) > 1
		isPhrase := strings.Contains(cell, " ") && !isNumberOrDate(cell)
		if isPhrase && (setOff || filled[0].hasNumbersAbove(row)) {
			first = row
		}
	}
	return first
}

// hasNumbersAbove judges by the nearest rows, of which the last may be the totals.
func (c *Column) hasNumbersAbove(row int) bool {
	numbers := 0
	for above := max(row-maxFootnotes, 0); above < row; above++ {
		if cell := c.text(above); isNumberOrDate(cell) {
			numbers++
		} else if !delimited.MissingNumber(cell) && above < row-1 {
			return false
		}
	}
	return numbers >= 2
}

// holdsTotals accepts numbers after a word such as Total. In any language it
// accepts the sums of their columns, in a row that also has a word or a gap.
func (t *Table) holdsTotals(row int) bool {
	numbers, word := t.filled(row), ""
	if len(numbers) > 0 && !isNumberOrDate(numbers[0].text(row)) {
		word = numbers[0].text(row)
		for above, cell := range numbers[0].values() {
			if above < row && cell == word {
				return false
			}
		}
		numbers = numbers[1:]
	}
	if !lists.All(numbers, func(c *Column) bool { return isNumberOrDate(c.text(row)) }) {
		return false
	}
	if meansTotal(word) {
		return true
	}
	isSum := func(c *Column) bool { return c.isSum(row, pointMark) || c.isSum(row, commaMark) }
	return 0 < len(numbers) && len(numbers) < len(t.Columns) && lists.All(numbers, isSum)
}

func meansTotal(word string) bool {
	return slices.Contains([]string{
		"total", "totals", "grand total", "sum", "summe", "gesamt", "gesamtsumme", "ergebnis", "gesamtergebnis",
		"total général", "somme", "total general", "suma", "totale", "totaal", "eindtotaal",
	}, strings.ToLower(strings.TrimSuffix(word, ":")))
}

// isSum reports whether a cell is the sum of those above, which are too many and
// too large for that to be chance.
func (c *Column) isSum(row int, spelling string) bool {
	const fewestTerms, leastSum = 8, 100
	value := func(row int) float64 {
		plain, _ := readNumber(c.text(row), spelling)
		number, _ := strconv.ParseFloat(plain, 64)
		return number
	}
	want, sum, terms := value(row), 0.0, 0
	for above := 0; above < row && sum < 10*want; above++ {
		if term := value(above); term != 0 {
			sum, terms = sum+term, terms+1
		}
	}
	return terms >= fewestTerms && want >= leastSum && math.Abs(sum-want) <= 1e-9*want
}
