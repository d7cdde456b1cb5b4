package logic

import (
	"cmp"
	"slices"
	"strings"
	"unicode"

	"folearn/internal/lists"
)

func (s *speaker) kind(t Term) Kind {
	kind, _ := Kinds(func(a Attr) Kind { return s.Attributes[a.Name].Kind }).Of(t)
	return kind
}

// element words a variable or a literal. A text needs no quotes if it is one plain word.
func (s *speaker) element(t Term) string {
	switch t := t.(type) {
	case Var:
		return s.mention(t)
	case Text:
		if table, key, ok := strings.Cut(string(t), ":"); ok && len(s.Relations[table].Nouns) == 1 {
			return s.Relations[table].Nouns[0] + " " + ValueInWords(key)
		}
		return ValueInWords(string(t))
	}
	return t.String()
}

// ValueInWords puts a text in quotes if it could not be told from the words around it.
func ValueInWords(text string) string {
	isOdd := func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) && r != '-' && r != '_' }
	isGrammar := slices.Contains([]string{"and", "or", "not", "is", "it", "missing", "something", "nothing"}, text)
	isLikeVariable := len(strings.TrimRight(text, "0123456789")) == 1 && unicode.IsLower(rune(text[0]))
	isOneWord := text != "" && !strings.ContainsFunc(text, isOdd)
	if !isOneWord || isGrammar || isLikeVariable {
		return Text(text).String()
	}
	return text
}

func (s *speaker) attributeName(a Attr) string {
	entry := s.Attributes[a.Name]
	name := cmp.Or(entry.Name, InWords(a.Name))
	event := strings.TrimSuffix(strings.TrimSuffix(name, " at"), " on")
	if entry.Kind == DateKind && isParticiple(event) {
		return event + " date"
	}
	return name
}

func (s *speaker) term(t Term) phrase {
	switch t := t.(type) {
	case Attr:
		switch {
		case IsDistance(t):
			return phrase{text: "the distance from " + s.element(t.Args[0]) + " to " + s.element(t.Args[1])}
		case len(t.Args) == 1:
			return phrase{text: s.owned(t.Args[0], s.attributeName(t))}
		}
		return phrase{text: "the " + s.attributeName(t) + " of (" + strings.Join(lists.Map(t.Args, s.element), ", ") + ")"}
	case DatePart:
		return phrase{text: "the " + t.Part.String() + " of " + s.operand(t.Date)}
	case Arith:
		return s.arithmetic(t)
	case Count:
		if len(t.Vars) == 0 {
			return phrase{text: "(1 if " + s.clause(t.Body).text + ", else 0)"}
		}
		counted, _ := s.all(t.Vars, t.Body, func() {})
		return counted.after("the number of")
	case Sum:
		return s.aggregate("total", t.Vars, t.Weight, t.Body)
	case Aggregate:
		adjectives := [...]string{"lowest", "highest", "average", "number of different"}
		if s.kind(t) == DateKind {
			adjectives[Min], adjectives[Max] = "earliest", "latest"
		}
		return s.aggregate(adjectives[t.Op], t.Vars, t.Value, t.Body)
	case Var, Text, Number: // as below
	}
	return phrase{text: s.element(t)}
}

func (s *speaker) operand(t Term) string {
	if Is[Arith](t) {
		return "(" + s.term(t).text + ")"
	}
	return s.term(t).within(closed)
}

func (s *speaker) aggregate(adjective string, vars []Var, value Term, body Formula) phrase {
	values := either(strings.HasPrefix(adjective, "number"), "values of", "value of")
	var what, preposition string
	over, isOwned := s.all(vars, body, func() {
		if part, ok := s.partOf(value, vars[0]); ok && len(vars) == 1 {
			what, preposition = either(values == "values of", plural(part), part), "of"
		} else {
			what = words(either(adjective == "total", "of", values), s.operand(value))
			preposition = "over"
		}
	})
	return over.after("the", adjective, what, preposition, either(isOwned, "", "all"))
}

func (s *speaker) arithmetic(a Arith) phrase {
	isLeftDate, isRightDate := s.kind(a.Left) == DateKind, s.kind(a.Right) == DateKind
	switch {
	case isLeftDate && isRightDate:
		return phrase{text: "the number of days from " + s.operand(a.Right) + " to " + s.operand(a.Left)}
	case isLeftDate:
		days := s.operand(a.Right) + either(Equal(a.Right, Int(1)), " day", " days")
		return s.term(a.Left).after(days, either(a.Op == Add, "after", "before"))
	}
	left := s.operand
	if inner, ok := a.Left.(Arith); ok && (inner.Op <= Sub) == (a.Op <= Sub) { // it is read from left to right
		left = func(t Term) string { return s.term(t).text }
	}
	word := [...]string{"plus", "minus", "times", "modulo", "divided by"}[a.Op]
	return phrase{text: words(left(a.Left), word, s.operand(a.Right))}
}
