package table

import (
	"cmp"
	"slices"
	"strings"
	"sync"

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

// keySample holds the values of rows from all over some columns, each value once.
type keySample struct {
	column *Column // the first
	values []sampledKey
	size   int // the rows, but for those with a mark such as NA
}

type sampledKey struct {
	key    []byte
	rows   []int
	isMark bool // it counts only if it is found
}

func (d *describer) sample(columns ...*Column) *keySample {
	s, places := &keySample{column: columns[0]}, map[string]int{}
	keys, rows := d.keyReader(columns...), s.column.Len()
	step := max(1, rows/sampleCells)
	for i := 0; i < rows && s.size < sampleCells; i++ {
		row := (i*step + i*step/rows) % rows // each pass starts one row further
		key, hasKey := keys.at(row)
		if !hasKey {
			continue
		}
		place, isKnown := places[string(key)]
		if !isKnown {
			place, places[string(key)] = len(s.values), len(s.values)
			s.values = append(s.values, sampledKey{key: slices.Clone(key), isMark: !s.column.hasValue(row)})
		}
		value := &s.values[place]
		value.rows = append(value.rows, row)
		if !value.isMark {
			s.size++
		}
	}
	return s
}

// overlapWithKey looks a sample up in the parent's key.
func (d *describer) overlapWithKey(s *keySample, parent *draft, percent int) overlap {
	if parent.keyIndex == nil {
		parent.keyIndex = d.index(parent.columns(parent.Key)...)
	}
	return s.overlap(parent, parent.keyIndex, percent)
}

// overlap stops as soon as it is plain that less than the given share of the sample is found.
func (s *keySample) overlap(parent *draft, index *keyIndex, percent int) overlap {
	own := parent.field(s.column.Name)
	isOwn := own != nil && own.data == s.column
	mayMiss := (100 - percent) * min(s.column.Len(), sampleCells) / 100
	var found, missed, reached int
	for i := 0; i < len(s.values) && missed <= mayMiss; i++ {
		value := &s.values[i]
		count := len(value.rows)
		at, isFound := index.find(value.key)
		if isFound && isOwn && slices.Contains(value.rows, at) {
			count-- // a copy of the key would lead to its own row too
		}
		if isFound {
			found, reached = found+count, reached+min(count, 1)
		} else if !value.isMark {
			missed += count
		}
	}
	if found == 0 || 100*found < percent*(found+missed) {
		return overlap{parent: parent}
	}
	return overlap{parent, 100 * found / (found + missed), reached}
}

func (t *draft) refer(parent *draft, columns ...string) {
	r := &schema.Reference{Columns: columns, Table: parent.Name, To: parent.Key, Inferred: true}
	t.References = append(t.References, r)
	t.join(parent)
}

// join records that t refers to parent.
func (t *draft) join(parent *draft) {
	parent.isReferredTo = true
	if parent != t {
		t.isJoined, parent.isJoined = true, true
	}
}

// markJoins calls join for the references that the tables have now.
func (d *describer) markJoins() {
	byName := map[string]*draft{}
	for _, t := range d.drafts {
		byName[t.Name], t.isReferredTo, t.isJoined = t, false, false
	}
	for _, t := range d.drafts {
		for _, r := range t.References {
			if parent := byName[r.Table]; parent != nil {
				t.join(parent)
			}
		}
	}
}

// inferReferences finds foreign keys first by names, and then by values.
func (d *describer) inferReferences() {
	guesses := []func(*field) *draft{d.parentByName, d.parentByValues}
	if len(d.drafts) > maxTablesByValues {
		guesses = guesses[:1]
		d.Notef("among more than %d tables, references are inferred only from the names of columns", maxTablesByValues)
	}
	d.markJoins()
	d.byStem, d.byKeyName = map[string][]*draft{}, map[string][]*draft{}
	for _, t := range d.drafts {
		d.byStem[t.stem] = append(d.byStem[t.stem], t)
		if len(t.Key) == 1 && !t.data.noHeader && t.Key[0] != positionName(0) {
			d.byKeyName[folded(t.Key[0])] = append(d.byKeyName[folded(t.Key[0])], t)
		}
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
	parents := lists.Filter(d.drafts, func(t *draft) bool { return len(t.Key) > 1 })
	for _, t := range d.drafts {
		d.inferCompositeReferences(t, parents)
	}
}

// possibleParents returns those of the tables that have a key of one column to which c could refer.
func (c *field) possibleParents(tables []*draft) []*draft {
	t, isKey := c.table, c.isWholeKey()
	if isKey && NamesTable(c.Name, t.Name) {
		return nil
	}
	return lists.Filter(tables, func(parent *draft) bool {
		leadsBack := func(r *schema.Reference) bool { return r.Table == t.Name && slices.Equal(r.Columns, parent.Key) }
		isCircular := isKey && (parent == t || slices.ContainsFunc(parent.References, leadsBack))
		return len(parent.Key) == 1 && !isCircular
	})
}

// parentByName prefers the longest name of a table that c is named after, and then a key of c's name.
func (d *describer) parentByName(c *field) *draft {
	stem, isID := idStem(c.Name)
	t, needed := c.table, mostValues
	if isID {
		needed = someValues
	}
	var named []*draft
	for _, stem := range columnStems(c.Name) {
		named = append(named, d.byStem[stem]...)
	}
	named = slices.DeleteFunc(named, func(parent *draft) bool { return parent == t && !isID })
	slices.SortFunc(named, func(a, b *draft) int { return cmp.Or(len(b.Name)-len(a.Name), a.place-b.place) })
	if len(stem) > 0 {
		isInKey := slices.Contains(t.Key, c.Name)
		mayBeChildOf := func(parent *draft) bool { return !isInKey || parent.data.Len() >= t.data.Len() }
		named = append(named, lists.Filter(d.byKeyName[folded(c.Name)], mayBeChildOf)...)
	}
	sample := sync.OnceValue(func() *keySample { return d.sample(c.data) })
	for _, parent := range c.possibleParents(named) {
		if d.overlapWithKey(sample(), parent, needed).percent > 0 {
			return parent
		}
	}
	return nil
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
	sample := sync.OnceValue(func() *keySample { return d.sample(c.data) })
	for _, parent := range c.possibleParents(d.drafts) {
		if o := d.overlapWithKey(sample(), parent, needed); o.rows > 1 || o.rows == 1 && nameSuggests {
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
	var staff []*draft
	if isStaffName(c.Name) {
		staff = lists.Filter(fits, func(parent *draft) bool { return isStaffName(parent.Name) })
	}
	unjoined := lists.Filter(others, func(parent *draft) bool { return !parent.isJoined })
	switch {
	case isHierarchyName(c.Name) && slices.Contains(fits, t):
		return t
	case len(staff) == 1:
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

// inferCompositeKey tries the foreign keys together, and then the first columns.
func (d *describer) inferCompositeKey(t *draft) {
	if t.keyGiven || len(t.Key) == 1 && !t.Refers(t.Key[0]) {
		return
	}
	names := namesOf(t.data.Columns)
	referring := lists.Filter(names, t.Refers)
	looksLikeLink := len(t.References) >= 2 && t.Refers(names[0]) && !t.isReferredTo
	needsKey := t.Key == nil || len(referring) == len(names)
	if looksLikeLink && needsKey && d.isKey(t.columns(referring)...) {
		t.Key, t.Inferred = referring, true
	}
	for n := 2; t.Key == nil && n <= min(maxKeyColumns, len(names)-1) && !t.data.noHeader; n++ {
		first := names[:n:n]
		areNamedSo := lists.All(first, func(name string) bool { return isCounterName(name) || t.Refers(name) })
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
func (d *describer) inferCompositeReferences(t *draft, parents []*draft) {
	for _, parent := range parents {
		if t.trained != nil || parent == t || t.columns(parent.Key) == nil {
			continue
		}
		columns := t.columns(parent.Key)
		names := namesOf(columns)
		isTaken := slices.ContainsFunc(t.References, madeOf(names)) || t.anyField(names, kindGiven)
		// Two link tables between the same tables share their keys by chance.
		byChance := slices.Equal(names, t.Key) && (lists.All(names, t.Refers) || t.isReferredTo)
		if !isTaken && !byChance && d.overlapWithKey(d.sample(columns...), parent, nearlyAllValues).percent > 0 {
			t.refer(parent, names...)
		}
	}
}

// madeOf returns the test of whether a reference has just these columns.
func madeOf(columns []string) func(*schema.Reference) bool {
	return func(r *schema.Reference) bool { return slices.Equal(r.Columns, columns) }
}
