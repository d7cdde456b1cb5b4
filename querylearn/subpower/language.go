package subpower

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"folearn/internal/lists"
	"folearn/structure"
)

// A Relation is a named set of tuples, sorted and distinct.
type Relation struct {
	Name   string
	Arity  int
	Tuples []Tuple
}

// A Language is a set of relations on the elements below Size.
type Language struct {
	Size      int
	Relations []Relation
	// Names is empty, or holds the name of each element.
	Names []string
}

// LanguageOf returns the relations of a structure. Attributes play no part.
// Elements keep the order of their names, shorter names first, so that 0, 1, 2
// stand for themselves.
func LanguageOf(s *structure.Structure) (*Language, error) {
	if s.Size() < 1 || s.Size() > maxDomain {
		return nil, fmt.Errorf("a constraint language has 1 to %d elements, and this has %d", maxDomain, s.Size())
	}
	l := &Language{Size: s.Size()}
	for e := range s.Size() {
		l.Names = append(l.Names, s.Name(structure.Element(e)))
	}
	slices.SortFunc(l.Names, func(a, b string) int { return cmp.Or(len(a)-len(b), cmp.Compare(a, b)) })
	number := func(e structure.Element) uint8 { return uint8(slices.Index(l.Names, s.Name(e))) }
	for _, r := range s.Relations() {
		tuples := make([]Tuple, r.Len())
		for f := range tuples {
			tuples[f] = lists.Map(r.Tuple(structure.Fact(f)), number)
		}
		l.Relations = append(l.Relations, Relation{r.Name(), r.Arity(), distinct(tuples)})
	}
	return l, nil
}

// A trie holds the tuples of a relation: the child of a node under a value is
// at node+value. Node 0 stands for every prefix that no tuple has.
type trie []int32

func (r Relation) trie(size int) trie {
	t := make(trie, 2*size)
	for _, tuple := range r.Tuples {
		node := size
		for _, a := range tuple {
			if t[node+int(a)] == 0 {
				t[node+int(a)] = int32(len(t))
				t = append(t, make(trie, size)...)
			}
			node = int(t[node+int(a)])
		}
	}
	return t
}

// violations visits the choices of rows that op maps out of the relation, as
// the entries of its table that they read, until visit returns false.
func (r Relation) violations(ctx context.Context, op Operation, visit func(entries []int) bool) error {
	all, ok := tableSize(op.Size, r.Arity)
	if isFull := ok && all == len(r.Tuples); isFull || len(r.Tuples) == 0 {
		return nil
	}
	members := r.trie(op.Size)
	bases, entries := make([]int, r.Arity), make([]int, r.Arity)
	chosen := make([]int, op.Arity-1)
	for more := true; more; more = advance(chosen, len(r.Tuples)) {
		if err := ctx.Err(); err != nil {
			return err
		}
		clear(bases)
		for _, row := range chosen {
			for i, a := range r.Tuples[row] {
				bases[i] = (bases[i] + int(a)) * op.Size
			}
		}
		for _, last := range r.Tuples {
			node := op.Size
			for i, a := range last {
				entries[i] = bases[i] + int(a)
				node = int(members[node+int(op.Table[entries[i]])])
			}
			if node == 0 && !visit(entries) {
				return nil
			}
		}
	}
	return nil
}

// PreservedBy returns an error that names a relation which op does not preserve.
func (l *Language) PreservedBy(ctx context.Context, op Operation) error {
	if op.Size != l.Size {
		return fmt.Errorf("the operation is on %d elements, but the relations are on %d", op.Size, l.Size)
	}
	for _, r := range l.Relations {
		var image Tuple
		err := r.violations(ctx, op, func(entries []int) bool {
			image = project(nil, op.Table, entries)
			return false
		})
		if err != nil {
			return err
		}
		if image != nil {
			return fmt.Errorf("the operation does not preserve %s: from its tuples it makes %v", r.Name, image)
		}
	}
	return nil
}
