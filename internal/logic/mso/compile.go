package mso

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math/bits"
	"slices"

	"folearn/internal/lists"
	"folearn/internal/option"
	"folearn/logic"
)

// LimitError says that an automaton, or the index over one, would be too large.
type LimitError struct {
	Formula logic.Formula // the innermost subformula that is too much
	Limit   string
}

func (e *LimitError) Error() string {
	return fmt.Sprintf(option.Spell("the automaton for %s outgrows the limit of %s; simplify that part, "+
		"or name its one-variable parts with {Definitions}"), brief(e.Formula), e.Limit)
}

// compiler follows Büchi, and Doner, Thatcher and Wright: a connective is a
// product, and a quantifier a projection. It minimises after every step.
type compiler struct {
	ctx         context.Context
	fragment    *fragment
	alphabet    *alphabet
	isTree      bool
	classTracks track // the first tracks hold the class of a node
	tracks      numbering[logic.Var]
	work        budget // for all steps together
}

// part is the automaton of a subformula. It rejects unless each of its free
// first-order variables is at exactly one node.
type part struct {
	*automaton
	elements, sets []track // free, ascending
}

func (p part) has(t track) bool { return slices.Contains(p.elements, t) || slices.Contains(p.sets, t) }

// compile returns the minimal automaton of a fragment, with vars on the tracks after the class.
func compile(ctx context.Context, fr *fragment, letters *alphabet, vars []logic.Var) (*table, error) {
	c := &compiler{ctx: ctx, fragment: fr, alphabet: letters, isTree: fr.document.IsTree(), work: maxTotalWork,
		classTracks: track(bits.Len(uint(len(letters.classes) - 1)))}
	free := c.tracksOf(vars...)
	p, err := c.formula(fr.formula, true)
	if err == nil {
		p, err = c.placed(p, slices.DeleteFunc(free, p.has))
	}
	if err != nil {
		return nil, c.blame(fr.formula, err)
	}
	t, ok := tabulated(p.automaton, len(letters.classes), c.classTracks, len(vars))
	if !ok {
		return nil, &LimitError{fr.restore(fr.formula),
			fmt.Sprintf("%d free variables and named elements, and %d transitions", maxVariables, maxTransitions)}
	}
	return t, nil
}

func (c *compiler) track(v logic.Term) track {
	return c.classTracks + track(c.tracks.id(v.(logic.Var)))
}

func (c *compiler) tracksOf(vars ...logic.Var) []track {
	return lists.Map(vars, func(v logic.Var) track { return c.track(v) })
}

// blame names f in an error that has no subformula yet.
func (c *compiler) blame(f logic.Formula, err error) error {
	if !errors.Is(err, errTooLarge) {
		return err
	}
	if c.work < 0 {
		return &LimitError{c.fragment.restore(c.fragment.formula), fmt.Sprintf("%d steps to build it", maxTotalWork)}
	}
	states := maxWordStates
	if c.isTree {
		states = maxTreeStates
	}
	return &LimitError{c.fragment.restore(f), fmt.Sprintf("%d states or %d decision nodes", states, maxWork)}
}

// formula compiles f, or its negation.
func (c *compiler) formula(f logic.Formula, sign bool) (part, error) {
	if err := c.ctx.Err(); err != nil {
		return part{}, err
	}
	if not, ok := f.(logic.Not); ok {
		return c.formula(not.Body, !sign)
	}
	p, natural, err := c.natural(f)
	if err == nil && natural != sign {
		p, err = c.negation(p)
	}
	return p, c.blame(f, err)
}

// natural compiles f or its negation, whichever is built directly, and says which.
func (c *compiler) natural(f logic.Formula) (p part, sign bool, err error) {
	switch f := f.(type) {
	case logic.And:
		p, err = c.exists(nil, f, true)
	case logic.Or, logic.Implies:
		p, err = c.exists(nil, f, false)
		return p, false, err
	case logic.Exists, logic.ExistsSet:
		vars, body := logic.Binding(f)
		p, err = c.exists(vars, body, true)
	case logic.Forall, logic.ForallSet:
		vars, body := logic.Binding(f)
		p, err = c.exists(vars, body, false)
		return p, false, err
	case logic.Iff:
		p, err = c.iff(f)
	case logic.Threshold:
		p, err = c.threshold(f)
	case logic.Compare:
		return c.comparison(f)
	default:
		p, err = c.atom(f)
	}
	return p, true, err
}

func (c *compiler) atom(f logic.Formula) (p part, err error) {
	var elements []track
	switch f := f.(type) {
	case logic.Truth:
		p.automaton, err = c.tabulate(func(_, _, _, _ int) int { return idle }, func(int) bool { return bool(f) })
	case logic.In:
		elements, p.sets = []track{c.track(f.Element)}, []track{c.track(f.Set)}
		p.automaton, err = c.everywhere(func(_, marks int) bool { return marks != first }, elements[0], p.sets[0])
	case logic.Atom:
		if relation, ok := axisOf(c.fragment.document, f); ok {
			return c.related(relation, f.Args[0], f.Args[1])
		}
		label := labelOf(f)
		elements = []track{c.track(f.Args[0])}
		p.automaton, err = c.everywhere(func(class, marks int) bool {
			return marks == 0 || c.alphabet.classes[class].holds[label]
		}, elements[0])
	}
	if err != nil {
		return p, err
	}
	return c.placed(p, elements)
}

func (c *compiler) related(relation axis, from, to logic.Term) (part, error) {
	if from == to {
		return c.atom(logic.Truth(false))
	}
	a, err := c.along(relation, c.track(from), c.track(to))
	if err != nil {
		return part{}, err
	}
	return c.placed(part{automaton: a}, []track{c.track(from), c.track(to)})
}

func (c *compiler) comparison(f logic.Compare) (p part, sign bool, err error) {
	switch {
	case f.Left == f.Right:
		p, err = c.atom(logic.Truth(f.Op.Holds(0)))
	case f.Op == logic.Gt || f.Op == logic.Ge:
		return c.comparison(logic.Compare{Op: f.Op.Swapped(), Left: f.Right, Right: f.Left})
	case f.Op == logic.Lt:
		p, err = c.related(orderAxis, f.Left, f.Right)
	case f.Op == logic.Le:
		return c.natural(logic.Or{
			logic.Compare{Op: logic.Lt, Left: f.Left, Right: f.Right}, logic.Compare{Left: f.Left, Right: f.Right},
		})
	default:
		sides := []track{c.track(f.Left), c.track(f.Right)}
		if p.automaton, err = c.everywhere(func(_, marks int) bool {
			return marks == 0 || marks == first|second
		}, sides...); err == nil {
			p, err = c.placed(p, sides)
		}
		return p, f.Op == logic.Eq, err
	}
	return p, true, err
}

// placed makes p reject unless each of the tracks marks exactly one node.
func (c *compiler) placed(p part, elements []track) (part, error) {
	for _, t := range elements {
		once, err := c.cardinality(t, logic.Eq, 1)
		if err != nil {
			return p, err
		}
		if p, err = c.join(p, part{automaton: once, elements: []track{t}}, both); err != nil {
			return p, err
		}
	}
	return p, nil
}

func (c *compiler) negation(p part) (part, error) {
	p.automaton = p.complement()
	return c.placed(p, p.elements)
}

// charged charges for the step that built a, and passes an error on.
func (c *compiler) charged(a *automaton, err error) (*automaton, error) {
	if err == nil && !c.work.spend(a.cost) {
		return nil, errTooLarge
	}
	return a, cmp.Or(err, c.ctx.Err())
}

func (c *compiler) join(p, q part, verdict func(bool, bool) bool) (part, error) {
	a, err := c.charged(product(p.automaton, q.automaton, verdict))
	return part{a, unite(p.elements, q.elements), unite(p.sets, q.sets)}, err
}

func unite(a, b []track) []track {
	return slices.Compact(slices.Sorted(slices.Values(slices.Concat(a, b))))
}

func (c *compiler) iff(f logic.Iff) (part, error) {
	left, err := c.formula(f.Left, true)
	if err != nil {
		return left, err
	}
	right, err := c.formula(f.Right, true)
	if err != nil {
		return right, err
	}
	p, err := c.join(left, right, alike)
	if err != nil {
		return p, err
	}
	return c.placed(p, p.elements)
}

// threshold counts the set of all witnesses.
func (c *compiler) threshold(f logic.Threshold) (part, error) {
	witnesses := f.Vars[0] + "'s"
	p, err := c.formula(logic.Forall{
		Vars: f.Vars, Body: logic.Iff{Left: logic.In{Element: f.Vars[0], Set: witnesses}, Right: f.Body},
	}, true)
	if err != nil {
		return p, err
	}
	size, err := c.cardinality(c.track(witnesses), f.Op, f.N)
	if err != nil {
		return p, err
	}
	return c.eliminate([]part{p, {automaton: size, sets: c.tracksOf(witnesses)}}, c.tracksOf(witnesses))
}

// exists compiles a quantifier over body, or over its negation.
func (c *compiler) exists(vars []logic.Var, body logic.Formula, sign bool) (part, error) {
	bound := c.tracksOf(vars...)
	parts, err := c.conjuncts(nil, body, sign)
	if err != nil {
		return part{}, err
	}
	return c.eliminate(parts, bound)
}

// conjuncts appends the parts of f, or of its negation, read as a conjunction.
func (c *compiler) conjuncts(parts []part, f logic.Formula, sign bool) ([]part, error) {
	var members []logic.Formula
	switch f := f.(type) {
	case logic.Not:
		return c.conjuncts(parts, f.Body, !sign)
	case logic.And:
		if sign {
			members = append([]logic.Formula{}, f...)
		}
	case logic.Or:
		if !sign {
			members = append([]logic.Formula{}, f...)
		}
	case logic.Implies:
		if !sign {
			members = []logic.Formula{logic.Not{Body: f.If}, f.Then}
		}
	}
	if members == nil {
		p, err := c.formula(f, sign)
		return append(parts, p), err
	}
	for _, member := range members {
		var err error
		if parts, err = c.conjuncts(parts, member, sign); err != nil {
			return nil, err
		}
	}
	return parts, nil
}

// eliminate projects the bound tracks out of a conjunction. It takes them one
// at a time, each from just the parts that have it, so that few are ever open.
func (c *compiler) eliminate(parts []part, bound []track) (part, error) {
	for len(bound) > 0 {
		t := slices.MinFunc(bound, func(s, t track) int { return width(parts, s) - width(parts, t) })
		isT := func(s track) bool { return s == t }
		bound = slices.DeleteFunc(bound, isT)
		p, err := c.conjunction(slices.DeleteFunc(slices.Clone(parts), func(p part) bool { return !p.has(t) }))
		if err != nil {
			return p, err
		}
		a, err := c.charged(project(p.automaton, t))
		if err != nil {
			return p, err
		}
		rest := part{a, slices.DeleteFunc(slices.Clone(p.elements), isT), slices.DeleteFunc(slices.Clone(p.sets), isT)}
		parts = append(slices.DeleteFunc(parts, func(p part) bool { return p.has(t) }), rest)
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

func (c *compiler) conjunction(parts []part) (part, error) {
	if len(parts) == 0 {
		return c.atom(logic.Truth(true))
	}
	p := parts[0]
	for _, q := range parts[1:] {
		var err error
		if p, err = c.join(p, q, both); err != nil {
			return p, err
		}
	}
	return p, nil
}
