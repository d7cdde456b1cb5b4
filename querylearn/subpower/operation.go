// Package subpower solves and learns constraints that a k-edge operation
// preserves, after Idziak, Marković, McKenzie, Valeriote and Willard.
//
// [Algebra.Classify] and [Language.Classify] find such an operation or prove
// that there is none. A relation that it preserves has a [Representation] of
// polynomial size, which [Solve] computes from constraints and a [Learner] from
// examples. Elements and variables count from 0.
package subpower

import (
	"fmt"
	"math"
	"slices"
	"strconv"
)

// Limits on the input.
const (
	maxDomain    = 256
	maxVariables = 5000 // of a representation
	// maxInstanceVariables holds where local consistency solves an instance.
	maxInstanceVariables = 1_000_000
	// maxTable is the most entries in the table of an operation.
	maxTable = 1 << 24
)

// A Tuple is a list of elements. Tuples that this package returns are shared,
// and must not be changed.
type Tuple []uint8

// MarshalJSON writes a list of numbers.
func (t Tuple) MarshalJSON() ([]byte, error) {
	text := []byte{'['}
	for i, a := range t {
		if i > 0 {
			text = append(text, ',')
		}
		text = strconv.AppendUint(text, uint64(a), 10)
	}
	return append(text, ']'), nil
}

func (t Tuple) check(length, size int) error {
	if len(t) != length {
		return fmt.Errorf("the tuple %v has %d values, not %d", t, len(t), length)
	}
	if length > 0 && int(slices.Max(t)) >= size {
		return fmt.Errorf("the tuple %v has a value outside 0 to %d", t, size-1)
	}
	return nil
}

// An Operation is a function from tuples of Arity elements below Size to elements.
type Operation struct {
	Name  string `json:"name,omitempty"`
	Size  int    `json:"size"`
	Arity int    `json:"arity"`
	// Table lists the values with the last argument changing fastest.
	Table Tuple `json:"table"`
}

// tableSize returns size^arity, or false if that is past maxTable.
func tableSize(size, arity int) (int, bool) {
	entries := math.Round(math.Pow(float64(size), float64(arity)))
	return int(min(entries, maxTable)), entries <= maxTable && arity <= 24
}

// Tabulate returns the operation that f computes, which must not change its arguments. The table must have at
// most 2^24 entries.
func Tabulate(name string, size, arity int, f func(args Tuple) uint8) Operation {
	entries, _ := tableSize(size, arity)
	op := Operation{Name: name, Size: size, Arity: arity, Table: make(Tuple, entries)}
	args := make(Tuple, arity)
	for i := range op.Table {
		op.Table[i] = f(args)
		advance(args, size)
	}
	return op
}

// index reads digits as a number in the given base.
func index(digits Tuple, base int) (code int) {
	for _, a := range digits {
		code = code*base + int(a)
	}
	return code
}

// At returns the value at Arity arguments.
func (op Operation) At(args ...uint8) uint8 { return op.Table[index(args, op.Size)] }

// apply computes the operation on tuples, coordinate by coordinate, into dst.
func (op Operation) apply(dst Tuple, args ...Tuple) Tuple {
	table, size := op.Table, op.Size
	if op.Arity == 3 {
		x, y, z := args[0][:len(dst)], args[1][:len(dst)], args[2][:len(dst)]
		for i := range dst {
			dst[i] = table[(int(x[i])*size+int(y[i]))*size+int(z[i])]
		}
		return dst
	}
	for i := range dst {
		code := 0
		for _, arg := range args {
			code = code*size + int(arg[i])
		}
		dst[i] = table[code]
	}
	return dst
}

// of is apply into a new tuple.
func (op Operation) of(args ...Tuple) Tuple { return op.apply(make(Tuple, len(args[0])), args...) }

func (op Operation) check() error {
	if op.Size < 1 || op.Size > maxDomain {
		return fmt.Errorf("%d elements: there must be 1 to %d", op.Size, maxDomain)
	}
	entries, ok := tableSize(op.Size, op.Arity)
	switch {
	case op.Arity < 0 || !ok:
		return fmt.Errorf("operation %q: arity %d is negative, or its table would pass %d entries",
			op.Name, op.Arity, maxTable)
	case len(op.Table) != entries:
		return fmt.Errorf("operation %q has %d entries, but arity %d on %d elements needs %d",
			op.Name, len(op.Table), op.Arity, op.Size, entries)
	case int(slices.Max(op.Table)) >= op.Size:
		return fmt.Errorf("operation %q has the value %d, outside 0 to %d", op.Name, slices.Max(op.Table), op.Size-1)
	}
	return nil
}
