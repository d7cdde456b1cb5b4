package graphfile

import (
	"bytes"
	"cmp"
	"context"
	"maps"
	"slices"
	"strconv"
	"strings"

	"folearn/internal/option"
	"folearn/internal/structure/delimited"
	"folearn/internal/structure/table"
	"folearn/internal/suggest"
	"folearn/structure"
)

// MaxEdgeColumns is the width up to which rows pass for edges without a header that says so.
const MaxEdgeColumns = 4

// undirected is the value of Gephi's column Type for an edge in both directions.
const undirected = "Undirected"

// ReadEdgeList reads a directed edge from each row: from the columns that a
// header calls source and target, or else from the first two. A row with only
// one end is a vertex. Further columns are attributes of the edges, named by
// the header or else weight, weight2, ... Gephi's column Type makes an edge
// undirected. The first row may instead give the numbers of vertices and edges.
func ReadEdgeList(
	ctx context.Context, b *structure.Builder, rows *delimited.Reader, first FirstRow, header delimited.Header,
) error {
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
		return rows.Errorf(option.Spell("the edges carry Python dictionaries; read them with {As networkx}"))
	}
	var held *counts
	if header != delimited.WithHeader {
		var err error
		if held, err = takeCounts(rows, first); err != nil {
			return err
		}
	}
	list := &edgeList{b: b, rows: rows, edges: b.Relation(Edges, 2), edgeHeader: edgeHeader{height: 1, to: 1}}
	if held == nil {
		list.edgeHeader = findEdgeHeader(b, rows.Sample(), header)
		for range list.height {
			rows.Next()
		}
	}
	if err := list.read(ctx); err != nil || held == nil {
		return err
	}
	if isCounts, err := held.confirm(b, list.edges.Len(), first); isCounts || err != nil {
		return err
	}
	cells := make([][]byte, rows.Width())
	for i, cell := range held.cells {
		cells[i] = []byte(cell)
	}
	defer list.flush()
	return list.add(cells)
}

// edgeList holds back the names of some edges, which are quicker to look up together.
type edgeList struct {
	edgeHeader
	b       *structure.Builder
	rows    *delimited.Reader
	edges   *structure.RelationBuilder
	weights []weightColumn
	columns [2]endColumn
	kind    int   // the column Type, or -1
	gaps    int   // rows in which a mark such as NULL stands for an end
	footer  error // set if the row before makes sense only as the last

	hasUndirected bool
	otherKinds    map[string]bool // than directed and undirected

	text     []byte
	ends     [][]byte
	elements []structure.Element
}

func (l *edgeList) read(ctx context.Context) error {
	sample := l.rows.Sample()[l.height:]
	err := l.addWeights(sample)
	l.columns = findEnds(l.b, l.edgeHeader, sample)
	l.otherKinds = map[string]bool{}
	l.kind = slices.IndexFunc(l.names, func(name string) bool { return strings.EqualFold(name, "type") })
	for err == nil && l.rows.Next() {
		if err = l.add(l.rows.Cells()); err == nil && len(l.ends) >= 256 {
			l.flush()
			err = ctx.Err()
		}
	}
	l.flush()
	noteLetterCase(l.b)
	if l.hasUndirected && len(l.otherKinds) > 0 {
		other := slices.Min(slices.Collect(maps.Keys(l.otherKinds)))
		l.b.Notef("edges of a type other than %s, such as %.40q, are read as directed", undirected, other)
	}
	if l.gaps > 0 {
		l.b.Notef("rows with a mark such as NULL or NA in place of an end give no edge; there are %d", l.gaps)
	}
	return cmp.Or(err, l.rows.Err())
}

func (l *edgeList) add(cells [][]byte) error {
	from, to := l.columns[0].name(cells), l.columns[1].name(cells)
	switch {
	case l.footer != nil:
		return l.footer
	case from == nil || to == nil:
		l.addIncomplete(cells, from, to)
		return nil
	}
	row := structure.Row(l.edges.Len() + len(l.ends)/2)
	if l.kind >= 0 {
		if err := l.setDirection(row, cells[l.kind]); err != nil {
			return err
		}
	}
	for _, w := range l.weights {
		if err := w.set(l.rows, string(cells[w.column]), row); err != nil {
			return err
		}
	}
	l.text = append(append(l.text, from...), to...)
	both := l.text[len(l.text)-len(from)-len(to):]
	l.ends = append(l.ends, both[:len(from)], both[len(from):])
	return nil
}

// setDirection reads a cell of the column Type. That may also hold kinds of edges, such as friend.
func (l *edgeList) setDirection(row structure.Row, kind []byte) error {
	switch {
	case bytes.EqualFold(kind, []byte(undirected)):
		l.edges.UndirectedRow(row)
		l.hasUndirected = true
	case len(kind) == 0, bytes.EqualFold(kind, []byte("directed")), l.otherKinds[string(kind)]:
	case suggest.IsSlip(string(kind), undirected):
		return l.rows.Errorf("the type %q is unknown; did you mean %q?", kind, undirected)
	default:
		l.otherKinds[string(kind)] = true
	}
	return nil
}

// addIncomplete adds the one vertex of a row that lacks an end. If the end is empty
// but there are further values, the row can only be the totals below the list.
func (l *edgeList) addIncomplete(cells [][]byte, from, to []byte) {
	l.flush()
	name := slices.Concat(from, to)
	hasValue := func(w weightColumn) bool { return !delimited.MissingNumber(string(cells[w.column])) }
	switch {
	case from == nil && len(cells[l.from]) > 0, to == nil && len(cells[l.to]) > 0:
		l.gaps++
	case slices.ContainsFunc(l.weights, hasValue):
		l.footer = l.rows.Errorf("the edge has values, but lacks its source or its target")
		l.b.Notef("the last row, %.60q, is no edge and is left out", bytes.Join(cells, []byte(", ")))
		return
	}
	if len(name) > 0 {
		l.b.ElementBytes(name)
	}
}

func (l *edgeList) flush() {
	l.elements = l.b.AppendElements(l.elements[:0], l.ends)
	for i := 0; i < len(l.elements); i += 2 {
		l.edges.Add(l.elements[i : i+2]...)
	}
	l.text, l.ends = l.text[:0], l.ends[:0]
}

// endsInDictionary reports whether a dictionary such as {'weight': 3} was split into the row's cells.
func endsInDictionary(row []string) bool {
	last := row[len(row)-1]
	endsInPart := strings.HasSuffix(last, "}") && !strings.HasPrefix(last, "{")
	return endsInPart && strings.Contains(strings.Join(row, " "), " {'")
}

// weightColumn is a further column of an edge list. The first rows decide its
// kind, since a list may be too long to hold as text.
type weightColumn struct {
	table.Spelling
	column int
	values *structure.AttributeBuilder
}

// addWeights makes an attribute of each further column. It is named by the
// header or else weight, with a number if that name is taken.
func (l *edgeList) addWeights(sample [][]string) error {
	taken := map[string]int{}
	for i := range l.rows.Width() {
		name := Weight
		if i < len(l.names) {
			name = l.names[i]
		}
		hasRowNumbers := i == 0 && name == "" // as R and pandas write them
		if i == l.from || i == l.to || hasRowNumbers {
			continue
		}
		name = cmp.Or(name, Weight)
		for base := name; taken[name] > 0; name = base + strconv.Itoa(taken[base]) {
			taken[base]++
		}
		taken[name] = 1
		spelling, err := table.InferSpelling(sampleColumn(sample, i), l.rows.Separator() == ';')
		if err != nil {
			return l.rows.Errorf("%s: %v", name, err)
		}
		spelling.Note(l.b, name)
		l.weights = append(l.weights, weightColumn{spelling, i, l.edges.Weight(name, spelling.Kind)})
	}
	hasThirdWord := len(l.weights) > 0 && l.weights[0].Kind == structure.Text
	if hasThirdWord && l.names == nil && l.rows.Separator() == delimited.Blanks {
		l.b.Note("the third word of each row is read as the edge's weight; " +
			"if names hold blanks, separate the columns by commas or tabs")
	}
	return nil
}

func (w weightColumn) set(rows *delimited.Reader, cell string, row structure.Row) error {
	value, ok := w.Read(cell)
	if !ok && w.Kind == structure.Number { // the first rows may not have shown the decimal mark
		value, ok = rows.Number(cell)
	}
	if !ok || value != "" && w.values.SetRow(row, value) != nil {
		return rows.Errorf("column %d: %.40q is not a %s, unlike the cells above", w.column+1, cell, w.Kind)
	}
	return nil
}

func sampleColumn(sample [][]string, i int) (cells []string) {
	for _, row := range sample {
		if i < len(row) {
			cells = append(cells, row[i])
		}
	}
	return cells
}
