// Package option lets a message of the library name an option in the way that its reader gives it.
//
// A message holds the option's field in braces, with a value if it suggests one: "choose with {As edges}". A caller
// in Go reads `choose with Options.As "edges"`, and a user of the command reads "choose with --as edges". Only the
// fixed text of a message is rewritten, so a name from the user's data stays as it is.
package option

import (
	"fmt"
	"strings"
	"sync/atomic"
	"unicode"
)

var usesFlags atomic.Bool

// UseFlags makes all later messages name flags. A program that has those flags calls it when it starts.
func UseFlags() { usesFlags.Store(true) }

// Errorf is fmt.Errorf for a format that names options.
func Errorf(format string, args ...any) error { return fmt.Errorf(Spell(format), args...) }

// Error is a fixed message that names options. It is spelled when it is read, so it suits a package's variable.
type Error string

func (e Error) Error() string { return Spell(string(e)) }

// Spell rewrites the options in a text. Every pair of braces in it must hold one.
func Spell(text string) string {
	var spelled strings.Builder
	for {
		before, rest, found := strings.Cut(text, "{")
		spelled.WriteString(before)
		if !found {
			return spelled.String()
		}
		var mention string
		mention, text, _ = strings.Cut(rest, "}")
		field, value, _ := strings.Cut(mention, " ")
		if usesFlags.Load() {
			spelled.WriteString(strings.TrimSpace("--" + Flag(field) + " " + value))
		} else {
			spelled.WriteString(inGo(field, value))
		}
	}
}

// inGo spells a field, which belongs to a type called Options unless it names its type.
func inGo(field, value string) string {
	if !strings.Contains(field, ".") {
		field = "Options." + field
	}
	if value == "" {
		return field
	}
	return field + ` "` + strings.Trim(value, "'") + `"`
}

// irregularFlags has the flags that are not named after their fields.
var irregularFlags = map[string]string{
	"Condition":       "target",
	"Definitions":     "define",
	"Program.Timeout": "oracle-timeout",
}

// Flag returns the flag that sets a field, without its dashes: max-size for MaxSize.
func Flag(field string) string {
	if flag, ok := irregularFlags[field]; ok {
		return flag
	}
	var flag []rune
	for i, letter := range field {
		if i > 0 && unicode.IsUpper(letter) {
			flag = append(flag, '-')
		}
		flag = append(flag, unicode.ToLower(letter))
	}
	return string(flag)
}
