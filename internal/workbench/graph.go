package workbench

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"

	"folearn/internal/lists"
	"folearn/internal/structure/delimited"
	"folearn/internal/structure/document"
	"folearn/structure"
	"folearn/structure/load"
)

// The page stays legible and quick up to these sizes.
const (
	mostVertices = 500
	mostFacts    = 20_000
	mostSymbols  = 200
	mostArity    = 16
)

// Task is what the page has opened: a structure, labels, a model, or several of these.
type Task struct {
	Graph  *graph   `json:"graph,omitempty"`
	Labels []label  `json:"labels,omitempty"`
	Notes  []string `json:"notes,omitempty"`
	// Bounds are those under which an example's own rule is found.
	Bounds *bounds `json:"bounds,omitempty"`
	// Model is there if a saved model was opened.
	Model *written `json:"model,omitempty"`
}

type graph struct {
	Vertices  []vertex          `json:"vertices"`
	Relations []relation        `json:"relations"`
	Kinds     map[string]string `json:"kinds"` // of the attributes
}

type vertex struct {
	Name   string            `json:"name"`
	Values map[string]string `json:"values,omitempty"`
}

type relation struct {
	Name  string `json:"name"`
	Arity int    `json:"arity"`
	Facts []fact `json:"facts"`
}

type fact struct {
	Args   []string          `json:"args"`
	Values map[string]string `json:"values,omitempty"`
}

type label struct {
	Tuple    []string `json:"tuple"`
	Positive bool     `json:"positive"`
}

func checkSize(vertices, facts, symbols, arity int) error {
	if vertices > mostVertices || facts > mostFacts || symbols > mostSymbols || arity > mostArity {
		return fmt.Errorf("the workbench shows at most %d elements, %d facts, and %d relations and attributes "+
			"of up to %d arguments; this has %d, %d, %d and %d",
			mostVertices, mostFacts, mostSymbols, mostArity, vertices, facts, symbols, arity)
	}
	return nil
}

// NewTask returns s, which must be small, for the page. The examples may be nil.
func NewTask(s *structure.Structure, x *load.Examples) (*Task, error) {
	t := &Task{Notes: slices.Clone(s.Notes())}
	if document.Of(s) != nil {
		t.Notes = append(t.Notes, "The page takes this as a graph. For order and sets, use folearn eval and fit.")
	}
	if x != nil {
		var err error
		if s, _, err = x.Resolve(s); err != nil {
			return nil, err
		}
		if t.Labels, err = labelsOf(s, x); err != nil {
			t.Notes = append(t.Notes, fmt.Sprintf("The examples are left out: %v.", err))
		}
	}
	facts, arity := 0, 0
	for _, r := range s.Relations() {
		facts, arity = facts+r.Len(), max(arity, r.Arity())
	}
	if err := checkSize(s.Size(), facts, len(s.Relations())+len(s.Attributes()), arity); err != nil {
		return nil, err
	}
	t.Graph = new(graphOf(s))
	return t, nil
}

// labelsOf returns examples that name vertices or pairs of s. One without a label is positive.
func labelsOf(s *structure.Structure, x *load.Examples) (labels []label, err error) {
	if x.Arity < 1 || x.Arity > 2 {
		return nil, fmt.Errorf("%s: the page takes labels of vertices or of pairs", x.Path)
	}
	strict := *x
	strict.Prolog = false // a name that s lacks is an error, and adds no vertex
	_, elements, err := strict.Resolve(s)
	if err != nil {
		return nil, err
	}
	for i, text := range x.Labels {
		positive, known := delimited.Truth(cmp.Or(text, "true"))
		if !known {
			return nil, fmt.Errorf("%s: the page takes the labels true and false, not %q", x.Where(i), text)
		}
		labels = append(labels, label{namesOf(s, elements[i*x.Arity:][:x.Arity]), positive})
	}
	return labels, nil
}

func graphOf(s *structure.Structure) graph {
	g := graph{Vertices: []vertex{}, Relations: []relation{}, Kinds: map[string]string{}}
	for e := range structure.Element(s.Size()) {
		g.Vertices = append(g.Vertices, vertex{s.Name(e), map[string]string{}})
	}
	for _, r := range s.Relations() {
		facts := make([]fact, r.Len())
		for i := range facts {
			facts[i] = fact{namesOf(s, r.Tuple(structure.Fact(i))), map[string]string{}}
		}
		g.Relations = append(g.Relations, relation{r.Name(), r.Arity(), facts})
	}
	for _, a := range s.Attributes() {
		g.Kinds[a.Name()] = a.Kind().String()
		for i, code := range a.All() {
			if a.Relation() == nil {
				g.Vertices[i].Values[a.Name()] = a.Format(code)
			} else {
				g.Relations[a.Relation().Index()].Facts[i].Values[a.Name()] = a.Format(code)
			}
		}
	}
	return g
}

func (g graph) kind(attribute string) structure.Kind {
	return map[string]structure.Kind{"text": structure.Text, "date": structure.Date}[g.Kinds[attribute]]
}

func (g graph) build() (*structure.Structure, error) {
	facts, arity, symbols := 0, 0, len(g.Relations)+len(g.Kinds)
	for _, r := range g.Relations {
		facts, arity = facts+len(r.Facts), max(arity, r.Arity)
	}
	if err := checkSize(len(g.Vertices), facts, symbols, arity); err != nil {
		return nil, err
	}
	if len(g.Vertices) == 0 {
		return nil, errors.New("the graph is empty: draw or load one")
	}
	b := structure.NewBuilder()
	for _, v := range g.Vertices {
		e := b.Element(v.Name)
		set := func(name, text string) error { return b.Attribute(name, g.kind(name)).Set(e, text) }
		if err := g.setValues(v.Values, set); err != nil {
			return nil, err
		}
	}
	for _, r := range g.Relations {
		if err := g.addRelation(b, r); err != nil {
			return nil, err
		}
	}
	return b.Build()
}

func (g graph) setValues(values map[string]string, set func(name, text string) error) error {
	for _, name := range slices.Sorted(maps.Keys(values)) {
		if g.Kinds[name] == "" {
			return fmt.Errorf("the attribute %s has no kind", name)
		}
		if err := set(name, values[name]); err != nil {
			return err
		}
	}
	return nil
}

func (g graph) addRelation(b *structure.Builder, r relation) error {
	if r.Arity < 0 {
		return fmt.Errorf("the relation %s has a negative arity", r.Name)
	}
	rows := b.Relation(r.Name, r.Arity)
	for _, f := range r.Facts {
		tuple, err := elementsOf(b.Lookup, f.Args)
		if err != nil {
			return err
		}
		if len(tuple) != r.Arity {
			return fmt.Errorf("the relation %s takes %d arguments, not %d", r.Name, r.Arity, len(tuple))
		}
		row := rows.Add(tuple...)
		set := func(name, text string) error { return rows.Weight(name, g.kind(name)).SetRow(row, text) }
		if err := g.setValues(f.Values, set); err != nil {
			return err
		}
	}
	return nil
}

func elementsOf(lookup func(string) (structure.Element, bool), names []string) ([]structure.Element, error) {
	elements := make([]structure.Element, len(names))
	for i, name := range names {
		e, ok := lookup(name)
		if !ok {
			return nil, fmt.Errorf("there is no vertex %q", name)
		}
		elements[i] = e
	}
	return elements, nil
}

// namesOf never returns nil, which the page would get as null.
func namesOf(s *structure.Structure, elements []structure.Element) []string {
	return append([]string{}, lists.Map(elements, s.Name)...)
}
