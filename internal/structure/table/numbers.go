package table

import (
	"strings"

	"folearn/internal/structure/delimited"
	"folearn/structure"
	"folearn/structure/schema"
)

// The spellings of numbers that are not plain, by their decimal mark.
const (
	pointMark = "point"
	commaMark = "comma"
)

// cutUnit splits a currency or per cent off a number. In accounts the sign or a
// bracket may stand before the currency, and a dash after it is zero.
func cutUnit(cell string) (number, unit string) {
	if cell == "" || cell[0]-'0' <= 9 && cell[len(cell)-1]-'0' <= 9 {
		return cell, ""
	}
	for _, unit := range [...]string{"€", "US$", "R$", "$", "£", "¥", "₹", "%", "USD", "EUR", "GBP", "CHF", "JPY", "CNY",
		"INR", "CAD", "AUD", "SEK", "NOK", "DKK", "PLN"} {
		before, after, ok := strings.Cut(cell, unit)
		if !ok {
			continue
		}
		before, after = strings.TrimSpace(before), strings.TrimSpace(after)
		number = before + after
		if number == "-" && unit != "%" {
			return "0", unit
		}
		leads, trails := before == "" || before == "-" || before == "(", after == "" || after == ")"
		if leads || trails {
			return number, unit
		}
	}
	return strings.TrimSpace(cell), ""
}

// readNumber returns a cell as a plain decimal.
func readNumber(cell, spelling string) (string, bool) {
	if spelling == "" {
		return cell, structure.IsNumber(cell)
	}
	cell, _ = cutUnit(cell)
	if thousands, ok := strings.CutSuffix(cell, "k"); ok {
		cell = thousands + "e3"
	}
	if spelling == commaMark {
		return delimited.Number(cell, ',')
	}
	return delimited.Number(cell, '.')
}

// isCode reports whether a cell is digits with a leading zero, as postal codes are.
func isCode(cell string) bool { return len(cell) > 1 && cell[0] == '0' && isDigits(cell) }

// asNumbers finds the spellings under which the most cells are numbers. Codes count only if the kind is declared.
func asNumbers(c *Column, declared bool) reading {
	try := func(spelling string) reading {
		units := map[string]bool{}
		return tryReading(c, schema.Number, spelling, func(cell string, typed bool) bool {
			isCode := !declared && !typed && isCode(cell)
			if typed || spelling == "" || isCode {
				return !isCode && structure.IsNumber(cell)
			}
			if _, unit := cutUnit(cell); unit != "" {
				units[unit] = true
			}
			plain, ok := readNumber(cell, spelling)
			return ok && len(units) < 2 && structure.IsNumber(plain)
		})
	}
	best := try("")
	if !c.Loose || best.complete() && !mayBeGrouped(c) {
		return best
	}
	if !best.complete() {
		best = best.orElse(try(pointMark))
	}
	best = best.orElse(try(commaMark))
	if best.isAmbiguous() {
		if row, _, _ := best.firstDifference(c); row < 0 {
			best.spellings = best.spellings[:1]
		}
	}
	return best
}

// mayBeGrouped reports whether the points in a column of plain numbers may
// separate thousands, as in 1.234.
func mayBeGrouped(c *Column) bool {
	for _, cell := range c.untypedValues() {
		if point := strings.IndexByte(cell, '.'); point >= 0 && !delimited.MissingNumber(cell) {
			return len(cell)-point == 4
		}
	}
	return false
}
