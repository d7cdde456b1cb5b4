package types

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"folearn/gaifman"
	"folearn/gaifman/internal/facts"
	"folearn/gaifman/internal/isomorphism"
	"folearn/structure"
)

// Ball returns the elements within radius of centre, which comes first.
func Ball(s *structure.Structure, centre structure.Element, radius int) []structure.Element {
	return ballIn(gaifman.NewWalker(s, 0), centre, min(radius, s.Size()))
}

func ballIn(w *gaifman.Walker, centre structure.Element, radius int) []structure.Element {
	near, _ := w.Ball([]structure.Element{centre}, radius)
	slices.Sort(near[1:])
	return near
}

// ByRadius puts two elements in one class just when their neighbourhoods of the
// radius are isomorphic, centre to centre. The classes are sorted by falling size.
// Past a fixed amount of work for each element, it fails with [gaifman.ErrTooLarge].
func ByRadius(ctx context.Context, s *structure.Structure, radius int) ([]Class, error) {
	if radius < 0 {
		return nil, errors.New("the radius must not be negative")
	}
	v := &ballReader{
		ctx: ctx, s: s, radius: min(radius, s.Size()),
		walker: gaifman.NewWalker(s, 0), vocabulary: facts.NewVocabulary(s), hubs: map[structure.Element]factsByLast{},
		left: mostSteps / 4, // its steps are longer than those of ByRank
	}
	var classes []Class
	alike := map[uint64][]int{}               // by hash
	models := map[int]isomorphism.Structure{} // only of classes that have been compared
	for e := range structure.Element(s.Size()) {
		v.left += stepsPerElement
		own := v.around(e)
		hash := own.Hash()
		i := slices.IndexFunc(alike[hash], func(class int) bool {
			if _, kept := models[class]; !kept {
				models[class] = v.around(classes[class][0])
				v.kept += models[class].Facts()
			}
			return isomorphism.Exists(v.spend, own, models[class])
		})
		if err := v.err(); err != nil {
			return nil, err
		}
		if i < 0 {
			i = len(alike[hash])
			alike[hash] = append(alike[hash], len(classes))
			classes = append(classes, nil)
		}
		classes[alike[hash][i]] = append(classes[alike[hash][i]], e)
	}
	sortBySize(classes)
	return classes, nil
}

// ballReader holds what ByRadius has read, and the work that is left to it.
type ballReader struct {
	ctx        context.Context
	s          *structure.Structure
	radius     int
	walker     *gaifman.Walker
	vocabulary *facts.Vocabulary
	hubs       map[structure.Element]factsByLast // so that a ball with a hub need not read all its facts
	left       int                               // steps
	kept       int                               // facts that stay in memory
}

// factsByLast holds the facts that start at one element, by their last argument.
type factsByLast map[structure.Element][]facts.Fact

const mostKept = 1 << 22

func (v *ballReader) err() error {
	if v.left < 0 || v.kept > mostKept {
		return fmt.Errorf("%w; try a lower radius", gaifman.ErrTooLarge)
	}
	return v.ctx.Err()
}

// factsFrom returns facts that start at e, among which are all that lie within ball.
func (v *ballReader) factsFrom(e structure.Element, ball []structure.Element) (found []facts.Fact) {
	const hubFacts = 64
	if byLast, isHub := v.hubs[e]; isHub {
		for _, last := range ball {
			found = append(found, byLast[last]...)
		}
		v.left -= 2*len(ball) + 8*len(found)
		return found
	}
	all := v.vocabulary.At(v.s, e)
	v.left -= 8 * len(all)
	found = slices.DeleteFunc(all, func(f facts.Fact) bool { return f.Args[0] != e })
	if len(all) > hubFacts && v.kept < mostKept/4 {
		v.hubs[e] = factsByLast{}
		v.kept += len(found)
		for _, f := range found {
			last := f.Args[len(f.Args)-1]
			v.hubs[e][last] = append(v.hubs[e][last], f)
		}
	}
	return found
}

// around returns the neighbourhood of centre, which is its element 0 and is singled out.
func (v *ballReader) around(centre structure.Element) isomorphism.Structure {
	ball := ballIn(v.walker, centre, v.radius)
	var within []facts.Fact
	for i := 0; i < len(ball) && v.left >= 0; i++ {
		for _, f := range v.factsFrom(ball[i], ball) {
			places := make([]structure.Element, 0, len(f.Args))
			for _, arg := range f.Args {
				if i, inside := slices.BinarySearch(ball[1:], arg); inside {
					places = append(places, structure.Element(i+1))
				} else if arg == centre {
					places = append(places, 0)
				}
			}
			if len(places) == len(f.Args) {
				within = append(within, facts.Fact{Symbol: f.Symbol, Args: places})
			}
		}
	}
	return isomorphism.New(len(ball), within).SingleOut(v.spend, 0)
}

func (v *ballReader) spend(steps int) bool {
	v.left -= steps
	return v.err() == nil
}
