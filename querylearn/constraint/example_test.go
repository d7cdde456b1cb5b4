package constraint_test

import (
	"context"
	"fmt"
	"log"

	"folearn/querylearn/constraint"
)

func ExampleAsk() {
	problem := &constraint.Problem{Variables: constraint.Grid("talk", 1, 6, 4), Language: []string{"a != b", "a < b"}}
	// The oracle wants the talks in their order. Variables that a question leaves out are not in the map.
	oracle := func(_ context.Context, _ int, q constraint.Question) (bool, error) {
		last := 0
		for _, name := range problem.Variables.Names() {
			if slot, ok := q.Assignment[name]; ok && slot <= last {
				return false, nil
			} else if ok {
				last = slot
			}
		}
		return true, nil
	}
	outcome, err := constraint.Ask(context.Background(), problem, oracle, constraint.AskOptions{})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Print(outcome.Model)
	// Output:
	// var talk[1..4] in 1..6
	// forall(i in 1..4, j in 1..4 where i < j)(talk[i] < talk[j])
}

func ExampleMine() {
	boards, err := constraint.ReadExamples("../../examples/constraints/queens.csv", constraint.ReadOptions{})
	if err != nil {
		log.Fatal(err)
	}
	mined, err := constraint.Mine(context.Background(), boards, constraint.MineOptions{})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Print(mined.Model)
	// Output:
	// let n = 8
	// var x[1..n] in 1..n
	// alldifferent(x)
	// alldifferent([x[i] + i | i in 1..n])
	// alldifferent([x[i] - i | i in 1..n])
}
