package eval_test

import (
	"context"
	"fmt"

	"github.com/cockroachdb/apd/v3"

	"folearn/logic"
	"folearn/logic/eval"
	"folearn/structure"
)

func family() *structure.Structure {
	b := structure.NewBuilder()
	b.AddFact("parent", "ada", "bea")
	b.AddFact("parent", "bea", "cal")
	b.AddFact("parent", "bea", "dev")
	s, _ := b.Build()
	return s
}

func Example() {
	s, f := family(), logic.MustParse("exists z (parent(x, z) & parent(z, y))")
	q, _ := eval.Compile(s, f, logic.FreeVars(f))
	_ = q.Tuples(context.Background(), func(tuple []structure.Element) bool {
		fmt.Println(s.Name(tuple[0]), s.Name(tuple[1]))
		return true
	})
	// Output:
	// ada cal
	// ada dev
}

func ExampleWithPredicate() {
	few := eval.WithPredicate("few", 1, func(args ...*apd.Decimal) bool { return args[0].Cmp(apd.New(2, 0)) < 0 })
	q, _ := eval.Compile(family(), logic.MustParse("few(#(z).(parent(x, z)))"), []logic.Var{"x"}, few)
	fmt.Println(q.Count(context.Background()))
	// Output: 3 <nil>
}

func ExampleWithRing() {
	bits := eval.Ring[bool]{
		One:   true,
		Add:   func(a, b bool) bool { return a != b },
		Mul:   func(a, b bool) bool { return a && b },
		Neg:   func(a bool) bool { return a },
		Equal: func(a, b bool) bool { return a == b },
		Weights: []eval.Weight[bool]{
			{Name: "bit", Arity: 1, Value: func([]structure.Element) (bool, bool) { return true, true }},
		},
	}
	q, _ := eval.Compile(family(), logic.MustParse(`sum(z: bit(z)).(parent("bea", z)) = 0`), nil, eval.WithRing(bits))
	fmt.Println(q.Holds(context.Background(), nil))
	// Output: true <nil>
}
