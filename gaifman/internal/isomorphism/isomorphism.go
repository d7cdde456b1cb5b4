// Package isomorphism compares small structures by colour refinement. Where
// that leaves several elements of one colour, one is singled out and tried
// against each candidate. Hashes only prune: an isomorphism is accepted once
// its facts have been checked.
package isomorphism

import (
	"cmp"
	"slices"

	"folearn/gaifman/internal/facts"
	"folearn/internal/numbering"
	"folearn/structure"
)

// Structure has the elements 0, 1, ..., of which some are singled out. It is immutable.
type Structure struct {
	facts   []facts.Fact // sorted
	colours []uint64
	singled []structure.Element
}

// Budget is told of work, and reports whether it may go on. Once it has said
// no, structures are no longer found to be isomorphic.
type Budget func(steps int) bool

// New returns the structure of some different facts. It keeps them.
func New(size int, all []facts.Fact) Structure {
	slices.SortFunc(all, facts.Compare)
	return Structure{facts: all, colours: make([]uint64, size)}
}

// Facts returns the number of facts.
func (p Structure) Facts() int { return len(p.facts) }

// Colour is equal for two elements if an automorphism exchanges them.
func (p Structure) Colour(e structure.Element) uint64 { return p.colours[e] }

// Hash is equal for isomorphic structures.
func (p Structure) Hash() (total uint64) {
	for _, c := range p.colours {
		total += mix(c, 0)
	}
	return total
}

func mix(a, b uint64) uint64 {
	h := (a*numbering.Golden + b + 1) * 0xBF58476D1CE4E5B9
	return h ^ h>>29
}

// SingleOut gives each of some elements a colour of its own, and refines until the colours are stable.
func (p Structure) SingleOut(spend Budget, elements ...structure.Element) Structure {
	p.colours, p.singled = slices.Clone(p.colours), slices.Concat(p.singled, elements)
	for i, e := range elements {
		p.colours[e] = mix(p.colours[e], 1<<40+uint64(i))
	}
	for before, now := 0, 1; now > before && spend(len(p.facts)+4*len(p.colours)); {
		p.refine()
		before, now = now, len(slices.Compact(slices.Sorted(slices.Values(p.colours))))
	}
	return p
}

// refine mixes into each colour those of the facts at its element.
func (p Structure) refine() {
	next := make([]uint64, len(p.colours))
	for _, f := range p.facts {
		h := uint64(f.Symbol)
		for _, arg := range f.Args {
			h = mix(h, p.colours[arg])
		}
		for position, arg := range f.Args {
			next[arg] += mix(h, uint64(position))
		}
	}
	for i := range next {
		p.colours[i] = mix(p.colours[i], next[i])
	}
}

// Exists reports whether an isomorphism takes p to q, and the elements singled
// out in p to those in q. Both must come from like calls of [Structure.SingleOut].
func Exists(spend Budget, p, q Structure) bool {
	lookAlike := len(p.colours) == len(q.colours) && len(p.facts) == len(q.facts) && p.Hash() == q.Hash()
	if !lookAlike || !spend(4*len(p.facts)+8*len(p.colours)) {
		return false
	}
	from, to := p.byColour(), q.byColour()
	if p.mapsOnto(q, from, to) {
		return true
	}
	for i := 1; i < len(from); i++ {
		if colour := p.colours[from[i]]; colour == p.colours[from[i-1]] {
			finer := p.SingleOut(spend, from[i])
			return slices.ContainsFunc(to, func(j structure.Element) bool {
				return q.colours[j] == colour && spend(1) && Exists(spend, finer, q.SingleOut(spend, j))
			})
		}
	}
	return false
}

// byColour returns the elements sorted by colour.
func (p Structure) byColour() []structure.Element {
	order := make([]structure.Element, len(p.colours))
	for i := range order {
		order[i] = structure.Element(i)
	}
	slices.SortStableFunc(order, func(a, b structure.Element) int { return cmp.Compare(p.colours[a], p.colours[b]) })
	return order
}

// mapsOnto reports whether taking each of from to its place in to is an isomorphism.
func (p Structure) mapsOnto(q Structure, from, to []structure.Element) bool {
	images := make([]structure.Element, len(from))
	for i, e := range from {
		images[e] = to[i]
	}
	var image facts.Fact
	for _, f := range p.facts {
		image.Symbol, image.Args = f.Symbol, image.Args[:0]
		for _, arg := range f.Args {
			image.Args = append(image.Args, images[arg])
		}
		if _, found := slices.BinarySearchFunc(q.facts, image, facts.Compare); !found {
			return false
		}
	}
	return slices.EqualFunc(p.singled, q.singled, func(e, image structure.Element) bool { return images[e] == image })
}
