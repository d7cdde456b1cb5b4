package logic

import (
	"fmt"
	"slices"
)

// Fragment names a logic.
type Fragment string

// The fragments. FO lies in all the others, FOC1 in FOCN and in FOWA1, and FOWA1 in FOWA.
const (
	// FO is first-order logic. A test of one attribute against a constant is a relation.
	FO Fragment = "FO"
	// FOC1 adds counts, in numerical tests that have at most one free variable.
	FOC1 Fragment = "FOC1"
	// FOCN allows any tests on counts, and number variables.
	FOCN Fragment = "FOCN"
	// FOWA1 adds weights and their sums, in tests that have at most one free variable.
	FOWA1 Fragment = "FOWA1"
	// FOWA allows any tests on weights and sums.
	FOWA Fragment = "FOWA"
	// MSO has quantifiers over sets.
	MSO Fragment = "MSO"
	// LFP has recursive definitions, which mean their least fixed points.
	LFP Fragment = "LFP"
)

// Bound says what is proved about learning formulas of the fragment, of fixed
// rank and with a fixed number of parameters.
func (f Fragment) Bound() string {
	switch f {
	case FO:
		return "Learnable in sublinear time on structures of polylogarithmic degree (Grohe and Ritzert, 2017), " +
			"and fixed-parameter tractable on nowhere dense classes (van Bergerem, Grohe and Ritzert, 2022)."
	case FOC1:
		return "Learnable in sublinear time on structures of small degree after a quasilinear precomputation, " +
			"as a part of FOWA1 (van Bergerem and Schweikardt, 2021), " +
			"and without it at degree (log log n)^c, as a part of FOCN (van Bergerem, 2023)."
	case FOCN:
		return "Learnable in sublinear time on structures of degree at most (log log n)^c (van Bergerem, 2023)."
	case FOWA1:
		return "Learnable in sublinear time on weighted structures of small degree, " +
			"after a quasilinear precomputation (van Bergerem and Schweikardt, 2021)."
	case MSO:
		return "With one free variable, and no counts or weights, learnable in sublinear time on strings " +
			"(Grohe, Löding and Ritzert, 2017) and trees (Grienenberger and Ritzert, 2019), " +
			"after these are indexed."
	}
	return "None of the sublinear bounds applies. Evaluation takes polynomial time."
}

// Finding is a part of a formula that takes it beyond FO.
type Finding struct {
	Part     Node
	Fragment Fragment // the least that allows this part's outermost construct
	Why      string   // completes "the part ..."
}

// Classify returns the least fragment that contains f and the definitions as
// they are written, and the parts that take them beyond FO. A closure counts as
// a relation of the structure. Named elements count as parameters, not as free variables.
func Classify(f Formula, definitions ...Definition) (Fragment, []Finding) {
	var findings []Finding
	formulas, scope := And{f}, NewScope(definitions, nil)
	for i, d := range definitions {
		if d.Body != nil {
			formulas = append(formulas, d.Body)
		}
		if len(scope.Cycle(i)) > 0 {
			findings = append(findings, Finding{d.Head(), LFP, "is defined by recursion"})
		}
	}
	for n := range All[Node](formulas) {
		if fragment, why := classifyNode(n); fragment != FO {
			findings = append(findings, Finding{n, fragment, why})
		}
	}
	needs := func(fragment Fragment) bool {
		return slices.ContainsFunc(findings, func(found Finding) bool { return found.Fragment == fragment })
	}
	joinsFOCNAndFOWA1 := needs(FOCN) && needs(FOWA1) // only FOWA holds both
	for _, fragment := range []Fragment{LFP, MSO, FOWA, FOWA1, FOCN, FOC1} {
		if needs(fragment) || fragment == FOWA && joinsFOCNAndFOWA1 {
			return fragment, findings
		}
	}
	return FO, nil
}

func classifyNode(n Node) (Fragment, string) {
	if vars, _ := Binding(n); slices.ContainsFunc(vars, Var.IsNumber) {
		return FOCN, "binds a number variable"
	}
	switch n := n.(type) {
	case ExistsSet, ForallSet:
		return MSO, "quantifies over sets"
	case Threshold:
		return FOC1, "counts up to a constant, which FO can do only at a higher rank"
	case Compare:
		switch c := n.LiteralLast(); {
		case IsLiteral(c.Right) && isOneValue(c.Left):
			return FO, ""
		case IsLiteral(c.Right) && Is[Count](c.Left):
			return classifyNode(Threshold{})
		}
		return classifyTest(n)
	case Missing:
		if !isOneValue(n.Term) {
			return classifyTest(n)
		}
	case Atom:
		return classifyTest(n)
	}
	return FO, ""
}

// isOneValue reports whether t is an attribute, or a part of a date that is one.
func isOneValue(t Term) bool {
	if part, ok := t.(DatePart); ok {
		t = part.Date
	}
	return Is[Attr](t)
}

// classifyTest looks at the terms of a comparison or predicate, but not into the formulas in them.
func classifyTest(test Formula) (Fragment, string) {
	var hasCount, hasWeight bool
	for _, side := range Children(test) {
		Walk(side, func(n Node) bool {
			switch n.(type) {
			case Count:
				hasCount = true
			case Attr, Sum, Aggregate, DatePart:
				hasWeight = true
			case Var, Text, Number, Arith: // as below
			}
			return Is[Arith](n)
		})
	}
	if !hasCount && !hasWeight {
		return FO, ""
	}
	what, narrow, wide := "counts", FOC1, FOCN
	if hasWeight {
		what, narrow, wide = "weights", FOWA1, FOWA
	}
	free := FreeVars(test)
	switch len(free) {
	case 0:
		return narrow, fmt.Sprintf("tests %s and has no free variable", what)
	case 1:
		return narrow, fmt.Sprintf("tests %s and has one free variable, %s", what, free[0])
	}
	return wide, fmt.Sprintf("tests %s and has %d free variables (%s), where %s allows one",
		what, len(free), varList(free), narrow)
}
