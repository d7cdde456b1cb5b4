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
	"folearn/internal/option"
	"folearn/internal/structure/delimited"
	"folearn/internal/structure/graphfile"
	"folearn/internal/structure/triples"
	"folearn/internal/suggest"
	"folearn/structure/input"
)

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
	given, err := formatNamed(cmp.Or(o.As, "index"))
	switch {
	case err != nil:
		return given, err
	case isIndex(path):
		return formatNamed("index")
	case o.As != "":
		return given, nil
	}
	if f, ok := findFormat(func(f format) bool { return f.claims != nil && f.claims(path, o) }); ok {
		return f, nil
	}
	if files.IsDir(path) {
		return formatNamed("table")
	}
	scheme, _, isAddress := strings.Cut(path, "://")
	if isAddress && !strings.Contains(scheme, "=") && !files.Exists(path) {
		return format{}, fmt.Errorf("%s:// is not read; "+
			"give a file, a folder, or an address that starts with postgres:// or mysql://", scheme)
	}
	raw, err := files.Peek(path, headSize)
	head := decode(raw, o)
	if err := cmp.Or(err, refuseUnread(path, head)); err != nil {
		return format{}, err
	}
	if f, ok := findFormat(
		func(f format) bool { return f.name == "graphml" && rootElement(head) == "graphml" }, // often saved as .xml
		func(f format) bool { return f.magic != "" && bytes.HasPrefix(raw, []byte(f.magic)) },
		func(f format) bool { return hasExtension(path, f.extensions) },
		func(f format) bool { return f.sniff != nil && f.sniff(head) },
	); ok {
		return f, nil
	}
	return formatOfRows(ctx, path, head, o)
}

// formatOfRows chooses among the formats of delimited text.
func formatOfRows(ctx context.Context, path string, head []byte, o Options) (format, error) {
	if bytes.IndexByte(head, 0) >= 0 {
		return format{}, fmt.Errorf("%s: the file is not text, nor in any known format", files.Name(path))
	}
	// A lone table has the labels in a column; a graph gets them from its table of attributes.
	rows := firstRows(head)
	isTable := o.Training != nil || o.Target != "" && !mayBePredicate(o.Target, rows)
	if isTable && o.Attributes == "" && !o.Undirected {
		return formatNamed("table")
	}
	switch matrixLikeness(ctx, path, head, o) {
	case graphfile.Matrix:
		return formatNamed("matrix")
	case graphfile.MatrixOrEdges:
		return format{}, option.Errorf("%s: the rows may be an adjacency matrix or a list of edges; "+
			"choose with {As matrix} or {As edges}", files.Name(path))
	}
	switch {
	case triples.ResembleQuadruples(rows) && !namesEdges(rows[0]):
		return format{}, option.Errorf("%s: the rows look like triples with a fourth column; "+
			"remove it, or choose {As edges} or {As table}", files.Name(path))
	case areTriples(rows):
		return formatNamed("triples")
	case len(rows) > 0 && len(rows[0]) > graphfile.MaxEdgeColumns && !namesEdges(rows[0]):
		return formatNamed("table")
	}
	return formatNamed("edges")
}

func areTriples(rows [][]string) bool {
	return triples.Resemble(rows) && (!namesEdges(rows[0]) || triples.IsHeader(rows[0]))
}

func namesEdges(header []string) bool {
	_, _, named := graphfile.EdgeColumns(header)
	return named
}

// mayBePredicate reports whether the rows are triples, and target is no name or number of a column.
func mayBePredicate(target string, rows [][]string) bool {
	if !triples.Resemble(rows) {
		return false
	}
	isPredicate := slices.ContainsFunc(rows[1:], func(row []string) bool { return len(row) == 3 && row[1] == target })
	isName := slices.ContainsFunc(rows[0], func(name string) bool { return strings.EqualFold(name, withoutTable(target)) })
	return isPredicate || !isName && !strings.ContainsAny(target[len(target)-1:], "123")
}

// withoutTable returns the column of TABLE.COLUMN.
func withoutTable(target string) string { return target[strings.LastIndexByte(target, '.')+1:] }

// matrixLikeness reads on past the head of a plain file, since only the number
// of rows tells a wide matrix from a table.
func matrixLikeness(ctx context.Context, path string, head []byte, o Options) (likeness graphfile.Likeness) {
	judge := func(text io.Reader) error {
		rows, err := delimited.NewReader(text, path)
		if err == nil {
			likeness = graphfile.ResemblesMatrix(ctx, rows)
		}
		return err
	}
	if files.IsRegular(path) && len(head) >= headSize/2 {
		_ = withText(ctx, path, o, judge) // the reader that is chosen will report any error
	} else {
		_ = judge(bytes.NewReader(head))
	}
	return likeness
}

// peekText returns the start of a file's text. It leaves any error to the reader that is chosen.
func peekText(path string, o Options) []byte {
	raw, _ := files.Peek(path, headSize)
	return decode(raw, o)
}

func decode(raw []byte, o Options) []byte {
	text, _ := io.ReadAll(encodingOf(o).Text(bytes.NewReader(raw))) // a reader of bytes cannot fail
	return text
}

// firstRows returns the whole rows at the start of delimited text, or nil if they are faulty.
func firstRows(head []byte) [][]string {
	if end := bytes.LastIndexAny(head, "\r\n"); end > 0 && len(head) >= headSize/2 {
		head = head[:end]
	}
	rows, err := delimited.NewReader(bytes.NewReader(head), "")
	if err != nil {
		return nil
	}
	return rows.Sample()
}
