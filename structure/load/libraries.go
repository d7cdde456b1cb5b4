//go:build !js

package load

import (
	"context"
	"io"
	"os"
	"path/filepath"
	"strings"

	"folearn/internal/files"
	"folearn/internal/structure/table"
	"folearn/internal/structure/table/mysql"
	"folearn/internal/structure/table/parquet"
	"folearn/internal/structure/table/sqlite"
	"folearn/internal/structure/table/xlsx"
)

// readWithLibrary reads the formats of tables that a build for the browser leaves out.
func readWithLibrary(ctx context.Context, formatName, path string, o table.Options) (*table.Database, error) {
	switch formatName {
	case "mysql":
		return mysql.Read(ctx, path, o)
	case "sqlite":
		return readSQLite(ctx, path, o)
	}
	db := &table.Database{Source: formatName}
	data, err := files.ReadBinary(path)
	if err != nil {
		return nil, err
	}
	if formatName == "xlsx" {
		return db, xlsx.Read(db, data, tableName(path), files.Name(path), o)
	}
	return db, parquet.Read(db, data, tableName(path), files.Name(path))
}

// readSQLite first copies a database that is compressed or comes through a pipe to a file.
func readSQLite(ctx context.Context, path string, o table.Options) (*table.Database, error) {
	if files.IsRegular(path) && files.Ext(path) == strings.ToLower(filepath.Ext(path)) {
		files.NoteInput(path + "-wal")
		return sqlite.Read(ctx, path, path, o)
	}
	content, err := files.OpenBinary(path)
	if err != nil {
		return nil, err
	}
	defer content.Close()
	folder, err := os.MkdirTemp("", "folearn")
	if err != nil {
		return nil, err
	}
	defer files.Temporary(folder)()
	copied := filepath.Join(folder, "database")
	if err := files.WriteAtomic(copied, func(w io.Writer) error {
		_, err := io.Copy(w, files.Cancellable(ctx, content))
		return err
	}); err != nil {
		return nil, files.Plain(path, err)
	}
	return sqlite.Read(ctx, copied, files.Name(path), o)
}
