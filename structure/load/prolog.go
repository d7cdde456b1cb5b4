package load

import (
	"cmp"
	"context"
	"path/filepath"
	"slices"
	"strings"

	"folearn/internal/files"
	"folearn/internal/structure/prolog"
	"folearn/structure"
)

// task names the files of a Prolog input.
type task struct {
	facts    string
	examples string   // "" if there are none
	others   []string // no part of the structure
}

func isTask(path string, _ Options) bool { return findTask(path).facts != path }

// findTask recognises Popper's folders and Aleph's stems. Any other path is a
// file of facts.
func findTask(path string) task {
	if files.IsDir(path) {
		in := func(name string) string { return filepath.Join(path, name) }
		if files.Exists(in("bk.pl")) {
			t := task{facts: in("bk.pl"), others: []string{in("exs.pl"), in("bias.pl"), in("test.pl")}}
			if files.Exists(in("exs.pl")) {
				t.examples = in("exs.pl")
			}
			return t
		}
		if stem, ok := onlyFile(path, ".b"); ok {
			path = stem + ".b"
		}
	} else if !files.Exists(path) && files.Exists(path+".b") {
		path += ".b"
	}
	t := task{facts: path}
	if stem, ok := strings.CutSuffix(path, ".b"); ok && files.Exists(stem+".f") {
		t.examples, t.others = stem+".f", []string{stem + ".f", stem + ".n"}
	}
	return t
}

// onlyFile returns the path, less the suffix, of the one file in folder whose
// name ends so.
func onlyFile(folder, suffix string) (stem string, ok bool) {
	found := 0
	for _, path := range files.List(folder) {
		if before, ok := strings.CutSuffix(path, suffix); ok && !isHiddenFile(filepath.Base(path)) {
			stem = before
			found++
		}
	}
	return stem, found == 1
}

func openProlog(ctx context.Context, path string, o Options) (*Dataset, error) {
	t := findTask(path)
	d := &Dataset{Inputs: append([]string{t.facts}, t.others...)}
	examples := make(chan error, 1)
	go func() {
		var err error
		if t.examples != "" {
			d.Examples, err = ReadExamples(t.examples, WithEncoding(o.Encoding), WithRelation(o.Target))
		}
		examples <- err
	}()
	listed := gatherer{Examples: &Examples{Path: t.facts, Prolog: true}}
	s, err := readProlog(ctx, t.facts, prolog.Options{
		Skip: o.Ignore, Target: o.Target, Leave: t.others, Encoding: o.Encoding, Uses: o.Uses, Example: listed.add,
		Opened: func(path string) { d.Inputs = append(d.Inputs, path) },
	})
	err = cmp.Or(err, <-examples)
	if err == nil && d.Examples == nil && listed.Len() > 0 {
		d.Examples, err = listed.Examples, listed.choose(o.Target)
	}
	if err != nil {
		return nil, err
	}
	d.Structure = s
	d.hasTarget = d.isTargetOfExamples(o)
	switch isOpen := prolog.HasOpenRules(s); {
	case d.Examples != nil && isOpen:
		d.Structure, err = prolog.Extend(ctx, s, d.Examples.Names)
	case d.Examples == nil && !isOpen && len(o.OtherFiles) == 0 && o.Uses == nil: // or else tuples will bring elements
		err = checkNotEmpty(s, t.facts)
	}
	return d, err
}

// isTargetOfExamples reports whether o.Target names a predicate of examples, and nothing in the structure.
func (d *Dataset) isTargetOfExamples(o Options) bool {
	if _, err := d.Structure.Without(o.Target); o.Target == "" || err == nil {
		return false
	}
	if d.Examples != nil && areExamplesOf(d.Examples, o.Target) {
		return true
	}
	return slices.ContainsFunc(o.OtherFiles, func(path string) bool {
		x, err := ReadExamples(path, WithEncoding(o.Encoding), WithRelation(o.Target))
		return err == nil && areExamplesOf(x, o.Target) // the caller reports any error when it reads the file
	})
}

func readProlog(ctx context.Context, path string, o prolog.Options) (*structure.Structure, error) {
	file, err := files.Encoding(o.Encoding).Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return prolog.Read(ctx, file, path, o)
}

// AddTerms makes elements of the numbers, lists and compound terms among the
// texts, if the structure was read from Prolog. It returns the texts as the
// elements are named, which is without spaces.
func (d *Dataset) AddTerms(ctx context.Context, texts []string) (names []string, err error) {
	var terms []string
	for _, text := range texts {
		name, isTerm := prolog.NameOf(text)
		if _, known := d.Structure.Lookup(text); isTerm && !known && prolog.IsSource(d.Structure) {
			text, terms = name, append(terms, name)
		}
		names = append(names, text)
	}
	if len(terms) > 0 {
		d.Structure, err = prolog.Extend(ctx, d.Structure, terms)
	}
	return names, err
}
