package erm

import (
	"context"
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"errors"
	"fmt"
	"time"

	"folearn/erm/learn"
	"folearn/erm/shard"
	"folearn/internal/lists"
)

// Plan is a call of [Fit] whose input has been resolved. It falls into parts
// that do not depend on each other: part 0 learns from all examples, and part i
// from all but those of fold i. See [Options.Delegate].
type Plan struct {
	task  task
	train labelled
	test  labelled // of Options.Test, if they are elements of the task's structure
	folds []fold
}

// Parts returns the number of parts.
func (p *Plan) Parts() int { return 1 + len(p.folds) }

// Fingerprint is equal for plans on the same structure, examples, folds and formulas.
func (p *Plan) Fingerprint() (string, error) {
	hash := sha256.New()
	fmt.Fprintf(hash, "%q %v %v %v\n", p.task.labels, p.folds, p.task.Template, p.task.base.Definitions)
	err := errors.Join(
		binary.Write(hash, binary.LittleEndian, p.train.dates),
		binary.Write(hash, binary.LittleEndian, p.train.elements),
		binary.Write(hash, binary.LittleEndian, p.train.classes),
		binary.Write(hash, binary.LittleEndian, p.train.quantities),
		p.task.structure.Fingerprint(hash))
	return hex.EncodeToString(hash.Sum(nil)), err
}

// Learn does one part, with run in charge of the searches for parameters. If ctx
// is cancelled or a search is cut short, it returns the best answer so far. It is safe
// for concurrent use.
func (p *Plan) Learn(ctx context.Context, part int, run shard.Runner) (*Answer, error) {
	if part < 0 || part >= p.Parts() {
		return nil, fmt.Errorf("there is no part %d", part)
	}
	t, err := p.round(part)
	if err != nil {
		return nil, err
	}
	answer := new(Answer)
	t.deadline, t.fitsLeft, t.Progress = time.Time{}, new(int), nil
	t.CheckFormula = nil // the caller of Fit checks the answers that it is given
	if part == 0 {
		t.structure = t.structure.Tracked()
	}
	t.ruleLearner = func(ctx context.Context, problem *learn.Problem) (*learn.Hypothesis, error) {
		h, err := t.learnWith(ctx, problem, func(ctx context.Context, s *shard.Search) shard.Outcome {
			answer.Searches = append(answer.Searches, run(ctx, s))
			return answer.Searches[len(answer.Searches)-1]
		})
		if err == nil {
			answer.Rules = append(answer.Rules, writeRule(h))
		}
		return h, err
	}
	model, _, err := t.learnModel(ctx, t.train, "")
	if err == nil {
		answer.Card, answer.Order = model.Card, lists.Map(model.Rules, func(r Rule) string { return r.Label })
	}
	if err == nil && part == 0 { // checking the model reads elements too
		_, err = model.apply(context.WithoutCancel(ctx), t.structure, t.train, t.labels)
		answer.ElementsRead = t.structure.ElementsRead()
	}
	return answer, errors.Join(err, t.structure.Err())
}

// round returns the fit of one part, with the examples that it holds out.
func (p *Plan) round(part int) (round, error) {
	if part == 0 {
		return p.task.holdOut(p.train, p.test)
	}
	train, test := p.folds[part-1].split(p.train)
	return p.task.holdOut(train, test)
}

// replay makes t take its hypotheses from an answer, unless that is nil. Any that the answer lacks
// are learned anew, from the outcomes of its searches.
func (t *task) replay(a *Answer) {
	if a == nil {
		return
	}
	t.given = a
	rules, searches := a.Rules, a.Searches
	t.ruleLearner = func(ctx context.Context, p *learn.Problem) (*learn.Hypothesis, error) {
		if len(rules) > 0 {
			next := rules[0]
			rules = rules[1:]
			return next.hypothesis()
		}
		return t.learnWith(ctx, p, func(context.Context, *shard.Search) (next shard.Outcome) {
			if len(searches) > 0 {
				next, searches = searches[0], searches[1:]
			}
			return next
		})
	}
}

// learnWith is learnRule with a runner. A search that is cut short ends the learner too.
func (t *task) learnWith(ctx context.Context, p *learn.Problem, run shard.Runner) (*learn.Hypothesis, error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	problem := *p
	problem.Runner = func(ctx context.Context, s *shard.Search) shard.Outcome {
		outcome := run(ctx, s)
		if !outcome.Complete {
			cancel()
		}
		return outcome
	}
	return t.learnRule(ctx, &problem)
}
