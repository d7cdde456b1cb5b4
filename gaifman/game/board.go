package game

import (
	"encoding/binary"
	"slices"
	"sync"

	"folearn/gaifman/internal/facts"
	"folearn/gaifman/internal/isomorphism"
	"folearn/internal/lists"
	"folearn/structure"
)

type element = structure.Element

// board is a structure laid out for comparing tuples.
type board struct {
	s       *structure.Structure
	nullary []facts.Fact
	at      [][]facts.Fact // by element
	wide    [][]facts.Fact // the same, of three or more different elements
	// links[a][b] numbers the atoms that hold of exactly a and b. With a = b
	// that is the colour of a.
	links [][]uint32
	// twin[a] is the least element whose exchange with a changes nothing.
	twin        []element
	twinClasses int
	graph       func() isomorphism.Structure // made when first needed
	memo        map[string]typeID
	// reorders says that different orders of play can lead to one tuple.
	reorders bool
}

func (b *board) size() int { return len(b.at) }

// An atom is the number of a symbol, in four bytes, and then for each argument
// its position in a tuple, in one.
type atom string

func (a atom) places() []byte { return []byte(a[4:]) }

func atomOf(f facts.Fact, tuple []element) (atom, bool) {
	a := binary.BigEndian.AppendUint32(make([]byte, 0, 16), f.Symbol)
	for _, arg := range f.Args {
		i := slices.Index(tuple, arg)
		if i < 0 {
			return "", false
		}
		a = append(a, byte(i))
	}
	return atom(a), true
}

// atomsOf returns the atoms for those facts that lie within tuple, sorted.
func atomsOf(tuple []element, all ...[]facts.Fact) (atoms []atom) {
	for _, list := range all {
		for _, f := range list {
			if a, ok := atomOf(f, tuple); ok {
				atoms = append(atoms, a)
			}
		}
	}
	slices.Sort(atoms)
	return slices.Compact(atoms)
}

// atoms returns the atomic type of tuple, apart from equalities.
func (b *board) atoms(tuple []element) []atom {
	at := lists.Map(tuple, func(e element) []facts.Fact { return b.at[e] })
	return atomsOf(tuple, append(at, b.nullary)...)
}

// onlyIn returns the atoms of a that the sorted list b lacks.
func onlyIn(a, b []atom) []atom {
	return lists.Filter(a, func(x atom) bool {
		_, found := slices.BinarySearch(b, x)
		return !found
	})
}

// number gives equal lists of atoms equal numbers, and the empty one 0.
func (v *solver) number(atoms []atom) uint32 {
	if len(atoms) == 0 {
		return 0
	}
	var key []byte
	for _, a := range atoms {
		key = append(binary.AppendUvarint(key, uint64(len(a))), a...)
	}
	if v.atomLists[string(key)] == 0 {
		v.atomLists[string(key)] = uint32(len(v.atomLists) + 1)
	}
	return v.atomLists[string(key)]
}

func (v *solver) newBoard(s *structure.Structure) *board {
	n := s.Size()
	b := &board{
		s: s, nullary: v.vocabulary.Nullary(s), memo: map[string]typeID{},
		at: make([][]facts.Fact, n), wide: make([][]facts.Fact, n), links: make([][]uint32, n),
	}
	b.graph = sync.OnceValue(b.forIsomorphism)
	with := make([][]facts.Fact, n)
	for e := range element(n) {
		b.at[e], b.links[e] = v.vocabulary.At(s, e), make([]uint32, n)
		if !v.spend(n + len(b.at[e])) {
			return b
		}
		for _, f := range b.at[e] {
			if other, narrow := partner(f, e); narrow {
				with[other] = append(with[other], f)
			} else {
				b.wide[e] = append(b.wide[e], f)
				v.wide = true
			}
		}
		for other, list := range with {
			if len(list) > 0 {
				b.links[e][other] = v.number(atomsOf([]element{e, element(other)}, list))
				with[other] = list[:0]
			}
			b.reorders = b.reorders || element(other) < e && b.links[e][other] != b.links[other][e]
		}
	}
	b.findTwins()
	return b
}

func (b *board) findTwins() {
	for e := range element(b.size()) {
		twin := element(0)
		for twin < e && (b.twin[twin] != twin || !b.areTwins(twin, e)) {
			twin++
		}
		b.twin = append(b.twin, twin)
		if twin == e {
			b.twinClasses++
		}
	}
}

// partner returns the one element of f other than e, or e if there is none.
// It returns false if there are several.
func partner(f facts.Fact, e element) (element, bool) {
	other := e
	for _, arg := range f.Args {
		if arg != e && arg != other {
			if other != e {
				return e, false
			}
			other = arg
		}
	}
	return other, true
}

func (b *board) areTwins(x, y element) bool {
	if len(b.wide[x])+len(b.wide[y]) > 0 || b.links[x][x] != b.links[y][y] || b.links[x][y] != b.links[y][x] {
		return false
	}
	for z := range element(len(b.links)) {
		if z != x && z != y && b.links[x][z] != b.links[y][z] {
			return false
		}
	}
	return true
}

// place returns where z goes when it joins tuple. That depends only on the
// atoms that hold of them, so tuples that look alike stay in step; and in a
// linear order it keeps tuples sorted, so that one stands for all its permutations.
func (b *board) place(tuple []element, z element) (place int) {
	for _, e := range tuple {
		if b.links[e][z] < b.links[z][e] {
			place++
		}
	}
	return place
}

func inserted[T any](list []T, i int, item T) []T { return slices.Insert(slices.Clip(list), i, item) }
func without[T any](list []T, i int) []T          { return slices.Concat(list[:i], list[i+1:]) }
