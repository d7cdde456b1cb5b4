package mso

import (
	"context"
	"fmt"
	"slices"

	"folearn/internal/lists"
	"folearn/internal/logic/abort"
	"folearn/internal/logic/forms"
	"folearn/internal/numbering"
	"folearn/internal/structure/document"
	"folearn/logic"
	"folearn/structure"
)

// Typer computes the MSO types of the elements of a string or tree, up to [MaxTypeRank]. Its atoms
// are the order, succ or child and next, the unary relations, and the values of some attributes.
// It is not safe for concurrent use.
type Typer struct {
	algebra
	document *document.Document
	label    Labeller
	names    []string            // of the attributes and unary relations that are atoms
	atoms    []logic.Formula     // about labelVar
	samples  []structure.Element // one of each class
	classes  []byte              // of all elements, or nil if the class is the code of the letter
	heads    []bool              // by class
	pieces   hierarchy
	stored   *storedTypes // or nil
	plain    map[rankedPiece]Type
	scanner  scanner
}

type rankedPiece struct {
	piece
	rank int
}

// hierarchy cuts a document into ever smaller pieces, to a depth that is about logarithmic.
type hierarchy interface {
	whole() piece
	// parts splits a piece other than a node, from the inside out.
	parts(p piece) []piece
	beside(p piece) (piece, bool)
	contains(p piece, element int) bool
	// member returns an element of p, if it has any.
	member(p piece) (int, bool)
}

// NewTyper returns a Typer whose atoms include the values of the attributes for which isAtom holds.
// It takes linear time, or constant time on a string that has a census (see [AddCensus]).
func NewTyper(
	ctx context.Context, s *structure.Structure, isAtom func(*structure.Attribute) bool, label Labeller,
) (t *Typer, err error) {
	defer abort.Catch(&err)
	t = &Typer{algebra: algebra{ctx: ctx}, document: document.Of(s), label: label, plain: map[rankedPiece]Type{}}
	if t.document == nil {
		return nil, ErrNoDocument
	}
	t.listAtoms(isAtom)
	t.classify()
	t.pieces = stretches(s.Size())
	if t.document.IsTree() {
		shapeOnly := newMonoid(&table{states: 1, rights: 1, classes: 1, variables: 1, moves: make([]state, 2)}, 0)
		records := layOutTree(ctx, shapeOnly, t.document.Shape(), make([]byte, s.Size()))
		t.pieces = treeLayout{words{data: appendWords(nil, records...)}, 0, s.Size()}
	}
	return t, ctx.Err()
}

func (t *Typer) listAtoms(isAtom func(*structure.Attribute) bool) {
	s, x := t.document.Structure(), logic.Terms(labelVar)
	for _, r := range s.Relations() {
		_, isAxis := axisOf(t.document, logic.Atom{Relation: r.Name(), Args: make([]logic.Term, r.Arity())})
		if r.Arity() == 1 {
			t.names = append(t.names, r.Name())
			t.atoms = append(t.atoms, logic.Atom{Relation: r.Name(), Args: x})
		} else if r.Arity() > 1 && !isAxis {
			abort.If(fmt.Errorf("%s relates %d elements, and a label in MSO is about one", r.Name(), r.Arity()))
		}
	}
	for _, a := range s.Attributes() {
		if a.Relation() != nil || !isAtom(a) {
			continue
		}
		if a.Distinct() > maxTypeClasses {
			abort.If(errTooManyClasses)
		}
		t.names = append(t.names, a.Name())
		for _, code := range codesOf(a) {
			t.atoms = append(t.atoms, forms.Has(a.Name(), labelVar, logic.Eq, forms.Value(a, code)))
		}
	}
}

func codesOf(a *structure.Attribute) []int64 {
	var codes numbering.Values[int64]
	if a.Kind() == structure.Text {
		for code := range int64(a.Distinct()) {
			codes.ID(code)
		}
	} else {
		for _, code := range a.All() {
			codes.ID(code)
		}
	}
	return codes.All
}

var errTooManyClasses = fmt.Errorf("%w: it has more than %d combinations of labels", ErrTooManyTypes, maxTypeClasses)

// classify finds an element of each class. On a plain string it reads no more than that takes.
func (t *Typer) classify() {
	s := t.document.Structure()
	if t.document.Kind() == document.String && slices.Equal(t.names, []string{document.Letter}) {
		t.heads = make([]bool, len(t.atoms))
		t.stored = openStoredTypes(s, len(t.atoms))
	} else {
		a := classify(t.ctx, t.document, t.atoms, t.label, maxTypeClasses, errTooManyClasses)
		t.classes = a.of
		t.heads = lists.Map(a.classes, func(c class) bool { return c.isHead })
	}
	if t.stored != nil {
		t.samples = t.stored.samples()
		return
	}
	count := len(t.heads)
	t.samples = make([]structure.Element, count)
	seen := make([]bool, count)
	for from := 0; from < s.Size() && slices.Contains(seen, false); from += censusChunk {
		for i, class := range t.classesOf(from, min(s.Size(), from+censusChunk)) {
			if !seen[class] {
				seen[class], t.samples[class] = true, structure.Element(from+i)
			}
		}
	}
}

// classesOf returns the classes of a range of elements, which are valid until the next call.
func (t *Typer) classesOf(from, to int) []byte {
	if t.classes != nil {
		return t.classes[from:to]
	}
	letter := t.document.Structure().Attribute(document.Letter)
	buffer := slices.Grow(t.scanner.classes[:0], to-from)[:to-from]
	for i := range buffer {
		code, _ := letter.Code(structure.Element(from + i))
		buffer[i] = byte(code)
	}
	t.scanner.classes = buffer
	return buffer
}

// node returns the type of one element with a hole at one side, without what is at the other.
func (t *Typer) node(rank int, class byte, hole side, slots slotSet) Type {
	entries, exits, pass := allLinks, orderLink|childLink, orderLink
	switch {
	case t.heads[class]:
		entries, pass = 0, 0
	case !t.document.IsTree():
		entries = orderLink | childLink
	case hole == 1:
		exits, pass = nextLink, orderLink|childLink
	}
	return t.element(rank, newMark(int(class), entries, exits), pass, slots)
}
