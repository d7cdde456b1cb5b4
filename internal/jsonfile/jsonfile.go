// Package jsonfile reads and writes the small JSON files that users keep, with
// errors that name the file and the line.
package jsonfile

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"

	"folearn/internal/files"
)

// Read parses the file at path, and names it in any error.
func Read[T any](path string, parse func([]byte) (*T, error)) (*T, error) {
	data, err := files.ReadAll(path)
	if err != nil {
		return nil, err
	}
	value, err := parse(data)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", files.Name(path), err)
	}
	return value, nil
}

// Decode is json.Unmarshal with the line in its errors, and no Go types.
func Decode(data []byte, value any) error {
	err := json.Unmarshal(data, value)
	line := func(offset int64) int { return 1 + bytes.Count(data[:min(int(offset), len(data))], []byte("\n")) }
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		return fmt.Errorf("line %d: not JSON: %w", line(syntax.Offset), err)
	}
	if kind, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return fmt.Errorf("line %d: unexpected %s%s", line(kind.Offset), kind.Value,
			strings.TrimSuffix(" in "+kind.Field, " in "))
	}
	return err
}

func newEncoder(w io.Writer) *json.Encoder {
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	return encoder
}

// Encode writes value on one line, with < > and & as they are.
func Encode(w io.Writer, value any) error { return newEncoder(w).Encode(value) }

// Save writes value to path, whole or not at all.
func Save(path string, value any) error {
	return files.WriteAtomic(path, func(w io.Writer) error { return Encode(w, value) })
}

// CheckVersion returns an error if a file's format is newer than the newest known.
func CheckVersion(version, newest int) error {
	if version > newest {
		return fmt.Errorf("it has format version %d, from a newer release, and this one reads up to %d: upgrade folearn",
			version, newest)
	}
	return nil
}

// A Heading opens a stored file: what it holds, and in which version of the format.
type Heading struct {
	Format  string `json:"format"`
	Version int    `json:"version"`
}

// Decode is the package's Decode for a file with the format of h, and at most its version.
// Errors call the file by the given noun.
func (h Heading) Decode(data []byte, noun string, value any) error {
	var found Heading
	err := Decode(data, &found)
	switch {
	case err != nil && !json.Valid(data) && bytes.Contains(data, []byte(h.Format)):
		return fmt.Errorf("damaged %s: %w", noun, err)
	case found.Format != h.Format:
		return fmt.Errorf("not a %s", noun)
	case found.Version > h.Version:
		return CheckVersion(found.Version, h.Version)
	}
	return Decode(data, value)
}

// Marshal returns what Encode writes, without the line break.
func Marshal(value any) ([]byte, error) {
	var line bytes.Buffer
	err := Encode(&line, value)
	return bytes.TrimSuffix(line.Bytes(), []byte("\n")), err
}

// Indent is Encode for people to read.
func Indent(w io.Writer, value any) error {
	encoder := newEncoder(w)
	encoder.SetIndent("", "  ")
	return encoder.Encode(value)
}
