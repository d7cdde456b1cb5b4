package prolog

import (
	"slices"

	"github.com/cockroachdb/apd/v3"

	"folearn/internal/lists"
	"folearn/structure"
)

// The functors of a list, which the prover holds as a chain of pairs.
const (
	pairName  = "[|]"
	emptyName = "[]"
)

// cell is a term as the prover holds it. Equal ground terms are one cell.
type cell struct {
	name     string
	args     []*cell
	bound    *cell        // the value of a variable, if it has one
	value    *apd.Decimal // of a number, once it has been needed
	function function     // of an arithmetic expression, likewise
	index    int32        // of a variable of a clause
	size     int32        // how many functors a ground term has; 0 for any other

	element structure.Element // valid if status is inStructure
	status  elementStatus
	kind    termKind // never list
	isFloat bool     // set with value
}

// elementStatus says whether a ground term is an element.
type elementStatus uint8

const (
	notLookedUp elementStatus = iota
	inStructure
	admitted // it will be an element
	outside  // it is none
)

func (c *cell) isGround() bool { return c.size > 0 }
func (c *cell) isPair() bool   { return len(c.args) == 2 && c.name == pairName }

func (c *cell) signature() signature { return signature{c.name, len(c.args)} }

// quantity returns the value of a number, and no value for any other term.
func (c *cell) quantity() quantity {
	if c.kind == number && c.value == nil {
		q := ofNumeral(c.name)
		c.value, c.isFloat = q.Decimal, q.isFloat
	}
	return quantity{c.value, c.isFloat}
}

// deref follows the values of variables.
func (c *cell) deref() *cell {
	for c.bound != nil {
		c = c.bound
	}
	return c
}

// term converts a ground cell.
func (c *cell) term() *term {
	t := &term{kind: c.kind, name: c.name}
	for ; c.isPair(); c = c.args[1] {
		t.args = append(t.args, c.args[0].term())
	}
	switch {
	case c.name == emptyName && len(c.args) == 0:
		t.kind, t.name = list, ""
	case t.args != nil:
		t.args = append(t.args, c.term())
	default:
		t.args = lists.Map(c.args, (*cell).term)
	}
	return t
}

// cells makes the cells of ground terms, and knows which are elements of s.
type cells struct {
	s         *structure.Structure
	named     map[string]*cell
	compounds map[compoundKey]*cell
	elements  map[structure.Element]*cell
}

// compoundKey identifies a ground compound. With more than two arguments,
// rest stands for all after the first.
type compoundKey struct {
	name        string
	arity       int
	first, rest *cell
}

func newCells(s *structure.Structure) cells {
	return cells{s, map[string]*cell{}, map[compoundKey]*cell{}, map[structure.Element]*cell{}}
}

// ofName returns the term that the name of an element spells. The parts of a term are elements
// too, so where they are not, the name is that of a quoted atom such as 'non-smoker'.
func (cs *cells) ofName(name string) *cell {
	if c := cs.named[name]; c != nil {
		return c
	}
	isAbsent := func(part *term) bool {
		_, ok := cs.s.Lookup(part.elementName())
		return !ok
	}
	t, c := parseName(name), &cell{name: name, size: 1}
	if t.kind == number {
		c.kind = number
	} else if len(t.args) > 0 && !slices.ContainsFunc(t.args, isAbsent) {
		c = cs.ofTerm(t, nil)
	}
	cs.named[name] = c
	return c
}

func (cs *cells) ofElement(e structure.Element) *cell {
	c := cs.elements[e]
	if c == nil {
		c = cs.ofName(cs.s.Name(e))
		cs.elements[e], c.element, c.status = c, e, inStructure
	}
	return c
}

// ofTerm converts t, and numbers its variables by their places in names.
func (cs *cells) ofTerm(t *term, names *variables) *cell {
	if t.kind == variable {
		return &cell{kind: variable, index: int32(names.index(t.name))}
	}
	if len(t.args) == 0 {
		return cs.ofName(t.elementName())
	}
	args := cs.ofTerms(t.args, names)
	if t.kind == list {
		args = append(args, cs.ofName(emptyName))
	} else if t.name != pairName {
		return cs.compound(t.name, args)
	}
	chain := args[len(args)-1]
	for _, item := range slices.Backward(args[:len(args)-1]) {
		chain = cs.compound(pairName, []*cell{item, chain})
	}
	return chain
}

func (cs *cells) ofTerms(terms []*term, names *variables) []*cell {
	return lists.Map(terms, func(t *term) *cell { return cs.ofTerm(t, names) })
}

// compound returns the term with those arguments, and may keep them.
func (cs *cells) compound(name string, args []*cell) *cell {
	const huge = 1 << 30
	size := 1
	for _, arg := range args {
		if !arg.isGround() {
			return &cell{name: name, args: args}
		}
		size = min(size+int(arg.size), huge)
	}
	key := compoundKey{name: name, arity: len(args), first: args[0], rest: args[len(args)-1]}
	if len(args) > 2 {
		key.rest = cs.compound(name, args[1:])
	}
	c := cs.compounds[key]
	if c == nil {
		c = &cell{name: name, args: args, size: int32(size)}
		cs.compounds[key] = c
	}
	return c
}

// variables are the names of a clause's variables, by number.
type variables []string

// index returns the number of a variable. Each _ gets a new one.
func (names *variables) index(name string) int {
	if i := slices.Index(*names, name); i >= 0 && name != "_" {
		return i
	}
	*names = append(*names, name)
	return len(*names) - 1
}
