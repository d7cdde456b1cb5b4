package remote

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"folearn/erm"
	"folearn/internal/files"
	"folearn/internal/option"
	"folearn/internal/structure/graphfile"
	"folearn/structure/load"
)

// Open is [load.Open], but also hides the relations that an index computed from the target or from something ignored.
func Open(ctx context.Context, path string, o load.Options) (*load.Dataset, error) {
	d, err := load.Open(ctx, path, o)
	if err == nil && (o.Target != "" || len(o.Ignore) > 0) {
		if d.Structure, d.Definitions, err = erm.HideDerived(d.Structure); err != nil {
			return nil, errors.Join(err, d.Close())
		}
	}
	return d, err
}

// OpenFor reads the structure at path as the model's own was read, and adds what the model brings. What is set in
// changes takes the place of the model's options. With changes.Local, call [ForModel] before you predict.
// The caller must Close the dataset.
func OpenFor(
	ctx context.Context, m *erm.Model, path string, changes load.Options,
) (d *load.Dataset, notes []string, err error) {
	o := optionsFor(m, path, changes)
	if changes.Attributes == "" && o.Attributes != "" {
		if notes, err = reuseAttributes(m, path, &o); err != nil {
			return nil, nil, err
		}
	}
	d, err = Open(ctx, path, o)
	if _, isOption := errors.AsType[*load.OptionError](err); isOption && o.Undirected && !changes.Undirected {
		o.Undirected = false // facts may list both directions themselves
		d, err = Open(ctx, path, o)
	}
	learnedOnGraph := m.Schema == nil && !m.IsHandwritten()
	if err != nil && o.Target != "" && learnedOnGraph && path != files.Stdin {
		o.Target = "" // a new graph need not have the labels
		d, err = Open(ctx, path, o)
	}
	if err != nil {
		return nil, nil, err
	}
	if err := completeFor(m, d, path); err != nil {
		return nil, nil, errors.Join(err, d.Close())
	}
	return d, notes, nil
}

func optionsFor(m *erm.Model, path string, changes load.Options) load.Options {
	o := m.Input
	if files.Ext(path) == ".folx" {
		o = load.Options{Target: o.Target} // the rest was settled when the index was built
	}
	o.Training, o.Uses = m.Schema, m.Uses
	o.Encoding = changes.Encoding
	o.Local = changes.Local
	o.OnDamage = changes.OnDamage
	o.As, o.Header = cmp.Or(changes.As, o.As), cmp.Or(changes.Header, o.Header)
	o.Schema, o.Attributes = cmp.Or(changes.Schema, o.Schema), cmp.Or(changes.Attributes, o.Attributes)
	o.Target = cmp.Or(changes.Target, o.Target)
	o.Undirected = o.Undirected || changes.Undirected
	o.Ignore = slices.Concat(o.Ignore, changes.Ignore)
	o.OtherFiles = slices.Concat(o.OtherFiles, changes.OtherFiles)
	return o
}

// completeFor checks the direction of d's edges, and adds the known labels and the parameters of m.
func completeFor(m *erm.Model, d *load.Dataset, path string) (err error) {
	if edges := d.Structure.Relation(graphfile.Edges, 2); m.Input.Undirected && edges != nil && !edges.Symmetric() {
		return option.Errorf("%s has edges in one direction only, and the model was learned with {Undirected}; "+
			"give that option to `folearn index` or `folearn convert` too", files.Name(path))
	}
	m.Stored = d.Definitions
	d.Structure, err = m.Prepare(d.Structure)
	return err
}

// reuseAttributes keeps the training run's table of attributes in o only for the
// structure that it describes. Another may well have the same names for other things.
func reuseAttributes(m *erm.Model, path string, o *load.Options) (notes []string, err error) {
	isOther := m.Source != "" && !files.SameFile(m.Source, path)
	switch {
	case isOther && !m.ReadsAttributes():
		o.Attributes = ""
	case isOther:
		return nil, option.Errorf("the model was learned with the attributes in %s, which describe %s; "+
			"name those of %s with {Attributes}", o.Attributes, m.Source, files.Name(path))
	case !files.Exists(o.Attributes):
		return nil, option.Errorf("the model was learned with the attributes in %s, which is not here; "+
			"name their table with {Attributes}", o.Attributes)
	case m.Source == "": // format version 1 does not say what they describe
		note := option.Spell("The attributes are read from %s, as in training; {Attributes} names another table.")
		notes = append(notes, fmt.Sprintf(note, o.Attributes))
	}
	return notes, nil
}
