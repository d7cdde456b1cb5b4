package shape

import (
	"slices"
	"testing"

	"folearn/querylearn/constraint/internal/expr"
)

func TestRulesNameExactlyTheirFamily(t *testing.T) {
	for _, names := range [][]string{
		Cells("i", expr.FromOne(12)), Cells("g", []expr.Range{{Low: 0, High: 3}, {Low: 2, High: 7}}), Cells("g", expr.FromOne(3, 2, 2)),
		append(Cells("a", expr.FromOne(3)), Cells("b", expr.FromOne(3))...),
	} {
		l := New(names)
		env := l.Env(nil, expr.Variable)
		for _, f := range l.Families() {
			loops, _ := f.Rule(func(a, b string) string { return a + " != " + b })
			global, hasGlobal := f.AllDifferent()
			for _, rule := range []string{loops, global}[:map[bool]int{false: 1, true: 2}[hasGlobal]] {
				e, err := expr.Parse(rule)
				if err == nil {
					e, err = env.Condition(e)
				}
				if err != nil {
					t.Fatalf("%s: %v", rule, err)
				}
				var pairs []int32
				for _, part := range e.Split() {
					pairs = append(pairs, Pair(part.Args[0].Value, part.Args[1].Value))
				}
				if slices.Sort(pairs); !slices.Equal(pairs, f.Pairs) {
					t.Fatalf("%s names %v, want %v", rule, pairs, f.Pairs)
				}
			}
		}
	}
}

func TestIndicesInOtherSpellings(t *testing.T) {
	for _, names := range [][]string{
		{"r1c1", "r1c2", "r2c1"}, {"g[1][1]", "g[1][2]", "g[2][1]"}, {"s[mon,am]", "s[mon,pm]", "s[tue,am]"},
	} {
		if l := New(names); len(l.Arrays) != 1 || l.Arrays[0].Regular ||
			!slices.Equal(slices.Concat(l.Index...), []int{1, 1, 1, 2, 2, 1}) {
			t.Errorf("%v: %d arrays, indices %v", names, len(l.Arrays), l.Index)
		}
	}
}
