package report

import (
	"slices"
	"testing"

	"folearn/erm"
	"folearn/logic"
)

func TestPercentNeverHidesAnError(t *testing.T) {
	for value, want := range map[float64]string{0: "0.0%", 1e-5: "0.1%", 0.5: "50.0%", 0.99999: "99.9%", 1: "100.0%"} {
		if got := percent(value); got != want {
			t.Errorf("percent(%v) = %s, want %s", value, got, want)
		}
	}
}

func TestNotesLoseTheirAdvice(t *testing.T) {
	for note, want := range map[string][]string{
		"The column c decides the label. If so, hide it with --ignore c.": {"The column c decides the label."},
		"8 rows have no label; `folearn predict` gives them one.":         {"8 rows have no label."},
		"--scores may do better.":                                         nil,
		"a.csv: the row of totals is left out":                            {"a.csv: the row of totals is left out."},
	} {
		var p page
		if p.addNote(note); !slices.Equal(p.Notes, want) {
			t.Errorf("%q became %q", note, p.Notes)
		}
	}
}

func TestCurveFollowsTheLevels(t *testing.T) {
	levels := []erm.Level{{Positives: 3}, {Positives: 1, Negatives: 1}, {Negatives: 1e-9}, {Negatives: 3}}
	if got := curveOf(levels); got != "0,200 0,50 50,0 200,0" {
		t.Errorf("got %s", got)
	}
}

func TestStepsAreSaidWithTheirTotals(t *testing.T) {
	age := logic.MustParse("age(x1) > 0").(logic.Compare).Left
	line := erm.CardLine{Term: age, Steps: []erm.CardStep{
		{Op: logic.Ge, Value: logic.Int(25), Points: 4}, {Op: logic.Gt, Value: logic.Int(60), Points: -6}, {Points: 1},
	}}
	var got []string
	for _, row := range rowsOf(erm.NewModel(logic.Truth(true)), line)[1:] {
		got = append(got, signed(row.Points)+" "+row.Text)
	}
	if want := []string{"0 under 25", "+4 from 25, up to 60", "−2 over 60", "+1 not known"}; !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}
