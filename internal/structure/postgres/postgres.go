// Package postgres reads a PostgreSQL database by local access.
//
// A [Source] holds one read-only snapshot, and the rows that have been fetched from
// it so far. Rows come by name, or along foreign keys from rows at hand, with one
// indexed look-up for each batch. [Source.Database] hands them to package table.
package postgres

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"strings"
	"time"

	"github.com/jackc/pgx/v5/pgconn"

	"folearn/internal/structure/table"
	"folearn/structure/schema"
)

// IsAddress reports whether path is the URL of a PostgreSQL database.
func IsAddress(path string) bool {
	scheme, _, ok := strings.Cut(path, "://")
	return ok && (strings.EqualFold(scheme, "postgres") || strings.EqualFold(scheme, "postgresql"))
}

// Source is an open snapshot. It is not safe for concurrent use.
type Source struct {
	conn    *pgconn.PgConn
	name    string // the address without user, password or options
	options table.Options
	schema  *schema.Schema
	tables  []*serverTable
	notes   []string
	leftOut []string
	fetched int // rows, in all tables
	whole   bool
}

// settings fix how values are written, and keep the planner to the indexes: for a
// LIMIT it would otherwise rather scan a table and hope.
const settings = `BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY;
	SET LOCAL DateStyle = 'ISO, YMD'; SET LOCAL TimeZone = 'UTC';
	SET LOCAL extra_float_digits = 3; SET LOCAL idle_in_transaction_session_timeout = 0;
	SET LOCAL enable_seqscan = off; SET LOCAL jit = off`

// Open connects to the database at a postgres:// address and reads its catalogue,
// but no rows. The PG environment variables and ~/.pgpass work as they do for psql.
// No error holds the password.
func Open(ctx context.Context, address string, o table.Options) (*Source, error) {
	config, err := parse(address)
	if err != nil {
		return nil, err
	}
	s := &Source{name: (&url.URL{Scheme: "postgres", Host: config.Host, Path: "/" + config.Database}).String(), options: o}
	if strings.HasPrefix(config.Host, "/") {
		s.name = "postgres:///" + config.Database
	}
	if s.conn, err = pgconn.ConnectConfig(ctx, config); err != nil {
		return nil, fmt.Errorf("%s: %w", s.name, err)
	}
	if err = s.readCatalogue(ctx); err != nil {
		return nil, errors.Join(err, s.Close())
	}
	return s, nil
}

func parse(address string) (*pgconn.Config, error) {
	// A bare sign in a password would make its tail a host or a database, which errors print.
	_, rest, _ := strings.Cut(address, "://")
	if at := strings.LastIndexByte(rest, '@'); at >= 0 && strings.ContainsAny(rest[:at], "@/?#") {
		return nil, errors.New("the PostgreSQL address is ambiguous: within a user name or password, " +
			"write @ / ? # as %40 %2F %3F %23, or set PGPASSWORD")
	}
	config, err := pgconn.ParseConfig("postgres://" + rest)
	if err != nil || !IsAddress(address) { // the library's error quotes the address
		return nil, errors.New("cannot read the PostgreSQL address, or a file that it names; " +
			"its form is postgres://USER:PASSWORD@HOST:PORT/DATABASE?sslmode=MODE, with % written as %25")
	}
	config.RuntimeParams["client_encoding"] = "UTF8"
	if config.ConnectTimeout == 0 {
		config.ConnectTimeout = 15 * time.Second
	}
	if config.RuntimeParams["application_name"] == "" {
		config.RuntimeParams["application_name"] = "folearn"
	}
	return config, nil
}

// Close ends the snapshot.
func (s *Source) Close() error {
	ctx, cancel := context.WithTimeout(context.Background(), time.Second)
	defer cancel()
	return s.conn.Close(ctx)
}

// Name returns the address without its user, password and options.
func (s *Source) Name() string { return s.name }

// Schema describes the database.
func (s *Source) Schema() *schema.Schema { return s.schema }

// Fetched returns the number of rows at hand.
func (s *Source) Fetched() int { return s.fetched }

// Whole reports whether [Source.FetchAll] has run, so that no row is lacking.
func (s *Source) Whole() bool { return s.whole }

// Bytes returns the size of the tables on the server, without their indexes.
func (s *Source) Bytes() (total int64) {
	for _, t := range s.tables {
		total += t.bytes
	}
	return total
}

// Database returns the rows at hand. They grow with further fetches.
func (s *Source) Database() *table.Database {
	db := &table.Database{Source: "postgresql", Exact: true, Partial: !s.whole, Notes: s.notes}
	for _, t := range s.tables {
		db.Tables = append(db.Tables, t.Table)
	}
	return db
}

func (s *Source) run(ctx context.Context, statements string) error {
	_, err := s.conn.Exec(ctx, statements).ReadAll()
	return s.explain(ctx, err)
}

// query passes each row to visit as text, with nil for NULL.
func (s *Source) query(ctx context.Context, sql string, args [][]byte, visit func(row [][]byte)) error {
	result := s.conn.ExecParams(ctx, sql, args, nil, nil, nil)
	for result.NextRow() {
		visit(result.Values())
	}
	_, err := result.Close()
	return s.explain(ctx, err)
}

func (s *Source) explain(ctx context.Context, err error) error {
	if err == nil {
		return nil
	} else if ctx.Err() != nil {
		return ctx.Err()
	}
	return fmt.Errorf("%s: %w", s.name, err)
}

func quote(name string) string { return `"` + strings.ReplaceAll(name, `"`, `""`) + `"` }
