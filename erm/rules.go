package erm

import (
	"context"
	"fmt"
	"slices"
	"time"

	"folearn/erm/internal/recursion"
	"folearn/erm/internal/scorecard"
	"folearn/erm/learn"
	"folearn/erm/search"
	"folearn/internal/erm/mso"
	"folearn/internal/erm/syntax"
	"folearn/internal/erm/template"
	"folearn/internal/lists"
	"folearn/internal/structure/document"
	"folearn/logic"
	"folearn/logic/eval"
	"folearn/structure/input"
)

// learnModel learns from train. Progress is reported with stage in front.
func (t *task) learnModel(ctx context.Context, train labelled, stage string) (*Model, *learn.Hypothesis, error) {
	if t.learnsCard() || t.given != nil && t.given.Card != nil {
		return t.learnCard(ctx, train, stage)
	}
	if t.mayVote() && t.given == nil {
		return t.learnRulesOrVote(ctx, train, stage)
	}
	return t.learnRules(ctx, train, stage)
}

func (t *task) learnsCard() bool { return t.Scores || isQuantity(t.labels) }

// newModel returns a model with no rule yet, and all of the learner's problem but the sample.
func (t *task) newModel(ctx context.Context, train labelled) (*Model, *learn.Problem, error) {
	m := t.base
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
	order, err := t.orderOfRules(ctx, *p, train)
	if err != nil {
		return nil, nil, err
	}
	overall := &learn.Hypothesis{Complete: true}
	for i, c := range order {
		train.putInto(p, c)
		p.Progress = t.reporter(stage)
		if len(t.labels) > 2 {
			p.Progress = t.reporter(stage + "label " + t.labels[c] + ": ")
		}
		h, err := t.addRule(ctx, m, p, t.labels[c])
		if err != nil {
			return nil, nil, err
		}
		if len(t.labels) == 2 {
			m.Equivalent, m.template, m.chosen = h.Equivalent, t.Template, matchTemplate(t.Template, h.Formula)
			return m, h, nil
		}
		overall.Bits += h.Bits
		overall.Complete = overall.Complete && h.Complete
		overall.Notes = syntax.AppendNew(overall.Notes, h.Notes...)
		taken, err := p.Accepted(context.WithoutCancel(ctx), h)
		if err != nil {
			return nil, nil, err
		}
		train = train.filter(func(i int) bool { return !taken[i] && train.classes[i] != c })
		if t.Params != nil {
			p.Params = max(0, *t.Params-len(m.Parameters()))
		}
		if t.MaxSize > 0 { // the labels that are still to come need an atom each
			p.MaxSize = max(1, t.MaxSize-m.Size()-(len(order)-i-2))
		}
	}
	return m, overall, nil
}

// addRule learns the rule of one label, and appends it to m with its definitions.
func (t *task) addRule(ctx context.Context, m *Model, p *learn.Problem, label string) (*learn.Hypothesis, error) {
	learner := t.ruleLearner
	if learner == nil {
		learner = t.learnRule
	}
	h, err := learner(ctx, p)
	if err != nil {
		return nil, err
	}
	if t.isSearch() {
		t.nameByText(h, p)
	}
	h = recursion.RenameClashes(p.Structure, h, m.Definitions)
	if err := m.addDefinitions(h.Definitions); err != nil {
		return nil, err
	}
	for _, d := range h.Definitions {
		m.invented = append(m.invented, d.Name)
	}
	m.Rules = append(m.Rules, Rule{h.Formula, label})
	return h, t.checkFormulas(h, m)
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
	if !t.readsLots() && t.ownRelation != "" {
		if s, err = s.Without(signature(t.ownRelation, len(m.Variables))); err != nil {
			return nil, err
		}
	}
	var datedNames []string
	if m.Cutoff != nil {
		datedNames = m.Cutoff.Dated(m.Schema, m.Definitions)
	}
	isDated := func(d logic.Definition) bool { return slices.Contains(datedNames, d.Name) }
	if p.Structure, err = eval.Define(ctx, s, slices.DeleteFunc(m.unstored(), isDated)...); err != nil {
		return nil, err
	}
	if dated := lists.Filter(m.unstored(), isDated); dated != nil {
		p.Structure, err = t.defineInTime(ctx, p.Structure, m, dated, train)
	}
	return p, err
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
	*t.fitsLeft--
	if t.deadline.IsZero() {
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
	h, err := search.Learn(ctx, p, search.OneOf(len(t.labels)-1))
	if err != nil {
		return nil, err
	}
	if h, err = scorecard.Improve(ctx, p, h); err != nil {
		return nil, err
	}
	if h, err = recursion.Improve(ctx, p, h, t.base.Relation); err != nil {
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
	asksTooMuch := t.KnownLabels || t.MaxSize > 0 || slices.ContainsFunc(t.Definitions, isWide)
	if t.Template == nil && asksTooMuch {
		return nil, input.OptionErrorf("the learner for strings and trees takes neither {KnownLabels}, {MaxSize} " +
			"nor {Definitions} with two variables; {Logic fo} or focn chooses one that does, " +
			"but that cannot use their order")
	}
	return mso.Learn(ctx, p, t.Template)
}

// fitTemplate finds the template's parameters. That learner evaluates the template
// itself, and so gets it with the cut-off written in.
func (t *task) fitTemplate(ctx context.Context, p *learn.Problem) (*learn.Hypothesis, error) {
	m := &t.base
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
	return slices.ContainsFunc(slices.Collect(logic.All[logic.Compare](f)), func(c logic.Compare) bool {
		return c.Op != logic.Eq && c.Op != logic.Ne && logic.IsElement(c.Left) && logic.IsElement(c.Right)
	})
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
