package search

import (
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
	pure                       // by the errors that it mends, but only as far as it makes none
	fresh                      // by what its last literal tells of the examples on which it has a say
	dense                      // by how the rows of a join that have it differ in number between the labels
	accurate                   // by the errors that it mends, less those that it makes
	rankings
)

// goal is a place in a formula where a new part may go. With the labels pushed down to it,
// it is a small learning problem of its own.
type goal struct {
	place
	table *ground.Table
	base  *feature.Feature // the whole formula where the part is false
	old   *feature.Feature // the part that stands there now, or nil
	wrong bitset.Set       // the examples that base gets wrong
	hole  *sieve.Hole

	information         objective.Information
	lens                lens
	mendable, breakable int32             // the examples that a part could put right, and wrong
	mendBits, breakBits float32           // what one of them is worth
	debt                [rankings]float32 // the merits of the old part
	drafts              []outcome         // of the parts so far
	// the part is grown from nothing, and may start with a literal that tells nothing yet
	isFresh bool
	hope    int // the errors of the present formula that a part could mend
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

// outward returns the place for a part about the rows that those of p extend.
func (p place) outward() place {
	t := p.at.Table
	lookup := &feature.Feature{Op: feature.Lookup, Table: t, Edge: t.Outer, Args: []*feature.Feature{nil}}
	p.path = p.path.Into(lookup, 0)
	return p
}

// partTable returns the table of the parts that can go to the place.
func (p place) partTable() *ground.Table {
	if n := len(p.path); n > p.depth && p.path[n-1].Parent.Op == feature.Lookup {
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
func (r *round) newGoal(w *worker, f *feature.Feature, p place, l lens, openHole opener) *goal {
	g := &goal{place: p, table: p.partTable(), base: f, information: r.information, lens: l}
	g.lens.strict = l.strict && r.isUneven
	if p.replaces {
		g.base, g.old = p.path.Plug(feature.Constant(g.table, false)), feature.Signed(p.at, p.negated)
	}
	g.wrong = g.base.Rows.Xor(r.objective.Positive)
	w.work += 3 * p.path.Work()
	if g.hole = openHole(p.path, g.table, g.base.Rows, g.wrong); g.hole == nil {
		return nil
	}
	w.work += g.hole.Work
	open := g.hole.Open
	g.mendable = int32(open.Common(g.wrong))
	g.breakable = int32(open.Count()) - g.mendable
	if g.mendable == 0 {
		return nil
	}
	g.hope = open.Common(f.Rows.Xor(r.objective.Positive))
	errorBits := r.objective.ErrorBits(r.objective.Tally(f.Rows))
	if l == eager {
		errorBits += r.coverBits
	}
	g.mendBits, g.breakBits = float32(errorBits*r.objective.FalseNegative), float32(errorBits*r.objective.FalsePositive)
	rejects := 2*open.Common(g.base.Rows) > open.Count()
	if rejects {
		g.mendBits, g.breakBits = g.breakBits, g.mendBits
	}
	if l.covers != 0 {
		g.mendBits, g.breakBits = g.mendBits*float32(r.coverBits/errorBits), g.breakBits*float32(r.coverBits/errorBits)
		if rejects == (l.covers == feature.And) {
			g.breakBits *= float32(l.purity)
		} else {
			g.mendBits *= float32(l.purity)
		}
	}
	if p.replaces {
		mended, broken := g.changes(f)
		g.debt = g.merits(mended, broken, f.Bits-g.base.Bits)
	}
	return g
}

// changes counts the errors of the base that a formula mends, and those that it makes.
func (g *goal) changes(whole *feature.Feature) (mended, broken int32) {
	changed := whole.Rows.Xor(g.base.Rows)
	mended = int32(changed.Common(g.wrong))
	return mended, int32(changed.Count()) - mended
}

// saved returns the bits of errors that a part saves beyond its own, and beyond what the old one did.
func (g *goal) saved(o outcome) float32 {
	return g.mendBits*float32(o.mended) - g.breakBits*float32(o.broken) - float32(g.lens.weight)*o.bits - g.debt[accurate]
}

// merits returns, for each ranking, the bits that a part saves beyond what the old one did.
func (g *goal) merits(mended, broken int32, bits float32) [rankings]float32 {
	told := g.information.Gain(mended, broken, g.mendable, g.breakable)
	gained, lost, price := g.mendBits*float32(mended), g.breakBits*float32(broken), float32(g.lens.weight)*bits
	saved, precision := gained-lost, float32(mended)/float32(mended+broken+1)
	if g.lens.strict && told < saved {
		saved = told
	}
	return [rankings]float32{
		informative: told - tuning.DraftWeight*bits - g.debt[informative],
		fresh:       told - tuning.DraftWeight*bits - g.debt[fresh],
		accurate:    saved - price - g.debt[accurate],
		pure:        gained*precision*precision*precision - price - g.debt[pure],
	}
}

// extensions lists the places where a part can be added to a formula.
func (r *round) extensions(f *feature.Feature) []place {
	var places []place
	feature.Parts(nil, f, func(path feature.Path, part *feature.Feature) {
		var parent feature.Op
		if len(path) > 0 {
			parent = path[len(path)-1].Parent.Op
		}
		for _, op := range []feature.Op{feature.Or, feature.And} {
			// To extend a part of a junction in its own way is to extend the junction.
			if parent != op && parent != feature.Not && !part.Is(op == feature.Or) {
				places = append(places, beside(path, op, part))
				// A conjunct about an ancestor could stand further up, unless it is under a disjunction.
				if part.Table.Outer != nil && !part.Table.Parent().IsHubs() && (op == feature.Or || parent == feature.Or) {
					places = append(places, beside(path, op, part).outward())
				}
			}
		}
		if r.effort > 0 && part.Op.IsJunction() {
			places = append(places, groups(path, part)...)
		}
		if r.effort > 0 && len(part.Args) < 2 && parent != feature.Not && part.Op != feature.Truth {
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
		if isNegated := len(path) > 0 && path[len(path)-1].Parent.Op == feature.Not; !isNegated && test(part) {
			places = append(places, instead(path, part, false))
		}
	})
	return places
}

// goals pushes the labels down to each of the places.
func (r *round) goals(f *feature.Feature, places []place, l lens) []*goal {
	goals := make([]*goal, len(places))
	r.parallel(len(places), func(w *worker, i int) { goals[i] = r.newGoal(w, f, places[i], l, sieve.OpenRoughly) })
	return withoutNil(goals)
}

func withoutNil[T any](items []*T) []*T {
	kept := items[:0]
	for _, item := range items {
		if item != nil {
			kept = append(kept, item)
		}
	}
	return kept
}
