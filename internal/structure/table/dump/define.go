package dump

import (
	"fmt"
	"slices"
	"strings"

	"folearn/internal/lists"
	"folearn/internal/structure/table"
	"folearn/structure/schema"
)

// shadowSuffixes end the names of the tables behind SQLite's full-text and R*Tree tables.
const shadowSuffixes = "data idx content docsize config segments segdir stat node rowid parent"

// path is the full name of a table. The usual namespace is empty.
type path struct{ namespace, name string }

// dumpedTable is a table that is being read.
type dumpedTable struct {
	*table.Table
	path     path
	columns  []*column
	referred []path       // for each of References
	parent   *dumpedTable // takes the rows of a partition or a table that inherits, as a query of it would
	dropped  bool         // or no table of the user's
}

// root returns the table that takes t's rows.
func (t *dumpedTable) root() *dumpedTable {
	for t.parent != nil {
		t = t.parent
	}
	return t
}

func (t *dumpedTable) names() []string {
	return lists.Map(t.columns, func(c *column) string { return c.Name })
}

func (r *Reader) path() path {
	p := path{r.namespace, r.name()}
	for r.takeSign('.') {
		p = path{p.name, r.name()}
	}
	if p.namespace == "public" || p.namespace == "main" {
		p.namespace = ""
	}
	return p
}

// find returns the table with that name in any letter case, or nil.
func (r *Reader) find(p path) *dumpedTable {
	if t := r.byPath[p]; t != nil {
		return t
	}
	return r.byPath[path{p.namespace, strings.ToLower(p.name)}]
}

func (r *Reader) newTable(p path) *dumpedTable {
	t := &dumpedTable{Table: &table.Table{Name: p.name, File: r.file}, path: p}
	t.dropped = r.isInternal(p.name)
	if lower := (path{p.namespace, strings.ToLower(p.name)}); r.byPath[lower] == nil || r.byPath[lower].dropped {
		r.byPath[lower] = t
	}
	r.tables, r.byPath[p], r.last = append(r.tables, t), t, insert{}
	return t
}

// isInternal reports whether a table is SQLite's own, or lies behind a virtual one.
func (r *Reader) isInternal(name string) bool {
	i := strings.LastIndexByte(name, '_')
	hasSuffix := i > 0 && slices.Contains(strings.Fields(shadowSuffixes), name[i+1:])
	isShadow := hasSuffix && slices.Contains(r.virtual, name[:i])
	return isShadow || r.dialect != MySQL && strings.HasPrefix(name, "sqlite_")
}

func (r *Reader) takeIfExists() bool {
	found := r.take("IF")
	if found {
		r.takeAll("NOT", "EXISTS")
	}
	return found
}

func (r *Reader) create() {
	kind := ""
	for !r.ended() && !r.is("TABLE", "VIEW", "TRIGGER", "FUNCTION", "PROCEDURE", "RULE", "EVENT", "INDEX", "TYPE") {
		if r.is("VIRTUAL", "FOREIGN", "MATERIALIZED") {
			kind = strings.ToLower(string(r.text)) + " "
		}
		r.skip()
	}
	if r.ended() || r.is("INDEX", "TYPE") {
		return
	}
	kind += strings.ToLower(r.name())
	optional, p := r.takeIfExists(), r.path()
	switch old := r.byPath[p]; {
	case kind == "virtual table":
		r.addVirtual(p.name)
	case kind != "table":
		r.LeaveOut("the " + kind + " " + p.name)
		r.skipBody()
	case old == nil || old.dropped || old.path != p:
		r.defineTable(r.newTable(p))
	case !optional:
		r.failf("the table %s is made twice", p.name)
	}
}

func (r *Reader) addVirtual(name string) {
	r.virtual = append(r.virtual, name)
	r.LeaveOut("the virtual table " + name)
}

// skipBody moves to the end of a definition that may hold statements of its own.
func (r *Reader) skipBody() {
	for depth := 0; r.kind != endOfFile; r.next() {
		switch {
		case r.kind == endOfStatement && (depth <= 0 || r.dialect == MySQL): // which changes its delimiter for that
			return
		case r.kind == '.':
			r.next() // past a column, whatever its name
		case r.is("BEGIN", "CASE"):
			depth++
		case r.is("END"):
			depth--
		}
	}
}

func (r *Reader) defineTable(t *dumpedTable) {
	if r.take("PARTITION") && r.take("OF") {
		r.adopt(r.find(r.path()), t)
		return
	}
	if !r.takeSign('(') {
		r.LeaveOut("the table " + t.Name + ", which is made from another")
		t.dropped = true
		return
	}
	for more := r.kind != ')'; more; more = r.takeSign(',') {
		r.defineItem(t)
	}
	r.expect(')')
	if r.take("INHERITS") && r.takeSign('(') {
		r.adopt(r.find(r.path()), t)
	}
	r.finish()
}

// finish passes over the options at the end of a statement.
func (r *Reader) finish() {
	for ; !r.ended(); r.skip() {
		if r.is("INSERT", "CREATE") {
			r.unexpected("a semicolon")
		}
	}
}

func (r *Reader) adopt(parent, t *dumpedTable) {
	isKnown := parent != nil && t != nil && parent.root().columns != nil
	if !isKnown || parent.root() == t || t.Len() > 0 {
		r.failf("a table is made part of another that does not exist, or after it has rows")
		return
	}
	t.parent, r.last = parent.root(), insert{}
}

// defineItem reads a column or a constraint.
func (r *Reader) defineItem(t *dumpedTable) {
	named := r.take("CONSTRAINT")
	if named && !r.is("PRIMARY", "FOREIGN") {
		r.name()
	}
	switch {
	case r.take("PRIMARY"):
		t.Key = r.keyColumns()
	case r.take("FOREIGN"):
		if columns := r.keyColumns(); r.take("REFERENCES") {
			r.defineReference(t, columns)
		}
	case named, r.is("UNIQUE", "CHECK"), r.dialect == MySQL && r.is("KEY", "INDEX", "FULLTEXT", "SPATIAL"):
	default:
		r.defineColumn(t)
	}
	r.skipItem()
}

func (r *Reader) keyColumns() []string {
	for r.inItem() && r.kind != '(' {
		r.next()
	}
	if r.kind != '(' {
		r.unexpected("the key's columns")
	}
	return r.names()
}

func (r *Reader) defineReference(t *dumpedTable, columns []string) {
	p, root := r.path(), t.root()
	root.referred = append(root.referred, p)
	root.References = append(root.References, &schema.Reference{Columns: columns, Table: p.name, To: r.names()})
}

func (r *Reader) defineColumn(t *dumpedTable) {
	name := r.name()
	c := r.addColumn(t, name, strings.ToLower(string(r.text)))
	for r.inItem() {
		switch {
		case r.take("PRIMARY"):
			t.Key = []string{name}
		case r.take("REFERENCES"):
			r.defineReference(t, []string{name})
		case r.take("ON", "BY"): // whose DEFAULT is none of the column's
			r.takeAll("DELETE", "UPDATE", "SET", "DEFAULT")
		case r.take("DEFAULT"):
			var isPlain bool
			c.byDefault, isPlain = r.value(0)
			c.computed = !isPlain
		case r.take("AUTO_INCREMENT", "AUTOINCREMENT", "IDENTITY"):
			c.autoIncrements = true
		case r.take("AS"):
			c.generated = r.kind == '('
		case r.take("WITH") && r.is("TIME") && c.Kind == schema.Date:
			c.Storage = schema.AsInstant
		case r.take("VARYING") && c.Kind == schema.Text: // which keeps the blanks at its end
			c.Storage = schema.AsText
		case r.kind == '[' || r.is("ARRAY"):
			c.Kind, c.Storage = schema.ID, schema.AsOther
			r.skip()
		default:
			r.skip()
		}
	}
	for c.Len() < t.Columns[0].Len() && r.err == nil {
		r.omit(c)
	}
}

func (r *Reader) alter() {
	if !r.take("TABLE") {
		return
	}
	r.takeIfExists()
	r.take("ONLY")
	t := r.find(r.path())
	for more := t != nil; more; more = r.takeSign(',') {
		switch {
		case r.take("ADD"):
			r.take("COLUMN")
			r.takeIfExists()
			r.defineItem(t)
		case r.take("ATTACH") && r.take("PARTITION"):
			r.adopt(t, r.find(r.path()))
		case r.is("RENAME", "CHANGE"),
			r.take("DROP") && !r.is("CONSTRAINT", "FOREIGN", "PRIMARY", "INDEX", "KEY", "CHECK"):
			r.failf("ALTER TABLE is not run to rename or drop; load the dump into a database, and read that")
		}
		r.skipItem()
	}
	r.finish()
}

func (r *Reader) drop() {
	for more := r.take("TABLE"); more; more = r.takeSign(',') {
		r.takeIfExists()
		if t := r.find(r.path()); t != nil {
			t.dropped, r.last = true, insert{}
		}
	}
}

// settle completes a table whose rows have all been read.
func (r *Reader) settle(t *dumpedTable) error {
	keys := [][]string{t.Key}
	for i, reference := range t.References {
		if parent := r.find(t.referred[i]); parent != nil {
			reference.Table = parent.root().Name
		}
		keys = append(keys, reference.Columns)
	}
	for _, names := range keys {
		for i, name := range names {
			if t.Column(name) == nil {
				return fmt.Errorf("a key of %s has the column %q, which the table lacks", t.Name, name)
			}
			names[i] = t.Column(name).Name
		}
	}
	// What SQLite's `.import` makes of a CSV file: no key, and no type but text.
	imported := r.dialect == sqlite && t.Key == nil &&
		!slices.ContainsFunc(t.columns, func(c *column) bool { return c.declared != "text" })
	for _, c := range t.columns {
		c.settle(r.dialect, imported)
	}
	return nil
}
