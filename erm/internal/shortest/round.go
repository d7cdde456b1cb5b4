package shortest

import (
	"cmp"
	"context"
	"math"
	"slices"
	"sync"

	"folearn/erm/shard"
)

const (
	unlimited = math.MaxInt64 / 2
	// givenUp is the cost of a leaf that could not be searched to its end. It beats
	// every true cost, so that the outcome says so even if another machine had the leaf.
	givenUp = -1

	// An opening that leaves at least stripedSize atoms to choose is cut into stripes, so that workers can share it.
	stripedSize, stripesPerOpening = 3, 16
	leavesPerRange                 = 8
)

// round is the search among the formulas of one size.
type round struct {
	operandCache
	root   *table
	whole  hole
	params int
	size   int
	floor  int64 // no shorter formula costs less
	limit  int64 // what a formula must stay below; it is at most floor
	lowest int64 // no formula at all costs less

	// An opening is the first choice that is made for a formula: an edge of the root, or one of its operands.
	edges    []*edge
	operands [2][]operand
	most     [2]int64 // by connective, the cost that there is to correct

	finding sync.Mutex
	found   shard.Choice // the best that this machine has seen
	formula *item
}

func newRound(root *table, size int, floor, limit, lowest int64) *round {
	r := &round{
		root: root, whole: rootHole(root), params: root.problem.Params,
		size: size, floor: floor, limit: limit, lowest: lowest,
	}
	r.need = floor - limit + 1
	if size > 1 {
		r.edges = root.edges()
		for op := and; op <= or; op++ {
			s, corrects := r.newScanner(limit), op.loses().other()
			r.operands[op] = s.choose(&r.whole, op, size)
			r.most[op] = s.cost(&r.whole, root.constant[corrects], corrects, unlimited)
		}
	}
	return r
}

func (r *round) newScanner(limit int64) *scanner {
	return &scanner{round: r, limit: limit, least: r.lowest}
}

func (r *round) openings() int {
	if r.size == 1 {
		return 1
	}
	return len(r.edges) + len(r.operands[and]) + len(r.operands[or])
}

// opening returns an edge, or else a connective and its operands from the chosen one on.
func (r *round) opening(number int) (*edge, connective, []operand) {
	if number < len(r.edges) {
		return r.edges[number], neither, nil
	}
	// The two connectives take turns, so that the most promising operands of both come first.
	number -= len(r.edges)
	turns := min(len(r.operands[and]), len(r.operands[or]))
	op, index := connective(number%2), number/2
	if index >= turns {
		op, index = and, number-turns
		if len(r.operands[and]) == turns {
			op = or
		}
	}
	return nil, op, r.operands[op][index:]
}

func (r *round) stripes(opening int) int {
	if r.size <= stripedSize {
		return 1
	}
	if e, _, operands := r.opening(opening); e == nil && r.size-operands[0].size < stripedSize {
		return 1
	}
	return stripesPerOpening
}

// scan searches the leaf of an opening and a stripe.
func (r *round) scan(s *scanner, path []int) {
	s.best, s.stripe, s.stripes = nil, path[1], r.stripes(path[0])
	if r.size == 1 {
		s.fill(&r.whole, 1, neither)
	} else if e, op, operands := r.opening(path[0]); e != nil {
		s.follow(&r.whole, e, r.size)
	} else {
		s.beside(&r.whole, op, r.size, operands, r.most[op])
	}
}

// search describes the round for the cores or the machines.
func (r *round) search() *shard.Search {
	scanners := make([]*scanner, r.root.problem.Workers())
	return &shard.Search{
		Depth: 2, Limit: r.limit, Grain: leavesPerRange, Workers: len(scanners),
		Branches: func(path []int) (from, to int) {
			if len(path) == 0 {
				return 0, r.openings()
			}
			return 0, r.stripes(path[0])
		},
		Bound: func([]int, int) int64 { return r.lowest },
		Score: func(worker int, path []int, limit int64) int64 {
			if scanners[worker] == nil {
				scanners[worker] = r.newScanner(limit)
			}
			s := scanners[worker]
			s.limit = min(limit, r.limit)
			r.scan(s, path)
			if s.best != nil {
				r.remember(path, s)
			}
			switch {
			case r.root.stopped():
				return givenUp
			case s.best == nil:
				return limit
			}
			return s.limit
		},
	}
}

func (r *round) remember(path []int, s *scanner) {
	r.finding.Lock()
	defer r.finding.Unlock()
	isBetter := cmp.Or(cmp.Compare(s.limit, r.found.Cost), slices.Compare(path, r.found.Path)) < 0
	if r.formula == nil || isBetter {
		r.found, r.formula = shard.Choice{Path: slices.Clone(path), Cost: s.limit}, s.best
	}
}

// winner returns the formula of an outcome and its cost, or a better one that this machine has seen, or nil.
func (r *round) winner(o shard.Outcome) (*item, int64) {
	isAsGood := !o.Complete && r.found.Cost <= o.Cost
	isKnown := r.formula != nil && (slices.Equal(o.Path, r.found.Path) || isAsGood)
	if o.Path == nil || o.Cost == givenUp || isKnown {
		return r.formula, r.found.Cost
	}
	// Another machine found it. It is the first of that cost in its leaf.
	r.root.ctx = context.WithoutCancel(r.root.ctx)
	s := r.newScanner(o.Cost + 1)
	s.least = o.Cost
	r.scan(s, o.Path)
	return s.best, o.Cost
}
