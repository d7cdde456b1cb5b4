package load

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"io"
	"slices"
	"strings"

	"folearn/internal/files"
	"folearn/internal/lists"
	"folearn/internal/option"
	"folearn/internal/structure/graphfile"
	"folearn/internal/structure/triples"
	"folearn/internal/suggest"
	"folearn/structure/input"
)

// format is one kind of input. Each family of formats registers its own.
type format struct {
	name string
	open openFunc

	// Without Options.As, chooseFormat tries each of these tests on all
	// formats before the next test. All are optional.
	claims     func(path string, o Options) bool // for addresses, special folders, and options that decide
	folder     bool                              // any other folder
	magic      string                            // the first bytes of the file
	extensions []string                          // in lower case, with the dot
	sniff      func(head []byte) bool            // the start of the text

	undirected, schema, header bool // open uses that option
	target, ignore             bool // open applies that option itself
}

type openFunc func(ctx context.Context, path string, o Options) (*Dataset, error)

var formats []format

func register(more ...format) { formats = append(formats, more...) }

// Formats returns the values that Options.As may have, sorted.
func Formats() []string {
	names := lists.Map(formats, func(f format) string { return f.name })
	slices.Sort(names)
	return names
}

// headSize is how much of a file is enough to tell its format.
const headSize = 16 << 10

// findFormat returns the first format that passes one of the tests, trying these in turn.
func findFormat(tests ...func(format) bool) (format, bool) {
	for _, test := range tests {
		if i := slices.IndexFunc(formats, test); i >= 0 {
			return formats[i], true
		}
	}
	return format{}, false
}

func formatNamed(name string) (format, error) {
	if f, ok := findFormat(func(f format) bool { return strings.EqualFold(f.name, name) }); ok {
		return f, nil
	}
	return format{}, input.OptionErrorf("{As}: no format is named %q%s\nThe formats are %s.",
		name, suggest.Hint(name, slices.Values(Formats())), strings.Join(Formats(), ", "))
}

func chooseFormat(ctx context.Context, path string, o Options) (format, error) {
	byExtension := func(f format) bool { return slices.Contains(f.extensions, files.Ext(path)) }
	given, err := formatNamed(cmp.Or(o.As, "index"))
	switch {
	case err != nil:
		return given, err
	case isIndex(path):
		return formatNamed("index")
	case o.As != "":
		return given, nil
	}
	if f, ok := findFormat(
		func(f format) bool { return f.claims != nil && f.claims(path, o) },
		func(f format) bool { return f.folder && files.IsDir(path) },
	); ok {
		return f, nil
	}
	if scheme, _, isAddress := strings.Cut(path, "://"); isAddress && !strings.Contains(scheme, "=") &&
		!files.Exists(path) {
		return format{}, fmt.Errorf("%s:// is not read; give a file, a folder, or an address that starts with postgres:// "+
			"or mysql://", scheme)
	}
	head, err := files.Peek(path, headSize)
	if err != nil {
		return format{}, err
	}
	text := decodeHead(head, encodingOf(o))
	if err := refuseUnread(path, text); err != nil {
		return format{}, err
	}
	if f, ok := findFormat(
		func(f format) bool { return f.name == "graphml" && looksLikeGraphML(text) },
		func(f format) bool { return f.magic != "" && bytes.HasPrefix(head, []byte(f.magic)) },
		byExtension,
		func(f format) bool { return f.sniff != nil && f.sniff(text) },
	); ok {
		return f, nil
	}
	return formatOfRows(ctx, path, text, o)
}

// formatOfRows chooses among the formats of delimited text.
func formatOfRows(ctx context.Context, path string, head []byte, o Options) (format, error) {
	if bytes.IndexByte(head, 0) >= 0 {
		return format{}, fmt.Errorf("%s: the file is not text, nor in any known format", files.Name(path))
	}
	// A lone table has the labels in a column; a graph gets them from its table of attributes.
	isTable := o.Training != nil || o.Target != "" && !mayBePredicate(o.Target, head)
	if isTable && o.Attributes == "" && !o.Undirected {
		return formatNamed("table")
	}
	switch matrixLikeness(ctx, path, head, encodingOf(o)) {
	case graphfile.Matrix:
		return formatNamed("matrix")
	case graphfile.MatrixOrEdges:
		return format{}, option.Errorf("%s: the rows may be an adjacency matrix or a list of edges; "+
			"choose with {As matrix} or {As edges}", files.Name(path))
	}
	if rows := firstRows(head); triples.ResembleQuadruples(rows) && !namesEdges(rows[0]) {
		return format{}, option.Errorf("%s: the rows look like triples with a fourth column; "+
			"remove it, or choose {As edges} or {As table}", files.Name(path))
	}
	return formatNamed(delimitedFormat(head))
}

func decodeHead(head []byte, enc files.Encoding) []byte {
	text, _ := io.ReadAll(enc.Text(bytes.NewReader(head))) // a reader of bytes cannot fail
	return text
}

// firstLine returns the first line of head that is not empty and starts with
// none of the given comment marks.
func firstLine(head []byte, comments ...string) string {
	for line := range bytes.Lines(head) {
		text := string(bytes.TrimSpace(line))
		if text != "" && !slices.ContainsFunc(comments, func(mark string) bool { return strings.HasPrefix(text, mark) }) {
			return text
		}
	}
	return ""
}
