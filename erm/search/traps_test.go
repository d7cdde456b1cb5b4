package search

import (
	"testing"

	"folearn/erm/internal/tuning"
	"folearn/erm/learn"
	"folearn/logic"
	"folearn/structure"
)

// sales has customers with about six sales each, of which a few are far larger than the rest.
func sales(seed int) *structure.Structure {
	m := maker{structure.NewBuilder(), seeded(seed)}
	customers := m.rows("customer", 3000)
	for _, sale := range m.rows("sale", 18000) {
		m.link("by", sale, m.any(customers))
		m.number("amount", sale, 1+int(5000*m.ExpFloat64()))
		m.text("channel", sale, "web", "shop", "phone")
	}
	return must(m.Build())
}

// Comparisons of one sale with another come close to these rules, and must not hide them.
func TestFindsQuotientsBehindAPatchwork(t *testing.T) {
	const total = "sum(z: amount(z)).(by(z, x1))"
	for i, rule := range []string{
		`sum(z: amount(z)).(by(z, x1) & channel(z) = "web") > 0.4 * ` + total,
		`max(z: amount(z)).(by(z, x1)) > 0.45 * ` + total,
	} {
		task := plant(t, seeded(i), sales(i), "customer: "+rule, 1000, 4)
		if err := task.check(t, must(Learn(t.Context(), task.problem))); err != nil {
			t.Error(err)
		}
	}
}

func TestDoesNotMemoriseDrawnNegatives(t *testing.T) {
	s := world(seeded(1), 4000)
	task := plant(t, seeded(1), s, "person: exists z (e(x1, z) & red(z))", 600, 0)
	sample := &task.problem.Sample
	// A few tuples that the rule covers are not listed, and each drawn negative stands for fifty.
	for i := range sample.Len() {
		sample.Positive[i] = sample.Positive[i] && i%40 != 0
		weight := 50.0
		if sample.Positive[i] {
			weight = 1
		}
		sample.Weights = append(sample.Weights, weight)
	}
	task.problem.Unlisted = true
	h := must(Learn(t.Context(), task.problem))
	if wrong := errorsOf(t, s, h, task.test); wrong > 0 || logic.Size(h.Formula) != 2 {
		t.Errorf("learned %v, with %d errors on other examples", h.Formula, wrong)
	}
}

func TestLooksFurtherWhileManyPositivesAreLeft(t *testing.T) {
	m := maker{structure.NewBuilder(), seeded(1)}
	people := m.rows("person", 35)
	for _, person := range people {
		m.link("boss", person, m.any(people))
		m.number("age", person, 20+m.IntN(50))
	}
	for _, message := range m.rows("message", 110) {
		m.link("sender", message, m.any(people))
		m.link("receiver", message, m.any(people))
		m.number("size", message, m.IntN(1000))
	}
	s, pairs := must(m.Build()), learn.Sample{Arity: 2}
	for _, a := range people {
		for _, b := range people {
			pairs.Elements = append(pairs.Elements, a, b)
			pairs.Positive = append(pairs.Positive, false)
		}
	}
	pairs.Positive = accepted(t, s, logic.MustParse("boss(x1, x2) | exists z (sender(z, x1) & receiver(z, x2))"), pairs)
	p := problem(s, pairs)
	p.Unlisted = true
	if h := must(Learn(t.Context(), p)); errorsOf(t, s, h, pairs) > 0 {
		t.Errorf("learned %v", h.Formula)
	}
}

func TestManySearchesShareTheLimitOnWork(t *testing.T) {
	const searches = 400
	task := plant(t, seeded(1), world(seeded(1), 4000), "person: exists z (e(x1, z) & red(z))", 600, 20)
	alone, shared := must(Learn(t.Context(), task.problem)), must(Learn(t.Context(), task.problem, OneOf(searches)))
	// The last step may overrun the limit.
	const most = 2 * tuning.MostSearches * tuning.MostWork / searches
	if shared.Work > most || alone.Work <= most {
		t.Errorf("a search takes %d cells alone, and %d as one of %d", alone.Work, shared.Work, searches)
	}
}
