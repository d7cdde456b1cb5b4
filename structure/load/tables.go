package load

import (
	"context"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"folearn/internal/files"
	"folearn/internal/structure/delimited"
	"folearn/internal/structure/table"
	"folearn/internal/structure/table/arff"
	"folearn/internal/structure/table/dump"
	"folearn/internal/structure/table/records"
	"folearn/structure"
	"folearn/structure/schema"
)

const sqliteMagic = "SQLite format 3\x00"

func init() {
	for _, f := range []format{
		{name: "table", folder: true, header: true, claims: isTableOfRecords},
		{name: "arff", extensions: []string{".arff"}, sniff: arff.Resembles},
		{name: "xlsx", extensions: []string{".xlsx", ".xlsm", ".xls"}, magic: "PK\x03\x04", header: true},
		{name: "parquet", extensions: []string{".parquet"}, magic: "PAR1"},
		{name: "sql", extensions: []string{".sql"}, sniff: dump.Resembles},
		{name: "mysql", claims: isMySQLAddress},
		{name: "sqlite", extensions: []string{".sqlite", ".sqlite3"}, magic: sqliteMagic},
	} {
		f.schema, f.target, f.ignore = true, true, true
		f.open = func(ctx context.Context, path string, o Options) (*Dataset, error) {
			return openTables(ctx, f.name, path, o)
		}
		register(f)
	}
}

// tableSource is what a Dataset with a target keeps of the tables that it was read from.
type tableSource struct {
	db     *table.Database
	schema *schema.Schema
}

func tableOptions(o Options) table.Options {
	return table.Options{
		Target: o.Target, Ignore: o.Ignore, Schema: o.Schema, Header: o.Header,
		Training: o.Training, OtherFiles: o.OtherFiles,
	}
}

func isMySQLAddress(path string, _ Options) bool {
	scheme, _, ok := strings.Cut(strings.ToLower(path), "://")
	return ok && (scheme == "mysql" || scheme == "mariadb")
}

// isTableOfRecords reports whether to read a JSON file as a table and not as a tree. It is a table for a model
// that was learned on tables, and also if its records are flat and hold the target.
func isTableOfRecords(path string, o Options) bool {
	if !isJSON(path) || o.Training != nil || o.Uses != nil || o.Target == "" {
		return isJSON(path) && o.Training != nil
	}
	head, _ := files.Peek(path, headSize) // the reader will report any error
	return records.AreFlat(decodeHead(head, encodingOf(o)), o.Target[strings.LastIndexByte(o.Target, '.')+1:])
}

func openTables(ctx context.Context, formatName, path string, o Options) (d *Dataset, err error) {
	db, inputs := &table.Database{Source: formatName}, []string(nil)
	switch {
	case formatName == "sqlite":
		db, err = readSQLite(ctx, path, tableOptions(o))
	case formatName == "mysql":
		db, path, err = readMySQL(ctx, path, tableOptions(o))
	case formatName == "sql":
		var text []byte
		if text, err = encodingOf(o).ReadAll(path); err == nil {
			db, err = dump.Read(text, files.Name(path), tableOptions(o))
		}
	case files.IsDir(path):
		r := &folderReader{db: db, enc: encodingOf(o), options: tableOptions(o)}
		err = r.readFolder(ctx, path)
		inputs = r.read
	default:
		err = readTableFile(ctx, db, formatName, path, encodingOf(o), tableOptions(o))
	}
	if err != nil {
		return nil, err
	}
	if db.Source == "table" {
		db.Source = "csv"
	}
	if d, err = describeAndBuild(db, tableOptions(o), path); err == nil {
		d.Inputs, d.name = inputs, path
	}
	return d, err
}

func describeAndBuild(db *table.Database, o table.Options, path string) (*Dataset, error) {
	description, err := table.Describe(db, o)
	if err != nil {
		return nil, err
	}
	db.Consume = description.Target == nil || description.IsLoneTable() // otherwise Rows needs the cells
	s, rows, err := table.Build(db, description)
	if err != nil {
		return nil, err
	}
	d := &Dataset{Structure: s, link: linkTarget(description, o.Target)}
	if description.Target != nil {
		d.tables = &tableSource{db, description}
		d.takeRows(rows, path)
	}
	return d, nil
}

// linkTarget returns the name of the table that is the target, if that is no column.
func linkTarget(s *schema.Schema, target string) string {
	for _, t := range s.Tables {
		if s.Target == nil && strings.EqualFold(t.Name, target) {
			return t.Name
		}
	}
	return ""
}

// takeRows sorts the rows of the target's table into examples and rows to predict.
func (d *Dataset) takeRows(rows table.Target, path string) {
	d.Examples, d.Unlabelled = d.rowExamples(rows, path, func(row int) bool { return rows.Labels[row] != "" }), nil
	if d.Examples.Len() < len(rows.Labels) {
		d.Unlabelled = d.rowExamples(rows, path, func(row int) bool { return rows.Labels[row] == "" })
	}
}

func (d *Dataset) rowExamples(rows table.Target, path string, keep func(row int) bool) *Examples {
	target, n := d.tables.schema.Target, 0
	for row := range rows.Labels {
		if keep(row) {
			n++
		}
	}
	x := &Examples{Relation: target.Column, Columns: []string{target.Table, target.Column}, Arity: 1, Path: path}
	x.Names, x.Labels = slices.Grow(x.Names, n), rows.Labels
	if n < len(rows.Labels) {
		x.Labels = slices.Grow([]string(nil), n)
	}
	raw := d.tables.db.Table(target.Table)
	if raw.Lines != nil {
		x.Path, x.Lines = raw.File, slices.Grow(x.Lines, n)
	}
	var names strings.Builder // a block of them spares an allocation for each
	var name []byte
	for row, label := range rows.Labels {
		if !keep(row) {
			continue
		}
		name = d.Structure.AppendName(name[:0], rows.First+structure.Element(row))
		if names.Len()+len(name) > names.Cap() {
			names.Reset()
			names.Grow(max(len(name), 8<<10))
		}
		names.Write(name)
		x.Names = append(x.Names, names.String()[names.Len()-len(name):])
		if n < len(rows.Labels) {
			x.Labels = append(x.Labels, label)
		}
		if raw.Lines != nil {
			x.Lines = append(x.Lines, int(raw.Lines[row]))
		}
	}
	return x
}

// readTableFile adds the tables of one file to db. A table is named as its file.
func readTableFile(
	ctx context.Context, db *table.Database, formatName, path string, enc files.Encoding, o table.Options,
) error {
	name, file := tableName(path), files.Name(path)
	if formatName == "xlsx" || formatName == "parquet" {
		return readBinaryTables(db, formatName, path, o)
	}
	if isJSON(path) {
		data, err := enc.ReadAll(path)
		if err != nil {
			return err
		}
		return records.Read(db, data, name, file)
	}
	opened, err := enc.Open(path)
	if err != nil {
		return err
	}
	defer opened.Close()
	text := files.Cancellable(ctx, opened)
	if formatName == "arff" {
		return arff.Read(db, text, name, file)
	}
	rows, err := delimited.NewReader(text, file)
	if err != nil {
		return err
	}
	return db.ReadDelimited(rows, name, file, o)
}

func addAttributes(
	ctx context.Context, s *structure.Structure, path string, enc files.Encoding,
) (*structure.Structure, error) {
	db := new(table.Database)
	if err := readTableFile(ctx, db, tableFormat(path), path, enc, table.ForAttributes(s)); err != nil {
		return nil, err
	}
	return db.AddAttributes(s)
}

func tableName(path string) string {
	if path == files.Stdin {
		return "table"
	}
	name := filepath.Base(path)
	if ext := filepath.Ext(name); !strings.EqualFold(ext, files.Ext(name)) { // it is compressed
		name = strings.TrimSuffix(name, ext)
	}
	return norm.NFC.String(strings.TrimSuffix(name, filepath.Ext(name))) // macOS takes accents apart
}
