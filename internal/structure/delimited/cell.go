package delimited

import (
	"strings"
	"unicode/utf8"

	"golang.org/x/text/width"
)

// Missing reports whether a cell is empty or holds a usual mark for no value.
func Missing(cell string) bool {
	switch cell {
	case "", "?", "NA", "N/A", "n/a", "#N/A", "#NV", "#N/D", "#N/B", "NULL", "null", `\N`, "NaN", "nan":
		return true
	}
	return false
}

// MissingNumber reports whether a cell stands for no value among numbers or dates.
// That takes more marks than among texts, where "-" or "none" may be a category.
func MissingNumber(cell string) bool {
	if cell != "" && cell[len(cell)-1]-'0' <= 9 {
		return false
	}
	switch strings.ToLower(strings.TrimSpace(cell)) {
	case "", "-", "–", "—", ".", "na", "n.a.", "n/a", "none", "unknown", "missing", "nat", "<na>", "inf", "-inf", "+inf",
		"infinity", "-infinity":
		return true
	}
	return Missing(cell) || isSpreadsheetError(cell)
}

// isSpreadsheetError is true of #DIV/0!, #WERT!, #¿NOMBRE? and their like in any language.
func isSpreadsheetError(cell string) bool {
	return cell[0] == '#' && strings.ContainsAny(cell[len(cell)-1:], "!?") && !strings.Contains(cell, " ")
}

// DecimalMark returns '.' or ',' if cell is a number only with that decimal
// mark, and 0 if it is a number with both, as 12 and 1,234 are, or with neither.
func DecimalMark(cell string) byte {
	_, point := Number(cell, '.')
	_, comma := Number(cell, ',')
	switch {
	case point && !comma:
		return '.'
	case comma && !point:
		return ','
	}
	return 0
}

// IsNumber reports whether a cell is a number with either decimal mark.
func IsNumber(cell string) bool {
	if _, ok := Number(cell, '.'); ok {
		return true
	}
	_, ok := Number(cell, ',')
	return ok
}

// Number rewrites a number with the given decimal mark, '.' or ',', as digits
// with an optional minus, point and exponent. It reads groups of thousands, and
// the negatives −5, (5) and 5-.
func Number(cell string, mark byte) (plain string, ok bool) {
	if isPlain(cell, mark) {
		return cell, true
	}
	startsAsWord := cell != "" && 'A' <= cell[0] && cell[0] <= 'z'
	if startsAsWord || !strings.ContainsAny(cell, "0123456789０１２３４５６７８９") {
		return "", false
	}
	sign, rest := cutSign(width.Narrow.String(cell))
	exponent := ""
	if i := strings.IndexAny(rest, "eE"); i >= 0 {
		rest, exponent = rest[:i], "e"+rest[i+1:]
		digits := strings.TrimLeft(exponent[1:], "+-")
		if !IsDigits(digits) || len(digits) > 3 || len(exponent)-len(digits) > len("e-") {
			return "", false
		}
	}
	whole, fraction, _ := strings.Cut(rest, string(rune(mark)))
	if whole == "" && fraction != "" {
		whole = "0"
	}
	whole, ok = ungroup(whole)
	if !ok || fraction != "" && !IsDigits(fraction) {
		return "", false
	}
	if fraction != "" {
		fraction = "." + fraction
	}
	return sign + whole + fraction + exponent, true
}

// isPlain is the fast path of Number: it reports whether cell needs no rewriting.
func isPlain(cell string, mark byte) bool {
	whole, fraction, point := strings.Cut(strings.TrimPrefix(cell, "-"), ".")
	hasFraction := mark == '.' && IsDigits(fraction)
	return IsDigits(whole) && (!point || hasFraction)
}

// IsDigits reports whether text is one or more of the digits 0 to 9.
func IsDigits(text string) bool {
	for i := range len(text) {
		if text[i] < '0' || text[i] > '9' {
			return false
		}
	}
	return text != ""
}

func cutSign(text string) (sign, rest string) {
	for _, minus := range [...][2]string{{"-", ""}, {"−", ""}, {"(", ")"}, {"", "-"}} {
		if rest, ok := strings.CutPrefix(text, minus[0]); ok && strings.HasSuffix(rest, minus[1]) {
			return "-", strings.TrimSuffix(rest, minus[1])
		}
	}
	return "", strings.TrimPrefix(text, "+")
}

// ungroup removes the marks between thousands from a whole number.
func ungroup(whole string) (string, bool) {
	i := strings.IndexAny(whole, ",.' \u00a0\u202f")
	if i < 0 {
		return whole, IsDigits(whole)
	}
	_, size := utf8.DecodeRuneInString(whole[i:])
	groups := strings.Split(whole, whole[i:i+size])
	for k, group := range groups {
		isShortFirst := k == 0 && len(group) < 3
		if !IsDigits(group) || len(group) != 3 && !isShortFirst {
			return "", false
		}
	}
	return strings.Join(groups, ""), whole[0] != '0'
}
