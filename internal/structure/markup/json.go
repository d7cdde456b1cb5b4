package markup

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"

	"folearn/internal/structure/document"
	"folearn/structure"
)

// maxJSONDepth is the limit of jsontext.
const maxJSONDepth = 10_000

// ReadJSON reads a JSON value, or several (JSON Lines) as one array. Every
// value is a node, with the labels type, key (of a member), text (of a string,
// true or false) and value (of a number). If target is not empty, members with
// that key leave the tree and become the labels of their objects. Errors begin with name.
func ReadJSON(data []byte, name, target string) (*Tree, error) {
	if !utf8.Valid(data) {
		return nil, fmt.Errorf("%s: the text is not UTF-8; save it as UTF-8", name)
	}
	// An escape of half a surrogate pair counts as invalid UTF-8, and JavaScript writes those.
	in := jsontext.NewDecoder(bytes.NewBuffer(data),
		jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
	r := &jsonReader{in: in, target: target}
	var err error
	for err == nil {
		err = r.next()
	}
	offset := in.InputOffset()
	if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		offset, err = syntax.ByteOffset, syntax.Err
	}
	switch {
	case errors.Is(err, io.ErrUnexpectedEOF):
		err = errors.New("the JSON ends too early")
	case in.StackDepth() == maxJSONDepth:
		err = fmt.Errorf("the document is nested more than %d deep", maxJSONDepth)
	case errors.Is(err, io.EOF) && len(r.parents) == 0:
		err = errors.New("there is no JSON value")
	case errors.Is(err, io.EOF):
		return r.finish(document.JSON, name)
	}
	return nil, fmt.Errorf("%s:%d: %w", name, 1+bytes.Count(data[:offset], []byte{'\n'}), err)
}

type jsonReader struct {
	treeBuilder
	in     *jsontext.Decoder
	target string
}

// next reads a closing bracket, or the start of a member or of another value.
func (r *jsonReader) next() error {
	depth := r.in.StackDepth()
	within, _ := r.in.StackIndex(depth)
	token, err := r.in.ReadToken()
	switch {
	case err != nil:
		return err
	case token.Kind() == '}' || token.Kind() == ']':
		r.end()
		return nil
	case within == '{':
		return r.member(token.String())
	case depth == 0 && len(r.open) == 0 && len(r.parents) > 0:
		r.wrap()
	}
	_, err = r.value(token)
	return err
}

// wrap puts the first value into an array that stays open for the others.
func (r *jsonReader) wrap() {
	lists := [][]structure.Element{r.parents[1:], r.Labelled}
	for _, c := range r.columns {
		lists = append(lists, c.nodes)
	}
	for _, nodes := range lists {
		for i := range nodes {
			nodes[i]++
		}
	}
	r.parents = append([]structure.Element{0}, r.parents...)
	r.open = []structure.Element{0}
	r.column(typeLabel).addText(0, "array")
}

func (r *jsonReader) member(key string) error {
	token, err := r.in.ReadToken()
	label := ""
	switch {
	case err != nil:
		return err
	case key != r.target || key == "":
		node, err := r.value(token)
		r.column(document.Key).addText(node, key)
		return err
	case token.Kind() == '{' || token.Kind() == '[':
		return fmt.Errorf("the value of the target %q is an object or array, not a label", key)
	case token.Kind() != 'n':
		label = token.String()
	}
	r.Labelled = append(r.Labelled, r.open[len(r.open)-1])
	r.Labels = append(r.Labels, label)
	return nil
}

var jsonTypes = [...]string{
	'{': "object", '[': "array", '"': "string", '0': "number", 't': "boolean", 'f': "boolean", 'n': "null",
}

// value adds a node, which stays open if it is an object or an array.
func (r *jsonReader) value(token jsontext.Token) (node structure.Element, err error) {
	node = r.start()
	r.column(typeLabel).addText(node, jsonTypes[token.Kind()])
	switch token.Kind() {
	case '{', '[':
		return node, nil
	case '"', 't', 'f':
		r.column(document.Text).addText(node, token.String())
	case '0':
		numbers := r.column(valueLabel)
		numbers.add(node, token.String())
		if numbers.isText {
			err = fmt.Errorf("the number %.40s has more than 1,000 digits", token)
		}
	}
	r.end()
	return node, err
}
