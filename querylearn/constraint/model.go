package constraint

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"folearn/internal/files"
	"folearn/querylearn/constraint/internal/expr"
	"folearn/querylearn/constraint/internal/shape"
)

// format is the version of saved models and dialogues.
const format = 1

func checkFormat(version int) error {
	if version > format {
		return fmt.Errorf("it has format %d, from a newer release of folearn; this one reads up to format %d", version, format)
	}
	return nil
}

// Model is variables with rules on them. Its size may depend on parameters.
type Model struct {
	// Definitions are made in order: the parameter "n = 9", the derived "b = sqrt(n)",
	// or a list of variables, "x = [red, green, blue]".
	Definitions []string `json:"definitions,omitempty"`
	// Arrays declare variables whose number or range may depend on parameters: "g[1..n,1..n] in 1..n".
	Arrays    []string   `json:"arrays,omitempty"`
	Variables Variables  `json:"variables,omitempty"`
	Rules     []string   `json:"rules"`
	Soft      []SoftRule `json:"soft,omitempty"`
	// Constraints holds the rules' ground constraints, where a learner knows them.
	// Any that no rule covers hold as well.
	Constraints []string `json:"constraints,omitzero"`
}

// SoftRule may be broken at a cost: its weight, for each pass of its outermost loop.
type SoftRule struct {
	Rule   string  `json:"rule"`
	Weight float64 `json:"weight"`
}

// WriteJSON writes the model with the version of its format.
func (m *Model) WriteJSON(w io.Writer) error {
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	return encoder.Encode(savedModel{format, m})
}

type savedModel struct {
	Format int `json:"format"`
	*Model
}

// ReadModel reads a model as [Model.WriteJSON] or [Model.String] writes it, or a JSON list of rules.
func ReadModel(path string) (*Model, error) {
	data, err := files.ReadAll(path)
	if err != nil {
		return nil, err
	}
	m, err := ParseModel(data)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", files.Name(path), err)
	}
	return m, nil
}

// ParseModel is like [ReadModel] for the contents of a file.
func ParseModel(data []byte) (*Model, error) {
	m := &Model{}
	switch start := bytes.TrimSpace(data); {
	case bytes.HasPrefix(start, []byte("[")):
		return m, decode(data, &m.Rules)
	case bytes.HasPrefix(start, []byte("{")):
		saved := savedModel{Model: m}
		err := decode(data, &saved)
		if err == nil && m.Rules == nil && m.Soft == nil && m.Constraints == nil {
			err = fmt.Errorf(`not a constraint model: it has neither "rules" nor "constraints"`)
		}
		return m, cmp.Or(checkFormat(saved.Format), err)
	}
	for i, line := range strings.Split(string(data), "\n") {
		if err := m.parseLine(strings.TrimSpace(line)); err != nil {
			return nil, fmt.Errorf("line %d: %w", i+1, err)
		}
	}
	return m, nil
}

func (m *Model) parseLine(line string) (err error) {
	keyword, rest, _ := strings.Cut(line, " ")
	if first, _ := expr.Parse(line); first != nil {
		keyword = "" // a rule about a variable with a keyword's name
	}
	switch {
	case line == "" || line[0] == '#':
	case keyword == "let":
		m.Definitions = append(m.Definitions, rest)
		_, _, err = parseDefinition(rest)
	case keyword == "var":
		m.Arrays = append(m.Arrays, rest)
		_, err = parseDeclaration(rest)
	case keyword == "weight":
		number, rule, _ := strings.Cut(rest, ":")
		weight, bad := strconv.ParseFloat(strings.TrimSpace(number), 64)
		if bad != nil {
			return fmt.Errorf("a soft rule is written as in: weight 2.5: x != y")
		}
		m.Soft = append(m.Soft, SoftRule{strings.TrimSpace(rule), weight})
		_, err = expr.Parse(rule)
	default:
		m.Rules = append(m.Rules, line)
		_, err = expr.Parse(line)
	}
	return err
}

// String returns the model as text, which [ParseModel] reads back.
func (m *Model) String() string {
	var lines []string
	for _, d := range m.Definitions {
		lines = append(lines, "let "+d)
	}
	for _, d := range append(slices.Clip(m.Arrays), m.Variables.declarations()...) {
		lines = append(lines, "var "+d)
	}
	lines = append(append(lines, m.Rules...), m.uncovered()...)
	for _, s := range m.Soft {
		lines = append(lines, fmt.Sprintf("weight %v: %s", s.Weight, s.Rule))
	}
	return strings.Join(lines, "\n") + "\n"
}

// uncovered returns the ground constraints that no rule covers.
func (m *Model) uncovered() []string {
	if len(m.Constraints) > 0 {
		if in, err := m.Instantiate(nil); err == nil {
			return in.rules[len(m.Rules):]
		}
	}
	return m.Constraints
}

// declarations joins the cells of an array with one range into one declaration.
func (vs Variables) declarations() []string {
	var list []string
	for _, a := range shape.New(vs.Names()).Arrays {
		first := vs[a.Vars[0]]
		if a.Regular && !slices.ContainsFunc(a.Vars, func(v int) bool { return vs[v].Low != first.Low || vs[v].High != first.High }) {
			spans := make([]string, len(a.Ranges))
			for d, r := range a.Ranges {
				spans[d] = fmt.Sprintf("%d..%d", r.Low, r.High)
			}
			list = append(list, fmt.Sprintf("%s[%s] in %d..%d", a.Name, strings.Join(spans, ","), first.Low, first.High))
			continue
		}
		for _, v := range a.Vars {
			list = append(list, fmt.Sprintf("%v in %d..%d", expr.Reference(vs[v].Name), vs[v].Low, vs[v].High))
		}
	}
	return list
}

func parseDefinition(text string) (name string, value *expr.Expr, err error) {
	e, err := expr.Parse(text)
	if err == nil && (e.Op != expr.Eq || e.Args[0].Op != expr.Name || len(e.Args[0].Args) > 0) {
		err = fmt.Errorf("it must look like n = 9")
	}
	if err != nil {
		return "", nil, fmt.Errorf("definition %.80q: %w", text, err)
	}
	return e.Args[0].Name, e.Args[1], nil
}

// span is a range whose ends may depend on parameters.
type span struct{ low, high *expr.Expr }

// declaration is an array, or with no indices a single variable.
type declaration struct {
	name    string
	indices []span
	values  span
}

func parseSpan(text string) (s span, err error) {
	low, high, found := strings.Cut(text, "..")
	if !found {
		return s, fmt.Errorf("%q is not a range such as 1..n", text)
	}
	if s.low, err = expr.Parse(low); err == nil {
		s.high, err = expr.Parse(high)
	}
	return s, err
}

func parseDeclaration(text string) (d declaration, err error) {
	defer func() {
		if err != nil {
			err = fmt.Errorf("declaration %.80q: %w", text, err)
		}
	}()
	at := strings.LastIndex(text, " in ")
	if at < 0 {
		return d, fmt.Errorf("it must look like g[1..9,1..9] in 1..9")
	}
	if d.values, err = parseSpan(text[at+len(" in "):]); err != nil {
		return d, err
	}
	head := strings.TrimSpace(text[:at])
	if e, bad := expr.Parse(head); bad == nil && e.Op == expr.Name {
		d.name = wholeName(e)
		return d, nil
	}
	name, indices, _ := strings.Cut(strings.TrimSuffix(head, "]"), "[")
	if d.name = name; expr.Reference(name).Text != name {
		return d, fmt.Errorf("%q is not a name: put it in backquotes", head)
	}
	for index := range strings.SplitSeq(indices, ",") {
		s, err := parseSpan(index)
		if err != nil {
			return d, err
		}
		d.indices = append(d.indices, s)
	}
	return d, nil
}

// wholeName returns the variable that a Name means, if it is not a cell of a regular array.
func wholeName(e *expr.Expr) string {
	if len(e.Args) == 0 {
		return e.Name
	}
	return e.Text
}
