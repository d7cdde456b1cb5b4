package table

import (
	"bytes"
	"fmt"
	"io"
	"slices"
	"strings"

	"folearn/internal/lists"
	"folearn/internal/structure/delimited"
	"folearn/structure/schema"
)

// Sheet collects the rows of a table that people laid out, in a text file or a
// spreadsheet. It finds the header, and leaves out a row of units below that and
// totals and footnotes at the end.
type Sheet struct {
	db    *Database
	table *Table
	skip  int      // rows at the top that are no data
	names []string // as the header has them
	again []int    // the lines that repeat the header
}

// NewSheet adds a table to db whose first rows, below any title, are sample.
// The caller then passes all rows to Add, those of sample included, and calls End.
func (db *Database) NewSheet(name, file string, width int, sample [][]string, o Options) *Sheet {
	t := &Table{Name: name, File: file, Lines: []int32{}, noHeader: !hasHeader(sample, o)}
	db.Tables = append(db.Tables, t)
	s := &Sheet{db: db, table: t}
	for i := range width {
		t.Columns = append(t.Columns, &Column{Storage: schema.AsText, Loose: true})
		if !t.noHeader && i < len(sample[0]) {
			t.Columns[i].Name = sample[0][i]
		}
	}
	t.Columns[0].Name = strings.TrimPrefix(t.Columns[0].Name, "# ") // numerical programs write the header as a comment
	t.NameColumns()
	if !t.noHeader {
		s.skip, s.names = 1, sample[0]
	}
	if !t.noHeader && len(sample) > 2 && holdsUnits(sample[1], sample[2:]) {
		s.skip = 2
		db.Notef("%s: the row below the header holds units, and is left out", file)
	}
	return s
}

// hasHeader guesses with the help of the options, which may name a column.
func hasHeader(sample [][]string, o Options) bool {
	if len(sample) == 0 {
		return false
	}
	at, byPosition := position(o.Target)
	byPosition = byPosition && at < len(sample[0])
	hints := delimited.Hints{
		Given:  o.Header,
		IsName: func(_ int, cell string) bool { return o.isTarget(cell) && (!byPosition || !isDigits(o.Target)) },
		Usual:  !byPosition && !slices.ContainsFunc(sample[0], isNumberOrDate),
	}
	if o.Training != nil && len(o.Training.Tables) == 1 {
		trained := indexByName(o.Training.Tables[0].Columns, func(c *schema.Column) string { return c.Name })
		hints.IsName = func(_ int, cell string) bool { return trained(cell) != nil }
		hints.IsData = func(int, string) bool { return true }
	}
	if o.attributesOf != nil {
		hints.IsData = namesElement(o.attributesOf, sample)
	}
	return hints.IsHeader(sample)
}

// isTarget reports whether a cell of a header is the target, with or without its table.
func (o Options) isTarget(cell string) bool {
	target, column := strings.ToLower(o.Target), strings.ToLower(cell)
	followsTable := strings.HasSuffix(target, "."+column) && !isNumberOrDate(column)
	return column != "" && (target == column || followsTable)
}

func isNumberOrDate(cell string) bool {
	number, _ := cutUnit(cell)
	_, isDate := splitDate(cell)
	return isDate || delimited.IsNumber(number)
}

// holdsUnits reports whether row has words only, and only above numbers or in
// brackets. The last row below may be the totals.
func holdsUnits(row []string, below [][]string) bool {
	units := 0
	for column, cell := range row {
		if cell == "" {
			continue
		}
		numbers := 0
		for _, other := range below {
			if column < len(other) && isNumberOrDate(other[column]) {
				numbers++
			}
		}
		if numbers > 0 && 10*numbers >= 8*(len(below)-1) && !isNumberOrDate(cell) && !delimited.Missing(cell) {
			units++
		} else if cell != "-" && cell[0] != '[' && cell[0] != '(' {
			return false
		}
	}
	return units > 0
}

// Add adds the row on the given line. It may lack cells at its end. typed tells
// which cells the file holds as numbers or dates, and may be short or nil.
func (s *Sheet) Add(cells [][]byte, typed []bool, line int) {
	if s.skip > 0 {
		s.skip--
		return
	}
	if s.isHeader(cells) {
		s.again = append(s.again, line)
		return
	}
	for i, c := range s.table.Columns {
		switch {
		case i >= len(cells):
			c.Add("")
		case i < len(typed) && typed[i]:
			c.AddTyped(string(cells[i]))
		default:
			c.AddBytes(cells[i])
		}
	}
	s.table.Lines = append(s.table.Lines, int32(line))
}

// isHeader reports whether a row repeats the header, as it does where files were joined.
func (s *Sheet) isHeader(cells [][]byte) bool {
	return len(s.names) > 1 && slices.EqualFunc(cells, s.names, func(cell []byte, name string) bool {
		return string(bytes.Trim(cell, `"`)) == name // a byte-order mark keeps a quote from being seen
	})
}

// End completes the table and returns it.
func (s *Sheet) End() *Table {
	t := s.table
	if len(s.again) > 0 {
		s.db.Notef("%s:%d: the header comes again, and is left out (%d in all)", t.File, s.again[0], len(s.again))
	}
	if row := t.firstFootnote(); row < t.Len() {
		s.db.Notef("%s: the text below the table is left out", t.at(row))
		t.truncate(row)
	}
	if row := t.Len() - 1; row >= 0 && t.holdsTotals(row) {
		s.db.Notef("%s: the row of totals is left out", t.at(row))
		t.truncate(row)
	}
	return t
}

// ReadDelimited adds the rows of a text to db, as a table with that name.
func (db *Database) ReadDelimited(text io.Reader, name, file string, o Options) error {
	r, err := delimited.NewReader(text, file)
	if err != nil {
		return err
	}
	if r.Width() == 0 {
		return fmt.Errorf("%s: the file holds no table", file)
	}
	sample := r.Sample()
	header := commentedHeader(r, o)
	if header != nil {
		sample = append([][]string{header}, sample...)
	}
	sheet := db.NewSheet(name, file, r.Width(), sample, o)
	if header != nil {
		sheet.Add(nil, nil, 0)
	}
	for r.Next() {
		sheet.Add(r.Cells(), nil, r.Line())
	}
	switch t := sheet.End(); r.Separator() {
	case ';':
		t.decimalMark = ','
	case ',', delimited.Blanks:
		t.decimalMark = '.'
	}
	return r.Err()
}

// commentedHeader returns the names in a last comment such as "# age,height", if
// the table has no other header.
func commentedHeader(r *delimited.Reader, o Options) []string {
	preamble := r.Preamble()
	if len(preamble) == 0 || r.Width() < 2 || o.Header == delimited.NoHeader || hasHeader(r.Sample(), o) {
		return nil
	}
	comment, ok := strings.CutPrefix(preamble[len(preamble)-1], "#")
	names := lists.Map(strings.Split(strings.TrimSpace(comment), string(rune(r.Separator()))), strings.TrimSpace)
	if !ok || len(names) != r.Width() || !hasHeader(append([][]string{names}, r.Sample()...), o) {
		return nil
	}
	return names
}
