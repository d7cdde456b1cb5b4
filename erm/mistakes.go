package erm

import (
	"fmt"
	"slices"
	"strings"

	"folearn/erm/learn"
	"folearn/internal/option"
	"folearn/internal/structure/document"
)

// keptMistakes is the most mistakes that a Result lists.
const keptMistakes = 100

// Mistake is a training example that a model gets wrong.
type Mistake struct {
	Tuple     []string `json:"tuple"`
	Line      int      `json:"line,omitempty"` // 0 if it has none, as for a drawn negative
	Label     string   `json:"label"`
	Predicted string   `json:"predicted"`
	// Why says, in a clause, why the error remains.
	Why string `json:"why,omitempty"`
	// Values are the attributes of the tuple's elements, as the learner saw them.
	Values []Value `json:"-"`
}

// Value is an attribute's name and its value at one element.
type Value struct{ Name, Value string }

// mistake describes example i, which was given a wrong class.
func (t *task) mistake(examples labelled, i int, predicted class) Mistake {
	m := Mistake{
		Tuple: names(t.structure, examples.tuple(i)), Line: examples.line(i),
		Label: t.labels[examples.classes[i]], Predicted: t.labels[predicted],
	}
	for _, e := range examples.tuple(i) {
		for _, a := range t.structure.Attributes() {
			if a.Relation() != nil {
				continue
			}
			sees := examples.view.Values(a)
			if code, ok := a.Code(e); ok && (sees == nil || sees(i, e)) {
				m.Values = append(m.Values, Value{a.Name(), a.Format(code)})
			}
		}
	}
	return m
}

// explainErrors fills in r's floor and mistakes.
func (t *task) explainErrors(r *Result, answer *learn.Hypothesis, predicted []class) {
	var wrong []int
	for i, c := range r.train.classes {
		if c != predicted[i] {
			wrong = append(wrong, i)
		}
	}
	repeats := repeatsOf(r.train, wrong)
	fp, fn := t.Cost.Weights()
	r.Floor = min(max(answer.Floor, contradictions(r.train, repeats)), len(wrong))
	r.Optimal = answer.Optimal && fp == fn || len(wrong) == r.Floor && answer.Floor <= len(wrong)
	if r.Unlisted { // what is proved of the drawn tuples says nothing of the others
		r.Floor, r.Optimal = 0, len(wrong) == 0 && slices.Max(r.train.weights) == 1
	}
	if r.Optimal {
		r.Floor = len(wrong)
	}
	twins := twinFinder{structure: t.structure, examples: r.train, budget: twinBudget}
	if document.Of(t.structure) != nil {
		twins.budget = 0 // its order, which is among no facts, tells all elements apart
	}
	if t.Partial != nil || r.train.view != nil {
		twins.budget = 0 // facts that were not fetched, or different views, may tell two examples apart
	}
	for _, i := range wrong[:min(len(wrong), keptMistakes)] {
		m := t.mistake(r.train, i, predicted[i])
		m.Why = t.whyErrorsRemain(answer)
		if r.Unlisted && r.train.classes[i] == negative {
			m.Why = "the rule covers it; as only positives are listed, it may be one that the list lacks"
		}
		same := repeats[string(appendKey(nil, r.train.tuple(i)))]
		if at := slices.IndexFunc(same, func(j int) bool { return r.train.classes[j] == predicted[i] }); at >= 0 {
			m.Why = "the same tuple is also labelled " + m.Predicted + onLine(r.train.line(same[at]))
		} else if j := twins.find(i, predicted[i]); j >= 0 {
			m.Why = fmt.Sprintf("no formula can tell it from %s, labelled %s, without naming one of them",
				strings.Join(names(t.structure, r.train.tuple(j)), ", "), m.Predicted)
		}
		r.Mistakes = append(r.Mistakes, m)
	}
}

func onLine(line int) string {
	if line == 0 {
		return ""
	}
	return fmt.Sprintf(" on line %d", line)
}

func (t *task) whyErrorsRemain(answer *learn.Hypothesis) string {
	switch {
	case !answer.Complete:
		return "the search was cut short"
	case answer.Optimal && t.Template != nil:
		return "no choice of parameters does better"
	case answer.Optimal && t.Learner != nil:
		return "no rule of its class does better"
	case answer.Optimal && t.isBySize():
		return option.Spell("no formula of that size does better; a greater {MaxSize} may")
	case answer.Optimal && t.isExact() && answer.Notes != nil:
		return "no formula within the bounds does better with the atoms that the note names"
	case answer.Optimal && t.isExact():
		return "no formula within the bounds does better"
	case t.Epsilon > 0:
		return "the search ended within epsilon of the optimum"
	}
	return "the search ended without a fix that is worth its length"
}

// repeatsOf maps the tuple of each chosen example to all examples with that tuple.
func repeatsOf(examples labelled, chosen []int) map[string][]int {
	repeats := make(map[string][]int, len(chosen))
	var key []byte
	for _, i := range chosen {
		key = appendKey(key[:0], examples.tuple(i))
		repeats[string(key)] = nil
	}
	for i := 0; len(chosen) > 0 && i < examples.len(); i++ {
		key = appendKey(key[:0], examples.tuple(i))
		if same, ok := repeats[string(key)]; ok {
			repeats[string(key)] = append(same, i)
		}
	}
	return repeats
}

// contradictions returns the errors that any model makes on repeated tuples.
func contradictions(examples labelled, repeats map[string][]int) (errors int) {
	for _, same := range repeats {
		if len(same) == 1 {
			continue
		}
		votes := map[class]int{}
		most := 0
		for _, i := range same {
			votes[examples.classes[i]]++
			most = max(most, votes[examples.classes[i]])
		}
		errors += len(same) - most
	}
	return errors
}
