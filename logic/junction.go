package logic

import (
	"slices"

	"folearn/internal/lists"
)

// Conjuncts returns the parts of a conjunction, or any other formula by itself.
// The caller must not change the result.
func Conjuncts(f Formula) []Formula { return partsOf[And](f) }

// Disjuncts returns the parts of a disjunction, or any other formula by itself.
// The caller must not change the result.
func Disjuncts(f Formula) []Formula { return partsOf[Or](f) }

func partsOf[J junction](f Formula) []Formula {
	if parts, ok := f.(J); ok {
		return parts
	}
	return []Formula{f}
}

// The rules below simplify a conjunction (J is And, its dual D is Or, neutral
// is true) and, with the roles exchanged, a disjunction. Parts are recognised
// by their text, so that thousands of them cost no more than reading them.

func allOf(parts ...Formula) Formula { return simplifyJunction[And, Or](true, parts) }

func anyOf(parts ...Formula) Formula { return simplifyJunction[Or, And](false, parts) }

func simplifyJunction[J, D junction](neutral Truth, parts []Formula) Formula {
	for _, rule := range []func(Truth, []Formula) []Formula{propagate, mergeBounds, mergeQuantifiers, factor[J, D]} {
		f := join[J](neutral, parts)
		if !Is[J](f) {
			return f
		}
		parts = rule(neutral, partsOf[J](f))
	}
	return join[J](neutral, parts)
}

// propagate drops repeated parts, and uses each literal to simplify the other
// parts: these matter only where the literal has the neutral value.
func propagate(neutral Truth, parts []Formula) []Formula {
	known := make(map[string]Truth, 2*len(parts))
	kept := make([]Formula, 0, len(parts))
	for _, part := range parts {
		key := part.String()
		value, isSeen := known[key]
		if isSeen && value != neutral {
			return []Formula{!neutral}
		}
		if !isSeen {
			known[key], known[Negate(part).String()] = neutral, !neutral
			kept = append(kept, part)
		}
	}
	for i, part := range kept {
		kept[i] = assume(part, known)
	}
	return kept
}

// assume replaces the known literals among the parts of f. It does not enter
// quantifiers, where a variable may mean something else.
func assume(f Formula, known map[string]Truth) Formula {
	inPart := func(part Formula) Formula {
		if Is[And](part) || Is[Or](part) {
			return assume(part, known)
		}
		if value, ok := known[part.String()]; ok {
			return value
		}
		return part
	}
	switch f := f.(type) {
	case And:
		return Conjoin(lists.Map(f, inPart)...)
	case Or:
		return Disjoin(lists.Map(f, inPart)...)
	}
	return f
}

// bound is a part that compares something with a number.
type bound struct {
	subject string
	op      Op
	limit   Number
}

func boundOf(f Formula) (b bound, ok bool) {
	switch f := f.(type) {
	case Compare:
		if limit, ok := f.Right.(Number); ok && !IsElement(f.Left) {
			return bound{f.Left.String(), f.Op, limit}, f.Op >= Lt
		}
	case Threshold:
		return boundOf(f.Comparison())
	case Exists:
		return bound{Count(f).String(), Ge, Int(1)}, true
	}
	return b, false
}

func (b bound) isUpper() bool { return b.op == Lt || b.op == Le }

// implies compares two bounds on the same side of one subject.
func (b bound) implies(other bound) bool {
	order := b.limit.Cmp(other.limit)
	if order == 0 {
		return b.op == other.op || b.op == Lt || b.op == Gt
	}
	return (order < 0) == b.isUpper()
}

// mergeBounds keeps one upper and one lower bound on each subject, and joins
// "at least n" and "at most n".
func mergeBounds(neutral Truth, parts []Formula) []Formula {
	type side struct {
		subject string
		isUpper bool
	}
	places := map[side]int{}
	kept := make([]Formula, 0, len(parts))
	var bounds []bound // parallel to kept
	for _, part := range parts {
		b, ok := boundOf(part)
		if i, isSeen := places[side{b.subject, b.isUpper()}]; ok && isSeen {
			if b.implies(bounds[i]) == bool(neutral) {
				kept[i], bounds[i] = part, b
			}
			continue
		}
		if ok {
			places[side{b.subject, b.isUpper()}] = len(kept)
		}
		kept, bounds = append(kept, part), append(bounds, b)
	}
	for i, upper := range bounds {
		j, ok := places[side{upper.subject, false}]
		meetsLower := ok && bounds[j] == bound{upper.subject, Ge, upper.limit}
		if bool(neutral) && upper.op == Le && meetsLower {
			kept[i], kept[j] = asEquation(kept[i]), neutral
		}
	}
	return kept
}

func asEquation(upperBound Formula) Formula {
	if t, ok := upperBound.(Threshold); ok {
		t.Op = Eq
		return t
	}
	c := upperBound.(Compare)
	c.Op = Eq
	return c
}

// mergeQuantifiers writes "exists z A | exists z B" as "exists z (A | B)" where A and B share something.
func mergeQuantifiers(neutral Truth, parts []Formula) []Formula {
	if neutral {
		return parts
	}
	groups := map[string][]int{}
	for i, part := range parts {
		if e, ok := part.(Exists); ok {
			key := varList(e.Vars) + ":" + Conjuncts(e.Body)[0].String()
			groups[key] = append(groups[key], i)
		}
	}
	parts = slices.Clone(parts)
	for _, group := range groups {
		if len(group) == 1 {
			continue
		}
		vars := parts[group[0]].(Exists).Vars
		bodies := lists.Map(group, func(i int) Formula { return parts[i].(Exists).Body })
		for _, i := range group {
			parts[i] = neutral
		}
		parts[group[0]] = simplifyExists(vars, anyOf(bodies...))
	}
	return parts
}

// factor writes "(a & b) | (a & c)" as "a & (b | c)". Each part joins the
// group of its most frequent member.
func factor[J, D junction](neutral Truth, parts []Formula) []Formula {
	keys := lists.Map(parts, func(part Formula) []string { return lists.Map(partsOf[D](part), Formula.String) })
	frequency := map[string]int{}
	for _, key := range slices.Concat(keys...) {
		frequency[key]++
	}
	groups := map[string][]int{}
	var order []string
	for i := range parts {
		best := slices.MaxFunc(keys[i], func(a, b string) int { return frequency[a] - frequency[b] })
		groups[best] = append(groups[best], i)
		if len(groups[best]) == 1 {
			order = append(order, best)
		}
	}
	return lists.Map(order, func(key string) Formula {
		group := groups[key]
		if len(group) == 1 {
			return parts[group[0]]
		}
		members := lists.Map(group, func(i int) []Formula { return partsOf[D](parts[i]) })
		common, rests := splitCommon(members, lists.Map(group, func(i int) []string { return keys[i] }))
		rest := simplifyJunction[J, D](neutral, lists.Map(rests, func(rest []Formula) Formula {
			return join[D](!neutral, rest)
		}))
		return join[D](!neutral, append(common, rest))
	})
}

// splitCommon returns the formulas that are in all the lists, and each list without them.
func splitCommon(lists [][]Formula, keys [][]string) (common []Formula, rests [][]Formula) {
	inFirst := map[string]int{} // in how many of the first lists
	for i := range lists {
		for _, key := range keys[i] {
			if inFirst[key] == i {
				inFirst[key]++
			}
		}
	}
	rests = make([][]Formula, len(lists))
	for i, list := range lists {
		for j, f := range list {
			if inFirst[keys[i][j]] < len(lists) {
				rests[i] = append(rests[i], f)
			} else if i == 0 {
				common = append(common, f)
			}
		}
	}
	return common, rests
}
