package prolog

import (
	"context"
	"errors"
	"slices"
	"strconv"
	"strings"

	"folearn/internal/lists"
	"folearn/structure"
)

// The prover runs the rules that are beyond Datalog, by resolution. A goal that
// lacks a value waits, so the order of goals does not change the answers. When
// all goals wait, it tries each element at hand for one variable or pattern:
// that is a guess. A rule that never guesses means the same in any universe.

// The limits of one relation.
const (
	maxSteps  = 50_000_000
	maxBranch = 100_000 // the goals on one branch of a proof
	maxMade   = 100_000 // the new terms of a recursion
)

// The reasons for which the prover gives a relation up.
var (
	errTooManySteps   = errors.New("its rules take more than 50,000,000 steps")
	errEndless        = errors.New("it makes new elements without end")
	errTooManyGuesses = errors.New("it would have to be tried on too many tuples")
	errGuessInNot     = errors.New("no goal gives values to the variables of a negation in it")
)

// giveUp is the panic that ends a query.
type giveUp struct{ error }

type prover struct {
	cells
	ctx        context.Context
	trail      []*cell     // the variables that have values, in order
	candidates *candidates // the elements at hand; nil until the first guess

	query
	steps, nextCheck int
}

// query is the state of the search for the answers of one procedure.
type query struct {
	// from, if not nil, allows one guess only, among these elements.
	from       *candidates
	maxGuesses int

	hasGuessed bool
	tried      int // in all guesses
	guesses    int // on the current branch
	width      int // the product of the choices of those
	depth      int
	negations  int // around the current goal
	made       int // the terms that tabled calls have made
	tables
}

// agenda is a list of goals that are still to be proved.
type agenda struct {
	*goal
	frame []cell // the variables of the goal's clause; nil if its terms are no clause's
	next  *agenda
}

func push(goals []*goal, frame []cell, rest *agenda) *agenda {
	items := make([]agenda, len(goals))
	for i, g := range slices.Backward(goals) {
		items[i] = agenda{g, frame, rest}
		rest = &items[i]
	}
	return rest
}

func (a *agenda) without(item *agenda) *agenda {
	if a == item {
		return a.next
	}
	return &agenda{a.goal, a.frame, a.next.without(item)}
}

// ask calls answer with each ground tuple of which proc holds, maybe more than once.
func (p *prover) ask(proc *procedure, q query, answer func([]*cell)) (err error) {
	defer func() {
		p.undo(0)
		if caught := recover(); caught != nil {
			failure, ok := caught.(giveUp)
			if !ok {
				panic(caught)
			}
			err = failure.error
		}
	}()
	p.query, p.width = q, 1
	p.answers(proc, make([]*cell, proc.arity), answer)
	return nil
}

// answers finds the tuples of proc that agree with given, which has nil for an open argument.
func (p *prover) answers(proc *procedure, given []*cell, answer func([]*cell)) {
	args, tuple := slices.Clone(given), make([]*cell, len(given))
	var goals []*goal
	for i := range args {
		if args[i] == nil {
			args[i] = &cell{kind: variable}
			goals = append(goals, &goal{op: opGround, needs: args[i : i+1]})
		}
	}
	p.resolve(proc, args, push(goals, nil, nil), func() bool {
		for i, arg := range args {
			tuple[i] = p.ground(arg)
		}
		answer(tuple)
		return false
	})
}

func (p *prover) spend(steps int) {
	p.steps += steps
	if p.steps < p.nextCheck {
		return
	}
	p.nextCheck = p.steps + 1<<16
	if err := p.ctx.Err(); err != nil {
		panic(giveUp{err})
	}
	if p.steps > maxSteps {
		panic(giveUp{errTooManySteps})
	}
}

// prove calls then for each proof of the goals. As soon as then returns true, prove stops and returns true too.
// The functions below that it calls follow the same convention.
func (p *prover) prove(goals *agenda, then func() bool) bool {
	if goals == nil {
		return then()
	}
	p.depth++
	if p.depth > maxBranch {
		panic(giveUp{errEndless})
	}
	ready := goals
	for ready != nil && !p.isReady(ready) {
		ready = ready.next
	}
	var stop bool
	if ready != nil {
		ready = p.narrowest(ready)
		stop = p.run(ready, goals.without(ready), then)
	} else {
		stop = p.guess(goals, then)
	}
	p.depth--
	return stop
}

func (p *prover) isReady(a *agenda) bool {
	p.spend(1)
	isGround := func(c *cell) bool { return p.unbound(c, a.frame) == nil }
	switch {
	case a.op == opEquation:
		if isGround(a.args[0]) {
			return a.args[1].kind == variable || isGround(a.args[1])
		}
		return a.args[0].kind == variable && isGround(a.args[1])
	case a.op != opCall:
		return !slices.ContainsFunc(a.needs, func(c *cell) bool { return !isGround(c) })
	case a.called.isTabled:
		return len(a.args) == 0 || slices.ContainsFunc(a.args, isGround)
	}
	isKnown := func(i int) bool { return p.instantiate(a.args[i], a.frame).kind != variable }
	return len(a.called.descends) == 0 || slices.ContainsFunc(a.called.descends, isKnown)
}

func (p *prover) run(a, rest *agenda, then func() bool) bool {
	arg := func(i int) *cell { return p.instantiate(a.args[i], a.frame) }
	holds := true
	switch a.op {
	case opCall:
		args := p.arguments(a)
		if a.called.isTabled {
			return p.consultTable(a.called, args, rest, then)
		}
		return p.resolve(a.called, args, rest, then)
	case opOr:
		stops := func(branch []*goal) bool { return p.prove(push(branch, a.frame, rest), then) }
		return slices.ContainsFunc(a.branches, stops)
	case opUnify:
		return p.match([]*cell{arg(0)}, []*cell{arg(1)}, rest, then)
	case opIs, opEquation:
		return p.compute(a, rest, then)
	case opBetween:
		return p.between(a, rest, then)
	case opNot:
		p.negations++
		holds = !p.prove(push(a.branches[0], a.frame, nil), func() bool { return true })
		p.negations--
	case opIdentical, opDiffer:
		holds = (p.ground(arg(0)) == p.ground(arg(1))) == (a.op == opIdentical)
	case opType:
		holds = hasType(arg(0), a.name)
	case opCompare:
		holds = p.compare(a)
	case opGround:
	}
	return holds && p.prove(rest, then)
}

func (p *prover) arguments(a *agenda) []*cell {
	return lists.Map(a.args, func(arg *cell) *cell { return p.instantiate(arg, a.frame) })
}

// hasType runs a type test as for a call whose arguments are all given, so that nothing is a variable.
func hasType(c *cell, test string) bool {
	switch test {
	case "number":
		return c.kind == number
	case "integer", "float":
		return c.kind == number && strings.Contains(c.name, ".") == (test == "float")
	case "atom":
		return c.kind != number && len(c.args) == 0 && c.name != emptyName
	case "atomic", "compound":
		return (len(c.args) > 0) == (test == "compound")
	}
	return test != "var"
}

// evaluate returns the value of a ground expression, whose variables are in frame.
func (p *prover) evaluate(c *cell, frame []cell) quantity {
	return evaluate(c, func(leaf *cell) quantity {
		p.spend(1)
		if leaf.kind == variable {
			return p.evaluate(p.instantiate(leaf, frame), nil)
		}
		return leaf.quantity()
	})
}

func (p *prover) compare(a *agenda) bool {
	return compare(a.name, p.evaluate(a.args[0], a.frame), p.evaluate(a.args[1], a.frame))
}

// compute runs is and #=.
func (p *prover) compute(a, rest *agenda, then func() bool) bool {
	result, expression := a.args[0], a.args[1]
	if a.op == opEquation && p.unbound(result, a.frame) == nil {
		result, expression = expression, result
		if p.unbound(result, a.frame) == nil {
			return p.compare(a) && p.prove(rest, then)
		}
	}
	value := p.evaluate(expression, a.frame)
	if value.Decimal == nil {
		return false
	}
	name, ok := value.numeral()
	if !ok && (p.guesses == 0 || p.from != nil) {
		panic(giveUp{errEndless})
	} else if !ok {
		return false // so long a number is not at hand
	}
	before := len(p.named)
	number := p.ofName(name)
	p.noteMade(len(p.named) - before)
	return p.match([]*cell{p.instantiate(result, a.frame)}, []*cell{number}, rest, then)
}

func (p *prover) between(a, rest *agenda, then func() bool) bool {
	arg := func(i int) *cell { return p.instantiate(a.args[i], a.frame) }
	low, errLow := strconv.Atoi(arg(0).name)
	high, errHigh := strconv.Atoi(arg(1).name)
	if arg(1).name == "inf" || arg(1).name == "infinite" {
		high, errHigh = 1<<62, nil
	}
	if errLow != nil || errHigh != nil {
		return false
	}
	if arg(2).kind != variable {
		n, err := strconv.Atoi(arg(2).name)
		isBetween := err == nil && low <= n && n <= high
		return isBetween && p.prove(rest, then)
	}
	if float64(high)-float64(low) > 10*maxMade {
		panic(giveUp{errTooManyGuesses})
	}
	for i := 0; low <= high && i <= high-low; i++ {
		if p.match([]*cell{arg(2)}, []*cell{p.ofName(strconv.Itoa(low + i))}, rest, then) {
			return true
		}
	}
	return false
}

// resolve goes on with each fact and each clause of proc that matches args.
func (p *prover) resolve(proc *procedure, args []*cell, rest *agenda, then func() bool) bool {
	if proc.isHidden {
		panic(giveUp{errors.New("it is built on " + proc.String() + ", which is hidden")})
	}
	if proc.derived != nil {
		stops := func(tuple []*cell) bool { return p.match(args, tuple, rest, then) }
		return slices.ContainsFunc(p.matching(proc, args), stops)
	}
	if proc.facts != nil && p.lookUp(proc.facts, args, rest, then) {
		return true
	}
	head := make([]*cell, len(args))
	for _, c := range proc.clauses {
		frame := make([]cell, c.variables)
		for i := range frame {
			frame[i].kind = variable
		}
		for i, pattern := range c.head {
			head[i] = p.instantiate(pattern, frame)
		}
		if p.match(head, args, push(c.body, frame, rest), then) {
			return true
		}
	}
	return false
}

// lookUp goes on with each fact that matches args.
func (p *prover) lookUp(r *structure.Relation, args []*cell, rest *agenda, then func() bool) bool {
	count, fact := p.factsFor(r, args)
	tuple := make([]*cell, len(args))
	for i := range count {
		for position, e := range r.Tuple(fact(i)) {
			tuple[position] = p.ofElement(e)
		}
		if p.match(args, tuple, rest, then) {
			return true
		}
	}
	return false
}

// factsFor returns a list of facts among which are all that match args.
func (p *prover) factsFor(r *structure.Relation, args []*cell) (count int, fact func(int) structure.Fact) {
	count, fact = r.Len(), func(i int) structure.Fact { return structure.Fact(i) }
	for position, arg := range args {
		if known := p.ground(arg); known != nil {
			if p.locate(known) != inStructure {
				return 0, nil
			}
			if facts := r.At(position, known.element); facts.Len() < count {
				count, fact = facts.Len(), facts.Get
			}
		}
	}
	return count, fact
}

// locate finds out whether a ground term is an element.
func (p *prover) locate(c *cell) elementStatus {
	if c.status == notLookedUp {
		c.status = outside
		if len(p.elements) < p.s.Size() { // or else each element has its cell
			p.spend(int(c.size))
			if e, ok := p.s.Lookup(c.term().elementName()); ok {
				c.element, c.status = e, inStructure
			}
		}
	}
	return c.status
}

// match unifies two tuples, goes on with the rest, and takes the values back.
func (p *prover) match(a, b []*cell, rest *agenda, then func() bool) bool {
	p.spend(1)
	mark := len(p.trail)
	stop := slices.EqualFunc(a, b, p.unify) && p.prove(rest, then)
	p.undo(mark)
	return stop
}

func (p *prover) undo(mark int) {
	for _, v := range p.trail[mark:] {
		v.bound = nil
	}
	p.trail = p.trail[:mark]
}

func (p *prover) unify(a, b *cell) bool {
	a, b = a.deref(), b.deref()
	if b.kind == variable {
		a, b = b, a
	}
	switch {
	case a == b:
		return true
	case a.kind == variable:
		if p.occurs(a, b) {
			return false
		}
		a.bound, p.trail = b, append(p.trail, a)
		return true
	case a.isGround() && b.isGround():
		return false
	}
	p.spend(1)
	return a.name == b.name && slices.EqualFunc(a.args, b.args, p.unify)
}

func (p *prover) occurs(v, in *cell) bool {
	in = in.deref()
	if in.isGround() || in.kind == variable {
		return in == v
	}
	p.spend(1)
	return slices.ContainsFunc(in.args, func(arg *cell) bool { return p.occurs(v, arg) })
}

// instantiate returns a term of a clause with the variables of frame.
func (p *prover) instantiate(c *cell, frame []cell) *cell {
	switch {
	case c.isGround() || frame == nil:
		return c.deref()
	case c.kind == variable:
		return frame[c.index].deref()
	}
	args := make([]*cell, len(c.args))
	for i, arg := range c.args {
		args[i] = p.instantiate(arg, frame)
	}
	return &cell{name: c.name, args: args}
}

// unbound returns the first variable in c that has no value, or nil.
func (p *prover) unbound(c *cell, frame []cell) *cell {
	if c.kind == variable {
		c, frame = p.instantiate(c, frame), nil
		if c.kind == variable {
			return c
		}
	}
	for i := 0; !c.isGround() && i < len(c.args); i++ {
		p.spend(1)
		if v := p.unbound(c.args[i], frame); v != nil {
			return v
		}
	}
	return nil
}

// ground returns the one cell of a term whose variables all have values, and else nil.
func (p *prover) ground(c *cell) *cell {
	c = c.deref()
	if c.isGround() {
		return c
	} else if c.kind == variable {
		return nil
	}
	p.spend(1)
	args := make([]*cell, len(c.args))
	for i, arg := range c.args {
		args[i] = p.ground(arg)
		if args[i] == nil {
			return nil
		}
	}
	before := len(p.compounds)
	c = p.compound(c.name, args)
	p.noteMade(len(p.compounds) - before)
	return c
}

// noteMade counts new terms, of which only a tabled recursion can make ever more.
func (p *prover) noteMade(n int) {
	if len(p.unfinished) > 0 {
		p.made += n
		if p.made > maxMade {
			panic(giveUp{errEndless})
		}
	}
}
