package arff

import (
	"regexp"
	"strings"
	"sync"
	"time"

	"folearn/internal/structure/delimited"
	"folearn/structure"
)

// dateFormat is a declared pattern of Java's SimpleDateFormat, with its layout for package time.
type dateFormat struct{ pattern, layout string }

var layoutParts = map[string]string{
	"y": "2006", "yy": "06", "yyy": "2006", "yyyy": "2006", "M": "1", "MM": "1", "MMM": "Jan", "MMMM": "January",
	"d": "2", "dd": "2", "E": "Mon", "EE": "Mon", "EEE": "Mon", "EEEE": "Monday",
	"H": "15", "HH": "15", "h": "3", "hh": "3", "a": "PM", "aa": "PM", "m": "4", "mm": "4", "s": "5", "ss": "5",
	"Z": "-0700", "X": "Z07", "XX": "Z0700", "XXX": "Z07:00",
	".SSS": ".999", ",SSS": ",999", "''": "'",
}

var patternPart = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`'[^']*'|[.,]SSS|y+|M+|d+|E+|H+|h+|a+|m+|s+|X+|[A-Za-z]`)
})

// newDateFormat returns nil for a pattern without a year and a month, or with a letter that time cannot read.
func newDateFormat(pattern string) *dateFormat {
	usable := strings.Contains(pattern, "y") && strings.Contains(pattern, "M")
	layout := patternPart().ReplaceAllStringFunc(pattern, func(part string) string {
		if layout, ok := layoutParts[part]; ok {
			return layout
		}
		usable = usable && part[0] == '\''
		return strings.Trim(part, "'")
	})
	if !usable {
		return nil
	}
	return &dateFormat{pattern, layout}
}

// iso rewrites a value as an ISO date. It keeps one that is missing or is such a date already.
func (f *dateFormat) iso(value string) (string, bool) {
	t, err := time.Parse(f.layout, value)
	if err != nil {
		t, err = time.Parse(f.layout, strings.NewReplacer("am", "AM", "pm", "PM").Replace(value))
	}
	if err != nil {
		_, err = structure.ParseDate(value)
		return value, err == nil || delimited.MissingNumber(value)
	}
	if !strings.Contains(f.layout, "2006") { // Java takes the century that began 80 years ago
		if start := time.Now().AddDate(-80, 0, 0); t.Before(start) {
			t = t.AddDate(100, 0, 0)
		} else if !t.Before(start.AddDate(100, 0, 0)) {
			t = t.AddDate(-100, 0, 0)
		}
	}
	return strings.TrimSuffix(t.UTC().Format("2006-01-02 15:04:05.999999"), " 00:00:00"), true
}
