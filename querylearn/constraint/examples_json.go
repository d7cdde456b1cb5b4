package constraint

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"folearn/internal/jsonfile"
	"folearn/querylearn/constraint/internal/expr"
	"folearn/querylearn/constraint/internal/shape"
)

const maxDimensions = 16

// A jsonInstance holds the labelled examples of one instance, as the files of the PTHG 2021 challenge do.
type jsonInstance struct {
	Solutions, NonSolutions, Tests []json.RawMessage
	FormatTemplate                 json.RawMessage // the ranges
}

func parseInstance(data []byte) (in jsonInstance, ok bool) {
	err := json.Unmarshal(data, &in)
	hasExamples := in.Solutions != nil || in.NonSolutions != nil || in.Tests != nil
	return in, err == nil && hasExamples
}

// readJSON reads one example or one instance, or a list of either.
func (c *collector) readJSON(data []byte, o ReadOptions) error {
	var whole json.RawMessage
	if err := jsonfile.Decode(data, &whole); err != nil {
		return err
	}
	if whole[0] == '[' {
		return c.readList(whole, o)
	}
	if _, ok := parseInstance(whole); ok {
		return c.readInstance(whole, c.path)
	}
	if err := c.add(whole, Example{Place: "the example"}); err != nil {
		return err
	}
	// An object without arrays may name only some of the variables.
	c.groups[0].Sparse = !bytes.Contains(bytes.Join(bytes.Fields(whole), nil), []byte(`":[`))
	return nil
}

// readInstance adds groups that no other instance shares.
func (c *collector) readInstance(data []byte, path string) error {
	in, ok := parseInstance(data)
	if !ok {
		return errors.New(`it has no "solutions", "nonSolutions" or "tests"`)
	}
	given, err := parseGiven(data)
	if err != nil {
		return err
	}
	own := &collector{path: path, byKey: map[string]*Examples{}}
	for _, section := range []struct {
		items []json.RawMessage
		label Label
		name  string
	}{{in.Solutions, Solution, "solution"}, {in.NonSolutions, NonSolution, "non-solution"}, {in.Tests, Test, "test"}} {
		for i, item := range section.items {
			row := Example{Label: section.label, Place: fmt.Sprintf("%s %d", section.name, i+1)}
			if err := own.add(item, row); err != nil {
				return err
			}
		}
	}
	for _, x := range own.groups {
		x.Given, c.groups = given, append(c.groups, x)
	}
	if in.FormatTemplate == nil {
		return nil
	}
	return own.declare(in.FormatTemplate)
}

func (c *collector) readList(data []byte, o ReadOptions) error {
	var table [][]*int
	if json.Unmarshal(data, new([]*int)) == nil {
		return c.add(data, Example{Place: "the example"})
	}
	if json.Unmarshal(data, &table) == nil && !slices.ContainsFunc(table, func(row []*int) bool { return len(row) == 0 }) {
		return c.readRows(table, o)
	}
	var items []json.RawMessage
	if err := json.Unmarshal(data, &items); err != nil {
		return err
	}
	_, instances := parseInstance(items[0])
	for i, item := range items {
		if !instances {
			if err := c.add(item, Example{Place: fmt.Sprintf("example %d", i+1)}); err != nil {
				return err
			}
		} else if err := c.readInstance(item, fmt.Sprintf("%s, instance %d", c.path, i+1)); err != nil {
			return fmt.Errorf("instance %d: %w", i+1, err)
		}
	}
	return nil
}

func (c *collector) readRows(table [][]*int, o ReadOptions) error {
	rows := make([]Example, len(table))
	for i, row := range table {
		rows[i] = Example{Place: fmt.Sprintf("row %d", i+1), Values: slices.Repeat([]int{Unset}, len(row))}
		for j, cell := range row {
			if cell == nil {
				continue
			}
			if *cell < -maxValue || *cell > maxValue {
				return fmt.Errorf("row %d: %d has more than nine digits", i+1, *cell)
			}
			rows[i].Values[j] = *cell
		}
	}
	return c.arrange(rows, o)
}

// add reads an example: an object of values and arrays, or one array.
func (c *collector) add(data json.RawMessage, row Example) error {
	var names []string
	err := eachCell(data, func(name string, cell any) error {
		value, ok := wholeNumber(cell)
		switch {
		case len(names) == maxVariables:
			return errTooManyValues
		case cell == nil:
			value = Unset
		case !ok:
			return fmt.Errorf("%s is not a whole number of at most nine digits", name)
		}
		names, row.Values = append(names, name), append(row.Values, value)
		return nil
	})
	if err == nil && len(names) == 0 {
		err = errors.New("it has no values")
	}
	if err != nil {
		return fmt.Errorf("%s: %w", row.Place, err)
	}
	// The members of objects may come in any order.
	x := c.group(strings.Join(slices.Sorted(slices.Values(names)), "\n"), func() []string { return names })
	if !slices.EqualFunc(x.Variables, names, func(v Variable, name string) bool { return v.Name == name }) {
		own := &Examples{Path: row.Place, Variables: variablesNamed(names, expr.Range{}), Rows: []Example{row}}
		columns, err := own.columns(x.Variables)
		if err != nil {
			return err
		}
		row.Values = own.arranged(columns, len(x.Variables))[0]
	}
	x.Unnamed, x.Rows = data[0] != '{', append(x.Rows, row)
	return nil
}

// eachCell visits the leaves of an object of arrays, or of one array, which is called x.
func eachCell(data json.RawMessage, visit func(name string, cell any) error) error {
	var descend func(array string, index []int, value any) error
	descend = func(array string, index []int, value any) error {
		list, ok := value.([]any)
		if !ok {
			return visit(shape.Cell(array, index), value)
		}
		if len(index) == maxDimensions {
			return fmt.Errorf("%s has more than %d dimensions", array, maxDimensions)
		}
		for i, item := range list {
			if err := descend(array, append(index, i+1), item); err != nil {
				return err
			}
		}
		return nil
	}
	member := func(name string, raw json.RawMessage) error {
		var value any
		if err := json.Unmarshal(raw, &value); err != nil {
			return err
		}
		return descend(name, nil, value)
	}
	if data[0] == '[' {
		return member("x", data)
	}
	return eachMember(data, "an example", member)
}

// declare gives the variables of all groups the ranges of a formatTemplate.
func (c *collector) declare(template json.RawMessage) error {
	ranges := map[string]Variable{}
	err := eachCell(template, func(name string, cell any) error {
		fields, _ := cell.(map[string]any)
		low, hasLow := fields["low"].(float64)
		high, hasHigh := fields["high"].(float64)
		ranges[name] = Variable{name, int(low), int(high)}
		if !hasLow || !hasHigh {
			return fmt.Errorf(`formatTemplate: %s lacks "low" or "high"`, name)
		}
		return nil
	})
	if err != nil {
		return err
	}
	for _, x := range c.groups {
		for i, v := range x.Variables {
			x.Variables[i], x.Declared = ranges[v.Name]
			if !x.Declared || len(ranges) != len(x.Variables) {
				return fmt.Errorf("%s does not have the shape of the formatTemplate", x.Rows[0].Place)
			}
		}
	}
	return nil
}
