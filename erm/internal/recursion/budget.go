package recursion

import (
	"math"
	"slices"

	"folearn/erm/internal/objective"
	"folearn/erm/learn"
	"folearn/internal/bitset"
	"folearn/internal/erm/syntax"
	"folearn/internal/lists"
	"folearn/internal/structure/prolog"
	"folearn/logic"
	"folearn/structure"
)

// The budget, in ticks.
const (
	leastWork    = 100_000    // with less, the search does not start
	hintedWork   = 15_000_000 // once something points to recursion
	unrolledWork = 50_000_000 // where the plain formula only unrolls a recursion
	fullWork     = 300_000_000
	// plainShare is how many of the plain search's cells allow one tick, if its formula explains nothing.
	plainShare = 300
	// halvings is how often unrolledWork is halved, from a formula that only unrolls a recursion to one that does not.
	halvings = 12
	// fewFacts are too few for a recursion to go deep, so that a plain formula need not unroll it.
	fewFacts = 100
)

// plainAnswer is the answer of the default search, which a program must beat.
type plainAnswer struct {
	*learn.Hypothesis
	accepted []bool
	tally    objective.Tally
	// atomBits is the price of an atom of a program, and atoms the size of a program that has this answer's price.
	atomBits, atoms float64
}

// newPlainAnswer prices a program's atoms as the default search has priced those of its own formula, since that
// depends on the relations and sorts of the task. A price above mostAtomBits pays for names and numbers.
func newPlainAnswer(plain *learn.Hypothesis, accepted []bool, o *objective.Objective) plainAnswer {
	const mostAtomBits = 5
	r := plainAnswer{Hypothesis: plain, accepted: accepted, atomBits: mostAtomBits}
	r.tally = o.Tally(bitset.Of(accepted))
	if plain.Bits > 0 {
		r.atomBits = min(mostAtomBits, plain.Bits/float64(logic.Size(plain.Formula)))
	}
	r.atoms = plain.Bits / r.atomBits
	return r
}

// allowance returns the work that the search starts with, by how much speaks for a recursion.
func (r plainAnswer) allowance(p *learn.Problem, o *objective.Objective) int64 {
	const shortest = 3 // a base, a join and a call
	isFlawless := r.tally.Errors() == 0
	switch {
	case isFlawless && r.atoms < shortest+tie:
		return 0
	case slices.ContainsFunc(p.Sample.Tuple(0), func(e structure.Element) bool { return isTerm(p.Structure, e) }):
		return max(r.mostWork(), unrolledWork)
	}
	unexplained := min(1, o.Bits(r.tally)/o.Bits(o.Constant()))
	allowed := unexplained * float64(r.Work) / plainShare
	allowed += unrolledWork * math.Exp2(halvings*(unrolledShare(r.Hypothesis)-1))
	if isTiny(p.Structure) && (!isFlawless || repeatsRelation(r.Hypothesis)) {
		allowed += hintedWork
	}
	return int64(allowed)
}

// mostWork is the work that is allowed once a program is ahead. The shorter a formula with no
// error is, the fewer programs can beat it.
func (r plainAnswer) mostWork() int64 {
	const long = 16
	if r.tally.Errors() > 0 {
		return fullWork
	}
	return int64(fullWork * math.Pow(min(1, r.atoms/long), 3))
}

// compete searches for as long as there is reason to.
func (l *learner) compete(r plainAnswer) {
	empty := &program{entry: identity(1)}
	nothing := l.candidateOf(empty, make([]bool, len(l.examples))).bits()
	left := l.candidateOf(empty, lists.Map(l.examples, func(i int) bool { return r.accepted[i] })).bits()
	l.bound = left + l.atomBits*(r.atoms+tie)
	allowed := l.limit
	l.onResult = func(c *candidate) {
		switch {
		case c == l.best && c.fp+c.fn == 0:
			// A program of many clauses may fit case by case what a larger move says in one.
			l.limit = min(fullWork, l.used*int64(max(2, len(c.clauses)*len(c.clauses)/2)))
			if r.atomBits*c.price() > nothing { // so few labels may have been fitted by chance
				l.limit = max(l.limit, min(allowed, unrolledWork))
			}
		case l.best != nil && l.best.fp+l.best.fn == 0:
		case c == l.best && c.bits()+r.atomBits*c.price() < left+r.Bits:
			l.limit = max(l.limit, r.mostWork())
		case c.isPromising(nothing, left):
			l.limit = max(l.limit, min(r.mostWork(), hintedWork+2*allowed))
		}
	}
	l.search()
}

// isPromising reports whether a program explains much of what the plain formula does, and does so by recursion.
// The arguments are the bits of the labels with no formula, and with the plain one.
func (c *candidate) isPromising(nothing, left float64) bool {
	const share, evidence = 0.3, 15 // in bits
	return nothing-c.bits() >= share*(nothing-left) && c.depthBits >= evidence
}

func isTiny(s *structure.Structure) bool {
	facts := 0
	for _, r := range s.Relations() {
		facts += r.Len()
	}
	return facts <= fewFacts
}

// isTerm reports whether an element is a list or a compound term of Prolog.
func isTerm(s *structure.Structure, e structure.Element) bool {
	_, ok := prolog.NameOf(s.Name(e))
	return ok && !structure.IsNumber(s.Name(e)) && prolog.HasOpenRules(s)
}

// repeatsRelation reports whether h has two atoms of one relation, or a closure.
func repeatsRelation(h *learn.Hypothesis) bool {
	hasRepeat := len(slices.Collect(logic.All[logic.Atom](h.Formula))) > len(syntax.Relations(h.Formula))
	return hasRepeat || len(logic.UsedDefinitions(h.Formula, h.Definitions)) > 0
}

// unrolledShare returns the share of the atoms of h whose relation recurs: it is a closure, or it is asked of an
// element and again of one that joins lead to from there. A formula that imitates a recursion has little else.
func unrolledShare(h *learn.Hypothesis) float64 {
	type position struct {
		relation string
		index    int
	}
	f := logic.RenameApart(h.Formula)
	origins := map[logic.Term][]logic.Term{} // the variables from which joins lead to each
	for _, v := range logic.FreeVars(f) {
		origins[v] = nil
	}
	asked, atoms, recurs := map[position][]logic.Term{}, map[string]int{}, map[string]bool{}
	for atom := range logic.All[logic.Atom](f) {
		atoms[atom.Relation]++
		for index, v := range atom.Args {
			if _, isInHand := origins[v]; !isInHand {
				continue
			}
			at := position{atom.Relation, index}
			isLinked := func(w logic.Term) bool { return slices.Contains(origins[v], w) || slices.Contains(origins[w], v) }
			recurs[atom.Relation] = recurs[atom.Relation] || slices.ContainsFunc(asked[at], isLinked)
			asked[at] = append(asked[at], v)
		}
		noteOrigins(origins, atom)
	}
	for _, d := range h.Definitions {
		recurs[d.Name] = recurs[d.Name] || d.Closure != ""
	}
	unrolled := 0
	for relation, n := range atoms {
		unrolled += n * oneIf(recurs[relation])
	}
	return float64(unrolled) / float64(max(1, logic.Size(f)))
}

// noteOrigins takes the variables that an atom is the first to mention as reached from its others.
func noteOrigins(origins map[logic.Term][]logic.Term, atom logic.Atom) {
	var from, fresh []logic.Term
	for _, arg := range atom.Args {
		if earlier, isKnown := origins[arg]; isKnown {
			from = append(append(from, earlier...), arg)
		} else if logic.Is[logic.Var](arg) {
			fresh = append(fresh, arg)
		}
	}
	for _, v := range fresh {
		origins[v] = from
	}
}
