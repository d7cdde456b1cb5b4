package search

import (
	"cmp"
	"slices"

	"folearn/erm/internal/feature"
	"folearn/erm/internal/ground"
	"folearn/erm/internal/tuning"
	"folearn/internal/bitset"
)

// choice is a literal of a table, or what one at the end of a route says there.
type choice struct {
	route   *route
	literal *feature.Feature
	negated bool // at the route's end
	// neverBack is set if no join on the route may lead back to an element in hand. Otherwise
	// every element has a neighbour that is like it: itself.
	neverBack bool
	// link, if set, holds beside the literal. It joins by a value that two things share.
	link *feature.Feature
	// isOpening marks a choice that may tell nothing by itself, and is meant to lead on to a second literal.
	isOpening bool
}

func (c choice) formula(space *feature.Space) *feature.Feature {
	f := feature.Signed(c.literal.Unfolded(), c.negated)
	if c.link != nil {
		f = feature.Join(feature.And, c.link, f)
	}
	for p := c.route; p != nil; p = p.before {
		if other := space.Stock(p.edge.To).Other; c.neverBack && other != nil {
			f = feature.Join(feature.And, other, f)
		}
		f = feature.Along(p.edge, f)
	}
	return f
}

// family is the same for choices that differ only in a threshold.
func (c choice) family() uint64 {
	id := c.literal.ID
	if f := c.literal; f.Op == feature.Compare && len(f.Args) == 1 && f.Args[0].IsNumeric() {
		id = f.Args[0].ID
	}
	if c.neverBack {
		id++
	}
	if c.link != nil {
		id += c.link.ID
	}
	if c.negated {
		return ^id
	}
	return id
}

// bundle is up to 64 choices, laid out to be tried all at once.
type bundle struct {
	choices []choice
	bits    [64]float32
	words   []uint64 // for each row; bit i says whether choice i holds there
}

// menu holds the choices at the sites of one table. Of those that hold at the same rows, or
// at just the others, it takes none that is dearer than one it has.
type menu struct {
	*frontier
	table   *ground.Table
	bundles []*bundle
	last    []entry            // the choices of the last bundle, while it has room
	seen    map[uint64]float32 // the least bits of a choice, by its SplitKey
	lifted  int                // the number of open routes whose choices it has
	work    int64
}

type entry struct {
	choice
	bits float32
	rows bitset.Set
}

// newMenu returns the menu of the literals in a table's stock.
func (r *round) newMenu(t *ground.Table) *menu {
	m := &menu{frontier: r.newFrontier(t), table: t, seen: map[uint64]float32{}}
	stock := r.space.Stock(t)
	m.isNew(t.All, 0)
	entries := make([]entry, len(stock.Literals))
	for i, literal := range stock.Literals {
		entries[i] = entry{choice{literal: literal}, literal.Bits, literal.Rows}
		m.isNew(literal.Rows, literal.Bits)
	}
	m.add(entries)
	return m
}

// isNew notes a choice, and reports whether the menu has none that splits the rows alike for as few bits.
func (m *menu) isNew(rows bitset.Set, bits float32) bool {
	key := feature.SplitKey(m.table, rows)
	if known, ok := m.seen[key]; ok && known <= bits {
		return false
	}
	m.seen[key] = bits
	return true
}

func (m *menu) add(entries []entry) {
	if len(entries) == 0 {
		return
	}
	if len(m.last) > 0 {
		entries = append(m.last, entries...)
		m.bundles = slices.DeleteFunc(m.bundles, func(b *bundle) bool { return len(b.choices) < 64 })
		slices.SortStableFunc(entries, byBits)
	}
	for part := range slices.Chunk(entries, 64) {
		b, sets := &bundle{choices: make([]choice, len(part))}, make([]bitset.Set, len(part))
		for i, e := range part {
			b.choices[i], b.bits[i], sets[i] = e.choice, e.bits, e.rows
		}
		b.words = bitset.Transpose(sets)
		m.bundles = append(m.bundles, b)
		m.last = part[:len(part)%64]
		m.work += int64(3 * m.table.Rows)
	}
	slices.SortStableFunc(m.bundles, func(a, b *bundle) int { return cmp.Compare(a.bits[0], b.bits[0]) })
}

func byBits(a, b entry) int { return cmp.Compare(a.bits, b.bits) }

// lift adds what the literals at the ends of newly opened routes say at the table.
func (m *menu) lift(space *feature.Space) {
	var entries []entry
	for _, p := range m.open[m.lifted:] {
		stock := space.Stock(p.edge.To)
		for _, source := range stock.Bundles {
			if !p.edge.Sibling || source.Links {
				entries = m.appendLifted(entries, space, choice{route: p}, source)
				entries = m.appendLifted(entries, space, choice{route: p, negated: true}, source)
				entries = m.appendLifted(entries, space, choice{route: p, neverBack: true}, source)
			}
		}
		for i := 0; i < len(stock.Shared) && p.isDirect(); i++ {
			entries = m.appendLifted(entries, space, choice{route: p, link: stock.Shared[i]}, stock.Bundles[0])
		}
	}
	m.lifted = len(m.open)
	slices.SortStableFunc(entries, byBits)
	m.add(slices.DeleteFunc(entries, func(e entry) bool { return !m.isNew(e.rows, e.bits) }))
}

// liftBits is the price up to which the literals at the end of a route are seen from its start.
func liftBits(p *route) float32 {
	reach := p.edge.To.World.Reach + tuning.ReachStep
	if p.edge.Sibling {
		return reach + tuning.ReachStep // a link names two things
	}
	return reach - tuning.DepthBits*float32(p.joins-1)
}

// appendLifted adds the choices that are like c, for each cheap literal of a bundle.
func (m *menu) appendLifted(entries []entry, space *feature.Space, c choice, source *feature.Bundle) []entry {
	p := c.route
	// A name costs more the larger the structure is, which must not hide one that stands out.
	isWanted := func(f *feature.Feature) bool { return f.Bits <= liftBits(p) || f.StandsOut && f.Terms == nil }
	n := len(source.Literals)
	for n > 0 && !isWanted(source.Literals[n-1]) {
		n--
	}
	if n == 0 || c.neverBack && !p.leadsBack(space) {
		return entries
	}
	words, bits := m.bring(space, c, source.Words)
	m.work += int64(3*m.table.Rows + 100*n)
	for i, rows := range bitset.Untranspose(words, n) {
		c.literal = source.Literals[i]
		// Only a literal that looks back can tell whether the route has turned.
		if isWanted(c.literal) && (!c.neverBack || c.literal.Uses != 1<<p.edge.To.Depth) {
			entries = append(entries, entry{c, bits + c.literal.Bits, rows})
		}
	}
	return entries
}

// leadsBack reports whether a join on the route often reaches an element in hand.
func (p *route) leadsBack(space *feature.Space) bool {
	return p != nil && (space.Stock(p.edge.To).Other != nil || p.before.leadsBack(space))
}

// bring does for 64 literals at once what choice.formula does for one. It also returns what that adds to their bits.
func (m *menu) bring(space *feature.Space, c choice, words []uint64) ([]uint64, float32) {
	bits, negate := c.route.bits, c.negated
	if negate {
		bits += feature.NegationBits
	}
	for p := c.route; p != nil; p = p.before {
		var among bitset.Set
		if other := space.Stock(p.edge.To).Other; c.neverBack && other != nil {
			among, bits = other.Rows, bits+other.Bits
		} else if c.link != nil && p == c.route {
			among, bits = c.link.Rows, bits+c.link.Bits
		}
		words, negate = p.edge.Bring(words, negate, among), false
		m.work += int64(2 * p.edge.Size)
	}
	return words, bits
}

// updateMenus makes the menus of some tables, opens further joins from them, and looks ahead along those.
func (r *round) updateMenus(tables []*ground.Table, isLeading bool) {
	menus := make([]*menu, len(tables))
	r.parallel(len(tables), func(_ *worker, i int) {
		menus[i] = r.menus[tables[i]]
		if menus[i] == nil {
			menus[i] = r.newMenu(tables[i])
		}
	})
	for i, t := range tables {
		r.menus[t] = menus[i]
	}
	r.widen(menus, isLeading)
	r.parallel(len(menus), func(w *worker, i int) {
		menus[i].lift(r.space)
		w.work += menus[i].work
		menus[i].work = 0
	})
}
