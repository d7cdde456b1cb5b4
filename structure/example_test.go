package structure_test

import (
	"fmt"
	"log"

	"folearn/structure"
	"gonum.org/v1/gonum/graph/topo"
)

func ExampleBuilder() {
	b := structure.NewBuilder()
	b.AddFact("parent", "Ann", "Bob")
	b.AddFact("parent", "Ann", "Cat")
	b.Attribute("age", structure.Number).SetInt(b.Element("Bob"), 12)
	s, err := b.Build()
	if err != nil {
		log.Fatal(err)
	}
	ann, _ := s.Lookup("Ann")
	parent, age := s.Relation("parent", 2), s.Attribute("age")
	children := parent.At(0, ann)
	for i := range children.Len() {
		child := parent.Tuple(children.Get(i))[1]
		if code, ok := age.Code(child); ok {
			fmt.Println(s.Name(child), "is", age.Format(code))
		}
	}
	// Output: Bob is 12
}

func ExampleStructure_Gaifman() {
	b := structure.NewBuilder()
	b.AddFact("sells", "shop", "tea", "Ann")
	b.AddFact("knows", "Bob", "Cat")
	s, err := b.Build()
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(len(topo.ConnectedComponents(s.Gaifman())), "components")
	// Output: 2 components
}
