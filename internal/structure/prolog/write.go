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
	out.findTerms()
	for _, r := range s.Relations() {
		if r.Len() == 0 {
			fmt.Fprintf(out, ":- dynamic((%s)/%d).\n", Quote(r.Name()), r.Arity())
		}
		for f := structure.Fact(0); int(f) < r.Len() && out.err == nil; f++ {
			if tuple := r.Tuple(f); r != out.items || !out.lists.has(tuple[1]) {
				out.fact(r.Name(), tuple)
			}
		}
	}
	for _, a := range s.Attributes() {
		if !isNumeralValue(s, a) {
			out.attribute(a)
		}
	}
	filler := "element"
	for s.Relation(filler, 1) != nil {
		filler += "_"
	}
	for e, mentioned := range out.mentioned {
		if !mentioned {
			out.fact(filler, []structure.Element{structure.Element(e)})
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
			return option.Errorf("Prolog would take facts of %q for code; leave it out with {Ignore}", r.Name())
		}
	}
	for _, a := range s.Attributes() {
		r := s.Relation(a.Name(), a.Arity()+1)
		clashes := r != nil && r.Name() == a.Name() && !isNumeralValue(s, a)
		if clashes || slices.Contains(special, a.Name()) {
			return option.Errorf("facts of the attribute %q would pass for something else; leave it out with {Ignore}",
				a.Name())
		}
	}
	return nil
}

// isNumeralValue reports whether a is the attribute that reading gives to numbers.
func isNumeralValue(s *structure.Structure, a *structure.Attribute) bool {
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
	declared   bool  // the encoding
	err        error // of the last write

	items *structure.Relation
	terms elementSet // are written without quotes, as lists or compound terms
	lists elementSet // those of them that are lists, whose item_of facts go without saying
}

// findTerms finds the lists and compound terms that can be written as such. To write
// the name of a list once for each item would take quadratic room.
func (w *writer) findTerms() {
	if !IsSource(w.s) {
		return
	}
	w.items = w.s.Relation(ItemOf, 2)
	for e := range structure.Element(w.s.Size()) {
		w.name = w.s.AppendName(w.name[:0], e)
		if !bytes.ContainsAny(w.name, "(["+infixes) {
			continue
		}
		if t := parseName(string(w.name)); t.kind == list || len(t.args) > 0 {
			w.addTerm(e, t)
		}
	}
}

// addTerm adds e, whose name is t, if reading t gives just what the structure has: its parts
// as elements, and the item_of facts of its lists. It reports whether that is so.
func (w *writer) addTerm(e structure.Element, t *term) bool {
	if w.terms.has(e) {
		return true
	}
	parts := map[structure.Element]bool{}
	for _, arg := range t.args {
		part, ok := w.s.Lookup(arg.elementName())
		if !ok || len(arg.args) > 0 && !w.addTerm(part, arg) {
			return false
		}
		if t.kind == list && (w.items == nil || !w.items.Holds([]structure.Element{part, e})) {
			return false
		}
		parts[part] = true
	}
	if t.kind == list && w.items != nil {
		if len(parts) != w.items.At(1, e).Len() {
			return false
		}
		w.lists.add(e)
	}
	w.terms.add(e)
	for part := range parts {
		w.mentioned[part] = true
	}
	return true
}

func (w *writer) attribute(a *structure.Attribute) {
	for key, code := range a.All() {
		tuple, value := []structure.Element{key}, a.Format(code)
		if r := a.Relation(); r != nil {
			tuple = r.Tuple(structure.Fact(key))
		}
		if a.Kind() != structure.Number {
			value = Quote(value)
		}
		w.fact(a.Name(), tuple, value)
		if w.err != nil {
			return
		}
	}
}

func (w *writer) fact(name string, tuple []structure.Element, values ...string) {
	line, separator := append(w.line[:0], Quote(name)...), byte('(')
	for _, e := range tuple {
		w.mentioned[e], w.name = true, w.s.AppendName(w.name[:0], e)
		line, separator = append(line, separator), ','
		if isNumeral(w.name) || w.terms.has(e) {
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
	_, w.err = w.Write(w.line)
}
