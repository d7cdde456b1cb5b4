package explain

import (
	"fmt"
	"html"
	"io"
	"math"
	"slices"
	"strings"
	"unicode/utf8"

	"gonum.org/v1/gonum/spatial/r2"
)

// Sizes in pixels, and the longest caption in characters.
const (
	linkLength = 150.0
	charWidth  = 7.2
	margin     = 50.0
	mostChars  = 34
)

// box is where a node is drawn.
type box struct{ centre, half r2.Vec }

func textWidth(text string) float64 { return charWidth * float64(utf8.RuneCountInString(text)) }

// border returns where the line from b's centre to a point leaves b.
func (b box) border(towards r2.Vec) r2.Vec {
	way := r2.Sub(towards, b.centre)
	return r2.Add(b.centre, r2.Scale(min((b.half.X+2)/math.Abs(way.X), (b.half.Y+2)/math.Abs(way.Y), 1), way))
}

// WriteSVG writes the picture as a self-contained image.
func (p *Picture) WriteSVG(w io.Writer) error {
	var boxes []box
	if len(p.nodes) > 0 {
		boxes = p.place()
	}
	low, high := r2.Vec{X: math.Inf(1), Y: math.Inf(1)}, r2.Vec{X: math.Inf(-1), Y: math.Inf(-1)}
	for _, b := range boxes {
		low.X, low.Y = min(low.X, b.centre.X-b.half.X), min(low.Y, b.centre.Y-b.half.Y)
		high.X = max(high.X, b.centre.X+b.half.X)
		high.Y = max(high.Y, b.centre.Y+b.half.Y)
	}
	width := max(high.X-low.X, 1.15*textWidth(p.heading()), 360) + 2*margin
	height := max(high.Y-low.Y, 0) + 3*margin
	for i := range boxes {
		boxes[i].centre = r2.Add(boxes[i].centre, r2.Vec{X: (width - low.X - high.X) / 2, Y: 1.8*margin - low.Y})
	}

	var c canvas
	c.printf(`<svg xmlns="http://www.w3.org/2000/svg" width="%.0f" height="%.0f" viewBox="0 0 %.0[1]f %.0[2]f" `+
		`font-family="Helvetica, Arial, sans-serif" font-size="13" text-anchor="middle">`, width, height)
	c.printf(`<title>%s</title><rect width="100%%" height="100%%" fill="white"/>`, html.EscapeString(p.heading()))
	c.text(r2.Vec{X: width / 2, Y: 26}, p.heading(), `font-size="15" font-weight="bold"`)
	for i, e := range p.edges {
		c.edge(e, boxes[e.from], boxes[e.to], p.bend(i))
	}
	for i, n := range p.nodes {
		c.node(n, boxes[i])
	}
	for s, meaning := range p.legend {
		at := r2.Vec{X: width/2 + 70*float64(2*s+1-len(p.legend)), Y: height - 20}
		c.rect(box{at, r2.Vec{X: 62, Y: 10}}, nodeKind(s))
		c.text(r2.Add(at, r2.Vec{Y: 4}), meaning, `font-size="11"`)
	}
	_, err := io.WriteString(w, c.String()+"</svg>\n")
	return err
}

// bend returns how far edge i bows out, so that edges with the same ends stay apart.
func (p *Picture) bend(i int) float64 {
	e := p.edges[i]
	others := func(edges []edge) float64 {
		return float64(len(slices.DeleteFunc(slices.Clone(edges), func(o edge) bool {
			return min(o.from, o.to) != min(e.from, e.to) || max(o.from, o.to) != max(e.from, e.to)
		})))
	}
	before, after := others(p.edges[:i]), others(p.edges[i+1:])
	switch {
	case e.from == e.to:
		return 24 * before
	case e.from > e.to:
		return 24 * (after - before)
	}
	return 24 * (before - after)
}

type canvas struct{ strings.Builder }

func (c *canvas) printf(format string, args ...any) { fmt.Fprintf(c, format+"\n", args...) }

func (c *canvas) text(at r2.Vec, text, style string) {
	c.printf(`<text x="%.1f" y="%.1f" %s>%s</text>`, at.X, at.Y, style, html.EscapeString(text))
}

func (c *canvas) rect(b box, s nodeKind) {
	c.printf(`<rect x="%.1f" y="%.1f" width="%.1f" height="%.1f" rx="7" fill="%s" stroke="%s"/>`,
		b.centre.X-b.half.X, b.centre.Y-b.half.Y, 2*b.half.X, 2*b.half.Y, s.palette().fill, s.palette().stroke)
}

func (c *canvas) node(n node, b box) {
	c.printf(`<g><title>%s</title>`, html.EscapeString(caption(strings.TrimSpace(n.name+" "+n.note), 500)))
	c.rect(b, n.kind)
	c.text(r2.Vec{X: b.centre.X, Y: b.centre.Y - b.half.Y + 17.5}, caption(n.name, mostChars), `fill="#111"`)
	if n.note != "" {
		c.text(r2.Vec{X: b.centre.X, Y: b.centre.Y + 13}, caption(n.note, mostChars), `font-size="11" fill="#444"`)
	}
	c.printf(`</g>`)
}

// edge draws a quadratic curve with its label at the middle.
func (c *canvas) edge(e edge, from, to box, bend float64) {
	var start, control, end r2.Vec
	if e.from == e.to {
		top := r2.Sub(from.centre, r2.Vec{Y: from.half.Y + 1})
		start = r2.Sub(top, r2.Vec{X: 12})
		control = r2.Sub(top, r2.Vec{Y: 50 + bend})
		end = r2.Add(top, r2.Vec{X: 12})
	} else {
		way := r2.Unit(r2.Sub(to.centre, from.centre))
		control = r2.Add(r2.Scale(0.5, r2.Add(from.border(to.centre), to.border(from.centre))),
			r2.Scale(bend, r2.Vec{X: -way.Y, Y: way.X}))
		start, end = from.border(control), to.border(control)
	}
	thickness, ink := 1.0, "#666"
	if e.isUsed {
		thickness, ink = 2, e.colour()
	}
	c.printf(`<path d="M%.1f %.1f Q%.1f %.1f %.1f %.1f" fill="none" stroke="%s" stroke-width="%g"/>`,
		start.X, start.Y, control.X, control.Y, end.X, end.Y, e.colour(), thickness)
	if !e.isMutual {
		c.printf(`<path d="M1 0 L-10 4 L-10 -4 Z" fill="%s" transform="translate(%.1f %.1f) rotate(%.0f)"/>`,
			e.colour(), end.X, end.Y, math.Atan2(end.Y-control.Y, end.X-control.X)*180/math.Pi)
	}
	middle := r2.Scale(0.25, r2.Add(r2.Add(start, end), r2.Scale(2, control)))
	label := caption(e.label, mostChars)
	width := 0.8*textWidth(label) + 4
	c.printf(`<rect x="%.1f" y="%.1f" width="%.1f" height="13" fill="white"/>`, middle.X-width/2, middle.Y-6, width)
	c.text(r2.Add(middle, r2.Vec{Y: 4}), label, `font-size="11" fill="`+ink+`"`)
}
