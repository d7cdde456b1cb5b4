package shortest

import (
	"slices"
	"sync"

	"folearn/internal/bitset"
	"folearn/logic"
	"folearn/structure"
)

// selection says which runs of rows a member of a family selects.
type selection uint8

const (
	ownRun   selection = iota // as a value does
	fromRun                   // as a lower bound does
	untilRun                  // as an upper bound does
)

// runs lists some rows for each member of a family, in ascending order.
type runs struct {
	rows   []int32
	starts []int32 // of each member's run, and then the end
}

// newRuns deals rows, which ascend, to so many members.
func newRuns(rows, memberOf []int32, members int) runs {
	starts := make([]int32, members+2)
	for _, m := range memberOf {
		starts[m+2]++
	}
	for m := 2; m < len(starts); m++ {
		starts[m] += starts[m-1]
	}
	dealt := make([]int32, len(rows))
	for i, m := range memberOf {
		dealt[starts[m+1]] = rows[i]
		starts[m+1]++
	}
	return runs{dealt, starts[:members+1]}
}

func (r runs) members() int { return len(r.starts) - 1 }

// of returns the runs of the members from one up to, but not including, another.
func (r runs) of(from, to int) []int32 { return r.rows[r.starts[from]:r.starts[to]] }

// family is a list of atoms that differ in a constant, or of their negations.
type family struct {
	*table
	runs
	selects selection
	// always, if not nil, has rows that every member selects besides.
	always bitset.Set
	// invert makes a member hold at the rows that it does not select.
	invert bool

	depths uint64
	rank   int
	named  func(member int) []structure.Element // may be nil
	write  func(member int, negated bool) logic.Formula
}

// negation returns the family of the negated members.
func (f family) negation() family {
	write := f.write
	f.invert = !f.invert
	f.write = func(member int, negated bool) logic.Formula { return write(member, !negated) }
	return f
}

// addTo cuts the family into groups, and adds them to a set.
func (f family) addTo(s *itemSet) {
	for from, to := 0, 1; from < f.members() && !f.stopped(); from, to = to, to+1 {
		for to < f.members() && f.mayShareGroup(from, to) {
			to++
		}
		s.add(f.item(from, to))
	}
}

func (f *family) mayShareGroup(first, last int) bool {
	rows := len(f.table.rows)
	isCommon := func(member int) bool { return f.selects == ownRun && f.commonValue*len(f.of(member, member+1)) > rows }
	return f.groupsPerFamily*len(f.of(first, last+1)) <= rows && !isCommon(first) && !isCommon(last)
}

// item returns the members from one up to, but not including, another.
func (f *family) item(from, to int) *item {
	it := &item{column: f.column(from, to), size: 1, op: neither, depths: f.depths, rank: f.rank}
	it.gainBound = min(f.gainBound(it.column), f.gainBoundOfAny(from, to))
	if to-from == 1 {
		it.write = func(negated bool) logic.Formula { return f.write(from, negated) }
		it.names = f.names(from)
		return it
	}
	it.width = float32(1+len(f.of(from, to))) / float32(len(f.table.rows))
	it.names = namesOfAny(to-from, func(i int) names { return f.names(from + i) })
	it.halves = sync.OnceValue(func() [2]*item {
		f.reserve(2 * (itemBytes + 8*f.words))
		return [2]*item{f.item(from, (from+to)/2), f.item((from+to)/2, to)}
	})
	return it
}

func (f *family) names(member int) names {
	if f.named == nil {
		return names{}
	}
	return names{all: f.named(member)}
}

func (f *family) column(from, to int) bitset.Set {
	// Every member selects the sure rows, and some member each of the unsure ones.
	var sure, unsure []int32
	switch {
	case f.selects == fromRun:
		sure, unsure = f.of(to-1, f.members()), f.of(from, to-1)
	case f.selects == untilRun:
		sure, unsure = f.of(0, from+1), f.of(from+1, to)
	case to-from == 1:
		sure = f.of(from, to)
	default:
		unsure = f.of(from, to)
	}
	selected := f.setOf(sure)
	for _, row := range unsure {
		if f.sideOf(row) == f.helps() {
			selected.Add(int(row))
		}
	}
	if f.always != nil {
		selected.AddAll(f.always)
	}
	if f.invert {
		return f.all().AndNot(selected)
	}
	return selected
}

// helps returns the side on which it is good for a row to be selected.
func (f *family) helps() side {
	if f.invert {
		return negatives
	}
	return positives
}

// gainBoundOfAny holds for each member alone. A rare value can gain far less than its group's column.
func (f *family) gainBoundOfAny(from, to int) int64 {
	selectsOnlyItsRun := f.selects == ownRun && f.always.Empty()
	if !selectsOnlyItsRun || to-from == 1 {
		return unlimited
	}
	most := 0
	for member := from; member < to; member++ {
		examples, last := 0, int32(-1)
		for _, row := range f.of(member, member+1) {
			if f.sideOf(row) == f.helps() && f.example[row] != last {
				examples, last = examples+1, f.example[row]
			}
		}
		most = max(most, examples)
	}
	return int64(most) * f.weights[f.helps()]
}

// distinct returns the elements without repeats.
func distinct(elements []structure.Element) []structure.Element {
	slices.Sort(elements)
	return slices.Compact(elements)
}
