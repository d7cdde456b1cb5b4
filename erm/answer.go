package erm

import (
	"errors"
	"time"

	"folearn/erm/learn"
	"folearn/erm/shard"
	"folearn/internal/lists"
	"folearn/logic"
)

// Answer is what one part of a [Plan] has learned. It can travel as JSON, and
// holds neither facts nor examples.
type Answer struct {
	// Rules may be set to nil where they are too long to send. Fit then writes
	// them again from the outcomes of the Searches.
	Rules    []WrittenRule   `json:"rules,omitempty"`
	Searches []shard.Outcome `json:"searches,omitempty"`
	// Order has the label of each rule.
	Order []string `json:"order,omitempty"`
	// Card is the scorecard, if the part has learned one.
	Card *Card `json:"card,omitempty"`

	ElementsRead int `json:"elements_read,omitempty"`
	// Elapsed is for the delegate to set: how long the part took.
	Elapsed time.Duration `json:"-"`
}

// WrittenRule is a [learn.Hypothesis] with its formulas as text.
type WrittenRule struct {
	Formula      string   `json:"formula"`
	Definitions  []string `json:"definitions,omitempty"`
	Alternatives []string `json:"alternatives,omitempty"`
	Simpler      string   `json:"simpler,omitempty"`
	Equivalent   string   `json:"equivalent,omitempty"`
	Notes        []string `json:"notes,omitempty"`
	Complete     bool     `json:"complete"`
	Floor        int      `json:"floor"`
	Optimal      bool     `json:"optimal"`

	Proof *learn.Proof `json:"proof,omitempty"`
}

func writeRule(h *learn.Hypothesis) WrittenRule {
	w := WrittenRule{
		Formula:      h.Formula.String(),
		Definitions:  lists.Map(h.Definitions, logic.Definition.String),
		Alternatives: lists.Map(h.Alternatives, logic.Formula.String),
		Equivalent:   h.Equivalent, Notes: h.Notes,
		Complete: h.Complete, Floor: h.Floor, Optimal: h.Optimal, Proof: h.Proof,
	}
	if h.Simpler != nil {
		w.Simpler = h.Simpler.String()
	}
	return w
}

func (w WrittenRule) hypothesis() (*learn.Hypothesis, error) {
	h := &learn.Hypothesis{
		Equivalent: w.Equivalent, Notes: w.Notes, Complete: w.Complete, Floor: w.Floor, Optimal: w.Optimal,
		Proof: w.Proof,
	}
	var errs [4]error
	h.Formula, errs[0] = logic.Parse(w.Formula)
	h.Definitions, errs[1] = parseAll(w.Definitions, logic.ParseDefinition)
	h.Alternatives, errs[2] = parseAll(w.Alternatives, logic.Parse)
	if w.Simpler != "" {
		h.Simpler, errs[3] = logic.Parse(w.Simpler)
	}
	return h, errors.Join(errs[:]...)
}

func parseAll[T any](texts []string, parse func(string) (T, error)) (all []T, err error) {
	for _, text := range texts {
		value, err := parse(text)
		if err != nil {
			return nil, err
		}
		all = append(all, value)
	}
	return all, nil
}
