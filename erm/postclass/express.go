package postclass

// Many functions of a class make the fewest errors. This picks one to print.

import (
	"context"
	"math/rand/v2"
	"slices"

	"folearn/internal/lists"
	"folearn/logic"
)

// blendCount trades the length of a sum's exceptions against how far they spread.
const blendCount = 1000

// express returns a short formula in the class that errs no more than accepting just these vectors does.
// Where that is a sum whose exceptions have more atoms than rows, it also returns the sum alone.
func (t *table) express(
	ctx context.Context, code *encoding, accepted []*vector, consistent bool,
) (f, simpler logic.Formula) {
	rejected := t.notAbove(t.no, accepted)
	if t.mu != 0 {
		return code.formula(t.shorten(ctx, accepted, rejected), t.dual), nil
	}
	s, ok := code.fitScore(accepted, rejected)
	if !ok || !t.beatsTerms(ctx, s, accepted, rejected) {
		return t.byTerms(ctx, code, accepted, rejected, nil), nil
	}
	// The sum explains more than terms of its length do. On noisy rows it then predicts better, too.
	if !consistent {
		accepted = t.favouring(s).bestFit(ctx).accepted
		rejected = t.notAbove(t.no, accepted)
	}
	scored := t.withExceptions(ctx, code, s, accepted, rejected)
	if consistent {
		if plain := t.byTerms(ctx, code, accepted, rejected, scored); plain != nil {
			return plain, nil
		}
	}
	if corrected := s.exceptions(accepted, rejected); 0 < corrected && corrected < logic.Size(scored) {
		simpler = code.scoreFormula(s)
	}
	return scored, simpler
}

// byTerms returns a monotone formula of terms, or of clauses if that is shorter.
// It returns nil if a rival, which may be nil, is shorter than both.
func (t *table) byTerms(
	ctx context.Context, code *encoding, accepted, rejected []*vector, rival logic.Formula,
) (f logic.Formula) {
	most := len(accepted) + len(rejected) // terms, each of which takes an atom at least
	if rival != nil {
		most = logic.Size(rival)
	}
	for _, mirrored := range []bool{false, true} {
		if mirrored { // the monotone functions are their own dual
			accepted, rejected = t.mirror(rejected), t.mirror(accepted)
		}
		terms, complete := t.shortenWithin(ctx, accepted, rejected, most)
		if !complete {
			continue
		}
		if next := code.formula(terms, mirrored); f == nil || logic.Size(next) < logic.Size(f) {
			f, most = next, min(most, logic.Size(next))
		}
	}
	if f != nil && rival != nil && logic.Size(rival) < logic.Size(f) {
		return nil
	}
	return f
}

// beatsTerms reports whether a sum leaves fewer exceptions than the first terms do, once they are as long.
func (t *table) beatsTerms(ctx context.Context, s score, accepted, rejected []*vector) bool {
	terms, _ := t.shortenWithin(ctx, accepted, rejected, len(s.summands))
	left, literals := slices.Clone(accepted), len(s.summands)
	for i := 0; i < len(terms) && literals > 0; i++ {
		left, literals = slices.DeleteFunc(left, terms[i].holds), literals-len(terms[i])
	}
	return s.exceptions(accepted, rejected) < len(left)
}

func (s score) exceptions(accepted, rejected []*vector) int {
	return len(lists.Filter(accepted, s.fails)) + len(lists.Filter(rejected, s.holds))
}

// withExceptions separates the vectors by a sum, a condition that
// takes rows from it, and one that adds rows.
func (t *table) withExceptions(
	ctx context.Context, code *encoding, s score, accepted, rejected []*vector,
) logic.Formula {
	// An exception should not spread, so it must also leave alone the blends of rows that it can.
	blends := t.blends()
	missed, caught := lists.Filter(accepted, s.fails), t.mirror(lists.Filter(rejected, s.holds))
	notToAdd := append(rejected, t.notAbove(lists.Filter(blends, s.fails), missed)...)
	notToTake := t.mirror(lists.Filter(accepted, s.holds))
	notToTake = append(notToTake, t.notAbove(t.mirror(lists.Filter(blends, s.holds)), caught)...)
	adds, takes := t.shorten(ctx, missed, notToAdd), t.shorten(ctx, caught, notToTake)
	return logic.Disjoin(logic.Conjoin(code.scoreFormula(s), code.formula(takes, true)), code.formula(adds, false))
}

// favouring returns the table with weights that break ties in favour of the sum.
func (t *table) favouring(s score) *table {
	reweigh := func(vectors []*vector, agrees func(*vector) bool) []*vector {
		heavier := make([]*vector, len(vectors))
		for i, v := range vectors {
			heavier[i] = &vector{levels: v.levels, support: v.support, weight: v.weight * (len(t.yes) + len(t.no) + 1)}
			if agrees(v) {
				heavier[i].weight++
			}
		}
		return heavier
	}
	leaning := *t
	leaning.yes, leaning.no = reweigh(t.yes, s.holds), reweigh(t.no, s.fails)
	return &leaning
}

// blends returns vectors that take each feature from one of two random rows.
func (t *table) blends() []*vector {
	rng, rows := rand.New(rand.NewPCG(1, 1)), slices.Concat(t.yes, t.no)
	mixed := make([]*vector, blendCount)
	for i := range mixed {
		levels, other := slices.Clone(rows[rng.IntN(len(rows))].levels), rows[rng.IntN(len(rows))]
		for j := range levels {
			if rng.IntN(2) == 0 {
				levels[j] = other.levels[j]
			}
		}
		mixed[i] = newVector(levels)
	}
	return mixed
}
