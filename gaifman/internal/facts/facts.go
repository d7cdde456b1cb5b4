// Package facts lists what atomic formulas can say about several structures,
// in one vocabulary, so that their tuples can be compared.
package facts

import (
	"cmp"
	"fmt"
	"slices"

	"folearn/gaifman"
	"folearn/internal/logic/forms"
	"folearn/internal/numbering"
	"folearn/logic"
	"folearn/structure"
)

// Symbol is a relation, or an attribute together with one of its values.
type Symbol struct {
	Name  string
	Value logic.Term // nil for a relation
}

// Of returns the atomic formula with these arguments.
func (s Symbol) Of(args []logic.Term) logic.Formula {
	if s.Value == nil {
		return logic.Atom{Relation: s.Name, Args: args}
	}
	return logic.Compare{Op: logic.Eq, Left: logic.Attr{Name: s.Name, Args: args}, Right: s.Value}
}

// Fact says that a symbol, given by its number, holds of some elements.
type Fact struct {
	Symbol uint32
	Args   []structure.Element
}

// Compare orders facts by symbol, and then by arguments.
func Compare(a, b Fact) int {
	if a.Symbol != b.Symbol {
		return cmp.Compare(a.Symbol, b.Symbol)
	}
	return slices.Compare(a.Args, b.Args)
}

// Vocabulary numbers the symbols of some structures as it meets them.
type Vocabulary struct {
	Symbols numbering.Values[Symbol]
	leftOut []string // the attributes that have too many values to be atoms
}

// NewVocabulary returns the vocabulary of the structures.
func NewVocabulary(all ...*structure.Structure) *Vocabulary {
	v := &Vocabulary{}
	for _, s := range all {
		for _, a := range s.Attributes() {
			if a.Len() > 0 && !gaifman.IsAtomic(a) && !slices.Contains(v.leftOut, a.Name()) {
				v.leftOut = append(v.leftOut, a.Name())
			}
		}
	}
	return v
}

// Notes says which attributes are left out, one sentence each.
func (v *Vocabulary) Notes() (notes []string) {
	for _, name := range v.leftOut {
		notes = append(notes, "The attribute "+name+" is left out: its values are too many, or only name their elements.")
	}
	return notes
}

func (v *Vocabulary) fact(s Symbol, args []structure.Element) Fact {
	return Fact{uint32(v.Symbols.ID(s)), args}
}

// At returns the facts in which e occurs.
func (v *Vocabulary) At(s *structure.Structure, e structure.Element) (all []Fact) {
	for _, a := range s.Attributes() {
		if a.Relation() == nil && !slices.Contains(v.leftOut, a.Name()) {
			if code, ok := a.Code(e); ok {
				all = append(all, v.fact(Symbol{a.Name(), forms.Value(a, code)}, []structure.Element{e}))
			}
		}
	}
	for _, at := range s.Incident(e, nil) {
		args := at.Relation.Tuple(at.Fact)
		all = append(all, v.fact(Symbol{Name: at.Relation.Name()}, args))
		for _, a := range at.Relation.Weights() {
			if code, ok := a.FactCode(at.Fact); ok && !slices.Contains(v.leftOut, a.Name()) {
				all = append(all, v.fact(Symbol{a.Name(), forms.Value(a, code)}, args))
			}
		}
	}
	return all
}

// Nullary returns the facts that have no arguments.
func (v *Vocabulary) Nullary(s *structure.Structure) (all []Fact) {
	for _, r := range s.Relations() {
		if r.Arity() == 0 && r.Len() > 0 {
			all = append(all, v.fact(Symbol{Name: r.Name()}, nil))
		}
	}
	return all
}

// Align returns s with those relations and attributes of the others that it
// lacks, empty, so that one formula can be evaluated on all.
func Align(s *structure.Structure, others []*structure.Structure) (*structure.Structure, error) {
	b := s.Extend()
	for _, other := range others {
		for _, r := range other.Relations() {
			if s.Relation(r.Name(), r.Arity()) == nil {
				b.Relation(r.Name(), r.Arity())
			}
		}
		for _, a := range other.Attributes() {
			switch own, r := s.Attribute(a.Name()), a.Relation(); {
			case own == nil && r == nil:
				b.Attribute(a.Name(), a.Kind())
			case own == nil:
				b.Relation(r.Name(), r.Arity()).Weight(a.Name(), a.Kind())
			case own.Kind() != a.Kind() || own.Arity() != a.Arity():
				return nil, fmt.Errorf("the attribute %s differs in kind between the structures: %v of %d, and %v of %d arguments",
					a.Name(), own.Kind(), own.Arity(), a.Kind(), a.Arity())
			}
		}
	}
	return b.Build()
}
