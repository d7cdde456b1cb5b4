package types

import (
	"context"
	"errors"
	"slices"

	"folearn/gaifman"
	"folearn/gaifman/internal/facts"
	"folearn/structure"
)

// Neighbourhoods are compared by colour refinement. Where that leaves several
// elements of one colour, one is singled out and tried against each candidate.
// Hashes only prune: an isomorphism is accepted once its facts have been checked.

// Ball returns the elements within radius of centre, which comes first.
func Ball(s *structure.Structure, centre structure.Element, radius int) []structure.Element {
	return ballIn(gaifman.NewWalker(s, 0), centre, min(radius, s.Size()))
}

func ballIn(w *gaifman.Walker, centre structure.Element, radius int) []structure.Element {
	near, _ := w.Ball([]structure.Element{centre}, radius, nil)
	slices.Sort(near)
	return slices.Insert(slices.DeleteFunc(slices.Compact(near), func(e structure.Element) bool { return e == centre }), 0, centre)
}

// ByRadius puts two elements in one class just when their neighbourhoods of the
// radius are isomorphic, centre to centre. The classes are sorted by falling size.
func ByRadius(ctx context.Context, s *structure.Structure, radius int) ([]Class, error) {
	if radius < 0 {
		return nil, errors.New("the radius must not be negative")
	}
	walker, vocabulary := gaifman.NewWalker(s, 0), facts.NewVocabulary(s)
	around := func(e structure.Element) sphere {
		walker.Trim()
		return newSphere(s, vocabulary, ballIn(walker, e, min(radius, s.Size())))
	}
	var classes []Class
	alike := map[uint64][]int{} // by the sum of the colours
	models := map[int]sphere{}  // only of classes that have been compared
	for e := range structure.Element(s.Size()) {
		own := around(e)
		hash := sum(own.colours)
		i := slices.IndexFunc(alike[hash], func(class int) bool {
			if _, kept := models[class]; !kept {
				models[class] = around(classes[class][0])
			}
			return isomorphic(ctx, own, models[class])
		})
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		if i < 0 {
			i, alike[hash], classes = len(alike[hash]), append(alike[hash], len(classes)), append(classes, nil)
		}
		classes[alike[hash][i]] = append(classes[alike[hash][i]], e)
	}
	sortBySize(classes)
	return classes, nil
}

// sphere is a neighbourhood with its elements numbered from 0, the centre.
type sphere struct {
	facts   [][]uint32 // a symbol and its arguments, sorted
	colours []uint64   // stable under refinement
}

func newSphere(s *structure.Structure, v *facts.Vocabulary, ball []structure.Element) sphere {
	p := sphere{colours: make([]uint64, len(ball))}
	for _, e := range ball {
		for _, f := range v.At(s, e) {
			words := []uint32{f.Symbol}
			for _, arg := range f.Args {
				if i, inside := slices.BinarySearch(ball[1:], arg); inside {
					words = append(words, uint32(i+1))
				} else if arg == ball[0] {
					words = append(words, 0)
				}
			}
			if f.Args[0] == e && len(words) > len(f.Args) {
				p.facts = append(p.facts, words)
			}
		}
	}
	slices.SortFunc(p.facts, slices.Compare)
	return p.singleOut(0)
}

func mix(a, b uint64) uint64 {
	h := (a*0x9E3779B97F4A7C15 + b + 1) * 0xBF58476D1CE4E5B9
	return h ^ h>>29
}

func sum(colours []uint64) (total uint64) {
	for _, c := range colours {
		total += mix(c, 0)
	}
	return total
}

// singleOut gives element i a colour of its own, and refines.
func (p sphere) singleOut(i int) sphere {
	p.colours = slices.Clone(p.colours)
	p.colours[i] = mix(p.colours[i], 1<<40)
	for before, now := 0, 1; now > before; {
		next := make([]uint64, len(p.colours))
		for _, f := range p.facts {
			h := uint64(f[0])
			for _, arg := range f[1:] {
				h = mix(h, p.colours[arg])
			}
			for position, arg := range f[1:] {
				next[arg] += mix(h, uint64(position))
			}
		}
		for i := range next {
			p.colours[i] = mix(p.colours[i], next[i])
		}
		before, now = now, len(slices.Compact(slices.Sorted(slices.Values(p.colours))))
	}
	return p
}

// byColour returns the elements sorted by colour.
func (p sphere) byColour() []int {
	order := make([]int, len(p.colours))
	for i := range order {
		order[i] = i
	}
	slices.SortStableFunc(order, func(a, b int) int { return slices.Compare(p.colours[a:a+1], p.colours[b:b+1]) })
	return order
}

func isomorphic(ctx context.Context, p, q sphere) bool {
	if len(p.colours) != len(q.colours) || len(p.facts) != len(q.facts) || sum(p.colours) != sum(q.colours) || ctx.Err() != nil {
		return false
	}
	from, to := p.byColour(), q.byColour()
	if p.mapsOnto(q, from, to) {
		return true
	}
	for i := 1; i < len(from); i++ {
		if colour := p.colours[from[i]]; colour == p.colours[from[i-1]] {
			finer := p.singleOut(from[i])
			return slices.ContainsFunc(to, func(j int) bool { return q.colours[j] == colour && isomorphic(ctx, finer, q.singleOut(j)) })
		}
	}
	return false
}

// mapsOnto reports whether taking each of from to its place in to is an isomorphism.
func (p sphere) mapsOnto(q sphere, from, to []int) bool {
	images := make([]uint32, len(from))
	for i, e := range from {
		images[e] = uint32(to[i])
	}
	var image []uint32
	for _, f := range p.facts {
		image = append(image[:0], f[0])
		for _, arg := range f[1:] {
			image = append(image, images[arg])
		}
		if _, found := slices.BinarySearchFunc(q.facts, image, slices.Compare); !found {
			return false
		}
	}
	return images[0] == 0
}
