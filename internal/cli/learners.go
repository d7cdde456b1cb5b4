package cli

// What the commands of the smaller learners share.

import (
	"os"
	"time"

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
