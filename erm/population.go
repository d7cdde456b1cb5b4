package erm

import (
	"math/rand/v2"
	"slices"

	"folearn/erm/learn"
	"folearn/logic"
	"folearn/structure"
)

// population is the set of elements that may stand in one column of the examples. It
// is a union of lists that overlap and have gaps, and is sampled without being listed.
type population struct {
	lists   []elementList
	tickets int // the lengths of the lists together
}

// elementList has each element of a set once, and perhaps others.
type elementList struct {
	len int
	get func(i int) structure.Element
	has func(structure.Element) bool
}

// newPopulation returns the elements of a sort, together with those that the examples have in the column, which
// must be sorted. If no fact mentions any of the latter, as with the verdicts in verdict(case, accept), they alone
// are the population.
func newPopulation(s *structure.Structure, sort Sort, seen []structure.Element) population {
	var p population
	isMentioned := func(e structure.Element) bool { return occursBeside(s, nil, e) }
	if len(sort) == 0 && slices.ContainsFunc(seen, isMentioned) {
		p.add(elementList{
			len: s.Size(),
			get: func(i int) structure.Element { return structure.Element(i) },
			has: func(structure.Element) bool { return true },
		})
		return p
	}
	for _, position := range sort {
		r, at := s.Relation(position.Relation, position.Arity), position.Argument-1
		if r != nil && r.Len() > 0 {
			keys := r.Keys(at)
			p.add(elementList{keys.Len(), keys.Get, func(e structure.Element) bool { return r.At(at, e).Len() > 0 }})
		}
	}
	rest := slices.DeleteFunc(slices.Clone(seen), p.has)
	p.add(elementList{
		len: len(rest),
		get: func(i int) structure.Element { return rest[i] },
		has: func(e structure.Element) bool { _, found := slices.BinarySearch(rest, e); return found },
	})
	if all := p.upTo(listedPopulation); all != nil {
		return population{tickets: len(all), lists: []elementList{{
			len: len(all),
			get: func(i int) structure.Element { return all[i] },
			has: func(e structure.Element) bool { _, found := slices.BinarySearch(all, e); return found },
		}}}
	}
	return p
}

// classesOf returns the names in each column of tuples that has a few, which no fact mentions.
func classesOf(s *structure.Structure, examples labelled) (classes map[logic.Var][]string) {
	isMentioned := func(e structure.Element) bool { return occursBeside(s, nil, e) }
	for column, v := range learn.Variables(examples.arity) {
		if examples.arity == 1 || isMentioned(examples.tuple(0)[column]) {
			continue
		}
		if seen := examples.distinct(column); len(seen) <= MaxLabels && !slices.ContainsFunc(seen, isMentioned) {
			if classes == nil {
				classes = map[logic.Var][]string{}
			}
			classes[v] = names(s, seen)
		}
	}
	return classes
}

// listedPopulation is the size up to which a population is listed, so that no draw fails.
const listedPopulation = 200_000

func (p *population) add(list elementList) {
	p.lists, p.tickets = append(p.lists, list), p.tickets+list.len
}

func (p population) has(e structure.Element) bool { return p.firstWith(e) >= 0 }

func (p population) firstWith(e structure.Element) int {
	return slices.IndexFunc(p.lists, func(list elementList) bool { return list.has(e) })
}

// draw gives each element with the chance 1/p.tickets, and otherwise fails.
func (p population) draw(random *rand.Rand) (structure.Element, bool) {
	ticket := random.IntN(p.tickets)
	for i, list := range p.lists {
		if ticket < list.len {
			e := list.get(ticket)
			return e, p.firstWith(e) == i
		}
		ticket -= list.len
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
