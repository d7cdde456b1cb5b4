package markup

import (
	"encoding/xml"
	"fmt"
	"strings"

	"folearn/internal/structure/document"
	"folearn/internal/structure/xmldoc"
	"folearn/structure"
)

// ReadXML reads an XML document. Every element is a node, with the labels tag
// (its local name), namespace, text (its own, with blanks collapsed) and one
// for each attribute. If target is not empty, attributes of that name leave the
// tree and become labels. Errors begin with name.
func ReadXML(data []byte, name, target string) (*Tree, error) {
	r := &xmlReader{
		in: xmldoc.NewReader(data), target: target,
		prefixes: map[string]string{xmldoc.XMLNamespace: "xml"}, taken: map[string]bool{"xml": true},
	}
	for r.in.Next() {
		switch r.in.Kind {
		case xmldoc.Start:
			r.startElement()
		case xmldoc.End:
			r.endElement()
		case xmldoc.Text:
			r.text = append(r.text, r.in.Text...)
		}
	}
	if err := r.in.Err(name); err != nil {
		return nil, err
	}
	return r.finish(document.XML, name, r.in.Notes...)
}

type xmlReader struct {
	treeBuilder
	in       *xmldoc.Reader
	target   string
	text     []byte            // of the open elements, one after another
	starts   []int             // of each in text
	prefixes map[string]string // by namespace, the prefix that labels use for it
	taken    map[string]bool   // those prefixes
}

func (r *xmlReader) startElement() {
	node := r.start()
	r.starts = append(r.starts, len(r.text))
	r.column(document.Tag).addText(node, r.in.Name.Local)
	if namespace := r.in.Namespace(r.in.Name); namespace != "" {
		r.column(document.Namespace).addText(node, namespace)
	}
	for _, a := range r.in.Attrs {
		r.attribute(node, r.labelName(a.Name), a.Value)
	}
}

// labelName gives one name to attributes of one namespace, whatever prefix each is written with.
func (r *xmlReader) labelName(name xml.Name) string {
	switch {
	case name.Space != "":
	case name.Local == document.Tag || name.Local == document.Text || name.Local == document.Namespace:
		return "@" + name.Local
	default:
		return name.Local
	}
	namespace := r.in.Namespace(name)
	if r.prefixes[namespace] == "" {
		r.prefixes[namespace] = name.Space
		if r.taken[name.Space] {
			r.prefixes[namespace] = "{" + namespace + "}"
		}
		r.taken[name.Space] = true
	}
	return r.prefixes[namespace] + ":" + name.Local
}

func (r *xmlReader) attribute(node structure.Element, name, value string) {
	switch c := r.byName[name]; {
	case name == r.target:
		r.Labelled, r.Labels = append(r.Labelled, node), append(r.Labels, value)
	case c != nil && c.nodes[len(c.nodes)-1] == node:
		r.in.Fail(fmt.Errorf("the attribute %s is given twice", name))
	case c == nil && len(r.columns) >= maxLabels:
		r.in.Fail(fmt.Errorf("there are more than %d different names of attributes", maxLabels))
	default:
		r.column(name).add(node, blanksToSpaces.Replace(value))
	}
}

var blanksToSpaces = strings.NewReplacer("\n", " ", "\t", " ", "\r", " ")

func (r *xmlReader) endElement() {
	start := r.starts[len(r.starts)-1]
	isBlank := func(c rune) bool { return c <= ' ' }
	if words := strings.FieldsFunc(string(r.text[start:]), isBlank); len(words) > 0 {
		r.column(document.Text).addText(r.open[len(r.open)-1], strings.Join(words, " "))
	}
	r.text, r.starts = r.text[:start], r.starts[:len(r.starts)-1]
	r.end()
}
