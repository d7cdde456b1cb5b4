package eval

import (
	"folearn/structure"
	"slices"
)

// Where the values of a variable can lie if a cond holds. This is for the planner what
// [logic.Guards] is for syntax: it sees through definitions, and knows closures and recursion.

// reachable returns the free slots of c that must lie near one of from wherever c
// holds, so that following facts finds all their values.
func reachable(c *cond, from slots) slots {
	if c.negated || !c.free.meets(from) {
		return nil
	}
	switch c.kind {
	case condAtom, condClosure, condCall, condEqual:
		return c.free.minus(from)
	case condExists:
		return reachable(c.parts[0], from).within(c.free)
	case condCompare:
		if c.implied != nil {
			return reachable(c.implied, from)
		}
	case condOr:
		reached := c.free
		for i := 0; i < len(c.parts) && len(reached) > 0; i++ {
			reached = reachable(c.parts[i], from).within(reached)
		}
		return reached
	case condAnd:
		return reachableTogether(c.parts, from.within(c.free)).minus(from)
	}
	return nil
}

// reachableTogether asks each part again only when more of its slots have been reached.
func reachableTogether(parts []*cond, reached slots) slots {
	asked := make([]int, len(parts))
	for grew := true; grew; {
		grew = false
		for i, part := range parts {
			known := part.free.within(reached)
			if len(known) == asked[i] || len(known) == len(part.free) {
				continue
			}
			more := reachable(part, known)
			asked[i] = len(known) + len(more)
			if len(more) > 0 {
				reached, grew = union(reached, more), true
			}
		}
	}
	return reached
}

// keysOf returns the shortest of the store's lists that has every value of v with which c can hold.
func keysOf(c *cond, v slot) (shortest structure.Keys, found bool) {
	offer := func(keys structure.Keys, ok bool) {
		if ok && (!found || keys.Len() < shortest.Len()) {
			shortest, found = keys, true
		}
	}
	switch {
	case c.negated || !c.free.has(v):
	case c.kind == condAtom:
		return c.relation.Keys(slices.Index(c.args, v)), true
	case c.kind == condAnd || c.kind == condExists:
		for _, part := range c.parts {
			offer(keysOf(part, v))
		}
	case c.implied != nil:
		return keysOf(c.implied, v)
	default:
		for _, read := range c.reads() {
			offer(read.attribute.Keys(), read.attribute.Relation() == nil && read.args[0] == v)
		}
	}
	return shortest, found
}
