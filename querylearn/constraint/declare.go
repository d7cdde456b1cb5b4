package constraint

// The definitions and declarations of a model, which give it its variables.

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"folearn/internal/lists"
	"folearn/querylearn/constraint/internal/expr"
	"folearn/querylearn/constraint/internal/shape"
)

// declarations joins the cells of an array with one range into one declaration.
func (vs Variables) declarations() []string {
	var list []string
	for _, a := range vs.layout().Arrays {
		values := vs[a.Vars[0]].values()
		if a.Regular && !slices.ContainsFunc(a.Vars, func(v int) bool { return vs[v].values() != values }) {
			indices := strings.Join(lists.Map(a.Ranges, expr.Range.String), ",")
			list = append(list, fmt.Sprintf("%s[%s] in %v", a.Name, indices, values))
			continue
		}
		for _, v := range a.Vars {
			list = append(list, fmt.Sprintf("%v in %v", expr.Reference(vs[v].Name), vs[v].values()))
		}
	}
	return list
}

func parseDefinition(text string) (name string, value *expr.Expr, err error) {
	e, err := expr.Parse(text)
	if err == nil && (e.Op != expr.Eq || !isPlainName(e.Args[0])) {
		err = errors.New("it must look like n = 9")
	}
	if err != nil {
		return "", nil, fmt.Errorf("definition %.80q: %w", text, err)
	}
	return e.Args[0].Name, e.Args[1], nil
}

func isPlainName(e *expr.Expr) bool { return e != nil && e.Op == expr.Name && len(e.Args) == 0 }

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
	if e, err := expr.Parse(head); err == nil && e.Op == expr.Name {
		d.name = e.WholeName()
		return d, nil
	}
	name, indices, _ := strings.Cut(strings.TrimSuffix(head, "]"), "[")
	d.name = name
	if expr.Reference(name).Text != name {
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

// declare returns the values of all parameters, and the variables.
func (m *Model) declare(given map[string]int) (map[string]int, Variables, error) {
	env, values := &expr.Env{Names: map[string]*expr.Expr{}}, map[string]int{}
	for _, text := range m.Definitions {
		name, e, err := parseDefinition(text)
		if err != nil {
			return nil, nil, err
		} else if e.Op == expr.List {
			continue
		}
		if _, isKnown := values[name]; isKnown {
			return nil, nil, fmt.Errorf("the parameter %s is defined twice", name)
		}
		value, ok := given[name]
		if !ok {
			if value, err = env.Number(e); err != nil {
				return nil, nil, fmt.Errorf("parameter %s: %w", name, err)
			}
		}
		values[name], env.Names[name] = value, expr.Int(value)
	}
	for _, name := range slices.Sorted(maps.Keys(given)) {
		if _, ok := values[name]; !ok {
			return nil, nil, fmt.Errorf("the model has no parameter %s", name)
		}
	}
	var vars Variables
	for _, text := range m.Arrays {
		d, err := parseDeclaration(text)
		if err != nil {
			return nil, nil, err
		}
		if vars, err = d.appendVariables(vars, env); err != nil {
			return nil, nil, fmt.Errorf("declaration %.80q: %w", text, err)
		}
	}
	return values, append(vars, m.Variables...), nil
}

// reaching returns the parameter, and its value, that makes a span such as 1..n or 0..n-1 end at high.
func (s span) reaching(high int) (name string, value int, ok bool) {
	end := s.high
	if end != nil && end.Op == expr.Sub && end.Args[1].Op == expr.Const {
		end, high = end.Args[0], high+end.Args[1].Value
	}
	if !isPlainName(end) {
		return "", 0, false
	}
	return end.Name, high, true
}

func (s span) evaluate(env *expr.Env) (expr.Range, error) {
	low, lowErr := env.Number(s.low)
	high, highErr := env.Number(s.high)
	return expr.Range{Low: low, High: high}, cmp.Or(lowErr, highErr)
}

func (d declaration) appendVariables(vars Variables, env *expr.Env) (Variables, error) {
	values, err := d.values.evaluate(env)
	indices, cells := make([]expr.Range, len(d.indices)), 1
	for i := 0; i < len(indices) && err == nil; i++ {
		indices[i], err = d.indices[i].evaluate(env)
		cells *= min(max(0, indices[i].Size()), maxVariables+1)
		if err == nil && (cells < 1 || len(vars)+cells > maxVariables) {
			err = fmt.Errorf("there must be 1 to %d variables", maxVariables)
		}
	}
	if err != nil {
		return nil, err
	}
	return append(vars, variablesNamed(shape.Cells(d.name, indices), values)...), nil
}
