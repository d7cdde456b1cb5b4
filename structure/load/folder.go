package load

import (
	"context"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"folearn/internal/files"
	"folearn/internal/structure/table"
)

// tableFormat returns the format of a file in a folder of tables, or "" for a file that is no table.
func tableFormat(name string) string {
	switch ext := files.Ext(name); ext {
	case ".csv", ".tsv", ".tab", ".psv", ".asc", ".data", ".dat", ".tbl":
		return "table"
	case ".arff", ".xlsx", ".parquet":
		return ext[1:]
	}
	return ""
}

func isTableFile(path string) bool { return tableFormat(path) != "" }

// isHiddenFile is true of what macOS and Office leave beside a file, among others.
func isHiddenFile(name string) bool {
	return strings.HasPrefix(name, ".") || strings.HasPrefix(name, "~$")
}

// listFolder returns the paths in a folder, but for hidden files and those to pass over.
func listFolder(folder string, others []string) (paths []string, err error) {
	entries, err := os.ReadDir(folder)
	if err != nil {
		return nil, files.Plain(folder, err)
	}
	for _, entry := range entries {
		path := filepath.Join(folder, entry.Name())
		isOther := slices.ContainsFunc(others, func(other string) bool { return files.SameFile(path, other) })
		if !isHiddenFile(entry.Name()) && !isOther {
			paths = append(paths, path)
		}
	}
	return paths, nil
}

// folderReader adds the tables in a folder to db.
type folderReader struct {
	db      *table.Database
	options Options
	read    []string // the paths
}

func (r *folderReader) readFolder(ctx context.Context, folder string) error {
	parts := r.findParts(folder, part{})
	areParquetParts := len(parts) > 1 && files.Ext(parts[0].path) == ".parquet"
	isOneTable := parts != nil && (areSurelyParts(folder, parts) || areParquetParts)
	if isOneTable && r.options.Training.Table(tableName(parts[0].path)) == nil {
		return r.readParts(ctx, folder, parts)
	}
	paths, err := listFolder(folder, r.options.OtherFiles)
	if err != nil {
		return err
	}
	// Beside other tables, a .txt is more likely prose, and JSON something else.
	takesText := !slices.ContainsFunc(paths, isTableFile)
	var leftOut []string
	for _, path := range paths {
		name, parts := tableName(path), r.findParts(path, part{})
		isText := files.Ext(path) == ".txt" && !strings.HasPrefix(strings.ToLower(name), "readme")
		isFallback := takesText && (isText || holdsRecords(path))
		isFile := !files.IsDir(path) && (isTableFile(path) || isFallback)
		isTable := parts != nil || isFile
		switch {
		case !isTable && (holdsRecords(path) || slices.ContainsFunc(append(files.List(path), path), mayHoldTables)):
			leftOut = append(leftOut, filepath.Base(path))
		case !isTable:
		case tableOptions(r.options).Hides(name):
			r.db.Tables = append(r.db.Tables, &table.Table{Name: name, File: path})
			r.read = append(r.read, path)
		case parts != nil:
			err = r.readParts(ctx, path, parts)
		default:
			err = r.readFile(ctx, path)
		}
		if err != nil {
			return err
		}
	}
	if r.read == nil {
		return fmt.Errorf("%s: the folder holds no task (bk.pl), graph collection or tables "+
			"(.csv, .tsv, .xlsx, .parquet, .arff)", folder)
	}
	r.db.LeaveOut(folder, leftOut)
	return nil
}

func mayHoldTables(path string) bool {
	return isTableFile(path) || hasExtension(path, ".xls .ods .sql .sqlite .db")
}

func (r *folderReader) readFile(ctx context.Context, path string) error {
	r.read = append(r.read, path)
	db, err := readTables(ctx, tableFormat(path), path, r.options, tableOptions(r.options))
	if err == nil {
		r.db.Tables, r.db.Notes = append(r.db.Tables, db.Tables...), append(r.db.Notes, db.Notes...)
	}
	return err
}

// part is a file with some rows of a table. The names of the folders above it,
// such as year=2024, give further columns and their values.
type part struct {
	path            string
	columns, values []string
}

// findParts returns the files of a table that is saved as a folder, as Spark, Arrow
// and DuckDB do. These have numbers in their names. For any other path it returns nil.
func (r *folderReader) findParts(folder string, above part) (parts []part) {
	paths, _ := listFolder(folder, r.options.OtherFiles) // a file has none
	for _, path := range paths {
		name := filepath.Base(path)
		column, value, isPartition := strings.Cut(name, "=")
		switch {
		case isPartition && files.IsDir(path):
			if unescaped, err := url.PathUnescape(value); err == nil {
				value = strings.TrimPrefix(unescaped, "__HIVE_DEFAULT_PARTITION__")
			}
			below := part{"", append(slices.Clip(above.columns), column), append(slices.Clip(above.values), value)}
			parts = append(parts, r.findParts(path, below)...)
		case !isTableFile(name) || strings.HasPrefix(name, "_"):
		case strings.HasPrefix(name, "part-0") && isEmpty(path): // Spark writes a file for a part without rows
		case files.IsDir(path):
			return nil
		case above.columns != nil, isTableFile(folder), strings.HasPrefix(name, "part-0"),
			files.Ext(name) == ".parquet" && strings.ContainsAny(name, "0123456789"):
			parts = append(parts, part{path, above.columns, above.values})
		default:
			return nil
		}
	}
	return parts
}

func isEmpty(path string) bool {
	head, err := files.Peek(path, 1)
	return err == nil && len(head) == 0
}

func areSurelyParts(folder string, parts []part) bool {
	return parts[0].columns != nil || isTableFile(folder) || strings.HasPrefix(filepath.Base(parts[0].path), "part-0")
}

// readParts makes one table of the parts. Files that only have numbers in their
// names must also have the same columns, or else they stay apart.
func (r *folderReader) readParts(ctx context.Context, folder string, parts []part) error {
	if files.IsDir(filepath.Join(folder, "_delta_log")) {
		return fmt.Errorf("%s: Delta tables are not read, since their files may hold deleted rows; save it as Parquet",
			folder)
	}
	first := len(r.db.Tables)
	for _, p := range parts {
		if err := r.readFile(ctx, p.path); err != nil {
			return err
		}
		r.db.Tables[len(r.db.Tables)-1].AddConstants(p.columns, p.values)
	}
	tables := r.db.Tables[first:]
	if !areSurelyParts(folder, parts) && !table.HaveSameColumns(tables) {
		return nil
	}
	folder = filepath.Clean(folder)
	absolute, _ := filepath.Abs(folder) // for the name of "."
	whole, err := table.Stack(tableName(absolute), folder, tables)
	r.db.Tables = append(r.db.Tables[:first], whole)
	return err
}

// holdsRecords reports whether a file is JSON Lines, or JSON that starts as an array of objects.
func holdsRecords(path string) bool {
	if !isJSON(path) || !files.IsRegular(path) {
		return false
	}
	start := strings.Join(strings.Fields(string(peekText(path, Options{}))), "")
	return files.Ext(path) != ".json" || strings.HasPrefix(start, "[{")
}
