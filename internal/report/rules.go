package report

import (
	"context"
	"strings"

	"folearn/erm"
	"folearn/logic"
)

// formulaWidth is where formulas are broken.
const formulaWidth = 70

// subjectOf names what a model is about, such as "a customer".
func subjectOf(m *erm.Model) string {
	_, subjects := m.Glossary().Introduce(logic.Truth(true), m.Variables...)
	return strings.Join(subjects, " and ")
}

type rule struct {
	English, Label string
	IsFirst        bool
	Outline        outline
	Parts          []part
}

// The most atoms that are read as one sentence, and as one item of a list. More become a list.
const (
	longestSentence = 5
	longestItem     = 3
)

// An outline is a clause, or a list of outlines.
type outline struct {
	English  string
	AreCases bool // the items are alternatives rather than conditions
	Items    []outline
}

func outlineOf(m *erm.Model, f logic.Formula, longest int) outline {
	items := logic.Conjuncts(f)
	_, areCases := f.(logic.Or)
	if areCases {
		items = logic.Disjuncts(f)
	}
	o := outline{AreCases: areCases}
	if len(items) == 1 || logic.Size(f) <= longest {
		o.English = m.InEnglish(f)
		return o
	}
	for _, item := range items {
		o.Items = append(o.Items, outlineOf(m, item, longestItem))
	}
	return o
}

type part struct {
	English     string
	Own, Others share // of which it holds
	Decides     int
}

// addRules leaves out the rules that never apply.
func (p *page) addRules(ctx context.Context, r *erm.Result) error {
	shown := *r.Model
	shown.Rules = nil
	for i, each := range r.Model.Rules {
		if logic.Equal(each.Formula, logic.Truth(true)) {
			p.Default = each.Label
			break
		}
		if logic.Equal(each.Formula, logic.Truth(false)) {
			continue
		}
		parts, err := r.Parts(ctx, i)
		if err != nil {
			return err
		}
		shown.Rules = append(shown.Rules, each)
		described := rule{
			English: shown.RuleInEnglish(len(shown.Rules) - 1), Label: each.Label, IsFirst: len(p.Rules) == 0,
			Outline: outlineOf(r.Model, each.Formula, longestSentence),
		}
		for _, piece := range parts {
			c := piece.Counts
			described.Parts = append(described.Parts, part{
				r.Model.InEnglish(piece.Formula), share{c.TP, c.TP + c.FN}, share{c.FP, c.FP + c.TN}, piece.Decides,
			})
		}
		p.Rules = append(p.Rules, described)
		p.Formulas = append(p.Formulas, each.Label+" if\n"+logic.Pretty(each.Formula, formulaWidth))
	}
	return nil
}

// A choice is a rule that could have been taken.
type choice struct {
	English  string
	IsChosen bool
	Train    erm.Score
	Test     *erm.Score
}

func choicesOf(r *erm.Result) (choices []choice) {
	if r.Model.Card != nil {
		return nil
	}
	chosen, all := r.Model.Rules[0], r.Top
	if len(all) == 0 && r.Simpler != nil {
		all = []erm.Candidate{*r.Simpler, {Formula: chosen.Formula, Train: r.Train}}
	}
	for _, c := range all {
		m := *r.Model
		m.Rules = []erm.Rule{{Formula: c.Formula, Label: chosen.Label}}
		choices = append(choices, choice{m.RuleInEnglish(0), logic.Equal(c.Formula, chosen.Formula), c.Train, c.Test})
	}
	return choices
}
