// Package types sorts the elements of a structure by what formulas of a rank,
// or their neighbourhoods of a radius, tell about them.
package types

import (
	"context"
	"fmt"
	"runtime"
	"slices"

	"folearn/gaifman"
	"folearn/gaifman/internal/facts"
	"folearn/logic"
	"folearn/structure"
)

// Class is the elements that share a type, in ascending order.
type Class []structure.Element

// Ranked is the partition of a structure by the types of one rank.
type Ranked struct {
	// Classes are sorted by falling size.
	Classes []Class

	typer *gaifman.Typer
	types map[structure.Element]gaifman.Type // by the first element of a class
}

// ByRank puts two elements in one class just when no first-order formula of the
// rank, with counting if asked, tells them apart.
func ByRank(ctx context.Context, s *structure.Structure, rank int, counting bool) (*Ranked, error) {
	if rank < 0 || rank >= gaifman.MaxWidth {
		return nil, fmt.Errorf("the rank must lie between 0 and %d", gaifman.MaxWidth-1)
	}
	o := gaifman.Options{HubDegree: gaifman.HubDegree(rank)}
	if !counting {
		census, err := gaifman.TakeCensus(ctx, s, rank, runtime.GOMAXPROCS(0), o)
		if err != nil {
			return nil, err
		}
		if o.Groups, err = census.Groups(ctx, 1); err != nil {
			return nil, err
		}
	}
	r := &Ranked{typer: gaifman.NewTyper(ctx, s, o), types: map[structure.Element]gaifman.Type{}}
	places := map[gaifman.Type]int{}
	for e := range structure.Element(s.Size()) {
		t := r.typer.Global(r.typer.Of(rank, e))
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		if r.typer.Large() {
			return nil, fmt.Errorf("the types of rank %d are too many to keep; try a lower rank", rank)
		}
		if _, seen := places[t]; !seen {
			places[t], r.types[e], r.Classes = len(r.Classes), t, append(r.Classes, nil)
		}
		r.Classes[places[t]] = append(r.Classes[places[t]], e)
	}
	sortBySize(r.Classes)
	return r, nil
}

// Formula returns a formula in x, of at most the rank, that holds of just the ith class.
func (r *Ranked) Formula(i int) logic.Formula {
	var all []gaifman.Type
	for _, c := range r.Classes {
		all = append(all, r.types[c[0]])
	}
	return logic.Simplify(r.typer.Separate(all[i:i+1], slices.Concat(all[:i], all[i+1:]), logic.Terms("x")))
}

// Notes says which attributes of s the types leave out, one sentence each.
func Notes(s *structure.Structure) []string { return facts.NewVocabulary(s).Notes() }

func sortBySize(classes []Class) {
	slices.SortStableFunc(classes, func(a, b Class) int { return len(b) - len(a) })
}
