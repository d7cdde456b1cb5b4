package erm

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"folearn/erm/internal/scorecard"
	"folearn/erm/learn"
	"folearn/internal/lists"
	"folearn/internal/logic/columns"
	"folearn/logic"
	"folearn/structure"
)

type (
	// Card is a scorecard: a sum of points for each label that needs one, or for a quantity.
	Card = scorecard.Card
	// CardSum adds up a base and the points of its lines.
	CardSum = scorecard.Sum
	// CardLine gives points for the value of one term.
	CardLine = scorecard.Line
	// CardStep gives points where the term of its line passes a comparison.
	CardStep = scorecard.Step
)

// learnCard learns a scorecard for the labels or the quantity, in its share of the time.
func (t *task) learnCard(ctx context.Context, train labelled, stage string) (*Model, *learn.Hypothesis, error) {
	m, p, err := t.newModel(ctx, train)
	if err != nil {
		return nil, nil, err
	}
	ctx, cancel := t.shareOfTime(ctx)
	defer cancel()
	if t.given != nil && t.given.Card != nil {
		return t.cardModel(ctx, m, t.given.Card)
	}
	p.Progress = t.reporter(stage)
	card := scorecard.Learn(ctx, p, t.cardTarget(p, train))
	return t.cardModel(ctx, m, t.finishCard(card))
}

// cardTarget gives a problem all the examples, and returns what a card is to predict of them.
func (t *task) cardTarget(p *learn.Problem, train labelled) scorecard.Target {
	train.putInto(p, positive)
	p.MaxSize = t.MaxSize
	if len(t.labels) <= 2 {
		return scorecard.Target{Quantities: train.quantities}
	}
	classes := lists.Map(train.classes, func(c class) uint8 { return uint8(c) })
	return scorecard.Target{Classes: classes, Labels: len(t.labels)}
}

// finishCard gives the sums their labels, and names the rows of look-up tables by their text.
func (t *task) finishCard(card *scorecard.Card) *scorecard.Card {
	for i := range card.Sums {
		card.Sums[i].Label = t.labels[len(t.labels)-len(card.Sums)+i]
	}
	byText := rewriteCard(card, t.withTexts)
	if t.Rank != nil || t.MaxSize > 0 && byText.Size() > t.MaxSize {
		return card
	}
	return byText
}

// cardModel makes m a scorecard, and returns it as learnModel does.
func (t *task) cardModel(ctx context.Context, m *Model, card *scorecard.Card) (*Model, *learn.Hypothesis, error) {
	m.SetCard(card)
	answer := &learn.Hypothesis{Formula: m.formulas(), Complete: ctx.Err() == nil}
	return m, answer, t.checkFormulas(answer, m)
}

// asFormula wraps a term, for the functions that take formulas. asTerm unwraps it.
func asFormula(t logic.Term) logic.Formula {
	return logic.Compare{Op: logic.Ge, Left: t, Right: logic.Int(0)}
}

func asTerm(f logic.Formula) logic.Term { return f.(logic.Compare).Left }

func rewriteCard(card *scorecard.Card, rewrite func(logic.Formula) logic.Formula) *scorecard.Card {
	return card.WithTerms(func(t logic.Term) logic.Term { return asTerm(rewrite(asFormula(t))) })
}

// SetCard makes m a scorecard, with the rules that give the same labels. Of two labels, the
// Default stays the negative one.
func (m *Model) SetCard(card *Card) {
	m.Card, m.Rules = card, nil
	if len(card.Sums) > 1 {
		m.Default = card.Sums[0].Label
	}
	for i, sum := range slices.Backward(card.Sums) {
		if !card.IsQuantity() && (i > 0 || len(card.Sums) == 1) {
			m.Rules = append(m.Rules, Rule{card.Formula(i), sum.Label})
		}
	}
}

// IsQuantity reports whether m predicts a number, and not a label. It then has a Card and no Rules.
func (m *Model) IsQuantity() bool { return m.Card != nil && m.Card.IsQuantity() }

// ShortCard returns the Card with the names of columns as short as they can be.
func (m *Model) ShortCard() *Card {
	return rewriteCard(m.Card, func(f logic.Formula) logic.Formula { return columns.Shorten(f, m.Schema) })
}

// guardCard is WithGuards for a scorecard, in which each step becomes a line of its own.
func (m *Model) guardCard() (*Model, error) {
	flat := *m.Card
	flat.Sums = slices.Clone(flat.Sums)
	var formulas []logic.Formula
	for i, sum := range flat.Sums {
		flat.Sums[i].Lines = slices.Concat(lists.Map(sum.Lines, scorecard.Line.Summands)...)
		for _, line := range flat.Sums[i].Lines {
			formulas = append(formulas, asFormula(line.Term))
		}
	}
	formulas, definitions, err := m.Cutoff.Write(m.Schema, m.Variables, m.Definitions, formulas...)
	if err != nil {
		return nil, err
	}
	if slices.ContainsFunc(formulas, func(f logic.Formula) bool { return len(logic.Conjuncts(f)) > 1 }) {
		return nil, errors.New("a line of the scorecard multiplies a value that may lie in the future")
	}
	guarded := *m
	guarded.Cutoff, guarded.Definitions = nil, definitions
	guarded.SetCard(flat.WithTerms(func(logic.Term) (next logic.Term) {
		next, formulas = asTerm(formulas[0]), formulas[1:]
		return next
	}))
	return &guarded, nil
}

// addUp returns the points that each sum gives each tuple. The structure must be prepared.
func (m *Model) addUp(ctx context.Context, s *structure.Structure, tuples labelled) (points [][]float64, err error) {
	scorer := scorecard.Scorer{View: tuples.view, Question: m.question(s, nil, tuples)}
	points = make([][]float64, len(m.Card.Sums))
	for i, sum := range m.Card.Sums {
		if points[i], err = scorer.Sum(ctx, sum); err != nil {
			return nil, err
		}
		if !m.IsQuantity() && slices.ContainsFunc(points[i], math.IsNaN) {
			return nil, fmt.Errorf("a line of the scorecard for %q multiplies a missing value", sum.Label)
		}
	}
	return points, nil
}

// Contribution is what one line of a scorecard gives one tuple.
type Contribution struct {
	Line CardLine
	// Range is the row of the line's steps that fits the tuple, if any.
	Range *scorecard.Range
	// Value is that of the line's term, if it is a number, or else NaN.
	Value  float64
	Points float64
}

// Contributions returns, for each sum of m's Card, the lines that give a tuple points, the
// weightiest first. With the sum's base they add up to the tuple's points.
func (m *Model) Contributions(ctx context.Context, s *structure.Structure,
	tuple []structure.Element) ([][]Contribution, error) {
	s, err := m.Prepare(s)
	if err != nil {
		return nil, err
	}
	one, err := m.asOfTheirTimes(s, labelled{elements: tuple})
	if err != nil {
		return nil, err
	}
	scorer := scorecard.Scorer{View: one.view, Question: m.question(s, nil, one)}
	all, short := make([][]Contribution, len(m.Card.Sums)), m.ShortCard()
	for i, sum := range m.Card.Sums {
		for k, line := range sum.Lines {
			c, err := contribution(ctx, scorer, line)
			if err != nil {
				return nil, err
			}
			c.Line = short.Sums[i].Lines[k]
			if c.Points != 0 {
				all[i] = append(all[i], c)
			}
		}
		slices.SortStableFunc(all[i], func(a, b Contribution) int {
			return cmp.Compare(math.Abs(b.Points), math.Abs(a.Points))
		})
	}
	return all, nil
}

func contribution(ctx context.Context, scorer scorecard.Scorer, line scorecard.Line) (c Contribution, err error) {
	pointsOf := func(line scorecard.Line) float64 {
		points := []float64{0}
		err = cmp.Or(err, scorer.Add(ctx, line, points))
		return points[0]
	}
	c.Points, c.Value = pointsOf(line), math.NaN()
	if line.Condition() == nil && line.IsOfNumbers() {
		c.Value = pointsOf(scorecard.Line{Term: line.Term, Each: 1})
	}
	for _, r := range line.Ranges() {
		if pointsOf(scorecard.Line{Term: logic.Indicator(r.Of(line.Term)), Each: 1}) == 1 {
			c.Range = &r
		}
	}
	return c, err
}
