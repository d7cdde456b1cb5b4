package erm

import (
	"fmt"

	"folearn/erm/internal/scorecard"
	"folearn/internal/lists"
	"folearn/logic/export"
)

// Concept returns the model in the form that package export writes in other
// languages. It fails if the rules read training labels, which only the model holds.
func (m *Model) Concept() (export.Concept, error) {
	m, err := m.WithGuards()
	if err != nil {
		return export.Concept{}, err
	}
	c := export.Concept{
		Name: m.Relation, Vars: m.Variables, Default: m.Default,
		Definitions: m.UsedDefinitions(), Schema: m.Schema, Vocabulary: m.Vocabulary,
	}
	c.Rules = lists.Map(m.Rules, func(rule Rule) export.Rule { return export.Rule(rule) })
	if m.Card != nil {
		c.Points = pointsOf(m.Card)
	}
	for _, sort := range m.Sorts {
		c.Sorts = append(c.Sorts, sort)
	}
	if known := m.usedKnownLabels(); known != nil {
		return c, fmt.Errorf("the model reads the training labels through %s, which no export has", known[0].Relation)
	}
	return c, nil
}

func pointsOf(card *scorecard.Card) *export.Points {
	points := &export.Points{Doubling: card.Doubling, Least: card.Least}
	for _, sum := range card.Sums {
		flat := export.Sum{Label: sum.Label, Base: scorecard.Number(sum.Base)}
		for _, line := range sum.Lines {
			for _, part := range line.Summands() {
				flat.Summands = append(flat.Summands, export.Summand{Factor: scorecard.Number(part.Each), Term: part.Term})
			}
		}
		points.Sums = append(points.Sums, flat)
	}
	return points
}
