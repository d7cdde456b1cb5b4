package export

import (
	"cmp"
	"unicode"

	"folearn/internal/logic/abort"
	"folearn/logic"
	"folearn/structure"
	"folearn/structure/schema"
)

// kind returns the kind of an attribute, or "" if it is not known.
func (s *source) kind(a logic.Attr) schema.Kind {
	if _, column := s.Schema.Attribute(a.Name); column != nil {
		return column.Kind
	}
	return s.symbols[signature{a.Name, len(a.Args), true}].Kind
}

func (s *source) kinds() logic.Kinds {
	return func(a logic.Attr) logic.Kind { return logic.Kind(s.kind(a)) }
}

// kindOf returns the kind of a term, or "" if it is not known.
func (s *source) kindOf(t logic.Term) schema.Kind { return schema.Kind(abort.Must(s.kinds().Of(t))) }

// operandKinds returns the kinds of the sides of a, given that of its result. What nothing shows
// to be a date is a number.
func (s *source) operandKinds(a logic.Arith, result schema.Kind) (left, right schema.Kind) {
	left, right = s.kindOf(a.Left), s.kindOf(a.Right)
	switch {
	case a.Op == logic.Sub && right == schema.Date, result == schema.Date && right != schema.Date && left == "":
		left = schema.Date
	case right == "" && (result == schema.Date) != (left == schema.Date):
		right = schema.Date
	}
	return cmp.Or(left, schema.Number), cmp.Or(right, schema.Number)
}

// compared returns the kind of the values that c compares, or "" if they are
// attributes of which nothing is known, and its right side as that kind spells it.
func (s *source) compared(c logic.Compare) (schema.Kind, logic.Term) {
	kind := schema.Kind(abort.Must(s.kinds().Compared(c)))
	switch text, isText := c.Right.(logic.Text); {
	case logic.Is[logic.Attr](c.Left) && logic.Is[logic.Attr](c.Right):
		return kind, c.Right
	case isText:
		return literal(c, kind, string(text))
	case logic.Is[logic.Number](c.Right) && kind != "":
		return literal(c, kind, c.Right.String())
	}
	return cmp.Or(kind, schema.Number), c.Right
}

// literal reads a text of c as a value of the given kind, which is text if it is not known.
func literal(c logic.Node, kind schema.Kind, text string) (schema.Kind, logic.Term) {
	switch kind {
	case schema.Number:
		n, err := logic.ParseNumber(text)
		if err != nil {
			abort.Errorf("%s: %w", c, err)
		}
		return kind, n
	case schema.Date:
		return kind, logic.Text(plainDate(logic.Text(text)))
	}
	return schema.Text, logic.Text(text)
}

func dateCode(date logic.Text) int64 { return abort.Must(structure.ParseDate(string(date))) }

// plainDate spells a date as the structure does.
func plainDate(date logic.Text) string { return structure.FormatDate(dateCode(date)) }

const microsecondsPerDay = 86_400_000_000

// letterCases returns, for each letter of a word, all that [logic.Words] reads as that letter.
func letterCases(word string) (cases []string) {
	for _, letter := range logic.FoldCase(word) {
		same := []rune{letter}
		for _, block := range unicode.CaseRanges {
			for r := rune(block.Lo); r <= rune(block.Hi); r++ {
				if r != letter && unicode.Is(logic.WordCharacters, r) && logic.FoldCase(string(r)) == string(letter) {
					same = append(same, r)
				}
			}
		}
		cases = append(cases, string(same))
	}
	return cases
}
