package explain

import (
	"slices"

	"folearn/internal/lists"
	"folearn/internal/logic/abort"
	"folearn/internal/logic/columns"
	"folearn/logic"
	"folearn/logic/eval"
	"folearn/structure"
)

// atom explains a defined relation by its body, and a numerical predicate by its values.
func (x *explainer) atom(r *Reason, a logic.Atom, holds bool) {
	i := x.scope.Find(a.Relation, len(a.Args), x.enclosing)
	if i < 0 {
		x.values(r, a.Args...)
		return
	}
	d := x.Definitions[i]
	if d.Body == nil {
		return
	}
	defer func(enclosing int, step *eval.Derivation) { x.enclosing, x.step = enclosing, step }(x.enclosing, x.step)
	if cycle := x.scope.Cycle(i); len(cycle) == 0 {
		x.step = nil
	} else if !x.unfold(a, i, holds, slices.Contains(cycle, x.enclosing)) {
		return
	}
	x.enclosing = i
	body := x.reason(logic.Substitute(columns.Expand(d.Body, x.tables), logic.Assign(d.Vars, a.Args)))
	r.Parts = []*Reason{body}
	if x.step != nil && len(body.Parts) > 0 && len(logic.Disjuncts(d.Body)) > 1 {
		r.Parts = body.Parts
	}
}

// unfold reports whether to explain an atom of the recursive definition i, and
// sets the step that derives it. A true atom is explained only by its premises,
// so that no explanation goes in a circle. A false one is unfolded once, and none twice.
func (x *explainer) unfold(a logic.Atom, i int, holds, isWithinCycle bool) bool {
	isFalseAgain := !holds && isWithinCycle
	if x.unfolded[a.String()] || len(x.unfolded) >= x.Limit || isFalseAgain {
		return false
	}
	var step *eval.Derivation
	if holds && isWithinCycle && x.step != nil {
		k := slices.IndexFunc(x.step.Premises, func(premise *eval.Derivation) bool {
			return premise.Definition == i && slices.Equal(x.names(premise.Tuple), lists.Map(a.Args, asName))
		})
		if k >= 0 {
			step = x.step.Premises[k]
		}
	} else if holds && !isWithinCycle {
		step = abort.Must(eval.Derive(x.ctx, x.s, a, x.options()...))
	}
	if holds && step == nil {
		return false
	}
	x.step, x.unfolded[a.String()] = step, true
	return true
}

func (x *explainer) names(tuple []structure.Element) []logic.Term {
	return lists.Map(tuple, func(e structure.Element) logic.Term { return logic.Text(x.s.Name(e)) })
}

// asName returns the name of the element that a number stands for, and any other term as it is.
func asName(t logic.Term) logic.Term {
	if n, ok := t.(logic.Number); ok {
		return logic.Text(n.String())
	}
	return t
}

// byPremises returns f, but true only where it would also be if the current step's
// premises were all that the recursion had found. It returns nil outside a step.
func (x *explainer) byPremises(f logic.Formula) logic.Formula {
	if x.step == nil {
		return nil
	}
	cycle := x.scope.Cycle(x.enclosing)
	return logic.Conjoin(f, logic.Rewrite(f, func(n logic.Node) logic.Node {
		a, isAtom := n.(logic.Atom)
		if !isAtom {
			return n
		}
		i := x.scope.Find(a.Relation, len(a.Args), x.enclosing)
		if !slices.Contains(cycle, i) {
			return n
		}
		var cases []logic.Formula
		for _, premise := range x.step.Premises {
			if premise.Definition == i {
				var equations []logic.Formula
				for k, name := range x.names(premise.Tuple) {
					equations = append(equations, logic.Compare{Op: logic.Eq, Left: a.Args[k], Right: name})
				}
				cases = append(cases, logic.Conjoin(equations...))
			}
		}
		return logic.Disjoin(cases...)
	}))
}
