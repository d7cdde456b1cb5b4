package erm

import (
	"math/rand/v2"
	"slices"

	"folearn/erm/learn"
	"folearn/structure"
)

// noKey is the key of a relation in which no subject has just one value.
const noKey = -1

// factsPerKey is the mean number of facts below which a subject has about one value.
const factsPerKey = 1.5

// grouping decides which facts of the target are hidden together, in lots and in folds.
type grouping struct {
	seed      uint64
	symmetric bool // a fact goes with its mirror image
	key       int  // the facts that share the element at this position go together
}

func newGrouping(r *structure.Relation, seed uint64) grouping {
	g := grouping{seed: seed, key: noKey}
	if r == nil || r.Arity() == 1 {
		return g
	}
	g.symmetric = r.Symmetric()
	if g.symmetric {
		return g
	}
	mostDistinct := 0
	for position := range r.Arity() {
		n := r.Distinct(position)
		if n > mostDistinct && float64(r.Len()) < factsPerKey*float64(n) {
			g.key, mostDistinct = position, n
		}
	}
	return g
}

// group is equal for tuples that go together, and looks random.
func (g grouping) group(tuple []structure.Element) uint64 {
	switch {
	case g.key != noKey:
		tuple = tuple[g.key : g.key+1]
	case g.symmetric && tuple[0] > tuple[1]:
		return mix(mix(g.seed, uint64(tuple[1])), uint64(tuple[0]))
	}
	hash := g.seed
	for _, e := range tuple {
		hash = mix(hash, uint64(e))
	}
	return hash
}

func (g grouping) lot(tuple []structure.Element) learn.Lot {
	return learn.Lot(1 + g.group(tuple)%learn.LotCount)
}

// mix adds a value to a hash, by a step of SplitMix64.
func mix(hash, value uint64) uint64 {
	z := hash ^ (value+1)*0x9e3779b97f4a7c15
	z = (z ^ z>>30) * 0xbf58476d1ce4e5b9
	z = (z ^ z>>27) * 0x94d049bb133111eb
	return z ^ z>>31
}

// assignLots puts each example in a lot, whose facts of the named relations it may not see.
func (g grouping) assignLots(examples labelled, relations []string, target *structure.Relation) labelled {
	lot := make([]learn.Lot, examples.len())
	for i := range lot {
		lot[i] = g.lot(examples.tuple(i))
	}
	if target != nil && examples.weights == nil && g.key == noKey && examples.arity > 1 {
		g.moveToPositives(examples, target, lot)
	}
	examples.view = examples.view.WithLots(learn.NewLots(examples.arity, relations, g.lot), lot)
	return examples
}

// moveToPositives moves given negatives to the lot of a fact that shares an element with them.
//
// People often make a negative by changing one element of a positive. The negative would then see that fact, and
// the positive would not, so a count of facts could tell them apart. The input does not say which negatives were
// made so. Just enough of them move that both labels see equally many facts at each position.
func (g grouping) moveToPositives(examples labelled, target *structure.Relation, lot []learn.Lot) {
	shares := make([]float64, examples.arity)
	for position := range shares {
		shares[position] = min(max(surplus(examples, target, position), 0), 1)
	}
	random := rand.New(rand.NewPCG(g.seed, 3))
	for i, c := range examples.classes {
		if c != negative || target.Holds(examples.tuple(i)) { // a fact stays in its own lot, whatever its label
			continue
		}
		for _, position := range random.Perm(examples.arity) {
			facts := target.At(position, examples.tuple(i)[position])
			if facts.Len() > 0 && random.Float64() < shares[position] {
				lot[i] = g.lot(target.Tuple(facts.Get(random.IntN(facts.Len()))))
				break
			}
		}
	}
}

// surplus returns how many more facts, their own aside, negatives have at a position
// than positives do, on average.
func surplus(examples labelled, target *structure.Relation, position int) float64 {
	var facts, count [2]int
	for i, c := range examples.classes {
		c, tuple := min(c, positive), examples.tuple(i)
		facts[c] += target.At(position, tuple[position]).Len()
		count[c]++
		if target.Holds(tuple) {
			facts[c]--
		}
	}
	return ratio(facts[negative], count[negative]) - ratio(facts[positive], count[positive])
}

// round is one fit: a task whose structure lacks what is held out, and its examples.
type round struct {
	*task
	train, test labelled
}

// holdOut returns the round that learns from train and is tested on test. No example
// sees a fact of the target that test labels, and those of train are dealt into lots.
func (t *task) holdOut(train, test labelled) (r round, err error) {
	r = round{new(*t), train, test}
	if r.structure, err = t.withhold(t.structure, test); err != nil {
		return r, err
	}
	if t.KnownLabels {
		r.base.Known = t.knownLabels(train)
		if r.structure, err = r.base.Prepare(r.structure); err != nil {
			return r, err
		}
	}
	relations := r.base.labelRelations(t.ownRelation)
	if err := t.refuseDefinitionsOn(relations); err != nil {
		return r, err
	}
	if cutoff := t.base.Cutoff; t.KnownLabels && cutoff != nil && cutoff.Date == "" {
		r.base.Cutoff = new(*cutoff)
		r.base.Cutoff.Labels = r.base.labelRelations("")
		relations = r.base.relationsInLots(t.ownRelation)
	}
	r.train, r.test = r.base.inTime(r.structure, train), r.base.inTime(r.structure, test)
	if len(relations) == 0 {
		return r, nil
	}
	target := r.structure.Relation(t.ownRelation, train.arity)
	r.train = t.grouping.assignLots(r.train, relations, target)
	if target != nil && train.weights != nil {
		r.train = r.withoutGiveaways(r.train, target)
	}
	if target != nil && test.weights != nil {
		r.test = r.withoutGiveaways(r.test, target)
	}
	return r, nil
}

// withhold returns s without the target's facts that the examples label, and their mirror images.
func (t *task) withhold(s *structure.Structure, examples labelled) (*structure.Structure, error) {
	target := s.Relation(t.ownRelation, examples.arity)
	if target == nil || examples.len() == 0 {
		return s, nil
	}
	held := map[structure.Fact]bool{}
	hold := func(tuple ...structure.Element) {
		if f, found := target.Find(tuple); found {
			held[f] = true
		}
	}
	for tuple := range slices.Chunk(examples.elements, examples.arity) {
		hold(tuple...)
		if t.grouping.symmetric {
			hold(tuple[1], tuple[0])
		}
	}
	if len(held) == 0 {
		return s, nil
	}
	return s.Filter(target, func(f structure.Fact) bool { return !held[f] })
}

// withoutGiveaways drops the positives and drawn negatives whose view gives their label away. A tuple is surely
// positive if only hidden facts mention one of its elements. It is surely negative if an element can have just one
// fact, and that is in view.
func (r round) withoutGiveaways(examples labelled, target *structure.Relation) labelled {
	sees := examples.view.Facts(target)
	seesFactAt := func(example, position int, e structure.Element) bool {
		facts := target.At(position, e)
		for i := range facts.Len() {
			if sees == nil || sees(example, facts.Get(i)) {
				return true
			}
		}
		return false
	}
	isKnown := func(example int, e structure.Element) bool {
		for position := range examples.arity {
			if seesFactAt(example, position, e) {
				return true
			}
		}
		return isMentioned(r.structure, e, target)
	}
	return examples.filter(func(i int) bool {
		for position, e := range examples.tuple(i) {
			switch {
			case examples.arity == 1 || position == r.grouping.key:
			case r.isUnique[position] && seesFactAt(i, position, e):
				return false
			case !r.isUnique[position] && !isKnown(i, e):
				return false
			}
		}
		return true
	})
}
