package remote_test

import (
	"fmt"
	"testing"

	"folearn/erm"
	"folearn/erm/remote"
	"folearn/internal/pgtest"
	"folearn/structure/load"
)

// customers makes a table of a given size with 1,000 labels. A customer stays who
// has referred someone under 30, or lives in a large country.
const customers = `
SELECT setseed(0.5);
CREATE TABLE country AS SELECT i AS id, i * 7 %% 50 AS area FROM generate_series(0, 49) i;
CREATE UNLOGGED TABLE customer AS SELECT i AS id, 1 + floor(random() * %[1]d)::int AS referrer, floor(random() * 50)::int AS country_id,
	18 + floor(random() * 60)::int AS age, round(random() * 1000)::int AS balance, NULL::boolean AS stays FROM generate_series(1, %[1]d) i;
ALTER TABLE country ADD PRIMARY KEY (id);
ALTER TABLE customer ADD PRIMARY KEY (id), ADD FOREIGN KEY (referrer) REFERENCES customer NOT VALID, ADD FOREIGN KEY (country_id) REFERENCES country NOT VALID;
CREATE INDEX ON customer (referrer);
CREATE INDEX ON customer (country_id);
CREATE INDEX ON customer (stays) WHERE stays IS NOT NULL;
ANALYZE;
UPDATE customer c SET stays = EXISTS (SELECT FROM customer r WHERE r.referrer = c.id AND r.age < 30)
	OR EXISTS (SELECT FROM country WHERE id = c.country_id AND area >= 40) WHERE id = ANY (ARRAY (SELECT generate_series(1, %[1]d, %[1]d / 1000)));
ANALYZE`

// BenchmarkFit times connecting, fetching and learning. Filling the larger table takes a minute.
func BenchmarkFit(b *testing.B) {
	for _, rows := range []int{100_000, 10_000_000} {
		b.Run(fmt.Sprint(rows), func(b *testing.B) {
			server := pgtest.Start(b)
			server.Exec(b, fmt.Sprintf(customers, rows))
			for b.Loop() {
				o := load.Options{Target: "stays", Local: true}
				d, err := load.Open(b.Context(), server.Address, o)
				if err != nil {
					b.Fatal(err)
				}
				r, err := remote.Fit(b.Context(), d, d.Examples, erm.Options{Input: o})
				if err != nil || r.Train.Errors() > 0 || d.Remote() == nil {
					b.Fatal(r, err)
				}
				b.ReportMetric(float64(d.Remote().Fetched()), "rows")
				d.Close()
			}
		})
	}
}
