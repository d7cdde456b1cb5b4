package search

import (
	"slices"

	"folearn/erm/internal/feature"
	"folearn/erm/internal/ground"
	"folearn/erm/internal/objective"
	"folearn/erm/internal/sieve"
	"folearn/erm/internal/tuning"
	"folearn/internal/bitset"
)

// A ranking orders the parts that could fill a hole.
type ranking int

const (
	informative ranking = iota // by what the part tells of the labels
	pure                       // by the errors that it fixes, but only as far as it makes none
	fresh                      // by what its last literal tells of the examples on which it has a say
	dense                      // by how the rows of a join that have it differ in number between the labels
	accurate                   // by the errors that it fixes, less those that it makes
	rankings
)

// outcomeRankings are those that follow from what a part fixes and breaks, as [goal.merits] gives them.
var outcomeRankings = [...]ranking{informative, pure, fresh, accurate}

// goal is a place in a formula where a new part may go. With the labels pushed down to it,
// it is a small learning problem of its own.
type goal struct {
	place
	table *ground.Table
	base  *feature.Feature // the whole formula where the part is false
	old   *feature.Feature // the part that stands there now, or nil
	wrong bitset.Set       // the examples that base gets wrong
	hole  *sieve.Hole

	information        objective.Information
	metric             metric
	fixable, breakable int32             // the examples that a part could put right, and wrong
	fixBits, breakBits float32           // what one of them is worth
	oldMerits          [rankings]float32 // the merits of the old part
	drafts             []outcome         // of the parts so far
	// the part is grown from nothing, and may start with a literal that tells nothing yet
	isFresh bool
	errors  int // those of the present formula that a part could fix
}

// place is where a goal would be.
type place struct {
	path  feature.Path
	at    *feature.Feature // the formula that the path's end stands beside or replaces
	depth int              // the frames of the path that lie above at
	// replaces is set if the part replaces at, and negated if its negation does.
	replaces, negated bool
}

// beside returns the place for a part that, where it holds, overrules f.
func beside(path feature.Path, op feature.Op, f *feature.Feature) place {
	p := place{path: path.Beside(op, f), at: f, depth: len(path)}
	if op != feature.Or {
		p.path = p.path.Negated(f)
	}
	return p
}

// hasOuterRows reports whether a part at the rows of t could be about the rows that they extend instead.
func hasOuterRows(t *ground.Table) bool { return t.Parent() != nil && !t.Parent().IsHubs() }

// outward returns the place for a part about the rows that those of p extend.
func (p place) outward() place {
	t := p.at.Table
	lookup := &feature.Feature{Op: feature.Lookup, Table: t, Edge: t.Outer, Args: []*feature.Feature{nil}}
	p.path = p.path.Into(lookup, 0)
	return p
}

// partTable returns the table of the parts that can go to the place.
func (p place) partTable() *ground.Table {
	if len(p.path) > p.depth && p.path.ParentOp() == feature.Lookup {
		return p.at.Table.Parent()
	}
	return p.at.Table
}

// instead returns the place for a part that replaces f, or whose negation does.
func instead(path feature.Path, f *feature.Feature, negated bool) place {
	p := place{path: path, at: f, depth: len(path), replaces: true, negated: negated}
	if negated {
		p.path = path.Negated(f)
	}
	return p
}

// without returns the whole formula with false at the place, and with true.
func (p place) without() [2]*feature.Feature {
	return [2]*feature.Feature{
		p.path.Plug(feature.Constant(p.at.Table, false)), p.path.Plug(feature.Constant(p.at.Table, true)),
	}
}

// opener is [sieve.Open] or [sieve.OpenRoughly].
type opener func(path feature.Path, t *ground.Table, base, wrong bitset.Set) *sieve.Hole

// newGoal pushes the labels down to a place in the formula f. It returns nil if nothing can be gained there.
func (r *round) newGoal(w *worker, f *feature.Feature, p place, m metric, openHole opener) *goal {
	g := &goal{place: p, table: p.partTable(), base: f, information: r.information, metric: m}
	g.metric.strict = m.strict && r.isUneven
	if p.replaces {
		g.base, g.old = p.path.Plug(feature.Constant(g.table, false)), feature.Signed(p.at, p.negated)
	}
	g.wrong = g.base.Rows.Xor(r.objective.Positive)
	w.work += 3 * p.path.Work()
	g.hole = openHole(p.path, g.table, g.base.Rows, g.wrong)
	if g.hole == nil {
		return nil
	}
	w.work += g.hole.Work
	open := g.hole.Open
	g.fixable = int32(open.Common(g.wrong))
	g.breakable = int32(open.Count()) - g.fixable
	if g.fixable == 0 {
		return nil
	}
	g.errors = open.Common(f.Rows.Xor(r.objective.Positive))
	r.priceErrors(g, f)
	if p.replaces {
		fixed, broken := g.changes(f)
		g.oldMerits = g.merits(fixed, broken, f.Bits-g.base.Bits)
	}
	return g
}

// priceErrors sets what it is worth to fix an error at a goal in f, and to make one.
func (r *round) priceErrors(g *goal, f *feature.Feature) {
	errorBits := r.objective.ErrorBits(r.objective.Tally(f.Rows))
	if g.metric == eager {
		errorBits += r.coverBits
	}
	g.fixBits = float32(errorBits * r.objective.FalseNegative)
	g.breakBits = float32(errorBits * r.objective.FalsePositive)
	rejects := 2*g.hole.Open.Common(g.base.Rows) > g.hole.Open.Count()
	if rejects {
		g.fixBits, g.breakBits = g.breakBits, g.fixBits
	}
	if g.metric.covers == 0 {
		return
	}
	g.fixBits *= float32(r.coverBits / errorBits)
	g.breakBits *= float32(r.coverBits / errorBits)
	if rejects == (g.metric.covers == feature.And) {
		g.breakBits *= float32(g.metric.purity)
	} else {
		g.fixBits *= float32(g.metric.purity)
	}
}

// changes counts the errors of the base that a formula fixes, and those that it makes.
func (g *goal) changes(whole *feature.Feature) (fixed, broken int32) {
	changed := whole.Rows.Xor(g.base.Rows)
	fixed = int32(changed.Common(g.wrong))
	return fixed, int32(changed.Count()) - fixed
}

// saved returns the bits of errors that a part saves beyond its own, and beyond what the old one did.
func (g *goal) saved(o outcome) float32 {
	saved := g.fixBits*float32(o.fixed) - g.breakBits*float32(o.broken)
	return saved - float32(g.metric.weight)*o.bits - g.oldMerits[accurate]
}

// merits returns, for each ranking, the bits that a part saves beyond what the old one did.
func (g *goal) merits(fixed, broken int32, bits float32) [rankings]float32 {
	told := g.information.Gain(fixed, broken, g.fixable, g.breakable)
	gained, lost, price := g.fixBits*float32(fixed), g.breakBits*float32(broken), float32(g.metric.weight)*bits
	saved, precision := gained-lost, float32(fixed)/float32(fixed+broken+1)
	if g.metric.strict && told < saved {
		saved = told
	}
	return [rankings]float32{
		informative: told - tuning.DraftWeight*bits - g.oldMerits[informative],
		fresh:       told - tuning.DraftWeight*bits - g.oldMerits[fresh],
		accurate:    saved - price - g.oldMerits[accurate],
		pure:        gained*precision*precision*precision - price - g.oldMerits[pure],
	}
}

// extensions lists the places where a part can be added to a formula.
func (r *round) extensions(f *feature.Feature) []place {
	var places []place
	feature.Parts(nil, f, func(path feature.Path, part *feature.Feature) {
		parent := path.ParentOp()
		for _, op := range []feature.Op{feature.Or, feature.And} {
			// To extend a part of a junction in its own way is to extend the junction.
			if parent != op && parent != feature.Not && !part.Is(op == feature.Or) {
				places = append(places, beside(path, op, part))
				// A conjunct about an ancestor could stand further up, unless it is under a disjunction.
				if hasOuterRows(part.Table) && (op == feature.Or || parent == feature.Or) {
					places = append(places, beside(path, op, part).outward())
				}
			}
		}
		if r.effort == 0 {
			return
		}
		if part.Op.IsJunction() {
			places = append(places, groups(path, part)...)
		}
		if len(part.Args) < 2 && parent != feature.Not && part.Op != feature.Truth {
			places = append(places, beside(path, feature.Iff, part))
		}
	})
	return places
}

// groups lists the places beside all but one of the parts of a junction, and beside each
// two of them if they are few.
func groups(path feature.Path, junction *feature.Feature) []place {
	const few = 5
	var places []place
	add := func(isMember func(i int) bool) {
		var members, rest []*feature.Feature
		for i, part := range junction.Args {
			if isMember(i) {
				members = append(members, part)
			} else {
				rest = append(rest, part)
			}
		}
		inside := path.Beside(junction.Op, feature.Join(junction.Op, rest...))
		places = append(places, beside(inside, junction.Op.Dual(), feature.Join(junction.Op, members...)))
	}
	n := len(junction.Args)
	for first := 0; n > 2 && first < n; first++ {
		add(func(i int) bool { return i != first })
		for second := 0; 3 < n && n <= few && second < first; second++ {
			add(func(i int) bool { return i == first || i == second })
		}
	}
	return places
}

// replacements lists the places of the parts of a formula that pass a test.
func replacements(f *feature.Feature, test func(part *feature.Feature) bool) []place {
	var places []place
	feature.Parts(nil, f, func(path feature.Path, part *feature.Feature) {
		if path.ParentOp() != feature.Not && test(part) {
			places = append(places, instead(path, part, false))
		}
	})
	return places
}

// goals pushes the labels down to each of the places.
func (r *round) goals(f *feature.Feature, places []place, m metric) []*goal {
	goals := make([]*goal, len(places))
	r.parallel(len(places), func(w *worker, i int) { goals[i] = r.newGoal(w, f, places[i], m, sieve.OpenRoughly) })
	return withoutNil(goals)
}

func withoutNil[T any](items []*T) []*T {
	return slices.DeleteFunc(items, func(item *T) bool { return item == nil })
}
