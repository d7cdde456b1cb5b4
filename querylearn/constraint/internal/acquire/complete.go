package acquire

import (
	"cmp"
	"context"
	"errors"
	"math"
	"slices"
	"time"

	"folearn/internal/lists"
	"folearn/internal/sat"
	"folearn/querylearn/constraint/internal/solver"
)

// completeSearch finds complete assignments that no clause forbids. Unlike with partial ones,
// deciding whether one violates a given candidate is NP-complete.
type completeSearch struct {
	*space
	encoder *solver.Encoder
	holds   map[Candidate]sat.Lit
	sent    map[*clause]int // the length at which each clause was last added
}

func newCompleteSearch(s *space) *completeSearch {
	return &completeSearch{
		space: s, encoder: solver.NewEncoder(s.ranges), holds: map[Candidate]sat.Lit{}, sent: map[*clause]int{},
	}
}

func (w *completeSearch) lit(c Candidate) sat.Lit {
	if w.holds[c] == 0 {
		w.holds[c] = w.encoder.Lit(w.tree(c))
	}
	return w.holds[c]
}

// sync forbids violating all members of a clause.
func (w *completeSearch) sync() {
	for _, k := range w.clauses {
		if w.sent[k] != len(k.members) {
			w.encoder.Add(lists.Map(k.members, w.lit)...)
			w.sent[k] = len(k.members)
		}
	}
}

// violate returns an informative assignment that violates c, or nil if there is none.
// With a positive timeout it may give up, and then decided is false.
func (w *completeSearch) violate(
	ctx context.Context, c Candidate, timeout time.Duration,
) (values []int, decided bool, err error) {
	limited := ctx
	if timeout > 0 {
		var cancel context.CancelFunc
		limited, cancel = context.WithTimeout(ctx, timeout)
		defer cancel()
	}
	found, err := w.encoder.Solve(limited, w.lit(c).Not())
	switch {
	case errors.Is(err, context.DeadlineExceeded) && ctx.Err() == nil:
		return nil, false, nil
	case found:
		return w.encoder.Values(), true, nil
	}
	return nil, true, err
}

// completeQuestion is active Conacq: it violates an unlikely candidate, and as few likely ones as it can.
func (l *Learner) completeQuestion(ctx context.Context) ([]int, error) {
	const quick = 50 * time.Millisecond
	if l.complete == nil {
		l.complete = newCompleteSearch(l.space)
	}
	l.complete.sync()
	// A "no" to a complete assignment says almost nothing until a "yes" has thinned out the candidates.
	hadYes := slices.ContainsFunc(l.answers, func(a Answer) bool { return a.Yes && a.Values != nil })
	if !hadYes && len(l.answers)%4 < 3 {
		l.redrawHazards()
	}
	living := l.list(l.alive)
	slices.SortStableFunc(living, func(c, d Candidate) int { return cmp.Compare(l.hazard[c], l.hazard[d]) })
	for _, timeout := range []time.Duration{quick, 0} {
		for _, c := range living {
			at, f := l.locate(c)
			if l.settled[at].has(f) || timeout > 0 && l.deferred[at].has(f) {
				continue
			}
			values, decided, err := l.complete.violate(ctx, c, timeout)
			switch {
			case err != nil:
				return nil, err
			case values != nil:
				return l.nearMiss(ctx, c, living, values), nil
			case decided:
				l.settled[at].add(f)
			}
			l.deferred[at].add(f)
		}
	}
	return nil, nil
}

// redrawHazards replaces the hazards by a random draw from the families' priors, until the next answer. Early
// draws favour the simplest families of the form that is easiest to satisfy. With each answer they become more
// random.
func (l *Learner) redrawHazards() {
	clear(l.shared)
	for c := range l.hazard {
		l.hazard[c] = 1e-9 * l.form(Candidate(c)).plausibility()
	}
	for _, f := range l.families {
		odds := f.prior + min(2, float64(len(l.answers))/8)*l.finder.random.NormFloat64()
		if f.form != l.loosestForm() {
			odds -= 4
		}
		for _, c := range f.members {
			l.hazard[c] = max(l.hazard[c], math.Exp(odds))
		}
	}
	l.stale = true
}

// nearMiss improves an assignment that violates c. It assumes the other candidates, which are
// sorted by hazard, and gives up the least likely one of each conflict.
func (l *Learner) nearMiss(ctx context.Context, c Candidate, living []Candidate, fallback []int) []int {
	ctx, cancel := context.WithTimeout(ctx, 120*time.Millisecond)
	defer cancel()
	for spent := 0.0; len(living) > 0 && spent+l.risk(living[0]) < 0.5; living = living[1:] {
		spent += l.risk(living[0])
	}
	assumed := []sat.Lit{l.complete.lit(c).Not()}
	for _, d := range living {
		l.complete.lit(d) // new clauses would discard a solution, so they are all added now
	}
	// The likeliest come first, in batches that double, so that a deadline still leaves a good assignment.
	for size := 32; len(living) > 0; size *= 2 {
		for ; len(living) > 0 && len(assumed) < size; living = living[:len(living)-1] {
			assumed = append(assumed, l.complete.lit(living[len(living)-1]))
		}
		for {
			found, err := l.complete.encoder.Solve(ctx, assumed...)
			if err != nil {
				return fallback
			} else if found {
				break
			}
			core, weakest := l.complete.encoder.Core(), len(assumed)-1
			for weakest > 1 && !slices.Contains(core, assumed[weakest]) {
				weakest--
			}
			assumed = slices.Delete(assumed, weakest, weakest+1)
		}
		fallback = l.complete.encoder.Values()
	}
	return fallback
}
