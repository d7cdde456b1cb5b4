package cli

import (
	"bufio"
	"cmp"
	"fmt"
	"io"

	"folearn/internal/files"
	"folearn/internal/jsonfile"
)

// This file has the writers of lists that may be too long to hold in memory.

// jsonArray writes an array with one item on each line.
type jsonArray struct {
	w      io.Writer
	indent string // of the line on which the array starts
	count  int
	err    error // of an item that JSON cannot express; end repeats it
}

func (a *jsonArray) add(item any) error {
	line, err := jsonfile.Marshal(item)
	if err != nil {
		a.err = err
		return err
	}
	before := ","
	if a.count == 0 {
		before = "["
	}
	a.count++
	_, err = fmt.Fprintf(a.w, "%s\n%s  %s", before, a.indent, line)
	return err
}

// end closes the array, and writes what comes after it.
func (a *jsonArray) end(after string) error {
	closing := "\n" + a.indent + "]"
	if a.count == 0 {
		closing = "[]"
	}
	_, err := io.WriteString(a.w, closing+after)
	return cmp.Or(a.err, err)
}

// A jsonList prints an object with one array and its "count".
type jsonList struct {
	jsonArray
	out *bufio.Writer
}

func newJSONList(e *env, key string) *jsonList {
	out := bufio.NewWriterSize(files.Interruptible(e.ctx, e.stdout), 1<<16)
	fmt.Fprintf(out, "{\n  %q: ", key)
	return &jsonList{jsonArray{w: out, indent: "  "}, out}
}

func (l *jsonList) close() error {
	return cmp.Or(l.end(fmt.Sprintf(",\n  \"count\": %d\n}\n", l.count)), l.out.Flush())
}
