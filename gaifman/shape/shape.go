// Package shape builds the structures of textbook examples from names such as
// "order:7" and "cycle:3+cycle:3".
package shape

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"folearn/structure"
)

// MaxSize is the most elements that a shape may have.
const MaxSize = 2000

// Help lists the shapes, for people.
const Help = "order:N, path:N, cycle:N, clique:N, star:N, empty:N or grid:NxM, or several joined by +"

// Is reports whether text begins as the name of a shape does.
func Is(text string) bool {
	kind, _, found := strings.Cut(text, ":")
	return found && slices.Contains([]string{"order", "path", "cycle", "clique", "star", "empty", "grid"}, kind)
}

// Build returns the disjoint union of the shapes that text names. Its elements
// are 1, 2, ... An order has the relation less, and the others the symmetric E.
func Build(text string) (*structure.Structure, error) {
	b := structure.NewBuilder()
	for part := range strings.SplitSeq(text, "+") {
		kind, n, width, ok := parse(strings.TrimSpace(part))
		if !ok {
			return nil, fmt.Errorf("%q is no shape: write %s", part, Help)
		}
		if b.Size()+n > MaxSize {
			return nil, fmt.Errorf("%s: a shape has at most %d elements", text, MaxSize)
		}
		add(b, kind, n, width)
	}
	return b.Build()
}

func parse(part string) (kind string, n, width int, ok bool) {
	kind, size, _ := strings.Cut(part, ":")
	width = 1
	if kind == "grid" {
		var columns string
		size, columns, _ = strings.Cut(size, "x")
		width, _ = strconv.Atoi(columns)
	}
	n, _ = strconv.Atoi(size)
	return kind, min(n, MaxSize+1) * min(width, MaxSize+1), width, Is(part) && n > 0 && width > 0
}

func add(b *structure.Builder, kind string, n, width int) {
	name, first := "E", b.Size()
	if kind == "order" {
		name = "less"
	}
	r := b.Relation(name, 2)
	for j := range n {
		to := b.Element(strconv.Itoa(first + j + 1))
		for i := range j {
			if from := structure.Element(first + i); joined(kind, i, j, n, width) {
				r.Add(from, to)
				if kind != "order" {
					r.Add(to, from)
				}
			}
		}
	}
}

// joined reports whether the elements i < j of a shape are related.
func joined(kind string, i, j, n, width int) bool {
	switch kind {
	case "path":
		return j == i+1
	case "cycle":
		return j == i+1 || j-i == n-1
	case "star":
		return i == 0
	case "grid":
		return j == i+width || j == i+1 && j%width != 0
	}
	return kind != "empty"
}
