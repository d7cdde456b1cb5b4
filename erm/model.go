package erm

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"folearn/erm/learn"
	"folearn/internal/erm/asof"
	"folearn/internal/erm/syntax"
	"folearn/internal/lists"
	"folearn/logic"
	"folearn/logic/export"
	"folearn/structure"
	"folearn/structure/input"
	"folearn/structure/schema"
)

// Model labels tuples: a tuple gets the label of the first rule that holds of
// it, or else the default. With two labels there is one rule. A Model is safe
// for concurrent use as long as nobody changes it.
type Model struct {
	Variables   []logic.Var        `json:"-"` // the free variables of the rules, in the order of a tuple
	Rules       []Rule             `json:"-"`
	Default     string             `json:"-"`
	Definitions []logic.Definition `json:"-"`
	// Card, if not nil, is a scorecard. The Rules follow from it, and give the same labels.
	Card *Card `json:"-"`
	// Equivalent, if not empty, says the same as the one rule in a notation for strings or trees.
	Equivalent string `json:"-"`
	// Stored are the texts of the definitions that need no evaluation, because
	// the structure at hand holds their relations. They are not saved.
	Stored []string `json:"-"`

	// Baseline is the commonest label in training, or the mean of a quantity, if that is known.
	Baseline string `json:"commonest_label,omitempty"`
	// Confusion counts how the Rules labelled the training examples, if that is known; see [Score]. The
	// probabilities of their labels are estimated from it.
	Confusion [][]int `json:"confusion,omitempty"`
	// Condition, if not empty, made the labels from the values of the target.
	Condition Condition `json:"condition,omitempty"`
	Relation  string    `json:"relation,omitempty"` // the examples' own name for the concept, if they had one
	Columns   []string  `json:"columns,omitempty"`  // the examples' own names for the variables, if they had any
	Sorts     []Sort    `json:"sorts,omitempty"`    // of each variable; nil if unknown
	// Input says how to read a structure so that the rules' names apply.
	Input input.Options `json:"input"`
	// Schema describes the tables that the structure came from, if it did.
	Schema *schema.Schema `json:"schema,omitempty"`
	// Source is the path of the structure, if Input names a table of attributes for it.
	Source string `json:"source,omitempty"`
	// Classes lists the elements that a variable ranges over, if no fact mentions any of them. In verdict(case,
	// accept), for example, the possible verdicts occur only in the examples.
	Classes map[logic.Var][]string `json:"classes,omitempty"`
	// RowTexts has the text of each look-up row that the rules name by its key.
	RowTexts []RowText `json:"row_texts,omitempty"`
	// DateColumn is the header of the examples' column of dates, if they had one.
	DateColumn string `json:"date_column,omitempty"`
	// Cutoff, if not nil, limits what each tuple sees to what was known at its time.
	// The rules say nothing of it; see [Model.WithGuards].
	Cutoff *asof.Cutoff `json:"cutoff,omitempty"`
	// Known holds the training labels, if the rules read those of other tuples.
	Known []KnownLabel `json:"known_labels,omitempty"`
	// Vocabulary lists the relations and attributes of the structure, for exports.
	Vocabulary export.Vocabulary `json:"vocabulary,omitempty"`

	jobs        int                  // the most goroutines to evaluate with; 0 means one per core
	template    logic.Formula        // that the one rule came from, or nil
	chosen      map[logic.Var]string // the elements that were found for its parameters
	invented    []string             // the definitions that a learner made
	handwritten bool                 // by a person, so that an unknown name is a mistake
}

// Rule gives a label to the tuples that satisfy a formula. The formula names
// its parameters in quotes.
type Rule struct {
	Formula logic.Formula
	Label   string
}

// KnownLabel is a relation that holds of the training tuples with one label.
type KnownLabel struct {
	Relation string   `json:"relation"`
	Names    []string `json:"names"` // the tuples, one after another
}

// NewModel returns the model that labels a tuple "true" just when it satisfies
// f. If the free variables are named x1, x2, ..., the number is the place in
// the tuple. Otherwise they are in the order of their first appearance.
func NewModel(f logic.Formula, definitions ...logic.Definition) *Model {
	vars := logic.FreeVars(f)
	if k, ok := highestNumbered(vars); ok {
		vars = learn.Variables(max(k, 1))
	}
	rules := []Rule{{f, "true"}}
	return &Model{Variables: vars, Rules: rules, Default: "false", Definitions: definitions, handwritten: true}
}

// IsHandwritten reports whether m comes from [NewModel] rather than from a learner.
func (m *Model) IsHandwritten() bool { return m.handwritten }

// highestNumbered returns the greatest i, if the variables are all of the form xi.
func highestNumbered(vars []logic.Var) (highest int, ok bool) {
	for _, v := range vars {
		i, err := strconv.Atoi(strings.TrimPrefix(string(v), "x"))
		if err != nil || i < 1 || i > structure.MaxArity || string(v) != "x"+strconv.Itoa(i) {
			return 0, false
		}
		highest = max(highest, i)
	}
	return highest, true
}

// String returns the formula, or with more than two labels one line for each rule. Of a
// quantity it returns the term.
func (m *Model) String() string {
	if m.IsQuantity() {
		return m.Card.Sums[0].Term().String()
	}
	if len(m.Rules) == 1 {
		return m.Rules[0].Formula.String()
	}
	var text strings.Builder
	for _, rule := range m.Rules {
		fmt.Fprintf(&text, "%s if %s\n", rule.Label, rule.Formula)
	}
	return text.String() + m.Default + " otherwise"
}

// Formulas returns formulas that together mention every relation and attribute that the model reads. They are
// those of the rules or, for a scorecard, one comparison for each sum.
func (m *Model) Formulas() []logic.Formula { return m.formulas() }

// formulas returns the Formulas under one node.
func (m *Model) formulas() logic.And {
	if m.Card != nil {
		return lists.Map(m.Card.Sums, func(sum CardSum) logic.Formula { return asFormula(sum.Term()) })
	}
	return lists.Map(m.Rules, func(rule Rule) logic.Formula { return rule.Formula })
}

// withBodies returns the formulas, and the bodies of some definitions, under one node.
func (m *Model) withBodies(definitions []logic.Definition) logic.And {
	all := m.formulas()
	for _, d := range definitions {
		if d.Body != nil {
			all = append(all, d.Body)
		}
	}
	return all
}

// sorts returns the sort of each variable. One that is unknown is the whole universe.
func (m *Model) sorts() []Sort {
	return append(slices.Clip(m.Sorts), make([]Sort, max(0, len(m.Variables)-len(m.Sorts)))...)
}

// Size returns the number of atoms and comparisons in all rules, and in the
// definitions that Fit has made for them. A scorecard has its own count.
func (m *Model) Size() int {
	if m.Card != nil {
		return m.Card.Size()
	}
	return logic.Size(m.withBodies(m.usedInventions()))
}

// Rank returns the greatest quantifier rank of a rule, or of such a definition.
func (m *Model) Rank() int { return logic.Rank(m.withBodies(m.usedInventions())) }

// usedInventions returns the definitions that Fit has made, and that the rules use.
func (m *Model) usedInventions() []logic.Definition {
	return lists.Filter(m.UsedDefinitions(), func(d logic.Definition) bool { return slices.Contains(m.invented, d.Name) })
}

// isRecursive reports whether one of those definitions uses itself.
func (m *Model) isRecursive() bool {
	return slices.ContainsFunc(m.usedInventions(), func(d logic.Definition) bool { return dependsOn(d, d.Name) })
}

// Parameters returns the elements that the rules name, and the definitions that Fit has made.
func (m *Model) Parameters() []string {
	_, parameters := logic.LiftParameters(m.withBodies(m.usedInventions()))
	return parameters
}

// UsedDefinitions returns the definitions on which the rules depend, in order.
func (m *Model) UsedDefinitions() []logic.Definition {
	return logic.UsedDefinitions(m.formulas(), m.Definitions)
}

// Uses reports whether the rules depend on the relation or attribute, if only through a definition.
func (m *Model) Uses(name string) bool { return slices.Contains(m.usedNames(), name) }

// usedNames returns the relations and attributes on which the rules depend.
func (m *Model) usedNames() []string {
	definitions := m.UsedDefinitions()
	all := m.withBodies(definitions)
	names := append(syntax.Relations(all), syntax.Attributes(all)...)
	for _, d := range definitions {
		if d.Body == nil {
			names = append(names, d.Closure)
		}
	}
	if m.Cutoff == nil {
		return names
	}
	if m.Cutoff.Date == "" {
		names = append(names, m.Cutoff.Column)
	}
	if guarded, err := m.guardedOnAnyDay(); err == nil { // what the guards read counts too
		names = append(names, guarded.usedNames()...)
	}
	return names
}

func (m *Model) usedKnownLabels() []KnownLabel {
	return lists.Filter(m.Known, func(known KnownLabel) bool { return m.Uses(known.Relation) })
}

// unstored returns the definitions whose relations the structure lacks.
func (m *Model) unstored() []logic.Definition {
	return lists.Filter(m.Definitions, func(d logic.Definition) bool { return !slices.Contains(m.Stored, d.String()) })
}

// Labels returns the default label and then those of the rules, from last to first.
func (m *Model) Labels() []string {
	labels := []string{m.Default}
	for _, rule := range slices.Backward(m.Rules) {
		labels = syntax.AppendNew(labels, rule.Label)
	}
	return labels
}

// Prepare returns s with what the rules need, apart from their definitions. It adds the known labels, and an
// isolated element for each parameter of a learned model that s lacks. You need it only if you evaluate the rules
// yourself.
func (m *Model) Prepare(s *structure.Structure) (*structure.Structure, error) {
	isAbsent := func(name string) bool {
		_, found := s.Lookup(name)
		return !found
	}
	var classes, absent []string
	for _, v := range m.Variables {
		classes = append(classes, lists.Filter(m.Classes[v], isAbsent)...)
	}
	if !m.handwritten {
		_, named := logic.LiftParameters(m.withBodies(m.UsedDefinitions()))
		absent = lists.Filter(named, func(name string) bool { return isAbsent(name) && !slices.Contains(classes, name) })
	}
	k := len(m.Variables)
	lacksKnown := len(m.Known) > 0 && s.Relation(m.Known[0].Relation, k) == nil
	if absent == nil && classes == nil && !lacksKnown {
		return s, nil
	}
	b := s.Extend()
	for _, name := range classes {
		b.Element(name)
	}
	for _, name := range absent {
		b.Element(name)
		b.Notef("The model names %q, which the structure does not have.", name)
	}
	for _, known := range m.Known {
		b.Relation(known.Relation, k)
		for tuple := range slices.Chunk(known.Names, k) {
			if !slices.ContainsFunc(tuple, isAbsent) {
				b.AddFact(known.Relation, tuple...)
			}
		}
	}
	return b.Build()
}

// check returns an error if m, which came from a file, is inconsistent.
func (m *Model) check() error {
	k := len(m.Variables)
	switch {
	case k == 0 || len(slices.Compact(slices.Sorted(slices.Values(m.Variables)))) != k:
		return errors.New(`"variables" must list at least one variable, and none twice`)
	case m.IsQuantity():
	case len(m.Rules) == 0 || len(m.Rules) >= MaxLabels:
		return fmt.Errorf(`it needs a "formula", or from 1 to %d "rules"`, MaxLabels-1)
	case len(m.Labels()) < 2:
		return errors.New("it has only one label")
	case m.Card != nil && len(m.Labels()) <= len(m.Rules):
		return errors.New("two sums of its scorecard have the same label")
	case m.Confusion != nil && !isSquare(m.Confusion, len(m.Labels())):
		return errors.New(`"confusion" needs a count for each two labels`)
	}
	if m.Sorts != nil && len(m.Sorts) != k {
		return fmt.Errorf("it has %d sorts for %d variables", len(m.Sorts), k)
	}
	for _, v := range logic.FreeVars(m.formulas()) {
		if !slices.Contains(m.Variables, v) {
			return fmt.Errorf("%s is neither a variable nor a parameter", v)
		}
	}
	for _, p := range slices.Concat(m.Sorts...) {
		if p.Argument < 1 || p.Argument > p.Arity {
			return fmt.Errorf("%s/%d has no argument %d", p.Relation, p.Arity, p.Argument)
		}
	}
	for _, known := range m.Known {
		if len(known.Names)%k != 0 {
			return fmt.Errorf("the names of %s do not make tuples of length %d", known.Relation, k)
		}
	}
	if m.Cutoff != nil {
		return m.Cutoff.Check(k)
	}
	return nil
}
