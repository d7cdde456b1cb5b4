package exact

import (
	"context"
	"fmt"

	"folearn/erm/internal/ballot"
	"folearn/erm/internal/spans"
	"folearn/gaifman"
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
	types, fineTypes gaifman.Options
	typer            *gaifman.Typer
	start            spans.Choice
	local, fine      *partition
	hubs             hubMap
	candidates       []candidate
	near             int        // candidates from here on are near no point
	most             [][2]int64 // the greatest local and fine gain from each candidate on
	scorers          []*scorer  // by worker
}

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
	s.start = spans.Choice{Cost: s.cost}
	if len(params) > 0 {
		if cost := divide(ctx, s.points, typeWith(s.typer, l.rank, params)).cost; cost < s.cost {
			s.start = spans.Choice{Params: params, Cost: cost}
		}
	}
	stop()
	return s, ctx.Err()
}

// findCandidates prepares the search for parameters.
func (s *space) findCandidates(ctx context.Context) (err error) {
	s.survey(ctx)
	s.local = s.divide(ctx, s.typer)
	s.fine = s.local
	if len(s.hubs.points) > 0 {
		if s.fineTypes, err = s.typeOptions(ctx, true); err != nil {
			return err
		}
		s.fine = s.divide(ctx, gaifman.NewTyper(ctx, s.structure, s.fineTypes))
	}
	if err := ctx.Err(); err != nil {
		return err
	}
	s.near = len(s.candidates)
	s.order(0)
	return nil
}

func (s *space) divide(ctx context.Context, t *gaifman.Typer) *partition {
	return divide(ctx, s.points, func(p ballot.Point) gaifman.Type { return t.Of(s.rank, p.Tuple...) })
}

// feelsFar reports whether one of size parameters can matter though it is far
// from all points. With counting it cannot. In plain FO it may use up the rest
// of a rare group, or of the surroundings of another parameter.
func (s *space) feelsFar(size int) bool {
	return !s.counting && (size > 1 || s.types.Groups.HasRare())
}

// bound returns the least cost that parameters with these gains can have.
func (s *space) bound(localGain, fineGain int64) int64 {
	return max(0, s.local.cost-localGain, s.fine.cost-fineGain)
}

// boundFrom returns the least cost of size candidates, all from one on.
func (s *space) boundFrom(from, size int) int64 {
	return s.bound(int64(size)*s.most[from][0], int64(size)*s.most[from][1])
}

// distantBound returns the least cost of size parameters of which one is near no point.
func (s *space) distantBound(size int) int64 {
	if !s.feelsFar(size) && len(s.hubs.points) == 0 {
		return s.cost // such a parameter adds nothing to the others
	}
	return max(0, s.fine.cost-int64(size-1)*s.most[0][1])
}

// status is how far the search has come. No choice that is left costs less than floor.
type status struct {
	stage       string
	done, total int
	best, floor int64
}

// search returns best, or parameters that beat it by more than slack and that
// no others beat so. Fewer parameters are preferred.
func (s *space) search(ctx context.Context, best spans.Choice, slack int64, report func(status)) spans.Choice {
	for size := 1; size <= s.params; size++ {
		for _, distant := range []bool{false, true} {
			if ctx.Err() != nil || distant && s.distantBound(size) >= best.Cost-slack {
				continue
			}
			if distant && len(s.candidates) == s.near {
				s.addDistant()
			}
			best = s.pass(ctx, size, distant, slack, best, report)
		}
	}
	return best
}

// pass searches the sets of one size that have, or lack, a distant member. A
// branch is a set's first candidate.
func (s *space) pass(ctx context.Context, size int, distant bool, slack int64, best spans.Choice, report func(status)) spans.Choice {
	shape, stage := shape{size: size, end: s.near}, "near the examples"
	if distant {
		shape.lastFrom, shape.end, stage = s.near, len(s.candidates), "with those further off"
	}
	stage = fmt.Sprintf("choosing %d of %d elements %s", size, shape.end, stage)
	round := func(done int, best spans.Choice) {
		floor := s.boundFrom(0, s.params)
		if size == s.params {
			floor = s.boundFrom(done, size)
		}
		if !distant || size < s.params {
			floor = min(floor, s.distantBound(s.params))
		}
		report(status{stage, done, shape.end, best.Cost, floor})
	}
	round(0, best)
	width := 1
	if size == 1 {
		width = 8
	}
	if size == 1 && distant {
		width = 1024 // most have the type of an earlier one
	}
	return spans.Search{
		Branches: shape.end, Width: width, Workers: s.workers, Slack: slack, Round: round,
		Bound: func(from int) int64 { return s.boundFrom(from, size) },
		Range: func(worker, from, to int, limit int64) spans.Choice {
			if s.scorers[worker] == nil {
				s.scorers[worker] = newScorer(ctx, s)
			}
			return s.scorers[worker].best(shape, from, to, limit, slack)
		},
	}.Run(ctx, best)
}
