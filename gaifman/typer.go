package gaifman

import (
	"context"
	"iter"
	"slices"

	"folearn/internal/numbering"
	"folearn/structure"
)

// MaxWidth is the most that the length of a tuple and the rank may add up to.
const MaxWidth = 30

// Type identifies a type within one Typer, until its next Reset.
type Type uint32

// Options selects the types that a Typer computes.
type Options struct {
	// HubDegree is the most neighbours that an element other than a hub has,
	// or 0 for no hubs. Without Cut it changes only the speed.
	HubDegree int
	// Cut makes every hub a constant, by Splitter's move: the hub is deleted
	// and its facts become colours of its neighbours. Types get finer, and
	// neighbourhoods smaller.
	Cut bool
	// Groups, if set, makes types forget how many extensions there are of
	// each kind, except where the new element is rare.
	Groups *Groups
}

// HubDegree returns a good value of Options.HubDegree for a rank. At rank 1 a
// large degree costs little.
func HubDegree(rank int) int {
	if rank < 2 {
		return 2048
	}
	return 48
}

// Typer computes types of tuples in one structure. It is not safe for
// concurrent use; each goroutine makes its own.
type Typer struct {
	ctx     context.Context
	s       *structure.Structure
	options Options
	walker  *Walker
	fine    *Typer // with hubs cut out, to group their surroundings

	cut           bool    // there are hubs, and they are cut out
	wide          bool    // some relation has more than two places
	elementValues []int   // indexes of attributes
	factValues    [][]int // the same, by relation

	atoms, types    numbering.Lists // number 0 stands for none
	nodes           []node          // by Type
	hubNumbers      numbering.Values[structure.Element]
	unions, spreads memo
	links           map[[2]uint32]bool
	composites      map[[3]uint32]Type
	arcs            []arc
	groups          [][]Type // by rank
	firstRare       int      // the least rank that has a rare group
	farSets         map[[2]Type]Type
	prefixes        []prefix // of the last tuple that byPrefixes took
	unchanged       memo     // what becomes of a child, by the rank-1 type of the longer prefix

	// A pass over all elements keeps their colours, a byte each.
	paletteIndexes []uint8 // by element: 0, or 1 + its place in palette
	palette        []Type
	// These stand in for an element that is read once.
	lone     vertex
	loneSite site

	budget        *budget // may be nil
	steps, tuples int64   // since ctx was last looked at
	stopped       bool
	scratch
}

// scratch holds buffers that no call keeps.
type scratch struct {
	key, atomKey, args     []uint32
	colourAtoms, siteAtoms []uint32
	colourFacts, siteFacts []structure.Incidence
	edges                  []edge
	loop                   []structure.Element
	tuple, touched, longer []*vertex
	shifted                []extension
	counted                []Type
	frames                 [MaxWidth + 1]frame // by rank
}

type frame struct {
	queue      []visit
	extensions []extension
}

// extension stands for count elements that extend a tuple to the same type.
type extension struct {
	by           *vertex
	count        int32
	child, class Type
}

// A type of rank 0 is the word 0 and its atoms. Any other is a head, the type
// one rank lower, the far set, and pairs of a child and its count. A child at
// rank 1 has only the atoms that mention the new element.
const (
	headWord = iota
	lowerWord
	farWord
	childWords
)

// A head is a kind, a width and a rank, one byte each.
const (
	localKind      = iota << 16
	firstOrderKind // has a far set
	memberKind     // a child that is a rare element of the tuple itself
	setKind        // a plain list of types
)

// node is what a Typer knows of a type beside its words.
type node struct {
	class      Type  // of a child: the type of its new element alone
	rare       int32 // of a rare group: its size
	count      int32 // of a child, until collect takes it
	counted    bool  // it is in Typer.counted
	group      int32 // its place in the last list that grouped by it; users check that this is still true
	firstOrder Type  // of a local type; and of a first-order type, a local one that has it
}

// NewTyper returns a Typer for s. Once ctx is cancelled its results mean nothing.
func NewTyper(ctx context.Context, s *structure.Structure, o Options) *Typer {
	t := &Typer{ctx: ctx, s: s, options: o, factValues: make([][]int, len(s.Relations()))}
	t.budget, _ = ctx.Value(budgetKey{}).(*budget)
	for _, r := range s.Relations() {
		t.wide = t.wide || r.Arity() > 2
	}
	for index, a := range s.Attributes() {
		switch r := a.Relation(); {
		case !IsAtomic(a):
		case r == nil:
			t.elementValues = append(t.elementValues, index)
		default:
			t.factValues[r.Index()] = append(t.factValues[r.Index()], index)
		}
	}
	t.Reset()
	return t
}

// Reset forgets all types, to free their memory.
func (t *Typer) Reset() {
	t.walker, t.fine = NewWalker(t.s, t.options.HubDegree), nil
	t.cut = t.options.Cut && t.walker.hubDegree > 0
	t.atoms, t.types = numbering.Lists{}, numbering.Lists{}
	t.atoms.ID(nil)
	t.types.ID(nil)
	t.nodes = make([]node, 1)
	t.unions, t.spreads, t.unchanged = memo{}, memo{}, memo{}
	t.hubNumbers = numbering.Values[structure.Element]{}
	t.links = map[[2]uint32]bool{}
	t.composites = map[[3]uint32]Type{}
	t.farSets = map[[2]Type]Type{}
	t.arcs = t.listArcs()
	t.prefixes, t.groups, t.firstRare = nil, nil, MaxWidth
	if t.options.Groups != nil {
		for _, groups := range t.options.Groups.ranks {
			t.addGroups(groups)
		}
	}
}

// Large reports whether the types take enough memory for a Reset to pay.
func (t *Typer) Large() bool { return len(t.types.Words())+8*len(t.composites) > 1<<24 }

// Of returns the local type of tuple at a rank, where the two add up to at most
// MaxWidth. With Groups, the rank is at most theirs.
func (t *Typer) Of(rank int, tuple ...structure.Element) Type {
	t.walker.Trim()
	t.tuples++
	t.tuple = t.walker.lookUp(slices.Grow(t.tuple[:0], len(tuple)+rank), tuple)
	if t.suitsPrefixes(rank, t.tuple) {
		return t.byPrefixes(t.tuple)
	}
	atoms := t.atomic()
	for i := range t.tuple {
		atoms = t.union(atoms, t.lastAtoms(t.tuple[:i+1]))
	}
	return t.typeOf(rank, t.tuple, atoms)
}

// class returns the type of v alone.
func (t *Typer) class(rank int, v *vertex) Type {
	if rank == 0 {
		return t.colour(v)
	}
	s := t.site(v)
	for len(s.types) < rank {
		s.types = append(s.types, 0)
	}
	if s.types[rank-1] == 0 {
		s.types[rank-1] = t.typeOf(rank, append(make([]*vertex, 0, 1+rank), v), t.colour(v))
	}
	return s.types[rank-1]
}

// typeOf returns the local type of tuple, whose type at rank 0 is atoms.
func (t *Typer) typeOf(rank int, tuple []*vertex, atoms Type) Type {
	if rank == 0 {
		return atoms
	}
	lower := t.typeOf(rank-1, tuple, atoms)
	members := t.rareMembers(rank-1, tuple)
	if rank == 1 {
		t.countNeighbours(tuple)
	} else {
		t.countExtensions(rank, tuple, atoms)
	}
	return t.finish(rank, len(tuple), lower, members)
}

// finish returns the local type that has the counted children, and these rare members.
func (t *Typer) finish(rank, width int, lower Type, members []Type) Type {
	for _, class := range members {
		t.count(t.intern([]uint32{memberKind, uint32(class)}), class, 1)
	}
	return t.collect(head(localKind, width, rank), lower, 0)
}

// rareMembers returns the classes, at a rank, of the elements of tuple that are rare.
func (t *Typer) rareMembers(rank int, tuple []*vertex) (classes []Type) {
	if rank < t.firstRare {
		return nil
	}
	for i, v := range tuple {
		if class := t.class(rank, v); t.nodes[class].rare > 0 && isFirst(tuple, i) && !t.isCut(v) {
			classes = append(classes, class)
		}
	}
	return classes
}

// countExtensions counts the children of tuple at a rank above 1.
func (t *Typer) countExtensions(rank int, tuple []*vertex, atoms Type) {
	extensions := t.extensions(rank, tuple)
	if t.firstRare < rank {
		// class shares the frames of lower ranks only.
		for i, x := range extensions {
			extensions[i].class = t.class(rank-1, x.by)
		}
	}
	for i, x := range extensions {
		if t.cancelled() {
			return
		}
		longer := append(tuple, x.by)
		extensions[i].child = t.typeOf(rank-1, longer, t.union(atoms, t.lastAtoms(longer)))
	}
	for _, x := range extensions {
		if !t.wide || t.linked(x.child, 1<<len(tuple)-1) {
			t.count(x.child, x.class, x.count)
		}
	}
}

// count adds n children to the type that collect will finish.
func (t *Typer) count(child, class Type, n int32) {
	node := &t.nodes[child]
	if !node.counted {
		node.counted, node.class = true, class
		t.counted = append(t.counted, child)
	}
	node.count += n
}

// collect returns the type that has the counted children, and starts the count again.
func (t *Typer) collect(head uint32, lower, far Type) Type {
	t.steps += int64(4 * len(t.counted))
	slices.Sort(t.counted)
	key := append(t.key[:0], head, uint32(lower), uint32(far))
	for _, child := range t.counted {
		node := &t.nodes[child]
		n := node.count
		node.count, node.counted = 0, false
		if t.options.Groups != nil && (far != 0 || t.nodes[node.class].rare == 0) {
			n = min(n, 1)
		}
		if n > 0 {
			key = append(key, uint32(child), uint32(n))
		}
	}
	t.key, t.counted = key, t.counted[:0]
	return t.intern(key)
}

func (t *Typer) intern(key []uint32) Type {
	id := t.types.ID(key)
	if int(id) == len(t.nodes) {
		t.nodes = append(t.nodes, node{})
	}
	return Type(id)
}

func head(kind uint32, width, rank int) uint32 { return kind | uint32(width<<8|rank) }

func (t *Typer) words(a Type) []uint32 { return t.types.At(uint32(a)) }
func (t *Typer) rank(a Type) int       { return int(t.words(a)[headWord] & 0xFF) }
func (t *Typer) width(a Type) int      { return int(t.words(a)[headWord] >> 8 & 0xFF) }
func (t *Typer) lower(a Type) Type     { return Type(t.words(a)[lowerWord]) }
func (t *Typer) isMember(a Type) bool  { return t.words(a)[headWord] == memberKind }

// children yields the children of a type above rank 0, with their counts.
func (t *Typer) children(a Type) iter.Seq2[Type, int32] {
	return func(yield func(Type, int32) bool) {
		pairs := t.words(a)[childWords:]
		for i := 0; i < len(pairs) && yield(Type(pairs[i]), int32(pairs[i+1])); {
			i += 2
		}
	}
}
