package eval

import (
	"context"
	"math"
	"slices"

	"folearn/internal/lists"
	"folearn/internal/logic/abort"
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

func (m *machine) step() {
	m.steps++
	if m.steps >= m.nextCheck {
		m.checkContext()
	}
}

// checkContext aborts an evaluation that is to stop, so that no partial result is ever remembered.
func (m *machine) checkContext() {
	m.nextCheck = m.steps + 4096
	abort.If(m.ctx.Err())
	if m.steps > m.lastStep {
		abort.If(ErrStepLimit)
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

// scatter puts a tuple into the given slots.
func (m *machine) scatter(args []slot, tuple []structure.Element) {
	for i, arg := range args {
		m.env[arg] = tuple[i]
	}
}

// unlimited is a budget or a number of rows that is never reached.
const unlimited = math.MaxInt64 / 2
