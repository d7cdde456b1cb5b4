package acquire

import (
	"math"
	"slices"

	"folearn/internal/bitset"
	"folearn/querylearn/constraint/internal/shape"
)

// A pair's setting is what the constraints found so far suggest about it, where no family does:
// irregular groups, such as the regions of a jigsaw, grow as cliques of nearby cells.
// The rate of each setting is learned, so a setting that means nothing costs little.
const (
	plain              = iota // also: no common neighbour, outside a grid
	joined                    // the cells are in one group
	separated                 // their groups cannot be one
	sharingOneEdge            // their groups share one edge of the grid
	sharingEdges              // they share several
	sharingCorner             // two ungrouped cells share a corner
	nearby                    // they are two steps apart
	distant                   // they are further apart
	oneCommonNeighbour        // outside a grid: one common neighbour; the following settings have more
	settings           = oneCommonNeighbour + 5
)

// tally counts the candidates that turned out to be in the target, and those that did not.
type tally struct{ trues, falses float64 }

// settingPrior is the prior of a setting: the chance that it has a rate of its own, and that rate as a tally.
type settingPrior struct {
	chance float64
	tally
}

// priorOfSetting expects groups of differing cells to be compact, the more so once there is an irregular one.
// Settings speak only of one form.
func priorOfSetting(f *form, setting int, loosest, irregular bool) settingPrior {
	mean := [settings]float64{joined: 0.9, sharingEdges: 0.6, sharingOneEdge: 0.4, sharingCorner: 0.4}[setting]
	switch vague, compact := (tally{0.3, 1.5}), (tally{6 * mean, 6 * (1 - mean)}); {
	case !loosest:
		return settingPrior{0, vague}
	case setting == separated && irregular && f.differs:
		return settingPrior{maxChance, tally{0.2, 100}}
	case mean == 0 || !f.differs:
		return settingPrior{0.05, vague}
	case irregular:
		return settingPrior{0.9, compact}
	default:
		return settingPrior{0.4, compact}
	}
}

func (b *Bias) pair(u, v int) int { return b.offsets[2] + int(shape.Pair(min(u, v), max(u, v))) }

func (b *Bias) inOneGrid(u, v int) bool {
	return b.layout.Of[u] == b.layout.Of[v] && len(b.layout.Index[u]) >= 2
}

// shareNoIndex reports whether two cells of a grid share no index.
func (b *Bias) shareNoIndex(u, v int) bool {
	if !b.inOneGrid(u, v) {
		return false
	}
	for d, i := range b.layout.Index[u] {
		if i == b.layout.Index[v][d] {
			return false
		}
	}
	return true
}

// findSettings joins the cells of the constraints found so far into groups, and gives each pair its setting.
func (b *belief) findSettings() {
	if len(b.forms[2]) == 0 {
		return
	}
	n := len(b.ranges)
	group, neighbours := make([]int, n), make([]bitset.Set, n)
	for v := range group {
		group[v], neighbours[v] = v, bitset.New(n)
	}
	for _, k := range b.clauses {
		likely := slices.IndexFunc(k.members, func(c Candidate) bool { return b.ownChance[c] > sure-0.02 })
		vars := b.vars(k.members[max(likely, 0)])
		if likely < 0 && k.local.empty() || len(vars) != 2 {
			continue
		}
		u, v := vars[0], vars[1]
		neighbours[u].Add(v)
		neighbours[v].Add(u)
		if from, to := group[u], group[v]; b.shareNoIndex(u, v) {
			for w := 0; w < n && from != to; w++ {
				if group[w] == from {
					group[w] = to
				}
			}
		}
	}
	between := b.relate(group, b.loosest)
	for v := range n {
		for u := range v {
			if b.shareNoIndex(u, v) {
				b.setting[b.pair(u, v)] = between[b.pair(group[u], group[v])-b.offsets[2]]
				if group[u] == group[v] {
					b.setting[b.pair(u, v)] = joined
				}
			} else if len(b.layout.Index[u]) < 2 {
				b.setting[b.pair(u, v)] = settingOfCommonNeighbours(neighbours[u].Common(neighbours[v]))
			}
		}
	}
}

func settingOfCommonNeighbours(common int) uint8 {
	if common == 0 {
		return plain
	}
	return oneCommonNeighbour + [...]uint8{0, 1, 2, 2, 3, 3, 4}[min(common, 7)-1]
}

// relate returns the setting for each pair of groups, whose cliques are of the given form.
func (b *belief) relate(group []int, form int) []uint8 {
	sizes := make([]int, len(group))
	for _, g := range group {
		sizes[g]++
	}
	between := slices.Repeat([]uint8{distant}, choose(len(group)+1, 2))
	for v := range group {
		for u := range v {
			if group[u] == group[v] || !b.inOneGrid(u, v) {
				continue
			}
			distance := 0
			for d, i := range b.layout.Index[u] {
				distance += max(i-b.layout.Index[v][d], b.layout.Index[v][d]-i)
			}
			crowded := b.forms[2][form].differs && sizes[group[u]]+sizes[group[v]] > b.ranges[v].Size()
			switch s := &between[b.pair(group[u], group[v])-b.offsets[2]]; {
			case *s == separated:
			case crowded || !b.alive[b.pair(u, v)].has(form):
				*s = separated
			case distance == 1 && (*s == sharingOneEdge || *s == sharingEdges):
				*s = sharingEdges
			case distance == 1:
				*s = sharingOneEdge
			case distance == 2 && sizes[group[u]]+sizes[group[v]] == 2:
				*s = sharingCorner
			case distance == 2 && *s == distant:
				*s = nearby
			}
		}
	}
	return between
}

// fitRates learns the rates from the refuted candidates, and from the clauses that no family explains.
func (b *belief) fitRates() {
	tallies := make([][settings]tally, b.formCount)
	for _, c := range b.suspects {
		tallies[b.form(c).id][b.firstSetting[c]-1].trues += b.credit[c]
	}
	for _, forms := range b.forms {
		for _, f := range forms {
			first := initialRate * f.plausibility()
			var priors [settings]settingPrior
			for setting := range settings {
				tallies[f.id][setting].falses = b.refuted[f.id][setting]
				priors[setting] = priorOfSetting(f, setting, f == b.loosestForm(), tallies[f.id][sharingCorner].trues > 0.5)
			}
			// A setting with a rate of its own must not sway the common one.
			common := first
			for range 3 {
				pooled := tally{0.3, 0.3 / first}
				for setting, t := range tallies[f.id] {
					weight := max(0.05, 1-t.own(priors[setting], common))
					pooled = tally{pooled.trues + weight*t.trues, pooled.falses + weight*t.falses}
				}
				common = pooled.trues / (pooled.trues + pooled.falses)
			}
			for setting, t := range tallies[f.id] {
				h := priors[setting]
				own := t.own(h, common)
				b.rate[f.id][setting] = min(maxChance, own*(t.trues+h.trues)/(t.trues+t.falses+h.trues+h.falses)+(1-own)*common)
			}
		}
	}
}

// own returns the chance that a tally has a rate of its own rather than the common one.
func (t tally) own(h settingPrior, common float64) float64 {
	if t == (tally{}) || h.chance == 0 {
		return h.chance
	}
	odds := logBeta(t.trues+h.trues, t.falses+h.falses) - logBeta(h.trues, h.falses) + math.Log(h.chance/(1-h.chance))
	return logistic(odds - t.trues*math.Log(common) - t.falses*math.Log1p(-common))
}

func logBeta(a, b float64) float64 {
	x, _ := math.Lgamma(a)
	y, _ := math.Lgamma(b)
	z, _ := math.Lgamma(a + b)
	return x + y - z
}
