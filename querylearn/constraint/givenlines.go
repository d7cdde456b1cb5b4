package constraint

// The lines of a model that declare given data, and how they are checked against new data.

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"folearn/internal/lists"
	"folearn/internal/suggest"
	"folearn/querylearn/constraint/internal/expr"
	"folearn/querylearn/constraint/internal/shape"
)

// A givenLine is a table or relation of a model. An index of a relation that has no range is written _.
type givenLine struct {
	head, name string
	indices    []span
	relation   bool
	table      expr.Table
	tuples     [][]int
}

func parseGivenLine(text string) (g givenLine, err error) {
	head, value, _ := strings.Cut(text, "=")
	g.head = strings.TrimSpace(head)
	open := strings.IndexAny(g.head, "[(")
	if open < 0 || len(g.head) < open+2 {
		return g, fmt.Errorf("given %.80q: it must look like weight[1..n] = [2,5] or edge(1..n,1..n) = [[1,2]]", text)
	}
	g.name, g.relation = g.head[:open], g.head[open] == '('
	for index := range strings.SplitSeq(g.head[open+1:len(g.head)-1], ",") {
		var s span
		if !g.relation || strings.TrimSpace(index) != "_" {
			if s, err = parseSpan(index); err != nil {
				return g, fmt.Errorf("given %.80q: %w", g.head, err)
			}
		}
		g.indices = append(g.indices, s)
	}
	if g.relation {
		g.tuples, err = parseTuples([]byte(value))
	} else {
		g.table, err = parseTable([]byte(value))
	}
	if err = cmp.Or(err, expr.CheckName(g.name), g.checkArity()); err != nil {
		return g, fmt.Errorf("given %.80q: %w", g.head, err)
	}
	return g, nil
}

func (g givenLine) checkArity() error {
	if !g.relation && len(g.table.Sizes) != len(g.indices) {
		return fmt.Errorf("its numbers have %d indices", len(g.table.Sizes))
	} else if len(g.tuples) > 0 && len(g.tuples[0]) != len(g.indices) {
		return fmt.Errorf("its tuples have %d numbers", len(g.tuples[0]))
	}
	return nil
}

func givenName(head string) string { return head[:max(0, strings.IndexAny(head, "[("))] }

// writeGivenLine returns the line with the given head and its value in data, if data has one.
func writeGivenLine(head string, data expr.Data) (string, bool) {
	name := givenName(head)
	if head[len(name)] == '[' {
		table, ok := data.Tables[name]
		return head + " = " + nestedList(table.Values, table.Sizes), ok
	}
	tuples, ok := data.Relations[name]
	text, _ := json.Marshal(append([][]int{}, tuples...)) // numbers always encode
	return head + " = " + string(text), ok
}

// nestedList writes the values of a table as JSON.
func nestedList(values, sizes []int) string {
	items := lists.Map(values, strconv.Itoa)
	for _, size := range slices.Backward(sizes) {
		rows := slices.Collect(slices.Chunk(items, size))
		items = lists.Map(rows, func(row []string) string { return "[" + strings.Join(row, ",") + "]" })
	}
	return strings.Join(items, "")
}

// WithGiven returns a copy of the model for the instance with this data, which must have all the model's
// tables and relations. Parameters take their values from its numbers, or else from the sizes of its
// tables, or else from the largest indices in its relations. With nil data it returns the model itself.
func (m *Model) WithGiven(given *Given) (*Model, error) {
	if given == nil {
		return m, nil
	}
	data, changed := given.data, *m
	if given.graph && len(m.Given) == 1 {
		data.Relations = map[string][][]int{givenName(m.Given[0]): data.Relations["E"]}
	}
	changed.Given = nil
	parameters, fromTables := map[string]int{}, map[string]int{}
	for _, text := range m.Given {
		g, err := parseGivenLine(text)
		if err != nil {
			return nil, err
		}
		text, ok := writeGivenLine(g.head, data)
		if !ok {
			return nil, fmt.Errorf("the model needs %s, and the data lacks it%s",
				g.head, suggest.Hint(g.name, slices.Values(given.data.Names())))
		}
		if g, err = parseGivenLine(text); err != nil {
			return nil, err
		}
		changed.Given = append(changed.Given, text)
		g.suggestSizes(fromTables, parameters)
	}
	maps.Copy(parameters, fromTables)
	maps.Copy(parameters, given.data.Numbers)
	return changed.redefined(parameters), m.checkSpelling(given.data.Numbers)
}

// checkSpelling catches a number that was meant for a parameter, which would otherwise keep its old value.
// Any other number that the model lacks is one that no rule needs.
func (m *Model) checkSpelling(numbers map[string]int) error {
	const shortest = 3 // one letter resembles any other
	known, _, _ := m.declare(nil)
	missing := lists.Filter(slices.Sorted(maps.Keys(known)), func(name string) bool {
		_, isGiven := numbers[name]
		return !isGiven && len(name) >= shortest
	})
	for _, name := range slices.Sorted(maps.Keys(numbers)) {
		_, isKnown := known[name]
		if meant := suggest.Nearest(name, slices.Values(missing)); meant != "" && !isKnown {
			return fmt.Errorf("the model has no parameter %s; did you mean %s?", name, meant)
		}
	}
	return nil
}

// suggestSizes notes the parameters that the line's indices end at.
func (g givenLine) suggestSizes(fromTables, fromRelations map[string]int) {
	for i, size := range g.table.Sizes {
		if name, value, ok := g.indices[i].reaching(size); ok {
			fromTables[name] = value
		}
	}
	for _, t := range g.tuples {
		for i, index := range t {
			if name, value, ok := g.indices[i].reaching(index); ok {
				fromRelations[name] = max(fromRelations[name], value)
			}
		}
	}
}

// defineGiven checks the model's data against its ranges, and lets the rules use it.
func (in *Instance) defineGiven() error {
	data := expr.NewData()
	for _, text := range in.model.Given {
		g, err := parseGivenLine(text)
		if err != nil {
			return err
		}
		_, isList := in.env.Arrays[g.name]
		if isList || in.env.Names[g.name] != nil || slices.Contains(data.Names(), g.name) {
			return fmt.Errorf("given %s: the name is taken", g.head)
		}
		if err := g.checkRanges(in.env); err != nil {
			return fmt.Errorf("given %s: %w", g.head, err)
		}
		if g.relation {
			data.Relations[g.name] = g.tuples
		} else {
			data.Tables[g.name] = g.table
		}
	}
	in.env.Give(data)
	return nil
}

func (g givenLine) checkRanges(env *expr.Env) error {
	for i, index := range g.indices {
		if index.high == nil {
			continue
		}
		r, err := index.evaluate(env)
		if err != nil {
			return err
		}
		if !g.relation && r != (expr.Range{Low: 1, High: g.table.Sizes[i]}) {
			return fmt.Errorf("its numbers have the indices 1..%d, not %v", g.table.Sizes[i], r)
		}
		if at := slices.IndexFunc(g.tuples, func(t []int) bool { return !r.Contains(t[i]) }); at >= 0 {
			t := g.tuples[at]
			return fmt.Errorf("in %s, %d is outside %v", shape.Cell(g.name, t), t[i], r)
		}
	}
	return nil
}
