package erm

import (
	"io"
	"math"

	"folearn/erm/learn"
	"folearn/internal/files"
	"folearn/internal/jsonfile"
	"folearn/internal/lists"
	"folearn/logic"
)

// Save writes the model and its scores to path as JSON, whole or not at all.
func (r *Result) Save(path string) error {
	return files.WriteAtomic(path, func(w io.Writer) error { return jsonfile.Indent(w, r) })
}

type resultJSON struct {
	rulesJSON
	Text         string          `json:"text,omitempty"`
	English      string          `json:"english,omitempty"`
	Logic        learn.Logic     `json:"logic"`
	Rank         int             `json:"rank"`
	Size         int             `json:"size"`
	Examples     int             `json:"examples"`
	Lines        *int            `json:"lines,omitempty"`
	Errors       *int            `json:"errors,omitempty"`
	Optimum      *int            `json:"optimum,omitempty"`
	Floor        *int            `json:"floor,omitempty"`
	Unlisted     bool            `json:"only_positives,omitempty"`
	Complete     bool            `json:"complete"`
	ElementsRead int             `json:"elements_read"`
	LoadSeconds  float64         `json:"load_seconds"`
	Seconds      float64         `json:"seconds"`
	Train        Score           `json:"train"`
	Test         *Score          `json:"test,omitempty"`
	Folds        []foldJSON      `json:"folds,omitempty"`
	Deviation    *float64        `json:"fold_accuracy_deviation,omitempty"`
	Simpler      *candidateJSON  `json:"simpler,omitempty"`
	Top          []candidateJSON `json:"top,omitempty"`
	Mistakes     []Mistake       `json:"mistakes,omitempty"`
	Notes        []string        `json:"notes,omitempty"`
	*learn.Proof
	settingJSON
}

type foldJSON struct {
	Formula string `json:"formula,omitempty"`
	Size    int    `json:"size"`
	scoreJSON
}

func (f Fold) toJSON() foldJSON {
	j := foldJSON{Size: f.Model.Size(), scoreJSON: f.Score.toJSON()}
	if f.Model.Card == nil || len(f.Model.Card.Sums) == 1 {
		j.Formula = f.Model.String()
	}
	return j
}

type candidateJSON struct {
	Formula    string               `json:"formula"`
	Parameters map[logic.Var]string `json:"parameters"`
	Size       int                  `json:"size"`
	Errors     int                  `json:"errors"`
	Test       *Score               `json:"test,omitempty"`
}

func (c Candidate) toJSON() candidateJSON {
	j := NewModel(c.Formula).toJSON()
	return candidateJSON{j.Formula, j.Parameters, logic.Size(c.Formula), c.Train.Errors(), c.Test}
}

// mistakesInJSON keeps a saved model small.
const mistakesInJSON = 5

// MarshalJSON returns the model with its scores. [OpenModel] reads it as a model.
func (r *Result) MarshalJSON() ([]byte, error) {
	model := r.Model.toJSON()
	j := resultJSON{
		rulesJSON: model.rulesJSON, settingJSON: model.settingJSON,
		Text: r.Text, English: r.English, Logic: r.Logic, Rank: r.Model.Rank(), Size: r.Model.Size(),
		Examples: r.Train.Examples(), Complete: r.Complete, Proof: r.Proof, Unlisted: r.Unlisted,
		ElementsRead: r.ElementsRead, LoadSeconds: r.LoadTime.Seconds(), Seconds: r.Elapsed.Seconds(),
		Train: r.Train, Test: r.Test, Mistakes: r.Mistakes[:min(len(r.Mistakes), mistakesInJSON)], Notes: r.Notes,
	}
	if r.Model.Card != nil {
		j.Lines = new(r.Model.Card.Lines())
	}
	switch errors := new(r.Train.Errors()); {
	case r.Model.IsQuantity():
	case r.Optimal:
		j.Errors, j.Optimum = errors, errors
	default:
		j.Errors, j.Floor = errors, &r.Floor
	}
	j.Folds, j.Top = lists.Map(r.Folds, Fold.toJSON), lists.Map(r.Top, Candidate.toJSON)
	if _, deviation := r.Spread(); len(r.Folds) > 1 && !r.Model.IsQuantity() {
		j.Deviation = &deviation
	}
	if r.Simpler != nil {
		j.Simpler = new(r.Simpler.toJSON())
	}
	return jsonfile.Marshal(j)
}

type scoreJSON struct {
	Examples int `json:"examples"`
	*labelScoreJSON
	*residualsJSON
}

type residualsJSON struct {
	RMSE         float64  `json:"rmse"`
	R2           *float64 `json:"r2"`
	BaselineRMSE float64  `json:"baseline_rmse"`
	BaselineR2   *float64 `json:"baseline_r2"`
}

type labelScoreJSON struct {
	Errors           int      `json:"errors"`
	*Counts                   // with two labels
	Labels           []string `json:"labels,omitempty"` // with more
	Confusion        [][]int  `json:"confusion,omitempty"`
	Accuracy         float64  `json:"accuracy"`
	Baseline         float64  `json:"baseline"`
	BalancedAccuracy float64  `json:"balanced_accuracy"`
	Precision        float64  `json:"precision"`
	Recall           float64  `json:"recall"`
	F1               float64  `json:"f1"`
	AUC              *float64 `json:"auc,omitempty"`
}

func (s Score) toJSON() scoreJSON {
	if r := s.Residuals; r != nil {
		j := &residualsJSON{r.RMSE(), numberOrNull(r.R2()), r.Baseline().RMSE(), numberOrNull(r.Baseline().R2())}
		return scoreJSON{s.Examples(), nil, j}
	}
	j := &labelScoreJSON{
		Errors: s.Errors(), Accuracy: s.Accuracy(), BalancedAccuracy: s.BalancedAccuracy(),
		Baseline: s.Baseline(), Precision: s.Precision(), Recall: s.Recall(), F1: s.F1(),
	}
	if len(s.Labels) == 2 {
		j.Counts = new(s.Counts(int(positive)))
	} else {
		j.Labels, j.Confusion = s.Labels, s.Confusion
	}
	if area, ok := s.Ranking.AUC(); ok {
		j.AUC = &area
	}
	return scoreJSON{s.Examples(), j, nil}
}

func numberOrNull(value float64) *float64 {
	if math.IsNaN(value) {
		return nil
	}
	return &value
}

// MarshalJSON returns the counts and every measure.
func (s Score) MarshalJSON() ([]byte, error) { return jsonfile.Marshal(s.toJSON()) }
