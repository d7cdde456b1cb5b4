package eval

import (
	"cmp"
	"folearn/structure"
	"slices"
	"sort"
)

// compactFrom is the number of cells at which a listing first drops its repeats.
const compactFrom = 1 << 16

// rows collects the tuples that a listing task finds.
type rows struct {
	cells     []structure.Element
	width     int
	deadline  int64 // the step at which the listing gives up
	gaveUp    bool
	compactAt int
	maxCells  int // the listing gives up once it has more distinct cells; 0 for any number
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
	shape.cells, shape.compactAt = r.cells[:0], min(cmp.Or(shape.maxCells, compactFrom), compactFrom)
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
		r.gaveUp = r.maxCells > 0 && len(r.cells) > r.maxCells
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
