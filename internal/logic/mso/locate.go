package mso

import (
	"folearn/internal/logic/abort"
	"folearn/structure"
)

// Once the optimiser knows what each branch must do, it finds the elements at which the parameters do that.

// trace places the parameters of the outcome in which a problem ends in a state.
func (o *optimiser) trace(whole *problem, q state) {
	type step struct {
		*problem
		state state
	}
	for open := []step{{whole, q}}; len(open) > 0; open = open[1:] {
		p := open[0].problem
		best := p.outcomes[p.find(open[0].state)]
		o.locate(p.path.pieces, best.within, best.acts)
		o.put(best.here, p.path.element)
		for at, below := range best.below {
			if below != nil && below.placed != 0 {
				open = append(open, step{below, best.states[at]})
			}
		}
	}
}

func (o *optimiser) put(params paramSet, element int) {
	eachBit(params, func(i int) { o.found[i] = structure.Element(element) })
}

// locate places parameters in a row of pieces so that it acts as f.
func (o *optimiser) locate(pieces []piece, placed paramSet, f function) {
	if placed == 0 {
		return
	}
	prefixes := make([]profile, len(pieces)+1)
	for i, p := range pieces {
		prefixes[i+1] = o.monoid.product(prefixes[i], o.profileOf(p))
	}
	for i := len(pieces) - 1; placed != 0; i-- {
		earlier, inner, outer := o.factor(prefixes[i], o.profileOf(pieces[i]), placed, f)
		if last := placed &^ earlier; last != 0 && pieces[i].kind == nodePiece {
			o.locateAtNode(pieces[i], last, outer)
		} else if last != 0 {
			o.locate(o.index.layout.parts(pieces[i]), last, outer)
		}
		placed, f = earlier, inner
	}
}

// factor writes f as a product, with as many parameters in the first factor as it can.
func (o *optimiser) factor(inner, outer profile, placed paramSet, f function) (paramSet, function, function) {
	for part := range subsets(placed) {
		for _, g := range o.monoid.options(inner, part) {
			for _, h := range o.monoid.options(outer, placed&^part) {
				if o.monoid.compose(g, h) == f {
					return part, g, h
				}
			}
		}
	}
	abort.If(errDamaged) // a stored profile is not the product of its parts
	return placed, f, f
}

func (o *optimiser) locateAtNode(p piece, placed paramSet, f function) {
	for here := range subsets(placed) {
		for _, g := range o.monoid.options(o.besideOf(p), placed&^here) {
			if o.monoid.nodeFunction(o.index.layout.class(p.at), p.size, g, here) == f {
				o.put(here, p.at)
				subtree, _ := o.index.layout.beside(p)
				o.locate([]piece{subtree}, placed&^here, g)
				return
			}
		}
	}
}
