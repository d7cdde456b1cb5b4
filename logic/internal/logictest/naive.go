package logictest

import (
	"fmt"
	"maps"
	"math/big"
	"slices"
	"strings"
	"time"
	"unicode"

	"folearn/logic"
)

// Env gives variables their values: the name of an element, or a *big.Rat.
type Env map[logic.Var]any

// Holds evaluates f by the definitions of the logic, trying every value of every variable.
func (w *World) Holds(f logic.Formula, env Env) bool {
	switch f := f.(type) {
	case logic.Truth:
		return bool(f)
	case logic.Atom:
		return w.atom(f, env)
	case logic.Compare:
		left, right := w.Value(f.Left, env), w.Value(f.Right, env)
		if _, isDate := left.(date); isDate {
			right = asDate(right)
		} else if _, isDate := right.(date); isDate {
			left = asDate(left)
		}
		return left != nil && right != nil && f.Op.Holds(order(left, right))
	case logic.Missing:
		return w.Value(f.Term, env) == nil
	case logic.HasWord:
		text, _ := w.Value(f.Text, env).(string)
		words := strings.FieldsFunc(text, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
		return slices.ContainsFunc(words, func(word string) bool { return strings.EqualFold(word, f.Word) })
	case logic.Not:
		return !w.Holds(f.Body, env)
	case logic.And:
		return w.trueParts(f, env) == len(f)
	case logic.Or:
		return w.trueParts(f, env) > 0
	case logic.Implies:
		return !w.Holds(f.If, env) || w.Holds(f.Then, env)
	case logic.Iff:
		return w.Holds(f.Left, env) == w.Holds(f.Right, env)
	case logic.Exists:
		return len(w.Solutions(f.Vars, f.Body, env)) > 0
	case logic.Forall:
		return len(w.Solutions(f.Vars, logic.Not{Body: f.Body}, env)) == 0
	case logic.Threshold:
		return f.Op.Holds(len(w.Solutions(f.Vars, f.Body, env)) - f.N)
	case logic.In, logic.ExistsSet, logic.ForallSet: // as below
	}
	panic(fmt.Sprintf("no meaning for %T", f))
}

func (w *World) trueParts(parts []logic.Formula, env Env) (n int) {
	for _, part := range parts {
		if w.Holds(part, env) {
			n++
		}
	}
	return n
}

// date is a number of days since 1970.
type date struct{ days *big.Rat }

const secondsPerDay = 86400

// asDate reads a text as a date, and leaves any other value as it is.
func asDate(v any) any {
	text, ok := v.(string)
	if !ok {
		return v
	}
	t, err := time.Parse(time.DateTime[:len(text)], text)
	must(err)
	return date{big.NewRat(t.Unix(), secondsPerDay)}
}

func (d date) part(p logic.Part) *big.Rat {
	seconds := new(big.Rat).Mul(d.days, big.NewRat(secondsPerDay, 1))
	t := time.Unix(new(big.Int).Div(seconds.Num(), seconds.Denom()).Int64(), 0).UTC()
	weekday := []int{7, 1, 2, 3, 4, 5, 6}[t.Weekday()]
	return big.NewRat(int64([]int{t.Year(), int(t.Month()), weekday, t.Hour()}[p]), 1)
}

func order(a, b any) int {
	if a, ok := a.(date); ok {
		return a.days.Cmp(b.(date).days)
	}
	if a, ok := a.(string); ok {
		return strings.Compare(a, b.(string))
	}
	return a.(*big.Rat).Cmp(b.(*big.Rat))
}

func (w *World) atom(a logic.Atom, env Env) bool {
	if a.Relation != "prime" && a.Relation != "even" {
		return w.Facts[w.key(a.Relation, a.Args, env)]
	}
	n, ok := w.Value(a.Args[0], env).(*big.Rat)
	if !ok || !n.IsInt() {
		return false
	}
	if a.Relation == "even" {
		return n.Num().Bit(0) == 0
	}
	return n.Num().ProbablyPrime(10)
}

func (w *World) key(name string, args []logic.Term, env Env) Key {
	key := Key{Name: name}
	for i, arg := range args {
		key.Args[i] = w.Value(arg, env).(string)
	}
	return key
}

// Solutions returns the extensions of env to vars that satisfy body, in ascending order.
func (w *World) Solutions(vars []logic.Var, body logic.Formula, env Env) (solutions []Env) {
	if len(vars) == 0 {
		if w.Holds(body, env) {
			return []Env{maps.Clone(env)}
		}
		return nil
	}
	inner := Env{}
	maps.Copy(inner, env)
	for i := range len(w.Elements) + 1 {
		switch {
		case vars[0].IsNumber():
			inner[vars[0]] = big.NewRat(int64(i), 1)
		case i < len(w.Elements):
			inner[vars[0]] = w.Elements[i]
		default:
			continue
		}
		solutions = append(solutions, w.Solutions(vars[1:], body, inner)...)
	}
	return solutions
}

// Value returns a string, a *big.Rat, a date, or nil if t is missing.
func (w *World) Value(t logic.Term, env Env) any {
	switch t := t.(type) {
	case logic.Var:
		return env[t]
	case logic.Text:
		return string(t)
	case logic.Number:
		return rational(t.String())
	case logic.Attr:
		text, ok := w.Values[w.key(t.Name, t.Args, env)]
		if !ok {
			return nil
		} else if t.Name == "kind" || t.Name == "tag" {
			return text
		} else if t.Name == "born" {
			return asDate(text)
		}
		return rational(text)
	case logic.Count:
		return big.NewRat(int64(len(w.Solutions(t.Vars, t.Body, env))), 1)
	case logic.Sum:
		total := new(big.Rat)
		for _, solution := range w.Solutions(t.Vars, t.Body, env) {
			if weight, ok := w.Value(t.Weight, solution).(*big.Rat); ok {
				total.Add(total, weight)
			}
		}
		return total
	case logic.Aggregate:
		return w.aggregate(t, env)
	case logic.DatePart:
		if d, ok := w.Value(t.Date, env).(date); ok {
			return d.part(t.Part)
		}
		return nil
	case logic.Arith:
		return arithmetic(t.Op, asDate(w.Value(t.Left, env)), asDate(w.Value(t.Right, env)))
	}
	panic(fmt.Sprintf("no meaning for %T", t))
}

func (w *World) aggregate(t logic.Aggregate, env Env) any {
	var values []any
	for _, solution := range w.Solutions(t.Vars, t.Body, env) {
		if v := w.Value(t.Value, solution); v != nil {
			values = append(values, v)
		}
	}
	slices.SortFunc(values, order)
	switch {
	case t.Op == logic.Distinct:
		return big.NewRat(int64(len(slices.CompactFunc(values, func(a, b any) bool { return order(a, b) == 0 }))), 1)
	case len(values) == 0:
		return nil
	case t.Op == logic.Min:
		return values[0]
	case t.Op == logic.Max:
		return values[len(values)-1]
	}
	mean := values[0]
	for _, v := range values {
		share := arithmetic(logic.Div, arithmetic(logic.Sub, v, values[0]), big.NewRat(int64(len(values)), 1))
		mean = arithmetic(logic.Add, mean, share)
	}
	return mean
}

func rational(text string) *big.Rat {
	r, _ := new(big.Rat).SetString(text)
	return r
}

func arithmetic(op logic.ArithOp, left, right any) any {
	if d, ok := left.(date); ok {
		if other, ok := right.(date); ok {
			return arithmetic(op, d.days, other.days)
		} else if days, ok := arithmetic(op, d.days, right).(*big.Rat); ok {
			return date{days}
		}
	} else if _, ok := right.(date); ok && left != nil {
		return arithmetic(op, right, left)
	}
	a, isA := left.(*big.Rat)
	b, isB := right.(*big.Rat)
	result := new(big.Rat)
	switch {
	case !isA || !isB:
		return nil
	case op >= logic.Mod && b.Sign() == 0:
		return nil
	case op == logic.Add:
		return result.Add(a, b)
	case op == logic.Sub:
		return result.Sub(a, b)
	case op == logic.Mul:
		return result.Mul(a, b)
	case op == logic.Div:
		return result.Quo(a, b)
	}
	result.Quo(a, b)
	floor := new(big.Int).Div(result.Num(), result.Denom())
	return result.Sub(a, result.Mul(b, result.SetInt(floor)))
}
