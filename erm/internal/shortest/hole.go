package shortest

import (
	"math/bits"

	"folearn/internal/bitset"
)

// hole is a formula with one part left open, as a function from the column of that part to the errors.
// It has a stage for each table from the root to that of the part, all in the bits of the last.
type hole struct {
	table *table
	stage
	// above are the stages of the ancestors, the root's first.
	above []stage
	// least is the cost on each side if the part is right at every row.
	least [2]int64
	names names
}

// stage maps the truth values at the rows of one table to (values & open) ^ flip. That takes in the
// operands beside the open part. The result marks the witnesses of a quantifier, or at the root the errors.
type stage struct {
	open, flip bitset.Set
	// witnesses is how many of them the quantifier asks for.
	witnesses int
}

func rootHole(t *table) hole {
	flip := t.newSet()
	copy(flip[:t.split], t.all())
	return hole{table: t, stage: stage{open: t.all(), flip: flip}}
}

// arena hands out sets that are given back in reverse order.
type arena struct {
	words []uint64
	used  int
}

func (a *arena) set(words int) bitset.Set {
	if a.used+words > len(a.words) {
		a.words = make([]uint64, 2*(a.used+words)) // the sets that are out keep the old array
	}
	a.used += words
	return a.words[a.used-words : a.used : a.used]
}

// beside returns the hole that is left when an operand is put beside the open part.
func (h *hole) beside(op connective, operand bitset.Set, a *arena) hole {
	next := *h
	next.open = a.set(len(operand))
	if op == and {
		for i, word := range operand {
			next.open[i] = h.open[i] & word
		}
		return next
	}
	next.flip = a.set(len(operand))
	for i, word := range operand {
		next.open[i], next.flip[i] = h.open[i]&^word, h.flip[i]^h.open[i]&word
	}
	return next
}

// lowered returns the stages of h in the bits of a table one step below.
func (h *hole) lowered(to *table, a *arena) []stage {
	move := func(above bitset.Set) bitset.Set {
		set := a.set(to.words)
		clear(set)
		return to.move(set, above)
	}
	stages := make([]stage, 0, len(h.above)+1)
	for _, s := range h.above {
		stages = append(stages, stage{move(s.open), move(s.flip), s.witnesses})
	}
	return append(stages, stage{move(h.open), move(h.flip), h.witnesses})
}

// within returns the hole for the body of a quantifier that fills h, from the stages that lowered returned.
func (h *hole) within(to *table, q quantifier, stages []stage) hole {
	body := *h
	body.table, body.above, body.stage = to, stages, stage{to.all(), to.constant[positives], q.least}
	if q.dual { // negate the body, and the result
		last := stages[len(stages)-1]
		last.flip = last.flip.Xor(last.open)
		body.flip, body.above = to.all(), append(stages[:len(stages)-1:len(stages)-1], last)
	}
	return body
}

// chunk is how many words are taken through all stages before the errors are counted.
const chunk = 16

// costCounter evaluates holes. It is for one goroutine.
type costCounter struct {
	buffer  [chunk]uint64
	carries []uint64
}

// cost returns the cost on one side if the open part has a column. If that is limit or more, it may stop there.
func (m *costCounter) cost(h *hole, column bitset.Set, s side, limit int64) int64 {
	from, to := h.table.span(s)
	if len(h.above) > 0 {
		return m.costBelow(h, column, s, limit)
	}
	column = column[from:to]
	open, flip, errors := h.open[from:to], h.flip[from:to], 0
	open, flip = open[:len(column)], flip[:len(column)]
	for i, word := range column {
		errors += bits.OnesCount64(word&open[i] ^ flip[i])
	}
	return int64(errors) * h.table.weights[s]
}

func (m *costCounter) costBelow(h *hole, column bitset.Set, s side, limit int64) (cost int64) {
	passes := h.witnesses
	for i := range h.above {
		passes += h.above[i].witnesses
	}
	m.carries = append(m.carries[:0], make([]uint64, passes)...)
	root := &h.above[0]
	for from, end := h.table.span(s); from < end && cost < limit; from += chunk {
		to := min(from+chunk, end)
		values, words := column[from:to], m.buffer[:to-from]
		carries, at := m.carries, &h.stage
		for depth := len(h.above) - 1; depth >= 0; depth-- {
			open, flip := at.open[from:to][:len(words)], at.flip[from:to][:len(words)]
			for i, word := range values[:len(words)] {
				words[i] = word&open[i] ^ flip[i]
			}
			gather(words, h.table.inner[depth][from:], carries[:at.witnesses])
			values, carries, at = words, carries[at.witnesses:], &h.above[depth]
		}
		open, flip, errors := root.open[from:to][:len(words)], root.flip[from:to][:len(words)], 0
		for i, word := range words {
			errors += bits.OnesCount64(word&open[i] ^ flip[i])
		}
		cost += int64(errors) * h.table.weights[s]
	}
	return cost
}

// isBelow reports whether a column in the open part costs less than limit. It looks at one side first.
func (m *costCounter) isBelow(h *hole, column bitset.Set, first side, limit int64) bool {
	second := first.other()
	cost := m.cost(h, column, first, limit-h.least[second])
	return cost+h.least[second] < limit && cost+m.cost(h, column, second, limit-cost) < limit
}
