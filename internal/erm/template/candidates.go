package template

import (
	"cmp"
	"context"
	"encoding/binary"
	"slices"

	"folearn/gaifman"
	"folearn/internal/erm/ballot"
	"folearn/internal/lists"
	"folearn/logic"
	"folearn/structure"
)

// maxNearPairs limits the pairs of a point and an element near it that are
// listed. Past it, surroundings are so large that they save nothing.
const maxNearPairs = 1 << 25

// candidates lists the elements worth trying for one parameter.
type candidates struct {
	elements []structure.Element
	near     []nearCandidate // the same by falling gain; nil if each can change all points
}

type nearCandidate struct {
	element structure.Element
	points  []int32 // that it can change
	gain    int64   // the most cost that it can save
}

// nearCandidates returns the elements within radius of a point, and one that
// stands for all others. It returns nil if they are too many.
func (l *learner) nearCandidates(ctx context.Context, radius int) *candidates {
	walker, pairs := gaifman.NewWalker(l.s, 0), 0
	balls := make([][]structure.Element, len(l.box.Points))
	for i, p := range l.box.Points {
		balls[i], _ = walker.Ball(p.Tuple, radius)
		pairs += len(balls[i])
		if pairs > maxNearPairs || ctx.Err() != nil {
			return nil
		}
	}
	elements, points := ballot.Invert(balls)
	near := make([]nearCandidate, len(elements))
	for i, e := range elements {
		near[i] = nearCandidate{element: e, points: points[i]}
		for _, p := range points[i] {
			near[i].gain += l.farCosts[p]
		}
	}
	slices.Sort(elements)
	far := 0
	for far < len(elements) && int(elements[far]) == far {
		far++
	}
	if far < l.s.Size() {
		near = append(near, nearCandidate{element: structure.Element(far)})
	}
	slices.SortFunc(near, func(a, b nearCandidate) int {
		return cmp.Or(cmp.Compare(b.gain, a.gain), len(a.points)-len(b.points), cmp.Compare(a.element, b.element))
	})
	return &candidates{lists.Map(near, func(c nearCandidate) structure.Element { return c.element }), near}
}

// allCandidates returns every element or, where the template reads only
// properties of y, one element for each combination of them.
func (l *learner) allCandidates(ctx context.Context, y logic.Var) *candidates {
	relations, attributes, only := properties(l.s, l.template, y)
	c, seen := &candidates{}, map[string]bool{}
	var key []byte
	for e := range structure.Element(l.s.Size()) {
		if e%4096 == 4095 && ctx.Err() != nil {
			break
		}
		if only {
			key = key[:0]
			for _, r := range relations {
				key = append(key, byte(r.At(0, e).Len()))
			}
			for _, a := range attributes {
				if code, ok := a.Code(e); ok {
					key = binary.AppendVarint(append(key, 1), code)
				} else {
					key = append(key, 0)
				}
			}
			if seen[string(key)] {
				continue
			}
			seen[string(key)] = true
		}
		c.elements = append(c.elements, e)
	}
	return c
}
