package erm

import (
	"context"
	"fmt"
	"slices"
	"time"

	"folearn/erm/internal/recursion"
	"folearn/erm/learn"
	"folearn/erm/scorecard"
	"folearn/erm/search"
	"folearn/internal/erm/mso"
	"folearn/internal/erm/template"
	"folearn/internal/structure/document"
	"folearn/logic"
	"folearn/logic/eval"
	"folearn/structure"
	"folearn/structure/input"
)

// learnModel learns from train. Progress is reported with stage in front.
func (t *task) learnModel(ctx context.Context, train labelled, stage string) (*Model, *learn.Hypothesis, error) {
	if t.learnsCard() || t.card != nil {
		return t.learnCard(ctx, train, stage)
	}
	if t.mayVote() && !t.follows {
		return t.learnRulesOrVote(ctx, train, stage)
	}
	return t.learnRules(ctx, train, stage)
}

func (t *task) learnsCard() bool { return t.Scores || isQuantity(t.labels) }

// newModel returns a model with no rule yet, and all of the learner's problem but the sample.
func (t *task) newModel(ctx context.Context, train labelled) (*Model, *learn.Problem, error) {
	m := t.template
	m.Default, m.Definitions, m.Baseline = t.labels[negative], slices.Clone(m.Definitions), train.baseline(t.labels)
	p, err := t.problem(context.WithoutCancel(ctx), &m, train)
	return &m, p, err
}

// learnRules learns an ordered list of rules: one for each class but the
// default, against the classes that come after it, from the examples that no
// earlier rule has taken. With two labels that is one rule, and the returned
// hypothesis is the learner's own.
func (t *task) learnRules(ctx context.Context, train labelled, stage string) (*Model, *learn.Hypothesis, error) {
	m, p, err := t.newModel(ctx, train)
	if err != nil {
		return nil, nil, err
	}
	overall, answer := &learn.Hypothesis{Complete: true}, t.answering
	if answer == nil {
		answer = t.learnRule
	}
	order := t.order
	if order == nil {
		if order, err = t.orderOfRules(ctx, *p, train); err != nil {
			return nil, nil, err
		}
	}
	for i, c := range order {
		p.Sample, p.Progress = train.sample(c), t.reporter(stage)
		if len(t.labels) > 2 {
			p.Progress = t.reporter(stage + "label " + t.labels[c] + ": ")
		}
		p.View, p.Unlisted = train.view, train.weights != nil
		h, err := answer(ctx, p)
		if err != nil {
			return nil, nil, err
		}
		if t.isSearch() {
			t.nameByText(h, p)
		}
		h = recursion.Apart(p.Structure, h, m.Definitions)
		if err := m.addDefinitions(h.Definitions); err != nil {
			return nil, nil, err
		}
		for _, d := range h.Definitions {
			m.invented = append(m.invented, d.Name)
		}
		if err := t.checkFormulas(h, m); err != nil {
			return nil, nil, err
		}
		rule := Rule{Formula: h.Formula, Label: t.labels[c]}
		m.Rules = append(m.Rules, rule)
		if len(t.labels) == 2 {
			m.Equivalent, m.template, m.chosen = h.Equivalent, t.Template, matchTemplate(t.Template, h.Formula)
			return m, h, nil
		}
		overall.Bits += h.Bits
		overall.Complete = overall.Complete && h.Complete
		overall.Notes = appendNew(overall.Notes, h.Notes...)
		if train, err = untaken(context.WithoutCancel(ctx), p, h, train, c); err != nil {
			return nil, nil, err
		}
		if t.Params != nil {
			p.Params = max(0, *t.Params-len(m.Parameters()))
		}
		if t.MaxSize > 0 { // the labels that are still to come need an atom each
			p.MaxSize = max(1, t.MaxSize-m.Size()-(len(order)-i-2))
		}
	}
	return m, overall, nil
}

// checkFormulas passes each formula that may be shown to Options.CheckFormula.
func (t *task) checkFormulas(h *learn.Hypothesis, m *Model) error {
	shown := []logic.Formula{h.Formula, h.Simpler}
	if t.Top > 0 {
		shown = append(shown, h.Alternatives...)
	}
	for _, f := range shown {
		if f == nil || t.CheckFormula == nil {
			continue
		}
		candidate := *m
		candidate.Card, candidate.Rules = nil, []Rule{{Formula: f}}
		guarded, err := candidate.guardedOnAnyDay()
		if err != nil {
			return err
		}
		if err := t.CheckFormula(guarded.Rules[0].Formula, guarded.Definitions); err != nil {
			return err
		}
	}
	return nil
}

// problem returns all of the learner's problem but the sample.
func (t *task) problem(ctx context.Context, m *Model, train labelled) (*learn.Problem, error) {
	p := &learn.Problem{
		Logic: t.Logic, Rank: bound(t.Rank), Params: bound(t.Params), Cost: t.Cost, Partial: t.Partial,
		Jobs: t.Jobs, Seed: t.Seed,
	}
	if t.MaxSize > 0 {
		p.MaxSize = t.MaxSize - (len(t.labels) - 2)
	}
	s, err := m.Prepare(t.structure)
	if err != nil {
		return nil, err
	}
	if !t.readsLots() && t.own != "" {
		if s, err = s.Without(fmt.Sprintf("%s/%d", t.own, len(m.Variables))); err != nil {
			return nil, err
		}
	}
	var dated, timeless []logic.Definition
	for _, d := range m.unstored() {
		if m.Cutoff != nil && slices.Contains(m.Cutoff.Dated(m.Schema, m.Definitions), d.Name) {
			dated = append(dated, d)
		} else {
			timeless = append(timeless, d)
		}
	}
	if s, err = eval.Define(ctx, s, timeless...); err != nil {
		return nil, err
	}
	if dated != nil {
		if s, err = t.defineInTime(ctx, s, m, dated, train); err != nil {
			return nil, err
		}
	}
	p.Structure = s
	return p, nil
}

func (t *task) reporter(stage string) func(learn.Progress) {
	if t.Progress == nil {
		return nil
	}
	return func(p learn.Progress) {
		p.Stage = stage + p.Stage
		t.Progress(p)
	}
}

// shareOfTime returns the context for the next of the fits that share the time until the deadline.
func (t *task) shareOfTime(ctx context.Context) (context.Context, context.CancelFunc) {
	left := *t.fitsLeft
	if *t.fitsLeft--; t.deadline.IsZero() {
		return context.WithCancel(ctx)
	}
	return context.WithTimeout(ctx, time.Until(t.deadline)/time.Duration(left))
}

// learnRule runs the learner that the options ask for, in its share of the time.
func (t *task) learnRule(ctx context.Context, p *learn.Problem) (*learn.Hypothesis, error) {
	ctx, cancel := t.shareOfTime(ctx)
	defer cancel()
	somePositive, someNegative := slices.Contains(p.Sample.Positive, true), slices.Contains(p.Sample.Positive, false)
	switch {
	case t.Learner != nil:
		return t.Learner(ctx, p)
	case t.Template == nil && (!somePositive || !someNegative):
		return &learn.Hypothesis{Formula: logic.Truth(somePositive), Complete: true, Optimal: true}, nil
	case t.isExact() && t.Logic == learn.MSO:
		return mso.Exact(ctx, p, t.Epsilon)
	case t.usesMSO(p):
		return t.learnOnDocument(ctx, p)
	case t.Template != nil:
		return t.fitTemplate(ctx, p)
	case t.isExact():
		return t.learnExactly(ctx, p)
	}
	return t.search(ctx, p)
}

// search runs the default search, and then looks for a better answer with definitions.
func (t *task) search(ctx context.Context, p *learn.Problem) (*learn.Hypothesis, error) {
	h, err := search.Learn(ctx, p)
	if err != nil {
		return nil, err
	}
	if h, err = scorecard.Improve(ctx, p, h); err != nil {
		return nil, err
	}
	if h, err = recursion.Improve(ctx, p, h, t.template.Relation); err != nil {
		return nil, err
	}
	onlyLists, err := recursion.OnlyLists(context.WithoutCancel(ctx), p, h)
	if onlyLists {
		h.Notes = append(h.Notes, "No rule was found: the formula only lists examples by name, and says nothing of new ones.")
	}
	return h, err
}

// learnOnDocument runs the learner for strings and trees, or refuses what it cannot do.
func (t *task) learnOnDocument(ctx context.Context, p *learn.Problem) (*learn.Hypothesis, error) {
	isWide := func(d logic.Definition) bool { return len(d.Vars) > 1 }
	if t.Template == nil && (t.KnownLabels || t.MaxSize > 0 || slices.ContainsFunc(t.Definitions, isWide)) {
		return nil, input.OptionErrorf("the learner for strings and trees takes neither {KnownLabels}, {MaxSize} " +
			"nor {Definitions} with two variables; {Logic fo} or focn chooses one that does, " +
			"but that cannot use their order")
	}
	return mso.Learn(ctx, p, t.Template)
}

// fitTemplate finds the template's parameters. That learner evaluates the template
// itself, and so gets it with the cut-off written in.
func (t *task) fitTemplate(ctx context.Context, p *learn.Problem) (*learn.Hypothesis, error) {
	m := &t.template
	if m.Cutoff == nil {
		return template.Learn(ctx, p, t.Template)
	}
	guarded, _, err := m.Cutoff.Write(m.Schema, m.Variables, nil, t.Template)
	if err != nil {
		return nil, fmt.Errorf("a template needs one time for each tuple, but %w", err)
	}
	h, err := template.Learn(ctx, p, guarded[0])
	if err == nil {
		h.Formula = logic.BindParameters(t.Template, matchTemplate(guarded[0], h.Formula))
	}
	return h, err
}

// usesMSO reports whether the learner for strings and trees is asked for, or
// is the one that suits: only it can use their order.
func (t *task) usesMSO(p *learn.Problem) bool {
	switch {
	case t.Logic != learn.Auto || t.isExact() || p.Sample.Arity != 1 || document.Of(p.Structure) == nil:
		return t.Logic == learn.MSO
	case t.Template != nil:
		return hasSets(t.Template) || ordersElements(t.Template)
	}
	return true
}

func ordersElements(f logic.Formula) bool {
	return anyNode(f, func(c logic.Compare) bool {
		return c.Op != logic.Eq && c.Op != logic.Ne && logic.IsElement(c.Left) && logic.IsElement(c.Right)
	})
}

// untaken returns the examples that matter to the rules after h, which is the answer to p for class c.
func untaken(ctx context.Context, p *learn.Problem, h *learn.Hypothesis, train labelled, c class) (labelled, error) {
	taken, err := p.Accepted(ctx, h)
	if err != nil {
		return labelled{}, err
	}
	return train.filter(func(i int) bool { return !taken[i] && train.classes[i] != c }), nil
}

// addDefinitions adds the definitions that m does not have yet.
func (m *Model) addDefinitions(definitions []logic.Definition) error {
	for _, d := range definitions {
		i := slices.IndexFunc(m.Definitions, func(have logic.Definition) bool { return have.Name == d.Name })
		switch {
		case i < 0:
			m.Definitions = append(m.Definitions, d)
		case m.Definitions[i].String() != d.String():
			return fmt.Errorf("the relation %s has two definitions: %s and %s", d.Name, m.Definitions[i], d)
		}
	}
	return nil
}

// appendNew appends those items that the list does not have yet.
func appendNew(list []string, items ...string) []string {
	for _, item := range items {
		if !slices.Contains(list, item) {
			list = append(list, item)
		}
	}
	return list
}

// names returns the names of the elements.
func names(s *structure.Structure, elements []structure.Element) []string {
	list := make([]string, len(elements))
	for i, e := range elements {
		list[i] = s.Name(e)
	}
	return list
}
