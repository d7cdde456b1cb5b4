package logic

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/alecthomas/participle/v2/lexer"
)

// unexpected returns the error for a token that the grammar refuses, with advice drawn from the tokens before it.
func unexpected(text string, offset int) *SyntaxError {
	s := scanner{text: text}
	var before []lexer.Token
	token, err := s.Next()
	for err == nil && !token.EOF() && token.Pos.Offset < offset {
		before = append(before[max(len(before)-lookBack, 0):], token)
		token, err = s.Next()
	}
	found := "unexpected " + Text(text[token.Pos.Offset:s.at]).String()
	if token.EOF() {
		found = "the formula ends too early"
		offset = len(strings.TrimRight(text, " \t\r\n"))
	}
	before = append(make([]lexer.Token, 2), before...)
	advice := cmp.Or(adviceOnNotation(before, token), expectation(before[len(before)-2], before[len(before)-1], token))
	return errorAt(text, offset, "%s: %s", found, advice)
}

// lookBack is how many tokens before a fault the advice looks at.
const lookBack = 16

// lacksFormula matches the outline of an aggregate that ends after its value.
var lacksFormula = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(∑|min|max|mean|distinct)\([n,]+:n\([n,]+\)\)[^.]*$`)
})

// adviceOnNotation recognises the notation of other books and programs, and says what ours is. Else it returns "".
func adviceOnNotation(before []lexer.Token, found lexer.Token) string {
	// Each name is n and each quantifier ∃, so that the tokens can be matched as text.
	var outline strings.Builder
	for _, token := range append(before, found) {
		switch token.Type {
		case nameToken:
			outline.WriteByte('n')
		case quantifierToken:
			outline.WriteString("∃")
		default:
			outline.WriteString(token.Value)
		}
	}
	text, last := outline.String(), before[len(before)-1]
	// In "forall x y (E(x, y) -> ...", the grammar takes y for a relation whose argument is E(x, y).
	_, argument, _ := strings.Cut(text[max(strings.LastIndex(text, "∃"), 0):], "∃nn(")
	isArgumentAnAtom := strings.Contains(argument, "(") && strings.Count(argument, "(") == strings.Count(argument, ")")
	switch {
	case last.Type == nameToken && symbolFor(last.Value) != "":
		return "write " + symbolFor(last.Value) + " in place of " + last.Value
	case found.Type == nameToken && symbolFor(found.Value) != "":
		return "write " + symbolFor(found.Value) + " in place of " + found.Value
	case strings.HasSuffix(text, "n(n:"):
		return "the aggregates are sum, min, max, mean and distinct, as in mean(z: a(z)).(formula)"
	case lacksFormula().MatchString(text):
		return "an aggregate goes on with a dot and a formula, as in max(z: a(z)).(E(x, z))"
	case strings.HasSuffix(text, "(∃n)"):
		return "a quantifier has no brackets of its own: write forall x (...)"
	case strings.HasSuffix(text, "∃n(n,"):
		return "put a space between the variable and the relation, as in ∃y E(x, y)"
	case strings.HasSuffix(text, "∃n,∃"), strings.HasSuffix(text, "∃n,("), strings.HasSuffix(text, "∃n,n("):
		return "no comma follows the last variable of a quantifier"
	case strings.HasSuffix(text, "∃nnn"), isArgumentAnAtom:
		return "put commas between the variables of a quantifier, as in forall x, y (...)"
	case strings.HasSuffix(text, "n)=∃"):
		return "give the formula alone, without a name and = before it"
	case found.Type == nameToken && last.Type == nameToken && !strings.HasSuffix(text, "∃nn"):
		return "a relation stands before its arguments, as in E(x, y), and & joins formulas"
	case found.Value == "." && last.Value == ")":
		return "a formula ends without a full stop"
	}
	return ""
}

func expectation(earlier, last, found lexer.Token) string {
	switch last.Value {
	case "∃", "∀", "∄", "{}":
		return "expected a variable"
	case "#":
		return "a count is written #(z).(formula)"
	case "", "&", "|", "->", "<->", "!", ":=", ".":
		return "expected a formula"
	case "(", ",", ":":
		return "expected a variable, a term or a formula"
	}
	switch {
	case last.Type == comparisonToken && earlier.Value == "∃":
		return "expected a number, as in exists>=3 z"
	case last.Type >= symbolToken && !slices.Contains([]string{")", "⊤", "⊥"}, last.Value):
		return "expected a term"
	case earlier.Type == quantifierToken || found.EOF():
		return "expected a formula"
	case found.Type == comparisonToken:
		return "join comparisons with &"
	case found.Value == ",":
		return "write & for \"and\""
	case last.Value == ")" && found.Value == "(":
		return "expected & or |, or the dot of #(z).(formula)"
	}
	return "expected an operator such as & or |"
}
