package search

import (
	"slices"

	"folearn/erm/internal/feature"
	"folearn/internal/lists"
)

// opposites returns the atoms that could say what something is, where f says what it is not.
func (r *round) opposites(f *feature.Feature) []*feature.Feature {
	if f.Op != feature.Not || f.Args[0].Op != feature.Holds {
		return nil
	}
	var opposites []*feature.Feature
	for _, atom := range r.space.Stock(f.Table).Atoms {
		if atom.Bits < f.Bits && slices.Equal(atom.Step.Args, f.Args[0].Step.Args) && atom.Rows.Within(f.Rows) {
			opposites = append(opposites, atom)
		}
	}
	return opposites
}

// rewritings returns formulas that say much the same as f, often in fewer words.
func rewritings(f *feature.Feature) []*feature.Feature {
	var others []*feature.Feature
	if f.Op == feature.Exists {
		others = append(others, feature.Negate(f.With(feature.Negate(f.Args[0])))) // every for some
	} else if f.Op == feature.Not && f.Args[0].Op == feature.Exists {
		others = append(others, f.Args[0].With(feature.Negate(f.Args[0].Args[0])))
	}
	if f.Op == feature.Iff {
		a, b := f.Args[0], f.Args[1]
		both, neither := feature.Join(feature.And, a, b), feature.Negate(feature.Join(feature.Or, a, b))
		implied, implies := feature.Join(feature.Or, a, feature.Negate(b)), feature.Join(feature.Or, feature.Negate(a), b)
		return []*feature.Feature{both, neither, implied, implies}
	}
	if !f.Op.IsJunction() {
		return others
	}
	for i, a := range f.Args {
		for k, b := range f.Args[:i] {
			for _, both := range merge(f.Op, a, b) {
				rest := slices.Delete(slices.Delete(slices.Clone(f.Args), i, i+1), k, k+1)
				others = append(others, feature.Join(f.Op, append(rest, both)...))
			}
		}
	}
	return others
}

// filterOf returns the path to the filter of the quantifier, count or sum that f consists of,
// and whether f falls as the filter grows. The path is nil if there is no such filter.
func filterOf(f *feature.Feature) (path feature.Path, filter *feature.Feature, falls bool) {
	for f.Edge == nil {
		isTest := f.Op == feature.Compare && len(f.Args) == 1
		if f.Op != feature.Not && !isTest {
			return nil, nil, false
		}
		falls = falls != (f.Op == feature.Not || f.Order.Holds(-1))
		path, f = path.Into(f, 0), f.Args[0]
	}
	if f.Args[0].Unit != feature.None {
		return nil, nil, false
	}
	return path.Into(f, 0), f.Args[0], falls
}

// merge returns formulas that could stand for two parts of a junction, with what they share written once.
func merge(op feature.Op, a, b *feature.Feature) []*feature.Feature {
	toFirst, first, firstFalls := filterOf(a)
	toSecond, second, secondFalls := filterOf(b)
	if first != nil && second != nil && first.Table == second.Table {
		merged := absorb(op, toFirst, first, feature.Signed(second, firstFalls != secondFalls), firstFalls)
		if len(toFirst) != len(toSecond) || a.Number != b.Number || firstFalls != secondFalls {
			first = feature.Signed(first, firstFalls != secondFalls)
			merged = append(merged, absorb(op, toSecond, second, first, secondFalls)...)
		}
		return merged
	}
	inner := op.Dual()
	ofA, ofB := operands(inner, a), operands(inner, b)
	if len(ofA) == 1 && len(ofB) == 1 {
		return nil
	}
	join := func(parts []*feature.Feature) *feature.Feature {
		return feature.Join(inner, append(slices.Clip(parts), feature.Constant(a.Table, inner == feature.And))...)
	}
	var merged []*feature.Feature
	for i, x := range ofA {
		restOfA := slices.Delete(slices.Clone(ofA), i, i+1)
		for k, y := range ofB {
			restOfB := slices.Delete(slices.Clone(ofB), k, k+1)
			var shared []*feature.Feature
			switch {
			case x.ID == y.ID:
				shared = append(shared, x)
			case areVariants(x, y):
				shared = append(shared, x, y)
			case len(ofA) == 2 && x.Rows.Common(y.Rows) == 0 && x.Rows.Count()+y.Rows.Count() == a.Table.Rows:
				merged = append(merged, feature.Equivalence(x, feature.Signed(join(restOfA), op == feature.And)))
			}
			for _, common := range shared {
				merged = append(merged, feature.Join(inner, common, feature.Join(op, join(restOfA), join(restOfB))))
			}
		}
	}
	return merged
}

// absorb returns the formulas in which the filter at the end of a path has taken in another.
func absorb(op feature.Op, path feature.Path, filter, other *feature.Feature, falls bool) []*feature.Feature {
	if falls {
		op = op.Dual()
	}
	return lists.Map(append(merge(op, filter, other), feature.Join(op, filter, other)), path.Plug)
}

// areVariants reports whether two formulas are thresholds on one term, or quantify over one join.
func areVariants(a, b *feature.Feature) bool {
	switch {
	case a.Op == feature.Not && b.Op == feature.Not:
		return areVariants(a.Args[0], b.Args[0])
	case a.Op == feature.Compare && b.Op == feature.Compare:
		return a.Args[0].ID == b.Args[0].ID && a.Args[0].IsNumeric() && a.Order.Holds(1) == b.Order.Holds(1)
	}
	return a.Op == feature.Exists && b.Op == feature.Exists && a.Edge == b.Edge
}

// operands returns the parts of a junction of the given kind, or else f alone.
func operands(op feature.Op, f *feature.Feature) []*feature.Feature {
	if f.Op == op {
		return f.Args
	}
	return []*feature.Feature{f}
}
