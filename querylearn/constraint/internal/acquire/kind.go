package acquire

import (
	"slices"

	"folearn/querylearn/constraint/internal/expr"
)

// Sizes of the tables that spare evaluating patterns, in tuples.
const (
	eagerTable  = 1 << 14 // a smaller table is filled at once, which reveals equivalent forms
	largeTable  = 1 << 20
	tableBudget = 1 << 23
)

// kind is what the scopes with the same ranges share: their tuples, sorted into classes
// by the forms that they violate.
type kind struct {
	id      int
	forms   []*form
	ranges  []expr.Range
	useful  mask           // the forms that are neither constant nor equivalent to an earlier one
	sameAs  map[int]int    // for a form that is equivalent to earlier ones, the first of those
	table   []int32        // the class of each tuple plus one, or 0 if not yet known
	filled  bool           // the table is complete
	classes []mask         // the forms that each class violates
	numbers map[mask]int32 // of the classes
}

// kinds makes one kind for each list of ranges, with tables for as long as the budget lasts.
type kinds struct {
	byRanges map[[maxArity + 1]expr.Range]*kind
	budget   int
}

func (ks *kinds) of(b *Bias, vars []int) *kind {
	key, tuples := [maxArity + 1]expr.Range{maxArity: {Low: len(vars)}}, 1
	for i, v := range vars {
		key[i], tuples = b.ranges[v], min(tuples*b.ranges[v].Size(), largeTable+1)
	}
	if k := ks.byRanges[key]; k != nil {
		return k
	}
	k := &kind{
		id: len(ks.byRanges), forms: b.forms[len(vars)], ranges: slices.Clone(key[:len(vars)]), numbers: map[mask]int32{},
	}
	for f := range k.forms {
		k.useful.add(f)
	}
	if tuples <= min(largeTable, ks.budget) {
		k.table = make([]int32, tuples)
		ks.budget -= tuples
		if tuples <= eagerTable {
			ks.budget -= tuples * len(k.forms)
			k.fill(make([]int, len(vars)), 0)
			k.dropUseless()
			k.filled = true
		}
	}
	ks.byRanges[key] = k
	return k
}

func (k *kind) fill(tuple []int, position int) {
	if position == len(tuple) {
		k.class(tuple)
		return
	}
	for tuple[position] = k.ranges[position].Low; tuple[position] <= k.ranges[position].High; tuple[position]++ {
		k.fill(tuple, position+1)
	}
}

func (k *kind) dropUseless() {
	k.sameAs = map[int]int{}
	firstWith := map[string]int{}
	for f := range k.forms {
		violations := make([]byte, len(k.classes))
		for i, class := range k.classes {
			if class.has(f) {
				violations[i] = 1
			}
		}
		first, seen := firstWith[string(violations)]
		if seen {
			k.sameAs[f] = first
		} else {
			firstWith[string(violations)] = f
		}
		if seen || slices.Min(violations) == slices.Max(violations) {
			k.useful.remove(f)
		}
	}
}

func (k *kind) offset(tuple []int) (at int) {
	for i, r := range k.ranges {
		at = at*r.Size() + tuple[i] - r.Low
	}
	return at
}

// class returns the number of a tuple's class.
func (k *kind) class(tuple []int) int32 {
	if k.table == nil {
		return k.classify(tuple)
	}
	entry := &k.table[k.offset(tuple)]
	if *entry == 0 {
		*entry = k.classify(tuple) + 1
	}
	return *entry - 1
}

func (k *kind) classify(tuple []int) int32 {
	var violated mask
	for i, f := range k.forms {
		if !f.tree.Holds(tuple) {
			violated.add(i)
		}
	}
	number, ok := k.numbers[violated]
	if !ok {
		number = int32(len(k.classes))
		k.numbers[violated], k.classes = number, append(k.classes, violated)
	}
	return number
}

// violated returns the forms that an assignment of the scope's variables violates.
func (s *scope) violated(values []int) mask {
	var tuple [maxArity]int
	for i, v := range s.vars {
		tuple[i] = values[v]
	}
	class := s.kind.class(tuple[:len(s.vars)])
	return s.kind.classes[class]
}

// violates reports whether an assignment, which may be partial, breaks a candidate.
func (b *Bias) violates(values []int, c Candidate) bool {
	at, f := b.locate(c)
	s := &b.scopes[at]
	return !slices.ContainsFunc(s.vars, func(v int) bool { return values[v] == Unset }) && s.violated(values).has(f)
}
