package cells

import (
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"
)

func TestListAgainstSlice(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	for _, c := range []struct{ distinct, padding int }{{1, 0}, {254, 0}, {255, 200}, {257, 0}, {5000, 0}, {5000, 40}} {
		var list List
		var want []*string
		for range 3*blockSize + 7 {
			if n := rng.IntN(c.distinct + 1); n == c.distinct {
				list.AddNull()
				want = append(want, nil)
			} else {
				cell := strings.Repeat(strconv.Itoa(n)+strings.Repeat("x", c.padding), min(n, 1))
				list.AddBytes([]byte(cell))
				want = append(want, &cell)
			}
		}
		for row, cell := range want {
			if got, ok := list.Cell(row); list.Len() != len(want) || ok != (cell != nil) || ok && got != *cell {
				t.Fatalf("%+v: row %d of %d is %q, %v", c, row, list.Len(), got, ok)
			}
		}
		reads := 0
		read := func(cell string, typed bool) *string {
			reads++
			if typed {
				return nil
			}
			return &cell
		}
		for row, got := range Map(&list, read) {
			if (got == nil) != (want[row] == nil) || got != nil && *got != *want[row] {
				t.Fatalf("%+v: Map gives another cell in row %d", c, row)
			}
		}
		if c.distinct < 256 && reads > len(want)/3 {
			t.Errorf("%+v: Map read %d of %d cells", c, reads, len(want))
		}
	}
}
