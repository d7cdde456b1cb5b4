package mso

import (
	"fmt"
	"maps"
	"math/bits"
	"slices"

	"folearn/internal/bitset"
	"folearn/internal/logic/forms"
	"folearn/internal/structure/document"
	"folearn/logic"
	"folearn/structure"
)

// axis is a step of a path, as in XPath.
type axis struct {
	direction           // in which the nodes that it reaches come before the start
	isRepeated, hasSelf bool
	name                string
	bits                float64
}

func treeAxes() []axis {
	down, up := direction{document.Child, false}, direction{document.Child, true}
	right, left := direction{document.Next, false}, direction{document.Next, true}
	return []axis{
		{down, true, false, "ancestor::", 3}, {down, false, false, "parent::", 2.9},
		{up, true, false, "descendant::", 3}, {up, false, false, "child::", 2.9},
		{down, true, true, "ancestor-or-self::", 4}, {up, true, true, "descendant-or-self::", 4},
		{right, false, false, "preceding-sibling::*[1]/self::", 4}, {left, false, false, "following-sibling::*[1]/self::", 4},
		{right, true, false, "preceding-sibling::", 7}, {left, true, false, "following-sibling::", 7.5},
	}
}

// reach says that the axis leads to a node with a property.
func (a axis) reach(target property) property {
	p := property{parameter: target.parameter, formula: func(x logic.Var, ns *names) logic.Formula {
		if a.isRepeated && a.relation == document.Next { // the order of siblings is not first-order
			return a.run(ns, 2, func(w logic.Var, _ int, in inState) logic.Formula {
				return logic.Disjoin(target.formula(w, ns), in(w, 1))
			}, func(in inState) logic.Formula { return in(x, 1) })
		}
		z := ns.element()
		return forms.Exists(z, a.link(z, x), target.formula(z, ns))
	}}
	if target.xpath != "" {
		p.xpath = a.name + nodeTest(target.xpath)
	}
	return p
}

func (a axis) link(z, x logic.Var) logic.Formula {
	if !a.isRepeated {
		return a.step(z, x)
	}
	return a.before(z, []logic.Op{logic.Lt, logic.Le}[bit(a.hasSelf)], x)
}

func nodeTest(predicate string) string {
	if name, isTag := tagTest(predicate); isTag || predicate == "self::*" {
		return name
	}
	return "*[" + predicate + "]"
}

// masks holds, for each node, which of up to 64 properties it has. One pass moves them all along an axis.
type masks []uint64

// edges yields each node z with the node w just before it in a direction. Every edge to w comes earlier.
func edges(shape document.Shape, d direction, yield func(w, z int)) {
	n := shape.Len()
	for i := 1; i < n; i++ {
		v := i
		if d.isReversed {
			v = n - i
		}
		from, to := shape.Parent(v), v
		if d.relation == document.Next {
			from = v
			_, to = shape.Below(v)
		}
		if to == n {
			continue
		}
		if d.isReversed {
			from, to = to, from
		}
		yield(from, to)
	}
}

func (a axis) pull(shape document.Shape, targets masks) masks {
	reached := make(masks, len(targets))
	carry := -uint64(bit(a.isRepeated))
	edges(shape, a.direction, func(w, z int) { reached[z] |= targets[w] | reached[w]&carry })
	if a.hasSelf {
		for v := range reached {
			reached[v] |= targets[v]
		}
	}
	return reached
}

// bundle is up to 64 labels, each carried through the same path.
type bundle struct {
	labels []*label
	has    masks
	bits   float64
	wrap   func(property) property
}

// treeWork is how many nodes all passes together may visit.
const treeWork = 600_000_000

// treeTask is a task on a tree.
type treeTask struct {
	*task
	shape   document.Shape
	bundles []bundle
	names   []*label // the commonest tags or keys
	work    int      // nodes that passes may still visit
}

// treeStages lists the families of features of a tree, the short ones first.
func (t *task) treeStages() []stage {
	f := &treeTask{task: t, shape: t.document.Shape(), work: treeWork}
	t.mixed = f.mixedTexts()
	weights, ancestors := f.surroundings()
	labels := append([]*label{anyLabel()}, t.labelsAt(weights, 64*max(1, min(6, 4_000_000/f.shape.Len()))-1)...)
	for part := range slices.Chunk(labels, 64) {
		f.bundles = append(f.bundles, f.bundle(part))
	}
	f.names = slices.DeleteFunc(slices.Clone(labels), func(l *label) bool { return !l.isName() })
	f.names = f.names[:min(len(f.names), 24)]
	return []stage{
		{"labels one step away", 0, func() {
			t.offerOwnLabels()
			f.offerPaths(1)
			f.offerCounts()
			t.offerNamed(ancestors)
		}},
		{"paths of two steps", 12, func() { f.offerPaths(2) }},
		{"paths with a test on the way", 22, func() { f.offerFiltered(); f.offerNearest() }},
	}
}

// mixedTexts returns the codes of the texts that some node with children has.
func (f *treeTask) mixedTexts() map[int64]bool {
	mixed := map[int64]bool{}
	if text := f.structure.Attribute(document.Text); text != nil {
		for e, code := range text.All() {
			if f.shape.End(int(e)) > int(e)+1 {
				mixed[code] = true
			}
		}
	}
	return mixed
}

// surroundings weighs the nodes near the examples by how many they are near, and lists the ancestors of several.
func (f *treeTask) surroundings() (weights map[int]float64, ancestors []int) {
	const mostNear, mostNamed = 32, 2000
	below := map[int]float64{}
	for _, e := range f.elements {
		for v := e; ; v = f.shape.Parent(v) {
			if _, isKnown := below[v]; isKnown || len(below) > 100*len(f.elements) && v != e {
				break
			}
			below[v] = 0
		}
		below[e]++
	}
	weights = map[int]float64{}
	for _, v := range slices.Backward(slices.Sorted(maps.Keys(below))) {
		if _, isKnown := below[f.shape.Parent(v)]; isKnown && v > 0 {
			below[f.shape.Parent(v)] += below[v]
		}
		share := min(below[v], float64(len(f.elements))-below[v]+1) // what all examples share tells nothing
		weights[v] += share
		if below[v] > 2 && len(ancestors) < mostNamed {
			ancestors = append(ancestors, v)
		}
		child, _ := f.shape.Below(v)
		for near := 0; near < mostNear && child < f.shape.Len(); near++ {
			weights[child] += share / 2
			_, child = f.shape.Below(child)
		}
	}
	for _, e := range f.elements {
		for v := e + 1; v < f.shape.End(e); v += 1 + (f.shape.End(e)-e)/(4*mostNear) {
			weights[v] += 0.25
		}
	}
	return weights, ancestors
}

func (f *treeTask) bundle(labels []*label) bundle {
	b := bundle{labels: labels, has: make(masks, f.shape.Len()), wrap: func(p property) property { return p }}
	equal := map[*structure.Attribute]map[int64]uint64{}
	for i, l := range labels {
		if l.attribute != nil && l.op == logic.Eq {
			if equal[l.attribute] == nil {
				equal[l.attribute] = map[int64]uint64{}
			}
			equal[l.attribute][l.code] |= 1 << i
			continue
		}
		for v := range b.has {
			b.has[v] |= uint64(bit(l.holds(v))) << i
		}
	}
	for attribute, byCode := range equal {
		for e, code := range attribute.All() {
			b.has[e] |= byCode[code]
		}
	}
	return b
}

// along returns the bundle one step further, or false if the work is spent.
func (f *treeTask) along(a axis, b bundle) (bundle, bool) {
	f.work -= len(b.has)
	if f.work < 0 || f.ctx.Err() != nil {
		return b, false
	}
	return bundle{b.labels, a.pull(f.shape, b.has), b.bits + a.bits, func(p property) property {
		return a.reach(b.wrap(p))
	}}, true
}

func (f *treeTask) offer(b bundle) {
	var sets [64]bitset.Set
	for i := range b.labels {
		sets[i] = bitset.New(len(f.elements))
	}
	for i, e := range f.elements {
		for mask := b.has[e]; mask != 0; mask &= mask - 1 {
			sets[bits.TrailingZeros64(mask)].Add(i)
		}
	}
	for i, l := range b.labels {
		f.pool.offerSet(1+b.bits+l.bits, sets[i], func() property { return b.wrap(l.property) })
	}
}

// offerPaths offers all paths of one length, and longer ones that repeat a plain step.
func (f *treeTask) offerPaths(length int) {
	const mostRepeats = 4
	var walk func(b bundle, steps int, last axis, isUniform bool)
	walk = func(b bundle, steps int, last axis, isUniform bool) {
		if steps >= length {
			f.offer(b)
		}
		mayGoOn := length > 1 && steps < mostRepeats
		for _, a := range treeAxes() {
			isSameStep := isUniform && a == last && !a.isRepeated
			repeats := steps == 0 || isSameStep
			if steps < length || mayGoOn && repeats {
				if next, ok := f.along(a, b); ok {
					walk(next, steps+1, a, repeats)
				}
			}
		}
	}
	for _, b := range f.bundles {
		walk(b, 0, axis{}, true)
	}
}

// offerFiltered offers an ancestor, descendant, parent or child that has a name and something more.
func (f *treeTask) offerFiltered() {
	inner := []bundle{f.bundles[0]}
	for _, a := range treeAxes()[:4] {
		if b, ok := f.along(a, f.bundles[0]); ok {
			inner = append(inner, b)
		}
	}
	for _, name := range f.names[:min(len(f.names), 12)] {
		for _, b := range inner {
			filtered := bundle{b.labels, slices.Clone(b.has), b.bits + name.bits + 2, func(p property) property {
				return conjoined(name.property, b.wrap(p))
			}}
			for v := 0; v < len(b.has) && f.work > 0; v++ {
				filtered.has[v] &= -uint64(bit(name.holds(v)))
			}
			for _, a := range treeAxes()[:4] {
				if outer, ok := f.along(a, filtered); ok {
					f.offer(outer)
				}
			}
		}
	}
}

func conjoined(a, b property) property {
	p := property{formula: func(x logic.Var, ns *names) logic.Formula {
		return logic.Conjoin(a.formula(x, ns), b.formula(x, ns))
	}}
	if a.xpath != "" && b.xpath != "" {
		p.xpath = a.xpath + " and " + b.xpath
	}
	return p
}

// countAlong returns how many nodes with a label each example reaches along an axis.
func (f *treeTask) countAlong(a axis, l *label) []int {
	counts, carry := make([]int32, f.shape.Len()), int32(bit(a.isRepeated))
	f.work -= len(counts)
	edges(f.shape, a.direction, func(w, z int) { counts[z] += int32(bit(l.holds(w))) + counts[w]*carry })
	return f.each(func(i int) int { return int(counts[f.elements[i]]) })
}

// offerCounts offers remainders of the depth and of the place among siblings, and numbers of children.
func (f *treeTask) offerCounts() {
	for _, l := range append([]*label{anyLabel()}, f.names...) {
		for _, a := range treeAxes() {
			reachesMany := a.isRepeated || a.name == "child::"
			if reachesMany && !a.hasSelf && f.work >= treeWork/2 {
				f.offerCountsAlong(a, l)
			}
		}
	}
}

func (f *treeTask) offerCountsAlong(a axis, l *label) {
	const mostCounted = 4
	counts := f.countAlong(a, l)
	withPath := func(formula formulaOf, test string) func() property {
		p := property{formula: formula}
		if l.xpath != "" && f.document.Kind() == document.XML {
			p.xpath = "count(" + a.name + nodeTest(l.xpath) + ") " + test
		}
		return func() property { return p }
	}
	for n := 2; n <= mostCounted && a.relation == document.Child; n++ {
		formula := func(x logic.Var, ns *names) logic.Formula {
			z := ns.element()
			return forms.AtLeast(n, z, a.link(z, x), l.formula(z, ns))
		}
		holds := func(i int) bool { return counts[i] >= n }
		f.pool.offer(3+a.bits+l.bits+float64(n), holds, withPath(formula, fmt.Sprint(">= ", n)))
	}
	if a.direction == (direction{document.Child, true}) {
		return // the nodes below do not lie on one path, along which an automaton could count
	}
	for modulus, rest := range remainders {
		f.pool.offer(6+a.bits+l.bits+3*float64(modulus-1), func(i int) bool { return counts[i]%modulus == rest },
			withPath(a.remainder(l.formula, nil, modulus, rest), fmt.Sprint("mod ", modulus, " = ", rest)))
	}
}

// offerNearest offers that, of two names, the nearest ancestor with either has the first.
func (f *treeTask) offerNearest() {
	up := treeAxes()[0]
	nearest := make([][]int, len(f.names))
	for i, name := range f.names {
		above := slices.Repeat([]int32{-1}, f.shape.Len())
		edges(f.shape, up.direction, func(w, z int) {
			above[z] = above[w]
			if name.holds(w) {
				above[z] = int32(w)
			}
		})
		nearest[i] = f.each(func(i int) int { return int(above[f.elements[i]]) })
	}
	for a, wanted := range f.names {
		for b, barrier := range f.names {
			f.pool.offer(8+wanted.bits+barrier.bits, func(i int) bool {
				return nearest[a][i] >= max(nearest[b][i], 0)
			}, described(func(x logic.Var, ns *names) logic.Formula {
				z, w := ns.element(), ns.element()
				return forms.Exists(z, up.link(z, x), wanted.formula(z, ns),
					logic.Not{Body: forms.Exists(w, up.link(z, w), up.link(w, x), barrier.formula(w, ns))})
			}))
		}
	}
}
