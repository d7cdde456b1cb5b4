package prolog

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"folearn/structure"
)

// section names the part of a structure that holds its program.
const section = "prolog"

// How many tuples a rule may be tried on. The greater limit is for a relation
// that a model uses, or that a learner may have seen already.
const (
	fewGuesses  = 100_000
	manyGuesses = 5_000_000
)

// program is what a structure keeps of its Prolog file, to take in new elements.
type program struct {
	Rules []*storedRules `json:"rules,omitempty"`
	// A structure that had item_of or value, and lacks it, hides it.
	HasItems  bool `json:"has_items,omitempty"`
	HasValues bool `json:"has_values,omitempty"`
}

// storedRules are the clauses of a predicate that the prover runs.
type storedRules struct {
	Name     string   `json:"name"`
	Arity    int      `json:"arity"`
	Place    string   `json:"place"`
	Clauses  []string `json:"clauses"`
	HasFacts bool     `json:"has_facts,omitempty"` // beside the clauses, in its relation
	IsOpen   bool     `json:"open,omitempty"`      // its relation may grow with the universe
	IsUsed   bool     `json:"used,omitempty"`      // by a model
}

func (r *storedRules) signature() signature { return signature{r.Name, r.Arity} }

func programOf(s *structure.Structure) (*program, error) {
	data := s.Section(section)
	if data == nil {
		return nil, nil
	}
	p := new(program)
	if json.Unmarshal(data, p) != nil || slices.Contains(p.Rules, nil) {
		return nil, errors.New("the stored Prolog rules are malformed")
	}
	return p, nil
}

func (p *program) store(b *structure.Builder) {
	data, _ := json.Marshal(p) // strings and numbers always encode
	b.SetSection(section, data)
}

// IsSource reports whether s was read from Prolog, or has its values from SetValues.
func IsSource(s *structure.Structure) bool { return s.Section(section) != nil }

// SetValues gives each element that is named by a number its value, as reading
// Prolog does. Extend will do the same for the elements that it adds.
func SetValues(b *structure.Builder) error {
	var numbers elementSet
	for e := range structure.Element(b.Size()) {
		if isNumeral([]byte(b.Name(e))) {
			numbers.add(e)
		}
	}
	p := program{HasValues: len(numbers) > 0}
	p.store(b)
	if !p.HasValues {
		return nil
	}
	return b.Attribute(Value, structure.Number).SetToNames(numbers.has)
}

// NameOf returns the name of the element that text stands for, if it is a
// number, a list or a compound term, and has no variables.
func NameOf(text string) (name string, ok bool) {
	t := parseText(text)
	if t == nil || !t.isGround() {
		return "", false
	}
	if t.kind == compound && !strings.Contains(text, "(") { // such as a-b, which is as likely a plain name
		return "", false
	}
	return t.elementName(), true
}

// HasOpenRules reports whether s was read from Prolog with rules that apply to
// any element at hand, such as head([H|_], H), and so to those that Extend adds.
func HasOpenRules(s *structure.Structure) bool {
	p, _ := programOf(s) // Extend reports a malformed one
	return p != nil && slices.ContainsFunc(p.Rules, func(r *storedRules) bool { return r.IsOpen })
}

// Extend returns s with an element for each of the names. If s was read from
// Prolog, they are as if its facts had named them: a number has its value, the
// parts of a term are elements too, and the rules are applied to all of these.
// Otherwise the new elements are isolated.
func Extend(ctx context.Context, s *structure.Structure, names []string) (*structure.Structure, error) {
	p, err := programOf(s)
	if err != nil {
		return nil, err
	}
	r := extender(s)
	if p == nil {
		for _, name := range names {
			r.b.Element(name)
		}
		return r.b.Build()
	}
	for _, name := range names {
		if _, known := r.b.Lookup(name); !known {
			r.element(parseName(name))
		}
	}
	if s, err = p.build(r); err != nil {
		return nil, err
	}
	return p.apply(ctx, s)
}

// extender returns a reader that adds terms to s.
func extender(s *structure.Structure) *reader {
	return &reader{base: s, b: s.Extend(), predicates: map[signature]*predicate{}}
}

// build returns the structure that r has collected, with the program in it.
func (p *program) build(r *reader) (*structure.Structure, error) {
	hidesItems := p.HasItems && r.base.Relation(ItemOf, 2) == nil
	hidesValues := p.HasValues && r.base.Attribute(Value) == nil
	if hidesItems {
		r.b.RemoveRelation(ItemOf, 2)
	}
	if len(r.numbers) > 0 && !hidesValues {
		if err := r.b.Attribute(Value, structure.Number).SetToNames(r.numbers.has); err != nil {
			return nil, err
		}
		p.HasValues = true
	}
	p.HasItems = p.HasItems || r.predicate(ItemOf, 2).facts != nil
	p.store(r.b)
	return r.b.Build()
}

// application applies a program to the elements of a structure.
type application struct {
	*program
	*prover
	procedures map[signature]*procedure
	outcomes   []*outcome
	notes      []string
}

// outcome is what the prover has found of one relation.
type outcome struct {
	*storedRules
	proc    *procedure
	tuples  []*cell // one after another
	count   int
	isStep  bool  // it gives a new element for a single one at hand
	problem error // why it is left out, if it is
}

// apply returns s with the facts that the open rules give on its elements.
func (p *program) apply(ctx context.Context, s *structure.Structure) (*structure.Structure, error) {
	a := &application{program: p, prover: &prover{cells: newCells(s), ctx: ctx}, procedures: map[signature]*procedure{}}
	for _, rules := range p.Rules {
		if rules.IsOpen && s.Relation(rules.Name, rules.Arity) != nil {
			a.outcomes = append(a.outcomes, &outcome{storedRules: rules})
		}
	}
	if len(a.outcomes) == 0 {
		return s, nil
	}
	if err := a.compile(); err != nil {
		return nil, err
	}
	var fresh []*cell
	for _, o := range a.outcomes {
		a.derive(o)
		if !o.IsOpen {
			for _, c := range o.tuples {
				fresh = a.admit(c, fresh)
			}
		}
	}
	if a.candidates != nil {
		a.candidates.add(fresh)
		if err := a.deriveOnNewElements(); err != nil {
			return nil, err
		}
	}
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	return a.write()
}

// compile makes the procedures of the stored rules, and of all that they call.
func (a *application) compile() error {
	clauses := map[signature][]*term{}
	for _, rules := range a.Rules {
		proc := &procedure{signature: rules.signature()}
		if rules.HasFacts {
			proc.facts = a.s.Relation(rules.Name, rules.Arity)
			proc.isHidden = proc.facts == nil
		}
		a.procedures[proc.signature] = proc
		for _, text := range rules.Clauses {
			t := parseText(text)
			if t == nil {
				return fmt.Errorf("%s: a stored rule is malformed: %.60s", rules.Place, text)
			}
			clauses[proc.signature] = append(clauses[proc.signature], t)
		}
	}
	for _, rules := range a.Rules {
		a.define(a.procedures[rules.signature()], clauses[rules.signature()])
	}
	for _, proc := range a.procedures {
		proc.chooseRecursion()
	}
	for _, o := range a.outcomes {
		o.proc = a.procedures[o.signature()]
	}
	return nil
}

func (a *application) define(proc *procedure, clauses []*term) {
	c := compiler{cells: &a.cells, procedure: a.procedure}
	for _, t := range clauses {
		proc.clauses = append(proc.clauses, c.clause(t))
	}
}

// procedure returns what a goal calls, or nil if that is built in.
func (a *application) procedure(s signature) *procedure {
	proc := a.procedures[s]
	if _, isBuiltIn := builtIn(s); proc == nil && !isBuiltIn {
		proc = &procedure{signature: s}
		a.procedures[s] = proc
		a.define(proc, library()[s])
	}
	return proc
}

// derive finds the tuples of a relation, and whether they depend on the universe.
func (a *application) derive(o *outcome) {
	q := query{maxGuesses: fewGuesses}
	if o.IsUsed || !o.HasFacts && a.s.Relation(o.Name, o.Arity).Len() > 0 {
		q.maxGuesses = manyGuesses
	}
	a.steps, a.nextCheck = 0, 0
	o.tuples, o.count = nil, 0
	o.problem = a.ask(o.proc, q, func(tuple []*cell) {
		isNew := slices.ContainsFunc(tuple, func(c *cell) bool { return a.locate(c) == outside })
		o.isStep = o.isStep || isNew && a.guesses <= 1
		if isNew && a.guesses > 1 {
			return
		}
		if isNew { // its name will have to be written
			for _, c := range tuple {
				a.spend(int(c.size))
			}
		}
		o.tuples, o.count = append(o.tuples, tuple...), o.count+1
	})
	o.IsOpen = a.hasGuessed
	if o.problem != nil {
		o.tuples, o.count, o.IsOpen = nil, 0, false
	} else if !o.IsOpen && o.Arity > 0 {
		*o.proc = procedure{signature: o.proc.signature, derived: &derivedTuples{cells: o.tuples}}
	}
}

// deriveOnNewElements adds what the rules lead to from the new elements, where that comes to an end, such as the
// tails of a list. It then applies the open rules to all elements at hand.
func (a *application) deriveOnNewElements() error {
	var procs []*procedure
	for _, o := range a.outcomes {
		if o.IsOpen {
			procs = append(procs, o.proc)
		}
	}
	for slices.ContainsFunc(a.outcomes, func(o *outcome) bool { return o.IsOpen && o.isStep }) {
		a.steps, a.nextCheck = 0, 0
		endless, err := a.follow(procs)
		if err != nil {
			return err
		}
		if endless == nil {
			break
		}
		procs = slices.DeleteFunc(procs, func(proc *procedure) bool { return proc == endless })
		o := a.outcomes[slices.IndexFunc(a.outcomes, func(o *outcome) bool { return o.proc == endless })]
		o.isStep = false
		a.notef("%s: %s is applied only to the elements at hand: following it would make too many new ones",
			o.Place, o.signature())
	}
	for _, o := range a.outcomes {
		if o.IsOpen && len(a.candidates.all) > a.s.Size() {
			a.derive(o)
		}
	}
	return nil
}

func (a *application) notef(format string, args ...any) {
	if note := fmt.Sprintf(format, args...); !slices.Contains(a.s.Notes(), note) {
		a.notes = append(a.notes, note)
	}
}

// write returns the structure with the outcomes.
func (a *application) write() (*structure.Structure, error) {
	r := extender(a.s)
	var lost []string
	for _, o := range a.outcomes {
		if o.problem != nil && o.IsUsed {
			return nil, fmt.Errorf("%s: the model needs %s, but %w", o.Place, o.signature(), o.problem)
		}
		if o.problem != nil {
			lost = append(lost, o.signature().String())
			a.notef("%s: %s is left out: %v", o.Place, o.signature(), o.problem)
			continue
		}
		relation, tuple := r.b.Relation(o.Name, o.Arity), make([]structure.Element, o.Arity)
		for i := range o.count {
			cells := o.tuples[i*o.Arity : (i+1)*o.Arity]
			if slices.ContainsFunc(cells, func(c *cell) bool { return c.status == outside }) {
				continue
			}
			for position, c := range cells {
				if c.status == admitted {
					c.element, c.status = r.element(c.term()), inStructure
				}
				tuple[position] = c.element
			}
			relation.Add(tuple...)
		}
	}
	for _, note := range a.notes {
		r.b.Note(note)
	}
	s, err := a.build(r)
	if err != nil || len(lost) == 0 {
		return s, err
	}
	return s.Without(lost...)
}
