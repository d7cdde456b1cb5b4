package acquire

// From the patterns of a language to its forms.

import (
	"errors"
	"fmt"
	"iter"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"

	"gonum.org/v1/gonum/stat/combin"

	"folearn/internal/bitset"
	"folearn/querylearn/constraint/internal/expr"
)

// form is a pattern whose letters are tied to the positions of a scope.
type form struct {
	id        int
	pattern   *expr.Expr
	positions map[string]int
	tree      *expr.Expr // over the positions
	key       string
	tightness float64 // the share of tuples that violate it
	differs   bool    // it is a != b
}

// addForms tries each pattern as written first, so that x > y is preferred to y < x.
func (b *Bias) addForms(language []string) error {
	for _, asWritten := range []bool{true, false} {
		for _, text := range language {
			if err := b.addPattern(text, asWritten); err != nil {
				return fmt.Errorf("pattern %.80q: %w", text, err)
			}
		}
	}
	return nil
}

func (b *Bias) addPattern(text string, asWritten bool) error {
	pattern, err := expr.Parse(text)
	if err != nil {
		return err
	}
	var letters []string
	pattern.Walk(func(e *expr.Expr) {
		if e.Op == expr.Name || e.Op == expr.Comprehension {
			letters = append(letters, e.Text)
		}
	})
	letters = slices.Compact(slices.Sorted(slices.Values(letters)))
	isOther := func(l string) bool { return len(l) != 1 || l < "a" || l > "d" }
	if len(letters) == 0 || slices.ContainsFunc(letters, isOther) {
		return errors.New("its variables must be among the letters a to d")
	}
	for _, placement := range placements(len(letters)) {
		if err := b.addForm(pattern, letters, placement); err != nil || asWritten {
			return err
		}
	}
	return nil
}

// placements lists the ways to put n letters on the positions of a scope, the identity first.
// Of three or four letters, two may share a variable, as in abs(x - y) != abs(y - z).
func placements(n int) [][]int {
	var distinct, shared [][]int
	for _, placement := range combin.Cartesian(slices.Repeat([]int{n}, n)) {
		if used := slices.Compact(slices.Sorted(slices.Values(placement))); len(used) == n {
			distinct = append(distinct, placement)
		} else if n > 2 && len(used) == n-1 && slices.Max(used) == n-2 {
			shared = append(shared, placement)
		}
	}
	return append(distinct, shared...)
}

func (b *Bias) addForm(pattern *expr.Expr, letters []string, placement []int) (err error) {
	f := &form{id: b.formCount, pattern: pattern, positions: map[string]int{}}
	env, arity := &expr.Env{Names: map[string]*expr.Expr{}}, slices.Max(placement)+1
	for i, letter := range letters {
		f.positions[letter], env.Names[letter] = placement[i], expr.Variable(placement[i])
	}
	if f.tree, err = env.Condition(pattern); err != nil {
		return err
	}
	hull := b.ranges[0]
	for _, r := range b.ranges {
		hull = hull.Join(r)
	}
	if f.tree.MayOverflow(slices.Repeat([]expr.Range{hull}, arity)) {
		return errors.New("its values may exceed 2^60")
	}
	f.key = f.tree.Key()
	f.differs = f.key == expr.New(expr.Ne, expr.Variable(0), expr.Variable(1)).Key()
	for position := range arity {
		if arity < len(letters) && !strings.Contains(f.key, "v"+strconv.Itoa(position)) {
			return nil // the shared variable cancels out
		}
	}
	if slices.ContainsFunc(b.forms[arity], func(g *form) bool { return g.key == f.key }) {
		return nil
	}
	if len(b.forms[arity]) == maxForms {
		return fmt.Errorf("the language has more than %d distinct constraints on %d variables", maxForms, arity)
	}
	f.tightness = b.tightness(f.tree)
	b.forms[arity], b.formCount = append(b.forms[arity], f), b.formCount+1
	return nil
}

// tightness estimates the share of tuples that violate a tree.
func (b *Bias) tightness(tree *expr.Expr) float64 {
	const samples = 2000
	random, violations := rand.New(rand.NewPCG(1, 1)), 0.5
	tuple := make([]int, maxArity)
	for range samples {
		for i := range tuple {
			r := b.ranges[random.IntN(len(b.ranges))]
			tuple[i] = r.Low + random.IntN(r.Size())
		}
		if !tree.Holds(tuple) {
			violations++
		}
	}
	return violations / (samples + 1)
}

func (f *form) spell(reference func(position int) *expr.Expr) string {
	return f.pattern.Replace(func(leaf *expr.Expr) *expr.Expr {
		if leaf.Op == expr.Name {
			return reference(f.positions[leaf.Name])
		}
		return leaf
	}).String()
}

// mask is a set of the forms of one scope.
type mask [maxForms / 64]uint64

func only(i int) (m mask) {
	m.add(i)
	return m
}

func (m *mask) add(i int)    { m[i/64] |= 1 << (i % 64) }
func (m *mask) remove(i int) { m[i/64] &^= 1 << (i % 64) }

func (m mask) and(n mask) mask    { return mask{m[0] & n[0], m[1] & n[1], m[2] & n[2], m[3] & n[3]} }
func (m mask) minus(n mask) mask  { return mask{m[0] &^ n[0], m[1] &^ n[1], m[2] &^ n[2], m[3] &^ n[3]} }
func (m mask) empty() bool        { return m[0]|m[1]|m[2]|m[3] == 0 }
func (m mask) has(i int) bool     { return m[i/64]>>(i%64)&1 == 1 }
func (m mask) within(n mask) bool { return m.minus(n).empty() }

func (m mask) all() iter.Seq[int] { return bitset.Set(m[:]).All }
