package exact

import (
	"context"
	"encoding/binary"
	"slices"

	"folearn/gaifman"
	"folearn/internal/erm/ballot"
	"folearn/structure"
)

// route identifies a list of hubs with their distances; 0 is the empty one.
type route int32

type routeStep struct {
	rest route
	hub  gaifman.Reach
}

// hubMap records which points and elements lie near which hubs.
type hubMap struct {
	radius  int
	points  map[structure.Element][]pointDistance // by hub
	routes  []routeStep
	routeOf map[structure.Element]route
	zoned   []structure.Element // those with a route

	pointsOf  []*pointSet // by route, once known
	pointSets map[string]*pointSet
}

type pointDistance struct {
	point    int32
	distance int
}

// pointSet is the set of points to which a route leads. Routes that lead to the same points share one.
type pointSet struct {
	number int
	points []int32 // ascending
}

// findRoutes walks around each hub that a point has met.
func (h *hubMap) findRoutes(ctx context.Context, walker *gaifman.Walker, hubs []structure.Element) {
	h.routes, h.routeOf = make([]routeStep, 1), map[structure.Element]route{}
	known := map[routeStep]route{}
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
			if known[step] == 0 {
				known[step] = route(len(h.routes))
				h.routes = append(h.routes, step)
			}
			h.routeOf[member.Element] = known[step]
		}
	}
	h.pointsOf, h.pointSets = make([]*pointSet, len(h.routes)), map[string]*pointSet{}
}

// pointsBehind returns the points that a path through a hub links to e. It leaves scratch empty, as it found it.
func (h *hubMap) pointsBehind(e structure.Element, scratch *ballot.Set) *pointSet {
	whole := h.routeOf[e]
	if h.pointsOf[whole] != nil {
		return h.pointsOf[whole]
	}
	for r := whole; r != 0; r = h.routes[r].rest {
		hub := h.routes[r].hub
		for _, p := range h.points[hub.Element] {
			if p.distance+hub.Distance > h.radius {
				break
			}
			scratch.Add(p.point)
		}
	}
	defer scratch.Clear()
	slices.Sort(scratch.Members)
	var key []byte
	for _, p := range scratch.Members {
		key = binary.AppendUvarint(key, uint64(p))
	}
	if h.pointSets[string(key)] == nil {
		h.pointSets[string(key)] = &pointSet{len(h.pointSets), slices.Clone(scratch.Members)}
	}
	h.pointsOf[whole] = h.pointSets[string(key)]
	return h.pointsOf[whole]
}
