package template

import (
	"cmp"
	"context"
	"encoding/binary"
	"slices"

	"folearn/gaifman"
	"folearn/internal/erm/ballot"
	"folearn/logic"
	"folearn/structure"
)

// maxNearPairs limits the pairs of a point and an element near it that are
// listed. Past it, surroundings are so large that they save nothing.
const maxNearPairs = 1 << 25

// candidates lists the elements worth trying for one parameter.
type candidates struct {
	elements []structure.Element
	near     [][]int32 // the points that each can change; nil if each can change all
	gains    []int64   // the cost that each can save at most, descending
}

// nearCandidates returns the elements within radius of a point, and one that
// stands for all others. It returns nil if they are too many.
func (l *learner) nearCandidates(ctx context.Context, radius int) *candidates {
	walker, pairs := gaifman.NewWalker(l.s, 0), 0
	balls := make([][]structure.Element, len(l.box.Points))
	for i, p := range l.box.Points {
		balls[i], _ = walker.Ball(p.Tuple, radius, nil)
		pairs += len(balls[i])
		if pairs > maxNearPairs || ctx.Err() != nil {
			return nil
		}
	}
	elements, near := ballot.Invert(balls)
	if len(elements) < l.s.Size() {
		far := structure.Element(len(elements))
		for i, e := range slices.Sorted(slices.Values(elements)) {
			if e != structure.Element(i) {
				far = structure.Element(i)
				break
			}
		}
		elements, near = append(elements, far), append(near, nil)
	}
	order, gains := make([]int, len(elements)), make([]int64, len(elements))
	for i, points := range near {
		order[i] = i
		for _, p := range points {
			gains[i] += l.farCosts[p]
		}
	}
	slices.SortFunc(order, func(i, j int) int {
		return cmp.Or(cmp.Compare(gains[j], gains[i]), cmp.Compare(len(near[i]), len(near[j])),
			cmp.Compare(elements[i], elements[j]))
	})
	c := &candidates{}
	for _, i := range order {
		c.elements = append(c.elements, elements[i])
		c.near = append(c.near, near[i])
		c.gains = append(c.gains, gains[i])
	}
	return c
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
