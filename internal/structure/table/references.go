package table

import (
	"cmp"
	"slices"
	"strings"

	"folearn/internal/lists"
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
	parent  *draft
	percent int // of the values are found; 0 if fewer than were asked for
	rows    int // of the parent, to which they lead
}

// overlapWithKey looks the columns up in the parent's key.
func (d *describer) overlapWithKey(parent *draft, percent int, columns ...*Column) overlap {
	if parent.keyIndex == nil {
		parent.keyIndex = d.index(parent.columns(parent.Key)...)
	}
	return d.overlap(columns, parent, parent.keyIndex, percent)
}

// overlap tries rows from all over the columns, until it is plain whether the given share of them is found.
func (d *describer) overlap(columns []*Column, parent *draft, index *keyIndex, percent int) overlap {
	keys, rows, reached := d.keyReader(columns...), columns[0].Len(), map[int]bool{}
	isOwn := slices.Equal(parent.columns([]string{columns[0].Name}), columns[:1])
	step, mayMiss := max(1, rows/sampleCells), (100-percent)*min(rows, sampleCells)/100
	var found, missed int
	for i := 0; i < rows && found+missed < sampleCells && missed <= mayMiss; i++ {
		row := (i*step + i*step/rows) % rows // each pass starts one row further
		key, hasKey := keys.at(row)
		switch at, isFound := index.find(key); {
		case !hasKey:
		case isFound && isOwn && at == row: // a copy of the key would do that too
		case isFound:
			reached[at], found = true, found+1
		case columns[0].hasValue(row):
			missed++
		}
	}
	if found == 0 || 100*found < percent*(found+missed) {
		return overlap{parent: parent}
	}
	return overlap{parent, 100 * found / (found + missed), len(reached)}
}

func (t *draft) refer(parent *draft, columns ...string) {
	r := &schema.Reference{Columns: columns, Table: parent.Name, To: parent.Key, Inferred: true}
	t.References = append(t.References, r)
}

// inferReferences finds foreign keys first by names, and then by values.
func (d *describer) inferReferences() {
	guesses := []func(*field) *draft{d.parentByName, d.parentByValues}
	if len(d.drafts) > maxTablesByValues {
		guesses = guesses[:1]
		d.Notef("among more than %d tables, references are inferred only from the names of columns", maxTablesByValues)
	}
	for _, t := range d.drafts {
		t.foldedKey = folded(strings.Join(t.Key, ""))
	}
	for _, guess := range guesses {
		for _, t := range d.drafts {
			for _, c := range t.undecided() {
				if t.trained != nil || len(t.References) >= maxReferences {
					break
				}
				if parent := guess(c); parent != nil {
					t.refer(parent, c.Name)
				}
			}
		}
	}
	for _, t := range d.drafts {
		d.inferCompositeKey(t)
	}
	for _, t := range d.drafts {
		d.inferCompositeReferences(t)
	}
}

// possibleParents returns the tables with a key of one column that c could refer to.
func (d *describer) possibleParents(c *field) []*draft {
	t, isKey := c.table, c.isWholeKey()
	if isKey && NamesTable(c.Name, t.Name) {
		return nil
	}
	return lists.Filter(d.drafts, func(parent *draft) bool {
		leadsBack := func(r *schema.Reference) bool { return r.Table == t.Name && slices.Equal(r.Columns, parent.Key) }
		isCircular := isKey && (parent == t || slices.ContainsFunc(parent.References, leadsBack))
		return len(parent.Key) == 1 && !isCircular
	})
}

// parentByName prefers the longest name of a table that c is named after, and then a key of c's name.
func (d *describer) parentByName(c *field) (best *draft) {
	t, name, stems := c.table, folded(c.Name), columnStems(c.Name)
	stem, isID := idStem(c.Name)
	bestScore, needed := 0, mostValues
	if isID {
		needed = someValues
	}
	for _, parent := range d.possibleParents(c) {
		score := 0
		hasNamedKey := !parent.data.noHeader && parent.Key[0] != positionName(0)
		sharesKeyName := hasNamedKey && len(stem) > 0 && name == parent.foldedKey
		mayBeChild := !slices.Contains(t.Key, c.Name) || parent.data.Len() >= t.data.Len()
		if slices.Contains(stems, parent.stem) && (parent != t || isID) {
			score = 100 + len(parent.Name)
		} else if sharesKeyName && mayBeChild {
			score = 1
		}
		if score > bestScore && d.overlapWithKey(parent, needed, c.data).percent > 0 {
			best, bestScore = parent, score
		}
	}
	return best
}

// parentByValues trusts values alone where they are words. Small numbers lie in
// any key, so for them the column's name must also suggest a reference.
func (d *describer) parentByValues(c *field) *draft {
	isID, isHierarchy := isIDName(c.Name), isHierarchyName(c.Name)
	nameSuggests := isID || isHierarchy || isEndpointName(c.Name)
	isOwnCounter := slices.Contains(c.table.Key, c.Name) && isCounterName(c.Name)
	namesOwnRows := isBareID(c.Name) || c == c.table.brokenKey || isOwnCounter
	if namesOwnRows || !nameSuggests && len(d.drafts) == 1 {
		return nil
	}
	holdsWords, needed := mostCells(c.data, isWord), nearlyAllValues
	// An id that is named after no table may well be that of another thing.
	if isParentID := isID && isHierarchy; isParentID || holdsWords && !isID {
		needed = mostValues
	} else if !nameSuggests {
		return nil
	}
	var fits []overlap
	for _, parent := range d.possibleParents(c) {
		if o := d.overlapWithKey(parent, needed, c.data); o.rows > 1 || o.rows == 1 && nameSuggests {
			fits = append(fits, o)
		}
	}
	if !holdsWords || fits == nil {
		return d.chooseParent(c, lists.Map(fits, func(o overlap) *draft { return o.parent }))
	}
	return slices.MinFunc(fits, func(a, b overlap) int {
		return cmp.Or(b.percent-a.percent, a.parent.data.Len()-b.parent.data.Len())
	}).parent
}

// chooseParent returns the one table that c's name suggests among those whose keys hold its numbers, or nil.
func (d *describer) chooseParent(c *field, fits []*draft) *draft {
	t := c.table
	others := lists.Filter(fits, func(parent *draft) bool { return parent != t })
	staff := lists.Filter(fits, func(parent *draft) bool { return isStaffName(parent.Name) })
	unjoined := lists.Filter(others, func(parent *draft) bool { return !d.isJoined(parent) })
	switch {
	case isHierarchyName(c.Name) && slices.Contains(fits, t):
		return t
	case len(staff) == 1 && isStaffName(c.Name):
		return staff[0]
	case len(others) == 1 && (isEndpointName(c.Name) || isHierarchyName(c.Name)):
		return others[0]
	case len(unjoined) == 1:
		return unjoined[0]
	case len(others) > 0:
		names, from := lists.Map(others, draftName), schema.List(t.Name, c.Name)
		d.Notef(option.Spell("%s of %s may refer to %s; "+
			"if so, put a line such as `reference %s -> %s` in a file for {Schema}"),
			c.Name, t.Name, strings.Join(names, " or "), from, schema.Quote(names[0]))
	}
	return nil
}

// refersTo reports whether one of t's foreign keys leads to parent.
func (t *draft) refersTo(parent *draft) bool {
	return slices.ContainsFunc(t.References, func(r *schema.Reference) bool { return r.Table == parent.Name })
}

func (d *describer) isReferredTo(t *draft) bool {
	return slices.ContainsFunc(d.drafts, func(child *draft) bool { return child.refersTo(t) })
}

// isJoined reports whether a reference joins t to another table.
func (d *describer) isJoined(t *draft) bool {
	return slices.ContainsFunc(d.drafts, func(other *draft) bool {
		return other != t && (t.refersTo(other) || other.refersTo(t))
	})
}

// inferCompositeKey tries the foreign keys together, and then the first columns.
func (d *describer) inferCompositeKey(t *draft) {
	if t.keyGiven || len(t.Key) == 1 && !t.Refers(t.Key[0]) {
		return
	}
	names := namesOf(t.data.Columns)
	referring := lists.Filter(names, t.Refers)
	looksLikeLink := len(t.References) >= 2 && t.Refers(names[0]) && !d.isReferredTo(t)
	needsKey := t.Key == nil || len(referring) == len(names)
	if looksLikeLink && needsKey && d.isKey(t.columns(referring)...) {
		t.Key, t.Inferred = referring, true
	}
	for n := 2; t.Key == nil && n <= min(maxKeyColumns, len(names)-1) && !t.data.noHeader; n++ {
		first := names[:n:n]
		areNamedSo := all(first, func(name string) bool { return isCounterName(name) || t.Refers(name) })
		areShared := slices.ContainsFunc(d.drafts, func(other *draft) bool {
			return other != t && other.data.Len() >= t.data.Len() && other.columns(first) != nil
		})
		mayBeKey := (areNamedSo || areShared) && !t.anyField(first, kindGiven)
		if mayBeKey && d.isKey(t.columns(first)...) {
			t.Key, t.Inferred = first, true
		}
	}
}

// inferCompositeReferences finds the tables whose whole key t repeats, name for name.
func (d *describer) inferCompositeReferences(t *draft) {
	for _, parent := range d.drafts {
		if t.trained != nil || parent == t || len(parent.Key) < 2 || t.columns(parent.Key) == nil {
			continue
		}
		columns := t.columns(parent.Key)
		names := namesOf(columns)
		isTaken := slices.ContainsFunc(t.References, madeOf(names)) || t.anyField(names, kindGiven)
		// Two link tables between the same tables share their keys by chance.
		byChance := slices.Equal(names, t.Key) && (all(names, t.Refers) || d.isReferredTo(t))
		if !isTaken && !byChance && d.overlapWithKey(parent, nearlyAllValues, columns...).percent > 0 {
			t.refer(parent, names...)
		}
	}
}

// madeOf returns the test of whether a reference has just these columns.
func madeOf(columns []string) func(*schema.Reference) bool {
	return func(r *schema.Reference) bool { return slices.Equal(r.Columns, columns) }
}
