package load

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"slices"
	"strings"

	"folearn/internal/files"
	"folearn/internal/suggest"
)

// format is one kind of input. Each family of formats registers its own.
type format struct {
	name string
	open func(ctx context.Context, path string, o Options) (*Dataset, error)

	// Without Options.As, chooseFormat tries each of these tests on all
	// formats before the next test. All are optional.
	claims     func(path string, o Options) bool // for addresses, special folders, and options that decide
	folder     bool                              // any other folder
	magic      string                            // the first bytes of the file
	extensions []string                          // in lower case, with the dot
	sniff      func(head []byte) bool            // the start of the text

	undirected, schema bool // open uses that option
	target, ignore     bool // open applies that option itself
}

var formats []format

func register(more ...format) { formats = append(formats, more...) }

// Formats returns the values that Options.As may have, sorted.
func Formats() []string {
	var names []string
	for _, f := range formats {
		names = append(names, f.name)
	}
	slices.Sort(names)
	return names
}

// headSize is how much of a file is enough to tell its format.
const headSize = 16 << 10

func chooseFormat(path string, o Options) (format, error) {
	var chosen format
	find := func(test func(format) bool) bool {
		i := slices.IndexFunc(formats, test)
		if i >= 0 {
			chosen = formats[i]
		}
		return i >= 0
	}
	named := func(name string) bool { return find(func(f format) bool { return f.name == name }) }
	if o.As != "" && !named(strings.ToLower(o.As)) {
		return chosen, optionErrorf("--as: no format is named %q%s\nThe formats are %s.",
			o.As, suggest.Hint(o.As, slices.Values(Formats())), strings.Join(Formats(), ", "))
	}
	// A model says how its source was read, and may meet an index of that source.
	if isIndex(path) && named("index") || o.As != "" {
		return chosen, nil
	}
	if find(func(f format) bool { return f.claims != nil && f.claims(path, o) }) {
		return chosen, nil
	}
	if files.IsDir(path) {
		if find(func(f format) bool { return f.folder }) {
			return chosen, nil
		}
		return chosen, fmt.Errorf("%s: the folder holds no task (bk.pl), tables or graph collection", path)
	}
	head, err := files.Peek(path, headSize)
	if err != nil {
		return chosen, err
	}
	text := decodeHead(head)
	if looksLikeGraphML(text) && named("graphml") ||
		find(func(f format) bool { return f.magic != "" && bytes.HasPrefix(head, []byte(f.magic)) }) ||
		find(func(f format) bool { return slices.Contains(f.extensions, files.Ext(path)) }) ||
		find(func(f format) bool { return f.sniff != nil && f.sniff(text) }) {
		return chosen, nil
	}
	if bytes.IndexByte(text, 0) < 0 {
		// A lone table has the labels in a column; a graph gets them from its table of attributes.
		isTable := (o.Target != "" || o.Known != nil) && o.Attributes == "" && !o.Undirected && !mayBePredicate(o.Target, text)
		if isTable && named("table") || named(delimitedFormat(text)) || named("edges") {
			return chosen, nil
		}
	}
	return chosen, fmt.Errorf("%s: the file is not text, nor in any known format", files.Name(path))
}

func decodeHead(head []byte) []byte {
	text, _ := io.ReadAll(files.Text(bytes.NewReader(head))) // a reader of bytes cannot fail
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
