package constraint

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"folearn/internal/lists"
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

func (m *Model) instantiate(parameters map[string]int, vars Variables) (*Instance, error) {
	if err := vars.validate(); err != nil {
		return nil, err
	}
	in := &Instance{Variables: vars, model: m, parameters: parameters, layout: vars.layout(), ranges: vars.ranges()}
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
		for _, local := range p.Split() {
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
		hasName := func(a *shape.Array) bool { return a.Name == name && (a.Regular || len(a.Ranges) == 0) }
		if slices.ContainsFunc(in.layout.Arrays, hasName) {
			return fmt.Errorf("definition %.80q: a variable has that name", text)
		}
		if e.Op == expr.List {
			if in.env.Arrays[name], err = in.env.List(e); err != nil {
				return fmt.Errorf("definition %.80q: %w", text, err)
			}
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

// addRule adds a hard rule. If covered is not nil, it skips a rule whose parts all have their keys there.
func (in *Instance) addRule(rule string, covered map[string]bool) error {
	e, err := in.ground(rule)
	if err != nil {
		return err
	}
	if covered != nil && !slices.ContainsFunc(e.Split(), func(e *expr.Expr) bool { return !covered[e.Key()] }) {
		return nil
	}
	if err := in.count(e); err != nil {
		return err
	}
	in.rules = append(in.rules, rule)
	conjuncts := e.Conjuncts()
	if len(conjuncts) > 1 && expr.MustParse(rule).Op != expr.Call {
		conjuncts = []*expr.Expr{e} // a loop or a global stands for many constraints, but a & b is one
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
	list, err := in.env.Ground(expr.Passes(expr.MustParse(s.Rule)))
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
	isUnset := func(v int) bool { return values[v] == Unset }
	if !slices.ContainsFunc(p.vars, isUnset) {
		return !p.Holds(values)
	}
	if p.Op != expr.AllDifferent {
		return false
	}
	known := lists.Filter(p.Args, func(item *expr.Expr) bool {
		if item.Op == expr.Var {
			return !isUnset(item.Value)
		}
		return !slices.ContainsFunc(item.Vars(), isUnset)
	})
	return !expr.New(expr.AllDifferent, known...).Holds(values)
}

// Check returns the first rule or range that an assignment breaks, or "" if there is none,
// and the weight of the soft rules that it breaks. Constraints on missing values are skipped.
func (in *Instance) Check(values []int) (broken string, cost float64) {
	for v, value := range values {
		if r := in.ranges[v]; value != Unset && !r.Contains(value) {
			return fmt.Sprintf("%s in %v", in.Variables[v].Name, r), 0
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
