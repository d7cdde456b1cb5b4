package bench

import (
	"fmt"
	"image/color"
	"io"
	"math"
	"slices"
	"strconv"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// A measure is the vertical axis of one panel.
type measure struct {
	title       string
	logarithmic bool
	of          func(Point) (value float64, known bool)
}

func measures() []measure {
	return []measure{
		{"Wall time (seconds)", true, func(p Point) (float64, bool) {
			hasAnswer := p.Size != nil || p.Errors != nil
			return p.Wall, p.Wall > 0 && (hasAnswer || p.Status == Estimated)
		}},
		{"Elements read", true, func(p Point) (float64, bool) {
			if p.ElementsRead == nil {
				return 0, false
			}
			return float64(*p.ElementsRead), *p.ElementsRead > 0
		}},
		{"Peak memory, with mapped pages (MB)", false, func(p Point) (float64, bool) {
			return p.Memory, p.Memory > 0 && p.Size != nil
		}},
		{"Test error (%)", false, func(p Point) (float64, bool) {
			if p.Test == nil {
				return 0, false
			}
			return 100 * p.Test.ErrorRate(), true
		}},
	}
}

// Plot draws time, elements read, memory and test error against the sweep's
// axis, with one line for each learner. The format is "svg" or "png".
func (s Sweep) Plot(w io.Writer, format string, points []Point) error {
	const width, height = 9 * vg.Inch, 6 * vg.Inch
	canvas, err := draw.NewFormattedCanvas(width, height, format)
	if err != nil {
		return err
	}
	page := draw.New(canvas)
	page.SetColor(color.White) // dark pages show through an SVG otherwise
	page.Fill(page.Path())

	panels := [][]*plot.Plot{{}, {}}
	for i, m := range measures() {
		panel, err := s.panel(m, points)
		if err != nil {
			return err
		}
		panels[i/2] = append(panels[i/2], panel)
	}
	const pad = 4 * vg.Millimeter
	tiles := draw.Tiles{
		Rows: 2, Cols: 2, PadX: 2 * pad, PadY: pad, PadTop: 4 * pad, PadBottom: pad, PadLeft: pad, PadRight: pad,
	}
	for row, canvases := range plot.Align(panels, tiles, page) {
		for column, c := range canvases {
			panels[row][column].Draw(c)
		}
	}
	s.legend(page, points)
	_, err = canvas.WriteTo(w)
	return err
}

// style returns a learner's look, in colours that the colour-blind can tell apart.
func (s Sweep) style(learner string) (draw.LineStyle, draw.GlyphStyle) {
	colours := []color.RGBA{
		{0, 114, 178, 255}, {0, 158, 115, 255}, {204, 121, 167, 255}, {230, 159, 0, 255},
		{86, 180, 233, 255}, {0, 0, 0, 255}, {140, 140, 140, 255},
	}
	shapes := []draw.GlyphDrawer{draw.CircleGlyph{}, draw.BoxGlyph{}, draw.PyramidGlyph{}, draw.RingGlyph{}}
	i := slices.Index(s.Learners, learner)
	line := draw.LineStyle{Color: colours[i%len(colours)], Width: 1.5}
	shape := shapes[i%len(shapes)]
	if learner == Naive {
		line.Color, line.Dashes, shape = color.RGBA{213, 94, 0, 255}, []vg.Length{5, 3}, draw.SquareGlyph{}
	}
	return line, draw.GlyphStyle{Color: line.Color, Radius: 3, Shape: shape}
}

// legend names the learners at the top, in a second row if one is too short.
func (s Sweep) legend(page draw.Canvas, points []Point) {
	const margin = 8 * vg.Millimeter
	left, down := 2*margin, margin/2
	for _, learner := range s.Learners {
		ever := func(status string) bool {
			return slices.ContainsFunc(points, func(p Point) bool { return p.Learner == learner && p.Status == status })
		}
		name := learner
		if ever(Estimated) {
			name += " (scaled up from a sample)"
		} else if ever(TimedOut) {
			name += " (timed out)"
		}
		line, glyph := s.style(learner)
		legend := plot.NewLegend()
		legend.Top, legend.Left = true, true
		legend.TextStyle.Font.Variant = "Sans"
		legend.Add(name, &plotter.Line{LineStyle: line}, &plotter.Scatter{GlyphStyle: glyph})
		width := legend.ThumbnailWidth + legend.TextStyle.Width(name)
		if left+width > page.Max.X-margin/2 {
			left, down = 2*margin, down+2*margin/3
		}
		legend.XOffs, legend.YOffs = left, -down
		legend.Draw(page)
		left += width + margin
	}
}

func (s Sweep) panel(m measure, points []Point) (*plot.Plot, error) {
	p := plot.New()
	p.Title.Text = m.title
	p.X.Label.Text = map[Axis]string{SizeAxis: "elements", DegreeAxis: "degree", RankAxis: "rank",
		ParamsAxis: "parameters", ExamplesAxis: "examples"}[s.Axis]
	for _, text := range []*draw.TextStyle{&p.Title.TextStyle, &p.X.Label.TextStyle, &p.X.Tick.Label, &p.Y.Tick.Label} {
		text.Font.Variant = "Sans"
	}
	grid := plotter.NewGrid()
	grid.Vertical.Color, grid.Horizontal.Color = color.Gray{230}, color.Gray{230}
	p.Add(grid)
	for _, learner := range s.Learners {
		var xys plotter.XYs
		for _, point := range points {
			if y, known := m.of(point); known && point.Learner == learner {
				xys = append(xys, plotter.XY{X: float64(point.Value), Y: y})
			}
		}
		line, dots, err := plotter.NewLinePoints(xys)
		if err != nil {
			return nil, err
		}
		line.LineStyle, dots.GlyphStyle = s.style(learner)
		p.Add(line, dots)
	}
	s.scaleX(&p.X)
	scaleY(&p.Y, m.logarithmic)
	return p, nil
}

// scaleX puts a tick at each value of the sweep.
func (s Sweep) scaleX(axis *plot.Axis) {
	var ticks plot.ConstantTicks
	for _, value := range s.Values {
		ticks = append(ticks, plot.Tick{Value: float64(value), Label: abbreviate(float64(value))})
	}
	axis.Tick.Marker, axis.Min, axis.Max = ticks, float64(slices.Min(s.Values)), float64(slices.Max(s.Values))
	if axis.Min > 0 && axis.Max >= 8*axis.Min {
		axis.Scale = plot.LogScale{}
	}
}

// scaleY starts a linear axis at 0, and widens a logarithmic one to whole powers of ten.
func scaleY(axis *plot.Axis, logarithmic bool) {
	if !logarithmic || axis.Min > axis.Max { // the latter if nothing is drawn
		axis.Min, axis.Max = 0, max(1, 1.1*axis.Max)
		return
	}
	low := math.Floor(math.Log10(axis.Min))
	high := max(low+1, math.Ceil(math.Log10(axis.Max)))
	var ticks plot.ConstantTicks
	for power := low; power <= high; power += math.Ceil((high - low) / 10) {
		ticks = append(ticks, plot.Tick{Value: math.Pow(10, power), Label: abbreviate(math.Pow(10, power))})
	}
	axis.Scale, axis.Tick.Marker = plot.LogScale{}, ticks
	axis.Min, axis.Max = math.Pow(10, low), math.Pow(10, high)
}

func abbreviate(n float64) string {
	switch {
	case n >= 1e9:
		return fmt.Sprintf("%.0e", n)
	case n >= 1e6:
		return abbreviate(n/1e6) + "M"
	case n >= 1e3:
		return abbreviate(n/1e3) + "k"
	}
	return strconv.FormatFloat(n, 'g', 4, 64)
}
