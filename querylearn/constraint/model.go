package constraint

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"folearn/internal/files"
	"folearn/internal/jsonfile"
	"folearn/internal/lists"
	"folearn/logic"
	"folearn/querylearn/constraint/internal/expr"
)

// format is the version of saved dialogues, and of models without given data. Those with it have givenFormat.
const (
	format      = 1
	givenFormat = 2
)

// Model is variables with rules on them. Its size may depend on parameters.
type Model struct {
	// Definitions are made in order: the parameter "n = 9", the derived "b = sqrt(n)",
	// or a list of variables, "x = [red, green, blue]".
	Definitions []string `json:"definitions,omitempty"`
	// Given holds the instance's tables, "duration[1..n] = [3,2,4]", and relations, "edge(1..n,1..n) = [[1,2]]".
	Given []string `json:"given,omitempty"`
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

// A Notation is a way to write a model.
type Notation string

// The notations. [ReadModel] reads the first two.
const (
	Text     Notation = "text"
	JSON     Notation = "json"
	MiniZinc Notation = "minizinc"
	Formula  Notation = "formula" // see [Instance.Formula]
)

// Export writes the model at its own size.
func (m *Model) Export(w io.Writer, to Notation) error {
	if to == JSON {
		saved := savedModel{format, m}
		if len(m.Given) > 0 {
			saved.Format = givenFormat
		}
		return jsonfile.Indent(w, saved)
	}
	in, err := m.Instantiate(nil)
	if err != nil {
		return err
	}
	switch to {
	case Text:
		_, err = io.WriteString(w, m.text(in.rules))
	case MiniZinc:
		_, err = io.WriteString(w, in.MiniZinc())
	case Formula:
		var f logic.Formula
		if f, err = in.Formula(); err == nil {
			_, err = fmt.Fprintln(w, f)
		}
	default:
		err = fmt.Errorf("there is no notation %q", to)
	}
	return err
}

// Save writes the model to a file, whole or not at all: as MiniZinc if the name ends in .mzn, and else as JSON.
func (m *Model) Save(path string) error {
	to := JSON
	if strings.EqualFold(filepath.Ext(path), ".mzn") {
		to = MiniZinc
	}
	return files.WriteAtomic(path, func(w io.Writer) error { return m.Export(w, to) })
}

type savedModel struct {
	Format int `json:"format"`
	*Model
}

// ReadModel reads a model in the notation [JSON] or [Text], or a JSON list of rules.
func ReadModel(path string) (*Model, error) { return jsonfile.Read(path, ParseModel) }

// ParseModel is like [ReadModel] for the contents of a file.
func ParseModel(data []byte) (*Model, error) {
	m := &Model{}
	switch start := bytes.TrimSpace(data); {
	case bytes.HasPrefix(start, []byte("[")):
		return m, jsonfile.Decode(data, &m.Rules)
	case bytes.HasPrefix(start, []byte("{")):
		saved := savedModel{Model: m}
		err := jsonfile.Decode(data, &saved)
		isEmpty := m.Rules == nil && m.Soft == nil && m.Constraints == nil
		if err == nil && isEmpty {
			err = errors.New(`it has neither "rules" nor "constraints"`)
		}
		if err != nil {
			err = fmt.Errorf("not a constraint model: %w", err)
		}
		return m, cmp.Or(jsonfile.CheckVersion(saved.Format, givenFormat), err)
	}
	for i, line := range strings.Split(string(data), "\n") {
		if err := m.parseLine(strings.TrimSpace(line)); err != nil {
			return nil, atLine(i+1, err)
		}
	}
	return m, nil
}

// atLine gives an error its line in the file. A syntax error has counted from the start of its rule.
func atLine(line int, err error) error {
	if syntax, ok := errors.AsType[*logic.SyntaxError](err); ok {
		syntax.Line = line
		return syntax
	}
	return fmt.Errorf("line %d: %w", line, err)
}

func (m *Model) parseLine(line string) (err error) {
	keyword, rest, _ := strings.Cut(line, " ")
	_, notRule := expr.Parse(line)
	switch {
	case line == "" || line[0] == '#':
	case notRule == nil: // even if it is about a variable with a keyword's name
		m.Rules = append(m.Rules, line)
	case keyword == "let":
		m.Definitions = append(m.Definitions, rest)
		_, _, err = parseDefinition(rest)
	case keyword == "given":
		m.Given = append(m.Given, rest)
		_, err = parseGivenLine(rest)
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
		return notRule
	}
	return err
}

// String returns the model as text, which [ParseModel] reads back.
func (m *Model) String() string {
	if len(m.Constraints) > 0 {
		if in, err := m.Instantiate(nil); err == nil {
			return m.text(in.rules) // without the constraints that a rule covers
		}
	}
	return m.text(slices.Concat(m.Rules, m.Constraints))
}

func (m *Model) text(rules []string) string {
	lines := lists.Map(m.Definitions, func(d string) string { return "let " + d })
	for _, d := range m.Given {
		lines = append(lines, "given "+d)
	}
	for _, d := range append(slices.Clip(m.Arrays), m.Variables.declarations()...) {
		lines = append(lines, "var "+d)
	}
	lines = append(lines, rules...)
	for _, s := range m.Soft {
		lines = append(lines, fmt.Sprintf("weight %v: %s", s.Weight, s.Rule))
	}
	return strings.Join(lines, "\n") + "\n"
}
