package subpower

// Exact learning with equivalence queries. The hypothesis is a representation
// of part of the target, so every counterexample is in the target, and adds a
// witness or a fork.

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
)

// A Learner builds a relation up from its tuples.
type Learner struct {
	r     *Representation
	given []Tuple
	rng   *rand.Rand
	// Queries counts the equivalence queries that were asked.
	Queries int
}

// NewLearner returns a learner whose hypothesis is the empty relation.
func NewLearner(edge *Edge, arity int) (*Learner, error) {
	if arity < 1 {
		return nil, errors.New("a relation to learn has at least one variable")
	}
	r, err := empty(edge, arity)
	return &Learner{r: r, rng: rand.New(rand.NewPCG(1, 1))}, err
}

// Hypothesis returns the present hypothesis, which later examples change. It
// holds every example and only tuples that the examples generate. It may lack
// some of those until an oracle has accepted it or [Learner.Close] has succeeded;
// only then may its Next be used.
func (l *Learner) Hypothesis() *Representation { return l.r }

// Bound returns the most queries that any target needs: one for each value of a
// small projection, one for each minority index, and the last.
func (l *Learner) Bound() int {
	pairs := 0
	for i := range l.r.edge.D.Table {
		if a, b := uint8(i/l.r.edge.size()), uint8(i%l.r.edge.size()); a != b && l.r.edge.minority(a, b) {
			pairs++
		}
	}
	return int(l.r.projections()) + pairs*l.r.Arity() + 1
}

// include makes the hypothesis accept t, and reports whether it had to change.
func (r *Representation) include(t Tuple) (changed bool) {
	if !r.witnessed(t) {
		r.rows.add(t)
		changed = true
	}
	for {
		b, z := r.interpolateWhole(t)
		if z < 0 {
			return changed
		}
		r.noteFork(z, b, t)
		r.noteFork(z, t, r.edge.D.of(t, b))
		changed = true
	}
}

// Add takes tuples of the target. It also tries products of what it knows, each
// of which may save a query.
func (l *Learner) Add(ctx context.Context, examples ...Tuple) error {
	r := l.r
	for _, t := range examples {
		if err := t.check(r.Arity(), r.edge.size()); err != nil {
			return err
		}
	}
	for _, t := range examples {
		l.given = append(l.given, slices.Clone(t))
	}
	// A new fork can change the way to an old example, so all are tried again.
	for changed := len(l.given) > 0; changed; {
		changed = false
		for _, t := range l.given {
			if err := ctx.Err(); err != nil {
				return err
			}
			changed = r.include(t) || changed
		}
		if changed {
			l.addProducts(ctx, 16)
		}
	}
	return ctx.Err()
}

// addProducts includes random products of known tuples, until so many tries in a row bring nothing new.
func (l *Learner) addProducts(ctx context.Context, tries int) {
	r := l.r
	known := r.Generators()
	args := make([]Tuple, r.edge.K+1)
	for idle := 0; idle < tries && ctx.Err() == nil; idle++ {
		for i := range args {
			args[i] = known[l.rng.IntN(len(known))]
		}
		product := r.edge.E.of(args...)
		known = append(known, product)
		if r.include(product) {
			idle = 0
		}
	}
}

// maxClosing bounds the products that Close checks in one pass.
const maxClosing = 1 << 26

// Close grows the hypothesis towards all that the examples generate, and reports
// whether it is proved to be there. No polynomial test of that is known, so a
// large relation is only tried on random products.
func (l *Learner) Close(ctx context.Context) (bool, error) {
	r := l.r
	if len(l.given) == 0 {
		return true, nil
	}
	l.addProducts(ctx, 1000)
	for {
		if err := l.Add(ctx); err != nil {
			return false, err
		}
		relation, products := Relation{Arity: r.Arity()}, 0
		for t := range r.All() {
			relation.Tuples, products = append(relation.Tuples, t), r.Arity()
			for range r.edge.K + 1 {
				products = min(products*len(relation.Tuples), maxClosing)
			}
			if products == maxClosing {
				return false, nil
			}
		}
		closed := true
		err := relation.violations(ctx, r.edge.E, func(entries []int) bool {
			closed = false
			r.include(project(nil, r.edge.E.Table, entries))
			return false
		})
		if err != nil {
			return false, err
		}
		if closed {
			for _, t := range relation.Tuples {
				for _, u := range relation.Tuples {
					r.noteFirstFork(t, u)
				}
			}
			return true, nil
		}
	}
}

// An Oracle answers an equivalence query: nil if the hypothesis is the target,
// and otherwise a tuple on which they differ.
type Oracle func(ctx context.Context, hypothesis *Representation) (Tuple, error)

// Ask queries the oracle until it accepts the hypothesis, at most Bound times.
func (l *Learner) Ask(ctx context.Context, oracle Oracle) error {
	for {
		l.Queries++
		t, err := oracle(ctx, l.r)
		if t == nil || err != nil {
			return err
		}
		if l.r.Contains(t) {
			return fmt.Errorf("the earlier counterexamples generate %v, "+
				"so the operation does not preserve a target without it", t)
		}
		if err := l.Add(ctx, t); err != nil {
			return fmt.Errorf("counterexample %d: %w", l.Queries, err)
		}
	}
}

// learnFromTarget learns a known target, whose generators serve as counterexamples.
func (l *Learner) learnFromTarget(ctx context.Context, target *Representation) error {
	if target.Arity() != l.r.Arity() {
		return fmt.Errorf("the target has %d variables, not %d", target.Arity(), l.r.Arity())
	}
	target.truncate(target.Arity())
	generators := target.Generators()
	err := l.Ask(ctx, func(_ context.Context, hypothesis *Representation) (Tuple, error) {
		if i := slices.IndexFunc(generators, func(t Tuple) bool { return !hypothesis.Contains(t) }); i >= 0 {
			return generators[i], nil
		}
		return nil, nil
	})
	if err != nil {
		return err
	}
	// The hypothesis accepts both ends of each fork, but may not have paired them.
	for v, f := range target.everyFork() {
		l.r.noteFork(v, f.u, f.v)
	}
	return nil
}
