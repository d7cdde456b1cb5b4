package table

import (
	"cmp"
	"slices"
	"sort"
	"strconv"
	"strings"

	"folearn/structure/schema"
)

const (
	// manyRows is the number from which a first column of distinct values is no accident.
	manyRows = 20
	// sampleCells is how many values of a column a guess rests on.
	sampleCells = 5000
	// maxKeyColumns bounds the width of an inferred key.
	maxKeyColumns = 4
)

// keySet holds the values of a key.
type keySet map[string]int32

// index maps the values of some columns to their first rows. It also returns the
// first row that repeats a value or lacks one, or -1, and stops there unless told to go on.
func (db *Database) index(columns []*Column, goOn bool) (rows keySet, fault int) {
	rows, fault = keySet{}, -1
	reader := db.keyReader(columns...)
	var key []byte
	for row := range columns[0].Len() {
		var ok bool
		key, ok = reader.appendTo(key[:0], row)
		if _, again := rows[string(key)]; ok && !again {
			rows[string(key)] = int32(row)
		} else if fault < 0 {
			if fault = row; !goOn {
				break
			}
		}
	}
	return rows, fault
}

// finder returns a function from a key's value to its row. A key that rises needs no index.
func (db *Database) finder(key []*Column) func(value string) (int32, bool) {
	if len(key) > 1 || !ascending(key[0]) {
		rows, _ := db.index(key, true)
		return func(value string) (int32, bool) {
			row, ok := rows[value]
			return row, ok
		}
	}
	return func(value string) (int32, bool) {
		row, ok := sort.Find(key[0].Len(), func(row int) int {
			cell, _ := key[0].Cell(row)
			return cmp.Or(len(value)-len(cell), strings.Compare(value, cell))
		})
		return int32(row), ok
	}
}

// fault returns the first row that keeps the columns from being a key, or -1.
func (db *Database) fault(columns ...*Column) int {
	if ascending(columns[0]) && len(columns) == 1 {
		return -1
	}
	_, fault := db.index(columns, false)
	return fault
}

// ascending reports whether a column holds whole numbers that rise, as most keys do.
func ascending(c *Column) bool {
	last := ""
	for row := range c.Len() {
		cell, _ := c.Cell(row)
		if !isDigits(cell) || len(cell) < len(last) || len(cell) == len(last) && cell <= last {
			return false
		}
		last = cell
	}
	return true
}

// open returns the columns of t of which nothing is known yet.
func (t *described) open() (columns []*Column) {
	for _, c := range t.Columns {
		if !t.fixed[c.Name] && !t.Refers(c.Name) {
			columns = append(columns, t.raw.Column(c.Name))
		}
	}
	return columns
}

// inferKey looks for one column that names the rows.
func (d *describer) inferKey(t *described) {
	open := t.open()
	if t.keyed || len(open) == 0 {
		return
	}
	for _, c := range open {
		if stem, ok := idStem(c.Name); (ok && len(stem) == 0 || isIDOf(c.Name, t.Name)) && !isHierarchyName(c.Name) && d.db.fault(c) < 0 {
			t.Key, t.Inferred = []string{c.Name}, true
			return
		}
	}
	first := open[0]
	if first != t.raw.Columns[0] || first.Kind == schema.Date || isEndpointName(first.Name) {
		return
	}
	if d.db.fault(first) < 0 && (isIDName(first.Name) || d.namesRows(t, first)) {
		t.Key, t.Inferred = []string{first.Name}, true
	} else if !isIDName(first.Name) && d.nearlyNamesRows(t, first) {
		t.Column(first.Name).Kind = schema.ID
	} else {
		return
	}
	if !isCounterName(first.Name) || t.raw.headless {
		d.notef("%s of %s looks like an id, so formulas do not use it; a --schema file can say otherwise", first.Name, t.Name)
	}
}

// namesRows reports whether a first column of distinct values is a key, and no measurement.
func (d *describer) namesRows(t *described, c *Column) bool {
	if len(t.Columns) == 1 || len(t.Columns) == 2 && t == d.targetTable {
		return len(d.tables) > 1 && t != d.targetTable || !t.raw.headless && isCounterName(c.Name) && !hasWord(c.Name, "number", "num")
	}
	if slices.ContainsFunc(d.tables, func(other *described) bool {
		return other != t && !t.raw.headless && other.raw.Column(c.Name) != nil
	}) && allCells(c, func(cell string) bool { return isDigits(cell) || !isNumberOrDate(cell) }) {
		return true
	}
	named := !t.raw.headless && (isCounterName(c.Name) || c.Name == positionName(0) || NamesTable(c.Name, t.Name))
	if allCells(c, isWord) {
		return named || len(d.tables) > 1 || c.Len() >= manyRows
	}
	return allCells(c, isWhole) && (named || countsRows(c) && (c.Len() >= manyRows/2 || len(d.tables) > 1) || d.nearlyNamesRows(t, c))
}

// nearlyNamesRows reports whether a first column is an id although a few values
// repeat: it holds words, or long whole numbers under no name.
func (d *describer) nearlyNamesRows(t *described, c *Column) bool {
	if c.Len() < manyRows || len(t.Columns) < 3 {
		return false
	}
	long := func(cell string) bool { return len(cell) >= 5 && isDigits(cell) }
	if !allCells(c, isWord) && (!t.raw.headless || !allCells(c, long)) {
		return false
	}
	rows, _ := d.db.index([]*Column{c}, true)
	return 10*len(rows) >= 9*c.Len()
}

func isWord(cell string) bool  { return !isNumberOrDate(cell) || isCode(cell) }
func isWhole(cell string) bool { return isDigits(withoutZeroFraction(cell)) }

// allCells tests a column's first values.
func allCells(c *Column, test func(string) bool) bool {
	tested := 0
	for _, cell := range c.values() {
		if !test(cell) {
			return false
		} else if tested++; tested == sampleCells {
			break
		}
	}
	return true
}

// countsRows reports whether a column runs 0, 1, 2, ... or 1, 2, 3, ...
func countsRows(c *Column) bool {
	start := 1
	for row, cell := range c.values() {
		if cell = withoutZeroFraction(cell); row == 0 && cell == "0" {
			start = 0
		}
		if cell != strconv.Itoa(start+row) {
			return false
		}
	}
	return true
}

// overlap is how the values of some columns lie in a table's key.
type overlap struct {
	parent      *described
	found, seen int // rows
	distinct    int // parents found
}

func (o overlap) atLeast(percent int) bool { return o.found > 0 && 100*o.found >= percent*o.seen }

// overlap looks the first rows of the columns up in the parent's key.
func (d *describer) overlap(columns []*Column, parent *described) overlap {
	if parent.find == nil {
		parent.find = d.db.finder(parent.raw.columns(parent.Key))
	}
	o, parents := overlap{parent: parent}, map[int32]bool{}
	reader := d.db.keyReader(columns...)
	var key []byte
	for row := 0; row < columns[0].Len() && o.seen < sampleCells; row++ {
		var ok bool
		if key, ok = reader.appendTo(key[:0], row); !ok {
			continue
		}
		if at, ok := parent.find(string(key)); ok {
			o.found, o.seen, parents[at] = o.found+1, o.seen+1, true
		} else if _, ok := columns[0].value(row); ok {
			o.seen++
		}
	}
	o.distinct = len(parents)
	return o
}

func (t *described) refer(columns []string, parent *described) {
	t.References = append(t.References, &schema.Reference{Columns: columns, Table: parent.Name, To: parent.Key, Inferred: true})
}

// inferReferences finds foreign keys first by names, and then by values.
func (d *describer) inferReferences() {
	for _, guess := range []func(*described, *Column) *described{d.parentByName, d.parentByValues} {
		for _, t := range d.tables {
			for _, c := range t.open() {
				if t.known != nil {
					break
				}
				if parent := guess(t, c); parent != nil {
					t.refer([]string{c.Name}, parent)
				}
			}
		}
	}
	for _, t := range d.tables {
		d.inferCompositeKey(t)
	}
	for _, t := range d.tables {
		d.inferCompositeReferences(t)
	}
}

// parents returns the tables with a key of one column that c could refer to.
func (d *describer) parents(t *described, c *Column) (parents []*described) {
	own := slices.Equal(t.Key, []string{c.Name})
	for _, parent := range d.tables {
		back := slices.ContainsFunc(parent.References, func(r *schema.Reference) bool {
			return r.Table == t.Name && slices.Equal(r.Columns, parent.Key)
		})
		circular := own && (parent == t || back || NamesTable(c.Name, t.Name))
		if len(parent.Key) == 1 && !circular {
			parents = append(parents, parent)
		}
	}
	return parents
}

func (d *describer) parentByName(t *described, c *Column) *described {
	var best *described
	bestScore := 0
	for _, parent := range d.parents(t, c) {
		key, score := parent.Key[0], 0
		stem, _ := idStem(key)
		if NamesTable(c.Name, parent.Name) && (parent != t || isIDName(c.Name)) {
			score = 100 + len(parent.Name)
		} else if sameName(c.Name, key) && len(stem) > 0 && !parent.raw.headless && key != positionName(0) &&
			(!slices.Contains(t.Key, c.Name) || parent.raw.Len() >= t.raw.Len()) {
			score = 1
		}
		needed := 90
		if isIDName(c.Name) {
			needed = 1
		}
		if score > bestScore && d.overlap([]*Column{c}, parent).atLeast(needed) {
			best, bestScore = parent, score
		}
	}
	return best
}

// parentByValues trusts values alone where they are words. Small numbers lie in
// any key, so for them the column's name must also suggest a reference.
func (d *describer) parentByValues(t *described, c *Column) *described {
	role := isIDName(c.Name) || isHierarchyName(c.Name) || isEndpointName(c.Name)
	if slices.Contains(t.Key, c.Name) && isCounterName(c.Name) || !role && (len(d.tables) == 1 || !allCells(c, isWord)) {
		return nil
	}
	needed := 90
	if isIDName(c.Name) && isHierarchyName(c.Name) {
		needed = 50
	}
	var fits []overlap
	for _, parent := range d.parents(t, c) {
		if o := d.overlap([]*Column{c}, parent); o.atLeast(needed) && (role || o.distinct > 1) {
			fits = append(fits, o)
		}
	}
	if len(fits) == 0 {
		return nil
	}
	slices.SortStableFunc(fits, func(a, b overlap) int { return cmp.Compare(a.parent.raw.Len(), b.parent.raw.Len()) })
	if allCells(c, isWord) {
		return fits[0].parent
	}
	for _, likely := range []func(overlap) bool{
		func(o overlap) bool { return o.parent == t && isHierarchyName(c.Name) },
		func(o overlap) bool { return isStaffName(c.Name) && isStaffName(o.parent.Name) },
		func(o overlap) bool { return o.parent != t && (isEndpointName(c.Name) || isHierarchyName(c.Name)) },
		func(o overlap) bool { return o.parent != t && d.isolated(o.parent) },
	} {
		if chosen := slices.DeleteFunc(slices.Clone(fits), func(o overlap) bool { return !likely(o) }); len(chosen) == 1 {
			return chosen[0].parent
		}
	}
	var names []string
	for _, o := range fits {
		if o.parent != t {
			names = append(names, o.parent.Name)
		}
	}
	if len(names) > 0 {
		d.notef("%s of %s may refer to %s; if so, name the reference in a --schema file", c.Name, t.Name, strings.Join(names, " or "))
	}
	return nil
}

// isolated reports whether no reference joins t to another table.
func (d *describer) isolated(t *described) bool {
	return !slices.ContainsFunc(d.tables, func(child *described) bool {
		return slices.ContainsFunc(child.References, func(r *schema.Reference) bool { return (child == t) != (r.Table == t.Name) })
	})
}

// inferCompositeKey tries the foreign keys together, and then the first columns.
func (d *describer) inferCompositeKey(t *described) {
	if t.keyed || len(t.Key) == 1 && !t.Refers(t.Key[0]) {
		return
	}
	referring := slices.DeleteFunc(t.raw.columnNames(), func(name string) bool { return !t.Refers(name) })
	if len(t.References) >= 2 && (t.Key == nil || len(referring) == len(t.Columns)) &&
		t.Refers(t.Columns[0].Name) && !d.referred(t) && d.db.fault(t.raw.columns(referring)...) < 0 {
		t.Key, t.Inferred = referring, true
		return
	}
	for n := 2; t.Key == nil && n <= min(maxKeyColumns, len(t.Columns)-1) && !t.raw.headless; n++ {
		first := t.raw.Columns[:n]
		names := namesOf(first)
		idLike := !slices.ContainsFunc(names, func(name string) bool { return !isCounterName(name) && !t.Refers(name) })
		shared := slices.ContainsFunc(d.tables, func(other *described) bool {
			return other != t && other.raw.Len() >= t.raw.Len() && !slices.Contains(other.raw.columns(names), nil)
		})
		if (idLike || shared) && !slices.ContainsFunc(names, func(name string) bool { return t.fixed[name] }) && d.db.fault(first...) < 0 {
			t.Key, t.Inferred = names, true
		}
	}
}

// referred reports whether some foreign key refers to t.
func (d *describer) referred(t *described) bool {
	return slices.ContainsFunc(d.tables, func(child *described) bool {
		return slices.ContainsFunc(child.References, func(r *schema.Reference) bool { return r.Table == t.Name })
	})
}

// inferCompositeReferences finds the tables whose whole key t repeats, name for name.
func (d *describer) inferCompositeReferences(t *described) {
	for _, parent := range d.tables {
		columns := t.raw.columns(parent.Key)
		if t.known != nil || parent == t || len(columns) < 2 || slices.Contains(columns, nil) {
			continue
		}
		names := namesOf(columns)
		taken := slices.ContainsFunc(t.References, func(r *schema.Reference) bool { return slices.Equal(r.Columns, names) }) ||
			slices.ContainsFunc(names, func(name string) bool { return t.fixed[name] })
		// Two link tables between the same tables share their keys by chance.
		byChance := slices.Equal(names, t.Key) && (t.onlyRefers(names) || d.referred(t))
		if !taken && !byChance && d.overlap(columns, parent).atLeast(90) {
			t.refer(names, parent)
		}
	}
}

// onlyRefers reports whether each of the columns is part of a foreign key.
func (t *described) onlyRefers(columns []string) bool {
	return !slices.ContainsFunc(columns, func(name string) bool { return !t.Refers(name) })
}
