package mine

import (
	"fmt"
	"math/bits"
	"slices"
	"strconv"
	"strings"

	"folearn/querylearn/constraint/internal/shape"
)

// view is an array seen as a matrix or tensor.
type view struct {
	sizes   []size
	cell    func(index ...string) string
	bits    float64
	natural bool // the array's own shape, or a flat one as a square
}

// partition is groups of cells: one list for each pass of the outer loops.
type partition struct {
	outer   []string
	list    string
	bits    float64
	common  bool // an alldifferent on it is a common rule
	shifted bool // by position, which adds only a constant to a sum
	longest int  // the length of its longest group

	// The groups may be sequences, with a cell at each position from 1 to length.
	length string
	at     func(position string) string
	// They may be numbered from 1 to count, by the one outer index.
	count string
	group func(number string) string
}

func loop(index, low, high string) string { return index + " in " + low + ".." + high }

func bracket(term string) string {
	if strings.ContainsAny(term, "+-/") {
		return "(" + term + ")"
	}
	return term
}

func list(item string, loops ...string) string {
	return "[" + item + " | " + strings.Join(loops, ", ") + "]"
}

// views returns the array in its own shape and, if it is flat, as every matrix and tensor that it fills.
func (s *sizes) views(a *array) []view {
	views := []view{{sizes: a.sizes, cell: a.cell, natural: true}}
	if len(a.sizes) != 1 {
		return views
	}
	reshape := func(cost float64, natural bool, sizes ...size) {
		views = append(views, view{sizes: sizes, bits: cost, natural: natural, cell: func(index ...string) string {
			term := index[0]
			for d := 1; d < len(index); d++ {
				term = fmt.Sprintf("(%s-1)*%s+%s", term, bracket(sizes[d].text), index[d])
			}
			return a.cell(term)
		}})
	}
	n := a.sizes[0]
	if side, ok := s.root(n); ok {
		reshape(1, true, side, side)
	}
	for width := 2; width <= slices.Min(n.values)/2; width++ {
		rows, ok := s.divide(n, width)
		if !ok {
			continue
		}
		reshape(4, false, rows, s.constant(width))
		for middle := 2; middle <= 7 && width <= 12; middle++ {
			if planes, ok := s.divide(n, width*middle); ok {
				reshape(7, false, planes, s.constant(middle), s.constant(width))
			}
		}
	}
	return views
}

// partitions returns the slices of a view, and of a matrix its blocks and diagonals too.
func (s *sizes) partitions(a *array, v view) []partition {
	const mostDimensions = 4
	var all []partition
	for outer := 0; outer < 1<<len(v.sizes)-1 && len(v.sizes) <= mostDimensions; outer++ {
		p := s.slicesOf(v, uint(outer))
		if outer == 0 {
			p.list, p.common, p.bits = a.name, true, 1
		}
		all = append(all, p)
	}
	if len(v.sizes) == 2 {
		all = slices.Concat(all, s.blocks(v), s.diagonals(v))
	}
	if len(v.sizes) <= 2 && v.natural && v.bits == 0 {
		for _, p := range slices.Clone(all[:min(len(all), 1<<len(v.sizes)-1)]) {
			all = append(all, s.windows(p)...)
		}
	}
	return all
}

// slicesOf fixes the dimensions in the set outer, and lets the others run.
func (s *sizes) slicesOf(v view, outer uint) partition {
	p, index := partition{bits: v.bits + float64(len(v.sizes)), common: v.natural, longest: 1}, s.index[:len(v.sizes)]
	with := func(d int, term string) string { return v.cell(slices.Replace(slices.Clone(index), d, d+1, term)...) }
	var inner []string
	for d, n := range v.sizes {
		if outer>>d&1 == 1 {
			p.outer = append(p.outer, loop(index[d], "1", n.text))
			continue
		}
		inner = append(inner, loop(index[d], "1", n.text))
		p.longest *= slices.Max(n.values)
		if bits.OnesCount(outer) == len(v.sizes)-1 {
			p.length, p.at = n.text, func(position string) string { return with(d, position) }
		}
	}
	p.list = list(v.cell(index...), inner...)
	if d := bits.TrailingZeros(outer); len(p.outer) == 1 {
		p.count, p.group = v.sizes[d].text, func(number string) string { return list(with(d, number), inner...) }
	}
	return p
}

func (s *sizes) blocks(v view) []partition {
	i, j := s.index[0], s.index[1] // of a block
	k, l := s.index[2], s.index[3] // within it
	block := func(height, width, down, across size, cost float64) partition {
		cell := v.cell(height.text+"*"+i+"+"+k, width.text+"*"+j+"+"+l)
		return partition{
			outer: []string{loop(i, "0", shape.Plus(down.text, -1)), loop(j, "0", shape.Plus(across.text, -1))},
			list:  list(cell, loop(k, "1", height.text), loop(l, "1", width.text)),
			bits:  v.bits + cost, common: v.natural && cost < 4, longest: slices.Max(height.values) * slices.Max(width.values),
		}
	}
	var all []partition
	square := slices.Equal(v.sizes[0].values, v.sizes[1].values)
	if b, ok := s.root(v.sizes[0]); ok && square {
		all = append(all, block(b, b, b, b, 3))
	}
	for height := 2; height <= 8 && v.natural; height++ {
		for width := 2; width <= 8; width++ {
			down, whole := s.divide(v.sizes[0], height)
			if across, ok := s.divide(v.sizes[1], width); ok && whole {
				cost := 6.0
				if square && height*width == v.sizes[0].values[0] { // as in a 6x6 Sudoku
					cost = 3.9
				}
				all = append(all, block(s.constant(height), s.constant(width), down, across, cost))
			}
		}
	}
	return all
}

func (s *sizes) diagonals(v view) []partition {
	if !slices.Equal(v.sizes[0].values, v.sizes[1].values) {
		return nil
	}
	i, k := s.index[0], s.index[2]
	n, longest := bracket(v.sizes[0].text), slices.Max(v.sizes[0].values)
	main := func(at func(string) string) partition {
		return partition{bits: v.bits + 3.5, list: list(at(i), loop(i, "1", n)), length: n, at: at, longest: longest}
	}
	rows := loop(i, fmt.Sprintf("max(1, 1-%s)", k), fmt.Sprintf("min(%s, %[1]s-%s)", n, k))
	every := func(column string) partition {
		return partition{
			bits: v.bits + 4, outer: []string{loop(k, "2-"+n, n+"-2")}, list: list(v.cell(i, column), rows), longest: longest,
		}
	}
	return []partition{
		main(func(p string) string { return v.cell(p, p) }),
		main(func(p string) string { return v.cell(p, n+"+1-"+bracket(p)) }),
		every(i + "+" + k), every(fmt.Sprintf("%s+1-%s-%s", n, i, k)),
	}
}

// windows returns the runs of a few neighbours in a sequence.
func (s *sizes) windows(p partition) []partition {
	var all []partition
	start, step := s.index[4], s.index[5]
	for width := 3; p.at != nil && width <= min(7, p.longest/2); width++ {
		all = append(all, partition{bits: p.bits + 4, longest: width,
			outer: append(slices.Clip(p.outer), loop(start, "1", shape.Plus(p.length, 1-width))),
			list:  list(p.at(start+"+"+step), loop(step, "0", strconv.Itoa(width-1)))})
	}
	return all
}

// transforms returns the sequences derived from those of p: shifted by position, and differences.
func (s *sizes) transforms(p partition) []partition {
	if p.at == nil {
		return nil
	}
	i, lag := s.index[4], s.index[5]
	if len(p.outer) == 0 && !strings.Contains(p.at("#"), s.index[0]+",") {
		i, lag = s.index[0], s.index[1]
	}
	derive := func(cost float64, item string, loops ...string) partition {
		return partition{outer: p.outer, bits: p.bits + cost, list: list(item, loops...), longest: p.longest}
	}
	all, pairs := loop(i, "1", p.length), loop(i, "1", shape.Plus(p.length, -1))
	step := p.at(i+"+1") + " - " + p.at(i)
	derived := []partition{
		derive(2, p.at(i)+" + "+i, all), derive(2, p.at(i)+" - "+i, all),
		derive(3, step, pairs), derive(3, "abs("+step+")", pairs), derive(4, p.at(i)+" + "+p.at(i+"+1"), pairs),
	}
	for k := range 2 {
		derived[k].common, derived[k].shifted = len(p.outer) == 0 && p.common, true
	}
	const longest = 24 // of a sequence whose every difference is listed
	if p.longest <= longest {
		lagged := derive(4, p.at(i+"+"+lag)+" - "+p.at(i), loop(i, "1", p.length+"-"+lag))
		lagged.outer = append(slices.Clip(p.outer), loop(lag, "1", shape.Plus(p.length, -2)))
		distances := derive(4, "abs("+p.at(lag)+" - "+p.at(i)+")", all, loop(lag, i+"+1", p.length))
		distances.longest = p.longest * p.longest / 2
		derived = append(derived, lagged, distances)
	}
	return derived
}
