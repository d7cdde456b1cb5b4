package ground

import (
	"cmp"
	"slices"

	"folearn/erm/internal/tuning"
	"folearn/erm/learn"
	"folearn/internal/bitset"
	"folearn/internal/lists"
	"folearn/internal/structure/sorts"
	"folearn/structure"
)

// explorer finds the atoms of a new table. It visits the table's columns in order, and
// relates each to those before it, so that every atom is met at its newest column.
type explorer struct {
	*Table
	reach float32 // the most bits of the terms of one atom
	bound float32 // the same for the present pass
	// allowance is the work after which only the plainest atoms are tried. No relation may
	// take more than a share of it, lest a dense one leave nothing for the others.
	allowance int64
	spent     []int64 // by relation
	limit     int64   // of the table's work, for the relation at hand
	visible   []*Column
	newest    *Column
	keys      map[*Column]*Dictionary[structure.Element]
	values    map[*Column][]structure.Element
	incidents map[incidenceKey]*incidence
	met       map[uint64]bool
}

type incidenceKey struct {
	column *Column
	at     *sorts.Sort
}

// Reach returns the most bits that the terms of one literal of t may cost.
func (t *Table) Reach() float32 {
	return max(t.World.Reach-tuning.DepthBits*float32(t.Depth), t.World.Reach/2)
}

func (t *Table) explore() {
	x := &explorer{
		Table: t, reach: t.Reach(), met: map[uint64]bool{},
		keys: map[*Column]*Dictionary[structure.Element]{}, values: map[*Column][]structure.Element{},
		incidents: map[incidenceKey]*incidence{}, spent: make([]int64, len(t.World.sees)),
	}
	x.allowance = int64(x.reach * x.reach * float32(tuning.ExploreCells*(t.Rows+tuning.FirstSample/8)))
	// No join makes up for an atom that is missing near the root, so those get much from the first round on.
	isNear := t.Entry == nil || t.isJoinedToFirst()
	if t.Entry == nil {
		x.allowance = max(16*x.allowance, 2*tuning.FirstWork)
	} else if isNear {
		x.allowance = max(x.allowance, int64((t.World.Reach-tuning.FirstReach+0.25)*tuning.FirstWork))
	}
	var older []*Column
	for above := t.Parent(); above != nil; above = above.Parent() {
		older = slices.Concat(above.Columns, older)
	}
	// The cheap atoms of all columns come before the dear ones of any, in case the work runs out.
	for _, share := range []float32{0.6, 1} {
		x.bound = share * x.reach
		x.visible = lists.Filter(older, func(c *Column) bool { return c.Terms.Bits() <= x.bound })
		x.visitColumns()
	}
	t.IsIncomplete = t.IsIncomplete && isNear
	t.addSiblings()
}

// isJoinedToFirst reports whether one join from the examples' first element leads to t.
func (t *Table) isJoinedToFirst() bool {
	return t.Depth == 1 && t.Entry.Terms() == nil && slices.Contains(t.Entry.Step.Args, t.World.first)
}

func (x *explorer) visitColumns() {
	for i := 0; i < len(x.Columns); i++ {
		slices.SortStableFunc(x.Columns[i:], func(a, b *Column) int { return cmp.Compare(a.Terms.Bits(), b.Terms.Bits()) })
		x.newest = x.Columns[i]
		if x.newest.Terms != nil && (x.Work > 2*x.allowance || x.newest.Terms.Bits() > x.bound) {
			break
		}
		x.visible = append(x.visible, x.newest)
		for _, at := range x.newest.Sort.Partners() {
			if !x.leadsOn(at) {
				continue
			}
			spent, before := &x.spent[at.Relation.Index()], x.Work
			x.limit = min(2*x.allowance, before+x.shareOf(at.Relation)-*spent)
			if x.newest.Terms == nil || x.limit > before {
				x.joinFrom(at)
			}
			if x.newest.Terms != nil {
				*spent += x.Work - before
			}
			x.IsIncomplete = x.IsIncomplete || x.Work > x.limit
		}
	}
}

// shareOf returns the work that may go into the atoms of a relation with terms. One that says
// something of the example itself gets more than one that is the same for all examples.
func (x *explorer) shareOf(r *structure.Relation) int64 {
	isOwn := func(at *sorts.Sort) bool {
		return at.Distinct > 2*tuning.HubDegree || x.World.first.Sort.Distance(at) < tuning.RareBits
	}
	if slices.ContainsFunc(x.World.Sorts.At(r), isOwn) {
		return x.allowance / 3
	}
	return x.allowance / 16
}

// leadsOn reports whether a join from a position may be read, and finds anything that one
// from an earlier position does not.
func (x *explorer) leadsOn(at *sorts.Sort) bool {
	mirrored := at.Index == 1 && at.Relation.Symmetric()
	return !mirrored && !x.hides(at.Relation) && x.newest.Sort.Distance(at) <= x.bound/2
}

func (x *explorer) valuesOf(c *Column) []structure.Element {
	if x.values[c] == nil {
		x.values[c] = Inherit(x.Table, c.Table, c.Values)
		x.Work += int64(x.Rows)
	}
	return x.values[c]
}

func (x *explorer) incidenceOf(c *Column, at *sorts.Sort) *incidence {
	key := incidenceKey{c, at}
	if x.incidents[key] == nil {
		if x.keys[c] == nil && c.Table == x.Table {
			x.keys[c] = c.Dictionary()
		} else if x.keys[c] == nil {
			x.keys[c] = NewDictionary(x.valuesOf(c), None)
		}
		x.incidents[key] = x.incidence(at, x.keys[c])
	}
	return x.incidents[key]
}

// joinFrom finds the atoms that have the newest column at a position, and older columns
// or new variables at the others.
func (x *explorer) joinFrom(at *sorts.Sort) {
	in := x.incidenceOf(x.newest, at)
	if in.total == 0 {
		return
	}
	args := with(make([]*Column, at.Relation.Arity()), at.Index, x.newest)
	isWhole := !x.World.isFiltered(at.Relation)
	switch {
	case len(args) == 1 && isWhole:
		x.addDegrees(args, at, in)
		return
	case x.World.isBlocked(at):
	case in.total <= tuning.HubDegree*x.Rows || !isWhole && in.total <= tuning.MostRows:
		m := x.read(in)
		x.bind(args, at.Index, m, bitset.Full(len(m.rows)), 0)
		x.addHub(in)
		return
	case isWhole:
		x.addDegrees(args, at, in)
		x.addHub(in)
	}
	for _, other := range x.World.Sorts.At(at.Relation) {
		for _, partner := range x.visible {
			if other != at && x.fits(partner, other, args) {
				x.joinPair(with(args, other.Index, partner), at, other)
			}
		}
	}
}

// joinPair finds the atoms with two given columns, the first of which is at a hub.
func (x *explorer) joinPair(args []*Column, at, other *sorts.Sort) {
	total := func(s *sorts.Sort) int { return x.incidenceOf(args[s.Index], s).total }
	if x.World.isBlocked(at) || !x.World.isBlocked(other) && total(other) < total(at) {
		at, other = other, at
	}
	isPlain := args[at.Index].Terms == nil && args[other.Index].Terms == nil
	isHub := total(at)/x.Rows > tuning.HubDegree
	isOverLimit := x.Work > x.limit && (!isPlain || isHub)
	switch {
	case x.World.isBlocked(at) || isOverLimit:
	case isHub && x.leavesExample(at.Relation, args):
	case isHub && at.Index+other.Index == 1:
		m := x.find(x.incidenceOf(args[0], x.World.Sorts.At(at.Relation)[0]), x.valuesOf(args[1]))
		x.bind(args, at.Index, m, bitset.Full(len(m.rows)), 0)
	case !isHub || int64(total(at)) <= min(x.allowance/8, tuning.MostRows):
		m := x.read(x.incidenceOf(args[at.Index], at))
		x.bind(args, at.Index, m, x.having(m, other.Index, args[other.Index]), 0)
	}
}

// leavesExample reports whether an atom would lead from classes alone to the facts of other examples.
func (x *explorer) leavesExample(r *structure.Relation, args []*Column) bool {
	return len(args) > 2 && (&Step{Table: x.Table, Args: args}).IsStatic() && x.shareOf(r) > x.allowance/16
}

// fits reports whether a column may stand at a position of an atom.
func (x *explorer) fits(c *Column, at *sorts.Sort, args []*Column) bool {
	distance := c.Sort.Distance(at)
	return distance <= x.bound/2 && distance+termsOf(args).Union(c.Terms).Bits() <= x.bound
}

func termsOf(args []*Column) Terms {
	var terms Terms
	for _, c := range args {
		if c != nil {
			terms = terms.Union(c.Terms)
		}
	}
	return terms
}

// having returns the matches that have a column's value at a position.
func (x *explorer) having(m *matches, position int, c *Column) bitset.Set {
	key := binding{position, c}
	if m.equal == nil {
		m.equal = map[binding]bitset.Set{}
	}
	if m.equal[key] == nil {
		m.equal[key] = m.having(position, x.valuesOf(c))
		x.Work += int64(2 * len(m.rows))
	}
	return m.equal[key]
}

// bind records the atom with the given columns, whose matches are the chosen ones. It
// goes on to the atoms that bind more positions, from the position next on.
func (x *explorer) bind(args []*Column, anchor int, m *matches, chosen bitset.Set, next int) {
	if chosen.Empty() {
		return
	}
	positions := x.World.Sorts.At(m.relation)
	step := x.newStep(m.relation, args, anchor)
	// A position that always holds a variable in hand needs no new one.
	for index, at := range positions {
		for _, c := range x.visible {
			isCandidate := step.Args[index] == nil && c.Terms == nil && x.fits(c, at, args)
			if isCandidate && chosen.Within(x.having(m, index, c)) {
				step.Args = with(step.Args, index, c)
			}
		}
	}
	if x.isNew(step) && !step.isIdle() {
		x.record(step, m, chosen)
	}
	for index := next; index < len(args); index++ {
		for _, c := range x.visible {
			isPlain := len(args) <= 3 && c.Terms == nil && step.Terms == nil
			isRepeated := len(args) > 3 && slices.Contains(args, c)
			isAffordable := isPlain || x.Work < x.limit
			if step.Args[index] == nil && !isRepeated && isAffordable && x.fits(c, positions[index], args) {
				x.Work += int64(len(chosen) + 20)
				x.bind(with(args, index, c), anchor, m, chosen.And(x.having(m, index, c)), index+1)
			}
		}
	}
}

func (x *explorer) newStep(r *structure.Relation, args []*Column, anchor int) *Step {
	s := &Step{Table: x.Table, Relation: r, Args: args, anchor: anchor, Terms: termsOf(args)}
	s.Bits = x.newest.ChoiceBits + x.newest.Bits
	for index, at := range x.World.Sorts.At(r) {
		c := args[index]
		if c == nil {
			continue
		}
		s.Bits += c.Sort.Distance(at)
		if c != x.newest {
			s.Bits += x.argumentBits(c, at)
		}
	}
	if s.Free() > 0 {
		s.Bits++
	}
	s.Astray = x.leadsToMembers(s)
	if s.Astray {
		s.Bits += 2 * tuning.RareBits
	}
	return s
}

// argumentBits is the price of putting a column at a position, where any variable of a
// fitting sort could stand, or a new one.
func (x *explorer) argumentBits(c *Column, at *sorts.Sort) float32 {
	choices := 1
	for _, other := range x.visible {
		if other.Terms == nil && other.Sort.Distance(at) < tuning.RareBits {
			choices++
		}
	}
	if c.Terms != nil {
		return Log2(choices) + c.Bits
	}
	return Log2(max(2, choices))
}

// leadsToMembers reports whether a step goes from a few classes to their many members.
func (x *explorer) leadsToMembers(s *Step) bool {
	if times, _ := x.World.Problem.View.AsOf(); times != nil && x.World.isFiltered(s.Relation) {
		return false // however few the stores are, each has its own history
	}
	things, classes := 0, 0
	for index, at := range x.World.Sorts.At(s.Relation) {
		switch {
		case s.Args[index] == nil:
			things = max(things, at.Distinct)
		case index == 0 && 2*at.Distinct > tuning.HubDegree:
			return false // a fact is about its first argument
		case 2*at.Distinct > tuning.HubDegree && 4*at.Distinct >= s.Args[index].Table.Rows:
			return false // few rows share the value, so it is no class
		default:
			classes = max(classes, at.Distinct)
		}
	}
	return 2*things > tuning.HubDegree && classes <= 2*tuning.StockValues && things >= 2*classes
}

// isIdle reports whether a step from a term says next to nothing about the example. Such steps
// are far more than all others.
func (s *Step) isIdle() bool {
	return s.Terms != nil && s.IsStatic() && s.Free() > 1
}

// isNew gives a step its ID, and reports whether the table has not met it yet.
func (x *explorer) isNew(s *Step) bool {
	s.identify()
	met := x.met[s.ID]
	x.met[s.ID] = true
	return !met
}

func (s *Step) identify() {
	s.ID = Mix(s.Table.ID, uint64(s.Relation.Index()))
	for _, c := range s.Args {
		s.ID = Mix(s.ID, 1)
		if c != nil {
			s.ID = Mix(s.ID, c.ID)
		}
	}
	if s.Closure {
		s.ID = Mix(s.ID, 2)
	}
}

// addDegrees records a step from the newest column alone, without reading its facts.
func (x *explorer) addDegrees(args []*Column, at *sorts.Sort, in *incidence) {
	s := x.newStep(at.Relation, args, at.Index)
	if !x.isNew(s) || s.isIdle() {
		return
	}
	degrees := in.degrees()
	s.Matched = bitset.Where(degrees, func(n int32) bool { return n > 0 })
	x.Work += int64(2 * x.Rows)
	x.Steps = append(x.Steps, s)
	if len(args) > 1 {
		s.Degrees = degrees
		x.addJoin(s, in.total)
	}
}

// record turns an atom into what it can be: a literal, and terms or a join.
func (x *explorer) record(s *Step, m *matches, chosen bitset.Set) {
	s.Matched = bitset.New(x.Rows)
	s.Matched.AddImages(chosen, m.rows)
	total, matched := chosen.Count(), s.Matched.Count()
	x.Work += int64(2*total + len(s.Matched) + 200)
	x.Steps = append(x.Steps, s)
	isFar := s.Terms != nil && s.Terms.Union(Terms{s}).Bits() > x.reach+tuning.LiteralBits
	if total > matched && !isFar {
		s.Degrees = make([]int32, x.Rows)
		for i := range chosen.All {
			s.Degrees[m.rows[i]]++
		}
		x.Work += int64(total + x.Rows)
	}
	switch {
	case s.Free() == 0:
		x.keepFacts(s, m, chosen)
	case isFar:
	case total == matched && x.isWorthATerm(s, matched):
		x.addTerms(s, m, chosen)
		x.keepFacts(s, m, chosen)
		x.addClosure(s, total)
	default:
		x.addJoin(s, total)
	}
}

// isWorthATerm reports whether a step with at most one match a row should add columns
// rather than a table. Terms multiply, so a rare one counts as dearer.
func (x *explorer) isWorthATerm(s *Step, matched int) bool {
	defined := x.Rows
	for _, step := range s.Terms {
		defined = min(defined, step.Matched.Count())
	}
	bits := s.Terms.Union(Terms{s}).Bits() + Log2(defined) - Log2(matched)
	return bits <= x.reach && x.withinRank(s)
}

// withinRank reports whether the step's variables keep to the bound on rank. One may
// still give way to a name.
func (t *Table) withinRank(s *Step) bool {
	bound := t.World.Problem.Rank
	return bound == learn.Unbounded || t.Rank+s.Terms.Rank()+s.Free() <= bound+1
}

func (x *explorer) addTerms(s *Step, m *matches, chosen bitset.Set) {
	s.IsTerm, s.Outputs = true, make([]*Column, len(s.Args))
	for index, bound := range s.Args {
		if bound != nil {
			continue
		}
		values, found := slices.Repeat([]structure.Element{None}, x.Rows), m.at(index)
		for i := range chosen.All {
			values[m.rows[i]] = found[i]
		}
		x.Work += int64(3 * x.Rows)
		c := x.newOutput(s, index, values)
		c.Terms, c.Bits = s.Terms.Union(Terms{s}), Log2(s.Free())+0.5
		if c.Sort.Distinct > 1 && !slices.ContainsFunc(x.visible, c.repeats) && !slices.ContainsFunc(x.Columns, c.repeats) {
			x.Columns = append(x.Columns, c)
		}
	}
}

// repeats reports whether a term has the value of another column wherever it has any.
func (c *Column) repeats(other *Column) bool {
	if c.Sort.Distance(other.Sort) == sorts.Unrelated {
		return false
	}
	for row, e := range c.Values {
		if other.Table != c.Table {
			row = int(c.Table.ancestors[other.Table.Depth][row])
		}
		if e != None && e != other.Values[row] {
			return false
		}
	}
	return true
}

// keepFacts notes the one fact of each row, if it has weights to be read.
func (x *explorer) keepFacts(s *Step, m *matches, chosen bitset.Set) {
	if len(s.Relation.Weights()) == 0 {
		return
	}
	s.Facts = slices.Repeat([]structure.Element{None}, x.Rows)
	for i := range chosen.All {
		s.Facts[m.rows[i]] = structure.Element(m.facts[i])
	}
}

// with returns a copy of a list with one item replaced.
func with[T any](list []T, index int, item T) []T {
	list = slices.Clone(list)
	list[index] = item
	return list
}
