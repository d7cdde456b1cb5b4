package workbench

import (
	"context"
	"errors"
	"slices"

	"folearn/erm"
	"folearn/erm/learn"
	"folearn/logic"
	"folearn/logic/eval"
	"folearn/logic/explain"
	"folearn/structure"
)

const (
	// mostTuples is the longest extension that is listed. It holds any set of vertices.
	mostTuples = 2000
	// mostVariables bounds the free variables of a typed formula.
	mostVariables = 4
	// longestEnglish is the most atoms that are put into words.
	longestEnglish = 20
	// formulaWidth is how many characters fit on a line of the panel.
	formulaWidth = 34
)

// written is a model as text.
type written struct {
	Formula     string   `json:"formula"`
	Definitions []string `json:"definitions"`
}

func writtenOf(m *erm.Model) written {
	w := written{logic.Pretty(m.Rules[0].Formula, formulaWidth), []string{}}
	for _, d := range m.UsedDefinitions() {
		w.Definitions = append(w.Definitions, d.String())
	}
	return w
}

// inWords returns a sentence for the model's formula, or "" if the formula is easier to read.
func inWords(m *erm.Model) string {
	if m.Size() > longestEnglish {
		return ""
	}
	return "In words: " + m.InEnglish(m.Rules[0].Formula) + "."
}

// selection is a formula and what it selects.
type selection struct {
	written
	English    string      `json:"english"`
	Variables  []logic.Var `json:"variables"`
	Rank       int         `json:"rank"`
	Parameters []string    `json:"parameters"`
	Count      int64       `json:"count"`
	Tuples     [][]string  `json:"tuples"`
}

func selectWith(ctx context.Context, s *structure.Structure, m *erm.Model) (selection, *eval.Query, error) {
	f := m.Rules[0].Formula
	found := selection{
		written: writtenOf(m), English: inWords(m), Variables: m.Variables, Rank: m.Rank(),
		Parameters: append([]string{}, m.Parameters()...), Tuples: [][]string{},
	}
	q, err := eval.Compile(s, f, m.Variables, eval.WithDefinitions(m.Definitions...))
	if err != nil {
		return found, nil, err
	}
	if found.Count, err = q.Count(ctx); err != nil {
		return found, nil, err
	}
	err = q.Tuples(ctx, func(tuple []structure.Element) bool {
		found.Tuples = append(found.Tuples, namesOf(s, tuple))
		return len(found.Tuples) < mostTuples
	})
	return found, q, err
}

type evalQuestion struct {
	Graph graph
	written
	// Arity, if not 0, makes the variables x1, x2, ..., as they are in a learned formula.
	Arity int
	// Tuple holds the vertices that were clicked for the variables.
	Tuple []string
}

type evalAnswer struct {
	selection
	// Last are the values of the last variable that satisfy the formula, once Tuple gives all others.
	Last []string `json:"last"`
	// Holds and Why are there once Tuple is whole.
	Holds bool     `json:"holds"`
	Why   string   `json:"why"`
	Notes []string `json:"notes"`
}

func (q evalQuestion) model() (*erm.Model, error) {
	f, err := logic.Parse(q.Formula)
	if err != nil {
		return nil, err
	}
	definitions := make([]logic.Definition, len(q.Definitions))
	for i, text := range q.Definitions {
		if definitions[i], err = logic.ParseDefinition(text); err != nil {
			return nil, err
		}
	}
	m := erm.NewModel(f, definitions...)
	switch {
	case max(q.Arity, len(m.Variables)) > mostVariables:
		return nil, errors.New("the page shows formulas with at most 4 free variables")
	case q.Arity > 0:
		m.Variables = learn.Variables(q.Arity)
	case len(logic.FreeVars(f)) == 0:
		m.Variables = []logic.Var{} // a sentence, where a model would take an element
	}
	return m, nil
}

func evalFormula(ctx context.Context, q evalQuestion) (*evalAnswer, error) {
	s, err := q.Graph.build()
	if err != nil {
		return nil, err
	}
	m, err := q.model()
	if err != nil {
		return nil, err
	}
	k := len(m.Variables)
	tuple, err := elementsOf(s.Lookup, q.Tuple[:min(len(q.Tuple), k)])
	if err != nil {
		return nil, err
	}
	found, query, err := selectWith(ctx, s, m)
	if err != nil {
		return nil, err
	}
	a := &evalAnswer{selection: found, Notes: explain.Unquoted(s, m.Variables)}
	if k > 0 && len(tuple) >= k-1 {
		if a.Last, err = completions(ctx, s, query, tuple[:k-1]); err != nil {
			return nil, err
		}
	}
	if len(tuple) < k {
		return a, nil
	}
	options := explain.Options{Definitions: m.Definitions}
	reason, err := explain.Why(ctx, s, m.Rules[0].Formula, m.Variables, tuple, options)
	if err != nil {
		return nil, err
	}
	a.Holds, a.Why = reason.Holds, reason.String()
	return a, nil
}

// completions returns the vertices that make a selected tuple of start.
func completions(
	ctx context.Context, s *structure.Structure, q *eval.Query, start []structure.Element,
) (names []string, err error) {
	for e := range structure.Element(s.Size()) {
		holds, err := q.Holds(ctx, append(slices.Clip(start), e))
		if err != nil {
			return nil, err
		}
		if holds {
			names = append(names, s.Name(e))
		}
	}
	return names, nil
}
