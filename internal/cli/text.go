package cli

import (
	"fmt"
	"io"
	"runtime"
	"strconv"
	"strings"
	"text/tabwriter"

	"github.com/dustin/go-humanize"

	"folearn/internal/lists"
	"folearn/logic"
	"folearn/structure"
)

const (
	formulaWidth     = 90  // where formulas and sentences are broken
	wideFormulaWidth = 100 // the same, for the long formulas of games and normal forms
)

// countOf returns n with the noun in its right number.
func countOf(n int, one, many string) string {
	if n == 1 {
		return "1 " + one
	}
	return fmt.Sprintf("%d %s", n, many)
}

func percent(share float64) string { return fmt.Sprintf("%.1f%%", 100*share) }

func indented(text string) string { return "  " + strings.ReplaceAll(text, "\n", "\n  ") }

// wrapped breaks text into lines at spaces.
func wrapped(text string) string {
	var lines []string
	line := ""
	for word := range strings.SplitSeq(text, " ") {
		switch {
		case line == "":
			line = word
		case len(line)+len(word) >= formulaWidth:
			lines, line = append(lines, line), word
		default:
			line += " " + word
		}
	}
	return strings.Join(append(lines, line), "\n")
}

// cells returns a row of a table: a name, and then numbers.
func cells(name string, numbers ...int) []string {
	return append([]string{name}, lists.Map(numbers, strconv.Itoa)...)
}

// printTable aligns the first column on the left and the others on the right.
func printTable(w io.Writer, rows [][]string) {
	width := 0
	for _, row := range rows {
		width = max(width, len([]rune(row[0])))
	}
	var text strings.Builder
	table := tabwriter.NewWriter(&text, 0, 0, 0, ' ', tabwriter.AlignRight)
	for _, row := range rows {
		fmt.Fprintf(table, "%-*s\t  %s\t\n", width, row[0], strings.Join(row[1:], "\t  "))
	}
	table.Flush()
	for line := range strings.Lines(text.String()) {
		fmt.Fprintln(w, strings.TrimRight(line, " \n"))
	}
}

// examplesHelp formats command lines for the end of a command's Help.
func examplesHelp(lines ...string) string {
	return "Examples:\n\n\t" + strings.Join(lines, "\n\t")
}

// commas writes numbers with their thousands set apart, and a slash between two numbers.
func commas(numbers ...int) string {
	texts := lists.Map(numbers, func(n int) string { return humanize.Comma(int64(n)) })
	return strings.Join(texts, " / ")
}

// namesIn returns the names of elements. The list is never nil, so that JSON shows [] and not null.
func namesIn(s *structure.Structure, elements []structure.Element) []string {
	return append([]string{}, lists.Map(elements, s.Name)...)
}

// firstNames lists at most so many elements.
func firstNames(s *structure.Structure, elements []structure.Element, most int) string {
	text := strings.Join(namesIn(s, elements[:min(most, len(elements))]), ", ")
	if len(elements) > most {
		text += fmt.Sprintf(" and %s more", commas(len(elements)-most))
	}
	return text
}

// variableNames is like namesIn, for variables.
func variableNames(vars []logic.Var) []string {
	return append([]string{}, lists.Map(vars, func(v logic.Var) string { return string(v) })...)
}

// ShellWord quotes a path that a shell would otherwise split or expand.
func ShellWord(path string) string {
	switch {
	case !strings.ContainsAny(path, " \t\n'\"`$&|;<>()[]{}*?!#") && !strings.HasPrefix(path, "~"):
		return path
	case runtime.GOOS == "windows":
		return `"` + path + `"`
	}
	return "'" + strings.ReplaceAll(path, "'", `'\''`) + "'"
}
