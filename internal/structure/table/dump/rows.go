package dump

import (
	"bytes"
	"encoding/hex"
	"math/big"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"folearn/internal/option"
	"folearn/internal/structure/table"
	"folearn/structure/schema"
)

const (
	maxColumns = 4096 // as in MySQL, which allows the most
	maxNesting = 20   // of brackets and functions around a value
)

// column is a column with what its definition says of its values.
type column struct {
	*table.Column
	declared            string // the first word of its type
	byDefault           token  // for a row that leaves it out
	computed, generated bool   // the default, or every value, is an expression
	autoIncrements      bool   // the default is the next whole number
	greatest            int64
	isBinary, hasValue  bool
}

func (r *Reader) addColumn(t *dumpedTable, name, declared string) *column {
	c := &column{Column: &table.Column{Name: name}, declared: declared, byDefault: token{kind: null}}
	c.Kind, c.Storage = table.SQLType(declared)
	c.autoIncrements = strings.HasSuffix(declared, "serial")
	hasSuffix := func(suffix string) bool { return strings.HasSuffix(declared, suffix) }
	binaryTypes := []string{"blob", "binary", "geometry", "point", "polygon"}
	c.isBinary = r.dialect == MySQL && slices.ContainsFunc(binaryTypes, hasSuffix)
	if len(t.columns) == maxColumns || slices.ContainsFunc(t.columns, func(c *column) bool { return c.Name == name }) {
		r.failf("%s has the column %q twice, or more than %d", t.Name, name, maxColumns)
	}
	t.columns, t.Columns, r.last = append(t.columns, c), append(t.Columns, c.Column), insert{}
	return c
}

// settle lets the values decide the kind, since SQLite holds any value in any column.
func (c *column) settle(dialect string, imported bool) {
	c.Loose = imported || c.Kind == schema.Date || c.Storage == schema.AsMoney
	isStrict := dialect == postgres || dialect == MySQL
	if c.Storage == schema.AsBoolean && dialect != postgres {
		c.Kind, c.Storage = "", schema.AsOther
	}
	isNumberOrDate := c.Kind == schema.Number || c.Kind == schema.Date
	mayHoldOthers := isNumberOrDate || c.Storage == schema.AsText && !isStrict
	if c.hasValue && mayHoldOthers {
		c.Kind = ""
	}
}

// add appends a value to c, as the database would return it.
func (r *Reader) add(c *column, v token) {
	c.hasValue = c.hasValue || v.kind != null
	if c.autoIncrements {
		if v.kind == null {
			v = token{number, strconv.AppendInt(nil, c.greatest+1, 10)}
		}
		n, _ := strconv.ParseInt(string(v.text), 10, 64)
		c.greatest = max(c.greatest, n)
	}
	isTextInHex := r.dialect == MySQL && c.Kind == schema.Text
	switch {
	case v.kind == null:
		c.AddNull()
	case v.kind != number && r.dialect == MySQL && c.declared == "bit":
		c.Add(new(big.Int).SetBytes(v.text[:min(len(v.text), 8)]).String())
	case c.isBinary || v.kind == blob && !isTextInHex:
		c.Kind, c.Storage = schema.ID, schema.AsOther
		c.Add(hex.EncodeToString(v.text))
	case v.kind == number && r.dialect == sqlite && bytes.ContainsAny(v.text, ".e"): // it writes 0.1 with 20 digits
		value, _ := strconv.ParseFloat(string(v.text), 64)
		c.AddFloat(value, 64)
	case c.Storage == schema.AsBoolean && r.dialect == postgres && len(v.text) > 0:
		c.Add(strconv.FormatBool(strings.IndexByte("tTyY1", v.text[0]) >= 0))
	case c.Kind == schema.Date && bytes.HasPrefix(v.text, []byte("0000-00-00")):
		c.AddNull()
	case !utf8.Valid(v.text):
		r.failf(option.Spell("a text in %s is not UTF-8; name the file's encoding with {Encoding}"), c.Name)
	case c.Kind == schema.Text && c.Storage == schema.AsOther && r.dialect != sqlite:
		c.AddBytes(bytes.TrimRight(v.text, " "))
	default:
		c.AddBytes(v.text)
	}
}

// omit gives c the value of a row that leaves it out.
func (r *Reader) omit(c *column) {
	r.omitted += 1 + len(c.byDefault.text)
	if r.omitted > table.MaxOmitted {
		r.failf("the rows leave out more than %d cells", table.MaxOmitted)
	}
	if (c.computed || c.generated) && !c.autoIncrements {
		r.LeaveOut("the computed values of " + c.Name)
		c.computed, c.byDefault = false, token{kind: null}
	}
	r.add(c, c.byDefault)
}

// value reads a constant. It returns false for any other expression, of which it may have read a part.
func (r *Reader) value(depth int) (v token, ok bool) {
	v, ok = r.token, true
	switch {
	case depth > maxNesting:
		return v, false
	case v.kind == quoted || v.kind == number || v.kind == blob:
		r.next()
	case r.takeSign('-') || r.takeSign('+'):
		sign := v.kind
		v, ok = r.value(depth + 1)
		if sign == '-' {
			v.text = append([]byte{'-'}, v.text...)
		}
	case r.take("NULL"):
		v = token{kind: null}
	case r.take("TRUE", "FALSE", "INF"):
		v.text = bytes.ToLower(v.text)
		if r.dialect == MySQL || r.dialect == sqlite {
			v.text = []byte(map[string]string{"true": "1", "false": "0", "inf": "inf"}[string(v.text)])
		}
	case v.kind == word && v.text[0] == '_' || r.is("DATE", "TIMESTAMP"): // as in _binary 'a' and DATE '2024-01-31'
		r.next()
		return r.value(depth + 1)
	case r.is("REPLACE", "CHAR", "UNISTR") || v.kind == '(':
		v, ok = r.call(depth)
	default:
		return v, false
	}
	for r.takeSign(':') { // a cast
		r.expect(':')
		r.skip()
		for r.inItem() && (r.kind != word || r.is("VARYING", "PRECISION", "WITH", "WITHOUT", "TIME", "ZONE")) {
			r.skip()
		}
	}
	return v, ok
}

// call reads a value in brackets, or the functions by which SQLite writes control characters.
func (r *Reader) call(depth int) (v token, ok bool) {
	function := ""
	if r.kind == word {
		function = strings.ToLower(r.name())
	}
	var args []token
	ok = r.kind == '('
	for more := r.takeSign('('); more; more = r.takeSign(',') {
		arg, isPlain := r.value(depth + 1)
		args, ok = append(args, arg), ok && isPlain && !r.inItem()
		r.skipItem()
	}
	if !r.takeSign(')') || !ok {
		return token{kind: null}, false
	}
	switch code, err := strconv.Atoi(string(args[0].text)); {
	case function == "" && len(args) == 1:
		return args[0], true
	case function == "char" && len(args) == 1 && err == nil:
		return token{quoted, []byte(string(rune(code)))}, true
	case function == "replace" && len(args) == 3 && len(args[2].text) <= len(args[1].text):
		return token{quoted, bytes.ReplaceAll(args[0].text, args[1].text, args[2].text)}, true
	case function == "unistr":
		return token{quoted, r.unescapeAll(args[0].text)}, true
	}
	return token{kind: null}, false
}

func (r *Reader) unescapeAll(escaped []byte) (text []byte) {
	for {
		i := bytes.IndexByte(escaped, '\\')
		if i < 0 || i == len(escaped)-1 {
			return append(text, escaped...)
		}
		text, i = r.unescape(append(text, escaped[:i]...), escaped, i+1)
		escaped = escaped[i:]
	}
}

// insert is where the values of some rows go.
type insert struct {
	head   []byte // the statement up to its rows
	table  *dumpedTable
	listed []*column // with nil for one that the table's root lacks; empty if the statement lists none
	row    []token
}

// into reads the table and the columns of a statement. Those of a dump without definitions are made here.
func (r *Reader) into() insert {
	p := r.path()
	t, names := r.find(p), r.names()
	if t == nil {
		t = r.newTable(p)
		if names == nil && !t.dropped {
			r.failf("the rows of %s come without its definition or the names of its columns", p.name)
		}
		for _, name := range names {
			r.addColumn(t, name, "")
		}
	}
	if names == nil && t.parent != nil { // a table that inherits has its parent's columns first
		names = t.names()
		if len(names) == 0 || t.Column(t.root().Columns[0].Name) == nil {
			names = slices.Concat(t.root().names(), names)
		}
	}
	to, seen := insert{table: t.root()}, map[*table.Column]bool{}
	for _, name := range names {
		switch c := to.table.Column(name); {
		case c != nil && !seen[c]:
			to.listed, seen[c] = append(to.listed, to.table.columns[slices.Index(to.table.Columns, c)]), true
		case c == nil && t.parent != nil:
			to.listed = append(to.listed, nil)
			r.LeaveOut("the column " + name + " of " + t.Name + ", whose rows are read as rows of " + to.table.Name)
		default:
			r.failf("%s has no column %q, or it is listed twice", t.Name, name)
		}
	}
	if key := to.table.Key; len(key) == 1 && r.dialect != postgres { // SQLite numbers such a key by itself
		for _, c := range to.table.columns {
			c.autoIncrements = c.autoIncrements || c.Name == key[0] && c.declared == "integer"
		}
	}
	return to
}

func (r *Reader) addRow(to *insert) {
	t, columns := to.table, to.listed
	isCatalogue := t.dropped && (t.Name == "sqlite_schema" || t.Name == "sqlite_master")
	if isCatalogue && len(to.row) > 1 {
		r.addVirtual(string(to.row[1].text))
	}
	if t.dropped || r.options.Hides(t.Name) {
		return
	}
	if columns == nil {
		columns = t.columns
		if len(to.row) != len(columns) {
			columns = slices.DeleteFunc(slices.Clone(columns), func(c *column) bool { return c.generated })
		}
	}
	if len(to.row) != len(columns) || len(t.columns) == 0 {
		r.failf("the row has %d values, but %s takes %d", len(to.row), t.Name, len(columns))
		return
	}
	rows := t.Len() + 1
	for i, c := range columns {
		if c != nil && to.row[i].kind != endOfFile {
			r.add(c, to.row[i])
		}
	}
	for _, c := range t.columns {
		if c.Len() < rows {
			r.omit(c)
		}
	}
}

// Columns returns the names of a table's columns.
func (r *Reader) Columns(name string) []string {
	if t := r.find(path{name: name}); t != nil && !t.dropped {
		return t.names()
	}
	return nil
}

// AddRow adds a row to a table that has columns, as a server sends it: with nil for NULL.
func (r *Reader) AddRow(name string, cells [][]byte) error {
	r.last = insert{table: r.find(path{name: name}), row: r.last.row[:0]}
	for _, cell := range cells {
		v := token{quoted, cell}
		if cell == nil {
			v.kind = null
		}
		r.last.row = append(r.last.row, v)
	}
	r.addRow(&r.last)
	return r.err
}

func (r *Reader) insert() {
	if start := r.start; r.last.head != nil && bytes.HasPrefix(r.data[start:], r.last.head) {
		r.pos = start + len(r.last.head)
	} else {
		r.takeAll("INSERT", "OR", "REPLACE", "IGNORE", "DELAYED", "LOW_PRIORITY", "INTO")
		to := r.into()
		if r.take("OVERRIDING") {
			r.takeAll("SYSTEM", "USER", "VALUE")
		}
		if !r.is("VALUES", "VALUE") {
			r.failf("INSERT is read only with VALUES; load the dump into a database, and read that")
			return
		}
		r.last, r.last.head = to, r.data[start:r.pos]
	}
	r.next()
	for to, more := &r.last, true; more; more = r.takeSign(',') {
		r.expect('(')
		for to.row = to.row[:0]; r.err == nil && (len(to.row) == 0 || r.takeSign(',')); {
			v, ok := token{}, r.take("DEFAULT")
			if !ok {
				v, ok = r.value(0)
			}
			to.row = append(to.row, v)
			if !ok {
				r.unexpected("a constant")
			}
		}
		if r.kind == ')' {
			r.addRow(to)
		}
		r.expect(')')
	}
	r.finish()
}

// copy reads the rows that follow PostgreSQL's COPY, if they are in the file.
func (r *Reader) copy() {
	verb := r.lexer
	r.next()
	if r.kind != '(' {
		if to := r.into(); r.take("FROM") && r.take("STDIN") {
			r.copyRows(&to)
			return
		}
	}
	if r.err == nil {
		r.lexer = verb
		r.noteSkipped(r.text)
	}
}

func (r *Reader) copyRows(to *insert) {
	if r.kind != endOfStatement {
		r.failf("COPY is read only without options, as pg_dump writes it")
	}
	for r.readUpTo("\n"); r.err == nil; {
		r.start = r.pos
		line, whole := r.readUpTo("\n")
		line = bytes.TrimSuffix(line, []byte{'\r'})
		if string(line) == `\.` {
			return
		} else if !whole {
			r.failf(`the rows of %s do not end with \.; is the file cut off?`, to.table.Name)
		}
		to.row = to.row[:0]
		for cell := range bytes.SplitSeq(line, []byte{'\t'}) {
			v := token{quoted, cell}
			if string(cell) == `\N` {
				v = token{kind: null}
			} else if bytes.IndexByte(cell, '\\') >= 0 {
				v.text = r.unescapeAll(cell)
			}
			to.row = append(to.row, v)
		}
		r.addRow(to)
	}
}
