package export

import (
	"slices"
	"strconv"
	"strings"

	"folearn/internal/lists"
	"folearn/internal/logic/abort"
	"folearn/internal/logic/fixpoint"
	"folearn/logic"
)

// recursive is a closure or a [fixpoint.Predicate], with a name that nothing else has.
type recursive struct {
	name       string
	vars       []logic.Var
	rules      []recursiveRule
	isPart     bool
	definition logic.Definition
}

// recursiveRule is a [fixpoint.Rule] whose conditions are written out, and whose calls are atoms.
type recursiveRule struct {
	vars      []logic.Var
	condition logic.Formula
	calls     []logic.Atom
	quorums   []quorum
}

type quorum struct {
	fixpoint.Quorum
	call logic.Atom
}

func (s *source) recursiveNamed(name string) *recursive {
	if i := slices.IndexFunc(s.recursives, func(r *recursive) bool { return r.name == name }); i >= 0 {
		return s.recursives[i]
	}
	return nil
}

// recursive returns definition i if it is recursive or a closure, and else nil.
func (s *source) recursive(i int) *recursive {
	if known, ok := s.defined[i]; ok {
		return known
	}
	predicates := abort.Must(fixpoint.Of(s.scope, i))
	if d := s.Definitions[i]; len(predicates) == 0 && d.Body == nil {
		predicates = []*fixpoint.Predicate{closure(i, d)}
	}
	s.defined[i] = nil
	s.checkBase(predicates)
	written := map[*fixpoint.Predicate]*recursive{}
	for k, p := range predicates {
		d := s.Definitions[p.Definition]
		stem := strings.ToLower(escaped(d.Name[:min(len(d.Name), 12)], "_", '_'))
		name := "folearn_" + stem + "_" + strconv.Itoa(p.Definition+1)
		if p.IsPart {
			name += "_part" + strconv.Itoa(k)
		}
		written[p] = &recursive{name: name, vars: p.Vars, isPart: p.IsPart, definition: d}
		if !p.IsPart {
			s.defined[p.Definition] = written[p]
		}
	}
	for _, p := range predicates {
		written[p].rules = lists.Map(p.Rules, func(r fixpoint.Rule) recursiveRule {
			return s.recursiveRule(p, r, written)
		})
	}
	cycle := lists.Map(predicates, func(p *fixpoint.Predicate) *recursive { return written[p] })
	s.recursives = append(s.recursives, cycle...)
	return s.defined[i]
}

// checkBase refuses what looks like a recursion without a start, where it may as well build on a stored relation.
func (s *source) checkBase(cycle []*fixpoint.Predicate) {
	hasBase := slices.ContainsFunc(cycle, func(p *fixpoint.Predicate) bool {
		return slices.ContainsFunc(p.Rules, func(r fixpoint.Rule) bool { return len(r.Calls) == 0 })
	})
	knowsRelations := s.Vocabulary != nil || s.Schema != nil
	if len(cycle) > 0 && !hasBase && !knowsRelations {
		abort.Errorf("%s: its name may mean a stored relation there, so give the structure too",
			s.Definitions[cycle[0].Definition])
	}
}

func closure(i int, d logic.Definition) *fixpoint.Predicate {
	p := &fixpoint.Predicate{Definition: i, Vars: []logic.Var{"u", "v"}}
	link := func(from logic.Var) []logic.Formula {
		return []logic.Formula{logic.Atom{Relation: d.Closure, Args: logic.Terms(from, "v")}}
	}
	path := []fixpoint.Call{{Predicate: p, Args: logic.Terms("u", "w")}}
	p.Rules = []fixpoint.Rule{{Conditions: link("u")}, {Vars: []logic.Var{"w"}, Conditions: link("w"), Calls: path}}
	return p
}

func (s *source) recursiveRule(p *fixpoint.Predicate, r fixpoint.Rule,
	names map[*fixpoint.Predicate]*recursive) recursiveRule {
	taken := slices.Concat(p.Vars, r.Vars)
	for _, q := range r.Quorums {
		taken = append(taken, q.Vars...)
	}
	condition := func(f logic.Formula) logic.Formula { return s.simplified(s.inline(f, p.Definition), taken) }
	atom := func(c fixpoint.Call) logic.Atom {
		a := logic.Atom{Relation: names[c.Predicate].name, Args: c.Args}
		if !c.Predicate.IsPart { // a part may have number variables
			a.Args = s.elements(a, a.Args...)
		}
		return a
	}
	return recursiveRule{
		vars: r.Vars, condition: condition(logic.Conjoin(r.Conditions...)), calls: lists.Map(r.Calls, atom),
		quorums: lists.Map(r.Quorums, func(q fixpoint.Quorum) quorum {
			q.Guard = condition(q.Guard)
			return quorum{q, atom(q.Call)}
		}),
	}
}

// body returns the rule's calls and condition as one formula.
func (r recursiveRule) body() logic.Formula {
	return logic.Conjoin(append(lists.Map(r.calls, func(a logic.Atom) logic.Formula { return a }), r.condition)...)
}

// mentioned returns the relations and attributes of all formulas that the export writes.
func (s *source) mentioned() map[signature]bool {
	all := logic.And(slices.Clone(s.formulas))
	for _, r := range s.recursives {
		for _, rule := range r.rules {
			all = append(all, rule.condition)
			for _, q := range rule.quorums {
				all = append(all, q.Guard)
			}
		}
	}
	names := map[signature]bool{}
	for atom := range logic.All[logic.Atom](all) {
		names[signature{atom.Relation, len(atom.Args), false}] = true
	}
	for attr := range logic.All[logic.Attr](all) {
		names[signature{attr.Name, len(attr.Args), true}] = true
	}
	return names
}
