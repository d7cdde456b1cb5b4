package shortest

import (
	"slices"

	"folearn/erm/internal/ground"
	"folearn/gaifman"
	"folearn/internal/bitset"
	"folearn/logic"
	"folearn/structure"
)

// explorer finds the formulas of one atom, and the guards, that mention a newest variable of a table.
type explorer struct {
	*table
	found  *itemSet
	guards []*guard
	// dictionaries has, for the variables that have been asked for, their elements in the order of the rows.
	dictionaries map[int]*ground.Dictionary[structure.Element]
	// pending are the families that bind variables. They are added last, after any plain atom with their column.
	pending []family
}

func (t *table) explore() ([]*item, []*guard) {
	x := &explorer{table: t, found: newItemSet(t, 1), dictionaries: map[int]*ground.Dictionary[structure.Element]{}}
	for v := t.newest; v < len(t.values); v++ {
		for _, a := range t.problem.Structure.Attributes() {
			if a.Relation() == nil && a.Arity() == 1 {
				x.addAttribute(a, v)
			}
		}
		x.addEqualities(v)
	}
	for _, r := range t.problem.Structure.Relations() {
		x.addRelation(r)
	}
	slices.SortStableFunc(x.pending, func(a, b family) int { return a.rank - b.rank })
	for _, f := range x.pending {
		x.addBoth(f)
	}
	return x.found.items(), x.guards
}

// collectAtoms returns all formulas of one atom.
func (t *table) collectAtoms() []*item {
	fresh, _ := t.fresh()
	if t.parent == nil {
		return fresh
	}
	s := newItemSet(t, 1)
	for _, above := range t.parent.atoms() {
		if above.rank <= t.rankLeft() && !t.stopped() {
			it := t.inherit(above)
			it.gainBound = min(it.gainBound, t.gainBound(it.column))
			s.add(it)
		}
	}
	for _, it := range fresh {
		s.add(it)
	}
	return s.items()
}

func (x *explorer) addBoth(f family) {
	f.addTo(x.found)
	f.negation().addTo(x.found)
}

// depthsOf returns the set of the tables that bind some variables.
func (t *table) depthsOf(variables ...int) (depths uint64) {
	for _, v := range variables {
		home := t
		for v < home.newest {
			home = home.parent
		}
		depths |= 1 << home.depth
	}
	return depths
}

func (x *explorer) elements(v int) *ground.Dictionary[structure.Element] {
	if x.dictionaries[v] == nil {
		x.dictionaries[v] = ground.NewDictionary(ground.Gather(x.values[v], x.rows, ground.None), ground.None)
	}
	return x.dictionaries[v]
}

// where returns the rows that pass a test, which is given their places in the list of rows.
func (t *table) where(holds func(i int) bool) bitset.Set {
	set := t.newSet()
	for i, row := range t.rows {
		if holds(i) {
			set.Add(int(row))
		}
	}
	return set
}

// addTest adds an atom without constants, and its negation.
func (x *explorer) addTest(column bitset.Set, depths uint64, write func(negated bool) logic.Formula) {
	for sign, column := range []bitset.Set{column, x.all().AndNot(column)} {
		x.found.add(&item{
			column: column, size: 1, op: neither, depths: depths, gainBound: x.gainBound(column),
			write: func(negated bool) logic.Formula { return write(negated != (sign == 1)) },
		})
	}
}

// comparison writes a comparison or its negation. Where no value is missing, that is the opposite comparison.
func comparison(op logic.Op, left, right logic.Term, negated, isTotal bool) logic.Formula {
	if negated && isTotal {
		op, negated = op.Negated(), false
	}
	return signed(logic.Compare{Op: op, Left: left, Right: right}, negated)
}

func signed(f logic.Formula, negated bool) logic.Formula {
	if negated {
		return logic.Not{Body: f}
	}
	return f
}

// addEqualities compares a variable with the earlier ones, and with each element.
func (x *explorer) addEqualities(v int) {
	for u := range v {
		same := x.where(func(i int) bool { return x.values[u][x.rows[i]] == x.values[v][x.rows[i]] })
		x.addTest(same, x.depthsOf(u, v), func(negated bool) logic.Formula {
			return comparison(logic.Eq, x.variable(v), x.variable(u), negated, true)
		})
	}
	if x.problem.Params == 0 {
		return
	}
	elements := x.elements(v)
	x.reserve(len(x.rows) * 12)
	x.addBoth(family{
		table: x.table, runs: newRuns(x.rows, elements.Index, len(elements.Values)), depths: x.depthsOf(v),
		named: func(member int) []structure.Element { return elements.Values[member : member+1] },
		write: func(member int, negated bool) logic.Formula {
			return comparison(logic.Eq, x.variable(v), x.name(elements.Values[member]), negated, true)
		},
	})
}

func (w *shared) name(e structure.Element) logic.Term { return logic.Text(w.problem.Structure.Name(e)) }

// codes returns, in the order of the rows, the codes that the examples see of an
// attribute at a variable. It returns nil if no element there has one.
func (x *explorer) codes(a *structure.Attribute, v int) []int64 {
	if a == x.sorts.Numeral() && !x.isQuantity[v] {
		return nil
	}
	elements := x.elements(v)
	byElement, isEmpty := slices.Repeat([]int64{ground.NoCode}, len(elements.Values)), true
	for i, e := range elements.Values {
		if code, ok := a.Code(e); ok {
			byElement[i], isEmpty = code, false
		}
	}
	if isEmpty {
		return nil
	}
	codes := ground.PerRow(elements, byElement, ground.NoCode)
	if sees := x.problem.View.Values(a); sees != nil {
		for i, row := range x.rows {
			if codes[i] != ground.NoCode && !sees(int(x.example[row]), x.values[v][row]) {
				codes[i] = ground.NoCode
			}
		}
	}
	return codes
}

// addAttribute compares an attribute at a variable with each constant, and with itself at the earlier variables.
func (x *explorer) addAttribute(a *structure.Attribute, v int) {
	codes := x.codes(a, v)
	if codes == nil || x.stopped() {
		return
	}
	at := func(v int) logic.Attr { return logic.Attr{Name: a.Name(), Args: logic.Terms(x.variable(v))} }
	x.addValues(a, at(v), codes, x.depthsOf(v))
	for u := range v {
		others := x.codes(a, u)
		if others == nil {
			continue
		}
		both := x.where(func(i int) bool { return codes[i] != ground.NoCode && others[i] != ground.NoCode })
		less := x.where(func(i int) bool { return codes[i] < others[i] }).And(both)
		more := x.where(func(i int) bool { return codes[i] > others[i] }).And(both)
		isTotal := slices.Equal(both, x.all())
		columns := []bitset.Set{
			logic.Eq: both.AndNot(less.Or(more)), logic.Ne: less.Or(more),
			logic.Lt: less, logic.Le: both.AndNot(more), logic.Gt: more, logic.Ge: both.AndNot(less),
		}
		if a.Kind() == structure.Text {
			columns = columns[:logic.Lt]
		}
		for op, column := range columns {
			x.addTest(column, x.depthsOf(u, v), func(negated bool) logic.Formula {
				return comparison(logic.Op(op), at(v), at(u), negated, isTotal)
			})
		}
	}
}

// addValues compares a term, which has the given codes in the order of the rows, with each constant.
func (x *explorer) addValues(a *structure.Attribute, term logic.Attr, codes []int64, depths uint64) {
	present := x.where(func(i int) bool { return codes[i] != ground.NoCode })
	x.addTest(present, depths, func(negated bool) logic.Formula { return signed(logic.Missing{Term: term}, !negated) })
	var ops []logic.Op
	if a.Distinct() <= gaifman.MaxValues {
		ops = append(ops, logic.Eq, logic.Ne)
	}
	if a.Kind() != structure.Text { // of two atoms with one column the first is kept, and a threshold reads better
		ops = slices.Insert(ops, min(len(ops), 1), logic.Ge, logic.Le)
	}
	if ops == nil {
		return
	}
	values, byValue := sortedRuns(x.rows, codes)
	x.reserve(len(codes)*4 + len(values)*12)
	isTotal := slices.Equal(present, x.all())
	for _, op := range ops {
		f := family{table: x.table, runs: byValue, depths: depths}
		f.write = func(member int, negated bool) logic.Formula {
			return comparison(op, term, constant(a, values[member]), negated, isTotal)
		}
		switch op {
		case logic.Ge:
			f.selects = fromRun
		case logic.Le:
			f.selects = untilRun
		case logic.Ne:
			f.invert, f.always = true, x.all().AndNot(present)
		}
		f.addTo(x.found)
		if !isTotal { // else each negation is in another of these families
			f.negation().addTo(x.found)
		}
	}
}

// sortedRuns returns the distinct codes of some rows in ascending order, and the rows with each.
func sortedRuns(rows []int32, codes []int64) ([]int64, runs) {
	d := ground.NewDictionary(codes, ground.NoCode)
	values, places := slices.Sorted(slices.Values(d.Values)), make([]int32, len(d.Values))
	for i, value := range d.Values {
		place, _ := slices.BinarySearch(values, value)
		places[i] = int32(place)
	}
	// The rows without a code get a run of their own, which is then dropped.
	all := newRuns(rows, ground.PerRow(d, places, int32(len(values))), len(values)+1)
	return values, runs{all.rows, all.starts[:len(values)+1]}
}

func constant(a *structure.Attribute, code int64) logic.Term {
	if a.Kind() == structure.Number {
		if number, err := logic.FromDecimal(a.Decimal(code)); err == nil {
			return number
		}
	}
	return logic.Text(a.Format(code))
}
