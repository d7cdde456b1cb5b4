package recursion

import (
	"cmp"
	"slices"

	"folearn/logic"
	"folearn/structure"
)

// A row gives values to the variables of a clause, which are its columns.
type row = []structure.Element

// argument is a column, or one of these.
type argument struct {
	column  int
	element structure.Element // if the column is fixed
}

const (
	free  = -1 // a join makes it a new column, and a test lets it be anything
	fixed = -2
)

// literal is a fact, an equality or a comparison of an attribute. It holds no
// state, so clauses may share it.
type literal struct {
	relation *structure.Relation
	place    int  // of the relation's first position
	isSelf   bool // the relation stands in for the one being defined

	attribute *structure.Attribute
	op        logic.Op
	code      int64 // what the attribute is compared with, if there is one argument

	args      []argument
	isNegated bool
}

// price is the length of the literal, in atoms. A negation, a constant or a new variable costs a little more.
func (l *literal) price() float64 {
	price := 1.0
	if l.isNegated {
		price += 0.25
	}
	if l.attribute != nil || slices.ContainsFunc(l.args, func(a argument) bool { return a.column == fixed }) {
		price += 0.25
	}
	if l.freeCount() > 0 {
		price += 0.05
	}
	return price
}

func (l *literal) freeCount() (n int) {
	for _, a := range l.args {
		if a.column == free {
			n++
		}
	}
	return n
}

// columns returns a bit for each column that the literal reads.
func (l *literal) columns() (set uint64) {
	for _, a := range l.args {
		if a.column >= 0 {
			set |= 1 << a.column
		}
	}
	return set
}

func (l *literal) negation() *literal {
	negated := *l
	negated.isNegated = true
	return &negated
}

func (a argument) in(r row) structure.Element {
	if a.column == fixed {
		return a.element
	}
	return r[a.column]
}

// candidates returns a short list that has all facts that agree with the row.
func (l *literal) candidates(r row) (facts structure.Facts) {
	isFirst := true
	for position, a := range l.args {
		if a.column == free {
			continue
		}
		if at := l.relation.At(position, a.in(r)); isFirst || at.Len() < facts.Len() {
			facts, isFirst = at, false
		}
		if facts.Len() <= 2 {
			break
		}
	}
	return facts
}

func (l *literal) agrees(fact, r row) bool {
	for position, a := range l.args {
		if a.column != free && fact[position] != a.in(r) {
			return false
		}
	}
	return true
}

// extend appends to r the elements of a fact at the free arguments.
func (l *literal) extend(r, fact row) row {
	for position, a := range l.args {
		if a.column == free {
			r = append(r, fact[position])
		}
	}
	return r
}

// holds runs the literal as a test.
func (l *literal) holds(r row, w *work) bool {
	w.spend(1)
	switch {
	case l.relation != nil:
		return l.hasFact(r, w) != l.isNegated
	case l.attribute == nil:
		return (l.args[0].in(r) == l.args[1].in(r)) != l.isNegated
	}
	left, ok := l.attribute.Code(l.args[0].in(r))
	right := l.code
	if ok && len(l.args) == 2 {
		right, ok = l.attribute.Code(l.args[1].in(r))
	}
	return (ok && l.op.Holds(cmp.Compare(left, right))) != l.isNegated
}

func (l *literal) hasFact(r row, w *work) bool {
	const fewFacts = 8
	facts := l.candidates(r)
	if facts.Len() > fewFacts && l.freeCount() == 0 {
		var room [maxArity]structure.Element
		tuple := room[:0]
		for _, a := range l.args {
			tuple = append(tuple, a.in(r))
		}
		w.spend(3)
		return l.relation.Holds(tuple)
	}
	for i := range facts.Len() {
		w.spend(1)
		if l.agrees(l.relation.Tuple(facts.Get(i)), r) {
			return true
		}
	}
	return false
}
