package recursion

import (
	"slices"

	"folearn/erm/learn"
	"folearn/internal/bitset"
	"folearn/logic"
	"folearn/structure"
)

// The sizes beyond which a relation or a value is not offered.
const (
	maxArity  = 5
	fewValues = 12
)

// vocabulary is what clauses may mention.
type vocabulary struct {
	*structure.Structure
	relations  []offered
	attributes []offeredAttribute
	places     int // the positions of all relations, and the attributes
	sorts      map[structure.Element]sort
}

// offered is a relation with the number of its first place.
type offered struct {
	*structure.Relation
	place     int
	isSelf    bool
	constants [][]structure.Element // by position
}

type offeredAttribute struct {
	*structure.Attribute
	place int
	codes []int64 // all its values, if they are few
}

// sort has a bit for each place at which some of a set of elements stand.
type sort = bitset.Set

// newVocabulary offers what all examples of p see alike.
func newVocabulary(p *learn.Problem) *vocabulary {
	v := &vocabulary{Structure: p.Structure, sorts: map[structure.Element]sort{}}
	for _, r := range p.Structure.Relations() {
		if r.Len() == 0 || r.Arity() == 0 || r.Arity() > maxArity || p.View.Facts(r) != nil {
			continue
		}
		constants := make([][]structure.Element, r.Arity())
		for position := range constants {
			// A value that many facts share is a category.
			n := r.Distinct(position)
			if isCategory := n <= fewValues && 4*n <= r.Len(); isCategory && p.Params != 0 && r.Arity() > 1 {
				constants[position] = slices.Collect(r.Elements(position))
			}
		}
		v.relations, v.places = append(v.relations, offered{r, v.places, false, constants}), v.places+r.Arity()
	}
	for _, a := range p.Structure.Attributes() {
		if a.Relation() == nil && a.Len() > 0 && p.View.Values(a) == nil {
			v.attributes, v.places = append(v.attributes, offeredAttribute{a, v.places, fewCodes(a)}), v.places+1
		}
	}
	return v
}

// fewCodes returns the values of an attribute that has few, as far as its first elements show them.
func fewCodes(a *structure.Attribute) (codes []int64) {
	const looks = 1000
	if a.Distinct() > fewValues || 2*a.Distinct() > a.Len() {
		return nil
	}
	n := 0
	for _, code := range a.All() {
		if !slices.Contains(codes, code) {
			codes = append(codes, code)
		}
		n++
		if n == looks || len(codes) == a.Distinct() {
			break
		}
	}
	slices.Sort(codes)
	return codes
}

// withSelf returns v with some tuples of the relation being defined, for joins to follow.
func (v *vocabulary) withSelf(tuples []row) *vocabulary {
	const name = "the relation being defined"
	b, arity := v.Extend(), len(tuples[0])
	known := b.Relation(name, arity)
	for _, tuple := range tuples {
		known.Add(tuple...)
	}
	s, err := b.Build()
	if err != nil {
		return v
	}
	with := *v
	self := offered{Relation: s.Relation(name, arity), isSelf: true, constants: make([][]structure.Element, arity)}
	with.relations = append(slices.Clip(v.relations), self)
	return &with
}

func (v *vocabulary) sortOf(e structure.Element, w *work) sort {
	s, known := v.sorts[e]
	if known {
		return s
	}
	s = bitset.New(v.places)
	for _, r := range v.relations {
		for position := 0; position < r.Arity() && !r.isSelf; position++ {
			if r.At(position, e).Len() > 0 {
				s.Add(r.place + position)
			}
		}
	}
	for _, a := range v.attributes {
		if _, ok := a.Code(e); ok {
			s.Add(a.place)
		}
	}
	w.spend(10 + v.places)
	v.sorts[e] = s
	return s
}

// facts lists the literals of relations that read a column from first on.
func (v *vocabulary) facts(sorts []sort, first int, w *work) (literals []*literal) {
	for _, r := range v.relations {
		args := make([]argument, r.Arity())
		var choose func(position int, used uint64, constants int)
		choose = func(position int, used uint64, constants int) {
			w.spend(1)
			if position == len(args) {
				if used>>first != 0 && !isMirrored(r.Relation, args) {
					l := &literal{relation: r.Relation, place: r.place, isSelf: r.isSelf, args: slices.Clone(args)}
					literals = append(literals, l)
					w.spend(10)
				}
				return
			}
			for column, s := range sorts {
				if used>>column&1 == 0 && (r.isSelf || s.Has(r.place+position)) {
					args[position] = argument{column: column}
					choose(position+1, used|1<<column, constants)
				}
			}
			args[position] = argument{column: free}
			choose(position+1, used, constants)
			for i := 0; constants == 0 && i < len(r.constants[position]); i++ {
				args[position] = argument{fixed, r.constants[position][i]}
				choose(position+1, used, 1)
			}
		}
		if !w.isSpent() {
			choose(0, 0, 0)
		}
	}
	return literals
}

// isMirrored reports whether a symmetric relation has its arguments in the second of their two orders.
func isMirrored(r *structure.Relation, args []argument) bool {
	return r.Symmetric() && args[0].column < args[1].column
}

// comparisons lists the equalities and the tests of attributes that read a column from first on.
func (v *vocabulary) comparisons(sorts []sort, first int) (literals []*literal) {
	for right := first; right < len(sorts); right++ {
		for left := range right {
			if sorts[left].Common(sorts[right]) > 0 {
				literals = append(literals, &literal{args: []argument{{column: left}, {column: right}}})
			}
		}
		for _, a := range v.attributes {
			if sorts[right].Has(a.place) {
				literals = a.appendTests(literals, sorts, right)
			}
		}
	}
	return literals
}

func (a offeredAttribute) appendTests(literals []*literal, sorts []sort, column int) []*literal {
	withValue, withColumn := logic.Ge, []logic.Op{logic.Le, logic.Ge}
	if a.Kind() == structure.Text {
		withValue, withColumn = logic.Eq, nil
	}
	if a.Distinct() < a.Len() {
		withColumn = append(withColumn, logic.Eq)
	}
	for _, code := range a.codes {
		args := []argument{{column: column}}
		literals = append(literals, &literal{attribute: a.Attribute, op: withValue, code: code, args: args})
	}
	for left := range column {
		for i := 0; i < len(withColumn) && sorts[left].Has(a.place); i++ {
			args := []argument{{column: left}, {column: column}}
			literals = append(literals, &literal{attribute: a.Attribute, op: withColumn[i], args: args})
		}
	}
	return literals
}
