package erm_test

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"math"
	"strconv"
	"strings"
	"testing"

	"folearn/erm"
	"folearn/erm/learn"
	"folearn/structure/load"
)

func loans(target string, ignore ...string) *load.Dataset {
	return must(load.Open(context.Background(), "../examples/loans", load.Options{Target: target, Ignore: ignore}))
}

func ExampleFit_quantity() {
	d := loans("rate")
	result := must(erm.Fit(context.Background(), d.Structure, d.Examples, erm.Options{}))
	fmt.Printf("%v\nR2 %.2f\n", result.Model, result.Train.Residuals.R2())
	// Output:
	// 1.5 * late_payments(x1) + 2 * [home(x1) = "rent"] + 4
	// R2 0.94
}

func ExampleModel_Predictions() {
	ctx, d := context.Background(), loans("defaulted", "rate")
	model := must(erm.Fit(ctx, d.Structure, d.Examples, erm.Options{Scores: true, MaxSize: 2})).Model
	first := must(model.Predictions(ctx, d.Structure, d.Examples))[0]
	fmt.Printf("%s: %v are %.2f\n", first.Label, model.Labels(), first.Probabilities)
	// Output:
	// false: [false true] are [0.76 0.24]
}

func TestAUCCountsPairs(t *testing.T) {
	d := loans("defaulted")
	for _, scores := range []bool{true, false} {
		r := must(erm.Fit(t.Context(), d.Structure, d.Examples, erm.Options{Scores: scores, MaxSize: 5}))
		all := must(r.Model.Predictions(t.Context(), d.Structure, d.Examples))
		var pairs, ordered, expected, actual float64
		for i, p := range all {
			if expected += p.Probabilities[1]; d.Examples.Labels[i] == "no" {
				continue
			}
			actual++
			for j, n := range all {
				if d.Examples.Labels[j] == "no" {
					pairs, ordered = pairs+1, ordered+float64(1+cmp.Compare(p.Probabilities[1], n.Probabilities[1]))/2
				}
			}
		}
		if got, ok := r.Train.Ranking.AUC(); !ok || math.Abs(got-ordered/pairs) > 1e-12 {
			t.Errorf("scores %v: the AUC is %v, want %v", scores, got, ordered/pairs)
		}
		if math.Abs(expected-actual) > 5 {
			t.Errorf("scores %v: the probabilities add up to %.1f, and %v are positive", scores, expected, actual)
		}
	}
}

func TestResidualsOverFolds(t *testing.T) {
	d := loans("rate")
	o := erm.Options{MaxSize: 1}
	for i := range d.Examples.Len() {
		o.FoldOf = append(o.FoldOf, i%3)
	}
	r := must(erm.Fit(t.Context(), d.Structure, d.Examples, o))
	var squares, sum, sumOfSquares, n float64
	for k, fold := range r.Folds {
		for i, text := range must(fold.Model.Predict(t.Context(), d.Structure, d.Examples)) {
			if predicted, actual := number(text), number(d.Examples.Labels[i]); i%3 == k {
				squares += (predicted - actual) * (predicted - actual)
				sum, sumOfSquares, n = sum+actual, sumOfSquares+actual*actual, n+1
			}
		}
	}
	rmse, r2 := math.Sqrt(squares/n), 1-squares/(sumOfSquares-sum*sum/n)
	if got := r.Test.Residuals; !(math.Abs(got.RMSE()-rmse)+math.Abs(got.R2()-r2) < 1e-9) {
		t.Errorf("RMSE %v and R2 %v, want %v and %v", got.RMSE(), got.R2(), rmse, r2)
	}
}

func number(text string) float64 { return must(strconv.ParseFloat(text, 64)) }

func TestWhichNumbersAreAQuantity(t *testing.T) {
	for _, c := range []struct {
		label func(int) any
		kind  erm.Kind
		want  bool
	}{
		{func(i int) any { return i % 10 }, erm.Guess, false},
		{func(i int) any { return i % 11 }, erm.Guess, true},
		{func(i int) any { return i % 11 }, erm.Classes, false},
		{func(i int) any { return i % 3 }, erm.Quantity, true},
		{func(i int) any { return float64(i%3) / 2 }, erm.Guess, true},
		{func(i int) any { return float64(i%2) / 2 }, erm.Guess, false},
	} {
		s, x := numbers(44, func(i int) string { return fmt.Sprint(c.label(i)) })
		if m := must(erm.Fit(t.Context(), s, x, erm.Options{Labels: c.kind, Scores: true})).Model; m.IsQuantity() != c.want {
			t.Errorf("%v as %q: a quantity is %v", x.Labels[:12], c.kind, !c.want)
		}
	}
}

func TestDamagedScorecards(t *testing.T) {
	sum := func(label, line string) string { return `{"label":"` + label + `","lines":[` + line + `]}` }
	red := sum("a", `{"formula":"red(x1)","points":1}`)
	for card, want := range map[string]string{
		`{"sums":[]}`: "0 sums",
		`{"doubling":20,"sums":[` + red + "," + red + "," + sum("b", "") + `]}`:           "same label",
		`{"doubling":-1,"sums":[` + red + `]}`:                                            "negative",
		`{"sums":[` + sum("", `null`) + `]}`:                                              "not a model",
		`{"sums":[` + sum("", `{"term":"a(x2)","each":1}`) + `]}`:                         "x2 is neither",
		`{"sums":[` + sum("", `{"term":"a(x1)","steps":[{"if":"> 1 & true"}]}`) + `]}`:    "no comparison",
		`{"doubling":20,"sums":[` + red + `]}, "formula": "[red(x1)] >= 7", "label": "a"`: "differ",
	} {
		err := json.Unmarshal([]byte(`{"format_version":2,"variables":["x1"],"scorecard":`+card+`}`), new(erm.Model))
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", card, err, want)
		}
	}
}

func TestScorecardKeepsToTheRank(t *testing.T) {
	family := must(load.Open(t.Context(), "../examples/grandparent/bk.pl", load.Options{Target: "mother"}))
	r := must(erm.Fit(t.Context(), family.Structure, family.Examples, erm.Options{Scores: true, Rank: new(0)}))
	if r.Model.Rank() > 0 {
		t.Errorf("%v has the rank %d", r.Model, r.Model.Rank())
	}
}

func TestQuantityWithNoCauseIsAboutItsMean(t *testing.T) {
	r := must(erm.Fit(t.Context(), facts("row:a row:b row:c"), examples("a:0.5 b:0.7 c:1.9"), erm.Options{}))
	if got := r.Model.String(); got != "1" {
		t.Errorf("the term is %s", got)
	}
}

func TestExtremeCostMovesTheCutOffTheRightWay(t *testing.T) {
	o := erm.Options{Scores: true, Cost: learn.Cost{FalsePositive: 1e300, FalseNegative: 1e-300}}
	r := must(erm.Fit(t.Context(), facts("row:a row:b"), examples("a:yes b:no"), o))
	if counts := r.Train.Counts(1); counts.FP > 0 {
		t.Errorf("from %d points on, the label is yes", r.Model.Card.Least)
	}
}
