package erm

import (
	"encoding/json"
	"errors"
	"fmt"

	"folearn/erm/internal/scorecard"
	"folearn/internal/jsonfile"
	"folearn/internal/logic/columns"
	"folearn/logic"
)

// FormatVersion is the version of the JSON form of a [Model]. Every release reads all earlier ones.
const FormatVersion = 2

// rulesJSON is the part of a model that a reader looks for first.
type rulesJSON struct {
	Version    int                  `json:"format_version"`
	Formula    string               `json:"formula,omitempty"` // with two labels
	Rules      []ruleJSON           `json:"rules,omitempty"`   // with more
	Variables  []logic.Var          `json:"variables"`
	Parameters map[logic.Var]string `json:"parameters"`
	Label      *string              `json:"label,omitempty"`
	Default    *string              `json:"default,omitempty"`
	Equivalent string               `json:"equivalent,omitempty"`
	AsOf       string               `json:"as_of,omitempty"`
	Card       *scorecard.Card      `json:"scorecard,omitempty"`
}

type ruleJSON struct {
	Formula string `json:"formula"`
	Label   string `json:"label"`
}

// settingJSON is what a model needs beside its rules.
type settingJSON struct {
	textsJSON
	modelFields
}

// modelFields is a Model without its methods. The fields that are stored as they are have tags.
type modelFields Model

type textsJSON struct {
	Definitions []string `json:"definitions,omitempty"`
	Invented    []string `json:"learned_definitions,omitempty"`
	Mean        string   `json:"mean,omitempty"`
}

type modelJSON struct {
	rulesJSON
	settingJSON
}

func (m *Model) toJSON() modelJSON {
	var j modelJSON
	j.rulesJSON = rulesJSON{
		Version: FormatVersion, Variables: m.Variables, Default: &m.Default, Equivalent: m.Equivalent, AsOf: m.AsOf(),
	}
	j.modelFields = modelFields(*m)
	j.Known = m.usedKnownLabels()
	if m.Card != nil {
		j.Card = rewriteCard(m.Card, func(f logic.Formula) logic.Formula { return columns.Qualify(f, m.Schema) })
	}
	if m.IsQuantity() {
		j.Baseline, j.Mean, j.Default = "", m.Baseline, nil
	}
	m.writeRules(&j.rulesJSON)
	for _, d := range m.UsedDefinitions() {
		if d.Body != nil {
			d.Body = columns.Qualify(d.Body, m.Schema)
		}
		j.textsJSON.Definitions = append(j.textsJSON.Definitions, d.String())
	}
	for _, d := range m.usedInventions() {
		j.Invented = append(j.Invented, d.Name)
	}
	return j
}

// writeRules fills in the formulas and their parameters. A quantity's formula is its term. A
// scorecard of many labels has none, since its rules would repeat each sum for each label.
func (m *Model) writeRules(j *rulesJSON) {
	if m.Card != nil && len(m.Rules) != 1 {
		lifted, parameters := liftAs(columns.Qualify(m.formulas(), m.Schema), nil)
		j.Parameters = parameters
		if m.IsQuantity() {
			j.Formula = asTerm(logic.Conjuncts(lifted)[0]).String()
		}
		return
	}
	var lifted logic.Formula
	lifted, j.Parameters = m.lift()
	for i, f := range lifted.(logic.And) {
		j.Rules = append(j.Rules, ruleJSON{f.String(), m.Rules[i].Label})
	}
	if len(j.Rules) == 1 {
		j.Formula, j.Label, j.Rules = j.Rules[0].Formula, &m.Rules[0].Label, nil
	}
}

// MarshalJSON returns the model in the form that [OpenModel] reads.
func (m *Model) MarshalJSON() ([]byte, error) { return jsonfile.Marshal(m.toJSON()) }

// UnmarshalJSON reads a saved [Model] or [Result].
func (m *Model) UnmarshalJSON(data []byte) error {
	var head struct {
		Version int `json:"format_version"`
		Train   struct {
			Counts
			Confusion [][]int `json:"confusion"`
		} `json:"train"`
	}
	_ = json.Unmarshal(data, &head) // if it fails, so does what follows
	if err := jsonfile.CheckVersion(head.Version, FormatVersion); err != nil {
		return err
	}
	model, err := decodeModel(data)
	if err != nil {
		return fmt.Errorf("not a model: %w", err)
	}
	if c := head.Train.Counts; c != (Counts{}) {
		head.Train.Confusion = [][]int{{c.TN, c.FP}, {c.FN, c.TP}}
	}
	if head.Version == 1 && isSquare(head.Train.Confusion, len(model.Labels())) {
		model.Confusion = head.Train.Confusion
	}
	*m = *model
	return nil
}

func decodeModel(data []byte) (*Model, error) {
	m, j := new(Model), modelJSON{rulesJSON: rulesJSON{Label: new("true"), Default: new("false")}}
	// The parts are read one by one, since an error would otherwise name their Go types.
	for _, part := range []any{&j.rulesJSON, &j.textsJSON, (*modelFields)(m)} {
		if err := jsonfile.Decode(data, part); err != nil {
			return nil, err
		}
	}
	if j.Label == nil || j.Default == nil {
		return nil, errors.New("a label is null")
	}
	m.Variables, m.Default, m.Equivalent = j.Variables, *j.Default, j.Equivalent
	m.invented = j.Invented
	read := j.readRules
	if j.Card != nil {
		read = j.readCard
	}
	err := read(m)
	if err != nil {
		return nil, err
	}
	if m.Definitions, err = parseAll(j.textsJSON.Definitions, logic.ParseDefinition); err != nil {
		return nil, err
	}
	return m, m.check()
}

func (j modelJSON) readRules(m *Model) error {
	if j.Formula != "" {
		j.Rules = []ruleJSON{{j.Formula, *j.Label}}
	}
	for _, rule := range j.Rules {
		f, err := logic.Parse(rule.Formula)
		if err != nil {
			return err
		}
		m.Rules = append(m.Rules, Rule{logic.BindParameters(f, j.Parameters), rule.Label})
	}
	return nil
}

func (j modelJSON) readCard(m *Model) error {
	if err := j.Card.Check(); err != nil {
		return err
	}
	if len(j.Card.Sums) > MaxLabels {
		return fmt.Errorf("its scorecard has more than %d sums", MaxLabels)
	}
	m.SetCard(j.Card)
	if m.IsQuantity() {
		m.Baseline, m.Default = j.Mean, ""
	}
	var derived rulesJSON
	m.writeRules(&derived)
	if j.Formula != "" && j.Formula != derived.Formula {
		return errors.New(`its "formula" and its "scorecard" differ; delete the one that is out of date`)
	}
	return nil
}

// OpenModel reads the model saved at path.
func OpenModel(path string) (*Model, error) {
	return jsonfile.Read(path, func(data []byte) (*Model, error) {
		m := new(Model)
		return m, m.UnmarshalJSON(data)
	})
}
