package eval

import (
	"context"
	"slices"

	"folearn/internal/lists"
	"folearn/internal/logic/abort"
	"folearn/logic"
	"folearn/structure"
)

// Derivation shows that a recursive relation holds of a tuple. Its definition
// holds there even if the relations of its cycle hold of nothing but the premises.
// No derivation is among its own premises, however indirectly.
type Derivation struct {
	Definition int // its number among those of [WithDefinitions]
	Tuple      []structure.Element
	Premises   []*Derivation
}

// Derive returns a short derivation of an atom whose arguments are all named. It
// returns nil if the atom is false, or its relation is not recursive.
func Derive(
	ctx context.Context, s *structure.Structure, atom logic.Atom, options ...Option,
) (d *Derivation, err error) {
	defer abort.Catch(&err)
	r, _ := newResolver(s, nil, options)
	c := r.formula(atom)
	if !c.is(condCall) {
		return nil, nil
	}
	asked := r.request(c.call, nil)
	err = newQuery(r.planner, nil, nil, c).with(ctx, func(m *machine) {
		t := newTables()
		t.trace = &trace{paused: map[state]*premises{}, concluded: map[fact]int{}}
		if g := t.solve(m, asked); len(g.answers) > 0 {
			d = t.derivations(m)[t.trace.concluded[fact{g, 0}]][0]
		}
	})
	return d, err
}

type fact struct {
	goal   *subgoal
	answer packed
}

// premises is a list of facts, which shares its tail with other lists.
type premises struct {
	fact
	earlier *premises
}

// trace notes the answers that each answer was made from. A nil trace notes nothing.
type trace struct {
	current     *premises // of the running rule
	paused      map[state]*premises
	concluded   map[fact]int // its place in conclusions
	conclusions []premises   // each fact with its premises, in the order in which they were found
}

func (t *trace) currentPremises() *premises {
	if t == nil {
		return nil
	}
	return t.current
}

func (t *trace) restart(from *premises) {
	if t != nil {
		t.current = from
	}
}

func (t *trace) pause(s state) {
	if t != nil {
		t.paused[s] = t.current
	}
}

func (t *trace) resume(w waiter, callee *subgoal, answer packed) {
	if t == nil {
		return
	}
	t.current = &premises{fact{callee, answer}, t.paused[w.state]}
	if w.lacking != nil {
		t.paused[w.state] = t.current // a quorum gathers its premises
	}
}

func (t *trace) conclude(g *subgoal, answer packed) {
	if t != nil {
		t.concluded[fact{g, answer}] = len(t.conclusions)
		t.conclusions = append(t.conclusions, premises{fact{g, answer}, t.current})
	}
}

// derivations returns for each conclusion its derivation or, if it is about a
// part of a definition, those of its premises. A tuple that was derived for
// several goals keeps its first derivation.
func (t *tables) derivations(m *machine) (all [][]*Derivation) {
	type key struct {
		relation *recursive
		tuple    packed
	}
	first := map[key]*Derivation{}
	for _, c := range t.trace.conclusions {
		var used []*Derivation
		for p := c.earlier; p != nil; p = p.earlier {
			used = append(used, all[t.trace.concluded[p.fact]]...)
		}
		slices.Reverse(used)
		if relation := c.goal.mode.relation; !relation.IsPart {
			t.unpack(m, c.goal.given, c.goal.mode.given)
			t.unpack(m, c.answer, c.goal.mode.sought)
			k := key{relation, t.pack(m, relation.params)}
			if first[k] == nil {
				tuple := lists.Map(relation.params, func(v slot) structure.Element { return m.env[v] })
				first[k] = &Derivation{relation.Definition, tuple, used}
			}
			used = []*Derivation{first[k]}
		}
		all = append(all, used)
	}
	return all
}
