package table

import (
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"folearn/internal/structure/cells"
	"folearn/internal/structure/delimited"
	"folearn/internal/structure/lines"
	"folearn/structure"
	"folearn/structure/schema"
)

// none stands for the row that a missing or dangling foreign key refers to.
const none = ^structure.Element(0)

// nameBatch is how many rows are named at once, which is quicker than one by one.
const nameBatch = 128

// Target is the rows of the target's table.
type Target struct {
	First  structure.Element // the others follow in order
	Labels []string          // empty where a row has none
}

// part is a table with its description. Their columns are in the same order.
type part struct {
	*schema.Table
	data  *Table
	first structure.Element // the other rows follow in order
}

type builder struct {
	*structure.Builder
	db    *Database
	parts map[string]part
	kept  map[*Column]bool // to the end: the labels, and what foreign keys look up
}

// Build makes the structure that s describes, and returns the rows of the target's
// table, if there is one. It records in s which marks for missing values it met.
func Build(db *Database, s *schema.Schema) (*structure.Structure, Target, error) {
	b := &builder{structure.NewBuilder(), db, map[string]part{}, map[*Column]bool{}}
	for _, note := range db.Notes {
		b.Note(note)
	}
	rows, size, table := 0, 0, indexByName(db.Tables, tableName)
	for _, t := range s.Tables {
		p := part{t, table(t.Name), structure.Element(rows)}
		b.parts[t.Name] = p
		if !t.Link {
			rows, size = rows+p.data.Len(), size+p.nameBytes()
		}
	}
	b.keepColumns(s)
	// Attributes go first, since their cells take more room than their codes, and names the reverse.
	for i, pass := range []func(part) error{b.addAttributes, b.addRows, b.addReferences} {
		if i == 1 {
			b.GrowNames(rows, size)
		}
		for _, t := range s.Tables {
			if err := pass(b.parts[t.Name]); err != nil {
				return nil, Target{}, err
			}
		}
	}
	labels := b.labels(s.Target)
	clear(b.kept)
	for _, t := range db.Tables {
		b.free(t, slices.Concat(t.Columns, t.RowID)...)
	}
	description, err := json.Marshal(s)
	if err != nil {
		return nil, Target{}, err
	}
	b.SetSection(schema.Section, description)
	built, err := b.Build()
	return built, labels, err
}

func (b *builder) keepColumns(s *schema.Schema) {
	if s.Target != nil {
		b.kept[b.db.Table(s.Target.Table).Column(s.Target.Column)] = true
	}
	for _, t := range s.Tables {
		for _, r := range t.References {
			if parent := b.parts[r.Table]; !slices.Equal(r.To, parent.Key) { // keys are looked up by the rows' names
				for _, c := range parent.data.columns(r.To) {
					b.kept[c] = true
				}
			}
		}
	}
}

// free lets go of cells that are no longer needed, if the database allows it.
func (b *builder) free(t *Table, columns ...*Column) {
	for _, c := range columns {
		if b.db.Consume && !b.kept[c] {
			t.freedRows = t.Len()
			c.Clear()
		}
	}
}

// identity returns the columns that name a table's rows, which may be none.
func (t part) identity() []*Column {
	if len(t.Key) > 0 {
		return t.data.columns(t.Key)
	}
	return t.data.RowID
}

// nameBytes returns about the length of the names of all rows.
func (t part) nameBytes() int {
	rows := t.data.Len()
	size := rows * len(t.Name)
	if len(t.identity()) == 0 {
		size += rows * (1 + len(strconv.Itoa(rows)))
	}
	for _, c := range t.identity() {
		for _, cell := range c.All() {
			size += 1 + len(cell)
		}
	}
	return size
}

func (b *builder) addAttributes(t part) error {
	if t.Link {
		return nil
	}
	return b.addValues(t, b.Attribute, func(a *structure.AttributeBuilder, row int, v structure.Value) {
		a.SetValue(t.first+structure.Element(row), v)
	})
}

func (b *builder) addRows(t part) error {
	if t.Link {
		return nil
	}
	members, keys, rows := b.Relation(t.Name, 1), b.db.keyReader(t.identity()...), t.data.Len()
	names, elements := make([][]byte, min(nameBatch, rows)), []structure.Element(nil)
	for start := 0; start < rows; start += nameBatch {
		names = names[:min(nameBatch, rows-start)]
		for i, name := range names {
			name = append(append(name[:0], t.Name...), ':')
			if len(keys.columns) == 0 {
				names[i] = strconv.AppendInt(name, int64(start+i+1), 10)
			} else {
				names[i], _ = keys.appendTo(name, start+i)
			}
		}
		elements = b.AppendElements(elements[:0], names)
		for i, e := range elements {
			if e != t.first+structure.Element(start+i) {
				return fmt.Errorf("%s: another row is also named %s", t.data.at(start+i), names[i])
			}
			members.Add(e)
		}
	}
	for i, c := range t.Columns {
		if !t.Refers(c.Name) {
			b.free(t.data, t.data.Columns[i])
		}
	}
	return nil
}

// addReferences adds the foreign keys of a table, or all of a link table.
func (b *builder) addReferences(t part) (err error) {
	parents := make([][]structure.Element, len(t.References))
	for i, r := range t.References {
		if parents[i], err = b.parents(t.data, r); err != nil {
			return err
		}
	}
	for i, c := range t.Columns {
		if c.Full == "" {
			b.free(t.data, t.data.Columns[i])
		}
	}
	if t.Link {
		return b.addLinks(t, parents)
	}
	for i, r := range t.References {
		relation := b.Relation(r.Printed(), 2)
		if r.Short != "" {
			relation.Alias(r.Full)
		}
		for row, parent := range parents[i] {
			if parent != none {
				relation.Add(t.first+structure.Element(row), parent)
			}
		}
	}
	return nil
}

func (b *builder) addLinks(t part, parents [][]structure.Element) error {
	relation := b.Relation(t.Name, len(parents))
	tuple, rows := make([]structure.Element, len(parents)), make([]int64, t.data.Len())
	for row := range rows {
		for i := range tuple {
			tuple[i] = parents[i][row]
		}
		rows[row] = -1
		if !slices.Contains(tuple, none) {
			rows[row] = int64(relation.Add(tuple...))
		}
	}
	return b.addValues(t, relation.Weight, func(a *structure.AttributeBuilder, row int, v structure.Value) {
		if rows[row] >= 0 {
			a.SetRowValue(structure.Row(rows[row]), v)
		}
	})
}

// parents returns the row that each row refers to.
func (b *builder) parents(t *Table, r *schema.Reference) ([]structure.Element, error) {
	parent := b.parts[r.Table]
	find, err := b.rowFinder(parent, r.To)
	if err != nil {
		return nil, err
	}
	keys, parents := b.db.keyReader(t.columns(r.Columns)...), slices.Repeat([]structure.Element{none}, t.Len())
	dangling, firstDangling := 0, len(parents)
	for row := range parents {
		key, hasKey := keys.at(row)
		if !hasKey {
			continue
		}
		if at, ok := find(key); ok {
			parents[row] = parent.first + structure.Element(at)
		} else if keys.columns[0].hasValue(row) {
			dangling, firstDangling = dangling+1, min(firstDangling, row)
		}
	}
	if dangling > 0 && !b.db.Partial {
		b.Notef("%s: %s matches no row of %s (in %d of %d rows)", t.at(firstDangling), r.Name(), r.Table, dangling, t.Len())
	}
	return parents, nil
}

// rowFinder returns the function that finds the row of t with some values in the given columns.
func (b *builder) rowFinder(t part, columns []string) (func(key []byte) (row int, ok bool), error) {
	if slices.Equal(columns, t.Key) {
		return b.keyFinder(t), nil
	}
	index, keys := b.db.index(t.data.columns(columns)...), b.db.keyReader(t.data.columns(columns)...)
	t.data.forgetIndexes()
	for row := index.nonKeyRow; 0 <= row && row < t.data.Len(); row++ { // a row without a value does no harm
		key, ok := keys.at(row)
		if earliest, _ := index.find(key); ok && earliest != row {
			return nil, fmt.Errorf("%s: a foreign key refers to %s, but the value %s comes again",
				t.data.at(row), schema.List(t.Name, columns...), key)
		}
	}
	return index.find, nil
}

// keyFinder finds rows by their names. Keys mostly count up from 1, and a list of
// those that were found is far smaller than the table of all names.
func (b *builder) keyFinder(t part) func(key []byte) (row int, ok bool) {
	name, rows := []byte(t.Name+":"), t.data.Len()
	found := make([]int32, 2*rows) // for each number, its row plus 1
	return func(key []byte) (int, bool) {
		n, isNumber := lines.Natural(key)
		isListed := isNumber && key[0] != '0' && n < len(found)
		if isListed && found[n] > 0 {
			return int(found[n] - 1), true
		}
		name = append(name[:len(t.Name)+1], key...)
		e, ok := b.Lookup(string(name))
		row := int(e) - int(t.first)
		ok = ok && 0 <= row && row < rows
		if ok && isListed {
			found[n] = int32(row + 1)
		}
		return row, ok
	}
}

// addValues makes an attribute of each column that formulas may use. set gives a row its value.
func (b *builder) addValues(
	t part,
	attribute func(string, structure.Kind) *structure.AttributeBuilder,
	set func(a *structure.AttributeBuilder, row int, v structure.Value),
) error {
	for i, c := range t.Columns {
		if c.Full == "" {
			continue
		}
		a, column := attribute(c.Printed(), c.Kind.Stored()), t.data.Columns[i]
		a.Grow(column.Len())
		if c.Short != "" {
			a.Alias(c.Full)
		}
		for row, cell := range cells.Map(&column.List, b.cellParser(c, column, a)) {
			if cell.isFaulty {
				return fmt.Errorf("%s: %.40q in %s is no %s", t.data.at(row), column.text(row), c.Name, c.Kind)
			}
			if !cell.isMissing {
				set(a, row, cell.value)
			}
		}
		if !t.Refers(c.Name) && !slices.Contains(t.Key, c.Name) {
			b.free(t.data, column)
		}
		if !t.Link {
			a.Done()
		}
	}
	return nil
}

type parsedCell struct {
	value               structure.Value
	isMissing, isFaulty bool
}

// cellParser returns the function that reads the cells of a column as values of a.
// It records in c how they were written.
func (b *builder) cellParser(
	c *schema.Column, column *Column, a *structure.AttributeBuilder,
) func(cell string, typed bool) parsedCell {
	c.Loose = c.Kind == schema.Text && column.Loose && !b.db.Exact
	if c.Kind == schema.Date {
		c.Dates = schema.PlainDays
	}
	read := cached(func(cell string) (string, bool) { return readCell(c.Kind, c.Spelling, cell) })
	return func(cell string, typed bool) parsedCell {
		if typed && cell == "" {
			return parsedCell{isMissing: true}
		}
		isMark := column.Loose && !typed && delimited.Missing(cell)
		if isMark || c.Kind != schema.Text && delimited.MissingNumber(cell) {
			if !slices.Contains(c.Missing, cell) {
				c.Missing = append(c.Missing, cell)
			}
			return parsedCell{isMissing: true}
		}
		text, ok := cell, true
		switch respelled, isRespelled := c.Respelled[cell]; {
		case isRespelled:
			text = respelled
		case c.Spelling != "" && (c.Kind != schema.Number || !typed):
			text, ok = read(cell)
		case c.Loose && strings.Contains(cell, "\u00a0"):
			text, c.HasHardSpaces = strings.ReplaceAll(cell, "\u00a0", " "), true
		case c.Kind == schema.Date:
			c.Dates = c.Dates.With(cell)
		}
		value, err := a.Parse(text)
		return parsedCell{value: value, isFaulty: !ok || err != nil}
	}
}

func (b *builder) labels(target *schema.Target) Target {
	if target == nil {
		return Target{}
	}
	t := b.parts[target.Table]
	labels := make([]string, t.data.Len())
	if i := slices.Index(t.data.Columns, t.data.Column(target.Column)); i >= 0 {
		for row, label := range t.data.Columns[i].values() {
			labels[row] = plainLabel(t.Columns[i], label)
		}
	}
	return Target{t.first, labels}
}
