package markup

import (
	"bytes"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/ianaindex"

	"folearn/structure"
	"folearn/structure/document"
)

// ReadXML reads an XML document. Every element is a node, with the labels tag
// (its local name), namespace, text (its own, with blanks collapsed) and one
// for each attribute. If target is not empty, attributes of that name leave the
// tree and become labels. Errors begin with name.
func ReadXML(data []byte, name, target string) (*Tree, error) {
	r := &xmlReader{data: data, decoder: xml.NewDecoder(bytes.NewReader(data)), target: target,
		scope: map[string][]string{"xml": {xmlNamespace}}, prefixes: map[string]string{xmlNamespace: "xml"}, taken: map[string]bool{"xml": true}}
	r.decoder.CharsetReader = charsetReader
	if err := r.read(); err != nil {
		line, _ := r.decoder.InputPos()
		if syntax, ok := errors.AsType[*xml.SyntaxError](err); ok {
			err = r.doctype.explain(syntax.Msg)
		}
		return nil, fmt.Errorf("%s:%d: %w", name, line, err)
	}
	return r.finish(document.XML, name)
}

const xmlNamespace = "http://www.w3.org/XML/1998/namespace"

func charsetReader(charset string, input io.Reader) (io.Reader, error) {
	if strings.HasPrefix(strings.ToUpper(charset), "UTF-16") {
		return input, nil // its byte-order mark has had it decoded
	}
	encoding, err := ianaindex.IANA.Encoding(charset)
	if err != nil || encoding == nil {
		return nil, errors.New("the encoding is not known; save the file as UTF-8")
	}
	return encoding.NewDecoder().Reader(input), nil
}

type xmlReader struct {
	growing
	data     []byte
	decoder  *xml.Decoder
	target   string
	doctype  doctype
	frames   []frame
	text     []byte              // of the open elements, one after another
	scope    map[string][]string // by prefix, the namespaces that open elements bind to it
	bound    []string            // those prefixes, outermost first
	prefixes map[string]string   // by namespace, the prefix that labels use for it
	taken    map[string]bool     // those prefixes
}

// frame is an open element, with the lengths of text and bound at its start.
type frame struct {
	name        xml.Name
	text, bound int
}

func (r *xmlReader) read() error {
	for {
		token, err := r.decoder.RawToken()
		switch token := token.(type) {
		case xml.StartElement:
			err = r.startElement(token)
		case xml.EndElement:
			err = r.endElement(token.Name)
		case xml.CharData:
			if r.text = append(r.text, token...); len(r.open) == 0 && len(bytes.TrimSpace(token)) > 0 {
				err = errors.New("there is text outside the root element")
			}
		case xml.Directive:
			if len(r.parents) > 0 || r.decoder.Entity != nil {
				return errors.New("a declaration stands after the DOCTYPE or the start of the root element")
			}
			r.decoder.Entity, err = r.doctype.read(string(token), r.data)
			r.notes = append(r.notes, r.doctype.notes...)
		}
		switch {
		case errors.Is(err, io.EOF) && len(r.frames) > 0:
			return fmt.Errorf("the file ends before <%s> is closed", written(r.frames[len(r.frames)-1].name))
		case errors.Is(err, io.EOF) && len(r.parents) == 0:
			return errors.New("there is no XML element")
		case errors.Is(err, io.EOF):
			return nil
		case err != nil:
			return err
		}
	}
}

func written(name xml.Name) string {
	if name.Space == "" {
		return name.Local
	}
	return name.Space + ":" + name.Local
}

func (r *xmlReader) startElement(element xml.StartElement) error {
	if len(r.open) == 0 && len(r.parents) > 0 {
		return fmt.Errorf("<%s> is a second root element", written(element.Name))
	}
	node := r.start()
	r.frames = append(r.frames, frame{element.Name, len(r.text), len(r.bound)})
	attributes, err := r.doctype.complete(element)
	if err != nil {
		return err
	}
	attributes = slices.DeleteFunc(attributes, r.bind)
	namespace, err := r.namespace(element.Name)
	if r.set(node, document.Tag, element.Name.Local, true); namespace != "" {
		r.set(node, document.Namespace, namespace, true)
	}
	for i := 0; i < len(attributes) && err == nil; i++ {
		err = r.attribute(node, attributes[i])
	}
	return err
}

// bind applies an attribute if it declares a namespace.
func (r *xmlReader) bind(a xml.Attr) bool {
	prefix := a.Name.Local
	if a.Name == (xml.Name{Local: "xmlns"}) {
		prefix = ""
	} else if a.Name.Space != "xmlns" {
		return false
	}
	r.scope[prefix], r.bound = append(r.scope[prefix], a.Value), append(r.bound, prefix)
	return true
}

func (r *xmlReader) namespace(name xml.Name) (string, error) {
	if namespaces := r.scope[name.Space]; len(namespaces) > 0 {
		return namespaces[len(namespaces)-1], nil
	} else if name.Space != "" {
		return "", fmt.Errorf("the prefix of %s is not declared with xmlns:%s", written(name), name.Space)
	}
	return "", nil
}

// labelName gives one name to attributes of one namespace, whatever prefix each is written with.
func (r *xmlReader) labelName(name xml.Name) (string, error) {
	switch {
	case name.Space != "":
	case name.Local == document.Tag || name.Local == document.Text || name.Local == document.Namespace:
		return "@" + name.Local, nil
	default:
		return name.Local, nil
	}
	namespace, err := r.namespace(name)
	if r.prefixes[namespace] == "" {
		if r.prefixes[namespace] = name.Space; r.taken[name.Space] {
			r.prefixes[namespace] = "{" + namespace + "}"
		}
		r.taken[name.Space] = true
	}
	return r.prefixes[namespace] + ":" + name.Local, err
}

func (r *xmlReader) attribute(node structure.Element, a xml.Attr) error {
	name, err := r.labelName(a.Name)
	switch c := r.byName[name]; {
	case err != nil:
		return err
	case name == r.target:
		r.Labelled, r.Labels = append(r.Labelled, node), append(r.Labels, a.Value)
	case c != nil && c.nodes[len(c.nodes)-1] == node:
		return fmt.Errorf("the attribute %s is given twice", name)
	case c == nil && len(r.columns) >= MaxLabels:
		return fmt.Errorf("there are more than %d different names of attributes", MaxLabels)
	default:
		r.set(node, name, strings.Map(blankAsSpace, a.Value), false)
	}
	return nil
}

func isBlank(r rune) bool { return r < utf8.RuneSelf && strings.ContainsRune(" \t\r\n", r) }

func blankAsSpace(r rune) rune {
	if isBlank(r) {
		return ' '
	}
	return r
}

func (r *xmlReader) endElement(name xml.Name) error {
	if len(r.frames) == 0 {
		return fmt.Errorf("</%s> closes no element", written(name))
	}
	f := r.frames[len(r.frames)-1]
	if f.name != name {
		return fmt.Errorf("<%s> is closed by </%s>", written(f.name), written(name))
	}
	if words := bytes.FieldsFunc(r.text[f.text:], isBlank); len(words) > 0 {
		r.set(r.open[len(r.open)-1], document.Text, string(bytes.Join(words, []byte(" "))), true)
	}
	for _, prefix := range r.bound[f.bound:] {
		r.scope[prefix] = r.scope[prefix][:len(r.scope[prefix])-1]
	}
	r.text, r.bound, r.frames = r.text[:f.text], r.bound[:f.bound], r.frames[:len(r.frames)-1]
	r.end()
	return nil
}
