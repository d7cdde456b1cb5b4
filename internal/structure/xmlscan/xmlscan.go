// Package xmlscan splits XML into tokens as encoding/xml does. It scans plain
// tags and text in place, and leaves all else to that package: entities,
// comments, declarations and faults. With encoding/xml alone, GraphML takes
// four to five times as long to load.
package xmlscan

import (
	"bytes"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"strings"

	"folearn/internal/files"
)

// MaxTokenBytes is the size of the longest tag, text or comment.
const MaxTokenBytes = 64 << 20

// MaxDepth limits the nesting of elements.
const MaxDepth = 5_000_000

// Kind is the sort of a token. Comments and processing instructions are skipped.
type Kind uint8

// The kinds. An empty element gives a Start and an End.
const (
	Start Kind = iota + 1
	End
	Text
	Directive // such as a DOCTYPE, without its brackets and comments
)

// Name is a name as it is written, with any prefix.
type Name []byte

// Split returns the name's prefix, or nil, and the rest.
func (n Name) Split() (prefix, local []byte) {
	if i := bytes.IndexByte(n, ':'); i > 0 && i < len(n)-1 {
		return n[:i], n[i+1:]
	}
	return nil, n
}

// Local returns the name without its prefix.
func (n Name) Local() []byte {
	_, local := n.Split()
	return local
}

// Attr is an attribute of a start tag.
type Attr struct {
	Name  Name
	Value []byte
}

// Scanner yields the tokens of a document, and checks that its tags pair up.
// The slices in its fields are valid until the next call of Next.
type Scanner struct {
	Kind  Kind
	Name  Name   // of a Start or End
	Attrs []Attr // of a Start
	Text  []byte // of a Text or Directive

	window
	decoder  *xml.Decoder
	decoding bool   // the decoder has begun the next token
	empty    bool   // the last tag was its own end
	names    []byte // of the open elements
	starts   []int  // of each in names
	err      error
}

// New returns a Scanner of text, which is UTF-8 unless it declares another
// encoding. UTF-16 must be decoded already.
func New(text io.Reader) *Scanner {
	s := &Scanner{window: window{source: text, memory: make([]byte, 64<<10)}}
	s.decoder = xml.NewDecoder(&s.window)
	s.decoder.CharsetReader = s.decode
	return s
}

// SetEntities gives the replacement texts of the entities that a DOCTYPE declares.
func (s *Scanner) SetEntities(entities map[string]string) { s.decoder.Entity = entities }

// Depth returns the number of open elements. That of a Start is one of them.
func (s *Scanner) Depth() int { return len(s.starts) }

// Err returns what ended the tokens early, or nil. It may be an *xml.SyntaxError,
// whose line means nothing.
func (s *Scanner) Err() error {
	if errors.Is(s.err, io.EOF) {
		return nil
	}
	return s.err
}

// Attr returns the value of the attribute with that name after any prefix, or nil.
func (s *Scanner) Attr(local string) []byte {
	for _, a := range s.Attrs {
		if string(a.Name) == local || len(a.Name) > len(local) && string(a.Name.Local()) == local {
			return a.Value
		}
	}
	return nil
}

// Next moves to the next token, and reports whether there is one.
func (s *Scanner) Next() bool {
	if s.err != nil {
		return false
	}
	if s.empty {
		s.Kind, s.empty = End, false
	} else if s.decoding || !s.scanPlain() {
		s.err = s.decodeToken()
	}
	if s.err == nil {
		s.err = s.pair()
	} else if errors.Is(s.err, io.EOF) && len(s.starts) > 0 {
		s.err = fmt.Errorf("the file ends before <%s> is closed", s.innermost())
	}
	return s.err == nil
}

// Within is like Next, but is false at the End of the element that was open at that depth.
func (s *Scanner) Within(depth int) bool { return s.Next() && len(s.starts) >= depth }

// Skip moves from a Start to its End.
func (s *Scanner) Skip() {
	for depth := s.Depth(); s.Within(depth); {
	}
}

func (s *Scanner) innermost() []byte { return s.names[s.starts[len(s.starts)-1]:] }

func (s *Scanner) pair() error {
	switch {
	case s.Kind == Start && len(s.starts) == MaxDepth:
		return fmt.Errorf("the document is nested more than %d deep", MaxDepth)
	case s.Kind == Start:
		s.starts, s.names = append(s.starts, len(s.names)), append(s.names, s.Name...)
	case s.Kind != End:
	case len(s.starts) == 0:
		return fmt.Errorf("</%s> closes no element", s.Name)
	case !bytes.Equal(s.innermost(), s.Name):
		return fmt.Errorf("<%s> is closed by </%s>", s.innermost(), s.Name)
	default:
		s.names = s.names[:len(s.names)-len(s.Name)]
		s.starts = s.starts[:len(s.starts)-1]
	}
	return nil
}

// decodeToken lets encoding/xml read on from the same place.
func (s *Scanner) decodeToken() error {
	for {
		s.taken = 0
		token, err := s.decoder.RawToken()
		s.decoding = false
		switch token := token.(type) {
		case nil:
			return err
		case xml.StartElement:
			s.Kind, s.Name, s.Attrs = Start, written(token.Name), s.Attrs[:0]
			for _, a := range token.Attr {
				s.Attrs = append(s.Attrs, Attr{written(a.Name), []byte(a.Value)})
			}
			s.decoding = s.last[0] == '/'
		case xml.EndElement:
			s.Kind, s.Name = End, written(token.Name)
		case xml.CharData:
			s.Kind, s.Text, s.decoding = Text, token, s.last[1] == '<'
		case xml.Directive:
			s.Kind, s.Text = Directive, token
		default:
			continue
		}
		return nil
	}
}

func written(name xml.Name) Name {
	if name.Space == "" {
		return Name(name.Local)
	}
	return Name(name.Space + ":" + name.Local)
}

// window is the unread part of the input.
type window struct {
	source       io.Reader
	memory, rest []byte
	filled       int // bytes of memory
	lines        int // that ended before memory
	taken        int // bytes that the decoder has read of this token
	last         [2]byte
}

// Line returns the line, from 1, on which the current token ends.
func (w *window) Line() int {
	return 1 + w.lines + bytes.Count(w.memory[:w.filled-len(w.rest)], []byte{'\n'})
}

func (w *window) ReadByte() (byte, error) {
	for len(w.rest) == 0 {
		if w.taken > MaxTokenBytes {
			return 0, fmt.Errorf("a tag, text or comment is longer than %d MB", MaxTokenBytes>>20)
		}
		w.lines = w.Line() - 1
		n, err := w.source.Read(w.memory)
		w.rest, w.filled = w.memory[:n], n
		if n == 0 && err != nil {
			return 0, err
		}
	}
	w.last, w.rest, w.taken = [2]byte{w.last[1], w.rest[0]}, w.rest[1:], w.taken+1
	return w.last[1], nil
}

// Read is never called, since the decoder prefers ReadByte.
func (w *window) Read([]byte) (int, error) { return 0, errors.ErrUnsupported }

// decode has the rest of the input read in the encoding that it declares.
func (w *window) decode(charset string, _ io.Reader) (io.Reader, error) {
	if lower := strings.ToLower(charset); strings.HasPrefix(lower, "utf-16") || lower == "utf8" {
		return w, nil
	}
	encoding, err := files.IANACharset(charset)
	if err != nil || encoding == nil {
		return nil, errors.New("the encoding is not known; save the file as UTF-8")
	}
	w.source = encoding.NewDecoder().Reader(io.MultiReader(bytes.NewReader(bytes.Clone(w.rest)), w.source))
	w.filled, w.rest = w.filled-len(w.rest), nil
	return w, nil
}
