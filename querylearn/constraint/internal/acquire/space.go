package acquire

import (
	"fmt"
	"slices"

	"folearn/internal/lists"
)

// Answer is what the user said of an assignment, or of a whole family of candidates.
type Answer struct {
	Values []int       // nil for a family
	Family []Candidate // "must all of these hold?"
	Yes    bool
}

// Clash is the error that no network in the language fits the answers. They are numbered from 0.
type Clash struct {
	Answer  int   // it calls for a constraint
	Against []int // these refute all that could serve
}

func (c *Clash) Error() string {
	return fmt.Sprintf("answer %d clashes with the answers %v", c.Answer, c.Against)
}

// clause says that at least one of its members is in the target.
type clause struct {
	members []Candidate // ascending, and all alive
	answer  int
	local   mask // the members, if they share one scope
	dropped bool // another clause implies it
}

// space is the version space.
type space struct {
	*Bias
	answers   []Answer
	alive     []mask      // for each scope, the candidates that no answer has refuted
	watchers  [][]*clause // the clauses with a member in each scope
	clauses   []*clause
	refutedBy []int32 // for each dead candidate, the number of an answer
	marked    []bool  // scratch space of informative
}

func newSpace(b *Bias) *space {
	return &space{
		Bias: b, alive: b.useful(), watchers: make([][]*clause, len(b.scopes)),
		refutedBy: make([]int32, len(b.scopeOf)), marked: make([]bool, len(b.scopeOf)),
	}
}

func (s *space) isAlive(c Candidate) bool {
	at, f := s.locate(c)
	return s.alive[at].has(f)
}

// list returns the candidates that the masks hold, in ascending order.
func (b *Bias) list(masks []mask) []Candidate {
	var list []Candidate
	for at, m := range masks {
		for f := range m.all() {
			list = append(list, b.scopes[at].candidate(f))
		}
	}
	return list
}

// violated returns the living candidates that an assignment violates, in ascending order.
func (s *space) violated(values []int) (list []Candidate) {
	s.eachViolated(values, func(c Candidate) { list = append(list, c) })
	slices.Sort(list)
	return list
}

func (s *space) eachViolated(values []int, visit func(Candidate)) {
	s.eachScope(assigned(values), func(at int, _ []int) {
		if s.alive[at].empty() {
			return
		}
		for f := range s.scopes[at].violated(values).and(s.alive[at]).all() {
			visit(s.scopes[at].candidate(f))
		}
	})
}

func (s *space) kill(c Candidate) {
	at, f := s.locate(c)
	s.alive[at].remove(f)
}

// informative reports whether networks that fit the answers disagree on an assignment with these violations.
func (s *space) informative(violated []Candidate) bool {
	for _, c := range violated {
		s.marked[c] = true
	}
	covered := slices.ContainsFunc(violated, func(c Candidate) bool {
		return slices.ContainsFunc(s.watchers[s.scopeOf[c]], func(k *clause) bool {
			return k.members[0] == c && !slices.ContainsFunc(k.members, func(m Candidate) bool { return !s.marked[m] })
		})
	})
	for _, c := range violated {
		s.marked[c] = false
	}
	return len(violated) > 0 && !covered
}

// record takes in the answer with this number, and returns the living candidates that it was about.
// After a [Clash] the space is of no further use.
func (s *space) record(number int) ([]Candidate, error) {
	a := s.answers[number]
	if a.Values == nil {
		return a.Family, s.recordFamily(a, number)
	}
	violated := s.violated(a.Values)
	switch {
	case a.Yes:
		return violated, s.refute(violated, number)
	case len(violated) == 0:
		return nil, s.clash(number)
	case s.informative(violated):
		s.addClause(slices.Clone(violated), number)
	}
	return violated, nil
}

func (s *space) recordFamily(a Answer, number int) error {
	if !a.Yes {
		return nil // it does not say which member fails
	}
	for _, c := range a.Family {
		if !s.isAlive(c) {
			return s.clash(number)
		}
		if unit := []Candidate{c}; s.informative(unit) {
			s.addClause(unit, number)
		}
	}
	return nil
}

// refute kills the candidates that a "yes" violates, and takes them out of the clauses.
func (s *space) refute(violated []Candidate, number int) error {
	var touched []*clause
	for _, c := range violated {
		s.kill(c)
		s.refutedBy[c] = int32(number)
		touched = append(touched, s.watchers[s.scopeOf[c]]...)
	}
	slices.SortStableFunc(touched, func(k, l *clause) int { return k.answer - l.answer })
	touched = slices.Compact(touched)
	for _, k := range touched {
		s.unwatch(k)
		k.members = slices.DeleteFunc(k.members, func(c Candidate) bool { return !s.isAlive(c) })
		if len(k.members) == 0 {
			return s.clash(k.answer)
		}
		s.watch(k)
	}
	for _, k := range touched {
		s.subsume(k)
	}
	return nil
}

func (s *space) addClause(members []Candidate, number int) {
	k := &clause{members: members, answer: number}
	s.clauses = append(s.clauses, k)
	s.watch(k)
	s.subsume(k)
}

func (s *space) watch(k *clause) {
	k.local = mask{}
	last := int32(-1)
	for _, c := range k.members {
		at, f := s.locate(c)
		if at != last {
			s.watchers[at], last = append(s.watchers[at], k), at
		}
		k.local.add(f)
	}
	if s.scopeOf[k.members[0]] != last {
		k.local = mask{}
	}
}

func (s *space) unwatch(k *clause) {
	for _, c := range k.members {
		at := s.scopeOf[c]
		s.watchers[at] = slices.DeleteFunc(s.watchers[at], func(l *clause) bool { return l == k })
	}
}

// subsume drops the clauses that k implies.
func (s *space) subsume(k *clause) {
	if k.dropped {
		return
	}
	for _, l := range slices.Clone(s.watchers[s.scopeOf[k.members[0]]]) {
		if l != k && subset(k.members, l.members) {
			l.dropped = true
			s.unwatch(l)
			s.clauses = slices.DeleteFunc(s.clauses, func(m *clause) bool { return m == l })
		}
	}
}

func subset(part, whole []Candidate) bool {
	return len(part) <= len(whole) && !slices.ContainsFunc(part, func(c Candidate) bool {
		_, found := slices.BinarySearch(whole, c)
		return !found
	})
}

// clash names an answer that nothing explains, with few of the answers that refute its explanations.
func (s *space) clash(number int) *Clash {
	for _, c := range s.answers[number].Family {
		if !s.isAlive(c) {
			return &Clash{Answer: number, Against: []int{int(s.refutedBy[c])}}
		}
	}
	clash := &Clash{Answer: number}
	for reasons := newSpace(s.Bias).violated(s.answers[number].Values); len(reasons) > 0; {
		best, fewest := -1, reasons
		for i, a := range s.answers {
			if !a.Yes || a.Values == nil {
				continue
			}
			standing := lists.Filter(reasons, func(c Candidate) bool { return !s.violates(a.Values, c) })
			if len(standing) < len(fewest) {
				best, fewest = i, standing
			}
		}
		clash.Against, reasons = append(clash.Against, best), fewest
	}
	slices.Sort(clash.Against)
	return clash
}

// forbiddenSets returns the sets of forms that the clauses give for one scope. An assignment must not violate all
// forms of such a set, since its answer would be known to be "no".
func (s *space) forbiddenSets(at int, buffer []mask) []mask {
	for _, k := range s.watchers[at] {
		if !k.local.empty() {
			buffer = append(buffer, k.local)
		}
	}
	return buffer
}

// blocked reports whether an assignment with these violations violates all of some forbidden set.
func blocked(forbiddenSets []mask, violated mask) bool {
	for _, forbidden := range forbiddenSets {
		if forbidden.within(violated) {
			return true
		}
	}
	return false
}
