package cli

import (
	"fmt"
	"strconv"
	"strings"
	"time"

	"folearn/erm/learn"
)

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

type costFlag learn.Cost

func (c *costFlag) UnmarshalText(text []byte) error {
	left, right, _ := strings.Cut(string(text), ":")
	fp, errLeft := strconv.ParseFloat(left, 64)
	fn, errRight := strconv.ParseFloat(right, 64)
	if errLeft != nil || errRight != nil || !(fp > 0 && fn > 0) {
		return fmt.Errorf("expected two positive weights such as 1:5, not %q", text)
	}
	*c = costFlag{FalsePositive: fp, FalseNegative: fn}
	return nil
}

func (c costFlag) MarshalText() ([]byte, error) {
	return fmt.Appendf(nil, "%v:%v", c.FalsePositive, c.FalseNegative), nil
}
