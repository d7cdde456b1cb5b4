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
// error message with, or "" if no known name resembles it.
func Hint(name string, known iter.Seq[string]) string {
	similar := func(yield func(string) bool) {
		for candidate := range known {
			if resembles(fold(name), fold(candidate)) && !yield(candidate) {
				return
			}
		}
	}
	if nearest := Nearest(name, similar); nearest != "" {
		return fmt.Sprintf("; did you mean %q?", nearest)
	}
	return ""
}

// resembles reports whether two names differ by one slip or in fewer than half of their letters,
// or whether one is the start of the other.
func resembles(a, b string) bool {
	distance := levenshtein.ComputeDistance(a, b)
	length := max(utf8.RuneCountInString(a), utf8.RuneCountInString(b))
	isClose := distance <= 1 || 2*distance < length || IsSlip(a, b)
	return isClose || strings.HasPrefix(a, b) || strings.HasPrefix(b, a)
}

func fold(name string) string { return strings.ToLower(name[:min(len(name), longest)]) }

// Slips yields what one slip of the keyboard makes of name: a byte dropped, added,
// changed or swapped with the next. Of a very long name it yields nothing.
func Slips(name string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for i := 0; i <= len(name) && len(name) <= longest; i++ {
			before, rest, after := name[:i], name[i:], name[min(i+1, len(name)):]
			if rest != "" && !yield(before+after) {
				return
			}
			if after != "" && !yield(before+after[:1]+rest[:1]+after[1:]) {
				return
			}
			for c := ' '; c <= '~'; c++ {
				if !yield(before+string(c)+rest) || rest != "" && !yield(before+string(c)+after) {
					return
				}
			}
		}
	}
}

// IsSlip reports whether two words of several letters differ by at most one
// slip, ignoring letter case.
func IsSlip(a, b string) bool {
	a, b = fold(a), fold(b)
	if min(len(a), len(b)) < 2 {
		return false
	}
	for a != "" && b != "" && a[0] == b[0] {
		a, b = a[1:], b[1:]
	}
	swapped := len(a) > 1 && b == a[1:2]+a[:1]+a[2:]
	return swapped || levenshtein.ComputeDistance(a, b) <= 1
}
