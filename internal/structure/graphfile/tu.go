package graphfile

import (
	"cmp"
	"context"
	"fmt"
	"strconv"

	"folearn/internal/files"
	"folearn/internal/structure/lines"
	"folearn/structure"
)

// Collection is what a TU collection has besides its structure.
type Collection struct {
	Graphs     []string // the names of their elements
	Labels     []string // one per graph, or none
	LabelsPath string
	Files      []string // all that were read
}

// ReadTU reads a collection of graphs in the TU Dortmund format, from the files
// stem_A.txt, stem_graph_indicator.txt and the optional ones. The vertices are
// 1, 2, ... and the graphs g1, g2, ... Labels become the Text attributes label
// and edge_label, and attributes the numbers attribute1, edge_attribute1,
// graph_attribute1, ...
func ReadTU(ctx context.Context, b *structure.Builder, stem string) (*Collection, error) {
	t := &tu{ctx: ctx, stem: stem}
	g := newGraph(b)
	var owners []int // by vertex
	graphs := 0
	t.read("graph_indicator", required, func(in *lines.Reader, _ int) error {
		owner, err := vertex(in, in.Text(), maxVertices)
		owners, graphs = append(owners, int(owner)), max(graphs, int(owner)+1)
		return err
	})
	vertices := len(owners)
	if t.err == nil && graphs > vertices {
		t.err = fmt.Errorf("%s: a graph has the number %d, but there are only %d vertices",
			t.Files[0], graphs, vertices)
	}
	b.Numbered(vertices)
	t.read("A", required, func(in *lines.Reader, _ int) error {
		if len(in.Fields()) != 2 {
			return in.Errorf("expected two vertices, but found %.40q", in.Text())
		}
		return g.numberedEdge(in, in.Fields(), true)
	})
	for number := 1; number <= graphs && t.err == nil; number++ {
		t.Graphs = append(t.Graphs, graphName(number))
		b.Element(graphName(number))
	}
	partOf := b.Relation(PartOf, 2)
	for v, owner := range owners {
		partOf.Add(structure.Element(v), structure.Element(vertices+owner))
	}
	t.readColumns("node_labels", g.ofVertices, "label", 0, vertices)
	t.readColumns("node_attributes", g.ofVertices, "attribute", 0, vertices)
	t.readColumns("edge_labels", g.ofEdges, "edge_label", 0, g.edges.Len())
	t.readColumns("edge_attributes", g.ofEdges, "edge_attribute", 0, g.edges.Len())
	t.readColumns("graph_attributes", g.ofVertices, "graph_attribute", vertices, graphs)
	t.LabelsPath = t.read("graph_labels", graphs, func(in *lines.Reader, _ int) error {
		t.Labels = append(t.Labels, string(in.Text()))
		return nil
	})
	if t.err != nil {
		return nil, t.err
	}
	return &t.Collection, g.finish(stem)
}

// tu reads the files of a collection in turn, and keeps the first error.
type tu struct {
	Collection
	ctx  context.Context
	stem string
	err  error
}

// required stands for the number of lines of a file that must exist.
const required = -1

// read calls each for the lines of one file, and returns its path.
func (t *tu) read(part string, count int, each func(in *lines.Reader, i int) error) string {
	path := t.stem + "_" + part + ".txt"
	for _, suffix := range []string{".gz", ".xz"} {
		if !files.Exists(path) && files.Exists(path+suffix) {
			path += suffix
		}
	}
	if t.err != nil || count != required && !files.Exists(path) {
		return ""
	}
	file, err := files.Open(path)
	if err != nil {
		t.err = err
		return ""
	}
	defer file.Close()
	t.Files = append(t.Files, path)
	in, found := lines.NewReader(t.ctx, file, path), 0
	for ; t.err == nil && in.Next(); found++ {
		t.err = each(in, found)
	}
	t.err = cmp.Or(t.err, in.Err())
	if t.err == nil && count != required && found != count {
		t.err = fmt.Errorf("%s: the file has %d lines, but should have %d", path, found, count)
	}
	return path
}

// readColumns reads a file that has a line for each key from first on.
func (t *tu) readColumns(part string, cs *columns, name string, first, count int) {
	labels := part == "node_labels" || part == "edge_labels"
	var found []*column
	t.read(part, count, func(in *lines.Reader, i int) error {
		for j, field := range in.Fields() {
			if j == len(found) {
				numbered := name + strconv.Itoa(j+1)
				if labels && j == 0 {
					numbered = name
				}
				found = append(found, cs.get(numbered))
				found[j].isText = labels
			}
			found[j].add(uint32(first+i), string(field))
		}
		return nil
	})
}
