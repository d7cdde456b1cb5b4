package export

import (
	"fmt"
	"regexp"
	"strings"
	"sync"

	"folearn/logic"
	"folearn/structure/schema"
)

// keys returns the columns that tell the tuples of vars apart.
func (q *query) keys(vars []logic.Var) (columns []string) {
	for _, v := range vars {
		for _, column := range q.identity(q.rows[v].table) {
			columns = append(columns, fmt.Sprintf("%s AS k%d", q.column(q.rows[v], column), len(columns)+1))
		}
	}
	return columns
}

// over returns the block whose rows a query gives.
func (q *query) over(query string) *block {
	return &block{from: []string{bracket(query) + " AS " + q.aliases.name("d")}, where: sqlTrue}
}

// total returns a sum, or a count if weight is nil.
func (q *query) total(vars []logic.Var, body logic.Formula, weight logic.Term) number {
	var parts []string
	total := number{isComputed: true, isCount: weight == nil}
	q.eachBlock(vars, body, counting, func(b *block) {
		columns, result := q.keys(vars), "COUNT(*)"
		if weight != nil {
			if !q.mayHaveValue(weight) {
				return
			}
			w := q.term(weight, schema.Number)
			total.include(w)
			columns = append(columns, w.text+" AS weight")
			result = "COALESCE(SUM(weight), 0)"
			if !b.mayRepeat {
				result = "COALESCE(SUM(" + q.withOwnRow(w.text, b, vars[0]) + "), 0)"
			}
		}
		if b.mayRepeat {
			b = q.over(b.selectingDistinct(columns...))
		}
		parts = append(parts, bracket(b.selecting(result)))
	})
	switch len(parts) {
	case 0:
		return constant(logic.Number{})
	case 1:
		total.text = parts[0]
	default:
		total.text = "(" + strings.Join(parts, " + ") + ")"
	}
	return total
}

// beforeFirstColumn matches the brackets, keywords and names of functions with which an expression starts.
var beforeFirstColumn = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^(\w*\(|CASE WHEN )*`) })

// withOwnRow makes a weight mention a row of its own block. SQL gives an
// aggregate of outer columns alone to the outer query.
func (q *query) withOwnRow(weight string, b *block, v logic.Var) string {
	r := q.rows[v]
	first := weight[len(beforeFirstColumn().FindString(weight)):]
	for _, table := range b.from {
		if strings.HasPrefix(first, table[strings.LastIndexByte(table, ' ')+1:]+".") {
			return weight
		}
	}
	return "CASE WHEN " + q.column(r, q.identity(r.table)[0]) + " IS NOT NULL THEN " + weight + " END"
}

// aggregate returns a result of the given kind. Where its values come from several
// choices of tables, they are first gathered in a column v.
func (q *query) aggregate(t logic.Aggregate, kind schema.Kind) number {
	if t.Op == logic.Distinct {
		kind = q.kindOf(t.Value)
	}
	var selects []string
	var all number
	var from *block
	q.eachBlock(t.Vars, t.Body, counting, func(b *block) {
		if !q.mayHaveValue(t.Value) {
			return
		}
		v := q.term(t.Value, kind)
		all.include(v)
		all.text = q.withOwnRow(v.text, b, t.Vars[0])
		if t.Op == logic.Mean && b.mayRepeat {
			b = q.over(b.selectingDistinct(append(q.keys(t.Vars), v.text+" AS v")...))
			v.text, all.text = "v", "v"
		}
		from, selects = b, append(selects, b.selecting(v.text+" AS v"))
	})
	if len(selects) > 1 {
		from, all.text = q.over(strings.Join(selects, lineBreak+"UNION ALL ")), "v"
	}
	switch {
	case from != nil:
		all = q.reduced(t.Op, all, kind)
		all.text = bracket(from.selecting(all.text))
		return all
	case t.Op == logic.Distinct:
		return constant(logic.Number{})
	case kind == schema.Date:
		return number{text: "CAST(NULL AS TIMESTAMP)"}
	}
	return number{text: "CAST(NULL AS NUMERIC)"}
}

// reduced applies an aggregate function to some values.
func (q *query) reduced(op logic.AggregateOp, values number, kind schema.Kind) number {
	switch {
	case op == logic.Distinct && kind == schema.Text:
		return number{text: "COUNT(DISTINCT " + values.text + q.bytewise() + ")", isCount: true}
	case op == logic.Distinct:
		return number{text: "COUNT(DISTINCT " + q.withoutNoise(values, kind) + ")", isCount: true}
	case op != logic.Mean:
		values.text = strings.ToUpper(op.String()) + "(" + values.text + ")"
	case q.dialect == SQLite:
		values.text, values.isInexact = "AVG("+values.text+")", true
	case kind == schema.Date:
		values.text = "TIMESTAMP 'epoch' + AVG(" + values.text + " - TIMESTAMP 'epoch')"
	default:
		values.text, values.isInexact = "AVG("+q.dividend(values)+")", true
	}
	return values
}
