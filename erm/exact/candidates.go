package exact

import (
	"cmp"
	"context"
	"slices"

	"folearn/erm/shard"
	"folearn/gaifman"
	"folearn/internal/erm/ballot"
	"folearn/internal/lists"
	"folearn/internal/numbering"
	"folearn/structure"
)

// A parameter stands to a point in one of three ways. It is near if a path of
// at most 2^rank steps without hubs joins them, and then anything may happen.
// If only such a path through a hub does, points of one fine type (that with
// the hubs cut out) stay together. If it is far, points of one local type do.
// Each of the two partitions thus bounds what a parameter can gain.
//
// A parameter is linked to the points from which it is not far. In a nowhere
// dense class, the number of different sets of linked points is almost linear
// in the number of points, however large the structure is. So candidates are
// grouped by that set, and one bound rules out all choices from some groups.

// candidate is an element that may serve as a parameter.
type candidate struct {
	element  structure.Element
	group    *group
	near     []int32 // points
	fineGain int64   // the most that it can save on the cost of the fine partition
}

// group is a list of candidates that are linked to the same points.
type group struct {
	members   []candidate // by falling gain
	behindHub *pointSet   // the points that are linked through a hub
	others    []int32     // the linked points that are not among those
	localGain int64       // the most that a member can save on the cost of the local partition
}

func (g *group) fineGain() int64 { return g.members[0].fineGain }

// addLinked puts the points that are linked to g into a set.
func (g *group) addLinked(set *ballot.Set) {
	set.Add(g.behindHub.points...)
	set.Add(g.others...)
}

// nearCandidates returns the elements that are near a point, and the hubs that are linked to one. It fills in s.hubs.
func (s *space) nearCandidates(ctx context.Context) []candidate {
	balls, met := make([][]structure.Element, len(s.points)), make([][]gaifman.Reach, len(s.points))
	walkers := make([]*gaifman.Walker, s.workers)
	for i := range walkers {
		walkers[i] = gaifman.NewWalker(s.structure, s.types.HubDegree)
	}
	s.hubs = hubMap{radius: 1 << s.rank, points: map[structure.Element][]pointDistance{}}
	shard.Each(ctx, s.workers, len(s.points), func(worker, i int) {
		balls[i], met[i] = walkers[worker].Ball(s.points[i].Tuple, s.hubs.radius)
	})
	var hubs []structure.Element
	for i := range s.points {
		for _, hub := range met[i] {
			if s.hubs.points[hub.Element] == nil {
				hubs = append(hubs, hub.Element)
			}
			s.hubs.points[hub.Element] = append(s.hubs.points[hub.Element], pointDistance{int32(i), hub.Distance})
		}
	}
	s.hubs.findRoutes(ctx, walkers[0], hubs)
	elements, near := ballot.Invert(balls)
	candidates := make([]candidate, len(elements), len(elements)+len(hubs))
	for i, e := range elements {
		candidates[i] = candidate{element: e, near: near[i]}
	}
	for _, hub := range hubs {
		candidates = append(candidates, candidate{element: hub})
	}
	return candidates
}

// addGroups appends the groups of some candidates, the most promising first.
func (s *space) addGroups(candidates []candidate) {
	groups, local := s.groupByLinks(candidates), s.newGainMeter(s.local)
	hubGains := map[*pointSet]int64{}
	for _, g := range groups {
		slices.SortFunc(g.members, byGain)
		if len(g.behindHub.points) == 0 {
			g.localGain = local.gain(g.others, s.params)
			continue
		}
		if _, ok := hubGains[g.behindHub]; !ok {
			hubGains[g.behindHub] = local.gain(g.behindHub.points, s.params)
		}
		g.localGain = hubGains[g.behindHub]
		for _, p := range g.others {
			g.localGain += s.points[p].For + s.points[p].Against
		}
	}
	slices.SortFunc(groups, func(a, b *group) int {
		byBound := cmp.Compare(s.bound(a.localGain, a.fineGain()), s.bound(b.localGain, b.fineGain()))
		return cmp.Or(byBound, byGain(a.members[0], b.members[0]))
	})
	s.groups = append(s.groups, groups...)
	s.most = make([]gains, len(s.groups)+1)
	for i, g := range slices.Backward(s.groups) {
		s.most[i] = gains{max(g.localGain, s.most[i+1].local), max(g.fineGain(), s.most[i+1].fine)}
	}
}

func byGain(a, b candidate) int {
	return cmp.Or(cmp.Compare(b.fineGain, a.fineGain), cmp.Compare(a.element, b.element))
}

func (s *space) groupByLinks(candidates []candidate) (groups []*group) {
	fine, scratch := s.newGainMeter(s.fine), ballot.NewSet(len(s.points))
	var known numbering.Lists
	var key []uint32
	for _, c := range candidates {
		behindHub := s.hubs.pointsBehind(c.element, scratch)
		key = append(key[:0], behindHub.number)
		for _, p := range c.near {
			if _, found := slices.BinarySearch(behindHub.points, p); !found {
				key = append(key, uint32(p))
			}
		}
		id := int(known.ID(key))
		if id == len(groups) {
			others := lists.Map(key[1:], func(p uint32) int32 { return int32(p) })
			groups = append(groups, &group{behindHub: behindHub, others: others})
		}
		c.group = groups[id]
		c.fineGain = fine.gain(c.near, s.params)
		c.group.members = append(c.group.members, c)
	}
	return groups
}

// addDistant appends the elements that are near no point and may yet matter:
// those behind a hub and, where they can matter to plain FO, all others.
func (s *space) addDistant() {
	listed := map[structure.Element]bool{}
	for _, g := range s.groups {
		for _, c := range g.members {
			listed[c.element] = true
		}
	}
	var candidates []candidate
	add := func(e structure.Element) {
		if !listed[e] {
			candidates = append(candidates, candidate{element: e})
		}
	}
	if s.farMatters(s.params) {
		for e := range s.structure.Size() {
			add(structure.Element(e))
		}
	} else {
		for _, e := range s.hubs.zoned {
			add(e)
		}
	}
	s.addGroups(candidates)
}
