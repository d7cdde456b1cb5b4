package table

import (
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"folearn/internal/structure/cells"
	"folearn/internal/structure/delimited"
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

type builder struct {
	*structure.Builder
	db     *Database
	schema *schema.Schema
	first  map[string]structure.Element // of each table, whose rows are numbered in order
	later  map[schema.Target]bool       // see isNeededLater
}

// Build makes the structure that s describes, and returns the rows of the target's
// table, if there is one. It records in s which marks for missing values it met.
func Build(db *Database, s *schema.Schema) (*structure.Structure, Target, error) {
	b := &builder{structure.NewBuilder(), db, s, map[string]structure.Element{}, neededLater(s)}
	for _, note := range db.Notes {
		b.Note(note)
	}
	rows, size := 0, 0
	for _, t := range s.Tables {
		if raw := db.Table(t.Name); !t.Link {
			b.first[t.Name] = structure.Element(rows)
			rows, size = rows+raw.Len(), size+nameBytes(t, raw)
		}
	}
	// Attributes go first, since their cells take more room than their codes, and names the reverse.
	if err := b.eachTable(b.addAttributes); err != nil {
		return nil, Target{}, err
	}
	b.GrowNames(rows, size)
	if err := b.eachTable(b.addRows, b.addReferences); err != nil {
		return nil, Target{}, err
	}
	labels := b.labels()
	for _, raw := range db.Tables {
		b.free(raw, slices.Concat(raw.Columns, raw.RowID)...)
	}
	description, err := json.Marshal(s)
	if err != nil {
		return nil, Target{}, err
	}
	b.SetSection(schema.Section, description)
	built, err := b.Build()
	return built, labels, err
}

// eachTable runs each pass over all tables before the next.
func (b *builder) eachTable(passes ...func(*schema.Table, *Table) error) error {
	for _, pass := range passes {
		for _, t := range b.schema.Tables {
			if err := pass(t, b.db.Table(t.Name)); err != nil {
				return err
			}
		}
	}
	return nil
}

// nameBytes returns about the length of the names of all rows.
func nameBytes(t *schema.Table, raw *Table) int {
	size := raw.Len() * len(t.Name)
	if len(identity(t, raw)) == 0 {
		size += raw.Len() * (1 + len(strconv.Itoa(raw.Len())))
	}
	for _, c := range identity(t, raw) {
		for _, cell := range c.All() {
			size += 1 + len(cell)
		}
	}
	return size
}

func (b *builder) addAttributes(t *schema.Table, raw *Table) error {
	if t.Link {
		return nil
	}
	first := b.first[t.Name]
	return b.addValues(t, raw, b.Attribute, func(a *structure.AttributeBuilder, row int, v structure.Value) {
		a.SetValue(first+structure.Element(row), v)
	})
}

// identity returns the columns that name a table's rows, which may be none.
func identity(t *schema.Table, raw *Table) []*Column {
	if len(t.Key) > 0 {
		return raw.columns(t.Key)
	}
	return raw.RowID
}

func (b *builder) addRows(t *schema.Table, raw *Table) error {
	if t.Link {
		return nil
	}
	members, keys := b.Relation(t.Name, 1), b.db.keyReader(identity(t, raw)...)
	firstRow := b.first[t.Name]
	names, elements := make([][]byte, min(nameBatch, raw.Len())), []structure.Element(nil)
	for first := 0; first < raw.Len(); first += nameBatch {
		names = names[:min(nameBatch, raw.Len()-first)]
		for i, name := range names {
			name = append(append(name[:0], t.Name...), ':')
			if len(keys.columns) == 0 {
				names[i] = strconv.AppendInt(name, int64(first+i+1), 10)
			} else {
				names[i], _ = keys.appendTo(name, first+i)
			}
		}
		elements = b.AppendElements(elements[:0], names)
		for i, e := range elements {
			if e != firstRow+structure.Element(first+i) {
				return fmt.Errorf("%s: another row is also named %s", raw.at(first+i), names[i])
			}
			members.Add(e)
		}
	}
	for _, c := range t.Columns {
		if c.Full == "" && !t.Refers(c.Name) && !b.isNeededLater(t, c.Name) {
			b.free(raw, raw.Column(c.Name))
		}
	}
	return nil
}

// addReferences adds the foreign keys of a table, or all of a link table.
func (b *builder) addReferences(t *schema.Table, raw *Table) error {
	parents := make([][]structure.Element, len(t.References))
	for i, r := range t.References {
		var err error
		if parents[i], err = b.parents(raw, r); err != nil {
			return err
		}
	}
	for _, c := range t.Columns {
		if c.Full == "" && !b.isNeededLater(t, c.Name) {
			b.free(raw, raw.Column(c.Name))
		}
	}
	if t.Link {
		return b.addLinks(t, raw, parents)
	}
	first := b.first[t.Name]
	for i, r := range t.References {
		relation := b.Relation(r.Printed(), 2)
		if r.Short != "" {
			relation.Alias(r.Full)
		}
		for row, parent := range parents[i] {
			if parent != none {
				relation.Add(first+structure.Element(row), parent)
			}
		}
	}
	return nil
}

func (b *builder) addLinks(t *schema.Table, raw *Table, parents [][]structure.Element) error {
	relation := b.Relation(t.Name, len(parents))
	tuple, rows := make([]structure.Element, len(parents)), make([]int64, raw.Len())
	for row := range rows {
		for i := range tuple {
			tuple[i] = parents[i][row]
		}
		rows[row] = -1
		if !slices.Contains(tuple, none) {
			rows[row] = int64(relation.Add(tuple...))
		}
	}
	return b.addValues(t, raw, relation.Weight, func(a *structure.AttributeBuilder, row int, v structure.Value) {
		if rows[row] >= 0 {
			a.SetRowValue(structure.Row(rows[row]), v)
		}
	})
}

// parents returns the row that each row refers to.
func (b *builder) parents(raw *Table, r *schema.Reference) ([]structure.Element, error) {
	lookup, err := b.finder(r)
	if err != nil {
		return nil, err
	}
	keys := b.db.keyReader(raw.columns(r.Columns)...)
	parents, dangling, firstDangling := make([]structure.Element, raw.Len()), 0, 0
	name := []byte(r.Table + ":")
	for row := range parents {
		var ok bool
		parents[row] = none
		if name, ok = keys.appendTo(name[:len(r.Table)+1], row); !ok {
			continue
		}
		if parent, ok := lookup(name); ok {
			parents[row] = parent
		} else if _, ok := keys.columns[0].value(row); ok {
			dangling++
			if dangling == 1 {
				firstDangling = row
			}
		}
	}
	if dangling > 0 && !b.db.Partial {
		b.Notef("%s: %s matches no row of %s (in %d of %d rows)", raw.at(firstDangling), r.Name(), r.Table,
			dangling, raw.Len())
	}
	return parents, nil
}

// finder returns a function from Table:values to the row that has them in r.To.
func (b *builder) finder(r *schema.Reference) (func(name []byte) (structure.Element, bool), error) {
	parent, raw, first := b.schema.Table(r.Table), b.db.Table(r.Table), b.first[r.Table]
	if slices.Equal(r.To, parent.Key) {
		// Keys mostly count up from 1. A list of those is far smaller than the table of all names.
		numbered := slices.Repeat([]structure.Element{none}, 2*raw.Len())
		return func(name []byte) (structure.Element, bool) {
			n, isNumbered := numberBelow(name[len(r.Table)+1:], len(numbered))
			if isNumbered && numbered[n] != none {
				return numbered[n], true
			}
			e, ok := b.Lookup(string(name))
			ok = ok && e >= first && int(e-first) < raw.Len()
			if ok && isNumbered {
				numbered[n] = e
			}
			return e, ok
		}, nil
	}
	index := b.db.index(raw.columns(r.To), true)
	raw.forgetIndexes()
	keys := b.db.keyReader(raw.columns(r.To)...)
	for row := index.fault; 0 <= row && row < raw.Len(); row++ { // a row without a value does no harm
		key, ok := keys.appendTo(nil, row)
		if earliest, _ := index.find(key); ok && earliest != row {
			return nil, fmt.Errorf("%s: a foreign key refers to %s, but the value %s comes again", raw.at(row),
				schema.List(r.Table, r.To...), key)
		}
	}
	return func(name []byte) (structure.Element, bool) {
		row, ok := index.find(name[len(r.Table)+1:])
		return first + structure.Element(row), ok
	}, nil
}

// numberBelow reads digits with no leading zero, if their number is less than limit.
func numberBelow(digits []byte, limit int) (n int, ok bool) {
	for _, c := range digits {
		n = 10*n + int(c-'0')
		if c-'0' > 9 || n == 0 || n >= limit {
			return 0, false
		}
	}
	return n, n > 0
}

// addValues makes an attribute of each column that formulas may use. set gives a row its value.
func (b *builder) addValues(t *schema.Table, raw *Table,
	attribute func(string, structure.Kind) *structure.AttributeBuilder,
	set func(a *structure.AttributeBuilder, row int, v structure.Value)) error {
	for _, c := range t.Columns {
		if c.Full == "" {
			continue
		}
		a, column := attribute(c.Printed(), c.Kind.Stored()), raw.Column(c.Name)
		a.Grow(column.Len())
		if c.Short != "" {
			a.Alias(c.Full)
		}
		for row, cell := range cells.Map(&column.List, b.cellParser(c, column, a)) {
			switch {
			case cell.isFaulty:
				return fmt.Errorf("%s: %.40q in %s is no %s", raw.at(row), column.text(row), c.Name, c.Kind)
			case !cell.isMissing:
				set(a, row, cell.value)
			}
		}
		if !b.isNeededLater(t, c.Name) && !t.Refers(c.Name) && !slices.Contains(t.Key, c.Name) {
			b.free(raw, column)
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
func (b *builder) cellParser(c *schema.Column, column *Column,
	a *structure.AttributeBuilder) func(row int, cell string, typed bool) parsedCell {
	c.Loose = c.Kind == schema.Text && column.Loose && !b.db.Exact
	if c.Kind == schema.Date {
		c.Dates = schema.PlainDays
	}
	read := remembering(readerOf(c.Kind), c.Spelling)
	return func(_ int, cell string, typed bool) parsedCell {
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

// isNeededLater reports whether a column holds the labels, or is looked up by a foreign key.
func (b *builder) isNeededLater(t *schema.Table, column string) bool {
	return b.later[schema.Target{Table: t.Name, Column: column}]
}

func neededLater(s *schema.Schema) map[schema.Target]bool {
	later := map[schema.Target]bool{}
	if s.Target != nil {
		later[*s.Target] = true
	}
	for _, t := range s.Tables {
		for _, r := range t.References {
			for _, column := range r.To {
				if !slices.Equal(r.To, s.Table(r.Table).Key) { // keys are looked up by the rows' names
					later[schema.Target{Table: r.Table, Column: column}] = true
				}
			}
		}
	}
	return later
}

// free lets go of cells that are no longer needed, if the database allows it.
func (b *builder) free(raw *Table, columns ...*Column) {
	if b.db.Consume {
		raw.freed = raw.Len()
		for _, c := range columns {
			c.Clear()
		}
	}
}

func (b *builder) labels() Target {
	target := b.schema.Target
	if target == nil {
		return Target{}
	}
	raw := b.db.Table(target.Table)
	labels := make([]string, raw.Len())
	described := b.schema.Table(target.Table).Column(target.Column)
	if column := raw.Column(target.Column); column != nil {
		for row, label := range column.values() {
			labels[row] = plainLabel(described, label)
		}
	}
	return Target{b.first[target.Table], labels}
}
