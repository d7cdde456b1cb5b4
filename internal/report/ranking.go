package report

import (
	"fmt"
	"strings"

	"folearn/erm"
)

const (
	// plotSize is the side of a chart's square, in the units of its picture.
	plotSize = 200
	// calibrationGroups is how many dots the chart of calibration has at most.
	calibrationGroups = 10
)

// ranking holds the charts of how well probabilities order the examples of two labels.
type ranking struct {
	Positive, Negative string
	AUC                float64
	ROC                string // the points of a polyline
	Groups             []group
}

// A group is examples with similar probabilities.
type group struct {
	Predicted, Actual float64
	At                point
}

// A point lies on a chart, on which y runs downwards.
type point struct{ X, Y int }

func plot(x, y float64) point { return point{int(plotSize*x + 0.5), int(plotSize*(1-y) + 0.5)} }

// rankingOf returns nil unless both of two labels occur.
func rankingOf(s erm.Score) *ranking {
	auc, ok := s.Ranking.AUC()
	if !ok {
		return nil
	}
	r := &ranking{Positive: s.Labels[1], Negative: s.Labels[0], AUC: auc, ROC: curveOf(s.Ranking.Levels)}
	for _, level := range s.Ranking.Calibration(calibrationGroups) {
		actual := level.Positives / (level.Positives + level.Negatives)
		r.Groups = append(r.Groups, group{level.Probability, actual, plot(level.Probability, actual)})
	}
	return r
}

// curveOf leaves out the points that repeat, so its length does not grow with the examples.
func curveOf(levels []erm.Level) string {
	var all, found erm.Level
	for _, level := range levels {
		all.Positives += level.Positives
		all.Negatives += level.Negatives
	}
	var curve strings.Builder
	last := plot(0, 0)
	fmt.Fprintf(&curve, "%d,%d", last.X, last.Y)
	for _, level := range levels {
		found.Positives += level.Positives
		found.Negatives += level.Negatives
		if next := plot(found.Negatives/all.Negatives, found.Positives/all.Positives); next != last {
			last = next
			fmt.Fprintf(&curve, " %d,%d", last.X, last.Y)
		}
	}
	return curve.String()
}
