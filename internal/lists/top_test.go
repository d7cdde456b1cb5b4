package lists

import (
	"maps"
	"math/rand/v2"
	"slices"
	"testing"
)

func TestTopKeepsTheBestOfTheBestFamilies(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 200 {
		top, bestOf := Top[int]{Limit: 1 + random.IntN(6)}, map[uint64]int{}
		for _, merit := range random.Perm(random.IntN(30)) {
			family := random.Uint64N(8)
			top.Add(merit, float32(merit), family)
			bestOf[family] = max(bestOf[family], merit)
		}
		want := slices.Sorted(maps.Values(bestOf))
		slices.Reverse(want)
		if want = want[:min(len(want), top.Limit)]; !slices.Equal(top.Items(), want) {
			t.Fatalf("kept %v, want %v", top.Items(), want)
		}
	}
}
