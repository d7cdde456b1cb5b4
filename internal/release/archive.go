package main

import (
	"archive/tar"
	"archive/zip"
	"compress/gzip"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"
	"time"

	"folearn/internal/files"
)

// pack writes content in the format that the target's users expect, and
// returns the path, which is stem with that format's extension.
func (t target) pack(stem string, content fs.FS) (string, error) {
	archive, write := stem+".tar.gz", writeTar
	if t.os == "windows" {
		archive, write = stem+".zip", writeZip
	}
	return archive, files.WriteAtomic(archive, func(w io.Writer) error { return write(w, content) })
}

func writeZip(w io.Writer, content fs.FS) error {
	archive := zip.NewWriter(w)
	return errors.Join(archive.AddFS(content), archive.Close())
}

// writeTar does not use AddFS, which would record the builder's account and
// umask, and on Windows would leave the programs without the right to run.
func writeTar(w io.Writer, content fs.FS) error {
	compressed := gzip.NewWriter(w)
	archive := tar.NewWriter(compressed)
	err := fs.WalkDir(content, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		info, err := entry.Info()
		if err != nil {
			return err
		}
		data, err := fs.ReadFile(content, name)
		if err != nil {
			return err
		}
		modified := info.ModTime().Truncate(time.Second) // tar would round it up, into the future
		header := &tar.Header{Name: name, Size: int64(len(data)), Mode: 0o644, ModTime: modified}
		if files.IsDir(filepath.Join("cmd", path.Base(name))) {
			header.Mode = 0o755
		}
		if err := archive.WriteHeader(header); err != nil {
			return err
		}
		_, err = archive.Write(data)
		return err
	})
	return errors.Join(err, archive.Close(), compressed.Close())
}

// writeChecksums lists this version's archives as sha256sum does, those of earlier runs too.
func (r release) writeChecksums() error {
	list := r.prefix() + "checksums.txt"
	return files.WriteAtomic(filepath.Join(r.out, list), func(w io.Writer) error {
		for _, archive := range files.List(r.out) {
			name := filepath.Base(archive)
			if !strings.HasPrefix(name, r.prefix()) || name == list || files.IsDir(archive) {
				continue
			}
			data, err := os.ReadFile(archive)
			if err != nil {
				return err
			}
			fmt.Fprintf(w, "%x  %s\n", sha256.Sum256(data), name)
		}
		return nil
	})
}
