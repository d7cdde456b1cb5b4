package gaifman

import (
	"math/bits"
	"slices"

	"folearn/internal/lists"
	"folearn/internal/numbering"
)

// The edges of a hub are not walked for each tuple that has it. They are counted by
// label once, and each tuple corrects those counts for the few elements that it meets otherwise.

// chooseBulk returns the position with the most edges, and the set of positions
// whose edges are better counted in bulk than walked.
func (t *Typer) chooseBulk(tuple []*vertex) (largest int, bulk uint32) {
	const lookUpCost = 8 // in steps of a walk
	walked := 0
	for i, v := range tuple {
		degree := len(t.site(v).edges)
		if degree+len(v.site.wide) > len(tuple[largest].site.edges)+len(tuple[largest].site.wide) {
			largest = i
		}
		isHub := t.walker.hubDegree > 0 && degree > t.walker.hubDegree
		hasRoom := bits.OnesCount32(bulk) < len(bulkKey{})
		if isHub && hasRoom && isFirst(tuple, i) {
			bulk |= 1 << i
		} else {
			walked += degree
		}
	}
	if degree := len(tuple[largest].site.edges); bulk == 0 && degree > lookUpCost*(1+walked-degree) {
		bulk = 1 << largest
	}
	return largest, bulk
}

// bulkKey lists the elements whose edges are counted together.
type bulkKey [4]*vertex

// labelCount says how many elements have one label: the facts that join them to
// the elements of a bulkKey, and their colour.
type labelCount struct {
	label, colour Type
	count         int32
}

// countInBulk counts all edges at some positions without walking them, and takes
// back those that lead to an element met otherwise.
func (t *Typer) countInBulk(tuple []*vertex, bulk uint32) {
	var key bulkKey
	hubs := key[:0]
	for i, v := range tuple {
		if bulk&(1<<i) != 0 {
			hubs = append(hubs, v)
		}
	}
	mask := bulk | 1<<len(tuple)
	for _, c := range t.labelsOf(key, len(hubs)) {
		t.count(t.spread(c.label, mask), c.colour, c.count)
	}
	takeBack := func(u *vertex) {
		if label := t.jointLabel(hubs, u); label != 0 {
			atoms := t.spread(label, mask)
			t.count(atoms, u.colour, -1)
			t.touch(u, atoms)
		}
	}
	for _, u := range t.touched {
		takeBack(u)
	}
	for i, u := range tuple {
		if isFirst(tuple, i) {
			takeBack(u)
		}
	}
}

// jointLabel returns the facts that join u to the hubs, with its colour, or 0 if there are none.
func (t *Typer) jointLabel(hubs []*vertex, u *vertex) (joint Type) {
	for i, hub := range hubs {
		label, ok := hub.site.label(u)
		if !ok {
			continue
		}
		label = t.spread(label, 1<<i|1<<len(hubs))
		if joint == 0 {
			joint = label
		} else {
			joint = t.union(joint, label)
		}
	}
	return joint
}

// countLabels counts the edges of a site by label, and keeps the result.
func (t *Typer) countLabels(s *site) []labelCount {
	if s.labels != nil {
		return s.labels
	}
	for _, e := range s.edges {
		at := &t.nodes[e.label].group
		if int(*at) >= len(s.labels) || s.labels[*at].label != e.label {
			*at = int32(len(s.labels))
			s.labels = append(s.labels, labelCount{label: e.label, colour: e.to.colour})
		}
		s.labels[*at].count++
	}
	return s.labels
}

// countJointLabels counts the neighbours of several hubs by label. It starts
// from the counts of the largest alone, and so walks only the others.
func (t *Typer) countJointLabels(hubs []*vertex) []labelCount {
	var counts numbering.Map[Type, labelCount]
	add := func(label, colour Type, n int32) {
		c := counts.At(label)
		*c = labelCount{label, colour, c.count + n}
	}
	largest := slices.MaxFunc(hubs, func(a, b *vertex) int { return len(a.site.edges) - len(b.site.edges) })
	mask := uint32(1<<slices.Index(hubs, largest) | 1<<len(hubs))
	for _, c := range t.countLabels(largest.site) {
		add(t.spread(c.label, mask), c.colour, c.count)
	}
	others := lists.Filter(hubs, func(hub *vertex) bool { return hub != largest })
	for i, hub := range others {
		t.steps += int64(4 * len(hub.site.edges))
		for _, e := range hub.site.edges {
			if t.jointLabel(others[:i], e.to) != 0 {
				continue
			}
			if label, ok := largest.site.label(e.to); ok {
				add(t.spread(label, mask), e.to.colour, -1)
			}
			add(t.jointLabel(hubs, e.to), e.to.colour, 1)
		}
	}
	return counts.Values
}

// labelsOf counts the neighbours of the first n elements of key by label, and keeps the result.
func (t *Typer) labelsOf(key bulkKey, n int) []labelCount {
	s := key[0].site
	if n == 1 {
		return t.countLabels(s)
	}
	if s.jointLabels == nil {
		s.jointLabels = map[bulkKey][]labelCount{}
	}
	counts, ok := s.jointLabels[key]
	if !ok {
		counts = t.countJointLabels(slices.Clone(key[:n]))
		s.jointLabels[key] = counts
	}
	return counts
}
