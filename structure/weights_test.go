package structure

import (
	"math/rand/v2"
	"strconv"
	"testing"
)

// Rows without a value take an attribute from the path for dense ones to that for sparse ones.
func TestSparseWeightsAgreeWithDenseOnes(t *testing.T) {
	weights := func(seed uint64, padding int) (text string) {
		b, rng := NewBuilder(), rand.New(rand.NewPCG(seed, 1))
		b.Numbered(5)
		edges := b.Relation("E", 2)
		if seed%2 == 0 {
			edges.Undirected()
		}
		for range 8 {
			row, value := edges.Add(Element(rng.IntN(4)), Element(rng.IntN(4))), rng.Int64N(3)
			edges.Weight("n", Number).SetRowInt(row, value)
			b.fail(edges.Weight("t", Text).SetRow(row, strconv.FormatInt(value, 10)))
			for range padding {
				edges.Add(4, 4)
			}
		}
		s, err := b.Build()
		if err != nil {
			t.Fatal(err)
		}
		for _, a := range s.Attributes() {
			for fact, code := range a.All() {
				text += strconv.Itoa(int(fact)) + "=" + a.Format(code) + " "
			}
		}
		return text
	}
	for seed := range uint64(30) {
		if dense, sparse := weights(seed, 0), weights(seed, 100); dense != sparse || dense == "" {
			t.Errorf("seed %d: %s, but sparsely %s", seed, dense, sparse)
		}
	}
}

func TestSomeRowsAreUndirected(t *testing.T) {
	b := NewBuilder()
	b.Numbered(200)
	edges := b.Relation("E", 2)
	for e := range Element(100) { // enough for several chunks
		if row := edges.Add(e, e+100); e%3 == 0 {
			edges.UndirectedRow(row)
		}
	}
	s, err := b.Build()
	if err != nil {
		t.Fatal(err)
	}
	for e := range Element(100) {
		if got := s.Relation("E", 2).Holds([]Element{e + 100, e}); got != (e%3 == 0) {
			t.Errorf("the reverse of row %d: %v", e, got)
		}
	}
}
