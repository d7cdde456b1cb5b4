package graphfile

import (
	"bytes"
	"context"
	"io"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"unicode/utf8"

	"folearn/internal/structure/lines"
	"folearn/structure"
)

// ReadAdjacencyList reads rows of a vertex and those that its edges lead to,
// separated by blanks or commas, as write_adjlist of NetworkX saves them.
func ReadAdjacencyList(ctx context.Context, b *structure.Builder, text io.Reader, name string) error {
	edges := b.Relation(Edges, 2)
	var names [][]byte
	return eachRow(ctx, text, name, func(in *lines.Reader) error {
		var closed bool
		names, closed = appendNames(names[:0], in.Text())
		if !closed {
			return in.Errorf("a name starts with a bracket that is never closed")
		}
		if len(names) == 0 {
			return nil
		}
		from := b.ElementBytes(names[0])
		for _, to := range names[1:] {
			edges.Add(from, b.ElementBytes(to))
		}
		return nil
	})
}

// appendNames appends the names in a row, up to any comment. A tuple such as (0, 1)
// is one name. It reports whether all tuples are closed.
func appendNames(names [][]byte, row []byte) (_ [][]byte, closed bool) {
	start, depth := 0, 0
	for i, c := range row {
		switch {
		case c == '#' && i == start:
			return names, true
		case c == '(' && (i == start || depth > 0):
			depth++
		case c == ')' && depth > 0:
			depth--
		case depth == 0 && (c <= ' ' || c == ','):
			if i > start {
				names = append(names, row[start:i])
			}
			start = i + 1
		}
	}
	if start < len(row) {
		names = append(names, row[start:])
	}
	return names, depth == 0
}

func eachRow(ctx context.Context, text io.Reader, name string, visit func(*lines.Reader) error) error {
	in := lines.NewReader(ctx, text, name)
	for in.Next() {
		if in.Text()[0] == '#' {
			continue
		}
		if !utf8.Valid(in.Text()) {
			return in.Errorf("the text is not UTF-8; save the file as UTF-8")
		}
		if err := visit(in); err != nil {
			return err
		}
	}
	return in.Err()
}

var networkXRow = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^[^{"]+[ \t,;]\{('.*': .*)?\}$|^\([^()]*, [^()]*\) \(.*\)$`)
})

// IsNetworkXRow reports whether a row ends in a Python dictionary, or is two tuples.
func IsNetworkXRow(row string) bool {
	return (strings.HasSuffix(row, "}") || strings.HasPrefix(row, "(")) && networkXRow().MatchString(row)
}

// ReadNetworkX reads rows such as a b {'weight': 3}, as write_edgelist saves them.
func ReadNetworkX(ctx context.Context, b *structure.Builder, text io.Reader, name string) error {
	g := newGraph(b)
	err := eachRow(ctx, text, name, func(in *lines.Reader) error {
		ends, dictionary, hasData := bytes.Cut(in.Text(), []byte("{"))
		separator := byte(' ')
		if hasData && len(ends) > 0 {
			separator, ends = ends[len(ends)-1], ends[:len(ends)-1]
		}
		from, rest := cutLiteral(ends, separator, "")
		to, rest := cutLiteral(rest, separator, "")
		if len(from) == 0 || len(to) == 0 || len(rest) > 0 {
			return in.Errorf("expected two names; if names hold blanks, save with another delimiter or as GraphML")
		}
		row := g.edges.Add(b.ElementBytes(from), b.ElementBytes(to))
		items, closed := bytes.CutSuffix(dictionary, []byte("}"))
		for len(items) > 0 && closed {
			var item []byte
			item, items = cutLiteral(items, ',', `'"`)
			key, value := cutLiteral(item, ':', `'"`)
			closed = len(key) > 0 && len(value) > 0
			g.ofEdges.get(pythonText(key)).add(uint32(row), pythonText(value))
		}
		if hasData && !closed {
			return in.Errorf("expected a dictionary such as {'weight': 3} after the two names")
		}
		return nil
	})
	if err != nil {
		return err
	}
	return g.finish(name)
}

// cutLiteral cuts text at the first separator outside brackets and the given quotes.
func cutLiteral(text []byte, separator byte, quotes string) (before, after []byte) {
	depth, quote := 0, byte(0)
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case quote != 0 && c == '\\':
			i++
		case c == quote:
			quote = 0
		case quote != 0:
		case strings.IndexByte(quotes, c) >= 0:
			quote = c
		case c == '(' || c == '[' || c == '{':
			depth++
		case c == ')' || c == ']' || c == '}':
			depth--
		case c == separator && depth <= 0:
			return bytes.TrimSpace(text[:i]), bytes.TrimSpace(text[i+1:])
		}
	}
	return bytes.TrimSpace(text), nil
}

// pythonText returns the value of a string, "" for None, and any other literal as it is written.
func pythonText(literal []byte) string {
	text := string(literal)
	if scalar, ok := strings.CutPrefix(text, "np."); ok { // np.float64(0.5) or np.True_
		_, inner, isCall := strings.Cut(scalar, "(")
		text = strings.TrimSuffix(scalar, "_")
		if isCall {
			text = strings.TrimSuffix(inner, ")")
		}
	}
	if text == "None" {
		return ""
	}
	hasEqualEnds := len(text) >= 2 && text[0] == text[len(text)-1]
	if !hasEqualEnds || !strings.Contains(`'"`, text[:1]) {
		return text
	}
	var value []rune
	for rest := text[1 : len(text)-1]; rest != ""; {
		r, _, tail, err := strconv.UnquoteChar(rest, text[0])
		if err != nil {
			return text
		}
		value, rest = append(value, r), tail
	}
	return string(value)
}
