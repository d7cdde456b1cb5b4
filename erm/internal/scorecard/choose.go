package scorecard

import "slices"

// chooser selects parts stepwise.
type chooser struct {
	*sum
	*quadratic
	pool   []*part
	prices []float64
	atoms  []int
	taken  int     // the atoms in use
	chosen int     // the parts in use
	fallen float64 // by how much the quadratic loss has fallen
	saved  float64 // the loss that has been saved, beyond the prices
}

// choose goes forwards while a part pays, and after each step backwards while one does not.
// Under a bound on size it overshoots and then prunes, which lets parts change places.
func (s *sum) choose(q *quadratic, parts []*part) (saved float64) {
	c := &chooser{sum: s, quadratic: q, pool: parts, prices: make([]float64, len(parts))}
	c.atoms = slices.Repeat([]int{1}, len(parts))
	for i := 1; i < len(parts); i++ {
		p := parts[i]
		if s.budget != unbounded {
			c.atoms[i] = p.atoms()
		}
		if q.inUse[i] { // its price is what it would cost to take it anew
			c.taken, c.chosen = c.taken+c.atoms[i], c.chosen+1
			s.noteUse(p, -1)
		}
		c.prices[i] = s.priceOf(p.tests, p.linear)
		if q.inUse[i] {
			s.noteUse(p, 1)
		}
	}
	for range len(parts) {
		for i, profit := c.extreme(true); profit < 0; i, profit = c.extreme(true) {
			c.change(i)
		}
		i, profit := c.extreme(false)
		if profit <= 0 || c.chosen >= min(c.summands, s.size/2) || c.taken-s.budget > s.budget/2 {
			break
		}
		c.change(i)
	}
	for c.taken > s.budget {
		i, _ := c.extreme(true)
		c.change(i)
	}
	return c.saved
}

// extreme returns the part in use with the least profit for each atom, or the unused one with the most.
func (c *chooser) extreme(inUse bool) (at int, profit float64) {
	for i := 1; i < len(c.pool); i++ {
		if c.inUse[i] != inUse {
			continue
		}
		if p := c.profit(i) / float64(c.atoms[i]); at == 0 || (p < profit) == inUse {
			at, profit = i, p
		}
	}
	return at, profit
}

// profit returns what a part saves beyond its price.
func (c *chooser) profit(i int) float64 {
	if c.inUse[i] {
		return c.saving(c.fallen-c.worth(i), c.worth(i)) - c.prices[i]
	}
	return c.saving(c.fallen, c.worth(i)) - c.prices[i]
}

func (c *chooser) change(i int) {
	sign := 1
	if c.inUse[i] {
		sign = -1
	}
	c.saved, c.fallen = c.saved+float64(sign)*c.profit(i), c.fallen+float64(sign)*c.worth(i)
	c.taken, c.chosen = c.taken+sign*c.atoms[i], c.chosen+sign
	c.noteUse(c.pool[i], sign)
	c.toggle(i)
}
