package asof_test

import (
	"encoding/json"
	"fmt"
	"math"
	"math/rand/v2"
	"strconv"
	"testing"

	"folearn/erm"
	"folearn/logic"
	"folearn/logic/export"
	"folearn/structure/load"
)

func term(text string) logic.Term { return logic.MustParse(text + " = 0").(logic.Compare).Left }

// randomSum has formulas, steps on numbers, dates and values that may be missing, and multiples of a count.
func randomSum(random *rand.Rand, label string, unit float64) erm.CardSum {
	points := func() float64 { return float64(random.IntN(61)-30) / unit }
	steps := func(value func(int) logic.Term) (steps []erm.CardStep) {
		for at := random.IntN(2); at < 6; at += 1 + random.IntN(3) {
			steps = append(steps, erm.CardStep{Op: logic.Lt + logic.Op(random.IntN(4)), Value: value(at), Points: points()})
		}
		return append(steps, erm.CardStep{Points: points()})
	}
	times := func(factor int) func(int) logic.Term {
		return func(n int) logic.Term { return logic.Int(int64(factor * n)) }
	}
	return erm.CardSum{Label: label, Base: points(), Lines: []erm.CardLine{
		{Term: term(`[exists c (` + mine + `plan(c) = "plan1")]`), Each: points()},
		{Term: term("#(c, p).(" + mine + "buyer(p, c))"), Each: points(), Steps: steps(times(1))},
		{Term: term("mean(c, p: amount(p)).(" + mine + "buyer(p, c))"), Steps: steps(times(15))},
		{Term: term("max(c, t: held(x1) - closed(t)).(" + mine + "caller(t, c))"), Steps: steps(times(2))},
		{Term: term("held(x1)"), Steps: steps(func(n int) logic.Term { return logic.Text(day(3 * n)) })},
	}}
}

// TestPointsInSQL compares the points, probability and label of saved random scorecards with those of their SQL.
func TestPointsInSQL(t *testing.T) {
	d, db := open(t, shop(1, 30, 2), load.Options{})
	base, _ := learned(t, d, "true")
	for seed := range uint64(12) {
		random, m := rand.New(rand.NewPCG(seed, 1)), *base
		card := &erm.Card{Doubling: 20, Least: random.IntN(9), Sums: []erm.CardSum{randomSum(random, "true", 1)}}
		switch m.Confusion = nil; seed % 3 {
		case 1:
			card.Sums = append(card.Sums, randomSum(random, "it's", 1), randomSum(random, "third", 1))
		case 2:
			card = &erm.Card{Sums: []erm.CardSum{randomSum(random, "", 10)}}
		}
		m.SetCard(card)
		var saved erm.Model
		if err := json.Unmarshal(must(json.Marshal(&m)), &saved); err != nil {
			t.Fatal(err)
		}
		want := must(saved.Predictions(t.Context(), d.Structure, d.Examples))
		rows := must(db.Query("SELECT * FROM (" + must(export.SQL(must(saved.Concept()), export.SQLOptions{})) +
			") ORDER BY 1"))
		n := 0
		for ; rows.Next(); n++ {
			cells := make([]any, len(must(rows.Columns())))
			for i := range cells {
				cells[i] = new(string)
			}
			if err := rows.Scan(cells...); err != nil {
				t.Fatal(err)
			}
			if problem := differ(cells[1:], want[n], saved.Labels()); problem != "" {
				t.Errorf("seed %d, %s: %s", seed, d.Examples.Names[n], problem)
			}
		}
		if n != len(want) || rows.Err() != nil {
			t.Errorf("seed %d: SQL gives %d of %d rows: %v", seed, n, len(want), rows.Err())
		}
	}
}

func differ(cells []any, want erm.Prediction, labels []string) string {
	numbers := want.Points
	for i, label := range labels {
		if len(labels) == 2 && i == 1 || len(labels) > 2 && label == want.Label {
			numbers = append(numbers, want.Probabilities[i])
		}
	}
	for i, number := range numbers {
		if got := must(strconv.ParseFloat(*cells[i].(*string), 64)); math.Abs(got-number) > 1e-9 {
			return fmt.Sprintf("column %d is %v, want %v", i, got, number)
		}
	}
	if got := *cells[len(cells)-1].(*string); len(labels) > 1 && got != want.Label {
		return fmt.Sprintf("the label is %s, want %s", got, want.Label)
	}
	return ""
}
