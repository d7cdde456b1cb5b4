package shortest

import "slices"

// stepsPerCheck is how many cheap steps are taken between two looks at the clock.
const stepsPerCheck = 256

// scanner searches, depth first, the formulas of one size that start with one opening.
//
// Of the operands of a conjunction or disjunction, all but a longest have at most half its size,
// and come from the cache. The longest is left open and searched in turn, as is the body of a
// quantifier. A branch ends when even a part that is right at every row would cost too much.
type scanner struct {
	*round
	costCounter
	arena

	limit int64 // what a formula must stay below; it falls with each one found
	least int64 // the scan ends once limit is no more than this
	best  *item

	frames   []frame // the way to the open part
	operands []operand
	// Of the second choices after the opening, the scan takes those whose number is stripe modulo stripes.
	stripe, stripes int
	steps           int
}

// frame is an operand with its connective, or else a quantifier with its guard.
type frame struct {
	op         connective
	operand    *item
	below      *table // of the body
	quantifier quantifier
	isFunction bool // the guard has just one match at each row
}

// operand is an item that may stand beside the open part of a hole.
type operand struct {
	*item
	number int // in the cache
	// lost is the cost that it settles on the side where its connective loses. left is the cost
	// that it leaves to the open part on the other side, but is known only at the root.
	lost, left int64
}

// need returns the gain bound that each part of a formula below the limit has. A constant
// in its place gives a shorter formula, whose cost is known to be at least the floor.
func (s *scanner) need() int64 { return s.floor - s.limit + 1 }

// isOver reports whether the scan is to end.
func (s *scanner) isOver() bool {
	s.steps++
	if s.steps%stepsPerCheck == 0 && s.root.stopped() {
		s.least = unlimited
	}
	return s.limit <= s.least
}

func (s *scanner) takes(number int) bool { return len(s.frames) != 1 || number%s.stripes == s.stripe }

// fill tries each formula of a size in a hole, but for those whose outermost connective is except.
func (s *scanner) fill(h *hole, size int, except connective) {
	if size == 1 { // the hole is the whole formula or a whole body, as beside does the other cases
		for _, it := range withGain(s.bodies(h.table, 1), s.need()) {
			if s.isBelow(h, it.column, positives, s.limit) {
				s.close(it)
			}
		}
		return
	}
	for op := and; op <= or; op++ {
		if op != except {
			mark := len(s.operands)
			s.chain(h, op, size, s.choose(h, op, size))
			s.operands = s.operands[:mark]
		}
	}
	for number, e := range h.table.edges() {
		if s.takes(number) && !s.isOver() {
			s.follow(h, e, size)
		}
	}
}

// choose returns the items that may be the shortest operand of a formula of a size in a hole, shortest first.
func (s *scanner) choose(h *hole, op connective, size int) []operand {
	mark, number, onlyFresh := len(s.operands), 0, s.commutes(op)
	for operandSize := 1; 2*operandSize <= size; operandSize++ {
		items := s.items(h.table, operandSize)
		for i, it := range withGain(items, s.need()) {
			if it.op != op && (!onlyFresh || it.isFresh(h.table)) {
				s.consider(h, op, operand{item: it, number: number + i})
			}
		}
		number += len(items)
	}
	return s.operands[mark:]
}

// commutes reports whether the open part is the whole body of a quantifier from which an
// operand could be taken out, if it mentioned nothing that the quantifier binds.
func (s *scanner) commutes(op connective) bool {
	if len(s.frames) == 0 {
		return false
	}
	last := s.frames[len(s.frames)-1]
	return last.below != nil && (last.quantifier.like() == op || last.isFunction)
}

// consider adds an operand to the list that is being made, unless it costs too much.
func (s *scanner) consider(h *hole, op connective, o operand) {
	if o.names.all != nil || o.names.oneOf != nil {
		if _, ok := h.names.with(o.names, s.params); !ok {
			return
		}
	}
	corrects := op.loses().other()
	room := s.limit - h.least[corrects]
	o.lost = s.cost(h, o.column, op.loses(), room)
	if o.lost >= room {
		return
	}
	if h.table.parent == nil {
		o.left = s.cost(h, o.column, corrects, unlimited)
	}
	s.operands = append(s.operands, o)
}

// chain tries each of some operands as the shortest one of a formula of a size in a hole.
func (s *scanner) chain(h *hole, op connective, size int, operands []operand) {
	corrects := op.loses().other()
	var most int64 // the cost that there is to correct, at the root
	if h.table.parent == nil {
		most = s.cost(h, h.table.constant[corrects], corrects, unlimited)
	}
	// There an operand corrects no example that it would not correct alone. Beside a group it
	// may correct more, as the group's column leaves less to correct than its members do.
	isBesideGroup := func(f frame) bool { return f.operand.width > tied }
	if h.table.parent == nil && !slices.ContainsFunc(s.frames, isBesideGroup) {
		operands = slices.DeleteFunc(operands, func(o operand) bool { return most-o.left < s.need() })
	}
	for i, o := range operands {
		if s.takes(o.number) && !s.isOver() {
			s.beside(h, op, size, operands[i:], most)
		}
	}
}

// beside puts the first of some operands into a hole, and tries the rest of a formula of a size,
// in which only later operands have the same connective.
func (s *scanner) beside(h *hole, op connective, size int, operands []operand, most int64) {
	first, later, corrects := operands[0], operands[1:], op.loses().other()
	if first.lost+h.least[corrects] >= s.limit || first.gainBound < s.need() {
		return
	}
	if first.isGroup() {
		later = operands // two of its members may stand side by side
	}
	used, mark := s.used, len(s.operands)
	next := h.beside(op, first.column, &s.arena)
	next.least[op.loses()] = first.lost
	next.names, _ = h.names.with(first.names, s.params)
	s.frames = append(s.frames, frame{op: op, operand: first.item})
	size -= first.size
	if size == 1 {
		for i := range later {
			o := &later[i]
			// Two operands lose what either does, and correct no more than both do.
			bound := max(first.lost, o.lost) + max(h.least[corrects], first.left+o.left-most)
			if bound < s.limit && s.isBelow(&next, o.column, op.loses(), s.limit) {
				s.close(o.item)
			}
		}
	} else {
		for _, o := range later {
			if 2*o.size > size {
				break
			}
			s.consider(&next, op, o)
		}
		s.chain(&next, op, size, s.operands[mark:])
		s.fill(&next, size, op)
	}
	s.frames, s.operands, s.used = s.frames[:len(s.frames)-1], s.operands[:mark], used
}

// follow tries each formula of a size that is a quantifier over a guard.
func (s *scanner) follow(h *hole, e *edge, size int) {
	named, ok := h.names.with(e.names, s.params)
	if !ok || !s.mayQuantify(h, e, and, 1) && !s.mayQuantify(h, e, or, 1) {
		return
	}
	var to *table
	if size == 2 {
		var giveBack func()
		to, giveBack = e.borrow()
		defer giveBack()
	} else {
		to = e.to()
	}
	if to == nil {
		return
	}
	used := s.used
	stages := h.lowered(to, &s.arena)
	for op := and; op <= or; op++ {
		for least := 1; s.mayQuantify(h, e, op, least) && !s.isOver(); least++ {
			q := quantifier{least, op == or}
			body := h.within(to, q, stages)
			body.least[op.loses()] = s.cost(h, e.degrees().bounds[op][least-1], op.loses(), unlimited)
			body.names = named
			s.frames = append(s.frames, frame{below: to, quantifier: q, isFunction: e.degrees().isFunction})
			s.fill(&body, size-1, neither)
			s.frames = s.frames[:len(s.frames)-1]
		}
	}
	s.used = used
}

// mayQuantify reports whether a quantifier that is like a connective, and asks for so many
// witnesses, stays below the limit with the best of bodies. With more witnesses it does no better.
func (s *scanner) mayQuantify(h *hole, e *edge, op connective, least int) bool {
	bounds, room := e.degrees().bounds[op], s.limit-h.least[op.loses().other()]
	return least <= len(bounds) && s.cost(h, bounds[least-1], op.loses(), room) < room
}

// close puts an item into the open part, and looks for the best formula in the resulting group.
func (s *scanner) close(it *item) {
	if it.gainBound < s.need() {
		return
	}
	for i := len(s.frames) - 1; i >= 0 && it != nil; i-- {
		if f := s.frames[i]; f.below != nil {
			it = f.below.quantify(f.quantifier, it)
		} else {
			it = s.root.combine(f.op, f.operand, it)
		}
	}
	s.refine(it)
}

func (s *scanner) refine(it *item) {
	if it == nil || it.gainBound < s.need() {
		return
	}
	cost := s.cost(&s.whole, it.column, positives, unlimited) + s.cost(&s.whole, it.column, negatives, unlimited)
	if cost < s.limit && !it.isGroup() && s.limit > s.least {
		s.best, s.limit = it, cost
	}
	for which := 0; which < 2 && cost < s.limit && !s.isOver(); which++ {
		s.refine(s.root.half(it, which))
	}
}
