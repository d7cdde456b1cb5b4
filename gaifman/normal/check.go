package normal

import (
	"fmt"
	"slices"

	"folearn/logic"
)

// These checks go by syntax alone: they say whether a formula has a form, whatever it means.

// CheckNNF returns an error that names a part of f that is not in negation normal form.
func CheckNNF(f logic.Formula) error {
	return firstFault(f, "is not in negation normal form", func(n logic.Node) bool {
		switch n := n.(type) {
		case logic.Implies, logic.Iff:
			return true
		case logic.Not:
			switch n.Body.(type) {
			case logic.Atom, logic.Compare, logic.In, logic.Missing, logic.HasWord:
			default:
				return true
			}
		}
		return false
	})
}

func firstFault(f logic.Formula, complaint string, isFault func(logic.Node) bool) (err error) {
	logic.Walk(f, func(n logic.Node) bool {
		if err == nil && isFault(n) {
			err = fmt.Errorf("%.200s %s", n, complaint)
		}
		return err == nil
	})
	return err
}

// CheckPrenex returns an error that names a part of f that binds a variable after the prefix.
func CheckPrenex(f logic.Formula) error {
	if _, body, ok := splitQuantifier(f); ok {
		return CheckPrenex(body)
	}
	return firstFault(f, "binds a variable after the prefix", func(n logic.Node) bool {
		_, body := logic.Binding(n)
		return body != nil
	})
}

// CheckGaifman returns an error that names a part of f that is neither a local
// first-order formula nor a basic local sentence. A local formula has each
// quantifier guarded, as in exists z (dist(x, z) <= 2 & ...).
func CheckGaifman(f logic.Formula) error {
	return checkLeaves(f, "is neither local nor a basic local sentence", func(leaf logic.Formula) bool {
		return !logic.Contains[logic.Count](leaf) && (isLocal(leaf) || isBasicLocal(leaf))
	})
}

func checkLeaves(f logic.Formula, complaint string, isAllowed func(logic.Formula) bool) error {
	return checkPlain(f, complaint, func(_ *rewriter, f logic.Formula) logic.Formula {
		return findLeaf(f, func(leaf logic.Formula) bool { return !isAllowed(leaf) })
	})
}

// checkPlain complains of the part, if any, that find returns from f written plainly.
func checkPlain(f logic.Formula, complaint string, find func(*rewriter, logic.Formula) logic.Formula) error {
	var fault logic.Formula
	_, err := rewrite("this form", func(w *rewriter) logic.Formula {
		fault = find(w, w.plain(f))
		return logic.Truth(true)
	})
	if err == nil && fault != nil {
		return fmt.Errorf("%.200s %s", fault, complaint)
	}
	return err
}

func isLocal(f logic.Formula) bool {
	_, fault := radiusOf(f, nil)
	return fault == nil
}

// isBasicLocal takes a formula whose quantifiers bind one variable each.
func isBasicLocal(f logic.Formula) bool {
	if len(freeElements(f)) > 0 {
		return false
	}
	var vars []logic.Var
	for e, ok := f.(logic.Exists); ok; e, ok = f.(logic.Exists) {
		if _, _, isGuarded := guardOf(e); isGuarded || e.Vars[0].IsNumber() {
			break
		}
		vars = append(vars, e.Vars[0])
		f = e.Body
	}
	if len(vars) <= 1 {
		return len(vars) == 1 && isLocal(f)
	}
	parts := logic.Conjuncts(f)
	first, _ := asAtomic(inner(parts[0]))
	for i, v := range vars {
		for _, earlier := range vars[:i] {
			if len(parts) == 0 || !logic.Equal(parts[0], not(within(earlier, v, first.reach))) {
				return false
			}
			parts = parts[1:]
		}
	}
	if len(parts)%len(vars) != 0 {
		return false
	}
	each := len(parts) / len(vars)
	about := logic.Conjoin(parts[:each]...)
	radius, fault := radiusOf(about, nil)
	if fault != nil || 2*radius > first.reach || logic.Mentions(about, vars[1:]...) {
		return false
	}
	for i, v := range vars {
		renamed := logic.Substitute(about, map[logic.Var]logic.Term{vars[0]: v})
		if !logic.Equal(tidy(renamed), tidy(logic.Conjoin(parts[i*each:][:each]...))) {
			return false
		}
	}
	return true
}

// CheckHanf returns an error that names a part of f that is neither a local
// formula nor a test on numbers of elements that satisfy local formulas.
func CheckHanf(f logic.Formula) error {
	return checkLeaves(f, "is neither local nor a test on counts of local formulas", func(leaf logic.Formula) bool {
		return isLocal(leaf) || len(freeElements(leaf)) == 0 && countsAll(leaf, isLocal)
	})
}

// countsAll reports whether n speaks of elements only by counting those that satisfy allowed formulas.
func countsAll(n logic.Node, isAllowed func(logic.Formula) bool) bool {
	switch n := n.(type) {
	case logic.Count:
		return len(n.Vars) == 1 && !n.Vars[0].IsNumber() && isAllowed(n.Body)
	case logic.Exists:
		if !n.Vars[0].IsNumber() {
			return false
		}
	case logic.Attr, logic.Sum:
		return false
	}
	return !slices.ContainsFunc(logic.Children(n), func(child logic.Node) bool { return !countsAll(child, isAllowed) })
}

// CheckFefermanVaught returns an error unless f is a disjunction of
// conjunctions whose parts each speak of one side only.
func CheckFefermanVaught(f logic.Formula, part string) error {
	return checkPlain(f, "speaks of both sides", func(w *rewriter, f logic.Formula) logic.Formula {
		u := union{w, part}
		for _, option := range logic.Disjuncts(f) {
			known, parts := sides{}, logic.Conjuncts(option)
			for _, p := range parts {
				if a, ok := inner(p).(logic.Atom); ok && a.Relation == part && len(a.Args) == 1 {
					known[a.Args[0]] = logic.Equal(p, a)
				}
			}
			for _, p := range parts {
				if !u.staysOn(true, p, known) && !u.staysOn(false, p, known) {
					return p
				}
			}
		}
		return nil
	})
}

func (u union) staysOn(side bool, f logic.Formula, known sides) bool {
	return findLeaf(f, func(leaf logic.Formula) bool {
		if e, ok := leaf.(logic.Exists); ok {
			return !logic.Equal(logic.Conjuncts(e.Body)[0], u.lies(e.Vars[0], side)) ||
				!u.staysOn(side, e.Body, known.with(e.Vars[0], side))
		}
		t, ok := asAtomic(leaf)
		return !ok || slices.ContainsFunc(t.elements, func(e logic.Term) bool {
			isMarked, isKnown := known[e]
			return !isKnown || isMarked != side
		})
	}) == nil
}
