package sieve

import (
	"math"
	"math/bits"
	"slices"
)

// gate takes a word for each row of a table to a word for each row of the table above. It
// has one of three forms.
type gate struct {
	outputs int
	wires   []uint32 // a quantifier: for each input twice its output, plus 1 if it is negated
	sources []int32  // a lookup: for each output its input, or -1 for false
	sums    *sums
}

// run computes the outputs. With negate all ones, every input is negated first.
func (g *gate) run(in, out []uint64, negate uint64) {
	switch {
	case g.sums != nil:
		g.sums.run(in, out, negate)
	case g.sources != nil:
		for i, source := range g.sources {
			out[i] = 0
			if source >= 0 {
				out[i] = in[source] ^ negate
			}
		}
	default:
		clear(out)
		in = in[:len(g.wires)]
		for i, wire := range g.wires {
			out[wire>>1] |= in[i] ^ negate ^ -uint64(wire&1)
		}
	}
}

// Outcome says, for each of 64 fillings, how many errors it fixes and how many it makes.
type Outcome struct {
	Fixed, Broken [64]int32
	Negated       bool // it is the outcome of their negations
}

// Scratch is the memory of one worker.
type Scratch struct {
	input   []uint64
	buffers [2][]uint64
	outcome Outcome
	counts  [64]int32
}

func resize(words *[]uint64, n int) []uint64 {
	*words = slices.Grow((*words)[:0], n)[:n]
	return *words
}

// Sift tries the formulas that have a bit in each of the words, one for each row of the
// hole's table. It calls visit once for them, and once for their negations.
func (h *Hole) Sift(s *Scratch, words []uint64, visit func(*Outcome)) {
	h.sift(s, s.gather(words, h.Rows), visit)
}

// Side is the way in which [Hole.SiftCuts] compares a value with a cut.
type Side uint8

// The sides.
const (
	AtLeast Side = iota
	Below
	Between // at least this cut, and below the next
)

// SiftCuts is like Sift for the comparisons of a term with up to 63 ascending cuts. The
// values are by row, and NaN makes every comparison false.
func (h *Hole) SiftCuts(s *Scratch, values, cuts []float64, side Side, visit func(*Outcome)) {
	var padded, words [64]uint64 // words are by the number of cuts that a value reaches
	for i := range padded {
		padded[i] = math.MaxUint64
		if i < len(cuts) {
			padded[i] = ordered(cuts[i])
		}
	}
	for reached := range 64 {
		atLeast := uint64(1)<<reached - 1
		words[reached] = [...]uint64{AtLeast: atLeast, Below: ^atLeast, Between: atLeast ^ atLeast>>1}[side]
	}
	in := resize(&s.input, len(h.Rows))
	for i, row := range h.Rows {
		// A binary search on integers, which needs no branches.
		v, reached := ordered(values[row]), uint64(0)
		if len(cuts) >= 16 {
			reached = 32 & isAtMost(padded[31], v)
			reached += 16 & isAtMost(padded[(reached+15)&63], v)
		}
		reached += 8 & isAtMost(padded[(reached+7)&63], v)
		reached += 4 & isAtMost(padded[(reached+3)&63], v)
		reached += 2 & isAtMost(padded[(reached+1)&63], v)
		reached += 1 & isAtMost(padded[reached&63], v)
		in[i] = words[reached&63]
		if math.IsNaN(values[row]) {
			in[i] = 0
		}
	}
	h.sift(s, in, visit)
}

// ordered returns an integer that compares as v does.
func ordered(v float64) uint64 {
	word := math.Float64bits(v)
	negative := uint64(int64(word) >> 63)
	return (word ^ (negative | 1<<63)) - negative // the subtraction makes the two zeros equal
}

// isAtMost returns all ones if a <= b, and otherwise 0.
func isAtMost(a, b uint64) uint64 {
	_, borrow := bits.Sub64(b, a, 0)
	return borrow - 1
}

func (h *Hole) sift(s *Scratch, in []uint64, visit func(*Outcome)) {
	o := &s.outcome
	h.count(s, h.run(s, in, 0))
	o.Negated = false
	visit(o)
	if len(h.gates) > 0 {
		h.count(s, h.run(s, in, math.MaxUint64))
	} else {
		// With no gate between, a negation changes just the open examples that the formula leaves.
		fixed := 2*h.always[0] + int32(h.strata[0]+h.strata[1])
		broken := 2*h.always[1] + int32(h.strata[2]+h.strata[3])
		for lane := range 64 {
			o.Fixed[lane], o.Broken[lane] = fixed-o.Fixed[lane], broken-o.Broken[lane]
		}
	}
	o.Negated = true
	visit(o)
}

// run takes words through the gates, one after another.
func (h *Hole) run(s *Scratch, in []uint64, negate uint64) []uint64 {
	for i := range h.gates {
		out := resize(&s.buffers[i%2], h.gates[i].outputs)
		h.gates[i].run(in, out, negate)
		in, negate = out, 0
	}
	return in
}

// count sets the outcome from the circuit's output for each open example.
func (h *Hole) count(s *Scratch, out []uint64) {
	for kind, changed := range [2]*[64]int32{&s.outcome.Fixed, &s.outcome.Broken} {
		ifTrue, ifFalse := h.strata[2*kind], h.strata[2*kind+1]
		CountByBit(out[:ifTrue], changed)
		if ifFalse > 0 {
			CountByBit(out[ifTrue:ifTrue+ifFalse], &s.counts)
			for lane, n := range s.counts {
				changed[lane] += int32(ifFalse) - n
			}
		}
		if scale := h.scales[kind]; scale > 1 || h.always[kind] > 0 {
			for lane, n := range changed {
				changed[lane] = h.always[kind] + int32(float32(scale*float32(n))+0.5)
			}
		}
		out = out[ifTrue+ifFalse:]
	}
}

// CountRows counts, for each formula that has a bit in the words, at how many of the given rows it holds.
func CountRows(s *Scratch, words []uint64, rows []int32) [64]int32 {
	CountByBit(s.gather(words, rows), &s.counts)
	return s.counts
}

func (s *Scratch) gather(words []uint64, rows []int32) []uint64 {
	in := resize(&s.input, len(rows))
	for i, row := range rows {
		in[i] = words[row]
	}
	return in
}

// CountByBit counts the words that have each bit. Carry-save adders (Harley and Seal)
// keep the 64 counts with a word for each binary digit.
func CountByBit(words []uint64, counts *[64]int32) {
	*counts = [64]int32{}
	add := func(a, b, c uint64) (carry, sum uint64) { return a&b | (a^b)&c, a ^ b ^ c }
	var digits [32]uint64
	var ones, twos, fours uint64
	var tail [8]uint64
	for i := 0; i < len(words); i += 8 {
		w := &tail
		if i+8 <= len(words) {
			w = (*[8]uint64)(words[i:])
		} else {
			copy(tail[:], words[i:])
		}
		var twosA, twosB, foursA, foursB, carry uint64
		twosA, ones = add(ones, w[0], w[1])
		twosB, ones = add(ones, w[2], w[3])
		foursA, twos = add(twos, twosA, twosB)
		twosA, ones = add(ones, w[4], w[5])
		twosB, ones = add(ones, w[6], w[7])
		foursB, twos = add(twos, twosA, twosB)
		carry, fours = add(fours, foursA, foursB)
		carry, digits[3] = carry&digits[3], carry^digits[3]
		carry, digits[4] = carry&digits[4], carry^digits[4]
		carry, digits[5] = carry&digits[5], carry^digits[5]
		for k := 6; carry != 0; k++ {
			carry, digits[k&31] = carry&digits[k&31], carry^digits[k&31]
		}
	}
	digits[0], digits[1], digits[2] = ones, twos, fours
	for used, low := bits.Len(uint(len(words))), 0; low < used; low += 8 {
		// Gather eight digits of eight counts in the bytes of a word.
		for j := range 8 {
			var b uint64
			for k := min(used, low+8) - 1; k >= low; k-- {
				b = b<<1 | digits[k&31]>>j&0x0101010101010101
			}
			for i := j; b != 0; i, b = i+8, b>>8 {
				counts[i&63] |= int32(uint8(b)) << (low & 31)
			}
		}
	}
}
