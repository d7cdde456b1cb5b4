package acquire

import (
	"context"
	"slices"
	"time"
)

// Verdict is the version space that examples leave.
type Verdict struct {
	Certain   []Candidate // every network that fits the examples implies these
	Possible  []Candidate // some do, or the time ran out on them
	Undecided int         // how many of the possible ones the time ran out on
	RuledOut  []Candidate // a solution violates these
	Network   []Candidate // the most specific network that fits
	Doubt     []int       // an assignment on which networks that fit disagree, or nil
}

// Conacq returns the version space of the examples. Telling certain candidates from possible ones is
// co-NP-complete, so the work on that ends after the timeout.
func Conacq(ctx context.Context, b *Bias, examples []Answer, timeout time.Duration) (*Verdict, error) {
	s, err := fit(ctx, b, examples)
	if err != nil {
		return nil, err
	}
	v, f := &Verdict{}, newFinder(b, 0)
	living := b.list(s.alive)
	v.RuledOut = slices.DeleteFunc(b.list(b.useful()), s.isAlive)
	if v.Network, err = f.reduce(ctx, living); err != nil {
		return nil, err
	}
	possible := map[Candidate]bool{} // false where the time ran out; a certain candidate has no entry
	complete, deadline := newCompleteSearch(s), time.Now().Add(timeout)
	complete.sync()
	for _, c := range living {
		if possible[c] {
			continue
		}
		values, err := f.witness(ctx, c, witnessRules{forbiddenSets: s.forbiddenSets, watchers: s.watchers})
		decided := values == nil
		if left := time.Until(deadline); values != nil && left > 0 {
			values, decided, err = complete.violate(ctx, c, min(left, timeout/4))
		}
		switch {
		case err != nil:
			return nil, err
		case !decided:
			possible[c] = false
		case values != nil:
			v.Doubt = values
			for _, d := range s.violated(values) {
				possible[d] = true
			}
		}
	}
	for _, c := range living {
		proved, isPossible := possible[c]
		if !isPossible {
			v.Certain = append(v.Certain, c)
			continue
		}
		v.Possible = append(v.Possible, c)
		if !proved {
			v.Undecided++
		}
	}
	return v, nil
}

// fit records the solutions first, which keeps the clauses short.
func fit(ctx context.Context, b *Bias, examples []Answer) (*space, error) {
	s := newSpace(b)
	s.answers = examples
	for _, yes := range []bool{true, false} {
		for i, a := range examples {
			if a.Yes != yes || ctx.Err() != nil {
				continue
			}
			if _, err := s.record(i); err != nil {
				return nil, err
			}
		}
	}
	return s, ctx.Err()
}
