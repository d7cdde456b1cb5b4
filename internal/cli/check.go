package cli

import (
	"slices"
	"strings"

	"folearn/erm"
	"folearn/internal/logic/fixpoint"
	"folearn/logic"
)

func init() {
	register(command{
		name: "check", help: "Say which logic a formula lies in, why, and which bound applies.",
		group: groupTheory, order: 0, flags: &checkCmd{},
	})
}

type checkCmd struct {
	Model string `arg:"" name:"formula" help:"A formula, @FILE with one, or a model saved by fit -o."`
	defineFlag
	jsonFlag
}

func (*checkCmd) Help() string {
	return "The answer is FO, FOC1, FOCN, FOWA1, FOWA, MSO or LFP. " +
		"It goes by how the formula is written, and needs no structure.\n\n" +
		examplesHelp(
			"folearn check 'sum(y: a(y)).(E(x, y)) <= sum(y: a(y)).(!E(x, y))'",
			"folearn check '#(z).(E(x1, z)) = #(z).(E(x2, z))'",
			"folearn check model.json")
}

type checkReport struct {
	Formula   string         `json:"formula"`
	English   string         `json:"english"`
	Fragment  logic.Fragment `json:"fragment"`
	Reasons   []checkReason  `json:"reasons"`
	Bound     string         `json:"bound"`
	Variables []string       `json:"variables"`
	Rank      int            `json:"rank"`
	Size      int            `json:"size"`
}

type checkReason struct {
	Part     string         `json:"part"`
	Fragment logic.Fragment `json:"fragment"`
	Why      string         `json:"why"`
}

func (c *checkCmd) Run(e *env) error {
	m, err := c.modelOrSentence(e, c.Model)
	if err != nil {
		return err
	}
	if err := fixpoint.Check(logic.NewScope(m.Definitions, nil)); err != nil {
		return err
	}
	f := wholeFormula(m)
	fragment, findings := logic.Classify(f, m.UsedDefinitions()...)
	report := checkReport{
		Formula: f.String(), English: m.InEnglish(f), Fragment: fragment, Reasons: []checkReason{},
		Bound: fragment.Bound(), Variables: variableNames(m.Variables), Rank: m.Rank(), Size: m.Size(),
	}
	for _, found := range findings {
		report.Reasons = append(report.Reasons, checkReason{found.Part.String(), found.Fragment, found.Why})
	}
	if c.JSON {
		return e.json(report)
	}
	report.print(e)
	return nil
}

// wholeFormula returns one formula that holds all of the model's.
func wholeFormula(m *erm.Model) logic.Formula {
	formulas := m.Formulas()
	switch {
	case len(m.Rules) == 1:
		return m.Rules[0].Formula
	case len(formulas) == 1:
		return formulas[0]
	}
	return logic.Or(formulas)
}

func (r checkReport) print(e *env) {
	free := "no free variable"
	if len(r.Variables) > 0 {
		free = "free: " + strings.Join(r.Variables, ", ")
	}
	e.printf("%s (rank %d, size %d, %s)\n\n", r.Fragment, r.Rank, r.Size, free)
	if len(r.Reasons) == 0 {
		e.printf("It has only relations, equality, tests of attributes against constants, " +
			"and quantifiers over elements.\n")
	}
	const mostReasons = 10
	deciding := slices.IndexFunc(r.Reasons, func(reason checkReason) bool { return reason.Fragment == r.Fragment })
	for i, reason := range r.Reasons {
		if i < mostReasons || i == deciding {
			e.printf("%s\n  needs %s: it %s.\n", reason.Part, reason.Fragment, reason.Why)
		}
	}
	if len(r.Reasons) > mostReasons {
		e.printf("--json lists all %d parts that go beyond FO.\n", len(r.Reasons))
	}
	e.printf("\n%s\n", r.Bound)
}
