package xlsx

import (
	"encoding/xml"
	"fmt"
	"math"
	"slices"
	"strconv"
	"time"

	"golang.org/x/text/unicode/norm"

	"folearn/structure"
	"folearn/structure/delimited"
	"folearn/structure/table"
)

const (
	maxColumns = 16384 // as in Excel
	sampleRows = 300
)

type row struct {
	number int
	cells  [][]byte // without empty ones at the end
}

// sheetReader holds back the first rows until it knows where the table lies.
type sheetReader struct {
	db          *table.Database
	name, where string
	options     table.Options
	held        []row
	sheet       *table.Sheet
	left, right int // the table's columns
}

func (w *workbook) readSheet(db *table.Database, part sheetPart, where string, o table.Options) error {
	s, number := &sheetReader{db: db, name: part.name, where: where, options: o}, 0
	err := w.read(part.part, func(d *xml.Decoder) error {
		return eachElement(d, "", func(start xml.StartElement) error {
			if start.Name.Local != "row" {
				return nil
			}
			if n, err := strconv.Atoi(attribute(start, "r")); err == nil {
				number = n
			} else {
				number++
			}
			cells, err := w.readRow(d)
			if err != nil || len(cells) == 0 {
				return err
			}
			return s.add(row{number, cells})
		})
	})
	if err == nil && s.sheet == nil && len(s.held) > 0 {
		err = s.start()
	}
	if err != nil {
		return fmt.Errorf("%s:%d: %w", where, number, err)
	}
	if s.sheet != nil {
		s.sheet.End()
	}
	return nil
}

func (s *sheetReader) add(r row) error {
	if s.sheet == nil {
		if s.held = append(s.held, r); len(s.held) < sampleRows {
			return nil
		}
		return s.start()
	}
	if len(r.cells) > s.right || firstFilled(r.cells) < s.left {
		return fmt.Errorf("row %d has a cell outside the table's columns", r.number)
	}
	s.sheet.Add(r.cells[s.left:], r.number)
	return nil
}

func firstFilled(cells [][]byte) int {
	return slices.IndexFunc(cells, func(cell []byte) bool { return len(cell) > 0 })
}

// start finds the table among the rows held back, and passes them on.
func (s *sheetReader) start() error {
	s.bound(s.held)
	var texts [][]string
	var held []int // for each of texts, how many held rows lie above it
	for i, r := range s.held {
		if i > 0 && r.number > s.held[i-1].number+1 {
			texts, held = append(texts, nil), append(held, i)
		}
		texts, held = append(texts, s.texts(r)), append(held, i)
	}
	rows := s.held[held[delimited.Titles(texts, s.right-s.left)]:]
	s.bound(rows)
	texts = nil
	for _, r := range rows {
		texts = append(texts, s.texts(r))
	}
	s.sheet = s.db.NewSheet(s.name, s.where, s.right-s.left, texts, s.options)
	for _, r := range rows {
		if err := s.add(r); err != nil {
			return err
		}
	}
	return nil
}

func (s *sheetReader) bound(rows []row) {
	s.left, s.right = maxColumns, 0
	for _, r := range rows {
		s.left, s.right = min(s.left, firstFilled(r.cells)), max(s.right, len(r.cells))
	}
}

func (s *sheetReader) texts(r row) []string {
	texts := make([]string, s.right-s.left)
	for i, cell := range r.cells[s.left:] {
		texts[i] = string(cell)
	}
	return texts
}

func attribute(start xml.StartElement, name string) string {
	for _, a := range start.Attr {
		if a.Name.Local == name {
			return a.Value
		}
	}
	return ""
}

func (w *workbook) readRow(d *xml.Decoder) (cells [][]byte, err error) {
	column := -1
	err = eachElement(d, "row", func(start xml.StartElement) error {
		if start.Name.Local != "c" {
			return nil
		}
		if column = max(column+1, columnOf(attribute(start, "r"))); column >= maxColumns {
			return fmt.Errorf("the row has more than %d columns", maxColumns)
		}
		text, err := content(d, "c")
		if err == nil && len(text) > 0 {
			text, err = w.value(text, attribute(start, "t"), attribute(start, "s"))
		}
		if len(text) > 0 {
			cells = append(append(cells, make([][]byte, column-len(cells))...), norm.NFC.Bytes(text))
		}
		return err
	})
	return cells, err
}

// columnOf returns the index of the column in a reference such as AB12, or -1.
func columnOf(reference string) int {
	n := 0
	for i := 0; i < len(reference) && 'A' <= reference[i] && reference[i] <= 'Z' && n <= maxColumns; i++ {
		n = 26*n + int(reference[i]-'A') + 1
	}
	return n - 1
}

// value returns a cell as a text file would hold it.
func (w *workbook) value(stored []byte, kind, style string) ([]byte, error) {
	switch kind {
	case "s":
		i, err := strconv.Atoi(string(stored))
		if err != nil || i < 0 || i >= len(w.texts) {
			return nil, fmt.Errorf("a cell refers to the text %.20q, which the workbook lacks", stored)
		}
		return []byte(w.texts[i]), nil
	case "b":
		return strconv.AppendBool(nil, string(stored) == "1"), nil
	case "e":
		return []byte("#N/A"), nil
	case "", "n":
		number, err := strconv.ParseFloat(string(stored), 64)
		if err != nil {
			return nil, fmt.Errorf("%.20q is no number", stored)
		}
		if i, _ := strconv.Atoi(style); i >= 0 && i < len(w.isDate) && w.isDate[i] && math.Abs(number) < 3e6 {
			milliseconds := math.Round((number - w.days) * float64(24*time.Hour/time.Millisecond))
			return []byte(structure.FormatDate(int64(milliseconds) * 1000)), nil
		}
		if len(stored) > 15 && number != math.Trunc(number) { // Excel shows 15 digits, and 1.1 may be stored as 1.1000000000000001
			return strconv.AppendFloat(nil, number, 'g', 15, 64), nil
		}
	}
	return stored, nil
}
