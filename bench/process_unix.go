//go:build unix

package bench

import (
	"os"
	"os/exec"
	"regexp"
	"runtime"
	"strings"
	"syscall"
)

// inOwnGroup makes cmd's cancellation interrupt its children too. The returned
// function kills those that are left.
func inOwnGroup(cmd *exec.Cmd) (end func()) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGINT) }
	return func() { _ = syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) } // fails if none is
}

func peakMemory(state *os.ProcessState) float64 {
	peak := float64(state.SysUsage().(*syscall.Rusage).Maxrss)
	if runtime.GOOS == "darwin" {
		return peak / 1e6
	}
	return peak * 1024 / 1e6
}

// shellCommand returns the arguments that run a command line with path in place of each {}.
func shellCommand(line, path string) []string {
	if isPlain, _ := regexp.MatchString(`^[\w./-]*$`, path); isPlain { // then {} works between quotes too
		return []string{"sh", "-c", strings.ReplaceAll(line, "{}", path)}
	}
	return []string{"sh", "-c", strings.ReplaceAll(line, "{}", `"$1"`), "sh", path}
}
