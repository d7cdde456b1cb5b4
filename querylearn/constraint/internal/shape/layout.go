// Package shape reads arrays out of the names of variables, and lists the families of pairs
// that their indices suggest: rows, columns, blocks and distances.
package shape

import (
	"slices"
	"strconv"
	"strings"
	"unicode"

	"folearn/internal/lists"
	"folearn/querylearn/constraint/internal/expr"
)

// Layout groups variables into arrays.
type Layout struct {
	Names  []string
	Arrays []*Array
	Of     []*Array // the array of each variable
	Index  [][]int  // the indices of each variable
}

// Array is the variables whose names differ only in their indices. A scalar is an array without indices.
type Array struct {
	Name   string
	Ranges []expr.Range
	Vars   []int // row by row
	// Regular says that every cell exists and is spelled as in g[1,2], so that loops can name it.
	Regular bool
}

// New finds the arrays among names such as g[1,2], g_1_2, r1c2 and shift[mon,early].
func New(names []string) *Layout {
	l := &Layout{Names: names}
	arrays, labels := map[string]*Array{}, map[string]map[string]int{}
	for v, name := range names {
		skeleton, tokens := split(name)
		a := arrays[skeleton]
		if a == nil {
			stem, _, _ := strings.Cut(skeleton, "[")
			a = &Array{Name: strings.ReplaceAll(stem, "\x00", "#")}
			arrays[skeleton], l.Arrays = a, append(l.Arrays, a)
		}
		index := make([]int, len(tokens))
		for d, token := range tokens {
			index[d] = ordinal(token, labels, skeleton+strconv.Itoa(d))
			if len(a.Vars) == 0 {
				a.Ranges = append(a.Ranges, expr.Single(index[d]))
			}
			a.Ranges[d] = a.Ranges[d].Join(expr.Single(index[d]))
		}
		a.Vars = append(a.Vars, v)
		l.Of = append(l.Of, a)
		l.Index = append(l.Index, index)
	}
	stems := map[string]int{}
	for _, a := range l.Arrays {
		stems[a.Name]++
	}
	for _, a := range l.Arrays {
		slices.SortStableFunc(a.Vars, func(u, v int) int { return slices.Compare(l.Index[u], l.Index[v]) })
		a.Regular = stems[a.Name] == 1 && l.regular(a)
	}
	return l
}

// split returns a name with a zero byte for each index, and the indices.
func split(name string) (skeleton string, tokens []string) {
	if stem, rest, ok := strings.Cut(name, "["); ok && strings.HasSuffix(rest, "]") {
		tokens = strings.FieldsFunc(rest, func(r rune) bool { return strings.ContainsRune("[], ", r) })
		return stem + "[" + strings.Repeat("\x00", len(tokens)), tokens
	}
	tokens = strings.FieldsFunc(name, func(r rune) bool { return !unicode.IsDigit(r) })
	for _, token := range tokens {
		name = strings.Replace(name, token, "\x00", 1)
	}
	return name, tokens
}

// ordinal returns the number that a token spells, or else its rank among the labels of its dimension.
func ordinal(token string, labels map[string]map[string]int, dimension string) int {
	if n, err := strconv.ParseInt(token, 10, 32); err == nil {
		return int(n)
	}
	if labels[dimension] == nil {
		labels[dimension] = map[string]int{}
	}
	ranks := labels[dimension]
	if ranks[token] == 0 {
		ranks[token] = len(ranks) + 1
	}
	return ranks[token]
}

func (l *Layout) regular(a *Array) bool {
	cells := 1.0
	for _, r := range a.Ranges {
		cells *= float64(r.Size())
	}
	isFull := len(a.Ranges) > 0 && cells == float64(len(a.Vars))
	spelledOtherwise := func(v int) bool { return l.Names[v] != Cell(a.Name, l.Index[v]) }
	return isFull && expr.Reference(a.Name).Text == a.Name && !slices.ContainsFunc(a.Vars, spelledOtherwise)
}

// Cell returns the name of an array's cell.
func Cell(array string, index []int) string {
	if len(index) == 0 {
		return array
	}
	texts := lists.Map(index, strconv.Itoa)
	return array + "[" + strings.Join(texts, ",") + "]"
}

// Cells returns the names of the cells of an array with the given ranges of indices, row by row.
func Cells(array string, ranges []expr.Range) []string {
	indices := [][]int{nil}
	for _, r := range ranges {
		var longer [][]int
		for _, index := range indices {
			for i := r.Low; i <= r.High; i++ {
				longer = append(longer, append(slices.Clip(index), i))
			}
		}
		indices = longer
	}
	return lists.Map(indices, func(index []int) string { return Cell(array, index) })
}

// Order returns the variables array by array and row by row.
func (l *Layout) Order() []int {
	var order []int
	for _, a := range l.Arrays {
		order = append(order, a.Vars...)
	}
	return order
}

// Env returns the environment in which each name stands for the leaf of its variable,
// such as [expr.Variable].
func (l *Layout) Env(parameters map[string]int, leaf func(v int) *expr.Expr) *expr.Env {
	env := &expr.Env{Names: map[string]*expr.Expr{}, Arrays: map[string]expr.Array{}}
	for name, value := range parameters {
		env.Names[name] = expr.Int(value)
	}
	for _, a := range l.Arrays {
		cells := lists.Map(a.Vars, leaf)
		for i, v := range a.Vars {
			env.Names[l.Names[v]] = cells[i]
		}
		if a.Regular {
			env.Arrays[a.Name] = expr.Array{Ranges: a.Ranges, Cells: cells}
		}
	}
	return env
}

// Fresh returns the wanted names for indices or parameters, changed where a variable or array has them.
func (l *Layout) Fresh(wanted ...string) []string {
	names := slices.Clone(wanted)
	for i := range names {
		for slices.ContainsFunc(l.Arrays, func(a *Array) bool { return a.Name == names[i] }) {
			names[i] += wanted[i]
		}
	}
	return names
}
