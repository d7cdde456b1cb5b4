package erm

import (
	"math/rand/v2"
	"slices"

	"folearn/erm/learn"
	"folearn/internal/lists"
	"folearn/logic"
	"folearn/structure"
)

// population is the set of elements that may stand in one column of the examples. It
// is a union of lists that overlap and have gaps, and is sampled without being listed.
type population struct {
	lists []elementList
	slots int // the lengths of the lists together
}

// elementList has each element of a set once, and perhaps others.
type elementList struct {
	len int
	get func(i int) structure.Element
	has func(structure.Element) bool
}

// sortedList returns the list of some elements in ascending order.
func sortedList(elements []structure.Element) elementList {
	return elementList{
		len: len(elements),
		get: func(i int) structure.Element { return elements[i] },
		has: func(e structure.Element) bool {
			_, found := slices.BinarySearch(elements, e)
			return found
		},
	}
}

// newPopulation returns the elements of a sort, together with those that the examples have in the column, which
// must be sorted. If no fact mentions any of the latter, as with the verdicts in verdict(case, accept), they alone
// are the population.
func newPopulation(s *structure.Structure, sort Sort, seen []structure.Element) (p population) {
	if len(sort) == 0 && anyIsMentioned(s, seen) {
		p.add(elementList{
			len: s.Size(),
			get: func(i int) structure.Element { return structure.Element(i) },
			has: func(structure.Element) bool { return true },
		})
		return p
	}
	for r, position := range sort.positionsIn(s) {
		keys := r.Keys(position)
		p.add(elementList{keys.Len(), keys.Get, func(e structure.Element) bool { return r.At(position, e).Len() > 0 }})
	}
	p.add(sortedList(slices.DeleteFunc(slices.Clone(seen), p.has)))
	if all := p.upTo(listedPopulation); all != nil {
		return population{[]elementList{sortedList(all)}, len(all)}
	}
	return p
}

func anyIsMentioned(s *structure.Structure, elements []structure.Element) bool {
	return slices.ContainsFunc(elements, func(e structure.Element) bool { return isMentioned(s, e, nil) })
}

// classesOf returns the Classes of a model: the elements in each column of the tuples, if they are few and no fact
// mentions any of them.
func classesOf(s *structure.Structure, examples labelled) map[logic.Var][]string {
	classes := map[logic.Var][]string{}
	for column, v := range learn.Variables(examples.arity) {
		if examples.arity == 1 || isMentioned(s, examples.tuple(0)[column], nil) {
			continue
		}
		if seen := examples.distinct(column); len(seen) <= MaxLabels && !anyIsMentioned(s, seen) {
			classes[v] = lists.Map(seen, s.Name)
		}
	}
	return classes
}

// listedPopulation is the size up to which a population is listed, so that no draw fails.
const listedPopulation = 200_000

func (p *population) add(list elementList) {
	p.lists, p.slots = append(p.lists, list), p.slots+list.len
}

func (p population) has(e structure.Element) bool { return p.firstWith(e) >= 0 }

func (p population) firstWith(e structure.Element) int {
	return slices.IndexFunc(p.lists, func(list elementList) bool { return list.has(e) })
}

// draw gives each element with the chance 1/p.slots, and otherwise fails.
func (p population) draw(random *rand.Rand) (structure.Element, bool) {
	slot := random.IntN(p.slots)
	for i, list := range p.lists {
		if slot < list.len {
			e := list.get(slot)
			return e, p.firstWith(e) == i
		}
		slot -= list.len
	}
	return 0, false
}

// upTo returns the elements in ascending order, or nil if there may be more than limit.
func (p population) upTo(limit int) (all []structure.Element) {
	for _, list := range p.lists {
		if list.len > limit {
			return nil
		}
		for i := range list.len {
			if e := list.get(i); list.has(e) {
				all = append(all, e)
			}
		}
		slices.Sort(all)
		all = slices.Compact(all)
		if len(all) > limit {
			return nil
		}
	}
	return all
}
