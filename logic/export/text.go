package export

import (
	"fmt"
	"strconv"
	"strings"
	"unicode"
)

// namer hands out distinct identifiers that resemble the given names.
type namer map[string]int

// name returns a lower-case letter and then perhaps digits, which is a keyword in no language.
func (n namer) name(like string) string {
	like = strings.ToLower(strings.TrimPrefix(like, "$"))
	if like == "" || like[0] < 'a' || like[0] > 'z' {
		like = "v"
	}
	if strings.Trim(like[1:], "0123456789") != "" {
		like = like[:1]
	}
	name := like
	for n[name] > 0 {
		n[like]++
		name = like[:1] + strconv.Itoa(n[like]-1)
	}
	n[name] = 1
	return name
}

// escaped keeps ASCII letters, digits and the bytes in also, and writes any other byte in hexadecimal after mark.
func escaped(name, also string, mark byte) string {
	var text []byte
	for _, c := range []byte(name) {
		isAlphanumeric := c <= unicode.MaxASCII && unicode.In(rune(c), unicode.Letter, unicode.Digit)
		if isAlphanumeric || strings.IndexByte(also, c) >= 0 {
			text = append(text, c)
		} else {
			text = fmt.Appendf(text, "%c%02X", mark, c)
		}
	}
	return string(text)
}

// indentLines puts spaces after each line break, unless the text is long. Else deep
// nesting would make the spaces, and the time to copy them, outgrow the export.
func indentLines(text, lineBreak string, spaces int) string {
	const longest = 1 << 13
	if len(text) > longest {
		return text
	}
	return strings.ReplaceAll(text, lineBreak, lineBreak+strings.Repeat(" ", spaces))
}
