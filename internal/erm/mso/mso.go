// Package mso learns formulas of monadic second-order logic that select
// positions of a string, nodes of a tree, or whole strings.
//
// Given a template it finds the best parameters exactly, from an index. Without
// one it works out the contexts that an element can have, and the default search
// combines them into the shortest description of the labels.
package mso

import (
	"cmp"
	"context"
	"math"
	"math/rand/v2"
	"slices"
	"strings"

	"folearn/erm/learn"
	"folearn/erm/search"
	"folearn/internal/bitset"
	"folearn/internal/lists"
	automata "folearn/internal/logic/mso"
	"folearn/internal/option"
	"folearn/internal/structure/document"
	"folearn/logic"
	"folearn/logic/eval"
	"folearn/structure"
)

// Learn fits a formula to examples that are single elements of a string or tree.
// If template is not nil, the formula is that template with the best elements
// for y1, y2, and so on.
func Learn(ctx context.Context, p *learn.Problem, template logic.Formula) (*learn.Hypothesis, error) {
	d := document.Of(p.Structure)
	if d == nil {
		return nil, automata.ErrNoDocument
	}
	if p.Sample.Arity != 1 {
		return nil, option.Errorf("an example for MSO is one position, node or string, not %d; "+
			"without {Logic mso}, fit takes tuples", p.Sample.Arity)
	}
	if template != nil {
		return fitTemplate(ctx, p, template)
	}
	t := newTask(ctx, p, d)
	h, err := t.combine()
	if err != nil {
		return nil, err
	}
	return t.write(h), p.Structure.Err()
}

// briefEffort is the share of the search's work that tells whether the features so far are enough.
const briefEffort = 0.05

// combine offers the features stage by stage, and has the default search combine them. After each stage but
// the last, a brief search tells whether the labels have a description that later features are too long to beat.
func (t *task) combine() (*learn.Hypothesis, error) {
	var best *learn.Hypothesis
	stages := t.stages()
	for i, next := range stages {
		if best != nil && (t.ctx.Err() != nil || t.isOutOfReach(best, next)) {
			break
		}
		t.problem.Report(learn.Progress{Stage: next.name, Done: int64(i), Errors: -1})
		next.offer()
		t.problem.Literals = t.pool.literals()
		effort := briefEffort
		if i == len(stages)-1 {
			effort = 1
		}
		h, err := search.Learn(t.ctx, t.problem, search.WithEffort(effort))
		if err != nil {
			return nil, err
		}
		if best == nil || h.Complete || t.errors(h) < t.errors(best) {
			best = h
		}
	}
	return best, nil
}

// isOutOfReach reports whether h makes no error, and is too short for the features of a stage to beat.
func (t *task) isOutOfReach(h *learn.Hypothesis, next stage) bool {
	return t.errors(h) == 0 && h.Bits <= featureScale*next.leastBits
}

func (t *task) errors(h *learn.Hypothesis) int {
	return bitset.Of(h.Accepted).Xor(t.pool.positive).Count()
}

// write turns the search's combinations of features into formulas.
func (t *task) write(found *learn.Hypothesis) *learn.Hypothesis {
	h := &learn.Hypothesis{
		Formula: t.pool.formula(found.Formula), Alternatives: lists.Map(found.Alternatives, t.pool.formula),
		Notes: found.Notes, Complete: t.ctx.Err() == nil,
	}
	if found.Simpler != nil {
		h.Simpler = t.pool.formula(found.Simpler)
	}
	h.Equivalent = t.equivalent(found.Formula, h.Formula)
	return h
}

// maxSearched is the most examples that the search for a formula looks at.
const maxSearched = 8192

// task is the state of one search.
type task struct {
	ctx       context.Context
	problem   *learn.Problem // of the examples that the search looks at
	structure *structure.Structure
	document  *document.Document
	elements  []int          // of the examples, the positive ones first
	mixed     map[int64]bool // of a tree: the texts that stand beside children
	pool      *pool
	logs      []float64 // n log n, for each count of examples
}

// stage offers a family of features. It is skipped if a formula with no error
// is already as short as one such literal is likely to be.
type stage struct {
	name      string
	leastBits float64
	offer     func()
}

func newTask(ctx context.Context, p *learn.Problem, d *document.Document) *task {
	chosen := rand.New(rand.NewPCG(p.Seed, 0)).Perm(p.Sample.Len())
	chosen = chosen[:min(len(chosen), maxSearched)]
	slices.SortFunc(chosen, func(a, b int) int {
		byLabel := bit(p.Sample.Positive[b]) - bit(p.Sample.Positive[a])
		return cmp.Or(byLabel, cmp.Compare(p.Sample.Elements[a], p.Sample.Elements[b]))
	})
	t := &task{ctx: ctx, problem: p.Subset(chosen), structure: p.Structure, document: d}
	t.elements = lists.Map(t.problem.Sample.Elements, func(e structure.Element) int { return int(e) })
	t.pool = newPool(len(chosen), bitset.Of(t.problem.Sample.Positive), p.Rank)
	t.pool.ignored = ignoredSteps(d)
	t.logs = make([]float64, len(chosen)+1)
	for n := 1; n < len(t.logs); n++ {
		t.logs[n] = float64(n) * math.Log2(float64(n))
	}
	return t
}

// ignoredSteps returns those of succ, child and next that a document has, but its structure hides.
func ignoredSteps(d *document.Document) []string {
	steps := []string{document.Succ}
	if d.IsTree() {
		steps = []string{document.Child, document.Next}
	}
	return lists.Filter(steps, func(name string) bool { return d.Structure().Relation(name, 2) == nil })
}

func (t *task) stages() []stage {
	if t.document.IsTree() {
		return t.treeStages()
	}
	return t.wordStages()
}

// maxEquivalent is the length from which an expression is no help in reading a formula.
const maxEquivalent = 120

// equivalent returns the XPath, JSONPath or regular expression for a combination of features, if it is
// shorter than their formula f.
func (t *task) equivalent(combination, f logic.Formula) string {
	text, limit := "", min(len(f.String()), maxEquivalent)
	switch t.document.Kind() {
	case document.XML:
		text = t.pool.xpath(combination)
	case document.JSON:
		if path := t.pool.xpath(combination); path != "" && !strings.Contains(path, "[") {
			text = "$" + strings.ReplaceAll(path, "/", ".")
		}
	case document.String, document.Strings:
		isWhole := t.document.Strings() > 0 && !slices.ContainsFunc(t.elements, func(e int) bool {
			head, _ := t.document.Span(structure.Element(e))
			return e != head
		})
		text = automata.Regexp(t.ctx, t.structure, f, learn.Variables(1)[0], isWhole, eval.Labeller(t.structure), limit)
	}
	if len(text) >= limit {
		return ""
	}
	return text
}
