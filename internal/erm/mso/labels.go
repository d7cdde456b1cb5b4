package mso

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"folearn/internal/logic/forms"
	"folearn/internal/structure/document"
	"folearn/logic"
	"folearn/structure"
)

// label is a test of one element's own attributes and unary relations.
type label struct {
	property
	bits      float64
	weight    float64              // of the elements near the examples that have it
	attribute *structure.Attribute // nil for a relation
	relation  *structure.Relation
	op        logic.Op
	code      int64
}

func (l *label) holds(e int) bool {
	if l.attribute == nil {
		return l.relation == nil || l.relation.At(0, structure.Element(e)).Len() > 0
	}
	code, ok := l.attribute.Code(structure.Element(e))
	return ok && l.op.Holds(cmp.Compare(code, l.code))
}

func anyLabel() *label { return &label{property: property{formula: anything, xpath: "self::*"}} }

// isName reports whether l tests a tag or a key.
func (l *label) isName() bool {
	isEquation := l.attribute != nil && l.op == logic.Eq
	return isEquation && (l.attribute.Name() == document.Tag || l.attribute.Name() == document.Key)
}

const maxThresholds = 32 // of one attribute

// labelsAt returns the tests that matter most at some elements, each of which has a weight.
func (t *task) labelsAt(weights map[int]float64, most int) []*label {
	var labels []*label
	attributes := t.structure.Attributes()
	elements := slices.Sorted(maps.Keys(weights))
	for _, a := range attributes {
		if a.Relation() != nil || a.Name() == document.Letter && !t.document.IsTree() {
			continue
		}
		byCode, total := map[int64]float64{}, 0.0
		for _, e := range elements {
			if code, ok := a.Code(structure.Element(e)); ok {
				byCode[code] += weights[e]
				total += weights[e]
			}
		}
		add := func(op logic.Op, code int64, options int, weight float64) {
			l := t.comparison(a, op, code)
			l.bits, l.weight = choice(len(attributes))+choice(options), weight
			if l.isName() {
				l.bits, l.weight = 1+choice(options), 16*weight
			}
			labels = append(labels, l)
		}
		codes := slices.Sorted(maps.Keys(byCode))
		for i, code := range codes {
			if a.Kind() == structure.Text || len(codes) <= maxThresholds {
				add(logic.Eq, code, a.Distinct(), byCode[code])
			}
			if a.Kind() != structure.Text && i > 0 && i%(len(codes)/maxThresholds+1) == 0 {
				add(logic.Ge, code, 2*min(len(codes), maxThresholds), total/maxThresholds)
			}
		}
		if least, _ := a.Range(); total > 0 && a.Len() < t.structure.Size() && t.document.IsTree() {
			add(logic.Ge, least, 2, total)
		}
	}
	slices.SortStableFunc(labels, func(a, b *label) int { return cmp.Compare(b.weight, a.weight) })
	return append(t.relationLabels(), labels[:min(len(labels), most)]...)
}

func (t *task) relationLabels() (labels []*label) {
	for _, r := range t.structure.Relations() {
		if r.Arity() == 1 && t.problem.View.Facts(r) == nil {
			l := &label{relation: r, bits: choice(len(t.structure.Relations()))}
			l.formula = func(x logic.Var, _ *names) logic.Formula { return logic.Atom{Relation: r.Name(), Args: logic.Terms(x)} }
			labels = append(labels, l)
		}
	}
	return labels
}

// comparison makes a label. That a value is at least the least one says that there is a value.
func (t *task) comparison(a *structure.Attribute, op logic.Op, code int64) *label {
	l := &label{attribute: a, op: op, code: code}
	l.formula = func(x logic.Var, _ *names) logic.Formula { return forms.Has(a.Name(), x, op, forms.Value(a, code)) }
	least, _ := a.Range()
	isPresence := op == logic.Ge && code == least
	if isPresence {
		l.formula = func(x logic.Var, _ *names) logic.Formula {
			return forms.Has(a.Name(), x, logic.Eq, logic.Attr{Name: a.Name(), Args: logic.Terms(x)})
		}
	}
	l.xpath = t.xpathOf(l, isPresence)
	return l
}

// xpathOf returns a comparison as an XPath predicate, if it can be one. Keys of JSON stand as tags.
func (t *task) xpathOf(l *label, isPresence bool) string {
	name, text := l.attribute.Name(), l.attribute.Format(l.code)
	if t.document.Kind() == document.JSON && l.isName() && logic.QuoteName(text) == text {
		return "self::" + text
	}
	if t.document.Kind() != document.XML || strings.Contains(text, `"`) || strings.Contains(name, ":") {
		return ""
	}
	test := `="` + text + `"`
	switch {
	case isPresence:
		test = ""
	case l.attribute.Kind() == structure.Number:
		test = l.op.String() + text
	}
	switch {
	case name == document.Tag && t.structure.Attribute(document.Namespace) == nil:
		return "self::" + text
	case name == document.Tag:
		return "local-name()" + test
	case name == document.Namespace:
		return "namespace-uri()" + test
	case name != document.Text:
		return "@" + strings.TrimPrefix(name, "@") + test
	case isPresence:
		return "text()[normalize-space()]"
	case t.mixed[l.code]: // XPath has no name for all of an element's own text
		return ""
	}
	return "not(*) and normalize-space()" + test
}

// offerOwnLabels offers what the examples themselves show.
func (t *task) offerOwnLabels() {
	const most = 4096
	weights := map[int]float64{}
	for _, e := range t.elements {
		weights[e]++
	}
	for _, l := range t.labelsAt(weights, most) {
		t.pool.offer(1+l.bits, func(i int) bool { return l.holds(t.elements[i]) }, func() property { return l.property })
	}
}

// offerNamed offers to be at or after one named element, or at or below it.
func (t *task) offerNamed(candidates []int) {
	for _, e := range candidates {
		named := structure.Element(e)
		t.pool.offer(8+choice(len(candidates)), func(i int) bool {
			return t.elements[i] == e || t.document.Before(named, structure.Element(t.elements[i]))
		}, func() property {
			return property{parameter: t.structure.Name(named), formula: func(x logic.Var, _ *names) logic.Formula {
				return logic.Compare{Op: logic.Le, Left: logic.Text(t.structure.Name(named)), Right: x}
			}}
		})
	}
}
