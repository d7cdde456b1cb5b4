package load

import (
	"bytes"
	"context"

	"folearn/internal/files"
	"folearn/internal/option"
	"folearn/internal/structure/markup"
	"folearn/internal/structure/sequence"
)

// textOpener makes an opener of a function that reads a file's text.
func textOpener(read func(data []byte, path string, o Options) (*Dataset, error)) openFunc {
	return func(_ context.Context, path string, o Options) (*Dataset, error) {
		data, err := encodingOf(o).ReadAll(path)
		if err != nil {
			return nil, err
		}
		return read(data, path, o)
	}
}

// openText also takes the files that can only mean strings of another kind.
func openText(data []byte, path string, o Options) (d *Dataset, err error) {
	switch {
	case hasExtension(path, fastaExtensions):
		d, err = openFASTA(data, path, o)
	case o.Target != "" || files.Ext(path) == ".arff":
		return openStrings(data, path, o)
	default:
		var set *sequence.Set
		set, err = sequence.ReadText(data, files.Name(path))
		d, err = stringsDataset(set, err, path)
	}
	if err == nil && len(o.Ignore) > 0 {
		d.Structure, err = d.Structure.Without(o.Ignore...)
	}
	return d, err
}

func openStrings(data []byte, path string, o Options) (*Dataset, error) {
	set, err := sequence.ReadTable(data, files.Name(path), o.Target, o.Ignore, o.Header)
	return stringsDataset(set, err, path)
}

func openFASTA(data []byte, path string, o Options) (*Dataset, error) {
	set, err := sequence.ReadFASTA(data, files.Name(path), o.Target)
	return stringsDataset(set, err, path)
}

func stringsDataset(set *sequence.Set, err error, path string) (*Dataset, error) {
	if err != nil {
		return nil, err
	}
	d := &Dataset{Structure: set.Structure}
	for i, name := range set.Names {
		x := d.addExample(path, name, set.Labels[i])
		x.Lines = append(x.Lines, set.Lines[i])
	}
	return d, nil
}

func openXMLOrJSON(ctx context.Context, path string, o Options) (*Dataset, error) {
	if rootElement(peekText(path, Options{})) != "" {
		o.Encoding = "" // XML declares its own
	}
	return textOpener(openTree)(ctx, path, o)
}

func openTree(data []byte, path string, o Options) (*Dataset, error) {
	read := markup.ReadJSON
	startsWithTag := bytes.HasPrefix(bytes.TrimSpace(data), []byte("<"))
	isNamedXML := o.As == "xml" || o.As == "" && files.Ext(path) == ".xml"
	if isNamedXML || startsWithTag && o.As != "json" {
		read = markup.ReadXML
	}
	tree, err := read(data, files.Name(path), o.Target)
	if err != nil {
		return nil, err
	}
	if o.Target != "" && len(tree.Labels) == 0 {
		return nil, option.Errorf("{Target}: %s has no attribute or key named %q", files.Name(path), o.Target)
	}
	d := &Dataset{Structure: tree.Structure}
	if o.As == "" && looksLikeRDFXML(data[:min(len(data), headSize)]) {
		b := d.Structure.Extend()
		b.Notef(option.Spell("%s is read as a tree; with {As rdfxml}, it is read as the triples that it stands for"), path)
		if d.Structure, err = b.Build(); err != nil {
			return nil, err
		}
	}
	for i, node := range tree.Labelled {
		d.addExample(path, tree.Structure.Name(node), tree.Labels[i])
	}
	return d, nil
}

// addExample adds one element to the labelled or the unlabelled examples, and returns those.
func (d *Dataset) addExample(path, name, label string) *Examples {
	x := &d.Examples
	if label == "" {
		x = &d.Unlabelled
	}
	if *x == nil {
		*x = &Examples{Arity: 1, Path: path}
	}
	(*x).Names, (*x).Labels = append((*x).Names, name), append((*x).Labels, label)
	return *x
}
