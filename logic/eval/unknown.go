package eval

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"folearn/internal/option"
	"folearn/internal/structure/document"
	"folearn/internal/suggest"
	"folearn/logic"
)

// What to say of a name that the structure does not have.

var builtInUsage = map[string]string{
	"missing": "missing(age(x))", "contains": `contains(note(x), "refund")`,
	"year": "year(born(x)) = 2001", "month": "month(born(x)) = 2",
	"weekday": "weekday(born(x)) = 6", "hour": "hour(born(x)) < 12",
}

// signatures returns the defined and stored relations, under all their names.
func (r *resolver) signatures() (all []signature) {
	for _, d := range r.definitions.Definitions {
		all = append(all, signature{d.Name, len(d.Vars)})
	}
	for _, stored := range r.s.Relations() {
		for _, name := range append([]string{stored.Name()}, stored.Aliases()...) {
			all = append(all, signature{name, stored.Arity()})
		}
	}
	return all
}

func (r *resolver) unknownRelation(name signature) error {
	var names, arities []string
	for _, known := range r.signatures() {
		names = append(names, known.name)
		if known.name == name.name {
			arities = append(arities, strconv.Itoa(known.arity))
		}
	}
	quoted := logic.QuoteName(name.name)
	if len(arities) > 0 {
		return fmt.Errorf("the relation %s has arity %s, not %d", quoted, strings.Join(arities, " or "), name.arity)
	}
	_, isVariable := r.scope[logic.Var(name.name)]
	isCapital := len(quoted) == 1 && "A" <= quoted && quoted <= "Z"
	mayBeSet := isVariable || isCapital && document.Of(r.s) != nil
	if name.arity == 1 && mayBeSet {
		return fmt.Errorf("unknown relation %[1]s: on a string or tree, "+
			"a set is written as in exists set %[1]s (x in %[1]s)", quoted)
	}
	if r.s.Attribute(name.name) != nil {
		return fmt.Errorf("%[1]s is an attribute, not a relation: compare it with a value, as in %[1]s(x) = \"value\"",
			quoted)
	}
	if _, ok := r.settings.predicate(name); ok {
		return fmt.Errorf("there is no relation %s, and the predicate of that name takes numbers, not elements", quoted)
	}
	if usage, ok := builtInUsage[name.name]; ok {
		return fmt.Errorf("unknown relation %s; the built-in one takes a value, as in %s", quoted, usage)
	}
	for _, builtin := range builtinPredicates {
		if strings.HasPrefix(name.name, builtin.name[:3]) {
			names = append(names, builtin.name)
		}
	}
	return fmt.Errorf("unknown relation %s%s", quoted, suggest.Hint(name.name, slices.Values(names)))
}

func (r *resolver) unknownAttribute(name signature) error {
	quoted := logic.QuoteName(name.name)
	if slices.ContainsFunc(r.signatures(), func(known signature) bool { return known.name == name.name }) {
		return fmt.Errorf("%s is a relation, not an attribute: it is true or false, and has no value to compare", quoted)
	}
	if name.name == document.Letter && document.Of(r.s) == nil {
		return option.Error("unknown attribute letter; to read a text letter by letter, give {As string}")
	}
	if usage, ok := builtInUsage[name.name]; ok {
		return fmt.Errorf("unknown attribute %s; the built-in one takes a value, as in %s", name.name, usage)
	}
	var names []string
	for _, a := range r.s.Attributes() {
		names = append(append(names, a.Name()), a.Aliases()...)
	}
	for known := range r.settings.weights {
		if known.name == name.name {
			return fmt.Errorf("the weight %s has arity %d, not %d", quoted, known.arity, name.arity)
		}
		names = append(names, known.name)
	}
	slices.Sort(names)
	return fmt.Errorf("unknown attribute %s%s", quoted, suggest.Hint(name.name, slices.Values(names)))
}
