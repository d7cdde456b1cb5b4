package mso

import (
	"cmp"
	"math/bits"
	"slices"
	"unicode"

	"folearn/internal/logic/forms"
	"folearn/internal/structure/document"
	"folearn/logic"
	"folearn/structure"
)

// text is a string, or many, with a byte for each letter.
type text struct {
	codes   []byte
	letters []string // by code
	singles []*token // the letters, then classes of them
}

const noLetter = 255 // a head, or a letter beyond the 255 most frequent

// token is a word, or a class of letters, with the places where it occurs.
type token struct {
	word        []byte    // nil for a class
	class       formulaOf // nil for a word
	length      int
	starts      []int32 // ascending; nil for the class of all elements
	bits        float64
	information float64 // the bits that it tells of the labels
}

func anyToken() *token { return &token{class: anything, length: 1, bits: 1} }

func readText(s *structure.Structure) *text {
	t := &text{codes: slices.Repeat([]byte{noLetter}, s.Size())}
	letter := s.Attribute(document.Letter)
	if letter == nil {
		return t
	}
	counts, order := make([]int, letter.Distinct()), make([]int, letter.Distinct())
	for _, code := range letter.All() {
		counts[code]++
	}
	for i := range order {
		order[i] = i
	}
	slices.SortStableFunc(order, func(a, b int) int { return counts[b] - counts[a] })
	codes := slices.Repeat([]byte{noLetter}, len(counts))
	for i, code := range order[:min(len(order), noLetter)] {
		codes[code] = byte(i)
		t.letters = append(t.letters, letter.Format(int64(code)))
		t.singles = append(t.singles, &token{word: []byte{byte(i)}, length: 1, starts: make([]int32, 0, counts[code])})
	}
	for e, code := range letter.All() {
		t.codes[e] = codes[code]
		if codes[code] != noLetter {
			single := t.singles[codes[code]]
			single.starts = append(single.starts, int32(e))
		}
	}
	for _, single := range t.singles {
		single.bits = t.wordBits(single.word)
	}
	if len(order) <= noLetter { // else a class might hold letters that have no code
		for _, ranges := range []string{"09", "az", "AZ", "azAZ", "azAZ09", "\t "} {
			t.addClass(ranges)
		}
	}
	return t
}

// isLetter says that x has the letter with a code.
func (t *text) isLetter(x logic.Var, code byte) logic.Formula {
	return forms.Has(document.Letter, x, logic.Eq, logic.Text(t.letters[code]))
}

func (t *text) isPunctuation(code byte) bool {
	r := []rune(t.letters[code])[0]
	return !unicode.IsLetter(r) && !unicode.IsDigit(r)
}

// wordBits favours punctuation, which is what mostly gives a text its structure.
func (t *text) wordBits(word []byte) (length float64) {
	for _, code := range word {
		length += 1 + choice(len(t.letters))
		if t.isPunctuation(code) {
			length--
		}
	}
	return length
}

// addClass adds the letters in some ranges, each given by its two ends, if they are several and not all.
func (t *text) addClass(ranges string) {
	var isMember [256]bool
	members := 0
	for code, letter := range t.letters {
		for i := 0; i < len(ranges); i += 2 {
			isMember[code] = isMember[code] || ranges[i:i+1] <= letter && letter <= ranges[i+1:i+2]
		}
		members += bit(isMember[code])
	}
	if members < 2 || members == len(t.letters) {
		return
	}
	class := &token{length: 1, bits: 1 + choice(len(t.letters)) + float64(len(ranges))/4}
	class.class = func(x logic.Var, _ *names) logic.Formula {
		var cases []logic.Formula
		for i := 0; i < len(ranges); i += 2 {
			from, to := logic.Text(ranges[i:i+1]), logic.Text(ranges[i+1:i+2])
			cases = append(cases, logic.And{
				forms.Has(document.Letter, x, logic.Ge, from), forms.Has(document.Letter, x, logic.Le, to),
			})
		}
		return logic.Disjoin(cases...)
	}
	for e, code := range t.codes {
		if isMember[code] {
			class.starts = append(class.starts, int32(e))
		}
	}
	t.singles = append(t.singles, class)
}

func bit(b bool) int {
	if b {
		return 1
	}
	return 0
}

// reading is the text as seen in one direction. Its positions count in that direction.
type reading struct {
	direction
	text  *text
	at    []int // of each example
	first []int // of each example's string
	last  []int
}

func (t *task) readings(letters *text) [2]*reading {
	var both [2]*reading
	for i := range both {
		both[i] = &reading{direction: direction{document.Succ, i == 1}, text: letters}
	}
	last := len(letters.codes) - 1
	for _, e := range t.elements {
		start, end := t.document.Span(structure.Element(e))
		both[0].add(start, e, end-1)
		both[1].add(last+1-end, last-e, last-start)
	}
	return both
}

func (r *reading) add(first, at, last int) {
	r.first = append(r.first, first)
	r.at = append(r.at, at)
	r.last = append(r.last, last)
}

func (r *reading) code(p int) byte {
	if r.isReversed {
		p = len(r.text.codes) - 1 - p
	}
	return r.text.codes[p]
}

// rank returns the number of occurrences of a token that start before p.
func (r *reading) rank(t *token, p int) int {
	if t.starts == nil {
		return max(p, 0)
	}
	if !r.isReversed {
		rank, _ := slices.BinarySearch(t.starts, int32(p))
		return rank
	}
	rank, _ := slices.BinarySearch(t.starts, int32(len(r.text.codes)-t.length-p+1))
	return len(t.starts) - rank
}

const never = -1 << 30

// latest returns the last start of a token at or before p in the string of an example, or never.
func (r *reading) latest(t *token, example, p int) int {
	start := never
	switch rank := r.rank(t, p+1); {
	case rank == 0:
	case t.starts == nil:
		start = p
	case r.isReversed:
		start = len(r.text.codes) - t.length - int(t.starts[len(t.starts)-rank])
	default:
		start = int(t.starts[rank-1])
	}
	if start < r.first[example] {
		return never
	}
	return start
}

// spell binds a variable to each letter of an occurrence, in reading order, and says what they are.
// The letter number given, if there is one, is at x.
func (r *reading) spell(t *token, ns *names, given int, x logic.Var) (vars, bound []logic.Var, parts []logic.Formula) {
	for i := range max(t.length, given+1) {
		v := x
		if i != given {
			v = ns.element()
			bound = append(bound, v)
		}
		vars = append(vars, v)
		if i > 0 {
			parts = append(parts, r.step(vars[i-1], v))
		}
		switch {
		case i >= t.length:
		case t.class != nil:
			parts = append(parts, t.class(v, ns))
		case r.isReversed:
			parts = append(parts, r.text.isLetter(v, t.word[t.length-1-i]))
		default:
			parts = append(parts, r.text.isLetter(v, t.word[i]))
		}
	}
	return vars, bound, parts
}

func existAll(bound []logic.Var, parts ...logic.Formula) logic.Formula {
	if len(bound) == 0 {
		return logic.Conjoin(parts...)
	}
	return logic.Exists{Vars: bound, Body: logic.Conjoin(parts...)}
}

// startsBack says that a token starts so many positions before x.
func (r *reading) startsBack(t *token, distance int) formulaOf {
	return func(x logic.Var, ns *names) logic.Formula {
		_, bound, parts := r.spell(t, ns, distance, x)
		return existAll(bound, parts...)
	}
}

func (r *reading) endsAt(t *token) formulaOf { return r.startsBack(t, t.length-1) }

// measure sets the information of a token: how much the distance to it, or
// the parity of its number, tells of the labels.
func (t *task) measure(both [2]*reading, word *token) {
	positives := t.pool.positive.Count()
	for _, r := range both {
		var byDistance [64][2]int // two groups for each power of 2
		var byParity [2][2]int
		for i, at := range r.at {
			distance, label := at-r.latest(word, i, at), bit(t.pool.positive.Has(i))
			size := bits.Len(uint(distance))
			byDistance[2*size+distance>>max(size-2, 0)&1][label]++
			if word.length == 1 {
				byParity[(r.rank(word, at)-r.rank(word, r.first[i]))%2][label]++
			}
		}
		var near [2]int
		for _, group := range byDistance {
			near = [2]int{near[0] + group[0], near[1] + group[1]}
			word.information = max(word.information, t.gain(near, positives))
		}
		word.information = max(word.information, t.gain(byParity[0], positives))
	}
}

// gain is what it tells of the labels to know a group with so many negative and positive examples.
func (t *task) gain(group [2]int, positives int) float64 {
	negatives := len(t.elements) - positives
	return t.entropy(negatives, positives) - t.entropy(group[0], group[1]) -
		t.entropy(negatives-group[0], positives-group[1])
}

// entropy is the length of the labels of a group with so many of each, given its proportions.
func (t *task) entropy(a, b int) float64 { return t.logs[a+b] - t.logs[a] - t.logs[b] }

// bestTokens returns the n tokens that tell most of the labels, less twice their length.
func bestTokens(tokens []*token, n int) []*token {
	tokens = slices.Clone(tokens)
	worth := func(t *token) float64 { return t.information - 2*t.bits }
	slices.SortStableFunc(tokens, func(a, b *token) int { return cmp.Compare(worth(b), worth(a)) })
	return slices.Clone(tokens[:min(n, len(tokens))])
}

// growWords finds words that tell of the labels, by adding a letter at a time to the best shorter ones.
func (t *task) growWords(both [2]*reading, n int) []*token {
	const maxLength, frontierSize, lookUps = 10, 48, 40_000_000
	letters := both[0].text
	frontier := bestTokens(letters.singles[:len(letters.letters)], frontierSize)
	var found []*token
	work := lookUps
	for length := 2; length <= maxLength; length++ {
		var longer []*token
		seen := map[string]bool{}
		for _, stem := range frontier {
			work -= len(stem.starts)
			if work < 0 && length > 2 || t.ctx.Err() != nil {
				break
			}
			for _, word := range letters.extensions(stem) {
				if !seen[string(word.word)] {
					seen[string(word.word)] = true
					work -= 2 * len(t.elements)
					t.measure(both, word)
					if length < 4 || word.information > stem.information*0.8 {
						longer = append(longer, word)
					}
				}
			}
		}
		frontier = bestTokens(longer, frontierSize)
		found = bestTokens(append(found, frontier...), n)
	}
	return found
}

// extensions returns the words with one letter more, at either end, that occur more than once.
func (t *text) extensions(stem *token) (words []*token) {
	for _, isLeft := range []bool{false, true} {
		var starts [256][]int32
		for _, start := range stem.starts {
			if isLeft && start > 0 {
				starts[t.codes[start-1]] = append(starts[t.codes[start-1]], start-1)
			} else if end := int(start) + stem.length; !isLeft && end < len(t.codes) {
				starts[t.codes[end]] = append(starts[t.codes[end]], start)
			}
		}
		for code := range t.letters {
			if len(starts[code]) > 1 {
				word := slices.Insert(slices.Clone(stem.word), stem.length*bit(!isLeft), byte(code))
				words = append(words, &token{word: word, length: len(word), starts: starts[code], bits: t.wordBits(word)})
			}
		}
	}
	return words
}
