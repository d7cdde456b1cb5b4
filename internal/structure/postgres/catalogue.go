package postgres

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"folearn/internal/structure/table"
	"folearn/structure/schema"
)

// catalogue lists the tables and their like, one JSON object each. A table stands for its partitions
// and for the tables that inherit from it, as it does in a query. A domain stands for its base type.
const catalogue = `
WITH RECURSIVE base(oid, type) AS (
	SELECT oid, oid FROM pg_type WHERE typtype <> 'd' AND oid IN (SELECT typbasetype FROM pg_type)
	UNION ALL SELECT t.oid, base.type FROM pg_type t JOIN base ON t.typbasetype = base.oid),
below(top, oid) AS (
	SELECT inhparent, inhrelid FROM pg_inherits
	UNION SELECT top, inhrelid FROM below JOIN pg_inherits ON inhparent = below.oid)
SELECT json_build_object(
	'OID', c.oid, 'Namespace', n.nspname, 'Name', c.relname, 'Visible', pg_table_is_visible(c.oid),
	'Parts', c.relhassubclass, 'Parents', (SELECT json_agg(inhparent) FROM pg_inherits WHERE inhrelid = c.oid),
	'Unread', CASE WHEN c.relkind IN ('v', 'm') THEN 'a view'
		WHEN c.relkind = 'f' THEN 'a foreign table'
		WHEN EXISTS (SELECT FROM below JOIN pg_class p USING (oid) WHERE top = c.oid AND p.relkind = 'f')
			THEN 'partly foreign'
		WHEN NOT has_table_privilege(c.oid, 'SELECT') THEN 'no right to read all its columns' END,
	'Bytes', pg_relation_size(c.oid) + (SELECT coalesce(sum(pg_relation_size(oid)), 0) FROM below WHERE top = c.oid),
	'Columns', (SELECT json_agg(json_build_object('Number', a.attnum, 'Name', a.attname,
			'Type', format_type(t.oid, -1), 'Category', t.typcategory) ORDER BY a.attnum)
		FROM pg_attribute a LEFT JOIN base ON base.oid = a.atttypid JOIN pg_type t ON t.oid = coalesce(base.type, a.atttypid)
		WHERE a.attrelid = c.oid AND a.attnum > 0 AND NOT a.attisdropped),
	'Constraints', (SELECT json_agg(json_build_object('Type', k.contype, 'Columns', k.conkey,
		'Table', k.confrelid, 'To', k.confkey) ORDER BY k.conname)
		FROM pg_constraint k WHERE k.conrelid = c.oid AND k.contype IN ('p', 'f') AND k.conparentid = 0),
	'Indexed', (SELECT json_agg(i.indkey[0]) FROM pg_index i WHERE i.indrelid = c.oid AND i.indisvalid))
FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace
WHERE c.relkind IN ('r', 'p', 'v', 'm', 'f') AND NOT c.relispartition
	AND n.nspname <> 'information_schema' AND n.nspname !~ '^pg_' AND has_schema_privilege(n.oid, 'USAGE')
ORDER BY c.relname COLLATE "C", n.nspname COLLATE "C"`

// entry is a row of the catalogue. Columns are given by their numbers.
type entry struct {
	OID, Namespace, Name string
	Visible, Parts       bool
	Parents              []string
	Unread               string // why, if so
	Bytes                int64
	Columns              []entryColumn
	Constraints          []struct {
		Type, Table string
		Columns, To []int
	}
	Indexed []int
}

type entryColumn struct {
	Number               int
	Name, Type, Category string
}

func (e *entry) names(numbers []int) (names []string) {
	for _, number := range numbers {
		if i := slices.IndexFunc(e.Columns, func(c entryColumn) bool { return c.Number == number }); i >= 0 {
			names = append(names, e.Columns[i].Name)
		}
	}
	return names
}

func (e *entry) sql() string { return quote(e.Namespace) + "." + quote(e.Name) }

// listTables returns the tables to read, and says what it leaves out.
func (s *Source) listTables(ctx context.Context) (entries []*entry, leftOut []string, err error) {
	var damaged error
	byOID := map[string]*entry{}
	err = s.query(ctx, catalogue, nil, func(row [][]byte) {
		e := new(entry)
		if err := json.Unmarshal(row[0], e); err != nil {
			damaged = fmt.Errorf("%s: the catalogue: %w", s.name, err)
		} else if len(e.Columns) > 0 {
			entries, byOID[e.OID] = append(entries, e), e
		}
	})
	entries = slices.DeleteFunc(entries, func(e *entry) bool {
		why := e.Unread
		for _, oid := range e.Parents {
			p, isKnown := byOID[oid], s.options.Training.Table(e.Name) != nil // to a model that may use it
			if p != nil && p.Unread == "" && !s.options.Hides(p.Name) && !isKnown {
				why = "its rows are read as rows of " + p.Name
			}
		}
		if why != "" {
			leftOut = append(leftOut, e.Name+" ("+why+")")
		}
		return why != ""
	})
	if err = cmp.Or(err, damaged); err == nil && len(entries) == 0 {
		err = fmt.Errorf("%s: the database has no table that can be read%s",
			s.name, strings.Join(slices.Insert(leftOut, 0, ""), "; "))
	}
	return entries, leftOut, err
}

// lockTables begins the transaction. A snapshot sees a table empty if that is
// truncated or rewritten later, so the locks must come before the first query.
func (s *Source) lockTables(ctx context.Context) (locked []string, err error) {
	entries, _, err := s.listTables(ctx)
	if err != nil {
		return nil, err
	}
	statements := settings
	for _, e := range entries {
		locked = append(locked, e.OID)
		if !s.options.Hides(tableName(e, entries)) {
			statements += "; LOCK " + e.sql() + " IN ACCESS SHARE MODE"
		}
	}
	return locked, s.run(ctx, statements)
}

func (s *Source) readCatalogue(ctx context.Context) error {
	locked, err := s.lockTables(ctx)
	if err != nil {
		return err
	}
	entries, leftOut, err := s.listTables(ctx)
	if err != nil {
		return err
	}
	if !slices.EqualFunc(entries, locked, func(e *entry, oid string) bool { return e.OID == oid }) {
		return fmt.Errorf("%s: tables were made or dropped while it was being opened; try again", s.name)
	}
	s.leftOut = leftOut
	for _, e := range entries {
		s.tables = append(s.tables, s.newTable(e, entries))
	}
	if err := s.describe(); err != nil {
		return err
	}
	for _, t := range s.tables {
		if t.described == nil {
			t.bytes = 0
		}
	}
	return nil
}

// describe settles the schema from the catalogue and the rows at hand.
func (s *Source) describe() (err error) {
	db := s.Database()
	db.Notes = nil
	db.LeaveOut(s.name, s.leftOut)
	if s.schema, err = table.Describe(db, s.options); err != nil {
		return err
	}
	for _, t := range s.tables {
		t.described = s.schema.Table(t.Name)
	}
	s.notes = db.Notes
	return nil
}

// tableName is the table's own name, unless a table in another namespace has a better claim to it.
func tableName(e *entry, all []*entry) string {
	if e.Visible || !slices.ContainsFunc(all, func(other *entry) bool { return other != e && other.Name == e.Name }) {
		return e.Name
	}
	return e.Namespace + "_" + e.Name
}

func (s *Source) newTable(e *entry, all []*entry) *serverTable {
	t := &serverTable{
		Table: &table.Table{Name: tableName(e, all), File: s.name}, sql: e.sql(),
		bytes: e.Bytes, indexed: e.names(e.Indexed), types: map[string]string{"ctid": "tid", "tableoid": "oid"},
		lookups: map[string]*lookup{}, atHand: map[string]bool{},
	}
	if !e.Visible {
		t.Path = []string{e.Namespace, e.Name}
	}
	for _, c := range e.Columns {
		kind, storage := kindOf(c)
		t.Columns = append(t.Columns, &table.Column{Name: c.Name, Kind: kind, Storage: storage})
		t.types[c.Name] = c.Type
		if c.Category == "E" && s.options.Target == "" { // only a typed formula puts texts in order
			enum := schema.List(t.Name, c.Name)
			s.leftOut = append(s.leftOut, "the order of the enum "+enum+" (its values compare as texts)")
		}
		if c.Type == "smallint" || c.Type == "integer" {
			t.types[c.Name] = "bigint" // a key from a wider column must not overflow
		}
	}
	for _, k := range e.Constraints {
		columns := e.names(k.Columns)
		switch i := slices.IndexFunc(all, func(other *entry) bool { return other.OID == k.Table }); {
		case k.Type == "p":
			t.Key = columns
		case i >= 0:
			r := &schema.Reference{Columns: columns, Table: tableName(all[i], all), To: all[i].names(k.To)}
			t.References = append(t.References, r)
		default:
			from := schema.List(t.Name, columns...)
			s.leftOut = append(s.leftOut, "the reference "+from+" (to a partition or an unread table)")
			if len(columns) == 1 {
				t.Column(columns[0]).Kind = schema.ID
			}
		}
	}
	if e.Parts {
		t.RowID = append(t.RowID, &table.Column{Name: "tableoid"})
	}
	t.RowID = append(t.RowID, &table.Column{Name: "ctid"})
	return t
}

func kindOf(c entryColumn) (schema.Kind, schema.Storage) {
	if c.Type == "interval" {
		return schema.Number, schema.AsInterval
	}
	if kind, storage := table.SQLType(c.Type); kind != "" && c.Category != "E" && c.Category != "C" {
		return kind, storage
	}
	// arrays, records, shapes, and such as uuid, json and bytea
	if slices.Contains([]string{"A", "C", "G", "U"}, c.Category) {
		return schema.ID, schema.AsOther
	}
	return schema.Text, schema.AsOther
}
