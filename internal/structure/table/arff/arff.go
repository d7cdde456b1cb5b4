// Package arff reads Weka's attribute-relation file format, dense or sparse.
package arff

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"folearn/internal/lists"
	"folearn/internal/structure/delimited"
	"folearn/internal/structure/lines"
	"folearn/internal/structure/table"
	"folearn/structure"
	"folearn/structure/schema"
)

type reader struct {
	db          *table.Database
	table       *table.Table
	defaults    []token // what a sparse row means by leaving a column out
	dates       map[*table.Column]*dateFormat
	inData      bool
	weighted    bool
	omitted     int
	tokens, row []token
}

// Read adds the text of an ARFF file to db, as a table with the given name.
func Read(db *table.Database, text io.Reader, name, file string) error {
	t := &table.Table{Name: name, File: file, Lines: []int32{}}
	r := &reader{db: db, table: t, dates: map[*table.Column]*dateFormat{}}
	in := lines.NewReader(context.Background(), text, file)
	for in.Next() {
		if err := r.readLine(string(in.Text()), in.Line()); err != nil {
			return in.Errorf("%w", err)
		}
	}
	if err := in.Err(); err != nil {
		return err
	}
	if !r.inData || len(r.table.Columns) == 0 {
		return fmt.Errorf("%s: an ARFF file needs @attribute lines and then @data", file)
	}
	if r.weighted {
		db.Notef("%s: the weights of rows are left out", file)
	}
	r.table.NameColumns()
	db.Tables = append(db.Tables, r.table)
	return nil
}

func (r *reader) readLine(text string, line int) (err error) {
	if r.tokens, err = split(text, r.tokens[:0]); err != nil || len(r.tokens) == 0 {
		return err
	}
	if !utf8.ValidString(text) {
		return errors.New("the text is not UTF-8; save the file as UTF-8")
	}
	if r.inData {
		r.table.Lines = append(r.table.Lines, int32(line))
		return r.readRow(r.tokens)
	}
	switch strings.ToLower(r.tokens[0].text) {
	case "@relation":
		return nil
	case "@attribute":
		return r.readAttribute(r.tokens[1:])
	case "@data":
		r.inData = true
		return nil
	}
	return fmt.Errorf("expected @relation, @attribute or @data, not %.40q", r.tokens[0].text)
}

func (r *reader) readAttribute(tokens []token) error {
	if len(tokens) < 2 {
		return errors.New("an attribute needs a name and a type")
	}
	c, absent := &table.Column{Name: tokens[0].text, Storage: schema.AsText}, ""
	switch kind := strings.ToLower(tokens[1].text); kind {
	case "numeric", "real", "integer":
		c.Kind, absent = schema.Number, "0"
	case "string":
		c.Kind = schema.Text
	case "date":
		c.Loose = true // without a format, the values show their spelling
		if len(tokens) > 2 {
			r.declareFormat(c, tokens[2:])
		}
	case "{":
		c.Kind = schema.Text
		if len(tokens) > 2 {
			absent = tokens[2].text
		}
	default:
		return fmt.Errorf("attribute %s has the type %.40q; the types are numeric, string, date and {a, b, ...}",
			c.Name, kind)
	}
	r.table.Columns, r.defaults = append(r.table.Columns, c), append(r.defaults, token{absent, true})
	return nil
}

func (r *reader) declareFormat(c *table.Column, tokens []token) {
	pattern := strings.Join(lists.Map(tokens, func(t token) string { return t.text }), " ")
	r.dates[c] = newDateFormat(pattern)
	if r.dates[c] == nil {
		r.db.Notef("%s: the date format %.40q of %s is not supported, so its values decide how they are read",
			r.table.File, pattern, c.Name)
	}
}

func (r *reader) readRow(tokens []token) (err error) {
	columns := r.table.Columns
	if n := len(tokens); n > 3 && tokens[n-3].is("{") && tokens[n-1].is("}") {
		tokens, r.weighted = tokens[:n-3], true
	}
	if tokens[0].is("{") {
		if tokens, err = r.expand(tokens); err != nil {
			return err
		}
	}
	if len(tokens) != len(columns) {
		return fmt.Errorf("the row has %d values, but there are %d attributes", len(tokens), len(columns))
	}
	for i, c := range columns {
		switch value := tokens[i]; {
		case value.is("?"):
			c.AddNull()
		case c.Kind == schema.Number && !isNumberOrMissing(value.text):
			return fmt.Errorf("%.40q in %s is no number", value.text, c.Name)
		case c.Loose && r.dates[c] != nil:
			date, ok := r.dates[c].iso(value.text)
			if !ok {
				return fmt.Errorf("%.40q in %s is no date of the declared format %.40q", value.text, c.Name, r.dates[c].pattern)
			}
			c.Add(date)
		default:
			c.Add(value.text)
		}
	}
	return nil
}

// isNumberOrMissing is quick on the zeros that fill sparse rows.
func isNumberOrMissing(text string) bool {
	return text == "0" || structure.IsNumber(text) || delimited.Missing(text)
}

// expand turns a sparse row, such as {1 a, 4 b}, into a full one.
func (r *reader) expand(tokens []token) ([]token, error) {
	if len(tokens)%2 != 0 || !tokens[len(tokens)-1].is("}") {
		return nil, errors.New("a sparse row must have the form {INDEX VALUE, ...}")
	}
	r.omitted += len(r.defaults) - len(tokens)/2
	if r.omitted > table.MaxOmitted {
		return nil, fmt.Errorf("the sparse rows leave out more than %d cells", table.MaxOmitted)
	}
	r.row = append(r.row[:0], r.defaults...)
	row := r.row
	for pair := range slices.Chunk(tokens[1:len(tokens)-1], 2) {
		i, err := strconv.Atoi(pair[0].text)
		if err != nil || i < 0 || i >= len(row) {
			return nil, fmt.Errorf("%.40q is no index of an attribute, from 0 to %d", pair[0].text, len(row)-1)
		}
		row[i] = pair[1]
	}
	return row, nil
}

type token struct {
	text   string
	quoted bool
}

func (t token) is(sign string) bool { return !t.quoted && t.text == sign }

// split appends the words, quoted texts and braces of a line, up to any comment.
func split(line string, tokens []token) ([]token, error) {
	for {
		line = strings.TrimLeft(line, " \t,")
		switch {
		case line == "" || line[0] == '%':
			return tokens, nil
		case line[0] == '{' || line[0] == '}':
			tokens, line = append(tokens, token{text: line[:1]}), line[1:]
		case line[0] == '\'' || line[0] == '"':
			text, rest, ok := unquote(line)
			if !ok {
				return nil, errors.New("a quote is never closed")
			}
			tokens, line = append(tokens, token{text, true}), rest
		default:
			end := strings.IndexAny(line, " \t,{}%")
			if end < 0 {
				end = len(line)
			}
			tokens, line = append(tokens, token{text: line[:end]}), line[end:]
		}
	}
}

func unquote(line string) (text, rest string, ok bool) {
	var out []byte
	for i := 1; i < len(line); i++ {
		b := line[i]
		if b == line[0] {
			return string(out), line[i+1:], true
		}
		if b == '\\' && i+1 < len(line) {
			i++
			b = line[i]
			if k := strings.IndexByte("nrt", b); k >= 0 {
				b = "\n\r\t"[k]
			}
		}
		out = append(out, b)
	}
	return "", "", false
}

// Resembles reports whether a text starts as an ARFF file does.
func Resembles(text []byte) bool {
	for line := range bytes.Lines(text) {
		if line := bytes.TrimSpace(line); len(line) > 0 && line[0] != '%' {
			return bytes.EqualFold(line[:min(len(line), len("@relation"))], []byte("@relation"))
		}
	}
	return false
}
