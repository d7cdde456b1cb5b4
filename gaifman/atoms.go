package gaifman

import (
	"math/bits"
	"slices"

	"folearn/internal/logic/forms"
	"folearn/logic"
	"folearn/structure"
)

// MaxValues is the most values that an attribute may have to serve as an atom.
const MaxValues = 32

// IsAtomic reports whether types see the values of a. They do if there are at
// most MaxValues, unless they are numbers of which none repeats: those merely
// name their elements.
func IsAtomic(a *structure.Attribute) bool {
	return a.Distinct() <= MaxValues && (a.Kind() != structure.Number || a.Distinct() < a.Len())
}

// An atom is a list of words: its symbol, the index of its relation or
// attribute, two words of a value's code, and its arguments. An argument is a
// position in the tuple or, after the flag constant, a hub that was cut out.
type atom []uint32

const (
	equalitySymbol uint32 = iota
	relationSymbol
	valueSymbol
	adjacencySymbol // stands in for a wide fact where hubs are cut out

	constant = 1 << 31
)

func (a atom) symbol() uint32 { return a[0] }
func (a atom) args() []uint32 { return a[4:] }

// positions returns the set of positions that a mentions.
func (a atom) positions() (mask uint32) {
	for _, arg := range a.args() {
		if arg&constant == 0 {
			mask |= 1 << arg
		}
	}
	return mask
}

func (t *Typer) atom(symbol uint32, index int, code int64, args ...uint32) uint32 {
	t.atomKey = append(append(t.atomKey[:0], symbol, uint32(index), uint32(code), uint32(code>>32)), args...)
	return t.atoms.ID(t.atomKey)
}

func (t *Typer) atomAt(id uint32) atom { return t.atoms.At(id) }

// moveAtom returns the atom with each position changed by move.
func (t *Typer) moveAtom(id uint32, move func(position uint32) uint32) uint32 {
	t.atomKey = append(t.atomKey[:0], t.atoms.At(id)...)
	args := atom(t.atomKey).args()
	for i, arg := range args {
		if arg&constant == 0 {
			args[i] = move(arg)
		}
	}
	return t.atoms.ID(t.atomKey)
}

// appendFact appends the atoms that state a fact and its values.
func (t *Typer) appendFact(atoms []uint32, fact structure.Incidence, args []uint32) []uint32 {
	atoms = append(atoms, t.atom(relationSymbol, fact.Relation.Index(), 0, args...))
	for _, index := range t.factValues[fact.Relation.Index()] {
		if code, ok := t.s.Attributes()[index].FactCode(fact.Fact); ok {
			atoms = append(atoms, t.atom(valueSymbol, index, code, args...))
		}
	}
	return atoms
}

// atomic returns the type of rank 0 that consists of the atoms.
func (t *Typer) atomic(atoms ...uint32) Type {
	t.key = append(append(t.key[:0], 0), atoms...)
	slices.Sort(t.key[1:])
	return t.intern(t.key[:1+len(slices.Compact(t.key[1:]))])
}

func (t *Typer) atomsOf(atomic Type) []uint32 { return t.words(atomic)[1:] }

// union returns the type of rank 0 with the atoms of both a and b.
func (t *Typer) union(a, b Type) Type {
	if result, ok := t.unions.get(a, uint32(b)); ok {
		return result
	}
	return t.unions.put(a, uint32(b), t.atomic(slices.Concat(t.atomsOf(a), t.atomsOf(b))...))
}

// spread moves position i of a type of rank 0 to the ith member of mask.
func (t *Typer) spread(a Type, mask uint32) Type {
	if result, ok := t.spreads.get(a, mask); ok {
		return result
	}
	atoms := slices.Clone(t.atomsOf(a))
	for i, id := range atoms {
		atoms[i] = t.moveAtom(id, func(position uint32) uint32 {
			rest := mask
			for range position {
				rest &= rest - 1
			}
			return uint32(bits.TrailingZeros32(rest))
		})
	}
	return t.spreads.put(a, mask, t.atomic(atoms...))
}

// atomFormula writes an atom with terms in place of its positions.
func (t *Typer) atomFormula(id uint32, terms []logic.Term) logic.Formula {
	a := t.atomAt(id)
	args := make([]logic.Term, len(a.args()))
	for i, position := range a.args() {
		args[i] = terms[position]
	}
	switch a.symbol() {
	case equalitySymbol:
		return logic.Compare{Op: logic.Eq, Left: args[0], Right: args[1]}
	case relationSymbol:
		return logic.Atom{Relation: t.s.Relations()[a[1]].Name(), Args: args}
	}
	attribute := t.s.Attributes()[a[1]]
	value := forms.Value(attribute, int64(a[2])|int64(a[3])<<32)
	return logic.Compare{Op: logic.Eq, Left: logic.Attr{Name: attribute.Name(), Args: args}, Right: value}
}
