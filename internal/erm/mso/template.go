package mso

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"folearn/erm/learn"
	"folearn/logic"
	"folearn/logic/eval"
	"folearn/structure"
)

import automata "folearn/internal/logic/mso"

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
			return nil, fmt.Errorf("the template has the free variable %s; "+
				"call the example x1 and the parameters y1, y2, ...", v)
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
		examples[i] = automata.Example{Element: e, Accept: falsePositive}
		if p.Sample.Positive[i] {
			examples[i] = automata.Example{Element: e, Reject: falseNegative}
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
	h := &learn.Hypothesis{Formula: logic.Substitute(template, with), Complete: err == nil, Optimal: err == nil}
	h.Floor = int(math.Ceil(cost/max(falsePositive, falseNegative) - 1e-9))
	return h, p.Structure.Err()
}
