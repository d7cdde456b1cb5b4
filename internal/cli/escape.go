package cli

import (
	"fmt"
	"strings"
	"unicode"
)

// This file makes text safe to show.

// c1Lead starts the UTF-8 of U+0080 to U+00BF, the first half of which are control characters.
const c1Lead = 0xC2

// escaper rewrites control characters as \u001b and the like, since a terminal would obey those in a name from the
// user's data. Tabs and line feeds pass. A character may be split between two calls.
type escaper struct{ heldLead bool }

func (x *escaper) escape(data []byte) []byte {
	safe := make([]byte, 0, len(data))
	for _, c := range data {
		held := x.heldLead
		x.heldLead = c == c1Lead
		endsCharacter, isLayout := c < 0x80 || held, c == '\t' || c == '\n'
		isControl := endsCharacter && unicode.IsControl(rune(c)) && !isLayout
		if held && !isControl {
			safe = append(safe, c1Lead)
		}
		if isControl {
			safe = fmt.Appendf(safe, `\u%04x`, c)
		} else if !x.heldLead {
			safe = append(safe, c)
		}
	}
	return safe
}

// escapeControls is escaper.escape for a whole text.
func escapeControls(text string) string { return string(new(escaper).escape([]byte(text))) }

// WithoutPasswords hides the password of each address among args, in case a
// message quotes an argument that was given in the wrong place.
func WithoutPasswords(message string, args []string) string {
	for _, arg := range args {
		if _, rest, isURL := strings.Cut(arg, "://"); isURL {
			if at := strings.LastIndexByte(rest, '@'); at >= 0 {
				if _, password, ok := strings.Cut(rest[:at], ":"); ok && password != "" {
					message = strings.ReplaceAll(message, ":"+password+"@", ":***@")
				}
			}
		}
		if _, rest, ok := strings.Cut(arg, "password="); ok && rest != "" {
			message = strings.ReplaceAll(message, "password="+rest, "password=***")
		}
	}
	return message
}
