package subpower

import (
	"context"
	"errors"
	"fmt"
	"slices"
)

// MaxK is the largest k that a search takes.
const MaxK = 8

// An Answer says whether something exists. No is always proved.
type Answer string

// The answers. Unknown means that the search reached a limit.
const (
	Yes     Answer = "yes"
	No      Answer = "no"
	Unknown Answer = "unknown"
)

// A Finding answers whether there is an operation of one kind and size.
type Finding struct {
	Kind Kind
	// K is the arity, or the k of a k-edge operation.
	K      int
	Answer Answer
	// Operation is the one found, and Term its term if the source is an algebra.
	// Both are nil where the answer follows from another finding.
	Operation *Operation
	Term      *Term
	// Because names the finding that the answer follows from.
	Because string
}

// A Classification holds all that is known of an algebra's terms or a language's polymorphisms.
type Classification struct {
	Findings []Finding
	// Edge is the edge operation with the least k found. It is nil if there is
	// none, or if its table would be too large.
	Edge *Edge
	// FewSubpowers says whether there is a k-edge operation for any k at all.
	FewSubpowers Answer
	// Blocker, if there is one, proves that there is none.
	Blocker *Blocker
	// Tractable says whether the constraint problem is in P. No means NP-complete.
	Tractable Answer
}

// Finding returns the finding of that kind and k. Past the bound of the search it is Unknown.
func (c *Classification) Finding(kind Kind, k int) Finding {
	if i := slices.IndexFunc(c.Findings, func(f Finding) bool { return f.Kind == kind && f.K == k }); i >= 0 {
		return c.Findings[i]
	}
	return Finding{Kind: kind, K: k, Answer: Unknown}
}

// LeastK returns the least k for which a k-edge operation was found, or 0, and
// whether all smaller ones are ruled out.
func (c *Classification) LeastK() (k int, proved bool) {
	for _, f := range c.Findings {
		if f.Kind == KEdge && f.Answer == Yes {
			return f.K, f.K == 2 || c.Finding(KEdge, f.K-1).Answer == No
		}
	}
	return 0, false
}

// A Source has operations to search: an [*Algebra] or a [*Language].
type Source interface {
	// Classify looks for every kind of operation up to maxK. Once ctx is done,
	// the remaining answers are Unknown.
	Classify(ctx context.Context, maxK int) (*Classification, error)
	// find returns nil and no error if it proves that there is no such operation.
	find(ctx context.Context, kind Kind, k int) (*Operation, *Term, error)
}

// Classify implements [Source].
func (a *Algebra) Classify(ctx context.Context, maxK int) (*Classification, error) {
	if err := a.check(); err != nil {
		return nil, err
	}
	c := &Classification{Blocker: a.blocker(ctx)}
	unblocked := c.Blocker == nil && ctx.Err() == nil
	if err := c.fill(ctx, a, maxK, true); err != nil {
		return nil, err
	}
	if unblocked && a.idempotent() {
		c.FewSubpowers, c.Tractable = Yes, Yes
	}
	return c, nil
}

// Classify implements [Source]. Without an edge operation it settles
// tractability by the dichotomy theorem of Bulatov and Zhuk.
func (l *Language) Classify(ctx context.Context, maxK int) (*Classification, error) {
	c := &Classification{}
	if err := c.fill(ctx, l, maxK, true); err != nil {
		return nil, err
	}
	if maxK < 4 {
		c.dichotomy(ctx, l)
	}
	return c, nil
}

// FindEdge returns an edge operation with the least k it can find up to maxK,
// or an error that says why there is none.
func FindEdge(ctx context.Context, source Source, maxK int) (*Edge, error) {
	c := &Classification{}
	if a, ok := source.(*Algebra); ok {
		if err := a.check(); err != nil {
			return nil, err
		}
		c.Blocker = a.blocker(ctx)
	}
	switch err := c.fill(ctx, source, maxK, false); {
	case err != nil || c.Edge != nil:
		return c.Edge, err
	case c.Blocker != nil:
		return nil, fmt.Errorf("there is no edge operation for any k: %v blocks it within %v", c.Blocker.C, c.Blocker.D)
	case c.Tractable == No:
		return nil, errors.New("there is no edge operation for any k: the language is NP-complete")
	case c.Finding(KEdge, maxK).Answer == No:
		return nil, fmt.Errorf("there is no k-edge operation for k up to %d", maxK)
	}
	return nil, errors.Join(ctx.Err(), fmt.Errorf("no k-edge operation was found for k up to %d: %w", maxK, errGaveUp))
}

// fill asks the questions from the smallest up. Unless all are wanted, it stops
// at the first edge operation.
func (c *Classification) fill(ctx context.Context, source Source, maxK int, all bool) error {
	if maxK < 2 || maxK > MaxK {
		return fmt.Errorf("k is bounded by %d: the bound must be 2 to %d", maxK, MaxK)
	}
	questions := []Finding{{Kind: Malcev, K: 3}, {Kind: KEdge, K: 2}}
	for k := 3; k <= maxK; k++ {
		for _, kind := range []Kind{NearUnanimity, KEdge, GMM} {
			questions = append(questions, Finding{Kind: kind, K: k})
		}
	}
	c.FewSubpowers, c.Tractable = Unknown, Unknown
	for _, f := range questions {
		// This search is no larger than those so far, and may spare the larger ones.
		if l, ok := source.(*Language); ok && f.K == 4 && f.Kind == NearUnanimity {
			c.dichotomy(ctx, l)
		}
		if !all && (c.Edge != nil || f.Kind == GMM) {
			continue
		}
		f.Answer, f.Because = c.implied(f.Kind, f.K)
		if f.Answer == Unknown && ctx.Err() == nil {
			var err error
			f.Operation, f.Term, err = source.find(ctx, f.Kind, f.K)
			if f.Operation != nil {
				f.Answer = Yes
			} else if err == nil {
				f.Answer = No
			}
		}
		c.Findings = append(c.Findings, f)
		if c.Edge == nil && f.Operation != nil && f.Kind != GMM {
			var err error
			if c.Edge, err = f.edge(); err != nil && !all {
				return err
			}
		}
	}
	if k, _ := c.LeastK(); k > 0 {
		c.FewSubpowers, c.Tractable = Yes, Yes
	} else if c.Blocker != nil {
		c.FewSubpowers = No
	}
	return nil
}

// dichotomy settles whether a language without a known edge operation is tractable.
func (c *Classification) dichotomy(ctx context.Context, l *Language) {
	if c.Edge != nil {
		return
	}
	if has, err := l.hasSiggers(ctx); has {
		c.Tractable = Yes
	} else if err == nil {
		c.FewSubpowers, c.Tractable = No, No
	}
}

// implied returns the answer that follows from the findings so far.
func (c *Classification) implied(kind Kind, k int) (Answer, string) {
	if c.Blocker != nil {
		return No, "the blocker"
	}
	if c.Tractable == No {
		return No, "no Siggers polymorphism"
	}
	malcev, smaller := c.Finding(Malcev, 3), c.Finding(kind, k-1)
	nu, edge := c.Finding(NearUnanimity, k), c.Finding(KEdge, k)
	var from Finding
	switch {
	case kind == KEdge && k == 2, malcev.Answer == Yes && (kind == KEdge || kind == GMM):
		from = malcev
	case nu.Answer == Yes:
		from = nu
	case smaller.Answer == Yes && kind != GMM:
		from = smaller
	case edge.Answer == No:
		from = edge
	case kind == NearUnanimity && malcev.Answer == Yes && smaller.Answer == No:
		// With a Mal'cev operation, any near-unanimity operation gives a majority.
		return No, "Mal'cev without majority"
	default:
		return Unknown, ""
	}
	if from.Answer == Unknown {
		return Unknown, ""
	}
	return from.Answer, from.Kind.Title(from.K)
}

// edge turns the operation found into an edge operation.
func (f Finding) edge() (*Edge, error) {
	op := *f.Operation
	switch f.Kind {
	case Malcev:
		op = Tabulate("e", op.Size, 3, func(v Tuple) uint8 { return f.Operation.At(v[1], v[0], v[2]) })
	case NearUnanimity:
		if _, ok := tableSize(op.Size, op.Arity+1); !ok {
			return nil, fmt.Errorf("the edge operation's table would pass %d entries", maxTable)
		}
		op.Arity, op.Table = op.Arity+1, slices.Repeat(op.Table, op.Size)
	}
	op.Name = "e"
	return NewEdge(op)
}
