package load

import (
	"bytes"
	"encoding/xml"
	"fmt"
	"io"
	"strings"

	"folearn/internal/files"
	"folearn/internal/option"
)

// refuseUnread returns an error that names the kind of file, if it is one that no reader takes. Such a file would
// otherwise be misread as rows or as faulty Prolog.
func refuseUnread(path string, head []byte) error {
	const asTurtle = "save it as Turtle or RDF/XML"
	ext, root := files.Ext(path), rootElement(head)
	first := strings.ToLower(firstLine(head, "%", "#"))
	var kind, advice string
	switch {
	case ext == ".las" || hasLineWith(head, "#modeh(", "#modeb(", "#pos(", "#neg("):
		kind = "ILASP and FastLAS tasks"
		advice = "write the facts in bk.pl, and the examples in exs.pl as pos(f(a)). and neg(f(b))."
	case hasLineWith(head, "metarule(") && bytes.Contains(head, []byte("metagol")):
		kind = "Metagol tasks"
		advice = option.Spell("write the examples in a file as pos(f(a)). and neg(f(b))., " +
			"and read the facts with {As prolog}")
	case root == "gexf" && ext != ".xml", startsWithAny(first, "*vertices ", "*network"):
		kind, advice = "GEXF and Pajek files", "save the graph as GraphML or GML"
	case root == "Ontology" && ext != ".xml":
		kind, advice = "ontologies in OWL/XML", asTurtle
	case ext == ".ofn" || ext == ".owl" && strings.HasPrefix(first, "prefix("):
		kind, advice = "ontologies in OWL's functional syntax", asTurtle
	case ext == ".omn" || ext == ".owl" && strings.HasPrefix(first, "prefix:"):
		kind, advice = "ontologies in Manchester syntax", asTurtle
	case hasExtension(path, ".obo .jsonld .trig"):
		kind, advice = "OBO, JSON-LD and TriG files", asTurtle
	default:
		return nil
	}
	return fmt.Errorf("%s: %s are not read; %s", files.Name(path), kind, advice)
}

// hasLineWith reports whether a line of head begins with one of the starts.
func hasLineWith(head []byte, starts ...string) bool {
	for line := range strings.Lines(string(head)) {
		if startsWithAny(strings.TrimSpace(line), starts...) {
			return true
		}
	}
	return false
}

// rootElement returns the local name of the first element, if head is the start of XML.
func rootElement(head []byte) string {
	if !bytes.HasPrefix(bytes.TrimSpace(head), []byte("<")) {
		return ""
	}
	decoder := xml.NewDecoder(bytes.NewReader(bytes.ToValidUTF8(head, nil)))
	decoder.Strict = false // the entities are not known
	decoder.CharsetReader = func(_ string, r io.Reader) (io.Reader, error) { return r, nil }
	for {
		switch token, _ := decoder.RawToken(); token := token.(type) {
		case nil:
			return ""
		case xml.StartElement:
			return token.Name.Local
		}
	}
}
