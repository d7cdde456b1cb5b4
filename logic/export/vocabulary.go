package export

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"folearn/internal/structure/prolog"
	"folearn/structure"
	"folearn/structure/schema"
)

// Vocabulary is what an export needs to know of a structure beside a formula:
// where its elements are found, and what its attributes hold.
type Vocabulary []Symbol

// Symbol describes a relation or an attribute. Its text is like E/2, or
// Total/1 number 2 for an attribute with two digits after the point.
type Symbol struct {
	Name  string
	Arity int
	Kind  schema.Kind // empty for a relation
	// Digits is how many digits a number has after its point, or -1 if too many to scale.
	Digits int
	// IsOwnName marks the attribute of Prolog numbers, which has no facts.
	IsOwnName bool
}

// VocabularyOf lists the relations and attributes of s.
func VocabularyOf(s *structure.Structure) Vocabulary {
	v := Vocabulary{}
	for _, r := range s.Relations() {
		v = append(v, Symbol{Name: r.Name(), Arity: r.Arity()})
	}
	for _, a := range s.Attributes() {
		symbol := Symbol{
			Name: a.Name(), Arity: a.Arity(), Kind: schema.Kind(a.Kind().String()), IsOwnName: isOwnName(s, a),
		}
		if digits, isScaled := a.Scale(); isScaled {
			symbol.Digits = digits
		} else if a.Kind() == structure.Number {
			symbol.Digits = -1
		}
		v = append(v, symbol)
	}
	return v
}

// isOwnName looks at a few values only, since a model must not cost a scan.
func isOwnName(s *structure.Structure, a *structure.Attribute) bool {
	if a.Name() != prolog.Value || a.Kind() != structure.Number || a.Relation() != nil {
		return false
	}
	left := 16
	for e, code := range a.All() {
		if own, ok := a.Encode(s.Name(e)); !ok || own != code {
			return false
		}
		left--
		if left == 0 {
			break
		}
	}
	return true
}

// MarshalText returns the symbol's text.
func (s Symbol) MarshalText() ([]byte, error) {
	text := fmt.Appendf(nil, "%s/%d", s.Name, s.Arity)
	if s.Kind != "" {
		text = fmt.Appendf(text, " %s", s.Kind)
	}
	if s.Kind == schema.Number {
		text = fmt.Appendf(text, " %d", s.Digits)
	}
	if s.IsOwnName {
		text = append(text, " name"...)
	}
	return text, nil
}

// UnmarshalText reads a symbol's text.
func (s *Symbol) UnmarshalText(text []byte) error {
	slash := strings.LastIndexByte(string(text), '/')
	fields := append(strings.Split(string(text[slash+1:]), " "), "", "0", "")
	arity, err := strconv.Atoi(fields[0])
	*s = Symbol{
		Name: string(text[:max(slash, 0)]), Arity: arity, Kind: schema.Kind(fields[1]), IsOwnName: fields[3] == "name",
	}
	if s.Kind == schema.Number && err == nil {
		s.Digits, err = strconv.Atoi(fields[2])
	}
	isKnownKind := slices.Contains([]schema.Kind{"", schema.Number, schema.Text, schema.Date}, s.Kind)
	hasArity := slash >= 0 && 0 <= arity && arity <= structure.MaxArity
	if err != nil || !hasArity || !isKnownKind {
		return fmt.Errorf("%q describes no relation or attribute", text)
	}
	return nil
}
