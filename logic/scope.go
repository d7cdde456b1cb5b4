package logic

import "slices"

// Scope says which definition a name means. Within a definition, it is the last
// earlier definition of that name and arity, or else the stored relation, or
// else the definition itself or the next one of that name. So a definition can
// build on the relation that it hides, and is otherwise free to be recursive.
type Scope struct {
	Definitions []Definition

	isStored func(name string, arity int) bool
	uses     [][]int // by definition; nil until it is needed
}

// NewScope returns the scope of some definitions. If isStored is nil, no defined
// name is taken to be stored too. A Scope is not safe for concurrent use.
func NewScope(definitions []Definition, isStored func(name string, arity int) bool) *Scope {
	return &Scope{definitions, isStored, make([][]int, len(definitions))}
}

// Outside stands in [Scope.Find] for the enclosing definition of a formula that has none.
func (s *Scope) Outside() int { return len(s.Definitions) }

// Find returns the number of the definition that a name means within the enclosing one, or -1.
func (s *Scope) Find(name string, arity, enclosing int) int {
	isMeant := func(d Definition) bool { return d.Name == name && len(d.Vars) == arity }
	for i, d := range slices.Backward(s.Definitions[:enclosing]) {
		if isMeant(d) {
			return i
		}
	}
	i := slices.IndexFunc(s.Definitions[enclosing:], isMeant)
	isOwnClosure := i == 0 && s.Definitions[enclosing].Closure == name
	isStored := i >= 0 && s.isStored != nil && s.isStored(name, arity)
	if i < 0 || isOwnClosure || isStored {
		return -1
	}
	return enclosing + i
}

// named returns the definitions that f names within the enclosing one. It is never nil.
func (s *Scope) named(f Formula, enclosing int) []int {
	found := []int{}
	for atom := range All[Atom](f) {
		if i := s.Find(atom.Relation, len(atom.Args), enclosing); i >= 0 {
			found = append(found, i)
		}
	}
	slices.Sort(found)
	return slices.Compact(found)
}

func (s *Scope) usedBy(enclosing int) []int {
	if s.uses[enclosing] == nil {
		body := s.Definitions[enclosing].Body
		if body == nil {
			body = Atom{s.Definitions[enclosing].Closure, Terms("x", "y")}
		}
		s.uses[enclosing] = s.named(body, enclosing)
	}
	return s.uses[enclosing]
}

// reached marks the given definitions, and all on which they depend.
func (s *Scope) reached(from []int) []bool {
	isReached := make([]bool, len(s.Definitions))
	for pending := slices.Clone(from); len(pending) > 0; pending = pending[1:] {
		if i := pending[0]; !isReached[i] {
			isReached[i], pending = true, append(pending, s.usedBy(i)...)
		}
	}
	return isReached
}

// Cycle returns, in ascending order, the definitions that depend on definition i
// and on which it depends. It is empty unless i is recursive.
func (s *Scope) Cycle(i int) (cycle []int) {
	below := s.reached(s.usedBy(i))
	for other, isBelow := range below {
		if below[i] && isBelow && s.reached(s.usedBy(other))[i] {
			cycle = append(cycle, other)
		}
	}
	return cycle
}

// UsedDefinitions returns the definitions on which f may depend, in their order.
func UsedDefinitions(f Formula, definitions []Definition) (used []Definition) {
	s := NewScope(definitions, nil)
	for i, isUsed := range s.reached(s.named(f, s.Outside())) {
		if isUsed {
			used = append(used, definitions[i])
		}
	}
	return used
}
