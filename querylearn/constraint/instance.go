package constraint

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"folearn/querylearn/constraint/internal/expr"
	"folearn/querylearn/constraint/internal/shape"
)

// Instance is a model at one size, with its rules unrolled. It is safe for concurrent use.
// Assignments are slices that follow its Variables, with [Unset] for a missing value.
type Instance struct {
	Variables Variables

	model      *Model
	parameters map[string]int
	layout     *shape.Layout
	env        *expr.Env
	ranges     []expr.Range
	rules      []string // the model's, then its constraints that they do not cover
	hard, soft []part
	nodes      int // in all the parts
}

// part is a ground condition of a rule.
type part struct {
	*expr.Expr
	vars   []int
	rule   string
	weight float64
}

// Instantiate unrolls the model. The given parameters replace the model's own.
func (m *Model) Instantiate(parameters map[string]int) (*Instance, error) {
	values, vars, err := m.declare(parameters)
	if err != nil {
		return nil, err
	}
	return m.instantiate(values, vars)
}

// With returns a copy of the model in which the parameters have the given values.
func (m *Model) With(parameters map[string]int) (*Model, error) {
	_, _, err := m.declare(parameters)
	return m.redefined(parameters), err
}

// redefined is With, but passes over names that are no parameters.
func (m *Model) redefined(parameters map[string]int) *Model {
	resized := *m
	resized.Definitions = slices.Clone(m.Definitions)
	for i, text := range m.Definitions {
		name, _, _ := parseDefinition(text)
		if value, ok := parameters[name]; ok {
			resized.Definitions[i] = fmt.Sprint(name, " = ", value)
		}
	}
	return &resized
}

func (m *Model) instantiate(parameters map[string]int, vars Variables) (*Instance, error) {
	if err := vars.validate(); err != nil {
		return nil, err
	}
	in := &Instance{
		Variables: vars, model: m, parameters: parameters, layout: shape.New(vars.Names()), ranges: vars.ranges(),
	}
	in.env = in.layout.Env(parameters, expr.Variable)
	if err := cmp.Or(in.defineLists(), in.defineGiven()); err != nil {
		return nil, err
	}
	for _, rule := range m.Rules {
		if err := in.addRule(rule, nil); err != nil {
			return nil, err
		}
	}
	for _, s := range m.Soft {
		if err := in.addSoft(s); err != nil {
			return nil, err
		}
	}
	if len(m.Constraints) == 0 {
		return in, nil
	}
	covered := map[string]bool{}
	for _, p := range slices.Concat(in.hard, in.soft) {
		for _, local := range p.Local() {
			covered[local.Key()] = true
		}
	}
	for _, text := range m.Constraints {
		if err := in.addRule(text, covered); err != nil {
			return nil, err
		}
	}
	return in, nil
}

func (in *Instance) defineLists() error {
	for _, text := range in.model.Definitions {
		name, e, err := parseDefinition(text)
		if err != nil {
			return err
		}
		if slices.ContainsFunc(in.layout.Arrays, func(a *shape.Array) bool {
			return a.Name == name && (a.Regular || len(a.Ranges) == 0)
		}) {
			return fmt.Errorf("definition %.80q: a variable has that name", text)
		}
		if e.Op == expr.List {
			if e, err = in.env.Ground(e); err != nil {
				return fmt.Errorf("definition %.80q: %w", text, err)
			}
			in.env.Arrays[name] = expr.Array{Ranges: []expr.Range{{Low: 1, High: len(e.Args)}}, Cells: e.Args}
		}
	}
	return nil
}

// ground unrolls a rule to a condition.
func (in *Instance) ground(rule string) (*expr.Expr, error) {
	e, err := expr.Parse(rule)
	if err == nil {
		e, err = in.env.Condition(e)
	}
	if err == nil && e.MayOverflow(in.ranges) {
		err = errors.New("its values may exceed 2^60")
	}
	if err != nil {
		return nil, fmt.Errorf("rule %.80q: %w", rule, err)
	}
	return e, nil
}

// maxNodes bounds the memory of an instance, at about a gigabyte.
const maxNodes = 10_000_000

func (in *Instance) count(e *expr.Expr) error {
	in.nodes += e.Size(maxNodes)
	if in.nodes > maxNodes {
		return errors.New("unrolled, the rules have more than 10 million terms")
	}
	return nil
}

func (in *Instance) addRule(rule string, covered map[string]bool) error {
	e, err := in.ground(rule)
	if err != nil ||
		covered != nil && !slices.ContainsFunc(e.Local(), func(e *expr.Expr) bool { return !covered[e.Key()] }) {
		return err
	}
	if err := in.count(e); err != nil {
		return err
	}
	in.rules = append(in.rules, rule)
	conjuncts := e.Conjuncts()
	if len(conjuncts) > 1 {
		if root, _ := expr.Parse(rule); root.Op != expr.Call { // one constraint, however it is spelled
			conjuncts = []*expr.Expr{e}
		}
	}
	for _, conjunct := range conjuncts {
		in.hard = append(in.hard, part{Expr: conjunct, vars: conjunct.Vars(), rule: rule})
	}
	return nil
}

func (in *Instance) addSoft(s SoftRule) error {
	if !(s.Weight >= 0.1 && s.Weight <= 1e6) {
		return fmt.Errorf("rule %.80q: its weight must lie between 0.1 and 1000000", s.Rule)
	}
	if _, err := in.ground(s.Rule); err != nil {
		return err
	}
	e, _ := expr.Parse(s.Rule)
	list, err := in.env.Ground(expr.Passes(e))
	if err := cmp.Or(err, in.count(list)); err != nil {
		return fmt.Errorf("rule %.80q: %w", s.Rule, err)
	}
	for _, pass := range list.Args {
		in.soft = append(in.soft, part{Expr: pass, vars: pass.Vars(), rule: s.Rule, weight: s.Weight})
	}
	return nil
}

// violated reports whether the values assigned so far break p. An alldifferent breaks with any two equal items.
func (p part) violated(values []int) bool {
	open := func(v int) bool { return values[v] == Unset }
	if !slices.ContainsFunc(p.vars, open) {
		return !p.Holds(values)
	}
	if p.Op != expr.AllDifferent {
		return false
	}
	known := slices.DeleteFunc(slices.Clone(p.Args), func(item *expr.Expr) bool {
		return item.Op == expr.Var && open(item.Value) || item.Op != expr.Var && slices.ContainsFunc(item.Vars(), open)
	})
	return !expr.New(expr.AllDifferent, known...).Holds(values)
}

// Check returns the first rule or range that an assignment breaks, or "" if there is none,
// and the weight of the soft rules that it breaks. Constraints on missing values are skipped.
func (in *Instance) Check(values []int) (broken string, cost float64) {
	for v, value := range values {
		if r := in.ranges[v]; value != Unset && !r.Contains(value) {
			return fmt.Sprintf("%s in %d..%d", in.Variables[v].Name, r.Low, r.High), 0
		}
	}
	if i := slices.IndexFunc(in.hard, func(p part) bool { return p.violated(values) }); i >= 0 {
		broken = in.hard[i].rule
	}
	total := 0
	for _, p := range in.soft {
		if p.violated(values) {
			broken, total = cmp.Or(broken, p.rule), total+tenths(p.weight)
		}
	}
	return broken, float64(total) / 10
}

// tenths makes weights whole numbers, so that costs add up exactly.
func tenths(weight float64) int { return int(10*weight + 0.5) }

// For returns the model at the size of the examples, and the examples' values in its order.
// Ranges that the examples declare, and data that they give, replace the model's.
func (m *Model) For(x *Examples) (*Instance, [][]int, error) {
	m, err := m.WithGiven(x.Given)
	if err != nil {
		return nil, nil, fmt.Errorf("%s: %w", x.Path, err)
	}
	parameters, vars, err := m.declare(m.parametersFor(x))
	if err != nil {
		return nil, nil, err
	}
	columns, err := x.columns(vars)
	if err != nil {
		return nil, nil, err
	}
	for i, v := range columns {
		if x.Declared {
			vars[v].Low, vars[v].High = x.Variables[i].Low, x.Variables[i].High
		}
	}
	in, err := m.instantiate(parameters, vars)
	if err != nil {
		return nil, nil, fmt.Errorf("%s: %w", x.Path, err)
	}
	return in, x.arranged(columns, len(vars)), nil
}

// parametersFor returns the parameters under which the model has as many variables as the examples,
// in their shape if it can. Examples that name only some of the model's variables change nothing.
func (m *Model) parametersFor(x *Examples) map[string]int {
	var free []string
	for _, text := range m.Definitions {
		if name, e, err := parseDefinition(text); err == nil && e.Op == expr.Const {
			free = append(free, name)
		}
	}
	if len(free) == 0 || x.Sparse {
		return nil
	}
	if _, vars, err := m.declare(nil); err == nil && !x.Unnamed && !x.Declared && !x.whole() {
		if _, err := x.columns(vars); err == nil {
			return nil
		}
	}
	var sizes []int
	arrays := shape.New(x.Variables.Names()).Arrays
	for _, a := range arrays {
		for _, r := range a.Ranges {
			sizes = append(sizes, r.Size())
		}
	}
	tries := []map[string]int{{}, {}}
	for i, name := range free {
		if distinct := slices.Compact(slices.Clone(sizes)); i < len(distinct) {
			tries[0][name] = distinct[i]
		}
		if i < len(sizes) {
			tries[1][name] = sizes[i]
		}
	}
	if declared := m.sizesOf(arrays); len(declared) > 0 {
		tries = slices.Insert(tries, 0, declared)
	}
	for n := 1; n*n <= len(x.Variables); n++ {
		tries = append(tries, map[string]int{free[0]: n})
	}
	for _, try := range append(tries, map[string]int{free[0]: len(x.Variables)}) {
		if _, vars, err := m.declare(try); err == nil && len(vars) == len(x.Variables) {
			return try
		}
	}
	return nil
}

// sizesOf returns the parameters that give the model's arrays the sizes of their namesakes among arrays.
func (m *Model) sizesOf(arrays []*shape.Array) map[string]int {
	parameters := map[string]int{}
	for _, text := range m.Arrays {
		d, _ := parseDeclaration(text)
		for _, a := range arrays {
			matched := a.Name == d.name || len(arrays) == 1 && len(m.Arrays) == 1
			for i := 0; matched && len(a.Ranges) == len(d.indices) && i < len(d.indices); i++ {
				if name, value, ok := d.indices[i].reaching(a.Ranges[i].High); ok {
					parameters[name] = value
				}
			}
		}
	}
	return parameters
}
