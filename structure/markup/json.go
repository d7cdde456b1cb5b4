package markup

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strconv"
	"unicode/utf8"

	"folearn/structure"
	"folearn/structure/document"
)

// ReadJSON reads a JSON value, or several (JSON Lines) as one array. Every
// value is a node, with the labels type, key (of a member), text (of a string,
// true or false) and value (of a number). If target is not empty, members with
// that key leave the tree and become the labels of their objects. Errors begin with name.
func ReadJSON(data []byte, name, target string) (*Tree, error) {
	r := &jsonReader{decoder: json.NewDecoder(bytes.NewReader(data)), target: target}
	r.decoder.UseNumber()
	if !utf8.Valid(data) {
		return nil, fmt.Errorf("%s: the text is not UTF-8; save it as UTF-8", name)
	}
	if err := r.read(); err != nil {
		return nil, fmt.Errorf("%s:%d: %w", name, lineAt(data, r.decoder.InputOffset()), err)
	}
	return r.finish(document.JSON, name)
}

type jsonReader struct {
	growing
	decoder  *json.Decoder
	target   string
	isObject []bool // of each open node
}

func (r *jsonReader) read() error {
	for {
		token, err := r.decoder.Token()
		switch {
		case errors.Is(err, io.EOF) && len(r.parents) == 0:
			return errors.New("there is no JSON value")
		case errors.Is(err, io.EOF) && len(r.isObject) == 0:
			return nil
		case err == nil && (token == json.Delim('}') || token == json.Delim(']')):
			r.end()
			r.isObject = r.isObject[:len(r.isObject)-1]
		case err == nil && len(r.isObject) > 0 && r.isObject[len(r.isObject)-1]:
			key, _ := token.(string) // the decoder allows nothing else here
			err = r.member(key)
		case err == nil:
			if len(r.open) == 0 && len(r.parents) > 0 {
				r.wrap()
			}
			_, err = r.value(token)
		}
		if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
			return errors.New("the JSON ends too early")
		} else if err != nil {
			return err
		}
	}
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
	r.parents, r.open = append([]structure.Element{0}, r.parents...), []structure.Element{0}
	r.set(0, typeLabel, "array", true)
}

func (r *jsonReader) member(key string) error {
	token, err := r.decoder.Token()
	if err != nil {
		return err
	}
	if key == r.target && key != "" {
		if _, isNested := token.(json.Delim); isNested {
			return fmt.Errorf("--target: the value of %q is an object or array, not a label", key)
		}
		label := ""
		if token != nil {
			label = fmt.Sprint(token)
		}
		r.Labelled, r.Labels = append(r.Labelled, r.open[len(r.open)-1]), append(r.Labels, label)
		return nil
	}
	node, err := r.value(token)
	r.set(node, document.Key, key, true)
	return err
}

func (r *jsonReader) value(token json.Token) (structure.Element, error) {
	node, kind := r.start(), "null"
	switch token := token.(type) {
	case json.Delim:
		if kind = "array"; token == '{' {
			kind = "object"
		}
		r.set(node, typeLabel, kind, true)
		r.isObject = append(r.isObject, token == '{')
		return node, nil
	case string:
		kind = "string"
		r.set(node, document.Text, token, true)
	case bool:
		kind = "boolean"
		r.set(node, document.Text, strconv.FormatBool(token), true)
	case json.Number:
		if kind = "number"; !structure.IsNumber(string(token)) {
			return node, fmt.Errorf("the number %.40s has more than 1,000 digits", token)
		}
		r.set(node, valueLabel, string(token), false)
	}
	r.set(node, typeLabel, kind, true)
	r.end()
	return node, nil
}
