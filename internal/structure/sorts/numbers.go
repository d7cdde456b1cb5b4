package sorts

import (
	"math"
	"slices"
	"sort"
	"strconv"

	"folearn/structure"
)

const (
	// Up to fewNumbers whole numbers are quantities, unless facts describe them.
	fewNumbers = 24
	// measurementBits is the doubt about a join on numbers with a fraction.
	measurementBits = 8
)

// numeralAttribute returns the attribute that gives each element the number that is
// its name, as in a Prolog file. What the attribute is called does not matter.
func numeralAttribute(s *structure.Structure) *structure.Attribute {
	for _, a := range s.Attributes() {
		if a.Kind() == structure.Number && a.Relation() == nil && a.Len() > 0 && repeatsNames(s, a) {
			return a
		}
	}
	return nil
}

// Numeral returns the attribute that gives each number its own value, or nil if there is none.
func (c *Catalog) Numeral() *structure.Attribute { return c.numeral }

func repeatsNames(s *structure.Structure, a *structure.Attribute) bool {
	keys, checked := a.Keys(), 0
	for _, e := range spread(keys.Len(), probeSize, keys.Get) {
		if code, ok := a.Code(e); ok {
			named, err := strconv.ParseFloat(s.Name(e), 64)
			if err != nil || named != Floats(a)(code) {
				return false
			}
			checked++
		}
	}
	return checked > 0
}

// Floats returns the function that gives the nearest float for a code of a numeric attribute.
func Floats(a *structure.Attribute) func(code int64) float64 {
	const exactDigits, exactCode = 22, 1 << 53 // as far as a float holds them exactly
	least, most := a.Range()
	if digits, scaled := a.Scale(); scaled && 0 <= digits && digits <= exactDigits && max(-least, most) < exactCode {
		unit := math.Pow10(digits)
		return func(code int64) float64 { return float64(code) / unit }
	}
	return func(code int64) float64 {
		value, _ := a.Decimal(code).Float64() // too large a value becomes infinite
		return value
	}
}

func (c *Catalog) number(e structure.Element) (float64, bool) {
	if c.numeral == nil {
		return 0, false
	}
	code, ok := c.numeral.Code(e)
	if !ok {
		return 0, false
	}
	return Floats(c.numeral)(code), true
}

// numbersAmong returns the values of the elements in ascending order, or nil if most are no numbers.
func (c *Catalog) numbersAmong(elements []structure.Element) []float64 {
	var values []float64
	for _, e := range elements {
		if value, ok := c.number(e); ok {
			values = append(values, value)
		}
	}
	if 2*len(values) <= len(elements) {
		return nil
	}
	slices.Sort(values)
	return values
}

// Measured reports whether the sort has numbers with a fraction, which are never names.
func (s *Sort) Measured() bool {
	return slices.ContainsFunc(s.numbers, func(x float64) bool { return x != math.Trunc(x) })
}

func (s *Sort) greatest() float64 { return s.numbers[len(s.numbers)-1] }

// shareUpTo estimates the share of the sort's numbers that are at most x.
func (s *Sort) shareUpTo(x float64) float64 {
	below := sort.Search(len(s.numbers), func(i int) bool { return s.numbers[i] > x })
	return float64(below) / float64(len(s.numbers))
}

// numberDistance prices the overlap of two sorts of numbers. Every such sort has the
// small numbers, so to share only those is a likely coincidence.
func numberDistance(a, b *Sort) float32 {
	if a.Measured() || b.Measured() {
		return measurementBits
	}
	if a.greatest() > b.greatest() {
		a, b = b, a
	}
	reached := max(b.shareUpTo(a.greatest()), min(1, float64(a.Distinct)/float64(b.Distinct)))
	contained := max(a.ShareIn(b), b.ShareIn(a), 1.0/probeSize)
	bits := float32(2.5 * max(0, -math.Log2(reached*contained)-1))
	if a.areNames() != b.areNames() {
		return 2 * bits
	}
	return bits
}

// discountSampling corrects the distances from a given list of many things. It is only a
// sample, so the position that holds the most of it stands for it.
func (s *Sort) discountSampling() {
	most, best := 0.0, s
	for _, partner := range s.partners {
		share := s.ShareIn(partner)
		if share > most || share == most && s.distances[partner.id] < s.distances[best.id] {
			most, best = share, partner
		}
	}
	for _, partner := range s.partners {
		if best.numbers != nil && partner.numbers != nil && s.hasSameThings(best) {
			s.distances[partner.id] = numberDistance(best, partner)
		}
	}
}

// areNames reports whether the sort's whole numbers identify things, so that their
// order means nothing. That is so if facts are about them.
func (s *Sort) areNames() bool {
	s.naming.Do(func() { s.names = s.isDescribed() })
	return s.names
}

func (s *Sort) isDescribed() bool {
	if s.Measured() {
		return false
	}
	var described, arithmetic, subject bool
	for _, other := range s.catalog.all {
		if other.Relation == nil || other.numbers == nil || other.Index > 0 || !s.hasSameThings(other) {
			continue
		}
		places := s.catalog.At(other.Relation)
		onNumbers := !slices.ContainsFunc(places, func(p *Sort) bool { return p.numbers == nil })
		described = described || !onNumbers
		arithmetic = arithmetic || onNumbers && other.isArithmetic()
		subject = subject || max(s.Distinct, other.Distinct) > fewNumbers
	}
	return described || subject && !arithmetic
}

// hasSameThings reports whether two sorts of numbers seem to be the same things: one lies in
// the other, and is spread all over it or is a sample.
func (s *Sort) hasSameThings(other *Sort) bool {
	const most = 0.85
	spans := func(part, whole *Sort) bool {
		covered := whole.shareUpTo(part.greatest()) - whole.shareUpTo(part.numbers[0]-1)
		isSample := part.Relation == nil && part.Distinct > fewNumbers/2
		return (covered >= most || isSample) && part.ShareIn(whole) >= most
	}
	return spans(s, other) || spans(other, s)
}

// isArithmetic reports whether the relation of a first position computes, and does not
// describe: it holds of a good share of all pairs, as an order does, or adds a constant.
func (s *Sort) isArithmetic() bool {
	r := s.Relation
	if r.Arity() < 2 {
		return false
	}
	if 8*r.Len() >= s.Distinct*s.Distinct {
		return true
	}
	steps := map[float64]bool{}
	for _, f := range spread(r.Len(), probeSize, func(i int) structure.Fact { return structure.Fact(i) }) {
		tuple := r.Tuple(f)
		from, _ := s.catalog.number(tuple[0])
		to, _ := s.catalog.number(tuple[1])
		steps[to-from] = true
	}
	return len(steps) == 1 && r.Arity() == 2
}
