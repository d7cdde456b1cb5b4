package explain

import (
	"fmt"
	"io"
	"strings"
)

// WriteDOT writes the picture for Graphviz.
func (p *Picture) WriteDOT(w io.Writer) error {
	escape := strings.NewReplacer(`\`, `\\`, `"`, `\"`, "&", "&amp;").Replace
	var b strings.Builder
	fmt.Fprintf(&b, "digraph {\n  graph [label=\"%s\", labelloc=t, fontname=Helvetica];\n", escape(p.heading()))
	b.WriteString("  node [shape=box, style=\"filled,rounded\", fontname=Helvetica];\n")
	b.WriteString("  edge [fontname=Helvetica, fontsize=10];\n")
	for i, n := range p.nodes {
		label := escape(caption(n.name, 60))
		if n.note != "" {
			label += `\n` + escape(caption(n.note, 60))
		}
		colours := n.kind.palette()
		fmt.Fprintf(&b, "  n%d [label=\"%s\", fillcolor=%q, color=%q];\n", i, label, colours.fill, colours.stroke)
	}
	for _, e := range p.edges {
		direction := "forward"
		if e.isMutual {
			direction = "none"
		}
		label := escape(caption(e.label, 60))
		fmt.Fprintf(&b, "  n%d -> n%d [label=\"%s\", color=%q, dir=%s];\n", e.from, e.to, label, e.colour(), direction)
	}
	_, err := io.WriteString(w, b.String()+"}\n")
	return err
}
