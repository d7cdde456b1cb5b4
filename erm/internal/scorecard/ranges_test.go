package scorecard

import (
	"testing"

	"folearn/logic"
)

func TestNeighbouringRangesAreJoined(t *testing.T) {
	line := Line{Term: logic.Attr{Name: "a", Args: logic.Terms("x")}}
	for i, points := range []float64{2, 1, -1, -2} {
		line.Steps = append(line.Steps, Step{logic.Ge, logic.Int(int64(10 * (i + 1))), points})
	}
	for least, want := range map[float64]string{
		2: "a(x) >= 10 & a(x) < 40",
		3: "a(x) >= 20 & a(x) < 30",
	} {
		if got := line.reaches(least).String(); got != want {
			t.Errorf("%v points are reached if %s, want %s", least, got, want)
		}
	}
}

func TestASumThatTakesAllOrAnyIsWrittenSo(t *testing.T) {
	a := Line{Term: logic.Count{Body: logic.MustParse("a(x)")}, Each: 3}
	b := Line{Term: logic.Count{Body: logic.MustParse("b(x)")}, Each: -2}
	c := Line{Term: logic.Count{Body: logic.MustParse("c(x)")}, Each: 2}
	// The lines add up to -2, 0, 1, 2, 3 or 5.
	for base, want := range map[float64]string{
		-5: "a(x) & !b(x) & c(x)",
		-4: "a(x) & !b(x) & c(x)",
		-3: "3 * [a(x)] - 2 * [b(x)] + 2 * [c(x)] >= 3",
		-1: "3 * [a(x)] - 2 * [b(x)] + 2 * [c(x)] >= 1",
		0:  "a(x) | !b(x) | c(x)",
		1:  "a(x) | !b(x) | c(x)",
	} {
		if got := (Sum{Base: base, Lines: []Line{a, b, c}}).reaches().String(); got != want {
			t.Errorf("from %v points: %s, want %s", base, got, want)
		}
	}
}
