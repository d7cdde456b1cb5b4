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
	"time"

	"folearn/internal/files"
	"folearn/internal/jsonfile"
)

// A dialogue file has one JSON object a line: a heading with the variables, then each question with
// its answer. Answers are appended, so a crash can cut off only the last line, which is then asked again.
// They are facts about the variables, so they stay of use when the language grows.
type dialogue struct {
	path    string // "" keeps nothing
	heading heading
	turns   []turn
	file    *os.File
	synced  time.Time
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
	data, err := readOwn(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, files.Plain(path, err)
	}
	if err := d.parse(data); err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return d, nil
}

// readOwn is files.ReadAll for a file that will be written too, and so must not count as an input.
func readOwn(path string) ([]byte, error) {
	if files.Exists(path) && !files.IsRegular(path) {
		return nil, errors.New("a dialogue must be a plain file")
	}
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	return io.ReadAll(files.Text(bytes.NewReader(data)))
}

// isCutOff reports whether a line is only the start of a JSON value.
func isCutOff(line []byte) bool {
	return errors.Is(json.NewDecoder(bytes.NewReader(line)).Decode(new(any)), io.ErrUnexpectedEOF)
}

func (d *dialogue) parse(data []byte) error {
	if len(data) == 0 {
		return nil
	}
	lines := bytes.Split(data, []byte("\n"))
	var saved heading
	err := json.Unmarshal(lines[0], &saved)
	if err != nil || saved.Format > format || saved.Kind != d.heading.Kind {
		return cmp.Or(jsonfile.CheckVersion(saved.Format, format), errors.New("it is not a dialogue"))
	}
	if !slices.Equal(saved.Variables, d.heading.Variables) {
		return errors.New("the dialogue is about other variables or ranges: remove it, or name another file")
	}
	for i, line := range lines[1:] {
		var t turn
		switch err := json.Unmarshal(line, &t); {
		case len(bytes.TrimSpace(line)) == 0 || i == len(lines)-2 && isCutOff(line):
		case err != nil || t.Yes == nil || len(t.Assignment)+len(t.Constraints) == 0:
			return fmt.Errorf("line %d is not a question with its answer", i+2)
		default:
			d.turns = append(d.turns, t)
		}
	}
	return nil
}

// rewrite saves the turns so far, and readies the file for more.
func (d *dialogue) rewrite() error {
	if d.path == "" {
		return nil
	}
	err := errors.Join(d.close(), files.WriteAtomic(d.path, func(w io.Writer) error {
		err := jsonfile.Encode(w, d.heading)
		for i := 0; i < len(d.turns) && err == nil; i++ {
			err = jsonfile.Encode(w, d.turns[i])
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
	err := jsonfile.Encode(d.file, t)
	// A person's answers must outlast a power cut too. A program's come too fast to wait for the disk each time.
	if err == nil && time.Since(d.synced) > 200*time.Millisecond {
		err, d.synced = d.file.Sync(), time.Now()
	}
	if err != nil {
		return files.Plain(d.path, err)
	}
	return nil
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
