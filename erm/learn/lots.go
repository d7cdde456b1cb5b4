package learn

import (
	"slices"
	"sync"

	"folearn/logic"
	"folearn/structure"
)

// Lot numbers a part of the facts that hold labels. An example sees the facts of
// all lots but its own. To hide only the example's own fact would not do: a count
// would then tell whether one is missing.
type Lot uint8

// LotCount is the number of lots, which count from 1.
const LotCount = 10

// NoLot is the lot of an example that sees every fact.
const NoLot Lot = 0

// mostFactsKept bounds the facts for which Lots keeps a copy of what each lot sees.
const mostFactsKept = 1 << 20

// Lots divides the facts of the relations that hold labels.
type Lots struct {
	arity     int
	relations []string
	lotOf     func(tuple []structure.Element) Lot

	mutex sync.Mutex
	whole *structure.Structure
	seen  map[Lot]*structure.Structure // of whole
}

// NewLots returns the lots of the named relations of one arity. lotOf gives the lot
// of a fact; it must be quick, and safe for concurrent use.
func NewLots(arity int, relations []string, lotOf func(tuple []structure.Element) Lot) *Lots {
	return &Lots{arity: arity, relations: relations, lotOf: lotOf}
}

// covers reports whether r holds labels. Both l and r may be nil.
func (l *Lots) covers(r *structure.Relation) bool {
	return l != nil && r != nil && r.Arity() == l.arity && slices.Contains(l.relations, r.Name())
}

// areReadBy reports whether the question may read a relation that holds labels.
func (l *Lots) areReadBy(q Question) bool {
	if l == nil {
		return false
	}
	for atom := range logic.All[logic.Atom](q.Formula) {
		if l.covers(q.Structure.Relation(atom.Relation, len(atom.Args))) {
			return true
		}
	}
	for term := range logic.All[logic.Attr](q.Formula) {
		// An attribute that is not stored, such as a distance, may follow any relation.
		if a := q.Structure.Attribute(term.Name); a == nil || l.covers(a.Relation()) {
			return true
		}
	}
	return len(q.Definitions) > 0
}

// seenFrom returns what an example of the lot sees of s.
func (l *Lots) seenFrom(s *structure.Structure, lot Lot) (*structure.Structure, error) {
	if lot == NoLot {
		return s, nil
	}
	l.mutex.Lock()
	defer l.mutex.Unlock()
	if l.whole != s {
		l.whole, l.seen = s, map[Lot]*structure.Structure{}
	}
	if l.seen[lot] != nil {
		return l.seen[lot], nil
	}
	facts := 0
	for _, r := range l.whole.Relations() {
		if !l.covers(r) {
			continue
		}
		var err error
		if s, err = s.Filter(r, func(f structure.Fact) bool { return l.lotOf(r.Tuple(f)) != lot }); err != nil {
			return nil, err
		}
		facts += r.Len()
	}
	if facts <= mostFactsKept {
		l.seen[lot] = s
	}
	return s, nil
}

// askByLot asks the question once for each lot, of the structure that the lot sees.
func askByLot[T any](v *View, q Question, answer func(Question) ([]T, error)) ([]T, error) {
	var members [LotCount + 1][]int
	for example, lot := range v.lot {
		members[lot] = append(members[lot], example)
	}
	all, arity := make([]T, len(v.lot)), len(q.Variables)
	for lot, examples := range members {
		if len(examples) == 0 {
			continue
		}
		seen, err := v.lots.seenFrom(q.Structure, Lot(lot))
		if err != nil {
			return nil, err
		}
		part := q
		part.Structure, part.Tuples = seen, pickTuples(q.Tuples, arity, examples)
		answers, err := ask(v.Subset(examples).WithLots(nil, nil), part, answer)
		if err != nil {
			return nil, err
		}
		for i, example := range examples {
			all[example] = answers[i]
		}
	}
	return all, nil
}
