// Package suggest finds the name that a user most likely meant.
package suggest

import (
	"fmt"
	"iter"
	"strings"
	"unicode/utf8"

	"github.com/agnivade/levenshtein"
)

// longest bounds the quadratic cost of one comparison.
const longest = 200

// Nearest returns the known name with the least edit distance to name,
// ignoring letter case, or "" if none is known. The first wins a tie.
func Nearest(name string, known iter.Seq[string]) string {
	want := fold(name)
	length := utf8.RuneCountInString(want)
	best, least := "", longest+1
	for candidate := range known {
		other := fold(candidate)
		if gap := utf8.RuneCountInString(other) - length; gap >= least || -gap >= least {
			continue
		}
		if distance := levenshtein.ComputeDistance(want, other); distance < least {
			best, least = candidate, distance
		}
		if least == 0 {
			break
		}
	}
	return best
}

// Hint returns `; did you mean "X"?` for the nearest known name, to end an
// error message with, or "" if none is known.
func Hint(name string, known iter.Seq[string]) string {
	if nearest := Nearest(name, known); nearest != "" {
		return fmt.Sprintf("; did you mean %q?", nearest)
	}
	return ""
}

func fold(name string) string { return strings.ToLower(name[:min(len(name), longest)]) }
