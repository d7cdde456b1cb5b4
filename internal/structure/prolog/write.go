package prolog

import (
	"bufio"
	"bytes"
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode/utf8"

	"folearn/internal/option"
	"folearn/structure"
)

// Write writes s as facts. An attribute is a relation with the value as its
// last argument, except that the value of a number is left to its name. A
// list of a Prolog file is written as one, without its item_of facts. An
// element that no fact would mention gets the fact element(name).
func Write(w io.Writer, s *structure.Structure) error {
	if err := checkNames(s); err != nil {
		return err
	}
	out := &writer{Writer: bufio.NewWriter(w), s: s, mentioned: make([]bool, s.Size())}
	out.findLists()
	out.findTerms()
	for _, r := range s.Relations() {
		if r.Len() == 0 {
			fmt.Fprintf(out, ":- dynamic((%s)/%d).\n", Quote(r.Name()), r.Arity())
		}
		for f := range structure.Fact(r.Len()) {
			if tuple := r.Tuple(f); r == out.items && out.lists.has(tuple[1]) {
				out.mentioned[tuple[0]] = true
			} else if err := out.fact(r.Name(), tuple); err != nil {
				return err
			}
		}
	}
	for _, a := range s.Attributes() {
		if err := out.attribute(a); err != nil {
			return err
		}
	}
	filler := "element"
	for s.Relation(filler, 1) != nil {
		filler += "_"
	}
	for e, mentioned := range out.mentioned {
		if !mentioned {
			if err := out.fact(filler, []structure.Element{structure.Element(e)}); err != nil {
				return err
			}
		}
	}
	return out.Flush()
}

// checkNames refuses a name whose facts Prolog would run, or mix with others.
func checkNames(s *structure.Structure) error {
	special := strings.Fields(":- ?- --> => , ; : :: # {} [|] term_expansion goal_expansion end_of_file")
	for _, r := range s.Relations() {
		if slices.Contains(special, r.Name()) {
			//nolint:staticcheck // a proper noun
			return option.Errorf("Prolog would take facts of %q for code; leave the relation out with {Ignore}",
				r.Name())
		}
	}
	for _, a := range s.Attributes() {
		r := s.Relation(a.Name(), a.Arity()+1)
		if slices.Contains(special, a.Name()) || r != nil && r.Name() == a.Name() && !isOwnName(s, a) {
			return option.Errorf("facts of the attribute %q would pass for something else; leave it out with {Ignore}", a.Name())
		}
	}
	return nil
}

// isOwnName reports whether a is the attribute that reading gives to numbers.
func isOwnName(s *structure.Structure, a *structure.Attribute) bool {
	if a.Name() != Value || a.Kind() != structure.Number || a.Relation() != nil {
		return false
	}
	for e, code := range a.All() {
		name := s.Name(e)
		if own, ok := a.Encode(name); !ok || own != code || !isNumeral([]byte(name)) {
			return false
		}
	}
	return true
}

// isNumeral reports whether name reads back as a number of that very name.
func isNumeral(name []byte) bool {
	if len(name) == 0 {
		return false
	}
	number, _ := scanNumber(name, 0)
	return len(number) == len(name)
}

type writer struct {
	*bufio.Writer
	s          *structure.Structure
	mentioned  []bool
	line, name []byte
	declared   bool // the encoding

	items *structure.Relation
	lists elementSet // are written as lists, which says their item_of facts
	terms elementSet // are written as compound terms, which mentions their arguments
}

// findLists finds the elements whose names are lists of just their items. To
// write such a name once for each item would take quadratic room.
func (w *writer) findLists() {
	w.items = w.s.Relation(ItemOf, 2)
	if w.items == nil || !IsSource(w.s) {
		return
	}
	for e := range w.items.Elements(1) {
		t, items := parseName(w.s.Name(e)), map[structure.Element]bool{}
		for _, arg := range t.args {
			item, ok := w.s.Lookup(arg.elementName())
			if ok && w.items.Holds([]structure.Element{item, e}) {
				items[item] = true
			} else {
				t.kind = compound
			}
		}
		if t.kind == list && len(items) == w.items.At(1, e).Len() {
			w.lists.add(e)
		}
	}
}

// findTerms finds the compound terms whose parts are all elements, as they will be when read back.
func (w *writer) findTerms() {
	var partsOf func(t *term, parts []structure.Element) ([]structure.Element, bool)
	partsOf = func(t *term, parts []structure.Element) ([]structure.Element, bool) {
		e, ok := w.s.Lookup(t.elementName())
		if t.kind == list {
			return append(parts, e), ok && (len(t.args) == 0 || w.lists.has(e))
		}
		for i := 0; ok && i < len(t.args); i++ {
			parts, ok = partsOf(t.args[i], parts)
		}
		return append(parts, e), ok
	}
	for e := range structure.Element(w.s.Size()) {
		w.name = w.s.AppendName(w.name[:0], e)
		if !bytes.ContainsAny(w.name, "("+infixes) || !IsSource(w.s) {
			continue
		}
		t := parseName(string(w.name))
		if parts, ok := partsOf(t, nil); ok && t.kind == compound && len(t.args) > 0 {
			w.terms.add(e)
			for _, part := range parts[:len(parts)-1] {
				w.mentioned[part] = true
			}
		}
	}
}

func (w *writer) attribute(a *structure.Attribute) error {
	if isOwnName(w.s, a) {
		return nil
	}
	for key, code := range a.All() {
		tuple, value := []structure.Element{key}, a.Format(code)
		if r := a.Relation(); r != nil {
			tuple = r.Tuple(structure.Fact(key))
		}
		if a.Kind() != structure.Number {
			value = Quote(value)
		}
		if err := w.fact(a.Name(), tuple, value); err != nil {
			return err
		}
	}
	return nil
}

func (w *writer) fact(name string, tuple []structure.Element, values ...string) error {
	line, separator := append(w.line[:0], Quote(name)...), byte('(')
	for _, e := range tuple {
		w.mentioned[e], w.name = true, w.s.AppendName(w.name[:0], e)
		line, separator = append(line, separator), ','
		if isNumeral(w.name) || w.lists.has(e) || w.terms.has(e) {
			line = append(line, w.name...)
		} else {
			line = append(line, Quote(string(w.name))...)
		}
	}
	for _, value := range values {
		line, separator = append(append(line, separator), value...), ','
	}
	if separator == ',' {
		line = append(line, ')')
	}
	w.line = append(line, ".\n"...)
	if !w.declared && utf8.RuneCount(line) < len(line) {
		w.declared = true
		w.line = append([]byte(":- encoding(utf8).\n"), w.line...)
	}
	_, err := w.Write(w.line)
	return err
}
