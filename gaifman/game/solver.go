package game

import (
	"context"
	"encoding/binary"
	"fmt"
	"slices"

	"folearn/gaifman/internal/facts"
	"folearn/structure"
)

// Duplicator survives r more rounds just when the pebbled tuples have the same
// atoms and the same type of rank r: the set, or with counting the multiset, of
// what one more element can add. So the solver never pairs up positions of two
// structures. It numbers the types of each, in at most n^r steps.

// The solver gives up after this many steps, a few seconds' worth, or bytes of tables.
const (
	mostSteps = 1 << 30
	mostBytes = 1 << 29
)

// typeID tells apart the types of tuples that have the same atoms.
type typeID uint32

// A child is a kind of extension by one element: the atoms that it adds in the
// upper half, and the type of the longer tuple in the lower.
type child uint64

type solver struct {
	rules      Rules
	vocabulary *facts.Vocabulary
	boards     []*board
	wide       bool // some fact has three different elements

	atomLists map[string]uint32
	trie      [][]uint32 // numbers sequences of atom lists
	types     map[string]typeID
	children  [][]child // scratch, by rank
	key       []byte    // scratch

	ctx              context.Context
	steps, nextCheck int
	bytes            int
	err              error // once set, results mean nothing
}

func newSolver(ctx context.Context, rules Rules, all []*structure.Structure) (*solver, error) {
	if err := rules.Check(); err != nil {
		return nil, err
	}
	v := &solver{
		rules: rules, vocabulary: facts.NewVocabulary(all...), ctx: ctx,
		atomLists: map[string]uint32{}, trie: [][]uint32{nil}, types: map[string]typeID{},
		children: make([][]child, rules.Rounds+1),
	}
	if err := checkSizes(all); err != nil {
		return nil, err
	}
	for _, s := range all {
		aligned, err := facts.Align(s, all)
		if err != nil {
			return nil, err
		}
		v.boards = append(v.boards, v.newBoard(aligned))
	}
	return v, v.err
}

// checkSizes bounds the boards, each of which has a table of pairs and lists its facts.
func checkSizes(all []*structure.Structure) error {
	const mostPairs, mostFacts = 1 << 26, 1 << 23
	pairs, facts := 0, 0
	for _, s := range all {
		if s.Size() == 0 || s.Size() > MaxElements {
			return fmt.Errorf("a structure has %d elements, and a game needs from 1 to %d", s.Size(), MaxElements)
		}
		pairs += s.Size() * s.Size()
		for _, r := range s.Relations() {
			facts += r.Len()
		}
	}
	if pairs > mostPairs || facts > mostFacts {
		return fmt.Errorf("%w: the structures have %d pairs of elements and %d facts in all, and may have %d and %d",
			ErrTooLarge, pairs, facts, mostPairs, mostFacts)
	}
	return nil
}

// spend counts work, and reports whether it may go on.
func (v *solver) spend(steps int) bool {
	v.steps += steps
	if v.steps >= v.nextCheck && v.err == nil {
		v.nextCheck, v.err = v.steps+1<<16, v.ctx.Err()
		if v.steps > mostSteps || v.bytes > mostBytes {
			v.err = ErrTooLarge
		}
	}
	return v.err == nil
}

// renewSteps starts the count of steps again.
func (v *solver) renewSteps() { v.steps, v.nextCheck = 0, 0 }

// follow returns the node of the trie for one more list of atoms.
func (v *solver) follow(node, list uint32) uint32 {
	if next := v.trie[node]; int(list) < len(next) && next[list] != 0 {
		return next[list]
	}
	if missing := int(list) + 1 - len(v.trie[node]); missing > 0 {
		v.trie[node] = append(v.trie[node], make([]uint32, missing)...)
		v.bytes += 4*missing + 24
	}
	v.trie[node][list] = uint32(len(v.trie))
	v.trie = append(v.trie, nil)
	return v.trie[node][list]
}

// added numbers the atoms that z adds to tuple, which does not contain it.
func (v *solver) added(b *board, tuple []element, z element) uint32 {
	links := b.links[z]
	node := v.follow(0, links[z])
	for _, e := range tuple {
		node = v.follow(node, links[e])
	}
	if v.wide && len(tuple) > 1 {
		v.steps += 8 * len(b.wide[z])
		node = v.follow(node, v.number(atomsOf(append(slices.Clip(tuple), z), b.wide[z])))
	}
	return node
}

// extensions appends the children of tuple at a rank above 0, one for each
// element outside it, in order.
func (v *solver) extensions(b *board, rank int, tuple []element, children []child) []child {
	var longer []element
	var known []child
	alike := v.alike(b, rank, tuple)
	if rank > 1 {
		known = make([]child, b.size())
	}
	for z := range element(b.size()) {
		switch {
		case slices.Contains(tuple, z):
		case rank == 1:
			children = append(children, child(v.added(b, tuple, z))<<32)
		case known[alike[z]] != 0:
			children = append(children, known[alike[z]])
		default:
			longer = slices.Insert(append(longer[:0], tuple...), b.place(tuple, z), z)
			known[alike[z]] = child(v.added(b, tuple, z))<<32 | child(v.typeOf(b, rank-1, longer))
			children = append(children, known[alike[z]])
		}
	}
	return children
}

// isFull reports whether Spoiler must lift a pebble to go on.
func (v *solver) isFull(pebbled int) bool { return v.rules.Pebbles > 0 && pebbled == v.rules.Pebbles }

// typeOf returns the type of a tuple of different elements.
func (v *solver) typeOf(b *board, rank int, tuple []element) typeID {
	if rank == 0 || !v.spend(16) {
		return 0
	}
	if v.isFull(len(tuple)) {
		var key []byte
		for i := range tuple {
			key = binary.AppendUvarint(key, uint64(v.typeOf(b, rank, without(tuple, i))))
		}
		return v.intern(key)
	}
	if len(tuple) > 2 && !b.reorders && v.rules.Pebbles == 0 {
		return v.collect(b, rank, tuple) // it will hardly come up again
	}
	key := append(make([]byte, 0, 32), byte(rank))
	for _, e := range tuple {
		key = binary.BigEndian.AppendUint16(key, uint16(e))
	}
	id, known := b.memo[string(key)]
	if !known {
		id = v.collect(b, rank, tuple)
		if v.bytes < mostBytes/2 && v.err == nil {
			b.memo[string(key)] = id
			v.bytes += len(key) + 48
		}
	}
	return id
}

func (v *solver) collect(b *board, rank int, tuple []element) typeID {
	v.steps += b.size() * (len(tuple) + 1)
	children := v.extensions(b, rank, tuple, v.children[rank][:0])
	v.children[rank] = children
	if !v.rules.Bijective {
		children = slices.Compact(children) // runs are common, and leave less to sort
	}
	slices.Sort(children)
	if !v.rules.Bijective {
		children = slices.Compact(children)
	}
	v.key = v.key[:0]
	for _, c := range children {
		v.key = binary.AppendUvarint(binary.AppendUvarint(v.key, uint64(c>>32)), uint64(uint32(c)))
	}
	return v.intern(v.key)
}

func (v *solver) intern(key []byte) typeID {
	id, known := v.types[string(key)]
	if !known {
		id = typeID(len(v.types) + 1)
		v.types[string(key)] = id
		v.bytes += len(key) + 48
	}
	return id
}

// position is a tuple of different elements in one structure.
type position struct {
	*board
	tuple []element
}

// apart returns the fewest rounds, up to most, in which Spoiler wins from p
// and q, or false. On an error it returns the rounds at which that arose.
func (v *solver) apart(p, q position, most int) (int, bool) {
	if !slices.Equal(p.atoms(p.tuple), q.atoms(q.tuple)) {
		return 0, true
	}
	if v.rules.Pebbles == 0 {
		most = min(most, max(p.size(), q.size())-len(p.tuple)) // by then all elements are pebbled
	}
	for rank := 1; rank <= most; rank++ {
		if differ := v.typeOf(p.board, rank, p.tuple) != v.typeOf(q.board, rank, q.tuple); differ || v.err != nil {
			return rank, v.err == nil
		}
	}
	return 0, false
}
