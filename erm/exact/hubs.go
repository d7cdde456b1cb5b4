package exact

import (
	"context"
	"slices"

	"folearn/gaifman"
	"folearn/internal/erm/ballot"
	"folearn/internal/lists"
	"folearn/internal/numbering"
	"folearn/structure"
)

// route numbers the list of the hubs near an element, with their distances; 0 is the empty list.
// Most elements around a hub share a route, so what follows from it is worked out once.
type route int32

type routeStep struct {
	rest route
	hub  gaifman.Reach
}

// hubMap records which points and elements lie near which hubs.
type hubMap struct {
	radius  int
	points  map[structure.Element][]pointDistance // by hub
	routes  numbering.Values[routeStep]
	routeOf map[structure.Element]route
	zoned   []structure.Element // those with a route

	pointsOf  []*pointSet     // by route, once known
	pointSets []*pointSet     // by number
	numbers   numbering.Lists // of the sets of points
}

type pointDistance struct {
	point    int32
	distance int
}

// pointSet is the set of points to which a route leads. Routes that lead to the same points share one.
type pointSet struct {
	number uint32
	points []int32 // ascending
}

// findRoutes walks around each hub that a point has met.
func (h *hubMap) findRoutes(ctx context.Context, walker *gaifman.Walker, hubs []structure.Element) {
	h.routes.ID(routeStep{rest: -1}) // takes the number of the empty route
	h.routeOf = map[structure.Element]route{}
	for _, hub := range hubs {
		if ctx.Err() != nil {
			break
		}
		points := h.points[hub]
		slices.SortStableFunc(points, func(a, b pointDistance) int { return a.distance - b.distance })
		for _, member := range append(walker.Zone(hub, h.radius-points[0].distance), gaifman.Reach{Element: hub}) {
			step := routeStep{h.routeOf[member.Element], gaifman.Reach{Element: hub, Distance: member.Distance}}
			if step.rest == 0 {
				h.zoned = append(h.zoned, member.Element)
			}
			h.routeOf[member.Element] = route(h.routes.ID(step))
		}
	}
	h.pointsOf = make([]*pointSet, len(h.routes.All))
}

// pointsBehind returns the points that a path through a hub links to e. It leaves scratch empty, as it found it.
func (h *hubMap) pointsBehind(e structure.Element, scratch *ballot.Set) *pointSet {
	whole := h.routeOf[e]
	if h.pointsOf[whole] != nil {
		return h.pointsOf[whole]
	}
	for r := whole; r != 0; r = h.routes.All[r].rest {
		hub := h.routes.All[r].hub
		for _, p := range h.points[hub.Element] {
			if p.distance+hub.Distance > h.radius {
				break
			}
			scratch.Add(p.point)
		}
	}
	defer scratch.Clear()
	slices.Sort(scratch.Members)
	number := h.numbers.ID(lists.Map(scratch.Members, func(p int32) uint32 { return uint32(p) }))
	if int(number) == len(h.pointSets) {
		h.pointSets = append(h.pointSets, &pointSet{number, slices.Clone(scratch.Members)})
	}
	h.pointsOf[whole] = h.pointSets[number]
	return h.pointsOf[whole]
}
