// Package sqlite reads the tables of a SQLite file, with their declared keys. It
// opens the file read-only, reads in one transaction, and leaves out views and virtual tables.
package sqlite

import (
	"context"
	"database/sql"
	"encoding/hex"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	_ "modernc.org/sqlite" // registers the driver

	"folearn/internal/files"
	"folearn/internal/lists"
	"folearn/internal/option"
	"folearn/internal/structure/delimited"
	"folearn/internal/structure/table"
	"folearn/internal/structure/table/internal/sqlrows"
	"folearn/structure"
	"folearn/structure/schema"
)

type reader struct {
	ctx context.Context
	tx  *sql.Tx
}

// Read returns the tables of the database at path. Messages call it file.
func Read(ctx context.Context, path, file string, o table.Options) (*table.Database, error) {
	// Even a reader leaves files beside a database in WAL mode, and fails if it cannot.
	// So one that nobody has open is read as immutable, and again if somebody came.
	before := unchangedSince(path)
	db, err := read(ctx, path, file, !before.IsZero(), o)
	if !before.IsZero() && !unchangedSince(path).Equal(before) {
		db, err = read(ctx, path, file, false, o)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", file, err)
	}
	if len(db.Tables) == 0 {
		return nil, fmt.Errorf("%s: the database has no table", file)
	}
	return db, nil
}

// unchangedSince returns when a database in WAL mode was last changed, if it has no log. Otherwise it returns zero.
func unchangedSince(path string) time.Time {
	const versionAt, wal = 18, 2
	path, _ = filepath.EvalSymlinks(path) // the log lies beside the real file
	head, _ := files.Peek(path, versionAt+1)
	info, err := os.Stat(path)
	if err != nil || len(head) <= versionAt || head[versionAt] != wal || files.Exists(path+"-wal") {
		return time.Time{}
	}
	return info.ModTime()
}

func read(ctx context.Context, path, file string, immutable bool, o table.Options) (*table.Database, error) {
	path, err := filepath.Abs(path)
	if err != nil {
		return nil, err
	}
	address := url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(path), "/")}
	address.RawQuery = "mode=ro&_busy_timeout=5000&immutable=" + strconv.FormatBool(immutable)
	pool, err := sql.Open("sqlite", address.String())
	if err != nil {
		return nil, err
	}
	defer pool.Close()
	tx, err := pool.BeginTx(ctx, nil)
	if err != nil {
		return nil, err
	}
	defer func() { _ = tx.Rollback() }() // nothing was written
	r, db := reader{ctx, tx}, &table.Database{Source: "sqlite", Exact: true}
	// The tables behind FTS3 and FTS4 pass for plain ones, since the driver lacks those modules.
	tables, err := r.texts(`SELECT name, wr, type FROM pragma_table_list t
		WHERE schema = 'main' AND type <> 'shadow' AND name NOT LIKE 'sqlite\_%' ESCAPE '\' AND NOT EXISTS (
			SELECT 1 FROM sqlite_schema v WHERE v.sql LIKE 'CREATE VIRTUAL%USING fts%' AND t.name IN (
				v.name || '_content', v.name || '_segments', v.name || '_segdir', v.name || '_docsize', v.name || '_stat'))
		ORDER BY name`)
	if err != nil {
		return nil, err
	}
	var leftOut []string
	for _, row := range tables {
		t := &table.Table{Name: row[0], File: file}
		if kind := strings.Replace(row[2], "virtual", "virtual table", 1); kind != "table" {
			leftOut = append(leftOut, "the "+kind+" "+t.Name)
			continue
		}
		db.Tables = append(db.Tables, t)
		if o.Hides(t.Name) {
			continue
		}
		if err := r.readTable(t, row[1] == "0"); err != nil {
			return nil, fmt.Errorf("table %s: %w", t.Name, r.explain(t.Name, err))
		}
	}
	db.LeaveOut(file, leftOut)
	return db, nil
}

// explain names the cause if a table cannot be read for want of a collation.
func (r reader) explain(table string, err error) error {
	own, _ := r.texts(`SELECT c.coll FROM pragma_index_list(?) i, pragma_index_xinfo(i.name) c
		WHERE i.origin = 'pk' AND upper(c.coll) NOT IN ('BINARY', 'NOCASE', 'RTRIM')`, table)
	if len(own) == 0 {
		return err
	}
	return option.Errorf("it is stored in the collation %q, which only its own application knows; {Ignore} the table",
		own[0][0])
}

// texts runs a query on the catalogue.
func (r reader) texts(query string, args ...any) (all [][]string, err error) {
	err = sqlrows.Each(r.ctx, r.tx, query, args, func(row []sql.NullString) error {
		all = append(all, lists.Map(row, func(cell sql.NullString) string { return cell.String }))
		return nil
	})
	return all, err
}

func (r reader) readTable(t *table.Table, hasRowID bool) error {
	described, err := r.texts(`SELECT name, upper(type) FROM pragma_table_xinfo(?) WHERE hidden <> 1 ORDER BY cid`, t.Name)
	if err != nil {
		return err
	}
	var columns []*column
	for _, row := range described {
		c := &column{Column: &table.Column{Name: row[0]}, declared: row[1]}
		t.Columns, columns = append(t.Columns, c.Column), append(columns, c)
	}
	if err := r.readKeys(t); err != nil {
		return err
	}
	// What `.import` makes of a CSV file: no key, and no type but text.
	imported := t.Key == nil && !slices.ContainsFunc(columns, func(c *column) bool { return c.declared != "TEXT" })
	isRowID := len(t.Key) == 1 &&
		slices.ContainsFunc(columns, func(c *column) bool { return c.Name == t.Key[0] && c.declared == "INTEGER" })
	names := slices.DeleteFunc([]string{"rowid", "_rowid_", "oid"}, func(name string) bool {
		return t.Column(name) != nil
	})
	if hasRowID && !isRowID && len(names) > 0 {
		t.RowID = []*table.Column{{Name: names[0]}}
		columns = append(columns, &column{Column: t.RowID[0]})
	}
	// The plus keeps the driver from rewriting dates.
	selected := lists.Map(columns, func(c *column) string { return "+" + quote(c.Name) })
	query := "SELECT " + strings.Join(selected, ", ") + " FROM " + quote(t.Name) + " NOT INDEXED"
	err = sqlrows.Each(r.ctx, r.tx, query, nil, func(values []any) error {
		for i, c := range columns {
			c.add(values[i])
		}
		return nil
	})
	for _, c := range columns {
		c.settle(imported)
	}
	return err
}

func quote(name string) string { return `"` + strings.ReplaceAll(name, `"`, `""`) + `"` }

func (r reader) readKeys(t *table.Table) error {
	key, err := r.texts(`SELECT name FROM pragma_table_info(?) WHERE pk > 0 ORDER BY pk`, t.Name)
	if err != nil {
		return err
	}
	t.Key = lists.Map(key, func(row []string) string { return row[0] })
	parts, err := r.texts(`SELECT seq, "table", "from", "to" FROM pragma_foreign_key_list(?) ORDER BY id, seq`, t.Name)
	for _, part := range parts {
		if part[0] == "0" {
			t.References = append(t.References, &schema.Reference{Table: part[1]})
		}
		last := t.References[len(t.References)-1]
		last.Columns = append(last.Columns, part[2])
		if part[3] != "" {
			last.To = append(last.To, part[3])
		}
	}
	return err
}

// column learns its kind from its values, since SQLite holds any value in any column.
type column struct {
	*table.Column
	declared                       string
	integers, floats, blobs, texts bool
	words                          bool // a text that is no number and no mark for a missing value
}

func (c *column) add(value any) {
	var buf [20]byte
	switch value := value.(type) {
	case int64:
		c.integers = true
		c.AddBytes(strconv.AppendInt(buf[:0], value, 10))
	case float64:
		c.floats = true
		c.AddFloat(value, 64)
	case string:
		if !delimited.Missing(value) {
			c.texts, c.words = true, c.words || !structure.IsNumber(value)
		}
		c.Add(value)
	case []byte:
		c.blobs = true
		c.Add(hex.EncodeToString(value))
	default:
		c.AddNull()
	}
}

func (c *column) settle(imported bool) {
	declares := func(words ...string) bool {
		return slices.ContainsFunc(words, func(word string) bool { return strings.Contains(c.declared, word) })
	}
	numbers := c.integers || c.floats
	switch {
	case c.blobs:
		c.Kind, c.Storage = schema.ID, schema.AsOther
	case numbers && c.words:
		c.Storage = schema.AsOther
	case numbers && c.texts:
		c.Kind, c.Storage = schema.Number, schema.AsText
	case c.floats:
		c.Kind, c.Storage = schema.Number, schema.AsFloat
	case numbers || !c.texts && declares("INT", "REAL", "FLOA", "DOUB", "NUM", "DEC", "BOOL"):
		c.Kind, c.Storage = schema.Number, schema.AsDecimal
	case !c.texts && declares("DATE", "TIMESTAMP"):
		c.Kind, c.Storage = schema.Date, schema.AsText
	default:
		c.Storage, c.Loose = schema.AsText, imported
	}
}
