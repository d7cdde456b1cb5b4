package xmldoc

import (
	"bytes"
	"cmp"
	"encoding/xml"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"
)

// Entities and default attributes may add this much to a document, and ten times its size.
const freeExpansion = 1 << 20

const maxEntityDepth = 64

var errExpansion = errors.New("entities or default attributes make the document more than ten times as large")

const literalPattern = `"[^"]*"?|'[^']*'?`

var (
	// declarations also matches references to parameter entities, and literals so as to pass over them.
	declarations = lazyRegexp(literalPattern + `|<(?:` + literalPattern + `|[^"'>])*|%[^\s<\]]*`)
	// declarationWords matches names, literals and groups in round brackets.
	declarationWords = lazyRegexp(literalPattern + `|\([^)]*\)?|[^\s"'(\[]+`)
	references       = lazyRegexp(`&[^;]*;?`)
)

func lazyRegexp(pattern string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
}

// doctype is what the internal subset of a DOCTYPE declares. Nothing external is ever read.
type doctype struct {
	declared map[string]string // entities, as written with their quotes
	entities map[string]string // expanded
	refused  map[string]error  // why an entity cannot be used
	defaults map[string][]xml.Attr
	room     int // the bytes that may still be added
	notes    []string
}

// read takes a directive without its brackets and comments.
func (d *doctype) read(directive string, data []byte) error {
	*d = doctype{
		declared: map[string]string{}, entities: map[string]string{}, refused: map[string]error{},
		defaults: map[string][]xml.Attr{}, room: freeExpansion + 10*len(data),
	}
	switch words := append(declarationWords().FindAllString(directive, 3), "", "", ""); {
	case words[0] != "DOCTYPE":
		return errors.New("a declaration stands outside the DOCTYPE")
	case words[2] == "SYSTEM" || words[2] == "PUBLIC":
		d.notes = []string{"the external DTD is not read"}
	}
	var names []string
	var attributeLists [][]string
	for _, declaration := range declarations().FindAllString(directive, -1) {
		switch words := declarationWords().FindAllString(declaration, -1); {
		case declaration[0] == '%':
			return fmt.Errorf("the DOCTYPE uses the parameter entity %.40s, which is not read; "+
				"expand it first, as xmllint --noent --dropdtd does", declaration)
		case len(words) < 3:
		case words[0] == "<!ENTITY" && words[1] != "%" && d.declared[words[1]] == "": // the first declaration counts
			names, d.declared[words[1]] = append(names, words[1]), words[2]
		case words[0] == "<!ATTLIST":
			attributeLists = append(attributeLists, words)
		}
	}
	for _, name := range names {
		_, _ = d.entity(name, 0) // a failure is kept in d.refused until the entity is used
	}
	for _, words := range attributeLists {
		if err := d.attributeList(words[1], words[2:]); err != nil {
			return err
		}
	}
	return d.reserve(data)
}

func literal(word string) (string, bool) {
	if len(word) < 2 || word[0] != '"' && word[0] != '\'' {
		return "", false
	}
	return word[1 : len(word)-1], true
}

// entity returns the replacement text of a declared entity.
func (d *doctype) entity(name string, depth int) (string, error) {
	if text, ok := d.entities[name]; ok || d.refused[name] != nil {
		return text, d.refused[name]
	}
	if depth > maxEntityDepth {
		return "", fmt.Errorf("the entity &%s; contains itself, or entities more than %d deep", name, maxEntityDepth)
	}
	text, isInternal := literal(d.declared[name])
	if !isInternal {
		d.refused[name] = fmt.Errorf("the entity &%s; is external, and no external entity is ever read", name)
		return "", d.refused[name]
	}
	// XML replaces character references when an entity is declared, and reads the result again where it is used.
	text, err := d.replace(text, func(reference string) (string, error) {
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
		return "", fmt.Errorf("an entity holds the markup %.40q, which is not read; "+
			"expand it first, as xmllint --noent does", text)
	}
	return d.replace(text, func(reference string) (string, error) {
		if name := reference[1 : len(reference)-1]; d.declared[name] != "" {
			return d.entity(name, depth)
		}
		return predefined(reference)
	})
}

// replace changes each reference, such as &name;, in text.
func (d *doctype) replace(text string, change func(reference string) (string, error)) (_ string, err error) {
	replaced := references().ReplaceAllStringFunc(text, func(reference string) (value string) {
		if !strings.HasSuffix(reference, ";") {
			err = cmp.Or(err, fmt.Errorf("the & in %.40q starts no entity", text))
		}
		if err == nil {
			value, err = change(reference)
			err = cmp.Or(err, d.spend(len(value)))
		}
		return value
	})
	return replaced, err
}

func (d *doctype) spend(size int) error {
	d.room -= size
	if d.room < 0 {
		return errExpansion
	}
	return nil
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
		if err := d.spend(len(d.entities[string(name)])); err != nil {
			return err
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
			d.defaults[element] = append(d.defaults[element], xml.Attr{Name: splitName([]byte(words[0])), Value: value})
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
		if err := d.spend(1 + len(a.Value)/8); err != nil {
			return nil, err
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
