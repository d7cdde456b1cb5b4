package load

import (
	"bytes"
	"slices"
	"strings"

	"folearn/internal/structure/graphfile"
	"folearn/internal/structure/prolog"
	"folearn/structure"
)

// This file tells formats apart by the start of their text.

// firstLine returns the first line of head that is not empty and starts with
// none of the given comment marks.
func firstLine(head []byte, comments ...string) string {
	for line := range bytes.Lines(head) {
		if text := string(bytes.TrimSpace(line)); text != "" && !startsWithAny(text, comments...) {
			return text
		}
	}
	return ""
}

func startsWithAny(text string, starts ...string) bool {
	return slices.ContainsFunc(starts, func(start string) bool { return strings.HasPrefix(text, start) })
}

func looksLikeProlog(head []byte) bool {
	line := firstLine(head, "%")
	name, _, hasArguments := strings.Cut(line, "(")
	startsWithHead := hasArguments && prolog.Quote(name) == name
	isClause := startsWithHead && (strings.Contains(line, ").") || strings.Contains(line, ":-"))
	return isClause || startsWithAny(line, ":-", "/*")
}

// looksLikeFASTA tells a header from the >>graph6<< of graph files.
func looksLikeFASTA(head []byte) bool {
	return bytes.HasPrefix(head, []byte(">")) && !bytes.HasPrefix(head, []byte(">>"))
}

func looksLikeNetworkX(head []byte) bool { return graphfile.IsNetworkXRow(firstLine(head, "#")) }

func looksLikeNTriples(head []byte) bool {
	line := firstLine(head, "#")
	return startsWithAny(line, "<", "_:") && strings.Contains(line, "://") && strings.HasSuffix(line, ".")
}

func looksLikeTurtle(head []byte) bool {
	line := strings.ToLower(firstLine(head, "#"))
	keyword, _, _ := strings.Cut(strings.TrimPrefix(line, "@"), " ")
	return (keyword == "prefix" || keyword == "base") && strings.Contains(line, "<")
}

// isOWLInTurtle looks into a file whose name says RDF, but not in which syntax.
func isOWLInTurtle(path string, o Options) bool {
	if !hasExtension(path, ".owl .rdf") {
		return false
	}
	head := peekText(path, o)
	return looksLikeTurtle(head) || looksLikeNTriples(head)
}

func looksLikeRDFXML(head []byte) bool { return rootElement(head) == "RDF" }

func looksLikeGML(head []byte) bool {
	line := firstLine(head, "#", "Creator", "Version")
	return strings.HasPrefix(strings.ReplaceAll(line, " ", ""), "graph[") ||
		line == "graph" && firstLine(head, "#", "Creator", "Version", "graph") == "["
}

func looksLikeDOT(head []byte) bool {
	before, _, ok := bytes.Cut(head, []byte("{"))
	words := strings.Fields(strings.ToLower(firstLine(before, "#", "//", "/*", "*")))
	return ok && len(words) > 0 && slices.Contains([]string{"graph", "digraph", "strict"}, words[0])
}

func looksLikeGraph6(head []byte) bool {
	line := firstLine(head)
	body := strings.TrimLeft(line, ":&")
	if body != "" && !strings.ContainsFunc(body, func(r rune) bool { return r < 63 || r > 126 }) {
		order := int(body[0] - 63)
		return body != line || order == 63 || len(body) == 1+(order*(order-1)/2+5)/6
	}
	return strings.HasPrefix(line, ">>") && strings.Contains(line, "6<<")
}

func looksLikeDIMACS(head []byte) bool {
	words := strings.Fields(firstLine(head, "c"))
	return len(words) >= 4 && words[0] == "p" && !structure.IsNumber(words[1]) && structure.IsNumber(words[2])
}

func looksLikeMatrixMarket(head []byte) bool {
	return strings.HasPrefix(strings.ToLower(strings.TrimLeft(firstLine(head), "%")), "matrixmarket")
}
