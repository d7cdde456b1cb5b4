package erm

import (
	"folearn/internal/erm/syntax"
	"folearn/internal/option"
	"folearn/logic"
	"folearn/structure"
)

// examplesPerValue is how often a column's values must repeat, on average,
// before it means anything that they agree with the labels.
const examplesPerValue = 8

// noteDecisiveColumn warns of a column that gives the label away, as one that
// was filled in after the fact does.
func (t *task) noteDecisiveColumn(r *Result) {
	if r.train.arity != 1 || t.Input.Target == "" || r.train.len() < 2*examplesPerValue {
		return
	}
	decisive := ""
	if r.Train.Errors() == 0 {
		decisive = onlyAttribute(r.Model.formulas())
	}
	for _, a := range elementAttributes(t.structure) {
		if decisive == "" && decides(a, r.train) {
			decisive = a.Name()
		}
	}
	if decisive != "" {
		t.notef(option.Spell("The column %s decides the label alone. If it is only known once the label is, "+
			"hide it with {Ignore %s}."), decisive, decisive)
	}
}

// onlyAttribute returns the attribute that f reads, if it reads nothing else.
func onlyAttribute(f logic.Formula) string {
	read := syntax.Attributes(f)
	if len(read) != 1 || logic.Rank(f) > 0 || logic.Contains[logic.Atom](f) {
		return ""
	}
	return read[0]
}

// decides reports whether examples with one value of a always have one label.
func decides(a *structure.Attribute, examples labelled) bool {
	classOfValue := map[int64]class{}
	varies := false
	for i, c := range examples.classes {
		value := orNoValue(a.Code(examples.elements[i]))
		earlier, seen := classOfValue[value]
		hasTooManyValues := len(classOfValue)*examplesPerValue > examples.len()
		if seen && earlier != c || hasTooManyValues {
			return false
		}
		classOfValue[value], varies = c, varies || c != examples.classes[0]
	}
	return varies
}
