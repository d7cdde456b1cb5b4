package scorecard

import (
	"cmp"
	"math"

	"folearn/internal/bitset"
	"folearn/internal/lists"
)

// part is one summand: a conjunction of tests, or a multiple of a column. The first part of
// a sum has neither, and holds everywhere.
type part struct {
	tests   []test
	rows    bitset.Set
	support int

	linear       *column
	values       []float64 // the column's, less center and divided by unit
	center, unit float64

	key      uint64
	weight   float64
	strength float64 // the loss that it saves
	scanned  int     // the last round that tried to extend it
}

func (p proposal) key() (key uint64) {
	if p.linear != nil {
		return p.linear.source.ID
	}
	for _, t := range p.tests {
		key += t.key() // in any order
	}
	return key
}

func (l *learner) newPart(p proposal) *part {
	made := &part{tests: p.tests, linear: p.linear, key: p.key()}
	if p.linear != nil {
		made.standardise(p.linear.source.Values())
		return made
	}
	made.rows = bitset.Full(l.size)
	for _, t := range p.tests {
		if l.rowsOf[t.key()] == nil {
			l.rowsOf[t.key()] = t.rows()
		}
		made.rows.Keep(l.rowsOf[t.key()])
	}
	made.support = made.rows.Count()
	return made
}

// standardise gives the values the spread of a test that half of the examples pass.
func (p *part) standardise(values []float64) {
	mean, deviation := meanAndDeviation(values)
	p.center, p.unit, p.values = mean, 2*deviation, make([]float64, len(values))
	for row, v := range values {
		p.values[row] = (v - mean) / p.unit
	}
}

func meanAndDeviation(values []float64) (mean, deviation float64) {
	n := float64(len(values))
	for _, v := range values {
		mean += v / n
	}
	for _, v := range values {
		deviation += (v - mean) * (v - mean) / n
	}
	return mean, math.Sqrt(deviation)
}

// dot returns the sum over the examples of the part's value times another.
func (p *part) dot(other []float64) (sum float64) {
	for row, v := range p.values {
		sum += v * other[row]
	}
	for row := range p.rows.All {
		sum += other[row]
	}
	return sum
}

// setWeight changes the part's weight, and with it the margins of the examples.
func (p *part) setWeight(weight float64, margins []float64) {
	change := weight - p.weight
	p.weight = weight
	if change == 0 {
		return
	}
	for row, v := range p.values {
		margins[row] += change * v
	}
	for row := range p.rows.All {
		margins[row] += change
	}
}

// addPoints adds to each example what the part gives it, at so many points for each unit.
func (p *part) addPoints(each float64, points []float64) {
	share := part{rows: p.rows, values: p.values}
	share.setWeight(each*cmp.Or(p.unit, 1), points)
	for row := range p.values {
		points[row] += each * p.center
	}
}

func (p *part) columns() []*column {
	if p.linear != nil {
		return []*column{p.linear}
	}
	return lists.Map(p.tests, func(t test) *column { return t.column })
}

// atoms returns what the part adds to the size of the card.
func (p *part) atoms() (atoms int) {
	for _, c := range p.columns() {
		c.write()
		atoms += c.atoms
	}
	if p.linear != nil {
		return max(1, atoms-1) // it has no comparison
	}
	return atoms
}
