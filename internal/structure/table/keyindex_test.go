package table

import (
	"math/rand/v2"
	"strconv"
	"testing"
)

func TestKeyIndexAgainstMap(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for name, cellOf := range map[string]func(row int) string{
		"rising":   func(row int) string { return strconv.Itoa(3 * row) },
		"distinct": func(row int) string { return strconv.Itoa(row * 7 % 1000) },
		"repeats":  func(int) string { return strconv.Itoa(random.IntN(3000)) },
		"gaps":     func(row int) string { return []string{strconv.Itoa(row), ""}[row%100/99] },
	} {
		c, firsts, fault := &Column{Loose: true}, map[string]int{}, -1
		for row := range 1000 {
			cell := cellOf(row)
			c.Add(cell)
			if _, again := firsts[cell]; !again && cell != "" {
				firsts[cell] = row
			} else if fault < 0 {
				fault = row
			}
		}
		db := new(Database)
		early, x := db.firstNonKeyRow(c), db.index(c)
		if early != fault || x.nonKeyRow != fault || x.distinct != len(firsts) {
			t.Errorf("%s: the faults are %d and %d among %d values, want %d among %d",
				name, early, x.nonKeyRow, x.distinct, fault, len(firsts))
		}
		for n := range 3000 {
			want, isThere := firsts[strconv.Itoa(n)]
			if row, ok := x.find([]byte(strconv.Itoa(n))); ok != isThere || ok && row != want {
				t.Fatalf("%s: %d is found in row %d (%v), want %d (%v)", name, n, row, ok, want, isThere)
			}
		}
	}
}
