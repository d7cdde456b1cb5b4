package cli

import (
	"path/filepath"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"folearn/internal/pgtest"
)

// TestPostgres runs the commands against a database that is too large to be read whole.
func TestPostgres(t *testing.T) {
	server := pgtest.Start(t)
	server.Exec(t, `
		CREATE TABLE customer (id int PRIMARY KEY, churned text);
		CREATE TABLE ticket (id int PRIMARY KEY, customer_id int, opened date);
		INSERT INTO customer SELECT i FROM generate_series(1, 20000) i;
		INSERT INTO ticket SELECT i, 1 + i * 7919 % 20000, date '2024-01-01' + i * 31 % 97 % 20 FROM generate_series(1, 40000) i;
		ALTER TABLE ticket ADD FOREIGN KEY (customer_id) REFERENCES customer;
		CREATE INDEX ON ticket (customer_id);
		UPDATE customer SET churned = CASE WHEN EXISTS (SELECT FROM ticket WHERE customer_id = customer.id AND opened >= '2024-01-16')
			THEN 'yes' ELSE 'no' END WHERE id <= 200`)
	testscript.Run(t, testscript.Params{
		Files: []string{filepath.Join("testdata", "postgres.txtar")},
		Cmds:  map[string]func(*testscript.TestScript, bool, []string){"exits": exits},
		Setup: func(env *testscript.Env) error {
			env.Setenv("DB", server.Address)
			env.Setenv("PASSWORD", pgtest.Password)
			return nil
		},
	})
}
