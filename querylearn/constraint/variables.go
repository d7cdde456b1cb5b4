package constraint

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"folearn/internal/jsonfile"
	"folearn/internal/lists"
	"folearn/querylearn/constraint/internal/expr"
	"folearn/querylearn/constraint/internal/shape"
)

// Limits on the variables of a problem or model.
const (
	maxVariables = 100_000
	maxRange     = 100_000
	maxValues    = 20_000_000 // over all variables
	maxValue     = 1_000_000_000
)

// Variable is an integer from Low to High. Indices in its name, as in g[1,2], give the shape.
type Variable struct {
	Name      string
	Low, High int
}

// Variables is written in JSON as {"name": [low, high], ...}, in order.
type Variables []Variable

// Grid returns the cells name[1,1], name[1,2], ... of an array with the given sizes.
func Grid(name string, low, high int, sizes ...int) Variables {
	return variablesNamed(shape.Cells(name, expr.FromOne(sizes...)), expr.Range{Low: low, High: high})
}

func variablesNamed(names []string, r expr.Range) Variables {
	return lists.Map(names, func(name string) Variable { return Variable{name, r.Low, r.High} })
}

func (v Variable) values() expr.Range { return expr.Range{Low: v.Low, High: v.High} }

// MarshalJSON keeps the order of the variables.
func (vs Variables) MarshalJSON() ([]byte, error) {
	entries := make([]string, len(vs))
	for i, v := range vs {
		name, _ := jsonfile.Marshal(v.Name) // a string always encodes
		entries[i] = fmt.Sprintf("%s:[%d,%d]", name, v.Low, v.High)
	}
	return []byte("{" + strings.Join(entries, ",") + "}"), nil
}

// UnmarshalJSON keeps the order of the variables.
func (vs *Variables) UnmarshalJSON(data []byte) error {
	*vs = nil
	return eachMember(data, `"variables"`, func(name string, value json.RawMessage) error {
		var bounds []*int
		if json.Unmarshal(value, &bounds) != nil || len(bounds) != 2 || slices.Contains(bounds, nil) {
			return fmt.Errorf("variable %s: its range must be two whole numbers, as in [1, 9]", name)
		}
		*vs = append(*vs, Variable{name, *bounds[0], *bounds[1]})
		return nil
	})
}

// eachMember visits the members of a JSON object in order.
func eachMember(data []byte, what string, visit func(name string, value json.RawMessage) error) error {
	decoder := json.NewDecoder(bytes.NewReader(data))
	if token, err := decoder.Token(); err != nil || token != json.Delim('{') {
		return fmt.Errorf("%s must be a JSON object", what)
	}
	for decoder.More() {
		token, err := decoder.Token()
		var value json.RawMessage
		if err == nil {
			err = decoder.Decode(&value)
		}
		if err == nil {
			err = visit(fmt.Sprint(token), value)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (vs Variables) validate() error {
	if len(vs) == 0 || len(vs) > maxVariables {
		return fmt.Errorf("there must be 1 to %d variables, not %d", maxVariables, len(vs))
	}
	seen, values := map[string]bool{}, 0
	for _, v := range vs {
		values += v.High - v.Low + 1
		switch {
		case v.Name == "" || strings.ContainsAny(v.Name, "\n\r"):
			return fmt.Errorf("the variable name %q is empty or holds a line break", v.Name)
		case seen[v.Name]:
			return fmt.Errorf("variable %s is given twice", v.Name)
		case v.Low > v.High:
			return fmt.Errorf("variable %s has the empty range %d..%d", v.Name, v.Low, v.High)
		case v.Low < -maxValue || v.High > maxValue || v.High-v.Low >= maxRange:
			return fmt.Errorf("variable %s: a range has at most %d values, within ±%d", v.Name, maxRange, maxValue)
		case values > maxValues:
			return fmt.Errorf("the ranges have more than %d values in all", maxValues)
		}
		seen[v.Name] = true
	}
	return nil
}

func (v Variable) check(value int) error {
	if !v.values().Contains(value) {
		return fmt.Errorf("%s = %d is outside %v", v.Name, value, v.values())
	}
	return nil
}

// wholeNumber returns a number from a file as a value, if it is one.
func wholeNumber(cell any) (int, bool) {
	x, ok := cell.(float64)
	return int(x), ok && x == math.Trunc(x) && math.Abs(x) <= maxValue
}

// Names returns the names of the variables.
func (vs Variables) Names() []string { return lists.Map(vs, func(v Variable) string { return v.Name }) }

func (vs Variables) ranges() []expr.Range { return lists.Map(vs, Variable.values) }

func (vs Variables) layout() *shape.Layout { return shape.New(vs.Names()) }

// Assignment gives some variables their values.
type Assignment map[string]int

// Assignment returns the values that are set, by name.
func (vs Variables) Assignment(values []int) Assignment {
	if values == nil {
		return nil
	}
	a := Assignment{}
	for v, value := range values {
		if value != Unset {
			a[vs[v].Name] = value
		}
	}
	return a
}

// Values returns an assignment as a slice that follows the variables.
func (vs Variables) Values(a Assignment) ([]int, error) {
	values, found := slices.Repeat([]int{Unset}, len(vs)), 0
	for v, variable := range vs {
		if value, ok := a[variable.Name]; ok {
			values[v], found = value, found+1
			if err := variable.check(value); err != nil {
				return nil, err
			}
		}
	}
	if found < len(a) {
		return nil, errors.New("it assigns a variable that the problem lacks")
	}
	return values, nil
}
