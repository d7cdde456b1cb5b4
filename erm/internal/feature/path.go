package feature

import "slices"

// Frame is one step of a [Path]: a feature, and the argument that the path goes on to.
type Frame struct {
	Parent *Feature
	Index  int
}

// Path leads from the root of a feature to one of its parts.
type Path []Frame

// Into returns the path that goes on to an argument of the part that p leads to.
func (p Path) Into(parent *Feature, index int) Path {
	longer := make(Path, len(p)+1)
	longer[copy(longer, p)] = Frame{parent, index}
	return longer
}

// Beside returns the path to a new part that op joins to f, where p leads to f.
func (p Path) Beside(op Op, f *Feature) Path {
	return p.Into(&Feature{Op: op, Table: f.Table, Args: []*Feature{f, nil}}, 1)
}

// Negated returns the path to a part whose negation stands where p leads.
func (p Path) Negated(like *Feature) Path {
	return p.Into(&Feature{Op: Not, Table: like.Table, Args: []*Feature{nil}}, 0)
}

// ParentOp returns the kind of the feature just above the part that p leads to, or Truth at the root.
func (p Path) ParentOp() Op {
	if len(p) == 0 {
		return Truth
	}
	return p[len(p)-1].Parent.Op
}

// Plug returns the whole feature with another part where the path leads.
func (p Path) Plug(part *Feature) *Feature {
	for _, frame := range slices.Backward(p) {
		args := slices.Clone(frame.Parent.Args)
		args[frame.Index] = part
		part = frame.Parent.With(args...)
	}
	return part
}

// Work returns the cells that it takes to plug in a part.
func (p Path) Work() int64 {
	work := 0
	for _, frame := range p {
		switch f := frame.Parent; {
		case f.Edge != nil:
			work += f.Edge.To.Rows/2 + f.Table.Rows/2
		case f.Unit != None || f.Op == Compare:
			work += 3 * f.Table.Rows
		default:
			work += len(f.Args) * (f.Table.Rows/64 + 20)
		}
		work += 200
	}
	return int64(work)
}

// Parts calls visit with f and with each formula in it, and the path that leads there from p.
func Parts(p Path, f *Feature, visit func(p Path, part *Feature)) {
	if f.Unit == None {
		visit(p, f)
	}
	for i, arg := range f.Args {
		if arg.Unit == None || len(arg.Args) > 0 {
			Parts(p.Into(f, i), arg, visit)
		}
	}
}

// Walk calls visit with f and with each formula and term in it.
func Walk(f *Feature, visit func(part *Feature)) {
	visit(f)
	for _, arg := range f.Args {
		Walk(arg, visit)
	}
}

// Has reports whether f, or any formula or term in it, passes a test.
func (f *Feature) Has(test func(part *Feature) bool) bool {
	return test(f) || slices.ContainsFunc(f.Args, func(arg *Feature) bool { return arg.Has(test) })
}
