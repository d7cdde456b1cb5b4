package eval

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"

	"folearn/internal/logic/abort"
	"folearn/structure"
)

// Tuples and Count go through the values of the first variable, on all cores, and solve the rest
// for each. If a condition far from that variable leaves few tuples, it is quicker to start there. So
// one join for just the useful values is tried first, with a part of the work that the other way would take.

// starts returns how many values to try for the first variable, and a function that gives them in order.
func (q *Query) starts(ctx context.Context) (n int, at func(int) structure.Element, err error) {
	n, at = q.candidates(0)
	err = q.with(ctx, func(m *machine) {
		list := func(budget int64) bool {
			found := m.list(q.firsts.plan(), 1, budget, unlimited)
			if !found.gaveUp {
				n, at = found.Len(), func(i int) structure.Element { return found.cells[i] }
			}
			return !found.gaveUp
		}
		const sample, mostCounted = 32, 5
		if list(int64(n/sample)) || n < sample*sample {
			return
		}
		// With many variables, counting the tuples of one start may take far longer than listing the first few.
		if len(q.vars) > mostCounted {
			list(int64(n) * sample)
			return
		}
		start := m.steps // a sample of the values predicts the work on all
		for i := range sample {
			m.env[q.slots[0]] = at(i * (n / sample))
			q.countRest.plan().addTo(new(value), m, 0)
		}
		list(min(m.steps-start, unlimited/int64(n)) * int64(n/sample) / int64(q.jobs()*len(q.vars)))
	})
	return n, at, err
}

// candidates returns how many values the ith variable may have by the store's lists, and a
// function that gives them in order.
func (q *Query) candidates(i int) (n int, at func(int) structure.Element) {
	if keys, ok := keysOf(q.formula, q.slots[i]); ok {
		return keys.Len(), keys.Get
	}
	return q.planner.s.Size(), func(i int) structure.Element { return structure.Element(i) }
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
	_, err = q.stream(ctx, nil, n, at, yield)
	return err
}

// stream yields the tuples that continue prefix with one of n elements, and
// reports whether yield wants more. It holds only a batch of them at a time:
// where one element alone has too many, that joins the prefix.
func (q *Query) stream(ctx context.Context, prefix []structure.Element, n int, at func(int) structure.Element,
	yield func([]structure.Element) bool) (bool, error) {
	for start, length := 0, 1; start < n; {
		length = min(length, n-start)
		pieces, err := q.listBatch(ctx, prefix, length, func(i int) structure.Element { return at(start + i) })
		more := true
		switch {
		case errors.Is(err, errNoRoom) && length > 1:
			length = max(length/8, 1)
			continue
		case errors.Is(err, errNoRoom):
			n, next := q.candidates(len(prefix) + 1)
			more, err = q.stream(ctx, append(slices.Clip(prefix), at(start)), n, next, yield)
			start++
		case err == nil:
			var cells int
			cells, more = yieldAll(pieces, len(q.vars), yield)
			start += length
			if cells < q.planner.settings.listedCells/8 { // a batch grows while its tuples take little memory
				length = min(2*length, 1<<16)
			} else {
				length = max(length/2, 1)
			}
		}
		if err != nil || !more {
			return false, err
		}
	}
	return true, nil
}

type piece struct {
	start int
	cells []structure.Element
}

func yieldAll(pieces []piece, width int, yield func([]structure.Element) bool) (cells int, more bool) {
	for _, piece := range pieces {
		cells += len(piece.cells)
		for tuple := range slices.Chunk(piece.cells, width) {
			if !yield(tuple) {
				return cells, false
			}
		}
	}
	return cells, true
}

var errNoRoom = errors.New("a batch has too many tuples")

// listBatch returns, in order, the tuples that continue prefix with one of n elements.
func (q *Query) listBatch(ctx context.Context, prefix []structure.Element, n int,
	at func(int) structure.Element) ([]piece, error) {
	var lock sync.Mutex
	var pieces []piece
	var held atomic.Int64
	given, room := q.slots[:len(prefix)+1], int64(q.planner.settings.listedCells)
	err := q.inParallel(ctx, n, func(m *machine, s span) {
		q.load(m, prefix)
		var cells []structure.Element
		for i := s.start; i < s.end; i++ {
			m.step()
			m.env[given[len(prefix)]] = at(i)
			cells = q.appendTuples(cells, m, given)
			if n > 1 && held.Load()+int64(len(cells)) > 4*room {
				abort.If(errNoRoom)
			}
		}
		held.Add(int64(len(cells)))
		lock.Lock()
		defer lock.Unlock()
		pieces = append(pieces, piece{s.start, cells})
	})
	slices.SortFunc(pieces, func(a, b piece) int { return a.start - b.start })
	return pieces, err
}

// appendTuples appends the tuples that agree with m on the first few variables.
func (q *Query) appendTuples(cells []structure.Element, m *machine, given slots) []structure.Element {
	shape := rows{width: len(q.slots) - len(given), deadline: m.steps + unlimited}
	if shape.width == 0 {
		if q.formula.test(m) {
			cells = append(cells, m.gather(given)...)
		}
		return cells
	}
	if shape.width > 1 { // else there are no more rows than elements
		shape.maxCells = max(q.planner.settings.listedCells, q.planner.s.Size()) // so that a scan of the next variable pays
	}
	found := m.listInto(shape, q.listRest[len(given)-1].plan(), unlimited)
	defer m.release(found)
	if found.gaveUp {
		abort.If(errNoRoom)
	}
	start := m.gather(given)
	for k := range found.Len() {
		cells = append(append(cells, start...), found.row(k)...)
	}
	return cells
}

// Count returns the number of tuples that satisfy the formula, usually without
// going through them. It fails if the number does not fit.
func (q *Query) Count(ctx context.Context) (int64, error) {
	if q.regular != nil {
		return q.regular.Count(ctx)
	}
	total, err := q.count(ctx)
	if err == nil && total.box != nil {
		err = fmt.Errorf("the number of tuples does not fit in 64 bits: there are %s", total.decimal().Text('f'))
	}
	return total.n, err
}

func (q *Query) count(ctx context.Context) (total value, err error) {
	if len(q.vars) == 0 || q.formula.kind == condAtom { // there is no loop to share out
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
