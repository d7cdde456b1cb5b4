package constraint

// Examples and answers with their sources, so that a clash among them can be put in words.

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"folearn/internal/lists"
	"folearn/querylearn/constraint/internal/acquire"
)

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

// evidence is the candidates of a problem, and the answers about them with their sources.
type evidence struct {
	bias     *acquire.Bias
	vars     Variables // array by array and row by row, as the bias numbers them
	answers  []acquire.Answer
	sources  []string
	families map[int]string // the words of each question about a family, by the number of its answer
}

func (ev *evidence) add(a acquire.Answer, source string) {
	ev.answers, ev.sources = append(ev.answers, a), append(ev.sources, source)
}

// gather lists the candidates of a problem, and takes the examples as answers.
func gather(p *Problem, examples []*Examples) (ev *evidence, err error) {
	if err := p.Variables.validate(); err != nil {
		return nil, err
	}
	language := p.Language
	if len(language) == 0 {
		language = []string{"a = b", "a != b", "a < b", "a > b", "a <= b", "a >= b"}
	}
	vars := Variables(lists.Map(p.Variables.layout().Order(), func(v int) Variable { return p.Variables[v] }))
	ev = &evidence{vars: vars, families: map[int]string{}}
	if ev.bias, err = acquire.NewBias(vars.layout(), vars.ranges(), language); err != nil {
		return nil, err
	}
	for _, x := range examples {
		columns, err := x.columns(p.Variables)
		if err != nil {
			return nil, err
		}
		if len(x.Rows) > 0 && x.onlyTests() {
			return nil, fmt.Errorf("%s: no example has a label", x.Path)
		}
		for i, row := range x.arranged(columns, len(vars)) {
			source := strings.TrimPrefix(x.Path+", "+cmp.Or(x.Rows[i].Place, fmt.Sprint("example ", i+1)), ", ")
			values, err := vars.Values(p.Variables.Assignment(row))
			switch label := x.Rows[i].Label; {
			case label == Test:
			case err == nil:
				ev.add(acquire.Answer{Values: values, Yes: label != NonSolution}, source)
			case label != NonSolution: // a non-solution outside the ranges needs no constraint
				return nil, fmt.Errorf("%s: %w", source, err)
			}
		}
	}
	return ev, nil
}

// texts never returns nil, so that JSON shows a list.
func (ev *evidence) texts(candidates []acquire.Candidate) []string {
	return append([]string{}, lists.Map(candidates, ev.bias.Text)...)
}

// model writes a network as few rules, which may also cover the implied candidates.
func (ev *evidence) model(network, implied []acquire.Candidate) *Model {
	rules := append([]string{}, ev.bias.Summarise(network, implied)...)
	return &Model{Variables: ev.vars, Rules: rules, Constraints: ev.texts(network)}
}

// explain turns a clash into a [*ClashError], and passes any other error on.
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
	answer := "no"
	if a.Yes {
		answer = "yes"
	}
	s.text = fmt.Sprintf("%s: %s to %s%s", s.Source, answer, s.Family, strings.Join(values, ", "))
	return s
}
