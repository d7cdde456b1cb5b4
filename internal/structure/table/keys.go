package table

import (
	"slices"
	"strconv"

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
	open, leading := t.open(), 0
	if len(open) > 1 && t.isFrameIndex(open[0]) && d.db.fault(open[0]) < 0 {
		// It is never a feature, and names the rows only if no other column does.
		index := open[0].Name
		t.Column(index).Kind, t.fixed[index], open, leading = schema.ID, true, open[1:], 1
		defer func() {
			if !t.keyed && t.Key == nil {
				t.Key, t.Inferred = []string{index}, true
			}
		}()
	}
	if t.keyed || len(open) == 0 {
		return
	}
	for _, c := range open {
		if t.isOwnID(c) && d.db.fault(c) < 0 {
			t.Key, t.Inferred = []string{c.Name}, true
			return
		}
	}
	if i := slices.IndexFunc(open, t.promisesKey); i >= 0 && d.db.fault(open[i]) >= 0 {
		if d.dropRepeats(t, open[i]) {
			t.Key, t.Inferred = []string{open[i].Name}, true
			return
		}
		t.brokenKey = open[i]
	}
	first := open[0]
	if first != t.raw.Columns[leading] || first.Kind == schema.Date || isEndpointName(first.Name) {
		return
	}
	if leading > 0 && !d.recursElsewhere(t, first) {
		return
	}
	if d.db.fault(first) < 0 && (isIDName(first.Name) || d.namesRows(t, first)) {
		t.Key, t.Inferred = []string{first.Name}, true
	} else if !isIDName(first.Name) && d.nearlyNamesRows(t, first) {
		t.Column(first.Name).Kind = schema.ID
	} else {
		return
	}
	if !isCounterName(first.Name) && !NamesTable(first.Name, t.Name) || t.raw.headless {
		d.db.notef(option.Spell("%s of %s looks like an id, so formulas do not use it; "+
			"a file for {Schema} can say otherwise"), first.Name, t.Name)
	}
}

// isFrameIndex reports whether c looks like the row labels that pandas and R write before the columns.
func (t *described) isFrameIndex(c *Column) bool {
	isNamedSo := c.unnamed || c.Name == "index" || c.Name == "Unnamed: 0"
	return c == t.raw.Columns[0] && !t.raw.headless && isNamedSo && allCells(c, isDigits)
}

// recursElsewhere reports whether another table has a column of c's name.
func (d *describer) recursElsewhere(t *described, c *Column) bool {
	return !t.raw.headless &&
		slices.ContainsFunc(d.tables, func(other *described) bool { return other != t && other.raw.Column(c.Name) != nil })
}

// namesRows reports whether a first column of distinct values is a key, and no measurement.
func (d *describer) namesRows(t *described, c *Column) bool {
	if len(t.Columns) == 1 || len(t.Columns) == 2 && t == d.targetTable {
		isLookUp := len(d.tables) > 1 && t != d.targetTable
		isNamedAsKey := !t.raw.headless && isCounterName(c.Name) && !hasWord(c.Name, "number", "num")
		return isLookUp || isNamedAsKey
	}
	if d.recursElsewhere(t, c) && allCells(c, func(cell string) bool { return isDigits(cell) || !isNumberOrDate(cell) }) {
		return true
	}
	named := !t.raw.headless && (isCounterName(c.Name) || c.Name == positionName(0) || NamesTable(c.Name, t.Name))
	if mostCells(c, isWord) {
		return named || len(d.tables) > 1 || c.Len() >= manyRows
	}
	if !allCells(c, isWhole) {
		return false
	}
	mayCount := c.Len() >= manyRows/2 || len(d.tables) > 1 // in a short lone table, 1, 2, 3 may be data
	return named || mayCount && countsRows(c) || d.nearlyNamesRows(t, c)
}

// nearlyNamesRows reports whether a first column is an id although a few values
// repeat: it holds words, or long whole numbers under no name.
func (d *describer) nearlyNamesRows(t *described, c *Column) bool {
	if c.Len() < manyRows || len(t.Columns) < 3 {
		return false
	}
	long := func(cell string) bool { return len(cell) >= 5 && isDigits(cell) }
	if !mostCells(c, isWord) && (!t.raw.headless || !allCells(c, long)) {
		return false
	}
	return 10*d.db.index([]*Column{c}, true).distinct >= 9*c.Len()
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
	for _, t := range d.tables {
		byStem[t.stem] = t.Name
	}
	var hidden []string
	for _, t := range d.tables {
		if t == d.targetTable && slices.Contains(t.Key, d.target) {
			return option.Errorf("{Target}: %s is in the key of %s, which names the rows; "+
				"a file for {Schema} can choose another key",
				d.target, t.Name)
		}
		for _, c := range t.Columns {
			named := "" // the table whose id the column is named as
			for _, stem := range columnStems(c.Name) {
				if name := byStem[stem]; name != "" && isIDOf(c.Name, name) {
					named = name
				}
			}
			switch {
			case t.fixed[c.Name] || c.Kind == schema.ID:
			case slices.Equal(t.Key, []string{c.Name}) || named != "" && named != t.Name:
				c.Kind = schema.ID
			case isIDName(c.Name) || named != "":
				c.Kind = d.kindOfID(t.raw.Column(c.Name))
				if c.Kind == schema.ID && !d.isIgnored(t, c.Name) {
					hidden = append(hidden, schema.List(t.Name, c.Name))
				}
			}
		}
		if len(t.Key) == 0 && len(t.raw.RowID) > 0 {
			t.RowID = namesOf(t.raw.RowID)
		}
	}
	if hidden != nil && d.options.Target != "" && d.options.Training == nil {
		d.db.notef(option.Spell("these look like ids, so formulas do not use them: %s; "+
			"in a file for {Schema}, `text %s` says otherwise"), abridged(hidden), hidden[0])
	}
	return nil
}

// kindOfID tells by its values what a column is that is named as an id, but is no
// key or reference. It may hold years, or a few categories that each have many rows.
func (d *describer) kindOfID(c *Column) schema.Kind {
	if d.db.Partial {
		return schema.ID
	}
	isYear := func(cell string) bool {
		return isWhole(cell) && len(withoutZeroFraction(cell)) == 4 && "18" < cell && cell < "21"
	}
	switch values := d.db.index([]*Column{c}, true).distinct; {
	case values == 0 || 2*values > c.Len():
		return schema.ID
	case allCells(c, isYear):
		return schema.Number
	case 4*values <= c.Len() && values*values <= 4*c.Len():
		return schema.Text
	}
	return schema.ID
}
