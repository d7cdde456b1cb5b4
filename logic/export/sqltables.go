package export

import (
	"cmp"
	"encoding/hex"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"folearn/internal/lists"
	"folearn/internal/logic/abort"
	"folearn/internal/logic/columns"
	"folearn/logic"
	"folearn/structure"
	"folearn/structure/schema"
)

// row is what an element term stands for.
type row struct {
	table *schema.Table // nil for a name that no table can hold
	alias string        // of a variable
	key   []string      // of a named row
}

func (q *query) findUniverse() {
	if q.Schema == nil {
		q.listNamesakes()
		name := "element"
		for q.isNameTaken(signature{name: name, arity: -1}) {
			name += "_"
		}
		q.universe = []*schema.Table{{Name: name, Key: []string{"c1"}}}
		return
	}
	q.universe = slices.DeleteFunc(slices.Clone(q.Schema.Tables), func(t *schema.Table) bool { return t.Link })
}

// isNameTaken reports whether the structure or the formula has another symbol of that name.
func (q *query) isNameTaken(name signature) bool {
	return slices.ContainsFunc(q.namesakes[strings.ToLower(name.name)], func(other signature) bool {
		return other != name
	})
}

func (q *query) listNamesakes() {
	q.namesakes = map[string][]signature{}
	for _, name := range slices.AppendSeq(slices.Collect(maps.Keys(q.symbols)), maps.Keys(q.mentioned())) {
		key := strings.ToLower(name.name)
		q.namesakes[key] = append(q.namesakes[key], name)
	}
}

// plainTable describes the table of a relation or attribute where there is no schema.
func (q *query) plainTable(name signature) *schema.Table {
	if q.made[name] != nil {
		return q.made[name]
	}
	t := &schema.Table{Name: name.name, Link: true}
	if isTaken := q.isNameTaken(name); isTaken && name.isAttribute {
		t.Name += "_value"
	} else if isTaken {
		t.Name += "_" + strconv.Itoa(name.arity)
	}
	for i := range name.arity {
		column := []string{"c" + strconv.Itoa(i+1)}
		t.References = append(t.References,
			&schema.Reference{Columns: column, Table: q.universe[0].Name, To: q.universe[0].Key})
	}
	if name.isAttribute {
		t.Columns = []*schema.Column{{Name: "value", Kind: q.symbols[name].Kind}}
	}
	q.made[name] = t
	return t
}

// link returns the table whose rows are the tuples of a's relation, or nil if that is another kind of relation.
func (q *query) link(a logic.Atom) *schema.Table {
	name := signature{name: a.Relation, arity: len(a.Args)}
	switch t := q.Schema.Table(a.Relation); {
	case isPredicate(a):
		return nil
	case q.made[name] != nil:
		return q.made[name]
	case q.Schema == nil:
		return q.plainTable(name)
	case t != nil && t.Link && t.Arity() == name.arity:
		return t
	}
	return nil
}

func (q *query) attribute(a logic.Attr) (*schema.Table, *schema.Column) {
	if q.Schema == nil {
		t := q.plainTable(signature{a.Name, len(a.Args), true})
		return t, t.Columns[0]
	}
	t, column := q.Schema.Attribute(a.Name)
	if t == nil || t.Arity() != len(a.Args) {
		abort.If(columns.Ambiguity(a, q.Schema))
		q.refuse("an attribute that is no column of the tables", a)
	}
	return t, column
}

// isSet reports whether a link table's key keeps it from repeating a tuple.
func isSet(link *schema.Table) bool {
	isReferring := func(column string) bool {
		return slices.ContainsFunc(link.References, func(r *schema.Reference) bool {
			return slices.Contains(r.Columns, column)
		})
	}
	return len(link.Key) > 0 && !link.Inferred && !slices.Contains(lists.Map(link.Key, isReferring), false)
}

func (q *query) row(t logic.Term) row {
	if v, ok := t.(logic.Var); ok {
		return q.rows[v]
	}
	name := string(t.(logic.Text))
	if q.Schema == nil {
		return row{table: q.universe[0], key: []string{name}}
	}
	table, key := q.Schema.Row(name)
	return row{table: table, key: key}
}

// mayBeIn reports whether t is a row of the table, or a variable whose table is not chosen yet.
func (q *query) mayBeIn(t logic.Term, table string) bool {
	r := q.row(t)
	if r.table == nil {
		return logic.Is[logic.Var](t)
	}
	return r.table.Name == table
}

// fits reports whether the arguments may be rows of the tables that t's relation and attributes take.
func (q *query) fits(t *schema.Table, args []logic.Term) bool {
	if !t.Link {
		return q.mayBeIn(args[0], t.Name)
	}
	return slices.EqualFunc(args, t.References, func(arg logic.Term, r *schema.Reference) bool {
		return q.mayBeIn(arg, r.Table)
	})
}

// tablesFor returns the tables from which v can take a row that lets body hold.
func (q *query) tablesFor(v logic.Var, body logic.Formula) []*schema.Table {
	if v.IsNumber() {
		return []*schema.Table{q.numberTable()}
	}
	defer delete(q.rows, v)
	return slices.DeleteFunc(slices.Clone(q.universe), func(t *schema.Table) bool {
		q.rows[v] = row{table: t}
		return !q.mayHold(body)
	})
}

func (q *query) isInSort(i int, t *schema.Table) bool {
	isLimited := q.Schema != nil && i < len(q.Sorts) && len(q.Sorts[i]) > 0
	return !isLimited || slices.Contains(q.Sorts[i], structure.Position{Relation: t.Name, Arity: 1, Argument: 1})
}

// mayHold reports whether f can hold, given the tables that have been chosen so far.
func (q *query) mayHold(f logic.Formula) bool {
	return logic.MayHold(f, func(guard logic.Formula) bool {
		if a, ok := logic.GuardedAttr(guard); ok {
			table, _ := q.attribute(a)
			return q.fits(table, a.Args)
		}
		if c, ok := guard.(logic.Compare); ok {
			return q.mayBeSame(c.Left, c.Right)
		}
		return q.mayBeFact(guard.(logic.Atom))
	})
}

func (q *query) mayHaveValue(t logic.Term) bool {
	return q.mayHold(logic.Not{Body: logic.Missing{Term: t}})
}

func (q *query) mayBeSame(a, b logic.Term) bool {
	if table := cmp.Or(q.row(a).table, q.row(b).table); table != nil {
		return q.mayBeIn(a, table.Name) && q.mayBeIn(b, table.Name)
	}
	return logic.Is[logic.Var](a) && logic.Is[logic.Var](b)
}

func (q *query) mayBeFact(a logic.Atom) bool {
	isUnwritten := q.recursiveNamed(a.Relation) != nil && q.made[signature{name: a.Relation, arity: len(a.Args)}] == nil
	if isPredicate(a) || isUnwritten {
		return true
	}
	if t := q.link(a); t != nil {
		return q.fits(t, a.Args)
	}
	if t := q.Schema.Table(a.Relation); t != nil && !t.Link && len(a.Args) == 1 {
		return q.fits(t, a.Args)
	}
	if t, reference := q.Schema.Reference(a.Relation); t != nil && len(a.Args) == 2 {
		return q.mayBeIn(a.Args[0], t.Name) && q.mayBeIn(a.Args[1], reference.Table)
	}
	q.refuse("a relation that is no table or foreign key", a)
	return false
}

// rowNumber names the rows of a table that has neither a key nor the dialect's own row ids.
const rowNumber = "rowid"

func (q *query) isNumbered(t *schema.Table) bool {
	hasOwnRowIDs := len(t.RowID) > 0 && q.Schema.Source == string(q.dialect)
	return !t.Link && len(t.Key) == 0 && !hasOwnRowIDs
}

func (q *query) identity(t *schema.Table) []string {
	if q.isNumbered(t) {
		return []string{rowNumber}
	}
	return t.Identity()
}

func (q *query) tableName(t *schema.Table) string {
	if t == q.lateral {
		return "(SELECT " + knownRow + ".*)"
	}
	name := q.identifier(t.Name)
	if len(t.Path) > 0 {
		name = strings.Join(lists.Map(t.Path, q.identifier), ".")
	}
	if q.isNumbered(t) && q.dialect == PostgreSQL {
		return "(SELECT row_number() OVER (ORDER BY ctid) AS " + rowNumber + ", * FROM " + name + ")"
	}
	return name
}

// column returns the stored value of a column of r.
func (q *query) column(r row, name string) string {
	if r.key == nil {
		return r.alias + "." + q.identifier(name)
	}
	if i := slices.Index(q.identity(r.table), name); i >= 0 {
		return q.keyValue(r.table, name, r.key[i])
	}
	stored := row{table: r.table, alias: q.aliases.name("r")}
	b := block{from: []string{q.tableName(r.table) + " AS " + stored.alias}, where: q.same(stored, r, " = ", allOf)}
	return bracket(b.selecting(q.column(stored, name)))
}

// keyValue returns the stored value of a key column, given how it is written in a row's name.
func (q *query) keyValue(t *schema.Table, name, written string) string {
	column := t.Column(name)
	if _, err := hex.DecodeString(written); err == nil && q.mayBeBlob(column) {
		const either = "(SELECT %[1]s FROM %[2]s WHERE %[1]s IN ('%[3]s', x'%[3]s'))"
		return fmt.Sprintf(either, q.identifier(name), q.tableName(t), written)
	}
	holdsNumbers := column == nil || column.Storage == schema.AsDecimal || column.Storage == schema.AsFloat
	if q.Schema != nil && holdsNumbers && structure.IsNumber(written) {
		return written
	}
	return q.text(written)
}

// mayBeBlob reports whether a column may hold SQLite's blobs, which name rows in hexadecimal.
func (q *query) mayBeBlob(c *schema.Column) bool {
	isUntypedKey := c != nil && c.Kind == schema.ID && c.Storage == schema.AsOther
	return isUntypedKey && q.readsSQLiteFile()
}

// rowName returns the name that the row has as an element.
func (q *query) rowName(r row) string {
	identity := q.identity(r.table)
	return q.text(r.table.Name+":") + " || " + strings.Join(lists.Map(identity, func(column string) string {
		value := "CAST(" + q.column(r, column) + " AS TEXT)"
		if q.mayBeBlob(r.table.Column(column)) {
			value = fmt.Sprintf("CASE typeof(%[1]s) WHEN 'blob' THEN lower(hex(%[1]s)) ELSE %[2]s END",
				q.column(r, column), value)
		}
		if len(identity) == 1 {
			return value
		}
		return "replace(replace(" + value + ", " + q.text(`\`) + ", " + q.text(`\\`) + "), ',', " + q.text(`\,`) + ")"
	}), " || ',' || ")
}

// numberTable counts from 0 to the size of the universe.
func (q *query) numberTable() *schema.Table {
	if q.numbers == nil {
		q.numbers = &schema.Table{Name: "folearn_numbers", Key: []string{"n"}}
		sizes := lists.Map(q.universe, func(t *schema.Table) string {
			return "(SELECT COUNT(*) FROM " + q.tableName(t) + " AS t)"
		})
		q.with = append(q.with, "folearn_numbers(n) AS "+bracket("SELECT CAST(0 AS BIGINT)"+lineBreak+
			"UNION ALL SELECT n + 1 FROM folearn_numbers WHERE n < "+strings.Join(append(sizes, "0"), " + ")))
	}
	return q.numbers
}
