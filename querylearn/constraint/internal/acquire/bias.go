// Package acquire learns a constraint network from a language of candidates: passively, as Conacq
// does, and by asking questions, as active Conacq and QuAcq do.
//
// All share one version space. A "yes" refutes each candidate that the assignment violates.
// A "no" leaves a clause: one of the violated candidates is in the target. An assignment is
// informative if it violates a living candidate but not all of any clause. When none is,
// every network that fits the answers is equivalent to the living candidates.
//
// The bias is the set of all candidates, and the target is the network to be learned. A scope is a set of
// up to four variables, and a form is a pattern with its letters in some order. A candidate is one form on one
// scope. It is alive until a "yes" refutes it. Its hazard is -log of the chance that it is not in the target,
// so the hazards of the candidates that a question violates add up to -log of the chance of a "yes".
package acquire

import (
	"fmt"
	"math"
	"slices"

	"folearn/internal/lists"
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

// scope is a set of variables with all candidates on it, which are numbered from first.
type scope struct {
	vars  []int
	kind  *kind
	first Candidate
}

// Bias is every pattern of a language on every choice of variables, without syntactic variants.
type Bias struct {
	layout     *shape.Layout
	ranges     []expr.Range
	references []*expr.Expr          // how each variable is written
	forms      [maxArity + 1][]*form // by arity
	formCount  int
	offsets    [maxArity + 1]int // where the scopes of each arity start
	scopes     []scope
	scopeOf    []int32   // by candidate
	scopesOf   [][]int32 // by variable
}

// NewBias applies a language to variables, which must be numbered in their layout's Order.
func NewBias(layout *shape.Layout, ranges []expr.Range, language []string) (*Bias, error) {
	b := &Bias{layout: layout, ranges: ranges, scopesOf: make([][]int32, len(ranges))}
	b.references = lists.Map(layout.Names, expr.Reference)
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
	kinds := &kinds{byRanges: map[[maxArity + 1]expr.Range]*kind{}, budget: tableBudget}
	b.eachScope(expr.Range{High: len(ranges) - 1}.Values(), func(s int, vars []int) {
		b.scopes[s] = scope{vars: slices.Clone(vars), kind: kinds.of(b, vars)}
	})
	for s := range int32(scopes) {
		b.scopes[s].first = Candidate(len(b.scopeOf))
		for range b.scopes[s].kind.forms {
			b.scopeOf = append(b.scopeOf, s)
		}
		for _, v := range b.scopes[s].vars {
			b.scopesOf[v] = append(b.scopesOf[v], s)
		}
	}
	return b, nil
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
func (b *Bias) Size() int { return len(b.list(b.useful())) }

// useful returns for each scope the forms that count as candidates.
func (b *Bias) useful() []mask {
	return lists.Map(b.scopes, func(s scope) mask { return s.kind.useful })
}

// tree returns a candidate as a ground condition.
func (b *Bias) tree(c Candidate) *expr.Expr { return b.form(c).tree.Renumber(b.vars(c)) }

// Text returns a candidate in the words of its pattern.
func (b *Bias) Text(c Candidate) string {
	return b.form(c).spell(func(position int) *expr.Expr { return b.references[b.vars(c)[position]] })
}

// Find returns the candidate that a ground condition is a variant of, or that stands in for that variant.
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
	f := slices.IndexFunc(b.forms[len(vars)], func(f *form) bool { return f.key == key })
	if f < 0 {
		return 0, false
	}
	k := b.scopes[s].kind
	if earlier, ok := k.sameAs[f]; ok {
		f = earlier
	}
	return b.scopes[s].candidate(f), k.useful.has(f)
}
