package cli

import (
	"bytes"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"folearn/examples"
	"folearn/internal/files"
)

func init() {
	register(command{name: "examples", help: "Write out the bundled tasks, to try folearn on.", group: groupSetup, order: 1, flags: &examplesCmd{}})
}

type examplesCmd struct {
	Dir string `arg:"" optional:"" default:"examples" help:"The folder to write them to (default: examples)."`
	jsonFlag
}

func (*examplesCmd) Help() string {
	return "A file that is there already is never replaced.\n\n" + examplesHelp("folearn examples", "folearn fit examples/grandparent")
}

func (c *examplesCmd) Run(e *env) error {
	if err := c.write(); err != nil {
		return err
	}
	type entry struct {
		Folder  string `json:"folder"`
		About   string `json:"about"`
		Command string `json:"command"`
	}
	var entries []entry
	for _, task := range examples.Tasks() {
		folder := filepath.Join(c.Dir, task.Folder)
		entries = append(entries, entry{folder, task.About, strings.Join(append([]string{"folearn fit", folder}, task.Flags...), " ")})
	}
	if c.JSON {
		return e.json(entries)
	}
	for _, task := range entries {
		e.printf("%s\n    %s\n", task.Command, task.About)
	}
	return nil
}

// write adds the missing files, unless one that is there differs.
func (c *examplesCmd) write() error {
	missing := map[string][]byte{}
	err := fs.WalkDir(examples.Files, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		path := filepath.Join(c.Dir, filepath.FromSlash(name))
		data, err := examples.Files.ReadFile(name)
		if there, absent := os.ReadFile(path); absent != nil {
			missing[path] = data
		} else if !bytes.Equal(there, data) {
			return fmt.Errorf("%s exists and differs from the bundled file; name another folder", path)
		}
		return err
	})
	for path, data := range missing {
		if err == nil {
			err = os.MkdirAll(filepath.Dir(path), 0o777)
		}
		if err == nil {
			err = files.WriteAtomic(path, func(w io.Writer) error { _, err := w.Write(data); return err })
		}
	}
	return err
}
