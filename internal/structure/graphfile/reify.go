package graphfile

import (
	"strconv"

	"folearn/internal/lists"
	"folearn/structure"
)

// reify replaces the relations that are neither unary nor binary.
func reify(s *structure.Structure) (*structure.Structure, error) {
	wide := lists.Filter(s.Relations(), func(r *structure.Relation) bool { return r.Arity() != 1 && r.Arity() != 2 })
	names := lists.Map(wide, func(r *structure.Relation) string { return r.Name() + "/" + strconv.Itoa(r.Arity()) })
	rest, err := s.Without(names...)
	if err != nil {
		return nil, err
	}
	b, taken := rest.Extend(), map[string]bool{}
	for _, r := range rest.Relations() {
		taken[r.Name()] = true
	}
	for _, r := range wide {
		name, parts := r.Name(), make([]string, r.Arity()+1)
		for i := range parts {
			for taken[name] {
				name += "_"
			}
			parts[i], taken[name], name = name, true, r.Name()+"_"+strconv.Itoa(i+1)
		}
		for f := range structure.Fact(r.Len()) {
			if err := reifyFact(b, r, f, parts); err != nil {
				return nil, err
			}
		}
	}
	return b.Build()
}

// reifyFact adds a node for f. The parts name its unary relation, and then a
// binary one per argument.
func reifyFact(b *structure.Builder, r *structure.Relation, f structure.Fact, parts []string) error {
	node := b.Element(unusedName(parts[0]+"#"+strconv.Itoa(int(f)+1), b.Lookup))
	b.Relation(parts[0], 1).Add(node)
	for position, e := range r.Tuple(f) {
		b.Relation(parts[1+position], 2).Add(node, e)
	}
	for _, a := range r.Weights() {
		if code, ok := a.FactCode(f); ok {
			if err := b.Attribute(a.Name(), a.Kind()).Set(node, a.Format(code)); err != nil {
				return err
			}
		}
	}
	return nil
}

// unusedName adds primes to a name until no element has it.
func unusedName(name string, lookup func(string) (structure.Element, bool)) string {
	for _, exists := lookup(name); exists; _, exists = lookup(name) {
		name += "'"
	}
	return name
}
