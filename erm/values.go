package erm

import (
	"math"
	"slices"
	"strconv"

	"folearn/internal/lists"
	"folearn/structure"
)

// noValue stands for a missing value among the codes of an attribute.
const noValue = math.MinInt64

func orNoValue(code int64, ok bool) int64 {
	if !ok {
		return noValue
	}
	return code
}

func codesAt(a *structure.Attribute, elements []structure.Element) []int64 {
	return lists.Map(elements, func(e structure.Element) int64 { return orNoValue(a.Code(e)) })
}

// elementAttributes returns the attributes of elements, and not those of facts.
func elementAttributes(s *structure.Structure) []*structure.Attribute {
	return lists.Filter(s.Attributes(), func(a *structure.Attribute) bool { return a.Relation() == nil })
}

// isMentioned reports whether e has a value, or stands in a relation other than except, which may be nil.
func isMentioned(s *structure.Structure, e structure.Element, except *structure.Relation) bool {
	for _, r := range s.Relations() {
		for position := range r.Arity() {
			if r != except && r.At(position, e).Len() > 0 {
				return true
			}
		}
	}
	return slices.ContainsFunc(s.Attributes(), func(a *structure.Attribute) bool {
		return a.Relation() == nil && orNoValue(a.Code(e)) != noValue
	})
}

// signature names a relation as [structure.Structure.Without] takes it.
func signature(name string, arity int) string { return name + "/" + strconv.Itoa(arity) }
