package prolog

import (
	"fmt"
	"unsafe"
)

// Example is a tuple of an example file, such as f(a, b) in pos(f(a, b)).
type Example struct {
	Relation string
	Names    []string // valid until the next example; the strings stay valid
	Label    string   // "true" for pos, "false" for neg, "" for a bare tuple
	Line     int
}

func labelOf(wrapper string) string {
	switch wrapper {
	case "pos":
		return "true"
	case "neg":
		return "false"
	}
	return ""
}

// ReadExamples calls add for each example in text, which must not change
// afterwards. It skips directives. Messages go by path.
func ReadExamples(text []byte, path string, add func(Example) error) error {
	s := &source{lexer: lexer{text: text}, path: path, ops: newOperators()}
	var arguments plainArguments
	var x Example
	if err := s.skipScriptLine(); err != nil {
		return err
	}
	for {
		if !s.plainExample(&x, &arguments) {
			if more, err := s.more(); !more {
				return err
			}
			t, line, err := s.clause()
			switch {
			case err != nil, t != nil && t.is("end_of_file", 0):
				return err
			case t == nil, t.is(":-", 1), t.is("?-", 1):
				continue
			}
			if err := x.set(t, place{path, line}); err != nil {
				return err
			}
		}
		if err := add(x); err != nil {
			return err
		}
	}
}

// plainExample reads the next example into x if it is a plain fact, and otherwise reads nothing.
func (s *source) plainExample(x *Example, arguments *plainArguments) bool {
	view := func(text []byte) string { return unsafe.String(unsafe.SliceData(text), len(text)) }
	name, i := scanFunctor(s.text, s.pos)
	if i < 0 {
		return false
	}
	x.Label = labelOf(view(name))
	if x.Label != "" {
		name, i = scanFunctor(s.text, i)
		if i < 0 {
			return false
		}
	}
	arguments.truncate(0)
	i = arguments.scan(s.text, i)
	if i >= 0 && x.Label != "" {
		if i == len(s.text) || s.text[i] != ')' {
			return false
		}
		i++
	}
	i = scanFullStop(s.text, i)
	if i < 0 {
		return false
	}
	x.Relation, x.Names, x.Line = view(name), x.Names[:0], s.lineAt(s.pos)
	for _, argument := range arguments.names {
		x.Names = append(x.Names, view(argument))
	}
	s.pos = i
	return true
}

func (x *Example) set(t *term, at place) error {
	x.Label, x.Line = "", at.line
	if len(t.args) == 1 && labelOf(t.name) != "" {
		x.Label, t = labelOf(t.name), t.args[0]
		if t.kind != compound || len(t.args) == 0 {
			t = apply("f", t) // pos(a) can only mean pos(f(a))
		}
	}
	switch {
	case t.is(":-", 2):
		return fmt.Errorf("%s: a rule is no example; move it to the file of facts", at)
	case t.kind != compound || len(t.args) == 0 || t.is(",", 2):
		return fmt.Errorf("%s: %.40s is no example; write pos(f(a, b)) or neg(f(a, b))", at, t)
	case t.hyphenated() != "":
		return hyphenError(t, at)
	case !t.isGround():
		return fmt.Errorf("%s: %.60s has a variable; quote a name that starts with a capital, as in 'Alice'", at, t)
	}
	x.Relation, x.Names = t.name, x.Names[:0]
	for _, arg := range t.args {
		x.Names = append(x.Names, arg.elementName())
	}
	return nil
}
