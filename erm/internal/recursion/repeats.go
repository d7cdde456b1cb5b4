package recursion

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"folearn/erm/learn"
	"folearn/internal/erm/syntax"
	"folearn/internal/lists"
	"folearn/logic"
	"folearn/structure"
)

// nameRepeats returns h with a definition for each part that it has more than once, where that makes it no longer.
func nameRepeats(p *learn.Problem, h *learn.Hypothesis) *learn.Hypothesis {
	for p.View == nil { // a definition must not read what only some examples see
		key, d := mostRepeated(h.Formula)
		if key == "" {
			break
		}
		d.Name = freshName(p.Structure, h.Definitions, nameFor(d.Body))
		named := *h
		named.Definitions = append(slices.Clip(h.Definitions), d)
		named.Formula = replace(h.Formula, key, d.Name).(logic.Formula)
		named.Alternatives = lists.Map(h.Alternatives, func(f logic.Formula) logic.Formula {
			if logic.Equal(f, h.Formula) {
				return named.Formula
			}
			return f
		})
		h = &named
	}
	return h
}

// mostRepeated returns the part that saves the most atoms as a definition, and its text; or "".
func mostRepeated(f logic.Formula) (key string, best logic.Definition) {
	counts, most := map[string]int{}, -1
	for n := range logic.All[logic.Formula](f) {
		if d, _, ok := asDefinition(n); ok {
			text, size := d.String(), logic.Size(d.Body)
			counts[text]++
			// Two uses of two atoms save none, but a union reads better under a name.
			saved := counts[text]*size - counts[text] - size
			if saved > most && (saved > 0 || logic.Is[logic.Or](d.Body)) {
				key, best, most = text, d, saved
			}
		}
	}
	return key, best
}

func replace(n logic.Node, key, name string) logic.Node {
	if d, args, ok := asDefinition(n); ok && d.String() == key {
		return logic.Atom{Relation: name, Args: logic.Terms(args...)}
	}
	return logic.MapChildren(n, func(child logic.Node) logic.Node { return replace(child, key, name) })
}

// asDefinition returns a part with its variables renamed in a standard way, and those that are free in it. It accepts
// only connectives and quantifiers over plain atoms.
func asDefinition(n logic.Node) (d logic.Definition, args []logic.Var, ok bool) {
	f, ok := n.(logic.Formula)
	if !ok || logic.Size(f) < 2 {
		return d, nil, false
	}
	for part := range logic.All[logic.Node](f) {
		switch part.(type) {
		case logic.Var, logic.Atom, logic.Compare, logic.And, logic.Or, logic.Not, logic.Implies:
		case logic.Exists, logic.Forall:
		default:
			return d, nil, false
		}
	}
	f = logic.Rewrite(f, inOrder)
	args = logic.FreeVars(f)
	d.Vars = learn.Variables(len(args))
	d.Body = logic.Renumber(logic.Substitute(f, logic.Assign(args, logic.Terms(d.Vars...))))
	return d, args, len(args) > 0 && len(args) <= maxCallArity
}

// inOrder sorts the parts of a disjunction by their first relations.
func inOrder(n logic.Node) logic.Node {
	or, ok := n.(logic.Or)
	if !ok {
		return n
	}
	return logic.Or(slices.SortedStableFunc(slices.Values(or), func(a, b logic.Formula) int {
		return cmp.Compare(strings.Join(syntax.Relations(a), " "), strings.Join(syntax.Relations(b), " "))
	}))
}

// nameFor calls the union of mother and father father_or_mother, and anything less plain helper.
func nameFor(body logic.Formula) string {
	names := syntax.Relations(body)
	if logic.Is[logic.Or](body) && len(names) == 2 && logic.Size(body) == 2 {
		return names[0] + "_or_" + names[1]
	}
	return "helper"
}

// freshName returns name, with a number if the structure or a definition has it.
func freshName(s *structure.Structure, definitions []logic.Definition, name string) string {
	isTaken := func(name string) bool {
		_, err := s.Without(name)
		return err == nil || slices.ContainsFunc(definitions, func(d logic.Definition) bool { return d.Name == name })
	}
	fresh := name
	for n := 2; isTaken(fresh); n++ {
		fresh = name + strconv.Itoa(n)
	}
	return fresh
}

// RenameClashes returns h with a new name for each of its definitions whose name an earlier one uses differently.
func RenameClashes(s *structure.Structure, h *learn.Hypothesis, earlier []logic.Definition) *learn.Hypothesis {
	for i := range h.Definitions {
		old := h.Definitions[i].Name
		clashes := func(d logic.Definition) bool { return d.Name == old && d.String() != h.Definitions[i].String() }
		if !slices.ContainsFunc(earlier, clashes) {
			continue
		}
		name := freshName(s, slices.Concat(earlier, h.Definitions), old)
		rename := func(f logic.Formula) logic.Formula { return syntax.RenameRelation(f, old, name) }
		apart := *h
		apart.Formula, apart.Simpler = rename(h.Formula), rename(h.Simpler)
		apart.Alternatives = lists.Map(h.Alternatives, rename)
		apart.Definitions = lists.Map(h.Definitions, func(d logic.Definition) logic.Definition {
			d.Body = rename(d.Body)
			return d
		})
		apart.Definitions[i].Name, h = name, &apart
	}
	return h
}
