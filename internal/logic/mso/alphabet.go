package mso

import (
	"context"
	"fmt"
	"slices"

	"folearn/internal/logic/abort"
	"folearn/internal/numbering"
	"folearn/internal/structure/document"
	"folearn/logic"
	"folearn/structure"
)

// maxClasses is the most combinations of labels that a formula may tell apart.
const maxClasses = 256

// Labeller evaluates f, whose one free variable is v, at some elements. It
// gives labels, such as letter(x) = "a", their meaning; see eval.Labeller.
type Labeller func(ctx context.Context, f logic.Formula, v logic.Var, elements []structure.Element) ([]bool, error)

// class is a combination of labels that occurs in the document.
type class struct {
	holds  []bool // by label
	isHead bool   // it starts one of many strings
}

// alphabet reduces a document to what a formula can see of it.
type alphabet struct {
	classes []class
	of      []byte // the class of each element
	most    int    // classes
	tooMany error
}

// classify evaluates the labels of a fragment everywhere. Those that read one attribute only are
// evaluated once for each of its values. Past so many classes it aborts with tooMany.
func classify(
	ctx context.Context, d *document.Document, labels []logic.Formula, label Labeller, most int, tooMany error,
) *alphabet {
	s := d.Structure()
	a := &alphabet{of: make([]byte, s.Size()), most: most, tooMany: tooMany}
	a.classes = []class{{holds: make([]bool, len(labels))}}
	evaluate := func(i int, elements []structure.Element) []bool {
		holds, err := label(ctx, labels[i], labelVar, elements)
		abort.If(err)
		return holds
	}
	var groups numbering.Map[*structure.Attribute, []int]
	for i, f := range labels {
		numbering.Append(&groups, soleAttribute(s, f), i)
	}
	for i, attribute := range groups.Keys.All {
		if attribute != nil {
			a.splitByValue(attribute, groups.Values[i], evaluate)
			continue
		}
		all := make([]structure.Element, s.Size())
		for e := range all {
			all[e] = structure.Element(e)
		}
		for _, member := range groups.Values[i] {
			a.splitByTest(evaluate(member, all), func(c *class) { c.holds[member] = true })
		}
	}
	if d.Strings() > 0 {
		isHead := make([]bool, s.Size())
		for i := range d.Strings() {
			isHead[d.Head(i)] = true
		}
		a.splitByTest(isHead, func(c *class) { c.isHead = true })
	}
	return a
}

// soleAttribute returns the attribute whose value decides f, if there is one and it has few values.
func soleAttribute(s *structure.Structure, f logic.Formula) *structure.Attribute {
	var sole *structure.Attribute
	isSole := true
	logic.Walk(f, func(n logic.Node) bool {
		switch n := n.(type) {
		case logic.Attr:
			attribute := s.Attribute(n.Name)
			isSame := attribute != nil && (sole == nil || sole == attribute)
			isOfPosition := len(n.Args) == 1 && n.Args[0] == logic.Term(labelVar)
			isSole = isSole && isSame && isOfPosition
			sole = attribute
			return false
		case logic.Var:
			isSole = false
		}
		return isSole
	})
	if !isSole || sole == nil || sole.Kind() != structure.Text || sole.Relation() != nil {
		return nil
	}
	return sole
}

// valueNumber numbers the values of a Text attribute from 1, and a missing value 0.
func valueNumber(attribute *structure.Attribute, e int) int {
	if code, ok := attribute.Code(structure.Element(e)); ok {
		return int(code) + 1
	}
	return 0
}

// splitByValue refines the classes by some labels that read nothing but one attribute.
func (a *alphabet) splitByValue(
	attribute *structure.Attribute, labels []int, evaluate func(label int, elements []structure.Element) []bool,
) {
	samples := firstOfEachValue(attribute, len(a.of))
	holding := make([][]uint32, len(samples))
	for _, label := range labels {
		for i, holds := range evaluate(label, samples) {
			if holds {
				holding[i] = append(holding[i], uint32(label))
			}
		}
	}
	var outcomes numbering.Lists
	outcomeOf := make([]int, attribute.Distinct()+1)
	for i, e := range samples {
		outcomeOf[valueNumber(attribute, int(e))] = int(outcomes.ID(holding[i]))
	}
	outcomeAt := func(e int) int { return outcomeOf[valueNumber(attribute, e)] }
	a.split(outcomes.Len(), outcomeAt, func(c *class, outcome int) {
		for _, label := range outcomes.At(uint32(outcome)) {
			c.holds[label] = true
		}
	})
}

// firstOfEachValue returns the first element with each value of a Text attribute, and the first with none.
func firstOfEachValue(attribute *structure.Attribute, size int) (samples []structure.Element) {
	wanted := attribute.Distinct() + min(1, size-attribute.Len())
	seen := make([]bool, attribute.Distinct()+1)
	for e := 0; e < size && len(samples) < wanted; e++ {
		if at := valueNumber(attribute, e); !seen[at] {
			seen[at] = true
			samples = append(samples, structure.Element(e))
		}
	}
	return samples
}

// splitByTest refines the classes by a test of each element, and lets record note it in the classes that pass.
func (a *alphabet) splitByTest(passes []bool, record func(*class)) {
	a.split(2, func(e int) int { return bit(passes[e]) }, func(c *class, outcome int) {
		if outcome == 1 {
			record(c)
		}
	})
}

func bit(b bool) int {
	if b {
		return 1
	}
	return 0
}

// split refines the classes by one more test, and lets record note its outcome in each new class.
func (a *alphabet) split(outcomes int, outcomeAt func(e int) int, record func(*class, int)) {
	var classes []class
	refined := make([]int16, len(a.classes)*outcomes) // the new class, plus 1
	for e, old := range a.of {
		outcome := outcomeAt(e)
		at := int(old)*outcomes + outcome
		if refined[at] == 0 {
			if len(classes) == a.most {
				abort.If(a.tooMany)
			}
			c := class{slices.Clone(a.classes[old].holds), a.classes[old].isHead}
			record(&c, outcome)
			classes = append(classes, c)
			refined[at] = int16(len(classes))
		}
		a.of[e] = byte(refined[at] - 1)
	}
	a.classes = classes
}

// machine is an automaton together with the document that it reads.
type machine struct {
	*table
	document *document.Document
	alphabet *alphabet
	fragment *fragment
}

// build compiles f, which names no element, for a document.
func build(
	ctx context.Context, d *document.Document, f logic.Formula, vars []logic.Var, label Labeller,
) (_ *machine, err error) {
	defer abort.Catch(&err)
	for _, v := range logic.FreeVars(f) {
		if !slices.Contains(vars, v) && !mentionsAsSet(f, v) {
			return nil, fmt.Errorf("the variable %s is not bound", v)
		}
	}
	fr, err := analyse(d, f)
	if err != nil {
		return nil, err
	}
	fr.formula = logic.RenameApart(fr.formula, vars...)
	tooMany := &LimitError{f, fmt.Sprintf("%d combinations of labels", maxClasses)}
	letters := classify(ctx, d, fr.labels, label, maxClasses, tooMany)
	if d.IsTree() {
		d.Shape() // so that damage to it shows now
	}
	abort.If(d.Structure().Err())
	return &machine{compile(ctx, fr, letters, vars), d, letters, fr}, nil
}
