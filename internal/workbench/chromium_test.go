package workbench

import (
	"bufio"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"testing"
	"time"
)

// browser drives one tab of headless Chromium by the DevTools protocol, over
// the pipe that --remote-debugging-pipe opens: JSON messages that end in NUL.
type browser struct {
	testing.TB
	commands *os.File
	replies  *bufio.Reader
	session  string
	lastID   int
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// serve starts a workbench on a free port, and returns its address.
func serve(t testing.TB, start *Task) string {
	listener := must(Listen(0))
	go func() { _ = Serve(t.Context(), listener, start) }()
	return "http://" + listener.Addr().String()
}

func findChromium(t testing.TB) string {
	for _, name := range []string{"chromium", "chromium-browser", "google-chrome"} {
		if path, err := exec.LookPath(name); err == nil && runtime.GOOS != "windows" {
			return path
		}
	}
	t.Skip("the page is tested in Chromium, which is not installed")
	return ""
}

func openBrowser(t testing.TB, address string) *browser {
	program, profile := findChromium(t), must(os.MkdirTemp("", "folearn-chromium-"))
	args := []string{
		"--headless", "--remote-debugging-pipe", "--user-data-dir=" + profile, "--disable-gpu", "--disable-dev-shm-usage", "--no-first-run",
		"--disable-background-networking", "--disable-component-update", "--disable-extensions", "--disable-sync", "--no-proxy-server",
		"--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
	}
	if os.Geteuid() == 0 {
		args = append(args, "--no-sandbox") // Chromium does not start as root otherwise
	}
	theirInput, commands, _ := os.Pipe()
	replies, theirOutput, _ := os.Pipe()
	ctx, cancel := context.WithTimeout(context.Background(), 5*time.Minute)
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.ExtraFiles = []*os.File{theirInput, theirOutput}
	must(0, cmd.Start())
	theirInput.Close()
	theirOutput.Close()
	t.Cleanup(func() {
		fmt.Fprint(commands, `{"id": 0, "method": "Browser.close"}`+"\x00")
		commands.Close()
		_ = cmd.Wait()
		cancel()
		replies.Close()
		os.RemoveAll(profile)
	})
	b := &browser{TB: t, commands: commands, replies: bufio.NewReader(replies)}
	var tab struct{ TargetID, SessionID string }
	b.call("Target.createTarget", object{"url": "about:blank"}, &tab)
	b.call("Target.attachToTarget", object{"targetId": tab.TargetID, "flatten": true}, &tab)
	b.session = tab.SessionID
	b.call("Runtime.enable", object{}, nil)
	b.call("Emulation.setDeviceMetricsOverride", object{"width": 1200, "height": 720, "deviceScaleFactor": 1, "mobile": false}, nil)
	b.visit(address)
	return b
}

type object = map[string]any

func (b *browser) call(method string, params object, result any) {
	b.Helper()
	b.lastID++
	command := object{"id": b.lastID, "method": method, "params": params}
	if b.session != "" {
		command["sessionId"] = b.session
	}
	must(b.commands.Write(append(must(json.Marshal(command)), 0)))
	for {
		message, err := b.replies.ReadBytes(0)
		if err != nil {
			b.Fatalf("%s: Chromium has gone: %v", method, err)
		}
		var reply struct {
			ID            int
			Method        string
			Result, Error json.RawMessage
		}
		must(0, json.Unmarshal(message[:len(message)-1], &reply))
		if reply.Method == "Runtime.exceptionThrown" || reply.Error != nil {
			b.Fatalf("%s: %s", method, message)
		}
		if reply.ID == b.lastID {
			if result != nil {
				must(0, json.Unmarshal(reply.Result, result))
			}
			return
		}
	}
}

// run returns the value of a JavaScript expression.
func (b *browser) run(format string, args ...any) any {
	b.Helper()
	var reply struct {
		Result           struct{ Value any }
		ExceptionDetails json.RawMessage
	}
	b.call("Runtime.evaluate", object{"expression": fmt.Sprintf(format, args...), "returnByValue": true, "awaitPromise": true}, &reply)
	if reply.ExceptionDetails != nil {
		b.Fatalf("%s: %s", fmt.Sprintf(format, args...), reply.ExceptionDetails)
	}
	return reply.Result.Value
}

func (b *browser) await(condition string) {
	b.Helper()
	for deadline := time.Now().Add(time.Minute); b.run("Boolean(%s)", condition) != true; time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			b.Fatalf("never true: %s; the page says: %v", condition, b.run("document.body.innerText"))
		}
	}
}

func (b *browser) settle() { b.await(`document.querySelector('aside')?.ariaBusy === 'false'`) }

func (b *browser) visit(address string) {
	b.call("Page.navigate", object{"url": "about:blank"}, nil)
	b.call("Page.navigate", object{"url": address}, nil)
	b.settle()
}

func (b *browser) text(selector string) string {
	return b.run("document.querySelector(%q).textContent", selector).(string)
}

// click presses the mouse at the middle of each element in turn.
func (b *browser) click(selectors ...string) {
	b.Helper()
	for _, selector := range selectors {
		at := b.run(`{ const e = document.querySelector(%q); e.scrollIntoView({block: 'nearest'});
			const r = e.getBoundingClientRect(); [r.x + r.width / 2, r.y + r.height / 2] }`, selector).([]any)
		for _, kind := range []string{"mousePressed", "mouseReleased"} {
			b.call("Input.dispatchMouseEvent", object{"type": kind, "x": at[0], "y": at[1], "button": "left", "clickCount": 1}, nil)
		}
		b.settle()
	}
}

func (b *browser) press(keys ...string) {
	codes := map[string]int{"Tab": 9, "Enter": 13, "ArrowLeft": 37, "ArrowRight": 39}
	for _, key := range keys {
		for _, kind := range []string{"rawKeyDown", "keyUp"} {
			b.call("Input.dispatchKeyEvent", object{"type": kind, "key": key, "windowsVirtualKeyCode": codes[key]}, nil)
		}
		b.settle()
	}
}

// cpuTime returns the seconds that all of Chromium's processes have computed.
func (b *browser) cpuTime() (seconds float64) {
	defer func(session string) { b.session = session }(b.session)
	b.session = ""
	var reply struct{ ProcessInfo []struct{ CPUTime float64 } }
	b.call("SystemInfo.getProcessInfo", object{}, &reply)
	for _, process := range reply.ProcessInfo {
		seconds += process.CPUTime
	}
	return seconds
}

// screenshot saves the page in the folder $SCREENSHOTS, if that is set.
func (b *browser) screenshot(name string) {
	if folder := os.Getenv("SCREENSHOTS"); folder != "" {
		var image struct{ Data []byte }
		b.call("Page.captureScreenshot", object{}, &image)
		must(0, os.WriteFile(folder+"/"+name+".png", image.Data, 0o644))
	}
}
