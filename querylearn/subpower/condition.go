package subpower

import (
	"fmt"
	"slices"
)

// A Kind is a family of identities that an operation may satisfy.
type Kind string

// The kinds. A near-unanimity operation of arity 3 is a majority operation.
const (
	Malcev        Kind = "Mal'cev"
	NearUnanimity Kind = "near-unanimity"
	GMM           Kind = "generalized majority-minority"
	KEdge         Kind = "edge"
)

// Title names a kind with its parameter: the arity, or the k of a k-edge operation.
func (kind Kind) Title(k int) string {
	switch {
	case kind == Malcev:
		return string(kind)
	case kind == KEdge:
		return fmt.Sprintf("%d-edge", k)
	case kind == NearUnanimity && k == 3:
		return "majority"
	}
	return fmt.Sprintf("%d-ary %s", k, kind)
}

// free marks a value that an option leaves open.
const free = -1

// A column is one instance of an identity: arguments from a pair of elements,
// and the value that each of two options demands. The columns of one pair must
// all follow the same option. Only GMM has two different ones.
type column struct {
	args Tuple
	want [2]int
	pair [2]uint8
}

// identities holds a condition's columns, those of a pair together.
type identities struct {
	arity   int
	columns []column
}

func condition(kind Kind, k, size int) identities {
	c := identities{arity: k}
	if kind == KEdge {
		c.arity++
	}
	// Each row lists the places of x. All other places hold y.
	var rows [][]int
	switch kind {
	case Malcev:
		rows = [][]int{{0, 1}, {1, 2}}
	case KEdge:
		rows = [][]int{{0, 1}, {0, 2}}
	}
	first := 0 // each place from here on has a row with a single x
	if rows != nil {
		first = 3
	}
	for place := first; place < c.arity; place++ {
		rows = append(rows, []int{place})
	}
	add := func(row []int, x, y uint8) {
		col := column{slices.Repeat(Tuple{y}, c.arity), [2]int{int(y), int(y)}, [2]uint8{min(x, y), max(x, y)}}
		for _, place := range row {
			col.args[place] = x
		}
		if kind == GMM && x != y {
			col.want[1] = free
			if row[0] == 0 || row[0] == k-1 {
				col.want[1] = int(x)
			}
		}
		c.columns = append(c.columns, col)
	}
	for a := range size {
		for b := range a {
			for _, row := range rows {
				add(row, uint8(a), uint8(b))
				add(row, uint8(b), uint8(a))
			}
		}
		add(nil, uint8(a), uint8(a))
	}
	return c
}

// firstFailure returns the first column at which the values leave its pair no
// option, or -1.
func firstFailure(columns []column, values Tuple) int {
	var open [2]bool
	for i, col := range columns {
		if i == 0 || col.pair != columns[i-1].pair {
			open = [2]bool{true, true}
		}
		for option, want := range col.want {
			open[option] = open[option] && (want == free || want == int(values[i]))
		}
		if !open[0] && !open[1] {
			return i
		}
	}
	return -1
}

func (c identities) holds(op Operation) bool {
	values := make(Tuple, len(c.columns))
	for i, col := range c.columns {
		values[i] = op.At(col.args...)
	}
	return firstFailure(c.columns, values) < 0
}

// variables returns, for each argument place, its value in each column.
func variables(arity int, columns []column) []Tuple {
	vars := make([]Tuple, arity)
	for place := range vars {
		vars[place] = make(Tuple, len(columns))
		for i, col := range columns {
			vars[place][i] = col.args[place]
		}
	}
	return vars
}
