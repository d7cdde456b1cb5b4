package files

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"sync"
)

// WriteAtomic replaces the file at path by what write produces, or leaves it
// as it was. The writer is buffered. A device or a pipe is written directly.
func WriteAtomic(path string, write func(io.Writer) error) error {
	if err := CheckOutput(path); err != nil {
		return err
	}
	old, statErr := os.Stat(path)
	if statErr == nil && !old.Mode().IsRegular() {
		device, err := os.OpenFile(path, os.O_WRONLY, 0)
		if err != nil {
			return Plain(path, err)
		}
		return errors.Join(writeBuffered(device, path, write), device.Close())
	}
	if statErr == nil && old.Mode().Perm()&0o222 == 0 { // a rename would not ask
		return fmt.Errorf("%s: the file is read-only", path)
	}
	target := followLinks(path)
	// os.CreateTemp would ignore the umask and give the file mode 0600.
	folder, _ := filepath.Split(target)
	name := folder + fmt.Sprintf(".folearn-%x.tmp", rand.Uint64())
	defer Temporary(name)()
	temp, err := os.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return Plain(path, err)
	}
	defer temp.Close()
	if statErr == nil {
		if err := temp.Chmod(old.Mode().Perm()); err != nil {
			return Plain(path, err)
		}
	}
	if err := writeBuffered(temp, path, write); err != nil {
		return err
	}
	if err := cmp.Or(temp.Sync(), temp.Close()); err != nil {
		return Plain(path, err)
	}
	if err := os.Rename(name, target); err != nil {
		return Plain(path, err)
	}
	noteOutput(path)
	return nil
}

// followLinks returns the path that a symbolic link leads to, even if no file is there yet.
func followLinks(path string) string {
	for range 40 {
		target, err := os.Readlink(path)
		if err != nil {
			break
		}
		if folder, _ := filepath.Split(path); !filepath.IsAbs(target) {
			target = folder + target // Join would cancel ".." against a folder that is a link
		}
		path = target
	}
	return path
}

func writeBuffered(file *os.File, path string, write func(io.Writer) error) error {
	buffered := bufio.NewWriterSize(named{file, path}, 2*bufferSize)
	if err := write(buffered); err != nil {
		return err
	}
	return buffered.Flush()
}

// named puts the output's name in errors, in place of the temporary file's.
type named struct {
	file *os.File
	path string
}

func (n named) Write(data []byte) (int, error) {
	written, err := n.file.Write(data)
	if err != nil {
		err = Plain(n.path, err)
	}
	return written, err
}

// temporaries holds the paths that RemoveTemporaries removes.
var temporaries sync.Map

// Temporary marks a file or folder as one that must not outlast the program,
// and returns the function that removes it.
func Temporary(path string) (remove func()) {
	temporaries.Store(path, nil)
	return func() {
		os.RemoveAll(path)
		temporaries.Delete(path)
	}
}

// RemoveTemporaries removes unfinished outputs and all else that is
// [Temporary]. Call it before ending the program while others may be at work.
func RemoveTemporaries() {
	for path := range temporaries.Range {
		os.RemoveAll(path.(string))
	}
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
		written += n
		if err != nil {
			return written, err
		}
	}
	return written, nil
}
