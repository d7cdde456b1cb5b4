package explain

import (
	"fmt"
	"slices"
	"strings"
	"unicode"

	"folearn/logic"
	"folearn/structure"
)

// Picture is the neighbourhood of a tuple: its elements, those that explain its
// label, some of their neighbours, and the facts among them all.
type Picture struct {
	title   string
	nodes   []node
	edges   []edge
	leftOut int      // neighbours of the tuple that found no room
	legend  []string // by nodeKind
}

// nodeKind is why a node is in the picture.
type nodeKind uint8

const (
	inTuple nodeKind = iota
	inReason
	nearby
	isFact // the centre of a fact with more than two arguments
)

type node struct {
	name string
	note string // its unary relations, and the attributes that the formulas read
	kind nodeKind
}

type edge struct {
	from, to int
	label    string
	isMutual bool // drawn without an arrow
	isUsed   bool // the formulas mention its relation, and both ends explain the label
}

// A picture stays legible with this many elements, and this many long facts.
const (
	mostExplaining = 30
	mostElements   = 24
	mostLongFacts  = 12
)

// sketch is a picture that is being put together.
type sketch struct {
	Picture
	s         *structure.Structure
	elements  []structure.Element // parallel to the first nodes
	mentioned map[string]bool     // relations and attributes
}

func newSketch(s *structure.Structure, title string, legend ...string) *sketch {
	return &sketch{Picture: Picture{title: title, legend: legend}, s: s, mentioned: map[string]bool{}}
}

// finish adds what holds of the chosen elements.
func (k *sketch) finish() *Picture {
	for i, e := range k.elements {
		k.describe(i, e)
	}
	return &k.Picture
}

// Draw returns the picture of tuple, with the elements that the reasons name marked.
func Draw(s *structure.Structure, title string, tuple []structure.Element, reasons ...*Reason) *Picture {
	k := newSketch(s, title, "the tuple", "explains the label", "nearby")
	for _, e := range tuple {
		k.add(e, inTuple, len(tuple))
	}
	for _, r := range reasons {
		k.addReason(r)
	}
	for _, e := range tuple {
		for _, neighbour := range s.Neighbours(e, nil) {
			if !k.add(neighbour, nearby, mostElements) {
				k.leftOut++
			}
		}
	}
	return k.finish()
}

// add reports whether e is in the picture, which it joins if that has fewer than room elements.
func (k *sketch) add(e structure.Element, kind nodeKind, room int) bool {
	if slices.Contains(k.elements, e) {
		return true
	}
	if len(k.elements) >= room {
		return false
	}
	k.elements, k.nodes = append(k.elements, e), append(k.nodes, node{name: k.s.Name(e), kind: kind})
	return true
}

func (k *sketch) addNamed(name string) {
	if e, ok := k.s.Lookup(name); ok {
		k.add(e, inReason, mostExplaining)
	}
}

func (k *sketch) addReason(r *Reason) {
	if f, err := logic.Parse(r.Formula); err == nil {
		_, names := logic.LiftParameters(f)
		for _, name := range names[:min(len(names), mostExplaining/3)] {
			k.addNamed(name)
		}
		for atom := range logic.All[logic.Atom](f) {
			k.mentioned[atom.Relation] = true
		}
		for attr := range logic.All[logic.Attr](f) {
			k.mentioned[attr.Name] = true
		}
	}
	k.addCases(r.Cases)
	for _, v := range r.Values {
		k.addCases(v.Cases)
	}
	for _, part := range r.Parts {
		k.addReason(part)
	}
}

func (k *sketch) addCases(cases *Cases) {
	if cases == nil {
		return
	}
	for _, c := range cases.First {
		for i, name := range c.Values {
			if !logic.Var(cases.Variables[i]).IsNumber() {
				k.addNamed(name)
			}
		}
		if c.Reason != nil {
			k.addReason(c.Reason)
		}
	}
}

func (k *sketch) isMentioned(name string, aliases []string) bool {
	return k.mentioned[name] || slices.ContainsFunc(aliases, func(alias string) bool { return k.mentioned[alias] })
}

// describe gives node i its note, and adds the facts that start at it.
func (k *sketch) describe(i int, e structure.Element) {
	var notes []string
	for _, a := range k.s.Attributes() {
		if a.Relation() == nil && k.isMentioned(a.Name(), a.Aliases()) {
			if code, ok := a.Code(e); ok {
				notes = append(notes, a.Name()+" = "+a.Format(code))
			}
		}
	}
	var others []string
	for _, at := range k.s.Incident(e, nil) {
		r, tuple := at.Relation, at.Relation.Tuple(at.Fact)
		switch {
		case len(tuple) > 1:
			if tuple[0] == e {
				k.addFact(at)
			}
		case k.isMentioned(r.Name(), r.Aliases()):
			notes = append(notes, r.Name())
		case !strings.HasPrefix(k.nodes[i].name, r.Name()+":"): // a row's name gives its table
			others = append(others, r.Name())
		}
	}
	k.nodes[i].note = strings.Join(append(notes, others...), ", ")
}

func (k *sketch) addFact(at structure.Incidence) {
	r, label := at.Relation, at.Relation.Name()
	isUsed := k.isMentioned(r.Name(), r.Aliases())
	var ends []int
	for _, e := range r.Tuple(at.Fact) {
		i := slices.Index(k.elements, e)
		if i < 0 {
			return
		}
		ends, isUsed = append(ends, i), isUsed && k.nodes[i].kind != nearby
	}
	for _, a := range r.Weights() {
		if code, ok := a.FactCode(at.Fact); ok && k.isMentioned(a.Name(), a.Aliases()) {
			label += " " + a.Format(code)
		}
	}
	if len(ends) == 2 {
		k.addEdge(edge{from: ends[0], to: ends[1], label: label, isUsed: isUsed})
	} else if isUsed || len(k.nodes) < len(k.elements)+mostLongFacts {
		for position, end := range ends {
			k.edges = append(k.edges,
				edge{from: len(k.nodes), to: end, label: fmt.Sprint(position + 1), isMutual: true, isUsed: isUsed})
		}
		k.nodes = append(k.nodes, node{name: label, kind: isFact})
	}
}

// addEdge draws a fact and its reverse as one line.
func (k *sketch) addEdge(e edge) {
	if i := slices.Index(k.edges, edge{from: e.to, to: e.from, label: e.label, isUsed: e.isUsed}); i >= 0 {
		k.edges[i].isMutual = true
	} else {
		k.edges = append(k.edges, e)
	}
}

type palette struct{ fill, stroke string }

func (s nodeKind) palette() palette {
	return [...]palette{{"#ffd98a", "#9a6200"}, {"#cfe3fb", "#1f5fa8"}, {"#f4f4f4", "#a5a5a5"}, {"#ffffff", "#707070"}}[s]
}

func (e edge) colour() string {
	if e.isUsed {
		return inReason.palette().stroke
	}
	return nearby.palette().stroke
}

// caption shortens text, and blanks what neither XML nor a font can show.
func caption(text string, most int) string {
	return strings.Map(func(r rune) rune {
		if !unicode.IsPrint(r) {
			return ' '
		}
		return r
	}, shorten(text, most))
}

func (p *Picture) heading() string {
	if p.leftOut > 0 {
		return fmt.Sprintf("%s (%d more neighbours are not shown)", caption(p.title, 80), p.leftOut)
	}
	return caption(p.title, 80)
}

// DrawBall returns the picture of a neighbourhood, whose centre is the first of
// ball. It shows all that holds of the elements, and leaves out those that find no room.
func DrawBall(s *structure.Structure, title string, ball []structure.Element) *Picture {
	k := newSketch(s, title, "the centre", "its neighbourhood")
	for _, a := range s.Attributes() {
		k.mentioned[a.Name()] = true
	}
	k.add(ball[0], inTuple, 1)
	for _, e := range ball[1:] {
		if !k.add(e, inReason, mostExplaining) {
			k.leftOut++
		}
	}
	return k.finish()
}
