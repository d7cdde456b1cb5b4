package eval

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	"folearn/structure"
)

// Tuples and Count go through the values of the first variable, on all cores,
// and solve the rest for each. A selective condition far from that variable is
// better used from its own end, so one join for the right values is tried
// first, on a fraction of the budget that a sample predicts for the other way.

// starts returns how many values to try for the first variable, and a function that gives them in order.
func (q *Query) starts(ctx context.Context) (n int, at func(int) structure.Element, err error) {
	n, at = q.planner.s.Size(), func(i int) structure.Element { return structure.Element(i) }
	if keys, ok := keysOf(q.formula, q.slots[0]); ok {
		n, at = keys.Len(), keys.Get
	}
	err = q.with(ctx, func(m *machine) {
		list := func(budget int64) bool {
			found := m.list(q.firsts.plan(), 1, budget, unlimited)
			if !found.gaveUp {
				n, at = found.Len(), func(i int) structure.Element { return found.cells[i] }
			}
			return !found.gaveUp
		}
		const sample = 32
		if list(int64(n/sample)) || n < sample*sample {
			return
		}
		start := m.steps
		for i := range sample {
			m.env[q.slots[0]] = at(i * (n / sample))
			q.countRest.plan().addTo(new(value), m, 0)
		}
		list(min(m.steps-start, unlimited/int64(n)) * int64(n/sample) / int64(q.jobs()*len(q.vars)))
	})
	return n, at, err
}

// keysOf returns the shortest of the store's lists that has every value of v with which c can hold.
func keysOf(c *cond, v slot) (shortest structure.Keys, found bool) {
	offer := func(keys structure.Keys, ok bool) {
		if ok && (!found || keys.Len() < shortest.Len()) {
			shortest, found = keys, true
		}
	}
	switch {
	case c.negated || !c.free.has(v):
	case c.kind == condAtom:
		return c.relation.Keys(slices.Index(c.args, v)), true
	case c.kind == condAnd || c.kind == condExists:
		for _, part := range c.parts {
			offer(keysOf(part, v))
		}
	case c.implied != nil:
		return keysOf(c.implied, v)
	default:
		for _, read := range c.reads() {
			offer(read.attribute.Keys(), read.attribute.Relation() == nil && read.args[0] == v)
		}
	}
	return shortest, found
}

// Tuples calls yield on each tuple that satisfies the formula, in ascending
// order, until it returns false. yield must not keep the tuple. A true
// sentence has one tuple, the empty one.
func (q *Query) Tuples(ctx context.Context, yield func(tuple []structure.Element) bool) error {
	if q.regular != nil {
		return q.regular.Tuples(ctx, yield)
	}
	if len(q.vars) == 0 {
		holds, err := q.Holds(ctx, nil)
		if holds {
			yield(nil)
		}
		return err
	}
	n, at, err := q.starts(ctx)
	if err != nil {
		return err
	}
	// A batch grows while its tuples take little memory.
	const roomy = 1 << 18
	for start, length := 0, 1; start < n; {
		length = min(length, n-start)
		pieces, err := q.listBatch(ctx, length, func(i int) structure.Element { return at(start + i) })
		if err != nil {
			return err
		}
		cells := 0
		for _, piece := range pieces {
			cells += len(piece.cells)
			for tuple := range slices.Chunk(piece.cells, len(q.vars)) {
				if !yield(tuple) {
					return nil
				}
			}
		}
		if start += length; cells < roomy {
			length = min(2*length, 1<<16)
		} else {
			length = max(length/2, 1)
		}
	}
	return nil
}

type piece struct {
	start int
	cells []structure.Element
}

// listBatch returns, in order, the tuples that start with one of n elements.
func (q *Query) listBatch(ctx context.Context, n int, at func(int) structure.Element) ([]piece, error) {
	var lock sync.Mutex
	var pieces []piece
	err := q.inParallel(ctx, n, func(m *machine, s span) {
		var cells []structure.Element
		for i := s.start; i < s.end; i++ {
			m.step()
			if m.env[q.slots[0]] = at(i); len(q.slots) > 1 {
				found := m.list(q.listRest.plan(), len(q.slots)-1, unlimited, unlimited)
				for k := range found.Len() {
					cells = append(append(cells, at(i)), found.row(k)...)
				}
				m.release(found)
			} else if q.formula.test(m) {
				cells = append(cells, m.env[q.slots[0]])
			}
		}
		lock.Lock()
		defer lock.Unlock()
		pieces = append(pieces, piece{s.start, cells})
	})
	slices.SortFunc(pieces, func(a, b piece) int { return a.start - b.start })
	return pieces, err
}

// Count returns the number of tuples that satisfy the formula, usually without
// going through them. It fails if the number does not fit.
func (q *Query) Count(ctx context.Context) (int64, error) {
	if q.regular != nil {
		return q.regular.Count(ctx)
	}
	if len(q.vars) == 0 {
		holds, err := q.Holds(ctx, nil)
		if holds {
			return 1, nil
		}
		return 0, err
	}
	total, err := q.count(ctx)
	if err == nil && total.box != nil {
		err = fmt.Errorf("%w: there are %s", errTooMany, total.decimal().Text('f'))
	}
	return total.n, err
}

var errTooMany = errors.New("the number of tuples does not fit in 64 bits")

func (q *Query) count(ctx context.Context) (total value, err error) {
	if q.formula.kind == condAtom { // a stored total
		all := q.planner.lazily(task{goal: counting, vars: q.slots, body: q.formula})
		err = q.with(ctx, func(m *machine) { total = all.plan().run(m, 0) })
		return total, err
	}
	n, at, err := q.starts(ctx)
	if err != nil {
		return total, err
	}
	var lock sync.Mutex
	err = q.inParallel(ctx, n, func(m *machine, s span) {
		var part value
		rest := q.countRest.plan()
		for i := s.start; i < s.end; i++ {
			m.env[q.slots[0]] = at(i)
			rest.addTo(&part, m, 0)
		}
		lock.Lock()
		defer lock.Unlock()
		total = add(total, part)
	})
	return total, err
}
