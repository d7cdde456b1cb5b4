package constraint

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"folearn/querylearn/constraint/internal/acquire"
)

// Assignment gives some variables their values.
type Assignment map[string]int

// Assignment returns the values that are set, by name.
func (vs Variables) Assignment(values []int) Assignment {
	if values == nil {
		return nil
	}
	a := Assignment{}
	for v, value := range values {
		if value != Unset {
			a[vs[v].Name] = value
		}
	}
	return a
}

// Values returns an assignment as a slice that follows the variables.
func (vs Variables) Values(a Assignment) ([]int, error) {
	values, found := slices.Repeat([]int{Unset}, len(vs)), 0
	for v, variable := range vs {
		if value, ok := a[variable.Name]; ok {
			if values[v], found = value, found+1; value < variable.Low || value > variable.High {
				return nil, fmt.Errorf("%s = %d is outside %d..%d", variable.Name, value, variable.Low, variable.High)
			}
		}
	}
	if found < len(a) {
		return nil, errors.New("it assigns a variable that the problem lacks")
	}
	return values, nil
}

// Statement is an example or an answer.
type Statement struct {
	Source     string     `json:"source"` // such as "examples.csv, line 3" or "question 12"
	Assignment Assignment `json:"assignment,omitempty"`
	Family     string     `json:"family,omitempty"` // the words of a question about a family
	Yes        bool       `json:"yes"`

	text string
}

// ClashError reports that no model in the language fits the examples and answers.
type ClashError struct {
	Claim   Statement   `json:"claim"`   // it calls for a constraint
	Against []Statement `json:"against"` // these break every constraint that could serve
}

func (e *ClashError) Error() string {
	if len(e.Against) == 0 {
		return "no model in the language fits: this breaks no constraint that the language can say\n  " + e.Claim.text
	}
	const shown = 3
	lines := []string{"no model in the language fits: whatever explains this", "  " + e.Claim.text, "is broken by"}
	var more []string
	for i, s := range e.Against {
		if i < shown {
			lines = append(lines, "  "+s.text)
		} else {
			more = append(more, s.Source)
		}
	}
	if len(more) > 0 {
		lines = append(lines, "  and "+strings.Join(more, "; "))
	}
	return strings.Join(lines, "\n")
}

// evidence is answers with their sources.
type evidence struct {
	vars     Variables
	answers  []acquire.Answer
	sources  []string
	families map[int]string
}

func (ev *evidence) add(a acquire.Answer, source string) {
	ev.answers, ev.sources = append(ev.answers, a), append(ev.sources, source)
}

// gather reads examples for a problem, whose variables are given in their own order and in the bias's.
func gather(p *Problem, vars Variables, examples []*Examples) (*evidence, error) {
	ev := &evidence{vars: vars, families: map[int]string{}}
	for _, x := range examples {
		columns, err := x.columns(p.Variables)
		if err != nil {
			return nil, err
		}
		if !slices.ContainsFunc(x.Rows, func(row Example) bool { return row.Label != Test }) && len(x.Rows) > 0 {
			return nil, fmt.Errorf("%s: no example has a label", x.Path)
		}
		for i, row := range x.arranged(columns, len(vars)) {
			source := strings.TrimPrefix(x.Path+", "+cmp.Or(x.Rows[i].Place, fmt.Sprint("example ", i+1)), ", ")
			values, err := vars.Values(p.Variables.Assignment(row))
			switch label := x.Rows[i].Label; {
			case label == Test || err != nil && label == NonSolution: // the ranges explain it
			case err != nil:
				return nil, fmt.Errorf("%s: %w", source, err)
			default:
				ev.add(acquire.Answer{Values: values, Yes: label != NonSolution}, source)
			}
		}
	}
	return ev, nil
}

// explain words a clash, and passes any other error on.
func (ev *evidence) explain(err error) error {
	clash, ok := errors.AsType[*acquire.Clash](err)
	if !ok {
		return err
	}
	result := &ClashError{Claim: ev.statement(clash.Answer), Against: []Statement{}}
	for _, i := range clash.Against {
		result.Against = append(result.Against, ev.statement(i))
	}
	return result
}

func (ev *evidence) statement(i int) Statement {
	const shown = 12
	a := ev.answers[i]
	s := Statement{Source: ev.sources[i], Assignment: ev.vars.Assignment(a.Values), Family: ev.families[i], Yes: a.Yes}
	var values []string
	for v, value := range a.Values {
		if value != Unset {
			values = append(values, fmt.Sprintf("%s = %d", ev.vars[v].Name, value))
		}
	}
	if len(values) > shown {
		values = append(values[:shown], fmt.Sprintf("and %d more", len(values)-shown))
	}
	s.text = fmt.Sprintf("%s: %s to %s%s", s.Source, map[bool]string{true: "yes", false: "no"}[a.Yes], s.Family, strings.Join(values, ", "))
	return s
}

// VersionSpace is what examples say of each candidate constraint.
type VersionSpace struct {
	// Model is the most specific one that fits: it accepts only what every fitting model accepts.
	*Model
	Certain  []string `json:"certain"`   // every fitting model implies these
	Possible []string `json:"possible"`  // some fitting model does not
	RuledOut []string `json:"ruled_out"` // a solution breaks these
	// Converged says that all fitting models have the same solutions.
	Converged bool `json:"converged"`
	// Undecided counts the possible constraints that could not be tested in time, and may be certain.
	Undecided int `json:"undecided,omitempty"`
	// Doubt is an assignment on which fitting models disagree: a good one to label next.
	Doubt Assignment `json:"doubt,omitempty"`
}

// Learn computes the version space of the examples, which may be partial. If no model fits, the error is a [*ClashError].
// Proving a constraint certain is co-NP-complete: patience bounds the time for that, and 0 means ten seconds.
func Learn(ctx context.Context, p *Problem, examples []*Examples, patience time.Duration) (*VersionSpace, error) {
	b, vars, err := p.bias()
	if err != nil {
		return nil, err
	}
	ev, err := gather(p, vars, examples)
	if err != nil {
		return nil, err
	}
	patience = cmp.Or(patience, 10*time.Second)
	v, err := acquire.Passive(ctx, b, ev.answers, patience)
	if err != nil {
		return nil, ev.explain(err)
	}
	m := modelOf(b, vars, v.Network, slices.Concat(v.Certain, v.Possible))
	if err := m.dropImplied(ctx, patience/5); err != nil {
		return nil, err
	}
	return &VersionSpace{
		Model:   m,
		Certain: texts(b, v.Certain), Possible: texts(b, v.Possible), RuledOut: texts(b, v.RuledOut),
		Converged: len(v.Possible) == 0, Undecided: v.Undecided, Doubt: vars.Assignment(v.Doubt),
	}, nil
}

func modelOf(b *acquire.Bias, vars Variables, network, implied []acquire.Candidate) *Model {
	return &Model{Variables: vars, Rules: append([]string{}, b.Summarise(network, implied)...), Constraints: texts(b, network)}
}

// SoftModel is a model of weighted rules, with the examples that it takes to be wrong.
type SoftModel struct {
	*Model
	Misfits  []string `json:"misfits"`
	Rejected int      `json:"solutions_rejected"` // how many of them are labelled as solutions
}

// LearnSoft learns weighted constraints from solutions of which up to a fifth are wrong. A weight is
// the logarithm of how many times less often solutions break the constraint than random values do.
func LearnSoft(ctx context.Context, p *Problem, examples []*Examples) (*SoftModel, error) {
	b, vars, err := p.bias()
	if err != nil {
		return nil, err
	}
	ev, err := gather(p, vars, examples)
	if err != nil {
		return nil, err
	}
	weights, misfits, err := acquire.Soft(ctx, b, ev.answers)
	if err != nil {
		return nil, err
	}
	network, byWeight := slices.Sorted(maps.Keys(weights)), map[float64][]acquire.Candidate{}
	for _, c := range network {
		byWeight[weights[c]] = append(byWeight[weights[c]], c)
	}
	result := &SoftModel{Model: &Model{Variables: vars, Rules: []string{}, Constraints: texts(b, network)}, Misfits: []string{}}
	for _, weight := range slices.Backward(slices.Sorted(maps.Keys(byWeight))) {
		for _, rule := range b.Summarise(byWeight[weight], network) {
			result.Soft = append(result.Soft, SoftRule{rule, weight})
		}
	}
	for _, i := range misfits {
		if result.Misfits = append(result.Misfits, ev.sources[i]); ev.answers[i].Yes {
			result.Rejected++
		}
	}
	return result, nil
}
