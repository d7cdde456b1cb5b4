package logic

import (
	"maps"
	"slices"
	"strings"

	"folearn/internal/lists"
)

// English says f in plain words, as a clause with no capital and no full stop.
// It guesses from a relation's name how to phrase it, and keeps brackets only
// where the words alone would be ambiguous. A [Glossary] knows more.
func English(f Formula) string { return Glossary{}.Clause(f) }

// Glossary holds the user's own words for the names in formulas, so that English
// can speak of "a ticket whose status is open". It then names a variable only
// where two things of one kind must be told apart.
type Glossary struct {
	// Nouns say what the free variables stand for, in the singular.
	Nouns map[Var]string
	// A relation of one argument that has an entry is a sort, such as a table.
	Relations, Attributes map[string]Entry
	// IsTree says that the order of elements is that of ancestors.
	IsTree bool
}

// Entry describes a relation or an attribute.
type Entry struct {
	Name  string   // in words
	Nouns []string // of its arguments
	Kind  Kind     // of an attribute
	Truth []string // of an attribute of truth values: how false and true are spelled
	IsKey bool     // the relation leads from its first argument to at most one second
}

// Clause is [English] with the glossary's words.
func (g Glossary) Clause(f Formula) string {
	clause, _ := g.Introduce(f)
	return clause
}

// Introduce returns the clause for f, and the words with which a sentence
// should introduce each of vars before it, such as "a customer" or "x1".
func (g Glossary) Introduce(f Formula, vars ...Var) (clause string, subjects []string) {
	s := g.speaker(f, vars)
	clause = s.clause(f).text
	return clause, lists.Map(vars, func(v Var) string {
		if r := s.referent(v); s.isNounEnough(r) {
			return withArticle(r.noun)
		}
		return s.mention(v)
	})
}

// Term says a term in the glossary's words.
func (g Glossary) Term(t Term) string { return g.speaker(t, nil).term(t).text }

// Definition says when a defined relation holds, as a clause.
func (g Glossary) Definition(d Definition) string {
	g.Nouns = nil
	head := g.Clause(d.Head()) + " if "
	if d.Body == nil {
		ends := list(lists.Map(d.Vars, Var.String), "to")
		return head + "one or more steps of " + QuoteName(d.Closure) + " lead from " + ends
	}
	return head + g.Clause(d.Body)
}

// speaker words one formula.
type speaker struct {
	Glossary
	scope   []*referent // the free variables, and then the bound ones from the outermost in
	free    int
	subject *referent // the one that pronouns stand for, if any
}

// referent is a variable in scope.
type referent struct {
	Var
	noun    string
	isNamed bool // it has been mentioned by name, and so must be introduced by name
}

func (g Glossary) speaker(n Node, vars []Var) *speaker {
	s := &speaker{Glossary: g}
	vars = slices.Concat(vars, slices.Collect(maps.Keys(g.Nouns)), FreeVars(n))
	slices.Sort(vars)
	for _, v := range slices.Compact(vars) {
		s.scope = append(s.scope, &referent{Var: v, noun: g.Nouns[v]})
	}
	s.free = len(s.scope)
	if s.free == 1 && s.scope[0].noun != "" {
		s.subject = s.scope[0]
	}
	return s
}

// referent returns the innermost variable of that name. A set variable is in no scope, and has no noun.
func (s *speaker) referent(v Var) *referent {
	for _, r := range slices.Backward(s.scope) {
		if r.Var == v {
			return r
		}
	}
	return &referent{Var: v}
}

// isNounEnough reports whether r's noun alone tells it from the other variables in scope.
func (s *speaker) isNounEnough(r *referent) bool {
	hasSameNoun := func(other *referent) bool { return other != r && other.noun == r.noun }
	return r.noun != "" && !r.isNamed && !slices.ContainsFunc(s.scope, hasSameNoun)
}

// mention refers to a variable that has been introduced.
func (s *speaker) mention(v Var) string {
	r := s.referent(v)
	if s.isNounEnough(r) {
		return "the " + r.noun
	}
	r.isNamed = true
	return words(r.noun, strings.TrimPrefix(v.String(), "$"))
}

// pronoun returns "they" or "it" if that can only mean t, and else "".
func (s *speaker) pronoun(t Term) string {
	if s.subject == nil || !Equal(t, s.subject.Var) || len(s.scope) > s.free {
		return ""
	}
	return either(isPerson(s.subject.noun), "they", "it")
}

// owned returns a phrase such as "their plan", "the ticket's topic" or "the age of x".
func (s *speaker) owned(owner Term, thing string) string {
	if pronoun := s.pronoun(owner); pronoun != "" {
		return either(pronoun == "they", "their ", "its ") + thing
	}
	if v, ok := owner.(Var); ok && s.referent(v).noun != "" {
		return s.mention(v) + "'s " + thing
	}
	return "the " + thing + " of " + s.element(owner)
}

// phrase is some words, with what is needed to keep them apart from those that follow.
type phrase struct {
	text string
	end  ending
}

type ending uint8

const (
	closed   ending = iota
	relative        // it ends in clauses with "whose" or "that", and would take in more of these
	open            // it ends in a main clause, and would take in whatever follows
	mixed           // it has an "and", "or" or "if" of its own
)

// within returns p's text, in brackets if its ending is beyond the most that its place allows.
func (p phrase) within(most ending) string {
	if p.end > most {
		return "(" + p.text + ")"
	}
	return p.text
}

// after returns p with some words before it.
func (p phrase) after(lead ...string) phrase { return phrase{words(append(lead, p.text)...), p.end} }

// joined lists some clauses. Those that end the most clearly come first.
func joined(parts []phrase, word string, most ending) phrase {
	if len(parts) == 1 {
		return parts[0]
	}
	slices.SortStableFunc(parts, func(a, b phrase) int { return int(a.end) - int(b.end) })
	texts := lists.Map(parts, func(p phrase) string { return p.within(most) })
	texts[len(texts)-1] = parts[len(parts)-1].within(open)
	return phrase{list(texts, word), mixed}
}

func (s *speaker) clause(f Formula) phrase {
	f = plainestForm(f)
	for _, v := range s.topics(f) {
		if said, ok := s.about(f, v); ok {
			return s.mainClause(v, said)
		}
	}
	switch f := f.(type) {
	case Truth:
		return phrase{text: either(bool(f), "always", "never")}
	case Not:
		return s.denial(f.Body)
	case And:
		return joined(lists.Map(f, s.clause), "and", relative)
	case Or:
		return joined(lists.Map(f, s.clause), "or", relative)
	case Implies:
		return phrase{"if " + s.clause(f.If).within(relative) + ", then " + s.clause(f.Then).text, mixed}
	case Iff:
		return phrase{s.clause(f.Left).within(relative) + " exactly when " + s.clause(f.Right).within(relative), mixed}
	case Atom:
		return s.plainAtom(f, true)
	case Compare:
		return s.comparison(f)
	case Missing:
		return phrase{text: s.term(f.Term).within(relative) + " is missing"}
	case HasWord:
		return phrase{text: s.term(f.Text).text + " contains the word " + Text(f.Word).String()}
	case In:
		return phrase{text: s.element(f.Element) + " is in " + string(f.Set)}
	case Exists, Forall, Threshold, ExistsSet, ForallSet: // as below
	}
	return s.quantified(f)
}

// topics returns the terms that a statement of f could be about.
func (s *speaker) topics(f Formula) []Term {
	if negation, ok := f.(Not); ok {
		f = negation.Body
	}
	if atom, ok := f.(Atom); ok && len(atom.Args) > 0 {
		return atom.Args[:1]
	}
	return Terms(FreeVars(f)...)
}

func (s *speaker) comparison(c Compare) phrase {
	if rest, ok := c.Left.(Arith); ok && rest.Op == Mod && c.Op == Eq {
		switch isParity := Equal(rest.Right, Int(2)); {
		case isParity && (Equal(c.Right, Int(0)) || Equal(c.Right, Int(1))):
			parity := either(Equal(c.Right, Int(0)), "even", "odd")
			return phrase{text: s.term(rest.Left).within(relative) + " is " + parity}
		case Equal(c.Right, Int(0)):
			return phrase{text: s.term(rest.Left).within(relative) + " is a multiple of " + s.operand(rest.Right)}
		}
	}
	left, said := s.term(c.Left), s.compared(c)
	return said.rest.after(left.within(relative), said.verb)
}

func (s *speaker) denial(f Formula) phrase {
	switch f := f.(type) {
	case Atom:
		return s.plainAtom(f, false)
	case In:
		return phrase{text: s.element(f.Element) + " is not in " + string(f.Set)}
	}
	return phrase{"it is not the case that " + s.clause(f).within(relative), relative}
}

func (s *speaker) plainAtom(a Atom, holds bool) phrase {
	text := QuoteName(a.Relation) + either(holds, " holds", " does not hold")
	if len(a.Args) > 0 {
		text += " of " + list(lists.Map(a.Args, func(t Term) string { return s.term(t).within(closed) }), "and")
	}
	return phrase{text: text}
}

// plainestForm writes f in the form that has the plainest words. All counting claims become thresholds.
func plainestForm(f Formula) Formula {
	switch f := f.(type) {
	case And:
		if len(f) < 2 {
			return plainestForm(Conjoin(f...))
		}
	case Or:
		if len(f) < 2 {
			return plainestForm(Disjoin(f...))
		}
	case Not:
		switch body := plainestForm(f.Body).(type) {
		case Threshold:
			return Threshold{body.Op.Negated(), body.N, body.Vars, body.Body}
		case Not:
			return body.Body
		default:
			return Negate(body)
		}
	case Exists:
		return Threshold{Ge, 1, f.Vars, f.Body}
	case Compare:
		f = f.LiteralLast()
		if t, ok := thresholdOf(f); ok {
			return t
		}
		return f
	}
	return f
}
