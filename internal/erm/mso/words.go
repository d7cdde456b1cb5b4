package mso

import (
	"slices"

	"folearn/internal/bitset"
	"folearn/internal/logic/forms"
	"folearn/logic"
)

// mirrorBits makes what comes before a position win over what follows it. In one
// text the quotes on either side say the same, but only those before do in all.
const mirrorBits = 1.5

// wordStages lists the families of features of a string, the short ones first.
// Each speaks of what comes before a position, and in the mirror of what follows.
func (t *task) wordStages() []stage {
	letters := readText(t.structure)
	both := t.readings(letters)
	for _, single := range letters.singles {
		t.measure(both, single)
	}
	marks := bestTokens(letters.singles, 24)
	inBoth := func(offer func(r *reading)) func() {
		return func() {
			offer(both[0])
			t.pool.surcharge = mirrorBits
			offer(both[1])
			t.pool.surcharge = 0
		}
	}
	return []stage{
		{"letters near the examples", 0, func() {
			t.offerOwnLabels()
			inBoth(func(r *reading) { t.offerTokens(r, append(slices.Clip(letters.singles), anyToken())) })()
			if t.document.Strings() == 0 {
				t.offerNamed(t.elements)
			}
		}},
		{"stretches between two marks", 16, inBoth(func(r *reading) { t.offerStretches(r, marks, marks) })},
		{"longer marks", 22, func() {
			words := t.growWords(both, 20)
			inBoth(func(r *reading) {
				t.offerTokens(r, words)
				t.offerStretches(r, words, slices.Concat(words, marks))
				t.offerStretches(r, marks, words)
			})()
		}},
		{"counts since a mark", 24, inBoth(func(r *reading) { t.offerCountsSince(r, marks[:min(len(marks), 12)]) })},
		{"small automata", 36, inBoth(t.offerAutomata)},
	}
}

func described(formula formulaOf) func() property {
	return func() property { return property{formula: formula} }
}

// each returns a number for each example.
func (t *task) each(number func(example int) int) []int {
	numbers := make([]int, len(t.elements))
	for i := range numbers {
		numbers[i] = number(i)
	}
	return numbers
}

// offerTokens offers where a token stands near an example, and how often it comes before it.
func (t *task) offerTokens(r *reading, tokens []*token) {
	const reach, mostCounted = 6, 3
	for _, word := range tokens {
		for distance := range word.length + reach {
			t.pool.offer(2+word.bits+2*choice(distance+1), func(i int) bool {
				return r.latest(word, i, r.at[i]-distance) == r.at[i]-distance
			}, described(r.startsBack(word, distance)))
		}
		ended := func(beyond int) []int {
			return t.each(func(i int) int {
				return max(0, r.rank(word, r.at[i]+beyond-word.length+1)-r.rank(word, r.first[i]))
			})
		}
		for beyond, op := range []logic.Op{logic.Lt, logic.Le} {
			counts := ended(beyond)
			for n := 1; n <= mostCounted; n++ {
				t.pool.offer(3+word.bits+float64(2*n+beyond), func(i int) bool {
					return counts[i] >= n
				}, described(func(x logic.Var, ns *names) logic.Formula {
					z := ns.element()
					return forms.AtLeast(n, z, r.before(z, op, x), r.endsAt(word)(z, ns))
				}))
			}
			if beyond == 0 {
				t.offerRemainders(5+word.bits, counts, r.direction, r.endsAt(word), nil)
			} else if word.starts != nil {
				t.pool.offer(5.5+word.bits, func(i int) bool { return counts[i]%2 == 1 }, described(r.oddUpTo(r.endsAt(word))))
			}
		}
		if r.isReversed && t.document.Strings() > 0 {
			t.offerEnding(r, word)
		}
	}
}

func (t *task) offerRemainders(length float64, counts []int, d direction, counted, reset formulaOf) {
	for modulus, rest := range remainders {
		t.pool.offer(length+3*float64(modulus-2), func(i int) bool { return counts[i]%modulus == rest },
			described(d.remainder(counted, reset, modulus, rest)))
	}
}

// offerEnding offers that an example's string ends in a token.
func (t *task) offerEnding(r *reading, word *token) {
	t.pool.offer(5+word.bits, func(i int) bool {
		return r.latest(word, i, r.first[i]) != never
	}, described(func(x logic.Var, ns *names) logic.Formula {
		vars, bound, parts := r.spell(word, ns, -1, "")
		after := ns.element()
		return existAll(bound,
			append(parts, r.before(vars[0], logic.Le, x), logic.Not{Body: forms.Exists(after, r.step(after, vars[0]))})...)
	}))
}

// offerStretches offers to lie after an opening token, with no closing one
// since. Each of the two may count as part of the stretch or not.
func (t *task) offerStretches(r *reading, opening, closing []*token) {
	starts := map[*token][2][]int{} // the latest that has begun at the example, and that has ended before it
	for _, word := range slices.Concat(opening, closing) {
		starts[word] = [2][]int{
			t.each(func(i int) int { return r.latest(word, i, r.at[i]) }),
			t.each(func(i int) int { return r.latest(word, i, r.at[i]-word.length) }),
		}
	}
	for _, open := range opening {
		for _, shut := range closing {
			for variant := range 4 {
				opened, shutAt := starts[open][variant/2], starts[shut][variant%2]
				holds := bitset.WherePairs(opened, shutAt, func(start, end int) bool {
					return bit(start != never)&bit(end < start+open.length) == 1 // with no branch, for speed
				})
				t.pool.offerSet(6+open.bits+shut.bits, holds, func() property {
					return property{formula: r.stretch(open, shut, variant/2 == 1, variant%2 == 1)}
				})
			}
		}
	}
}

func (r *reading) stretch(open, shut *token, hasOpenEnded, hasShutEnded bool) formulaOf {
	return func(x logic.Var, ns *names) logic.Formula {
		passed := func(vars []logic.Var, hasEnded bool) logic.Formula {
			if hasEnded {
				return r.before(vars[len(vars)-1], logic.Lt, x)
			}
			return r.before(vars[0], logic.Le, x)
		}
		opens, _, openParts := r.spell(open, ns, -1, "")
		shuts, _, shutParts := r.spell(shut, ns, -1, "")
		isShut := existAll(shuts,
			append(shutParts, r.before(opens[len(opens)-1], logic.Lt, shuts[0]), passed(shuts, hasShutEnded))...)
		return existAll(opens, append(openParts, passed(opens, hasOpenEnded), logic.Not{Body: isShut})...)
	}
}

// offerCountsSince offers how many of one mark lie between another and the
// example: the field of a line, the column, or the frame of a codon.
func (t *task) offerCountsSince(r *reading, marks []*token) {
	const mostCounted = 6
	for _, reset := range marks {
		from := t.each(func(i int) int { return max(r.latest(reset, i, r.at[i]-1)+1, r.first[i]) })
		for _, counted := range append(slices.Clip(marks), anyToken()) {
			counts := t.each(func(i int) int { return r.rank(counted, r.at[i]) - r.rank(counted, from[i]) })
			length := 8 + reset.bits + counted.bits
			t.offerRemainders(length, counts, r.direction, r.endsAt(counted), r.endsAt(reset))
			for n := 1; n <= mostCounted; n++ {
				for _, op := range []logic.Op{logic.Ge, logic.Eq} {
					t.pool.offer(length+2*choice(n), func(i int) bool {
						return op.Holds(counts[i] - n)
					}, described(func(x logic.Var, ns *names) logic.Formula {
						z, w := ns.element(), ns.element()
						isReset := forms.Exists(w, r.endsAt(reset)(w, ns), r.before(z, logic.Le, w), r.before(w, logic.Lt, x))
						parts := []logic.Formula{r.endsAt(counted)(z, ns), r.before(z, logic.Lt, x), logic.Not{Body: isReset}}
						if op == logic.Ge {
							return forms.AtLeast(n, z, parts...)
						}
						return logic.Threshold{Op: op, N: n, Vars: []logic.Var{z}, Body: logic.Conjoin(parts...)}
					}))
				}
			}
		}
	}
}
