package structure

import (
	"fmt"
	"strings"
	"time"
)

// ParseDate returns the code of an ISO 8601 date such as 2001-02-03, which a time
// of day and a zone may follow. A date with a zone but no time is that day of the
// calendar. A year has four or five digits. Before the year 1 it has a minus, with
// 0000 for 1 BC as in XML Schema, or else " BC" ends the text as in PostgreSQL.
func ParseDate(text string) (int64, error) {
	rest, isBC := strings.CutSuffix(text, " BC")
	s := dateScanner{rest: rest}
	t := s.day(isBC)
	if s.take('T') || s.take(' ') {
		t = t.Add(s.clock())
		t = t.Add(-s.zone())
	} else if s.rest == "Z" || len(s.rest) == len("+02:00") && s.rest[3] == ':' {
		s.zone()
	}
	if s.failed || s.rest != "" {
		return 0, fmt.Errorf("%q is not a date such as 2001-02-03", text)
	}
	return t.UnixMicro(), nil
}

// FormatDate is the inverse of ParseDate. It leaves out a time of midnight.
func FormatDate(code int64) string {
	layout := "2006-01-02 15:04:05.999999"
	if code%(24*time.Hour).Microseconds() == 0 {
		layout = time.DateOnly
	}
	return time.UnixMicro(code).UTC().Format(layout)
}

// dateScanner reads the parts of a date in turn, and remembers if one was faulty.
type dateScanner struct {
	rest   string
	failed bool
}

func (s *dateScanner) take(sign byte) bool {
	found := s.rest != "" && s.rest[0] == sign
	if found {
		s.rest = s.rest[1:]
	}
	return found
}

func (s *dateScanner) require(ok bool) { s.failed = s.failed || !ok }

func (s *dateScanner) atDigit() bool { return s.rest != "" && s.rest[0]-'0' <= 9 }

// number reads from fewest to most digits, whose value is at most limit.
func (s *dateScanner) number(fewest, most, limit int) (n int) {
	digits := 0
	for ; digits < most && s.atDigit(); digits++ {
		n, s.rest = 10*n+int(s.rest[0]-'0'), s.rest[1:]
	}
	s.require(digits >= fewest && n <= limit)
	return n
}

func (s *dateScanner) day(isBC bool) time.Time {
	negative := !isBC && s.take('-')
	year := s.number(4, 5, 99_999)
	if negative {
		year = -year
	} else if isBC {
		year = 1 - year
	}
	s.require(s.take('-'))
	month := s.number(2, 2, 12)
	s.require(s.take('-'))
	day := s.number(2, 2, 31)
	t := time.Date(year, time.Month(month), day, 0, 0, 0, 0, time.UTC)
	s.require(month > 0 && day > 0)
	s.require(day <= 28 || t.Day() == day) // or else the month has no such day
	return t
}

// clock reads a time of day, of which 24:00 is the last.
func (s *dateScanner) clock() time.Duration {
	d := time.Duration(s.number(1, 2, 24)) * time.Hour
	s.require(s.take(':'))
	d += time.Duration(s.number(2, 2, 59)) * time.Minute
	if s.take(':') {
		d += time.Duration(s.number(2, 2, 59)) * time.Second
		if s.take('.') || s.take(',') {
			s.require(s.atDigit())
			for unit := time.Second / 10; s.atDigit(); unit /= 10 {
				d += time.Duration(s.number(1, 1, 9)) * unit
			}
		}
	}
	s.require(d <= 24*time.Hour)
	return d
}

// zone reads nothing, Z, +02, +0200, +02:00 or +02:00:00, after any blank, and returns the lead on UTC.
func (s *dateScanner) zone() time.Duration {
	if s.rest == "" {
		return 0
	}
	s.take(' ')
	if s.take('Z') {
		return 0
	}
	negative := s.take('-')
	s.require(negative || s.take('+'))
	d := time.Duration(s.number(2, 2, 24)) * time.Hour
	if s.take(':') || s.atDigit() {
		d += time.Duration(s.number(2, 2, 59)) * time.Minute
	}
	if s.take(':') {
		d += time.Duration(s.number(2, 2, 59)) * time.Second
	}
	if negative {
		return -d
	}
	return d
}
