package constraint

import (
	"fmt"
	"slices"
	"strings"

	"folearn/internal/files"
	"folearn/internal/suggest"
	"folearn/querylearn/constraint/internal/acquire"
	"folearn/querylearn/constraint/internal/expr"
	"folearn/querylearn/constraint/internal/shape"
)

// Unset is the value of a variable that an assignment leaves out.
const Unset = acquire.Unset

// Label says what is known of an example.
type Label uint8

// The labels. Learners take an example from a file without labels as a solution, and skip a Test.
const (
	Unlabelled Label = iota
	Solution
	NonSolution
	Test
)

// Example is an assignment with its label.
type Example struct {
	Values []int
	Label  Label
	Place  string // where it stands in its file, such as "line 3"
}

// Examples is assignments to one list of variables.
type Examples struct {
	Path      string
	Variables Variables
	Rows      []Example
	Given     *Given // the data of the instance that they are examples of, or nil
	Declared  bool   // the variables' ranges are given; otherwise they mean nothing
	Unnamed   bool   // the names are made up, so the values go by position
	Sparse    bool   // the variables are only those that have a value
}

// Arrangement says what a table of numbers without a header holds.
type Arrangement string

// The arrangements. Guess takes a square table as one grid, and any other as one example a row.
const (
	Guess   Arrangement = ""
	Rows    Arrangement = "rows"
	OneGrid Arrangement = "grid"
)

// ReadOptions helps [ReadExamples] where a file could be read in several ways.
type ReadOptions struct {
	Arrangement Arrangement
	// Variables, if known, tell a column of labels from one of values.
	Variables Variables
}

// ReadExamples reads a table or a JSON file, and returns its examples grouped by size.
func ReadExamples(path string, o ReadOptions) ([]*Examples, error) {
	data, err := files.ReadAll(path)
	if err != nil {
		return nil, err
	}
	return ParseExamples(data, files.Name(path), o)
}

// ParseExamples is like [ReadExamples] for the contents of the file with the given name.
func ParseExamples(data []byte, name string, o ReadOptions) ([]*Examples, error) {
	c, text := &collector{path: name, byKey: map[string]*Examples{}}, string(data)
	if start := strings.TrimSpace(text); strings.HasPrefix(start, "{") || strings.HasPrefix(start, "[") {
		if err := c.readJSON(data, o); err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
	} else if err := c.readTable(text, o); err != nil {
		return nil, err
	}
	if len(c.groups) == 0 {
		return nil, fmt.Errorf("%s: there are no examples", name)
	}
	return c.groups, nil
}

// collector groups examples by their variables.
type collector struct {
	path   string
	groups []*Examples
	byKey  map[string]*Examples
}

// group returns the examples with the given key. If they are new, it asks for their variables' names.
func (c *collector) group(key string, names func() []string) *Examples {
	if c.byKey[key] == nil {
		c.byKey[key] = &Examples{Path: c.path, Variables: variablesNamed(names(), expr.Range{})}
		c.groups = append(c.groups, c.byKey[key])
	}
	return c.byKey[key]
}

var errTooManyValues = fmt.Errorf("an example has at most %d values", maxVariables)

func (c *collector) addUnnamed(row Example, sizes ...int) error {
	if len(row.Values) > maxVariables {
		return fmt.Errorf("%s: %w", row.Place, errTooManyValues)
	}
	x := c.group(shape.Cell("", sizes), func() []string { return shape.Cells("x", expr.FromOne(sizes...)) })
	x.Unnamed, x.Rows = true, append(x.Rows, row)
	return nil
}

// columns returns, for each of the examples' variables, its number among vars.
func (x *Examples) columns(vars Variables) ([]int, error) {
	numbers, columns := map[string]int{}, make([]int, len(x.Variables))
	for v, variable := range vars {
		numbers[looseName(variable.Name)] = v
	}
	for v, variable := range vars {
		numbers[variable.Name] = v
	}
	// One array is matched with another cell by cell, whatever they are called.
	isOneArray := func(vs Variables) bool { return len(vs.layout().Arrays) == 1 }
	bothAreOneArray := x.Declared && isOneArray(x.Variables) && isOneArray(vars)
	if x.Unnamed || bothAreOneArray {
		if len(vars) != len(columns) {
			return nil, fmt.Errorf("%s: %s has %d values, but there are %d variables (in a grid, write . for an open cell)",
				x.Path, x.Rows[0].Place, len(columns), len(vars))
		}
		if isOneArray(vars) {
			return vars.layout().Order(), nil
		}
		return expr.Range{High: len(vars) - 1}.Values(), nil
	}
	taken := make([]bool, len(vars))
	for i, variable := range x.Variables {
		v, ok := numbers[variable.Name]
		if !ok {
			v, ok = numbers[looseName(variable.Name)]
		}
		if !ok {
			hint := suggest.Hint(variable.Name, slices.Values(vars.Names()))
			return nil, fmt.Errorf("%s: there is no variable %s%s", x.Path, variable.Name, hint)
		}
		if taken[v] {
			return nil, fmt.Errorf("%s: variable %s is given twice", x.Path, vars[v].Name)
		}
		columns[i], taken[v] = v, true
	}
	return columns, nil
}

// hasWholeArrays reports whether the variables form arrays without gaps, from the first index on.
func (x *Examples) hasWholeArrays() bool {
	isPart := func(r expr.Range) bool { return r.Low > 1 || r.Size() == 1 }
	return !slices.ContainsFunc(x.Variables.layout().Arrays, func(a *shape.Array) bool {
		return len(a.Ranges) > 0 && (!a.Regular || slices.ContainsFunc(a.Ranges, isPart))
	})
}

func (x *Examples) onlyTests() bool {
	return !slices.ContainsFunc(x.Rows, func(row Example) bool { return row.Label != Test })
}

// arranged returns the rows' values among n variables.
func (x *Examples) arranged(columns []int, n int) [][]int {
	rows := make([][]int, len(x.Rows))
	for i, row := range x.Rows {
		rows[i] = slices.Repeat([]int{Unset}, n)
		for column, value := range row.Values {
			rows[i][columns[column]] = value
		}
	}
	return rows
}
