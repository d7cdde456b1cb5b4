package shortest

import (
	"slices"

	"folearn/erm/internal/ground"
	"folearn/erm/learn"
	"folearn/internal/lists"
	"folearn/logic"
	"folearn/structure"
)

// argument is a variable, by its number, or else an element.
type argument struct {
	variable int
	element  structure.Element
}

const parameter = -1 // in place of a variable

// pattern is an atom of a relation. It binds the variables that are not in hand.
type pattern struct {
	relation *structure.Relation
	args     []argument
	inHand   int   // the number of variables in hand
	binds    []int // the first position of each further variable
}

// match is a fact that fits a pattern at a row.
type match struct {
	row  int32
	fact structure.Fact
}

const matchBytes = 32 // with the lists that are made of matches

// addRelation finds every pattern of r that has a newest variable and matches somewhere.
// It starts from the first position that has such a variable, which is the anchor.
func (x *explorer) addRelation(r *structure.Relation) {
	sees, anchors := x.problem.View.Facts(r), r.Arity()
	if r.Symmetric() && sees == nil && len(r.Weights()) == 0 {
		anchors = 1
	}
	for anchor := range anchors {
		if x.skipsHubs && x.hasHubs(r, anchor) {
			continue
		}
		for v := x.newest; v < len(x.values); v++ {
			x.addAnchored(r, anchor, v, sees)
		}
	}
}

// hasHubs reports whether the elements at a position have very many facts there, on average.
func (w *shared) hasHubs(r *structure.Relation, position int) bool {
	return r.Len() > w.hubDegree*r.Distinct(position)
}

func (w *shared) hasHubsAnywhere(r *structure.Relation) bool {
	for position := range r.Arity() {
		if w.hasHubs(r, position) {
			return true
		}
	}
	return false
}

func (x *explorer) addAnchored(r *structure.Relation, anchor, v int, sees func(int, structure.Fact) bool) {
	elements := x.elements(v)
	lists, reserved := make([]anchoredFacts, len(elements.Values)), 0
	for i, e := range elements.Values {
		lists[i] = x.factsAt(anchoring{r, anchor, e, x.rankLeft() + x.problem.Params - len(x.named)})
		reserved += len(lists[i].anywhere) * int(elements.Counts[i])
	}
	if !x.reserve(reserved * matchBytes) {
		return
	}
	matches := make([]match, 0, reserved)
	var facts []structure.Fact
	for i, row := range x.rows {
		facts = lists[elements.Index[i]].appendFor(facts[:0], x.table, row)
		for _, fact := range facts {
			if sees == nil || sees(int(x.example[row]), fact) {
				matches = append(matches, match{row, fact})
			}
		}
		if cap(matches) > reserved {
			if !x.reserve((cap(matches) - reserved) * matchBytes) {
				return
			}
			reserved = cap(matches)
		}
	}
	x.extend(pattern{relation: r, inHand: len(x.values)}, anchor, v, matches)
	x.reserve(-reserved * matchBytes)
}

// extend tries each argument for the next position of a pattern that has a variable at its anchor.
func (x *explorer) extend(p pattern, anchor, anchored int, matches []match) {
	position, r := len(p.args), p.relation
	if len(matches) == 0 || x.stopped() {
		return
	}
	if position == r.Arity() {
		x.addPattern(p, matches)
		return
	}
	try := func(p pattern, variable int, matches []match) {
		p.args = append(slices.Clip(p.args), argument{variable: variable})
		x.extend(p, anchor, anchored, matches)
	}
	if position == anchor {
		try(p, anchored, matches)
		return
	}
	found := lists.Map(matches, func(m match) structure.Element { return r.Element(m.fact, position) })
	for v, values := range x.values {
		if v < x.newest || position > anchor {
			try(p, v, filter(matches, func(i int, m match) bool { return found[i] == values[m.row] }))
		}
	}
	for v, first := range p.binds {
		try(p, p.inHand+v, filter(matches, func(i int, m match) bool { return found[i] == r.Tuple(m.fact)[first] }))
	}
	if len(p.binds) < x.rankLeft() {
		binding := p
		binding.binds = append(slices.Clip(p.binds), position)
		try(binding, p.inHand+len(p.binds), matches)
	}
	if x.problem.Params > 0 {
		try(p, parameter, x.withinParams(r, append(p.slots(), position), matches))
	}
}

func filter(matches []match, keep func(i int, m match) bool) (kept []match) {
	for i, m := range matches {
		if keep(i, m) {
			kept = append(kept, m)
		}
	}
	return kept
}

// slots returns the positions of the parameters.
func (p pattern) slots() (positions []int) {
	for position, arg := range p.args {
		if arg.variable == parameter {
			positions = append(positions, position)
		}
	}
	return positions
}

// withinParams returns the matches whose elements at some positions may all be named.
func (x *explorer) withinParams(r *structure.Relation, slots []int, matches []match) []match {
	if len(x.named)+len(slots) <= x.problem.Params {
		return matches
	}
	named := slices.Clone(x.named)
	return filter(matches, func(_ int, m match) bool {
		named = named[:len(x.named)]
		for _, position := range slots {
			if e := r.Tuple(m.fact)[position]; !slices.Contains(named, e) {
				named = append(named, e)
			}
		}
		return len(named) <= x.problem.Params
	})
}

// instances numbers the different choices of a pattern's parameters among its matches.
// It returns the number for each match, and a fact with each choice.
func (p pattern) instances(matches []match) (instanceOf []int32, facts []structure.Fact) {
	instanceOf = make([]int32, len(matches))
	for _, position := range p.slots() {
		keys := make([]int64, len(matches))
		for i, m := range matches {
			keys[i] = int64(instanceOf[i])<<32 | int64(p.relation.Tuple(m.fact)[position])
		}
		instanceOf = ground.NewDictionary(keys, ground.NoCode).Index
	}
	for i, instance := range instanceOf {
		if int(instance) == len(facts) {
			facts = append(facts, matches[i].fact)
		}
	}
	return instanceOf, facts
}

// instance returns the pattern with the elements of a fact for its parameters.
func (p pattern) instance(fact structure.Fact) pattern {
	p.args = slices.Clone(p.args)
	for position, e := range p.relation.Tuple(fact) {
		p.args[position].element = e
	}
	return p
}

func (p pattern) named() (elements []structure.Element) {
	for _, position := range p.slots() {
		elements = append(elements, p.args[position].element)
	}
	return distinct(elements)
}

func (w *shared) atom(p pattern) logic.Atom {
	atom := logic.Atom{Relation: p.relation.Name()}
	for _, arg := range p.args {
		if arg.variable == parameter {
			atom.Args = append(atom.Args, w.name(arg.element))
		} else {
			atom.Args = append(atom.Args, w.variable(arg.variable))
		}
	}
	return atom
}

// addPattern adds, for each choice of a pattern's parameters, an atom or a guard.
func (x *explorer) addPattern(p pattern, matches []match) {
	instanceOf, facts := p.instances(matches)
	rows := lists.Map(matches, func(m match) int32 { return m.row })
	f := family{table: x.table, runs: newRuns(rows, instanceOf, len(facts)), rank: len(p.binds)}
	x.reserve(4*len(rows) + 8*len(facts))
	for _, arg := range p.args {
		if arg.variable != parameter && arg.variable < p.inHand {
			f.depths |= x.depthsOf(arg.variable)
		}
	}
	if p.slots() != nil {
		f.named = func(member int) []structure.Element { return p.instance(facts[member]).named() }
	}
	if len(p.binds) > 0 {
		x.addGuards(f, p, facts)
		return
	}
	f.write = func(member int, negated bool) logic.Formula {
		return signed(x.atom(p.instance(facts[member])), negated)
	}
	x.addBoth(f)
	if f.named == nil {
		x.addWeights(p, matches, f.depths)
	}
}

// addWeights compares each attribute of the facts that an atom matches with each constant.
func (x *explorer) addWeights(p pattern, matches []match, depths uint64) {
	for _, a := range p.relation.Weights() {
		codes, sees := slices.Repeat([]int64{ground.NoCode}, len(x.rows)), x.problem.View.Values(a)
		for _, m := range matches {
			code, ok := a.FactCode(m.fact)
			if ok && (sees == nil || sees(int(x.example[m.row]), structure.Element(m.fact))) {
				at, _ := slices.BinarySearch(x.rows, m.row)
				codes[at] = code
			}
		}
		x.addValues(a, logic.Attr{Name: a.Name(), Args: x.atom(p).Args}, codes, depths)
	}
}

// addGuards adds the instances of a pattern as guards, and the formulas that only count their
// matches. The runs of f have a row as often as it has a match.
func (x *explorer) addGuards(f family, p pattern, facts []structure.Fact) {
	guards := lists.Map(facts, func(fact structure.Fact) *guard { return x.newGuard(p.instance(fact), f.depths) })
	x.guards = append(x.guards, guards...)
	x.reserve(itemBytes * len(guards))
	matched, degrees := f.tally()
	for least := 1; len(degrees) > 0 && x.reserve(4*(len(matched.rows)+len(matched.starts))); {
		q := quantifier{least: least}
		f.runs = matched
		f.write = func(member int, negated bool) logic.Formula { return guards[member].formula(q, nil, negated) }
		x.pending = append(x.pending, f)
		if x.problem.Logic == learn.FO {
			break
		}
		least = slices.Min(degrees) + 1
		matched, degrees = matched.atLeast(least, degrees)
	}
}

// tally returns the runs without repeats, and how often each of their rows stood there.
func (r runs) tally() (once runs, counts []int) {
	once.starts = make([]int32, 1, len(r.starts))
	for member := range r.members() {
		run := r.of(member, member+1)
		for i, row := range run {
			if i == 0 || row != run[i-1] {
				once.rows, counts = append(once.rows, row), append(counts, 0)
			}
			counts[len(counts)-1]++
		}
		once.starts = append(once.starts, int32(len(once.rows)))
	}
	return once, counts
}

// atLeast keeps, of the result of tally, the rows with a count of least or more.
func (r runs) atLeast(least int, counts []int) (kept runs, keptCounts []int) {
	kept.starts = make([]int32, 1, len(r.starts))
	for member := range r.members() {
		for i := r.starts[member]; i < r.starts[member+1]; i++ {
			if counts[i] >= least {
				kept.rows, keptCounts = append(kept.rows, r.rows[i]), append(keptCounts, counts[i])
			}
		}
		kept.starts = append(kept.starts, int32(len(kept.rows)))
	}
	return kept, keptCounts
}
