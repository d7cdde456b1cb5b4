package schema

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"folearn/internal/lists"
)

// String lists the keys, references and kinds in the syntax of a schema file,
// and marks those that were inferred.
func (s *Schema) String() string {
	var text strings.Builder
	line := func(inferred bool, format string, args ...any) {
		fmt.Fprintf(&text, format, args...)
		if inferred {
			text.WriteString("  # inferred")
		}
		text.WriteByte('\n')
	}
	for i, t := range s.tables() {
		if i > 0 {
			text.WriteByte('\n')
		}
		line(t.Inferred, "key %s", List(t.Name, t.Key...))
		for _, r := range t.References {
			line(r.Inferred, "reference %s -> %s", List(t.Name, r.Columns...), List(r.Table, r.To...))
		}
		if t.Link {
			line(false, "link %s", Quote(t.Name))
		}
		if t.HasTime {
			line(false, "time %s", List(t.Name, t.Time...))
		}
		for _, c := range t.Columns {
			if c.Planned {
				line(false, "planned %s", List(t.Name, c.Name))
			}
		}
		for _, group := range t.kindGroups() {
			line(false, "%s %s", group.kind, strings.TrimSpace(List(t.Name, group.columns...)+" "+group.spelling))
		}
	}
	return text.String()
}

type kindGroup struct {
	kind     Kind
	spelling string
	columns  []string
}

// kindGroups groups the attributes, and the ids that are in no key, by how they are read.
func (t *Table) kindGroups() (groups []kindGroup) {
	for _, c := range t.Columns {
		isInKey := slices.Contains(t.Key, c.Name) || t.Refers(c.Name)
		if c.Full == "" && (c.Kind != ID || isInKey) {
			continue
		}
		i := slices.IndexFunc(groups, func(g kindGroup) bool { return g.kind == c.Kind && g.spelling == c.Spelling })
		if i < 0 {
			i = len(groups)
			groups = append(groups, kindGroup{kind: c.Kind, spelling: c.Spelling})
		}
		groups[i].columns = append(groups[i].columns, c.Name)
	}
	return groups
}

// Refers reports whether the column is part of a foreign key.
func (t *Table) Refers(column string) bool {
	return slices.ContainsFunc(t.References, func(r *Reference) bool { return slices.Contains(r.Columns, column) })
}

// List writes some columns of a table as a schema file does: Seat(flight, row).
func List(table string, columns ...string) string {
	quoted := lists.Map(columns, Quote)
	return Quote(table) + "(" + strings.Join(quoted, ", ") + ")"
}

// IsBare reports whether r may stand in a schema file's name without quotes.
func IsBare(r rune) bool {
	return unicode.IsGraphic(r) && !unicode.IsSpace(r) && !strings.ContainsRune(`(),"#>`, r)
}

// Quote writes a name as a schema file does.
func Quote(name string) string {
	if name == "" || strings.ContainsFunc(name, func(r rune) bool { return !IsBare(r) }) {
		return strconv.Quote(name)
	}
	return name
}
