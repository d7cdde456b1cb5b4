package cli

import (
	"cmp"
	"fmt"
	"math"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/alecthomas/kong"

	"folearn/erm/learn"
	"folearn/internal/oracle"
)

// This file has the flags and the kinds of value that commands share, and the checks on them.

// checkTags applies the rules that the given flags state in their tags:
//
//	min:"1"         the least value
//	needs:"a"       it has no effect without --a
//	overrides:"a,b" --a and --b have no effect with it
func (e *env) checkTags() error {
	for _, step := range e.parsed.Path {
		flag := step.Flag
		if flag == nil {
			continue
		}
		if least, err := flag.Tag.GetInt("min"); err == nil && flag.Target.Int() < least {
			return usagef("--%s must be at least %d", flag.Name, least)
		}
		if other := flag.Tag.Get("needs"); other != "" && !e.given(other) {
			return e.refuse("without --"+other, flag.Name)
		}
		if err := e.refuse("with --"+flag.Name, strings.Split(flag.Tag.Get("overrides"), ",")...); err != nil {
			return err
		}
	}
	return nil
}

// given reports whether the flag, named without dashes, is on the command line.
func (e *env) given(flag string) bool {
	return slices.ContainsFunc(e.parsed.Path, func(p *kong.Path) bool { return p.Flag != nil && p.Flag.Name == flag })
}

// refuse returns a usage error if one of the flags is given. The reason
// completes "--flag has no effect ...".
func (e *env) refuse(reason string, flags ...string) error {
	for _, flag := range flags {
		if e.given(flag) {
			return usagef("--%s has no effect %s", flag, reason)
		}
	}
	return nil
}

// jsonFlag is embedded in every command that reports.
type jsonFlag struct {
	JSON bool `local:"" name:"json" help:"Print the result as JSON."`
}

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

// span is a duration. A bare number counts seconds.
type span time.Duration

func (s *span) UnmarshalText(text []byte) error {
	d, err := time.ParseDuration(string(text))
	if err != nil {
		d, err = time.ParseDuration(string(text) + "s")
	}
	if err != nil || d <= 0 {
		return fmt.Errorf("expected a positive time such as 10s or 2m, not %q", text)
	}
	*s = span(d)
	return nil
}

func (s span) MarshalText() ([]byte, error) { return []byte(time.Duration(s).String()), nil }

// costFlag is the weights of the two kinds of error, as in 1:5.
type costFlag learn.Cost

func (c *costFlag) UnmarshalText(text []byte) error {
	left, right, _ := strings.Cut(string(text), ":")
	fp, errLeft := strconv.ParseFloat(left, 64)
	fn, errRight := strconv.ParseFloat(right, 64)
	arePositive := fp > 0 && fn > 0
	if cmp.Or(errLeft, errRight) != nil || !arePositive {
		return fmt.Errorf("expected two positive weights such as 1:5, not %q", text)
	}
	*c = costFlag{FalsePositive: fp, FalseNegative: fn}
	return nil
}

func (c costFlag) MarshalText() ([]byte, error) {
	return fmt.Appendf(nil, "%v:%v", c.FalsePositive, c.FalseNegative), nil
}

// amount is a whole number that may be written as 1000000, 1_000_000, 1e6, 1000k or 1M.
type amount int

func (a *amount) UnmarshalText(text []byte) error {
	digits := strings.NewReplacer("_", "", "k", "e3", "K", "e3", "m", "e6", "M", "e6").Replace(string(text))
	n, err := strconv.ParseFloat(digits, 64)
	if err != nil || n < 0 || n > math.MaxInt32 || n != math.Trunc(n) {
		return fmt.Errorf("expected a whole number such as 5000, 20k or 1M, not %q", text)
	}
	*a = amount(n)
	return nil
}

func (a amount) MarshalText() ([]byte, error) { return strconv.AppendInt(nil, int64(a), 10), nil }
