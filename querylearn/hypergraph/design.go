// Package hypergraph plans pooled experiments and reads their results.
//
// Some sets of items, the edges of a hidden hypergraph, react. A pool is
// positive when it holds a whole edge. [Plan] chooses all the pools at once,
// and [Design.Decode] finds the edges from the results without trying every
// set of items. Items and pools count from 0.
package hypergraph

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat/combin"
)

// Limits on a request, far above what a laboratory pipettes.
const (
	maxItems  = 100_000_000
	maxPools  = 1_000_000
	maxEdges  = 1000
	maxRank   = 8
	maxErrors = 1000
)

// An Edge is a set of items in increasing order.
type Edge []int

// A Spec says what a design must be able to find.
type Spec struct {
	Items int `json:"items"`
	// Edges and Rank bound the number of edges and the items in each.
	Edges int `json:"edges"`
	Rank  int `json:"rank"`
	// Failure is the accepted chance of a wrong answer, for any one hypergraph
	// fixed before the design is drawn. Zero asks for an exact design.
	Failure float64 `json:"failure,omitempty"`
	// Errors is the number of wrong results to tolerate.
	Errors int `json:"errors,omitempty"`
	// PoolSize is the most items in one pool. Zero means no limit.
	PoolSize int `json:"pool_size,omitempty"`
	// Seed draws a randomised design.
	Seed uint64 `json:"seed,omitempty"`
	// Names is empty, or holds one distinct name per item.
	Names []string `json:"names,omitempty"`
}

// Check returns an error if a field is out of range. Plan calls it.
func (s Spec) Check() error {
	switch {
	case s.Items < 2 || s.Items > maxItems:
		return fmt.Errorf("%d items: there must be 2 to %d", s.Items, maxItems)
	case s.Edges < 1 || s.Edges > maxEdges:
		return fmt.Errorf("%d edges: there must be 1 to %d", s.Edges, maxEdges)
	case s.Rank < 1 || s.Rank > min(maxRank, s.Items):
		return fmt.Errorf("rank %d: it must be 1 to %d", s.Rank, min(maxRank, s.Items))
	case !(s.Failure >= 0 && s.Failure < 1):
		return fmt.Errorf("failure %v: it must be a probability below 1", s.Failure)
	case s.Errors < 0 || s.Errors > maxErrors:
		return fmt.Errorf("%d wrong results: there must be 0 to %d", s.Errors, maxErrors)
	case s.PoolSize != 0 && s.PoolSize < s.Rank:
		return fmt.Errorf("a pool of %d items cannot hold an edge of %d", s.PoolSize, s.Rank)
	case len(s.Names) != 0 && len(s.Names) != s.Items:
		return fmt.Errorf("%d names for %d items", len(s.Names), s.Items)
	}
	seen := make(map[string]bool, len(s.Names))
	for _, name := range s.Names {
		if name == "" || seen[name] {
			return fmt.Errorf("the item name %q is empty or repeated", name)
		}
		seen[name] = true
	}
	return nil
}

// capacity is the most items that a pool may hold.
func (s Spec) capacity() int {
	if s.PoolSize == 0 {
		return s.Items
	}
	return min(s.PoolSize, s.Items)
}

// LowerBound returns a number of pools below which no exact design exists: the
// results must number every hypergraph, and some pool must hold each edge.
func (s Spec) LowerBound() int {
	sets := math.Round(binomial(s.Items, s.Rank))
	bits := 0.0
	for i := range int(min(float64(s.Edges), max(sets/2, 1))) {
		bits += math.Log2((sets - float64(i)) / float64(i+1))
	}
	covering := float64(2*s.Errors+1) * sets / binomial(s.capacity(), s.Rank)
	return int(math.Ceil(max(bits+float64(2*s.Errors), covering) - 1e-6))
}

func binomial(n, k int) float64 {
	if k > n {
		return 0
	}
	return combin.GeneralizedBinomial(float64(n), float64(k))
}

// A layout says which items go into which pools.
type layout interface {
	pools() int
	// holding returns the pools that hold all of a non-empty set, in order.
	holding(set Edge) []int
	members() iter.Seq2[int, []int]
	// search looks for edges that contradict at most slack results. Failing
	// that it returns the edges it came by. Complete is false if it gave up.
	search(ctx context.Context, positive []bool, slack int) (edges []Edge, complete bool)
	// withEdges returns the same pools, searched for more edges than they promise to tell apart.
	withEdges(edges int) layout
	String() string
}

// A Design is a list of pools. It is safe for concurrent use.
type Design struct {
	spec   Spec
	layout layout
}

// Plan returns the design with the fewest pools among the constructions that
// meet spec. It is exact unless spec allows failure and chance saves pools.
func Plan(ctx context.Context, spec Spec) (*Design, error) {
	if err := spec.Check(); err != nil {
		return nil, err
	}
	limit := maxPools + 1
	var random *randomPools
	if spec.Failure > 0 {
		random = planRandom(spec)
		if random != nil {
			limit = random.Pools + 1
		}
	}
	code := planCode(ctx, spec, limit)
	switch {
	case ctx.Err() != nil:
		return nil, ctx.Err()
	case code != nil:
		return &Design{spec, code}, nil
	case random == nil:
		return nil, errTooManyPools
	}
	if err := random.obeyCap(ctx); err != nil {
		return nil, err
	}
	return &Design{spec, random}, nil
}

var errTooManyPools = errors.New("the design needs over a million pools: allow a chance of failure or larger pools, " +
	"or lower the edges or the rank")

// Spec returns what the design was planned for.
func (d *Design) Spec() Spec { return d.spec }

// Pools returns the number of pools.
func (d *Design) Pools() int { return d.layout.pools() }

// Exact reports whether the design tells all hypergraphs of its Spec apart.
func (d *Design) Exact() bool {
	_, exact := d.layout.(*code)
	return exact
}

// Construction describes how the pools were made.
func (d *Design) Construction() string { return d.layout.String() }

// Members yields each pool with its items in increasing order. The slice is
// valid only until the next pool.
func (d *Design) Members() iter.Seq2[int, []int] { return d.layout.members() }

// Results returns what the pools show when these non-empty edges react.
func (d *Design) Results(edges []Edge) []bool { return results(d.layout, edges) }

func results(l layout, edges []Edge) []bool {
	positive := make([]bool, l.pools())
	for _, e := range edges {
		for _, pool := range l.holding(e) {
			positive[pool] = true
		}
	}
	return positive
}

// contradicted lists the pools whose result is not what edges would give.
func contradicted(l layout, edges []Edge, positive []bool) []int {
	var pools []int
	for pool, want := range results(l, edges) {
		if want != positive[pool] {
			pools = append(pools, pool)
		}
	}
	return pools
}

func (e Edge) within(other Edge) bool {
	for _, item := range e {
		if !slices.Contains(other, item) {
			return false
		}
	}
	return true
}

// with returns a copy of e that has the item.
func (e Edge) with(item int) Edge {
	at, found := slices.BinarySearch(e, item)
	if found {
		return slices.Clone(e)
	}
	return slices.Insert(slices.Clone(e), at, item)
}

func without[S ~[]T, T any](s S, i int) S { return slices.Concat(s[:i], s[i+1:]) }

// holdsAny reports whether e contains one of edges.
func (e Edge) holdsAny(edges []Edge) bool {
	return slices.ContainsFunc(edges, func(other Edge) bool { return other.within(e) })
}

func sorted(edges []Edge) []Edge {
	return slices.SortedFunc(slices.Values(edges), slices.Compare)
}
