//go:build unix

package load_test

import (
	"bufio"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"syscall"
	"testing"

	"folearn/structure/load"
)

// generate writes lines to a file until it has the given size.
func generate(b *testing.B, name string, size int, line func(w io.Writer, rng *rand.Rand) (int, error)) string {
	path := filepath.Join(b.TempDir(), name)
	file, err := os.Create(path)
	if err != nil {
		b.Fatal(err)
	}
	defer file.Close()
	w, rng := bufio.NewWriter(file), rand.New(rand.NewPCG(1, 2))
	for written := 0; written < size; {
		n, err := line(w, rng)
		if written += n; err != nil {
			b.Fatal(err)
		}
	}
	if err := w.Flush(); err != nil {
		b.Fatal(err)
	}
	b.SetBytes(int64(size))
	return path
}

// measure also reports CPU time, which a busy machine distorts less.
func measure(b *testing.B, read func() (any, error)) {
	cpu := func() int64 {
		var usage syscall.Rusage
		if err := syscall.Getrusage(syscall.RUSAGE_SELF, &usage); err != nil {
			b.Fatal(err)
		}
		return usage.Utime.Nano() + usage.Stime.Nano()
	}
	start := cpu()
	for b.Loop() {
		if _, err := read(); err != nil {
			b.Fatal(err)
		}
	}
	b.ReportMetric(float64(cpu()-start)/1e6/float64(b.N), "cpu-ms/op")
}

func pairs(format string, n int) func(io.Writer, *rand.Rand) (int, error) {
	return func(w io.Writer, rng *rand.Rand) (int, error) {
		return fmt.Fprintf(w, format, rng.IntN(n), rng.IntN(n))
	}
}

func BenchmarkOpen(b *testing.B) {
	for _, c := range []struct {
		name string
		size int
		line func(io.Writer, *rand.Rand) (int, error)
	}{
		{"task.pl", 1e6, pairs("piece(p%d,p%d).\n", 10_000)}, // 50,000 facts
		{"atoms.pl", 100e6, pairs("edge(n%d,n%d).\n", 2_000_000)},
		{"numbers.pl", 100e6, pairs("e(%d,%d).\n", 8_000_000)},
		{"terms.pl", 20e6, pairs("at(s(%d),[a,b,%d]).\n", 100_000)},
		{"edges.txt", 100e6, pairs("%d %d\n", 3_000_000)},
	} {
		b.Run(c.name, func(b *testing.B) {
			path := generate(b, c.name, c.size, c.line)
			measure(b, func() (any, error) { return load.Open(b.Context(), path, load.Options{}) })
		})
	}
}

func BenchmarkReadExamples(b *testing.B) {
	for name, format := range map[string]string{"exs.pl": "pos(f(n%d,n%d)).\n", "exs.csv": "n%06d,n%06d,false\n"} {
		b.Run(name, func(b *testing.B) {
			path := generate(b, name, 23e6, pairs(format, 1_000_000)) // 1,000,000 lines
			measure(b, func() (any, error) { return load.ReadExamples(path) })
		})
	}
}

// BenchmarkRules derives the 1,999,000 pairs of a path's transitive closure.
func BenchmarkRules(b *testing.B) {
	text := "path(X, Y) :- edge(X, Y).\npath(X, Z) :- path(X, Y), edge(Y, Z).\n"
	for i := range 1999 {
		text += fmt.Sprintf("edge(n%d, n%d).\n", i, i+1)
	}
	path := generate(b, "rules.pl", 1, func(w io.Writer, _ *rand.Rand) (int, error) { return io.WriteString(w, text) })
	measure(b, func() (any, error) { return load.Open(b.Context(), path, load.Options{}) })
}
