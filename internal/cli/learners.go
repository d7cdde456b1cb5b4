package cli

// What the commands of the smaller learners share.

import (
	"bufio"
	"encoding/json"
	"fmt"
	"os"
	"time"

	"folearn/internal/files"
	"folearn/internal/oracle"
)

// oracleTimeoutFlag is embedded in the commands that take --oracle.
type oracleTimeoutFlag struct {
	OracleTimeout span `placeholder:"D" help:"With --oracle: wait this long for an answer (default: 1m)."`
}

// program returns the oracle with the given command line, which may be empty.
func (f oracleTimeoutFlag) program(e *env, command string) (oracle.Program, error) {
	if command == "" {
		return oracle.Program{}, e.refuse("without --oracle", "oracle-timeout")
	}
	return oracle.Program{Command: command, Stderr: os.Stderr, Timeout: time.Duration(f.OracleTimeout)}, nil
}

// checkOptional is checkWritable for an output that need not be given.
func checkOptional(output string, inputs ...string) error {
	if output == "" {
		return nil
	}
	return checkWritable(output, inputs...)
}

// A jsonList prints an object with one list, which may be too long to hold, and its "count".
type jsonList struct {
	out   *bufio.Writer
	count int
}

func newJSONList(e *env, key string) *jsonList {
	l := &jsonList{out: bufio.NewWriterSize(files.Interruptible(e.ctx, e.stdout), 1<<16)}
	fmt.Fprintf(l.out, "{\n  %q: [", key)
	return l
}

func (l *jsonList) add(item any) error {
	text, err := json.Marshal(item)
	if err != nil {
		return err
	}
	l.count++
	if l.count > 1 {
		fmt.Fprint(l.out, ",")
	}
	_, err = fmt.Fprintf(l.out, "\n    %s", text)
	return err
}

func (l *jsonList) close() error {
	fmt.Fprintf(l.out, "\n  ],\n  \"count\": %d\n}\n", l.count)
	return l.out.Flush()
}
