package load

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"

	"github.com/edsrzf/mmap-go"

	"folearn/internal/files"
	"folearn/structure"
	"folearn/structure/input"
)

// The sections in which an index keeps the rest of a Dataset.
const (
	optionsSection    = "load.options"
	examplesSection   = "load.examples"
	unlabelledSection = "load.unlabelled"
)

func isIndex(path string) bool {
	head, err := files.Peek(path, len(structure.IndexMagic))
	return err == nil && string(head) == structure.IndexMagic
}

// WriteIndex saves d, with its examples, as an index that Open maps into
// memory. The file at path is replaced atomically, and must be none of d's inputs.
func (d *Dataset) WriteIndex(ctx context.Context, path string) error {
	if err := errors.Join(files.CheckOutput(path, d.Inputs...), d.Structure.Verify()); err != nil {
		return err
	}
	options, _ := json.Marshal(d.applied) // texts and flags cannot fail
	definitions, _ := json.Marshal(d.Definitions)
	b := d.Structure.Extend()
	b.SetSection(input.DefinitionsSection, definitions)
	b.SetSection(optionsSection, options)
	b.SetSection(examplesSection, encodeExamples(d.Examples))
	b.SetSection(unlabelledSection, encodeExamples(d.Unlabelled))
	s, err := b.Build()
	if err != nil {
		return err
	}
	return files.WriteAtomic(path, func(w io.Writer) error { return s.WriteIndex(files.Interruptible(ctx, w)) })
}

type unmapper struct{ mmap.MMap }

func (u unmapper) Close() error { return u.Unmap() }

// mapFile maps a large plain file. Any other it reads, which leaves it free to be changed.
func mapFile(path string) ([]byte, io.Closer, error) {
	if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() && info.Size() > structure.SmallIndex {
		file, err := os.Open(path)
		if err != nil {
			return nil, nil, files.Plain(path, err)
		}
		defer file.Close()
		var first [1]byte
		if _, err := file.Read(first[:]); err == nil && first[0] == structure.IndexMagic[0] { // it is not compressed
			data, err := mmap.Map(file, mmap.RDONLY, 0)
			if err != nil {
				return nil, nil, files.Plain(path, err)
			}
			return data, unmapper{data}, nil
		}
	}
	data, err := files.ReadBinary(path)
	return data, nil, err
}

func openIndex(_ context.Context, path string, o Options) (*Dataset, error) {
	data, closer, err := mapFile(path)
	if err != nil {
		return nil, err
	}
	d := &Dataset{closer: closer}
	if d.Structure, err = structure.ReadIndex(data, files.Name(path), o.OnDamage); err == nil {
		err = d.readSections(path)
	}
	switch {
	case err != nil:
	case o.Undirected && !d.applied.Undirected && !allSymmetric(d.Structure):
		err = input.OptionErrorf("{Undirected} has no effect on an index; give it to `folearn index`")
	case o.Schema != "" && o.Schema != d.applied.Schema:
		err = input.OptionErrorf("{Schema} has no effect on an index; give it to `folearn index`")
	}
	if err != nil {
		return nil, errors.Join(err, d.Close())
	}
	return d, nil
}

func allSymmetric(s *structure.Structure) bool {
	return !slices.ContainsFunc(s.Relations(), func(r *structure.Relation) bool {
		return r.Arity() == 2 && !r.Symmetric()
	})
}

func (d *Dataset) readSections(path string) error {
	var errs [4]error
	if options := d.Structure.Section(optionsSection); options != nil {
		errs[0] = json.Unmarshal(options, &d.applied)
	}
	d.Definitions, errs[1] = input.StoredDefinitions(d.Structure)
	d.Examples, errs[2] = decodeExamples(d.Structure.Section(examplesSection))
	d.Unlabelled, errs[3] = decodeExamples(d.Structure.Section(unlabelledSection))
	if err := errors.Join(errs[:]...); err != nil {
		return fmt.Errorf("%s: the index is malformed: %w", files.Name(path), err)
	}
	return d.Structure.Err()
}
