package eval

import (
	"folearn/internal/lists"
	"folearn/logic"
)

// summary returns the least, the greatest or the mean of the values that v has where body holds, or their number.
func (p *planner) summary(op logic.AggregateOp, vars slots, body *cond, v *expr) *expr {
	switch {
	case op == logic.Distinct:
		return p.distinct(vars, body, v)
	case v.elapsed != nil:
		return p.inDays(p.summary(op, vars, body, v.elapsed))
	case op == logic.Mean:
		return p.mean(vars, body, v)
	case op == logic.Min:
		return p.extreme(-1, vars, body, v)
	}
	return p.extreme(1, vars, body, v)
}

// mean divides a sum by the number of its summands.
func (p *planner) mean(vars slots, body *cond, v *expr) *expr {
	summands := p.aggregate(vars, p.and(body, p.hasValue(v)), nil)
	return p.arithmetic(logic.Div, p.aggregate(vars, body, v), summands, nil)
}

// hasValue is the opposite of missing(v).
func (p *planner) hasValue(v *expr) *cond {
	if !v.mayBeMissing {
		return p.truth(true)
	}
	if v.operands != nil && v.op <= logic.Mul {
		return p.and(lists.Map(v.operands, p.hasValue)...)
	}
	holds := func(m *machine) bool { return !v.eval(m).missing }
	return p.withFacts(p.register(&cond{kind: condOpaque, left: v, free: v.free, effort: v.effort, test: holds}), v)
}

// overValues returns a term that reduce computes from the values that v has where body holds. The function
// that reduce is given yields them in any order and with repeats. If sign is not 0, it may yield only an extreme one.
func (p *planner) overValues(sign int, vars slots, body *cond, v *expr,
	reduce func(each func(func(value))) value) *expr {
	t := task{goal: listing, vars: vars, body: p.withFacts(body, v), out: v.free.within(vars)}
	tuples, free := p.lazily(t), union(t.free(), v.free.minus(vars))
	run := p.remember(func(m *machine, _ int64) value {
		return reduce(func(take func(value)) {
			m.visit(tuples.plan(), visitor{sign: sign, sought: v, visit: func() {
				if found := v.eval(m); !found.missing {
					take(found)
				}
			}})
		})
	}, p.varying(free))
	return p.registerExpr(&expr{
		free: free, nonlinear: free, effort: quantifierEffort + body.effort + v.effort,
		eval: func(m *machine) value { return run(m, 0) },
	})
}

// extreme returns the least value if sign is -1, and the greatest if it is 1.
func (p *planner) extreme(sign int, vars slots, body *cond, v *expr) *expr {
	// The least time since an event is the time since the latest, which a list by date has at its end.
	if v.operands != nil && v.op == logic.Sub && !v.operands[0].free.meets(vars) {
		return p.arithmetic(logic.Sub, v.operands[0], p.extreme(-sign, vars, body, v.operands[1]), nil)
	}
	e := p.overValues(sign, vars, body, v, func(each func(func(value))) value {
		best := value{missing: true}
		each(func(found value) {
			if best.missing || sign*compare(found, best) > 0 {
				best = found
			}
		})
		return best
	})
	e.mayBeMissing = true
	return e
}

func (p *planner) distinct(vars slots, body *cond, v *expr) *expr {
	key := func(found value) any { return found.rational().String() }
	if v.attribute != nil {
		v, key = p.attribute(v.attribute, v.args, asCode), func(code value) any { return code.n }
	}
	return p.overValues(0, vars, body, v, func(each func(func(value))) value {
		seen := map[any]bool{}
		each(func(found value) { seen[key(found)] = true })
		return integer(len(seen))
	})
}
