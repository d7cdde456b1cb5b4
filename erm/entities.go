package erm

import (
	"maps"
	"math"
	"math/rand/v2"
	"slices"

	"folearn/internal/lists"
	"folearn/structure"
)

// Several examples may be rows about one entity, such as the visits of a patient. If they share
// a label, then a formula that remembers the patients scores well on held-out visits, and says
// nothing of new patients. This file finds such an entity, so that folds can keep it whole.

const (
	// fewestEntities is the number of values below which a column holds categories, which new data will have too.
	fewestEntities = 20
	// entitySteps is the most references that are followed from an example to its entity.
	entitySteps = 2
)

// entityColumn is a column or reference that may tell which entity each example is about.
type entityColumn struct {
	name      string
	keys      []int64 // by example
	isOrdered bool    // it holds numbers or dates
}

// findEntity returns the column whose values do most to settle the labels, if one does so as an entity would.
func (t *task) findEntity(examples labelled) (best entityColumn, found bool) {
	labels, mostSettled := newLabelSpread(examples, t.Seed), 0.0
	consider := func(column entityColumn) {
		if settled := labels.settledBy(column); settled > mostSettled {
			best, mostSettled = column, settled
		}
	}
	for _, a := range elementAttributes(t.structure) {
		if a.Distinct() >= fewestEntities {
			consider(entityColumn{a.Name(), codesAt(a, examples.elements), a.Kind() != structure.Text})
		}
	}
	own := lists.Map(examples.elements, func(e structure.Element) int64 { return int64(e) })
	followReferences(t.structure, own, entitySteps, consider)
	return best, mostSettled > 0
}

// followReferences visits the elements that up to so many references lead to from the given ones. A reference is
// a binary relation that gives each element at most one other.
func followReferences(s *structure.Structure, from []int64, steps int, visit func(entityColumn)) {
	for _, r := range s.Relations() {
		for position := range r.Arity() {
			if r.Arity() != 2 || r.MaxDegree(position) != 1 || r.Distinct(1-position) < fewestEntities {
				continue
			}
			to, reached := slices.Repeat([]int64{noValue}, len(from)), 0
			for i, e := range from {
				if e == noValue {
					continue
				}
				if facts := r.At(position, structure.Element(e)); facts.Len() > 0 {
					to[i] = int64(r.Element(facts.Get(0), 1-position))
					reached++
				}
			}
			if reached < fewestEntities {
				continue
			}
			visit(entityColumn{name: r.Name(), keys: to})
			if steps > 1 {
				followReferences(s, to, steps-1, visit)
			}
		}
	}
}

// labelSpread measures how much the labels of pairs of examples differ.
type labelSpread struct {
	examples labelled
	order    []int   // random, since a file may be sorted by label
	chance   float64 // the mean distance of two examples
}

func newLabelSpread(examples labelled, seed uint64) *labelSpread {
	l := &labelSpread{examples: examples, order: rand.New(rand.NewPCG(seed, 5)).Perm(examples.len())}
	l.chance = l.meanStep(l.order)
	return l
}

func (l *labelSpread) distance(i, j int) float64 {
	if quantities := l.examples.quantities; quantities != nil {
		gap := quantities[i] - quantities[j]
		return gap * gap
	}
	if l.examples.classes[i] != l.examples.classes[j] {
		return 1
	}
	return 0
}

// meanStep returns the mean distance between each of the examples and the next.
func (l *labelSpread) meanStep(examples []int) (mean float64) {
	for i := 1; i < len(examples); i++ {
		mean += l.distance(examples[i-1], examples[i]) / float64(len(examples)-1)
	}
	return mean
}

// settledBy estimates how many labels follow from that of another example with the same key. It returns 0 unless
// the column has many values, two examples with one value differ at most half as much as two random ones do, and
// that cannot be chance.
func (l *labelSpread) settledBy(column entityColumn) float64 {
	latest, pairs, within := map[int64]int{}, 0.0, 0.0
	for _, i := range l.order {
		key := column.keys[i]
		if key == noValue {
			continue
		}
		if other, ok := latest[key]; ok {
			pairs, within = pairs+1, within+l.distance(i, other)
		}
		latest[key] = i
	}
	if len(latest) < fewestEntities || l.chance == 0 {
		return 0
	}
	// By chance, within/chance would be pairs, with this variance for each.
	variance := 2.0
	if l.examples.quantities == nil {
		variance = (1 - l.chance) / l.chance
	}
	const deviations = 3.5
	settled := pairs - within/l.chance
	if settled < pairs/2 || settled < deviations*math.Sqrt(pairs*variance) {
		return 0
	}
	inKeyOrder := lists.Map(slices.Sorted(maps.Keys(latest)), func(key int64) int { return latest[key] })
	if column.isOrdered && l.meanStep(inKeyOrder) < l.chance/2 {
		return 0 // near values have like labels too, so this is a measurement, such as an age
	}
	return settled
}
