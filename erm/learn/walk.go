package learn

import (
	"math/rand/v2"

	"folearn/structure"
)

// Walk returns where one to three random steps along facts lead from e.
func Walk(s *structure.Structure, e structure.Element, random *rand.Rand) structure.Element {
	for range 1 + random.IntN(3) {
		e = step(s, e, random)
	}
	return e
}

// step returns a random element that shares a fact with e, or e if there is
// none. It does not list the facts at e, which may be a hub.
func step(s *structure.Structure, e structure.Element, random *rand.Rand) structure.Element {
	next, seen := e, 0
	for _, r := range s.Relations() {
		for position := 0; r.Arity() > 1 && position < r.Arity(); position++ {
			facts := r.At(position, e)
			seen += facts.Len()
			if facts.Len() > 0 && random.IntN(seen) < facts.Len() {
				other := (position + 1 + random.IntN(r.Arity()-1)) % r.Arity()
				next = r.Tuple(facts.Get(random.IntN(facts.Len())))[other]
			}
		}
	}
	return next
}
