package acquire

import (
	"math"
	"math/rand/v2"
	"slices"
)

const (
	maxOptions = 128       // values tried for one variable
	fillSteps  = 3_000_000 // the work of filling one question
	mostSweeps = 40        // of annealing
)

// filler grows a question by local search, so that a "yes" refutes as much as possible
// while the chance of "no" stays within a budget.
type filler struct {
	*belief
	random   *rand.Rand
	deferred []mask // the candidates that need no test for now

	values       []int   // the question so far
	price        float64 // of one unit of hazard, in gain
	spent, limit float64 // in hazard
	steps        int
	mostWorth    float64 // among the candidates that are left

	// The rest is scratch space for scoring one variable.
	options       []int     // its values to try
	gains, risks  []float64 // of each option
	forbiddenSets []mask
	scores        []classScore // by class; valid if they have the present stamp
	stamp         int
	promising     bool // the variable last scored shares an untested candidate with an unassigned one
}

type classScore struct {
	gain, risk float64
	stamp      int
}

// worth is the gain of refuting a form. It is high if few assignments violate the form, since it is then hard to test.
func (f *form) worth() float64 { return 1 / f.tightness }

// risk is what violating a candidate adds to the hazard of a large question.
func (b *belief) risk(c Candidate) float64 { return b.hazard[c] - b.shared[c] }

// fill assigns more variables, at a further hazard of at most limit. With dense, it works harder to test many.
func (f *filler) fill(question []int, limit float64, dense bool) []int {
	f.values, f.limit = slices.Clone(question), limit
	f.spent, f.steps = 0, 0
	var free []int
	for v, value := range question {
		if value == Unset {
			free = append(free, v)
		}
	}
	var floor float64
	for f.price, floor = f.prices(); ; f.price /= 3 {
		f.sweep(free, 0)
		if f.spent > 0.9*limit || f.steps > fillSteps {
			return f.values
		} else if f.price <= floor {
			break
		}
	}
	// Hazard is left over, so the known constraints are what limits the question. Annealing packs more into it.
	if dense {
		start := f.steps
		f.sweep(free, 0)
		sweeps := min(mostSweeps, fillSteps/(f.steps-start+1))
		for left := sweeps; left > 0; left-- {
			f.sweep(free, f.mostWorth/2*float64(left)/float64(sweeps))
		}
	}
	f.sweep(free, 0)
	f.sweep(free, 0)
	return f.values
}

// sweep reassigns each free variable, with noise of the given temperature.
func (f *filler) sweep(free []int, temperature float64) {
	f.random.Shuffle(len(free), func(i, j int) { free[i], free[j] = free[j], free[i] })
	for i := 0; i < len(free) && f.steps < 2*fillSteps; i++ {
		f.reassign(free[i], temperature)
	}
	if temperature == 0 {
		f.strip(free)
	}
}

// strip clears the variables that test nothing. They would block others, and burden the user.
func (f *filler) strip(free []int) {
	for _, v := range free {
		if f.values[v] != Unset {
			f.options = append(f.options[:0], f.values[v])
			f.score(v)
			if f.gains[0] == 0 {
				f.values[v] = Unset
			}
		}
	}
}

// prices returns the price at which the safest candidates would use up the budget,
// and the price at which all that fit into it are worth testing.
func (f *filler) prices() (start, floor float64) {
	const levels = 64
	var hazards [levels]float64
	f.mostWorth = 0
	for at, alive := range f.alive {
		s := &f.scopes[at]
		for form := range alive.all() {
			if risk := f.risk(s.candidate(form)); risk < f.limit {
				f.mostWorth = max(f.mostWorth, s.kind.forms[form].worth())
				_, exponent := math.Frexp(risk / s.kind.forms[form].worth())
				hazards[min(levels-1, max(0, -exponent))] += risk
			}
		}
	}
	sum := 0.0
	for level := levels - 1; level >= 0; level-- {
		if hazards[level] > 0 {
			floor = math.Ldexp(0.5, level)
			if sum < f.limit {
				start = 2 * floor
			}
			sum += hazards[level]
		}
	}
	return start, floor
}

// reassign gives a variable its best value, or none.
func (f *filler) reassign(v int, temperature float64) {
	f.chooseOptions(v)
	f.score(v)
	if i := slices.Index(f.options, f.values[v]); i >= 0 {
		f.spent -= f.risks[i]
	}
	noise := func() float64 { return -(temperature + 1e-9) * math.Log(f.random.ExpFloat64()) } // Gumbel
	best, bestScore := -1, noise()-1e-7
	for i := range f.options {
		if f.spent+f.risks[i] > f.limit || f.gains[i] == 0 && !f.promising {
			continue
		}
		if score := f.gains[i] - f.price*f.risks[i] + noise(); score > bestScore {
			best, bestScore = i, score
		}
	}
	f.values[v] = Unset
	if best >= 0 {
		f.values[v], f.spent = f.options[best], f.spent+f.risks[best]
	}
}

// chooseOptions lists a narrow range whole, and of a wide one the values in use and some others.
func (f *filler) chooseOptions(v int) {
	r := f.ranges[v]
	f.options = f.options[:0]
	if r.Size() <= maxOptions {
		for value := r.Low; value <= r.High; value++ {
			f.options = append(f.options, value)
		}
		return
	}
	for _, value := range f.values {
		if r.Contains(value) {
			f.options = append(f.options, value)
		}
	}
	for range maxOptions / 2 {
		f.options = append(f.options, r.Low+f.random.IntN(r.Size()))
	}
}

// score computes the gain and the risk of each option for v, given the other variables.
func (f *filler) score(v int) {
	f.gains = append(f.gains[:0], make([]float64, len(f.options))...)
	f.risks = append(f.risks[:0], make([]float64, len(f.options))...)
	f.steps += len(f.scopesOf[v])
	tuple := make([]int, maxArity)
	f.promising = false
	for _, at := range f.scopesOf[v] {
		s, position := &f.scopes[at], -1
		if f.alive[at].empty() {
			continue
		}
		for i, u := range s.vars {
			tuple[i] = f.values[u]
			if u == v {
				position, tuple[i] = i, 0
			}
		}
		if !slices.Contains(tuple[:len(s.vars)], Unset) {
			f.scoreScope(int(at), tuple[:len(s.vars)], position)
		} else if !f.alive[at].within(f.deferred[at]) {
			f.promising = true
		}
	}
}

func (f *filler) scoreScope(at int, tuple []int, position int) {
	s := &f.scopes[at]
	f.forbiddenSets = append(f.space.forbiddenSets(at, f.forbiddenSets[:0]), f.presumed[at]...)
	f.stamp++
	f.steps += len(f.options)
	if s.kind.table == nil {
		f.steps += 4 * len(f.options) * len(s.kind.forms)
	}
	for i, value := range f.options {
		tuple[position] = value
		class := s.kind.class(tuple)
		for int(class) >= len(f.scores) {
			f.scores = append(f.scores, classScore{})
		}
		score := &f.scores[class]
		if score.stamp != f.stamp {
			*score = classScore{stamp: f.stamp}
			violated := s.kind.classes[class].and(f.alive[at])
			for form := range violated.all() {
				score.gain += s.kind.forms[form].worth()
				score.risk += f.risk(s.candidate(form))
			}
			if blocked(f.forbiddenSets, violated) {
				score.risk = 1e6
			}
		}
		f.gains[i] += score.gain
		f.risks[i] += score.risk
	}
}
