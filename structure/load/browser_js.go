package load

import (
	"context"
	"fmt"

	"folearn/internal/files"
	"folearn/internal/structure/table"
)

// A build for the browser leaves out the readers of databases and binary tables,
// whose libraries would more than double its size.

type remoteSource any

func readWithLibrary(_ context.Context, formatName, path string, _ table.Options) (*table.Database, error) {
	if formatName == "mysql" {
		path = "the address" // which may hold a password
	}
	return nil, notInBrowser(formatName, path)
}

func openPostgres(context.Context, string, Options) (*Dataset, error) {
	return nil, notInBrowser("postgresql", "the address")
}

func notInBrowser(formatName, path string) error {
	return fmt.Errorf("%s: the format %s is not read in the browser; open the file with folearn serve",
		files.Name(path), formatName)
}
