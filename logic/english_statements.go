package logic

import (
	"slices"
	"strings"

	"folearn/internal/lists"
)

// statement says something about one element, or about a part of it such as
// its "plan". It can stand as a main clause, or after the element's noun.
type statement struct {
	part string
	verb string // in the third person singular
	rest phrase
}

func says(verb string, rest ...string) statement {
	return statement{verb: verb, rest: phrase{text: words(rest...)}}
}

func (said statement) denied() statement {
	if said.verb == "is" {
		return statement{said.part, "is", said.rest.after("not")}
	}
	return statement{said.part, "does", said.rest.after("not", pluralVerb(said.verb))}
}

func (s *speaker) mainClause(topic Term, said statement) phrase {
	switch pronoun := s.pronoun(topic); {
	case said.part != "":
		return said.rest.after(s.owned(topic, said.part), said.verb)
	case pronoun == "they":
		return said.rest.after(pronoun, pluralVerb(said.verb))
	case pronoun != "":
		return said.rest.after(pronoun, said.verb)
	}
	return said.rest.after(s.element(topic), said.verb)
}

// relativeClause says f after the noun of v.
func (s *speaker) relativeClause(f Formula, v Var, isPlural bool) phrase {
	f = plainestForm(f)
	inner := func(part Formula) phrase { return s.relativeClause(part, v, isPlural) }
	said, ok := s.about(f, v)
	a, _ := f.(Atom)
	switch {
	case ok && said.part != "":
		return said.rest.after("whose", said.part, said.verb)
	case ok:
		return said.rest.after("that", either(isPlural, pluralVerb(said.verb), said.verb))
	case len(a.Args) == 2 && Equal(a.Args[1], v) && !IsComputed(a.Args[0]):
		link, _ := s.link(a, 0)
		return phrase{text: words("that", s.element(a.Args[0]), link.verb, link.lead)}
	case len(Disjuncts(f)) > 1:
		return joined(lists.Map(Disjuncts(f), inner), "or", closed)
	case len(Conjuncts(f)) > 1:
		return joined(lists.Map(Conjuncts(f), inner), "and", closed)
	}
	return phrase{"such that " + s.clause(f).within(open), open}
}

// about returns f, which is in its plainest form, as a statement about topic. If it is none, about
// says so before it words any part, since wording a part marks its variables as named.
func (s *speaker) about(f Formula, topic Term) (statement, bool) {
	switch f := f.(type) {
	case Atom:
		return s.aboutAtom(f, topic)
	case Compare:
		return s.aboutValue(f, topic)
	case Missing:
		part, ok := s.partOf(f.Term, topic)
		return statement{part, "is", phrase{text: "missing"}}, ok
	case HasWord:
		part, ok := s.partOf(f.Text, topic)
		return statement{part, "contains", phrase{text: "the word " + Text(f.Word).String()}}, ok
	case Or:
		return s.aboutChoice(f, topic)
	case Not:
		return s.aboutDenial(f.Body, topic)
	case Threshold:
		return s.aboutAmount(f, topic)
	case Forall:
		return s.aboutAll(f, topic)
	}
	return statement{}, false
}

func (s *speaker) aboutDenial(f Formula, topic Term) (statement, bool) {
	switch f := f.(type) {
	case Compare:
		if said, ok := s.aboutTruth(f, topic, false); ok {
			return said, true
		}
		mayBeMissing := MayBeMissing(f.Left) && !IsDistance(f.Left)
		if f.Op != Eq && mayBeMissing && IsLiteral(f.Right) {
			said, ok := s.aboutValue(Compare{f.Op.Negated(), f.Left, f.Right}, topic)
			said.rest.text += " (or is missing)"
			return said, ok
		}
	case Atom, Missing, HasWord:
	default:
		return statement{}, false
	}
	said, ok := s.about(f, topic)
	return said.denied(), ok
}

// aboutChoice says "is red, green or blue".
func (s *speaker) aboutChoice(f Or, topic Term) (statement, bool) {
	first, _ := f[0].(Compare)
	var values []string
	for _, choice := range f {
		c, ok := choice.(Compare)
		namesValue := ok && c.Op == Eq && IsLiteral(c.Right)
		if !namesValue || !Equal(c.Left, first.Left) {
			return statement{}, false
		}
		values = append(values, s.element(c.Right))
	}
	part, ok := s.partOf(first.Left, topic)
	return statement{part, "is", phrase{text: list(values, "or")}}, ok || Equal(first.Left, topic)
}

// partOf returns the words for t if it is an attribute of topic.
func (s *speaker) partOf(t, topic Term) (string, bool) {
	a, ok := t.(Attr)
	if !ok || len(a.Args) != 1 || !Equal(a.Args[0], topic) {
		return "", false
	}
	return s.attributeName(a), true
}

// aboutTruth says "counts as churned" of an attribute that is yes or no, if its name allows that.
func (s *speaker) aboutTruth(c Compare, topic Term, holds bool) (statement, bool) {
	name, ok := s.partOf(c.Left, topic)
	if !ok || c.Op > Ne || !IsLiteral(c.Right) {
		return statement{}, false
	}
	truth := slices.Index(s.Attributes[c.Left.(Attr).Name].Truth, strings.Trim(c.Right.String(), `"`))
	said := says("counts", "as", name)
	if verb, rest, _ := strings.Cut(name, " "); verb == "is" || verb == "has" {
		said = says(verb, rest)
	} else if !isParticiple(name) {
		return statement{}, false
	}
	if claimsYes := (truth == 1) == (c.Op == Eq); claimsYes != holds {
		said = said.denied()
	}
	return said, truth >= 0
}

func (s *speaker) aboutValue(c Compare, topic Term) (statement, bool) {
	if said, ok := s.aboutTruth(c, topic, true); ok {
		return said, true
	}
	for _, c := range []Compare{c, c.Swapped()} {
		if part, ok := s.partOf(c.Left, topic); ok || IsElement(c.Left) && Equal(c.Left, topic) {
			said := s.compared(c)
			said.part = part
			return said, true
		}
	}
	return statement{}, false
}

// compared says what c claims of its left side.
func (s *speaker) compared(c Compare) statement {
	amounts := [...]string{"", "not", "less than", "at most", "more than", "at least"}
	switch {
	case IsElement(c.Left) && s.IsTree:
		amounts = [...]string{"", "not", "above", "at or above", "below", "at or below"}
	case IsElement(c.Left) || Is[Text](c.Right) || s.kind(c.Left) == DateKind:
		amounts = [...]string{"", "not", "before", "no later than", "after", "no earlier than"}
	case !IsLiteral(c.Right):
		amounts[Eq], amounts[Ne] = "equal to", "different from"
	}
	if !IsLiteral(c.Right) && !IsElement(c.Right) && amounts[Eq] == "" {
		amounts[Eq], amounts[Ne] = "the same as", "different from"
	}
	return statement{verb: "is", rest: s.term(c.Right).after(amounts[c.Op])}
}

func (s *speaker) aboutAtom(a Atom, topic Term) (statement, bool) {
	from := slices.IndexFunc(a.Args, func(t Term) bool { return Equal(t, topic) })
	switch {
	case from < 0 || len(a.Args) > 2 || slices.ContainsFunc(a.Args, IsComputed):
		return statement{}, false
	case len(a.Args) == 1:
		return s.property(a), true
	}
	link, ok := s.link(a, from)
	if !ok {
		return statement{}, false
	}
	object := a.Args[1-from]
	if link.role != "" && link.verb == "has" {
		return statement{link.role, "is", phrase{text: s.element(object)}}, true
	}
	if v, ok := object.(Var); ok && s.referent(v).noun == link.noun {
		link.noun = ""
	}
	return says(link.verb, link.lead, link.noun, s.element(object)), true
}

func (s *speaker) property(a Atom) statement {
	if noun := s.sortOf(a); noun != "" {
		return says("is", withArticle(noun))
	}
	name := InWords(a.Relation)
	if verb, rest, ok := strings.Cut(name, " "); ok && (verb == "is" || verb == "has") {
		return says(verb, rest)
	}
	return says("is", name)
}

// sortOf returns the noun that an atom of one argument stands for, or "". A capital marks a noun.
func (s *speaker) sortOf(a Atom) string {
	switch entry := s.Relations[a.Relation]; {
	case len(a.Args) != 1:
	case len(entry.Nouns) == 1:
		return entry.Nouns[0]
	case len(a.Relation) > 1 && 'A' <= a.Relation[0] && a.Relation[0] <= 'Z':
		return InWords(a.Relation)
	}
	return ""
}

// link is how to get from one argument of a binary relation to the other, as in "is part of".
type link struct {
	verb, lead string
	noun       string // of the other argument, if the relation's name has it
	role       string // if there is at most one other argument: what it is to the first
}

func (s *speaker) link(a Atom, from int) (link, bool) {
	if entry := s.Relations[a.Relation]; len(entry.Nouns) == 2 {
		return entry.link(from), true
	}
	name := strings.Fields(InWords(a.Relation))
	first, rest := name[0], strings.Join(name[1:], " ")
	switch {
	case a.Relation == "E" || a.Relation == "edge":
		return link{verb: "has", lead: "an edge " + either(from == 0, "to", "from")}, true
	case first == "has" && rest != "" && from == 0:
		return link{verb: "has", noun: rest}, true
	case first == "has" && rest != "":
		return link{verb: "is", lead: withArticle(rest) + " of"}, true
	case from > 0:
		return link{}, false
	case first == "is" && rest != "", isVerb(first) && (rest == "" || isPreposition(name[len(name)-1])):
		return link{verb: first, lead: rest}, true
	case isPreposition(name[len(name)-1]):
		return link{verb: "is", lead: words(first, rest)}, true
	}
	return link{verb: "is", lead: "linked by " + words(first, rest) + " to"}, true
}

func (e Entry) link(from int) link {
	isJustItsEnds := !slices.ContainsFunc(strings.Fields(e.Name), func(word string) bool {
		return !slices.Contains(strings.Fields(words(e.Nouns...)), Singular(word))
	})
	switch {
	case e.IsKey && e.Name == e.Nouns[1] && from == 0:
		return link{verb: "belongs", lead: "to", role: e.Name}
	case e.IsKey && from == 0:
		return link{verb: "has", lead: "as " + e.Name, role: e.Name}
	case e.IsKey && e.Name != e.Nouns[1]:
		return link{verb: "is", lead: "the " + e.Name + " of"}
	case e.IsKey || isJustItsEnds && e.Nouns[0] != e.Nouns[1]:
		return link{verb: "has"}
	}
	return link{verb: "is", lead: "linked by " + e.Name + either(from == 0 || e.Nouns[0] != e.Nouns[1], " to", " from")}
}
