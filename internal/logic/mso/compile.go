package mso

import (
	"context"
	"fmt"
	"math/bits"
	"slices"

	"folearn/internal/lists"
	"folearn/internal/logic/abort"
	"folearn/internal/numbering"
	"folearn/logic"
)

// compiler follows Büchi, and Doner, Thatcher and Wright: a connective is a
// product, and a quantifier a projection. It minimises after every step.
type compiler struct {
	ctx         context.Context
	fragment    *fragment
	alphabet    *alphabet
	isTree      bool
	classTracks track // the first tracks hold the class of a node
	tracks      numbering.Values[logic.Var]
	work        budget        // for all steps together
	current     logic.Formula // the innermost subformula that is being compiled
}

// part is the automaton of a subformula. It rejects unless each of its free
// first-order variables is at exactly one node.
type part struct {
	*automaton
	elements, sets []track // free, ascending
}

func (p part) has(t track) bool { return slices.Contains(p.elements, t) || slices.Contains(p.sets, t) }

// compile returns the minimal automaton of a fragment, with vars on the tracks after the class.
func compile(ctx context.Context, fr *fragment, letters *alphabet, vars []logic.Var) *table {
	c := &compiler{
		ctx: ctx, fragment: fr, alphabet: letters, isTree: fr.document.IsTree(), work: maxTotalWork,
		classTracks: track(bits.Len(uint(len(letters.classes) - 1))), current: fr.formula,
	}
	free := c.tracksOf(vars...)
	var p part
	withinLimit(func() {
		p = c.formula(fr.formula, true)
		p = c.placed(p, slices.DeleteFunc(free, p.has)...)
	}, c.limitError)
	t, ok := tabulated(p.automaton, len(letters.classes), c.classTracks, len(vars))
	if !ok {
		limit := fmt.Sprintf("%d free variables and named elements, and %d transitions", maxVariables, maxTransitions)
		abort.If(&LimitError{fr.original(fr.formula), limit})
	}
	return t
}

func (c *compiler) limitError() *LimitError {
	if c.work < 0 {
		return &LimitError{c.fragment.original(c.fragment.formula), fmt.Sprintf("%d steps to build it", maxTotalWork)}
	}
	limit := fmt.Sprintf("%d states or %d decision nodes", maxStates(c.isTree), maxWork)
	return &LimitError{c.fragment.original(c.current), limit}
}

func (c *compiler) track(v logic.Term) track {
	return c.classTracks + track(c.tracks.ID(v.(logic.Var)))
}

func (c *compiler) tracksOf(vars ...logic.Var) []track {
	return lists.Map(vars, func(v logic.Var) track { return c.track(v) })
}

// formula compiles f if sign is true, and else its negation.
func (c *compiler) formula(f logic.Formula, sign bool) part {
	if not, ok := f.(logic.Not); ok {
		return c.formula(not.Body, !sign)
	}
	outer := c.current
	c.current = f
	p, built := c.eitherSign(f)
	if built != sign {
		p.automaton = p.complement()
		p = c.placed(p, p.elements...)
	}
	c.current = outer
	return p
}

// eitherSign compiles f or its negation, whichever is built directly, and says which.
func (c *compiler) eitherSign(f logic.Formula) (p part, sign bool) {
	vars, body := logic.Binding(f)
	switch f := f.(type) {
	case logic.And:
		return c.exists(nil, f, true), true
	case logic.Or, logic.Implies:
		return c.exists(nil, f, false), false
	case logic.Exists, logic.ExistsSet:
		return c.exists(vars, body, true), true
	case logic.Forall, logic.ForallSet:
		return c.exists(vars, body, false), false
	case logic.Iff:
		p = c.join(c.formula(f.Left, true), c.formula(f.Right, true), alike)
		return c.placed(p, p.elements...), true
	case logic.Threshold:
		return c.threshold(f), true
	case logic.Compare:
		return c.comparison(f)
	case logic.In:
		element, set := c.track(f.Element), c.track(f.Set)
		a := c.everywhere(func(_, marks int) bool { return marks != first }, element, set)
		return c.placed(part{automaton: a, sets: []track{set}}, element), true
	case logic.Atom:
		return c.atom(f), true
	default: // a fragment has no other kind
		return c.constant(bool(f.(logic.Truth))), true
	}
}

func (c *compiler) constant(value bool) part {
	return part{automaton: c.tabulate(func(_, _, _, _ int) int { return idle }, func(int) bool { return value })}
}

func (c *compiler) atom(f logic.Atom) part {
	if relation, ok := axisOf(c.fragment.document, f); ok {
		return c.related(relation, f.Args[0], f.Args[1])
	}
	label, element := labelOf(f), c.track(f.Args[0])
	a := c.everywhere(func(class, marks int) bool { return marks == 0 || c.alphabet.classes[class].holds[label] }, element)
	return c.placed(part{automaton: a}, element)
}

func (c *compiler) related(relation axis, from, to logic.Term) part {
	if from == to {
		return c.constant(false)
	}
	return c.placed(part{automaton: c.along(relation, c.track(from), c.track(to))}, c.track(from), c.track(to))
}

func (c *compiler) comparison(f logic.Compare) (p part, sign bool) {
	switch {
	case f.Left == f.Right:
		return c.constant(f.Op.Holds(0)), true
	case f.Op == logic.Lt:
		return c.related(orderAxis, f.Left, f.Right), true
	case f.Op != logic.Eq && f.Op != logic.Ne:
		return c.eitherSign(byLessAndEqual(f))
	}
	sides := []track{c.track(f.Left), c.track(f.Right)}
	a := c.everywhere(func(_, marks int) bool { return marks == 0 || marks == first|second }, sides...)
	return c.placed(part{automaton: a}, sides...), f.Op == logic.Eq
}

// byLessAndEqual writes >, >= or <= between elements with < and =.
func byLessAndEqual(f logic.Compare) logic.Formula {
	if f.Op != logic.Le {
		return logic.Compare{Op: f.Op.Swapped(), Left: f.Right, Right: f.Left}
	}
	return logic.Or{
		logic.Compare{Op: logic.Lt, Left: f.Left, Right: f.Right}, logic.Compare{Op: logic.Eq, Left: f.Left, Right: f.Right},
	}
}

// placed makes p reject unless each of the tracks marks exactly one node.
func (c *compiler) placed(p part, elements ...track) part {
	for _, t := range elements {
		p = c.join(p, part{automaton: c.cardinality(t, logic.Eq, 1), elements: []track{t}}, both)
	}
	return p
}

// charged charges for the step that built a.
func (c *compiler) charged(a *automaton) *automaton {
	abort.If(c.ctx.Err())
	c.work.spend(a.cost)
	return a
}

func (c *compiler) join(p, q part, verdict func(bool, bool) bool) part {
	a := c.charged(product(p.automaton, q.automaton, verdict))
	return part{a, unite(p.elements, q.elements), unite(p.sets, q.sets)}
}

func unite(a, b []track) []track {
	return slices.Compact(slices.Sorted(slices.Values(slices.Concat(a, b))))
}

// threshold counts the set of all witnesses.
func (c *compiler) threshold(f logic.Threshold) part {
	witnesses := f.Vars[0] + "'s"
	isWitness := logic.Iff{Left: logic.In{Element: f.Vars[0], Set: witnesses}, Right: f.Body}
	p := c.formula(logic.Forall{Vars: f.Vars, Body: isWitness}, true)
	size := part{automaton: c.cardinality(c.track(witnesses), f.Op, f.N), sets: c.tracksOf(witnesses)}
	return c.eliminate([]part{p, size}, c.tracksOf(witnesses))
}

// exists compiles a quantifier over body, or over its negation.
func (c *compiler) exists(vars []logic.Var, body logic.Formula, sign bool) part {
	bound := c.tracksOf(vars...)
	return c.eliminate(c.conjuncts(body, sign), bound)
}

// conjuncts compiles the parts of f, or of its negation, read as a conjunction.
func (c *compiler) conjuncts(f logic.Formula, sign bool) []part {
	ofEach := func(members ...logic.Formula) []part {
		return slices.Concat(lists.Map(members, func(member logic.Formula) []part { return c.conjuncts(member, sign) })...)
	}
	switch f := f.(type) {
	case logic.Not:
		return c.conjuncts(f.Body, !sign)
	case logic.And:
		if sign {
			return ofEach(f...)
		}
	case logic.Or:
		if !sign {
			return ofEach(f...)
		}
	case logic.Implies:
		if !sign {
			return ofEach(logic.Not{Body: f.If}, f.Then)
		}
	}
	return []part{c.formula(f, sign)}
}

// eliminate projects the bound tracks out of a conjunction. It takes them one
// at a time, each from just the parts that have it, so that few are ever open.
func (c *compiler) eliminate(parts []part, bound []track) part {
	for len(bound) > 0 {
		t := slices.MinFunc(bound, func(s, t track) int { return width(parts, s) - width(parts, t) })
		hasT, isOther := func(p part) bool { return p.has(t) }, func(s track) bool { return s != t }
		p := c.conjunction(lists.Filter(parts, hasT))
		p = part{c.charged(project(p.automaton, t)), lists.Filter(p.elements, isOther), lists.Filter(p.sets, isOther)}
		parts = append(slices.DeleteFunc(parts, hasT), p)
		bound = lists.Filter(bound, isOther)
	}
	return c.conjunction(parts)
}

// width is the number of tracks that are open when t is projected.
func width(parts []part, t track) int {
	var open []track
	for _, p := range parts {
		if p.has(t) {
			open = unite(open, slices.Concat(p.elements, p.sets))
		}
	}
	return len(open)
}

func (c *compiler) conjunction(parts []part) part {
	if len(parts) == 0 {
		return c.constant(true)
	}
	p := parts[0]
	for _, q := range parts[1:] {
		p = c.join(p, q, both)
	}
	return p
}
