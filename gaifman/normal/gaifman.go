package normal

import "folearn/logic"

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
		r = max(r, g.radius)
		isOutside = append(isOutside, not(g.test()))
	}
	var options []logic.Formula
	for _, g := range balls {
		g.radius = 3 * r
		if r > 0 {
			options = append(options, charged(l.rewriter, g.exists(logic.Conjoin(append(isOutside, about)...))))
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
	return logic.Substitute(charged(s.rewriter, s.about), map[logic.Var]logic.Term{s.y: copyOf(s.y, i)})
}

// anywhere is the basic local sentence for a set of the given size.
func (s scattering) anywhere(size int) logic.Formula {
	if size == 1 && s.about == logic.Truth(true) {
		return s.about
	}
	var vars []logic.Var
	var apart, hold []logic.Formula
	for i := range size {
		vars = append(vars, copyOf(s.y, i))
		apart = append(apart, s.apart(i))
		hold = append(hold, s.holds(i))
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
		options = append(options,
			g.exists(logic.Conjoin(s.apart(first), s.holds(first), s.inside(first+1, size, balls[i+1:]))))
	}
	return logic.Disjoin(options...)
}
