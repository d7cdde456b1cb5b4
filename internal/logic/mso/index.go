package mso

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"

	"folearn/internal/logic/abort"
	"folearn/structure"
)

// An index cuts a document into pieces whose profiles it knows, so that
// marking m elements leaves O(m log n) pieces between them. It is one array of
// little-endian 32-bit words, read in place from memory or from a file:
//
//	header, accepting states, transitions, functions, profile offsets, profiles, layout
type index struct {
	*table
	words
	params                       int
	functions, offsets, profiles int // where these start
	layout                       layout
}

const indexVersion = 1

// The words of the header.
const (
	atVersion = iota
	atSize
	atIsTree
	atStates
	atClasses
	atVariables
	atParams
	atFunctions
	atOffsets
	atProfiles
	atLayout
	headerWords
)

// words reads an array that may lie, unchecked so far, in a file. A read of a damaged part aborts.
type words struct {
	data  []byte
	check func(part []byte) bool // nil in memory
}

var errDamaged = errors.New("the index is damaged; build it again with `folearn index`")

// sectionOf returns the words of a section. Their data are nil if s has none of that name.
func sectionOf(s *structure.Structure, name string) words {
	data, check := s.OpenSection(name)
	return words{data, check}
}

func (w words) bytes(from, count int) []byte {
	isOutside := from < 0 || count < 0 || from+count > len(w.data)
	if isOutside || w.check != nil && !w.check(w.data[from:from+count]) {
		abort.If(errDamaged)
	}
	return w.data[from : from+count]
}

func (w words) at(i int) int { return int(binary.LittleEndian.Uint32(w.bytes(4*i, 4))) }

func appendWords(data []byte, values ...uint32) []byte {
	for _, v := range values {
		data = binary.LittleEndian.AppendUint32(data, v)
	}
	return data
}

// piece is a stretch of a word, a tree with a hole, or a subtree.
type piece struct {
	kind pieceKind
	at   int
	size int // the level of a block, or the hole of a node
}

type pieceKind uint8

const (
	nodePiece    pieceKind = iota // one element, with the subtree at its other side
	blockPiece                    // 2^size chunks of a word
	jumpPiece                     // from above a node to its jump
	subtreePiece                  // a node with all below it; no node if at is the size of the tree
)

// skeleton is a document cut at some elements.
type skeleton struct {
	joints []joint
	top    branch
}

// joint is an element at which a skeleton is cut or forks.
type joint struct {
	element int
	below   [2]branch
}

// branch leads up from a joint, or from nothing, through pieces.
type branch struct {
	from   int // a joint, or noJoint
	pieces []piece
}

const noJoint = -1

// layout is the part of an index that differs between words and trees.
type layout interface {
	// cut takes ascending, distinct elements, at least one.
	cut(elements []int) skeleton
	class(element int) byte
	// beside returns the subtree at the other side of a node piece, if there can be one.
	beside(p piece) (piece, bool)
	// stored returns the profile of a piece other than a node.
	stored(p piece) profile
	// parts splits a piece other than a node, from the inside out.
	parts(p piece) []piece
}

// encode indexes the document of m for its last params variables, in linear time.
func (m *machine) encode(ctx context.Context, params int) (data []byte, err error) {
	defer abort.Catch(&err)
	algebra := newMonoid(m.table, params)
	var body []uint32
	withinLimit(func() {
		if m.document.IsTree() {
			body = layOutTree(ctx, algebra, m.document.Shape(), m.alphabet.of)
		} else {
			body = layOutWord(ctx, algebra, m.alphabet.of)
		}
	}, tooManyProfiles(m.fragment.original(m.fragment.formula)))
	data = make([]byte, 4*headerWords, 4*len(body)+len(m.alphabet.of)+1<<16)
	set := func(at, value int) { binary.LittleEndian.PutUint32(data[4*at:], uint32(value)) }
	for at, value := range []int{
		atVersion: indexVersion, atSize: len(m.alphabet.of), atIsTree: bit(m.document.IsTree()),
		atStates: m.states, atClasses: m.classes, atVariables: m.variables, atParams: params,
	} {
		set(at, value)
	}
	for _, accepts := range m.accepts {
		data = appendWords(data, uint32(bit(accepts)))
	}
	for _, q := range m.moves {
		data = appendWords(data, uint32(q))
	}
	set(atFunctions, len(data)/4)
	data = appendWords(data, algebra.functions.Words()...)
	set(atOffsets, len(data)/4)
	for p := range profile(algebra.profiles.Len()) {
		data = appendWords(data, uint32(algebra.profiles.Start(p)))
	}
	set(atProfiles, len(data)/4)
	data = appendWords(data, algebra.profiles.Words()...)
	set(atLayout, len(data)/4)
	data = appendWords(data, body...)
	if !m.document.IsTree() {
		data = append(data, m.alphabet.of...)
	}
	return data, ctx.Err()
}

func openIndex(w words, s *structure.Structure) (x *index, err error) {
	defer abort.Catch(&err)
	if version := w.at(atVersion); version != indexVersion {
		return nil, fmt.Errorf("the index of this template has format version %d, and this folearn reads version %d; "+
			"upgrade folearn", version, indexVersion)
	}
	t := &table{states: w.at(atStates), classes: w.at(atClasses), variables: w.at(atVariables), rights: 1}
	x = &index{
		table: t, words: w, params: w.at(atParams),
		functions: w.at(atFunctions), offsets: w.at(atOffsets), profiles: w.at(atProfiles),
	}
	if w.at(atIsTree) == 1 {
		t.rights = t.states
		x.layout = treeLayout{w, w.at(atLayout), s.Size()}
	} else {
		x.layout = newWordLayout(w, w.at(atLayout), s.Size())
	}
	if w.at(atSize) != s.Size() || headerWords+t.states+t.size() != x.functions {
		return nil, errDamaged
	}
	all := words{data: w.bytes(0, 4*x.functions)}
	t.accepts, t.moves = make([]bool, t.states), make([]state, t.size())
	for q := range t.accepts {
		t.accepts[q] = all.at(headerWords+q) == 1
	}
	for i := range t.moves {
		t.moves[i] = state(all.at(headerWords + t.states + i))
	}
	return x, nil
}

// storedOptions returns where the functions of a stored profile lie.
func (x *index) storedOptions(p profile, placed paramSet) (from, to int) {
	start := x.profiles + x.at(x.offsets+int(p))
	return start + x.at(start+placed), start + x.at(start+placed+1)
}

func (x *index) image(f int, q state) state { return state(x.at(x.functions + f*x.states + int(q))) }

// through returns the state after a piece in which no variable is.
func (x *index) through(p piece, q state) state {
	if p.kind != nodePiece {
		only, _ := x.storedOptions(x.layout.stored(p), 0)
		return x.image(x.at(only), q)
	}
	var other state
	if subtree, ok := x.layout.beside(p); ok {
		other = x.through(subtree, 0)
	}
	return x.nextFrom(p.size, q, other, x.layout.class(p.at), 0)
}

// holds runs the automaton with each variable placed, in O(log n) steps for each.
func (x *index) holds(variables placement) bool {
	elements := distinct(variables.elements)
	frame := x.layout.cut(elements)
	var run func(b branch) state
	run = func(b branch) (q state) {
		if b.from != noJoint {
			j := frame.joints[b.from]
			q = x.next(run(j.below[0]), run(j.below[1]), x.layout.class(j.element), variables.marksAt(j.element))
		}
		for _, p := range b.pieces {
			q = x.through(p, q)
		}
		return q
	}
	return x.accepts[run(frame.top)]
}
