package mysql_test

import (
	"database/sql"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"folearn/internal/structure/table"
	"folearn/internal/structure/table/internal/tabletest"
	"folearn/internal/structure/table/mysql"
)

// start runs statements on a throwaway server without a network, and returns its socket.
func start(t *testing.T, statements string) string {
	program, err := exec.LookPath("mariadbd")
	if err != nil {
		if program, err = exec.LookPath("/usr/sbin/mariadbd"); err != nil {
			t.Skip("MariaDB's server is not installed")
		}
	}
	folder, err := os.MkdirTemp("", "mysql") // the path of a socket must be short
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { os.RemoveAll(folder) })
	socket := filepath.Join(folder, "socket")
	server := exec.Command(program, "--no-defaults", "--user=root", "--datadir="+folder, "--socket="+socket,
		"--skip-networking", "--skip-grant-tables", "--innodb-log-file-size=4M")
	if err := server.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = server.Process.Kill(); _ = server.Wait() })
	pool, err := sql.Open("mysql", "unix("+socket+")/?multiStatements=true")
	if err != nil {
		t.Fatal(err)
	}
	defer pool.Close()
	for deadline := time.Now().Add(time.Minute); pool.Ping() != nil && time.Now().Before(deadline); {
		time.Sleep(20 * time.Millisecond)
	}
	if _, err := pool.Exec(statements); err != nil {
		t.Fatal(err)
	}
	return socket
}

func TestRead(t *testing.T) {
	socket := start(t, strings.ReplaceAll(`CREATE DATABASE shop CHARACTER SET utf8mb4; USE shop;
		CREATE TABLE ´a b´ (id int AUTO_INCREMENT PRIMARY KEY, ´key´ text, flags bit(8), day date, twice int AS (2 * flags));
		CREATE TABLE sale (buyer int, total decimal(5, 2), FOREIGN KEY (buyer) REFERENCES ´a b´ (id));
		CREATE TABLE secret (text text); CREATE VIEW v AS SELECT 1;
		INSERT INTO ´a b´ (´key´, flags, day) VALUES ('é\\', 65, '2024-01-31'), ('', NULL, '0000-00-00');
		INSERT INTO sale VALUES (2, 1.5); INSERT INTO secret VALUES ('x')`, "´", "`"))
	db, err := mysql.Read(t.Context(), "mysql://ann:horse@/shop?socket="+socket,
		table.Options{Ignore: []string{"secret"}})
	const want = "a b: id [1|2]; key text [é\\|]; flags [65|NULL]; day [2024-01-31|NULL]; twice [130|NULL]\n" +
		"sale: buyer [2]; total [1.50]\nsecret: "
	if got := tabletest.Show(db, err); got != want {
		t.Fatalf(" got %s\nwant %s", got, want)
	}
	name := db.Tables[0].File
	keys := fmt.Sprint(db.Tables[0].Key, db.Tables[1].References[0].Table, db.Notes)
	if keys != "[id]a b["+name+": left out: the view v]" || strings.Contains(name, "horse") {
		t.Errorf("got %s from %s", keys, name)
	}
}

func TestFaultyAddressesKeepTheirPasswords(t *testing.T) {
	socket := "?socket=" + filepath.Join(t.TempDir(), "none")
	for address, want := range map[string]string{
		"mysql://ann:12/horse@h/db" + socket:                      "its form is",
		"mysql://ann:horse%@h/db" + socket:                        "its form is",
		"mysql://ann:horse@h/" + socket:                           "its form is",
		"mysql://ann:horse@h/db" + socket + "&allowAllFiles=true": "only the options tls and socket",
		"mysql://ann:horse@h/db" + socket:                         "dial unix",
	} {
		_, err := mysql.Read(t.Context(), address, table.Options{})
		if message := fmt.Sprint(err); !strings.Contains(message, want) || strings.Contains(message, "horse") {
			t.Errorf("%s: %v", address, err)
		}
	}
}
