package asof

import (
	"slices"
	"time"

	"folearn/logic"
	"folearn/structure"
)

// period is how much time one value of a column stands for. A row that is dated
// 2024-05-17 may be of that evening, and a total for May needs all of May. So a
// date is before an example's time only once its whole period is.
type period int

const (
	instant period = iota
	wholeDay
	wholeMonth
)

const (
	sampledDates = 1000
	fewestMonths = 3 // fewer dates may all be a first of the month by chance
)

// periodStarting returns the longest period that starts at a time.
func periodStarting(code int64) period {
	switch {
	case code%Day != 0:
		return instant
	case time.UnixMicro(code).UTC().Day() != 1:
		return wholeDay
	}
	return wholeMonth
}

func monthNumber(code int64) int64 {
	year, month, _ := time.UnixMicro(code).UTC().Date()
	return 12*int64(year) + int64(month)
}

// periodOfValues goes by a sample of a's dates, and by how many different ones their range holds.
func periodOfValues(a *structure.Attribute) period {
	least, most := a.Range()
	p, distinct := min(periodStarting(least), periodStarting(most)), int64(a.Distinct())
	if distinct < fewestMonths || distinct > monthNumber(most)-monthNumber(least)+1 {
		p = min(p, wholeDay)
	}
	if distinct > (most-least)/Day+1 {
		return instant
	}
	sampled := 0
	for _, code := range a.All() {
		p, sampled = min(p, periodStarting(code)), sampled+1
		if sampled == sampledDates {
			break
		}
	}
	return p
}

// addPeriod notes whether the attribute of that name holds days or months.
func (l *Timeline) addPeriod(name string, a *structure.Attribute) {
	switch periodOfValues(a) {
	case wholeDay:
		l.Days = append(l.Days, name)
	case wholeMonth:
		l.Months = append(l.Months, name)
	}
}

func (l *Timeline) periodOf(attribute string) period {
	switch {
	case slices.Contains(l.Months, attribute):
		return wholeMonth
	case slices.Contains(l.Days, attribute):
		return wholeDay
	}
	return instant
}

// periodToWait returns the period that must have ended before a date of the attribute is past. That is its own, unless
// the examples' times always start such a period. Then any earlier date has ended, and instant will do.
func (c *Cutoff) periodToWait(attribute string) period {
	own := c.periodOf(c.Column)
	if date, err := structure.ParseDate(c.Date); err == nil {
		own = periodStarting(date)
	}
	if p := c.periodOf(attribute); p > own {
		return p
	}
	return instant
}

// end returns the first time at which the period of a date lies in the past.
func (p period) end(code int64) int64 {
	switch p {
	case wholeDay:
		return code + Day
	case wholeMonth:
		year, month, _ := time.UnixMicro(code).UTC().Date()
		return time.Date(year, month+1, 1, 0, 0, 0, 0, time.UTC).UnixMicro()
	}
	return code + 1
}

// ended says that the end of a date's period has been reached.
func (p period) ended(date, now logic.Term) logic.Formula {
	switch p {
	case wholeDay:
		return logic.Compare{Op: logic.Le, Left: date, Right: logic.Arith{Op: logic.Sub, Left: now, Right: logic.Int(1)}}
	case wholeMonth:
		return logic.Compare{Op: logic.Lt, Left: monthTerm(date), Right: monthTerm(now)}
	}
	return logic.Compare{Op: logic.Lt, Left: date, Right: now}
}

// monthTerm says what monthNumber returns.
func monthTerm(date logic.Term) logic.Term {
	if text, ok := date.(logic.Text); ok {
		code, _ := structure.ParseDate(string(text)) // Cutoff.Check has seen to it
		return logic.Int(monthNumber(code))
	}
	years := logic.Arith{Op: logic.Mul, Left: logic.Int(12), Right: logic.DatePart{Part: logic.Year, Date: date}}
	return logic.Arith{Op: logic.Add, Left: years, Right: logic.DatePart{Part: logic.Month, Date: date}}
}
