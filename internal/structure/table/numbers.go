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

// asNumbers finds the spellings under which the most cells are numbers.
func asNumbers(c *Column, declared bool) reading {
	best := reading{schema.Number, []string{""}, surveyCells(c, structure.IsNumber, func(cell string) bool {
		return structure.IsNumber(cell) && (declared || !isCode(cell))
	})}
	if !c.Loose || best.complete() && !mayBeGrouped(c) {
		return best
	}
	for _, spelling := range []string{pointMark, commaMark} {
		if spelling == pointMark && best.complete() {
			continue
		}
		units := map[string]bool{}
		s := surveyCells(c, structure.IsNumber, func(cell string) bool {
			if _, unit := cutUnit(cell); unit != "" {
				units[unit] = true
			}
			plain, ok := readNumber(cell, spelling)
			return ok && len(units) < 2 && structure.IsNumber(plain) && (declared || !isCode(cell))
		})
		if s.complete() && best.complete() {
			best.spellings = append(best.spellings, spelling)
		} else if s.read > best.read {
			best = reading{schema.Number, []string{spelling}, s}
		}
	}
	if len(best.spellings) == 2 && sameNumbers(c, best.spellings) {
		best.spellings = best.spellings[:1]
	}
	return best
}

// mayBeGrouped reports whether the points in a column of plain numbers may
// separate thousands, as in 1.234.
func mayBeGrouped(c *Column) bool {
	for _, cell := range c.written() {
		if point := strings.IndexByte(cell, '.'); point >= 0 && !delimited.MissingNumber(cell) {
			return len(cell)-point == 4
		}
	}
	return false
}

func sameNumbers(c *Column, spellings []string) bool {
	for _, cell := range c.written() {
		one, _ := readNumber(cell, spellings[0])
		if other, _ := readNumber(cell, spellings[1]); one != other && !delimited.MissingNumber(cell) {
			return false
		}
	}
	return true
}
