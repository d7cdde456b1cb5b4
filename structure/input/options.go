// Package input describes what is read for learning: examples, and the options with which a structure is read.
// Package load does the reading, and offers these types under the same names. They stand apart so that a program
// that builds its own structures links no database driver.
package input

import (
	"folearn/internal/option"
	"folearn/internal/structure/delimited"
	"folearn/structure/schema"
)

// Options says how to read a structure. The zero value suits most inputs.
// Models store it, so that they read new data as they read the old.
type Options struct {
	// As names the format, one of load.Formats. If empty, load.Open works it out.
	As string `json:"as,omitempty"`
	// Undirected makes each edge of a graph hold in both directions.
	Undirected bool `json:"undirected,omitempty"`
	// Target names the column or attribute that holds the labels. It becomes
	// the Dataset's examples, and is hidden from its structure.
	Target string `json:"target,omitempty"`
	// Ignore names columns, tables, relations and attributes to hide.
	Ignore []string `json:"ignore,omitempty"`
	// Schema is the path of a file that corrects the keys and types of tables.
	Schema string `json:"schema,omitempty"`
	// Header says whether the first row of each table or list names its columns:
	// "yes" or "no". If empty, load.Open guesses.
	Header delimited.Header `json:"header,omitempty"`
	// Attributes is the path of a table that gives attributes to the elements
	// named in its first column.
	Attributes string `json:"attributes,omitempty"`

	// Encoding names the encoding of text files that are not Unicode, such as
	// "windows-1252". Models do not store it, since the next file may be saved otherwise.
	Encoding string `json:"-"`
	// Training describes the tables as they were when a model was learned, so
	// that new ones get the same keys and types.
	Training *schema.Schema `json:"-"`
	// Uses, if set, tells which relations and attributes a model mentions. New
	// rows may lack the other columns; see load.Dataset.Rows.
	Uses func(name string) bool `json:"-"`
	// OtherFiles are the paths of examples and other files that are no part of
	// the structure, even if they lie in a folder of tables.
	OtherFiles []string `json:"-"`
	// Local leaves the rows of a large database on its server. The structure
	// then holds only those that have been fetched; see load.Dataset.Remote.
	Local bool `json:"-"`
	// OnDamage, if set, is called when a read meets a damaged part of an
	// index, in the goroutine of that read. See structure.Structure.Err.
	OnDamage func(error) `json:"-"`
}

// OptionError says that an option makes no sense for the input.
type OptionError struct{ Message string }

func (e *OptionError) Error() string { return e.Message }

// OptionErrorf returns an [OptionError]. The format names an option by its field in braces, such as {Target}.
func OptionErrorf(format string, args ...any) error {
	return &OptionError{Message: option.Errorf(format, args...).Error()}
}
