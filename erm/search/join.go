package search

import (
	"slices"

	"folearn/structure"
)

// source is where a step finds its facts: a relation or its transitive closure.
type source struct {
	relation *structure.Relation
	closure  *closure
}

// matches are the facts that a step finds, sorted by row.
type matches struct {
	arity  int
	rows   []int32
	facts  []structure.Fact
	tuples []structure.Element
}

func (m *matches) len() int { return len(m.rows) }

func (m *matches) at(match, index int) structure.Element { return m.tuples[match*m.arity+index] }

func (m *matches) add(row int, fact structure.Fact, tuple []structure.Element) {
	m.rows = append(m.rows, int32(row))
	m.facts = append(m.facts, fact)
	if len(tuple) == 2 {
		m.tuples = append(m.tuples, tuple[0], tuple[1]) // far cheaper than a call to copy
	} else {
		m.tuples = append(m.tuples, tuple...)
	}
}

// filter keeps the matches that have their row's value at a position.
func (m *matches) filter(index int, values []structure.Element) *matches {
	out := &matches{arity: m.arity}
	for i, row := range m.rows {
		if m.tuples[i*m.arity+index] == values[row] {
			out.add(int(row), m.facts[i], m.tuples[i*m.arity:(i+1)*m.arity])
		}
	}
	return out
}

// always reports whether filter would keep every match.
func (m *matches) always(index int, values []structure.Element) bool {
	for i, row := range m.rows {
		if m.tuples[i*m.arity+index] != values[row] {
			return false
		}
	}
	return true
}

// degrees returns the number of matches of each row.
func (m *matches) degrees(rows int) []int64 {
	out := make([]int64, rows)
	for _, row := range m.rows {
		out[row]++
	}
	return out
}

// degrees returns the number of facts at each value, and their sum.
func (src source) degrees(index int, values []structure.Element) (degrees []int64, total int) {
	degrees = make([]int64, len(values))
	for row, e := range values {
		if e == noElement {
			continue
		}
		if src.closure != nil {
			degrees[row] = int64(len(src.closure.reach[index][e]))
		} else {
			degrees[row] = int64(src.relation.At(index, e).Len())
		}
		total += int(degrees[row])
	}
	return degrees, total
}

// join lists the facts at each value, of which there are total.
func (s *search) join(t *table, src source, index int, values []structure.Element, total int) *matches {
	arity := src.relation.Arity()
	m := &matches{
		arity:  arity,
		rows:   make([]int32, 0, total),
		facts:  make([]structure.Fact, 0, total),
		tuples: make([]structure.Element, 0, total*arity),
	}
	for row, e := range values {
		switch {
		case e == noElement:
		case src.closure != nil:
			for _, other := range src.closure.reach[index][e] {
				pair := [2]structure.Element{other, other}
				pair[index] = e
				m.add(row, 0, pair[:])
			}
		default:
			facts := src.relation.At(index, e)
			for i := range facts.Len() {
				fact := facts.Get(i)
				if tuple := src.relation.Tuple(fact); !s.ownFact(t, row, src.relation, tuple) {
					m.add(row, fact, tuple)
				}
			}
		}
	}
	return m
}

// ownFact reports whether a fact is the label of the row's own example.
func (s *search) ownFact(t *table, row int, r *structure.Relation, tuple []structure.Element) bool {
	return s.own[r.Index()] && slices.Equal(tuple, s.sample.Tuple(int(t.example[row])))
}

// lookUp finds the facts of a step whose positions are all bound, without
// walking the facts of a hub.
func (s *search) lookUp(t *table, r *structure.Relation, args [][]structure.Element) *matches {
	m := &matches{arity: len(args)}
	tuple := make([]structure.Element, len(args))
	for row := range t.rows {
		for i, values := range args {
			tuple[i] = values[row]
		}
		if slices.Contains(tuple, noElement) {
			continue
		}
		if fact, ok := r.Find(tuple); ok && !s.ownFact(t, row, r, tuple) {
			m.add(row, fact, tuple)
		}
	}
	return m
}

// child joins a table with a step, and finds the literals of the result. It
// returns nil if there would be no rows or more than maxRows.
func (s *search) child(parent *table, via *step, maxRows int) *table {
	valuesOf := func(c *column) []structure.Element { return inherit(parent, c.table, c.values) }
	anchor := valuesOf(via.args[via.anchor])
	_, total := via.source.degrees(via.anchor, anchor)
	if total == 0 || total > 4*maxRows {
		return nil
	}
	m := s.join(parent, via.source, via.anchor, anchor, total)
	for index, c := range via.args {
		if c != nil && index != via.anchor {
			m = m.filter(index, valuesOf(c))
		}
	}
	if m.len() == 0 || m.len() > maxRows {
		return nil
	}
	t := &table{
		hash:    mix(parent.hash, via.hash),
		parent:  parent,
		step:    via,
		depth:   parent.depth + 1,
		rank:    parent.rank + via.free() + termRank(via.args...),
		sibling: !slices.Contains(parent.steps, via),
		rows:    m.len(),
		up:      m.rows,
		starts:  make([]int32, parent.rows+1),
		work:    int64(parent.rows*20 + total*25),
	}
	for _, row := range m.rows {
		t.starts[row+1]++
	}
	for row := range parent.rows {
		t.starts[row+1] += t.starts[row]
	}
	t.example = inherit(t, parent, parent.example)
	t.layOut(s.positives)
	newFiller(s, t).fillChild(m)
	return t
}
