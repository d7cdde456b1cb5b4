package gaifman

import (
	"slices"

	"folearn/internal/numbering"
)

// Elements around a hub that have the same type once the hubs are cut out
// extend a tuple alike, unless a short path without hubs joins them to it. So
// one stands for all, and a hub costs its number of classes, not its degree.
// The type tells the distance to each hub, so a class lies in a zone whole or
// not at all.

// zoneClass is the members of a zone that have one fine type: that with the hubs cut out.
type zoneClass struct {
	fine    Type
	members []*vertex
}

// extensions lists the elements outside tuple that may be linked to it one
// rank lower. The list lasts until the next call for that rank.
func (t *Typer) extensions(rank int, tuple []*vertex) []extension {
	frame, radius := &t.frames[rank], 1<<(rank-1)
	var hubs []Reach
	frame.queue, hubs = t.walker.walk(frame.queue[:0], tuple, radius)
	list := frame.extensions[:0]
	for _, v := range frame.queue {
		if v.distance > 0 {
			list = append(list, extension{by: v.vertex, count: 1})
		}
	}
	if len(hubs) > 0 && !t.cut {
		list = t.appendZones(list, rank-1, frame.queue, t.walker.throughHubs(hubs, radius))
	}
	frame.extensions = list
	return list
}

// appendZones appends the hubs, and one element for each class around them
// that has some outside near.
func (t *Typer) appendZones(list []extension, rank int, near []visit, hubs []Reach) []extension {
	var classes []zoneClass
	for _, hub := range hubs {
		if hub.Distance > 0 {
			list = append(list, extension{by: t.walker.vertex(hub.Element), count: 1})
		}
		classes = append(classes, t.zoneClasses(t.walker.zone(hub.Element, 1<<rank-hub.Distance), rank)...)
	}
	taken := map[Type]int{}
	t.walker.stamp++
	for _, v := range near {
		v.stamp = t.walker.stamp
		taken[t.fineClass(rank, v.vertex)]++
	}
	for _, class := range classes {
		left := len(class.members) - taken[class.fine]
		if left == 0 {
			continue
		}
		taken[class.fine] = len(class.members) // the zone of another hub may have this class too
		free := slices.IndexFunc(class.members, func(v *vertex) bool { return v.stamp != t.walker.stamp })
		if free >= 0 { // as it is unless the typer was cancelled
			list = append(list, extension{by: class.members[free], count: int32(left)})
		}
	}
	return list
}

func (t *Typer) zoneClasses(z *zone, rank int) []zoneClass {
	if classes, ok := z.classes[rank]; ok {
		return classes
	}
	var classes numbering.Map[Type, zoneClass]
	for _, v := range z.members {
		fine := t.fineClass(rank, v.vertex)
		class := classes.At(fine)
		class.fine = fine
		class.members = append(class.members, v.vertex)
	}
	z.classes[rank] = classes.Values
	return classes.Values
}

func (t *Typer) fineClass(rank int, v *vertex) Type {
	if t.fine == nil {
		t.fine = NewTyper(t.ctx, t.s, Options{HubDegree: t.options.HubDegree, Cut: true})
	}
	t.fine.walker.Trim()
	return t.fine.class(rank, t.fine.walker.vertex(v.element))
}
