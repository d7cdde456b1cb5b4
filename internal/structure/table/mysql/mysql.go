// Package mysql reads all tables of a MySQL or MariaDB database from one read-only
// snapshot. Package dump reads their definitions, so a server and its dump give the same.
package mysql

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"net"
	"net/url"
	"os"
	"strings"
	"time"

	"github.com/go-sql-driver/mysql"

	"folearn/internal/lists"
	"folearn/internal/structure/table"
	"folearn/internal/structure/table/dump"
	"folearn/internal/structure/table/internal/sqlrows"
)

// Read returns the tables of the database at a mysql:// address. Their File is that
// address without its user, password and options. No error holds the password.
func Read(ctx context.Context, address string, o table.Options) (*table.Database, error) {
	config, err := parse(address)
	if err != nil {
		return nil, err
	}
	name := "mysql://" + config.Addr + "/" + config.DBName
	r := dump.NewReader(name, dump.MySQL, o)
	if err := read(ctx, config, r, o); err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	return r.Database()
}

// parse takes only the options that it knows, since others let a server ask for the client's files.
func parse(address string) (*mysql.Config, error) {
	u, err := url.Parse(address)
	// A bare sign in a password would make its tail a host or a database, which errors print.
	if err != nil || len(u.Path) < 2 || strings.Contains(u.EscapedPath()+u.RawQuery+u.Fragment, "@") {
		return nil, errors.New("cannot read the MySQL address; " +
			"its form is mysql://USER:PASSWORD@HOST:PORT/DATABASE?tls=true, " +
			"with @ / ? # % in a password written as %40 %2F %3F %23 %25")
	}
	config, options := mysql.NewConfig(), u.Query()
	password, _ := u.User.Password()
	config.User, config.Passwd, config.DBName = u.User.Username(), cmp.Or(password, os.Getenv("MYSQL_PWD")), u.Path[1:]
	config.Net, config.Addr = "tcp", net.JoinHostPort(cmp.Or(u.Hostname(), "localhost"), cmp.Or(u.Port(), "3306"))
	if socket := options.Get("socket"); socket != "" {
		config.Net, config.Addr = "unix", socket
	}
	config.TLSConfig = cmp.Or(options.Get("tls"), "preferred")
	config.Timeout, config.Logger = 15*time.Second, new(mysql.NopLogger)
	options.Del("socket")
	options.Del("tls")
	if len(options) > 0 {
		return nil, errors.New("a MySQL address takes only the options tls and socket")
	}
	return config, nil
}

func read(ctx context.Context, config *mysql.Config, r *dump.Reader, o table.Options) error {
	config.Params = map[string]string{"time_zone": "'+00:00'", "sql_mode": "''", "sql_quote_show_create": "1"}
	connector, err := mysql.NewConnector(config)
	if err != nil {
		return err
	}
	pool := sql.OpenDB(connector)
	defer pool.Close()
	tx, err := pool.BeginTx(ctx, &sql.TxOptions{Isolation: sql.LevelRepeatableRead, ReadOnly: true})
	if err != nil {
		return err
	}
	defer func() { _ = tx.Rollback() }() // nothing was written
	var names []string
	err = sqlrows.Each(ctx, tx, "SHOW FULL TABLES", nil, func(row [][]byte) error {
		if kind := strings.ToLower(string(row[1])); kind == "view" || kind == "sequence" {
			r.LeaveOut("the " + kind + " " + string(row[0]))
		} else {
			names = append(names, string(row[0]))
		}
		return nil
	})
	for _, name := range names {
		if err == nil && o.Hides(name) {
			err = r.Read([]byte("CREATE TABLE " + quote(name) + " ()"))
		} else if err == nil {
			err = readTable(ctx, tx, r, name)
		}
	}
	return err
}

func readTable(ctx context.Context, tx *sql.Tx, r *dump.Reader, name string) error {
	var definition []byte
	if err := tx.QueryRowContext(ctx, "SHOW CREATE TABLE "+quote(name)).Scan(new(string), &definition); err != nil {
		return err
	}
	if err := r.Read(definition); err != nil {
		return err
	}
	columns := r.Columns(name)
	if columns == nil {
		return fmt.Errorf("the server gives no definition of %s", name)
	}
	query := "SELECT " + strings.Join(lists.Map(columns, quote), ", ") + " FROM " + quote(name)
	return sqlrows.Each(ctx, tx, query, nil, func(row [][]byte) error { return r.AddRow(name, row) })
}

func quote(name string) string { return "`" + strings.ReplaceAll(name, "`", "``") + "`" }
