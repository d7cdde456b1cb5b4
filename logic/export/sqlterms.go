package export

import (
	"cmp"
	"fmt"
	"strings"

	"folearn/logic"
	"folearn/structure/schema"
)

// number is an expression for a number or a date.
type number struct {
	text       string
	digits     int // after the point, in its exact value
	isComputed bool
	isCount    bool
	isInexact  bool // it has a quotient, which no number of digits may hold
	constant   *logic.Number
}

// include makes n as imprecise as a number that goes into it.
func (n *number) include(part number) {
	n.digits = max(n.digits, part.digits)
	n.isComputed, n.isInexact = n.isComputed || part.isComputed, n.isInexact || part.isInexact
}

// SQLite computes with binary floats, so computed values are rounded to the
// digits that the exact result has. The floor leaves room for rows with more
// digits than those seen, and past the ceiling rounding cannot help.
const (
	leastRounded  = 4
	unknownDigits = 9
	mostRounded   = 15
)

// quotientDigits is how many further digits PostgreSQL is to compute of a quotient.
const quotientDigits = 40

func constant(n logic.Number) number {
	_, fraction, _ := strings.Cut(n.String(), ".")
	if n.Sign() < 0 {
		return number{text: "(" + n.String() + ")", digits: len(fraction), constant: &n}
	}
	return number{text: n.String(), digits: len(fraction), constant: &n}
}

func (q *query) rounded(n number) string {
	isFloat := q.dialect == SQLite && n.isComputed && n.digits > 0
	if !isFloat || n.digits > mostRounded {
		return n.text
	}
	return fmt.Sprintf("ROUND(%s, %d)", n.text, max(n.digits, leastRounded))
}

func (q *query) compare(c logic.Compare) condition {
	operator := " " + strings.Replace(c.Op.String(), "!=", "<>", 1) + " "
	kind, right := q.compared(c)
	if kind != schema.Number && kind != schema.Date {
		return q.compareTexts(logic.Compare{Op: c.Op, Left: c.Left, Right: right}, kind, operator)
	}
	a, b := q.term(c.Left, kind), q.term(right, kind)
	places := q.places(max(a.digits, b.digits), kind)
	switch {
	case a.constant != nil && b.constant != nil:
		return truth(c.Op.Holds(a.constant.Cmp(*b.constant)))
	case a.isInexact && b.constant != nil:
		return condition{text: fmt.Sprintf("ROUND(%s, %d)", a.text, places) + operator + b.text}
	case a.isInexact || b.isInexact:
		return condition{text: fmt.Sprintf("ROUND(%s - %s, %d)", a.text, b.text, places) + operator + "0"}
	}
	return condition{text: q.rounded(a) + operator + q.rounded(b)}
}

// places returns the digit after the point from which on an inexact value is noise.
func (q *query) places(digits int, kind schema.Kind) int {
	switch {
	case q.dialect == PostgreSQL:
		return digits + quotientDigits/2
	case kind == schema.Date:
		return 8 // a little finer than a millisecond
	}
	return max(digits, min(digits+9, 12))
}

// anyValue returns a term of any kind.
func (q *query) anyValue(t logic.Term) number {
	kind := q.kindOf(t)
	if !logic.Is[logic.Attr](t) {
		kind = cmp.Or(kind, schema.Number)
	}
	return q.term(t, kind)
}

func (q *query) term(t logic.Term, kind schema.Kind) number {
	switch t := t.(type) {
	case logic.Number:
		return constant(t)
	case logic.Text:
		return number{text: q.value(t, kind)}
	case logic.Var:
		return number{text: q.column(q.rows[t], "n")}
	case logic.Attr:
		if kind != schema.Number {
			return number{text: q.value(t, kind)}
		}
		table, _ := q.attribute(t)
		return number{text: q.value(t, kind), digits: q.digits(t), isComputed: table.Link && !isSet(table)}
	case logic.DatePart:
		return q.datePart(t.Part, q.term(t.Date, schema.Date))
	case logic.Arith:
		left, right := q.operandKinds(t, kind)
		a, b := q.term(t.Left, left), q.term(t.Right, right)
		switch {
		case left == schema.Date && right == schema.Date:
			return q.daysBetween(a, b)
		case left == schema.Date:
			return q.shifted(a, t.Op, b)
		case right == schema.Date:
			return q.shifted(b, t.Op, a)
		}
		return q.arithmetic(t.Op, a, b)
	case logic.Sum:
		return q.total(t.Vars, t.Body, t.Weight)
	case logic.Aggregate:
		return q.aggregate(t, kind)
	case logic.Count: // as below
	}
	vars, body := logic.Binding(t)
	if len(vars) == 0 {
		return number{text: "CASE WHEN " + indented(q.formula(body).text) + " THEN 1 ELSE 0 END", isCount: true}
	}
	return q.total(vars, body, nil)
}

// In SQLite a date is a Julian day number, a float, and in PostgreSQL a timestamp.

func (q *query) shifted(date number, op logic.ArithOp, days number) number {
	if q.dialect == PostgreSQL {
		return number{text: "(" + date.text + " " + op.String() + " " + days.text + " * INTERVAL '1 day')"}
	}
	isInexact := date.isInexact || days.isInexact || days.digits > 0
	return number{text: "(" + date.text + " " + op.String() + " " + days.text + ")", isInexact: isInexact}
}

func (q *query) daysBetween(later, earlier number) number {
	if q.dialect == PostgreSQL {
		seconds := "EXTRACT(EPOCH FROM CAST(" + later.text + " AS TIMESTAMP) - " + earlier.text + ")"
		return q.arithmetic(logic.Div, number{text: seconds}, constant(logic.Int(86400)))
	}
	return number{text: "(ROUND((" + later.text + " - " + earlier.text + ") * 86400000) / 86400000)", isInexact: true}
}

func (q *query) datePart(part logic.Part, date number) number {
	if q.dialect == PostgreSQL {
		field := [...]string{"YEAR", "MONTH", "ISODOW", "HOUR"}[part]
		return number{text: "CAST(EXTRACT(" + field + " FROM CAST(" + date.text + " AS TIMESTAMP)) AS INTEGER)"}
	}
	text := "CAST(strftime('" + [...]string{"%Y", "%m", "%w", "%H"}[part] + "', " + date.text + ") AS INTEGER)"
	if part == logic.Weekday {
		text = "((" + text + " + 6) % 7 + 1)"
	}
	return number{text: text}
}

func (q *query) digits(a logic.Attr) int {
	symbol, ok := q.symbols[signature{a.Name, len(a.Args), true}]
	switch {
	case !ok:
		return unknownDigits
	case symbol.Digits < 0:
		return mostRounded + 1
	}
	return symbol.Digits
}

func (q *query) arithmetic(op logic.ArithOp, a, b number) number {
	if a.constant != nil && b.constant != nil {
		if n, ok := op.Of(*a.constant, *b.constant); ok {
			return constant(n)
		}
	}
	result := number{digits: max(a.digits, b.digits), isComputed: true, isInexact: a.isInexact || b.isInexact}
	if q.dialect == PostgreSQL && op != logic.Div {
		a.text = "CAST(" + a.text + " AS NUMERIC)" // integers would overflow
	}
	switch op {
	case logic.Div:
		if b.constant == nil || b.constant.Sign() == 0 {
			b.text = "NULLIF(" + q.withoutNoise(b, schema.Number) + ", 0)"
		}
		a.text, result.isInexact = q.dividend(a), true
	case logic.Mod:
		if result.isInexact {
			q.refuse("the remainder of a quotient, a mean or a number of days", nil)
		}
		result.text = q.remainder(a, b, result.digits)
		return result
	case logic.Mul:
		result.digits = a.digits + b.digits
	}
	result.text = "(" + a.text + " " + op.String() + " " + b.text + ")"
	return result
}

// dividend keeps a database from dividing in whole numbers, or to a few digits.
func (q *query) dividend(n number) string {
	if q.dialect == SQLite {
		return "1.0 * " + n.text
	}
	return fmt.Sprintf("ROUND(CAST(%s AS NUMERIC), %d)", n.text, n.digits+quotientDigits)
}

// withoutNoise rounds off the digits of n that are not exact, so that equal values are equal in SQL.
func (q *query) withoutNoise(n number, kind schema.Kind) string {
	if n.isInexact {
		return fmt.Sprintf("ROUND(%s, %d)", n.text, q.places(n.digits, kind))
	}
	return q.rounded(n)
}

// remainder gives the result the sign of the divisor. SQLite's % takes integers only.
func (q *query) remainder(a, b number, digits int) string {
	isDivisorPositive := b.constant != nil && b.constant.Sign() > 0
	if a.isCount && digits == 0 && isDivisorPositive {
		return "(" + a.text + " % " + b.text + ")"
	}
	scale := ""
	if q.dialect == SQLite && digits > 0 {
		if digits > mostRounded {
			q.refuse("the remainder of a number with so many digits", nil)
		}
		scale = fmt.Sprintf("1e%d", digits)
		a.text, b.text = "ROUND("+a.text+" * "+scale+")", "ROUND("+b.text+" * "+scale+")"
	}
	if b.constant == nil || b.constant.Sign() == 0 {
		b.text = "NULLIF(" + b.text + ", 0)"
	}
	q.grow(len(b.text) / 16) // the divisor is written three times
	text := "((" + a.text + " % " + b.text + " + " + b.text + ") % " + b.text + ")"
	if scale != "" {
		return "(" + text + " / " + scale + ")"
	}
	return text
}
