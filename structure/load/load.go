// Package load reads structures and examples from files, folders and
// databases, telling their formats apart by name and content.
package load

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"

	"folearn/internal/files"
	"folearn/internal/option"
	"folearn/internal/structure/delimited"
	"folearn/internal/structure/table"
	"folearn/structure"
	"folearn/structure/input"
)

// These types are declared in package input, so that a learner can take them without linking the readers.
type (
	// Options says how to read a structure. The zero value suits most inputs.
	Options = input.Options
	// Examples are tuples of names, with or without labels.
	Examples = input.Examples
	// OptionError says that an option makes no sense for the input.
	OptionError = input.OptionError
)

func encodingOf(o Options) files.Encoding { return files.Encoding(o.Encoding) }

// Dataset is a structure with whatever else its input brought.
type Dataset struct {
	Structure *structure.Structure
	// Examples are the input's own labelled tuples, or nil.
	Examples *Examples
	// Unlabelled are the tuples whose target is empty, or nil.
	Unlabelled *Examples
	// Format is the one of Formats in which the input was read.
	Format string
	// Inputs are the files that were read, which no output may overwrite.
	Inputs []string
	// Definitions are the texts of the definitions whose relations the
	// structure holds already. An index keeps them.
	Definitions []string

	hasTarget bool   // Options.Target has chosen among the predicates of examples
	link      string // the link table that is the target

	closer  io.Closer
	name    string  // of a database, without the password of its address
	applied Options // in reading the input, or the input of an index
	uses    func(name string) bool
	tables  *table.Database // that were read, if one of them holds the target
	remote  remoteSource
}

// Close releases the file or connection behind the structure, which must not
// be used afterwards.
func (d *Dataset) Close() error {
	closer := d.closer
	d.closer = nil
	if closer == nil {
		return nil
	}
	return closer.Close()
}

// Options returns how the input was read. For an index they include those
// with which its own input was read.
func (d *Dataset) Options() Options { return d.applied }

// Open reads the structure at path: a file, a folder, the stem of an Aleph
// task, the address of a database, or "-" for standard input.
func Open(ctx context.Context, path string, o Options) (*Dataset, error) {
	if err := encodingOf(o).Check(); err != nil {
		return nil, &OptionError{Message: err.Error()}
	}
	f, err := chooseFormat(ctx, path, o)
	if err != nil {
		return nil, err
	}
	if o.Training != nil && (f.name == "prolog" || f.name == "graphml") {
		return nil, fmt.Errorf("%s: the model was learned on tables; give it tables, or an index of them", files.Name(path))
	}
	if err := f.checkOptions(o); err != nil {
		return nil, err
	}
	d, err := f.open(ctx, path, o)
	if err != nil {
		return nil, err
	}
	path = cmp.Or(d.name, path)
	d.Format, d.Inputs, d.uses = f.name, append(d.Inputs, path), o.Uses
	for _, other := range []string{o.Schema, o.Attributes} {
		if other != "" {
			d.Inputs = append(d.Inputs, other)
		}
	}
	for _, file := range d.Inputs {
		files.NoteInput(file)
	}
	if err := d.finish(ctx, f, o); err != nil {
		return nil, errors.Join(err, d.Close())
	}
	return d, nil
}

// checkOptions refuses an option that would have no effect.
func (f format) checkOptions(o Options) error {
	switch {
	// A model's word on headers was about the files that it was learned on.
	case o.Header != delimited.GuessHeader && !f.takes(header) && o.Uses == nil:
		return input.OptionErrorf("{Header} has no effect on input in the format %s", f.name)
	case o.Undirected && !f.takes(undirected):
		return input.OptionErrorf("{Undirected} has no effect on input in the format %s", f.name)
	case o.Schema != "" && !f.takes(schemaFile):
		return input.OptionErrorf("{Schema} has no effect on input in the format %s", f.name)
	}
	return nil
}

// beyondIndex records o, and returns it without what an index has applied already.
func (d *Dataset) beyondIndex(o Options) Options {
	d.applied.Encoding = o.Encoding // of the examples
	if o.Attributes == d.applied.Attributes {
		o.Attributes = ""
	}
	if o.Target == d.applied.Target {
		o.Target = ""
	}
	o.Ignore = slices.DeleteFunc(slices.Clone(o.Ignore), func(name string) bool {
		return slices.Contains(d.applied.Ignore, name)
	})
	d.applied.Attributes, d.applied.Target = cmp.Or(o.Attributes, d.applied.Attributes), cmp.Or(o.Target, d.applied.Target)
	d.applied.Ignore = append(d.applied.Ignore, o.Ignore...)
	return o
}

// finish applies the options that the format left alone.
func (d *Dataset) finish(ctx context.Context, f format, o Options) (err error) {
	if f.name != "index" {
		d.applied = o
		d.applied.Uses = nil
	} else if o, err = d.forIndexedTables(d.beyondIndex(o)); err != nil {
		return err
	}
	if o.Attributes != "" {
		if d.Structure, err = addAttributes(ctx, d.Structure, o); err != nil {
			return err
		}
	}
	isTaken := (f.takes(target) || d.hasTarget) && d.link == ""
	if o.Target != "" && !isTaken {
		if err := d.takeTarget(cmp.Or(d.link, o.Target)); err != nil {
			return err
		}
	}
	if len(o.Ignore) > 0 && !f.takes(ignore) {
		if d.Structure, err = d.Structure.Without(o.Ignore...); err != nil {
			return option.Errorf("{Ignore}: %w", err)
		}
	}
	d.Definitions = slices.DeleteFunc(d.Definitions, d.isHidden)
	return d.Structure.Err()
}

// isHidden reports whether the structure lacks the relation that a definition starts with.
func (d *Dataset) isHidden(definition string) bool {
	return !slices.ContainsFunc(d.Structure.Relations(), func(r *structure.Relation) bool {
		return startsWithAny(definition, r.Name()+"(", "`"+r.Name()+"`(")
	})
}
