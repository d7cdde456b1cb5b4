package mso

import (
	"context"
	"math/bits"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"folearn/internal/numbering"
	"folearn/internal/structure/document"
	"folearn/logic"
	"folearn/structure"
)

const maxRegexpStates = 32

// Regexp returns a regular expression for the positions of a string that f
// selects as v, with the position between « and ». With isWhole it describes
// instead the strings whose heads f selects, each judged as if it stood alone.
// A dot is any letter, line ends too, and the equivalence holds for texts with
// the letters of s. The result is empty if f reads more than letters, or if no
// expression of less than limit bytes is found.
func Regexp(
	ctx context.Context, s *structure.Structure, f logic.Formula, v logic.Var, isWhole bool, label Labeller, limit int,
) string {
	d := document.Of(s)
	if _, names := logic.LiftParameters(f); d == nil || d.IsTree() || len(names) > 0 {
		return ""
	}
	m, err := build(ctx, d, f, []logic.Var{v}, label)
	if err != nil || m.states > maxRegexpStates || m.classes > 32 {
		return ""
	}
	letters := m.letters()
	if letters == nil {
		return ""
	}
	n := newNFA(m, letters, isWhole)
	best := n.expression(limit)
	n.saturate()
	n.prune()
	if other := n.expression(limit); other != "" && (best == "" || len(other) <= len(best)) {
		return other
	}
	return best
}

// letters returns the letters of each class, or nil if the classes depend on more.
func (m *machine) letters() [][]string {
	s := m.document.Structure()
	letter := s.Attribute(document.Letter)
	readsMore := func(label logic.Formula) bool { return soleAttribute(s, label) != letter }
	if letter == nil || slices.ContainsFunc(m.fragment.labels, readsMore) {
		return nil
	}
	letters := make([][]string, m.classes)
	for _, e := range firstOfEachValue(letter, s.Size()) {
		if code, ok := letter.Code(e); ok {
			letters[m.alphabet.of[e]] = append(letters[m.alphabet.of[e]], letter.Format(code))
		}
	}
	return letters
}

// nfa has the states of a word automaton, and for each pair the symbols between
// them: a bit for each class, and 32 higher for that class at the selected position.
type nfa struct {
	*table
	letters [][]string
	symbols []int
	start   state
	edges   [][]uint64
}

func newNFA(m *machine, letters [][]string, isWhole bool) *nfa {
	n := &nfa{table: m.table, letters: letters}
	for class, c := range m.alphabet.classes {
		switch {
		case c.isHead:
			n.start = m.next(0, 0, byte(class), bit(isWhole))
		case isWhole:
			n.symbols = append(n.symbols, class)
		default:
			n.symbols = append(n.symbols, class, 32+class)
		}
	}
	for q := range state(m.states) {
		n.edges = append(n.edges, make([]uint64, m.states))
		for _, symbol := range n.symbols {
			n.edges[q][n.step(q, symbol)] |= 1 << symbol
		}
	}
	return n
}

func (n *nfa) step(q state, symbol int) state { return n.next(q, 0, byte(symbol%32), symbol/32) }

// saturate adds every edge that leaves the language as it is: one to any state that accepts less.
func (n *nfa) saturate() {
	var exceeds [maxRegexpStates][maxRegexpStates]bool // p accepts a word that q does not
	isExcess := func(p, q state) bool {
		leadsToExcess := func(symbol int) bool { return exceeds[n.step(p, symbol)][n.step(q, symbol)] }
		return n.accepts[p] && !n.accepts[q] || slices.ContainsFunc(n.symbols, leadsToExcess)
	}
	for isChanged := true; isChanged; {
		isChanged = false
		for p := range state(n.states) {
			for q := range state(n.states) {
				if !exceeds[p][q] && isExcess(p, q) {
					exceeds[p][q], isChanged = true, true
				}
			}
		}
	}
	for q := range state(n.states) {
		for to := range n.states {
			for _, symbol := range n.symbols {
				n.edges[q][to] |= uint64(bit(!exceeds[to][n.step(q, symbol)])) << symbol
			}
		}
	}
}

// prune drops the edges that the language does not need, those of the last states first.
func (n *nfa) prune() {
	for q := n.states - 1; q >= 0; q-- {
		for to, symbols := range n.edges[q] {
			n.edges[q][to] = 0
			if symbols != 0 && !n.isComplete() {
				n.edges[q][to] = symbols
			}
		}
	}
}

// isComplete reports whether the edges are known to accept all that the table does.
func (n *nfa) isComplete() bool {
	const mostPairs = 500
	type pair struct {
		q   state
		set uint32
	}
	var seen numbering.Values[pair]
	seen.ID(pair{n.start, 1 << n.start})
	for i := 0; i < len(seen.All); i++ {
		at, accepts := seen.All[i], false
		var next [64]uint32
		eachBit(int(at.set), func(q int) {
			accepts = accepts || n.accepts[q]
			for to, symbols := range n.edges[q] {
				for ; symbols != 0; symbols &= symbols - 1 {
					next[bits.TrailingZeros64(symbols)] |= 1 << to
				}
			}
		})
		if n.accepts[at.q] && !accepts || i > mostPairs {
			return false
		}
		for _, symbol := range n.symbols {
			seen.ID(pair{n.step(at.q, symbol), next[symbol]})
		}
	}
	return true
}

// pattern is a regular expression. The zero value matches nothing.
type pattern struct {
	text  string
	level int
}

// How tightly a pattern binds.
const (
	alternatives = 1 + iota
	sequence
	unit
)

func (p pattern) at(level int) string {
	if p.level < level {
		return "(" + p.text + ")"
	}
	return p.text
}

func (p pattern) or(q pattern) pattern {
	switch {
	case p.level == 0 || p == q:
		return q
	case q.level == 0:
		return p
	case p.text == "" || q.text == "":
		return pattern{pattern{p.text + q.text, min(p.level, q.level)}.at(unit) + "?", sequence}
	}
	return pattern{p.text + "|" + q.text, alternatives}
}

// through returns p, then any number of loop, then q.
func (p pattern) through(loop, q pattern) pattern {
	if p.level == 0 || q.level == 0 {
		return pattern{}
	}
	parts := slices.DeleteFunc([]pattern{p, {}, q}, func(p pattern) bool { return p.text == "" })
	if loop.text != "" {
		parts = slices.Insert(parts, bit(p.text != ""), pattern{loop.at(unit) + "*", sequence})
	}
	if len(parts) == 1 {
		return parts[0]
	}
	joined := pattern{level: sequence + bit(len(parts) == 0)}
	for _, part := range parts {
		joined.text += part.at(sequence)
	}
	return joined
}

// expression eliminates one state after another, each time the one that adds least text.
func (n *nfa) expression(limit int) string {
	first, last := n.states, n.states+1
	paths := n.patterns()
	open := make([]int, n.states)
	for q := range open {
		open[q] = q
	}
	for len(open) > 0 {
		q := slices.MinFunc(open, func(a, b int) int { return growth(paths, a) - growth(paths, b) })
		open = slices.DeleteFunc(open, func(other int) bool { return other == q })
		loop, out := paths[q][q], paths[q]
		paths[q], out[q] = make([]pattern, len(out)), pattern{}
		for _, row := range paths {
			into := row[q]
			row[q] = pattern{}
			for to := range row {
				row[to] = row[to].or(into.through(loop, out[to]))
				if len(row[to].text) > 2*limit {
					return ""
				}
			}
		}
	}
	whole := paths[first][last]
	text := "^" + whole.at(sequence) + "$"
	if rest, ok := strings.CutSuffix(text, ".*$"); ok && !strings.HasSuffix(rest, `\`) {
		text = rest
	}
	text = strings.TrimPrefix(text, "^.*")
	if whole.level == 0 || len(text) >= limit {
		return ""
	}
	return text
}

// patterns returns the edges, with a new first and last state.
func (n *nfa) patterns() [][]pattern {
	paths := make([][]pattern, n.states+2)
	for q := range paths {
		paths[q] = make([]pattern, len(paths))
	}
	paths[n.states][n.start] = pattern{level: unit}
	for q, row := range n.edges {
		if n.accepts[q] {
			paths[q][n.states+1] = pattern{level: unit}
		}
		for to, symbols := range row {
			set := func(classes uint32) string {
				return letterSet(n.letters, func(class int) bool { return classes>>class&1 == 1 })
			}
			if plain := uint32(symbols); plain != 0 {
				paths[q][to] = pattern{set(plain), unit}
			}
			if marked := uint32(symbols >> 32); marked != 0 {
				paths[q][to] = paths[q][to].or(pattern{"«" + set(marked) + "»", sequence})
			}
		}
	}
	return paths
}

// growth is about how much text it adds to eliminate state q.
func growth(paths [][]pattern, q int) int {
	var ins, outs, inLength, outLength int
	for other := range paths {
		if other != q {
			ins += bit(paths[other][q].level > 0)
			inLength += len(paths[other][q].text)
			outs += bit(paths[q][other].level > 0)
			outLength += len(paths[q][other].text)
		}
	}
	return inLength*(outs-1) + outLength*(ins-1) + len(paths[q][q].text)*(ins*outs-1)
}

// letterSet writes the letters of some classes as a, [a-c], [^d] or a dot.
func letterSet(letters [][]string, isIn func(class int) bool) string {
	var in, out []rune
	for class, members := range letters {
		if isIn(class) {
			in = append(in, []rune(strings.Join(members, ""))...)
		} else {
			out = append(out, []rune(strings.Join(members, ""))...)
		}
	}
	listed, excluded := "["+ranges(in)+"]", "[^"+ranges(out)+"]"
	switch {
	case len(out) == 0:
		return "."
	case len(in) == 1:
		return escaped(in[0], regexp.QuoteMeta(string(in)))
	case len(excluded) < len(listed):
		return excluded
	}
	return listed
}

func ranges(letters []rune) string {
	slices.Sort(letters)
	var b strings.Builder
	has := func(r rune) bool {
		_, found := slices.BinarySearch(letters, r)
		return found
	}
	for _, r := range letters {
		switch isInsideRange := has(r-1) && has(r+1); {
		case isInsideRange && has(r-2):
		case isInsideRange:
			b.WriteByte('-')
		case strings.ContainsRune(`\[]^-`, r):
			b.WriteString(`\` + string(r))
		default:
			b.WriteString(escaped(r, string(r)))
		}
	}
	return b.String()
}

// escaped returns plain, unless r cannot be seen or is one of the marks.
func escaped(r rune, plain string) string {
	switch {
	case r == '\n' || r == '\t' || r == '\r':
		return strings.Trim(strconv.QuoteRune(r), "'")
	case !strconv.IsPrint(r) || r == '«' || r == '»':
		return `\x{` + strconv.FormatInt(int64(r), 16) + "}"
	}
	return plain
}
