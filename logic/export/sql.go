package export

import (
	"cmp"
	"slices"
	"strings"

	"folearn/internal/lists"
	"folearn/internal/logic/abort"
	"folearn/logic"
	"folearn/structure/schema"
)

// Dialect is a kind of SQL.
type Dialect string

// The dialects.
const (
	SQLite     Dialect = "sqlite"
	PostgreSQL Dialect = "postgresql"
)

// SQLOptions says how to write a query. The zero value is ready to use.
type SQLOptions struct {
	// Dialect is by default that of the schema's database, or else SQLite.
	Dialect Dialect
	// View, if set, makes the result a statement that creates a view of that name.
	View string
}

// query writes one SELECT. A variable stands for a row of one table, so a
// quantifier is written once for each table that can supply its witnesses.
type query struct {
	*source
	dialect  Dialect
	universe []*schema.Table // the tables whose rows are elements
	made     map[signature]*schema.Table
	numbers  *schema.Table // the values of number variables, once one is used
	with     []string
	demands  map[demand]bool
	lateral  *schema.Table // the recursive table that is read through knownRow, if any

	namesakes map[string][]signature // of the structure and the formula, by their name in lower case as SQL may see it

	rows    map[logic.Var]row
	joined  map[string]string // the alias of each link that an enclosing FROM holds
	aliases namer
}

// SQL returns one SELECT of the keys of the rows that c accepts. With several
// rules it adds the column label, and for one variable lists every row. Of a
// scorecard it lists every row with its points, probability and label, or its prediction.
//
// With a schema it reads the tables that the schema describes. Without, a
// relation is a table of its name with the columns c1, c2, ...; an attribute
// has the further column value; and the table element(c1) lists all elements.
func SQL(c Concept, o SQLOptions) (text string, err error) {
	defer abort.Catch(&err)
	if c.Points != nil {
		c.Rules = []Rule{{Formula: logic.Truth(true)}}
	}
	q := &query{
		source: prepare(c, "SQL"), dialect: o.Dialect,
		made: map[signature]*schema.Table{}, rows: map[logic.Var]row{}, joined: map[string]string{}, aliases: namer{},
	}
	if q.dialect == "" && c.Schema != nil && c.Schema.Source == string(PostgreSQL) {
		q.dialect = PostgreSQL
	}
	q.dialect = cmp.Or(q.dialect, SQLite)
	if q.dialect != SQLite && q.dialect != PostgreSQL {
		abort.Errorf("unknown dialect %q", q.dialect)
	}
	if c.Points != nil {
		q.preparePoints()
	}
	q.findUniverse()
	q.findDemands()
	for _, r := range q.recursives {
		if !r.isPart {
			q.defineRecursive(r)
		}
	}
	text = q.statement()
	if c.Points != nil {
		text = q.withLabel(text)
	}
	if len(q.with) > 0 {
		text = "WITH RECURSIVE " + strings.Join(q.with, ", ") + lineBreak + text
	}
	if o.View != "" {
		text = "CREATE VIEW " + q.identifier(o.View) + " AS" + lineBreak + text + ";"
	}
	return strings.ReplaceAll(text, lineBreak, "\n") + "\n", nil
}

// variant is one SELECT of the statement, with both ways to name its rows.
type variant struct {
	*block
	tables      []*schema.Table
	keys, names []string
	label       []string
}

func (q *query) statement() string {
	if len(q.Vars) == 0 {
		return "SELECT " + bracket(q.formula(q.formulas[0]).text) + " IS TRUE AS holds"
	}
	var variants []variant
	collect := func(b *block) { variants = append(variants, q.variant(b)) }
	for _, f := range q.branches() {
		q.eachBlock(q.Vars, f, outermost, collect)
	}
	if len(variants) == 0 { // the columns are still wanted
		q.eachBlock(q.Vars, logic.Truth(true), outermost, func(b *block) {
			b.where = sqlFalse
			if len(variants) == 0 {
				collect(b)
			}
		})
	}
	if len(variants) == 0 {
		abort.Errorf("no table holds rows of the model's sort")
	}
	isMixed := slices.ContainsFunc(variants, func(v variant) bool {
		return !slices.Equal(v.tables, variants[0].tables)
	})
	return strings.Join(lists.Map(variants, func(v variant) string {
		if isMixed {
			v.keys = v.names
		}
		return v.selectingDistinct(slices.Concat(v.keys, v.label)...)
	}), lineBreak+"UNION"+lineBreak)
}

// branches returns formulas whose tuples together are the result. For tuples,
// each branch of a disjunction gets a join of its own.
func (q *query) branches() []logic.Formula {
	const mostBranches = 64
	whole := logic.Disjoin(q.formulas[:len(q.Rules)]...)
	if len(q.Rules) > 1 && len(q.Vars) == 1 {
		whole = logic.Truth(true)
	}
	branches := logic.Disjuncts(whole)
	if len(q.Vars) == 1 || len(branches) > mostBranches {
		branches = []logic.Formula{whole}
	}
	taken := q.Vars
	if len(q.formulas) > 1 { // the CASE of the labels needs its own variables
		taken = slices.Concat(taken, logic.BoundVars(logic.And(q.formulas)))
	}
	return lists.Map(branches, func(f logic.Formula) logic.Formula {
		for i := 0; i < len(q.Vars) && q.Schema == nil; i++ {
			f = logic.Conjoin(f, q.inSort(i, f))
		}
		return logic.RenameApart(f, taken...)
	})
}

func (q *query) variant(b *block) variant {
	v := variant{block: b}
	for _, x := range q.Vars {
		r := q.rows[x]
		v.tables = append(v.tables, r.table)
		v.names = append(v.names, q.rowName(r)+" AS "+q.identifier(string(x)))
		for _, column := range q.identity(r.table) {
			key := q.column(r, column)
			if q.Schema == nil {
				key += " AS " + q.identifier(string(x))
			} else if len(q.Vars) > 1 {
				key += " AS " + q.identifier(string(x)+"_"+column)
			}
			v.keys = append(v.keys, key)
		}
	}
	if q.Points != nil {
		v.label = q.pointColumns()
	} else if len(q.Rules) > 1 {
		label := "CASE"
		for i, f := range q.formulas {
			label += lineBreak + "WHEN " + indented(q.formula(f).text) + " THEN " + q.text(q.Rules[i].Label)
		}
		v.label = []string{indented(label+lineBreak+"ELSE "+q.text(q.Default)) + lineBreak + "END AS label"}
	}
	return v
}

func (q *query) formula(f logic.Formula) condition {
	if mayHold := q.mayHold(f); !mayHold || !q.mayHold(logic.Not{Body: f}) {
		return truth(mayHold)
	}
	switch f := f.(type) {
	case logic.Atom:
		return q.atom(f)
	case logic.Compare:
		if comparesElements(f) && f.Op == logic.Ne {
			return q.same(q.row(f.Left), q.row(f.Right), " <> ", anyOf)
		} else if comparesElements(f) {
			return q.same(q.row(f.Left), q.row(f.Right), " = ", allOf)
		}
		return q.compare(f)
	case logic.Missing:
		return condition{text: q.anyValue(f.Term).text + " IS NULL"}
	case logic.HasWord:
		return q.hasWord(f)
	case logic.Not:
		if missing, ok := f.Body.(logic.Missing); ok {
			return condition{text: q.anyValue(missing.Term).text + " IS NOT NULL"}
		}
		return q.formula(f.Body).not()
	case logic.And:
		return allOf(lists.Map(f, q.formula)...)
	case logic.Or:
		return anyOf(lists.Map(f, q.formula)...)
	case logic.Implies:
		return anyOf(q.formula(f.If).not(), q.formula(f.Then))
	case logic.Iff:
		return condition{text: bracket(q.formula(f.Left).not().text) + " = " + bracket(q.formula(f.Right).not().text)}
	case logic.Exists:
		var cases []condition
		q.eachBlock(f.Vars, f.Body, finding, func(b *block) { cases = append(cases, b.exists()) })
		return anyOf(cases...)
	case logic.Forall:
		return q.formula(logic.Exists{Vars: f.Vars, Body: counterexample(f.Body)}).not()
	case logic.Truth, logic.In, logic.Threshold, logic.ExistsSet, logic.ForallSet: // as below
	}
	return q.compare(f.(logic.Threshold).Comparison())
}

// counterexample negates the body of a forall, so that its guard is a conjunct.
func counterexample(f logic.Formula) logic.Formula {
	switch f := f.(type) {
	case logic.Implies:
		return logic.Conjoin(f.If, counterexample(f.Then))
	case logic.Or:
		return logic.Conjoin(lists.Map(f, counterexample)...)
	case logic.Forall:
		return logic.Exists{Vars: f.Vars, Body: counterexample(f.Body)}
	}
	return logic.Negate(f)
}

func (q *query) atom(a logic.Atom) condition {
	if isPredicate(a) {
		return q.formula(q.asArithmetic(a))
	}
	if t := q.link(a); t != nil {
		alias := q.aliases.name("l")
		b := block{from: []string{q.tableName(t) + " AS " + alias}, where: q.matches(t, alias, a.Args)}
		return b.exists()
	}
	if len(a.Args) == 1 { // a table, in which mayHold has found the row
		return sqlTrue
	}
	_, reference := q.Schema.Reference(a.Relation)
	return q.refers(q.row(a.Args[0]), reference, q.row(a.Args[1]))
}

// same compares the keys of two rows of one table.
func (q *query) same(a, b row, operator string, join func(...condition) condition) condition {
	return join(lists.Map(q.identity(a.table), func(column string) condition {
		return condition{text: q.column(a, column) + operator + q.column(b, column)}
	})...)
}

func (q *query) refers(child row, r *schema.Reference, parent row) condition {
	parts := make([]condition, len(r.Columns))
	for i, column := range r.Columns {
		from, to := child.table.Column(column), parent.table.Column(r.To[i])
		parts[i] = q.sameKey(q.column(child, column), q.column(parent, r.To[i]), from, to)
	}
	return allOf(parts...)
}

// matches says that the row alias of a link table joins the arguments.
func (q *query) matches(link *schema.Table, alias string, args []logic.Term) condition {
	parts := make([]condition, len(args))
	for i, arg := range args {
		parts[i] = q.refers(row{table: link, alias: alias}, link.References[i], q.row(arg))
	}
	return allOf(parts...)
}

func (q *query) linkKey(link *schema.Table, args []logic.Term) string {
	return logic.Atom{Relation: link.Name, Args: args}.String()
}
