// Package acquire learns a constraint network from a language of candidates: passively, as Conacq
// does, and by asking questions, as active Conacq and QuAcq do.
//
// All share one version space. A "yes" refutes each candidate that the assignment violates.
// A "no" leaves a clause: one of the violated candidates is in the target. An assignment is
// informative if it violates a living candidate but not all of any clause. When none is,
// every network that fits the answers is equivalent to the living candidates.
package acquire

import (
	"fmt"
	"iter"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"

	"folearn/internal/bitset"
	"folearn/querylearn/constraint/internal/expr"
	"folearn/querylearn/constraint/internal/shape"
)

// Unset is the value of a variable that an assignment leaves out.
const Unset = math.MinInt

const (
	maxArity      = 4
	maxForms      = 256
	maxScopes     = 1_000_000
	maxCandidates = 5_000_000
)

// Candidate numbers a constraint of the bias.
type Candidate int32

// mask is a set of the forms of one scope.
type mask [maxForms / 64]uint64

func only(i int) (m mask) {
	m[i/64] = 1 << (i % 64)
	return m
}

func (m mask) and(n mask) mask    { return mask{m[0] & n[0], m[1] & n[1], m[2] & n[2], m[3] & n[3]} }
func (m mask) or(n mask) mask     { return mask{m[0] | n[0], m[1] | n[1], m[2] | n[2], m[3] | n[3]} }
func (m mask) minus(n mask) mask  { return mask{m[0] &^ n[0], m[1] &^ n[1], m[2] &^ n[2], m[3] &^ n[3]} }
func (m mask) empty() bool        { return m[0]|m[1]|m[2]|m[3] == 0 }
func (m mask) has(i int) bool     { return m[i/64]>>(i%64)&1 == 1 }
func (m mask) within(n mask) bool { return m.minus(n).empty() }

func (m mask) all() iter.Seq[int] { return bitset.Set(m[:]).All }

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

// scope is a set of variables with all candidates on it, which are numbered from first.
type scope struct {
	vars  []int
	kind  *kind
	first Candidate
}

// Bias is every pattern of a language on every choice of variables, without syntactic variants.
type Bias struct {
	layout         *shape.Layout
	ranges         []expr.Range
	references     []*expr.Expr
	forms          [maxArity + 1][]*form
	formCount      int
	offsets        [maxArity + 1]int // where the scopes of each arity start
	scopes         []scope
	scopeOf        []int32
	sharingOneEdge [][]int32 // the scopes of each variable
}

// NewBias applies a language to variables, which must be numbered in their layout's Order.
func NewBias(layout *shape.Layout, ranges []expr.Range, language []string) (*Bias, error) {
	b := &Bias{layout: layout, ranges: ranges, sharingOneEdge: make([][]int32, len(ranges))}
	for _, name := range layout.Names {
		b.references = append(b.references, expr.Reference(name))
	}
	if err := b.addForms(language); err != nil {
		return nil, err
	}
	scopes, candidates := 0, 0
	for k, forms := range b.forms {
		b.offsets[k] = scopes
		if len(forms) > 0 {
			scopes += choose(min(len(ranges), 1<<15), k)
			candidates += choose(min(len(ranges), 1<<13), k) * len(forms)
		}
	}
	if scopes > maxScopes || candidates > maxCandidates {
		return nil, fmt.Errorf("the language gives more than %d sets of variables or %d candidates: "+
			"use fewer variables, or patterns with fewer letters", maxScopes, maxCandidates)
	}
	b.scopes = make([]scope, scopes)
	everyone, kinds := make([]int, len(ranges)), newKinds()
	for v := range everyone {
		everyone[v] = v
	}
	b.eachScope(everyone, func(s int, vars []int) {
		b.scopes[s] = scope{vars: slices.Clone(vars), kind: kinds.of(b, vars)}
	})
	for s := range int32(scopes) {
		b.scopes[s].first = Candidate(len(b.scopeOf))
		for range b.scopes[s].kind.forms {
			b.scopeOf = append(b.scopeOf, s)
		}
		for _, v := range b.scopes[s].vars {
			b.sharingOneEdge[v] = append(b.sharingOneEdge[v], s)
		}
	}
	return b, nil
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
	if len(letters) == 0 ||
		slices.ContainsFunc(letters, func(l string) bool { return len(l) != 1 || l < "a" || l > "d" }) {
		return fmt.Errorf("its variables must be among the letters a to d")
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
	for code := range int(math.Pow(float64(n), float64(n))) {
		placement := make([]int, n)
		for i := n - 1; i >= 0; i, code = i-1, code/n {
			placement[i] = code % n
		}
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
		return fmt.Errorf("its values may exceed 2^60")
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

func choose(n, k int) int {
	result := 1
	for i := range k {
		result = result * (n - i) / (i + 1)
	}
	return result
}

// eachScope visits the scopes within ascending variables. The slice that it passes is reused.
func (b *Bias) eachScope(vars []int, visit func(s int, vars []int)) {
	top := maxArity
	for top > 0 && len(b.forms[top]) == 0 {
		top--
	}
	var extend func(chosen, rest []int, rank int)
	extend = func(chosen, rest []int, rank int) {
		k := len(chosen) + 1
		for i, v := range rest {
			longer, rank := append(chosen, v), rank+choose(v, k)
			if len(b.forms[k]) > 0 {
				visit(b.offsets[k]+rank, longer)
			}
			if k < top {
				extend(longer, rest[i+1:], rank)
			}
		}
	}
	extend(make([]int, 0, maxArity), vars, 0)
}

func assigned(values []int) []int {
	var vars []int
	for v, value := range values {
		if value != Unset {
			vars = append(vars, v)
		}
	}
	return vars
}

func (b *Bias) blank() []int { return slices.Repeat([]int{Unset}, len(b.ranges)) }

// locate returns a candidate's scope, and the number of its form there.
func (b *Bias) locate(c Candidate) (s int32, f int) {
	s = b.scopeOf[c]
	return s, int(c - b.scopes[s].first)
}

func (s *scope) candidate(f int) Candidate { return s.first + Candidate(f) }

func (b *Bias) form(c Candidate) *form {
	s, f := b.locate(c)
	return b.scopes[s].kind.forms[f]
}

func (b *Bias) vars(c Candidate) []int { return b.scopes[b.scopeOf[c]].vars }

// Size returns the number of candidates.
func (b *Bias) Size() (n int) {
	for _, s := range b.scopes {
		for range s.kind.useful.all() {
			n++
		}
	}
	return n
}

// tree returns a candidate as a ground condition.
func (b *Bias) tree(c Candidate) *expr.Expr { return b.form(c).tree.Renumber(b.vars(c)) }

// Text returns a candidate in the words of its pattern.
func (b *Bias) Text(c Candidate) string {
	return b.form(c).spell(func(position int) *expr.Expr { return b.references[b.vars(c)[position]] })
}

func (f *form) spell(reference func(position int) *expr.Expr) string {
	return f.pattern.Replace(func(leaf *expr.Expr) *expr.Expr {
		if leaf.Op == expr.Name {
			return reference(f.positions[leaf.Name])
		}
		return leaf
	}).String()
}

// Find returns the candidate of which a ground condition is a variant.
func (b *Bias) Find(tree *expr.Expr) (Candidate, bool) {
	vars, positions := tree.Vars(), make([]int, len(b.ranges))
	if len(vars) > maxArity {
		return 0, false
	}
	s := b.offsets[len(vars)]
	for i, v := range vars {
		positions[v], s = i, s+choose(v, i+1)
	}
	key := tree.Renumber(positions).Key()
	if f := slices.IndexFunc(b.forms[len(vars)], func(f *form) bool { return f.key == key }); f >= 0 {
		return b.scopes[s].candidate(f), true
	}
	return 0, false
}
