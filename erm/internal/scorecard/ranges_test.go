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
