package subpower

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
)

// An Instance is a constraint satisfaction problem.
type Instance struct {
	Domain      int          `json:"domain"`
	Variables   int          `json:"variables"`
	Constraints []Constraint `json:"constraints"`
}

// ParseInstance reads an instance from JSON and checks it.
func ParseInstance(data []byte) (*Instance, error) {
	var in Instance
	if err := json.Unmarshal(data, &in); err != nil {
		return nil, jsonError(data, err)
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

func jsonError(data []byte, err error) error {
	line := func(offset int64) int { return 1 + bytes.Count(data[:min(int(offset), len(data))], []byte("\n")) }
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		return fmt.Errorf("line %d: %w", line(syntax.Offset), err)
	}
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return fmt.Errorf("line %d: %s does not belong in %q", line(wrong.Offset), wrong.Value, wrong.Field)
	}
	return err
}

func (in *Instance) check() error {
	if in.Domain < 1 || in.Domain > MaxDomain {
		return fmt.Errorf(`"domain" is %d: it must be 1 to %d`, in.Domain, MaxDomain)
	}
	if in.Variables < 1 || in.Variables > MaxVariables {
		return fmt.Errorf(`"variables" is %d: it must be 1 to %d`, in.Variables, MaxVariables)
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
		tuples := slices.CompactFunc(slices.SortedFunc(slices.Values(c.Tuples), slices.Compare), slices.Equal)
		if key := fmt.Sprint(len(c.Scope), " ") + string(slices.Concat(tuples...)); !seen[key] {
			seen[key] = true
			l.Relations = append(l.Relations, Relation{fmt.Sprint("constraint ", i+1), len(c.Scope), tuples})
		}
	}
	return l
}

// Solve returns the representation of all solutions, by Dalmau's algorithm. It
// fails if the edge operation does not preserve every constraint.
func Solve(ctx context.Context, edge *Edge, in *Instance) (*Representation, error) {
	if err := in.check(); err != nil {
		return nil, err
	}
	if err := in.Language().PreservedBy(ctx, edge.E); err != nil {
		return nil, err
	}
	return solve(ctx, edge, in.Variables, in.Constraints)
}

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
