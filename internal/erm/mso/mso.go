// Package mso learns formulas of monadic second-order logic that select
// positions of a string, nodes of a tree, or whole strings.
//
// Given a template it finds the best parameters exactly, from an index. Without
// one it searches for the shortest description of the labels, as a Boolean
// combination of the contexts that an element can have.
package mso

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"

	"folearn/erm/learn"
	"folearn/internal/bitset"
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
		return nil,
			option.Errorf("an example for MSO is one position, node or string, not %d; without {Logic mso}, fit takes tuples",
				p.Sample.Arity)
	}
	if template != nil {
		return fitTemplate(ctx, p, template)
	}
	t := newTask(ctx, p, d)
	stages := t.wordStages
	if d.IsTree() {
		stages = t.treeStages
	}
	for i, next := range stages() {
		if t.search.bestLength <= next.leastBits+literalBits || t.search.isStopped() {
			break
		}
		p.Report(learn.Progress{Stage: next.name, Done: int64(i), Errors: t.search.errors(t.search.best)})
		next.offer()
		t.search.improve()
	}
	h := &learn.Hypothesis{Formula: t.search.best.formula(learn.Variables(1)[0]), Complete: ctx.Err() == nil}
	h.Equivalent = t.equivalent(ctx, h.Formula)
	return h, p.Structure.Err()
}

// maxSearched is the most examples that the search for a formula looks at.
const maxSearched = 8192

// task is the state of one search.
type task struct {
	structure *structure.Structure
	document  *document.Document
	view      *learn.View
	seed      uint64
	elements  []int          // of the examples, the positive ones first
	mixed     map[int64]bool // of a tree: the texts that stand beside children
	pool      *pool
	search    *search
}

// stage offers a family of features. It is skipped if the whole description
// is already as short as one such feature is likely to be.
type stage struct {
	name      string
	leastBits float64
	offer     func()
}

func newTask(ctx context.Context, p *learn.Problem, d *document.Document) *task {
	t := &task{structure: p.Structure, document: d, view: p.View, seed: p.Seed}
	chosen := rand.New(rand.NewPCG(p.Seed, 0)).Perm(p.Sample.Len())
	chosen = chosen[:min(len(chosen), maxSearched)]
	slices.SortFunc(chosen, func(a, b int) int {
		if p.Sample.Positive[a] != p.Sample.Positive[b] {
			return bit(p.Sample.Positive[b]) - bit(p.Sample.Positive[a])
		}
		return int(p.Sample.Elements[a]) - int(p.Sample.Elements[b])
	})
	positive := bitset.New(len(chosen))
	for i, example := range chosen {
		if t.elements = append(t.elements, int(p.Sample.Elements[example])); p.Sample.Positive[example] {
			positive.Add(i)
		}
	}
	falsePositive, falseNegative := p.Cost.Weights()
	t.pool = newPool(len(chosen), positive, p.Rank)
	t.search = newSearch(ctx, t.pool, falsePositive, falseNegative, p.Params)
	return t
}

// maxEquivalent is the length from which an expression is no help in reading a formula.
const maxEquivalent = 120

// equivalent returns the XPath, JSONPath or regular expression for f, if it is shorter.
func (t *task) equivalent(ctx context.Context, f logic.Formula) string {
	text, limit := "", min(len(f.String()), maxEquivalent)
	switch t.document.Kind() {
	case document.XML:
		text = t.search.best.xpath()
	case document.JSON:
		if path := t.search.best.xpath(); path != "" && !strings.Contains(path, "[") {
			text = "$" + strings.ReplaceAll(path, "/", ".")
		}
	case document.String, document.Strings:
		isWhole := t.document.Strings() > 0 && !slices.ContainsFunc(t.elements, func(e int) bool {
			head, _ := t.document.Span(structure.Element(e))
			return e != head
		})
		text = automata.Regexp(ctx, t.structure, f, learn.Variables(1)[0], isWhole, eval.Labeller(t.structure), limit)
	}
	if len(text) >= limit {
		return ""
	}
	return text
}

// variables returns those of a template: x1 or x, then its parameters in the order of their numbers.
func variables(template logic.Formula) ([]logic.Var, error) {
	vars := learn.Variables(1)
	free := logic.FreeVars(template)
	if !slices.Contains(free, vars[0]) && slices.Contains(free, "x") {
		vars[0] = "x"
	}
	for _, v := range free {
		number, isParameter := strings.CutPrefix(string(v), "y")
		if _, err := strconv.Atoi(number); isParameter && (err == nil || number == "") {
			vars = append(vars, v)
		} else if v != vars[0] {
			//nolint:staticcheck // the dots are part of the list
			return nil, fmt.Errorf("the template has the free variable %s; call the example x1 and the parameters y1, y2, ...",
				v)
		}
	}
	slices.Sort(vars[1:])
	return vars, nil
}

// Index returns s with the index of a template, built in linear time. Saved
// with s, it lets [Learn] fit that template without reading the document.
func Index(ctx context.Context, s *structure.Structure, template logic.Formula) (*structure.Structure, error) {
	vars, err := variables(template)
	if err != nil {
		return nil, err
	}
	return automata.AddIndex(ctx, s, template, vars, eval.Labeller(s))
}

func fitTemplate(ctx context.Context, p *learn.Problem, template logic.Formula) (*learn.Hypothesis, error) {
	vars, err := variables(template)
	if err != nil {
		return nil, err
	}
	falsePositive, falseNegative := p.Cost.Weights()
	examples := make([]automata.Example, p.Sample.Len())
	for i, e := range p.Sample.Elements {
		if examples[i].Element = e; p.Sample.Positive[i] {
			examples[i].Reject = falseNegative
		} else {
			examples[i].Accept = falsePositive
		}
	}
	p.Report(learn.Progress{Stage: "indexing", Errors: -1})
	best, cost := make([]structure.Element, len(vars)-1), 0.0
	indexed, err := automata.OpenTemplate(ctx, p.Structure, template, vars, eval.Labeller(p.Structure))
	if err == nil {
		var found []structure.Element
		found, cost, err = indexed.Best(ctx, examples)
		copy(best, found)
	}
	if err != nil && !errors.Is(err, ctx.Err()) {
		return nil, err
	}
	with := map[logic.Var]logic.Term{vars[0]: learn.Variables(1)[0]}
	for i, e := range best {
		with[vars[i+1]] = logic.Text(p.Structure.Name(e))
	}
	return &learn.Hypothesis{Formula: logic.Substitute(template, with), Complete: err == nil, Optimal: err == nil,
		Floor: int(math.Ceil(cost/max(falsePositive, falseNegative) - 1e-9))}, p.Structure.Err()
}
