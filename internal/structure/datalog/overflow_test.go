package datalog

import (
	"errors"
	"math/rand/v2"
	"testing"

	"folearn/structure"
)

// pathRules returns a table, and rules that fill it with paths along random edges.
func pathRules(seed uint64, shape string) (*Table, []Rule) {
	random := rand.New(rand.NewPCG(seed, 0))
	edge, path := NewTable(2), NewTable(2)
	for range 10 + random.IntN(30) {
		edge.Add([]structure.Element{structure.Element(random.IntN(20)), structure.Element(random.IntN(20))})
	}
	x, y, z, w := Arg{Variable: 0}, Arg{Variable: 1}, Arg{Variable: 2}, Arg{Variable: 3}
	atom := func(t *Table, args ...Arg) Atom { return Atom{t, args} }
	body := map[string][]Goal{
		"left":            {atom(path, x, y), atom(edge, y, z)},
		"right":           {atom(edge, x, y), atom(path, y, z)},
		"double":          {atom(path, x, y), atom(path, y, z)},
		"no loops":        {atom(path, x, y), atom(edge, y, z), Differ{x, z}},
		"no way back":     {atom(path, x, y), atom(edge, y, z), Not{atom(edge, z, y)}},
		"same generation": {atom(edge, y, x), atom(path, y, w), atom(edge, w, z)},
	}[shape]
	return path, []Rule{{atom(path, x, y), []Goal{atom(edge, x, y)}, 4}, {atom(path, x, z), body, 4}}
}

func TestLimitIsExactAndClosuresAreNotStored(t *testing.T) {
	for shape, isCounted := range map[string]bool{
		"left": true, "right": true, "double": true, "no way back": true, "no loops": false, "same generation": false,
	} {
		for seed := range uint64(30) {
			run := func(limit int) (int, error) {
				e := NewEngine(t.Context())
				e.factsLeft = limit
				path, rules := pathRules(seed, shape)
				err := e.Run(rules)
				return path.Len(), err
			}
			all, _ := run(maxFacts)
			if _, err := run(all); err != nil {
				t.Errorf("%s, seed %d: %d facts are refused at a limit of as many", shape, seed, all)
			}
			_, rules := pathRules(seed, shape)
			edges := rules[0].Body[0].(Atom).Table.Len()
			if stored, err := run(all - 1); !errors.Is(err, ErrTooLarge) || isCounted && stored > edges {
				t.Errorf("%s, seed %d: %v, with %d of %d facts stored", shape, seed, err, stored, all)
			}
		}
	}
}
