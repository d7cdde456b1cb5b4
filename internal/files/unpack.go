package files

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"errors"
	"io"

	"github.com/ulikunitz/xz"
)

// ErrTooPacked says that a small file stands for more data than [MaxUnpacked] allows.
var ErrTooPacked = errors.New("the file unpacks to more than 256 MiB and 200 times its size; " +
	"give the data uncompressed")

// MaxUnpacked returns how many bytes a compressed file of that size may stand for.
func MaxUnpacked(size int64) int64 { return max(256<<20, 200*size) }

func decompress(file io.Reader) (io.Reader, error) {
	packed := &counter{r: file}
	r, u := bufio.NewReaderSize(packed, bufferSize), &unpacker{packed: packed}
	magic, err := r.Peek(6)
	switch {
	case err != nil && !errors.Is(err, io.EOF):
	case bytes.HasPrefix(magic, []byte("\x1f\x8b")):
		u.r, err = gzip.NewReader(r)
	case bytes.HasPrefix(magic, []byte("\xfd7zXZ\x00")):
		u.r, err = xz.NewReader(r)
	default:
		return r, nil
	}
	return u, err
}

type counter struct {
	r    io.Reader
	read int64
}

func (c *counter) Read(data []byte) (int, error) {
	n, err := c.r.Read(data)
	c.read += int64(n)
	return n, err
}

// unpacker fails once it has given more than the bytes taken so far may stand for.
type unpacker struct {
	counter
	packed *counter
}

func (u *unpacker) Read(data []byte) (int, error) {
	if u.read > MaxUnpacked(u.packed.read) {
		return 0, ErrTooPacked
	}
	return u.counter.Read(data)
}
