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

// dealer decides which facts of the target are hidden together, in lots and in folds.
type dealer struct {
	seed      uint64
	symmetric bool // a fact goes with its mirror image
	key       int  // the facts that share the element at this position go together
}

func newDealer(r *structure.Relation, seed uint64) dealer {
	d := dealer{seed: seed, key: noKey}
	if r == nil || r.Arity() == 1 {
		return d
	}
	d.symmetric = r.Symmetric()
	if d.symmetric {
		return d
	}
	mostDistinct := 0
	for position := range r.Arity() {
		n := r.Distinct(position)
		if n > mostDistinct && float64(r.Len()) < factsPerKey*float64(n) {
			d.key, mostDistinct = position, n
		}
	}
	return d
}

// group is equal for tuples that go together, and looks random.
func (d dealer) group(tuple []structure.Element) uint64 {
	switch {
	case d.key != noKey:
		tuple = tuple[d.key : d.key+1]
	case d.symmetric && tuple[0] > tuple[1]:
		return mix(mix(d.seed, uint64(tuple[1])), uint64(tuple[0]))
	}
	hash := d.seed
	for _, e := range tuple {
		hash = mix(hash, uint64(e))
	}
	return hash
}

func (d dealer) lot(tuple []structure.Element) learn.Lot {
	return learn.Lot(1 + d.group(tuple)%learn.LotCount)
}

// mix adds a value to a hash, by a step of SplitMix64.
func mix(hash, value uint64) uint64 {
	z := hash ^ (value+1)*0x9e3779b97f4a7c15
	z = (z ^ z>>30) * 0xbf58476d1ce4e5b9
	z = (z ^ z>>27) * 0x94d049bb133111eb
	return z ^ z>>31
}

// deal puts each example in a lot, whose facts of the named relations it may not see.
func (d dealer) deal(examples labelled, relations []string, target *structure.Relation) labelled {
	lot := make([]learn.Lot, examples.len())
	for i := range lot {
		lot[i] = d.lot(examples.tuple(i))
	}
	if target != nil && examples.weights == nil && d.key == noKey && examples.arity > 1 {
		d.followPositives(examples, target, lot)
	}
	examples.view = examples.view.WithLots(learn.NewLots(examples.arity, relations, d.lot), lot)
	return examples
}

// followPositives moves given negatives to the lot of a fact that shares an element.
// People often make a negative by changing a positive, and it must then lack that
// fact as the positive does. Whether they did is not written down, so as many move
// as it takes for both labels to see equally many facts at each position.
func (d dealer) followPositives(examples labelled, target *structure.Relation, lot []learn.Lot) {
	shares := make([]float64, examples.arity)
	for position := range shares {
		shares[position] = min(max(surplus(examples, target, position), 0), 1)
	}
	random := rand.New(rand.NewPCG(d.seed, 3))
	for i, c := range examples.classes {
		if c != negative {
			continue
		}
		for _, position := range random.Perm(examples.arity) {
			facts := target.At(position, examples.tuple(i)[position])
			if facts.Len() > 0 && random.Float64() < shares[position] {
				lot[i] = d.lot(target.Tuple(facts.Get(random.IntN(facts.Len()))))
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
		r.template.Known = t.knownLabels(train)
		if r.structure, err = r.template.Prepare(r.structure); err != nil {
			return r, err
		}
	}
	relations := r.template.labelRelations(t.own)
	if err := t.refuseDefinitionsOn(relations); err != nil {
		return r, err
	}
	if cutoff := t.template.Cutoff; t.KnownLabels && cutoff != nil && cutoff.Date == "" {
		r.template.Cutoff = new(*cutoff)
		r.template.Cutoff.Labels = r.template.labelRelations("")
		relations = r.template.dealtRelations(t.own)
	}
	r.train, r.test = r.template.inTime(r.structure, train), r.template.inTime(r.structure, test)
	if len(relations) == 0 {
		return r, nil
	}
	target := r.structure.Relation(t.own, train.arity)
	r.train = t.dealer.deal(r.train, relations, target)
	if target != nil && train.weights != nil {
		r.train = r.open(r.train, target)
	}
	if target != nil && test.weights != nil {
		r.test = r.open(r.test, target)
	}
	return r, nil
}

// withhold returns s without the target's facts that the examples label, and their mirror images.
func (t *task) withhold(s *structure.Structure, examples labelled) (*structure.Structure, error) {
	target := s.Relation(t.own, examples.arity)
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
		if t.dealer.symmetric {
			hold(tuple[1], tuple[0])
		}
	}
	if len(held) == 0 {
		return s, nil
	}
	return s.Filter(target, func(f structure.Fact) bool { return !held[f] })
}

// open keeps, of positives and drawn negatives, those that could be asked of what
// they see. An element that only hidden facts mention would not be there at all, and
// one whose only value is in view needs no other. Either would give its label away.
func (r round) open(examples labelled, target *structure.Relation) labelled {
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
		return occursBeside(r.structure, target, e)
	}
	return examples.filter(func(i int) bool {
		for position, e := range examples.tuple(i) {
			switch {
			case examples.arity == 1 || position == r.dealer.key:
			case r.single[position] && seesFactAt(i, position, e):
				return false
			case !r.single[position] && !isKnown(i, e):
				return false
			}
		}
		return true
	})
}

// occursBeside reports whether e has a value, or stands in another relation than target.
func occursBeside(s *structure.Structure, target *structure.Relation, e structure.Element) bool {
	for _, r := range s.Relations() {
		for position := 0; r != target && position < r.Arity(); position++ {
			if r.At(position, e).Len() > 0 {
				return true
			}
		}
	}
	return slices.ContainsFunc(s.Attributes(), func(a *structure.Attribute) bool {
		return a.Relation() == nil && optionalOf(a.Code(e)).present
	})
}
