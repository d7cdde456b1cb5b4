package load

import (
	"context"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"folearn/internal/files"
	"folearn/internal/structure/table"
	"folearn/internal/structure/table/arff"
	"folearn/internal/structure/table/dump"
	"folearn/internal/structure/table/records"
	"folearn/structure"
	"folearn/structure/schema"
)

func tableOptions(o Options) table.Options {
	return table.Options{Target: o.Target, Ignore: o.Ignore, Schema: o.Schema, Header: o.Header, Training: o.Training}
}

func isJSON(path string) bool { return hasExtension(path, jsonExtensions) }

// isTableOfRecords reports whether to read a JSON file as a table and not as a tree. It is a table for a model
// that was learned on tables, and also if its records are flat and hold the target.
func isTableOfRecords(path string, o Options) bool {
	if !isJSON(path) || o.Training != nil || o.Uses != nil || o.Target == "" {
		return isJSON(path) && o.Training != nil
	}
	return records.AreFlat(peekText(path, o), withoutTable(o.Target))
}

func tablesOpener(formatName string) openFunc {
	return func(ctx context.Context, path string, o Options) (_ *Dataset, err error) {
		d, db := &Dataset{name: path}, &table.Database{Source: strings.Replace(formatName, "table", "csv", 1)}
		if files.IsDir(path) && !isDatabase(formatName) {
			r := &folderReader{db: db, options: o}
			err = r.readFolder(ctx, path)
			d.Inputs = r.read
		} else {
			db, err = readTables(ctx, formatName, path, o, tableOptions(o))
		}
		if err != nil {
			return nil, err
		}
		if formatName == "mysql" {
			d.name = db.Tables[0].File // which lacks the password
		}
		description, err := table.Describe(db, tableOptions(o))
		if err != nil {
			return nil, err
		}
		db.Consume = description.Target == nil || description.IsLoneTable() // otherwise Rows needs the cells
		d.link = linkTarget(description, o.Target)
		return d, d.buildTables(db, description, d.name)
	}
}

func isDatabase(formatName string) bool {
	return slices.Contains([]string{"sqlite", "sql", "mysql", "postgresql"}, formatName)
}

// readTables reads the tables of one file or database. A lone table is named as its file.
func readTables(ctx context.Context, formatName, path string, o Options, how table.Options) (*table.Database, error) {
	db, name, file := &table.Database{Source: "csv"}, tableName(path), files.Name(path)
	switch {
	case slices.Contains([]string{"xlsx", "parquet", "sqlite", "mysql"}, formatName):
		return readWithLibrary(ctx, formatName, path, how)
	case formatName == "sql" || isJSON(path):
		data, err := encodingOf(o).ReadAll(path)
		if err != nil {
			return nil, err
		} else if formatName == "sql" {
			return dump.Read(data, file, how)
		}
		return db, records.Read(db, data, name, file)
	case formatName == "arff":
		db.Source = formatName
		return db, withText(ctx, path, o, func(text io.Reader) error { return arff.Read(db, text, name, file) })
	}
	return db, withText(ctx, path, o, func(text io.Reader) error { return db.ReadDelimited(text, name, file, how) })
}

// buildTables makes the structure, and sorts the rows of the target's table into examples and rows to predict.
func (d *Dataset) buildTables(db *table.Database, description *schema.Schema, path string) error {
	s, rows, err := table.Build(db, description)
	if err != nil {
		return err
	}
	d.Structure, d.Unlabelled = s, nil
	target := description.Target
	if target == nil {
		return nil
	}
	d.tables = db
	d.Examples = d.rowExamples(rows, target, path, func(row int) bool { return rows.Labels[row] != "" })
	if d.Examples.Len() < len(rows.Labels) {
		d.Unlabelled = d.rowExamples(rows, target, path, func(row int) bool { return rows.Labels[row] == "" })
	}
	return nil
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

func (d *Dataset) rowExamples(rows table.Target, target *schema.Target, path string, keep func(int) bool) *Examples {
	n := 0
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
	t := d.tables.Table(target.Table)
	if t.Lines != nil {
		x.Path, x.Lines = t.File, slices.Grow(x.Lines, n)
	}
	var texts textBlock
	var name []byte
	for row, label := range rows.Labels {
		if !keep(row) {
			continue
		}
		name = d.Structure.AppendName(name[:0], rows.First+structure.Element(row))
		x.Names = append(x.Names, texts.keep(name))
		if n < len(rows.Labels) {
			x.Labels = append(x.Labels, label)
		}
		if t.Lines != nil {
			x.Lines = append(x.Lines, int(t.Lines[row]))
		}
	}
	return x
}

// textBlock copies short texts into shared strings, which spares an allocation for each.
type textBlock struct{ strings.Builder }

func (b *textBlock) keep(text []byte) string {
	if b.Len()+len(text) > b.Cap() {
		b.Reset()
		b.Grow(max(len(text), 8<<10))
	}
	b.Write(text)
	return b.String()[b.Len()-len(text):]
}

func addAttributes(ctx context.Context, s *structure.Structure, o Options) (*structure.Structure, error) {
	db, err := readTables(ctx, tableFormat(o.Attributes), o.Attributes, o, table.ForAttributes(s))
	if err != nil {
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
