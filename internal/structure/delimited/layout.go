package delimited

import (
	"bytes"
	"slices"
	"strings"
	"unicode"

	"folearn/internal/lists"
)

const (
	sampleBytes = 64 << 10
	sampleRows  = 300
	maxTitles   = 20 // rows above the table, not counting comments
	// maxSkippedRows is how many comments and empty rows are sampled. Of each further run, only the last is.
	maxSkippedRows = 1000
)

// layout is what the start of a file tells about the rest.
type layout struct {
	separator byte
	mark      byte // the decimal mark, or 0 until it is needed
	width     int
	numbered  bool // the rows start with a number
	start     int  // the offset of the table's first row
	startLine int
	preamble  []string
	sample    [][]string
}

// sampled is a row from the start of the file.
type sampled struct {
	cells        [][]byte
	raw          []byte
	offset, line int
}

// holdsSample reports whether data has enough lines to judge a file by.
func holdsSample(data []byte) bool {
	if len(data) >= maxRowBytes/4 || bytes.IndexByte(data, 0) >= 0 {
		return true
	}
	rows := 0
	for line := range bytes.FieldsFuncSeq(data, isLineEnd) {
		if !startsComment(line) {
			rows++
		}
		if rows > maxTitles {
			return true
		}
	}
	return false
}

// find tries each separator on data, unless one is given, and keeps the
// one that gives the most rows one length. After an error, startLine is the line at fault.
func (l *layout) find(data []byte, whole bool) error {
	l.startLine = 1
	line, _, _ := bytes.Cut(data[:min(len(data), 16)], []byte{'\n'})
	if bytes.HasPrefix(line, []byte("sep=")) && len(line) > 4 { // Excel's way to name the separator
		if len(bytes.TrimSpace(line[5:])) == 0 || line[5] == '\r' {
			l.separator, l.start = line[4], 5
		}
	}
	if l.separator == 0 {
		l.separator = bestSeparator(data, whole)
	}
	rows := splitSample(data, l.start, whole, l.separator)
	l.width = tableWidth(rows)
	if l.width > maxColumns {
		return errTooWide
	}
	l.numbered = startWithNumbers(contentRows(rows))
	return l.skipPreamble(rows)
}

func bestSeparator(data []byte, whole bool) byte {
	best, bestShare := byte(None), 0.0
	// On a tie the earlier wins: commas and blanks also occur inside cells.
	for _, separator := range []byte{'\t', ';', '|', ',', Blanks} {
		if separator != Blanks && bytes.IndexByte(data, separator) < 0 {
			continue
		}
		rows := contentRows(splitSample(data, 0, whole, separator))
		length, share := usualLength(rows)
		if length < 2 || share <= bestShare {
			continue
		}
		if separator != Blanks || blanksSeparate(rows, best) {
			best, bestShare = separator, share
		}
	}
	return best
}

// blanksSeparate reports whether rows that were split at blanks are a table, given the best other
// separator. Numbers may be aligned with blanks and tabs alike. Words are cells only if nothing
// else separates them and no row is one word.
func blanksSeparate(rows []sampled, other byte) bool {
	if mostlyNumbers(rows) {
		return other == None || other == '\t'
	}
	return other == None && !slices.ContainsFunc(rows, func(row sampled) bool { return len(row.cells) == 1 })
}

func count[T any](items []T, test func(T) bool) (n int) {
	for _, item := range items {
		if test(item) {
			n++
		}
	}
	return n
}

func mostlyNumbers(rows []sampled) bool {
	isWord := func(cell []byte) bool { return !IsNumber(string(cell)) }
	return 2*count(rows, func(row sampled) bool { return !slices.ContainsFunc(row.cells, isWord) }) > len(rows)
}

func startWithNumbers(rows []sampled) bool {
	numbers := count(rows, func(row sampled) bool { return IsNumber(string(row.cells[0])) })
	return numbers > 0 && numbers >= len(rows)-1 // one may be the header
}

func splitSample(data []byte, offset int, whole bool, separator byte) []sampled {
	var rows []sampled
	var split splitter
	var followsContent bool
	split.reset(separator)
	for line, content := 1, 0; offset < len(data) && content < sampleRows; {
		size, lines, _ := split.row(data[offset:], whole)
		if size == 0 {
			break
		}
		row := sampled{slices.Clone(split.cells), data[offset : offset+size], offset, line}
		isContent := usedCells(row.cells) > 0 && !startsComment(row.raw)
		if isContent {
			content++
		} else if len(rows)-content > maxSkippedRows && !followsContent {
			rows = rows[:len(rows)-1]
		}
		rows, followsContent = append(rows, row), isContent
		offset, line = offset+size, line+lines
	}
	return rows
}

// contentRows drops empty rows and, unless nothing else is left, likely comments.
func contentRows(rows []sampled) []sampled {
	rows = lists.Filter(rows, func(row sampled) bool { return usedCells(row.cells) > 0 })
	if plain := lists.Filter(rows, func(row sampled) bool { return !startsComment(row.raw) }); len(plain) > 0 {
		return plain
	}
	return rows
}

// usualLength returns the commonest length of a row, and the share that have it.
func usualLength(rows []sampled) (length int, share float64) {
	counts := map[int]int{}
	for _, row := range rows {
		n := len(row.cells)
		counts[n]++
		isLongerOfTwo := len(rows) == 2 && n > length && mostlyNumbers(rows)
		winsTie := length == 1 || isLongerOfTwo
		if counts[n] > counts[length] || counts[n] == counts[length] && winsTie {
			length = n
		}
	}
	return length, float64(counts[length]) / float64(max(len(rows), 1))
}

// tableWidth is the usual length of a row, less trailing columns that are empty throughout.
func tableWidth(rows []sampled) int {
	rows = contentRows(rows)
	length, _ := usualLength(rows)
	width := 0
	for _, row := range rows {
		if len(row.cells) == length {
			width = max(width, usedCells(row.cells))
		}
	}
	return width
}

func startsComment(raw []byte) bool {
	hasMark := len(raw) > 0 && (raw[0] == '#' || raw[0] == '%')
	return hasMark || bytes.HasPrefix(raw, []byte("```")) // the fence of a block in Markdown
}

// isComment tells a comment from a row whose first cell starts like one, such as "#ff0000,red".
// Lists with tabs often have their columns' names in a comment above the table, or a row commented out.
func (l *layout) isComment(raw []byte, cells int, aboveTable bool) bool {
	if !startsComment(raw) {
		return false
	}
	standsAlone := len(raw) == 1 || raw[1] == raw[0] || strings.IndexByte(" \n\r", raw[1]) >= 0
	switch {
	case cells < l.width:
		return true
	case !standsAlone:
		return false
	case cells > l.width, l.width == 1, l.separator == Blanks:
		return true
	}
	return l.separator == '\t' && (aboveTable || l.numbered)
}

// skipPreamble finds the table's first row, and samples the rows from there.
func (l *layout) skipPreamble(rows []sampled) error {
	var kept []sampled
	var texts [][]string
	for _, row := range rows {
		if len(texts) == 0 && l.isComment(row.raw, len(row.cells), true) {
			l.preamble = append(l.preamble, string(bytes.TrimSpace(row.raw)))
		} else if !l.isComment(row.raw, len(row.cells), false) && (len(texts) > 0 || usedCells(row.cells) > 0) {
			if err := normalise(row.cells); err != nil {
				l.startLine = row.line
				return err
			}
			kept, texts = append(kept, row), append(texts, toStrings(row.cells))
		}
	}
	if len(kept) == 0 {
		l.width = 0 // nothing but comments
		return nil
	}
	first := Titles(texts, l.width)
	l.start, l.startLine = kept[first].offset, kept[first].line
	for i, row := range texts {
		used := usedCells(row)
		if used > 0 && i < first {
			l.preamble = append(l.preamble, strings.Join(strings.Fields(strings.Join(row, " ")), " "))
		} else if used > 0 {
			l.sample = append(l.sample, row[:min(len(row), max(used, l.width))])
		}
	}
	return nil
}

// Titles returns how many of a sheet's first rows, empty ones included, stand
// above its table of the given width. A title holds words and fills few cells.
// So that no data is taken for one, it must also be set off by an empty row, be
// a lone cell, or be followed by a header.
func Titles(rows [][]string, width int) int {
	first := slices.IndexFunc(rows[:min(len(rows), maxTitles+1)], func(row []string) bool {
		filled := filledCells(row)
		if len(row) < width || usedCells(row) > width || filled == 0 {
			return false
		}
		lacksOnlyCorner := filled == width-1 && row[0] == ""
		return 2*filled > width || lacksOnlyCorner
	})
	if first <= 0 {
		return 0
	}
	setOff := usedCells(rows[first-1]) == 0
	headed := width > 2 && IsHeader(rows[first:])
	for _, row := range rows[:first] {
		if usedCells(row) == 0 {
			continue
		}
		words := strings.ContainsFunc(strings.Join(row, ""), unicode.IsLetter)
		isAboveHeader := headed && 2*filledCells(row) <= width
		standsApart := setOff || len(row) == 1 || isAboveHeader
		if !words || !standsApart {
			return 0
		}
	}
	return first
}

func filledCells(row []string) int { return count(row, func(cell string) bool { return cell != "" }) }

func separatorName(separator byte) string {
	switch separator {
	case '\t':
		return "tabs"
	case Blanks:
		return "blanks"
	case None:
		return "nothing"
	}
	return `"` + string(rune(separator)) + `"`
}
