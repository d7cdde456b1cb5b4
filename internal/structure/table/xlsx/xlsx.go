// Package xlsx reads the visible sheets of an Excel workbook as tables. It reads
// the values that the workbook stores, and computes no formula.
//
// It stands on archive/zip and xmlscan, and not on excelize. That library gives the
// types of cells only from a whole sheet in memory: a million cells then take 6 s
// and 860 MB, against 0.6 s and 50 MB here.
package xlsx

import (
	"archive/zip"
	"bytes"
	"encoding/xml"
	"fmt"
	"io"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"unicode/utf16"

	"golang.org/x/text/unicode/norm"

	"folearn/internal/files"
	"folearn/internal/structure/cells"
	"folearn/internal/structure/table"
	"folearn/internal/structure/xmlscan"
)

type workbook struct {
	parts    map[string]*zip.File // by their names in lower case
	room     int64                // how many more bytes may be unpacked
	shared   cells.List           // the texts that cells refer to
	shows    map[int]shown        // by style
	isStale  bool                 // its formulas are yet to be computed
	from1904 bool                 // days count from then, and not from 1900

	allCells, values int // in the tables so far
}

// Read adds the sheets of a workbook to db. A lone sheet that still has a name such
// as Sheet1 gets the given name.
func Read(db *table.Database, data []byte, name, file string, o table.Options) error {
	archive, err := zip.NewReader(bytes.NewReader(data), int64(len(data)))
	if err != nil {
		return fmt.Errorf("%s: not an xlsx workbook; if it is an old .xls or has a password, save it again without", file)
	}
	w := &workbook{parts: map[string]*zip.File{}, shows: map[int]shown{}, room: files.MaxUnpacked(int64(len(data)))}
	before := len(db.Tables)
	for _, part := range archive.File {
		w.parts[strings.ToLower(strings.ReplaceAll(part.Name, `\`, "/"))] = part
	}
	sheets, err := w.open()
	if err != nil {
		return fmt.Errorf("%s: %w", file, err)
	}
	var hidden []string
	for _, sheet := range sheets {
		where := file + "[" + sheet.name + "]"
		if sheet.hidden {
			hidden = append(hidden, "the hidden sheet "+sheet.name)
		} else if o.Hides(sheet.name) {
			db.Tables = append(db.Tables, &table.Table{Name: sheet.name, File: where})
		} else if err := w.readSheet(db, sheet, where, o); err != nil {
			return err
		}
	}
	db.LeaveOut(file, hidden)
	added := withoutProse(db, db.Tables[before:])
	db.Tables = db.Tables[:before+len(added)]
	if len(added) == 0 {
		return fmt.Errorf("%s: the workbook holds no table", file)
	}
	if len(added) == 1 && isDefaultName(added[0].Name) && !strings.HasPrefix(o.Target, added[0].Name+".") {
		added[0].Name = name
	}
	return nil
}

func isDefaultName(sheet string) bool {
	stem := strings.ToLower(strings.TrimRight(sheet, " 0123456789"))
	return slices.Contains([]string{"sheet", "tabelle", "feuil", "hoja", "foglio", "blad"}, stem)
}

// withoutProse drops the sheets that hold only lines of words beside real tables.
func withoutProse(db *table.Database, sheets []*table.Table) []*table.Table {
	if !slices.ContainsFunc(sheets, func(t *table.Table) bool { return len(t.Columns) > 1 }) {
		return sheets
	}
	return slices.DeleteFunc(sheets, func(t *table.Table) bool {
		if len(t.Columns) != 1 {
			return false
		}
		const sample = 21
		rows, blanks := min(t.Len(), sample), strings.Count(t.Columns[0].Name, " ")
		for row := range rows {
			cell, _ := t.Columns[0].Cell(row)
			blanks += strings.Count(cell, " ")
		}
		prose := blanks > rows+1
		if prose {
			db.Notef("%s holds text and no table, and is left out", t.File)
		}
		return prose
	})
}

type sheetPart struct {
	name, part string
	hidden     bool
}

// link leads from one part of the archive to another.
type link struct {
	ID     string `xml:"Id,attr"`
	Type   string `xml:"Type,attr"`
	Target string `xml:"Target,attr"`
}

// links returns those of a part, or for "" of the archive, with their targets' full names.
func (w *workbook) links(part string) ([]link, error) {
	var links struct {
		All []link `xml:"Relationship"`
	}
	folder, name := path.Split(part)
	err := w.decode(folder+"_rels/"+name+".rels", &links)
	for i, link := range links.All {
		target, absolute := strings.CutPrefix(strings.ReplaceAll(link.Target, `\`, "/"), "/")
		if !absolute {
			target = path.Join(folder, target)
		}
		links.All[i].Type, links.All[i].Target = path.Base(link.Type), target
	}
	return links.All, err
}

// open reads what all sheets share, and lists them.
func (w *workbook) open() ([]sheetPart, error) {
	var book struct {
		Properties struct {
			From1904 bool `xml:"date1904,attr"`
		} `xml:"workbookPr"`
		Calculation struct {
			OnLoad bool `xml:"fullCalcOnLoad,attr"`
		} `xml:"calcPr"`
		Sheets []struct {
			Name  string `xml:"name,attr"`
			State string `xml:"state,attr"`
			ID    string `xml:"id,attr"`
		} `xml:"sheets>sheet"`
	}
	main := "xl/workbook.xml"
	links, _ := w.links("") // without them the usual name serves
	if i := slices.IndexFunc(links, func(l link) bool { return l.Type == "officeDocument" }); i >= 0 {
		main = links[i].Target
	}
	if err := w.decode(main, &book); err != nil {
		return nil, err
	}
	links, err := w.links(main)
	if err != nil {
		return nil, err
	}
	w.from1904, w.isStale = book.Properties.From1904, book.Calculation.OnLoad
	parts := map[string]string{}
	for _, link := range links {
		switch link.Type {
		case "worksheet":
			parts[link.ID] = link.Target
		case "sharedStrings":
			err = w.readTexts(link.Target)
		case "styles":
			err = w.readStyles(link.Target)
		}
		if err != nil {
			return nil, err
		}
	}
	var sheets []sheetPart
	for _, sheet := range book.Sheets {
		if part := parts[sheet.ID]; part != "" {
			sheets = append(sheets, sheetPart{sheet.Name, part, sheet.State != "" && sheet.State != "visible"})
		}
	}
	return sheets, nil
}

func (w *workbook) spend(size uint64) error {
	if size > uint64(w.room) {
		return files.ErrTooPacked
	}
	w.room -= int64(size)
	return nil
}

// read passes the XML of one part of the archive to use.
func (w *workbook) read(part string, use func(io.Reader) error) error {
	packed := w.parts[strings.ToLower(part)]
	if packed == nil {
		return fmt.Errorf("not an xlsx workbook: it lacks %s", part)
	}
	if err := w.spend(packed.UncompressedSize64); err != nil {
		return err
	}
	content, err := packed.Open()
	if err != nil {
		return fmt.Errorf("%s: %w", part, err)
	}
	defer content.Close()
	return use(content)
}

func (w *workbook) decode(part string, into any) error {
	return w.read(part, func(content io.Reader) error {
		if err := xml.NewDecoder(io.LimitReader(content, xmlscan.MaxTokenBytes)).Decode(into); err != nil {
			return fmt.Errorf("%s: %w", part, err)
		}
		return nil
	})
}

// each calls visit at the start of each element of a part that has one of the given names.
func (w *workbook) each(part string, names []string, visit func(*xmlscan.Scanner) error) error {
	return w.read(part, func(content io.Reader) error {
		in := xmlscan.New(content)
		for in.Next() {
			if in.Kind == xmlscan.Start && slices.Contains(names, string(in.Name.Local())) {
				if err := visit(in); err != nil {
					return err
				}
			}
		}
		if err := in.Err(); err != nil {
			return fmt.Errorf("%s is damaged: %w", part, err)
		}
		return nil
	})
}

func (w *workbook) readTexts(part string) error {
	var text []byte
	return w.each(part, []string{"si"}, func(in *xmlscan.Scanner) error {
		text, _ = appendContent(text[:0], in)
		w.shared.AddBytes(text)
		return nil
	})
}

func (w *workbook) readStyles(part string) error {
	type format struct {
		ID   int    `xml:"numFmtId,attr"`
		Code string `xml:"formatCode,attr"`
	}
	var styles struct {
		Formats []format `xml:"numFmts>numFmt"`
		Cells   []format `xml:"cellXfs>xf"`
	}
	err := w.decode(part, &styles)
	byID := map[int]shown{}
	for _, id := range []int{14, 15, 16, 17, 22, 27, 28, 29, 30, 31, 50, 51, 52, 53, 54, 55, 56, 57, 58} {
		byID[id] = aDate // a built-in format, Western or East Asian
	}
	for _, f := range styles.Formats {
		byID[f.ID] = shownBy(f.Code)
	}
	for style, cell := range styles.Cells {
		w.shows[style] = byID[cell.ID]
	}
	return err
}

// shown is what a number format makes of a number.
type shown uint8

const (
	aNumber shown = iota // or a time of day, which is a fraction of one
	days                 // a day of the week or month, or a duration
	aDate
)

// shownBy judges a number format by the letters outside its literals.
func shownBy(code string) shown {
	var letters []byte
	code = strings.ToLower(code)
	for i := 0; i < len(code); i++ {
		switch code[i] {
		case '\\', '_', '*':
			i++
		case '"':
			i += 1 + strings.IndexByte(code[i+1:]+`"`, '"')
		case '[':
			inside, _, _ := strings.Cut(code[i+1:], "]")
			if strings.Trim(inside, "hms") == "" {
				return aNumber // elapsed time
			}
			i += 1 + len(inside)
		default:
			letters = append(letters, code[i])
		}
	}
	switch text := string(letters); {
	case strings.Contains(text, "y") || strings.Contains(text, "mmm"):
		return aDate
	case strings.Contains(text, "m") && !strings.ContainsAny(text, "hs"): // beside those it is the minute
		return aDate
	case strings.Contains(text, "d"):
		return days
	}
	return aNumber
}

// appendContent appends the values and runs of text within the element that has
// just started. It leaves out phonetic guides and formulas, but reports the latter.
func appendContent(text []byte, in *xmlscan.Scanner) (_ []byte, hasFormula bool) {
	start, inText := len(text), false
	for depth := in.Depth(); in.Within(depth); {
		switch in.Kind {
		case xmlscan.Start:
			name := in.Name.Local()
			hasFormula = hasFormula || string(name) == "f"
			inText = string(name) == "t" || string(name) == "v"
			if string(name) == "rPh" {
				in.Skip()
			}
		case xmlscan.Text:
			if inText {
				text = append(text, in.Text...)
			}
		default:
			inText = false
		}
	}
	content := text[start:]
	if bytes.Contains(content, []byte("_x")) {
		content = escape().ReplaceAllFunc(content, unescape)
	}
	return append(text[:start], norm.NFC.Bytes(bytes.TrimSpace(content))...), hasFormula
}

// escape matches a run of characters that are written as _x000B_ is.
var escape = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(_x[[:xdigit:]]{4}_)+`) })

// unescape drops carriage returns, which only double a line's end.
func unescape(run []byte) []byte {
	var units []uint16
	for one := range slices.Chunk(run, len("_x000B_")) {
		if unit, _ := strconv.ParseUint(string(one[2:6]), 16, 16); unit != '\r' {
			units = append(units, uint16(unit))
		}
	}
	return []byte(string(utf16.Decode(units)))
}
