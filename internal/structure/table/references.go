package table

import (
	"cmp"
	"slices"
	"strings"

	"folearn/internal/option"
	"folearn/structure/schema"
)

// The limits of guessing, which compares each column with each table's key.
const (
	maxTablesByValues = 300
	maxReferences     = 1000 // of one table
)

// The per cent of a column's values that must lie in a key, by what else suggests a reference.
const (
	someValues      = 1
	mostValues      = 50
	nearlyAllValues = 90
)

// overlap is how the values of some columns lie in a table's key.
type overlap struct {
	parent  *described
	percent int // of the values are found; 0 if fewer than were asked for
	rows    int // of the parent, to which they lead
}

// overlap looks the columns up in the parent's key.
func (d *describer) overlap(columns []*Column, parent *described, percent int) overlap {
	if parent.keyIndex == nil {
		parent.keyIndex = d.db.index(parent.raw.columns(parent.Key), true)
	}
	return d.lookUp(columns, parent, parent.keyIndex, percent)
}

// lookUp tries rows from all over the columns, until it is plain whether the given share of them is found.
func (d *describer) lookUp(columns []*Column, parent *described, index *keyIndex, percent int) overlap {
	reader, rows, reached := d.db.keyReader(columns...), columns[0].Len(), map[int]bool{}
	isOwn := parent.raw.Column(columns[0].Name) == columns[0]
	step, mayMiss := max(1, rows/sampleCells), (100-percent)*min(rows, sampleCells)/100
	var key []byte
	var found, missed int
	for i := 0; i < rows && found+missed < sampleCells && missed <= mayMiss; i++ {
		row := (i*step + i*step/rows) % rows // each pass starts one row further
		var ok bool
		if key, ok = reader.appendTo(key[:0], row); !ok {
			continue
		}
		at, ok := index.find(key)
		if ok && isOwn && at == row {
			continue // a copy of the key would do that too
		}
		if ok {
			reached[at], found = true, found+1
		} else if _, ok := columns[0].value(row); ok {
			missed++
		}
	}
	if found == 0 || 100*found < percent*(found+missed) {
		return overlap{parent: parent}
	}
	return overlap{parent, 100 * found / (found + missed), len(reached)}
}

func (t *described) refer(columns []string, parent *described) {
	t.References = append(t.References,
		&schema.Reference{Columns: columns, Table: parent.Name, To: parent.Key, Inferred: true})
}

// inferReferences finds foreign keys first by names, and then by values.
func (d *describer) inferReferences() {
	guesses := []func(*described, *Column) *described{d.parentByName, d.parentByValues}
	if len(d.tables) > maxTablesByValues {
		guesses = guesses[:1]
		d.db.notef("among more than %d tables, references are inferred only from the names of columns", maxTablesByValues)
	}
	for _, t := range d.tables {
		t.foldedKey = folded(strings.Join(t.Key, ""))
	}
	for _, guess := range guesses {
		for _, t := range d.tables {
			for _, c := range t.open() {
				if t.known != nil || len(t.References) >= maxReferences {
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
	if own && NamesTable(c.Name, t.Name) {
		return nil
	}
	for _, parent := range d.tables {
		circular := own && (parent == t || slices.ContainsFunc(parent.References, func(r *schema.Reference) bool {
			return r.Table == t.Name && slices.Equal(r.Columns, parent.Key)
		}))
		if len(parent.Key) == 1 && !circular {
			parents = append(parents, parent)
		}
	}
	return parents
}

func (d *describer) parentByName(t *described, c *Column) *described {
	var best *described
	bestScore, needed, isID, stems := 0, mostValues, isIDName(c.Name), columnStems(c.Name)
	if isID {
		needed = someValues
	}
	stem, _ := idStem(c.Name)
	name := folded(c.Name)
	for _, parent := range d.parents(t, c) {
		score := 0
		hasNamedKey := !parent.raw.headless && parent.Key[0] != positionName(0)
		sharesKeyName := hasNamedKey && len(stem) > 0 && name == parent.foldedKey
		mayBeChild := !slices.Contains(t.Key, c.Name) || parent.raw.Len() >= t.raw.Len()
		if slices.Contains(stems, parent.stem) && (parent != t || isID) {
			score = 100 + len(parent.Name)
		} else if sharesKeyName && mayBeChild {
			score = 1
		}
		if score > bestScore && d.overlap([]*Column{c}, parent, needed).percent > 0 {
			best, bestScore = parent, score
		}
	}
	return best
}

// parentByValues trusts values alone where they are words. Small numbers lie in
// any key, so for them the column's name must also suggest a reference.
func (d *describer) parentByValues(t *described, c *Column) *described {
	role := isIDName(c.Name) || isHierarchyName(c.Name) || isEndpointName(c.Name)
	isOwnCounter := slices.Contains(t.Key, c.Name) && isCounterName(c.Name)
	namesOwnRows := isBareID(c.Name) || c == t.brokenKey || isOwnCounter
	if namesOwnRows || !role && len(d.tables) == 1 {
		return nil
	}
	words, needed := mostCells(c, isWord), nearlyAllValues
	// An id that is named after no table may well be that of another thing.
	if isIDName(c.Name) && isHierarchyName(c.Name) || words && !isIDName(c.Name) {
		needed = mostValues
	} else if !role {
		return nil
	}
	var fits []overlap
	for _, parent := range d.parents(t, c) {
		if o := d.overlap([]*Column{c}, parent, needed); o.rows > 1 || o.rows == 1 && role {
			fits = append(fits, o)
		}
	}
	if len(fits) == 0 {
		return nil
	}
	if words {
		return slices.MinFunc(fits, func(a, b overlap) int {
			return cmp.Or(b.percent-a.percent, a.parent.raw.Len()-b.parent.raw.Len())
		}).parent
	}
	joined := d.joinedTables()
	for _, likely := range []func(overlap) bool{
		func(o overlap) bool { return o.parent == t && isHierarchyName(c.Name) },
		func(o overlap) bool { return isStaffName(c.Name) && isStaffName(o.parent.Name) },
		func(o overlap) bool { return o.parent != t && (isEndpointName(c.Name) || isHierarchyName(c.Name)) },
		func(o overlap) bool { return o.parent != t && !joined[o.parent.Name] },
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
		d.db.notef(option.Spell("%s of %s may refer to %s; "+
			"if so, put a line such as `reference %s -> %s` in a file for {Schema}"),
			c.Name, t.Name, strings.Join(names, " or "), schema.List(t.Name, c.Name), schema.Quote(names[0]))
	}
	return nil
}

// joinedTables returns the names of the tables that a reference joins to another.
func (d *describer) joinedTables() map[string]bool {
	joined := map[string]bool{}
	for _, child := range d.tables {
		for _, r := range child.References {
			if r.Table != child.Name {
				joined[child.Name], joined[r.Table] = true, true
			}
		}
	}
	return joined
}

// inferCompositeKey tries the foreign keys together, and then the first columns.
func (d *describer) inferCompositeKey(t *described) {
	if t.keyed || len(t.Key) == 1 && !t.Refers(t.Key[0]) {
		return
	}
	referring := slices.DeleteFunc(t.raw.columnNames(), func(name string) bool { return !t.Refers(name) })
	looksLikeLink := len(t.References) >= 2 && t.Refers(t.Columns[0].Name) && !d.referred(t)
	needsKey := t.Key == nil || len(referring) == len(t.Columns)
	if looksLikeLink && needsKey && d.db.fault(t.raw.columns(referring)...) < 0 {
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
		if !idLike && !shared || t.hasFixed(names) {
			continue
		}
		if d.db.fault(first...) < 0 {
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
		taken := slices.ContainsFunc(t.References, madeOf(names)) || t.hasFixed(names)
		// Two link tables between the same tables share their keys by chance.
		byChance := slices.Equal(names, t.Key) && (t.onlyRefers(names) || d.referred(t))
		if !taken && !byChance && d.overlap(columns, parent, nearlyAllValues).percent > 0 {
			t.refer(names, parent)
		}
	}
}

// madeOf returns the test of whether a reference has just these columns.
func madeOf(columns []string) func(*schema.Reference) bool {
	return func(r *schema.Reference) bool { return slices.Equal(r.Columns, columns) }
}

// hasFixed reports whether one of the columns may be in no inferred key or reference.
func (t *described) hasFixed(columns []string) bool {
	return slices.ContainsFunc(columns, func(name string) bool { return t.fixed[name] })
}

// onlyRefers reports whether each of the columns is part of a foreign key.
func (t *described) onlyRefers(columns []string) bool {
	return !slices.ContainsFunc(columns, func(name string) bool { return !t.Refers(name) })
}
