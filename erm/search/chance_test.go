package search

import (
	"testing"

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
