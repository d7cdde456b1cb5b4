// Package finder looks up the elements that files of examples name.
package finder

import (
	"strings"

	"golang.org/x/text/unicode/norm"

	"folearn/internal/sheet"
	"folearn/internal/structure/document"
	"folearn/internal/structure/table"
	"folearn/structure"
	"folearn/structure/schema"
)

// Finder knows all the ways in which a file of examples may name an element.
type Finder struct {
	*structure.Structure
	document *document.Document  // or nil
	tables   map[string][]string // by a column's header, those whose keys it may hold; nil without tables
}

// New returns nil for a nil structure.
func New(s *structure.Structure) *Finder {
	if s == nil {
		return nil
	}
	f := &Finder{Structure: s, document: document.Of(s)}
	if s.Section(schema.Section) != nil {
		f.tables = map[string][]string{}
	}
	return f
}

// Has reports whether name stands for an element. f may be nil.
func (f *Finder) Has(name string) bool {
	if f == nil {
		return false
	}
	_, ok := f.Find("", name)
	return ok
}

// Find takes an element's name, the path of a node or the key of a row, and the header of its column or "".
func (f *Finder) Find(column, name string) (structure.Element, bool) {
	e, ok := f.Lookup(name)
	if !ok && f.document != nil {
		e, ok = f.document.Find(name)
	}
	if !ok && f.tables != nil {
		e, ok = f.findRow(column, name)
	}
	if !ok { // predict escapes some names
		e, ok = f.Lookup(sheet.Unescape(name))
	}
	if !ok { // the reader of tables composes accents
		e, ok = f.Lookup(norm.NFD.String(name))
	}
	return e, ok
}

// findRow looks in the table that the column is named after, or else in the only one that has such a row.
func (f *Finder) findRow(column, key string) (row structure.Element, ok bool) {
	found := 0
	for _, name := range f.tablesFor(column) {
		if e, ok := f.Lookup(schema.RowName(name, key)); ok {
			row, found = e, found+1
		}
	}
	if whole, ok := strings.CutSuffix(key, ".0"); ok && found == 0 { // as data frames write keys
		return f.findRow(column, whole)
	}
	return row, found == 1
}

func (f *Finder) tablesFor(column string) []string {
	if tables, ok := f.tables[column]; ok {
		return tables
	}
	var all, named []string
	for _, r := range f.Relations() {
		if r.Arity() != 1 {
			continue
		}
		all = append(all, r.Name())
		if table.NamesTable(column, r.Name()) {
			named = append(named, r.Name())
		}
	}
	f.tables[column] = all
	if named != nil {
		f.tables[column] = named
	}
	return f.tables[column]
}
