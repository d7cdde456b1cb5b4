package cli

import (
	"bufio"
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"sync"

	"github.com/alecthomas/kong"
	"golang.org/x/term"

	"folearn/internal/files"
	"folearn/internal/jsonfile"
	"folearn/internal/sheet"
)

// env is what a command may use of the world.
type env struct {
	ctx      context.Context // cancelled by Ctrl-C
	stdin    io.Reader
	stdout   *output // results; a failed write fails the command even if it goes unchecked
	stderr   *output // notes for people
	progress *progress
	parsed   *kong.Context
}

func newEnv(ctx context.Context, parsed *kong.Context) *env {
	p := newProgress(os.Stderr)
	return &env{
		ctx:      ctx,
		stdin:    os.Stdin,
		stdout:   &output{file: os.Stdout, progress: p, forPeople: term.IsTerminal(int(os.Stdout.Fd()))},
		stderr:   &output{file: os.Stderr, progress: p, forPeople: true},
		progress: p,
		parsed:   parsed,
	}
}

// output is an unbuffered stream that shares the terminal with the progress line.
type output struct {
	file     *os.File
	progress *progress
	err      error // the first that Write met

	// forPeople has control characters escaped. Data that goes to a file or a pipe keeps them.
	forPeople bool
	escaper   escaper
	mu        sync.Mutex // the jobs of a worker write at once
}

func (o *output) Write(data []byte) (int, error) {
	o.progress.clear()
	o.mu.Lock()
	defer o.mu.Unlock()
	shown := data
	if o.forPeople {
		shown = o.escaper.escape(data)
	}
	if _, err := o.file.Write(shown); err != nil {
		o.err = cmp.Or(o.err, err)
		return 0, err
	}
	return len(data), nil
}

// printf writes to standard output.
func (e *env) printf(format string, args ...any) { fmt.Fprintf(e.stdout, format, args...) }

// notef writes one line to standard error.
func (e *env) notef(format string, args ...any) { fmt.Fprintf(e.stderr, format+"\n", args...) }

// json writes value to standard output, indented.
func (e *env) json(value any) error { return jsonfile.Indent(e.stdout, value) }

// csv starts a table on standard output. The caller must Flush it.
func (e *env) csv(header ...string) *sheet.Writer { return sheet.NewWriter(e.stdout, header...) }

// buffered runs write on a buffer in front of standard output.
func (e *env) buffered(write func(io.Writer) error) error {
	w := bufio.NewWriterSize(e.stdout, 1<<16)
	if err := write(w); err != nil {
		return err
	}
	return w.Flush()
}

// isStdout reports whether the value of -o means standard output.
func isStdout(path string) bool { return path == "" || path == files.Stdin }

// writeTo runs write on the file at path, or on standard output if the path means that.
func (e *env) writeTo(path string, write func(io.Writer) error) error {
	if isStdout(path) {
		return e.buffered(write)
	}
	return files.WriteAtomic(path, write)
}

// writeText is writeTo for a text.
func (e *env) writeText(path, text string) error {
	return e.writeTo(path, func(w io.Writer) error {
		_, err := io.WriteString(w, text)
		return err
	})
}

// printNotes shows what a reader left out or assumed.
func (e *env) printNotes(notes []string) {
	for _, note := range notes {
		e.notef("Note: %s", note)
	}
}
