package structure

import (
	"fmt"
	"slices"
	"unsafe"

	"github.com/cockroachdb/apd/v3"
)

// AttributeBuilder collects the values of one attribute. Of several values
// for one element or row, the last counts.
type AttributeBuilder struct {
	builder  *Builder
	name     string
	aliases  []string
	kind     Kind
	of       *RelationBuilder // nil for an attribute of elements
	relation *Relation        // what of became

	built  *Attribute // once the values are packed
	needed int        // its greatest key plus 1, once it is built

	keys   []uint32
	values values
	texts  nameTable
	wide   []*apd.Decimal
}

// Value is what [AttributeBuilder.Parse] makes of a text. It has a meaning only to that builder.
type Value struct {
	// The mantissa is a Date's code, or a Text's index in texts. A Number is
	// mantissa / 10^scale, or wide[mantissa] if scale is wideScale.
	mantissa int64
	scale    int8
}

const wideScale = -1

// values is a list of Value, without the padding.
type values struct {
	mantissas []int64
	scales    []int8
}

func (vs values) release() {
	release(vs.mantissas)
	release(vs.scales)
}

func (vs values) at(i int) Value { return Value{vs.mantissas[i], vs.scales[i]} }

// Attribute returns the builder of the attribute of elements with that name,
// which it adds if it is new.
func (b *Builder) Attribute(name string, kind Kind) *AttributeBuilder {
	return b.attribute(name, kind, nil)
}

// Weight returns the builder of the attribute of facts with that name, which
// it adds if it is new. All attributes of a structure have different names.
//
// Where rows repeat a tuple, their Numbers add up, and otherwise the first
// value counts. An undirected edge that is listed in both directions with the
// same Number is one edge.
func (rb *RelationBuilder) Weight(name string, kind Kind) *AttributeBuilder {
	return rb.builder.attribute(name, kind, rb)
}

func (b *Builder) attribute(name string, kind Kind, of *RelationBuilder) *AttributeBuilder {
	clash := func() { b.failf("two different attributes are named %q", name) }
	if ab := b.attributes[name]; ab != nil {
		if ab.kind != kind || ab.of != of {
			clash()
		}
		return ab
	}
	ab := &AttributeBuilder{builder: b, name: name, kind: kind, of: of}
	b.attributes[name] = ab
	if of != nil {
		of.weights = append(of.weights, ab)
	}
	old := b.base.Attribute(name)
	if old == nil || old.name != name {
		return ab
	}
	hasSameKeys := old.relation == nil && of == nil
	if old.relation != nil && of != nil {
		hasSameKeys = of.signature == signature{old.relation.name, old.relation.arity}
	}
	if old.kind != kind || !hasSameKeys {
		clash()
		return ab
	}
	ab.aliases = slices.Clone(old.aliases)
	for key, code := range old.untracked().All() {
		if kind == Number {
			ab.add(uint32(key), ab.number(old.Decimal(code)))
		} else {
			b.fail(ab.set(uint32(key), old.Format(code)))
		}
	}
	return ab
}

// Alias adds another name under which the attribute is found.
func (ab *AttributeBuilder) Alias(name string) { ab.aliases = append(ab.aliases, name) }

// Set gives e the value written as text: a decimal, any text, or an ISO date.
func (ab *AttributeBuilder) Set(e Element, text string) error { return ab.set(uint32(e), text) }

// SetRow is like Set, for an attribute of facts.
func (ab *AttributeBuilder) SetRow(row Row, text string) error { return ab.set(uint32(row), text) }

// SetInt gives e the value n. The attribute must be a Number.
func (ab *AttributeBuilder) SetInt(e Element, n int64) { ab.setInt(uint32(e), n) }

// SetRowInt is like SetInt, for an attribute of facts.
func (ab *AttributeBuilder) SetRowInt(row Row, n int64) { ab.setInt(uint32(row), n) }

func (ab *AttributeBuilder) setInt(key uint32, n int64) {
	switch {
	case ab.kind != Number:
		ab.builder.failf("attribute %s is not a number", ab.name)
	case -maxScaled <= n && n <= maxScaled:
		ab.add(key, Value{mantissa: n})
	default:
		ab.add(key, ab.number(apd.New(n, 0)))
	}
}

func (ab *AttributeBuilder) set(key uint32, text string) error {
	v, err := ab.Parse(text)
	if err == nil {
		ab.add(key, v)
	}
	return err
}

// Parse reads text as Set does, so that a value which many elements have need be read only once.
func (ab *AttributeBuilder) Parse(text string) (Value, error) {
	switch ab.kind {
	case Text:
		if ab.texts.full(bytesOf(text)) {
			return Value{}, fmt.Errorf("attribute %s has more than 4 GiB of text", ab.name)
		}
		return Value{mantissa: int64(ab.texts.intern(bytesOf(text)))}, nil
	case Date:
		code, err := ParseDate(text)
		return Value{mantissa: code}, err
	}
	if mantissa, scale, ok := parseShort(text); ok {
		return Value{mantissa, int8(scale)}, nil
	}
	number, err := parseDecimal(text)
	if err != nil {
		return Value{}, err
	}
	return ab.number(number), nil
}

// SetValue gives e a value that Parse of the same builder has returned.
func (ab *AttributeBuilder) SetValue(e Element, v Value) { ab.add(uint32(e), v) }

// SetRowValue is like SetValue, for an attribute of facts.
func (ab *AttributeBuilder) SetRowValue(row Row, v Value) { ab.add(uint32(row), v) }

func (ab *AttributeBuilder) add(key uint32, v Value) {
	ab.Grow(1)
	ab.keys = append(ab.keys, key)
	ab.values.mantissas = append(ab.values.mantissas, v.mantissa)
	ab.values.scales = append(ab.values.scales, v.scale)
}

// Grow makes room for n more values.
func (ab *AttributeBuilder) Grow(n int) {
	if cap(ab.keys)-len(ab.keys) < n {
		ab.keys, ab.values = grow(ab.keys, n), values{grow(ab.values.mantissas, n), grow(ab.values.scales, n)}
	}
}

// Done packs the values of an attribute of elements now, and not in Build, so
// that many attributes need not be held loosely at once. No value may be set
// afterwards, but the elements may be added later.
func (ab *AttributeBuilder) Done() {
	if ab.of == nil && ab.built == nil {
		ab.built = ab.build()
	}
}

// SetToNames gives each element that chosen accepts its own name as its value.
func (ab *AttributeBuilder) SetToNames(chosen func(Element) bool) error {
	n := 0
	for e := range Element(ab.builder.Size()) {
		if chosen(e) {
			n++
		}
	}
	ab.Grow(n)
	for e := range Element(ab.builder.Size()) {
		if chosen(e) {
			name := ab.builder.nameBytes(e)
			if err := ab.Set(e, unsafe.String(unsafe.SliceData(name), len(name))); err != nil {
				return err
			}
		}
	}
	return nil
}

func (ab *AttributeBuilder) number(d *apd.Decimal) Value {
	if mantissa, scale, ok := parseShort(formatDecimal(d)); ok {
		return Value{mantissa, int8(scale)}
	}
	ab.wide = append(ab.wide, d)
	return Value{int64(len(ab.wide) - 1), wideScale}
}

func (ab *AttributeBuilder) decimal(v Value) *apd.Decimal {
	if v.scale == wideScale {
		return ab.wide[v.mantissa]
	}
	return apd.New(v.mantissa, -int32(v.scale))
}
