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

var errTooWide = errors.New("the ranges are too wide to prove which constraints follow from others: narrow them, or " +
	"use patterns with fewer letters")

// bisect stops at the first witness in the box.
func (h *witnessSearch) bisect(box []expr.Range) {
	h.steps++
	isCancelled := h.steps%4096 == 0 && h.ctx.Err() != nil
	if h.steps > maxBoxes || h.best != nil || h.stop == 0 || isCancelled {
		h.stop = 0
		return
	}
	if h.goal.tree.Bounds(box).Low != 0 || h.isBoxForbidden(box) {
		return
	}
	widest := 0
	for position, r := range box {
		h.values[h.vars[position]] = r.Low
		if r.Size() > box[widest].Size() {
			widest = position
		}
	}
	whole := box[widest]
	if whole.Size() == 1 {
		h.best = slices.Clone(h.values)
		return
	}
	middle := whole.Low + whole.Size()/2
	halves, first := [2]expr.Range{{Low: whole.Low, High: middle - 1}, {Low: middle, High: whole.High}}, h.random.IntN(2)
	for i := range halves {
		box[widest] = halves[i^first]
		h.bisect(box)
	}
	box[widest] = whole
}

// isBoxForbidden reports whether every tuple of the box violates all of some clause.
func (h *witnessSearch) isBoxForbidden(box []expr.Range) bool {
	for i := range h.parts {
		if slices.ContainsFunc(h.parts[i].forbiddenSets, func(wall mask) bool { return h.allViolated(box, piece{i, wall}) }) {
			return true
		}
	}
	for _, spans := range h.spans {
		for _, span := range spans {
			if !slices.ContainsFunc(span, func(p piece) bool { return !h.allViolated(box, p) }) {
				return true
			}
		}
	}
	return false
}

func (h *witnessSearch) allViolated(box []expr.Range, p piece) bool {
	s := &h.scopes[h.parts[p.part].at]
	var own [maxArity]expr.Range
	for i, v := range s.vars {
		own[i] = box[slices.Index(h.vars, v)]
	}
	for f := range p.forms.all() {
		if s.kind.forms[f].tree.Bounds(own[:]).High != 0 {
			return false
		}
	}
	return true
}
