package structure

import (
	"fmt"
	"iter"
	"math"
	"sort"
	"strings"

	"github.com/cockroachdb/apd/v3"
)

// Kind is the type of an attribute's values.
type Kind uint8

// The kinds of value. The code of a Date is its Unix time in microseconds.
const (
	Number Kind = iota // exact decimals
	Text               // ordered by their bytes
	Date               // days or instants, in UTC
)

// String returns "number", "text" or "date".
func (k Kind) String() string { return [...]string{"number", "text", "date"}[k] }

// These mark the lack of a value in an array of codes.
const (
	missing      = math.MinInt64
	missingSmall = math.MaxUint8
)

// Attribute is a partial function from elements, or from the facts of one
// relation, to values. It stores a value as a code: an integer that compares
// with the attribute's other codes as the values do.
type Attribute struct {
	keySet
	codes []int64
	small []uint8 // in place of codes that lie close together: each minus least
	reads *tracker
	guard *guard

	name        string
	aliases     []string
	kind        Kind
	relation    *Relation
	count       int
	distinct    int
	least, most int64
	scale       int
	ascends     bool       // see Ascends; an index does not keep it
	ranked      bool       // codes are indexes into values
	values      stringList // ascending
	total       string
}

// Name returns the attribute's name.
func (a *Attribute) Name() string { return a.name }

// Aliases returns the other names under which the attribute is found.
func (a *Attribute) Aliases() []string { return a.aliases }

// Kind returns the type of the values.
func (a *Attribute) Kind() Kind { return a.kind }

// Relation returns the relation whose facts carry the values, or nil for an
// attribute of elements.
func (a *Attribute) Relation() *Relation { return a.relation }

// Arity returns the number of arguments that the attribute takes in a formula.
func (a *Attribute) Arity() int {
	if a.relation == nil {
		return 1
	}
	return a.relation.arity
}

// Len returns the number of elements or facts that have a value.
func (a *Attribute) Len() int { return a.count }

// Distinct returns the number of different values.
func (a *Attribute) Distinct() int { return a.distinct }

// Range returns the least and the greatest code, or zeros if Len is 0.
func (a *Attribute) Range() (least, most int64) { return a.least, a.most }

// Ascends reports whether the attribute is known to be a Date that a run of consecutive
// elements has, and that never falls from one to the next, as in a log.
func (a *Attribute) Ascends() bool { return a.ascends }

// Code returns the code of e's value, or false if it has none. The attribute
// must be one of elements.
func (a *Attribute) Code(e Element) (int64, bool) {
	if a.reads != nil {
		a.reads.mark(e)
	}
	switch p := a.position(uint32(e), a.guard); {
	case p < 0:
	case a.small != nil:
		if intact(a.guard, a.small[p:p+1]) && a.small[p] != missingSmall {
			return a.least + int64(a.small[p]), true
		}
	case intact(a.guard, a.codes[p:p+1]) && a.codes[p] != missing:
		return a.codes[p], true
	}
	return 0, false
}

// Prefetch brings the values of some elements into the processor's cache, so that Code
// need not wait for each in turn. It counts nothing as read, and leaves an index's file
// alone. The result means nothing: it keeps the compiler from dropping the loads.
//
//go:noinline
func (a *Attribute) Prefetch(elements []Element) (sum int64) {
	if a.guard != nil || a.keys != nil {
		return 0
	}
	for _, e := range elements {
		switch p := uint32(e) - a.low; {
		case p >= a.span:
		case a.small != nil:
			sum += int64(a.small[p])
		default:
			sum += a.codes[p]
		}
		if a.reads != nil && a.reads.has(e) {
			sum++
		}
	}
	return sum
}

// FactCode returns the code of f's value, or false if it has none. The
// attribute must be one of facts.
func (a *Attribute) FactCode(f Fact) (int64, bool) {
	return a.Code(Element(f)) // an attribute of facts has no tracker
}

// All yields each element that has a value, in ascending order, with its
// code. A tracked view counts each as read. For an attribute of facts, the
// first of each pair is the number of a Fact.
func (a *Attribute) All() iter.Seq2[Element, int64] {
	return func(yield func(Element, int64) bool) {
		untracked := a.untracked()
		for p := range a.len() {
			if a.keys != nil && !intact(a.guard, a.keys[p:p+1]) {
				return
			}
			e := Element(a.key(p))
			code, ok := untracked.Code(e)
			if ok && a.reads != nil {
				a.reads.mark(e)
			}
			if ok && !yield(e, code) {
				return
			}
		}
	}
}

func (a *Attribute) untracked() *Attribute {
	view := *a
	view.reads = nil
	return &view
}

// Scale reports whether the codes of a Number are its values times 10^digits.
// Otherwise the values are too wide for that, and codes are their ranks from
// 0, as they are for Text.
func (a *Attribute) Scale() (digits int, ok bool) { return a.scale, a.kind == Number && !a.ranked }

// Format returns the value with the given code: a plain decimal, the text, or
// an ISO date with its time if it has one.
func (a *Attribute) Format(code int64) string {
	switch {
	case a.ranked:
		if code < 0 || code >= int64(a.values.len()) {
			return ""
		}
		return string(a.values.at(int(code)))
	case a.kind == Date:
		return FormatDate(code)
	}
	return formatDecimal(apd.New(code, int32(-a.scale)))
}

// Decimal returns the value of a Number with the given code.
func (a *Attribute) Decimal(code int64) *apd.Decimal {
	if a.ranked {
		return storedDecimal(a.Format(code))
	}
	return apd.New(code, int32(-a.scale))
}

// Total returns the sum of all values of a Number, without reading them.
func (a *Attribute) Total() *apd.Decimal { return storedDecimal(a.total) }

// Encode returns the code of the value written as text. It returns false if
// no code stands for that value, so that no element has it.
func (a *Attribute) Encode(text string) (int64, bool) {
	code, exact, err := a.Ceiling(text)
	return code, exact && err == nil
}

// Ceiling returns the least code whose value is at least the value written as
// text, and whether the two are equal. If every code is too small it returns
// a greater one. It fails if text is not of the attribute's kind.
func (a *Attribute) Ceiling(text string) (code int64, exact bool, err error) {
	compare := func(code int) int { return strings.Compare(string(a.values.at(code)), text) }
	switch a.kind {
	case Date:
		code, err := ParseDate(text)
		return code, true, err
	case Number:
		value, err := parseDecimal(text)
		if err != nil {
			return 0, false, err
		}
		if !a.ranked {
			code, exact := scaledCeiling(value, a.scale)
			return code, exact, nil
		}
		compare = func(code int) int { return a.Decimal(int64(code)).Cmp(value) }
	}
	rank := sort.Search(a.values.len(), func(code int) bool { return compare(code) >= 0 })
	return int64(rank), rank < a.values.len() && compare(rank) == 0, nil
}

// String returns the attribute's name and kind.
func (a *Attribute) String() string { return fmt.Sprintf("%s (%s)", a.name, a.kind) }

func compareAttributes(a, b *Attribute) int { return strings.Compare(a.name, b.name) }
