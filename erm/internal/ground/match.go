package ground

import (
	"slices"
	"sort"

	"folearn/internal/bitset"
	"folearn/internal/structure/sorts"
	"folearn/structure"
)

// incidence lists, without reading them, the facts that have each row's value at a position.
type incidence struct {
	at       *sorts.Sort
	keys     *Dictionary[structure.Element]
	lists    []structure.Facts // by key
	total    int               // over the rows
	distinct int               // over the keys
	matches  *matches          // made on demand
}

func (t *Table) incidence(at *sorts.Sort, keys *Dictionary[structure.Element]) *incidence {
	in := &incidence{at: at, keys: keys, lists: make([]structure.Facts, len(keys.Values))}
	for i, e := range keys.Values {
		in.lists[i] = at.Relation.At(at.Index, e)
		in.total += in.lists[i].Len() * int(keys.Counts[i])
		in.distinct += in.lists[i].Len()
	}
	t.Work += int64(4 * len(keys.Values))
	return in
}

// degrees returns the number of facts at each row, whether they are in view or not.
func (in *incidence) degrees() []int32 {
	byKey := make([]int32, len(in.lists))
	for i, list := range in.lists {
		byKey[i] = int32(list.Len())
	}
	return PerRow(in.keys, byKey, 0)
}

// matches are facts that the rows of a table lead to, in the order of the rows.
type matches struct {
	relation *structure.Relation
	rows     []int32
	facts    []structure.Fact
	values   [][]structure.Element // by position; made on demand
	equal    map[binding]bitset.Set
}

// binding puts a column at a position.
type binding struct {
	position int
	column   *Column
}

func newMatches(r *structure.Relation, capacity int) *matches {
	return &matches{
		relation: r, rows: make([]int32, 0, capacity), facts: make([]structure.Fact, 0, capacity),
		values: make([][]structure.Element, r.Arity()),
	}
}

// at returns the element that each match has at a position.
func (m *matches) at(position int) []structure.Element {
	if m.values[position] == nil {
		values := make([]structure.Element, len(m.facts))
		for i, fact := range m.facts {
			values[i] = m.relation.Tuple(fact)[position]
		}
		m.values[position] = values
	}
	return m.values[position]
}

// having returns the matches that have their row's value at a position.
func (m *matches) having(position int, byRow []structure.Element) bitset.Set {
	return bitset.WherePairs(m.at(position), m.rows, func(e structure.Element, row int32) bool { return e == byRow[row] })
}

// read returns the facts of an incidence that are in view.
func (t *Table) read(in *incidence) *matches {
	if in.matches != nil {
		return in.matches
	}
	m, sees := newMatches(in.at.Relation, in.total), t.World.sees[in.at.Relation.Index()]
	for row, key := range in.keys.Index {
		if key < 0 {
			continue
		}
		list := &in.lists[key]
		for i := range list.Len() {
			if fact := list.Get(i); sees == nil || sees(int(t.Example[row]), fact) {
				m.rows, m.facts = append(m.rows, int32(row)), append(m.facts, fact)
			}
		}
	}
	t.Work += int64(t.Rows + 4*in.total)
	in.matches = m
	return m
}

// find looks up the facts that start with each row's two values, without walking the facts
// of a hub. The incidence is that of the first position, whose facts are in the order of the second.
func (t *Table) find(in *incidence, second []structure.Element) *matches {
	r := in.at.Relation
	m, sees := newMatches(r, 0), t.World.sees[r.Index()]
	for row, key := range in.keys.Index {
		if key < 0 || second[row] == None {
			continue
		}
		list := &in.lists[key]
		i := sort.Search(list.Len(), func(i int) bool { return r.Tuple(list.Get(i))[1] >= second[row] })
		for ; i < list.Len() && r.Tuple(list.Get(i))[1] == second[row]; i++ {
			if fact := list.Get(i); sees == nil || sees(int(t.Example[row]), fact) {
				m.rows, m.facts = append(m.rows, int32(row)), append(m.facts, fact)
			}
		}
	}
	t.Work += int64(16*t.Rows + 4*len(m.rows))
	return m
}

// reach returns what each row's value leads to in one step or more, as matches that
// have values at the other position but no facts. It returns nil past the limit.
func (t *Table) reach(at *sorts.Sort, keys *Dictionary[structure.Element], limit int) *matches {
	r, total := at.Relation, 0
	reached := make([][]structure.Element, len(keys.Values))
	lastSeenFrom := map[structure.Element]int{}
	for key, start := range keys.Values {
		queue := []structure.Element{start}
		for next := 0; next < len(queue); next++ {
			facts := r.At(at.Index, queue[next])
			t.Work += int64(8 + 16*facts.Len())
			// Give up early once the starts so far have had far more than their share.
			if total+(len(queue)+facts.Len())*int(keys.Counts[key]) > min(limit, limit/len(keys.Values)*(4*key+16)) {
				return nil
			}
			for i := range facts.Len() {
				if e := r.Tuple(facts.Get(i))[1-at.Index]; lastSeenFrom[e] != key+1 {
					lastSeenFrom[e] = key + 1
					queue = append(queue, e)
				}
			}
		}
		reached[key] = queue[1:]
		total += len(reached[key]) * int(keys.Counts[key])
	}
	m := newMatches(r, 0)
	for row, key := range keys.Index {
		if key >= 0 {
			m.values[1-at.Index] = append(m.values[1-at.Index], reached[key]...)
			m.rows = append(m.rows, slices.Repeat([]int32{int32(row)}, len(reached[key]))...)
		}
	}
	return m
}

// hides reports whether t may not read r: its rows serve many examples, whose views differ.
func (t *Table) hides(r *structure.Relation) bool {
	return t.Example == nil && t.World.isFiltered(r)
}

// isFiltered reports whether some facts of r are out of some example's view.
func (w *World) isFiltered(r *structure.Relation) bool { return w.sees[r.Index()] != nil }

// isBlocked reports whether the structure may lack some facts at the elements of a position.
func (w *World) isBlocked(at *sorts.Sort) bool {
	position := at.Relation.Position(at.Index)
	return w.Problem.Partial != nil && slices.Contains(w.Problem.Partial.Blocked, position)
}
