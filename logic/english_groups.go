package logic

import (
	"slices"
	"strconv"
	"strings"

	"folearn/internal/lists"
)

// group is what a quantifier, count or sum goes over, such as "tickets whose status is open".
type group struct {
	vars       []Var
	nouns      []string
	conditions []Formula
}

// group takes each variable's noun from the conditions, and drops those that say no more than it.
func (s *speaker) group(vars []Var, body Formula) group {
	g := group{vars: vars, conditions: Conjuncts(Conjoin(body))}
	for _, v := range vars {
		noun := either(v.IsNumber(), "number", "")
		for i := 0; noun == "" && i < len(g.conditions); i++ {
			noun = s.nounFrom(g.conditions[i], v)
		}
		g.nouns = append(g.nouns, noun)
		g.conditions = slices.DeleteFunc(slices.Clone(g.conditions), func(f Formula) bool {
			a, isAtom := f.(Atom)
			if !isAtom {
				return Equal(f, Truth(true))
			}
			return noun != "" && s.sortOf(a) == noun && Equal(a.Args[0], v)
		})
	}
	return g
}

// nounFrom returns what v must be for f to hold, or "".
func (s *speaker) nounFrom(f Formula, v Var) string {
	var entry Entry
	var args []Term
	switch f := f.(type) {
	case Atom:
		entry, args = s.Relations[f.Relation], f.Args
		if noun := s.sortOf(f); noun != "" {
			entry.Nouns = []string{noun}
		} else if len(args) == 2 && entry.Nouns == nil {
			link, _ := s.link(f, 0)
			entry.Nouns = []string{"", link.noun}
		}
	case Compare:
		a, _ := f.Left.(Attr)
		entry, args = s.Attributes[a.Name], a.Args
	}
	if i := slices.IndexFunc(args, func(t Term) bool { return Equal(t, v) }); i >= 0 && len(args) == len(entry.Nouns) {
		return entry.Nouns[i]
	}
	return ""
}

// from returns g without a condition that links topic to its one variable, and that link.
func (s *speaker) from(topic Term, g group) (group, link, bool) {
	for i, f := range g.conditions {
		a, _ := f.(Atom)
		if len(g.vars) != 1 || len(a.Args) != 2 || Equal(topic, g.vars[0]) {
			continue
		}
		for from := range 2 {
			if l, ok := s.link(a, from); ok && Equal(a.Args[from], topic) && Equal(a.Args[1-from], g.vars[0]) {
				if l.noun != "" && l.noun != g.nouns[0] {
					l.lead = "as " + l.noun
				}
				g.conditions = slices.Delete(slices.Clone(g.conditions), i, i+1)
				return g, l, true
			}
		}
	}
	return g, link{}, false
}

// enter puts g's variables in scope until the returned function is called.
func (s *speaker) enter(g group) (leave func()) {
	outer := len(s.scope)
	for i, v := range g.vars {
		s.scope = append(s.scope, &referent{Var: v, noun: g.nouns[i], isNamed: len(g.vars) > 1 || v.IsNumber()})
	}
	return func() { s.scope = s.scope[:outer] }
}

// amount is the words before a noun.
type amount struct {
	words    string
	isPlural bool
}

func (a amount) isSomeOrNo() bool { return a.words == "some" || a.words == "no" }

func amountOf(op Op, n int) amount {
	switch {
	case op == Ge && n == 1, (op == Gt || op == Ne) && n == 0:
		return amount{words: "some"}
	case op == Lt && n == 1, (op == Le || op == Eq) && n == 0:
		return amount{words: "no"}
	}
	bound := [...]string{"exactly", "not exactly", "fewer than", "at most", "more than", "at least"}[op]
	return amount{bound + " " + strconv.Itoa(n), n != 1}
}

// members words a group whose variables are in scope. Whatever else mentions them must have been worded before.
func (s *speaker) members(g group, a amount) phrase {
	if len(g.vars) != 1 {
		tuple := either(len(g.vars) == 2, "pair", "tuple") + either(a.isPlural, "s", "")
		head := words(a.words, tuple, "("+strings.Join(lists.Map(g.vars, s.mention), ", ")+")")
		if len(g.conditions) == 0 {
			return phrase{text: head}
		}
		return phrase{head + " such that " + s.clause(And(g.conditions)).text, open}
	}
	clauses := lists.Map(g.conditions, func(f Formula) phrase { return s.relativeClause(f, g.vars[0], a.isPlural) })
	head := s.referent(g.vars[0]).introduced(a)
	if len(clauses) == 0 {
		return phrase{text: head}
	}
	end := relative
	if slices.ContainsFunc(clauses, func(p phrase) bool { return p.end >= open }) {
		end = open
	}
	return phrase{words(head, joined(clauses, "and", closed).text), end}
}

func (r *referent) introduced(a amount) string {
	name := either(r.isNamed, strings.TrimPrefix(r.String(), "$"), "")
	isCompound := a.isSomeOrNo() || a.words == "every"
	switch {
	case r.noun == "" && isCompound:
		return a.words + either(r.isNamed, " "+name, "thing")
	case a.words == "some":
		return words(withArticle(r.noun), name)
	}
	noun := either(r.noun == "", "element", r.noun)
	return words(a.words, either(a.isPlural, plural(noun), noun), name)
}

// oneByOne writes a small exists of several variables as one within another,
// starting from a variable that is linked to one in scope.
func oneByOne(t Threshold) Threshold {
	const most = 8
	if !amountOf(t.Op, t.N).isSomeOrNo() || len(t.Vars) < 2 || len(t.Vars) > most {
		return t
	}
	first, parts := t.Vars[0], Conjuncts(t.Body)
	for _, part := range slices.Backward(parts) {
		free := FreeVars(part)
		own := lists.Filter(free, func(v Var) bool { return slices.Contains(t.Vars, v) })
		if Is[Atom](part) && len(own) == 1 && len(free) > 1 {
			first = own[0]
		}
	}
	others := without(t.Vars, first)
	further, here := splitByMention(parts, others)
	return Threshold{t.Op, t.N, []Var{first}, And(append(here, Exists{others, Conjoin(further...)}))}
}

// aboutAmount says "has at least 2 tickets whose ...", or "account's district is ...".
func (s *speaker) aboutAmount(t Threshold, topic Term) (statement, bool) {
	t = oneByOne(t)
	g, link, ok := s.from(topic, s.group(t.Vars, t.Body))
	if !ok {
		return statement{}, false
	}
	defer s.enter(g)()
	a := amountOf(t.Op, t.N)
	isOneTest := len(g.conditions) == 1 && isAboutAttribute(g.conditions[0])
	if a.words == "some" && link.role != "" && isOneTest {
		if said, ok := s.about(plainestForm(g.conditions[0]), g.vars[0]); ok && said.part != "" {
			said.part = link.role + "'s " + said.part
			return said, true
		}
	}
	return statement{verb: link.verb, rest: s.members(g, a).after(link.lead)}, true
}

// isAboutAttribute recognises a test of one attribute against constants.
func isAboutAttribute(f Formula) bool {
	c, isCompare := Disjuncts(f)[0].(Compare)
	return isCompare && IsLiteral(c.Right) && Rank(f) == 0
}

// aboutAll says "has only tickets whose ...".
func (s *speaker) aboutAll(f Forall, topic Term) (statement, bool) {
	rule, ok := f.Body.(Implies)
	if !ok || len(Conjuncts(rule.If)) > 1 {
		return statement{}, false
	}
	g, link, ok := s.from(topic, s.group(f.Vars, rule.If))
	if !ok || link.role != "" {
		return statement{}, false
	}
	defer s.enter(g)()
	g.conditions = Conjuncts(rule.Then)
	return statement{verb: link.verb, rest: s.members(g, amount{"only", true}).after(link.lead)}, true
}

// quantified words a quantifier that follows no link from a variable in scope.
func (s *speaker) quantified(f Formula) phrase {
	vars, body := Binding(f)
	switch f := f.(type) {
	case Threshold:
		f = oneByOne(f)
		g, a := s.group(f.Vars, f.Body), amountOf(f.Op, f.N)
		defer s.enter(g)()
		return s.members(g, a).after("there", either(a.isPlural, "are", "is"))
	case Forall:
		rule, ok := body.(Implies)
		if !ok {
			rule = Implies{Truth(true), body}
		}
		g := s.group(vars, rule.If)
		defer s.enter(g)()
		claim := s.clause(rule.Then)
		return phrase{words("for", s.members(g, amount{words: "every"}).text+",", claim.text), open}
	}
	sets := either(len(vars) == 1, "set ", "sets ") + list(lists.Map(vars, Var.String), "and")
	if Is[ExistsSet](f) {
		verb := either(len(vars) == 1, "is a", "are")
		return phrase{words("there", verb, sets, "such that", s.clause(body).text), open}
	}
	return phrase{words("for", either(len(vars) == 1, "every", "all"), sets+",", s.clause(body).text), open}
}

// all words a group in the plural, as "their tickets whose ..." if they have an
// owner. Before that it calls inside, with the group's variables in scope.
func (s *speaker) all(vars []Var, body Formula, inside func()) (p phrase, isOwned bool) {
	g, a := s.group(vars, body), amount{isPlural: true}
	for _, v := range FreeVars(Exists{vars, body}) {
		rest, link, ok := s.from(v, g)
		isOwner := ok && link.verb == "has" && link.lead == ""
		if isOwner && s.referent(v).noun != "" {
			g, a.words, isOwned = rest, strings.TrimSpace(s.owned(v, "")), true
			break
		}
	}
	defer s.enter(g)()
	inside()
	return s.members(g, a), isOwned
}
