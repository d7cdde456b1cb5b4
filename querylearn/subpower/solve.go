package subpower

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"folearn/internal/jsonfile"
)

// An Instance is a constraint satisfaction problem.
type Instance struct {
	Domain      int          `json:"domain"`
	Variables   int          `json:"variables"`
	Constraints []Constraint `json:"constraints"`
}

// ReadInstance reads an instance from a JSON file and checks it.
func ReadInstance(path string) (*Instance, error) { return jsonfile.Read(path, parseInstance) }

func parseInstance(data []byte) (*Instance, error) {
	var in Instance
	if err := jsonfile.Decode(data, &in); err != nil {
		return nil, err
	}
	if in.Constraints == nil {
		return nil, errors.New(`an instance needs "domain", "variables" and "constraints"`)
	}
	for i, c := range in.Constraints {
		if c.Scope == nil || c.Tuples == nil {
			return nil, fmt.Errorf(`constraint %d needs "scope" and "tuples"`, i+1)
		}
	}
	return &in, in.check()
}

func (in *Instance) check() error {
	if in.Domain < 1 || in.Domain > maxDomain {
		return fmt.Errorf(`"domain" is %d: it must be 1 to %d`, in.Domain, maxDomain)
	}
	if in.Variables < 1 || in.Variables > maxInstanceVariables {
		return fmt.Errorf(`"variables" is %d: it must be 1 to %d`, in.Variables, maxInstanceVariables)
	}
	for i, c := range in.Constraints {
		if err := c.check(in.Variables, in.Domain); err != nil {
			return fmt.Errorf("constraint %d: %w", i+1, err)
		}
	}
	return nil
}

// Language returns the distinct relations of the constraints, each named after
// the first that uses it.
func (in *Instance) Language() *Language {
	l := &Language{Size: in.Domain}
	seen := map[string]bool{}
	for i, c := range in.Constraints {
		tuples := distinct(slices.Clone(c.Tuples))
		if key := fmt.Sprint(len(c.Scope), " ") + string(slices.Concat(tuples...)); !seen[key] {
			seen[key] = true
			l.Relations = append(l.Relations, Relation{fmt.Sprint("constraint ", i+1), len(c.Scope), tuples})
		}
	}
	return l
}

// A Decision says whether an instance has a solution.
type Decision struct {
	// Solution is nil if there is none.
	Solution Tuple
	// Edge is the operation that made the instance tractable.
	Edge *Edge
	// All represents all solutions. It is nil if local consistency found the answer.
	All *Representation
}

// Decide finds an edge operation in source, as [FindEdge] does, and one solution.
// With a near-unanimity operation it uses local consistency, which takes far
// larger instances than [Solve].
func Decide(ctx context.Context, source Source, in *Instance, maxK int) (*Decision, error) {
	if err := in.check(); err != nil {
		return nil, err
	}
	edge, err := FindEdge(ctx, source, maxK)
	if err != nil {
		return nil, err
	}
	language := in.Language()
	if err := language.PreservedBy(ctx, edge.E); err != nil {
		return nil, err
	}
	d := &Decision{Edge: edge}
	if edge.K == 2 && maxK > 2 {
		// Only a Mal'cev operation comes before a near-unanimity operation in FindEdge's order.
		d.Edge = cmp.Or(majorityEdge(ctx, source, language), edge)
	}
	if !d.Edge.NearUnanimity() {
		if d.All, err = solve(ctx, edge, in.Variables, in.Constraints); err != nil {
			return nil, err
		}
		d.Solution, _ = d.All.Any()
	} else if n := newNetwork(in); n != nil && n.probe(ctx) {
		d.Solution = n.solution(ctx)
	}
	return d, ctx.Err()
}

// majorityEdge returns a majority operation of source that preserves the language, or nil if it finds none.
func majorityEdge(ctx context.Context, source Source, language *Language) *Edge {
	op, _, _ := source.find(ctx, NearUnanimity, 3)
	if op == nil || language.PreservedBy(ctx, *op) != nil {
		return nil
	}
	edge, _ := Finding{Kind: NearUnanimity, Operation: op}.edge()
	return edge
}

// Solve returns the representation of all solutions: by local consistency with
// a near-unanimity operation, and otherwise by Dalmau's algorithm. It fails if
// the edge operation does not preserve every constraint.
func Solve(ctx context.Context, edge *Edge, in *Instance) (*Representation, error) {
	if err := in.check(); err != nil {
		return nil, err
	}
	if err := in.Language().PreservedBy(ctx, edge.E); err != nil {
		return nil, err
	}
	if !edge.NearUnanimity() {
		return solve(ctx, edge, in.Variables, in.Constraints)
	}
	r, err := empty(edge, in.Variables)
	if err != nil {
		return nil, err
	}
	if n := newNetwork(in); n != nil && n.probe(ctx) {
		n.witness(ctx, r, make([]int, 0, r.width()), make(Tuple, 0, r.width()))
	}
	return r, ctx.Err()
}

// solve is Dalmau's algorithm.
func solve(ctx context.Context, edge *Edge, variables int, constraints []Constraint) (*Representation, error) {
	r, err := Full(edge, variables)
	if err != nil {
		return nil, err
	}
	for _, c := range constraints {
		if err := r.Next(ctx, c); err != nil {
			return nil, err
		}
	}
	return r, nil
}
