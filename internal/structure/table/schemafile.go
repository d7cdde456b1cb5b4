package table

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"text/scanner"

	"folearn/internal/files"
	"folearn/internal/suggest"
	"folearn/structure/schema"
)

// A schema file has one statement a line, in the syntax that Schema.String prints:
//
//	key Seat(flight, row)
//	reference Ticket(flight, row) -> Seat(flight, row)
//	date Ticket(sold) dmy

// readSchemaFile applies the statements of the schema file, if there is one. A
// model has the file's effect in its schema, so it does not need the file again.
func (d *describer) readSchemaFile() error {
	path := d.options.Schema
	if path == "" || d.options.Training != nil && !files.Exists(path) {
		return nil
	}
	text, err := files.ReadAll(path)
	if err != nil {
		return err
	}
	for i, line := range bytes.Split(text, []byte{'\n'}) {
		d.statements = append(d.statements, statement{})
		if err := d.apply(string(line), &d.statements[i]); err != nil {
			return fmt.Errorf("%s:%d: %w", path, i+1, err)
		}
	}
	return nil
}

// statement is a line of the schema file, with what it should bring about.
type statement struct {
	holds func() bool // or nil
	needs string      // to hold
}

// checkStatements refuses a line that has come to nothing. What is hidden does not
// count, so that one file serves with any target.
func (d *describer) checkStatements() error {
	for i, s := range d.statements {
		if s.holds != nil && d.options.Training == nil && !s.holds() {
			return fmt.Errorf("%s:%d: the line has no effect: %s", d.options.Schema, i+1, s.needs)
		}
	}
	return nil
}

// isHidden reports whether one of the columns is ignored or holds the target.
func (d *describer) isHidden(t *described, columns []string) bool {
	return d.options.Hides(t.Name) || slices.ContainsFunc(columns, func(name string) bool {
		return d.isIgnored(t, name) || t == d.targetTable && name == d.target
	})
}

// token is a name, or a sign with an empty name.
type token struct {
	sign rune
	name string
}

func scanLine(line string) (tokens []token, err error) {
	var s scanner.Scanner
	s.Init(strings.NewReader(strings.ReplaceAll(line, "->", " >")))
	if strings.Contains(line, `"`) {
		s.Init(strings.NewReader(line)) // an arrow may be part of a quoted name
	}
	s.Mode = scanner.ScanIdents | scanner.ScanStrings
	s.IsIdentRune = func(r rune, _ int) bool { return schema.IsBare(r) }
	s.Error = func(_ *scanner.Scanner, message string) { err = errors.New(message) }
	for kind := s.Scan(); kind != scanner.EOF && kind != '#' && err == nil; kind = s.Scan() {
		switch text := s.TokenText(); {
		case kind == scanner.String:
			text, err = strconv.Unquote(text)
			tokens = append(tokens, token{name: text})
		case text == "-" && s.Peek() == '>':
		case kind == scanner.Ident:
			tokens = append(tokens, token{name: text})
		default:
			tokens = append(tokens, token{sign: kind})
		}
	}
	return tokens, err
}

// list reads TABLE or TABLE(COLUMN, ...) from the front of tokens.
func (d *describer) list(tokens []token) (t *described, columns []string, rest []token, err error) {
	if len(tokens) == 0 || tokens[0].sign != 0 {
		return nil, nil, nil, errors.New("expected a table, as in Customer(CustomerId)")
	}
	t = d.table(tokens[0].name)
	if t == nil {
		var names []string
		for _, t := range d.tables {
			names = append(names, t.Name)
		}
		return nil, nil, nil, fmt.Errorf("no table is named %q%s", tokens[0].name,
			suggest.Hint(tokens[0].name, slices.Values(names)))
	}
	rest = tokens[1:]
	if len(rest) == 0 || rest[0].sign != '(' {
		return t, nil, rest, nil
	}
	for i, item := range rest[1:] {
		switch c := t.raw.Column(item.name); {
		case item.sign == ')':
			return t, columns, rest[i+2:], nil
		case item.sign == ',' || d.options.Hides(t.Name):
		case c == nil || item.sign != 0:
			return nil, nil, nil, fmt.Errorf("%s has no column %q%s", t.Name, item.name,
				suggest.Hint(item.name, slices.Values(t.raw.columnNames())))
		default:
			columns = append(columns, c.Name)
		}
	}
	return nil, nil, nil, errors.New("a bracket is never closed")
}

func (d *describer) apply(line string, s *statement) error {
	tokens, err := scanLine(line)
	if err != nil || len(tokens) == 0 {
		return err
	}
	verb := strings.ToLower(tokens[0].name)
	verbs := []string{"key", "reference", "link", "rows", "id", "number", "text", "date", "time", "planned"}
	if !slices.Contains(verbs, verb) {
		return errors.New("a line must start with one of " + strings.Join(verbs, ", "))
	}
	t, columns, rest, err := d.list(tokens[1:])
	takesSpelling := verb == "number" || verb == "date"
	switch {
	case err != nil || d.options.Hides(t.Name):
		return err
	case verb == "reference":
		return d.setReference(t, columns, rest, s)
	case len(rest) > 1 || len(rest) == 1 && !takesSpelling:
		return fmt.Errorf("the line goes on after %s", schema.List(t.Name, columns...))
	case verb == "key":
		*s = statement{func() bool { return slices.Equal(t.Key, columns) }, "a later line gives the table another key"}
		return d.setKey(t, columns)
	case verb == "time":
		t.HasTime, t.Time = true, columns
		*s = statement{func() bool { return slices.Equal(t.Time, columns) && t.areDates(columns, true) },
			"a table has one time, from dates or references that formulas may use"}
		return nil
	case (verb == "link" || verb == "rows") != (len(columns) == 0):
		return errors.New("the line has no effect: link and rows take a table, " +
			"and the kinds take columns, as in text Customer(zip)")
	case verb == "link" || verb == "rows":
		t.link = new(verb == "link")
		*s = statement{
			func() bool {
				return t.Link == (verb == "link") || d.db.Partial || t == d.targetTable || len(d.options.Ignore) > 0
			},
			"a link table needs two references or more, and no other table may refer to it",
		}
		return nil
	case verb == "planned":
		for _, name := range columns {
			t.Column(name).Planned = true
		}
		*s = statement{func() bool { return t.areDates(columns, false) || d.isHidden(t, columns) },
			"only dates can be planned"}
		return nil
	}
	kind := schema.Kind(verb)
	*s = statement{func() bool {
		return !slices.ContainsFunc(columns, func(name string) bool {
			return t.Column(name).Kind != kind && !d.isHidden(t, []string{name})
		})
	}, "a later line gives the column another kind, or makes it a reference"}
	return t.setKind(kind, columns, append(rest, token{})[0].name)
}

// areDates reports whether each of the columns is an attribute with dates, or if allowed is in a reference.
func (t *described) areDates(columns []string, orReferences bool) bool {
	return !slices.ContainsFunc(columns, func(name string) bool {
		c := t.Column(name)
		isDate, isReference := c.Kind == schema.Date && c.Full != "", orReferences && t.Refers(name)
		return !isDate && !isReference
	})
}

func (d *describer) setKey(t *described, columns []string) error {
	if len(columns) > 0 && !d.db.Partial {
		if row := d.db.fault(t.raw.columns(columns)...); row >= 0 {
			return fmt.Errorf("%s is no key: it is missing or comes again at %s", schema.List(t.Name, columns...), t.raw.at(row))
		}
	}
	t.Key, t.keyed, t.Inferred = columns, true, false
	return nil
}

func (d *describer) setReference(t *described, columns []string, rest []token, s *statement) error {
	if len(columns) == 0 || len(rest) == 0 || rest[0].sign != '>' {
		return errors.New("expected a line such as: reference Invoice(CustomerId) -> Customer(CustomerId)")
	}
	parent, to, rest, err := d.list(rest[1:])
	switch {
	case err != nil:
		return err
	case len(rest) > 0:
		return fmt.Errorf("the line goes on after %s", schema.List(parent.Name, to...))
	case len(to) > 0 && len(to) != len(columns):
		return fmt.Errorf("%d columns cannot refer to %d", len(columns), len(to))
	}
	t.References = slices.DeleteFunc(t.References, madeOf(columns))
	r := &schema.Reference{Columns: columns, Table: parent.Name, To: to}
	t.References = append(t.References, r)
	*s = statement{func() bool {
		isHidden := d.isHidden(t, columns) || d.isHidden(parent, r.To) || slices.Contains(d.options.Ignore, r.Name())
		isUnresolved := d.db.Partial && len(r.To) == 0
		return slices.Contains(t.References, r) || isHidden || isUnresolved
	}, fmt.Sprintf("%s has no key of that many columns, so name its columns too; "+
		"or a later line undoes this one", parent.Name)}
	return nil
}

// setKind also takes the columns out of any reference of their own.
func (t *described) setKind(kind schema.Kind, columns []string, spelling string) error {
	allowed := map[schema.Kind][]string{
		schema.Number: {pointMark, commaMark}, schema.Date: {dayFirst, monthFirst, yearFirst},
	}[kind]
	if spelling != "" && !slices.Contains(allowed, spelling) {
		return fmt.Errorf("a %s is spelled %s, not %q", kind, strings.Join(allowed, " or "), spelling)
	}
	for _, name := range columns {
		c := t.Column(name)
		c.Kind, c.Spelling, t.fixed[name] = kind, cmp.Or(spelling, c.Spelling), true
		t.References = slices.DeleteFunc(t.References, madeOf([]string{name}))
	}
	return nil
}
