// Package types sorts the elements of a structure by what formulas of a rank,
// or their neighbourhoods of a radius, tell about them.
package types

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"slices"

	"folearn/gaifman"
	"folearn/gaifman/internal/facts"
	"folearn/internal/lists"
	"folearn/internal/numbering"
	"folearn/logic"
	"folearn/structure"
)

// The work allowed: some seconds' worth, and a fixed amount for each element.
const (
	mostSteps       = 1 << 28
	stepsPerElement = 1 << 12
)

// Class is the elements that share a type, in ascending order.
type Class []structure.Element

// Ranked is the partition of a structure by the types of one rank.
type Ranked struct {
	// Classes are sorted by falling size.
	Classes []Class

	ctx   context.Context // has the budget
	typer *gaifman.Typer
	types map[structure.Element]gaifman.Type // by the first element of a class
}

// ByRank puts two elements in one class just when no first-order formula of the
// rank, with counting if asked, tells them apart. Past a fixed amount of work
// for each element, it fails with [gaifman.ErrTooLarge].
func ByRank(ctx context.Context, s *structure.Structure, rank int, counting bool) (*Ranked, error) {
	if rank < 0 || rank >= gaifman.MaxWidth {
		return nil, fmt.Errorf("the rank must lie between 0 and %d", gaifman.MaxWidth-1)
	}
	r := &Ranked{ctx: gaifman.WithBudget(ctx, mostSteps, stepsPerElement), types: map[structure.Element]gaifman.Type{}}
	o := gaifman.Options{HubDegree: gaifman.HubDegree(rank)}
	if !counting {
		census, err := gaifman.TakeCensus(r.ctx, s, rank, runtime.GOMAXPROCS(0), o)
		if err == nil {
			o.Groups, err = census.Groups(r.ctx, 1)
		}
		if err != nil {
			return nil, r.err()
		}
	}
	r.typer = gaifman.NewTyper(r.ctx, s, o)
	var classes numbering.Map[gaifman.Type, Class]
	for e := range structure.Element(s.Size()) {
		t := r.typer.Global(r.typer.Of(rank, e))
		if err := r.err(); err != nil {
			return nil, err
		}
		numbering.Append(&classes, t, e)
	}
	r.Classes = classes.Values
	for i, class := range r.Classes {
		r.types[class[0]] = classes.Keys.All[i]
	}
	sortBySize(r.Classes)
	return r, nil
}

func (r *Ranked) err() error {
	if r.ctx.Err() != nil && errors.Is(context.Cause(r.ctx), gaifman.ErrTooLarge) {
		return fmt.Errorf("%w; try a lower rank, or the types of a radius", gaifman.ErrTooLarge)
	}
	return r.ctx.Err()
}

// Formula returns a formula in x, of at most the rank, that holds of just the
// ith class. It is nil once the work that ByRank left is spent, or its context is cancelled.
func (r *Ranked) Formula(i int) logic.Formula {
	all := lists.Map(r.Classes, func(c Class) gaifman.Type { return r.types[c[0]] })
	f := r.typer.Separate(all[i:i+1], slices.Concat(all[:i], all[i+1:]), logic.Terms("x"))
	if r.ctx.Err() != nil {
		return nil
	}
	return logic.Simplify(f)
}

// Notes says which attributes of s the types leave out, one sentence each.
func Notes(s *structure.Structure) []string { return facts.NewVocabulary(s).Notes() }

func sortBySize(classes []Class) {
	slices.SortStableFunc(classes, func(a, b Class) int { return len(b) - len(a) })
}
