package normal

import (
	"fmt"

	"folearn/logic"
)

// Gaifman returns a first-order formula as a Boolean combination of local
// formulas and basic local sentences. Such a sentence says that some elements,
// pairwise more than 2r apart, all satisfy one r-local formula. Thresholds are
// written out; other counts, sums, order and sets are refused.
func Gaifman(f logic.Formula) (logic.Formula, error) {
	return rewrite("Gaifman normal form", func(w *rewriter) logic.Formula {
		l := localiser{w, -1}
		return finished(l.formula(w.prepared(w.withoutThresholds(f))))
	})
}

// scatteredOutside says that some y outside the balls satisfies about.
//
// Let no ball have a radius above r. Take a largest set of such y inside them
// that are more than 2r apart. It has at most one in each ball. Any further y
// is within 3r of a centre, where a local formula finds it, or else makes the
// set larger, which a sentence notices.
func (l *localiser) scatteredOutside(y logic.Var, about logic.Formula, balls []guard) logic.Formula {
	r, _ := radiusOf(about, nil)
	var isOutside []logic.Formula
	for _, g := range balls {
		r, isOutside = max(r, g.radius), append(isOutside, not(g.test()))
	}
	var options []logic.Formula
	for _, g := range balls {
		if g.radius = 3 * r; r > 0 {
			options = append(options, paid(l.rewriter, g.exists(logic.Conjoin(append(isOutside, about)...))))
		}
	}
	s := scattering{l.rewriter, y, about, r}
	for size := 1; size <= len(balls)+1; size++ {
		options = append(options, logic.Conjoin(s.anywhere(size), not(s.inside(0, size, balls))))
	}
	return logic.Disjoin(options...)
}

// A scattering is about copies of y that satisfy a formula and are more than 2r apart.
type scattering struct {
	*rewriter
	y     logic.Var
	about logic.Formula
	r     int
}

// apart says that copy i is far from those before it.
func (s scattering) apart(i int) logic.Formula {
	parts := make([]logic.Formula, i)
	for j := range i {
		parts[j] = not(within(copyOf(s.y, j), copyOf(s.y, i), 2*s.r))
	}
	return logic.Conjoin(parts...)
}

func (s scattering) holds(i int) logic.Formula {
	return logic.Substitute(paid(s.rewriter, s.about), map[logic.Var]logic.Term{s.y: copyOf(s.y, i)})
}

// anywhere is the basic local sentence for a set of the given size.
func (s scattering) anywhere(size int) logic.Formula {
	if size == 1 && s.about == logic.Truth(true) {
		return s.about
	}
	var vars []logic.Var
	var apart, hold []logic.Formula
	for i := range size {
		vars, apart, hold = append(vars, copyOf(s.y, i)), append(apart, s.apart(i)), append(hold, s.holds(i))
	}
	return logic.Exists{Vars: vars, Body: logic.Conjoin(append(apart, hold...)...)}
}

// inside is the local formula that finds the copies from first to size, each in a ball of its own.
func (s scattering) inside(first, size int, balls []guard) logic.Formula {
	if first == size {
		return logic.Truth(true)
	}
	var options []logic.Formula
	for i := 0; i+size-first <= len(balls); i++ {
		g := guard{balls[i].anchor, copyOf(s.y, first), balls[i].radius}
		options = append(options, g.exists(logic.Conjoin(s.apart(first), s.holds(first), s.inside(first+1, size, balls[i+1:]))))
	}
	return logic.Disjoin(options...)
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
		vars, f = append(vars, e.Vars[0]), e.Body
	}
	if len(vars) <= 1 {
		return len(vars) == 1 && isLocal(f)
	}
	parts := logic.Conjuncts(f)
	first, _ := tieOf(inner(parts[0]))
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
