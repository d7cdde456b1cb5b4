package eval

import (
	"cmp"
	"context"
	"math"
	"slices"
	"sort"

	"folearn/internal/lists"
	"folearn/structure"
)

// slot is the place of a variable, or of a named element, in a machine.
type slot int32

// slots is a set of slots, in ascending order.
type slots []slot

func union(sets ...slots) slots {
	all := slices.Concat(sets...)
	slices.Sort(all)
	return slices.Compact(all)
}

func (s slots) has(v slot) bool {
	_, ok := slices.BinarySearch(s, v)
	return ok
}

func (s slots) meets(other slots) bool {
	if len(s) > len(other) {
		s, other = other, s
	}
	return slices.ContainsFunc(s, other.has)
}

func (s slots) within(other slots) slots { return lists.Filter(s, other.has) }

func (s slots) minus(other slots) slots {
	return lists.Filter(s, func(v slot) bool { return !other.has(v) })
}

// machine is the state of one goroutine's evaluation.
type machine struct {
	env         []structure.Element // by slot; a number variable holds its number
	steps       int64               // the work done so far, about one for each candidate
	nextCheck   int64               // the step at which to look at ctx again
	lastStep    int64               // the step after which to give up
	ctx         context.Context
	sink        *rows // where the running listing task writes
	spare       []*rows
	memos       []memoTable
	memoEntries int
	recent      []recentValue
	searches    map[*cond]*searchPair
	tables      map[*cycle]*tables
	size        int // of the universe
	tuple       []structure.Element
	_           [64]byte // keeps two machines out of one cache line
}

// abort is the panic that ends an evaluation, so that no partial result is
// ever remembered. It never leaves the package.
type abort struct{ err error }

func (m *machine) step() {
	m.steps++
	if m.steps >= m.nextCheck {
		m.checkContext()
	}
}

func (m *machine) checkContext() {
	m.nextCheck = m.steps + 4096
	if err := m.ctx.Err(); err != nil {
		panic(abort{err})
	}
	if m.steps > m.lastStep {
		panic(abort{ErrStepLimit})
	}
}

// gather returns the elements in the given slots. The next call overwrites them.
func (m *machine) gather(args []slot) []structure.Element {
	m.tuple = m.tuple[:0]
	for _, arg := range args {
		m.tuple = append(m.tuple, m.env[arg])
	}
	return m.tuple
}

// unlimited is a budget or a number of rows that is never reached.
const unlimited = math.MaxInt64 / 2

// compactFrom is the number of cells at which a listing first drops its repeats.
const compactFrom = 1 << 16

// rows collects the tuples that a listing task finds.
type rows struct {
	cells     []structure.Element
	width     int
	deadline  int64 // the step at which the listing gives up
	gaveUp    bool
	compactAt int
	room      int // the listing gives up once it has more distinct cells; 0 for any number
	visitor
}

// visitor takes the rows of a listing, in place of their being kept.
type visitor struct {
	visit func()
	// If sign is -1 or 1, it needs only a row with the least or the greatest value of sought.
	sign   int
	sought *expr
}

// list runs a listing task, for at most budget steps and until it has found
// limit rows, repeats included. The rows are sorted and distinct. The caller releases them.
func (m *machine) list(p *plan, width int, budget, limit int64) *rows {
	return m.listInto(rows{width: width, deadline: m.steps + budget}, p, limit)
}

// listInto is list with the width and bounds of shape.
func (m *machine) listInto(shape rows, p *plan, limit int64) *rows {
	var r *rows
	if n := len(m.spare); n > 0 {
		r, m.spare = m.spare[n-1], m.spare[:n-1]
	} else {
		r = new(rows)
	}
	shape.cells, shape.compactAt = r.cells[:0], min(cmp.Or(shape.room, compactFrom), compactFrom)
	*r = shape
	outer := m.sink
	m.sink = r
	p.run(m, limit)
	m.sink = outer
	if !r.gaveUp {
		r.compact()
	}
	return r
}

// visit runs a listing task to its end, and calls v while the slots hold each row.
func (m *machine) visit(p *plan, v visitor) {
	m.release(m.listInto(rows{deadline: m.steps + unlimited, visitor: v}, p, unlimited))
}

func (m *machine) release(r *rows) { m.spare = append(m.spare, r) }

// isOverBudget reports whether the running listing cannot afford more steps, and if so ends it.
func (m *machine) isOverBudget(more int) bool {
	m.sink.gaveUp = m.sink.gaveUp || m.steps+int64(more) > m.sink.deadline
	return m.sink.gaveUp
}

func (r *rows) add(env []structure.Element, out []slot) {
	if r.visit != nil {
		r.visit()
		return
	}
	for _, v := range out {
		r.cells = append(r.cells, env[v])
	}
	if len(r.cells) >= r.compactAt {
		r.compact()
		r.compactAt += 2 * len(r.cells)
		r.gaveUp = r.room > 0 && len(r.cells) > r.room
	}
}

func (r *rows) compact() {
	if len(r.cells) <= r.width {
		return
	}
	if r.width == 1 {
		slices.Sort(r.cells)
		r.cells = slices.Compact(r.cells)
		return
	}
	sort.Sort(r)
	kept := 0
	for i := range r.Len() {
		if kept == 0 || !slices.Equal(r.row(i), r.row(kept-1)) {
			copy(r.row(kept), r.row(i))
			kept++
		}
	}
	r.cells = r.cells[:kept*r.width]
}

func (r *rows) row(i int) []structure.Element { return r.cells[i*r.width:][:r.width] }

func (r *rows) Len() int { return len(r.cells) / r.width }

func (r *rows) Less(i, j int) bool { return slices.Compare(r.row(i), r.row(j)) < 0 }

func (r *rows) Swap(i, j int) {
	a, b := r.row(i), r.row(j)
	for k := range a {
		a[k], b[k] = b[k], a[k]
	}
}
