package files

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
)

// WriteAtomic replaces the file at path by what write produces, or leaves it
// as it was. The writer is buffered. A device or a pipe is written directly.
func WriteAtomic(path string, write func(io.Writer) error) error {
	target := path
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		target = resolved
	}
	old, statErr := os.Stat(path)
	if statErr == nil && !old.Mode().IsRegular() {
		device, err := os.OpenFile(path, os.O_WRONLY, 0)
		if err != nil {
			return Plain(path, err)
		}
		return errors.Join(writeBuffered(device, path, write), device.Close())
	}
	// os.CreateTemp would ignore the umask and give the file mode 0600.
	name := filepath.Join(filepath.Dir(target), fmt.Sprintf(".folearn-%x.tmp", rand.Uint64()))
	temp, err := os.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return Plain(path, err)
	}
	defer os.Remove(name)
	defer temp.Close()
	if statErr == nil {
		if err := temp.Chmod(old.Mode().Perm()); err != nil {
			return Plain(path, err)
		}
	}
	if err := writeBuffered(temp, path, write); err != nil {
		return err
	}
	if err := errors.Join(temp.Sync(), temp.Close()); err != nil {
		return Plain(path, err)
	}
	if err := os.Rename(name, target); err != nil {
		return Plain(path, err)
	}
	return nil
}

func writeBuffered(file *os.File, path string, write func(io.Writer) error) error {
	buffered := bufio.NewWriterSize(file, 2*bufferSize)
	if err := write(buffered); err != nil {
		return err
	}
	if err := buffered.Flush(); err != nil {
		return Plain(path, err)
	}
	return nil
}

// SameFile reports whether two paths name one existing file, by any links.
func SameFile(a, b string) bool {
	infoA, errA := os.Stat(a)
	infoB, errB := os.Stat(b)
	return errA == nil && errB == nil && os.SameFile(infoA, infoB)
}

// CheckOutput returns an error if writing output would overwrite one of inputs.
func CheckOutput(output string, inputs ...string) error {
	for _, input := range inputs {
		if SameFile(output, input) {
			return fmt.Errorf("%s is an input; choose another name for the output", output)
		}
	}
	return nil
}

// Interruptible returns a writer that fails once ctx is done, even in the
// middle of a long write.
func Interruptible(ctx context.Context, w io.Writer) io.Writer { return interruptible{ctx, w} }

type interruptible struct {
	ctx context.Context
	w   io.Writer
}

func (i interruptible) Write(data []byte) (written int, err error) {
	for part := range slices.Chunk(data, 16<<20) {
		if err := i.ctx.Err(); err != nil {
			return written, err
		}
		n, err := i.w.Write(part)
		if written += n; err != nil {
			return written, err
		}
	}
	return written, nil
}
