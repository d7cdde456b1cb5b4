package eval_test

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/graph/path"

	"folearn/logic"
	"folearn/logic/eval"
	"folearn/logic/internal/logictest"
	"folearn/structure"
)

func TestDistanceAgreesWithShortestPaths(t *testing.T) {
	for seed := range uint64(300) {
		r := rand.New(rand.NewPCG(seed, 0))
		s := logictest.NewWorld(r, logictest.Names(2+r.IntN(12)), false).Structure()
		op, radius := logic.Op(r.IntN(6)), r.IntN(6)-1
		q, err := eval.Compile(s, logic.MustParse(fmt.Sprintf("dist(x, y) %s %d", op, radius)), []logic.Var{"x", "y"})
		if err != nil {
			t.Fatal(err)
		}
		paths, pairs := path.DijkstraAllPaths(s.Gaifman()), int64(0)
		for i := range s.Size() * s.Size() {
			a, b := structure.Element(i/s.Size()), structure.Element(i%s.Size())
			want := op.Holds(int(min(paths.Weight(a.ID(), b.ID()), 99)) - radius)
			if got, err := q.Holds(t.Context(), []structure.Element{a, b}); got != want || err != nil {
				t.Fatalf("seed %d: dist(%d, %d) %s %d is %v, %v", seed, a, b, op, radius, got, err)
			} else if want {
				pairs++
			}
		}
		if got, err := q.Count(t.Context()); fmt.Sprint(got) != fmt.Sprint(pairs) || err != nil {
			t.Fatalf("seed %d: %v pairs have dist %s %d, want %d; %v", seed, got, op, radius, pairs, err)
		}
	}
}

func TestWeightNamedAsTheDistance(t *testing.T) {
	b := structure.NewBuilder()
	road := b.Relation("road", 2)
	road.Weight("dist", structure.Number).SetRowInt(road.Add(b.Element("a"), b.Element("b")), 70)
	s, err := b.Build()
	if err != nil {
		t.Fatal(err)
	}
	if _, err := eval.Compile(s, logic.MustParse(`dist("a", "b") = 70`), nil); err == nil {
		t.Error("an ambiguous dist was accepted")
	}
	weight := logic.Attr{Name: "dist", Args: []logic.Term{logic.Text("a"), logic.Text("b")}}
	q, err := eval.Compile(s, logic.MustParse(weight.String()+" = 70"), nil)
	if err != nil {
		t.Fatal(err)
	}
	if holds, err := q.Holds(t.Context(), nil); !holds || err != nil {
		t.Errorf("got %v, %v", holds, err)
	}
}
