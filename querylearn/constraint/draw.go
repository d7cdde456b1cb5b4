package constraint

import (
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"text/tabwriter"

	"folearn/querylearn/constraint/internal/shape"
)

// Draw shows an assignment to a person: arrays as grids with a dot for an open cell, and a few values as a list.
func (vs Variables) Draw(values []int) string {
	const few = 4
	var text strings.Builder
	layout := vs.layout()
	for _, a := range layout.Arrays {
		set := slices.DeleteFunc(slices.Clone(a.Vars), func(v int) bool { return values[v] == Unset })
		if a.Regular && (len(set) > few || len(set) == len(a.Vars)) {
			drawArray(&text, layout, a, values)
			continue
		}
		for _, v := range set {
			fmt.Fprintf(&text, "%s = %d\n", vs[v].Name, values[v])
		}
	}
	return text.String()
}

// drawArray labels each row with its indices. Of three or more dimensions, the last two share a row.
func drawArray(text io.Writer, layout *shape.Layout, a *shape.Array, values []int) {
	last := len(a.Ranges) - 1
	width, labelled := a.Ranges[last].Size(), last
	if last >= 2 && width*a.Ranges[last-1].Size() <= 24 {
		width, labelled = width*a.Ranges[last-1].Size(), last-1
	}
	w := tabwriter.NewWriter(text, 0, 0, 0, ' ', tabwriter.AlignRight)
	for row := range slices.Chunk(a.Vars, width) {
		line := strings.TrimSuffix(shape.Cell(a.Name, layout.Index[row[0]][:labelled]), "]")
		if labelled > 0 {
			line += strings.Repeat(",_", last+1-labelled) + "]"
		}
		line += ":\t"
		for i, v := range row {
			if i > 0 && i%a.Ranges[last].Size() == 0 {
				line += " |\t"
			}
			if values[v] == Unset {
				line += " .\t"
			} else {
				line += " " + strconv.Itoa(values[v]) + "\t"
			}
		}
		fmt.Fprintln(w, line)
	}
	_ = w.Flush() // it writes to memory
}
