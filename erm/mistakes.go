package erm

import (
	"fmt"
	"slices"
	"strings"

	"folearn/erm/learn"
	"folearn/internal/lists"
	"folearn/internal/option"
	"folearn/internal/structure/document"
)

// keptMistakes is the most mistakes that a Result lists.
const keptMistakes = 100

func firstMistakes[T any](mistakes []T) []T { return mistakes[:min(len(mistakes), keptMistakes)] }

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
		Tuple: lists.Map(examples.tuple(i), t.structure.Name), Line: examples.line(i),
		Label: t.labels[examples.classes[i]], Predicted: t.labels[predicted],
	}
	for _, e := range examples.tuple(i) {
		for _, a := range elementAttributes(t.structure) {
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
	wrong := r.train.misclassified(predicted)
	repeats := repeatsOf(r.train, wrong)
	r.setFloor(answer, len(wrong), contradictions(r.train, repeats))
	twins := twinFinder{structure: t.structure, examples: r.train}
	// The order of a document, facts that were not fetched, and different views may all tell two examples apart.
	if document.Of(t.structure) == nil && t.Partial == nil && r.train.view == nil {
		twins.budget = twinBudget
	}
	for _, i := range firstMistakes(wrong) {
		m := t.mistake(r.train, i, predicted[i])
		m.Why = t.whyErrorsRemain(answer)
		if r.Unlisted && r.train.classes[i] == negative {
			m.Why = "the rule covers it; as only positives are listed, it may be one that the list lacks"
		}
		same := repeats[r.train.identity(i)]
		if at := slices.IndexFunc(same, func(j int) bool { return r.train.classes[j] == predicted[i] }); at >= 0 {
			m.Why = "the same tuple is also labelled " + m.Predicted + onLine(r.train.line(same[at]))
		} else if j := twins.find(i, predicted[i]); j >= 0 {
			m.Why = fmt.Sprintf("no formula can tell it from %s, labelled %s, without naming one of them",
				strings.Join(lists.Map(r.train.tuple(j), t.structure.Name), ", "), m.Predicted)
		}
		r.Mistakes = append(r.Mistakes, m)
	}
}

// setFloor says what is proved about the model's errors, of which any model must make the unavoidable ones.
func (r *Result) setFloor(answer *learn.Hypothesis, errors, unavoidable int) {
	fp, fn := r.task.Cost.Weights()
	r.Floor = min(max(answer.Floor, unavoidable), errors)
	meetsFloor := errors == r.Floor && answer.Floor <= errors
	r.Optimal = meetsFloor || answer.Optimal && fp == fn
	if r.Unlisted { // what is proved of the drawn tuples says nothing of the others
		r.Floor, r.Optimal = 0, errors == 0 && slices.Max(r.train.weights) == 1
	}
	if r.Optimal {
		r.Floor = errors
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

// identity is equal for examples that no formula can tell apart: one tuple at one time.
type identity struct {
	tuple string
	date  int64
}

func (l labelled) identity(i int) identity {
	if l.dates == nil {
		return identity{tuple: learn.Key(l.tuple(i))}
	}
	return identity{learn.Key(l.tuple(i)), l.dates[i]}
}

// repeatsOf maps the identity of each chosen example to all examples that have it.
func repeatsOf(examples labelled, chosen []int) map[identity][]int {
	repeats := make(map[identity][]int, len(chosen))
	for _, i := range chosen {
		repeats[examples.identity(i)] = nil
	}
	for i := 0; len(chosen) > 0 && i < examples.len(); i++ {
		key := examples.identity(i)
		if same, ok := repeats[key]; ok {
			repeats[key] = append(same, i)
		}
	}
	return repeats
}

// contradictions returns the errors that any model makes on repeated tuples.
func contradictions(examples labelled, repeats map[identity][]int) (errors int) {
	for _, same := range repeats {
		var votes [MaxLabels]int
		most := 0
		for _, i := range same {
			votes[examples.classes[i]]++
			most = max(most, votes[examples.classes[i]])
		}
		errors += len(same) - most
	}
	return errors
}
