package load_test

import (
	"context"
	"fmt"
	"log"

	"folearn/structure/load"
)

func ExampleOpen() {
	d, err := load.Open(context.Background(), "testdata/format1", load.Options{})
	if err != nil {
		log.Fatal(err)
	}
	defer d.Close()
	fmt.Println(d.Format, "with", d.Structure.Relation("ancestor", 2).Len(), "ancestor facts")
	fmt.Println(d.Examples.Relation, d.Examples.Tuple(0), d.Examples.Labels[0])
	// Output:
	// prolog with 3 ancestor facts
	// grandparent [ann cat] true
}
