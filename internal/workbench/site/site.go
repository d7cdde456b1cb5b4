// Package site writes the workbench and the docs as plain files, which any web
// server can host. The page is that of folearn serve. Only its transport.js
// differs: it asks the same handlers in a worker, so no data leaves the browser.
package site

import (
	"bytes"
	"compress/gzip"
	"embed"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"

	"folearn/internal/files"
	"folearn/internal/workbench"
)

//go:embed browser
var embedded embed.FS

// Parts are what a site needs beside the page.
type Parts struct {
	// Program is the command internal/workbench/wasm, and Runtime the wasm_exec.js of the Go that compiled it.
	Program, Runtime []byte
	Notices          []byte
	Docs             fs.FS
}

// Write puts the site in a folder. It replaces the files of an earlier one, and leaves all others alone.
func (p Parts) Write(folder string) error {
	contents, err := p.contents()
	if err != nil {
		return err
	}
	for name, data := range contents {
		target := filepath.Join(folder, filepath.FromSlash(name))
		if err := os.MkdirAll(filepath.Dir(target), 0o777); err != nil {
			return err
		}
		write := func(w io.Writer) error { _, err := w.Write(data); return err }
		if err := files.WriteAtomic(target, write); err != nil {
			return err
		}
	}
	return nil
}

// contents returns the files of the site by their paths.
func (p Parts) contents() (map[string][]byte, error) {
	// The page unpacks the program itself, so the server need not compress or know the type. A name that
	// ends in .gz would make some servers unpack it first.
	all := map[string][]byte{
		"workbench.bin": compressed(p.Program), "wasm_exec.js": p.Runtime, "THIRD-PARTY-NOTICES.txt": p.Notices,
	}
	browser, _ := fs.Sub(embedded, "browser") // the name is valid
	for _, layer := range []fs.FS{workbench.Page(), browser} {
		if err := eachFile(layer, func(name string, data []byte) error { all[name] = data; return nil }); err != nil {
			return nil, err
		}
	}
	err := eachFile(p.Docs, func(name string, data []byte) (err error) {
		name = path.Join("docs", name)
		if strings.HasSuffix(name, ".md") {
			name = htmlName(name)
			data, err = render(name, data)
		}
		all[name] = data
		return err
	})
	return all, err
}

func eachFile(folder fs.FS, visit func(name string, data []byte) error) error {
	return fs.WalkDir(folder, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		data, err := fs.ReadFile(folder, name)
		if err != nil {
			return err
		}
		return visit(name, data)
	})
}

func compressed(data []byte) []byte {
	var packed bytes.Buffer
	w, _ := gzip.NewWriterLevel(&packed, gzip.BestCompression) // the level is valid, and a buffer never fails
	_, _ = w.Write(data)
	_ = w.Close()
	return packed.Bytes()
}
