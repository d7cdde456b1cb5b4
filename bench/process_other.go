//go:build !unix

package bench

import (
	"os"
	"os/exec"
	"strings"
)

func inOwnGroup(*exec.Cmd) (end func()) { return func() {} }

func peakMemory(*os.ProcessState) float64 { return 0 }

// shellCommand splits a command line at its blanks, and puts path in place of each {}.
func shellCommand(line, path string) []string {
	args := strings.Fields(line)
	for i := range args {
		args[i] = strings.ReplaceAll(args[i], "{}", path)
	}
	return args
}
