package gaifman

import (
	"bytes"
	"cmp"
	"context"
	"encoding/binary"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"

	"folearn/internal/numbering"
	"folearn/structure"
)

// CensusSection names the section of a structure that holds its census.
const CensusSection = "census"

const (
	censusVersion = 1
	storedRank    = 2  // enough for the default rank of exact learning
	sampleSize    = 64 // members kept of each class
	censusChunk   = 4096
)

// Census counts the elements of a structure by local counting type, at each
// rank below some bound. It is immutable.
type Census struct {
	s       *structure.Structure
	options Options
	ranks   [][]censusClass
}

// The sample of a class holds its members that come first in a fixed shuffled
// order, so it depends on nothing else and is spread over the structure.
type censusClass struct {
	size   int
	sample []structure.Element
}

func shuffled(e structure.Element) uint64 {
	x := (uint64(e) + 1) * numbering.Golden
	return (x ^ x>>32) * numbering.Golden
}

func byShuffle(a, b structure.Element) int { return cmp.Compare(shuffled(a), shuffled(b)) }

func (c *censusClass) add(e structure.Element) {
	if len(c.sample) == sampleSize {
		if byShuffle(e, c.sample[sampleSize-1]) > 0 {
			return
		}
		c.sample = c.sample[:sampleSize-1]
	}
	at, _ := slices.BinarySearchFunc(c.sample, e, byShuffle)
	c.sample = slices.Insert(c.sample, at, e)
}

// TakeCensus returns the census that first-order types of a rank need: that of
// all lower ranks. Where s holds a stored one that fits, it reads no element.
// Otherwise it reads all, on that many goroutines. It ignores o.Groups.
func TakeCensus(ctx context.Context, s *structure.Structure, rank, workers int, o Options) (*Census, error) {
	o.Groups = nil
	c := &Census{s: s, options: o}
	if !o.Cut {
		c.ranks = decodeCensus(s)
		c.ranks = c.ranks[:min(rank, len(c.ranks))]
	}
	if len(c.ranks) == rank {
		return c, nil
	}
	// A type determines those of lower rank, so one pass serves all.
	t := NewTyper(ctx, s, o)
	classes, _ := c.scan(ctx, rank-1, workers, s.Size())
	c.ranks = make([][]censusClass, rank)
	for r := rank - 1; r >= 0; r-- {
		classes = mergeClasses(t, r, classes)
		c.ranks[r] = classes
	}
	return c, ctx.Err()
}

// scan returns the classes that each worker found in its share of the
// elements, or false if one found more than limit.
func (c *Census) scan(ctx context.Context, rank, workers, limit int) ([]censusClass, bool) {
	found := make([][]censusClass, min(workers, c.s.Size()/censusChunk+1))
	var next atomic.Int64
	var running sync.WaitGroup
	for worker := range found {
		running.Go(func() {
			var classes numbering.Map[Type, censusClass]
			t := NewTyper(ctx, c.s, c.options)
			typeOf := t.scanner(rank)
			for ctx.Err() == nil && len(classes.Values) <= limit {
				from := int(next.Add(censusChunk) - censusChunk)
				if from >= c.s.Size() {
					break
				}
				for e := from; e < min(from+censusChunk, c.s.Size()) && !t.cancelled(); e++ {
					class := classes.At(typeOf(structure.Element(e)))
					class.size++
					class.add(structure.Element(e))
				}
			}
			found[worker] = classes.Values
		})
	}
	running.Wait()
	isTooMany := func(classes []censusClass) bool { return len(classes) > limit }
	return slices.Concat(found...), !slices.ContainsFunc(found, isTooMany)
}

// scanner returns Of for a pass over all elements.
func (t *Typer) scanner(rank int) func(structure.Element) Type {
	t.paletteIndexes = make([]uint8, t.s.Size())
	if rank < 2 {
		t.walker.capacity = 1 << 10 // little else is read twice, so stay in the cache
	}
	if rank != 1 || t.cut {
		return func(e structure.Element) Type { return t.Of(rank, e) }
	}
	for e := 0; e < t.s.Size() && (e%censusChunk != 0 || t.ctx.Err() == nil); e++ {
		t.colourOf(structure.Element(e)) // in order, which is far quicker than as they are met
	}
	return t.ofOne
}

// ofOne is Of(1, e) where no hub is cut and there are no groups. It keeps nothing of e.
func (t *Typer) ofOne(e structure.Element) Type {
	t.tuples++
	own := t.colourOf(e)
	t.lone = vertex{element: e, site: &t.loneSite}
	t.loneSite.wide = t.loneSite.wide[:0]
	for _, edge := range t.readEdges(&t.lone) {
		colour := t.colourOf(edge.element)
		t.count(t.union(edge.label, t.spread(colour, 1<<1)), colour, 1)
	}
	return t.collect(head(localKind, 1, 1), own, 0)
}

func (t *Typer) colourOf(e structure.Element) Type {
	if index := t.paletteIndexes[e]; index != 0 {
		return t.palette[index-1]
	}
	t.lone = vertex{element: e}
	return t.colour(&t.lone)
}

// mergeClasses unites the classes that t does not tell apart at a rank.
func mergeClasses(t *Typer, rank int, classes []censusClass) []censusClass {
	var merged numbering.Map[Type, censusClass]
	for _, class := range classes {
		if t.cancelled() {
			break
		}
		whole := merged.At(t.Of(rank, class.sample[0]))
		whole.size += class.size
		for _, e := range class.sample {
			whole.add(e)
		}
	}
	slices.SortFunc(merged.Values, func(a, b censusClass) int { return byShuffle(a.sample[0], b.sample[0]) })
	return merged.Values
}

// EncodeCensus takes the census of s on that many goroutines, and returns it
// as the data of CensusSection.
func EncodeCensus(ctx context.Context, s *structure.Structure, workers int) ([]byte, error) {
	c, err := TakeCensus(ctx, s, storedRank, workers, Options{HubDegree: HubDegree(storedRank)})
	if err != nil {
		return nil, err
	}
	data := censusHeader(s)
	for _, classes := range c.ranks {
		data = binary.AppendUvarint(data, uint64(len(classes)))
		for _, class := range classes {
			data = binary.AppendUvarint(data, uint64(class.size))
			for _, e := range class.sample {
				data = binary.AppendUvarint(data, uint64(e))
			}
		}
	}
	return data, nil
}

// censusHeader describes what a census depends on. Sections outlive hiding and
// adding relations, so each is summed up by its size and some of its facts.
func censusHeader(s *structure.Structure) []byte {
	header := fmt.Appendf(nil, "census %d of %d\n", censusVersion, s.Size())
	for _, r := range s.Relations() {
		header = fmt.Appendf(header, "%q/%d %d", r.Name(), r.Arity(), r.Len())
		for f := 0; f < r.Len(); f += 1 + r.Len()/16 {
			header = fmt.Append(header, r.Tuple(structure.Fact(f)))
		}
	}
	for _, a := range s.Attributes() {
		if IsAtomic(a) {
			header = fmt.Appendf(header, "%q %d %d", a.Name(), a.Len(), a.Distinct())
		}
	}
	return append(header, 0)
}

// decodeCensus returns the census stored in s, or nil if there is none that
// this version wrote for these relations. It can always be taken again.
func decodeCensus(s *structure.Structure) (ranks [][]censusClass) {
	data := s.Section(CensusSection)
	if data == nil {
		return nil
	}
	data, ok := bytes.CutPrefix(data, censusHeader(s))
	next := func(least, most int) int {
		n, length := binary.Uvarint(data)
		isInRange := uint64(least) <= n && n < uint64(most+1)
		ok = ok && length > 0 && isInRange
		if !ok {
			return 0
		}
		data = data[length:]
		return int(n)
	}
	for range storedRank {
		classes := make([]censusClass, next(0, len(data)))
		for i := range classes {
			classes[i].size = next(1, s.Size())
			for range min(classes[i].size, sampleSize) {
				classes[i].sample = append(classes[i].sample, structure.Element(next(0, s.Size()-1)))
			}
		}
		ranks = append(ranks, classes)
	}
	if !ok {
		return nil
	}
	return ranks
}
