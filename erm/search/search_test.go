package search

import (
	"math/rand/v2"
	"testing"

	"folearn/erm/internal/feature"
	"folearn/erm/internal/ground"
	"folearn/erm/internal/sieve"
	"folearn/erm/internal/tuning"
	"folearn/erm/learn"
	"folearn/internal/bitset"
	"folearn/logic"
	"folearn/structure"
)

// inventor draws formulas over the open tables of a small round.
type inventor struct {
	*rand.Rand
	*round
	exact bool // it draws only what the sieve follows exactly
}

func newInventor(t *testing.T, seed int) inventor {
	random := seeded(seed)
	sample := learn.Sample{Arity: 1 + seed%2}
	for i := range 70 {
		sample.Positive = append(sample.Positive, i%3 == 0)
		for range sample.Arity {
			sample.Elements = append(sample.Elements, structure.Element(random.IntN(60)))
		}
	}
	p := problem(world(random, 60), sample)
	if seed%3 == 2 {
		p.View = inLots(p, []string{"red", "likes"}[sample.Arity-1])
	}
	r := newRound(t.Context(), feature.NewSpace(p, tuning.FirstReach), &budget{share: 1}, 0)
	r.effort = 1 // for all kinds of place
	for tables := []*ground.Table{r.space.Root}; len(tables) > 0; tables = tables[1:] {
		for _, e := range tables[0].Edges {
			if tables[0].Depth < 2 && e.Size < 1000 && random.IntN(len(tables[0].Edges)) < 12-10*tables[0].Depth {
				r.space.Open([]*ground.Edge{e}, func(_ int, run func(int)) { run(0) })
			}
			if e.To != nil {
				tables = append(tables, e.To)
			}
		}
	}
	return inventor{Rand: random, round: r}
}

// inLots returns a view that hides the relation's facts by their first element.
func inLots(p *learn.Problem, name string) *learn.View {
	lotOf := func(tuple []structure.Element) learn.Lot { return learn.Lot(1 + tuple[0]%3) }
	lot := make([]learn.Lot, p.Sample.Len())
	for i := range lot {
		lot[i] = lotOf(p.Sample.Tuple(i))
	}
	return p.View.WithLots(learn.NewLots(p.Sample.Arity, []string{name}, lotOf), lot)
}

func anyOf[T any](random *rand.Rand, items []*T, test func(*T) bool) *T {
	for _, i := range random.Perm(len(items)) {
		if test(items[i]) {
			return items[i]
		}
	}
	return nil
}

func (v inventor) edge(t *ground.Table) *ground.Edge {
	if t.Outer != nil && !t.Parent().IsHubs() && v.IntN(8) == 0 {
		return t.Outer
	}
	return anyOf(v.Rand, t.Edges, func(e *ground.Edge) bool { return e.To != nil })
}

func (v inventor) formula(t *ground.Table, depth int) *feature.Feature {
	part := func() *feature.Feature { return feature.Signed(v.formula(t, depth-1), v.IntN(3) == 0) }
	switch choice, e := v.IntN(10), v.edge(t); {
	case e != nil && (t.IsHubs() || depth > 0 && choice < 3):
		return feature.Along(e, v.formula(e.To, depth-1))
	case depth <= 0:
	case choice < 5:
		if term := v.term(t, depth); term != nil {
			if cuts := term.Cuts(feature.Sample(term.Values(), nil, 50), 4); len(cuts) > 0 {
				return cuts[v.IntN(len(cuts))].Above(term)
			}
		}
	case choice == 5:
		return feature.Equivalence(part(), part())
	case choice < 8:
		return feature.Join(feature.And, part(), part())
	default:
		return feature.Join(feature.Or, part(), part())
	}
	if literals := v.space.Stock(t).Literals; len(literals) > 0 {
		return literals[v.IntN(len(literals))]
	}
	return feature.Constant(t, true)
}

// term may return nil.
func (v inventor) term(t *ground.Table, depth int) *feature.Feature {
	isNumber := func(f *feature.Feature) bool { return f.IsNumeric() && f.Unit != feature.Date }
	choice, e := v.IntN(12), v.edge(t)
	switch {
	case e != nil && e.IsJoin() && (v.exact || choice < 2):
		return feature.Aggregate(feature.Count, e, v.formula(e.To, depth-1), nil)
	case v.exact:
		return nil
	case e != nil && e.IsJoin() && choice == 2:
		value := anyOf(v.Rand, v.space.Stock(e.To).Values, func(*feature.Feature) bool { return true })
		if value != nil {
			return feature.Aggregate(feature.Distinct, e, v.formula(e.To, depth-1), value)
		}
	case e != nil && depth > 0 && choice < 7:
		value := v.term(e.To, depth-1)
		if value != nil && !e.IsJoin() {
			return feature.Along(e, value)
		} else if value != nil {
			return feature.Aggregate(feature.Sum+feature.Op(v.IntN(4)), e, v.formula(e.To, depth-1), value)
		}
	case depth > 0 && choice < 10:
		if a, b := v.term(t, depth-1), v.term(t, depth-1); a != nil && b != nil {
			return feature.Combine(feature.Add+feature.Op(v.IntN(4)), a,
				feature.Transform(feature.Scale, b, 0.5*float64(1+v.IntN(4))))
		}
	}
	return anyOf(v.Rand, v.space.Stock(t).Values, isNumber)
}

// The search never evaluates a formula: it trusts its bitsets. Each must be what
// the evaluator makes of the formula as written.
func TestFeaturesAreWhatFormulasSay(t *testing.T) {
	for seed := range 6 {
		v := newInventor(t, seed)
		features := v.space.Stock(v.space.Root).Literals
		features = features[:min(len(features), 150):min(len(features), 150)]
		for range 200 {
			features = append(features, v.formula(v.space.Root, 3))
		}
		for _, f := range features {
			f = feature.Signed(f, v.IntN(2) == 0)
			formula, definitions := f.Formula()
			holds, err := v.problem.Holds(t.Context(), must(logic.Parse(formula.String())), definitions...)
			if err != nil {
				t.Fatalf("seed %d: %v: %v", seed, formula, err)
			}
			for row := range holds {
				if holds[row] != f.Rows.Has(row) {
					t.Fatalf("seed %d: %v is %v of example %d, and its bitset says otherwise", seed, formula, holds[row], row)
				}
			}
		}
	}
}

// What the sieve says of a literal at a place must be what comes of putting it there.
func TestSieveAgreesWithPlugging(t *testing.T) {
	checked := 0
	for seed := range 4 {
		v := newInventor(t, seed)
		v.exact = true
		for range 25 {
			f := v.formula(v.space.Root, 4)
			places := append(v.extensions(f), replacements(f, everyPart)...)
			g := v.newGoal(new(worker), f, places[v.IntN(len(places))], trueScore, sieve.Open)
			if g == nil || len(v.space.Stock(g.table).Bundles) == 0 {
				continue
			}
			bundle := v.space.Stock(g.table).Bundles[0]
			g.hole.Sift(new(sieve.Scratch), bundle.Words, func(o *sieve.Outcome) {
				for i, literal := range bundle.Literals {
					d := g.newDraft(feature.Signed(literal, o.Negated))
					if checked++; d.fixed != o.Fixed[i] || d.broken != o.Broken[i] {
						formula, _ := d.whole.Formula()
						t.Fatalf("seed %d: %v fixes %d and breaks %d; the sieve says %d and %d",
							seed, formula, d.fixed, d.broken, o.Fixed[i], o.Broken[i])
					}
				}
			})
		}
	}
	if checked < 2000 {
		t.Errorf("checked only %d literals", checked)
	}
}

func TestFittingFindsTheBestThreshold(t *testing.T) {
	random := seeded(1)
	for _, n := range []int{30, 300, 2000} {
		b, sample := structure.NewBuilder(), learn.Sample{Arity: 1}
		threshold := int64(random.IntN(2000) - 1000)
		for i := range n {
			e, value := b.Element(string(rune('a'+i))), int64(random.IntN(4000)-2000)
			b.Attribute("a", structure.Number).SetInt(e, value)
			sample.Elements, sample.Positive = append(sample.Elements, e), append(sample.Positive, value < threshold)
		}
		r := newRound(t.Context(), feature.NewSpace(problem(must(b.Build()), sample), tuning.FirstReach),
			&budget{share: 1}, 0)
		none := feature.Constant(r.space.Root, false)
		g := r.newGoal(new(worker), none, instead(nil, none, false), eager, sieve.Open)
		a := anyOf(random, r.space.Stock(r.space.Root).Values, (*feature.Feature).IsNumeric)
		found := fitter{new(worker), g, g.hole, accurate}.fit(a).formula()
		if wrong := found.Rows.Xor(bitset.Of(sample.Positive)); !wrong.Empty() {
			t.Errorf("%d examples: a threshold of %v for %d errs on %d", n, found.Number, threshold, wrong.Count())
		}
	}
}

func TestRoundest(t *testing.T) {
	for _, c := range [][3]float64{
		{41, 57, 50}, {-3, 8, 0}, {0.071, 0.078, 0.075}, {1230, 1239, 1230}, {-19, -11, -15}, {0.1, 0.1, 0.1},
	} {
		if got, _ := feature.Roundest(c[0], c[1]); got != c[2] {
			t.Errorf("from %v to %v: got %v, want %v", c[0], c[1], got, c[2])
		}
	}
}

func TestARoughHoleEstimatesAnExactOne(t *testing.T) {
	const examples, rowsEach = 2000, 20
	m := maker{structure.NewBuilder(), seeded(3)}
	sample := learn.Sample{Arity: 1, Elements: m.rows("order", examples)}
	for _, order := range sample.Elements {
		sample.Positive = append(sample.Positive, m.IntN(3) == 0)
		for _, line := range m.rows("line", rowsEach) {
			m.link("has", order, line)
			if m.IntN(rowsEach) == 0 {
				m.link("late", line)
			}
		}
	}
	r := newRound(t.Context(), feature.NewSpace(problem(must(m.Build()), sample), tuning.FirstReach), &budget{share: 1}, 0)
	edge := r.space.Root.Edges[0]
	r.open([]*ground.Edge{edge})
	inside := feature.Path{}.Into(feature.Along(edge, feature.Constant(edge.To, true)), 0)
	outcomeIn := func(open opener) (found sieve.Outcome, rows int) {
		h := open(inside, edge.To, bitset.New(examples), r.objective.Positive)
		h.Sift(new(sieve.Scratch), r.space.Stock(edge.To).Bundles[0].Words, func(o *sieve.Outcome) {
			if !o.Negated {
				found = *o
			}
		})
		return found, len(h.Rows)
	}
	exact, allRows := outcomeIn(sieve.Open)
	rough, someRows := outcomeIn(sieve.OpenRoughly)
	isClose := func(a, b int32) bool { return b > 0 && 8*max(a-b, b-a) <= b }
	if 4*someRows > allRows || !isClose(rough.Fixed[0], exact.Fixed[0]) || !isClose(rough.Broken[0], exact.Broken[0]) {
		t.Errorf("%d rows say that it fixes %d and breaks %d; all %d say %d and %d",
			someRows, rough.Fixed[0], rough.Broken[0], allRows, exact.Fixed[0], exact.Broken[0])
	}
}
