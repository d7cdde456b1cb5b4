package prolog

import "slices"

// tables holds the answers of recursive calls, so that cycles and left
// recursion end. A call that meets itself takes the answers so far, and the
// outermost call of a cycle starts again until no answer is new.
type tables struct {
	byCall     map[*cell]*table
	unfinished []*table // in the order of their first calls
	oldest     int      // the first of those that the current call has needed
	pass       int
	found      int // the answers of all tables
}

type table struct {
	answers    [][]*cell
	known      map[*cell]bool
	place      int // in unfinished
	pass       int // in which it was last filled
	isRunning  bool
	isComplete bool
}

// consultTable goes on with each answer of a tabled call.
func (p *prover) consultTable(proc *procedure, args []*cell, rest *agenda, then func() bool) bool {
	given := make([]*cell, len(args))
	for i, arg := range args {
		given[i] = p.ground(arg)
	}
	if p.byCall == nil {
		p.byCall = map[*cell]*table{}
	}
	key := p.key(proc, given)
	t := p.byCall[key]
	if t == nil {
		t = &table{known: map[*cell]bool{}, place: len(p.unfinished), pass: -1}
		p.byCall[key], p.unfinished = t, append(p.unfinished, t)
	}
	switch {
	case t.isComplete:
	case t.isRunning || t.pass == p.pass:
		p.oldest = min(p.oldest, t.place)
	default:
		p.fill(t, proc, given)
	}
	for i := 0; i < len(t.answers); i++ { // the list may grow meanwhile
		if p.match(args, t.answers[i], rest, then) {
			return true
		}
	}
	return false
}

// key returns a cell that stands for a call or an answer.
func (p *prover) key(proc *procedure, args []*cell) *cell {
	parts := append(slices.Clone(args), p.ofName(emptyName))
	for i, arg := range parts {
		if arg == nil {
			parts[i] = p.ofName("\x00open")
		}
	}
	return p.compound(proc.name, parts)
}

func (p *prover) fill(t *table, proc *procedure, given []*cell) {
	const none = 1 << 62
	outer, isFirst := p.oldest, t.pass < 0
	t.isRunning = true
	for {
		before := p.found
		p.oldest, t.pass = none, p.pass
		p.answers(proc, given, func(tuple []*cell) {
			if key := p.key(proc, tuple); !t.known[key] {
				t.known[key], t.answers = true, append(t.answers, slices.Clone(tuple))
				p.found++
			}
		})
		if !isFirst || p.oldest < t.place { // an outer call decides when to stop
			p.oldest = min(outer, p.oldest, t.place)
			break
		}
		if p.oldest == none || p.found == before {
			for _, done := range p.unfinished[t.place:] {
				done.isComplete, done.known = true, nil
			}
			p.unfinished, p.oldest = p.unfinished[:t.place], outer
			break
		}
		p.pass++
	}
	t.isRunning = false
}

// derivedTuples are all tuples of a procedure whose rules have run to their end without a guess. Later
// calls look them up, since running a rule such as Y is X + 1 backwards would try every X each time.
type derivedTuples struct {
	cells []*cell // one tuple after another, with repeats

	// Made at the first call, without repeats:
	all        [][]*cell
	byArgument []map[*cell][][]*cell
}

// matching returns tuples among which are all that match args.
func (p *prover) matching(proc *procedure, args []*cell) [][]*cell {
	d := proc.derived
	if d.byArgument == nil {
		for range args {
			d.byArgument = append(d.byArgument, map[*cell][][]*cell{})
		}
		seen := map[*cell]bool{}
		for tuple := range slices.Chunk(d.cells, len(args)) {
			if key := p.key(proc, tuple); !seen[key] {
				seen[key], d.all = true, append(d.all, tuple)
				for i, c := range tuple {
					d.byArgument[i][c] = append(d.byArgument[i][c], tuple)
				}
			}
		}
	}
	tuples := d.all
	for i, arg := range args {
		if known := p.ground(arg); known != nil && len(d.byArgument[i][known]) < len(tuples) {
			tuples = d.byArgument[i][known]
		}
	}
	return tuples
}

// eachCall calls visit for the procedure calls among goals.
func eachCall(goals []*goal, visit func(*goal)) {
	for _, g := range goals {
		if g.op == opCall {
			visit(g)
		}
		for _, branch := range g.branches {
			eachCall(branch, visit)
		}
	}
}

// chooseRecursion decides how the prover ends the recursion of p, if there is any.
func (p *procedure) chooseRecursion() {
	var direct, indirect bool
	descends := make([]int, p.arity)
	for i := range descends {
		descends[i] = i
	}
	seen := map[*procedure]bool{}
	for _, c := range p.clauses {
		eachCall(c.body, func(g *goal) {
			if g.called != p {
				indirect = indirect || g.called.reaches(p, seen)
				return
			}
			direct = true
			descends = slices.DeleteFunc(descends, func(i int) bool { return !c.head[i].hasPart(g.args[i]) })
		})
	}
	p.isTabled = indirect || direct && len(descends) == 0
	if direct && !p.isTabled {
		p.descends = descends
	}
}

func (p *procedure) reaches(target *procedure, seen map[*procedure]bool) bool {
	found := p == target
	if !found && !seen[p] {
		seen[p] = true
		for _, c := range p.clauses {
			eachCall(c.body, func(g *goal) { found = found || g.called.reaches(target, seen) })
		}
	}
	return found
}

// hasPart reports whether a term of a clause is a proper part of another, c.
func (c *cell) hasPart(part *cell) bool {
	holdsPart := func(arg *cell) bool { return arg.equals(part) || arg.hasPart(part) }
	return !c.isGround() && slices.ContainsFunc(c.args, holdsPart)
}

func (c *cell) equals(other *cell) bool {
	if c.isGround() || other.isGround() {
		return c == other
	}
	sameFunctor := c.kind == other.kind && c.name == other.name && c.index == other.index
	return sameFunctor && slices.EqualFunc(c.args, other.args, (*cell).equals)
}
