package remote_test

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"folearn/erm"
	"folearn/erm/remote"
	"folearn/internal/pgtest"
	"folearn/logic"
	"folearn/logic/eval"
	"folearn/structure"
	"folearn/structure/load"
)

var rounds = flag.Int("rounds", 60, "how many random formulas to check")

// shop has a self-reference, a link table with a value, a composite key, a table
// without a key and NULLs. The deleted rows make it too large to be read whole.
const shop = `
SELECT setseed(0.5);
CREATE TABLE city (code text PRIMARY KEY, size money);
CREATE TABLE person (id int PRIMARY KEY, boss int REFERENCES person, city text REFERENCES city, age int, rich boolean);
CREATE TABLE knows (a int REFERENCES person, b int REFERENCES person, years numeric, PRIMARY KEY (a, b));
CREATE TABLE "Sale ""1""" (buyer int REFERENCES person, no int, price float8, PRIMARY KEY (buyer, no));
CREATE SCHEMA other;
CREATE TABLE other.claim (buyer_ref int, no int, day date, FOREIGN KEY (buyer_ref, no) REFERENCES "Sale ""1""");
CREATE TABLE ballast AS SELECT repeat('x', 1000) AS text FROM generate_series(1, 3000); DELETE FROM ballast;
INSERT INTO city SELECT 'c,"\' || i, i FROM generate_series(0, 9) i;
INSERT INTO person SELECT i, nullif(floor(random() * i), 0), 'c,"\' || nullif(floor(random() * 11), 10), nullif(floor(random() * 6), 5)
	FROM generate_series(1, 80) i;
INSERT INTO knows SELECT 1 + random() * 79, 1 + random() * 79, nullif(floor(random() * 5), 4) FROM generate_series(1, 100) ON CONFLICT DO NOTHING;
INSERT INTO "Sale ""1""" SELECT 1 + random() * 79, random() * 2, floor(random() * 10) / 2 FROM generate_series(1, 90) ON CONFLICT DO NOTHING;
INSERT INTO other.claim SELECT buyer, no, date '2020-01-01' + no FROM "Sale ""1""" WHERE random() < 0.4;
UPDATE person SET rich = EXISTS (SELECT FROM knows k JOIN person q ON q.id = k.b WHERE k.a = person.id AND q.age >= 2) WHERE id <= 70`

func open(t *testing.T, server *pgtest.Server, o load.Options) *load.Dataset {
	t.Helper()
	d, err := load.Open(t.Context(), server.Address, o)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { d.Close() })
	if (d.Remote() != nil) != o.Local {
		t.Fatalf("Local is %v, but Remote is %v", o.Local, d.Remote())
	}
	return d
}

func TestOnServer(t *testing.T) {
	server := pgtest.Start(t)
	server.Exec(t, shop)
	for _, test := range []struct {
		name string
		run  func(*testing.T, *pgtest.Server)
	}{
		{"formulas", testRandomFormulas}, {"locality", testLocality}, {"fit", testFit},
		{"global", testGlobalDefinition}, {"hubs", testHubs}, {"errors", testErrors}, {"snapshot", testSnapshot},
		{"future", testFutureStaysOnServer},
	} {
		t.Run(test.name, func(t *testing.T) { test.run(t, server) })
	}
}

type generator struct{ *rand.Rand }

func (g generator) pick(options ...string) string { return options[g.IntN(len(options))] }

func (g generator) join(a, b string) string {
	if g.IntN(2) == 0 {
		a, b = b, a
	}
	return fmt.Sprintf(g.pick("boss(%s, %s)", "knows(%s, %s)", "knows(%s, %s)", "city(%s, %s)", "buyer(%s, %s)",
		"buyer_ref_no(%s, %s)", "above(%s, %s)", "mutual(%s, %s)", "years(%s, %s) >= 1", "%s = %s"), a, b)
}

func (g generator) formula(vars []string, depth int) string {
	v := g.pick(append(vars[len(vars)-1:len(vars):len(vars)], vars...)...)
	if depth == 0 {
		return g.pick("age("+v+") >= 2", "age("+v+") != 1", "price("+v+") < 2.5", "person("+v+")", "true",
			g.join(v, g.pick(vars...)), g.join(v, `"person:3"`))
	}
	z := fmt.Sprintf("z%d", len(vars))
	inner := func() string { return g.formula(append(slices.Clone(vars), z), depth-1) }
	guard := g.pick(g.join(v, z), g.join(v, z), g.join(v, z), g.join(v, z), "("+g.join(v, z)+" | "+g.join(v, z)+")",
		"!"+"("+g.join(v, z)+")", "city("+z+")", fmt.Sprintf("exists w%s (%s & %s)", z, g.join(v, "w"+z), g.join("w"+z, z)))
	switch g.IntN(9) {
	case 0:
		return "!(" + g.formula(vars, depth) + ")"
	case 1:
		return "(" + g.formula(vars, depth-1) + g.pick(" & ", " | ", " <-> ") + g.formula(vars, depth) + ")"
	case 2:
		return fmt.Sprintf("forall %s (%s -> %s)", z, guard, inner())
	case 3:
		return fmt.Sprintf("#(%s).(%s & %s) %% 2 = 1", z, guard, inner())
	case 4:
		return fmt.Sprintf("sum(%s: age(%s)).(%s & %s) > 2", z, z, guard, inner())
	case 5:
		return fmt.Sprintf("exists%s %s (%s & %s)", g.pick("<=1", "=0", ">=2"), z, guard, inner())
	}
	return fmt.Sprintf("exists %s (%s & %s)", z, inner(), guard)
}

func parse(t *testing.T, text string) (logic.Formula, []logic.Definition) {
	t.Helper()
	f, err := logic.Parse(text)
	if err != nil {
		t.Fatal(text, err)
	}
	above, _ := logic.ParseDefinition("above(x, y) := closure(boss)")
	mutual, _ := logic.ParseDefinition("mutual(x, y) := exists m (knows(x, m) & knows(y, m))")
	return f, []logic.Definition{above, mutual}
}

func satisfying(
	t *testing.T, s *structure.Structure, f logic.Formula, definitions []logic.Definition,
) (names []string) {
	t.Helper()
	query, err := eval.Compile(s, f, logic.FreeVars(f), eval.WithDefinitions(definitions...))
	if err == nil {
		err = query.Tuples(t.Context(), func(tuple []structure.Element) bool {
			names = append(names, s.Name(tuple[0]))
			return true
		})
	}
	if err != nil {
		t.Fatal(f, err)
	}
	slices.Sort(names)
	return names
}

// What is fetched for a formula gives it the values that the whole database does.
func testRandomFormulas(t *testing.T, server *pgtest.Server) {
	whole, g, local := open(t, server, load.Options{}), generator{rand.New(rand.NewPCG(1, 1))}, 0
	for range *rounds {
		a, b, c := 1+g.IntN(80), 1+g.IntN(80), 1+g.IntN(80)
		f, definitions := parse(t, fmt.Sprintf(`(x = "person:%d" | x = "person:%d" | x = "person:%d") & %s`, a, b, c,
			g.formula([]string{"x"}, 1+g.IntN(2))))
		d := open(t, server, load.Options{Local: true})
		if err := remote.ForFormula(t.Context(), d, f, definitions...); err != nil {
			t.Fatal(f, err)
		}
		if got, want := satisfying(t, d.Structure, f, definitions),
			satisfying(t, whole.Structure, f, definitions); !slices.Equal(got, want) {
			t.Errorf("%s\n got %v\nwant %v", f, got, want)
		}
		if d.Close(); 2*d.Structure.Size() < whole.Structure.Size() {
			local++
		}
	}
	if 2*local < *rounds {
		t.Errorf("only %d of %d formulas needed less than half of the rows", local, *rounds)
	}
}

func testLocality(t *testing.T, server *pgtest.Server) {
	d := open(t, server, load.Options{Local: true})
	f, _ := parse(t, `exists c (city(x1, c) & size(c) >= 0)`)
	m, tuples := erm.NewModel(f), &load.Examples{Arity: 1, Names: []string{"person:7"}, Labels: []string{""}}
	if err := remote.ForModel(t.Context(), d, m, tuples); err != nil {
		t.Fatal(err)
	}
	if labels, err := m.Predict(t.Context(), d.Structure, tuples); err != nil || labels[0] != "true" ||
		d.Remote().Fetched() != 2 {
		t.Errorf("got %v, %v from %d rows; a person and a city are enough", labels, err, d.Remote().Fetched())
	}
}

func testFit(t *testing.T, server *pgtest.Server) {
	o := load.Options{Target: "person.rich", Local: true}
	d := open(t, server, o)
	r, err := remote.Fit(t.Context(), d, d.Examples, erm.Options{Input: o})
	if err != nil {
		t.Fatal(err)
	}
	whole := open(t, server, load.Options{Target: o.Target})
	score, err := r.Model.Score(t.Context(), whole.Structure, whole.Examples)
	if err != nil || r.Train.Examples() != 70 || r.Train.Errors() != 0 || score.Errors() != 0 || r.Model.Size() != 2 {
		t.Errorf("%s makes %d errors on %d examples, and %d on the whole database: %v", r.Model, r.Train.Errors(),
			r.Train.Examples(), score.Errors(), err)
	}
}

// A definition that counts the universe depends on all rows.
func testGlobalDefinition(t *testing.T, server *pgtest.Server) {
	crowd, err := logic.ParseDefinition(`lone(x) := #(z).(z != x) > 100 & !exists z (knows(x, z) & age(z) >= 2)`)
	if err != nil {
		t.Fatal(err)
	}
	o := load.Options{Target: "person.rich", Local: true}
	d := open(t, server, o)
	r, err := remote.Fit(t.Context(), d, d.Examples, erm.Options{Input: o, Definitions: []logic.Definition{crowd}})
	if err != nil || r.Train.Errors() != 0 || d.Remote() != nil {
		t.Errorf("got %v, %v; all rows fetched: %v", r, err, d.Remote() == nil)
	}
}

func testHubs(t *testing.T, server *pgtest.Server) {
	source := open(t, server, load.Options{Local: true, Ignore: []string{"knows", "boss", `Sale "1"`}}).Remote()
	start, err := source.Named(t.Context(), "", strings.Fields("person:1 person:2 person:3 person:4 person:5 person:6"))
	if err != nil {
		t.Fatal(err)
	}
	around, err := source.Surround(t.Context(), start, 12)
	if err != nil || fmt.Sprint(around) != "{-1 [{person_city 2 2}]}" || source.Fetched() > 12 {
		t.Errorf("got %v, %v from %d rows", around, err, source.Fetched())
	}
}

func testErrors(t *testing.T, server *pgtest.Server) {
	for address, want := range map[string]string{
		strings.Replace(server.Address, "@", "x@", 1):                "authentication failed",
		strings.Replace(server.Address, "/postgres?", "/none?", 1):   "does not exist",
		strings.Replace(server.Address, "disable", "sometimes", 1):   "cannot read the PostgreSQL address",
		strings.Replace(server.Address, "tester:", "tester:12/x", 1): "ambiguous",
	} {
		_, err := load.Open(t.Context(), address, load.Options{})
		if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), pgtest.Password) {
			t.Errorf("got %v, want %q and no password", err, want)
		}
	}
	source := open(t, server, load.Options{Local: true}).Remote()
	rows, err := source.Named(t.Context(), "", []string{"person:x", "claim:(x", "claim:(0,1)", `city:c,"\2`, "person:9"})
	if err != nil || rows.Len() != 3 {
		t.Errorf("keys of the wrong type must have no row: got %v, %v", rows, err)
	}
}

func testSnapshot(t *testing.T, server *pgtest.Server) {
	source := open(t, server, load.Options{Local: true}).Remote()
	server.Exec(t, "INSERT INTO person (id) VALUES (500)")
	if rows, err := source.Named(t.Context(), "", []string{"person:500"}); err != nil || rows.Len() != 0 {
		t.Errorf("a later row is seen: %v, %v", rows, err)
	}
}

func testFutureStaysOnServer(t *testing.T, server *pgtest.Server) {
	server.Exec(t, `
CREATE TABLE member (id int PRIMARY KEY, checked date, lapsed boolean);
CREATE TABLE visit (id serial PRIMARY KEY, guest int REFERENCES member, at timestamptz, paid int);
INSERT INTO member SELECT i, date '2024-03-01' + i % 5 FROM generate_series(1, 1000) i;
INSERT INTO visit (guest, at, paid) SELECT m.id, m.checked + k * interval '10 days', random() * 100 FROM member m, generate_series(-2, 5) k;
UPDATE member m SET lapsed = NOT EXISTS (SELECT FROM visit WHERE guest = m.id AND at < m.checked AND paid >= 70);
UPDATE visit SET paid = 1000 * (SELECT lapsed::int FROM member WHERE id = guest) WHERE at >= (SELECT checked FROM member WHERE id = guest)`)
	defer server.Exec(t, "DROP TABLE visit, member")
	o := load.Options{Target: "member.lapsed", Local: true}
	d := open(t, server, o)
	r, err := remote.Fit(t.Context(), d, d.Examples, erm.Options{Input: o, Rank: new(1)})
	if err != nil {
		t.Fatal(err)
	}
	visits := d.Structure.Relation("visit", 1).Len()
	if err := d.Close(); err != nil || r.Model.AsOf() != "member.checked" || r.Train.Errors() != 0 || visits > 4000 {
		t.Errorf("%s as of %q makes %d errors, from %d of 8000 visits: %v", r.Model, r.Model.AsOf(), r.Train.Errors(),
			visits, err)
	}
	d = open(t, server, o)
	defer d.Close()
	if err := d.FetchTarget(t.Context(), true); err != nil {
		t.Fatal(err)
	}
	if err := remote.ForModel(t.Context(), d, r.Model, d.Examples); err != nil {
		t.Fatal(err)
	}
	score, err := r.Model.Score(t.Context(), d.Structure, d.Examples)
	if visits = d.Structure.Relation("visit", 1).Len(); err != nil || score.Errors() != 0 || visits > 3000 {
		t.Errorf("predicting makes %d errors, from %d visits: %v", score.Errors(), visits, err)
	}
}
