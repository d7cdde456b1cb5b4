package input

import (
	"context"
	"errors"
	"fmt"

	"folearn/internal/files"
	"folearn/internal/option"
	"folearn/internal/structure/delimited"
	"folearn/internal/structure/finder"
	"folearn/internal/structure/prolog"
	"folearn/structure"
	"folearn/structure/schema"
)

// Examples are tuples of names, all of one length, with or without labels.
// Repeated and contradictory examples are all kept.
type Examples struct {
	Relation string   // the target's name, if the input gives one
	Columns  []string // the header of a table, with the label's column last; or nil
	Arity    int
	Names    []string // the tuples, one after another
	Labels   []string // as written; "true" for pos, "false" for neg, "" for none
	Lines    []int    // of each example in Path; may be nil
	Path     string
	Prolog   bool // a name that the structure lacks is a new element

	// NegativesPath, if set, is the file of the examples labelled "false".
	NegativesPath string
}

// Len returns the number of examples.
func (x *Examples) Len() int { return len(x.Labels) }

// Tuple returns the names of example i.
func (x *Examples) Tuple(i int) []string { return x.Names[i*x.Arity : (i+1)*x.Arity] }

// Where returns the file and line of example i, as "path:line".
func (x *Examples) Where(i int) string {
	path := files.Name(x.Path)
	if x.NegativesPath != "" && x.Labels[i] == "false" {
		path = x.NegativesPath
	}
	if x.Lines == nil {
		return path
	}
	return fmt.Sprintf("%s:%d", path, x.Lines[i])
}

// Resolve returns the elements of the tuples, one tuple after another, and the
// structure that they belong to. That is s, extended by each name that only
// Prolog examples mention; see [prolog.Extend]. In other examples such a name
// is an error.
func (x *Examples) Resolve(s *structure.Structure) (*structure.Structure, []structure.Element, error) {
	elements := make([]structure.Element, len(x.Names))
	var unknown []int
	var names []string
	in := finder.New(s)
	for i, name := range x.Names {
		var column string
		if i%x.Arity < len(x.Columns) {
			column = x.Columns[i%x.Arity]
		}
		if e, ok := in.Find(column, name); ok {
			elements[i] = e
			continue
		}
		if err := s.Err(); err != nil {
			return nil, nil, err
		}
		if !x.Prolog {
			return nil, nil, x.unknownName(s, i)
		}
		unknown, names = append(unknown, i), append(names, name)
	}
	if len(unknown) == 0 {
		return s, elements, nil
	}
	extended, err := prolog.Extend(context.Background(), s, names)
	if err != nil {
		return nil, nil, err
	}
	for _, i := range unknown {
		elements[i], _ = extended.Lookup(x.Names[i])
	}
	return extended, elements, nil
}

func (x *Examples) unknownName(s *structure.Structure, i int) error {
	message := fmt.Sprintf("%s: no element is named %.80q", x.Where(i/x.Arity), x.Names[i])
	if nearest := s.Nearest(x.Names[i]); nearest != "" {
		message += fmt.Sprintf("; the nearest is %.80q", nearest)
	}
	if delimited.IsTruth(x.Names[i]) && !structure.IsNumber(x.Names[i]) {
		message += " (the label must be the last column, after the tuple)"
	} else if structure.IsNumber(x.Names[i]) && isLoneFile(s) {
		message += option.Spell(" (to name positions in a text, read it with {As string})")
	} else if i < x.Arity && x.Columns == nil {
		message += " (if this line is a header, call its columns x1, x2, ... and label)"
	}
	return errors.New(message)
}

// isLoneFile reports whether s was read from one table of text without a header, as any text can be.
func isLoneFile(s *structure.Structure) bool {
	tables, _ := schema.Of(s)
	return tables.IsLoneTable() && tables.Source == "csv" && tables.Tables[0].Column("c1") != nil
}
