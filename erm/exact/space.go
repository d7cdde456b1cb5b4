package exact

import (
	"context"
	"slices"
	"sync"

	"folearn/gaifman"
	"folearn/internal/erm/ballot"
	"folearn/internal/erm/majority"
	"folearn/logic"
	"folearn/structure"
)

// language is a logic with bounds on rank and parameters, on one structure.
type language struct {
	structure           *structure.Structure
	arity, rank, params int
	tests               []logic.Definition // that were added to structure
	counting            bool
	hubDegree           int // 0 for the default
	workers             int
}

// typeOptions returns how to compute the types of the language. For plain FO
// that takes a census.
func (l language) typeOptions(ctx context.Context, cut bool) (gaifman.Options, error) {
	o := gaifman.Options{HubDegree: l.hubDegree, Cut: cut}
	if o.HubDegree == 0 {
		o.HubDegree = gaifman.HubDegree(l.rank)
	}
	if l.counting {
		return o, ctx.Err()
	}
	census, err := gaifman.TakeCensus(ctx, l.structure, l.rank, l.workers, o)
	if err != nil {
		return o, err
	}
	o.Groups, err = census.Groups(ctx, l.arity+l.params)
	return o, err
}

// space is the set of parameter choices for a language and a sample.
type space struct {
	language
	classes
	types, fineTypes gaifman.Options // the second has the hubs cut out
	typer            *gaifman.Typer
	start            ballot.Choice // the best before any search
	local, fine      *partition    // of the points, by those two kinds of type
	hubs             hubMap
	groups           []*group
	near             int       // the groups from here on are near no point
	most             []gains   // the greatest from each group on
	scorers          []*scorer // by worker
	linkMeters       sync.Pool
}

// gains bounds what a parameter can save, in each of the two partitions.
type gains struct{ local, fine int64 }

// newSpace classifies the points, and scores a first choice of parameters.
func newSpace(ctx context.Context, l language, points []ballot.Point, params []structure.Element) (*space, error) {
	types, err := l.typeOptions(ctx, false)
	if err != nil {
		return nil, err
	}
	s := &space{language: l, types: types, fineTypes: types, scorers: make([]*scorer, l.workers)}
	// Once this has succeeded, the typer must outlast ctx to write the answer.
	lasting, cancel := context.WithCancel(context.WithoutCancel(ctx))
	stop := context.AfterFunc(ctx, cancel)
	s.typer = gaifman.NewTyper(lasting, l.structure, types)
	s.classes = classify(ctx, s.typer, l.rank, points)
	s.start = ballot.Choice{Cost: s.cost}
	if len(params) > 0 {
		if cost := voteWith(ctx, s.typer, l.rank, s.points, params).Cost; cost < s.cost {
			s.start = ballot.Choice{Params: params, Cost: cost}
		}
	}
	stop()
	return s, ctx.Err()
}

// findCandidates prepares the search for parameters.
func (s *space) findCandidates(ctx context.Context) (err error) {
	candidates := s.nearCandidates(ctx)
	s.local = s.divide(ctx, s.typer)
	s.fine = s.local
	if len(s.hubs.points) > 0 {
		// Counting types are finer than those of FO, so they serve as well and need no
		// census. Little is lost where there are enough hubs to tell the points apart.
		fine := s.language
		fine.counting = s.counting || len(s.hubs.points) > len(s.points)
		if s.fineTypes, err = fine.typeOptions(ctx, true); err != nil {
			return err
		}
		s.fine = s.divide(ctx, gaifman.NewTyper(ctx, s.structure, s.fineTypes))
	}
	if err := ctx.Err(); err != nil {
		return err
	}
	s.addGroups(candidates)
	s.near = len(s.groups)
	s.linkMeters.New = func() any {
		return &linkMeter{gainMeter: s.newGainMeter(s.local), linked: ballot.NewSet(len(s.points))}
	}
	return nil
}

// divide sorts the points by their local type.
func (s *space) divide(ctx context.Context, t *gaifman.Typer) *partition {
	return majority.Take(ctx, s.points, func(i int) gaifman.Type { return t.Of(s.rank, s.points[i].Tuple...) })
}

// farMatters reports whether one of size parameters can matter though it is far
// from all points. With counting it cannot. In plain FO it may use up the rest
// of a rare group, or of the surroundings of another parameter.
func (s *space) farMatters(size int) bool {
	return !s.counting && (size > 1 || s.types.Groups.HasRare())
}

// bound returns the least cost that parameters with these gains can have.
func (s *space) bound(localGain, fineGain int64) int64 {
	return max(0, s.local.Cost-localGain, s.fine.Cost-fineGain)
}

// groupBound returns the least cost of size candidates: one from each group of
// path, and the others from the groups from one on.
func (s *space) groupBound(path []int, from, size int) int64 {
	left := int64(size - len(path))
	localGain, fineGain := left*s.most[from].local, left*s.most[from].fine
	for _, i := range path {
		localGain, fineGain = localGain+s.groups[i].localGain, fineGain+s.groups[i].fineGain()
	}
	return s.bound(localGain, fineGain)
}

// jointBound returns the least cost of one candidate from each of some groups:
// that of the points to which none is linked. It is safe for concurrent use.
func (s *space) jointBound(groups []int) int64 {
	g := s.linkMeters.Get().(*linkMeter)
	defer s.linkMeters.Put(g)
	if !slices.Equal(g.groups, groups) {
		g.linked.Clear()
		for _, i := range groups {
			s.groups[i].addLinked(g.linked)
		}
		g.groups = append(g.groups[:0], groups...)
		g.bound = s.local.Cost - g.gain(g.linked.Members, 1)
	}
	return g.bound
}

// linkMeter holds the buffers of jointBound, and its last result.
type linkMeter struct {
	*gainMeter
	linked *ballot.Set
	groups []int
	bound  int64
}

// scorer returns that of a worker.
func (s *space) scorer(ctx context.Context, worker int) *scorer {
	if s.scorers[worker] == nil {
		s.scorers[worker] = newScorer(ctx, s)
	}
	return s.scorers[worker]
}

// distantBound returns the least cost of size parameters of which one is near no point.
func (s *space) distantBound(size int) int64 {
	if !s.farMatters(size) && len(s.hubs.points) == 0 {
		return s.cost // such a parameter adds nothing to the others
	}
	return max(0, s.fine.Cost-int64(size-1)*s.most[0].fine)
}
