package postclass

import (
	"context"
	"fmt"
	"math/bits"
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"

	"folearn/erm"
	"folearn/erm/learn"
	"folearn/logic"
	"folearn/logic/eval"
	"folearn/structure"
	"folearn/structure/load"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// A function of n variables has a bit for each vector, which is a number below 2^n.
type function uint32

func (f function) at(v int) bool { return f>>v&1 == 1 }

func (f function) dual(n int) (d function) {
	for v := range 1 << n {
		if !f.at(1<<n - 1 - v) {
			d |= 1 << v
		}
	}
	return d
}

// agreement returns the largest μ for which any μ true vectors share a 1.
func (f function) agreement(n int) int {
	meets := function(1) << (1<<n - 1)
	for mu := range n {
		before := meets
		for u := range 1 << n {
			for rest := f; before.at(u) && rest != 0; rest &= rest - 1 {
				meets |= 1 << (u & bits.TrailingZeros32(uint32(rest)))
			}
		}
		if meets.at(0) {
			return mu
		}
	}
	return Infinity
}

// in follows the definitions of the classes.
func (f function) in(o Options, n int) bool {
	for v := 0; v < 1<<n && o.Class.monotone(); v++ {
		for i := range n {
			if f.at(v) && !f.at(v|1<<i) {
				return false
			}
		}
	}
	if o.Class.Dual() {
		f = f.dual(n)
	}
	return o.Class == M || f.agreement(n) >= o.Mu
}

func everyClass() []Options {
	all := []Options{{Class: M}}
	for _, class := range []Class{F3, F4, F7, F8} {
		for _, mu := range []int{2, 3, Infinity} {
			all = append(all, Options{Class: class, Mu: mu})
		}
	}
	return all
}

// cube has every vector as an element, named by its number, and then copies.
func cube(n, copies int) *structure.Structure {
	b := structure.NewBuilder()
	for row := range copies << n {
		for i := range n {
			b.Attribute(fmt.Sprint("b", i), structure.Number).SetInt(b.Element(strconv.Itoa(row)), int64(row>>i&1))
		}
	}
	return must(b.Build())
}

func functionOf(s *structure.Structure, formula logic.Formula, n int) (f function) {
	query := must(eval.Compile(s, formula, []logic.Var{"x1"}))
	for v := range 1 << n {
		if must(query.Holds(context.Background(), []structure.Element{structure.Element(v)})) {
			f |= 1 << v
		}
	}
	return f
}

func (c *encoding) tableOf(f function, n int, o Options) *table {
	sample := sampleOf(n)
	for v := range 1 << n {
		sample.Positive[v] = f.at(v)
	}
	return must(c.table(sample, o))
}

// A whole truth table has an extension just when it is in the class itself.
func TestEveryFunctionOfUpToFourVariables(t *testing.T) {
	for n := 1; n <= 4; n++ {
		s := cube(n, 1)
		code := must(encode(s, sampleOf(n).Elements, Options{}))
		for f := range function(1) << (1 << n) {
			tables := map[bool]*table{
				false: code.tableOf(f, n, Options{Class: F8}), true: code.tableOf(f, n, Options{Class: F4}),
			}
			for _, o := range everyClass() {
				task := tables[o.Class.Dual()]
				task.monotone, task.mu = o.Class.monotone(), o.Mu
				_, rows, _ := task.obstacle(t.Context())
				if (rows == nil) != f.in(o, n) {
					t.Fatalf("%+v: function %b has the obstacle %v", o, f, rows)
				}
				// Writing out the largest classes takes seconds, so a seventh of them is tried.
				if rows == nil && (n < 4 || o.Class.monotone() || f%7 == 0) {
					if formula := task.learn(t.Context(), code, true).Formula; functionOf(s, formula, n) != f {
						t.Fatalf("%+v: function %b is written %s", o, f, formula)
					}
				}
			}
		}
	}
}

func TestPartialTablesAgreeWithBruteForce(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	const n = 4
	s := cube(n, 3)
	for _, o := range everyClass() {
		var members []function
		for f := range function(1) << (1 << n) {
			if f.in(o, n) {
				members = append(members, f)
			}
		}
		for trial := range 80 {
			examples, near := &load.Examples{Arity: 1}, members[rng.IntN(len(members))]
			rows := rng.Perm(s.Size())[:1+rng.IntN(s.Size()>>(trial%3))]
			var agreeing function
			for _, row := range rows {
				label := near.at(row%16) != (rng.IntN(8) < trial%5)
				examples.Names, examples.Labels = append(examples.Names, strconv.Itoa(row)),
					append(examples.Labels, strconv.FormatBool(label))
				if o.Class.Dual() && !label {
					agreeing |= 1 << (15 - row%16)
				} else if !o.Class.Dual() && label {
					agreeing |= 1 << (row % 16)
				}
			}
			errors := func(f function, rows []int) (wrong int) {
				for _, row := range rows {
					if strconv.FormatBool(f.at(row%16)) != examples.Labels[slices.Index(examples.Names, strconv.Itoa(row))] {
						wrong++
					}
				}
				return wrong
			}
			fewest := func(rows []int) int {
				var yes, no [16]int
				for _, row := range rows {
					yes[row%16] += errors(0, []int{row})
					no[row%16] += errors(0xffff, []int{row})
				}
				least := len(rows)
				for _, f := range members {
					wrong := 0
					for v := range 16 {
						wrong += []int{yes[v], no[v]}[f>>v&1]
					}
					least = min(least, wrong)
				}
				return least
			}
			o.BestFit = true
			r := must(Fit(t.Context(), s, examples, o, erm.Options{}))
			got, want := functionOf(s, r.Fit.Model.Rules[0].Formula, n), fewest(rows)
			if !got.in(o, n) || errors(got, rows) != want || !r.Fit.Optimal || (r.Obstacle == nil) != (want == 0) {
				t.Fatalf("%+v on %v: %s makes %d errors, not %d", o, examples, r.Fit.Model, errors(got, rows), want)
			}
			if mu := agreeing.agreement(n); r.MuAtLeast != mu || r.MuAtMost != mu {
				t.Fatalf("%+v on %v: the largest mu is %d, not %+v", o, examples, mu, r)
			}
			if r.Obstacle != nil {
				var named []int
				for _, name := range r.Obstacle.Rows {
					named = append(named, must(strconv.Atoi(name)))
				}
				if fewest(named) == 0 {
					t.Fatalf("%+v on %v: %v is no obstacle", o, examples, r.Obstacle)
				}
			}
		}
	}
}

// randomTable has ordered columns with missing values, and a noisy monotone label.
func randomTable(rows, columns, values int, noise float64) (*structure.Structure, *load.Examples) {
	rng, b, examples := rand.New(rand.NewPCG(2, 2)), structure.NewBuilder(), &load.Examples{Arity: 1}
	for row := range rows {
		e, sum := b.Element(strconv.Itoa(row)), 0
		for i := range columns {
			if value := rng.IntN(values); rng.IntN(30) > 0 {
				b.Attribute(fmt.Sprint("c", i), structure.Number).SetInt(e, int64(value))
				sum += value
			}
		}
		label := (2*sum > columns*(values-1)) != (rng.Float64() < noise)
		examples.Names, examples.Labels = append(examples.Names, strconv.Itoa(row)),
			append(examples.Labels, strconv.FormatBool(label))
	}
	return must(b.Build()), examples
}

// The evaluator counts the errors, so this checks the formula against the search.
func TestOrderedColumnsReachTheProvedFloor(t *testing.T) {
	s, examples := randomTable(80, 4, 4, 0.1)
	for _, o := range everyClass() {
		for _, o.Falling = range [][]string{nil, {"c1"}} {
			o.BestFit = true
			task := must(must(encode(s, sampleFrom(s, examples).Elements, o)).table(sampleFrom(s, examples), o))
			best, r := task.bestFit(t.Context()), must(Fit(t.Context(), s, examples, o, erm.Options{}))
			if best.floor != best.errors || r.Fit.Train.Errors() != best.errors {
				t.Errorf("%+v: %d errors, but the search found %+v", o, r.Fit.Train.Errors(), best)
			}
		}
	}
}

func TestSumWithExceptionsIsOptimalAndMonotone(t *testing.T) {
	s, examples := randomTable(400, 4, 4, 0.03)
	o := Options{Class: M, BestFit: true}
	r := must(Fit(t.Context(), s, examples, o, erm.Options{}))
	sample, f := sampleFrom(s, examples), r.Fit.Model.Rules[0].Formula
	task := must(must(encode(s, sample.Elements, o)).table(sample, o))
	if !logic.Contains[logic.Arith](f) || r.Fit.Train.Errors() != task.bestFit(t.Context()).floor {
		t.Fatalf("%s makes %d errors", f, r.Fit.Train.Errors())
	}
	// On fresh rows, labelled by the rule, a monotone function must still exist.
	s, examples = randomTable(1500, 4, 4, 0.5)
	sample = sampleFrom(s, examples)
	sample.Positive = must(must(eval.Compile(s, f, []logic.Var{"x1"})).HoldsAll(t.Context(), sample.Elements))
	if kind, rows, _ := must(must(encode(s, sample.Elements, o)).table(sample, o)).obstacle(t.Context()); rows != nil {
		t.Errorf("%s has an %s", f, kind)
	}
}

func TestStoppedSearchKeepsItsBound(t *testing.T) {
	s, examples := randomTable(60, 6, 2, 0.3)
	o := Options{Class: F8, Mu: 2}
	task := must(must(encode(s, sampleFrom(s, examples).Elements, o)).table(sampleFrom(s, examples), o))
	stopped, cancel := context.WithCancel(t.Context())
	cancel()
	if early, best := task.bestFit(stopped), task.bestFit(t.Context()); early.floor > best.errors ||
		early.errors < best.errors {
		t.Errorf("stopped at %d to %d, and the optimum is %d", early.floor, early.errors, best.errors)
	}
}

func sampleOf(n int) learn.Sample {
	sample := learn.Sample{Arity: 1, Positive: make([]bool, 1<<n)}
	for v := range 1 << n {
		sample.Elements = append(sample.Elements, structure.Element(v))
	}
	return sample
}

func sampleFrom(s *structure.Structure, examples *load.Examples) learn.Sample {
	sample := learn.Sample{Arity: 1}
	for i, name := range examples.Names {
		e, _ := s.Lookup(name)
		sample.Elements, sample.Positive = append(sample.Elements, e), append(sample.Positive, examples.Labels[i] == "true")
	}
	return sample
}

func TestAThirdLabelIsRefused(t *testing.T) {
	for labels, isRefused := range map[[3]string]bool{
		{"yes", "no", "maybe"}: true, {"-1", "0", "1"}: true, {"yes", "no", "TRUE"}: false, {"a", "b", ""}: false,
	} {
		s, examples := randomTable(3, 2, 2, 0)
		examples.Labels = labels[:]
		if _, err := Fit(t.Context(), s, examples, Options{Class: M}, erm.Options{}); (err != nil) != isRefused {
			t.Errorf("%q: %v", labels, err)
		}
	}
}

func BenchmarkBestFit(b *testing.B) {
	for _, rows := range []int{1000, 20_000, 80_000, 240_000} {
		s, examples := randomTable(rows, 10, 5, 0.05)
		for _, o := range []Options{{Class: M}, {Class: F7, Mu: 3}, {Class: F7, Mu: Infinity}, {Class: F8, Mu: Infinity}} {
			b.Run(fmt.Sprintf("rows=%d/%s,mu=%d", rows, o.Class, min(o.Mu, 99)), func(b *testing.B) {
				for o.BestFit = true; b.Loop(); {
					r := must(Fit(b.Context(), s, examples, o, erm.Options{}))
					b.ReportMetric(float64(r.Fit.Train.Errors()), "errors")
					b.ReportMetric(float64(r.Fit.Floor), "floor")
				}
			})
		}
	}
}
