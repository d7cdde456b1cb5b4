package graphfile

import (
	"bytes"
	"context"
	"slices"
	"strconv"
	"strings"

	"folearn/structure"
	"folearn/structure/delimited"
	"folearn/structure/table"
)

// ReadEdgeList reads a directed edge from each row: from the columns that a
// header calls source and target, or else from the first two. A row with only
// a source is a vertex. Further columns are attributes of the edges, named by
// the header or else weight, weight2, ...
func ReadEdgeList(ctx context.Context, b *structure.Builder, rows *delimited.Reader) error {
	if len(rows.Sample()) == 0 { // the input is empty, or its first row is faulty
		rows.Next()
		return rows.Err()
	}
	if rows.Width() == 1 {
		rows.Next()
		return rows.Errorf("an edge needs two columns, but there is one")
	}
	if slices.ContainsFunc(rows.Sample(), endsInDictionary) {
		rows.Next()
		return rows.Errorf("the edges carry Python dictionaries; in NetworkX, save with write_graphml or write_weighted_edgelist")
	}
	header := findEdgeHeader(b, rows.Sample())
	for range header.rows {
		rows.Next()
	}
	sample, from, to := rows.Sample()[header.rows:], header.from, header.to
	edges := b.Relation(Edges, 2)
	keys := []int{from, to}
	if header.names != nil && header.names[0] == "" { // R and pandas write row numbers there
		keys = append(keys, 0)
	}
	weights, err := addWeights(b, rows, columnNames(header.names, rows.Width(), Weight, keys...), sample)
	if err != nil {
		return err
	}
	var batch edgeBatch
	for rows.Next() {
		cells := rows.Cells()
		switch {
		case len(cells[from]) == 0:
			return rows.Errorf("the edge has no source")
		case len(cells[to]) == 0 && len(bytes.Join(cells, nil)) > len(cells[from]):
			return rows.Errorf("the edge has no target")
		case len(cells[to]) == 0:
			batch.flush(b, edges)
			b.ElementBytes(cells[from])
			continue
		}
		for _, w := range weights {
			if err := w.set(rows, structure.Row(edges.Len()+len(batch.names)/2)); err != nil {
				return err
			}
		}
		batch.add(cells[from])
		if batch.add(cells[to]); len(batch.names) >= 256 {
			if batch.flush(b, edges); ctx.Err() != nil {
				return ctx.Err()
			}
		}
	}
	batch.flush(b, edges)
	return rows.Err()
}

// endsInDictionary reports whether a dictionary such as {'weight': 3} was split into the row's cells.
func endsInDictionary(row []string) bool {
	last := row[len(row)-1]
	return strings.HasSuffix(last, "}") && !strings.HasPrefix(last, "{") && strings.Contains(strings.Join(row, " "), " {'")
}

// edgeBatch holds the names of some edges, which are quicker to look up together.
type edgeBatch struct {
	text     []byte
	names    [][]byte
	elements []structure.Element
}

func (batch *edgeBatch) add(name []byte) {
	batch.text = append(batch.text, name...)
	batch.names = append(batch.names, batch.text[len(batch.text)-len(name):])
}

func (batch *edgeBatch) flush(b *structure.Builder, edges *structure.RelationBuilder) {
	batch.elements = b.AppendElements(batch.elements[:0], batch.names)
	for i := 0; i < len(batch.elements); i += 2 {
		edges.Add(batch.elements[i : i+2]...)
	}
	batch.text, batch.names = batch.text[:0], batch.names[:0]
}

// weightColumn is a further column of an edge list. The first rows decide its
// kind, since a list may be too long to hold as text.
type weightColumn struct {
	table.Spelling
	column int
	values *structure.AttributeBuilder
}

func addWeights(b *structure.Builder, rows *delimited.Reader, names []string, sample [][]string) ([]weightColumn, error) {
	var weights []weightColumn
	for i, name := range names {
		if name == "" {
			continue
		}
		spelling, err := inferSpelling(b, rows, name, sampleColumn(sample, i))
		if err != nil {
			return nil, rows.Errorf("%s: %v", name, err)
		}
		weights = append(weights, weightColumn{spelling, i, b.Relation(Edges, 2).Weight(name, spelling.Kind)})
	}
	return weights, nil
}

func (w weightColumn) set(rows *delimited.Reader, row structure.Row) error {
	cell := string(rows.Cells()[w.column])
	value, ok := w.Read(cell)
	if !ok && w.Kind == structure.Number { // the first rows may not have shown the decimal mark
		value, ok = rows.Number(cell)
	}
	if !ok || value != "" && w.values.SetRow(row, value) != nil {
		return rows.Errorf("column %d: %.40q is not a %s, unlike the cells above", w.column+1, cell, w.Kind)
	}
	return nil
}

func inferSpelling(b *structure.Builder, rows *delimited.Reader, name string, cells []string) (table.Spelling, error) {
	spelling, err := table.InferSpelling(cells, rows.Separator() == ';')
	if spelling.Odd != "" {
		b.Notef("all of %s is read as text, because of %.40q", name, spelling.Odd)
	}
	return spelling, err
}

func sampleColumn(sample [][]string, i int) (cells []string) {
	for _, row := range sample {
		if i < len(row) {
			cells = append(cells, row[i])
		}
	}
	return cells
}

// columnNames returns distinct names for the columns: those of the header,
// which may be nil, or else fallback, fallback2, ... The keys get "".
func columnNames(header []string, width int, fallback string, keys ...int) []string {
	names, taken := make([]string, width), map[string]int{}
	for i := range names {
		if slices.Contains(keys, i) {
			continue
		}
		name := fallback
		if i < len(header) && header[i] != "" {
			name = header[i]
		}
		for base := name; taken[name] > 0; name = base + strconv.Itoa(taken[base]) {
			taken[base]++
		}
		names[i], taken[name] = name, 1
	}
	return names
}
