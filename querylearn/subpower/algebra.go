package subpower

import (
	"context"
	"fmt"
	"slices"
)

// An Algebra is a set of elements, 0 to Size-1, with operations.
type Algebra struct {
	Name       string
	Size       int
	Operations []Operation
}

func (a *Algebra) check() error {
	if a.Size < 1 || a.Size > maxDomain {
		return fmt.Errorf("the cardinality is %d: it must be 1 to %d", a.Size, maxDomain)
	}
	for _, op := range a.Operations {
		if op.Size != a.Size {
			return fmt.Errorf("operation %q is on %d elements, not %d", op.Name, op.Size, a.Size)
		}
		if err := op.check(); err != nil {
			return err
		}
	}
	return nil
}

func (a *Algebra) idempotent() bool {
	for _, op := range a.Operations {
		for x := range a.Size {
			if int(op.At(slices.Repeat(Tuple{uint8(x)}, op.Arity)...)) != x {
				return false
			}
		}
	}
	return true
}

// everyValue visits the arguments from a non-empty set with op's value there.
func (op Operation) everyValue(set Tuple, visit func(args Tuple, value uint8)) {
	chosen, args := make([]int, op.Arity), make(Tuple, 0, op.Arity)
	for more := true; more; more = advance(chosen, len(set)) {
		args = project(args[:0], set, chosen)
		visit(args, op.At(args...))
	}
}

// generated returns the subuniverse that the elements generate, in order. If known
// returns that subuniverse for some element met on the way, the rest is spared.
func (a *Algebra) generated(elements Tuple, known func(x uint8) Tuple) Tuple {
	var in [maxDomain]bool
	var set, args, whole Tuple
	add := func(x uint8) {
		if !in[x] && whole == nil {
			in[x], set, whole = true, append(set, x), known(x)
		}
	}
	for _, x := range elements {
		add(x)
	}
	for newest := 0; newest < len(set) && len(set) < a.Size && whole == nil; newest++ {
		for _, op := range a.Operations {
			for chosen := range choices(op.Arity, newest) {
				args = project(args[:0], set, chosen)
				add(op.At(args...))
			}
		}
	}
	if whole != nil {
		return whole
	}
	slices.Sort(set)
	return set
}

// spans returns the subuniverse that each pair of elements generates, or nil if ctx ends first.
func (a *Algebra) spans(ctx context.Context) [][]Tuple {
	spans := make([][]Tuple, a.Size)
	for c := range spans {
		spans[c] = make([]Tuple, a.Size)
	}
	for c := range a.Size {
		for d := c; d < a.Size; d++ {
			if ctx.Err() != nil {
				return nil
			}
			// If c and d generate x, and one of them with x generates the other, the two spans are equal.
			spans[c][d] = a.generated(Tuple{uint8(c), uint8(d)}, func(x uint8) Tuple {
				for _, pair := range [][2]int{{c, d}, {d, c}} {
					if _, ok := slices.BinarySearch(spans[pair[0]][x], uint8(pair[1])); ok {
						return spans[pair[0]][x]
					}
				}
				return nil
			})
			spans[d][c] = spans[c][d]
		}
	}
	return spans
}

// A Blocker is a pair of subuniverses, C a proper part of D, such that each
// operation on D has an argument place where a value in C forces the result
// into C. All terms then have such a place, and no edge operation has one.
type Blocker struct {
	C Tuple `json:"c"`
	D Tuple `json:"d"`
}

func (a *Algebra) blocks(b Blocker) bool {
	var inC [maxDomain]bool
	for _, x := range b.C {
		inC[x] = true
	}
	for _, op := range a.Operations {
		escapes := false                  // some value is outside C
		failsAt := make([]bool, op.Arity) // even with an argument in C at this place
		op.everyValue(b.D, func(args Tuple, value uint8) {
			for place, x := range args {
				failsAt[place] = failsAt[place] || inC[x] && !inC[value]
			}
			escapes = escapes || !inC[value]
		})
		if escapes && !slices.Contains(failsAt, false) {
			return false
		}
	}
	return true
}

// blocker grows a set from each element, always by the smallest subuniverse
// that the element generates with a new one. For an idempotent algebra this
// meets a blocker if there is any, unless ctx ends first.
func (a *Algebra) blocker(ctx context.Context) *Blocker {
	for c, spans := range a.spans(ctx) {
		var reached [maxDomain]bool
		reach := func(span Tuple) {
			for _, x := range span {
				reached[x] = true
			}
		}
		reach(spans[c])
		slices.SortStableFunc(spans, func(x, y Tuple) int { return len(x) - len(y) })
		for _, span := range spans {
			old := slices.DeleteFunc(slices.Clone(span), func(x uint8) bool { return !reached[x] })
			if len(old) == len(span) {
				continue
			}
			if ctx.Err() != nil {
				return nil
			}
			if b := (Blocker{old, span}); a.blocks(b) {
				return &b
			}
			reach(span)
		}
	}
	return nil
}
