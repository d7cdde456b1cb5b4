package constraint

// The data that an instance gives, read from files.

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"

	"folearn/internal/jsonfile"
	"folearn/querylearn/constraint/internal/expr"
	"folearn/structure"
)

// Given is the data of one instance: numbers, tables of numbers, and relations on numbers.
// Rules can use it, and no solver chooses it.
type Given struct {
	data  expr.Data
	graph bool // its one relation has no name of its own
}

// ReadGiven reads the data from a JSON file such as
//
//	{"given": {"colours": 3, "weight": [2, 5, 1]}, "relations": {"edge": [[1, 2], [2, 3]]}}
func ReadGiven(path string) (*Given, error) { return jsonfile.Read(path, ParseGiven) }

// ParseGiven is like [ReadGiven] for the contents of a file.
func ParseGiven(data []byte) (*Given, error) {
	g, err := parseGiven(data)
	if g == nil && err == nil {
		err = errors.New(`it has neither "given" nor "relations"`)
	}
	return g, err
}

// parseGiven returns nil if the object has no data.
func parseGiven(data []byte) (*Given, error) {
	var file struct{ Given, Relations map[string]json.RawMessage }
	if err := jsonfile.Decode(data, &file); err != nil || len(file.Given)+len(file.Relations) == 0 {
		return nil, err
	}
	g := &Given{data: expr.NewData()}
	for _, name := range slices.Sorted(maps.Keys(file.Given)) {
		table, err := parseTable(file.Given[name])
		if err != nil {
			return nil, fmt.Errorf("given %s: %w", name, err)
		} else if len(table.Sizes) == 0 {
			g.data.Numbers[name] = table.Values[0]
		} else {
			g.data.Tables[name] = table
		}
	}
	for _, name := range slices.Sorted(maps.Keys(file.Relations)) {
		var err error
		if g.data.Relations[name], err = parseTuples(file.Relations[name]); err != nil {
			return nil, fmt.Errorf("relation %s: %w", name, err)
		}
	}
	return g, g.checkNames()
}

func (g *Given) checkNames() error {
	names := g.data.Names()
	for i, name := range names {
		if i > 0 && names[i-1] == name {
			return fmt.Errorf("%s is given twice", name)
		} else if err := expr.CheckName(name); err != nil {
			return err
		}
	}
	return nil
}

// parseTable reads a number, or nested lists of numbers with one length on each level.
func parseTable(data []byte) (t expr.Table, err error) {
	var whole any
	if err := json.Unmarshal(data, &whole); err != nil {
		return t, err
	}
	for level := []any{whole}; len(t.Sizes) <= maxDimensions; {
		first, nested := level[0].([]any)
		var below []any
		for _, item := range level {
			list, _ := item.([]any)
			number, ok := wholeNumber(item)
			switch {
			case nested && (len(list) != len(first) || len(list) == 0):
				return t, errors.New("its lists are empty or differ in length")
			case nested:
				below = append(below, list...)
			case !ok:
				text, _ := json.Marshal(item) // it was just read
				return t, fmt.Errorf("%.40s is not a whole number of at most nine digits", text)
			default:
				t.Values = append(t.Values, number)
			}
		}
		if !nested {
			return t, nil
		}
		level, t.Sizes = below, append(t.Sizes, len(first))
	}
	return t, fmt.Errorf("it has more than %d dimensions", maxDimensions)
}

// parseTuples reads a list of tuples. A tuple of one number needs no brackets.
func parseTuples(data []byte) ([][]int, error) {
	var none []struct{}
	if json.Unmarshal(data, &none) == nil && len(none) == 0 {
		return [][]int{}, nil
	}
	t, err := parseTable(data)
	if err != nil {
		return nil, err
	} else if len(t.Sizes) == 0 || len(t.Sizes) > 2 {
		return nil, errors.New("it must be a list of tuples, such as [[1, 2], [2, 3]]")
	}
	return slices.Collect(slices.Chunk(t.Values, len(t.Values)/t.Sizes[0])), nil
}

// GivenFrom takes the relations of a structure whose elements are named by whole numbers, such as a graph.
// The edges of a graph are called E, and serve for any model that has just one relation.
func GivenFrom(s *structure.Structure) (*Given, error) {
	g := &Given{data: expr.NewData()}
	for _, r := range s.Relations() {
		if _, twice := g.data.Relations[r.Name()]; twice || r.Arity() == 0 {
			return nil, fmt.Errorf("the relation %s must have one arity, of at least 1", r.Name())
		}
		tuples := make([][]int, r.Len())
		for f := range tuples {
			for _, e := range r.Tuple(structure.Fact(f)) {
				n, err := strconv.Atoi(s.Name(e))
				if err != nil || n < -maxValue || n > maxValue {
					return nil, fmt.Errorf("%s holds of %q, and rules know only whole numbers", r.Name(), s.Name(e))
				}
				tuples[f] = append(tuples[f], n)
			}
		}
		slices.SortFunc(tuples, slices.Compare)
		g.data.Relations[r.Name()] = tuples
	}
	g.graph = slices.Equal(g.data.Names(), []string{"E"})
	return g, g.checkNames()
}
