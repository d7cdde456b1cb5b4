package cli

import (
	"fmt"
	"os"
	"sync"
	"time"

	"golang.org/x/term"

	"folearn/erm/learn"
)

const (
	progressDelay    = 300 * time.Millisecond // quick runs show nothing
	progressInterval = 100 * time.Millisecond
)

// progress is one line on standard error that is rewritten in place. It prints
// nothing unless that is a terminal. It is safe for concurrent use.
type progress struct {
	terminal *os.File // nil if there is none
	start    time.Time

	mu      sync.Mutex
	next    time.Time // no update is drawn before this
	visible bool
}

func newProgress(stderr *os.File) *progress {
	p := &progress{start: time.Now()}
	p.next = p.start.Add(progressDelay)
	if term.IsTerminal(int(stderr.Fd())) {
		p.terminal = stderr
	}
	return p
}

// showf replaces the line, at most ten times a second.
func (p *progress) showf(format string, args ...any) {
	if p.terminal == nil {
		return
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	now := time.Now()
	if now.Before(p.next) {
		return
	}
	p.next, p.visible = now.Add(progressInterval), true
	line := []rune(fmt.Sprintf("%.1fs  ", now.Sub(p.start).Seconds()) + escapeControls(fmt.Sprintf(format, args...)))
	if width, _, err := term.GetSize(int(p.terminal.Fd())); err == nil && width > 1 && len(line) >= width {
		line = line[:width-1] // a wrapped line could not be erased
	}
	fmt.Fprintf(p.terminal, "\r%s\x1b[K", string(line))
}

// setf is showf for a step that may take long: it is never skipped.
func (p *progress) setf(format string, args ...any) {
	p.mu.Lock()
	p.next = time.Time{}
	p.mu.Unlock()
	p.showf(format, args...)
}

// clear erases the line. Writing to the env's streams does so too.
func (p *progress) clear() {
	if p.terminal == nil {
		return
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.visible {
		fmt.Fprint(p.terminal, "\r\x1b[K")
		p.visible = false
	}
}

// during shows text with the running time until the returned function is
// called. It is for work that reports no progress of its own.
func (p *progress) during(text string) (done func()) {
	if p.terminal == nil {
		return func() {}
	}
	stop, stopped := make(chan struct{}), make(chan struct{})
	go func() {
		defer close(stopped)
		for {
			select {
			case <-stop:
				return
			case <-time.After(progressInterval):
				p.showf("%s", text)
			}
		}
	}()
	return func() {
		close(stop)
		<-stopped
	}
}

// showLearning puts a learner's progress on the terminal.
func (e *env) showLearning(p learn.Progress) {
	line := p.Stage
	if p.Total > 0 {
		line += fmt.Sprintf(", %d of %d", p.Done, p.Total)
	}
	if p.Errors >= 0 {
		line += "; best so far: " + countOf(p.Errors, "error", "errors")
	}
	if p.Floor > 0 {
		line += fmt.Sprintf(", floor %d", p.Floor)
	}
	e.progress.showf("%s", line)
}
