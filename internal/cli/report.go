package cli

import (
	"context"
	_ "embed"
	"html/template"
	"io"
	"strings"

	"folearn/erm"
	"folearn/logic"
)

//go:embed report.html
var reportPage string

// reportData is what report.html shows.
type reportData struct {
	*erm.Result
	Subject     string
	Summary     string
	Rules       []reportRule
	Scores      [][]string
	Confusion   [][]string
	FoldSummary string
}

type reportRule struct {
	English, Formula string
	Label            string
	Cases            bool // the parts are alternatives rather than conditions
	Parts            []erm.Part
}

// writeReport writes one page that needs no other file and runs no script.
func writeReport(ctx context.Context, w io.Writer, r *erm.Result) error {
	scores := namedScores(r)
	data := reportData{
		Result: r, Subject: r.Model.Input.Target, Summary: summary(r),
		Scores: scoreTable(scores), Confusion: confusionTable(scores[len(scores)-1]),
	}
	if data.Subject == "" {
		data.Subject = r.Model.Relation
	}
	if len(r.Folds) > 1 {
		data.FoldSummary = foldSummary(r)
	}
	for i, rule := range r.Model.Rules {
		parts, err := r.Parts(context.WithoutCancel(ctx), i)
		if err != nil {
			return err
		}
		_, cases := rule.Formula.(logic.Or)
		data.Rules = append(data.Rules, reportRule{english(r.Model, i), logic.Pretty(rule.Formula, formulaWidth), rule.Label, cases, parts})
	}
	page, err := template.New("report").Funcs(template.FuncMap{
		"english": logic.English,
		"pretty":  func(f logic.Formula) string { return logic.Pretty(f, formulaWidth) },
		"size":    logic.Size,
		"join":    strings.Join,
		"sum":     func(a, b int) int { return a + b },
	}).Parse(reportPage)
	if err != nil {
		return err
	}
	return page.Execute(w, data)
}
