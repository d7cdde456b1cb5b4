package table

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"folearn/internal/files"
	"folearn/internal/lists"
	"folearn/internal/suggest"
	"folearn/structure/schema"
)

// A schema file has one statement a line, in the syntax that Schema.String prints:
//
//	key Seat(flight, row)
//	reference Ticket(flight, row) -> Seat(flight, row)
//	date Ticket(sold) dmy

// statement is a line of the schema file, with what it should bring about.
type statement struct {
	holds func() bool // or nil
	needs string      // to hold
}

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
	for line := range strings.Lines(string(text)) {
		d.statements = append(d.statements, statement{})
		if err := d.apply(line); err != nil {
			return fmt.Errorf("%s:%d: %w", path, len(d.statements), err)
		}
	}
	return nil
}

// expect records what the current line should bring about.
func (d *describer) expect(needs string, holds func() bool) {
	d.statements[len(d.statements)-1] = statement{holds, needs}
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

// token is a name, or else a sign. The arrow is the sign >.
type token struct {
	sign byte
	name string
}

func scanLine(line string) (tokens []token, err error) {
	for {
		line = strings.TrimSpace(line)
		word := line[:len(line)-len(strings.TrimLeftFunc(line, schema.IsBare))]
		if strings.HasPrefix(line[len(word):], ">") {
			word = strings.TrimSuffix(word, "-")
		}
		switch {
		case line == "" || line[0] == '#':
			return tokens, nil
		case line[0] == '"':
			quoted, err := strconv.QuotedPrefix(line)
			if err != nil {
				return nil, errors.New("a quoted name is never closed, or has a faulty escape")
			}
			name, _ := strconv.Unquote(quoted)
			tokens, line = append(tokens, token{name: name}), line[len(quoted):]
		case word != "":
			tokens, line = append(tokens, token{name: word}), line[len(word):]
		default:
			line = strings.TrimPrefix(line, "-")
			tokens, line = append(tokens, token{sign: line[0]}), line[1:]
		}
	}
}

// list reads TABLE or TABLE(COLUMN, ...) from the front of tokens.
func (d *describer) list(tokens []token) (t *draft, columns []string, rest []token, err error) {
	if len(tokens) == 0 || tokens[0].sign != 0 {
		return nil, nil, nil, errors.New("expected a table, as in Customer(CustomerId)")
	}
	name, rest := tokens[0].name, tokens[1:]
	t = d.draft(name)
	if t == nil {
		hint := suggest.Hint(name, slices.Values(lists.Map(d.drafts, draftName)))
		return nil, nil, nil, fmt.Errorf("no table is named %q%s", name, hint)
	}
	if len(rest) == 0 || rest[0].sign != '(' {
		return t, nil, rest, nil
	}
	for i, item := range rest[1:] {
		switch c := t.field(item.name); {
		case item.sign == ')':
			return t, columns, rest[i+2:], nil
		case item.sign == ',' || d.options.Hides(t.Name):
		case c == nil || item.sign != 0:
			hint := suggest.Hint(item.name, slices.Values(namesOf(t.data.Columns)))
			return nil, nil, nil, fmt.Errorf("%s has no column %q%s", t.Name, item.name, hint)
		default:
			columns = append(columns, c.Name)
		}
	}
	return nil, nil, nil, errors.New("a bracket is never closed")
}

func (d *describer) apply(line string) error {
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
	fields := func() []*field { return lists.Map(columns, t.field) }
	takesSpelling, takesTable := verb == "number" || verb == "date", verb == "link" || verb == "rows"
	switch {
	case err != nil || d.options.Hides(t.Name):
		return err
	case verb == "reference":
		return d.setReference(t, columns, rest)
	case len(rest) > 1 || len(rest) == 1 && !takesSpelling:
		return fmt.Errorf("the line goes on after %s", schema.List(t.Name, columns...))
	case verb == "key":
		return d.setKey(t, columns)
	case verb == "time":
		t.HasTime, t.Time = true, columns
		d.expect("a table has one time, from dates or references that formulas may use", func() bool {
			tellsTime := func(c *field) bool { return c.isDateAttribute() || t.Refers(c.Name) }
			return slices.Equal(t.Time, columns) && lists.All(fields(), tellsTime)
		})
	case takesTable != (len(columns) == 0):
		return errors.New("the line has no effect: link and rows take a table, " +
			"and the kinds take columns, as in text Customer(zip)")
	case takesTable:
		t.linkGiven = new(verb == "link")
		d.expect("a link table needs two references or more, and no other table may refer to it", func() bool {
			return t.Link == (verb == "link") || d.Partial || t == d.targetTable || len(d.options.Ignore) > 0
		})
	case verb == "planned":
		for _, c := range fields() {
			c.Planned = true
		}
		d.expect("only dates can be planned", func() bool {
			return lists.All(fields(), (*field).isDateAttribute) || t.anyField(columns, isHidden)
		})
	default:
		return d.setKind(fields(), schema.Kind(verb), append(rest, token{})[0].name)
	}
	return nil
}

func (c *field) isDateAttribute() bool { return c.Kind == schema.Date && c.Full != "" }

func (d *describer) setKey(t *draft, columns []string) error {
	if len(columns) > 0 && !d.Partial {
		if row := d.firstNonKeyRow(t.columns(columns)...); row >= 0 {
			key := schema.List(t.Name, columns...)
			return fmt.Errorf("%s is no key: it is missing or comes again at %s", key, t.data.at(row))
		}
	}
	t.Key, t.keyGiven, t.Inferred = columns, true, false
	d.expect("a later line gives the table another key", func() bool { return slices.Equal(t.Key, columns) })
	return nil
}

func (d *describer) setReference(t *draft, columns []string, rest []token) error {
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
	r := &schema.Reference{Columns: columns, Table: parent.Name, To: to}
	t.References = append(slices.DeleteFunc(t.References, madeOf(columns)), r)
	needs := parent.Name + " has no key of that many columns, so name its columns too; or a later line undoes this one"
	d.expect(needs, func() bool {
		isIgnored := slices.ContainsFunc(d.options.Ignore, func(name string) bool {
			return strings.EqualFold(name, parent.Name) || NamesColumn(name, t.Name, r.Name())
		})
		hasHiddenEnd := t.anyField(columns, isHidden) || parent.anyField(r.To, isHidden)
		isUnresolved := d.Partial && len(r.To) == 0
		return slices.Contains(t.References, r) || isIgnored || hasHiddenEnd || isUnresolved
	})
	return nil
}

// setKind also takes the columns out of any reference of their own.
func (d *describer) setKind(columns []*field, kind schema.Kind, spelling string) error {
	allowed := []string{pointMark, commaMark}
	if kind == schema.Date {
		allowed = []string{dayFirst, monthFirst, yearFirst}
	}
	if spelling != "" && !slices.Contains(allowed, spelling) {
		return fmt.Errorf("a %s is spelled %s, not %q", kind, strings.Join(allowed, " or "), spelling)
	}
	for _, c := range columns {
		c.Kind, c.Spelling, c.kindGiven = kind, cmp.Or(spelling, c.Spelling), true
		c.table.References = slices.DeleteFunc(c.table.References, madeOf([]string{c.Name}))
	}
	d.expect("a later line gives the column another kind, or makes it a reference", func() bool {
		return lists.All(columns, func(c *field) bool { return c.Kind == kind || c.isHidden })
	})
	return nil
}
