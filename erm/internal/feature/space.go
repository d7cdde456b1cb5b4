package feature

import (
	"slices"

	"folearn/erm/internal/ground"
	"folearn/erm/internal/tuning"
	"folearn/erm/learn"
)

// Space holds the contexts of one sample that are open so far, and their stocks. Between
// calls of Open it is safe for concurrent use.
type Space struct {
	Root *ground.Table
	// Work counts the cells that were touched to build the tables, and Bytes the memory that they hold.
	Work, Bytes int64
	// Narrowed is set once a join was left out for its size.
	Narrowed bool
	// IsIncomplete is set once a table near the root had too many atoms to try them all.
	IsIncomplete bool

	stocks map[*ground.Table]*Stock
}

// NewSpace returns the space whose root has the examples of p. Reach bounds the bits of
// the terms of a literal.
func NewSpace(p *learn.Problem, reach float32) *Space {
	s := &Space{Root: ground.NewRoot(p, reach), stocks: map[*ground.Table]*Stock{}}
	s.Work = s.Root.Work
	s.add(s.Root, s.newStock(s.Root))
	return s
}

func (s *Space) add(t *ground.Table, stock *Stock) {
	s.stocks[t] = stock
	s.IsIncomplete = s.IsIncomplete || t.IsIncomplete
	s.Work += stock.work
	s.Bytes += stock.bytes(t)
}

// Stock returns the stock of an open table.
func (s *Space) Stock(t *ground.Table) *Stock { return s.stocks[t] }

// Price estimates the work of opening an edge, by what a row has taken so far.
func (s *Space) Price(e *ground.Edge) int64 {
	from := s.stocks[e.From]
	perRow := min(tuning.MostRowWork, (e.From.Work+from.work)/int64(e.From.Rows))
	return int64(e.Size+tuning.FirstSample/8) * max(perRow, tuning.MostRowWork/4)
}

// Fits reports whether there is memory for the tables of some edges. If not, the space has narrowed.
func (s *Space) Fits(edges ...*ground.Edge) bool {
	const bytesPerRow = 200
	bytes := s.Bytes
	for _, e := range edges {
		bytes += int64(e.Size) * bytesPerRow
	}
	s.Narrowed = s.Narrowed || bytes > tuning.MostBytes
	return bytes <= tuning.MostBytes
}

// Open builds the tables of some edges, and stocks them. It calls parallel once, to run
// its jobs in any order.
func (s *Space) Open(edges []*ground.Edge, parallel func(jobs int, run func(job int))) {
	// The largest come first, so that no core is left with one at the end.
	edges = slices.SortedStableFunc(slices.Values(edges), func(a, b *ground.Edge) int { return b.Size - a.Size })
	tables, stocks, work := make([]*ground.Table, len(edges)), make([]*Stock, len(edges)), make([]int64, len(edges))
	parallel(len(edges), func(i int) {
		// The size of a closure is a guess, which may be far too low.
		limit := min(int(s.Root.World.Reach)*(edges[i].Size+tuning.FirstSample/8), tuning.MostRows)
		tables[i], work[i] = edges[i].Build(limit)
		if tables[i] != nil {
			stocks[i] = s.newStock(tables[i])
		}
	})
	for i, e := range edges {
		s.Work += work[i]
		e.To, e.Failed = tables[i], tables[i] == nil
		if !e.Failed {
			e.Size = e.To.Rows
			s.add(e.To, stocks[i])
		}
	}
}

// Transfer returns the feature of this space that has the form of a formula of another.
// A part that this space cannot express is left out, and if that is all, the result is nil.
func (s *Space) Transfer(f *Feature) *Feature { return s.transfer(f, s.Root) }

func (s *Space) transfer(f *Feature, t *ground.Table) *Feature {
	if f.Op == Truth {
		return Constant(t, f.Is(true))
	}
	if len(f.Args) == 0 {
		return s.stocks[t].leaves[f.ID]
	}
	form, inner := *f, t
	if f.Edge != nil {
		form.Edge = s.openLike(f.Edge, t)
		if form.Edge == nil {
			return nil
		}
		inner = form.Edge.To
	}
	var args []*Feature
	for _, arg := range f.Args {
		if moved := s.transfer(arg, inner); moved != nil {
			args = append(args, moved)
		}
	}
	if len(args) == 0 || len(args) < len(f.Args) && !f.Op.IsJunction() {
		return nil
	}
	form.Table = t
	return form.With(args...)
}

// openLike opens the edge of t that has the form of another space's.
func (s *Space) openLike(other *ground.Edge, t *ground.Table) *ground.Edge {
	if t.Outer != nil && t.Outer.ID == other.ID {
		return t.Outer
	}
	at := slices.IndexFunc(t.Edges, func(e *ground.Edge) bool { return e.ID == other.ID })
	if at < 0 {
		return nil
	}
	e := t.Edges[at]
	if e.IsClosed() && s.Fits(e) {
		e.Size = max(e.Size, other.Size*e.From.Rows/other.From.Rows)
		s.Open([]*ground.Edge{e}, func(_ int, run func(int)) { run(0) })
	}
	if e.To == nil {
		return nil
	}
	return e
}
