package logic

import (
	"slices"

	"folearn/internal/lists"
)

// A number may stand for the element of that name. But 007, 7.0 and 7 are one
// number and three names, so there the parser keeps the spelling.

// spelled returns t, or the text that was typed if t is a number that prints otherwise.
func spelled(t Term, typed *arithmeticSyntax) Term {
	text := typed.First.Number
	if !Is[Number](t) || text == "" {
		return t
	}
	if typed.First.Minus {
		text = "-" + text
	}
	if text == t.String() {
		return t
	}
	return Text(text)
}

// arguments builds those of a relation, attribute or numerical predicate.
func (b *builder) arguments(typed []*arithmeticSyntax) []Term {
	args := lists.Map(typed, b.term)
	if slices.ContainsFunc(args, IsComputed) {
		return args
	}
	for i, arg := range args {
		args[i] = spelled(arg, typed[i])
	}
	return args
}

// comparedWith returns t as it is meant in an equation with other. Beside an
// attribute, leading zeros mark a code such as 01234.
func comparedWith(other, t Term, typed *arithmeticSyntax) Term {
	digits := typed.First.Number
	hasLeadingZero := len(digits) > 1 && digits[0] == '0' && isDigit(digits[1:])
	if IsElement(other) || Is[Attr](other) && hasLeadingZero {
		return spelled(t, typed)
	}
	return t
}
