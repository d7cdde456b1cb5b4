package eval

import (
	"math/bits"
	"sync"
	"sync/atomic"

	"folearn/structure"
)

// outcome is a solver's result, which is only a lower bound if it reached its limit.
type outcome struct {
	total   value
	isExact bool
}

func outcomeOf(total value, limit int64) outcome { return outcome{total, !total.reaches(limit)} }

func (o *outcome) answers(limit int64) bool { return o.isExact || o.total.reaches(limit) }

// remember keeps the results of run, which depend only on the slots keys, where that is likely to pay.
func (p *planner) remember(run solver, keys slots) solver {
	switch len(keys) {
	case 0:
		return once(run)
	case 1, 2:
		p.memos++
		return memoized(run, p.memos-1, keys[0], keys[len(keys)-1], int64(jumpSteps*p.settings.small*len(keys)))
	}
	return run
}

// once shares one result among all machines.
func once(run solver) solver {
	var lock sync.Mutex
	var known atomic.Pointer[outcome]
	compute := func(m *machine, limit int64) value {
		lock.Lock()
		defer lock.Unlock()
		if o := known.Load(); o != nil && o.answers(limit) {
			return o.total
		} else if o != nil && limit > 0 {
			limit = max(limit, 2*min(o.total.n, unlimited/2)) // rising limits must not cost quadratic time
		}
		o := outcomeOf(run(m, limit), limit)
		known.Store(&o)
		return o.total
	}
	return func(m *machine, limit int64) value {
		if o := known.Load(); o != nil && o.answers(limit) {
			return o.total
		}
		return compute(m, limit)
	}
}

// memoized keeps the results that took more than cheap steps, in a table of the machine's own.
func memoized(run solver, id int, first, second slot, cheap int64) solver {
	return func(m *machine, limit int64) value {
		key := uint64(m.env[first])<<32 | uint64(m.env[second])
		if id < len(m.memos) && m.memos[id].entries != nil {
			if entry := m.memos[id].place(key); entry.key == key && entry.cost > 0 && entry.answers(limit) {
				return entry.total
			}
		}
		start := m.steps
		total := run(m, limit)
		if cost := m.steps - start; cost > cheap {
			if id >= len(m.memos) {
				m.memos = append(m.memos, make([]memoTable, id+1-len(m.memos))...)
			}
			m.memoEntries += m.memos[id].prepare(m.memoEntries < mostMachineEntries)
			m.memos[id].store(memoEntry{key, cost, outcomeOf(total, limit)})
		}
		return total
	}
}

// memoTable is a direct-mapped cache. It grows with use, up to a fixed size.
type memoTable struct {
	entries []memoEntry
	shift   int
	stores  int
}

type memoEntry struct {
	key  uint64
	cost int64 // 0 if the entry is empty
	outcome
}

const (
	leastMemoEntries   = 1 << 4
	mostMemoEntries    = 1 << 16
	mostMachineEntries = 1 << 21 // past this many in all, no table grows
)

func (t *memoTable) place(key uint64) *memoEntry { return &t.entries[key*0x9e3779b97f4a7c15>>t.shift] }

// prepare comes before each store, and returns how many entries it has added.
func (t *memoTable) prepare(mayGrow bool) int {
	before := len(t.entries)
	t.stores++
	isCrowded := 2*t.stores > before && before < mostMemoEntries
	if before == 0 || mayGrow && isCrowded {
		t.grow()
	}
	return len(t.entries) - before
}

// store lets a costly entry, such as a hub's, outlast many cheap ones.
func (t *memoTable) store(entry memoEntry) {
	if old := t.place(entry.key); old.key != entry.key && old.cost > entry.cost {
		old.cost -= entry.cost
	} else {
		*old = entry
	}
}

func (t *memoTable) grow() {
	old := t.entries
	t.entries = make([]memoEntry, max(4*len(old), leastMemoEntries))
	t.shift = 64 - bits.TrailingZeros(uint(len(t.entries)))
	for _, entry := range old {
		if entry.cost > 0 {
			*t.place(entry.key) = entry
		}
	}
}

// recentValue is the value that a term had when it was last computed.
type recentValue struct {
	at      structure.Element
	isKnown bool
	value
}

// cachedInLoops returns e's evaluation, for a comparison with other. If e is computed from one variable and other
// has a further one, e is likely to stay the same throughout a loop, as a cut-off does. Its last value is then kept.
func (p *planner) cachedInLoops(e, other *expr) func(*machine) value {
	free := p.varying(e.free)
	isCheap := e.attribute != nil || e.effort == 0
	if isCheap || len(free) != 1 || len(p.varying(other.free).minus(free)) == 0 {
		return e.eval
	}
	id := p.recents
	p.recents++
	return func(m *machine) value {
		if id >= len(m.recent) {
			m.recent = append(m.recent, make([]recentValue, id+1-len(m.recent))...)
		}
		if at := m.env[free[0]]; !m.recent[id].isKnown || m.recent[id].at != at {
			v := e.eval(m)
			m.recent[id] = recentValue{at, true, v}
		}
		return m.recent[id].value
	}
}
