// Package records reads JSON records as tables: an array of objects, JSON Lines, or
// an object that wraps such arrays. A member of a nested object becomes a column
// named object_member, and arrays within a record are left out.
package records

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"folearn/internal/option"
	"folearn/internal/structure/table"
	"folearn/structure/schema"
)

var errSparse = option.Errorf("the records leave out more than %d members; read the file {As tree}", table.MaxOmitted)

// field is a key at one place in the records.
type field struct {
	name    string
	column  *table.Column // nil until it has a value
	members map[string]*field
	isList  bool
}

type reader struct {
	in      *jsontext.Decoder
	file    string
	tables  []*table.Table
	leftOut []string
	rows    int // of the last table
	omitted int
}

// Read adds the records in data to db. A lone table gets the given name, and
// several get those of their arrays.
func Read(db *table.Database, data []byte, name, file string) error {
	r := &reader{in: jsontext.NewDecoder(bytes.NewBuffer(data)), file: file}
	var err error
	if isOneValue := r.in.PeekKind() == '[' || jsontext.Value(data).IsValid(); isOneValue && !isLoneRecord(data) {
		err = r.readTables("")
	} else {
		err = r.readRecords(name)
	}
	if _, end := r.in.ReadToken(); err == nil && !errors.Is(end, io.EOF) {
		err = errors.New("the text goes on after the records")
	}
	if err != nil {
		offset := r.in.InputOffset()
		if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
			offset, err = min(syntax.ByteOffset, int64(len(data))), syntax.Err
		}
		return fmt.Errorf("%s:%d: %w", file, 1+bytes.Count(data[:offset], []byte{'\n'}), err)
	}
	if r.tables == nil {
		return fmt.Errorf("%s: a table in JSON is an array of objects, or an object on each line", file)
	}
	if len(r.tables) == 1 {
		r.tables[0].Name = name
	}
	db.Tables = append(db.Tables, r.tables...)
	db.LeaveOut(file, r.leftOut)
	return nil
}

// isLoneRecord reports whether data is an object that holds no other.
func isLoneRecord(data []byte) bool {
	return bytes.HasPrefix(bytes.TrimSpace(data), []byte("{")) && bytes.Count(data, []byte("{")) == 1
}

// readTables reads a value outside all records, and takes each array of objects in it for a table.
func (r *reader) readTables(name string) error {
	token, err := r.in.ReadToken()
	end := jsontext.Kind(']')
	switch kind := token.Kind(); {
	case err != nil:
		return err
	case kind == '[' && r.in.PeekKind() == '{':
		err = r.readRecords(name)
	case kind == '{':
		end = '}'
	default:
		r.leftOut = append(r.leftOut, name)
		if kind != '[' {
			return nil
		}
	}
	for err == nil && r.in.PeekKind() != end {
		if end == ']' {
			err = r.in.SkipValue()
		} else if token, err = r.in.ReadToken(); err == nil {
			err = r.readTables(token.String())
		}
	}
	if err == nil {
		_, err = r.in.ReadToken()
	}
	return err
}

// readRecords reads objects up to the end of their array, or of the file.
func (r *reader) readRecords(name string) error {
	t, root := &table.Table{Name: name, File: r.file}, new(field)
	r.tables = append(r.tables, t)
	for r.rows = 0; r.in.PeekKind() != ']' && r.in.PeekKind() != 0; r.rows++ {
		if r.in.PeekKind() != '{' {
			return fmt.Errorf("record %d is no object", r.rows+1)
		}
		if err := r.add(t, root); err != nil {
			return err
		}
	}
	if r.in.PeekKind() == 0 { // the end of the file, or a fault
		if _, err := r.in.ReadToken(); !errors.Is(err, io.EOF) {
			return err
		}
	}
	if len(t.Columns) == 0 {
		return errors.New("the records have no member with a single value")
	}
	for _, c := range t.Columns {
		if err := r.pad(c); err != nil {
			return err
		}
	}
	t.NameColumns()
	return nil
}

// add reads the value of a field in the current record.
func (r *reader) add(t *table.Table, f *field) error {
	if r.in.PeekKind() == '[' {
		if !f.isList {
			f.isList, r.leftOut = true, append(r.leftOut, "the arrays in "+f.name)
		}
		return r.in.SkipValue()
	}
	token, err := r.in.ReadToken()
	switch kind := token.Kind(); {
	case err != nil || kind == 'n':
		return err
	case kind == '{':
		return r.addMembers(t, f)
	case kind == '"':
		return r.addCell(t, f, token.String(), schema.AsText)
	case kind == '0':
		return r.addCell(t, f, token.String(), schema.AsDecimal)
	}
	return r.addCell(t, f, token.String(), schema.AsBoolean)
}

func (r *reader) addMembers(t *table.Table, object *field) error {
	if object.members == nil {
		object.members = map[string]*field{}
	}
	for {
		key, err := r.in.ReadToken()
		if err != nil || key.Kind() == '}' {
			return err
		}
		f := object.members[key.String()]
		if f == nil {
			f = &field{name: key.String()}
			object.members[f.name] = f
			if object.name != "" {
				f.name = object.name + "_" + f.name
			}
			if err := r.omit(len(object.name)); err != nil { // the file has that name once, and each column again
				return err
			}
		}
		if err := r.add(t, f); err != nil {
			return err
		}
	}
}

func (r *reader) addCell(t *table.Table, f *field, cell string, storage schema.Storage) error {
	if f.column == nil {
		f.column = &table.Column{Name: f.name, Storage: storage}
		t.Columns = append(t.Columns, f.column)
	} else if f.column.Storage != storage {
		f.column.Storage = schema.AsOther
	}
	err := r.pad(f.column)
	if storage == schema.AsText {
		f.column.Loose = true
		f.column.Add(cell)
	} else if whole, _, ok := strings.Cut(cell, "."); ok && !strings.ContainsAny(cell, "eE") {
		f.column.AddTyped(whole + strings.TrimRight(cell[len(whole):], ".0")) // 1.50 and 1.5 are one label
	} else {
		f.column.AddTyped(cell)
	}
	return err
}

// pad gives c a NULL for each earlier record that lacks it.
func (r *reader) pad(c *table.Column) error {
	err := r.omit(r.rows - c.Len())
	c.PadTo(r.rows)
	return err
}

// omit counts what takes memory but costs the file nothing.
func (r *reader) omit(size int) error {
	r.omitted += size
	if r.omitted > table.MaxOmitted {
		return errSparse
	}
	return nil
}

// AreFlat reports whether head is the start of records that have the given
// member and hold no arrays, so that a table loses nothing of them.
func AreFlat(head []byte, member string) bool {
	in := jsontext.NewDecoder(bytes.NewBuffer(head))
	var arrays, deepest, values int
	found := -1 // within how many arrays
	for token, err := in.ReadToken(); err == nil; token, err = in.ReadToken() {
		_, length := in.StackIndex(in.StackDepth())
		switch kind := token.Kind(); {
		case kind == '[':
			arrays++
		case kind == ']':
			arrays--
		case kind == '{' && in.StackDepth() == 1:
			values++
		case kind == '"' && length%2 == 1 && strings.EqualFold(token.String(), member):
			found = arrays
		}
		deepest = max(deepest, arrays)
	}
	areLines := found == 0 && values > 1
	return found == deepest && (found == 1 || areLines)
}
