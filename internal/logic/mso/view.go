package mso

// The types of examples, composed from those of the pieces around them.

import (
	"context"
	"slices"

	"folearn/internal/lists"
	"folearn/internal/logic/abort"
	"folearn/structure"
)

// parameterPlace is where a parameter is: at an element, or somewhere in a piece.
type parameterPlace struct {
	element int // in the piece, if there is one
	within  piece
	isOpen  bool // within is set
	depth   int  // of within in the hierarchy
}

// view is the document at one rank, with the parameters at some places. A piece in which one of them
// may be anywhere is replaced by a single element that has every link. Whatever the piece holds,
// the true types then follow from these, so these tell apart at least as much.
type view struct {
	*Typer
	rank   int
	params []parameterPlace
	// marked holds, for pieces without a parameter, what inside has returned.
	marked map[piece][]Type
}

// slots returns the parameters that are open in p itself, those that are at its node, and whether any is in it.
func (v *view) slots(p piece) (open, settled slotSet, hasParam bool) {
	for i, s := range v.params {
		if s.isOpen && s.within == p {
			open |= 1 << (firstParam + i)
		} else if !s.isOpen && p.kind == nodePiece && s.element == p.at {
			settled |= 1 << (firstParam + i)
		}
		hasParam = hasParam || v.pieces.contains(p, s.element)
	}
	return open, settled, hasParam
}

// typeOf returns the type of a piece without a mark for the example.
func (v *view) typeOf(p piece) Type {
	open, settled, hasParam := v.slots(p)
	if known, ok := v.plain[rankedPiece{p, v.rank}]; ok && !hasParam {
		return known
	}
	var t Type
	_, isFilled := v.pieces.member(p)
	switch {
	case !isFilled:
		t = v.empty(v.rank, 0)
	case open != 0:
		t = v.element(v.rank, newMark(maxTypeClasses, allLinks, allLinks), 0, open)
	case p.kind == nodePiece:
		t = v.withBeside(p, settled, v.besideType(p))
	case p.kind == blockPiece && !hasParam && v.stored.has(p):
		t = v.at(v.rank, v.stored.load(&v.algebra, p))
	case p.kind == blockPiece && !hasParam && p.size <= censusChunk:
		t = v.scan(v.rank, v.classesOf(p.at, p.at+p.size))
	default:
		t = v.empty(v.rank, allLinks)
		for _, part := range v.pieces.parts(p) {
			t = v.join(intoHole, v.typeOf(part), t)
		}
	}
	if !hasParam {
		v.plain[rankedPiece{p, v.rank}] = t
	}
	return t
}

// besideType returns the type of the subtree at the other side of a node of a tree.
func (v *view) besideType(p piece) Type {
	if subtree, ok := v.pieces.beside(p); ok {
		return v.typeOf(subtree)
	}
	return 0
}

func (v *view) withBeside(p piece, slots slotSet, beside Type) Type {
	node := v.node(v.rank, v.classesOf(p.at, p.at+1)[0], p.size, slots)
	if !v.document.IsTree() {
		return node
	}
	return v.join([]joining{asSiblings, asChildren}[p.size], node, beside)
}

// unknown is the type of an example in a piece where a parameter is open.
const unknown = ^Type(0)

// types returns the type of each of the elements, which are distinct and ascending.
func (v *view) types(elements []int) []Type {
	return v.typesBetween(v.empty(v.rank, 0), v.pieces.whole(), elements)
}

// typesBetween returns the type of p with an empty piece on both sides, for the example at each of its elements.
func (v *view) typesBetween(empty Type, p piece, elements []int) []Type {
	types := make([]Type, len(elements))
	v.descend(p, empty, empty, elements, func(element int, t Type) {
		at, _ := slices.BinarySearch(elements, element)
		types[at] = t
	})
	return types
}

// descend yields the type of p between outer and inner, for the example at each of its elements.
// The parts around an example are joined first, since those are shared and have fewer marks.
func (v *view) descend(p piece, outer, inner Type, elements []int, yield func(element int, t Type)) {
	open, settled, hasParam := v.slots(p)
	switch {
	case len(elements) == 0:
	case open != 0:
		for _, e := range elements {
			yield(e, unknown)
		}
	case p.kind == nodePiece:
		if elements[0] == p.at {
			yield(p.at, v.between(outer, v.withBeside(p, settled|1<<exampleSlot, v.besideType(p)), inner))
			elements = elements[1:]
		}
		subtree, _ := v.pieces.beside(p)
		for i, t := range v.inside(subtree, elements) {
			if t != unknown {
				t = v.between(outer, v.withBeside(p, settled, t), inner)
			}
			yield(elements[i], t)
		}
	default:
		parts := v.pieces.parts(p)
		outers := make([]Type, len(parts))
		for i := len(parts) - 1; i >= 0; i-- {
			outers[i] = outer
			if i > 0 {
				outer = v.join(intoHole, outer, v.typeOf(parts[i]))
			}
		}
		for i, part := range parts {
			own := lists.Filter(elements, func(e int) bool { return v.pieces.contains(part, e) })
			if _, _, has := v.slots(part); has || !hasParam {
				v.descend(part, outers[i], inner, own, yield)
			} else {
				for k, t := range v.inside(part, own) {
					yield(own[k], v.between(outers[i], t, inner))
				}
			}
			if i+1 < len(parts) {
				inner = v.join(intoHole, v.typeOf(part), inner)
			}
		}
	}
}

// inside returns the type of p alone, for the example at each of its elements.
func (v *view) inside(p piece, elements []int) []Type {
	if len(elements) == 0 {
		return nil
	}
	_, _, hasParam := v.slots(p)
	if known, ok := v.marked[p]; ok && !hasParam {
		return known
	}
	types := v.typesBetween(v.empty(v.rank, allLinks), p, elements)
	if !hasParam {
		v.marked[p] = types
	}
	return types
}

// Types returns the type at a rank of each element, followed by the parameters. Two elements have
// one type just if no formula of that rank tells them apart.
func (t *Typer) Types(ctx context.Context, rank int, elements, params []structure.Element) (types []Type, err error) {
	defer abort.Catch(&err)
	t.ctx = ctx
	v := &view{Typer: t, rank: rank, marked: map[piece][]Type{}}
	v.params = lists.Map(params, func(e structure.Element) parameterPlace { return parameterPlace{element: int(e)} })
	sorted := distinct(elements)
	found := v.types(sorted)
	return lists.Map(elements, func(e structure.Element) Type {
		at, _ := slices.BinarySearch(sorted, int(e))
		return found[at]
	}), t.document.Structure().Err()
}
