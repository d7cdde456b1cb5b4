package constraint

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"slices"

	"folearn/internal/files"
)

// A dialogue file has one JSON object a line: a heading with the variables, then each question with
// its answer. Answers are appended, so a crash can tear only the last line, which is then asked again.
// They are facts about the variables, so they stay of use when the language grows.
type dialogue struct {
	path    string // "" keeps nothing
	heading heading
	turns   []turn
	file    *os.File
}

type heading struct {
	Format    int       `json:"format"`
	Kind      string    `json:"kind"`
	Variables Variables `json:"variables"`
}

type turn struct {
	Question
	Yes *bool `json:"yes"`
}

func openDialogue(path string, vars Variables) (*dialogue, error) {
	d := &dialogue{path: path, heading: heading{format, "constraint dialogue", vars}}
	if path == "" {
		return d, nil
	}
	data, err := os.ReadFile(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, files.Plain(path, err)
	}
	if err := d.parse(data); err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return d, d.rewrite()
}

func (d *dialogue) parse(data []byte) error {
	if len(data) == 0 {
		return nil
	}
	lines := bytes.Split(data, []byte("\n"))
	var saved heading
	if err := json.Unmarshal(lines[0], &saved); saved.Format > format || err != nil || saved.Kind != d.heading.Kind {
		return cmp.Or(checkFormat(saved.Format), errors.New("it is not a dialogue"))
	}
	if !slices.Equal(saved.Variables, d.heading.Variables) {
		return errors.New("the dialogue is about other variables or ranges: remove it, or name another file")
	}
	for i, line := range lines[1:] {
		var t turn
		switch err := json.Unmarshal(line, &t); {
		case len(bytes.TrimSpace(line)) == 0 || err != nil && i == len(lines)-2:
		case err != nil || t.Yes == nil || len(t.Assignment)+len(t.Constraints) == 0:
			return fmt.Errorf("line %d is not a question with its answer", i+2)
		default:
			d.turns = append(d.turns, t)
		}
	}
	return nil
}

func writeLine(w io.Writer, value any) error {
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	return encoder.Encode(value)
}

func (d *dialogue) rewrite() error {
	err := errors.Join(d.close(), files.WriteAtomic(d.path, func(w io.Writer) error {
		err := writeLine(w, d.heading)
		for i := 0; i < len(d.turns) && err == nil; i++ {
			err = writeLine(w, d.turns[i])
		}
		return err
	}))
	if err == nil {
		d.file, err = os.OpenFile(d.path, os.O_WRONLY|os.O_APPEND, 0)
	}
	return err
}

func (d *dialogue) append(t turn) error {
	if d.file == nil {
		return nil
	}
	d.turns = append(d.turns, t)
	return writeLine(d.file, t)
}

func (d *dialogue) retract() error {
	if d.file == nil {
		return nil
	}
	d.turns = d.turns[:len(d.turns)-1]
	return d.rewrite()
}

func (d *dialogue) close() (err error) {
	if d.file != nil {
		err, d.file = d.file.Close(), nil
	}
	return err
}
