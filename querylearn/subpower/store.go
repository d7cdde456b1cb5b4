package subpower

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"folearn/internal/jsonfile"
)

var heading = jsonfile.Heading{Format: "folearn compact representation", Version: 1}

type storedRepresentation struct {
	jsonfile.Heading
	Edge      Operation `json:"edge"`
	Names     []string  `json:"names,omitempty"`
	Order     []int     `json:"order"`
	Tuples    []Tuple   `json:"tuples"`
	Witnesses []int     `json:"witnesses"` // places in Tuples
	Forks     [][2]int  `json:"forks"`
}

// Open reads a representation that [Representation.Save] wrote, in this or an earlier release.
func Open(path string) (*Representation, error) {
	return jsonfile.Read(path, func(data []byte) (*Representation, error) {
		r := new(Representation)
		return r, r.UnmarshalJSON(data)
	})
}

// Save writes the representation to a file, whole or not at all.
func (r *Representation) Save(path string) error { return jsonfile.Save(path, r) }

// MarshalJSON stores the operation, the order of the variables and the generators.
func (r *Representation) MarshalJSON() ([]byte, error) {
	s := storedRepresentation{
		Heading: heading, Edge: r.edge.E, Names: r.Names, Order: r.order,
		Tuples: append([]Tuple{}, r.Generators()...), Witnesses: []int{}, Forks: [][2]int{},
	}
	place := func(t Tuple) int {
		i, _ := slices.BinarySearchFunc(s.Tuples, t, slices.Compare)
		return i
	}
	for _, t := range r.rows.rows {
		s.Witnesses = append(s.Witnesses, place(t))
	}
	for _, f := range r.everyFork() {
		s.Forks = append(s.Forks, [2]int{place(f.u), place(f.v)})
	}
	return json.Marshal(s)
}

// UnmarshalJSON reads a representation that this or an earlier release stored.
func (r *Representation) UnmarshalJSON(data []byte) error {
	var s storedRepresentation
	if err := heading.Decode(data, "compact representation", &s); err != nil {
		return err
	}
	read, err := s.representation()
	if err != nil {
		return fmt.Errorf("damaged compact representation: %w", err)
	}
	*r = *read
	return nil
}

func (s storedRepresentation) representation() (*Representation, error) {
	edge, err := NewEdge(s.Edge)
	if err != nil {
		return nil, err
	}
	r, err := empty(edge, len(s.Order))
	if err != nil {
		return nil, err
	}
	if !slices.Equal(slices.Sorted(slices.Values(s.Order)), r.order) {
		return nil, errors.New("the order must list each variable once")
	}
	r.Names = s.Names
	if len(s.Names) != 0 && len(s.Names) != edge.size() {
		return nil, errors.New("there must be one name for each element")
	}
	for i, v := range s.Order {
		r.order[i], r.place[v] = v, i
	}
	for _, t := range s.Tuples {
		if err := t.check(r.Arity(), edge.size()); err != nil {
			return nil, err
		}
	}
	missing := func(i int) bool { return i < 0 || i >= len(s.Tuples) }
	if slices.ContainsFunc(s.Witnesses, missing) ||
		slices.ContainsFunc(s.Forks, func(f [2]int) bool { return missing(f[0]) || missing(f[1]) }) {
		return nil, errors.New("a witness or fork names no tuple")
	}
	for _, i := range s.Witnesses {
		r.rows.add(s.Tuples[i])
	}
	for _, f := range s.Forks {
		r.noteFirstFork(s.Tuples[f[0]], s.Tuples[f[1]])
	}
	return r, nil
}
