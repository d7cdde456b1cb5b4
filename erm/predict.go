package erm

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"folearn/erm/learn"
	"folearn/internal/lists"
	"folearn/logic"
	"folearn/logic/eval"
	"folearn/structure"
	"folearn/structure/input"
)

// Predict returns the label of each tuple or, for a model of a quantity, its value as a decimal. Any labels that
// the tuples already have are ignored. It reads only the tuples' surroundings, if the formulas allow that.
func (m *Model) Predict(ctx context.Context, s *structure.Structure, tuples *input.Examples) ([]string, error) {
	v, err := m.applyToNamed(ctx, s, tuples)
	var predicted []string
	labels := m.Labels()
	for i := range v.classes {
		predicted = append(predicted, m.labelOf(v, i, labels))
	}
	return predicted, err
}

// applyToNamed is apply for tuples as the user gives them.
func (m *Model) applyToNamed(ctx context.Context, s *structure.Structure, tuples *input.Examples) (outputs, error) {
	if len(tuples.Names) == 0 {
		return outputs{}, nil
	}
	tuples, dates, err := tuples.SplitDates(s)
	if err != nil {
		return outputs{}, err
	}
	if m, err = m.forTuples(tuples); err != nil {
		return outputs{}, err
	}
	s, elements, err := tuples.Resolve(s)
	if err != nil {
		return outputs{}, err
	}
	return m.applyToNew(ctx, s, labelled{elements: elements, dates: dates.Times})
}

// Score compares the model's labels with those of the examples. Examples with
// no label at all count as positive.
func (m *Model) Score(ctx context.Context, s *structure.Structure, examples *input.Examples) (Score, error) {
	examples, err := m.Condition.label(examples)
	if err != nil {
		return Score{}, err
	}
	undated, _, err := examples.SplitDates(s)
	if err != nil {
		return Score{}, err
	}
	if m, err = m.forTuples(undated); err != nil {
		return Score{}, err
	}
	labels := m.Labels()
	if m.handwritten { // the formula is for whichever label Fit would take as positive
		if labels, err = labelsByFrequency(examples); err != nil {
			return Score{}, err
		}
		labels = chooseLabels(labels, false)
		if len(labels) > 2 {
			return Score{}, fmt.Errorf("%s %d labels, and one formula tells only two apart", subject(examples), len(labels))
		}
		m.Rules = []Rule{{m.Rules[0].Formula, labels[positive]}}
		m.Default = labels[negative]
	}
	s, resolved, err := resolve(s, examples, &labels)
	if err != nil {
		return Score{}, err
	}
	if m.Baseline == "" || m.handwritten {
		m.Baseline = resolved.baseline(labels)
	}
	if s, err = m.Prepare(s); err != nil {
		return Score{}, err
	}
	if resolved, err = m.asOfTheirTimes(s, resolved); err != nil {
		return Score{}, err
	}
	return m.score(ctx, s, m.hideOwnLabels(s, resolved), labels)
}

// hideOwnLabels puts the examples into lots if the label of any stands among the facts of s.
func (m *Model) hideOwnLabels(s *structure.Structure, examples labelled) labelled {
	target, relations := s.Relation(m.Relation, examples.arity), m.relationsInLots(m.Relation)
	for _, name := range relations {
		r := s.Relation(name, examples.arity)
		for i := 0; r != nil && i < examples.len(); i++ {
			if r.Holds(examples.tuple(i)) {
				g := newGrouping(target, 0)
				g.symmetric = g.symmetric || r.Symmetric()
				return g.assignLots(examples, relations, target)
			}
		}
	}
	return examples
}

// forTuples returns a copy of m that takes tuples of x's length.
func (m *Model) forTuples(x *input.Examples) (*Model, error) {
	fitted := *m
	if _, numbered := highestNumbered(m.Variables); m.handwritten && numbered && x.Arity > len(m.Variables) {
		fitted.Variables = learn.Variables(x.Arity) // a typed formula need not mention them all
	}
	if len(x.Names) > 0 && x.Arity != len(fitted.Variables) {
		return nil, fmt.Errorf("%s tuples of length %d, and the model labels tuples of length %d",
			subject(x), x.Arity, len(m.Variables))
	}
	return &fitted, nil
}

func (m *Model) score(ctx context.Context, s *structure.Structure, examples labelled, labels []string) (Score, error) {
	v, err := m.apply(ctx, s, examples, labels)
	if err != nil {
		return Score{}, err
	}
	return m.scoreOutputs(labels, examples, v), nil
}

// scoreOutputs is newScore with the ranking or the residuals. A rule ranks only by whether it holds.
func (m *Model) scoreOutputs(labels []string, examples labelled, v outputs) Score {
	score := newScore(labels, examples, v.classes, m.Baseline)
	switch {
	case m.IsQuantity():
		mean, _ := parseQuantity(m.Baseline)
		score.Residuals = newResiduals(examples.quantities, v.points[0], mean)
	case len(labels) > 2:
	case m.Card != nil:
		score.Ranking = newRanking(examples, func(i int) float64 { return m.Card.Probabilities(v.points[0][i])[positive] })
	default:
		score.Ranking = newRanking(examples, func(i int) float64 { return float64(v.classes[i]) })
	}
	return score
}

// applyToNew is apply for tuples that have no view yet.
func (m *Model) applyToNew(ctx context.Context, s *structure.Structure, tuples labelled) (outputs, error) {
	tuples, err := m.asOfTheirTimes(s, tuples)
	if err != nil {
		return outputs{}, err
	}
	return m.apply(ctx, s, tuples, m.Labels())
}

// apply returns the index in labels of each tuple's label, and its points. The labels start
// with the model's own.
func (m *Model) apply(ctx context.Context, s *structure.Structure, tuples labelled, labels []string) (outputs, error) {
	s, err := m.Prepare(s)
	if err != nil {
		return outputs{}, err
	}
	v := outputs{classes: make([]class, len(tuples.elements)/len(m.Variables))}
	if m.Card != nil {
		if v.points, err = m.addUp(ctx, s, tuples); err != nil {
			return outputs{}, err
		}
		for i := 0; !m.IsQuantity() && i < len(v.classes); i++ {
			v.classes[i] = class(m.Card.Winner(v.pointsOf(i)...))
		}
		return v, s.Err()
	}
	for _, rule := range slices.Backward(m.Rules) {
		holds, err := tuples.view.Holds(ctx, m.question(s, rule.Formula, tuples))
		if err != nil {
			return outputs{}, err
		}
		c := class(slices.Index(labels, rule.Label))
		for i, value := range holds {
			if value {
				v.classes[i] = c
			}
		}
	}
	return v, s.Err()
}

// holds evaluates f on each tuple, through the tuple's view.
func (m *Model) holds(ctx context.Context, s *structure.Structure, f logic.Formula, tuples labelled) ([]bool, error) {
	s, err := m.Prepare(s)
	if err != nil {
		return nil, err
	}
	return tuples.view.Holds(ctx, m.question(s, f, tuples))
}

func (m *Model) question(s *structure.Structure, f logic.Formula, tuples labelled) learn.Question {
	return learn.Question{
		Structure: s, Formula: f, Variables: m.Variables, Definitions: m.unstored(),
		Tuples: tuples.elements, Options: []eval.Option{eval.WithJobs(m.jobs)},
	}
}

// PredictAll yields every element of the examples' sort with its label. Of
// pairs and longer tuples it yields only those that a rule accepts. It stops
// when yield returns false. The tuple is valid only during the call.
func (m *Model) PredictAll(
	ctx context.Context, s *structure.Structure, yield func(tuple []structure.Element, label string) bool,
) error {
	if len(m.Variables) > 1 && m.IsQuantity() {
		return errors.New("the model gives a number to every tuple; list those that it is to predict")
	}
	if len(m.Variables) > 1 {
		guarded, err := m.WithGuards()
		if err != nil {
			return err
		}
		return guarded.accepted(ctx, s, yield)
	}
	elements, labels := m.sorts()[0].Elements(s), m.Labels()
	v, err := m.applyToNew(ctx, s, labelled{elements: elements})
	for i := range v.classes {
		if err != nil || !yield(elements[i:i+1], m.labelOf(v, i, labels)) {
			break
		}
	}
	return err
}

// withSorts returns s with a unary relation for the sort of each variable, and the atoms that apply these.
func (m *Model) withSorts(s *structure.Structure) (*structure.Structure, []logic.Formula, error) {
	b := s.Extend()
	isClass := map[structure.Element]bool{}
	for _, v := range m.Variables {
		for _, class := range m.Classes[v] {
			isClass[b.Element(class)] = true
		}
	}
	var atoms []logic.Formula
	for i, v := range m.Variables {
		members := lists.Map(m.Classes[v], b.Element)
		if members == nil {
			members = slices.DeleteFunc(m.sorts()[i].Elements(s), func(e structure.Element) bool { return isClass[e] })
		}
		name := "the sort of " + string(v)
		relation := b.Relation(name, 1)
		for _, e := range members {
			relation.Add(e)
		}
		atoms = append(atoms, logic.Atom{Relation: name, Args: logic.Terms(v)})
	}
	sorted, err := b.Build()
	return sorted, atoms, err
}

// accepted lets the evaluator's planner find the tuples of each rule.
func (m *Model) accepted(
	ctx context.Context, s *structure.Structure, yield func([]structure.Element, string) bool,
) error {
	s, conditions, err := m.withSorts(s)
	if err != nil {
		return err
	}
	if s, err = m.Prepare(s); err != nil {
		return err
	}
	for _, rule := range m.Rules {
		f := logic.Conjoin(rule.Formula, logic.Conjoin(conditions...))
		query, err := eval.Compile(s, f, m.Variables, eval.WithDefinitions(m.unstored()...), eval.WithJobs(m.jobs))
		if err != nil {
			return err
		}
		more := true
		err = query.Tuples(ctx, func(tuple []structure.Element) bool {
			more = yield(tuple, rule.Label)
			return more
		})
		if err != nil || !more {
			return err
		}
		conditions = append(conditions, logic.Negate(rule.Formula))
	}
	return s.Err()
}
