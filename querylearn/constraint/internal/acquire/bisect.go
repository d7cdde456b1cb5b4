package acquire

// Wide ranges have too many tuples to try. Boxes of them are ruled out at once, by interval
// arithmetic, and the others are halved. That takes time in the surface of a constraint, not its volume.

import (
	"errors"
	"slices"

	"folearn/querylearn/constraint/internal/expr"
)

const (
	manyTuples = 1 << 26
	maxBoxes   = 20_000_000
)

var errTooWide = errors.New("the ranges are too wide to prove which constraints follow from others: narrow them, " +
	"or use patterns with fewer letters")

// bisect stops at the first witness in the box.
func (w *witnessSearch) bisect(box []expr.Range) {
	w.steps++
	isCancelled := w.steps%4096 == 0 && w.ctx.Err() != nil
	isOver := w.best != nil || w.stop == 0
	if isOver || isCancelled || w.steps > maxBoxes {
		w.stop = 0
		return
	}
	if w.goal.tree.Bounds(box).Low != 0 || w.isBoxForbidden(box) {
		return
	}
	widest := 0
	for position, r := range box {
		w.values[w.vars[position]] = r.Low
		if r.Size() > box[widest].Size() {
			widest = position
		}
	}
	whole := box[widest]
	if whole.Size() == 1 {
		w.best = slices.Clone(w.values)
		return
	}
	middle := whole.Low + whole.Size()/2
	halves, first := [2]expr.Range{{Low: whole.Low, High: middle - 1}, {Low: middle, High: whole.High}}, w.random.IntN(2)
	for i := range halves {
		box[widest] = halves[i^first]
		w.bisect(box)
	}
	box[widest] = whole
}

// isBoxForbidden reports whether every tuple of the box violates all of some clause.
func (w *witnessSearch) isBoxForbidden(box []expr.Range) bool {
	for i, p := range w.parts {
		if slices.ContainsFunc(p.forbiddenSets, func(forms mask) bool { return w.allViolated(box, piece{i, forms}) }) {
			return true
		}
	}
	for _, spans := range w.spans {
		for _, span := range spans {
			if !slices.ContainsFunc(span, func(p piece) bool { return !w.allViolated(box, p) }) {
				return true
			}
		}
	}
	return false
}

func (w *witnessSearch) allViolated(box []expr.Range, p piece) bool {
	s := &w.scopes[w.parts[p.part].at]
	var own [maxArity]expr.Range
	for i, v := range s.vars {
		own[i] = box[slices.Index(w.vars, v)]
	}
	for f := range p.forms.all() {
		if s.kind.forms[f].tree.Bounds(own[:]).High != 0 {
			return false
		}
	}
	return true
}
