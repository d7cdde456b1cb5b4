package cli

import (
	"cmp"
	"fmt"
	"io"
	"math"
	"slices"

	"folearn/erm"
	"folearn/internal/lists"
)

type namedScore struct {
	Name string
	erm.Score
}

func namedScores(r *erm.Result) []namedScore {
	scores := []namedScore{{"training", r.Train}}
	if len(r.Folds) > 0 {
		return append(scores, namedScore{countOf(len(r.Folds), "fold", "folds"), *r.Test})
	}
	if r.Test != nil {
		return append(scores, namedScore{"test", *r.Test})
	}
	return scores
}

// scoreTable returns the scores' counts and measures, under a header.
func scoreTable(scores []namedScore) [][]string {
	rows := [][]string{
		{"", "errors", "TP", "FP", "FN", "TN", "accuracy", "baseline", "balanced", "precision", "recall", "F1"},
	}
	for _, s := range scores {
		c := s.Counts(1)
		rows = append(rows, append(cells(s.Name, s.Errors(), c.TP, c.FP, c.FN, c.TN),
			percent(s.Accuracy()), percent(s.Baseline()), percent(s.BalancedAccuracy()),
			percent(s.Precision()), percent(s.Recall()), percent(s.F1())))
	}
	if len(scores[0].Labels) > 2 { // TP, FP, FN and TN are for two labels
		return lists.Map(rows, func(row []string) []string { return slices.Delete(row, 2, 6) })
	}
	return rows
}

// confusionTable has a row for each true label and a column for each predicted one.
func confusionTable(s namedScore) [][]string {
	rows := [][]string{append([]string{s.Name + `: is \ predicted`}, s.Labels...)}
	for i, counts := range s.Confusion {
		rows = append(rows, cells(s.Labels[i], counts...))
	}
	return rows
}

// printScores writes the table of scores. For a model that ranks its examples, it includes the AUC.
func printScores(w io.Writer, scores []namedScore, ranks bool) {
	if scores[0].Residuals != nil {
		printTable(w, residualTable(scores))
		return
	}
	rows := scoreTable(scores)
	if ranks && scores[0].Ranking != nil {
		rows[0] = append(rows[0], "AUC")
		for i, s := range scores {
			cell := "-"
			if area, ok := s.Ranking.AUC(); ok {
				cell = percent(area)
			}
			rows[i+1] = append(rows[i+1], cell)
		}
	}
	printTable(w, rows)
	if last := scores[len(scores)-1]; len(last.Labels) > 2 {
		fmt.Fprintln(w)
		printTable(w, confusionTable(last))
	}
}

// residualTable returns the errors on a quantity, each beside those of its mean in training.
func residualTable(scores []namedScore) [][]string {
	rows := [][]string{{"", "RMSE", "R2", "mean's RMSE", "mean's R2"}}
	for _, s := range scores {
		row := []string{s.Name}
		for _, r := range []*erm.Residuals{s.Residuals, s.Residuals.Baseline()} {
			row = append(row, significant(r.RMSE(), s.Residuals.Baseline().RMSE()), thousandths(r.R2()))
		}
		rows = append(rows, row)
	}
	return rows
}

// significant writes a value with the decimals that show four digits of another.
func significant(value, scale float64) string {
	const mostDecimals = 12
	scale = cmp.Or(scale, 1) // the quantity may be constant
	return fmt.Sprintf("%.*f", int(max(0, min(mostDecimals, 3-math.Floor(math.Log10(scale))))), value)
}

// thousandths writes three decimals, or a dash for NaN.
func thousandths(value float64) string {
	if math.IsNaN(value) {
		return "-"
	}
	return fmt.Sprintf("%.3f", math.Round(1000*value)/1000+0) // adding 0 turns -0 into 0
}
