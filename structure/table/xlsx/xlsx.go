// Package xlsx reads the visible sheets of an Excel workbook as tables. It reads
// the values that the workbook stores, and computes no formula.
//
// It stands on archive/zip and encoding/xml: a spreadsheet library would cost
// every run of a program a millisecond to start.
package xlsx

import (
	"archive/zip"
	"bytes"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"path"
	"slices"
	"strings"

	"folearn/structure/table"
)

// maxPartBytes is the size, unpacked, of the largest sheet that is read.
const maxPartBytes = 4 << 30

type workbook struct {
	archive *zip.Reader
	texts   []string // the shared strings
	isDate  []bool   // by style
	days    float64  // the serial number of 1 January 1970
}

// Read adds the sheets of a workbook to db. A lone sheet that still has a name such
// as Sheet1 gets the given name.
func Read(db *table.Database, data []byte, name, file string, o table.Options) error {
	archive, err := zip.NewReader(bytes.NewReader(data), int64(len(data)))
	if err != nil {
		return fmt.Errorf("%s: not an xlsx workbook; if it is an old .xls or has a password, save it again without", file)
	}
	w, before := &workbook{archive: archive}, len(db.Tables)
	sheets, err := w.open()
	if err != nil {
		return fmt.Errorf("%s: %w", file, err)
	}
	for _, sheet := range sheets {
		where := file + "[" + sheet.name + "]"
		if o.Hides(sheet.name) {
			db.Tables = append(db.Tables, &table.Table{Name: sheet.name, File: where})
		} else if err := w.readSheet(db, sheet, where, o); err != nil {
			return err
		}
	}
	added := withoutProse(db, db.Tables[before:])
	db.Tables = db.Tables[:before+len(added)]
	if len(added) == 0 {
		return fmt.Errorf("%s: the workbook holds no table", file)
	}
	stem := strings.ToLower(strings.TrimRight(added[0].Name, " 0123456789"))
	if len(added) == 1 && slices.Contains([]string{"sheet", "tabelle", "feuil", "hoja", "foglio", "blad"}, stem) &&
		!strings.HasPrefix(o.Target, added[0].Name+".") {
		added[0].Name = name
	}
	return nil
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
		text := t.Columns[0].Name
		for row := range t.Len() {
			cell, _ := t.Columns[0].Cell(row)
			text += cell[:min(len(cell), 1000)]
			if row == 20 {
				break
			}
		}
		prose := strings.Count(text, " ") > min(t.Len(), 21)+1
		if prose {
			db.Notes = append(db.Notes, t.File+" holds text and no table, and is left out")
		}
		return prose
	})
}

type sheetPart struct{ name, part string }

// open reads what all sheets share, and lists the visible ones.
func (w *workbook) open() ([]sheetPart, error) {
	var book struct {
		Properties struct {
			From1904 bool `xml:"date1904,attr"`
		} `xml:"workbookPr"`
		Sheets []struct {
			Name  string `xml:"name,attr"`
			State string `xml:"state,attr"`
			ID    string `xml:"id,attr"`
		} `xml:"sheets>sheet"`
	}
	var links struct {
		All []struct {
			ID     string `xml:"Id,attr"`
			Type   string `xml:"Type,attr"`
			Target string `xml:"Target,attr"`
		} `xml:"Relationship"`
	}
	if err := w.decode("xl/workbook.xml", &book); err != nil {
		return nil, err
	}
	if err := w.decode("xl/_rels/workbook.xml.rels", &links); err != nil {
		return nil, err
	}
	if w.days = 25569; book.Properties.From1904 {
		w.days = 24107
	}
	parts := map[string]string{}
	for _, link := range links.All {
		part, absolute := strings.CutPrefix(link.Target, "/")
		if !absolute {
			part = path.Join("xl", part)
		}
		var err error
		switch path.Base(link.Type) {
		case "worksheet":
			parts[link.ID] = part
		case "sharedStrings":
			err = w.readTexts(part)
		case "styles":
			err = w.readStyles(part)
		}
		if err != nil {
			return nil, err
		}
	}
	var sheets []sheetPart
	for _, sheet := range book.Sheets {
		if part := parts[sheet.ID]; part != "" && (sheet.State == "" || sheet.State == "visible") {
			sheets = append(sheets, sheetPart{sheet.Name, part})
		}
	}
	return sheets, nil
}

// read passes the XML of one part of the archive to use.
func (w *workbook) read(part string, use func(*xml.Decoder) error) error {
	i := slices.IndexFunc(w.archive.File, func(f *zip.File) bool { return strings.EqualFold(f.Name, part) })
	if i < 0 {
		return fmt.Errorf("not an xlsx workbook: it lacks %s", part)
	}
	if w.archive.File[i].UncompressedSize64 > maxPartBytes {
		return fmt.Errorf("%s unpacks to more than %d GB", part, maxPartBytes>>30)
	}
	content, err := w.archive.File[i].Open()
	if err != nil {
		return fmt.Errorf("%s: %w", part, err)
	}
	defer content.Close()
	return use(xml.NewDecoder(content))
}

func (w *workbook) decode(part string, into any) error {
	return w.read(part, func(d *xml.Decoder) error {
		if err := d.Decode(into); err != nil {
			return fmt.Errorf("%s: %w", part, err)
		}
		return nil
	})
}

func (w *workbook) readTexts(part string) error {
	return w.read(part, func(d *xml.Decoder) error {
		return eachElement(d, "", func(start xml.StartElement) error {
			if start.Name.Local != "si" {
				return nil
			}
			text, err := content(d, "si")
			w.texts = append(w.texts, string(text))
			return err
		})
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
	custom := map[int]bool{}
	for _, f := range styles.Formats {
		custom[f.ID] = showsDay(f.Code)
	}
	for _, cell := range styles.Cells {
		date, ok := custom[cell.ID]
		id := cell.ID // the built-in formats that show a day, Western and East Asian
		w.isDate = append(w.isDate, date || !ok && (14 <= id && id <= 17 || id == 22 || 27 <= id && id <= 31 || 50 <= id && id <= 58))
	}
	return err
}

// showsDay reports whether a number format has a day or year outside its literals.
func showsDay(code string) bool {
	for i := 0; i < len(code); i++ {
		switch code[i] {
		case '\\', '_', '*':
			i++
		case '"':
			i += 1 + strings.IndexByte(code[i+1:]+`"`, '"')
		case '[':
			i += strings.IndexByte(code[i:]+"]", ']')
		case 'd', 'D', 'y', 'Y':
			return true
		}
	}
	return false
}

// eachElement calls visit for each element, at any depth, up to the end tag named until.
func eachElement(d *xml.Decoder, until string, visit func(xml.StartElement) error) error {
	for {
		token, err := d.RawToken()
		if errors.Is(err, io.EOF) && until == "" {
			return nil
		} else if err != nil {
			return err
		}
		switch token := token.(type) {
		case xml.StartElement:
			if err := visit(token); err != nil {
				return err
			}
		case xml.EndElement:
			if token.Name.Local == until {
				return nil
			}
		}
	}
}

// content joins the values and runs of text up to the end tag named until. It
// leaves out formulas and phonetic guides.
func content(d *xml.Decoder, until string) (text []byte, err error) {
	inText, inGuide := false, false
	for {
		token, err := d.RawToken()
		if err != nil {
			return nil, err
		}
		switch token := token.(type) {
		case xml.StartElement:
			inText, inGuide = token.Name.Local == "t" || token.Name.Local == "v", inGuide || token.Name.Local == "rPh"
		case xml.CharData:
			if inText && !inGuide {
				text = append(text, token...)
			}
		case xml.EndElement:
			if token.Name.Local == until {
				return bytes.TrimSpace(bytes.ReplaceAll(text, []byte("_x000D_"), nil)), nil
			}
			inText, inGuide = false, inGuide && token.Name.Local != "rPh"
		}
	}
}
