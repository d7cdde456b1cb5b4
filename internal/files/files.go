// Package files opens inputs and writes outputs the same way for every command.
package files

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"sync"
)

// Stdin is the path that stands for standard input.
const Stdin = "-"

const bufferSize = 32 << 10

type readCloser struct {
	io.Reader
	io.Closer
}

// Open opens a text file, or standard input for "-". It undoes gzip and xz
// compression and yields UTF-8 where the file has a byte-order mark.
func Open(path string) (io.ReadCloser, error) { return Encoding("").Open(path) }

// Text drops a byte-order mark and decodes as it says.
func Text(r io.Reader) io.Reader { return Encoding("").Text(r) }

// OpenBinary is like Open, but leaves the uncompressed bytes as they are.
func OpenBinary(path string) (io.ReadCloser, error) {
	if file, ok := peeked.LoadAndDelete(path); ok {
		return file.(io.ReadCloser), nil
	}
	NoteInput(path)
	file := io.NopCloser(os.Stdin)
	if path != Stdin {
		opened, err := os.Open(path)
		if err != nil {
			return nil, Plain(path, err)
		}
		file = opened
	}
	r, err := decompress(file)
	if err != nil {
		file.Close()
		return nil, Plain(path, err)
	}
	return readCloser{r, file}, nil
}

// peeked holds the pipes that Peek has started to read, by path.
var peeked sync.Map

// Peek returns up to the first n bytes that OpenBinary would yield. They are
// still there for the next reader, even if path is a pipe.
func Peek(path string, n int) ([]byte, error) {
	file, err := OpenBinary(path)
	if err != nil {
		return nil, err
	}
	head, err := io.ReadAll(io.LimitReader(file, int64(n)))
	if IsRegular(path) {
		file.Close()
	} else {
		peeked.Store(path, readCloser{io.MultiReader(bytes.NewReader(head), file), file})
	}
	if err != nil {
		return nil, Plain(path, err)
	}
	return head, nil
}

// ReadAll returns the whole text of a file, read as Open reads it.
func ReadAll(path string) ([]byte, error) { return readAll(Open, path) }

// ReadBinary returns the whole of a file, read as OpenBinary reads it.
func ReadBinary(path string) ([]byte, error) { return readAll(OpenBinary, path) }

func readAll(open func(string) (io.ReadCloser, error), path string) ([]byte, error) {
	file, err := open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return ReadRest(file, path)
}

// maxUnforeseen is how much more than its size on disk a file may take in
// memory. It stops an endless pipe, and a small archive of a vast text.
const maxUnforeseen = 1 << 30

// ReadRest returns all that is left in r, which reads the input at path.
func ReadRest(r io.Reader, path string) ([]byte, error) {
	size := 0
	if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() {
		size = int(info.Size())
	}
	parts, extra := [][]byte{make([]byte, 0, size+bytes.MinRead)}, 0
	for {
		last := &parts[len(parts)-1]
		n, err := r.Read((*last)[len(*last):cap(*last)])
		*last = (*last)[:len(*last)+n]
		switch {
		case errors.Is(err, io.EOF) && len(parts) == 1:
			return *last, nil
		case errors.Is(err, io.EOF):
			return bytes.Join(parts, nil), nil
		case err != nil:
			return nil, Plain(path, err)
		case len(*last) < cap(*last):
		case extra >= maxUnforeseen:
			return nil, fmt.Errorf("%s: more than 1 GiB comes through a pipe or out of an archive; give it as a plain file",
				Name(path))
		default:
			room := min(max(extra, bufferSize), 16<<20)
			parts, extra = append(parts, make([]byte, 0, room)), extra+room
		}
	}
}

// Cancellable returns a reader that fails once ctx is done.
func Cancellable(ctx context.Context, r io.Reader) io.Reader { return cancellable{ctx, r} }

type cancellable struct {
	ctx context.Context
	r   io.Reader
}

func (c cancellable) Read(data []byte) (int, error) {
	if err := c.ctx.Err(); err != nil {
		return 0, err
	}
	return c.r.Read(data)
}
