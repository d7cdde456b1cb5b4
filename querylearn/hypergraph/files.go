package hypergraph

import (
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"folearn/internal/files"
	"folearn/internal/lists"
	"folearn/internal/sheet"
	"folearn/internal/structure/delimited"
)

// ReadItems reads the names of items from the first column of a table, or one a line.
func ReadItems(path string) ([]string, error) {
	rows, err := delimited.Open(path)
	if err != nil {
		return nil, err
	}
	if rows.Separator() == delimited.Blanks && path != files.Stdin {
		// Names may have spaces in them.
		rows.Close()
		if rows, err = delimited.Open(path, delimited.WithSeparator(delimited.None)); err != nil {
			return nil, err
		}
	}
	defer rows.Close()
	var names []string
	lines := map[string]int{}
	for row, above := 0, rowsAboveItems(rows); rows.Next(); row++ {
		name := string(rows.Cells()[0])
		switch {
		case row < above:
			continue
		case name == "":
			return nil, rows.Errorf("the item has no name")
		case lines[name] > 0:
			return nil, rows.Errorf("%q is on line %d too", name, lines[name])
		}
		names, lines[name] = append(names, name), rows.Line()
	}
	if rows.Err() == nil && len(names) < 2 {
		return nil, fmt.Errorf("%s: there must be at least two items, one a line", files.Name(path))
	}
	return names, rows.Err()
}

// rowsAboveItems counts the header and any titles. In a single column only a
// usual heading tells them from names.
func rowsAboveItems(rows *delimited.Reader) int {
	headings := []string{
		"item", "items", "name", "names", "sample", "samples", "compound", "compounds", "reagent", "reagents",
	}
	sample := rows.Sample()
	at := slices.IndexFunc(sample[:min(4, len(sample))], func(row []string) bool {
		return slices.Contains(headings, strings.ToLower(row[0]))
	})
	if at < 0 && rows.HasHeader() {
		return 1
	}
	return at + 1
}

// ReadResults reads a table with the columns pool and result, which must cover
// every pool. Without a header they are the first and the last.
func (d *Design) ReadResults(path string) ([]bool, error) {
	rows, err := delimited.Open(path)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	positive, lines := make([]bool, d.Pools()), make([]int, d.Pools())
	poolAt, resultAt := 0, rows.Width()-1
	for first := true; rows.Next(); first = false {
		cells := rows.Strings()
		if len(cells) < 2 {
			return nil, rows.Errorf("expected the two columns pool and result")
		}
		if _, err := strconv.Atoi(cells[0]); first && err != nil && isHeading(cells[resultAt]) {
			poolAt, resultAt = columnOf(cells, "pool", poolAt), columnOf(cells, "result", resultAt)
			continue
		}
		pool, ok := wholeNumber(rows, cells[poolAt])
		if !ok || pool < 1 || pool > d.Pools() {
			return nil, rows.Errorf("%q is not a pool: they run from 1 to %d", cells[poolAt], d.Pools())
		}
		result, ok := delimited.Truth(strings.TrimSuffix(cells[resultAt], ".0"))
		switch {
		case !ok:
			return nil, rows.Errorf("the result of pool %d is %q: write 1 or 0, yes or no, positive or negative",
				pool, cells[resultAt])
		case lines[pool-1] > 0 && positive[pool-1] != result:
			return nil, rows.Errorf("pool %d has the opposite result on line %d", pool, lines[pool-1])
		}
		positive[pool-1], lines[pool-1] = result, rows.Line()
	}
	if missing := slices.Index(lines, 0); rows.Err() == nil && missing >= 0 {
		return nil, fmt.Errorf("%s: pool %d has no result; all %d pools need one", files.Name(path), missing+1, d.Pools())
	}
	return positive, rows.Err()
}

func wholeNumber(rows *delimited.Reader, cell string) (int, bool) {
	digits, _ := rows.Number(cell)
	x, err := strconv.ParseFloat(digits, 64)
	return int(x), err == nil && x == float64(int(x))
}

func isHeading(cell string) bool {
	_, isResult := delimited.Truth(cell)
	return !isResult
}

func columnOf(header []string, name string, otherwise int) int {
	if i := slices.IndexFunc(header, func(cell string) bool { return strings.EqualFold(cell, name) }); i >= 0 {
		return i
	}
	return otherwise
}

// WriteSheet writes CSV with a line for each pool: its place on 96-well plates,
// its items, and an empty result. Filled in, it serves [Design.ReadResults].
func (d *Design) WriteSheet(w io.Writer) error {
	table := sheet.NewWriter(w, "pool", "plate", "well", "size", "items", "result")
	for pool, items := range d.Members() {
		well := fmt.Sprintf("%c%d", 'A'+pool%96/12, pool%12+1)
		err := table.Write(strconv.Itoa(pool+1), strconv.Itoa(pool/96+1), well, strconv.Itoa(len(items)),
			strings.Join(d.Names(items), " + "), "")
		if err != nil {
			return err
		}
	}
	return table.Flush()
}

// Name returns an item's name, or its number counted from 1.
func (d *Design) Name(item int) string {
	if len(d.spec.Names) > 0 {
		return d.spec.Names[item]
	}
	return strconv.Itoa(item + 1)
}

// Names returns the Name of each item.
func (d *Design) Names(items []int) []string { return append([]string{}, lists.Map(items, d.Name)...) }
