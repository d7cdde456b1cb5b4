// Package xmldoc adds to the tokens of XML what the readers of whole documents
// share: the entities and defaults of a DOCTYPE, and namespaces whose prefixes
// stay known. It reads nothing but the bytes that it is given.
package xmldoc

import (
	"bytes"
	"encoding/xml"
	"errors"
	"fmt"
	"slices"

	"folearn/internal/structure/xmlscan"
)

// XMLNamespace is the namespace of the prefix xml.
const XMLNamespace = "http://www.w3.org/XML/1998/namespace"

// The kinds of token. An empty element gives a Start and an End.
const (
	Start = xmlscan.Start
	End   = xmlscan.End
	Text  = xmlscan.Text
)

// Reader yields the tokens within the root element, and checks that its tags
// pair up. The Space of a name is its prefix as written; see Namespace.
type Reader struct {
	Kind  xmlscan.Kind
	Name  xml.Name   // of a Start or End
	Attrs []xml.Attr // of a Start, less those that declare namespaces; valid until Next
	Text  []byte     // of a Text; valid until Next
	Notes []string   // on what is not read

	data    []byte
	scanner *xmlscan.Scanner
	names   map[string]xml.Name // spares an allocation for each name
	doctype doctype
	open    []int               // for each open element, the length of bound at its start
	rooted  bool                // the root element has started
	scope   map[string][]string // by prefix, the namespaces that open elements bind to it
	bound   []string            // those prefixes, outermost first
	err     error
}

// NewReader returns a Reader of data, which is UTF-8 unless it declares another
// encoding. UTF-16 must be decoded already.
func NewReader(data []byte) *Reader {
	return &Reader{
		data: data, scanner: xmlscan.New(bytes.NewReader(data)),
		names: map[string]xml.Name{}, scope: map[string][]string{"xml": {XMLNamespace}},
	}
}

func (r *Reader) name(written xmlscan.Name) xml.Name {
	name, ok := r.names[string(written)]
	if !ok {
		name = splitName(written)
		r.names[string(written)] = name
	}
	return name
}

func splitName(written xmlscan.Name) xml.Name {
	prefix, local := written.Split()
	return xml.Name{Space: string(prefix), Local: string(local)}
}

// Written returns a name as it stands in the file.
func Written(name xml.Name) string {
	if name.Space == "" {
		return name.Local
	}
	return name.Space + ":" + name.Local
}

// Namespace returns what a name's prefix stands for at the current Start.
// Without a prefix that is the default namespace, which attributes do not have.
func (r *Reader) Namespace(name xml.Name) string {
	if namespaces := r.scope[name.Space]; len(namespaces) > 0 {
		return namespaces[len(namespaces)-1]
	}
	if name.Space != "" {
		r.Fail(fmt.Errorf("the prefix of %s is not declared with xmlns:%s", Written(name), name.Space))
	}
	return ""
}

// Attr returns the value of the attribute with that name after any prefix, or "".
func (r *Reader) Attr(local string) string {
	for _, a := range r.Attrs {
		if a.Name.Local == local {
			return a.Value
		}
	}
	return ""
}

// Depth returns the number of open elements. That of a Start is one of them.
func (r *Reader) Depth() int { return len(r.open) }

// Fail ends the tokens, unless err is nil. The first error counts.
func (r *Reader) Fail(err error) {
	if r.err == nil {
		r.err = err
	}
}

// Err returns what ended the tokens early, after the name and the line, or nil.
func (r *Reader) Err(name string) error {
	if r.err == nil {
		return nil
	}
	err := r.err
	if syntax, ok := errors.AsType[*xml.SyntaxError](err); ok {
		err = r.doctype.explain(syntax.Msg)
	}
	return fmt.Errorf("%s:%d: %w", name, r.scanner.Line(), err)
}

// Next moves to the next token, and reports whether there is one.
func (r *Reader) Next() bool {
	for r.err == nil && r.scanner.Next() {
		r.Kind, r.Text = r.scanner.Kind, r.scanner.Text
		switch {
		case r.Kind == Start:
			r.err = r.start()
		case r.Kind == End:
			r.end()
		case r.Kind == xmlscan.Directive:
			r.err = r.declare(string(r.Text))
			continue
		case len(r.open) == 0 && len(bytes.TrimSpace(r.Text)) > 0:
			r.err = errors.New("there is text outside the root element")
		case len(r.open) == 0:
			continue
		}
		return r.err == nil
	}
	r.Fail(r.scanner.Err())
	if !r.rooted {
		r.Fail(errors.New("there is no XML element"))
	}
	return false
}

// Within is like Next, but is false at the End of the element that was open at that depth.
func (r *Reader) Within(depth int) bool { return r.Next() && len(r.open) >= depth }

// Skip moves from a Start to its End.
func (r *Reader) Skip() {
	for depth := r.Depth(); r.Within(depth); {
	}
}

func (r *Reader) start() error {
	if len(r.open) == 0 && r.rooted {
		return fmt.Errorf("<%s> is a second root element", r.scanner.Name)
	}
	r.open, r.rooted = append(r.open, len(r.bound)), true
	r.Name, r.Attrs = r.name(r.scanner.Name), r.Attrs[:0]
	for _, a := range r.scanner.Attrs {
		r.Attrs = append(r.Attrs, xml.Attr{Name: r.name(a.Name), Value: string(a.Value)})
	}
	attrs, err := r.doctype.complete(r.Name, r.Attrs)
	r.Attrs = slices.DeleteFunc(attrs, r.bind)
	return err
}

// bind applies an attribute if it declares a namespace.
func (r *Reader) bind(a xml.Attr) bool {
	prefix := a.Name.Local
	if a.Name == (xml.Name{Local: "xmlns"}) {
		prefix = ""
	} else if a.Name.Space != "xmlns" {
		return false
	}
	r.scope[prefix] = append(r.scope[prefix], a.Value)
	r.bound = append(r.bound, prefix)
	return true
}

func (r *Reader) end() {
	outer := r.open[len(r.open)-1]
	for _, prefix := range r.bound[outer:] {
		r.scope[prefix] = r.scope[prefix][:len(r.scope[prefix])-1]
	}
	r.Name = r.name(r.scanner.Name)
	r.open = r.open[:len(r.open)-1]
	r.bound = r.bound[:outer]
}

func (r *Reader) declare(directive string) error {
	if r.rooted || r.doctype.entities != nil {
		return errors.New("a declaration stands after the DOCTYPE or the start of the root element")
	}
	err := r.doctype.read(directive, r.data)
	r.scanner.SetEntities(r.doctype.entities)
	r.Notes = r.doctype.notes
	return err
}
