package erm

import (
	"math/rand/v2"
	"slices"

	"folearn/erm/learn"
	"folearn/internal/lists"
	"folearn/structure"
)

// Where only positives are given, the unlisted tuples are too many to look at. So negatives are drawn in strata,
// and each weighs as much as the tuples that it stands for.
//
// One column of a tuple is its end, and the others are its stem. The stems are those of the positives, and some
// random ones. For each stem, ends are drawn from the elements one, two and three steps away, where a rule that is
// too general would accept them, and from anywhere.
const (
	negativesPerPositive = 5
	fewestNegatives      = 4000
	mostNegatives        = 200_000 // unless there are more positives than that
	fewTuples            = 20_000  // with no more tuples than this, all are taken
	rings                = 3
	mostNear             = 400 // facts that are followed from one stem
)

// drawNegatives adds negatives to examples that are all positive.
func (t *task) drawNegatives(train, test *labelled) {
	if len(t.labels) != 2 {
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
	sharing := test
	if slices.Contains(test.classes, negative) {
		sharing = new(labelled)
	}
	s := newSampler(t, *train, *sharing)
	s.list(*test)
	s.draw()
	if s.drawn.len() == 0 {
		t.notef("No example is negative, and no other tuple of their sorts could serve as one, " +
			"so there is nothing to tell apart.")
		return
	}
	t.unlisted = true
	t.distribute(s.drawn, train, sharing, s.random)
	if slices.Max(s.drawn.weights) == 1 {
		t.notef("No example is negative. The %d unlisted tuples of the same sorts are taken as unknown, "+
			"and a score counts each that is accepted as a false positive.", s.drawn.len())
		return
	}
	t.notef("No example is negative. The unlisted tuples of the same sorts are taken as unknown, and a score counts "+
		"each that is accepted as a false positive. Scores are estimates over all of them, from %d that "+
		"were drawn.", s.drawn.len())
}

// distribute gives test its share of the drawn negatives, and train the rest.
func (t *task) distribute(drawn labelled, train, test *labelled, random *rand.Rand) {
	testShare := ratio(test.len(), test.len()+train.len())
	home := map[uint64]*labelled{}
	for _, examples := range []*labelled{train, test} {
		examples.weights = slices.Repeat([]float64{1}, examples.len())
		for i := range examples.len() {
			home[t.grouping.group(examples.tuple(i))] = examples
		}
	}
	for i, weight := range drawn.weights {
		group := t.grouping.group(drawn.tuple(i))
		if home[group] == nil {
			home[group] = train
			if random.Float64() < testShare {
				home[group] = test
			}
		}
		home[group].addDrawn(drawn.tuple(i), weight)
	}
}

// sampler draws unlisted tuples from the examples' sorts.
type sampler struct {
	structure *structure.Structure
	positives labelled
	own       *structure.Relation
	columns   []population
	end       int  // the column that a stem lacks
	anyStem   bool // stems that no positive has are drawn too
	listed    map[string]bool
	drawn     labelled
	random    *rand.Rand
}

func newSampler(t *task, train, test labelled) *sampler {
	s := &sampler{
		structure: t.structure,
		positives: labelled{
			arity: train.arity, elements: slices.Concat(train.elements, test.elements),
			classes: slices.Concat(train.classes, test.classes),
		},
		own:    t.structure.Relation(t.ownRelation, train.arity),
		listed: make(map[string]bool, train.len()),
		drawn:  labelled{arity: train.arity},
		random: rand.New(rand.NewPCG(t.Seed, 1)),
	}
	s.list(train)
	distinct := make([]int, train.arity)
	for column, sort := range t.base.Sorts {
		elements := s.positives.distinct(column)
		s.columns = append(s.columns, newPopulation(t.structure, sort, elements))
		distinct[column] = len(elements)
		if distinct[column] <= distinct[s.end] {
			s.end = column
		}
	}
	// Some relations give each subject one value, such as a floor for each person. A subject with no value is then
	// one that the user wants predicted, so its tuples must not be drawn as negatives.
	subject := slices.Index(distinct, slices.Max(distinct))
	hasOneValue := float64(s.positives.len()) < factsPerKey*float64(distinct[subject])
	s.anyStem = !hasOneValue || slices.ContainsFunc(s.positives.distinct(s.end), s.columns[subject].has)
	return s
}

func (s *sampler) list(examples labelled) {
	for i := range examples.len() {
		s.listed[learn.Key(examples.tuple(i))] = true
	}
}

// offer takes the stem with an end as a negative, unless that tuple is listed.
func (s *sampler) offer(stem []structure.Element, end structure.Element, weight float64) {
	stem[s.end] = end
	if !s.listed[learn.Key(stem)] && (s.own == nil || !s.own.Holds(stem)) {
		s.drawn.addDrawn(stem, weight)
	}
}

func (s *sampler) draw() {
	stems, isStem := s.stems()
	if s.takeAll(stems) {
		return
	}
	n := s.positives.len()
	wanted := min(max(negativesPerPositive*n, fewestNegatives), max(mostNegatives, n))
	s.random.Shuffle(len(stems), func(i, j int) { stems[i], stems[j] = stems[j], stems[i] })
	taken := min(len(stems), wanted/(rings+1))
	ends := wanted / taken
	for _, stem := range stems[:taken] {
		s.drawEnds(stem, ends, ratio(len(stems), taken))
	}
	if !s.anyStem || len(s.columns) == 1 {
		return
	}
	others := wanted / 2 / (rings + 1)
	stem := make([]structure.Element, len(s.columns))
	for range others {
		if weight := s.drawStem(stem); weight > 0 && !isStem[s.stemKey(stem)] {
			s.drawEnds(stem, rings+1, weight/float64(others))
		}
	}
}

// stems returns the different stems of the positives, as a list and as a set.
func (s *sampler) stems() (stems [][]structure.Element, isStem map[string]bool) {
	isStem = map[string]bool{}
	for i := range s.positives.len() {
		if key := s.stemKey(s.positives.tuple(i)); !isStem[key] {
			stems, isStem[key] = append(stems, slices.Clone(s.positives.tuple(i))), true
		}
	}
	return stems, isStem
}

func (s *sampler) stemKey(tuple []structure.Element) string {
	return learn.Key(tuple[:s.end]) + learn.Key(tuple[s.end+1:])
}

// takeAll takes every unlisted tuple if they are few, and reports whether it did.
func (s *sampler) takeAll(stems [][]structure.Element) bool {
	ends := s.columns[s.end].upTo(fewTuples)
	if s.anyStem {
		stems = [][]structure.Element{nil}
		for column, members := range s.columns {
			if column == s.end {
				stems = extended(stems, []structure.Element{0})
			} else {
				stems = extended(stems, members.upTo(fewTuples/max(1, len(stems))))
			}
		}
	}
	if n := len(stems) * len(ends); n == 0 || n > fewTuples {
		return false
	}
	for _, stem := range stems {
		for _, end := range ends {
			s.offer(stem, end, 1)
		}
	}
	return true
}

// extended returns each tuple followed by each element.
func extended(tuples [][]structure.Element, elements []structure.Element) (longer [][]structure.Element) {
	for _, tuple := range tuples {
		for _, e := range elements {
			longer = append(longer, append(slices.Clip(tuple), e))
		}
	}
	return longer
}

// drawStem fills in a stem at random, and returns for how many it stands, or 0 if it failed.
func (s *sampler) drawStem(stem []structure.Element) (weight float64) {
	weight = 1
	for column, members := range s.columns {
		if column == s.end {
			continue
		}
		e, ok := members.draw(s.random)
		if !ok {
			return 0
		}
		stem[column], weight = e, weight*float64(members.slots)
	}
	return weight
}

// drawEnds offers about n tuples with a stem, which stands for weight stems.
func (s *sampler) drawEnds(stem []structure.Element, n int, weight float64) {
	members := s.columns[s.end]
	ring := slices.Delete(slices.Clone(stem), s.end, s.end+1)
	near := map[structure.Element]bool{}
	for _, e := range ring {
		if !near[e] && members.has(e) {
			s.offer(stem, e, weight)
		}
		near[e] = true
	}
	for left := rings; left > 0; left-- {
		ring = nextRing(s.structure, ring, near, mostNear/rings)
		ends := lists.Filter(ring, members.has)
		taken := min(len(ends), n/(left+1))
		for _, i := range s.random.Perm(len(ends))[:taken] {
			s.offer(stem, ends[i], weight*ratio(len(ends), taken))
		}
		n -= taken
	}
	n = min(n, members.slots)
	for range n {
		if e, ok := members.draw(s.random); ok && !near[e] {
			s.offer(stem, e, weight*ratio(members.slots, n))
		}
	}
}

// nextRing returns the elements that share a fact with one of the ring and are not
// yet near, and marks them. It follows at most limit facts, and so skips hubs.
func nextRing(s *structure.Structure, ring []structure.Element, near map[structure.Element]bool,
	limit int) (next []structure.Element) {
	for _, e := range ring {
		for _, r := range s.Relations() {
			for position := 0; r.Arity() > 1 && position < r.Arity() && limit > 0; position++ {
				facts := r.At(position, e)
				if facts.Len() > limit {
					continue
				}
				limit -= facts.Len()
				for i := range facts.Len() {
					for _, other := range r.Tuple(facts.Get(i)) {
						if !near[other] {
							next, near[other] = append(next, other), true
						}
					}
				}
			}
		}
	}
	return next
}
