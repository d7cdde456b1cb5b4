package xmldoc

import (
	"bytes"
	"encoding/xml"
	"errors"
	"fmt"
	"slices"
	"strings"
)

// Entities and default attributes may add this much to a document, and ten times its size.
const freeExpansion = 1 << 20

const maxEntityDepth = 64

// doctype is what the internal subset of a DOCTYPE declares. Nothing external is ever read.
type doctype struct {
	declared map[string]string // entities, as written
	entities map[string]string // expanded
	refused  map[string]error  // why an entity cannot be used
	defaults map[string][]xml.Attr
	room     int
	notes    []string
}

// read takes a directive without its brackets and comments.
func (d *doctype) read(directive string, data []byte) error {
	d.declared, d.entities = map[string]string{}, map[string]string{}
	d.refused, d.defaults = map[string]error{}, map[string][]xml.Attr{}
	d.room = freeExpansion + 10*len(data)
	words := declarationWords(directive)
	if len(words) == 0 || words[0] != "DOCTYPE" {
		return errors.New("a declaration stands outside the DOCTYPE")
	}
	if len(words) > 2 && (words[2] == "SYSTEM" || words[2] == "PUBLIC") {
		d.notes = append(d.notes, "the external DTD is not read")
	}
	var lists [][]string
	var order []string
	for len(words) > 0 {
		end := slices.Index(words, ">") + 1
		if end == 0 {
			end = len(words)
		}
		declaration := words[:end]
		start := slices.IndexFunc(declaration, func(word string) bool { return word[0] == '<' || word[0] == '%' })
		words, declaration = words[end:], declaration[max(start, 0):]
		switch {
		case declaration[0][0] == '%':
			return fmt.Errorf("the DOCTYPE uses the parameter entity %.40s, which is not read; expand it first, as xmllint "+
				"--noent --dropdtd does", declaration[0])
		case declaration[0] == "<!ENTITY" && len(declaration) > 3 && declaration[1] != "%":
			order = append(order, declaration[1])
			d.declare(declaration[1], declaration[2])
		case declaration[0] == "<!ATTLIST" && len(declaration) > 2:
			lists = append(lists, declaration)
		}
	}
	for _, name := range order {
		_, _ = d.entity(name, 0) // a failure is kept in d.refused until the entity is used
	}
	for _, list := range lists {
		if err := d.attributeList(list[1], list[2:]); err != nil {
			return err
		}
	}
	return d.reserve(data)
}

// declarationWords splits a DOCTYPE into names, quoted literals, groups in round brackets and ">".
func declarationWords(text string) (words []string) {
	for {
		text = strings.TrimLeft(text, " \t\r\n[]")
		if text == "" {
			return words
		}
		end := 1
		switch text[0] {
		case '"', '\'':
			end += strings.IndexByte(text[1:], text[0]) + 1
		case '(':
			end = strings.IndexAny(text, ")>")
			if end < 0 {
				end = len(text)
			} else if text[end] == ')' {
				end++
			}
		case '>':
		default:
			end += strings.IndexAny(text[1:], " \t\r\n[]<>(\"'")
			if end == 0 {
				end = len(text)
			}
		}
		words, text = append(words, text[:end]), text[end:]
	}
}

func literal(word string) (string, bool) {
	if len(word) < 2 || word[0] != '"' && word[0] != '\'' {
		return "", false
	}
	return word[1 : len(word)-1], true
}

func (d *doctype) declare(name, value string) {
	if _, isKnown := d.declared[name]; isKnown {
		return // the first declaration counts
	}
	text, isInternal := literal(value)
	d.declared[name] = text
	if !isInternal {
		d.refused[name] = fmt.Errorf("the entity &%s; is external, and no external entity is ever read", name)
	}
}

// entity returns the replacement text of a declared entity.
func (d *doctype) entity(name string, depth int) (string, error) {
	if text, ok := d.entities[name]; ok || d.refused[name] != nil {
		return text, d.refused[name]
	}
	if depth > maxEntityDepth {
		return "", fmt.Errorf("the entity &%s; contains itself, or entities more than %d deep", name, maxEntityDepth)
	}
	// XML replaces character references when an entity is declared, and reads the result again where it is used.
	text, err := d.replace(d.declared[name], func(reference string) (string, error) {
		if reference[1] != '#' {
			return reference, nil
		}
		return predefined(reference)
	})
	if err == nil {
		text, err = d.expand(text, depth+1)
	}
	if err != nil {
		d.refused[name] = err
		return "", err
	}
	d.entities[name] = text
	return text, nil
}

func (d *doctype) expand(text string, depth int) (string, error) {
	if strings.Contains(text, "<") {
		return "", fmt.Errorf("an entity holds the markup %.40q, which is not read; expand it first, as xmllint --noent does",
			text)
	}
	return d.replace(text, func(reference string) (string, error) {
		name := reference[1 : len(reference)-1]
		if _, ok := d.declared[name]; ok {
			return d.entity(name, depth)
		}
		return predefined(reference)
	})
}

var errExpansion = errors.New("entities or default attributes make the document more than ten times as large")

// replace changes each reference, such as &name;, in text.
func (d *doctype) replace(text string, change func(reference string) (string, error)) (string, error) {
	var out strings.Builder
	for {
		before, rest, found := strings.Cut(text, "&")
		out.WriteString(before)
		name, after, isClosed := strings.Cut(rest, ";")
		if !found {
			return out.String(), nil
		} else if !isClosed {
			return "", fmt.Errorf("the & in %.40q starts no entity", text)
		}
		value, err := change("&" + name + ";")
		d.room -= len(value)
		if err == nil && d.room < 0 {
			err = errExpansion
		}
		if err != nil {
			return "", err
		}
		out.WriteString(value)
		text = after
	}
}

// predefined resolves a character reference, or an entity such as &lt;.
func predefined(reference string) (string, error) {
	token, _ := xml.NewDecoder(strings.NewReader(reference)).RawToken()
	if text, ok := token.(xml.CharData); ok {
		return string(text), nil
	}
	return "", fmt.Errorf("the entity %.40s is not declared in the file", reference)
}

// reserve makes sure, before any is expanded, that all references in the file fit.
func (d *doctype) reserve(data []byte) error {
	if len(d.entities) == 0 {
		return nil
	}
	for part := range bytes.SplitSeq(data, []byte("&")) {
		name, _, _ := bytes.Cut(part, []byte(";"))
		d.room -= len(d.entities[string(name)])
		if d.room < 0 {
			return errExpansion
		}
	}
	return nil
}

// attributeList keeps the defaults of an ATTLIST, in which each attribute has a name, a type and a default.
func (d *doctype) attributeList(element string, words []string) error {
	words = slices.DeleteFunc(words, func(word string) bool { return word == "#FIXED" || word == "NOTATION" })
	for ; len(words) >= 3; words = words[3:] {
		if text, ok := literal(words[2]); ok {
			value, err := d.expand(text, 0)
			if err != nil {
				return err
			}
			name := xml.Name{Local: words[0]}
			if prefix, local, ok := strings.Cut(words[0], ":"); ok {
				name = xml.Name{Space: prefix, Local: local}
			}
			d.defaults[element] = append(d.defaults[element], xml.Attr{Name: name, Value: value})
		}
	}
	return nil
}

// complete returns the attributes of an element, with the defaults of those left out.
func (d *doctype) complete(element xml.Name, attributes []xml.Attr) ([]xml.Attr, error) {
	if len(d.defaults) == 0 {
		return attributes, nil
	}
	given := map[xml.Name]bool{}
	for _, a := range attributes {
		given[a.Name] = true
	}
	for _, a := range d.defaults[Written(element)] {
		d.room -= 1 + len(a.Value)/8
		if d.room < 0 {
			return nil, errExpansion
		}
		if !given[a.Name] {
			given[a.Name], attributes = true, append(attributes, a)
		}
	}
	return attributes, nil
}

// explain turns the decoder's message into an error that gives the cause, if that is an entity.
func (d *doctype) explain(message string) error {
	reference, isEntity := strings.CutPrefix(message, "invalid character entity &")
	name, isClosed := strings.CutSuffix(reference, ";")
	switch {
	case !isEntity || !isClosed || strings.HasPrefix(name, "#"):
		return errors.New(message)
	case d.refused[name] != nil:
		return d.refused[name]
	}
	return fmt.Errorf("the entity &%s; is not declared in the file, and no external DTD is ever read", name)
}
