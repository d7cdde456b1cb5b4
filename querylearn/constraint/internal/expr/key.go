package expr

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"folearn/internal/lists"
)

// Key returns a normal form of a ground tree. Trees with equal keys are equivalent, and syntactic
// variants have equal keys: x < y and y > x, x + 1 = y and y - x = 1, abs(x - y) and abs(y - x).
func (e *Expr) Key() string {
	sum := linear{}
	switch e.Op {
	case Var:
		return "v" + strconv.Itoa(e.Value)
	case Const, Add, Sub, Neg:
		sum.add(e, 1)
		return sum.key(1)
	case Abs:
		sum.add(e.Args[0], 1)
		return "abs" + sum.unsignedKey()
	case Eq, Ne, Lt, Le, Gt, Ge:
		return e.comparisonKey()
	}
	keys := lists.Map(e.Args, (*Expr).Key)
	if slices.Contains([]Op{Mul, Min, Max, And, Or, Iff, AllDifferent}, e.Op) {
		slices.Sort(keys)
	}
	return fmt.Sprintf("%d(%s)", e.Op, strings.Join(keys, ","))
}

func (e *Expr) comparisonKey() string {
	sum, sign := linear{}, 1
	if e.Op == Gt || e.Op == Ge {
		sign = -1
	}
	sum.add(e.Args[0], sign)
	sum.add(e.Args[1], -sign)
	switch e.Op {
	case Eq:
		return "eq" + sum.unsignedKey()
	case Ne:
		return "ne" + sum.unsignedKey()
	case Lt, Gt:
		sum[""]++
	}
	return "le" + sum.key(1)
}

// linear maps the keys of terms to their coefficients; the empty key is the constant.
type linear map[string]int

func (l linear) add(e *Expr, factor int) {
	switch e.Op {
	case Const:
		l[""] += factor * e.Value
	case Neg:
		l.add(e.Args[0], -factor)
	case Sub:
		l.add(e.Args[0], factor)
		l.add(e.Args[1], -factor)
	case Add:
		for _, arg := range e.Args {
			l.add(arg, factor)
		}
	default:
		l[e.Key()] += factor
	}
}

func (l linear) key(sign int) string {
	key := []byte{'('}
	for _, term := range slices.Sorted(maps.Keys(l)) {
		if l[term] != 0 {
			key = append(strconv.AppendInt(key, int64(sign*l[term]), 10), "*"+term+" "...)
		}
	}
	return string(key) + ")"
}

func (l linear) unsignedKey() string { return min(l.key(1), l.key(-1)) }
