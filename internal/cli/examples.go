package cli

import (
	"bytes"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"folearn/examples"
	"folearn/internal/files"
)

func init() {
	register(command{name: "examples", help: "Write out the bundled tasks, to try folearn on.", group: groupSetup,
		order: 1, flags: &examplesCmd{}})
}

type examplesCmd struct {
	Dir string `arg:"" optional:"" default:"examples" help:"The folder to write them to (default: examples)."`
	jsonFlag
}

func (*examplesCmd) Help() string {
	return "A file that is there already is never replaced.\n\n" +
		examplesHelp("folearn examples", "folearn fit examples/grandparent")
}

func (c *examplesCmd) Run(e *env) error {
	if err := writeExamples(e, c.Dir); err != nil {
		return err
	}
	type entry struct {
		Folder  string `json:"folder"`
		About   string `json:"about"`
		Command string `json:"command"`
	}
	var entries []entry
	for _, task := range append(examples.Tasks(), examples.Others()...) {
		folder := filepath.Join(c.Dir, task.Folder)
		command := "folearn " + strings.ReplaceAll(task.Command, "{}", ShellWord(folder))
		entries = append(entries, entry{folder, task.About, command})
	}
	if c.JSON {
		return e.json(entries)
	}
	for _, task := range entries {
		e.printf("%s\n    %s\n", task.Command, task.About)
	}
	return nil
}

// writeExamples adds to dir the bundled files that it lacks. If one that is there differs, it writes nothing.
func writeExamples(e *env, dir string) error {
	missing := map[string][]byte{}
	err := fs.WalkDir(examples.Files, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		path := filepath.Join(dir, filepath.FromSlash(name))
		data, err := examples.Files.ReadFile(name)
		if !files.Exists(path) {
			missing[path] = data
		} else if there, _ := os.ReadFile(path); !bytes.Equal(there, data) {
			return fmt.Errorf("%s exists and differs from the bundled file; name another folder", path)
		}
		return err
	})
	if err != nil {
		return err
	}
	for path, data := range missing {
		if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
			return files.Plain(dir, err)
		}
		if err := e.writeText(path, string(data)); err != nil {
			return err
		}
	}
	return nil
}
