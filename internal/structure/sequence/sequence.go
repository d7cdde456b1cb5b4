// Package sequence reads strings: a text, the records of a FASTA file, or a
// table with a string in each row.
package sequence

import (
	"bytes"
	"fmt"
	"strconv"
	"unicode/utf8"

	"folearn/internal/structure/document"
	"folearn/structure"
)

// Set is what a file of strings holds.
type Set struct {
	Structure *structure.Structure
	// Names, Labels and Lines have an entry for each string, if there are
	// many. A string without a label has "".
	Names, Labels []string
	Lines         []int
}

// ReadText reads a text in which every character is a position, line ends
// too. It takes data over. Errors begin with name.
func ReadText(data []byte, name string) (*Set, error) {
	if err := checkText(data, name); err != nil {
		return nil, err
	}
	var notes []string
	if bytes.Contains(data, []byte("\r\n")) {
		notes = append(notes, `lines end in "\r\n", which counts as two positions`)
	}
	return single(data, name, notes)
}

func checkText(data []byte, name string) error {
	if utf8.Valid(data) {
		return nil
	}
	number := 1
	for line := range bytes.Lines(data) {
		if !utf8.Valid(line) {
			break
		}
		number++
	}
	return fmt.Errorf("%s:%d: the text is not UTF-8; save it as UTF-8", name, number)
}

func single(text []byte, name string, notes []string) (*Set, error) {
	b, err := document.NewString(text)
	return new(Set).finish(b, err, name, notes)
}

// many builds the strings of a set. It numbers them unless all have different names.
func (set *Set) many(texts []string, name string, notes []string) (*Set, error) {
	if len(texts) == 0 {
		return nil, fmt.Errorf("%s: there are no strings", name)
	}
	seen := map[string]bool{"": true}
	for i, own := range set.Names {
		if seen[own] {
			const note = "the strings are numbered, since the name %.80q on line %d is empty or repeated"
			notes = append(notes, fmt.Sprintf(note, own, set.Lines[i]))
			set.Names = nil
			break
		}
		seen[own] = true
	}
	for i := len(set.Names); i < len(texts); i++ {
		set.Names = append(set.Names, strconv.Itoa(i+1))
	}
	b, err := document.NewStrings(set.Names, texts)
	return set.finish(b, err, name, notes)
}

func (set *Set) finish(b *structure.Builder, err error, name string, notes []string) (*Set, error) {
	if err == nil {
		for _, note := range notes {
			b.Note(note)
		}
		set.Structure, err = b.Build()
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	return set, nil
}
