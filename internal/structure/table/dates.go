package table

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"
	"time"

	"folearn/structure"
	"folearn/structure/schema"
)

// The orders of a date's parts.
const (
	dayFirst   = "dmy"
	monthFirst = "mdy"
	yearFirst  = "ymd"
)

// dateParts is a date whose order may still be open.
type dateParts struct {
	numbers [3]int
	order   string // empty if either day or month may come first
	clock   string // " 15:04:05", or empty
}

func isISODate(cell string) bool {
	if len(cell) < 10 || cell[4] != '-' || cell[7] != '-' {
		return false
	}
	_, err := structure.ParseDate(cell)
	return err == nil
}

// splitDate reads spellings such as 31/01/2024, 1/31/24 2:05 PM, 31.1.2024,
// 2024/01/31, 31-Jan-2024, January 31, 2024, 240131 14:05:00 and 2024-01.
func splitDate(cell string) (d dateParts, ok bool) {
	if len(cell) < 6 || len(cell) > 48 {
		return d, false
	}
	if isISODate(cell) {
		year, _ := strconv.Atoi(cell[:4])
		month, _ := strconv.Atoi(cell[5:7])
		day, _ := strconv.Atoi(cell[8:10])
		return dateParts{[3]int{year, month, day}, yearFirst, cell[10:]}, true
	}
	day, clock, ok := cutClock(cell)
	if !ok {
		return d, false
	}
	if isPacked := isDigits(day) && (len(day) == 6 || len(day) == 8); isPacked && clock != "" {
		n, _ := strconv.Atoi(day)
		return dateParts{[3]int{n / 10000, n / 100 % 100, n % 100}, yearFirst, clock}, true
	}
	fields := strings.FieldsFunc(day, func(r rune) bool { return strings.ContainsRune("/-., ", r) })
	if len(fields) == 2 && clock == "" {
		return splitMonth(fields, day)
	}
	if len(fields) != 3 {
		return d, false
	}
	d.clock = clock
	for i, field := range fields {
		if isDigits(field) && len(field) != 3 && len(field) <= 4 {
			d.numbers[i], _ = strconv.Atoi(field)
			continue
		}
		d.numbers[i] = monthNumber(field)
		if d.numbers[i] == 0 || i == 2 || d.order != "" {
			return d, false
		}
		d.order = [...]string{monthFirst, dayFirst}[i]
	}
	isUnlikeDate := len(fields[2]) != 4 && !strings.Contains(day, "/") && len(day) != len("31.01.24")
	switch {
	case len(fields[0]) == 4 && isDigits(fields[0]):
		d.order = yearFirst
	case len(fields[2]) == 1, d.order == "" && isUnlikeDate:
		return d, false // more likely a version number or a code
	case d.order == "" && strings.Contains(day, "."):
		d.order = dayFirst
	}
	return d, true
}

// splitMonth reads 2024-01, 01/2024 or Jan 2024 as the first day of that month.
func splitMonth(fields []string, cell string) (dateParts, bool) {
	year, month := fields[0], fields[1]
	if len(year) != 4 || !isDigits(year) {
		year, month = month, year
	}
	number := monthNumber(month)
	if len(month) == 2 && isDigits(month) && strings.ContainsAny(cell, "-/") && len(cell) == len("2024-01") {
		number, _ = strconv.Atoi(month)
	}
	n, err := strconv.Atoi(year)
	isYear := err == nil && 1800 <= n && n < 2200
	return dateParts{[3]int{n, number, 1}, yearFirst, ""}, isYear && 1 <= number && number <= 12
}

// monthNames are in English, German, French, Spanish, Italian and Dutch.
var monthNames = [12]string{
	"january januar jänner janvier enero gennaio januari",
	"february februar février febrero febbraio februari",
	"march märz mrz mars marzo maart mrt",
	"april avril abril aprile",
	"may mai mayo maggio mei",
	"june juni juin junio giugno",
	"july juli juillet julio luglio",
	"august août agosto augustus",
	"september septembre septiembre settembre",
	"october oktober octobre octubre ottobre",
	"november novembre noviembre",
	"december dezember décembre diciembre dicembre",
}

// monthNumber reads the name of a month, or a start of it that fits no other. Otherwise it returns 0.
func monthNumber(name string) (number int) {
	name = strings.ToLower(name)
	if len(name) < 3 {
		return 0
	}
	for i, names := range monthNames {
		if !strings.HasPrefix(names, name) && !strings.Contains(names, " "+name) {
			continue
		}
		if number > 0 {
			return 0
		}
		number = i + 1
	}
	return number
}

// cutClock splits a time of day off a date.
func cutClock(cell string) (day, clock string, ok bool) {
	colon := strings.IndexByte(cell, ':')
	if colon < 0 {
		return cell, "", true
	}
	space := strings.LastIndexAny(cell[:colon], " T")
	if space < 0 {
		return "", "", false
	}
	for _, layout := range [...]string{"15:04:05", "15:04", "3:04:05 PM", "3:04 PM", "3:04PM"} {
		if t, err := time.Parse(layout, strings.ToUpper(cell[space+1:])); err == nil {
			return cell[:space], t.Format(" 15:04:05.999999"), true
		}
	}
	return "", "", false
}

// iso writes the date, taking order where its own is open. It is false if there is no such day.
func (d dateParts) iso(order string) (string, bool) {
	day, month, year := d.numbers[0], d.numbers[1], d.numbers[2]
	switch cmp.Or(d.order, order) {
	case monthFirst:
		day, month = month, day
	case yearFirst:
		day, year = year, day
	}
	if year < 69 { // the POSIX rule for years of two digits
		year += 2000
	} else if year < 100 {
		year += 1900
	}
	t := time.Date(year, time.Month(month), day, 0, 0, 0, 0, time.UTC)
	return t.Format(time.DateOnly) + d.clock, t.Day() == day && int(t.Month()) == month
}

// readDate returns a cell as an ISO date. It also reads 20240131 and 240131, which
// only a schema file can declare to be dates.
func readDate(cell, order string) (string, bool) {
	if isISODate(cell) {
		return cell, true
	}
	if isDigits(cell) {
		cell += " 00:00"
	}
	d, ok := splitDate(cell)
	if !ok || d.order == "" && order == "" {
		return "", false
	}
	return d.iso(order)
}

// asDates finds the orders under which the most cells are dates.
func asDates(c *Column, declared bool) reading {
	best := tryReading(c, schema.Date, "", func(cell string, _ bool) bool { return isISODate(cell) })
	if best.complete() || !c.Loose && !declared {
		return best
	}
	orderMatters, shownOrder := false, ""
	for _, order := range []string{dayFirst, monthFirst} {
		read := cached(func(cell string) (string, bool) {
			d, isSplit := splitDate(cell)
			if isSplit && d.order == "" && d.numbers[0] != d.numbers[1] {
				orderMatters = true
			}
			shownOrder = cmp.Or(shownOrder, d.order)
			_, ok := readDate(cell, order)
			return "", ok && (isSplit || declared)
		})
		best = best.orElse(tryReading(c, schema.Date, order, func(cell string, _ bool) bool {
			_, ok := read(cell)
			return ok
		}))
		if !orderMatters && best.complete() {
			break
		}
	}
	if !orderMatters && best.spellings[0] != "" {
		best.spellings[0] = cmp.Or(shownOrder, best.spellings[0])
	}
	return best
}

// ReadDates returns the codes of cells that are all dates, in any spelling that a
// table may use, or else nil. It fails if day and month cannot be told apart.
func ReadDates(cells []string) (codes []int64, err error) {
	r := asDates(looseColumn(cells), false)
	if r.read < len(cells) {
		return nil, nil
	}
	if r.isAmbiguous() {
		return nil, fmt.Errorf("in dates such as %q either the day or the month may come first; "+
			"write them as 2024-01-31", cells[0])
	}
	read := cached(func(cell string) (string, bool) { return readDate(cell, r.spellings[0]) })
	codes = make([]int64, len(cells))
	for i, cell := range cells {
		iso, _ := read(cell)
		if codes[i], err = structure.ParseDate(iso); err != nil {
			return nil, err
		}
	}
	return codes, nil
}
