package postclass

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"folearn/erm/learn"
	"folearn/internal/lists"
	"folearn/internal/option"
	"folearn/internal/suggest"
	"folearn/logic"
	"folearn/structure"
)

// maxValues is the most values of a column that gets one bit for each. More
// would let a rule name the rows.
const maxValues = 32

// A feature is a chain of bits, each implying the one before. A row's level is
// how many it has. A missing value has none.
type feature struct {
	column *structure.Attribute
	op     logic.Op // Eq for a single bit, else Ge or Le
	codes  []int64  // the value that each bit compares with
	lowest int64    // the first value in an ordered column's direction
}

func (f feature) level(e structure.Element) int32 {
	code, ok := f.column.Code(e)
	if !ok || f.op == logic.Eq && code != f.codes[0] {
		return 0
	}
	at, found := slices.BinarySearchFunc(f.codes, code, func(have, want int64) int {
		if f.op == logic.Le {
			return cmp.Compare(want, have)
		}
		return cmp.Compare(have, want)
	})
	if found {
		at++
	}
	return int32(at)
}

// atLeast is the formula of the bit that gives a row this level, from 1.
func (f feature) atLeast(level int32) logic.Formula {
	text := f.column.Format(f.codes[level-1])
	var value logic.Term = logic.Text(text)
	if number, err := logic.ParseNumber(text); err == nil && f.column.Kind() == structure.Number {
		value = number
	}
	return logic.Compare{Op: f.op, Left: f.value(), Right: value}
}

func (f feature) value() logic.Term {
	return logic.Attr{Name: f.column.Name(), Args: []logic.Term{learn.Variables(1)[0]}}
}

type encoding struct {
	features []feature
	notes    []string
}

func (c *encoding) bits() (n int) {
	for _, f := range c.features {
		n += len(f.codes)
	}
	return n
}

// encode chooses the bits from the rows' values. It never looks at a label.
func encode(s *structure.Structure, rows []structure.Element, o Options) (*encoding, error) {
	names := lists.Map(s.Attributes(), (*structure.Attribute).Name)
	falling := map[*structure.Attribute]bool{}
	for _, name := range o.Falling {
		a := s.Attribute(name)
		if a == nil {
			return nil, option.Errorf("{Falling}: no column is named %q%s", name, suggest.Hint(name, slices.Values(names)))
		}
		falling[a] = true
		if a.Kind() == structure.Text {
			return nil, option.Errorf("{Falling}: the column %s holds text, which has no order", name)
		}
	}
	c := &encoding{}
	for _, a := range s.Attributes() {
		seen, present := map[int64]bool{}, 0
		for i := 0; i < len(rows) && a.Relation() == nil; i++ {
			if code, ok := a.Code(rows[i]); ok {
				seen[code] = true
				present++
			}
		}
		if len(seen) > 0 {
			c.add(a, slices.Sorted(maps.Keys(seen)), o.OneHot, falling[a], o.Class == M && present < len(rows))
		}
	}
	return c, nil
}

// add encodes a column with the given values. An ordered one has no bit for its
// lowest value, on which all rows would agree, unless that bit is to tell it
// from a missing value.
func (c *encoding) add(a *structure.Attribute, codes []int64, oneHot, falling, keepLowest bool) {
	isBit := a.Kind() == structure.Number && !slices.ContainsFunc(codes, func(code int64) bool {
		return a.Format(code) != "0" && a.Format(code) != "1"
	})
	switch {
	case isBit:
		if code, ok := a.Encode(map[bool]string{false: "1", true: "0"}[falling]); ok {
			c.features = append(c.features, feature{column: a, op: logic.Eq, codes: []int64{code}})
		}
	case (oneHot || a.Kind() == structure.Text) && len(codes) > maxValues:
		const note = "The column %s was left out: it has %d values, and one bit each is for at most %d."
		c.notes = append(c.notes, fmt.Sprintf(note, a.Name(), len(codes), maxValues))
	case oneHot || a.Kind() == structure.Text:
		for _, code := range codes {
			c.features = append(c.features, feature{column: a, op: logic.Eq, codes: []int64{code}})
		}
	case len(codes) > 1:
		f := feature{column: a, op: logic.Ge, codes: codes}
		if falling {
			f.op = logic.Le
			slices.Reverse(codes)
		}
		f.lowest = codes[0]
		if !keepLowest {
			f.codes = codes[1:]
		}
		c.features = append(c.features, f)
	}
}

// formula writes the disjunction of the terms. Terms on mirrored vectors, which
// describe the negative rows, give the conjunction of their negations.
func (c *encoding) formula(terms []term, mirrored bool) logic.Formula {
	both, either := logic.Conjoin, logic.Disjoin
	if mirrored {
		both, either = either, both
	}
	writeLiteral := func(l literal) logic.Formula {
		f := c.features[l.feature]
		if mirrored {
			l.level = int32(len(f.codes)) + 1 - l.level
		}
		if l.negated {
			return logic.Negate(f.atLeast(l.level))
		}
		return f.atLeast(l.level)
	}
	write := func(t term) logic.Formula { return both(lists.Map(t, writeLiteral)...) }
	// Pulling out the commonest literal, again and again, shortens the formula.
	var factor func(terms []term) logic.Formula
	factor = func(terms []term) logic.Formula {
		uses, commonest := map[literal]int{}, literal{feature: -1}
		for _, l := range slices.Concat(terms...) {
			uses[l]++
			if uses[l] > uses[commonest] {
				commonest = l
			}
		}
		if uses[commonest] < 2 {
			return either(lists.Map(terms, write)...)
		}
		var with, rest []term
		for _, t := range terms {
			if at := slices.Index(t, commonest); at >= 0 {
				with = append(with, slices.Concat(t[:at], t[at+1:]))
			} else {
				rest = append(rest, t)
			}
		}
		return either(both(writeLiteral(commonest), factor(with)), factor(rest))
	}
	return factor(terms)
}
