package delimited

import (
	"slices"
	"strings"
	"unicode/utf8"
)

var (
	trueWords = []string{
		"true", "t", "yes", "y", "1", "+1", "1.0", "1,0", "+", "pos", "positive",
		"wahr", "ja", "vrai", "oui", "verdadero", "sí", "sì", "vero", "waar",
	}
	falseWords = []string{
		"false", "f", "no", "n", "0", "-1", "0.0", "0,0", "-1.0", "-", "−", "neg", "negative",
		"falsch", "nein", "faux", "non", "falso", "onwaar", "nee",
	}
)

// Truth reads a label that means yes or no, in any letter case: true and false,
// yes and no, t and f, y and n, 1 and 0 or -1, + and -, pos and neg.
func Truth(label string) (value, ok bool) {
	label = strings.ToLower(strings.TrimSpace(label))
	value = slices.Contains(trueWords, label)
	return value, value || slices.Contains(falseWords, label)
}

// IsTruth reports whether a label means yes or no.
func IsTruth(label string) bool {
	_, ok := Truth(label)
	return ok
}

// AreTruths reports whether the values of a column, taken together, say yes and no.
// Letters and signs may as well be codes, so each truth value may have only one:
// M and F are no truth values, nor are f, n and y, or -1, 0 and 1. Beside yes and
// no, a dash is more likely a gap.
func AreTruths(values []string) bool {
	codes, signs := map[bool]string{}, 0
	for _, value := range values {
		truth, ok := Truth(value)
		if !ok {
			return false
		}
		code := strings.TrimSuffix(strings.ToLower(strings.TrimSpace(value)), ".0")
		if strings.Trim(code, "+-−") == "" {
			signs++
		}
		if utf8.RuneCountInString(code) > 1 && code != "-1" {
			continue
		}
		if other := codes[truth]; other != "" && other != code {
			return false
		}
		codes[truth] = code
	}
	return signs == 0 || signs == len(values)
}
