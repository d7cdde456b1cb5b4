package acquire

import (
	"context"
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

// Passive is Conacq. Telling certain candidates from possible ones is co-NP-complete, so the work on that is
// bounded.
func Passive(ctx context.Context, b *Bias, examples []Answer, patience time.Duration) (*Verdict, error) {
	s, err := fit(ctx, b, examples)
	if err != nil {
		return nil, err
	}
	v, f := &Verdict{}, newFinder(b, 0)
	living := b.list(s.alive)
	for _, c := range b.list(newSpace(b).alive) {
		if !s.isAlive(c) {
			v.RuledOut = append(v.RuledOut, c)
		}
	}
	if v.Network, err = f.reduce(ctx, living); err != nil {
		return nil, err
	}
	whole, possible, deadline := newWholeSearch(s), map[Candidate]bool{}, time.Now().Add(patience)
	whole.sync()
	for _, c := range living {
		if possible[c] {
			continue
		}
		values, err := f.witness(ctx, c, rules{forbiddenSets: s.forbiddenSets, watchers: s.watchers})
		decided := values == nil
		if left := time.Until(deadline); values != nil && left > 0 {
			values, decided, err = whole.violate(ctx, c, min(left, patience/4))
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
		proved, open := possible[c]
		if !open {
			v.Certain = append(v.Certain, c)
		} else if v.Possible = append(v.Possible, c); !proved {
			v.Undecided++
		}
	}
	return v, nil
}

// fit records the solutions first, which keeps the clauses short.
func fit(ctx context.Context, b *Bias, examples []Answer) (*space, error) {
	s := newSpace(b)
	s.answers = examples
	for i, a := range examples {
		if a.Yes && ctx.Err() == nil {
			if err := s.refute(s.violated(a.Values), i); err != nil {
				return nil, err
			}
		}
	}
	for i, a := range examples {
		if a.Yes || ctx.Err() != nil {
			continue
		}
		if violated := s.violated(a.Values); len(violated) == 0 {
			return nil, s.clash(i)
		} else if s.informative(violated) {
			s.addClause(violated, i)
		}
	}
	return s, ctx.Err()
}
