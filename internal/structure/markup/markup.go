// Package markup reads XML and JSON documents as ordered trees. It reads
// nothing but the bytes that it is given, and its depth is not bounded by the stack.
package markup

import (
	"fmt"
	"slices"
	"unicode"

	"folearn/internal/structure/cells"
	"folearn/internal/structure/document"
	"folearn/structure"
)

// maxLabels is the most different names of XML attributes in one document.
const maxLabels = 10_000

// The labels that only JSON has.
const (
	valueLabel = "value"
	typeLabel  = "type"
)

// Tree is a document with the labels that were taken out of it.
type Tree struct {
	Structure *structure.Structure
	Labelled  []structure.Element // the nodes that had the target
	Labels    []string
}

// treeBuilder is a tree that is being read.
type treeBuilder struct {
	Tree
	parents []structure.Element
	open    []structure.Element
	columns []*column
	byName  map[string]*column
}

// column holds the values of one label.
type column struct {
	name   string
	isText bool
	nodes  []structure.Element
	values cells.List
}

// start adds a node below the innermost open one.
func (t *treeBuilder) start() structure.Element {
	node, parent := structure.Element(len(t.parents)), structure.Element(0)
	if len(t.open) > 0 {
		parent = t.open[len(t.open)-1]
	}
	t.parents, t.open = append(t.parents, parent), append(t.open, node)
	return node
}

func (t *treeBuilder) end() { t.open = t.open[:len(t.open)-1] }

// column returns the label with that name, which it adds if it is new.
func (t *treeBuilder) column(name string) *column {
	c := t.byName[name]
	if c == nil {
		if t.byName == nil {
			t.byName = map[string]*column{}
		}
		c = &column{name: name}
		t.byName[name], t.columns = c, append(t.columns, c)
	}
	return c
}

// add labels a node. A label whose values are all plain numbers is a number.
func (c *column) add(node structure.Element, value string) {
	c.nodes = append(c.nodes, node)
	c.values.Add(value)
	c.isText = c.isText || !isPlainNumber(value)
}

func (c *column) addText(node structure.Element, value string) {
	c.isText = true
	c.add(node, value)
}

// isPlainNumber is false for a code such as 007, which a number would not keep.
func isPlainNumber(text string) bool {
	hasLeadingZero := len(text) > 1 && text[0] == '0' && unicode.IsDigit(rune(text[1]))
	return structure.IsNumber(text) && !hasLeadingZero
}

func (t *treeBuilder) finish(kind document.Kind, name string, notes ...string) (*Tree, error) {
	b := document.NewTree(kind, t.parents)
	for _, c := range t.columns {
		if err := c.addTo(b); err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
	}
	for _, note := range notes {
		b.Note(note)
	}
	var err error
	if t.Structure, err = b.Build(); err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	return &Tree{t.Structure, slices.Clip(t.Labelled), t.Labels}, nil
}

func (c *column) addTo(b *structure.Builder) error {
	kind := structure.Number
	if c.isText {
		kind = structure.Text
	}
	attribute := b.Attribute(c.name, kind)
	attribute.Grow(len(c.nodes))
	for i, value := range c.values.All() {
		if err := attribute.Set(c.nodes[i], value); err != nil {
			return err
		}
	}
	*c = column{}
	attribute.Done()
	return nil
}
