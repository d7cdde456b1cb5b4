package ground

import (
	"slices"

	"folearn/erm/internal/tuning"
	"folearn/erm/learn"
	"folearn/internal/bitset"
	"folearn/internal/structure/sorts"
	"folearn/structure"
)

// Edge is a way from one table to another. A join gives each row any number of rows. A
// lookup gives it at most one: the row that it extends, or the row of its hub.
//
// A join through a hub would repeat the hub's facts for every row that reaches it. So
// the distinct hubs get a table, and what is said there is computed once for each.
type Edge struct {
	ID       uint64
	From, To *Table // To is nil until the edge is opened
	Step     *Step  // of a join
	Hub      *Column
	// Sibling marks a join that uses only the columns of ancestors. It is of use only for
	// comparing its rows with those of From.
	Sibling bool
	Bits    float32
	// Size is the number of rows of To, or until it is opened an estimate.
	Size int
	// Failed is set if To could not be built.
	Failed bool

	// Starts has the first row of a join for each row of From, and then the end.
	Starts []int32
	// Index has the row of To that each row of From looks up, or -1.
	Index []int32

	hubPositions []*sorts.Sort
}

// IsJoin reports whether the edge is a join, and not a lookup.
func (e *Edge) IsJoin() bool { return e.Step != nil }

// IsClosed reports whether the edge has yet to be opened.
func (e *Edge) IsClosed() bool { return e.To == nil && !e.Failed }

// IsUnlikeSibling reports whether the edge is a sibling that does not repeat the join that led to its table.
func (e *Edge) IsUnlikeSibling() bool {
	if !e.Sibling {
		return false
	}
	entry := e.From.Entry.Step
	return e.Step.Relation != entry.Relation || !slices.Equal(e.Step.Args, entry.Args)
}

// LeadsToMembers reports whether the edge is a join from a class to its members, as [Step.Astray] describes.
func (e *Edge) LeadsToMembers() bool { return e.IsJoin() && e.Step.Astray }

// IsSameForAll reports whether the edge is a join that finds much the same for every example, and
// is more than a step to a few neighbours, as on a board.
func (e *Edge) IsSameForAll() bool {
	if !e.IsJoin() || !e.Step.IsStatic() {
		return false
	}
	return e.Step.Closure || len(e.Step.Args) > 2 || e.Size > 2*tuning.DenseRows*e.From.Rows
}

// Terms returns the terms that it takes to follow the edge.
func (e *Edge) Terms() Terms {
	switch {
	case e.Step != nil:
		return e.Step.Terms
	case e.Hub != nil:
		return e.Hub.Terms
	}
	return nil
}

func (t *Table) addJoin(s *Step, size int) {
	if !t.withinRank(s) {
		return
	}
	s.Edge = &Edge{ID: s.ID, From: t, Step: s, Bits: s.Bits, Size: size}
	t.Edges = append(t.Edges, s.Edge)
	t.addClosure(s, size)
}

// addClosure offers to follow a binary relation any number of times from a variable.
func (t *Table) addClosure(s *Step, size int) {
	p, ends := t.World.Problem, t.World.Sorts.At(s.Relation)
	isAllowed := p.Logic == learn.Auto && p.Rank == learn.Unbounded && p.Partial == nil
	isChain := len(ends) == 2 && s.Free() == 1 && ends[0].Distance(ends[1]) == 0
	isNearRoot := s.Terms == nil && t.Depth <= 1
	if !isAllowed || !isChain || !isNearRoot || t.World.isFiltered(s.Relation) {
		return
	}
	closure := &Step{Table: t, Relation: s.Relation, Closure: true, Args: s.Args, anchor: s.anchor}
	closure.Bits = s.Bits + tuning.RareBits
	closure.identify()
	t.Edges = append(t.Edges, &Edge{ID: closure.ID, From: t, Step: closure, Bits: closure.Bits, Size: 2 * size})
}

// addHub offers to make a join once for each distinct value, if that saves much.
func (x *explorer) addHub(in *incidence) {
	isHub := in.total >= 4*in.distinct && in.distinct >= tuning.HubDegree/2*len(in.lists)
	if !isHub || x.World.isFiltered(in.at.Relation) {
		return
	}
	at := slices.IndexFunc(x.Edges, func(e *Edge) bool { return e.Hub == x.newest })
	if at < 0 {
		at = len(x.Edges)
		x.Edges = append(x.Edges, &Edge{ID: Mix(x.ID, x.newest.ID), From: x.Table, Hub: x.newest, Size: len(in.lists)})
	}
	if hub := x.Edges[at]; !slices.Contains(hub.hubPositions, in.at) {
		hub.hubPositions = append(hub.hubPositions, in.at)
	}
}

// addSiblings offers the joins of the parent again.
func (t *Table) addSiblings() {
	if t.Parent() == nil {
		return
	}
	for _, e := range t.Parent().Edges {
		if !e.IsJoin() || e.Step.Closure || !t.withinRank(e.Step) || e.Step.Terms.Bits() > t.Reach() {
			continue
		}
		s := &Step{Table: t, Relation: e.Step.Relation, Args: e.Step.Args, Terms: e.Step.Terms, anchor: e.Step.anchor}
		s.Bits = e.Step.Bits + 0.5
		if e == t.Entry {
			s.Bits = e.Step.Bits/2 + 1 // another of the same kind
		}
		s.identify()
		size := int(float64(e.Size) * float64(t.Rows) / float64(t.Parent().Rows))
		t.Edges = append(t.Edges, &Edge{ID: s.ID, From: t, Step: s, Sibling: true, Bits: s.Bits, Size: size})
	}
}

// Build returns the table that the edge leads to, or nil if it would have no rows or more
// than limit. It also returns the work that it took. Different edges may be built at the
// same time, and the caller then sets To.
func (e *Edge) Build(limit int) (*Table, int64) {
	from := e.From
	t := &Table{World: from.World, ID: e.ID, Entry: e, Depth: from.Depth, Rank: from.Rank + e.Terms().Rank()}
	if !e.IsJoin() {
		e.buildHubs(t)
		return t, t.Work
	}
	reader := &Table{World: from.World, Rows: from.Rows, Example: from.Example}
	m, chosen := e.follow(reader, limit)
	if m == nil || chosen.Empty() || chosen.Count() > limit {
		return nil, reader.Work
	}
	t.Depth, t.Rank, t.Work = t.Depth+1, t.Rank+e.Step.Free(), reader.Work
	e.buildJoin(t, m, chosen)
	t.explore()
	return t, t.Work
}

// follow returns the matches of a join, and those among them that have all its bound values.
func (e *Edge) follow(reader *Table, limit int) (*matches, bitset.Set) {
	s := e.Step
	valuesOf := func(c *Column) []structure.Element { return Inherit(e.From, c.Table, c.Values) }
	at, keys := reader.World.Sorts.At(s.Relation)[s.anchor], NewDictionary(valuesOf(s.Args[s.anchor]), None)
	var m *matches
	if s.Closure {
		m = reader.reach(at, keys, limit)
	} else if in := reader.incidence(at, keys); in.total <= 8*limit {
		m = reader.read(in)
	}
	if m == nil {
		return nil, nil
	}
	chosen := bitset.Full(len(m.rows))
	for index, c := range s.Args {
		if c != nil && index != s.anchor {
			chosen.Keep(m.having(index, valuesOf(c)))
		}
	}
	return m, chosen
}

func pick[T any](items []T, chosen bitset.Set) []T {
	picked := make([]T, 0, chosen.Count())
	for i := range chosen.All {
		picked = append(picked, items[i])
	}
	return picked
}

func (e *Edge) buildJoin(t *Table, m *matches, chosen bitset.Set) {
	s, up := e.Step, pick(m.rows, chosen)
	t.Rows, t.All = len(up), bitset.Full(len(up))
	t.Outer = &Edge{ID: Mix(e.ID, 0), From: t, To: e.From, Index: up, Size: e.From.Rows}
	t.ancestors = make([][]int32, t.Depth)
	for depth, rows := range e.From.ancestors {
		if rows != nil {
			t.ancestors[depth] = Gather(rows, up, 0)
		}
	}
	t.ancestors[e.From.Depth] = up
	if e.From.Example != nil {
		t.Example = t.ancestors[0]
	}
	e.Starts = make([]int32, e.From.Rows+1)
	for _, row := range up {
		e.Starts[row+1]++
	}
	for row := range e.From.Rows {
		e.Starts[row+1] += e.Starts[row]
	}
	s.Outputs = make([]*Column, len(s.Args))
	for index, bound := range s.Args {
		if bound == nil {
			c := t.newOutput(s, index, pick(m.at(index), chosen))
			c.Bits = 0.6*t.variableBits() + Log2(s.Free())
			t.Columns = append(t.Columns, c)
		}
	}
	if len(s.Relation.Weights()) > 0 && !s.Closure {
		for _, fact := range pick(m.facts, chosen) {
			s.Facts = append(s.Facts, structure.Element(fact))
		}
	}
	t.Work += int64(t.Rows * (4 + 4*s.Free()))
}

// buildHubs makes t the table of the distinct values of the hub column, with their joins.
func (e *Edge) buildHubs(t *Table) {
	keys := e.Hub.Dictionary()
	e.Index = keys.Index
	t.Rows, t.All = len(keys.Values), bitset.Full(len(keys.Values))
	hub := t.newColumn(Mix(e.ID, 0), e.Hub.Sort, keys.Values)
	hub.Bits, t.Columns = e.Hub.Bits, []*Column{hub}
	x := &explorer{Table: t, newest: hub, met: map[uint64]bool{}}
	for _, at := range e.hubPositions {
		x.addDegrees(with(make([]*Column, at.Relation.Arity()), at.Index, hub), at, t.incidence(at, hub.Dictionary()))
	}
}

// IsHubs reports whether the rows of t are the distinct values of a column of another table.
func (t *Table) IsHubs() bool { return t.Entry != nil && !t.Entry.IsJoin() }

// Project returns the rows of From that a join extends to one of the given rows.
func (e *Edge) Project(rows bitset.Set) bitset.Set {
	projected, up := bitset.New(e.From.Rows), e.To.Outer.Index
	projected.AddImages(rows, up)
	return projected
}

// LookUp returns the rows of From that look up one of the given rows.
func (e *Edge) LookUp(rows bitset.Set) bitset.Set {
	return bitset.Where(e.Index, func(row int32) bool { return row >= 0 && rows.Bit(row) == 1 })
}

// Bring is Project or LookUp for 64 sets of rows at once, with a word for each row. With
// negate set, it takes the complements of the sets. A join takes only the rows among some, unless that is nil.
func (e *Edge) Bring(words []uint64, negate bool, among bitset.Set) []uint64 {
	var flip uint64
	if negate {
		flip = ^flip
	}
	brought := make([]uint64, e.From.Rows)
	for row, far := range e.Index {
		if far >= 0 {
			brought[row] = words[far] ^ flip
		}
	}
	switch {
	case among != nil:
		for row := range among.All {
			brought[e.To.Outer.Index[row]] |= words[row] ^ flip
		}
	case e.IsJoin():
		for row, up := range e.To.Outer.Index {
			brought[up] |= words[row] ^ flip
		}
	}
	return brought
}
