package mine

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"folearn/internal/lists"
	"folearn/querylearn/constraint/internal/expr"
	"folearn/querylearn/constraint/internal/shape"
)

// magicConstant is the sum of each line of a magic square of side #.
const magicConstant = "#*(#*#+1)/2"

// size is a number that may differ between the instances, with the term that names it.
type size struct {
	text   string
	values []int
}

func (s size) varies() bool { return slices.Min(s.values) < slices.Max(s.values) }

// array is values that rules can index. A scalar has no sizes.
type array struct {
	name  string
	sizes []size
	lows  []int   // the first index of each dimension
	vars  [][]int // in each instance
}

// cell names a cell by indices that count from 1.
func (a *array) cell(index ...string) string {
	shifted := make([]string, len(index))
	for d, i := range index {
		shifted[d] = shape.Plus(i, a.lows[d]-1)
	}
	return a.name + "[" + strings.Join(shifted, ",") + "]"
}

// sizes names the sizes of the arrays, so that rules carry over to other sizes.
type sizes struct {
	instances    []*instance
	solved       int      // the first so many have a solution
	numbers      []size   // those given
	tables       []*array // given, and so without variables
	arrays       []*array
	scalars      []*array
	scalarList   *array // the last of the arrays, if it was made from the scalars
	parameters   []size
	defined      []string // "n = 9", in order
	declarations []string
	index        []string // names for indices
}

// haveSameArrays reports whether two layouts differ at most in where their regular arrays end.
func haveSameArrays(first, second *shape.Layout) bool {
	startAlike := func(p, q expr.Range) bool { return p.Low == q.Low }
	namedAlike := func(u, v int) bool { return first.Names[u] == second.Names[v] }
	return slices.EqualFunc(first.Arrays, second.Arrays, func(a, b *shape.Array) bool {
		if a.Name != b.Name || a.Regular != b.Regular || !slices.EqualFunc(a.Ranges, b.Ranges, startAlike) {
			return false
		}
		return a.Regular || slices.EqualFunc(a.Vars, b.Vars, namedAlike)
	})
}

func newSizes(instances []*instance, solved int) (*sizes, error) {
	layout := instances[0].Layout
	s := &sizes{instances: instances, solved: solved}
	s.index = s.fresh("i", "j", "k", "l", "p", "q", "r", "t")
	for _, in := range instances {
		if !haveSameArrays(in.Layout, layout) {
			return nil, errors.New("the examples do not all have the same arrays; " +
				"for several sizes, name the cells as in x[1] or g[1,2]")
		}
	}
	s.addNumbers()
	var unindexed []int // arrays whose cells no loop can name
	for k, a := range layout.Arrays {
		if a.Regular {
			s.addArray(k)
		} else {
			unindexed = append(unindexed, k)
		}
	}
	s.addUnindexed(unindexed)
	s.addTables()
	for _, a := range s.arrays {
		for _, n := range a.sizes {
			if root, ok := s.root(n); ok {
				s.root(root)
			}
		}
	}
	s.declare()
	return s, nil
}

func (s *sizes) each(value func(in *instance) int) []int {
	return lists.Map(s.instances, value)
}

func (s *sizes) addArray(k int) {
	first := s.instances[0].Layout.Arrays[k]
	a := &array{name: first.Name}
	for d, r := range first.Ranges {
		a.lows = append(a.lows, r.Low)
		lengths := s.each(func(in *instance) int { return in.Layout.Arrays[k].Ranges[d].Size() })
		a.sizes = append(a.sizes, s.parameter("", lengths))
	}
	for _, in := range s.instances {
		a.vars = append(a.vars, in.Layout.Arrays[k].Vars)
	}
	s.arrays = append(s.arrays, a)
}

// addUnindexed makes one list of the variables outside arrays, unless they are a few scalars beside arrays.
func (s *sizes) addUnindexed(unindexed []int) {
	list, layout := &array{name: s.instances[0].Layout.Fresh("x")[0], lows: []int{1}}, s.instances[0].Layout
	for _, in := range s.instances {
		var vars []int
		for _, k := range unindexed {
			vars = append(vars, in.Layout.Arrays[k].Vars...)
		}
		list.vars = append(list.vars, vars)
	}
	names := make([]string, len(list.vars[0]))
	for j, v := range list.vars[0] {
		names[j] = expr.Reference(layout.Names[v]).Text
		scalar := &array{name: names[j]}
		for _, vars := range list.vars {
			scalar.vars = append(scalar.vars, vars[j:j+1])
		}
		s.scalars = append(s.scalars, scalar)
	}
	if len(names) < 2 || len(s.arrays) > 0 && len(names) < 4 {
		return
	}
	list.sizes = []size{s.constant(len(names))}
	s.arrays, s.scalarList = append(s.arrays, list), list
	s.defined = append(s.defined, list.name+" = ["+strings.Join(names, ", ")+"]")
	for i, in := range s.instances {
		for _, env := range []*expr.Env{in.symbolic, in.concrete} {
			cell := func(v int) *expr.Expr { return env.Names[in.Layout.Names[v]] }
			env.Arrays[list.name] = expr.ListOf(lists.Map(list.vars[i], cell))
		}
	}
}

func (s *sizes) constant(n int) size {
	return size{strconv.Itoa(n), slices.Repeat([]int{n}, len(s.instances))}
}

// parameter returns the parameter with these values, and defines it if it is new. An empty definition
// stands for its value in the last solved instance.
func (s *sizes) parameter(definition string, values []int) size {
	for _, p := range s.parameters {
		// A given number that never changes may equal a size by chance.
		if slices.Equal(p.values, values) && (p.varies() || !s.isGiven(p.text)) {
			return p
		}
	}
	names := []string{"n", "m", "o", "w"}
	if definition != "" {
		names = []string{"s", "b", "c", "d"}
	} else {
		definition = strconv.Itoa(values[s.solved-1])
	}
	hasList := slices.ContainsFunc(s.arrays, func(a *array) bool { return len(a.sizes) == 1 })
	if strings.HasPrefix(definition, "sqrt") && !hasList {
		names = names[1:] // the side of a block, not of a flat square
	}
	p := size{values: values}
	for n := 0; p.text == "" || slices.ContainsFunc(s.parameters, func(q size) bool { return q.text == p.text }); n++ {
		p.text = s.fresh(names[n%len(names)] + strings.Repeat("2", n/len(names)))[0]
	}
	s.define(p, definition)
	return p
}

func (s *sizes) define(p size, definition string) {
	s.parameters = append(s.parameters, p)
	s.defined = append(s.defined, p.text+" = "+definition)
	for i, in := range s.instances {
		in.symbolic.Names[p.text], in.concrete.Names[p.text] = expr.Int(p.values[i]), expr.Int(p.values[i])
	}
}

// evaluate returns the value of a term without variables in each instance.
func (s *sizes) evaluate(text string) []int {
	term := expr.MustParse(text)
	return s.each(func(in *instance) int {
		n, _ := in.symbolic.Number(term)
		return n
	})
}

// root returns the square root of a size that is a square in every instance.
func (s *sizes) root(n size) (size, bool) {
	roots := make([]int, len(n.values))
	for i, value := range n.values {
		roots[i] = int(math.Sqrt(float64(value)))
		if roots[i]*roots[i] != value || value < 4 {
			return size{}, false
		}
	}
	if _, err := strconv.Atoi(n.text); err == nil {
		return s.constant(roots[0]), true
	}
	return s.parameter("sqrt("+n.text+")", roots), true
}

// divide returns n/k, if that is whole and at least 2 in every instance.
func (s *sizes) divide(n size, k int) (size, bool) {
	if slices.ContainsFunc(n.values, func(value int) bool { return value%k != 0 || value < 2*k }) {
		return size{}, false
	}
	return size{fmt.Sprintf("%s/%d", n.text, k), lists.Map(n.values, func(value int) int { return value / k })}, true
}

// fit returns a term with these values in the first instances, and its length in bits. If a parameter has
// only one value, a match may be chance. So then only the usual formulas count, and only if the value is not small.
func (s *sizes) fit(values []int) (text string, bits float64, ok bool) {
	fixed := slices.Min(values) == slices.Max(values)
	if fixed && values[0] >= 0 && values[0] <= 1 {
		return strconv.Itoa(values[0]), 0, true
	}
	for rank, formula := range []string{
		"#", "#*#", "#-1", magicConstant, "#*(#+1)/2", "#*#-1", "#*(#-1)/2", "#+1", "#/2", "2*#", "-#",
	} {
		for _, p := range s.parameters {
			text := strings.ReplaceAll(formula, "#", p.text)
			if !slices.Equal(values, s.evaluate(text)[:len(values)]) {
				continue
			}
			isSmall := values[0] <= 2 || formula == "#-1" && values[0] == 3
			isGivenNumber := formula == "#" && s.isGiven(p.text)
			isUsual := rank < 6 && !isSmall
			if p.varies() || isUsual || isGivenNumber {
				return text, 2, true
			}
		}
	}
	return strconv.Itoa(values[0]), 2 + math.Log2(math.Abs(float64(values[0]))+2), fixed
}
