package feature

import (
	"maps"
	"math"
	"slices"
	"strconv"

	"folearn/erm/internal/ground"
	"folearn/erm/learn"
	"folearn/internal/lists"
	"folearn/logic"
	"folearn/structure"
)

// Formula writes a formula of the root table in the free variables x1, x2, and so on. It
// also returns the definitions of the closures that it uses.
func (f *Feature) Formula() (logic.Formula, []logic.Definition) {
	w := newWriter(f.Table)
	formula := logic.Renumber(logic.Simplify(w.formula(f)))
	return formula, *w.definitions
}

// writer keeps track of the variables in scope.
type writer struct {
	structure   *structure.Structure
	names       map[*ground.Column]logic.Term
	bound       []*ground.Step
	variables   int
	definitions *[]logic.Definition
}

func newWriter(root *ground.Table) *writer {
	p := root.World.Problem
	w := &writer{structure: p.Structure, names: map[*ground.Column]logic.Term{}, definitions: new([]logic.Definition)}
	for i, v := range learn.Variables(p.Sample.Arity) {
		w.names[root.Columns[i]] = v
	}
	return w
}

// scope returns the function that ends the scope of the variables that are bound from now on.
func (w *writer) scope() func() {
	steps, variables := len(w.bound), w.variables
	return func() { w.bound, w.variables = w.bound[:steps], variables }
}

// bind brings the free positions of a step into scope, and returns their variables and its atom.
func (w *writer) bind(step *ground.Step) ([]logic.Var, logic.Atom) {
	var vars []logic.Var
	atom := logic.Atom{Relation: w.relationOf(step)}
	for index, c := range step.Args {
		if c != nil {
			atom.Args = append(atom.Args, w.names[c])
			continue
		}
		w.variables++
		v := logic.Var("z" + strconv.Itoa(w.variables))
		vars, atom.Args = append(vars, v), append(atom.Args, v)
		if step.Outputs != nil {
			w.names[step.Outputs[index]] = v
		}
	}
	w.bound = append(w.bound, step)
	return vars, atom
}

func (w *writer) relationOf(step *ground.Step) string {
	name := step.Relation.Name()
	if !step.Closure {
		return name
	}
	d := logic.Definition{Name: name + "_plus", Vars: []logic.Var{"x", "y"}, Closure: name}
	for slices.ContainsFunc(w.structure.Relations(), func(r *structure.Relation) bool { return r.Name() == d.Name }) {
		d.Name += "_"
	}
	if !slices.ContainsFunc(*w.definitions, func(known logic.Definition) bool { return known.Name == d.Name }) {
		*w.definitions = append(*w.definitions, d)
	}
	return d.Name
}

func exists(vars []logic.Var, parts ...logic.Formula) logic.Formula {
	if len(vars) == 0 {
		return logic.Conjoin(parts...)
	}
	return logic.Exists{Vars: vars, Body: logic.Conjoin(parts...)}
}

// ready returns the terms that are not in scope yet, though their inputs are.
func (w *writer) ready(terms ground.Terms) ground.Terms {
	isOpen := func(step *ground.Step) bool { return !slices.Contains(w.bound, step) }
	return slices.DeleteFunc(slices.Clone(terms), func(step *ground.Step) bool {
		return !isOpen(step) || slices.ContainsFunc(step.Terms, isOpen)
	})
}

// formula gives each term one quantifier, around all the parts that use it. That is sound
// if together they have one truth value wherever the term has none.
func (w *writer) formula(f *Feature) logic.Formula {
	defer w.scope()()
	for _, step := range w.ready(f.Terms) {
		part, rest := f, []*Feature(nil)
		if f.Op.IsJunction() {
			var users []*Feature
			for _, arg := range f.Args {
				if slices.Contains(arg.Terms, step) {
					users = append(users, arg)
				} else {
					rest = append(rest, arg)
				}
			}
			if len(users) == 1 {
				continue
			}
			part = Join(f.Op, users...)
		}
		undefined := f.Table.All.AndNot(f.Table.Spread(step.Table, step.Matched))
		accepted := undefined.Common(part.Rows)
		if accepted > 0 && (accepted < undefined.Count() || part.Op == Not) {
			continue
		}
		if rest != nil {
			return junction(f.Op, w.formula(Join(f.Op, rest...)), w.around(step, part, accepted > 0))
		}
		return w.around(step, part, accepted > 0)
	}
	return w.plain(f)
}

// around writes f in the scope of a term. Where the term has no value, the result is otherwise.
func (w *writer) around(step *ground.Step, f *Feature, otherwise bool) logic.Formula {
	defer w.scope()()
	vars, atom := w.bind(step)
	if otherwise {
		return logic.Not{Body: exists(vars, atom, logic.Not{Body: w.formula(f)})}
	}
	return exists(vars, atom, w.formula(f))
}

func junction(op Op, parts ...logic.Formula) logic.Formula {
	if op == And {
		return logic.Conjoin(parts...)
	}
	return logic.Disjoin(parts...)
}

func (w *writer) plain(f *Feature) logic.Formula {
	switch f.Op {
	case Given:
		return f.Table.World.Problem.Literals[int(f.Number)].Formula()
	case Holds:
		if f.Step.IsTerm {
			return logic.Truth(true) // its quantifier has said so
		}
		vars, atom := w.bind(f.Step)
		return exists(vars, atom)
	case Missing:
		return logic.Missing{Term: w.term(f.Args[0])}
	case HasWord:
		return logic.HasWord{Text: w.term(f.Args[0]), Word: f.Word}
	case Compare:
		return w.comparison(f)
	case Not:
		return logic.Not{Body: w.formula(f.Args[0])}
	case And, Or:
		return junction(f.Op, lists.Map(f.Args, w.formula)...)
	case Iff:
		return logic.Iff{Left: w.formula(f.Args[0]), Right: w.formula(f.Args[1])}
	case Exists:
		vars, atom := w.bind(f.Edge.Step)
		return exists(vars, atom, w.formula(f.Args[0]))
	case Lookup:
		return w.across(f.Edge).formula(f.Args[0])
	}
	return logic.Truth(f.Is(true))
}

// across returns the writer for the far side of a lookup. A hub keeps the name that it has
// where it is reached. The table that is left may be joined again, with other variables.
func (w *writer) across(e *ground.Edge) *writer {
	far := *w
	far.names = maps.Clone(w.names)
	far.bound = slices.DeleteFunc(slices.Clone(w.bound), func(step *ground.Step) bool { return step.Table == e.From })
	if e.Hub != nil {
		far.names[e.To.Columns[0]] = w.names[e.Hub]
	}
	return &far
}

func (w *writer) comparison(f *Feature) logic.Formula {
	a := f.Args[0]
	c := logic.Compare{Op: f.Order, Left: w.term(a)}
	switch {
	case len(f.Args) == 2:
		c.Right = w.term(f.Args[1])
	case a.Unit == Element:
		c.Right = logic.Text(w.structure.Name(structure.Element(f.Number)))
	case a.Unit == Text:
		c.Right = logic.Text(a.Attribute.Format(int64(f.Number)))
	case a.Unit == Date:
		c.Right = logic.Text(structure.FormatDate(int64(math.Round(f.Number * microsPerDay))))
	default:
		c.Right = number(f.Number)
	}
	return c
}

func number(value float64) logic.Number {
	n, _ := logic.ParseNumber(strconv.FormatFloat(value, 'f', -1, 64)) // every finite float is within its limits
	return n
}

var (
	operations = map[Op]logic.ArithOp{Add: logic.Add, Sub: logic.Sub, Mul: logic.Mul, Div: logic.Div}
	aggregates = map[Op]logic.AggregateOp{Distinct: logic.Distinct, Mean: logic.Mean, Min: logic.Min, Max: logic.Max}
)

func (w *writer) term(f *Feature) logic.Term {
	defer w.scope()()
	switch f.Op {
	case Lookup:
		return w.across(f.Edge).term(f.Args[0])
	case Variable:
		return w.names[f.Column]
	case Attribute:
		return w.attribute(f)
	case Degree:
		vars, atom := w.bind(f.Step)
		return logic.Count{Vars: vars, Body: atom}
	case Now:
		_, now := f.Table.World.Problem.View.AsOf()
		return now
	case DatePart:
		return logic.DatePart{Part: logic.Part(f.Number), Date: w.term(f.Args[0])}
	case Scale:
		return logic.Arith{Op: logic.Mul, Left: number(f.Number), Right: w.term(f.Args[0])}
	case Mod:
		return logic.Arith{Op: logic.Mod, Left: w.term(f.Args[0]), Right: number(f.Number)}
	case Add, Sub, Mul, Div:
		return logic.Arith{Op: operations[f.Op], Left: w.term(f.Args[0]), Right: w.term(f.Args[1])}
	}
	return w.aggregate(f)
}

func (w *writer) attribute(f *Feature) logic.Term {
	attr := logic.Attr{Name: f.Attribute.Name()}
	if f.Column != nil {
		attr.Args = []logic.Term{w.names[f.Column]}
		return attr
	}
	for index, c := range f.Step.Args {
		if c == nil {
			c = f.Step.Outputs[index]
		}
		attr.Args = append(attr.Args, w.names[c])
	}
	return attr
}

func (w *writer) aggregate(f *Feature) logic.Term {
	vars, atom := w.bind(f.Edge.Step)
	parts := []logic.Formula{atom}
	if f.Op == Count {
		return logic.Count{Vars: vars, Body: logic.Conjoin(atom, w.formula(f.Args[0]))}
	}
	// A row counts only if its value exists, so the value's terms can be variables of the aggregate.
	for needed := f.Args[1].strictTerms(); len(w.ready(needed)) > 0; {
		more, atom := w.bind(w.ready(needed)[0])
		vars, parts = append(vars, more...), append(parts, atom)
	}
	body, value := logic.Conjoin(append(parts, w.formula(f.Args[0]))...), w.term(f.Args[1])
	if v, ok := value.(logic.Var); ok {
		others := slices.DeleteFunc(vars, func(other logic.Var) bool { return other == v })
		return logic.Count{Vars: []logic.Var{v}, Body: exists(others, body)}
	}
	if f.Op != Sum {
		return logic.Aggregate{Op: aggregates[f.Op], Vars: vars, Value: value, Body: body}
	}
	switch inner := value.(type) {
	case logic.Count:
		return logic.Count{Vars: append(vars, inner.Vars...), Body: logic.Conjoin(body, inner.Body)}
	case logic.Sum:
		return logic.Sum{Vars: append(vars, inner.Vars...), Weight: inner.Weight, Body: logic.Conjoin(body, inner.Body)}
	}
	return logic.Sum{Vars: vars, Weight: value, Body: body}
}

// strictTerms returns the terms without which a term has no value.
func (f *Feature) strictTerms() ground.Terms {
	if f.Op.IsAggregate() || f.Op == Lookup && f.Edge.Hub != nil {
		return f.Edge.Terms()
	}
	if len(f.Args) == 0 {
		return f.Terms
	}
	var terms ground.Terms
	for _, arg := range f.Args {
		terms = terms.Union(arg.strictTerms())
	}
	return terms
}
