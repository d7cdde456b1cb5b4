package subpower

// Primitive positive definitions. An atom may be used if it holds of all the
// generators. Where atoms on the free variables do not suffice, the indicator
// problem of m generators supplies a hidden variable for each of the |A|^m
// possible columns. Each wrong tuple is then shut out by a minimal set of atoms.

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"folearn/internal/lists"
	"folearn/internal/sat"
	"folearn/logic"
)

// errNoDefinition says that no definition of usable size was found.
var errNoDefinition = errors.New("no primitive positive formula of usable size was found")

// Bounds on the search for a definition.
const (
	maxCandidates = 40_000
	maxAtoms      = 150
)

type atom struct {
	relation *Relation
	scope    []int // the free variables come first, then the hidden ones
}

// Define returns a primitive positive formula over the language, in the given
// variables, for the least such relation that contains r. It also returns that
// relation. The edge operation of r must preserve the language.
func (l *Language) Define(
	ctx context.Context, r *Representation, vars []logic.Var,
) (logic.Formula, *Representation, error) {
	generators := r.Generators()
	if len(generators) == 0 {
		return logic.Truth(false), r, nil
	}
	d := definition{ctx: ctx, size: l.Size, target: r, generators: generators}
	d.relations = append([]Relation{l.equality()}, l.Relations...)
	atoms, err := d.direct()
	if err != nil {
		return nil, nil, err
	}
	if atoms, err = d.complete(atoms); err != nil {
		return nil, nil, err
	}
	defined, err := d.relation(atoms)
	if err != nil {
		return nil, nil, err
	}
	for i := len(atoms) - 1; i >= 0; i-- {
		fewer := slices.Delete(slices.Clone(atoms), i, i+1)
		wider, err := d.relation(fewer)
		if err != nil {
			return nil, nil, err
		}
		if wider.Within(defined) {
			atoms = fewer
		}
	}
	return formula(atoms, vars), defined, nil
}

type definition struct {
	ctx        context.Context
	size       int
	relations  []Relation
	target     *Representation
	generators []Tuple
}

// direct returns atoms on the free variables that hold of the target, and imply all others that do.
func (d *definition) direct() ([]atom, error) {
	r, err := Full(d.target.edge, d.target.Arity())
	if err != nil {
		return nil, err
	}
	var atoms []atom
	for i, relation := range d.relations {
		if _, ok := tableSize(r.Arity(), relation.Arity); !ok {
			continue
		}
		c := Constraint{make([]int, relation.Arity), relation.Tuples}
		for more := true; more; more = advance(c.Scope, r.Arity()) {
			if slices.ContainsFunc(d.generators, func(t Tuple) bool { return !c.allows(t) }) || r.satisfies(c) {
				continue
			}
			atoms = append(atoms, atom{&d.relations[i], slices.Clone(c.Scope)})
			if len(atoms) > maxAtoms {
				return nil, errNoDefinition
			}
			if err := r.Next(d.ctx, c); err != nil {
				return nil, err
			}
		}
	}
	return atoms, nil
}

// renumber numbers the hidden variables from arity on, and returns the count of all.
func renumber(atoms []atom, arity int) ([]Constraint, int) {
	number := map[int]int{}
	constraints := make([]Constraint, len(atoms))
	for i, a := range atoms {
		constraints[i] = Constraint{slices.Clone(a.scope), a.relation.Tuples}
		for j, v := range a.scope {
			if v < arity {
				continue
			}
			if _, ok := number[v]; !ok {
				number[v] = arity + len(number)
			}
			constraints[i].Scope[j] = number[v]
		}
	}
	return constraints, arity + len(number)
}

// relation returns the relation that the atoms define on the free variables.
func (d *definition) relation(atoms []atom) (*Representation, error) {
	constraints, variables := renumber(atoms, d.target.Arity())
	r, err := solve(d.ctx, d.target.edge, variables, constraints)
	if err == nil {
		r.truncate(d.target.Arity())
	}
	return r, err
}

// complete adds atoms with hidden variables until no tuple is left that a
// primitive positive formula could shut out.
func (d *definition) complete(atoms []atom) ([]atom, error) {
	var problem *indicator
	for len(atoms) <= maxAtoms {
		r, err := d.relation(atoms)
		if err != nil {
			return nil, err
		}
		var core []atom
		for _, t := range r.Generators() {
			if core != nil || d.target.Contains(t) {
				continue
			}
			if problem == nil {
				if problem, err = d.spanning(); err != nil {
					return nil, err
				}
			}
			if core, err = problem.refute(d.ctx, t); err != nil {
				return nil, err
			}
		}
		if core == nil {
			return atoms, nil
		}
		atoms = append(atoms, core...)
	}
	return nil, errNoDefinition
}

// An indicator problem has the polymorphisms of one arity as its solutions.
type indicator struct {
	csp
	atoms []atom
	on    []sat.Lit // switches each atom on
}

// spanning returns the indicator problem of a few generators that yield the rest.
func (d *definition) spanning() (*indicator, error) {
	var few []Tuple
	var problem *indicator
	for _, t := range d.generators {
		if problem != nil {
			if in, err := problem.Solve(d.ctx, slices.Concat(problem.fix(t), problem.on)...); err != nil {
				return nil, err
			} else if in {
				continue
			}
		}
		few = append(few, t)
		problem = d.indicator(few)
		if problem == nil {
			return nil, errNoDefinition
		}
	}
	return problem, nil
}

// indicator returns the indicator problem of some generators, or nil if it is too large.
func (d *definition) indicator(generators []Tuple) *indicator {
	arity, m := d.target.Arity(), len(generators)
	columns, _ := tableSize(d.size, m)
	candidates := columns
	for _, r := range d.relations[1:] {
		count, _ := tableSize(len(r.Tuples), m)
		candidates += count
	}
	if candidates > maxCandidates {
		return nil
	}
	p := &indicator{csp: newCSP(arity+columns, d.size)}
	// There is a variable for each possible column of m values. A free variable stands for its own column.
	variableOf := make([]int, columns)
	for code := range variableOf {
		variableOf[code] = arity + code
	}
	column := func(rows []Tuple, place int) (code int) {
		for _, row := range rows {
			code = code*d.size + int(row[place])
		}
		return code
	}
	for v := arity - 1; v >= 0; v-- {
		variableOf[column(generators, v)] = v
	}
	for i := 1; i < len(d.relations); i++ {
		r := &d.relations[i]
		chosen := make([]int, m)
		for more := len(r.Tuples) > 0; more; more = advance(chosen, len(r.Tuples)) {
			rows := lists.Map(chosen, func(row int) Tuple { return r.Tuples[row] })
			a := atom{r, make([]int, r.Arity)}
			for place := range a.scope {
				a.scope[place] = variableOf[column(rows, place)]
			}
			p.atoms = append(p.atoms, a)
		}
	}
	for v := range arity { // free variables with one column are equal
		if first := variableOf[column(generators, v)]; first != v {
			p.atoms = append(p.atoms, atom{&d.relations[0], []int{first, v}})
		}
	}
	hidden := func(a atom) int { _, all := renumber([]atom{a}, arity); return all }
	slices.SortStableFunc(p.atoms, func(a, b atom) int { return hidden(a) - hidden(b) })
	p.on = p.NewLits(len(p.atoms))
	for i, a := range p.atoms {
		p.require(a.scope, a.relation.Tuples, p.on[i].Not())
	}
	return p
}

func (p *indicator) fix(t Tuple) []sat.Lit {
	lits := make([]sat.Lit, len(t))
	for v, a := range t {
		lits[v] = p.is[v][a]
	}
	return lits
}

// refute returns a minimal set of atoms that shuts t out, or nil if none does.
func (p *indicator) refute(ctx context.Context, t Tuple) ([]atom, error) {
	fixed := p.fix(t)
	if in, err := p.Solve(ctx, slices.Concat(fixed, p.on)...); in || err != nil {
		return nil, err
	}
	core := slices.DeleteFunc(p.Core(), func(l sat.Lit) bool { return slices.Contains(fixed, l) })
	slices.Sort(core)
	core, err := p.Minimise(ctx, core, fixed...)
	return lists.Map(core, func(l sat.Lit) atom { return p.atoms[slices.Index(p.on, l)] }), err
}

func formula(atoms []atom, vars []logic.Var) logic.Formula {
	constraints, count := renumber(atoms, len(vars))
	all := slices.Clone(vars)
	for i := 1; len(all) < count; i++ {
		if z := logic.Var(fmt.Sprint("z", i)); !slices.Contains(all, z) {
			all = append(all, z)
		}
	}
	parts := make([]logic.Formula, len(atoms))
	for i, c := range constraints {
		args := lists.Map(c.Scope, func(v int) logic.Term { return all[v] })
		parts[i] = logic.Atom{Relation: atoms[i].relation.Name, Args: args}
		if atoms[i].relation.Name == "=" {
			parts[i] = logic.Compare{Op: logic.Eq, Left: args[0], Right: args[1]}
		}
	}
	if count == len(vars) {
		return logic.Conjoin(parts...)
	}
	return logic.Exists{Vars: all[len(vars):], Body: logic.Conjoin(parts...)}
}
