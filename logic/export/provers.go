package export

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"folearn/internal/lists"
	"folearn/internal/logic/abort"
	"folearn/logic"
	"folearn/structure/schema"
)

// SMTLIB returns an SMT-LIB 2.6 script that declares c's vocabulary and defines
// c. An attribute a is a total function with a predicate has.a that says where
// it has a value. Numbers are reals, dates reals that count microseconds, and
// texts strings. Counts that are compared with a small constant are written
// out; other counts, sums and closures are refused.
func SMTLIB(c Concept) (text string, err error) {
	defer abort.Catch(&err)
	return writeTheory(prepare(c, "SMT-LIB"), smtlib{}), nil
}

// TPTP returns axioms that define c: in FOF, or in TFF if it reads attributes.
// It refuses what [SMTLIB] does, and also the order of texts.
func TPTP(c Concept) (text string, err error) {
	defer abort.Catch(&err)
	return writeTheory(prepare(c, "TPTP"), tptp{}), nil
}

// theory is a concept in first-order logic with arithmetic, as the text of one prover's notation.
type theory struct {
	*source
	notation
	declared    map[string]declaration
	guessed     map[string]schema.Kind // of the attributes that the source does not describe
	elements    map[string]bool
	texts       map[string]bool
	names       namer
	vars        map[logic.Var]string
	definitions []definition
	hasNumbers  bool
}

type declaration struct {
	name   string
	arity  int
	result schema.Kind // empty for a predicate
}

type definition struct {
	declaration
	vars []string
	body string
}

// notation is the syntax of one prover.
type notation interface {
	// symbol returns an identifier. Different roles and names give different ones.
	symbol(role, name string) string
	variable(name string) string
	text(value string) string
	apply(symbol string, args ...string) string
	// connect takes one of the operators ! & | -> <->.
	connect(operator string, parts ...string) string
	// quantify takes the quantifier "exists" or "forall".
	quantify(quantifier string, vars []string, body string) string
	// formats has a format of package fmt for each operation that the prover knows: true and false,
	// the comparisons, the order of texts as in "text <", arithmetic, "negative" and "indicator".
	formats() map[string]string
	file(t *theory) string
}

func writeTheory(s *source, n notation) string {
	t := &theory{
		source: s, notation: n, declared: map[string]declaration{}, guessed: map[string]schema.Kind{},
		elements: map[string]bool{}, texts: map[string]bool{},
	}
	if len(s.recursives) > 0 {
		s.refuse("a transitive closure or another recursion", s.recursives[0].definition)
	}
	t.guessKinds()
	byLabel := map[string]logic.Or{}
	for _, rule := range s.cases() {
		byLabel[rule.Label] = append(byLabel[rule.Label], rule.Formula)
	}
	for _, label := range slices.Sorted(maps.Keys(byLabel)) {
		name := n.symbol("is", label)
		if len(s.Rules) == 1 {
			name = n.symbol("is", s.name())
		}
		t.names, t.vars = namer{}, map[logic.Var]string{}
		vars := lists.Map(s.Vars, t.bound)
		body := t.formula(logic.Disjoin(byLabel[label]...))
		t.definitions = append(t.definitions, definition{declaration{name: name, arity: len(vars)}, vars, body})
	}
	return n.file(t)
}

// guessKinds takes an attribute that is compared with quoted values for text, and so those compared with it.
func (t *theory) guessKinds() {
	for known := -1; known < len(t.guessed); {
		known = len(t.guessed)
		for c := range logic.All[logic.Compare](logic.And(t.formulas)) {
			left, isAttr := c.Left.(logic.Attr)
			right, isAlsoAttr := c.Right.(logic.Attr)
			if isAttr && logic.Is[logic.Text](c.Right) {
				t.guessed[left.Name] = schema.Text
			} else if isAttr && isAlsoAttr && t.guessed[left.Name]+t.guessed[right.Name] != "" {
				t.guessed[left.Name], t.guessed[right.Name] = schema.Text, schema.Text
			}
		}
	}
}

func (t *theory) termKind(term logic.Term) schema.Kind {
	a, _ := term.(logic.Attr)
	return cmp.Or(t.kindOf(term), t.guessed[a.Name], schema.Number)
}

func (t *theory) bound(v logic.Var) string {
	if v.IsNumber() {
		t.refuse("a number variable, whose range is the size of the universe", v)
	}
	if t.vars[v] == "" {
		t.vars[v] = t.variable(t.names.name(string(v)))
	}
	return t.vars[v]
}

func (t *theory) element(term logic.Term) string {
	if v, ok := term.(logic.Var); ok {
		return t.bound(v)
	}
	symbol := t.symbol("e", string(term.(logic.Text)))
	t.elements[symbol] = true
	return symbol
}

// call declares a symbol and applies it. A second arity of one name goes into the role.
func (t *theory) call(role, name string, result schema.Kind, args []logic.Term) string {
	symbol := t.symbol(role, name)
	if known, ok := t.declared[symbol]; ok && known.arity != len(args) {
		symbol = t.symbol(role+strconv.Itoa(len(args)), name)
	}
	t.declared[symbol] = declaration{symbol, len(args), result}
	return t.apply(symbol, lists.Map(args, t.element)...)
}

// operation applies one of the notation's formats.
func (t *theory) operation(name string, args ...any) string {
	return fmt.Sprintf(t.formats()[name], args...)
}

func (t *theory) formula(f logic.Formula) string {
	t.grow(1)
	switch f := f.(type) {
	case logic.Truth:
		return t.operation(f.String())
	case logic.Atom:
		if isPredicate(f) {
			return t.formula(t.asArithmetic(f))
		}
		return t.call("r", f.Relation, "", f.Args)
	case logic.Compare:
		return t.comparison(f)
	case logic.Missing:
		var needs []string
		t.value(f.Term, t.termKind(f.Term), &needs)
		return t.connect("!", t.connect("&", append(needs, t.operation("true"))...))
	case logic.HasWord:
		t.refuse("the words of a text", f)
	case logic.Not:
		return t.connect("!", t.formula(f.Body))
	case logic.And:
		return t.connect("&", lists.Map(f, t.formula)...)
	case logic.Or:
		return t.connect("|", lists.Map(f, t.formula)...)
	case logic.Implies:
		return t.connect("->", t.formula(f.If), t.formula(f.Then))
	case logic.Iff:
		return t.connect("<->", t.formula(f.Left), t.formula(f.Right))
	case logic.Exists:
		return t.quantify("exists", lists.Map(f.Vars, t.bound), t.formula(f.Body))
	case logic.Forall:
		return t.quantify("forall", lists.Map(f.Vars, t.bound), t.formula(f.Body))
	case logic.In, logic.Threshold, logic.ExistsSet, logic.ForallSet: // as below
	}
	return t.formula(t.withoutThreshold(f.(logic.Threshold)))
}

func (t *theory) withoutThreshold(f logic.Threshold) logic.Formula {
	const most = 100 // the formula grows with its square
	if f.N > most {
		t.refuse(fmt.Sprintf("a threshold above %d", most), f)
	}
	if atoms := f.Copies() * logic.Size(f.Body); t.atoms+atoms > 2*maxAtoms { // before they are made
		t.grow(atoms)
	}
	return f.WrittenOut()
}

func (t *theory) comparison(c logic.Compare) string {
	if comparesElements(c) {
		return t.operation(c.Op.String(), t.element(c.Left), t.element(c.Right))
	}
	kind, right := t.compared(c)
	if a, ok := c.Left.(logic.Attr); ok && kind == "" {
		kind = t.termKind(a)
	}
	op := c.Op.String()
	if kind == schema.Text && c.Op > logic.Ne {
		op = "text " + op
	}
	var needs []string
	test := t.operation(op, t.value(c.Left, kind, &needs), t.value(right, kind, &needs))
	if t.formats()[op] == "" {
		t.refuse("the order of texts", c)
	}
	if len(needs) == 0 {
		return test
	}
	return t.connect("&", append(needs, test)...)
}

// value returns a term of the given kind, and adds to needs what must hold for it not to be missing.
func (t *theory) value(term logic.Term, kind schema.Kind, needs *[]string) string {
	switch term := term.(type) {
	case logic.Number:
		t.hasNumbers = true
		return t.constant(term)
	case logic.Text:
		if kind == schema.Date {
			return t.value(logic.Int(dateCode(term)), kind, needs)
		}
		t.texts[t.text(string(term))] = true
		return t.text(string(term))
	case logic.Attr:
		if known := cmp.Or(t.kind(term), t.guessed[term.Name], kind); known != kind {
			abort.Errorf("%s is a %s, where a %s is expected", term, known, kind)
		}
		*needs = append(*needs, t.call("has", term.Name, "", term.Args))
		return t.call("a", term.Name, kind, term.Args)
	case logic.Arith:
		return t.computed(term, kind, needs)
	case logic.Count:
		if len(term.Vars) > 0 {
			t.refuse("a count that is not just compared with a whole number", term)
		}
		if t.formats()["indicator"] == "" {
			t.refuse("a truth value as a number", term)
		}
		return t.operation("indicator", t.formula(term.Body))
	case logic.Var:
		t.bound(term) // refuses a number variable
	case logic.DatePart:
		t.refuse("a part of a date", term)
	case logic.Sum, logic.Aggregate: // as below
	}
	t.refuse("a sum or another aggregate", term)
	return ""
}

func (t *theory) computed(a logic.Arith, kind schema.Kind, needs *[]string) string {
	leftKind, rightKind := t.operandKinds(a, kind)
	left, right := t.value(a.Left, leftKind, needs), t.value(a.Right, rightKind, needs)
	day := t.constant(logic.Int(microsecondsPerDay))
	switch {
	case a.Op >= logic.Mod:
		*needs = append(*needs, t.operation("!=", right, t.constant(logic.Int(0))))
	case leftKind == schema.Date && rightKind == schema.Date:
		return t.operation("/", t.operation(a.Op.String(), left, right), day)
	case leftKind == schema.Date:
		right = t.operation("*", right, day)
	case rightKind == schema.Date:
		left = t.operation("*", left, day)
	}
	return t.operation(a.Op.String(), left, right)
}

func (t *theory) sortedDeclarations() []declaration {
	return slices.SortedFunc(maps.Values(t.declared), func(a, b declaration) int { return cmp.Compare(a.name, b.name) })
}

func (t *theory) constant(n logic.Number) string {
	switch {
	case n.Sign() < 0:
		return t.operation("negative", t.constant(n.Neg()))
	case strings.Contains(n.String(), "."):
		return n.String()
	}
	return n.String() + ".0"
}

// ascii keeps a comment within the characters that provers accept.
func ascii(text string) string {
	return strings.Map(func(r rune) rune {
		if r > '~' {
			return '?'
		}
		return r
	}, text)
}
