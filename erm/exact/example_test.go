package exact_test

import (
	"context"
	"fmt"
	"strconv"

	"folearn/erm/exact"
	"folearn/erm/learn"
	"folearn/structure"
)

func ExampleLearn() {
	b := structure.NewBuilder()
	b.AddFact("parent", "Ann", "Bob")
	b.AddFact("parent", "Bob", "Cy")
	sample := learn.Sample{
		Arity:    1,
		Elements: []structure.Element{b.Element("Ann"), b.Element("Bob"), b.Element("Cy"), b.Element("Cy"), b.Element("Cy")},
		Positive: []bool{true, true, false, false, true},
	}
	s, _ := b.Build()
	h, _ := exact.Learn(context.Background(), &learn.Problem{Structure: s, Sample: sample, Rank: 1}, exact.Options{})
	fmt.Println(h.Formula, h.Floor, h.Optimal)
	// Output: exists z1 parent(x1, z1) 1 true
}

func ExampleSampleSize() {
	b := structure.NewBuilder()
	for i := range 1000 {
		b.AddFact("next", strconv.Itoa(i), strconv.Itoa((i+1)%1000))
	}
	cycle, _ := b.Build()
	p := &learn.Problem{Structure: cycle, Sample: learn.Sample{Arity: 1}, Rank: 2, Params: 1}
	bound, _ := exact.SampleSize(context.Background(), p, 0.1, 0.05)
	fmt.Printf("%+v\n", bound)
	// Output: {Examples:3511 Realizable:169 ElementTypes:1 Ball:9 Types:10 Bits:20}
}
