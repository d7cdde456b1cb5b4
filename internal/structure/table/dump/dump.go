// Package dump reads the tables, keys and rows of a SQL dump of SQLite, PostgreSQL
// or MySQL. It runs nothing. It names the statements that it passes over, and
// refuses those that would change rows which it has read.
package dump

import (
	"bytes"
	"fmt"
	"slices"
	"strings"

	"folearn/internal/structure/table"
)

// The dialects, named as the sources of a schema are.
const (
	MySQL    = "mysql"
	postgres = "postgresql"
	sqlite   = "sqlite"
	standard = "sql"
)

// archiveMagic starts what `pg_dump -Fc` writes.
const archiveMagic = "PGDMP"

// Resembles reports whether a text starts as a dump does.
func Resembles(head []byte) bool {
	l := lexer{data: head, dialect: standard, delimiter: ";"}
	l.next()
	if bytes.HasPrefix(head, []byte(archiveMagic)) || l.take("CREATE") && l.is("TABLE") {
		return true
	}
	startsAsSQL := l.kind == '\\' || l.ended() || l.is("PRAGMA", "BEGIN", "SET", "DROP", "DATABASE", "SCHEMA")
	return startsAsSQL && bytes.Contains(head, []byte("\nCREATE ")) && bytes.Contains(head, []byte(";"))
}

// dialectOf judges by the text above the first rows, since those may hold any words.
func dialectOf(data []byte) string {
	head := strings.ToUpper(string(data[:min(len(data), 64<<10)]))
	head, _, _ = strings.Cut(head, "VALUES")
	head, _, _ = strings.Cut(head, "FROM STDIN")
	for _, sign := range [][2]string{
		{"PRAGMA ", sqlite}, {"PG_CATALOG", postgres}, {"SET CLIENT_ENCODING", postgres}, {"\nCOPY ", postgres},
		{"/*!", MySQL}, {"ENGINE=", MySQL}, {"ENGINE =", MySQL}, {"AUTO_INCREMENT", MySQL},
		{"BEGIN TRANSACTION", sqlite}, {"TABLE `", MySQL}, {"EXISTS `", MySQL}, {"INTO `", MySQL},
	} {
		if strings.Contains(head, sign[0]) {
			return sign[1]
		}
	}
	return standard
}

// Read returns the tables of a dump. Messages call it file.
func Read(data []byte, file string, o table.Options) (*table.Database, error) {
	if bytes.HasPrefix(data, []byte(archiveMagic)) {
		return nil, fmt.Errorf("%s: PostgreSQL's archives are not read; `pg_restore -f dump.sql` turns one into SQL", file)
	}
	r := NewReader(file, dialectOf(data), o)
	if err := r.Read(data); err != nil {
		return nil, err
	}
	return r.Database()
}

// Reader collects tables from statements and rows.
type Reader struct {
	lexer
	options   table.Options
	namespace string // of names that have none
	tables    []*dumpedTable
	byPath    map[path]*dumpedTable
	virtual   []string // SQLite's virtual tables
	leftOut   []string
	skipped   int    // statements
	omitted   int    // the cells that rows have left out
	last      insert // which the next statement is likely to repeat
}

// NewReader returns a Reader without tables. Messages call its source file.
func NewReader(file, dialect string, o table.Options) *Reader {
	l := lexer{file: file, dialect: dialect, delimiter: ";", backslashes: dialect == MySQL}
	return &Reader{lexer: l, options: o, byPath: map[path]*dumpedTable{}}
}

// Read takes in statements.
func (r *Reader) Read(statements []byte) error {
	r.data, r.pos = statements, 0
	for r.next(); r.kind != endOfFile; r.next() {
		r.statement()
		for !r.ended() {
			r.next()
		}
	}
	return r.err
}

// statement reads as much of a statement as matters.
func (r *Reader) statement() {
	switch {
	case r.ended():
	case r.is("INSERT", "REPLACE"):
		r.insert()
	case r.take("CREATE"):
		r.create()
	case r.take("ALTER"):
		r.alter()
	case r.is("COPY"):
		r.copy()
	case r.take("DROP"):
		r.drop()
	case r.take("USE"):
		r.namespace = r.name()
	case r.take("SET"):
		r.set()
	case r.kind == '\\' || r.kind == '.' || r.is("DELIMITER", "SOURCE"):
		r.command()
	case r.is("UPDATE", "DELETE", "TRUNCATE", "MERGE"):
		r.change()
	case r.is("ROLLBACK"):
		r.failf("the dump takes its rows back with ROLLBACK, as SQLite's does if the database is damaged")
	case r.is("BEGIN", "START", "COMMIT", "END", "PRAGMA", "LOCK", "UNLOCK"),
		r.is("COMMENT", "GRANT", "REVOKE", "ANALYZE", "VACUUM"):
	case r.is("SELECT") && r.at(" pg_catalog."): // it sets a sequence or an option
	default:
		r.noteSkipped(r.text)
	}
}

// noteSkipped names a statement that may have had an effect.
func (r *Reader) noteSkipped(verb []byte) {
	const numbered = 20 // more than a note shows, since finding a line takes time
	r.skipped++
	if r.skipped <= numbered {
		verb = fmt.Appendf(nil, "%.20s on line %d", verb, r.line())
	}
	r.LeaveOut(string(verb))
}

// LeaveOut names something that is not read.
func (r *Reader) LeaveOut(what string) {
	if !slices.Contains(r.leftOut[:min(len(r.leftOut), 1000)], what) {
		r.leftOut = append(r.leftOut, what)
	}
}

// command reads a line that is meant for the database's shell.
func (r *Reader) command() {
	r.pos = r.start
	line, _ := r.readUpTo("\n")
	switch fields := strings.Fields(string(line)); {
	case len(fields) == 2 && strings.EqualFold(fields[0], "DELIMITER"):
		r.delimiter = fields[1]
	case !slices.Contains([]string{`\c`, `\connect`, `\restrict`, `\unrestrict`, `\set`, `\echo`}, fields[0]):
		r.noteSkipped([]byte(fields[0]))
	}
	r.kind = endOfStatement
}

func (r *Reader) set() {
	switch {
	case r.take("SEARCH_PATH") && (r.takeSign('=') || r.take("TO")):
		r.namespace = r.name()
	case r.take("STANDARD_CONFORMING_STRINGS") && (r.takeSign('=') || r.take("TO")):
		r.backslashes = strings.EqualFold(string(r.text), "off")
	}
}

// change refuses a statement that changes rows, unless its tables have none.
func (r *Reader) change() {
	verb := r.text
	r.next()
	for more := true; more; more = r.takeSign(',') {
		r.takeAll("OR", "REPLACE", "ABORT", "FAIL", "ROLLBACK", "IGNORE", "LOW_PRIORITY", "QUICK")
		r.takeAll("FROM", "TABLE", "ONLY", "INTO")
		if t := r.find(r.path()); t != nil && t.root().Len() > 0 {
			r.failf("%s is not run; load the dump into a database, and read that", verb)
		}
	}
}

// Database returns the tables that have been read.
func (r *Reader) Database() (*table.Database, error) {
	db, uses := &table.Database{Source: r.dialect, Exact: true}, map[string]int{}
	tables := slices.DeleteFunc(r.tables, func(t *dumpedTable) bool { return t.parent != nil || t.dropped })
	for _, t := range tables {
		uses[t.Name]++
	}
	for _, t := range tables {
		if t.path.namespace != "" && r.dialect == postgres {
			t.Path = []string{t.path.namespace, t.Name}
		}
		if t.path.namespace != "" && uses[t.Name] > 1 {
			t.Name = t.path.namespace + "_" + t.Name
		}
	}
	for _, t := range tables {
		if err := r.settle(t); err != nil {
			return nil, fmt.Errorf("%s: %w", r.file, err)
		}
		db.Tables = append(db.Tables, t.Table)
	}
	if len(db.Tables) == 0 {
		return nil, fmt.Errorf("%s: it has no table", r.file)
	}
	db.LeaveOut(r.file, r.leftOut)
	return db, nil
}
