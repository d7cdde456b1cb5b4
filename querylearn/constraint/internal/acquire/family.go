package acquire

import (
	"cmp"
	"math"
	"slices"

	"folearn/querylearn/constraint/internal/shape"
)

// family is a form on a regular set of scopes.
type family struct {
	form    *form
	shape   *shape.Family // nil for all scopes
	members []Candidate
	prior   float64 // log odds
	odds    float64 // log odds, given the answers
	chance  float64 // the same as a probability
	dead    bool    // a member is refuted, or the user denied it
	meets   []int   // the clauses that it has a member of
	granted bool    // the user affirmed it
}

// plausibility favours forms that are easy to satisfy, since a network of many tight constraints would have no
// solution.
func (f *form) plausibility() float64 { return max(0.01, (1-f.tightness)*(1-f.tightness)) }

func (b *Bias) listFamilies() []*family {
	var all []*family
	add := func(f int, s *shape.Family, bits float64, scopes []int32, offset int) {
		g := &family{shape: s, members: make([]Candidate, 0, len(scopes))}
		for _, at := range scopes {
			if scope := &b.scopes[offset+int(at)]; scope.kind.useful.has(f) {
				g.members, g.form = append(g.members, scope.candidate(f)), scope.kind.forms[f]
			}
		}
		if len(g.members) > 1 && (s == nil || len(g.members) == len(scopes)) {
			g.prior = math.Log(g.form.plausibility()) - bits*math.Ln2
			all = append(all, g)
		}
	}
	var shapes []*shape.Family
	if len(b.forms[2]) > 0 {
		shapes = b.layout.Families()
	}
	members := 0
	for _, s := range shapes {
		members += len(s.Pairs) * len(b.forms[2])
		if members > 2*maxCandidates {
			break
		}
		_, size := s.Groups()
		values := b.scopes[b.offsets[2]+int(s.Pairs[0])].kind.ranges[0].Size()
		for f, form := range b.forms[2] {
			bits := max(2, s.Bits)
			if form.differs && size > values { // no solution could obey it
				bits += 10
			}
			add(f, s, bits, s.Pairs, b.offsets[2])
		}
	}
	for k, forms := range b.forms {
		// The family of all scopes of one arity, unless a shape has given it already.
		isListed := k == 2 && len(shapes) > 0 && len(shapes[0].Pairs) == choose(len(b.ranges), 2)
		if len(forms) == 0 || isListed {
			continue
		}
		scopes := make([]int32, choose(len(b.ranges), k))
		for i := range scopes {
			scopes[i] = int32(i)
		}
		for f := range forms {
			add(f, nil, 4, scopes, b.offsets[k])
		}
	}
	return all
}

// explanation is how well the causes chosen so far explain a clause.
type explanation struct {
	families    []*family // those with a member in it
	noFamily    float64   // the chance that no chosen family explains it
	noMember    float64   // the chance that no member is in the target by itself
	noMemberCap float64   // the same under chanceCap
}

// evidence returns the log odds that the clause gives to a family of the loosest form, and to any other.
// A setting's high rate must not hide the family that causes it.
func (x *explanation) evidence() (loosest, other float64) {
	return -math.Log1p(-x.noMemberCap * x.noFamily), -math.Log1p(-x.noMember * x.noFamily)
}

func (b *belief) explanations() []explanation {
	all, buffer := make([]explanation, len(b.clauses)), b.buffer[:0]
	for _, f := range b.families {
		f.meets = f.meets[:0]
	}
	for i, k := range b.clauses {
		x, start := explanation{noFamily: 1, noMember: 1, noMemberCap: 1}, len(buffer)
		for _, c := range k.members {
			x.noMember *= 1 - b.prior(c)
			x.noMemberCap *= 1 - min(b.prior(c), chanceCap)
			for _, f := range b.familiesWith(c) {
				if len(f.meets) == 0 || f.meets[len(f.meets)-1] != i {
					f.meets, buffer = append(f.meets, i), append(buffer, f)
				}
			}
		}
		x.families = buffer[start:]
		all[i] = x
	}
	b.buffer = buffer
	return all
}

// fitFamilies accepts the likeliest family, and repeats that while any is likely. The clauses that an accepted
// family explains no longer count as evidence for the others.
func (b *belief) fitFamilies() []explanation {
	all := b.explanations()
	credit := func(x *explanation, sign float64) {
		loosest, other := x.evidence()
		for _, f := range x.families {
			if f.form == b.loosestForm() {
				f.odds += sign * loosest
			} else {
				f.odds += sign * other
			}
		}
	}
	for _, f := range b.families {
		f.odds = f.prior
		if f.granted {
			f.odds = math.Inf(1)
		}
	}
	for i := range all {
		credit(&all[i], 1)
	}
	rest := slices.Clone(b.families)
	for len(rest) > 0 {
		best := slices.MaxFunc(rest, func(f, g *family) int { return cmp.Compare(f.odds, g.odds) })
		if best.odds < 0 {
			break
		}
		best.chance = min(maxChance, logistic(best.odds))
		rest = slices.DeleteFunc(rest, func(f *family) bool { return f == best })
		doubt := logistic(-min(best.odds, 30))
		for _, i := range best.meets {
			credit(&all[i], -1)
			all[i].noFamily *= doubt
			credit(&all[i], 1)
		}
	}
	for _, f := range rest {
		f.chance = logistic(f.odds)
	}
	return all
}

func (b *belief) loosestForm() *form {
	if len(b.forms[2]) == 0 {
		return nil
	}
	return b.forms[2][b.loosest]
}

// familiesWith returns the living families of a candidate.
func (b *belief) familiesWith(c Candidate) []*family {
	if b.familiesOf[c] == nil {
		b.familiesOf[c] = []*family{}
		for _, f := range b.families {
			if f.form == b.form(c) && subset([]Candidate{c}, f.members) {
				b.familiesOf[c] = append(b.familiesOf[c], f)
			}
		}
	}
	b.familiesOf[c] = slices.DeleteFunc(b.familiesOf[c], func(f *family) bool { return f.dead })
	return b.familiesOf[c]
}
