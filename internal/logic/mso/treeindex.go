package mso

import (
	"context"
	"slices"

	"folearn/internal/structure/document"
)

// treeLayout holds a record for each node of the binary tree of first children
// and next siblings, whose preorder is document order. Each node has one jump
// to an ancestor, of a length that follows the skew-binary numbers (Myers), so
// any path upwards is O(log n) jumps, however deep the tree is. A subtree is
// its heavy path, whose side trees have at most half its nodes.
type treeLayout struct {
	words
	start, size int
}

// The words of a record.
const (
	upField      = iota // the parent in the binary tree
	jumpField           // a further ancestor
	depthField          // in the binary tree
	acrossField         // the profile of the path from above the node to its jump
	subtreeField        // the profile of its subtree, times 256, plus its class
	rightField          // where the left subtree ends and the right one starts
	endField            // where the right subtree ends
	bottomField         // the leaf of its heavy path
	recordWords
)

func layOutTree(ctx context.Context, m *monoid, shape document.Shape, classes []byte) []uint32 {
	n := len(classes)
	records := make([]uint32, (n+1)*recordWords) // the last stands for no node
	record := func(v int) []uint32 { return records[v*recordWords:][:recordWords] }
	record(n)[subtreeField] = m.emptyTree << 8
	for v := n - 1; v >= 0; v-- {
		poll(ctx, v)
		left, right := shape.Below(v)
		own, l, r := record(v), record(left), record(right)
		own[rightField], own[endField] = uint32(shape.End(v)), uint32(shape.End(shape.Parent(v)))
		own[bottomField] = uint32(v)
		if own[rightField]-uint32(v+1) > own[endField]-own[rightField] {
			own[bottomField] = l[bottomField]
		} else if right < n {
			own[bottomField] = r[bottomField]
		}
		l[upField], l[acrossField] = uint32(v), m.node(classes[v], 0, r[subtreeField]>>8)
		own[subtreeField] = m.product(l[subtreeField]>>8, l[acrossField])<<8 | uint32(classes[v])
		if right < n {
			r[upField], r[acrossField] = uint32(v), m.node(classes[v], 1, l[subtreeField]>>8)
		}
	}
	for v := 1; v < n; v++ {
		poll(ctx, v)
		own := record(v)
		up := record(int(own[upField]))
		far := record(int(up[jumpField]))
		own[depthField], own[jumpField] = up[depthField]+1, own[upField]
		if up[depthField]-far[depthField] == far[depthField]-record(int(far[jumpField]))[depthField] {
			own[jumpField] = far[jumpField]
			own[acrossField] = m.product(m.product(own[acrossField], up[acrossField]), far[acrossField])
		}
	}
	return records
}

func (l treeLayout) field(v, field int) int { return l.at(l.start + v*recordWords + field) }
func (l treeLayout) class(v int) byte       { return byte(l.field(v, subtreeField)) }

// covers reports whether v is in the binary subtree of top.
func (l treeLayout) covers(top, v int) bool { return top <= v && v < l.field(top, endField) }

// sideOf returns the side of top that v is below.
func (l treeLayout) sideOf(top, v int) side { return bit(v >= l.field(top, rightField)) }

func (l treeLayout) subtree(v int, at side) piece {
	from, to := v+1, l.field(v, rightField)
	if at == 1 {
		from, to = to, l.field(v, endField)
	}
	if from == to {
		from = l.size
	}
	return piece{subtreePiece, from, 0}
}

func (l treeLayout) beside(p piece) (piece, bool) { return l.subtree(p.at, 1-p.size), true }

func (l treeLayout) stored(p piece) profile {
	if p.kind == jumpPiece {
		return profile(l.field(p.at, acrossField))
	}
	return profile(l.field(p.at, subtreeField) >> 8)
}

// step is the piece from above v to its parent.
func (l treeLayout) step(v int) piece {
	up := l.field(v, upField)
	return piece{nodePiece, up, l.sideOf(up, v)}
}

// climb appends the pieces from above v to its ancestor top.
func (l treeLayout) climb(pieces []piece, v, top int) []piece {
	for v > top { // ancestors ascend in document order
		if jump := l.field(v, jumpField); jump >= top {
			pieces = append(pieces, piece{jumpPiece, v, 0})
			v = jump
		} else {
			pieces = append(pieces, l.step(v))
			v = l.field(v, upField)
		}
	}
	return pieces
}

func (l treeLayout) parts(p piece) []piece {
	if p.kind == subtreePiece {
		bottom := l.field(p.at, bottomField)
		return l.climb([]piece{{subtreePiece, l.size, 0}, {nodePiece, bottom, 0}}, bottom, p.at)
	}
	return l.climb([]piece{l.step(p.at)}, l.field(p.at, upField), l.field(p.at, jumpField))
}

// meet returns the lowest common ancestor of u and a later node v.
func (l treeLayout) meet(u, v int) int {
	for v > u {
		if jump := l.field(v, jumpField); jump > u {
			v = jump
		} else {
			v = l.field(v, upField)
		}
	}
	return v
}

func (l treeLayout) cut(elements []int) skeleton {
	nodes := slices.Clone(elements)
	for i := 1; i < len(elements); i++ {
		nodes = append(nodes, l.meet(elements[i-1], elements[i]))
	}
	slices.Sort(nodes)
	nodes = slices.Compact(nodes)
	joints := make([]joint, len(nodes))
	var open []int // the joints above the current one
	for i, v := range nodes {
		joints[i] = joint{v, [2]branch{{noJoint, []piece{l.subtree(v, 0)}}, {noJoint, []piece{l.subtree(v, 1)}}}}
		for len(open) > 0 && !l.covers(nodes[open[len(open)-1]], v) {
			open = open[:len(open)-1]
		}
		if len(open) > 0 {
			above := &joints[open[len(open)-1]]
			at := l.sideOf(above.element, v)
			above.below[at] = branch{i, l.climb(nil, v, l.subtree(above.element, at).at)}
		}
		open = append(open, i)
	}
	return skeleton{joints, branch{0, l.climb(nil, nodes[0], 0)}}
}

func (l treeLayout) whole() piece { return piece{subtreePiece, 0, 0} }

func (l treeLayout) contains(p piece, e int) bool {
	switch p.kind {
	case nodePiece:
		subtree, _ := l.beside(p)
		return e == p.at || l.contains(subtree, e)
	case jumpPiece:
		return l.covers(l.field(p.at, jumpField), e) && !l.covers(p.at, e)
	default:
		return p.at < l.size && l.covers(p.at, e)
	}
}

func (l treeLayout) member(p piece) (int, bool) {
	if p.kind == jumpPiece {
		return l.field(p.at, upField), true
	}
	return p.at, p.at < l.size
}
