package export

import (
	"slices"
	"strconv"

	"folearn/internal/lists"
	"folearn/internal/logic/abort"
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
		s.formulas = append(s.formulas, s.simplified(s.inline(rule.Formula, s.scope.Outside()), c.Vars))
	}
	return s
}

func (s *source) isStored(name string, arity int) bool {
	_, isListed := s.symbols[signature{name: name, arity: arity}]
	if _, reference := s.Schema.Reference(name); isListed || reference != nil && arity == 2 {
		return true
	}
	table := s.Schema.Table(name)
	return table != nil && table.Arity() == arity
}

func (s *source) refuse(what string, part logic.Node) {
	abort.If(&UnsupportedError{s.language, what, part})
}

// grow counts parts of the output, and refuses too many.
func (s *source) grow(atoms int) {
	s.atoms += atoms
	if s.atoms > maxAtoms {
		abort.Errorf("in %s the formula would have more than %d parts", s.language, maxAtoms)
	}
}

// simplified refuses what no language but LaTeX has. It puts literals on the right of
// comparisons, and gives each bound variable a name of its own.
func (s *source) simplified(f logic.Formula, free []logic.Var) logic.Formula {
	for n := range logic.All[logic.Node](f) {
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
	}
	f = logic.Simplify(f)
	for c := range logic.All[logic.Compare](f) {
		hasNumber := logic.Is[logic.Number](c.Left) || logic.Is[logic.Number](c.Right)
		if hasNumber && comparesElements(c) { // the number was computed, and so names no element
			abort.Errorf("%s compares a text with a number", c)
		}
	}
	return logic.RenameApart(f, free...)
}

// inline writes out the definitions that are not recursive, and names the elements
// that numbers stand for. The formula stands within the enclosing definition.
func (s *source) inline(f logic.Formula, enclosing int) logic.Formula {
	f = columns.Shorten(columns.Expand(f, s.Schema), s.Schema)
	return logic.Rewrite(f, func(n logic.Node) logic.Node {
		switch n := n.(type) {
		case logic.Attr:
			return logic.Attr{Name: n.Name, Args: s.elements(n, n.Args...)}
		case logic.Arith, logic.Sum, logic.Aggregate, logic.DatePart:
			s.kindOf(n.(logic.Term))
		case logic.Missing, logic.HasWord:
			abort.If(s.kinds().Check(n.(logic.Formula)))
		case logic.Compare:
			if comparesElements(n) {
				sides := s.elements(n, n.Left, n.Right)
				return logic.Compare{Op: n.Op, Left: sides[0], Right: sides[1]}
			}
			if isElementVariable(n.Left) || isElementVariable(n.Right) {
				abort.If(s.kinds().Check(n)) // it says what is wrong
			}
		case logic.Atom:
			s.grow(1)
			if isPredicate(n) {
				return n
			}
			return s.inlineAtom(logic.Atom{Relation: n.Relation, Args: s.elements(n, n.Args...)}, enclosing)
		case logic.Var, logic.Text, logic.Number, logic.Count: // as below
		}
		return n
	})
}

func (s *source) inlineAtom(a logic.Atom, enclosing int) logic.Formula {
	i := s.scope.Find(a.Relation, len(a.Args), enclosing)
	if i < 0 {
		return a
	}
	if r := s.recursive(i); r != nil {
		return logic.Atom{Relation: r.name, Args: a.Args}
	}
	return logic.Substitute(s.inline(s.Definitions[i].Body, i), logic.Assign(s.Definitions[i].Vars, a.Args))
}

func (s *source) elements(whole logic.Node, terms ...logic.Term) []logic.Term {
	return lists.Map(terms, func(t logic.Term) logic.Term {
		if n, ok := t.(logic.Number); ok {
			return logic.Text(n.String())
		}
		if !logic.IsElement(t) {
			abort.Errorf("%s: %s is a value, where an element is expected", whole, t)
		}
		return t
	})
}

func isElementVariable(t logic.Term) bool { return logic.Is[logic.Var](t) && logic.IsElement(t) }

func comparesElements(c logic.Compare) bool {
	hasElement := logic.IsElement(c.Left) || logic.IsElement(c.Right)
	return hasElement && !logic.IsComputed(c.Left) && !logic.IsComputed(c.Right)
}

// isPredicate tells a numerical predicate, such as even($n), from a relation.
func isPredicate(a logic.Atom) bool {
	arity, isBuiltIn := map[string]int{"prime": 1, "even": 1, "odd": 1, "square": 1, "divides": 2}[a.Relation]
	return isBuiltIn && arity == len(a.Args) && !slices.ContainsFunc(a.Args, logic.IsElement)
}

// asArithmetic writes a numerical predicate with remainders, or refuses it.
func (s *source) asArithmetic(a logic.Atom) logic.Formula {
	leaves := func(t, divisor logic.Term, rest int64) logic.Formula {
		return logic.Compare{
			Op: logic.Eq, Left: logic.Arith{Op: logic.Mod, Left: t, Right: divisor}, Right: logic.Int(rest),
		}
	}
	switch a.Relation {
	case "even":
		return leaves(a.Args[0], logic.Int(2), 0)
	case "odd":
		return leaves(a.Args[0], logic.Int(2), 1)
	case "divides":
		isZero := logic.Compare{Op: logic.Eq, Left: a.Args[1], Right: logic.Number{}}
		return logic.And{leaves(a.Args[0], logic.Int(1), 0), logic.Or{isZero, leaves(a.Args[1], a.Args[0], 0)}}
	}
	s.refuse("the numerical predicate "+a.Relation, a)
	return nil
}

// inSort returns a formula that says that variable i lies in its sort, or true if f implies that.
func (s *source) inSort(i int, f logic.Formula) logic.Formula {
	if i >= len(s.Sorts) || len(s.Sorts[i]) == 0 || standsAt(f, s.Vars[i], s.Sorts[i]) {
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

// standsAt reports whether f can only hold if v is at one of the positions. No quantifier in f binds v.
func standsAt(f logic.Formula, v logic.Var, positions []structure.Position) bool {
	return !logic.MayHold(f, func(guard logic.Formula) bool {
		a, _ := guard.(logic.Atom)
		return !slices.ContainsFunc(positions, func(p structure.Position) bool {
			return p.Relation == a.Relation && p.Arity == len(a.Args) && a.Args[p.Argument-1] == logic.Term(v)
		})
	})
}

// cases returns, for each rule and then for the default, the formula of the tuples that it labels.
// A lone rule has no default.
func (s *source) cases() []Rule {
	var cases []Rule
	var failed []logic.Formula
	for i, f := range s.formulas {
		cases = append(cases, Rule{logic.Conjoin(f, logic.Conjoin(failed...)), s.Rules[i].Label})
		failed = append(failed, logic.Negate(f))
	}
	if len(cases) == 1 {
		return cases
	}
	return append(cases, Rule{logic.Conjoin(failed...), s.Default})
}
