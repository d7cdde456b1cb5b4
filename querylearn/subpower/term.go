package subpower

import (
	"context"
	"fmt"
	"strings"

	"folearn/internal/lists"
)

// A Term is a variable, or a basic operation applied to terms, which it may
// share with others.
type Term struct {
	op       *Operation // nil for a variable
	args     []*Term
	variable int
}

func variable(i int) *Term { return &Term{variable: i} }

// fold computes a value for t from those of its parts, once for each.
func fold[V any](t *Term, done map[*Term]V, f func(t *Term, args []V) V) V {
	if value, ok := done[t]; ok {
		return value
	}
	args := lists.Map(t.args, func(arg *Term) V { return fold(arg, done, f) })
	done[t] = f(t, args)
	return done[t]
}

// on evaluates t with a tuple for each variable.
func (t *Term) on(vars []Tuple) Tuple {
	return fold(t, map[*Term]Tuple{}, func(t *Term, args []Tuple) Tuple {
		if t.op == nil {
			return vars[t.variable]
		}
		return t.op.apply(make(Tuple, len(vars[0])), args...)
	})
}

// of substitutes terms for the variables.
func (t *Term) of(vars ...*Term) *Term {
	return fold(t, map[*Term]*Term{}, func(t *Term, args []*Term) *Term {
		if t.op == nil {
			return vars[t.variable]
		}
		return &Term{op: t.op, args: args}
	})
}

// operation tabulates t. The table must fit maxTable, and is incomplete if ctx ends.
func (t *Term) operation(ctx context.Context, size, arity int) Operation {
	vars := make([]Tuple, arity)
	for i := range vars {
		vars[i] = Tabulate("", size, arity-1, func(rest Tuple) uint8 { return rest[max(0, i-1)] }).Table
	}
	op := Operation{Size: size, Arity: arity}
	for first := 0; first < size && ctx.Err() == nil; first++ {
		for i := range vars[0] {
			vars[0][i] = uint8(first)
		}
		op.Table = append(op.Table, t.on(vars)...)
	}
	return op
}

// String writes t in the variables x0, x1, .... Long parts that repeat get names.
func (t *Term) String() string {
	uses := map[*Term]int{}
	fold(t, map[*Term]bool{}, func(t *Term, _ []bool) bool {
		for _, arg := range t.args {
			uses[arg]++
		}
		return true
	})
	var named []string
	text := fold(t, map[*Term]string{}, func(t *Term, args []string) string {
		if t.op == nil {
			return fmt.Sprint("x", t.variable)
		}
		text := t.op.Name + "(" + strings.Join(args, ", ") + ")"
		if uses[t] < 2 || len(text) < 16 {
			return text
		}
		name := fmt.Sprint("t", len(named)+1)
		named = append(named, name+" = "+text)
		return name
	})
	if len(named) > 0 {
		text += " where " + strings.Join(named, "; ")
	}
	return text
}
