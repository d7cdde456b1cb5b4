package shape

// Families in words, and as rules with loops.

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"folearn/querylearn/constraint/internal/expr"
)

// Groups names the groups within which all pairs belong to f, such as "every row of g", and returns their size.
// If there are no such groups, the size is 0.
func (f *Family) Groups() (words string, size int) {
	if f.left != f.right {
		return "", 0
	}
	size = 1
	var kinds []linkKind
	var sizes []string
	for d, k := range f.links {
		kinds = append(kinds, k.kind)
		side, ok := map[linkKind]int{anyIndex: f.left.Ranges[d].Size(), same: 1, block: k.a}[k.kind]
		if !ok {
			return "", 0
		}
		sizes, size = append(sizes, strconv.Itoa(side)), size*side
	}
	switch {
	case slices.Max(kinds) == anyIndex:
		return f.left.Name, size
	case slices.Equal(kinds, []linkKind{same, anyIndex}):
		return "every row of " + f.left.Name, size
	case slices.Equal(kinds, []linkKind{anyIndex, same}):
		return "every column of " + f.left.Name, size
	}
	return "every " + strings.Join(sizes, "x") + " block of " + f.left.Name, size
}

// indexNames returns distinct names for the indices of the two cells of a pair.
func (f *Family) indexNames() (first, second []string) {
	if len(f.links) == 1 {
		return f.layout.Fresh("i"), f.layout.Fresh("j")
	}
	for d := range f.links {
		stem := []string{"i", "j", "k", "l"}[d%4] + strings.Repeat("_", d/4)
		first, second = append(first, stem), append(second, stem+stem)
	}
	names := f.layout.Fresh(append(first, second...)...)
	if len(slices.Compact(slices.Sorted(slices.Values(names)))) < len(names) {
		for i := range names {
			names[i] += "_" + strconv.Itoa(i)
		}
	}
	return names[:len(first)], names[len(first):]
}

func loop(name string, low, high any) string { return fmt.Sprintf("%s in %v..%v", name, low, high) }

func (a *Array) cell(index []string) string { return a.Name + "[" + strings.Join(index, ",") + "]" }

// Plus returns the text of a term with a number added.
func Plus(term string, n int) string {
	if number, err := strconv.Atoi(term); err == nil {
		return strconv.Itoa(number + n)
	}
	if n == 0 {
		return term
	}
	return fmt.Sprintf("%s%+d", term, n)
}

// Forall puts loops, if there are any, around a rule.
func Forall(loops []string, body string) string {
	if len(loops) == 0 {
		return body
	}
	return "forall(" + strings.Join(loops, ", ") + ")(" + body + ")"
}

// AllDifferent returns the rule that all pairs of f differ, if alldifferent can say it.
func (f *Family) AllDifferent() (string, bool) {
	if f.left != f.right || !f.left.Regular {
		return "", false
	}
	var outer, inner, index []string
	groups, cells := f.indexNames()
	for d, k := range f.links {
		r, i := f.left.Ranges[d], groups[d]
		switch {
		case k.kind == anyIndex:
			inner = append(inner, loop(i, r.Low, r.High))
		case k.kind == same:
			outer = append(outer, loop(i, r.Low, r.High))
		case k.kind == block:
			outer, inner = append(outer, loop(i, 0, r.Size()/k.a-1)), append(inner, loop(cells[d], r.Low, r.Low+k.a-1))
			i = fmt.Sprintf("%d*%s+%s", k.a, i, cells[d])
		case k.kind == residue:
			outer, inner = append(outer, loop(i, r.Low, r.Low+k.a-1)), append(inner, loop(cells[d], 0, r.Size()/k.a-1))
			i = fmt.Sprintf("%s+%d*%s", i, k.a, cells[d])
		case k.kind == fixed && k.a == k.b:
			i = strconv.Itoa(k.a)
		default:
			return "", false
		}
		index = append(index, i)
	}
	return Forall(outer, "alldifferent(["+f.left.cell(index)+" | "+strings.Join(inner, ", ")+"])"), true
}

// Rule returns the loops over all pairs of f around a body, which receives the earlier and the later cell.
// It fails for arrays whose cells no loop can name.
func (f *Family) Rule(body func(first, second string) string) (string, bool) {
	if !f.left.Regular || !f.right.Regular {
		return "", false
	}
	var loops, where []string
	first, second := f.indexNames()
	for d, k := range f.links {
		r, i, j := f.left.Ranges[d], first[d], second[d]
		switch k.kind {
		case same:
			loops = append(loops, loop(i, r.Low, r.High))
			second[d] = i
		case offset:
			loops = append(loops, loop(i, max(r.Low, r.Low-k.a), min(r.High, r.High-k.a)))
			second[d] = Plus(i, k.a)
		case fixed:
			first[d], second[d] = strconv.Itoa(k.a), strconv.Itoa(k.b)
		default:
			loops = append(loops, loop(i, r.Low, r.High), loop(j, r.Low, r.High))
			where = append(where, k.condition(i, j, r)...)
		}
	}
	if order := f.earlier(first, second, 0); f.left == f.right && order != "true" {
		where = append(where, order)
	}
	if len(where) > 0 {
		loops[len(loops)-1] += " where " + strings.Join(where, " & ")
	}
	return Forall(loops, body(f.left.cell(first), f.right.cell(second))), true
}

func (k link) condition(i, j string, r expr.Range) []string {
	switch k.kind {
	case block:
		return []string{fmt.Sprintf("(%s)/%d = (%s)/%d", Plus(i, -r.Low), k.a, Plus(j, -r.Low), k.a)}
	case residue:
		return []string{fmt.Sprintf("(%s-%s) %% %d = 0", j, i, k.a)}
	case near:
		return []string{fmt.Sprintf("abs(%s-%s) = 1", j, i)}
	default:
		return nil
	}
}

// earlier returns the condition that the first cell precedes the second, given equal indices before d.
func (f *Family) earlier(first, second []string, d int) string {
	if d == len(f.links) {
		return "false"
	}
	i, j := first[d], second[d]
	switch k := f.links[d]; {
	case i == j:
		return f.earlier(first, second, d+1)
	case k.kind == offset:
		return strconv.FormatBool(k.a > 0)
	case k.kind == fixed:
		return strconv.FormatBool(k.a < k.b)
	}
	switch rest := f.earlier(first, second, d+1); rest {
	case "false":
		return i + " < " + j
	case "true":
		return i + " <= " + j
	default:
		return fmt.Sprintf("(%s < %s | %[1]s = %[2]s & %s)", i, j, rest)
	}
}
