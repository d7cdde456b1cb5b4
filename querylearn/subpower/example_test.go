package subpower_test

import (
	"context"
	"fmt"
	"log"

	"folearn/querylearn/subpower"
)

func Example() {
	ctx := context.Background()
	differ := []subpower.Tuple{{0, 1}, {1, 0}}
	path := &subpower.Instance{Domain: 2, Variables: 3, Constraints: []subpower.Constraint{
		{Scope: []int{0, 1}, Tuples: differ},
		{Scope: []int{1, 2}, Tuples: differ},
	}}
	edge, err := subpower.FindEdge(ctx, path.Language(), 3)
	if err != nil {
		log.Fatal(err)
	}
	solutions, err := subpower.Solve(ctx, edge, path)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(edge.K, solutions.Generators(), solutions.Contains(subpower.Tuple{0, 1, 1}))
	// Output: 2 [[0 1 0] [1 0 1]] false
}
