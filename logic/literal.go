package logic

import (
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
)

// Numbers, texts and quoted names: how long they are, and what they say.

func isDigit(text string) bool { return text != "" && '0' <= text[0] && text[0] <= '9' }

func numberLen(text string) int {
	skipDigits := func(s string) string { return strings.TrimLeft(s, "0123456789") }
	rest := skipDigits(text)
	for _, marks := range [][]string{{"."}, {"e", "e-", "e+", "E", "E-", "E+"}} {
		for _, mark := range marks {
			if digits, ok := strings.CutPrefix(rest, mark); ok && isDigit(digits) {
				rest = skipDigits(digits)
				break
			}
		}
	}
	return len(text) - len(rest)
}

func numberVarLen(text string) int {
	if name, ok := strings.CutPrefix(text, "$"); ok && identifierLen(name) > 0 {
		return 1 + identifierLen(name)
	}
	return 0
}

func textLen(text string) int {
	for i := 1; i < len(text); i++ {
		switch text[i] {
		case '\\':
			i++
		case '"':
			return i + 1
		}
	}
	return 0
}

func backquotedLen(text string) int {
	if !strings.HasPrefix(text, "`") {
		return 0
	}
	for i := 1; i < len(text); i++ {
		if strings.HasPrefix(text[i:], "``") {
			i++
		} else if text[i] == '`' {
			return i + 1
		}
	}
	return 0
}

func unquoteName(token string) string {
	if token[0] != '`' {
		return token
	}
	return strings.ReplaceAll(token[1:len(token)-1], "``", "`")
}

// unquoteText reads the escapes of JSON, and \xNN for a single byte.
func unquoteText(token string) (Text, bool) {
	var text []byte
	for rest := token[1 : len(token)-1]; ; {
		plain, escape, found := strings.Cut(rest, `\`)
		text = append(text, plain...)
		if !found {
			return Text(text), true
		}
		if r, n := surrogatePair(escape); n > 0 {
			text, rest = utf8.AppendRune(text, r), escape[n:]
			continue
		}
		if escape[0] == '/' {
			rest = escape
			continue
		}
		r, isRune, tail, err := strconv.UnquoteChar(rest[len(plain):], '"')
		if err != nil {
			return "", false
		}
		rest = tail
		if isRune {
			text = utf8.AppendRune(text, r)
		} else {
			text = append(text, byte(r))
		}
	}
}

// surrogatePair reads uXXXX\uXXXX, JSON's spelling of a character past U+FFFF.
func surrogatePair(escape string) (r rune, length int) {
	const pairLen = len(`uXXXX\uXXXX`)
	if len(escape) < pairLen || escape[0] != 'u' || escape[5:7] != `\u` {
		return 0, 0
	}
	high, highErr := strconv.ParseUint(escape[1:5], 16, 16)
	low, lowErr := strconv.ParseUint(escape[7:11], 16, 16)
	r = utf16.DecodeRune(rune(high), rune(low))
	if highErr != nil || lowErr != nil || r == utf8.RuneError {
		return 0, 0
	}
	return r, pairLen
}
