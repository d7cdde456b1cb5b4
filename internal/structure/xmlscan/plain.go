package xmlscan

import (
	"bytes"
	"unicode/utf8"
)

// scanPlain reads a token that lies wholly in the window and needs no decoding.
// Otherwise it reads nothing, and returns false.
func (s *Scanner) scanPlain() bool {
	data, size := s.rest, 0
	switch {
	case len(data) < 3:
	case data[0] != '<':
		size = s.plainText(data)
	case data[1] == '/':
		if end := nameEnd(data, 2); end > 2 && end < len(data) && data[end] == '>' {
			s.Kind, s.Name, size = End, data[2:end], end+1
		}
	default:
		size = s.plainStart(data)
	}
	s.rest = data[size:]
	return size > 0
}

func (s *Scanner) plainText(data []byte) (size int) {
	end := bytes.IndexByte(data, '<')
	if end < 0 {
		return 0
	}
	s.Kind, s.Text = Text, data[:end]
	if isPlain(s.Text) {
		return end
	}
	if rest, ok := bytes.CutPrefix(s.Text, []byte("\r\n")); ok && isPlain(rest) { // between the tags of a Windows file
		s.Text = s.Text[1:]
		return end
	}
	return 0
}

func (s *Scanner) plainStart(data []byte) (size int) {
	i := nameEnd(data, 1)
	if i == 1 {
		return 0
	}
	s.Kind, s.Name, s.Attrs = Start, data[1:i], s.Attrs[:0]
	for {
		for i < len(data) && isBlank(data[i]) {
			i++
		}
		switch {
		case i+1 >= len(data):
			return 0
		case data[i] == '>':
			return i + 1
		case data[i] == '/' && data[i+1] == '>':
			s.empty = true
			return i + 2
		}
		end := nameEnd(data, i)
		if end == i || !startsValue(data[end:]) {
			return 0
		}
		length := bytes.IndexByte(data[end+2:], data[end+1])
		if length < 0 || !isPlain(data[end+2:][:length]) {
			return 0
		}
		s.Attrs = append(s.Attrs, Attr{data[i:end], data[end+2:][:length]})
		i = end + 3 + length
	}
}

func isBlank(c byte) bool { return c == ' ' || c == '\n' || c == '\t' || c == '\r' }

// startsValue reports whether data starts with = and a quote.
func startsValue(data []byte) bool {
	if len(data) < 3 || data[0] != '=' {
		return false
	}
	return data[1] == '"' || data[1] == '\''
}

// nameEnd returns where the name of ASCII characters that starts at i ends.
func nameEnd(data []byte, i int) int {
	for start, colons := i, 0; i < len(data); i++ {
		switch c := data[i]; {
		case c|0x20-'a' < 26 || c == '_':
		case i == start:
			return i
		case c == ':' && colons == 0:
			colons++
		case c-'0' > 9 && c != '.' && c != '-':
			return i
		}
	}
	return i
}

// isPlain reports whether text is valid and stands for itself.
func isPlain(text []byte) bool {
	var all byte
	for _, c := range text {
		all |= c
		switch c {
		case '\n', '\t':
		case '&', '<', '>', 0xEF: // 0xEF starts the two characters above U+FFFD, which XML forbids
			return false
		default:
			if c < ' ' {
				return false
			}
		}
	}
	return all < utf8.RuneSelf || utf8.Valid(text)
}
