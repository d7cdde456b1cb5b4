package mine

// The data that instances give, as parameters, tables and the heads that declare them.

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"folearn/internal/lists"
	"folearn/querylearn/constraint/internal/expr"
	"folearn/querylearn/constraint/internal/shape"
)

func (s *sizes) isGiven(name string) bool { return slices.Contains(s.instances[0].Given.Names(), name) }

func (s *sizes) isVariable(name string) bool {
	named := func(a *array) bool { return expr.MustParse(a.name).Name == name }
	return slices.ContainsFunc(s.arrays, named) || slices.ContainsFunc(s.scalars, named)
}

// fresh returns the wanted names for indices or parameters, changed where a variable or the data has them.
func (s *sizes) fresh(wanted ...string) []string {
	layout := s.instances[0].Layout
	return lists.Map(layout.Fresh(wanted...), func(name string) string {
		for s.isGiven(name) {
			name = layout.Fresh(name + name[:1])[0]
		}
		return name
	})
}

func (s *sizes) addNumbers() {
	for _, name := range slices.Sorted(maps.Keys(s.instances[0].Given.Numbers)) {
		p := size{name, s.each(func(in *instance) int { return in.Given.Numbers[name] })}
		s.numbers = append(s.numbers, p)
		s.define(p, strconv.Itoa(p.values[s.solved-1]))
	}
}

func (s *sizes) addTables() {
	tables := s.instances[0].Given.Tables
	for _, name := range slices.Sorted(maps.Keys(tables)) {
		table := &array{name: name}
		for d := range tables[name].Sizes {
			n := s.parameter("", s.each(func(in *instance) int { return in.Given.Tables[name].Sizes[d] }))
			table.sizes, table.lows = append(table.sizes, n), append(table.lows, 1)
		}
		s.tables = append(s.tables, table)
	}
}

// atMost reports whether each of the first numbers is at most the second in its place.
func atMost(first, second []int) bool {
	for i, n := range first {
		if n > second[i] {
			return false
		}
	}
	return true
}

// givenHeads declares the tables and relations that the rules use.
func (s *sizes) givenHeads(rules []string) (heads []string) {
	for _, table := range s.tables {
		if mentions(rules, table.name) {
			heads = append(heads, table.head())
		}
	}
	names, arity := s.arities()
	for _, name := range names {
		if !mentions(rules, name) {
			continue
		}
		ranges := slices.Repeat([]string{"_"}, arity[name])
		for _, rule := range rules {
			s.noteRanges(expr.MustParse(rule), name, ranges)
		}
		heads = append(heads, name+"("+strings.Join(ranges, ",")+")")
	}
	return heads
}

// noteRanges finds the arguments of a relation at which a rule reads the index of a loop. Their ranges
// tell the size of a new instance, and catch the tuples that the rule would pass over.
func (s *sizes) noteRanges(rule *expr.Expr, relation string, ranges []string) {
	ends := map[string]string{}
	rule.Walk(func(e *expr.Expr) {
		for _, l := range e.Loops {
			ends[l.Name] = l.High.String()
		}
		for k := 0; e.Op == expr.Call && e.Name == relation && k < len(e.Args); k++ {
			index, offset := e.Args[k], 0
			if index.Op == expr.Sub || index.Op == expr.Add { // the array's indices do not count from 1
				index, offset = index.Args[0], expr.Apply(index.Op, 0, index.Args[1].Value)
			}
			end, ok := ends[index.Name]
			if ok && len(index.Args) == 0 {
				ranges[k] = strconv.Itoa(1+offset) + ".." + shape.Plus(end, offset)
			}
		}
	})
}
