package constraint

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"time"

	"folearn/querylearn/constraint/internal/acquire"
)

// VersionSpace is what examples say of each candidate constraint.
type VersionSpace struct {
	// Model is the most specific one that fits: it accepts only what every fitting model accepts.
	*Model
	Certain  []string `json:"certain"`   // every fitting model implies these
	Possible []string `json:"possible"`  // some fitting model does not
	RuledOut []string `json:"ruled_out"` // a solution breaks these
	// Converged says that all fitting models have the same solutions.
	Converged bool `json:"converged"`
	// Undecided counts the possible constraints that could not be tested in time, and may be certain.
	Undecided int `json:"undecided,omitempty"`
	// Doubt is an assignment on which fitting models disagree: a good one to label next.
	Doubt Assignment `json:"doubt,omitempty"`
}

// Learn computes the version space of the examples, which may be partial. If no model fits, the error is a
// [*ClashError]. Proving a constraint certain is co-NP-complete, so that work ends after the timeout.
// Zero means ten seconds.
func Learn(ctx context.Context, p *Problem, examples []*Examples, timeout time.Duration) (*VersionSpace, error) {
	ev, err := gather(p, examples)
	if err != nil {
		return nil, err
	}
	timeout = cmp.Or(timeout, 10*time.Second)
	v, err := acquire.Conacq(ctx, ev.bias, ev.answers, timeout)
	if err != nil {
		return nil, ev.explain(err)
	}
	m := ev.model(v.Network, slices.Concat(v.Certain, v.Possible))
	if err := m.dropImplied(ctx, timeout/5); err != nil {
		return nil, err
	}
	return &VersionSpace{
		Model:   m,
		Certain: ev.texts(v.Certain), Possible: ev.texts(v.Possible), RuledOut: ev.texts(v.RuledOut),
		Converged: len(v.Possible) == 0, Undecided: v.Undecided, Doubt: ev.vars.Assignment(v.Doubt),
	}, nil
}

// SoftModel is a model of weighted rules, with the examples that it takes to be wrong.
type SoftModel struct {
	*Model
	Misfits  []string `json:"misfits"`
	Rejected int      `json:"solutions_rejected"` // how many of them are labelled as solutions
}

// LearnSoft learns weighted constraints from solutions of which up to a fifth are wrong. A weight is
// the logarithm of how many times less often solutions break the constraint than random values do.
func LearnSoft(ctx context.Context, p *Problem, examples []*Examples) (*SoftModel, error) {
	ev, err := gather(p, examples)
	if err != nil {
		return nil, err
	}
	weights, misfits, err := acquire.Soft(ctx, ev.bias, ev.answers)
	if err != nil {
		return nil, err
	}
	network, byWeight := slices.Sorted(maps.Keys(weights)), map[float64][]acquire.Candidate{}
	for _, c := range network {
		byWeight[weights[c]] = append(byWeight[weights[c]], c)
	}
	result := &SoftModel{
		Model: &Model{Variables: ev.vars, Rules: []string{}, Constraints: ev.texts(network)}, Misfits: []string{},
	}
	for _, weight := range slices.Backward(slices.Sorted(maps.Keys(byWeight))) {
		for _, rule := range ev.bias.Summarise(byWeight[weight], network) {
			result.Soft = append(result.Soft, SoftRule{rule, weight})
		}
	}
	for _, i := range misfits {
		result.Misfits = append(result.Misfits, ev.sources[i])
		if ev.answers[i].Yes {
			result.Rejected++
		}
	}
	return result, nil
}
