package expr

import (
	"slices"
	"strings"
	"sync"
)

// Global is a global constraint, or a function of a list, defined in the language itself.
// The one definition serves for checking examples, for solving and for export.
type Global struct {
	Name       string
	Parameters []string // x and y are lists; any other is a number
	Body       *Expr
	Condition  bool // as opposed to a number
	Standard   bool // MiniZinc's library has it, with this name and meaning
}

// definitions has one global a line. A star marks the standard ones.
const definitions = `
*all_equal(x) := forall(i in 2..length(x))(x[i-1] = x[i])
*alldifferent_except_0(x) := forall(i in 1..length(x), j in i+1..length(x))(x[i] = 0 | x[i] != x[j])
*increasing(x) := forall(i in 2..length(x))(x[i-1] <= x[i])
*decreasing(x) := forall(i in 2..length(x))(x[i-1] >= x[i])
*strictly_increasing(x) := forall(i in 2..length(x))(x[i-1] < x[i])
*strictly_decreasing(x) := forall(i in 2..length(x))(x[i-1] > x[i])
*circuit(x) := alldifferent(x) & forall(i in 1..length(x))(x[i] >= 1 & x[i] <= length(x) & x[i] != i) & forall(k in 2..length(x)-1)(follow(x, k) != 1)
*lex_less(x, y) := exists(i in 1..min(length(x), length(y)))(x[i] < y[i] & forall(j in 1..i-1)(x[j] = y[j])) | length(x) < length(y) & forall(i in 1..length(x))(x[i] = y[i])
*lex_lesseq(x, y) := !lex_less(y, x)
*lex_greater(x, y) := lex_less(y, x)
*lex_greatereq(x, y) := !lex_less(x, y)
nvalue(x) := sum(i in 1..length(x))(forall(j in 1..i-1)(x[j] != x[i]))
*count(x, v) := sum(i in 1..length(x))(x[i] = v)
not_all_equal(x) := exists(i in 2..length(x))(x[i-1] != x[i])
involution(x) := forall(i in 1..length(x))(exists(j in 1..length(x))(x[i] = j & x[j] = i))
derangement(x) := alldifferent(x) & forall(i in 1..length(x))(x[i] >= 1 & x[i] <= length(x) & x[i] != i)
palindrome(x) := forall(i in 1..length(x)/2)(x[i] = x[length(x)+1-i])
zigzag(x) := forall(i in 3..length(x))(x[i-2] < x[i-1] & x[i-1] > x[i] | x[i-2] > x[i-1] & x[i-1] < x[i])
no_peak(x) := forall(i in 2..length(x)-1)(forall(j in 1..i-1)(x[j] >= x[i]) | forall(j in i+1..length(x))(x[j] >= x[i]))
no_valley(x) := forall(i in 2..length(x)-1)(forall(j in 1..i-1)(x[j] <= x[i]) | forall(j in i+1..length(x))(x[j] <= x[i]))
contiguous(x) := forall(i in 2..length(x), j in 1..i-2)(x[i] = x[j] -> x[i] = x[i-1])
consecutive_values(x) := max(x) - min(x) + 1 = nvalue(x)
values_in_order(x) := forall(i in 2..length(x))(exists(j in 1..i-1)(x[i] <= x[j] + 1))
self_counting(x) := forall(i in 1..length(x))(x[i] = count(x, i - 1))
same_values(x, y) := length(x) = length(y) & forall(i in 1..length(x))(sum(j in 1..length(x))(x[j] = x[i]) = sum(j in 1..length(y))(y[j] = x[i]))
disjoint_values(x, y) := forall(i in 1..length(x), j in 1..length(y))(x[i] != y[j])
sum_squares(x) := sum(i in 1..length(x))(x[i] * x[i])
spread(x) := max(x) - min(x)
changes(x) := sum(i in 2..length(x))(x[i-1] != x[i])
peaks(x) := sum(i in 3..length(x))(x[i-2] < x[i-1] & x[i-1] > x[i])
inversions(x) := sum(i in 1..length(x), j in i+1..length(x))(x[i] > x[j])
most_repeats(x) := max([sum(j in i..length(x))(x[j] = x[i]) | i in 1..length(x)])
longest_run(x) := max([sum(j in i..length(x))(forall(k in i+1..j)(x[k] = x[i])) | i in 1..length(x)])
scalar_product(x, y) := sum(i in 1..length(x))(x[i] * y[i])
hamming(x, y) := sum(i in 1..length(x))(x[i] != y[i])
`

var globals = sync.OnceValue(func() map[string]Global {
	byName := map[string]Global{}
	for line := range strings.Lines(strings.TrimSpace(definitions)) {
		line, standard := strings.CutPrefix(line, "*")
		head, text, _ := strings.Cut(line, " := ")
		words := strings.FieldsFunc(head, func(r rune) bool { return !inWord(r) })
		body := MustParse(text)
		isCondition := body.Op >= Eq || slices.Contains([]string{"forall", "exists", "lex_less"}, body.Name)
		byName[words[0]] = Global{words[0], words[1:], body, isCondition, standard}
	}
	return byName
})

// LookupGlobal returns the global with the given name.
func LookupGlobal(name string) (Global, bool) {
	g, ok := globals()[name]
	return g, ok
}

func (g Global) isList(i int) bool { return g.Parameters[i] == "x" || g.Parameters[i] == "y" }
