package export

import (
	"slices"
	"strconv"

	"folearn/internal/lists"
	"folearn/internal/logic/columns"
	"folearn/logic"
	"folearn/structure"
)

// maxAtoms limits a formula with its definitions and thresholds written out.
const maxAtoms = 200_000

// source is a concept made ready for one language.
type source struct {
	Concept
	language   string
	formulas   []logic.Formula // of the rules: definitions written out, bound variables all different
	scope      *logic.Scope
	recursives []*recursive       // each comes after those that it uses from outside its cycle
	defined    map[int]*recursive // by definition; nil for one that is known not to be recursive
	symbols    map[signature]Symbol
	atoms      int
}

type signature struct {
	name        string
	arity       int
	isAttribute bool
}

func prepare(c Concept, language string) *source {
	c.check()
	s := &source{Concept: c, language: language, symbols: map[signature]Symbol{}, defined: map[int]*recursive{}}
	for _, symbol := range c.Vocabulary {
		s.symbols[signature{symbol.Name, symbol.Arity, symbol.Kind != ""}] = symbol
	}
	s.scope = logic.NewScope(c.Definitions, s.isStored)
	for _, rule := range c.Rules {
		s.formulas = append(s.formulas, s.tidy(s.inline(rule.Formula, s.scope.Outside()), c.Vars))
	}
	return s
}

func (s *source) isStored(name string, arity int) bool {
	table, keyed := s.Schema.Table(name), s.isReference(name) && arity == 2
	return keyed || table != nil && table.Arity() == arity || s.symbols[signature{name: name, arity: arity}].Name != ""
}

func (s *source) isReference(name string) bool {
	_, reference := s.Schema.Reference(name)
	return reference != nil
}

func (s *source) refuse(what string, part logic.Node) {
	panic(failure{&UnsupportedError{s.language, what, part}})
}

func (s *source) grow(atoms int) {
	s.atoms += atoms
	if s.atoms > maxAtoms {
		failf("in %s the formula would have more than %d parts", s.language, maxAtoms)
	}
}

// tidy refuses what no language but LaTeX has, and puts literals on the right of comparisons.
func (s *source) tidy(f logic.Formula, free []logic.Var) logic.Formula {
	logic.Walk(f, func(n logic.Node) bool {
		switch n := n.(type) {
		case logic.ExistsSet, logic.ForallSet, logic.In:
			s.refuse("a set", n)
		case logic.Attr:
			if logic.IsDistance(n) {
				s.refuse("a distance", n)
			}
		case logic.Compare:
			if n.Op > logic.Ne && comparesElements(n) {
				s.refuse("the order of elements", n)
			}
		}
		return true
	})
	f = logic.Simplify(f)
	logic.Walk(f, func(n logic.Node) bool { // a number here was computed, and so names no element
		if c, ok := n.(logic.Compare); ok && comparesElements(c) && (isNumber(c.Left) || isNumber(c.Right)) {
			failf("%s compares a text with a number", c)
		}
		return true
	})
	return logic.RenameApart(f, free...)
}

// inline writes out the definitions that are not recursive, and names the elements
// that numbers stand for. The formula stands within definition number user.
func (s *source) inline(f logic.Formula, user int) logic.Formula {
	f = columns.Shorten(columns.Expand(f, s.Schema), s.Schema)
	return logic.Rewrite(f, func(n logic.Node) logic.Node {
		switch n := n.(type) {
		case logic.Attr:
			return logic.Attr{Name: n.Name, Args: s.elements(n, n.Args...)}
		case logic.Arith, logic.Sum, logic.Aggregate, logic.DatePart:
			s.kindOf(n.(logic.Term))
		case logic.Missing, logic.HasWord:
			if err := s.kinds().Check(n.(logic.Formula)); err != nil {
				panic(failure{err})
			}
		case logic.Compare:
			if comparesElements(n) {
				sides := s.elements(n, n.Left, n.Right)
				return logic.Compare{Op: n.Op, Left: sides[0], Right: sides[1]}
			}
			if isElementVariable(n.Left) || isElementVariable(n.Right) {
				_, err := s.kinds().Compared(n) // it says what is wrong
				panic(failure{err})
			}
		case logic.Atom:
			s.grow(1)
			if isPredicate(n) {
				return n
			}
			return s.inlineAtom(logic.Atom{Relation: n.Relation, Args: s.elements(n, n.Args...)}, user)
		case logic.Var, logic.Text, logic.Number, logic.Count: // as below
		}
		return n
	})
}

func (s *source) inlineAtom(a logic.Atom, user int) logic.Formula {
	i := s.scope.Find(a.Relation, len(a.Args), user)
	if i < 0 {
		return a
	}
	if r := s.recursive(i); r != nil {
		return logic.Atom{Relation: r.name, Args: a.Args}
	}
	return logic.Substitute(s.inline(s.Definitions[i].Body, i), binding(s.Definitions[i].Vars, a.Args))
}

func binding(vars []logic.Var, args []logic.Term) map[logic.Var]logic.Term {
	values := map[logic.Var]logic.Term{}
	for k, v := range vars {
		values[v] = args[k]
	}
	return values
}

func (s *source) elements(whole logic.Node, terms ...logic.Term) []logic.Term {
	return lists.Map(terms, func(t logic.Term) logic.Term {
		if n, ok := t.(logic.Number); ok {
			return logic.Text(n.String())
		}
		if !logic.IsElement(t) {
			failf("%s: %s is a value, where an element is expected", whole, t)
		}
		return t
	})
}

func isElementVariable(t logic.Term) bool {
	v, ok := t.(logic.Var)
	return ok && !v.IsNumber()
}

func isNumber(t logic.Term) bool {
	_, ok := t.(logic.Number)
	return ok
}

func isValue(t logic.Term) bool { return !logic.IsElement(t) && !isNumber(t) }

func comparesElements(c logic.Compare) bool {
	return !isValue(c.Left) && !isValue(c.Right) && (logic.IsElement(c.Left) || logic.IsElement(c.Right))
}

// isPredicate tells a numerical predicate, such as even($n), from a relation.
func isPredicate(a logic.Atom) bool {
	isBuiltIn := len(a.Args) == 1 && slices.Contains([]string{"prime", "even", "odd", "square"}, a.Relation) ||
		len(a.Args) == 2 && a.Relation == "divides"
	return isBuiltIn && !slices.ContainsFunc(a.Args, logic.IsElement)
}

// asArithmetic writes a numerical predicate with remainders, or refuses it.
func (s *source) asArithmetic(a logic.Atom) logic.Formula {
	leaves := func(t, divisor logic.Term, rest int64) logic.Formula {
		return logic.Compare{
			Op: logic.Eq, Left: logic.Arith{Op: logic.Mod, Left: t, Right: divisor}, Right: logic.Int(rest),
		}
	}
	switch (signature{name: a.Relation, arity: len(a.Args)}) {
	case signature{name: "even", arity: 1}:
		return leaves(a.Args[0], logic.Int(2), 0)
	case signature{name: "odd", arity: 1}:
		return leaves(a.Args[0], logic.Int(2), 1)
	case signature{name: "divides", arity: 2}:
		isZero := logic.Compare{Op: logic.Eq, Left: a.Args[1], Right: logic.Number{}}
		return logic.And{leaves(a.Args[0], logic.Int(1), 0), logic.Or{isZero, leaves(a.Args[1], a.Args[0], 0)}}
	}
	s.refuse("the numerical predicate "+a.Relation, a)
	return nil
}

// inSort returns a formula that says that variable i lies in its sort, or true if f implies that.
func (s *source) inSort(i int, f logic.Formula) logic.Formula {
	if i >= len(s.Sorts) || len(s.Sorts[i]) == 0 || standsAt(logic.Guards(f), s.Vars[i], s.Sorts[i]) {
		return logic.Truth(true)
	}
	return logic.Disjoin(lists.Map(s.Sorts[i], func(p structure.Position) logic.Formula {
		args := make([]logic.Var, p.Arity)
		for k := range args {
			args[k] = s.Vars[i] + logic.Var("_"+strconv.Itoa(k+1))
		}
		others := slices.Delete(slices.Clone(args), p.Argument-1, p.Argument)
		args[p.Argument-1] = s.Vars[i]
		atom := logic.Atom{Relation: p.Relation, Args: logic.Terms(args...)}
		if len(others) == 0 {
			return atom
		}
		return logic.Exists{Vars: others, Body: atom}
	})...)
}

// standsAt reports whether the guards f can only hold if v is at one of the positions.
func standsAt(f logic.Formula, v logic.Var, positions []structure.Position) bool {
	inPart := func(part logic.Formula) bool { return standsAt(part, v, positions) }
	switch f := f.(type) {
	case logic.Atom:
		return slices.ContainsFunc(positions, func(p structure.Position) bool {
			return p.Relation == f.Relation && p.Arity == len(f.Args) && f.Args[p.Argument-1] == logic.Term(v)
		})
	case logic.Exists:
		return inPart(f.Body)
	case logic.And:
		return slices.ContainsFunc(f, inPart)
	case logic.Or:
		return !slices.Contains(lists.Map(f, inPart), false)
	}
	return false
}

// cases returns, for each rule and then for the default, the formula of the tuples that it labels.
func (s *source) cases() []Rule {
	var cases []Rule
	var failed []logic.Formula
	for i, f := range s.formulas {
		cases = append(cases, Rule{logic.Conjoin(f, logic.Conjoin(failed...)), s.Rules[i].Label})
		failed = append(failed, logic.Negate(f))
	}
	return append(cases, Rule{logic.Conjoin(failed...), s.Default})
}
