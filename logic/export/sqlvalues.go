package export

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"folearn/internal/lists"
	"folearn/internal/logic/abort"
	"folearn/logic"
	"folearn/structure/schema"
)

// A query must see each stored value as package table reads it, whatever type,
// collation and encoding the database has given it.

func (q *query) isFromFile() bool {
	return q.Schema != nil && q.Schema.Source != string(SQLite) && q.Schema.Source != string(PostgreSQL)
}

// readsSQLiteFile reports whether the query is for the SQLite database that the schema came from.
func (q *query) readsSQLiteFile() bool {
	return q.dialect == SQLite && q.Schema != nil && q.Schema.Source == string(SQLite)
}

func isStoredAs(c *schema.Column, ways ...schema.Storage) bool {
	return slices.Contains(ways, c.Storage)
}

// value returns an attribute or a quoted value, as an expression that compares as its kind does.
func (q *query) value(t logic.Term, kind schema.Kind) string {
	if text, ok := t.(logic.Text); ok {
		return q.literal(text, kind)
	}
	a := t.(logic.Attr)
	table, column := q.attribute(a)
	isTyped := q.dialect == PostgreSQL && !q.isFromFile() && column.Storage != schema.AsText
	if column.Spelling != "" || column.Dates == schema.RareDates && !isTyped {
		what := fmt.Sprintf("the column %s, whose values are not plain numbers or ISO dates", column.Name)
		abort.Errorf("%w; load the table with values such as 1234.5 and 2024-01-31, and give that database after the model",
			&UnsupportedError{q.language, what, a})
	}
	read := func(r row) string { return q.converted(q.column(r, column.Name), column, kind) }
	if !table.Link {
		return read(q.row(a.Args[0]))
	}
	if alias, ok := q.joined[q.linkKey(table, a.Args)]; ok {
		return read(row{table: table, alias: alias})
	}
	link := row{table: table, alias: q.aliases.name("l")}
	b := block{from: []string{q.tableName(table) + " AS " + link.alias}, where: q.matches(table, link.alias, a.Args)}
	if kind == schema.Number && !isSet(table) && q.Schema != nil {
		return bracket(b.selecting("SUM(" + read(link) + ")")) // repeated rows add up
	}
	return bracket(b.selecting(read(link)) + " LIMIT 1")
}

func (q *query) literal(text logic.Text, kind schema.Kind) string {
	if kind != schema.Date {
		return q.text(string(text))
	}
	quoted := q.text(plainDate(text))
	if q.dialect == SQLite {
		return "julianday(" + quoted + ")"
	}
	return "TIMESTAMP " + quoted
}

// converted reads a stored value: marks for no value become NULL, and texts become numbers and dates.
func (q *query) converted(stored string, column *schema.Column, kind schema.Kind) string {
	isIntervalAsText := column.Storage == schema.AsInterval && kind == schema.Text
	isText := q.isFromFile() || isIntervalAsText || isStoredAs(column, schema.AsText, schema.AsOther, schema.AsBoolean)
	mayHaveOtherType := column.Storage != schema.AsText || kind != schema.Text && q.dialect == PostgreSQL
	if q.isFromFile() || isText && mayHaveOtherType {
		stored = "CAST(" + stored + " AS TEXT)" // whatever type the column has been given
	}
	if column.HasHardSpaces {
		stored = "REPLACE(" + stored + ", '\u00a0', ' ')"
	}
	if column.Loose && kind == schema.Text {
		stored = "TRIM(" + stored + ")"
	}
	stored = q.respelled(stored, column)
	marks := column.Missing
	if q.isFromFile() && !slices.Contains(marks, "") {
		marks = append([]string{""}, marks...)
	}
	for _, mark := range marks {
		passesForValue := q.dialect == SQLite // which lets a column of any type hold a text
		if isText {
			passesForValue = strings.ContainsAny(mark, "0123456789")
		}
		if kind == schema.Text || passesForValue {
			stored = "NULLIF(" + stored + ", " + q.text(mark) + ")"
		}
	}
	switch {
	case kind != schema.Number && kind != schema.Date:
		return stored
	case q.dialect == PostgreSQL:
		return inPostgreSQL(stored, column, kind, isText)
	case kind == schema.Date && column.Dates == schema.PlainDays:
		return "julianday(" + stored + ")"
	case kind == schema.Date: // SQLite knows the zone +02:00, but neither +02 nor +0200
		return fmt.Sprintf("COALESCE(julianday(%[1]s), julianday(%[1]s || ':00'), "+
			"julianday(substr(%[1]s, 1, length(%[1]s) - 2) || ':' || substr(%[1]s, -2)))", stored)
	case isText:
		return "CASE WHEN " + stored + " GLOB '*[0-9]*' THEN CAST(" + stored + " AS NUMERIC) END"
	case column.Storage == schema.AsFloat: // an infinity is missing
		return "NULLIF(NULLIF(" + stored + ", 9e999), -9e999)"
	}
	return stored
}

func inPostgreSQL(stored string, column *schema.Column, kind schema.Kind, isText bool) string {
	target := map[schema.Kind]string{schema.Number: "NUMERIC", schema.Date: "TIMESTAMP"}[kind]
	switch {
	case isText:
		zoned := ""
		if kind == schema.Date && column.Dates != schema.PlainDays { // a cast to TIMESTAMP would drop the zone
			zoned = "WHEN " + stored + " ~ ':.*[-+Z]' THEN CAST(" + stored + " AS TIMESTAMPTZ) AT TIME ZONE 'UTC' "
		}
		return "CASE " + zoned + "WHEN " + stored + " ~ '[0-9]' THEN CAST(" + stored + " AS " + target + ") END"
	case column.Storage == schema.AsInterval:
		return "CAST(CAST(CAST(EXTRACT(EPOCH FROM " + stored + ") AS FLOAT8) / 86400 AS TEXT) AS NUMERIC)"
	case column.Storage == schema.AsInstant:
		return "CASE WHEN isfinite(" + stored + ") THEN " + stored + " AT TIME ZONE 'UTC' END"
	case column.Storage == schema.AsDate:
		return "CASE WHEN isfinite(" + stored + ") THEN " + stored + " END"
	case isStoredAs(column, schema.AsFloat, schema.AsFloat32) || len(column.Missing) > 0:
		return "CAST(NULLIF(NULLIF(NULLIF(CAST(" + stored + " AS TEXT), 'NaN'), 'Infinity'), '-Infinity') AS NUMERIC)"
	case column.Storage == "" || column.Storage == schema.AsMoney:
		return "CAST(" + stored + " AS " + target + ")"
	}
	return stored
}

// respelled gives each value the one spelling that formulas use. A file's truth
// values may have been loaded as Booleans or as the numbers 0 and 1.
func (q *query) respelled(stored string, column *schema.Column) string {
	spellings := map[string]string{}
	truth := column.Truth
	if truth == nil && column.Storage == schema.AsBoolean {
		truth = []string{"false", "true"}
	}
	if truth != nil && q.isFromFile() {
		spellings = map[string]string{"0": truth[0], "1": truth[1]}
		if q.dialect == PostgreSQL {
			spellings["false"], spellings["true"] = truth[0], truth[1]
		}
	}
	maps.Copy(spellings, column.Respelled)
	cases := ""
	for _, spelling := range slices.Sorted(maps.Keys(spellings)) {
		if value := spellings[spelling]; value != spelling {
			cases += " WHEN " + q.text(spelling) + " THEN " + q.text(value)
		}
	}
	if cases == "" {
		return stored
	}
	return "CASE " + stored + cases + " ELSE " + stored + " END"
}

// spellings returns the stored texts that attr reads as text.
func (q *query) spellings(attr logic.Term, text string) []string {
	spellings := []string{text}
	if _, column := q.attribute(attr.(logic.Attr)); column.Loose {
		spellings = append(spellings, norm.NFD.String(text))
	}
	return slices.Compact(spellings)
}

// compareTexts compares by the bytes of UTF-8. The kind is "" if it is not known.
func (q *query) compareTexts(c logic.Compare, kind schema.Kind, operator string) condition {
	left, right := q.value(c.Left, kind), q.value(c.Right, kind)
	text, isLiteral := c.Right.(logic.Text)
	equatesLiteral := isLiteral && c.Op <= logic.Ne
	if equatesLiteral {
		if all := q.spellings(c.Left, string(text)); len(all) > 1 {
			operator = [...]string{" IN ", " NOT IN "}[c.Op]
			return condition{text: left + operator + "(" + strings.Join(lists.Map(all, q.text), ", ") + ")"}
		}
	}
	switch {
	case kind == "" || q.dialect == PostgreSQL && equatesLiteral:
		return condition{text: left + operator + right}
	case c.Op > logic.Ne && q.readsSQLiteFile():
		// In a database in UTF-16, BINARY orders its bytes. RTRIM orders those of UTF-8, and is given nothing to trim.
		return condition{text: left + " || char(1)" + operator + right + " || char(1) COLLATE RTRIM"}
	}
	return condition{text: left + operator + right + q.bytewise()}
}

func (q *query) bytewise() string {
	if q.dialect == SQLite {
		return " COLLATE BINARY"
	}
	return ` COLLATE "C"`
}

// sameKey says that a foreign key is written as the key that it refers to is. A
// database would also match Ann with ann, or 07 with 7, if their columns say so.
func (q *query) sameKey(child, parent string, from, to *schema.Column) condition {
	equal := condition{text: child + " = " + parent}
	isNumeric := func(c *schema.Column) bool {
		return isStoredAs(c, schema.AsDecimal, schema.AsFloat, schema.AsFloat32, schema.AsMoney)
	}
	switch {
	case from == nil, to == nil, q.Schema == nil, q.isFromFile(), isNumeric(from) && isNumeric(to):
		return equal
	case q.dialect == SQLite && from.Storage == to.Storage:
		return condition{text: equal.text + q.bytewise()}
	}
	return allOf(equal, condition{text: "CAST(" + child + " AS TEXT) = CAST(" + parent + " AS TEXT)" + q.bytewise()})
}

// hasWord matches a pattern that lists the cases of each letter, since databases differ on those.
func (q *query) hasWord(f logic.HasWord) condition {
	between := "[^"
	for _, block := range logic.WordCharacters.R16 {
		between += string([]rune{rune(block.Lo), '-', rune(block.Hi)})
	}
	between += "]"
	return anyOf(lists.Map(q.spellings(f.Text, f.Word), func(word string) condition {
		pattern := between + "[" + strings.Join(letterCases(word), "][") + "]" + between
		text := "(' ' || " + q.value(f.Text, schema.Text) + " || ' ')"
		if q.dialect == SQLite {
			return condition{text: text + " GLOB " + q.text("*"+pattern+"*")}
		}
		return condition{text: text + q.bytewise() + " ~ " + q.text(pattern)}
	})...)
}
