package mso

import (
	"context"
	"fmt"
	"slices"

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
}

// classify evaluates the labels of a fragment everywhere. Those that read one
// attribute only are evaluated once for each of its values.
func classify(ctx context.Context, fr *fragment, label Labeller) (*alphabet, error) {
	s := fr.document.Structure()
	a := &alphabet{classes: []class{{holds: make([]bool, len(fr.labels))}}, of: make([]byte, s.Size())}
	var attributes numbering[*structure.Attribute]
	var groups [][]int
	for i, f := range fr.labels {
		group := attributes.id(soleAttribute(s, f))
		if group == len(groups) {
			groups = append(groups, nil)
		}
		groups[group] = append(groups[group], i)
	}
	var err error
	for i, group := range groups {
		if attribute := attributes.values[i]; attribute != nil && err == nil {
			err = a.splitByValue(ctx, fr, label, attribute, group)
			continue
		}
		for _, member := range group {
			if err == nil {
				err = a.splitByLabel(ctx, fr, label, member)
			}
		}
	}
	if err == nil && fr.document.Strings() > 0 {
		err = a.splitHeads(fr)
	}
	return a, err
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

// slot numbers the values of a Text attribute from 1, and a missing value 0.
func slot(attribute *structure.Attribute, e int) int {
	if code, ok := attribute.Code(structure.Element(e)); ok {
		return int(code) + 1
	}
	return 0
}

func (a *alphabet) splitByValue(
	ctx context.Context, fr *fragment, label Labeller, attribute *structure.Attribute, group []int,
) error {
	wanted := attribute.Distinct() + min(1, len(a.of)-attribute.Len())
	var samples []structure.Element
	seen := make([]bool, attribute.Distinct()+1)
	for e := 0; e < len(a.of) && len(samples) < wanted; e++ {
		if at := slot(attribute, e); !seen[at] {
			seen[at], samples = true, append(samples, structure.Element(e))
		}
	}
	truths := make([][]uint32, len(samples))
	for _, member := range group {
		holds, err := label(ctx, fr.labels[member], labelVar, samples)
		if err != nil {
			return err
		}
		for i := range samples {
			if holds[i] {
				truths[i] = append(truths[i], uint32(member))
			}
		}
	}
	var outcomes listNumbering
	outcomeOf := make([]int, len(seen))
	for i, e := range samples {
		outcomeOf[slot(attribute, int(e))] = int(outcomes.id(truths[i]))
	}
	return a.split(fr, len(outcomes.lists), func(e int) int {
		return outcomeOf[slot(attribute, e)]
	}, func(c *class, outcome int) {
		for _, member := range outcomes.lists[outcome] {
			c.holds[member] = true
		}
	})
}

func (a *alphabet) splitByLabel(ctx context.Context, fr *fragment, label Labeller, member int) error {
	all := make([]structure.Element, len(a.of))
	for e := range all {
		all[e] = structure.Element(e)
	}
	holds, err := label(ctx, fr.labels[member], labelVar, all)
	if err != nil {
		return err
	}
	return a.split(fr, 2, func(e int) int { return bit(holds[e]) }, func(c *class, outcome int) {
		c.holds[member] = outcome == 1
	})
}

func (a *alphabet) splitHeads(fr *fragment) error {
	isHead := make([]bool, len(a.of))
	for i := range fr.document.Strings() {
		isHead[fr.document.Head(i)] = true
	}
	return a.split(fr, 2, func(e int) int { return bit(isHead[e]) }, func(c *class, outcome int) {
		c.isHead = outcome == 1
	})
}

func bit(b bool) int {
	if b {
		return 1
	}
	return 0
}

// split refines the classes by one more test, and lets record note its outcome in each new class.
func (a *alphabet) split(fr *fragment, outcomes int, outcomeAt func(e int) int, record func(*class, int)) error {
	var classes []class
	refined := make([]int16, len(a.classes)*outcomes) // the new class, plus 1
	for e, old := range a.of {
		outcome := outcomeAt(e)
		at := int(old)*outcomes + outcome
		if refined[at] == 0 {
			if len(classes) == maxClasses {
				return &LimitError{fr.restore(fr.formula), fmt.Sprintf("%d combinations of labels", maxClasses)}
			}
			c := class{slices.Clone(a.classes[old].holds), a.classes[old].isHead}
			record(&c, outcome)
			classes = append(classes, c)
			refined[at] = int16(len(classes))
		}
		a.of[e] = byte(refined[at] - 1)
	}
	a.classes = classes
	return nil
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
) (*machine, error) {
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
	letters, err := classify(ctx, fr, label)
	if err != nil {
		return nil, err
	}
	if fr.document.IsTree() {
		fr.document.Shape() // so that damage to it shows now
	}
	if err := d.Structure().Err(); err != nil {
		return nil, err
	}
	t, err := compile(ctx, fr, letters, vars)
	if err != nil {
		return nil, err
	}
	return &machine{t, d, letters, fr}, nil
}
