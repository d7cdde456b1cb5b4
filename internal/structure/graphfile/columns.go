package graphfile

import (
	"fmt"
	"unicode/utf8"

	"folearn/internal/structure/cells"
	"folearn/internal/structure/delimited"
	"folearn/structure"
)

// column collects the values of one attribute, so that all of them can decide its kind.
type column struct {
	name    string
	isText  bool     // even if all values are numbers
	keys    []uint32 // elements or rows
	values  cells.List
	cleared map[uint32]int // by key, how many of the first values no longer count for it
}

// columns are the attributes of the vertices, or of the rows of a relation, in order of appearance.
type columns struct {
	of     *structure.RelationBuilder // nil for vertices
	byName map[string]*column
	all    []*column
}

func (cs *columns) get(name string) *column {
	c := cs.byName[name]
	if c == nil {
		if cs.byName == nil {
			cs.byName = map[string]*column{}
		}
		c = &column{name: name}
		cs.byName[name], cs.all = c, append(cs.all, c)
	}
	return c
}

func (c *column) add(key uint32, value string) {
	if value != "" {
		c.keys = append(c.keys, key)
		c.values.Add(value)
	}
}

// set is like add, but an empty value takes back those that the key has so far.
func (c *column) set(key uint32, value string) {
	c.add(key, value)
	if value == "" {
		if c.cleared == nil {
			c.cleared = map[uint32]int{}
		}
		c.cleared[key] = len(c.keys)
	}
}

func (c *column) kind() structure.Kind {
	numbers, dates, some := !c.isText, true, false
	for _, value := range c.values.All() {
		if !numbers && !dates {
			break
		}
		if delimited.MissingNumber(value) {
			continue
		}
		some, numbers = true, numbers && structure.IsNumber(value)
		if dates {
			_, err := structure.ParseDate(value)
			dates = err == nil
		}
	}
	switch {
	case some && numbers:
		return structure.Number
	case some && dates:
		return structure.Date
	}
	return structure.Text
}

// store adds the column as an attribute of a relation's rows, or of elements if that is nil.
func (c *column) store(b *structure.Builder, of *structure.RelationBuilder) error {
	if len(c.keys) == 0 {
		return nil
	}
	kind, newAttribute := c.kind(), b.Attribute
	if of != nil {
		newAttribute = of.Weight
	}
	attribute := newAttribute(c.name, kind)
	attribute.Grow(len(c.keys))
	for i, value := range c.values.All() {
		if !utf8.ValidString(value) {
			return fmt.Errorf("a value of %s is not UTF-8; save the file in that encoding", c.name)
		}
		if i < c.cleared[c.keys[i]] || kind != structure.Text && delimited.MissingNumber(value) {
			continue
		}
		if err := attribute.Set(structure.Element(c.keys[i]), value); err != nil { // a row is numbered as an element is
			return fmt.Errorf("%s: %w", c.name, err)
		}
	}
	c.keys = nil
	c.values.Clear()
	attribute.Done()
	return nil
}
