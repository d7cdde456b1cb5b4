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

	reachOf []*reach // by route, once known
	reaches map[string]*reach
}

type pointDistance struct {
	point    int32
	distance int
}

// reach is the set of points to which a route leads. Routes that lead to the same points share one.
type reach struct {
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
	h.reachOf, h.reaches = make([]*reach, len(h.routes)), map[string]*reach{}
}

// reachFrom returns the points that a path through a hub links to e. It leaves scratch empty, as it found it.
func (h *hubMap) reachFrom(e structure.Element, scratch *ballot.Set) *reach {
	whole := h.routeOf[e]
	if h.reachOf[whole] != nil {
		return h.reachOf[whole]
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
	if h.reaches[string(key)] == nil {
		h.reaches[string(key)] = &reach{len(h.reaches), slices.Clone(scratch.Members)}
	}
	h.reachOf[whole] = h.reaches[string(key)]
	return h.reachOf[whole]
}
