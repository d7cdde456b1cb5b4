package postclass

// A short formula for vectors that the class can separate. Each term grows from
// one accepted vector until it shuts out the rejected ones, and takes on more of
// that vector's bits until it agrees with all the other terms and the vectors
// still to cover. A term is true on nothing below its own bits, so the
// disjunction is in the class.

import (
	"cmp"
	"context"
	"encoding/binary"
	"iter"
	"math"
	"math/bits"
	"slices"

	"folearn/internal/bitset"
	"folearn/internal/lists"
)

// A literal says that a feature has at least a level, or if negated that it has not.
type literal struct {
	feature int
	level   int32
	negated bool
}

func (l literal) holdsAt(level int32) bool { return (level >= l.level) != l.negated }

// A term is a conjunction.
type term []literal

func (t term) holds(v *vector) bool {
	return !slices.ContainsFunc(t, func(l literal) bool { return !l.holdsAt(v.levels[l.feature]) })
}

type shortener struct {
	*table
	ctx                context.Context
	accepted, rejected *index
	open               blockSet   // the accepted vectors that no term covers
	samples            []blockSet // of the blocks; the last has all
	yes, no            blockList  // scratch space of grow
	terms              []term

	// The supports of the terms and the open vectors, unless the class is M. They repeat far more than vectors do.
	supports     []bitset.Set // the distinct ones
	uses         []int        // of each
	supportIndex map[string]int
	toAgree      []bitset.Set // those that are in use
}

const (
	seedsPerTerm = 24
	// agreementWork bounds the check of one term. Past it, the term keeps all its bits.
	agreementWork = 2_000_000
)

// shorten returns terms that cover the accepted vectors and none of the rejected.
func (t *table) shorten(ctx context.Context, accepted, rejected []*vector) []term {
	terms, _ := t.shortenWithin(ctx, accepted, rejected, len(accepted))
	return terms
}

// shortenWithin is shorten, but gives up with the first terms once it has so many.
func (t *table) shortenWithin(ctx context.Context, accepted, rejected []*vector, most int) (_ []term, complete bool) {
	s := shortener{
		table: t, ctx: ctx, accepted: t.index(accepted), rejected: t.index(rejected), open: fullSet(len(accepted)),
		samples: blockSamples(max(len(accepted), len(rejected))), supportIndex: map[string]int{},
	}
	for _, v := range accepted {
		s.countSupport(v.support, 1)
	}
	openAsGiven := fullSet(len(accepted))
	for left := len(accepted); left > 0; {
		if len(s.terms) == most {
			return s.terms, false
		}
		s.toAgree = s.toAgree[:0]
		for i, support := range s.supports {
			if s.uses[i] > 0 {
				s.toAgree = append(s.toAgree, support)
			}
		}
		var best term
		covered := 0
		for i, seed := range evenlySpaced(accepted, openAsGiven, left, min(left, max(2, seedsPerTerm-len(s.terms)/4))) {
			if i > 0 && ctx.Err() != nil {
				break
			}
			grown := s.grow(seed)
			n := countCommon(s.open, s.accepted.extentsOf(grown)...)
			if cmp.Or(n-covered, len(best)-len(grown)) > 0 {
				best, covered = grown, n
			}
		}
		s.terms, left = append(s.terms, best), left-covered
		for i := range common(s.open, s.accepted.extentsOf(best)...) {
			s.open.delete(i)
			openAsGiven.delete(s.accepted.given[i])
			s.countSupport(s.accepted.vectors[i].support, -1)
		}
		s.countSupport(s.support(best), 1)
	}
	s.dropNeedlessTerms()
	for i := range s.terms {
		s.centre(s.terms[i])
		slices.SortFunc(s.terms[i], func(a, b literal) int { return cmp.Or(a.feature-b.feature, int(a.level-b.level)) })
	}
	return s.terms, true
}

// evenlySpaced returns count of the open vectors, of which there are left, at even distances.
func evenlySpaced(vectors []*vector, open blockSet, left, count int) (seeds []*vector) {
	passed := 0
	for at, word := range meet(open) {
		for end := passed + bits.OnesCount64(word); len(seeds) < count && len(seeds)*left/count < end; {
			rest := word
			for range len(seeds)*left/count - passed {
				rest &= rest - 1
			}
			seeds = append(seeds, vectors[64*at+bits.TrailingZeros64(rest)])
		}
		passed += bits.OnesCount64(word)
	}
	return seeds
}

func (s *shortener) countSupport(support bitset.Set, uses int) {
	if s.mu == 0 {
		return
	}
	key, _ := binary.Append(nil, binary.LittleEndian, []uint64(support)) // words always encode
	i, ok := s.supportIndex[string(key)]
	if !ok {
		i, s.supportIndex[string(key)] = len(s.supports), len(s.supports)
		s.supports, s.uses = append(s.supports, support), append(s.uses, 0)
	}
	s.uses[i] += uses
}

// admitted yields the rejected vectors of which the term holds without its literal i.
func (s *shortener) admitted(t term, i int) iter.Seq[int] { return s.rejected.where(t[:i], t[i+1:]) }

func (s *shortener) isNeeded(t term, i int) bool {
	for range s.admitted(t, i) {
		return true
	}
	return false
}

// grow returns a term that holds of seed and of no rejected vector, and keeps the formula in the class.
func (s *shortener) grow(seed *vector) term {
	var literals []literal
	for j, level := range seed.levels {
		if level > 0 {
			literals = append(literals, literal{j, level, false})
		}
		if !s.monotone && level < s.top[j] {
			literals = append(literals, literal{j, level + 1, true})
		}
	}
	var t term
	onYes, onNo := lists.Map(literals, s.accepted.extent), lists.Map(literals, s.rejected.extent)
	// While the term holds of very many vectors, a sample of them chooses its next literal as well.
	for i, sample := range s.samples {
		enough := sampleBlocks
		if i == len(s.samples)-1 {
			enough = 1
		}
		s.no = s.no[:0].appendMeet(s.rejected.all, append(s.rejected.extentsOf(t), sample)...)
		if len(s.no) < enough {
			continue
		}
		s.yes = s.yes[:0].appendMeet(s.open, append(s.accepted.extentsOf(t), sample)...)
		for len(s.no) >= enough {
			best := s.bestLiteral(t, literals, onYes, onNo)
			t = append(t, literals[best])
			s.yes, s.no = s.yes.keep(onYes[best]), s.no.keep(onNo[best])
		}
	}
	for i := len(t) - 1; i >= 0; i-- {
		if !s.isNeeded(t, i) {
			t = slices.Delete(t, i, i+1)
		}
	}
	for i := range t {
		t[i].level = s.loosest(t, i)
	}
	return s.agree(t, seed)
}

// bestLiteral returns the literal outside t that shuts out the most of s.no for each of s.yes that it loses.
func (s *shortener) bestLiteral(t term, literals []literal, onYes, onNo []blockSet) (best int) {
	// A sample may lack the seed, of which every literal holds.
	yes, no := max(1, s.yes.common(s.open)), s.no.common(s.rejected.all)
	highest := math.Inf(-1)
	for i := range literals {
		if slices.Contains(t, literals[i]) {
			continue
		}
		if stay := s.no.common(onNo[i]); stay < no {
			kept := max(1, s.yes.common(onYes[i]))
			purity := float64(kept) / float64(kept+stay) * float64(yes+no) / float64(yes)
			if gain := float64(kept) * math.Log(purity); gain > highest {
				best, highest = i, gain
			}
		}
	}
	return best
}

// loosest returns the level at which literal i holds most widely while the term
// still shuts out every rejected vector.
func (s *shortener) loosest(t term, i int) int32 {
	l, level := t[i], int32(1)
	if l.negated {
		level = s.top[l.feature]
	}
	for j := range s.admitted(t, i) {
		if l.negated {
			level = min(level, s.rejected.levels[l.feature][j])
		} else {
			level = max(level, s.rejected.levels[l.feature][j]+1)
		}
		if level == l.level {
			break // it cannot be looser than it is
		}
	}
	return level
}

func (s *shortener) support(t term) bitset.Set {
	set := bitset.New(s.features)
	for _, l := range t {
		if !l.negated {
			set.Add(l.feature)
		}
	}
	return set
}

// agree adds bits of seed to t until it agrees with the rest, as seed does.
func (s *shortener) agree(t term, seed *vector) term {
	if s.mu == 0 {
		return t
	}
	others := s.toAgree
	search, needed := agreement{s.ctx, agreementWork}, len(t)
	for !seed.support.Within(s.support(t)) {
		choices := slices.Clone(seed.support)
		if own := s.support(t); own.Count() > 0 {
			disagreeing := search.disagreeing(others, own, s.mu-1)
			if disagreeing == nil && !search.gaveUp() {
				break
			}
			choices.DeleteAll(own)
			for _, i := range disagreeing {
				choices = choices.And(others[i])
			}
		}
		t = append(t, s.commonest(choices))
	}
	// A later bit may have made an earlier one needless.
	for i := len(t) - 2; i >= needed; i-- {
		rest := slices.Concat(t[:i], t[i+1:])
		if search.disagreeing(others, s.support(rest), s.mu-1) == nil && !search.gaveUp() {
			t = rest
		}
	}
	return t
}

// commonest returns the lowest bit of the feature among choices that the most supports have.
func (s *shortener) commonest(choices bitset.Set) literal {
	best, most := literal{level: 1}, -1
	for feature := range choices.All {
		n := 0
		for at, set := range s.supports {
			if set.Has(feature) {
				n += s.uses[at]
			}
		}
		if n > most {
			best.feature, most = feature, n
		}
	}
	return best
}

func (s *shortener) dropNeedlessTerms() {
	covers := make([]int, len(s.accepted.vectors))
	for _, t := range s.terms {
		for i := range s.accepted.where(t) {
			covers[i]++
		}
	}
	for at, t := range slices.Backward(s.terms) {
		own := slices.Collect(s.accepted.where(t))
		if !slices.ContainsFunc(own, func(i int) bool { return covers[i] == 1 }) {
			s.terms = slices.Delete(s.terms, at, at+1)
			for _, i := range own {
				covers[i]--
			}
		}
	}
}

// centre moves each threshold halfway towards the nearest vector that the term covers.
func (s *shortener) centre(t term) {
	covered := slices.Collect(s.accepted.where(t))
	for at, l := range t {
		gap := s.top[l.feature]
		for _, i := range covered {
			if level := s.accepted.levels[l.feature][i]; l.negated {
				gap = min(gap, l.level-1-level)
			} else {
				gap = min(gap, level-l.level)
			}
		}
		if l.negated {
			gap = -gap
		}
		t[at].level += gap / 2
	}
}
