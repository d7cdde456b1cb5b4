package structure

// Filter returns s with only those facts of r that keep accepts, and their
// weights. The facts of r get new numbers, and those of other relations keep
// theirs. It takes time linear in the length of r.
func (s *Structure) Filter(r *Relation, keep func(Fact) bool) (*Structure, error) {
	rest, err := s.Without(r.nameAndArity())
	if err != nil {
		return nil, err
	}
	b := rest.Extend()
	kept := b.Relation(r.name, r.arity)
	kept.aliases = r.aliases
	weights := make([]*AttributeBuilder, len(r.weights))
	for i, w := range r.weights {
		weights[i] = kept.Weight(w.name, w.kind)
		weights[i].aliases = w.aliases
	}
	for f := range Fact(r.len) {
		if !keep(f) {
			continue
		}
		row := kept.Add(r.Tuple(f)...)
		for i, w := range r.weights {
			if code, ok := w.FactCode(f); ok {
				b.fail(weights[i].SetRow(row, w.Format(code)))
			}
		}
	}
	return b.Build()
}
