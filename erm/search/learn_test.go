package search

import (
	"context"
	"strconv"
	"strings"
	"testing"

	"folearn/erm/learn"
	"folearn/logic"
	"folearn/logic/eval"
	"folearn/structure"
)

const people = 1500

func TestFindsPlantedFormulas(t *testing.T) {
	s := world(seeded(1), people)
	for i, text := range []string{
		`exists z (e(x1, z) & red(z)) & !blue(x1)`,
		`forall z (e(x1, z) -> red(z) | blue(z))`,
		`red(x1) <-> exists z (likes(x1, z) & blue(z))`,
		`exists z (e(x1, z) & red(z) & forall w (likes(z, w) -> blue(w)))`,
		`exists z (boss(x1, z) & job(z) = "cook") | age(x1) >= 60`,
		`lives(x1, "town2") | lives(x1, "town4") & red(x1)`,
		`#(z).(e(x1, z) & red(z)) > #(z).(e(x1, z) & blue(z))`,
		`#(z).(e(x1, z)) % 2 = 0`,
		`sum(z: w(x1, z)).(e(x1, z)) >= 6`,
		`exists z (lives(x1, z) & lives(x2, z)) | likes(x1, x2)`,
	} {
		random := seeded(i)
		train, test := labelled(t, random, s, people, 300, text), labelled(t, random, s, people, 500, text)
		h := must(Learn(t.Context(), problem(s, train)))
		if errorsOf(t, s, h, train) > 0 || errorsOf(t, s, h, test) > 5 ||
			logic.Size(h.Formula) > 2*logic.Size(must(logic.Parse(text))) {
			t.Errorf("planted %s\nlearned %v, with %d errors and %d held out", text, h.Formula, errorsOf(t, s, h, train),
				errorsOf(t, s, h, test))
		}
	}
}

func TestFindsAClosure(t *testing.T) {
	random := seeded(14)
	s := world(random, people)
	boss, sample := s.Relation("boss", 2), learn.Sample{Arity: 2}
	for i := range 300 {
		e := structure.Element(random.IntN(people))
		above := structure.Element(random.IntN(people))
		for step := 0; i%2 == 0 && step <= i%7; step++ {
			if from := []structure.Element{e, above}[min(step, 1)]; boss.At(0, from).Len() > 0 {
				above = boss.Tuple(boss.At(0, from).Get(0))[1]
			}
		}
		sample.Elements, sample.Positive = append(sample.Elements, e, above), append(sample.Positive, false)
	}
	closure := eval.WithDefinitions(must(logic.ParseDefinition("above(x, y) := closure(boss)")))
	sample.Positive = accepted(t, s, must(logic.Parse("above(x1, x2)")), sample, closure)
	if h := must(Learn(t.Context(), problem(s, sample))); h.Formula.String() != "boss_plus(x1, x2)" ||
		errorsOf(t, s, h, sample) > 0 {
		t.Errorf("learned %v", h.Formula)
	}
}

const simpleRule = `exists z (e(x1, z) & red(z) & !blue(z))`

func TestNoiseLeavesTheRule(t *testing.T) {
	s := world(seeded(2), people)
	unseen := labelled(t, seeded(0), s, people, 1000, simpleRule)
	for _, n := range []int{300, 1200} {
		sample := labelled(t, seeded(n), s, people, n, simpleRule)
		clean := must(Learn(t.Context(), problem(s, sample)))
		for i := 0; i < n; i += 30 {
			sample.Positive[i] = !sample.Positive[i]
		}
		noisy := must(Learn(t.Context(), problem(s, sample), WithEffort(0.5)))
		if errorsOf(t, s, noisy, unseen) > 0 || logic.Size(noisy.Formula) != logic.Size(clean.Formula) {
			t.Errorf("%d examples gave %v, but with one wrong label in 30 %v", n, clean.Formula, noisy.Formula)
		}
	}
}

func TestRandomLabelsGiveNoRule(t *testing.T) {
	random := seeded(3)
	s := world(random, people)
	sample := labelled(t, random, s, people, 200, simpleRule)
	random.Shuffle(sample.Len(), func(i, j int) {
		sample.Positive[i], sample.Positive[j] = sample.Positive[j], sample.Positive[i]
	})
	if h := must(Learn(t.Context(), problem(s, sample), WithEffort(0.1))); logic.Size(h.Formula) > 1 {
		t.Errorf("random labels gave %v", h.Formula)
	}
}

func TestRareLabelsAreFound(t *testing.T) {
	s := world(seeded(4), people)
	sample := labelled(t, seeded(4), s, people, 5000, `red(x1) & blue(x1) & job(x1) = "cook" & lives(x1, "town1")`)
	if h := must(Learn(t.Context(), problem(s, sample))); errorsOf(t, s, h, sample) > 0 {
		t.Errorf("learned %v", h.Formula)
	}
}

func TestJobsDoNotChangeTheFormula(t *testing.T) {
	s := world(seeded(5), people)
	sample := labelled(t, seeded(5), s, people, 200, `exists z (e(x1, z) & exists w (e(z, w) & red(w) & age(w) < 30))`)
	for i := 0; i < sample.Len(); i += 7 {
		sample.Positive[i] = !sample.Positive[i]
	}
	var formulas []logic.Formula
	for _, jobs := range []int{1, 5} {
		p := problem(s, sample)
		p.Jobs = jobs
		formulas = append(formulas, must(Learn(t.Context(), p, WithEffort(0.05))).Formula)
	}
	if !logic.Equal(formulas[0], formulas[1]) {
		t.Errorf("one job gave %v, and five %v", formulas[0], formulas[1])
	}
}

func TestBoundsHold(t *testing.T) {
	s := world(seeded(6), people)
	sample := labelled(t, seeded(6), s, people, 300,
		`lives(x1, "town1") | lives(x1, "town2") | exists>=2 z (e(x1, z) & exists w (likes(z, w) & red(w)))`)
	p := problem(s, sample)
	p.Rank, p.Params, p.Logic = 1, 1, learn.FO
	h := must(Learn(t.Context(), p, WithEffort(0.1)))
	for _, f := range append(h.Alternatives, h.Formula) {
		_, names := logic.LiftParameters(f)
		if logic.Rank(f) > 1 || len(names) > 1 || logic.Contains[logic.Count](f) || logic.Contains[logic.Threshold](f) ||
			logic.Contains[logic.Sum](f) {
			t.Errorf("%v is out of bounds", f)
		}
	}
	if logic.Size(h.Formula) == 0 {
		t.Error("found nothing within the bounds")
	}
}

func TestCostShiftsTheErrors(t *testing.T) {
	// Red people are positive, and so is a third of the blue ones.
	b := structure.NewBuilder()
	sample := learn.Sample{Arity: 1}
	for i := range 900 {
		name := "p" + strconv.Itoa(i)
		b.AddFact([]string{"red", "blue", "green"}[i%3], name)
		sample.Elements, sample.Positive = append(sample.Elements, b.Element(name)),
			append(sample.Positive, i%3 == 0 || i%9 == 1)
	}
	p := problem(must(b.Build()), sample)
	for cost, want := range map[learn.Cost]string{{}: "red(x1)", {FalsePositive: 1, FalseNegative: 5}: "!green(x1)"} {
		p.Cost = cost
		if got := must(Learn(t.Context(), p)).Formula.String(); got != want {
			t.Errorf("cost %v gave %s, want %s", cost, got, want)
		}
	}
}

func TestAnExampleDoesNotSeeItsOwnFact(t *testing.T) {
	s := world(seeded(7), people)
	p := problem(s, labelled(t, seeded(7), s, people, 200, `likes(x1, x2)`))
	p.View = inLots(p, "likes")
	if h := must(Learn(t.Context(), p, WithEffort(0.015))); strings.Contains(h.Formula.String(), "likes(x1, x2)") {
		t.Errorf("learned %v", h.Formula)
	}
}

func TestSumsOfNumbersWithManyDigits(t *testing.T) {
	random, b := seeded(11), structure.NewBuilder()
	sample := learn.Sample{Arity: 1}
	for i := range 300 {
		order, tenths := "order"+strconv.Itoa(i), 0
		for k := range 1 + random.IntN(5) {
			line, price := order+"-"+strconv.Itoa(k), 1+random.IntN(9)
			b.AddFact("line", order, line)
			inexact := strconv.FormatFloat(0.1*float64(price), 'f', -1, 64) // such as 0.30000000000000004
			must(0, b.Attribute("price", structure.Number).Set(b.Element(line), inexact))
			tenths += price
		}
		sample.Elements, sample.Positive = append(sample.Elements, b.Element(order)), append(sample.Positive, tenths >= 15)
	}
	s := must(b.Build())
	if h := must(Learn(t.Context(), problem(s, sample))); errorsOf(t, s, h, sample) > 0 || logic.Size(h.Formula) > 2 {
		t.Errorf("learned %v", h.Formula)
	}
}

func TestNumbersThatAreNamesAreNotCompared(t *testing.T) {
	b := structure.NewBuilder()
	sample := learn.Sample{Arity: 1}
	for i := range 100 {
		state, piece := strconv.Itoa(i), "piece"+strconv.Itoa(i)
		b.AddFact("piece", state, piece)
		b.AddFact("size", piece, strconv.Itoa(i%4))
		b.Attribute("value", structure.Number).SetInt(b.Element(state), int64(i))
		sample.Elements, sample.Positive = append(sample.Elements, b.Element(state)), append(sample.Positive, i < 48)
	}
	if h := must(Learn(t.Context(), problem(must(b.Build()), sample))); logic.Size(h.Formula) > 0 {
		t.Errorf("learned %v from the numbers of the states", h.Formula)
	}
}

func TestCancellingKeepsTheBestSoFar(t *testing.T) {
	s := world(seeded(8), people)
	sample := labelled(t, seeded(8), s, people, 300,
		`red(x1) | exists z (e(x1, z) & exists w (likes(z, w) & red(w) & blue(w)))`)
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	p, first, last := problem(s, sample), -1, -1
	p.Progress = func(progress learn.Progress) {
		if last = progress.Errors; first < 0 {
			first = last
		} else if last < first {
			cancel()
		}
	}
	h := must(Learn(ctx, p))
	if h.Complete || errorsOf(t, s, h, sample) >= first {
		t.Errorf("got %v, complete %v, after seeing %d errors", h.Formula, h.Complete, last)
	}
}

// Each of 12 hubs has 50,000 members, and every second one has one that is both red
// and blue. The examples repeat, so listing the positive hubs makes no error either.
func TestHubsDoNotHideAShortRule(t *testing.T) {
	const hubs, members = 12, 50_000
	m := maker{structure.NewBuilder(), seeded(12)}
	sample := learn.Sample{Arity: 1}
	for i, hub := range m.rows("hub", hubs) {
		needle := m.IntN(members)
		for k, e := range m.rows("member", members) {
			m.link("has", hub, e)
			m.link([]string{"red", "blue"}[m.IntN(2)], e)
			if k == needle && i%2 == 0 {
				m.link("red", e)
				m.link("blue", e)
			}
		}
		for range 8 {
			sample.Elements, sample.Positive = append(sample.Elements, hub), append(sample.Positive, i%2 == 0)
		}
	}
	s := must(m.Build())
	if h := must(Learn(t.Context(), problem(s, sample))); errorsOf(t, s, h, sample) > 0 || logic.Size(h.Formula) != 3 {
		t.Errorf("learned %v", h.Formula)
	}
}

// Two in five of those that the rule accepts are negative, for a reason that the data lacks.
func TestNoiseOnOneSideIsNotPatched(t *testing.T) {
	s := world(seeded(13), people)
	sample := learn.Sample{Arity: 1}
	for e := range structure.Element(800) {
		sample.Elements, sample.Positive = append(sample.Elements, e), append(sample.Positive, false)
	}
	random := seeded(13)
	for i, holds := range accepted(t, s, must(logic.Parse(simpleRule)), sample) {
		sample.Positive[i] = holds && random.IntN(5) < 3
	}
	if h := must(Learn(t.Context(), problem(s, sample), WithEffort(0.1))); logic.Size(h.Formula) != 3 {
		t.Errorf("learned %v", h.Formula)
	}
}

// Each rule here needs one step of the search that the others do not.
func TestFindsRulesThatNoSingleLiteralLeadsTo(t *testing.T) {
	s := world(seeded(1), people)
	for i, line := range []string{
		// A count of all neighbours comes first, and must then take a filter.
		`person: exists>=2 z (e(x1, z) & !red(z)) & age(x1) >= 30`,
		// Everyone shares a job with a neighbour's neighbour: themselves.
		`person: exists z (e(x1, z) & red(z) & exists w (e(x1, w) & blue(w) & job(w) = job(z)))`,
		// No conjunct of the first clause tells as much as the whole clause costs.
		`person: red(x1) & blue(x1) & exists z (likes(x1, z) & red(z)) | age(x1) >= 60`,
	} {
		task := plant(t, seeded(i), s, line, 600, 5)
		if err := task.check(t, must(Learn(t.Context(), task.problem))); err != nil {
			t.Error(err)
		}
	}
}

func TestARuleComesBeforeTheNameOfTheOnlyPositive(t *testing.T) {
	m := maker{structure.NewBuilder(), seeded(0)}
	persons, dogs := m.rows("person", 5), m.rows("dog", 3)
	for i, owner := range []int{0, 1, 4} {
		m.link("keeps", persons[owner], dogs[i])
	}
	for i, job := range []string{"hunter", "farmer", "hunter", "farmer", "hunter"} {
		m.link(job, persons[i])
	}
	sample := learn.Sample{Arity: 1, Elements: persons[:4], Positive: []bool{true, false, false, false}}
	s := must(m.Build())
	h := must(Learn(t.Context(), problem(s, sample)))
	if unseen := (learn.Sample{Arity: 1, Elements: persons[4:], Positive: []bool{true}}); errorsOf(t, s, h, unseen) > 0 {
		t.Errorf("learned %v", h.Formula)
	}
}
