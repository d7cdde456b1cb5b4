// Package listing spells out a structure for the tests of its readers.
package listing

import (
	"slices"
	"strings"

	"folearn/internal/lists"
	"folearn/structure"
)

// Of lists the facts of s, as in "E(a|b) weight(a|b)=2", sorted and so
// whatever the order of the elements. Any names given choose the relations and
// attributes.
func Of(s *structure.Structure, names ...string) string {
	var items []string
	add := func(name string, tuple []structure.Element, value string) {
		arguments := lists.Map(tuple, s.Name)
		if len(names) == 0 || slices.Contains(names, name) {
			items = append(items, name+"("+strings.Join(arguments, "|")+")"+value)
		}
	}
	for _, r := range s.Relations() {
		for f := range structure.Fact(r.Len()) {
			add(r.Name(), r.Tuple(f), "")
		}
	}
	for _, a := range s.Attributes() {
		for key, code := range a.All() {
			tuple := []structure.Element{key}
			if r := a.Relation(); r != nil {
				tuple = r.Tuple(structure.Fact(key))
			}
			add(a.Name(), tuple, "="+a.Format(code))
		}
	}
	slices.Sort(items)
	return strings.Join(items, " ")
}
