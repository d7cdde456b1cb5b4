package acquire

import (
	"cmp"
	"math"
	"slices"
)

// The belief only chooses questions: the model and its proof never depend on it.
//
// A candidate is in the target by chance, at a rate that is learned for each form and setting,
// or because one of its families is in the target as a whole. A clause is then an "or" of causes.
// Families are fitted to the clauses greedily, and the rest by belief propagation.

const (
	initialRate = 0.02 // of a loose form, before any answer
	chanceCap   = 0.1  // the most that chance counts against a family of the loosest form
	sure        = 0.8  // above this, a guess is taken for granted until the end
	maxChance   = 1 - 1e-4
)

type belief struct {
	*space
	families     []*family
	familiesOf   [][]*family // by candidate; made on demand
	buffer       []*family   // scratch space of explanations
	loosest      int         // the form on pairs that settings speak of: a != b, if the language has it
	setting      []uint8     // of each scope, now
	firstSetting []uint8     // of each candidate when it was first tested, plus one

	// These two go by form, and then by setting.
	refuted [][settings]float64 // how many candidates a "yes" has killed
	rate    [][settings]float64 // the chance that a candidate is in the target by itself

	suspects  []Candidate    // the members of clauses
	ownChance []float64      // the chance that a suspect is in the target without a family
	credit    []float64      // its share of the clauses that no family explains, at most 1
	hazard    []float64      // -log of the chance that a candidate is not in the target
	shared    []float64      // the part of that which counts only once if a question violates many of a family
	presumed  map[int][]mask // by scope, sets of forms that almost surely must not all be violated
}

func newBelief(s *space) *belief {
	n := len(s.scopeOf)
	b := &belief{
		space: s, families: s.listFamilies(), familiesOf: make([][]*family, n),
		setting: make([]uint8, len(s.scopes)), firstSetting: make([]uint8, n),
		refuted: make([][settings]float64, s.formCount), rate: make([][settings]float64, s.formCount),
		ownChance: make([]float64, n), credit: make([]float64, n), hazard: make([]float64, n), shared: make([]float64, n),
	}
	for i, f := range s.forms[2] {
		if best := s.forms[2][b.loosest]; f.differs || !best.differs && f.tightness < best.tightness {
			b.loosest = i
		}
	}
	return b
}

// observe notes an answer that the space has recorded, with the candidates that it was about.
func (b *belief) observe(a Answer, about []Candidate) {
	for _, c := range about {
		if b.firstSetting[c] == 0 {
			b.firstSetting[c] = b.setting[b.scopeOf[c]] + 1
		}
		if a.Yes && a.Values != nil {
			b.refuted[b.form(c).id][b.firstSetting[c]-1]++
		}
	}
	if a.Values != nil && !a.Yes {
		return
	}
	b.families = slices.DeleteFunc(b.families, func(f *family) bool {
		if a.Values != nil {
			f.dead = slices.ContainsFunc(f.members, func(c Candidate) bool { return !b.isAlive(c) })
		} else {
			f.dead = !a.Yes && subset(about, f.members)
			f.granted = f.granted || a.Yes && slices.Equal(about, f.members)
		}
		return f.dead
	})
}

// update recomputes the belief from the answers so far.
func (b *belief) update() {
	b.fitRates()
	b.propagate(b.fitFamilies())
	b.fitRates()
	b.findSettings()
	b.computeHazards()
	b.presumed = map[int][]mask{}
	for _, k := range b.clauses {
		b.noteExplanation(k)
	}
}

func (b *belief) computeHazards() {
	clear(b.hazard)
	clear(b.shared)
	for _, f := range b.families {
		hazard, repeated := -math.Log1p(-f.chance), 0.0
		if f.chance < 0.5 {
			repeated = hazard * (1 - 1/math.Sqrt(float64(len(f.members))))
		}
		for _, c := range f.members {
			b.hazard[c] += hazard
			b.shared[c] += repeated
		}
	}
	hazards := make([][settings]float64, len(b.rate))
	for f := range hazards {
		for setting, rate := range b.rate[f] {
			hazards[f][setting] = -math.Log1p(-rate)
		}
	}
	for at, alive := range b.alive {
		s := &b.scopes[at]
		for f := range alive.all() {
			b.hazard[s.candidate(f)] += hazards[s.kind.forms[f].id][b.setting[at]]
		}
	}
	for _, c := range b.suspects {
		others := b.hazard[c] - hazards[b.form(c).id][b.setting[b.scopeOf[c]]]
		b.hazard[c] = max(0, others) - math.Log1p(-min(b.ownChance[c], maxChance))
	}
}

func logistic(odds float64) float64 { return 1 / (1 + math.Exp(-odds)) }

func (b *belief) prior(c Candidate) float64 { return b.rate[b.form(c).id][b.setting[b.scopeOf[c]]] }

// propagate runs belief propagation between the clauses and their members, and sets ownChance and credit.
func (b *belief) propagate(explanations []explanation) {
	const rounds, largestOdds = 3, 1e9
	odds, messages := b.ownChance, make([][]float64, len(b.clauses))
	for _, c := range b.suspects {
		odds[c], b.credit[c] = 0, 0
	}
	b.suspects = b.suspects[:0]
	for i, k := range b.clauses {
		messages[i] = slices.Repeat([]float64{1}, len(k.members))
		for _, c := range k.members {
			if odds[c] == 0 {
				odds[c], b.suspects = b.prior(c)/(1-b.prior(c)), append(b.suspects, c)
			}
		}
	}
	for round := range rounds {
		for i, k := range b.clauses {
			if round > 0 && len(k.members) == 1 {
				continue
			}
			none := explanations[i].noFamily
			for j, c := range k.members {
				odds[c] /= messages[i][j]
				none /= 1 + odds[c]
			}
			for j, c := range k.members {
				messages[i][j] = 1 / max(1/largestOdds, 1-none*(1+odds[c]))
				odds[c] *= messages[i][j]
			}
		}
	}
	for _, c := range b.suspects {
		odds[c] /= 1 + odds[c]
	}
	for i, k := range b.clauses {
		total := 0.0
		for _, c := range k.members {
			total += odds[c]
		}
		needed := min(total, 1) * min(1, 20*explanations[i].noFamily)
		for _, c := range k.members {
			b.credit[c] = max(b.credit[c], needed*odds[c]/total)
		}
	}
}

// noteExplanation notes what almost surely explains a clause: one member, or else the members in one scope.
func (b *belief) noteExplanation(k *clause) {
	if len(k.members) == 1 {
		return
	}
	best := slices.MaxFunc(k.members, func(c, d Candidate) int { return cmp.Compare(b.hazard[c], b.hazard[d]) })
	if at, f := b.locate(best); b.probability(best) > 0.99 {
		b.presumed[int(at)] = append(b.presumed[int(at)], only(f))
	} else if at, forms, share := b.likeliest(k); k.local.empty() && share >= sure {
		b.presumed[at] = append(b.presumed[at], forms)
	}
}

// likeliest returns the scope whose members explain a clause best, and the chance that they do.
func (b *belief) likeliest(k *clause) (best int, forms mask, share float64) {
	for rest := k.members; len(rest) > 0; {
		at, m, sum := b.scopeOf[rest[0]], mask{}, 0.0
		for ; len(rest) > 0 && b.scopeOf[rest[0]] == at; rest = rest[1:] {
			m.add(int(rest[0] - b.scopes[at].first))
			sum += b.probability(rest[0])
		}
		if sum > share {
			best, forms, share = int(at), m, sum
		}
	}
	return best, forms, share
}

func (b *belief) probability(c Candidate) float64 { return -math.Expm1(-b.hazard[c]) }
