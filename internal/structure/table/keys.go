package table

import (
	"cmp"
	"slices"
	"strconv"

	"folearn/internal/lists"
	"folearn/internal/option"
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

// inferKeys checks the given keys and guesses the others. It guesses foreign keys only if the source declares none.
func (d *describer) inferKeys() error {
	if d.Partial {
		return nil
	}
	for _, t := range d.drafts {
		d.checkKey(t)
	}
	for _, t := range d.drafts {
		d.inferKey(t)
	}
	if slices.ContainsFunc(d.Tables, func(t *Table) bool { return len(t.References) > 0 }) {
		return nil
	}
	for _, t := range d.drafts {
		if err := d.checkBrokenKey(t); err != nil {
			return err
		}
	}
	d.inferReferences()
	return nil
}

// checkKey gives up a key whose values do not name the rows. SQLite, for one, admits NULL in a primary key.
func (d *describer) checkKey(t *draft) {
	if len(t.Key) == 0 {
		return
	}
	row, first := d.firstNonKeyRow(t.columns(t.Key)...), t.field(t.Key[0])
	isOwnID := len(t.Key) == 1 && first.isNamedAsKey()
	if row < 0 || isOwnID && d.dropCopiedRows(first) {
		return
	}
	key := schema.List(t.Name, t.Key...)
	d.Notef("%s: the key %s is missing or comes again, so the rows are numbered", t.data.at(row), key)
	if len(t.Key) == 1 && !first.kindGiven {
		first.Kind = schema.ID
	}
	t.Key, t.Inferred = nil, false
}

// undecided returns the columns of t that may yet become a key or a reference.
func (t *draft) undecided() []*field {
	return lists.Filter(t.fields, func(c *field) bool { return !c.kindGiven && !t.Refers(c.Name) })
}

// inferKey looks for one column that names the rows.
func (d *describer) inferKey(t *draft) {
	columns := t.undecided()
	var frameIndex *field // it is never a feature, and names the rows only if no other column does
	if len(columns) > 1 && columns[0].isFrameIndex() && d.isKey(columns[0].data) {
		frameIndex, columns = columns[0], columns[1:]
		frameIndex.Kind, frameIndex.kindGiven = schema.ID, true
	}
	if t.keyGiven || len(columns) == 0 {
		return
	}
	key, first := d.keyByName(columns), columns[0]
	followsIndex := frameIndex != nil && first.place == 1 && d.isInOtherTable(first)
	leads := first.place == 0 || followsIndex
	if key == nil && leads && d.takeFirstAsID(first) {
		key = first
	}
	if key := cmp.Or(key, frameIndex); key != nil {
		t.Key, t.Inferred = []string{key.Name}, true
	}
}

// keyByName returns the column that is named as its table's id and has a key's values, or nil.
func (d *describer) keyByName(columns []*field) *field {
	if i := slices.IndexFunc(columns, func(c *field) bool { return c.isOwnID() && d.isKey(c.data) }); i >= 0 {
		return columns[i]
	}
	if i := slices.IndexFunc(columns, (*field).isNamedAsKey); i >= 0 && !d.isKey(columns[i].data) {
		if d.dropCopiedRows(columns[i]) {
			return columns[i]
		}
		columns[i].table.brokenKey = columns[i]
	}
	return nil
}

// takeFirstAsID makes a first column an id if it only names the rows, and reports whether it is also a key.
func (d *describer) takeFirstAsID(c *field) (isKey bool) {
	if c.data.Kind == schema.Date || isEndpointName(c.Name) {
		return false
	}
	isKey = d.isKey(c.data) && (isIDName(c.Name) || d.namesRows(c))
	if !isKey && (isIDName(c.Name) || !d.namesMostRows(c)) {
		return false
	}
	if !isKey {
		c.Kind = schema.ID
	}
	if !isCounterName(c.Name) && !NamesTable(c.Name, c.table.Name) || c.table.data.noHeader {
		d.Notef(option.Spell("%s of %s looks like an id, so formulas do not use it; "+
			"a file for {Schema} can say otherwise"), c.Name, c.table.Name)
	}
	return isKey
}

// isFrameIndex reports whether c looks like the row labels that pandas and R write before the columns.
func (c *field) isFrameIndex() bool {
	isNamedSo := c.data.unnamed || c.Name == "index" || c.Name == "Unnamed: 0"
	return c.place == 0 && !c.table.data.noHeader && isNamedSo && allCells(c.data, isDigits)
}

// isInOtherTable reports whether another table has a column of c's name.
func (d *describer) isInOtherTable(c *field) bool {
	hasIt := func(other *draft) bool { return other != c.table && other.field(c.Name) != nil }
	return !c.table.data.noHeader && slices.ContainsFunc(d.drafts, hasIt)
}

// namesRows reports whether a first column of distinct values is a key, and no measurement.
func (d *describer) namesRows(c *field) bool {
	t, hasOthers := c.table, len(d.drafts) > 1
	hasCounterName := !t.data.noHeader && isCounterName(c.Name)
	if len(t.Columns) == 1 || len(t.Columns) == 2 && t == d.targetTable {
		isLookUp := hasOthers && t != d.targetTable
		return isLookUp || hasCounterName && !hasWord(c.Name, "number", "num")
	}
	isNoMeasurement := func(cell string) bool { return isDigits(cell) || !isNumberOrDate(cell) }
	if d.isInOtherTable(c) && allCells(c.data, isNoMeasurement) {
		return true
	}
	isNamedSo := !t.data.noHeader && (c.Name == positionName(0) || NamesTable(c.Name, t.Name))
	isNamedSo = isNamedSo || hasCounterName
	if mostCells(c.data, isWord) {
		return isNamedSo || hasOthers || c.data.Len() >= manyRows
	}
	mayCount := c.data.Len() >= manyRows/2 || hasOthers // in a short lone table, 1, 2, 3 may be data
	isNumbering := isNamedSo || mayCount && countsRows(c.data)
	return allCells(c.data, isWhole) && (isNumbering || d.namesMostRows(c))
}

// namesMostRows reports whether a first column is an id although a few values
// repeat: it holds words, or long whole numbers under no name.
func (d *describer) namesMostRows(c *field) bool {
	if c.data.Len() < manyRows || len(c.table.Columns) < 3 {
		return false
	}
	isLong := func(cell string) bool { return len(cell) >= 5 && isDigits(cell) }
	holdsNames := mostCells(c.data, isWord) || c.table.data.noHeader && allCells(c.data, isLong)
	return holdsNames && 10*d.index(c.data).distinct >= 9*c.data.Len()
}

func isWord(cell string) bool  { return !isNumberOrDate(cell) || isCode(cell) }
func isWhole(cell string) bool { return isDigits(withoutZeroFraction(cell)) }

// allCells tests a column's first values.
func allCells(c *Column, test func(string) bool) bool { return shareOfCells(c, test, 100) }

// mostCells is like allCells, but allows for a few such as the airport code 369.
func mostCells(c *Column, test func(string) bool) bool { return shareOfCells(c, test, 75) }

func shareOfCells(c *Column, test func(string) bool, percent int) bool {
	tested, failed := 0, 0
	for _, cell := range c.values() {
		tested++
		if !test(cell) {
			failed++
		}
		if tested == sampleCells || 100*failed > (100-percent)*sampleCells {
			break
		}
	}
	return 100*failed <= (100-percent)*tested
}

// countsRows reports whether a column runs 0, 1, 2, ... or 1, 2, 3, ...
func countsRows(c *Column) bool {
	start := 1
	for row, cell := range c.values() {
		cell = withoutZeroFraction(cell)
		if row == 0 && cell == "0" {
			start = 0
		}
		if cell != strconv.Itoa(start+row) {
			return false
		}
	}
	return true
}

// markIDs marks the columns that only name rows, and tells of those that are neither key nor reference.
func (d *describer) markIDs() error {
	byStem := map[string]string{}
	for _, t := range d.drafts {
		byStem[t.stem] = t.Name
	}
	var unused []string
	for _, t := range d.drafts {
		if t.anyField(t.Key, isTarget) {
			return option.Errorf("{Target}: %s is in the key of %s, which names the rows; "+
				"a file for {Schema} can choose another key", d.target, t.Name)
		}
		for _, c := range t.fields {
			owner := "" // the table whose id the column is named as
			for _, stem := range columnStems(c.Name) {
				if name := byStem[stem]; name != "" && isIDOf(c.Name, name) {
					owner = name
				}
			}
			switch {
			case c.kindGiven || c.Kind == schema.ID:
			case c.isWholeKey() || owner != "" && owner != t.Name:
				c.Kind = schema.ID
			case isIDName(c.Name) || owner != "":
				c.Kind = d.kindOfID(c.data)
				if c.Kind == schema.ID && !c.isHidden {
					unused = append(unused, schema.List(t.Name, c.Name))
				}
			}
		}
		if len(t.Key) == 0 {
			t.RowID = namesOf(t.data.RowID)
		}
	}
	if unused != nil && d.options.Target != "" && d.options.Training == nil {
		d.Notef(option.Spell("these look like ids, so formulas do not use them: %s; "+
			"in a file for {Schema}, `text %s` says otherwise"), abridged(unused), unused[0])
	}
	return nil
}

func (c *field) isWholeKey() bool { return slices.Equal(c.table.Key, []string{c.Name}) }

// kindOfID tells by its values what a column is that is named as an id, but is no
// key or reference. It may hold years, or a few categories that each have many rows.
func (d *describer) kindOfID(c *Column) schema.Kind {
	if d.Partial {
		return schema.ID
	}
	isYear := func(cell string) bool {
		return isWhole(cell) && len(withoutZeroFraction(cell)) == 4 && "18" < cell && cell < "21"
	}
	switch values := d.index(c).distinct; {
	case values == 0 || 2*values > c.Len():
		return schema.ID
	case allCells(c, isYear):
		return schema.Number
	case 4*values <= c.Len() && values*values <= 4*c.Len():
		return schema.Text
	}
	return schema.ID
}
