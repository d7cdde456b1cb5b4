package xlsx

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"time"

	"folearn/internal/lists"
	"folearn/internal/structure/cells"
	"folearn/internal/structure/delimited"
	"folearn/internal/structure/lines"
	"folearn/internal/structure/table"
	"folearn/internal/structure/xmlscan"
	"folearn/structure"
)

const (
	maxColumns = 16384 // as in Excel
	sampleRows = 300
)

var errPadding = fmt.Errorf("the tables have more than %d empty cells; is there a stray cell far to the right?",
	table.MaxOmitted)

// sheet holds all cells before it looks for the table, since a sheet lists its merged cells last.
type sheet struct {
	*workbook
	cells      cells.List // row after row, each up to its last value
	rows       []row      // that are not empty
	merges     []merge
	filled     map[place]int // the cells whose values are merged down into others
	uncomputed int           // formulas without a value

	left, right int // the table's columns
	text        []byte
}

type row struct {
	number       int
	start, width int // among the sheet's cells
	first        int // the first column with a value
}

func (w *workbook) readSheet(db *table.Database, part sheetPart, where string, o table.Options) error {
	s, number := &sheet{workbook: w}, 0
	err := w.each(part.part, []string{"row", "mergeCell"}, func(in *xmlscan.Scanner) error {
		if string(in.Name.Local()) != "row" {
			s.merges = append(s.merges, parseMerge(in.Attr("ref")))
			return nil
		}
		number++
		if n, ok := lines.Natural(in.Attr("r")); ok {
			number = n
		}
		return s.readRow(in, number)
	})
	if err == nil && len(s.rows) > 0 {
		err = s.addTable(db, part.name, where, o)
	}
	if err != nil {
		return fmt.Errorf("%s:%d: %w", where, number, err)
	}
	if s.uncomputed > 0 {
		db.Notef("%s: formulas without a stored value are read as empty: %d; "+
			"save the workbook from a spreadsheet program", where, s.uncomputed)
	}
	return nil
}

func (s *sheet) readRow(in *xmlscan.Scanner, number int) error {
	r := row{number: number, start: s.cells.Len(), first: maxColumns}
	for depth, column := in.Depth(), -1; in.Within(depth); {
		if in.Kind != xmlscan.Start || string(in.Name.Local()) != "c" {
			continue
		}
		column = max(column+1, columnOf(in.Attr("r")))
		if column >= maxColumns {
			return fmt.Errorf("the row has more than %d columns", maxColumns)
		}
		typed, err := s.readCell(in)
		if err != nil {
			return err
		}
		if len(s.text) == 0 {
			continue
		}
		for range column - r.width {
			s.cells.Add("")
		}
		if typed {
			s.cells.AddTyped(string(s.text))
		} else {
			s.cells.AddBytes(s.text)
		}
		r.first, r.width = min(r.first, column), column+1
		s.values++
	}
	if r.width > 0 {
		s.rows = append(s.rows, r)
	}
	return s.countCells(r.width)
}

// countCells bounds the empty cells, which are those beyond the values.
func (w *workbook) countCells(cells int) error {
	w.allCells += cells
	if w.allCells-w.values > table.MaxOmitted {
		return errPadding
	}
	return nil
}

// readCell sets s.text, and reports whether that is a number or a date.
func (s *sheet) readCell(in *xmlscan.Scanner) (typed bool, err error) {
	kind := string(in.Attr("t"))
	style, _ := lines.Natural(in.Attr("s"))
	stored, hasFormula := appendContent(s.text[:0], in)
	typed, s.text = kind == "" || kind == "n", stored[:0]
	isPlaceholder := hasFormula && s.isStale && typed && string(stored) == "0" // as XlsxWriter leaves them
	if len(stored) > 0 && !isPlaceholder {
		s.text, err = s.appendValue(s.text, stored, kind, style)
	} else if hasFormula && kind != "str" {
		s.uncomputed++
	}
	return typed, err
}

func (s *sheet) cell(r row, column int) (text string, typed bool) {
	i, isFilled := s.filled[place{r.number, column}]
	if !isFilled && column >= r.width {
		return "", false
	} else if !isFilled {
		i = r.start + column
	}
	text, _ = s.cells.Cell(i)
	return text, s.cells.IsTyped(i)
}

// texts returns the cells of a row that lie within the table's columns.
func (s *sheet) texts(r row) []string {
	texts := make([]string, s.right-s.left)
	for i := range texts {
		texts[i], _ = s.cell(r, s.left+i)
	}
	return texts
}

// fitColumns makes the table just wide enough for the rows.
func (s *sheet) fitColumns(rows []row) {
	s.left, s.right = maxColumns, 0
	for _, r := range rows {
		s.left, s.right = min(s.left, r.first), max(s.right, r.width)
	}
}

// titles returns how many of the rows stand above the table.
func (s *sheet) titles(o table.Options) (int, error) {
	sample := s.rows[:min(len(s.rows), sampleRows)]
	s.fitColumns(sample)
	var texts [][]string
	var above []int // for each of texts, how many of the rows lie above it
	for i, r := range sample {
		if i > 0 && r.number > sample[i-1].number+1 {
			texts, above = append(texts, nil), append(above, i)
		}
		texts, above = append(texts, s.texts(r)), append(above, i)
	}
	n := above[delimited.Titles(texts, s.right-s.left)]
	// The upper row of a header fills few cells too, but more than one.
	if n == 0 || sample[n-1].first == sample[n-1].width-1 {
		return n, nil
	}
	header, lower := s.joinedHeader(sample[n-1:]), s.texts(sample[n])
	reachesDown := func(m merge) bool { return m.top < sample[n].number && m.bottom >= sample[n].number }
	isWhole := namesEachColumn(lower) && !slices.ContainsFunc(s.merges, reachesDown)
	if header == nil || isWhole {
		return n, nil // a header that is whole needs nothing from a title
	}
	var joined []string
	for i, name := range header {
		if lower[i] != "" && name != lower[i] {
			joined = append(joined, name)
		}
	}
	if o.Training == nil || o.WasTrainedOn(joined) {
		return n - 1, nil
	}
	// The model knows the columns without their upper names.
	s.merges = slices.DeleteFunc(s.merges, func(m merge) bool { return m.top < sample[n].number })
	return n, s.fillDown()
}

// namesEachColumn reports whether no name is empty or repeated.
func namesEachColumn(names []string) bool {
	distinct := slices.Compact(slices.Sorted(slices.Values(names)))
	return len(distinct) == len(names) && !slices.Contains(names, "")
}

func (s *sheet) addTable(db *table.Database, name, where string, o table.Options) error {
	if err := s.fillDown(); err != nil {
		return err
	}
	titles, err := s.titles(o)
	if err != nil {
		return err
	}
	rows := s.rows[titles:]
	s.fitColumns(rows)
	width := s.right - s.left
	if err := s.countCells(len(rows)*width - s.cells.Len()); err != nil {
		return err
	}
	sample := lists.Map(rows[:min(len(rows), sampleRows)], s.texts)
	if header := s.joinedHeader(rows); header != nil && o.Header != delimited.NoHeader {
		rows, sample = rows[1:], sample[1:]
		sample[0], o.Header = header, delimited.WithHeader
	}
	out := db.NewSheet(name, where, width, sample, o)
	texts, typed := make([][]byte, width), make([]bool, width)
	for _, r := range rows {
		for i := range width {
			text, isTyped := s.cell(r, s.left+i)
			texts[i], typed[i] = append(texts[i][:0], text...), isTyped
		}
		out.Add(texts, typed, r.number)
	}
	out.End()
	return nil
}

// columnOf returns the index of the column in a reference such as AB12, or -1.
func columnOf(reference []byte) int {
	n := 0
	for i := 0; i < len(reference) && 'A' <= reference[i] && reference[i] <= 'Z' && n <= maxColumns; i++ {
		n = 26*n + int(reference[i]-'A') + 1
	}
	return n - 1
}

// appendValue appends a cell as a text file would hold it.
func (w *workbook) appendValue(text, stored []byte, kind string, style int) ([]byte, error) {
	switch kind {
	case "s":
		i, ok := lines.Natural(stored)
		if !ok || i >= w.shared.Len() {
			return nil, fmt.Errorf("a cell refers to the text %.20q, which the workbook lacks", stored)
		}
		shared, _ := w.shared.Cell(i)
		return append(text, shared...), w.spend(uint64(len(shared)))
	case "b":
		return strconv.AppendBool(text, string(stored) == "1"), nil
	case "e":
		return append(text, "#N/A"...), nil
	case "", "n":
		number, err := strconv.ParseFloat(string(stored), 64)
		if err != nil {
			return nil, fmt.Errorf("%.20q is no number", stored)
		}
		if date, ok := w.date(number, style); ok {
			return append(text, date...), nil
		}
		// Excel shows 15 digits, and 1.1 may be stored as 1.1000000000000001
		if len(stored) > 15 && number != math.Trunc(number) {
			return strconv.AppendFloat(text, number, 'g', 15, 64), nil
		}
	}
	return append(text, stored...), nil
}

// date returns the date that a number stands for in a style, if it does.
func (w *workbook) date(number float64, style int) (string, bool) {
	const march1900, lastDay = 61, 2958465
	shows := w.shows[style]
	showsDate := shows == aDate || shows == days && number >= march1900
	if !showsDate || math.Abs(number) >= lastDay+1 {
		return "", false
	}
	epoch := 25569.0 // the number of 1 January 1970
	if w.from1904 {
		epoch = 24107
	} else if 1 <= number && number < march1900-1 {
		epoch-- // Excel counts a 29 February 1900
	}
	milliseconds := math.Round((number - epoch) * float64(24*time.Hour/time.Millisecond))
	return structure.FormatDate(int64(milliseconds) * 1000), true
}
