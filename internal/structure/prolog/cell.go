package prolog

import (
	"strings"

	"github.com/cockroachdb/apd/v3"

	"folearn/structure"
)

// The functors of a list, which the prover holds as a chain of pairs.
const (
	pairName  = "[|]"
	emptyName = "[]"
)

// cell is a term as the prover holds it. Equal ground terms are one cell.
type cell struct {
	name  string
	args  []*cell
	bound *cell        // the value of a variable, if it has one
	value *apd.Decimal // of a number, once it has been needed
	index int32        // of a variable of a clause
	size  int32        // how many functors a ground term has; 0 for any other

	element structure.Element // valid if place is inStructure
	place   elementStatus
	kind    termKind // never list
}

// elementStatus says whether a ground term is an element.
type elementStatus uint8

const (
	notLookedUp elementStatus = iota
	inStructure
	admitted // it will be an element
	outside
)

func (c *cell) isGround() bool { return c.size > 0 }
func (c *cell) isPair() bool   { return len(c.args) == 2 && c.name == pairName }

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
		for _, arg := range c.args {
			t.args = append(t.args, arg.term())
		}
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

// ofName returns the term that the name of an element spells.
func (cs *cells) ofName(name string) *cell {
	c := cs.named[name]
	if c == nil {
		if t := parseName(name); len(t.args) > 0 {
			c = cs.ofTerm(t, nil)
		} else if c = (&cell{name: name, size: 1}); t.kind == number {
			c.kind = number
		}
		cs.named[name] = c
	}
	return c
}

func (cs *cells) ofElement(e structure.Element) *cell {
	c := cs.elements[e]
	if c == nil {
		c = cs.ofName(cs.s.Name(e))
		cs.elements[e], c.element, c.place = c, e, inStructure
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
	args := make([]*cell, len(t.args))
	for i, arg := range t.args {
		args[i] = cs.ofTerm(arg, names)
	}
	if t.kind == list {
		args = append(args, cs.ofName(emptyName))
	} else if t.name != pairName {
		return cs.compound(t.name, args)
	}
	chain := args[len(args)-1]
	for i := len(args) - 2; i >= 0; i-- {
		chain = cs.compound(pairName, []*cell{args[i], chain})
	}
	return chain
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

// parseName returns the term that an element's name stands for: a number, a
// list or compound if the name is how one is written, and otherwise an atom.
func parseName(name string) *term {
	if isNumeral([]byte(name)) {
		return &term{kind: number, name: name}
	}
	if strings.ContainsAny(name, "(["+infixes) {
		if t := parseText(name); t != nil && t.isGround() && t.kind != number && t.elementName() == name {
			return t
		}
	}
	return &term{name: name}
}

// parseText reads back what term.String wrote. It returns nil for what is no term.
func parseText(text string) *term {
	p := parser{lexer: &lexer{text: []byte(text + " .")}, ops: fixedOperators()}
	if t := p.clause(); p.err == nil {
		return t
	}
	return nil
}

// variables are the names of a clause's variables, by number.
type variables []string

func (names *variables) index(name string) int {
	for i, known := range *names {
		if known == name && name != "_" {
			return i
		}
	}
	*names = append(*names, name)
	return len(*names) - 1
}
