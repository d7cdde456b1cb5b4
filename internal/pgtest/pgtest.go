// Package pgtest starts a throwaway PostgreSQL server on loopback, for tests.
package pgtest

import (
	"context"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"

	"github.com/jackc/pgx/v5/pgconn"

	"folearn/internal/lists"
)

// Password is that of the server's one user.
const Password = "s3cret-horse"

// Server is a running server with an empty database.
type Server struct {
	// Address is the database's URL, with the Password.
	Address string
	conn    *pgconn.PgConn
}

// Start starts a server that ends with the test, or skips the test if PostgreSQL is not installed.
func Start(t testing.TB) *Server {
	t.Helper()
	bin := findPrograms()
	if bin == "" {
		t.Skip("PostgreSQL's initdb is neither on PATH nor in /usr/lib/postgresql")
	}
	folder, err := os.MkdirTemp("", "pgtest") // not t.TempDir, which another user cannot enter
	check(t, err)
	t.Cleanup(func() { os.RemoveAll(folder) })
	data, secret, port := filepath.Join(folder, "data"), filepath.Join(folder, "password"), freePort(t)
	check(t, os.WriteFile(secret, []byte(Password), 0o644))
	run := func(program string, args ...string) {
		command := exec.Command(filepath.Join(bin, program), args...)
		command.Dir = folder
		check(t, dropRoot(command, folder))
		if output, err := command.CombinedOutput(); err != nil {
			t.Fatalf("%s: %v\n%s", program, err, output)
		}
	}
	run("initdb", "-D", data, "-U", "tester", "--pwfile", secret, "-A", "scram-sha-256", "-E", "UTF8",
		"--locale=C", "--no-sync")
	run("pg_ctl", "start", "-w", "-D", data, "-l", filepath.Join(folder, "log"), "-o",
		fmt.Sprintf("-h 127.0.0.1 -p %d -c unix_socket_directories= -F -c autovacuum=off", port))
	t.Cleanup(func() { run("pg_ctl", "stop", "-w", "-D", data, "-m", "immediate") })

	s := &Server{Address: fmt.Sprintf("postgres://tester:%s@127.0.0.1:%d/postgres?sslmode=disable", Password, port)}
	s.conn, err = pgconn.Connect(t.Context(), s.Address)
	check(t, err)
	t.Cleanup(func() { s.conn.Close(context.Background()) })
	return s
}

// Exec runs statements, and returns the rows of the last as text.
func (s *Server) Exec(t testing.TB, statements string) (rows [][]string) {
	t.Helper()
	results, err := s.conn.Exec(t.Context(), statements).ReadAll()
	if err != nil {
		t.Fatalf("%v\n%s", err, statements)
	}
	for _, cells := range results[len(results)-1].Rows {
		row := lists.Map(cells, func(cell []byte) string { return string(cell) })
		rows = append(rows, row)
	}
	return rows
}

func findPrograms() string {
	if path, err := exec.LookPath("initdb"); err == nil {
		return filepath.Dir(path)
	}
	if paths, _ := filepath.Glob("/usr/lib/postgresql/*/bin/initdb"); paths != nil {
		return filepath.Dir(slices.Max(paths))
	}
	return ""
}

func freePort(t testing.TB) int {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	check(t, err)
	defer listener.Close()
	return listener.Addr().(*net.TCPAddr).Port
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
