// Package oracle talks to a user's program that answers questions, one a line.
package oracle

import (
	"bufio"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"strings"
	"sync"
	"time"

	"folearn/internal/option"
)

const (
	maxAnswerBytes = 1 << 20
	// grace is how long a program may take to end once its input has.
	grace = time.Second
)

// A Program is a command line for the system's shell.
type Program struct {
	Command string
	// Stderr receives what the program writes there. Nil discards it.
	Stderr io.Writer
	// Timeout is the longest wait for one answer. Zero means a minute.
	Timeout time.Duration
}

// A Process is a running oracle.
type Process struct {
	program Program
	ctx     context.Context
	stop    context.CancelCauseFunc
	input   io.WriteCloser
	answers *bufio.Scanner
	end     func() error
}

// Start runs the program. The caller must Close it.
func Start(ctx context.Context, program Program) (*Process, error) {
	p := &Process{program: program}
	p.ctx, p.stop = context.WithCancelCause(ctx)
	cmd := shell(p.ctx, program.Command)
	cmd.Stderr, cmd.WaitDelay = program.Stderr, grace
	output, err := cmd.StdoutPipe()
	if err == nil {
		p.input, err = cmd.StdinPipe()
	}
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		p.stop(nil)
		return nil, fmt.Errorf("starting the oracle: %w", err)
	}
	// A child of the shell may outlive it and hold the pipes open.
	context.AfterFunc(p.ctx, func() {
		output.Close()
		p.input.Close()
	})
	p.end = sync.OnceValue(func() error {
		p.input.Close()
		defer time.AfterFunc(grace, func() { p.stop(errClosed) }).Stop()
		defer p.stop(errClosed)
		return cmd.Wait()
	})
	p.answers = bufio.NewScanner(output)
	p.answers.Buffer(nil, maxAnswerBytes)
	return p, nil
}

var (
	errClosed = errors.New("the oracle was closed")
	errSilent = errors.New("the oracle is silent")
)

// Ask writes the question as one line of JSON, and returns the next line that
// is not blank. After an error the program has ended.
func (p *Process) Ask(question any) (string, error) {
	line, err := json.Marshal(question)
	if err != nil {
		return "", err
	}
	timeout := cmp.Or(p.program.Timeout, time.Minute)
	timer := time.AfterFunc(timeout, func() { p.stop(errSilent) })
	// A program may answer without reading, so only a missing answer is an error.
	_, _ = p.input.Write(append(line, '\n'))
	answer := ""
	for answer == "" && p.answers.Scan() {
		answer = strings.TrimSpace(p.answers.Text())
	}
	if timer.Stop() && answer != "" {
		return answer, nil
	}
	exit, exited := errors.AsType[*exec.ExitError](p.end())
	switch cause := context.Cause(p.ctx); {
	case errors.Is(cause, errSilent):
		return "", option.Errorf("the oracle gave no answer in %v: it must read each question, "+
			"and flush its output after each line; {Program.Timeout} allows more time", timeout)
	case !errors.Is(cause, errClosed):
		return "", p.ctx.Err()
	case errors.Is(p.answers.Err(), bufio.ErrTooLong):
		return "", fmt.Errorf("the oracle's answer is longer than %d bytes", maxAnswerBytes)
	case exited:
		return "", fmt.Errorf("the oracle %q ended without an answer (%w)", p.program.Command, exit)
	}
	return "", fmt.Errorf("the oracle %q ended without an answer", p.program.Command)
}

// Close ends the program's input, and the program if it does not stop by itself.
func (p *Process) Close() {
	_ = p.end() // its answers are in, so its exit status changes nothing
}
