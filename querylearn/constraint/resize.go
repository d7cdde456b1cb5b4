package constraint

// A model at another size: the one asked for, or that of some examples.

import (
	"fmt"
	"slices"

	"folearn/querylearn/constraint/internal/expr"
	"folearn/querylearn/constraint/internal/shape"
)

// With returns a copy of the model in which the parameters have the given values.
func (m *Model) With(parameters map[string]int) (*Model, error) {
	_, _, err := m.declare(parameters)
	return m.redefined(parameters), err
}

// redefined is With, but passes over names that are no parameters.
func (m *Model) redefined(parameters map[string]int) *Model {
	resized := *m
	resized.Definitions = slices.Clone(m.Definitions)
	for i, text := range m.Definitions {
		name, _, _ := parseDefinition(text)
		if value, ok := parameters[name]; ok {
			resized.Definitions[i] = fmt.Sprint(name, " = ", value)
		}
	}
	return &resized
}

// For returns the model at the size of the examples, and the examples' values in its order.
// Ranges that the examples declare, and data that they give, replace the model's.
func (m *Model) For(x *Examples) (*Instance, [][]int, error) {
	m, err := m.WithGiven(x.Given)
	if err != nil {
		return nil, nil, fmt.Errorf("%s: %w", x.Path, err)
	}
	parameters, vars, err := m.declare(m.parametersFor(x))
	if err != nil {
		return nil, nil, err
	}
	columns, err := x.columns(vars)
	if err != nil {
		return nil, nil, err
	}
	for i, v := range columns {
		if x.Declared {
			vars[v].Low, vars[v].High = x.Variables[i].Low, x.Variables[i].High
		}
	}
	in, err := m.instantiate(parameters, vars)
	if err != nil {
		return nil, nil, fmt.Errorf("%s: %w", x.Path, err)
	}
	return in, x.arranged(columns, len(vars)), nil
}

// parametersFor returns the parameters under which the model has as many variables as the examples,
// in their shape if it can. Examples that name only some of the model's variables change nothing.
func (m *Model) parametersFor(x *Examples) map[string]int {
	var free []string
	for _, text := range m.Definitions {
		if name, e, err := parseDefinition(text); err == nil && e.Op == expr.Const {
			free = append(free, name)
		}
	}
	if len(free) == 0 || x.Sparse {
		return nil
	}
	mayBePartial := !x.Unnamed && !x.Declared && !x.hasWholeArrays()
	if _, vars, err := m.declare(nil); err == nil && mayBePartial {
		if _, err := x.columns(vars); err == nil {
			return nil
		}
	}
	var sizes []int
	arrays := x.Variables.layout().Arrays
	for _, a := range arrays {
		for _, r := range a.Ranges {
			sizes = append(sizes, r.Size())
		}
	}
	// The guesses, best first: by the declarations, the distinct sizes in order, all sizes in order, and any number.
	tries := []map[string]int{{}, {}}
	for i, name := range free {
		if distinct := slices.Compact(slices.Clone(sizes)); i < len(distinct) {
			tries[0][name] = distinct[i]
		}
		if i < len(sizes) {
			tries[1][name] = sizes[i]
		}
	}
	if declared := m.sizesOf(arrays); len(declared) > 0 {
		tries = slices.Insert(tries, 0, declared)
	}
	for n := 1; n*n <= len(x.Variables); n++ {
		tries = append(tries, map[string]int{free[0]: n})
	}
	for _, try := range append(tries, map[string]int{free[0]: len(x.Variables)}) {
		if _, vars, err := m.declare(try); err == nil && len(vars) == len(x.Variables) {
			return try
		}
	}
	return nil
}

// sizesOf returns the parameters that give the model's arrays the sizes of their namesakes among arrays.
func (m *Model) sizesOf(arrays []*shape.Array) map[string]int {
	parameters := map[string]int{}
	for _, text := range m.Arrays {
		d, _ := parseDeclaration(text)
		for _, a := range arrays {
			matched := a.Name == d.name || len(arrays) == 1 && len(m.Arrays) == 1
			for i := 0; matched && len(a.Ranges) == len(d.indices) && i < len(d.indices); i++ {
				if name, value, ok := d.indices[i].reaching(a.Ranges[i].High); ok {
					parameters[name] = value
				}
			}
		}
	}
	return parameters
}
