// Package prolog reads Prolog facts and rules as a structure, reads the
// examples of Popper and Aleph, and writes a structure as facts.
//
// Each fact is a tuple and each argument an element, named by its text. So are
// the arguments of a term and the items of a list, which item_of joins to it.
// A number has the attribute value. Rules are applied to these elements. A
// relation that cannot be computed is left out, and named in the notes.
package prolog

import (
	"context"
	"fmt"
	"io"
	"path/filepath"
	"strconv"

	"folearn/internal/files"
	"folearn/structure"
)

// The names that the reader adds to those of the file.
const (
	ItemOf = "item_of"
	Value  = "value"
)

// batchSize is how many arguments are looked up together.
const batchSize = 256

// Options says how to read a file.
type Options struct {
	// Skip names relations whose rules need not be applied, unless others use them.
	Skip []string
	// Target names the relation to be learned. Those that rules build on it
	// are left out, since they would give it away.
	Target string
	// Leave names files that no directive may load.
	Leave []string
	// Encoding names the encoding of the files that directives load, if it is not Unicode.
	Encoding string
	// Opened, if set, is told each further file that a directive loads.
	Opened func(path string)
	// Uses, if set, tells which relations a model needs. They may be larger.
	Uses func(name string) bool
	// Example, if set, is given the examples of an Aleph task in one file.
	Example func(x Example, path string) error
}

type reader struct {
	Options
	ctx    context.Context
	base   *structure.Structure // what b extends
	b      *structure.Builder
	ops    *operators
	folder string          // directives load files within it only
	loaded map[string]bool // by resolved path

	predicates      map[signature]*predicate
	order           []*predicate
	numbers, opened elementSet  // opened are the lists and terms whose parts have been added
	expanded        int         // the facts that intervals have given
	conditions      []condition // of the open :- if directives
	label           string      // of the examples that the file is listing, or ""

	// Plain facts wait here to be added in a batch.
	waiting   []*predicate
	arguments plainArguments
	elements  []structure.Element
}

// place is where a clause starts.
type place struct {
	path string
	line int
}

func (p place) String() string { return files.Name(p.path) + ":" + strconv.Itoa(p.line) }

// Read returns the facts in text, and those that its rules derive. Messages
// and directives that load other files go by path.
func Read(ctx context.Context, text io.Reader, path string, o Options) (*structure.Structure, error) {
	r := extender(new(structure.Structure))
	r.Options, r.ctx, r.ops = o, ctx, newOperators()
	r.folder, r.loaded = resolve(filepath.Dir(path)), map[string]bool{resolve(path): true}
	if err := r.readText(text, path); err != nil {
		return nil, err
	}
	p, err := r.applyRules()
	if err != nil {
		return nil, err
	}
	s, err := p.build(r)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", files.Name(path), err)
	}
	return p.apply(ctx, s)
}

func (r *reader) readText(text io.Reader, path string) error {
	s, outer := &source{path: path, reader: text, ops: r.ops}, len(r.conditions)
	if err := s.skipScriptLine(); err != nil {
		return err
	}
	for {
		if err := r.ctx.Err(); err != nil {
			return err
		}
		if more, err := s.more(); err != nil {
			return err
		} else if !more {
			break
		}
		if len(r.conditions) == 0 && r.label == "" && r.readPlainFacts(s) {
			continue
		}
		clause, line, err := s.clause()
		if clause != nil && clause.is("end_of_file", 0) {
			break
		}
		if err == nil && clause != nil {
			err = r.addClause(clause, place{path, line})
		}
		if err != nil {
			return err
		}
	}
	if len(r.conditions) > outer {
		return fmt.Errorf("%s: this :- if has no :- endif", r.conditions[outer].at)
	}
	return nil
}

// readPlainFacts reads all plain facts ahead, and reports whether there were any.
func (r *reader) readPlainFacts(s *source) bool {
	start := s.pos
	var last *predicate
	for {
		name, i := scanFunctor(s.text, s.pos)
		if i < 0 {
			break
		}
		before := len(r.arguments.names)
		i = scanFullStop(s.text, r.arguments.scan(s.text, i))
		arity := len(r.arguments.names) - before
		if i < 0 || arity > structure.MaxArity {
			r.arguments.truncate(before)
			break
		}
		if last == nil || last.arity != arity || last.name != string(name) {
			last = r.predicate(string(name), arity)
		}
		r.waiting = append(r.waiting, last)
		s.pos = i
		if len(r.arguments.names) >= batchSize {
			r.addWaiting()
		}
	}
	r.addWaiting()
	return s.pos > start
}

func (r *reader) addWaiting() {
	r.elements = r.b.AppendElements(r.elements[:0], r.arguments.names)
	for i, kind := range r.arguments.kinds {
		if kind != compound {
			r.markPlain(r.elements[i], r.arguments.names[i], kind)
		}
	}
	elements := r.elements
	for _, p := range r.waiting {
		r.relation(p).Add(elements[:p.arity]...)
		elements = elements[p.arity:]
	}
	r.waiting = r.waiting[:0]
	r.arguments.truncate(0)
	r.arguments.terms = r.arguments.terms[:0]
}

// markPlain does for a scanned argument what element does for a parsed one.
func (r *reader) markPlain(e structure.Element, name []byte, kind termKind) {
	if kind == number {
		r.numbers.add(e)
	} else if kind != compound && !r.opened.has(e) {
		r.opened.add(e)
		for partName := range plainParts(name) {
			part := r.b.ElementBytes(partName)
			r.markPlain(part, partName, plainKind(partName[0], partName))
			if kind == list {
				r.relation(r.predicate(ItemOf, 2)).Add(part, e)
			}
		}
	}
}

// elementSet has a bit per element.
type elementSet []uint64

func (s *elementSet) add(e structure.Element) {
	for int(e/64) >= len(*s) {
		*s = append(*s, 0)
	}
	(*s)[e/64] |= 1 << (e % 64)
}

func (s *elementSet) has(e structure.Element) bool {
	return int(e/64) < len(*s) && (*s)[e/64]&(1<<(e%64)) != 0
}

func (r *reader) addClause(clause *term, at place) error {
	head, body := clause, (*term)(nil)
	switch {
	case clause.is(":-", 1) && isConditional(clause.args[0]):
		return r.branch(clause.args[0], at)
	case clause.is("#", 1), r.taken() == no:
		return nil
	case clause.is(":-", 1), clause.is("?-", 1):
		return r.directive(clause.args[0], at)
	case r.label != "":
		return r.addExample(clause, at)
	case clause.kind == list:
		return r.load(clause, at)
	case clause.is(":-", 2), clause.is("-->", 2), clause.is("=>", 2):
		head, body = clause.args[0], clause.args[1]
	}
	for head.is(":", 2) { // a module
		head = head.args[1]
	}
	switch {
	case head.kind != compound:
		//nolint:staticcheck // the full stop is Prolog's
		return fmt.Errorf("%s: %.40s is no fact or rule; a fact looks like edge(a, b).", at, head)
	case len(head.args) > structure.MaxArity:
		return fmt.Errorf("%s: %s has %d arguments; the limit is %d", at, head.name, len(head.args), structure.MaxArity)
	case head.hyphenated() != "":
		return hyphenError(head, at)
	case r.taken() == unknown:
		r.predicate(head.name, len(head.args)).leaveOut(at, "it stands under an :- if that cannot be decided")
	case clause.is("-->", 2):
		r.predicate(head.name, len(head.args)+2).leaveOut(at, "it is a grammar rule")
	case clause.is("=>", 2):
		head = head.operands(",", nil)[0]
		r.predicate(head.name, len(head.args)).leaveOut(at, "it uses =>")
	case head.is(",", 2) && body == nil:
		return fmt.Errorf("%s: a comma follows a fact; end each fact with a full stop", at)
	case head.is(",", 2), head.is(";", 2), head.is("{}", 1), head.is("::", 2):
		r.leaveOutChoices(head, at)
	case body == nil && head.isGround():
		return r.addFact(head, 0, at)
	default:
		p := r.predicate(head.name, len(head.args))
		p.defined, p.clauses = true, append(p.clauses, rule{head, body, at})
	}
	return nil
}

func (r *reader) addExample(t *term, at place) error {
	var x Example
	if err := x.set(t, at); err != nil || r.Example == nil {
		return err
	}
	x.Label = r.label
	return r.Example(x, at.path)
}

// leaveOutChoices leaves out the relations of a head that is a choice, a
// disjunction or has a probability.
func (r *reader) leaveOutChoices(head *term, at place) {
	switch {
	case head.is(",", 2), head.is(";", 2), head.is("{}", 1), head.is("::", 2):
		for _, part := range head.args {
			r.leaveOutChoices(part, at)
		}
	case head.is(":", 2):
		r.leaveOutChoices(head.args[0], at)
	case head.kind == compound:
		r.predicate(head.name, len(head.args)).leaveOut(at, "its facts are uncertain or a choice")
	}
}

// maxInterval limits the facts that the intervals of a file stand for.
const maxInterval = 10_000_000

// addFact adds a ground fact. In an answer-set program an argument, from the
// given one on, may be an interval 1..9 or a pool a;b.
func (r *reader) addFact(fact *term, from int, at place) error {
	for i := from; i < len(fact.args) && files.Ext(at.path) == ".lp"; i++ {
		if fact.args[i].is("..", 2) || fact.args[i].is(";", 2) {
			return r.expandFact(fact, i, at)
		}
	}
	r.elements = r.elements[:0]
	for _, arg := range fact.args {
		r.elements = append(r.elements, r.element(arg))
	}
	r.relation(r.predicate(fact.name, len(fact.args))).Add(r.elements...)
	return nil
}

func (r *reader) expandFact(fact *term, i int, at place) error {
	p, original := r.predicate(fact.name, len(fact.args)), fact.args[i]
	defer func() { fact.args[i] = original }()
	if original.name == ";" {
		if len(fact.args) > 1 {
			// In e(1,2;2,3) the first tuple ends at the ; but in e((1;2),3) it does not.
			p.leaveOut(at, "it pools tuples with ;")
			r.predicate(fact.name, i+1).leaveOut(at, "it pools tuples with ;")
			return nil
		}
		for _, fact.args[i] = range original.operands(";", nil) {
			if err := r.addFact(fact, i, at); err != nil {
				return err
			}
		}
		return nil
	}
	low, errLow := strconv.ParseInt(original.args[0].name, 10, 32)
	high, errHigh := strconv.ParseInt(original.args[1].name, 10, 32)
	if errLow != nil || errHigh != nil {
		p.leaveOut(at, "the bounds of an interval are not plain integers")
		return nil
	}
	for n := low; n <= high; n++ {
		r.expanded++
		if high-low > maxInterval || r.expanded > maxInterval {
			return fmt.Errorf("%s: the intervals up to that of %s give more than %d facts", at, p, maxInterval)
		}
		fact.args[i] = &term{kind: number, name: strconv.FormatInt(n, 10)}
		if err := r.addFact(fact, i+1, at); err != nil {
			return err
		}
	}
	return nil
}

// element returns the element that a ground term stands for.
func (r *reader) element(t *term) structure.Element {
	e := r.b.Element(t.elementName())
	switch {
	case int(e) < r.base.Size():
	case t.kind == number:
		r.numbers.add(e)
	case len(t.args) > 0 && !r.opened.has(e):
		r.opened.add(e)
		for _, arg := range t.args {
			if part := r.element(arg); t.kind == list {
				r.relation(r.predicate(ItemOf, 2)).Add(part, e)
			}
		}
	}
	return e
}
