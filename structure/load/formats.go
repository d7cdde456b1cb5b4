package load

import (
	"context"
	"slices"
	"strings"

	"folearn/internal/files"
	"folearn/internal/lists"
	"folearn/internal/structure/graphfile"
	"folearn/internal/structure/table/arff"
	"folearn/internal/structure/table/dump"
	"folearn/internal/structure/triples"
)

// format is one kind of input.
type format struct {
	name    string
	options optionSet
	open    openFunc

	// Without Options.As, chooseFormat tries each of these tests on all
	// formats before the next test. All are optional.
	claims     func(path string, o Options) bool // for addresses, special folders, and options that decide
	magic      string                            // the first bytes of the file
	extensions string                            // in lower case, with blanks between them
	sniff      func(head []byte) bool            // the start of the text
}

type openFunc func(ctx context.Context, path string, o Options) (*Dataset, error)

// optionSet says which options the opener of a format takes. Open applies
// Target and Ignore for those that do not, and refuses the others.
type optionSet uint8

const (
	undirected optionSet = 1 << iota
	header
	schemaFile
	target
	ignore

	ofTables = schemaFile | target | ignore
)

func (f format) takes(option optionSet) bool { return f.options&option != 0 }

const (
	fastaExtensions = ".fasta .fa .fna .faa .ffn .fas"
	jsonExtensions  = ".json .jsonl .ndjson"
)

// formats lists all formats. Where several pass a test, the first wins.
var formats = []format{
	{name: "edges", options: undirected | header, open: openEdges},
	{name: "counted", options: undirected | header, open: openEdges},
	{name: "matrix", options: undirected, open: rowsOpener(graphfile.ReadAdjacencyMatrix)},
	{name: "triples", options: header, open: openTriples, claims: holdsTriples},
	{
		name: "turtle", open: rdfOpener(triples.ReadTurtle),
		claims: isOWLInTurtle, extensions: ".ttl .n3", sniff: looksLikeTurtle,
	},
	{name: "ntriples", open: rdfOpener(triples.ReadNTriples), extensions: ".nt .nq", sniff: looksLikeNTriples},
	{name: "rdfxml", open: asXML(rdfOpener(triples.ReadRDFXML)), extensions: ".rdf .rdfs .owl", sniff: looksLikeRDFXML},
	{name: "tu", options: undirected, open: openTU, claims: isTU},
	{name: "graphml", options: undirected, open: asXML(opener(graphfile.ReadGraphML)), extensions: ".graphml"},
	graphFormat("gml", graphfile.ReadGML, ".gml", looksLikeGML),
	graphFormat("dot", graphfile.ReadDOT, ".dot .gv", looksLikeDOT),
	graphFormat("graph6", graphfile.ReadGraph6, ".g6 .s6 .d6 .graph6 .sparse6", looksLikeGraph6),
	graphFormat("dimacs", graphfile.ReadDIMACS, ".gr .col .clq .dimacs", looksLikeDIMACS),
	graphFormat("mtx", graphfile.ReadMatrixMarket, ".mtx .mm", looksLikeMatrixMarket),
	graphFormat("adjlist", graphfile.ReadAdjacencyList, ".adjlist", nil),
	graphFormat("networkx", graphfile.ReadNetworkX, "", looksLikeNetworkX),

	{name: "index", options: undirected | schemaFile, open: openIndex, extensions: ".folx"}, // openIndex checks them
	{name: "postgresql", options: ofTables, open: openPostgres, claims: hasScheme("postgres", "postgresql")},
	{name: "prolog", open: openProlog, claims: isTask, extensions: ".pl .b .lp .pro .prolog .dl", sniff: looksLikeProlog},
	{name: "souffle", open: openSouffle, claims: isSouffle},

	{name: "string", options: header | target | ignore, open: textOpener(openText)},
	{name: "strings", options: header | target | ignore, open: textOpener(openStrings)},
	{name: "fasta", options: target, open: textOpener(openFASTA), extensions: fastaExtensions, sniff: looksLikeFASTA},
	{name: "xml", options: target, open: asXML(textOpener(openTree)), extensions: ".xml .xhtml .svg"},
	{name: "json", options: target, open: textOpener(openTree), extensions: jsonExtensions},
	{name: "tree", options: target, open: openXMLOrJSON},

	{name: "table", options: ofTables | header, open: tablesOpener("table"), claims: isTableOfRecords},
	{name: "arff", options: ofTables, open: tablesOpener("arff"), extensions: ".arff", sniff: arff.Resembles},
	{
		name: "xlsx", options: ofTables | header, open: tablesOpener("xlsx"),
		magic: "PK\x03\x04", extensions: ".xlsx .xlsm .xls",
	},
	{name: "parquet", options: ofTables, open: tablesOpener("parquet"), magic: "PAR1", extensions: ".parquet"},
	{name: "sql", options: ofTables, open: tablesOpener("sql"), extensions: ".sql", sniff: dump.Resembles},
	{name: "mysql", options: ofTables, open: tablesOpener("mysql"), claims: hasScheme("mysql", "mariadb")},
	{
		name: "sqlite", options: ofTables, open: tablesOpener("sqlite"),
		magic: "SQLite format 3\x00", extensions: ".sqlite .sqlite3",
	},
}

// Formats returns the values that Options.As may have, sorted.
func Formats() []string {
	return slices.Sorted(slices.Values(lists.Map(formats, func(f format) string { return f.name })))
}

func graphFormat(name string, read graphfile.ReadFunc, extensions string, sniff func([]byte) bool) format {
	return format{name: name, options: undirected, open: opener(read), extensions: extensions, sniff: sniff}
}

func hasScheme(schemes ...string) func(string, Options) bool {
	return func(path string, _ Options) bool {
		scheme, _, ok := strings.Cut(path, "://")
		return ok && slices.Contains(schemes, strings.ToLower(scheme))
	}
}

// hasExtension takes extensions with blanks between them.
func hasExtension(path, extensions string) bool {
	return slices.Contains(strings.Fields(extensions), files.Ext(path))
}
