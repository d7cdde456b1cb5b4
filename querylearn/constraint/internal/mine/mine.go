// Package mine finds the rules that solutions share, as ModelSeeker and Claudien do.
//
// It writes candidates as text: global constraints on the rows, columns, blocks and diagonals of each
// shape that the values could have, and quantified clauses. Those that hold in the solutions are then
// tried from the simplest on. One is kept if solutions of the rules kept so far seldom obey it, too
// seldom for chance. That drops implied rules and variants along with coincidences, and a last pass
// drops the rules that later, more specific ones have made needless. Non-solutions that are still accepted
// are described by the default search, as in Lallouet's method.
package mine

import (
	"cmp"
	"context"
	"slices"

	"folearn/internal/lists"
	"folearn/querylearn/constraint/internal/acquire"
	"folearn/querylearn/constraint/internal/expr"
	"folearn/querylearn/constraint/internal/shape"
)

// Instance is the examples of one size and with the same data. All instances have the same arrays, in
// the same order, and data of the same names and shapes.
type Instance struct {
	Layout       *shape.Layout
	Ranges       []expr.Range // nil if they are to be taken from the solutions
	Given        expr.Data
	Solutions    [][]int
	NonSolutions [][]int
}

// Options adjusts [Mine].
type Options struct {
	NoGlobals, NoRules, NoSearch bool
	Soft                         bool // some examples may be wrong
	Exact                        bool // none is, even if all but a few obey a common rule
}

// Result is a model at the size of the last instance that has a solution.
type Result struct {
	Definitions []string
	Given       []string // the heads of the tables and relations that it uses: "weight[1..n]", "edge(1..n,1..n)"
	Arrays      []string
	Rules       []string
	Weights     []float64 // of the rules, if Soft
	Perhaps     []string  // they hold and are not implied, but could be chance
	Soft        bool      // the rules have weights
}

// instance is an Instance with what mining needs of it.
type instance struct {
	Instance
	symbolic *expr.Env    // its names stand for variables
	concrete *expr.Env    // its names stand for the cells, so grounding a rule evaluates it
	cells    []*expr.Expr // a constant for each variable, which load sets
}

func (in *instance) load(values []int) *expr.Env {
	for v, value := range values {
		in.cells[v].Value = value
	}
	return in.concrete
}

// candidate is a rule that holds in the solutions, or in nearly all.
type candidate struct {
	text      string
	bits      float64        // the length of its description
	common    bool           // it occurs in so many models that it is kept unless other rules imply it
	tentative bool           // one solution may obey it by the way it was constructed
	broken    []int          // how many solutions of each instance break it
	groups    [][]*expr.Expr // by instance; see miner.groups
	score     float64        // evidence beyond its cost, when it was last weighed
	chance    float64        // that a solution of the other rules breaks it
}

type miner struct {
	ctx        context.Context
	options    Options
	instances  []*instance // those with a solution
	all        []*instance // those, and then the others
	err        error
	sizes      *sizes
	tolerance  float64 // the share of the solutions that may break a candidate
	candidates []*candidate
	onlyCommon bool
	solutions  int
	seen       map[string]bool // the rules that have been proposed
}

// Mine returns the model that the examples support. The instances that have a solution come first.
func Mine(ctx context.Context, instances []Instance, o Options) (*Result, error) {
	if !o.Soft && !o.Exact {
		o.Soft = looksNoisy(ctx, instances)
	}
	m, err := newMiner(ctx, instances, o)
	if err != nil {
		return nil, err
	}
	clean := m
	if o.Soft {
		// The rules that nearly hold show which solutions are wrong. The rest are mined exactly.
		m.tolerance = acquire.Tolerance
		if clean, err = newMiner(ctx, m.without(m.run()), o); err != nil {
			return nil, err
		}
	}
	rules := clean.run()
	if err := cmp.Or(ctx.Err(), clean.err); err != nil {
		return nil, err
	}
	result := &Result{Arrays: clean.sizes.declarations, Perhaps: clean.nearMisses(rules), Soft: o.Soft}
	for _, c := range rules {
		result.Rules = append(result.Rules, tidy(c.text))
		if o.Soft {
			result.Weights = append(result.Weights, m.weight(c))
		}
	}
	texts := slices.Concat(result.Perhaps, result.Rules)
	result.Given = clean.sizes.givenHeads(texts)
	result.Definitions = clean.sizes.definitions(slices.Concat(result.Arrays, texts, result.Given))
	return result, ctx.Err()
}

// looksNoisy reports whether a common rule holds far too often for chance, but not always.
func looksNoisy(ctx context.Context, instances []Instance) bool {
	const tolerance = acquire.Tolerance / 2
	m, err := newMiner(ctx, instances, Options{Soft: true})
	if err != nil || tolerance*float64(m.solutions) < 1 {
		return false
	}
	m.tolerance, m.onlyCommon = tolerance, true
	m.proposeGlobals()
	broken := func(c *candidate) bool { return slices.Max(c.broken) > 0 }
	return slices.ContainsFunc(m.candidates, broken) && slices.ContainsFunc(m.choose(), broken)
}

func newMiner(ctx context.Context, instances []Instance, o Options) (*miner, error) {
	m := &miner{ctx: ctx, options: o, seen: map[string]bool{}}
	for _, given := range instances {
		in := &instance{Instance: given, cells: make([]*expr.Expr, len(given.Layout.Names))}
		in.symbolic = in.Layout.Env(nil, expr.Variable)
		in.concrete = in.Layout.Env(nil, func(v int) *expr.Expr {
			in.cells[v] = &expr.Expr{Op: expr.Const}
			return in.cells[v]
		})
		in.symbolic.Give(in.Given)
		in.concrete.Give(in.Given)
		m.all, m.solutions = append(m.all, in), m.solutions+len(in.Solutions)
		if len(in.Solutions) > 0 {
			m.instances = m.all
		}
	}
	var err error
	m.sizes, err = newSizes(m.all, len(m.instances))
	return m, err
}

func (m *miner) run() []*candidate {
	if !m.options.NoGlobals {
		m.proposeGlobals()
	}
	if !m.options.NoRules && m.tolerance == 0 {
		m.proposeClauses()
	}
	return m.choose()
}

// without returns the instances without the solutions that break one of the rules.
func (m *miner) without(rules []*candidate) []Instance {
	var clean []Instance
	for i, in := range m.all {
		rest := in.Instance
		rest.Solutions = lists.Filter(in.Solutions, func(values []int) bool { return m.accepts(rules, i, values) })
		if len(rest.Solutions) == 0 {
			rest.Solutions = in.Solutions
		}
		clean = append(clean, rest)
	}
	return clean
}

func (m *miner) accepts(rules []*candidate, i int, values []int) bool {
	return !slices.ContainsFunc(rules, func(c *candidate) bool { return !m.holds(c, i, values) })
}

func (m *miner) holds(c *candidate, i int, values []int) bool {
	return !slices.ContainsFunc(m.groups(c, i), func(group *expr.Expr) bool { return !group.Holds(values) })
}

// groups returns a rule in one instance, as one condition for each pass of its outermost loop.
func (m *miner) groups(c *candidate, i int) []*expr.Expr {
	if c.groups == nil {
		c.groups = make([][]*expr.Expr, len(m.all))
	}
	if c.groups[i] == nil {
		list, err := m.all[i].symbolic.Ground(expr.Passes(expr.MustParse(c.text)))
		c.groups[i] = append([]*expr.Expr{}, list.Args...)
		if err != nil || list.MayOverflow(m.all[i].Ranges) {
			c.groups[i] = []*expr.Expr{expr.Int(0)}
		}
	}
	return c.groups[i]
}

// newCandidate returns nil if the rule has been proposed or is not wanted.
func (m *miner) newCandidate(text string, bits float64, common bool) *candidate {
	const plainBits = 8 // one solution alone proves no longer rule
	isUnwanted := m.onlyCommon && !common
	if isUnwanted || m.seen[text] || m.ctx.Err() != nil {
		return nil
	}
	m.seen[text] = true
	tentative := m.solutions == 1 && bits > plainBits
	return &candidate{text: text, bits: bits, common: common, tentative: tentative, broken: make([]int, len(m.instances))}
}

// propose keeps a rule if it holds in the solutions.
func (m *miner) propose(text string, bits float64, common bool) {
	if c := m.newCandidate(text, bits, common); c != nil && m.obeyed(c) {
		c.groups, m.candidates = nil, append(m.candidates, c)
	}
}

// obeyed counts the solutions that break a rule, and reports whether they are few enough.
// Most rules fail on the first one, which is tested without unrolling more than it takes.
func (m *miner) obeyed(c *candidate) bool {
	allowed, failures := int(m.tolerance*float64(m.solutions)), 0
	tree, first := expr.MustParse(c.text), m.instances[0]
	for tried, values := range first.Solutions {
		result, err := first.load(values).Condition(tree)
		if err == nil && result.Value != 0 {
			break
		} else if err != nil || tried >= allowed || m.ctx.Err() != nil {
			return false
		}
	}
	for i, in := range m.instances {
		for _, values := range in.Solutions {
			if m.holds(c, i, values) {
				continue
			}
			c.broken[i]++
			failures++
			if failures > allowed {
				return false
			}
		}
	}
	return true
}

// tidy spaces and brackets a rule as the printer does.
func tidy(text string) string { return expr.MustParse(text).String() }
