package logic

import (
	"slices"

	"folearn/internal/lists"
)

// Guards returns what the facts must be like wherever f holds: a consequence of f
// that tells near which elements its variables lie, and in which relations. It is
// made with [And], [Or], [Exists] and [Truth] from three kinds of guard: an [Atom]
// about elements, an equation of elements, and !missing(a) of an attribute a.
func Guards(f Formula) Formula { return guards(f, true) }

// MayHold reports whether f can hold, as far as its [Guards] tell. isPossible says which single guards can.
func MayHold(f Formula, isPossible func(guard Formula) bool) bool {
	var mayHold func(Formula) bool
	mayHold = func(g Formula) bool {
		switch g := g.(type) {
		case Truth:
			return bool(g)
		case And:
			return !slices.Contains(lists.Map(g, mayHold), false)
		case Or:
			return slices.ContainsFunc(g, mayHold)
		case Exists:
			return mayHold(g.Body)
		}
		return isPossible(g)
	}
	return mayHold(Guards(f))
}

// GuardedAttr returns the attribute of a guard !missing(a).
func GuardedAttr(guard Formula) (Attr, bool) {
	negation, _ := guard.(Not)
	missing, _ := negation.Body.(Missing)
	a, ok := missing.Term.(Attr)
	return a, ok
}

// guards is Guards where f has the truth value holds.
func guards(f Formula, holds bool) Formula {
	ofParts := func(parts []Formula, needsAll bool) Formula {
		parts = lists.Map(parts, func(part Formula) Formula { return guards(part, holds) })
		if needsAll {
			return Conjoin(parts...)
		}
		return Disjoin(parts...)
	}
	switch f := f.(type) {
	case Truth:
		return Truth(bool(f) == holds)
	case Not:
		return guards(f.Body, !holds)
	case And:
		return ofParts(f, holds)
	case Or:
		return ofParts(f, !holds)
	case Implies:
		return ofParts([]Formula{Not{f.If}, f.Then}, !holds)
	case Exists:
		return guardsOfWitness(f.Vars, f.Body, holds)
	case Forall:
		return guardsOfWitness(f.Vars, Not{f.Body}, !holds)
	case Threshold:
		return guardsOfWitness(f.Vars, f.Body, f.Op.Holds(-f.N) != holds)
	case Atom:
		if holds && !slices.ContainsFunc(f.Args, IsComputed) {
			return f
		}
	case Compare:
		if !holds {
			f.Op = f.Op.Negated()
		}
		if f.isEquationOfElements() {
			return f
		} else if holds {
			return Conjoin(guardsOfValue(f.Left), guardsOfValue(f.Right))
		}
	case HasWord:
		return guards(Missing{f.Text}, !holds)
	case Missing:
		if !holds {
			return guardsOfValue(f.Term)
		}
	case In, Iff, ExistsSet, ForallSet: // as below
	}
	return Truth(true)
}

func guardsOfWitness(vars []Var, body Formula, needsOne bool) Formula {
	if !needsOne {
		return Truth(true)
	}
	inner := Guards(body)
	if Is[Truth](inner) {
		return inner
	}
	return Exists{vars, inner}
}

// guardsOfValue is Guards where t is not missing.
func guardsOfValue(t Term) Formula {
	switch t := t.(type) {
	case Attr:
		if !IsDistance(t) {
			return Not{Missing{t}}
		}
	case Arith:
		return Conjoin(guardsOfValue(t.Left), guardsOfValue(t.Right))
	case DatePart:
		return guardsOfValue(t.Date)
	case Aggregate:
		return guardsOfWitness(t.Vars, And{t.Body, Not{Missing{t.Value}}}, t.Op != Distinct)
	}
	return Truth(true)
}
