package erm

import (
	"math/rand/v2"
	"slices"

	"folearn/erm/learn"
	"folearn/structure"
)

// How many negatives are drawn.
const (
	negativesPerPositive = 5
	fewestNegatives      = 2000
	mostNegatives        = 200_000 // unless there are more positives than that
	smallWorld           = 20_000  // with no more tuples than this, all the others are negative
	drawsPerNegative     = 20      // before the world counts as exhausted
)

// closeWorld adds negatives to examples that are all positive. Whatever is not
// listed is taken to be false.
func (t *task) closeWorld(train, test *labelled) {
	if len(t.labels) > 2 {
		return
	}
	switch {
	case !slices.Contains(train.classes, positive):
		t.notef("No example is positive, so there is nothing to tell apart.")
		return
	case slices.Contains(train.classes, negative):
		return
	case t.takesSampleAsIs():
		t.notef("No example is negative, so there is nothing to tell apart. This learner draws none.")
		return
	}
	if t.TestStructure != nil {
		test = new(labelled) // its elements are not this structure's
	}
	w := newWorld(t, *train, *test)
	testShare := 0.0
	if test.len() > 0 && !slices.Contains(test.classes, negative) {
		testShare = float64(test.len()) / float64(test.len()+train.len())
	}
	drawn := w.negatives()
	if drawn.len() == 0 {
		t.notef("No example is negative, and no other tuple of their sorts could serve as one, so there is nothing to tell apart.")
		return
	}
	for i := range drawn.len() {
		if w.random.Float64() < testShare {
			test.add(drawn.tuple(i), negative)
		} else {
			train.add(drawn.tuple(i), negative)
		}
	}
	t.notef("No example is negative, so %d unlisted tuples of the same sorts were taken as negatives (the closed-world assumption).", drawn.len())
}

// world draws tuples that are not examples from the examples' sorts.
type world struct {
	structure *structure.Structure
	positives labelled
	sorts     []Sort
	places    [][]place // of each column; none stands for the whole universe
	own       *structure.Relation
	taken     map[string]bool
	random    *rand.Rand
	key       []byte
}

func newWorld(t *task, train, test labelled) *world {
	w := &world{
		structure: t.structure,
		positives: train,
		sorts:     t.template.Sorts,
		own:       t.structure.Relation(t.own, train.arity),
		taken:     make(map[string]bool, train.len()),
		random:    rand.New(rand.NewPCG(t.Seed, 1)),
	}
	for _, sort := range w.sorts {
		w.places = append(w.places, sort.places(t.structure))
	}
	for _, examples := range []labelled{train, test} {
		for i := range examples.len() {
			w.taken[string(appendKey(nil, examples.tuple(i)))] = true
		}
	}
	return w
}

// take reports whether the tuple is neither a fact nor taken yet, and marks it.
func (w *world) take(tuple []structure.Element) bool {
	w.key = appendKey(w.key[:0], tuple)
	if w.taken[string(w.key)] || w.own != nil && w.own.Holds(tuple) {
		return false
	}
	w.taken[string(w.key)] = true
	return true
}

func (w *world) negatives() labelled {
	n := w.positives.len()
	drawn := labelled{arity: w.positives.arity}
	offer := func(tuple []structure.Element) {
		if w.take(tuple) {
			drawn.add(tuple, negative)
		}
	}
	if columns := w.smallSorts(); columns != nil {
		eachTuple(columns, nil, offer)
		return drawn
	}
	wanted := min(max(negativesPerPositive*n, fewestNegatives), max(mostNegatives, n))
	tuple := make([]structure.Element, drawn.arity)
	for draws := 0; drawn.len() < wanted && draws < drawsPerNegative*wanted; draws++ {
		// Random tuples are mostly far apart and easy to reject. Near ones are
		// what a rule that is too general would accept.
		if w.draw(tuple, drawn.len()%4 > 0 && draws < drawsPerNegative*wanted/2) {
			offer(tuple)
		}
	}
	return drawn
}

// draw fills in the tuple, and reports whether it has the right sorts. It
// starts from a random element as often as from a positive's: were all
// negatives made from positives, their elements would give them away.
func (w *world) draw(tuple []structure.Element, near bool) bool {
	copy(tuple, w.positives.tuple(w.random.IntN(w.positives.len())))
	column := w.random.IntN(len(tuple))
	anchor := (column + 1 + w.random.IntN(max(1, len(tuple)-1))) % len(tuple)
	if w.random.IntN(2) == 0 {
		tuple[anchor] = w.anyElement(anchor)
	}
	if tuple[column] = w.anyElement(column); near {
		tuple[column] = learn.Walk(w.structure, tuple[anchor], w.random)
	}
	return w.belongs(tuple[column], column)
}

// smallSorts returns the elements of each sort, or nil if they make too many tuples.
func (w *world) smallSorts() [][]structure.Element {
	var columns [][]structure.Element
	tuples := 1
	for column, sort := range w.sorts {
		isLarge := func(p place) bool { return p.relation.Distinct(p.position) > smallWorld }
		if len(sort) == 0 && w.structure.Size() > smallWorld || slices.ContainsFunc(w.places[column], isLarge) {
			return nil
		}
		columns = append(columns, sort.Elements(w.structure))
		if tuples *= len(columns[column]); tuples > smallWorld {
			return nil
		}
	}
	return columns
}

// eachTuple calls do with prefix followed by each choice of one element from each column.
func eachTuple(columns [][]structure.Element, prefix []structure.Element, do func([]structure.Element)) {
	if len(columns) == 0 {
		do(prefix)
		return
	}
	for _, e := range columns[0] {
		eachTuple(columns[1:], append(prefix, e), do)
	}
}

func (w *world) anyElement(column int) structure.Element {
	places := w.places[column]
	if len(places) == 0 {
		return structure.Element(w.random.IntN(w.structure.Size()))
	}
	p := places[w.random.IntN(len(places))]
	return p.relation.Tuple(structure.Fact(w.random.IntN(p.relation.Len())))[p.position]
}

func (w *world) belongs(e structure.Element, column int) bool {
	places := w.places[column]
	return len(places) == 0 || slices.ContainsFunc(places, func(p place) bool { return p.relation.At(p.position, e).Len() > 0 })
}
