package erm

import (
	"maps"
	"slices"
	"strconv"

	"folearn/internal/lists"
	"folearn/internal/logic/columns"
	"folearn/logic"
)

// matchTemplate returns the element that stands in f where template, which may
// be nil, has a parameter.
func matchTemplate(template, f logic.Formula) map[logic.Var]string {
	if template == nil {
		return nil
	}
	chosen := map[logic.Var]string{}
	var match func(pattern, n logic.Node)
	match = func(pattern, n logic.Node) {
		v, isVar := pattern.(logic.Var)
		if name, isName := n.(logic.Text); isVar && isName {
			chosen[v] = string(name)
		}
		if patterns, nodes := logic.Children(pattern), logic.Children(n); len(patterns) == len(nodes) {
			for i := range nodes {
				match(patterns[i], nodes[i])
			}
		}
	}
	match(template, f)
	if !logic.Equal(logic.BindParameters(template, chosen), f) {
		return nil
	}
	return chosen
}

// lift returns the rules with variables for the elements that they name. A
// template stays as it was typed, even if two of its parameters got one element.
func (m *Model) lift() (logic.Formula, map[logic.Var]string) {
	rules := lists.Map(m.Rules, func(rule Rule) logic.Formula { return columns.Qualify(rule.Formula, m.Schema) })
	if m.chosen != nil && len(rules) == 1 && logic.Equal(logic.BindParameters(m.template, m.chosen), m.Rules[0].Formula) {
		typed := logic.And{columns.Qualify(m.template, m.Schema)}
		if _, named := logic.LiftParameters(typed); len(named) == 0 {
			return typed, m.chosen
		}
	}
	return liftAs(logic.And(rules), m.chosen)
}

// liftAs is [logic.LiftParameters], but the elements in chosen keep their variables.
func liftAs(f logic.Formula, chosen map[logic.Var]string) (logic.Formula, map[logic.Var]string) {
	y := func(i int) logic.Var { return logic.Var("y" + strconv.Itoa(i)) }
	lifted, elements := logic.LiftParameters(f)
	parameters, variableOf := map[logic.Var]string{}, map[string]logic.Var{}
	for _, v := range slices.Backward(slices.Sorted(maps.Keys(chosen))) {
		parameters[v], variableOf[chosen[v]] = chosen[v], v
	}
	renamed, next := map[logic.Var]logic.Term{}, 1
	for i, name := range elements {
		for ; variableOf[name] == ""; next++ {
			if _, taken := parameters[y(next)]; !taken {
				parameters[y(next)], variableOf[name] = name, y(next)
			}
		}
		if variableOf[name] != y(i+1) {
			renamed[y(i+1)] = variableOf[name]
		}
	}
	return logic.Substitute(lifted, renamed), parameters
}
