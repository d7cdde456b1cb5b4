package numbering

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
)

func TestListsAgreeWithValues(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	var lists Lists
	var texts Values[string]
	for range 5000 {
		list := make([]uint32, random.IntN(5))
		for i := range list {
			list[i] = random.Uint32N(7)
		}
		id := lists.ID(list)
		if int(id) != texts.ID(fmt.Sprint(list)) || !slices.Equal(lists.At(id), list) {
			t.Fatalf("%v has the number %d", list, id)
		}
	}
	if lists.Len() != len(texts.All) || lists.Start(uint32(lists.Len())) != len(lists.Words()) {
		t.Errorf("%d lists, and %d texts", lists.Len(), len(texts.All))
	}
}

func ExampleAppend() {
	var byLength Map[int, []string]
	for _, word := range []string{"three", "one", "two", "seven"} {
		Append(&byLength, len(word), word)
	}
	fmt.Println(byLength.Keys.All, byLength.Values)
	// Output: [5 3] [[three seven] [one two]]
}
