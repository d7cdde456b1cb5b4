// Package oracle talks to a user's program that answers questions, one a line.
package oracle

import (
	"bufio"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"os/exec"
	"runtime"
	"strings"
	"time"
)

const (
	maxAnswerBytes = 1 << 20
	// grace is how long a program may take to end once its input has.
	grace = 2 * time.Second
)

// A Process is a running oracle.
type Process struct {
	ctx     context.Context
	stop    context.CancelFunc
	cmd     *exec.Cmd
	input   io.WriteCloser
	answers *bufio.Scanner
}

// Start runs a command line in the system's shell. The caller must Close it.
func Start(ctx context.Context, command string, stderr io.Writer) (*Process, error) {
	shell := []string{"sh", "-c"}
	if runtime.GOOS == "windows" {
		shell = []string{"cmd", "/C"}
	}
	p := &Process{}
	p.ctx, p.stop = context.WithCancel(ctx)
	p.cmd = exec.CommandContext(p.ctx, shell[0], shell[1], command)
	p.cmd.Stderr, p.cmd.WaitDelay = stderr, grace
	output, err := p.cmd.StdoutPipe()
	if err == nil {
		p.input, err = p.cmd.StdinPipe()
	}
	if err == nil {
		err = p.cmd.Start()
	}
	if err != nil {
		p.stop()
		return nil, fmt.Errorf("starting the oracle: %w", err)
	}
	// A child of the shell may outlive it and hold the pipes open.
	context.AfterFunc(p.ctx, func() {
		output.Close()
		p.input.Close()
	})
	p.answers = bufio.NewScanner(output)
	p.answers.Buffer(nil, maxAnswerBytes)
	return p, nil
}

// Ask writes the question as one line of JSON, and returns the next line that is not blank.
func (p *Process) Ask(question any) (string, error) {
	line, err := json.Marshal(question)
	if err != nil {
		return "", err
	}
	// A program may answer without reading, so only a missing answer is an error.
	_, _ = p.input.Write(append(line, '\n'))
	for p.answers.Scan() {
		if answer := strings.TrimSpace(p.answers.Text()); answer != "" {
			return answer, nil
		}
	}
	switch {
	case p.ctx.Err() != nil:
		return "", p.ctx.Err()
	case p.answers.Err() != nil:
		return "", fmt.Errorf("reading the oracle's answer: %w", p.answers.Err())
	}
	return "", fmt.Errorf("the oracle %q ended without an answer", p.cmd.Args[2])
}

// Close ends the program's input, and the program if it does not stop by itself.
func (p *Process) Close() {
	p.input.Close()
	defer time.AfterFunc(grace, p.stop).Stop()
	_ = p.cmd.Wait() // its answers are in, so its exit status changes nothing
	p.stop()
}
