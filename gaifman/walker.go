package gaifman

import (
	"slices"

	"folearn/internal/lists"
	"folearn/structure"
)

// Walker lists neighbourhoods in the Gaifman graph, and keeps what it has
// read. It stops at hubs, and walks the surroundings of each hub only once.
// It is not safe for concurrent use.
type Walker struct {
	s         *structure.Structure
	hubDegree int // 0 if there are no hubs
	vertices  map[structure.Element]*vertex
	zones     map[Reach]*zone
	hubs      map[structure.Element]bool // never forgotten, as they are slow to recognise
	pinned    int                        // vertices that would be read again at once if forgotten
	inUse     int                        // vertices whose groups a Typer keeps
	capacity  int                        // other vertices to keep
	stamp     uint64
	spare     []vertex
	elements  []structure.Element
	queue     []visit
}

// vertex is all that is known of an element. Its parts are read on demand.
type vertex struct {
	element    structure.Element
	colour     Type
	extension  Type // scratch, valid under the current stamp
	isHubKnown bool // hub is set
	hub        bool
	groups     groupIndexes
	stamp      uint64
	neighbours []*vertex // nil until read
	site       *site
}

type visit struct {
	*vertex
	distance int
}

// Reach is an element and its distance from somewhere.
type Reach struct {
	Element  structure.Element
	Distance int
}

// zone is what lies around a hub, on paths that pass no other hub.
type zone struct {
	members []visit
	hubs    []Reach
	classes map[int][]zoneClass // by rank
}

// NewWalker returns a Walker for which an element with more than hubDegree
// neighbours is a hub. With a hubDegree of 0, none is.
func NewWalker(s *structure.Structure, hubDegree int) *Walker {
	if degreeBound(s, (*structure.Relation).MaxDegree) <= hubDegree {
		hubDegree = 0
	}
	return &Walker{
		s: s, hubDegree: hubDegree, capacity: 1 << 16,
		vertices: map[structure.Element]*vertex{}, zones: map[Reach]*zone{},
		hubs: map[structure.Element]bool{},
	}
}

// degreeBound returns the most neighbours that an element can have, from the
// number of its facts at each position.
func degreeBound(s *structure.Structure, facts func(r *structure.Relation, position int) int) (degree int) {
	for _, r := range s.Relations() {
		for position := range r.Arity() {
			if r.Arity() > 1 && (position == 0 || !r.Symmetric()) {
				degree += facts(r, position) * (r.Arity() - 1)
			}
		}
	}
	return degree
}

// Ball returns the elements within radius of tuple on a path without hubs,
// the nearest first, and all hubs within radius on any path.
func (w *Walker) Ball(tuple []structure.Element, radius int) (near []structure.Element, hubs []Reach) {
	w.Trim()
	w.queue, hubs = w.walk(w.queue[:0], w.lookUp(nil, tuple), radius)
	return lists.Map(w.queue, func(v visit) structure.Element { return v.element }), w.throughHubs(hubs, radius)
}

// Zone returns the elements within radius of a hub on a path without other hubs.
func (w *Walker) Zone(hub structure.Element, radius int) []Reach {
	return lists.Map(w.zone(hub, radius).members, func(v visit) Reach { return Reach{v.element, v.distance} })
}

// Trim forgets what was read if it has grown large.
func (w *Walker) Trim() {
	if len(w.vertices) > w.capacity+2*w.pinned+8*w.inUse {
		clear(w.vertices)
		clear(w.zones)
		w.pinned, w.spare = 0, nil
	}
}

func (w *Walker) lookUp(vertices []*vertex, tuple []structure.Element) []*vertex {
	for _, e := range tuple {
		vertices = append(vertices, w.vertex(e))
	}
	return vertices
}

func (w *Walker) vertex(e structure.Element) *vertex {
	v := w.vertices[e]
	if v == nil {
		if len(w.spare) == 0 {
			w.spare = make([]vertex, min(32+len(w.vertices), 1024))
		}
		v, w.spare = &w.spare[0], w.spare[1:]
		v.element = e
		w.vertices[e] = v
	}
	return v
}

func (w *Walker) neighbours(v *vertex) []*vertex {
	if v.neighbours == nil {
		w.elements = w.s.Neighbours(v.element, w.elements[:0])
		v.neighbours = w.lookUp(make([]*vertex, 0, len(w.elements)), w.elements)
		if w.isHub(v) {
			w.pinned += len(v.neighbours)
		}
	}
	return v.neighbours
}

func (w *Walker) isHub(v *vertex) bool {
	if w.hubDegree > 0 && !v.isHubKnown {
		v.hub, v.isHubKnown = w.hasManyNeighbours(v.element), true
	}
	return v.hub
}

func (w *Walker) hasManyNeighbours(e structure.Element) bool {
	if len(w.s.Relations()) <= fewRelations {
		facts := func(r *structure.Relation, position int) int { return r.At(position, e).Len() }
		if degreeBound(w.s, facts) <= w.hubDegree {
			return false
		}
	}
	if !w.hubs[e] {
		w.elements = w.s.Neighbours(e, w.elements[:0])
		if len(w.elements) > w.hubDegree {
			w.hubs[e] = true
		}
	}
	return w.hubs[e]
}

// walk searches breadth first from sources into the empty queue. It returns
// the hubs at which it stopped apart from the other vertices.
func (w *Walker) walk(queue []visit, sources []*vertex, radius int) (_ []visit, hubs []Reach) {
	w.stamp++
	meet := func(vertices []*vertex, distance int) {
		for _, v := range vertices {
			if v.stamp == w.stamp {
				continue
			}
			v.stamp = w.stamp
			if w.isHub(v) {
				hubs = append(hubs, Reach{v.element, distance})
			} else {
				queue = append(queue, visit{v, distance})
			}
		}
	}
	meet(sources, 0)
	for i := 0; i < len(queue) && queue[i].distance < radius; i++ {
		meet(w.neighbours(queue[i].vertex), queue[i].distance+1)
	}
	return queue, hubs
}

func (w *Walker) zone(hub structure.Element, radius int) *zone {
	z := w.zones[Reach{hub, radius}]
	if z != nil {
		return z
	}
	z = &zone{classes: map[int][]zoneClass{}}
	if radius > 0 {
		z.members, z.hubs = w.walk(nil, w.neighbours(w.vertex(hub)), radius-1)
	}
	for i := range z.members {
		z.members[i].distance++
	}
	for i := range z.hubs {
		z.hubs[i].Distance++
	}
	w.pinned += len(z.members) * radius
	w.zones[Reach{hub, radius}] = z
	return z
}

// throughHubs extends hubs to all that lie within radius by way of them, and
// corrects their distances.
func (w *Walker) throughHubs(hubs []Reach, radius int) []Reach {
	var settled []Reach
	seen := map[structure.Element]bool{}
	for len(hubs) > 0 {
		distance := slices.MinFunc(hubs, func(a, b Reach) int { return a.Distance - b.Distance }).Distance
		var later []Reach
		for _, hub := range hubs {
			switch {
			case seen[hub.Element]:
			case hub.Distance > distance:
				later = append(later, hub)
			default:
				seen[hub.Element] = true
				settled = append(settled, hub)
				for _, next := range w.zone(hub.Element, radius-distance).hubs {
					later = append(later, Reach{next.Element, distance + next.Distance})
				}
			}
		}
		hubs = later
	}
	return settled
}
