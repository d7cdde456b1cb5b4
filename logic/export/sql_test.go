package export_test

import (
	"database/sql"
	"errors"
	"flag"
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"folearn/internal/pgtest"
	"folearn/logic"
	"folearn/logic/eval"
	"folearn/logic/export"
	"folearn/logic/internal/logictest"
	"folearn/structure"
	"folearn/structure/load"
)

var rounds = flag.Int("rounds", 4, "random structures per test; each gets many formulas")

// awkward renames the vocabulary of random formulas.
var awkward = map[string]string{
	"red": `it's "red"`, "blue": "select", "E": "E; DROP TABLE x", "F": "from--", "T": "order",
	"a": "a b", "b": `b\`, "kind": "Größe", "w": "shell",
}

func renamed(f logic.Formula) logic.Formula {
	name := func(name string) string {
		if other, ok := awkward[name]; ok {
			return other
		}
		return name
	}
	return logic.Rewrite(f, func(n logic.Node) logic.Node {
		switch n := n.(type) {
		case logic.Atom:
			return logic.Atom{Relation: name(n.Relation), Args: n.Args}
		case logic.Attr:
			return logic.Attr{Name: name(n.Name), Args: n.Args}
		case logic.Aggregate: // its body need not tell the table of a shared column
			n.Value = logic.Rewrite(n.Value, func(n logic.Node) logic.Node {
				if a, ok := n.(logic.Attr); ok && a.Name == awkward["a"] {
					return logic.Attr{Name: awkward["b"], Args: a.Args}
				}
				return n
			})
			return n
		}
		return n
	})
}

// database runs statements, and returns the rows of the last.
type database struct {
	address string
	dialect export.Dialect
	run     func(statements string) [][]string
}

func newSQLite(t testing.TB) database {
	path := filepath.Join(t.TempDir(), "test.sqlite")
	db, err := sql.Open("sqlite", path+"?_pragma=synchronous(off)")
	check(t, err)
	t.Cleanup(func() { db.Close() })
	return database{path, export.SQLite, func(statements string) (all [][]string) {
		rows, err := db.QueryContext(t.Context(), statements)
		if err != nil {
			t.Fatalf("%v\n%s", err, statements)
		}
		defer rows.Close()
		columns, _ := rows.Columns()
		for rows.Next() {
			row, cells := make([]string, len(columns)), make([]any, len(columns))
			for i := range row {
				cells[i] = &row[i]
			}
			check(t, rows.Scan(cells...))
			all = append(all, row)
		}
		check(t, rows.Err())
		return all
	}}
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func (db database) open(t testing.TB) *structure.Structure {
	d, err := load.Open(t.Context(), db.address, load.Options{})
	check(t, err)
	t.Cleanup(func() { d.Close() })
	return d.Structure
}

func literal(text string) string { return "'" + strings.ReplaceAll(text, "'", "''") + "'" }

// fill makes two tables of rows, a foreign key, a link table with a key and a
// weight, and one without a key. Values may be NULL, keys may dangle.
func fill(r *rand.Rand, db database) {
	pick := func(values ...string) string { return values[r.IntN(len(values))] }
	reds := []string{literal("o'brien"), literal(`a\b`), literal("x y"), literal("é"), literal("--")}
	number := func() string { return pick("NULL", "-2", "-0.5", "0", "0.1", "0.2", "0.3", "1", "3") }
	text := func() string { return pick("NULL", "'ash'", "'Oak'", "'oak'", "'it''s'", `'a\b"'`, "'é'") }
	script := `DROP TABLE IF EXISTS "order"; DROP TABLE IF EXISTS "E; DROP TABLE x"; DROP TABLE IF EXISTS "select"; DROP TABLE IF EXISTS "it's ""red""";
		CREATE TABLE "it's ""red""" (id TEXT PRIMARY KEY, "a b" NUMERIC, "b\" DOUBLE PRECISION, "Größe" TEXT, tag TEXT, born TIMESTAMP);
		CREATE TABLE "select" (id INTEGER PRIMARY KEY, "from--" TEXT REFERENCES "it's ""red""", "a b" REAL, tag TEXT);
		CREATE TABLE "E; DROP TABLE x" (s TEXT REFERENCES "it's ""red""", t TEXT REFERENCES "it's ""red""", shell NUMERIC, PRIMARY KEY (s, t));
		CREATE TABLE "order" (s TEXT REFERENCES "it's ""red""", t INTEGER REFERENCES "select", u TEXT REFERENCES "it's ""red""");`
	if db.dialect == export.PostgreSQL {
		script += "SET session_replication_role = replica;" // lets keys dangle
	}
	for i, id := range reds[:4] {
		born := pick("NULL", "'1999-12-31'", "'2001-02-03'", "'2001-02-04 18:20:01'", "'2020-01-01'")
		script += fmt.Sprintf(`INSERT INTO "it's ""red""" VALUES (%s, %s, %s, %s, %s, %s);`, id, number(), number(),
			text(), text(), born)
		script += fmt.Sprintf(`INSERT INTO "select" VALUES (%d, %s, %s, %s);`, i, pick(append(reds, "NULL")...),
			number(), text())
	}
	for range 10 {
		script += fmt.Sprintf(`INSERT INTO "E; DROP TABLE x" VALUES (%s, %s, %s) ON CONFLICT DO NOTHING;`, pick(reds...),
			pick(reds...), number())
		script += fmt.Sprintf(`INSERT INTO "order" VALUES (%s, %s, %s);`, pick(reds[:2]...), pick("NULL", "0", "1", "9"),
			pick(reds[:2]...))
	}
	db.run(script + "SELECT 1")
}

// key drops the table from a row's name. No key is in two tables.
func key(name string) string {
	return strings.TrimPrefix(strings.TrimPrefix(name, awkward["red"]+":"), awkward["blue"]+":")
}

func lines(rows [][]string) []string {
	var lines []string
	for _, row := range rows {
		for i := range row {
			row[i] = key(row[i])
		}
		lines = append(lines, strings.Join(row, "|"))
	}
	slices.Sort(lines)
	return lines
}

// evaluated returns the labelled tuples of c, as its exports list them.
func evaluated(t testing.TB, s *structure.Structure, c export.Concept, withDefault bool) (rows [][]string) {
	rules, earlier := c.Rules, logic.Formula(logic.Truth(true))
	if withDefault && len(rules) > 1 {
		rules = append(slices.Clone(rules), export.Rule{Formula: logic.Truth(true), Label: c.Default})
	}
	for _, rule := range rules {
		q, err := eval.Compile(s, logic.Conjoin(rule.Formula, earlier), c.Vars, eval.WithDefinitions(c.Definitions...))
		check(t, err)
		check(t, q.Tuples(t.Context(), func(tuple []structure.Element) bool {
			var row []string
			for _, e := range tuple {
				row = append(row, s.Name(e))
			}
			if len(rules) > 1 {
				row = append(row, rule.Label)
			}
			rows = append(rows, row)
			return true
		}))
		earlier = logic.Conjoin(earlier, logic.Negate(rule.Formula))
	}
	return rows
}

// randomConcept sometimes has two rules, and sometimes redefines E as its closure or is recursive.
func randomConcept(
	t testing.TB, r *rand.Rand, s *structure.Structure, rename func(logic.Formula) logic.Formula,
) export.Concept {
	g := logictest.Generator{Rand: r, Plain: r.IntN(4) > 0}
	for e := range s.Size() {
		g.Elements = append(g.Elements, s.Name(structure.Element(e)))
	}
	c, err := export.Concept{Vars: []logic.Var{"x", "y"}[:1+r.IntN(2)], Default: "no 'rule'"}.On(s)
	check(t, err)
	for _, label := range []string{"yes", `a\b`}[:1+r.IntN(5)/4] {
		f := logic.Rewrite(g.Formula(c.Vars, 2), func(n logic.Node) logic.Node {
			if atom, ok := n.(logic.Atom); ok && atom.Relation == "prime" {
				return logic.Atom{Relation: "divides", Args: []logic.Term{atom.Args[0], logic.Int(6)}}
			}
			return n
		})
		c.Rules = append(c.Rules, export.Rule{Formula: rename(f), Label: label})
	}
	if name := rename(logic.Atom{Relation: "E"}).(logic.Atom).Relation; r.IntN(6) == 0 {
		c.Definitions = []logic.Definition{{Name: name, Vars: []logic.Var{"u", "v"}, Closure: name}}
	} else if r.IntN(3) == 0 {
		g.Plain, c.Definitions = true, nil
		for _, d := range g.Recursive(r.IntN(2) == 0) {
			c.Definitions = append(c.Definitions, logic.Definition{Name: d.Name, Vars: d.Vars, Body: rename(d.Body)})
		}
		c.Vars = c.Definitions[0].Vars
		c.Rules = []export.Rule{{Formula: logic.Atom{Relation: "r0", Args: logic.Terms(c.Vars...)}, Label: "yes"}}
	}
	return c
}

func isFairRefusal(e *export.UnsupportedError) bool {
	return strings.HasPrefix(e.What, "the remainder of a quotient") || strings.Contains(e.What, "recurs")
}

func checkQuery(t *testing.T, db database, s *structure.Structure, c export.Concept) (isTelling bool) {
	t.Helper()
	query, err := export.SQL(c, export.SQLOptions{Dialect: db.dialect})
	if refusal, ok := errors.AsType[*export.UnsupportedError](err); ok && isFairRefusal(refusal) {
		return false
	} else if err != nil {
		t.Fatalf("%v: %v", c.Rules, err)
	}
	if strings.HasPrefix(query, "WITH") && strings.Count(query, "SELECT") > 300 {
		return false // beside WITH, SQLite lets a query name 1,000 tables
	}
	want := lines(evaluated(t, s, c, len(c.Vars) == 1))
	if got := lines(db.run(query)); !slices.Equal(got, want) {
		t.Fatalf("%v %v\n%s\ngives %q\nwant  %q", c.Definitions, c.Rules, query, got, want)
	}
	return len(want) > 0
}

func testRandomQueries(t *testing.T, db database) {
	telling := 0
	for seed := range uint64(*rounds) {
		r := rand.New(rand.NewPCG(seed, 0))
		fill(r, db)
		s := db.open(t)
		for range 60 {
			if checkQuery(t, db, s, randomConcept(t, r, s, renamed)) {
				telling++
			}
		}
	}
	if telling < 20**rounds {
		t.Errorf("only %d queries had rows", telling)
	}
}

func TestSQLiteReturnsTheEvaluatorsRows(t *testing.T) { testRandomQueries(t, newSQLite(t)) }

func TestPostgreSQLReturnsTheEvaluatorsRows(t *testing.T) {
	server := pgtest.Start(t)
	server.Exec(t, "SET jit = off")
	db := database{server.Address, export.PostgreSQL, func(statements string) [][]string {
		return server.Exec(t, statements)
	}}
	t.Run("random", func(t *testing.T) { testRandomQueries(t, db) })
	t.Run("plain tables", func(t *testing.T) { testPlainTables(t, db) })
	t.Run("keys and files", func(t *testing.T) {
		db.run(`CREATE TABLE day (d DATE PRIMARY KEY); CREATE TABLE ev (id INT PRIMARY KEY, noon TIMESTAMP REFERENCES day);
			INSERT INTO day VALUES ('2024-01-01'); INSERT INTO ev VALUES (1, '2024-01-01')`)
		checkCounts(t, db, map[string]int{`exists z noon(x, z)`: 0})
		testLoadedFile(t, db)
	})
	t.Run("recursion", func(t *testing.T) { testRecursion(t, db) })
	t.Run("storage", func(t *testing.T) {
		db.run(
			`CREATE TABLE s (a INT, b TEXT, at TIMESTAMPTZ, day DATE, ok BOOLEAN, f REAL, n NUMERIC, big INT, PRIMARY KEY (a, b));
			CREATE TABLE c (a INT, b TEXT, FOREIGN KEY (a, b) REFERENCES s, price TEXT);
			INSERT INTO s VALUES (1, 'p,q', '2001-02-03 23:30-02', 'infinity', true, 0.1, 'NaN', 2000000000), (2, 'r', NULL, '2001-02-04', false, 'NaN', 5, 1);
			INSERT INTO c VALUES (1, 'p,q', '10'), (1, 'p,q', '9.5'), (2, 'r', NULL); SET TIME ZONE 'America/Lima'`)
		checkCounts(t, db, map[string]int{
			`at(x) >= "2001-02-04"`: 1, `day(x) > "2000-01-01"`: 1, `ok(x) = "true"`: 1, `f(x) = 0.1`: 1,
			`f(x) > 0`: 1, `n(x) > 0`: 1,
			`big(x) * big(x) > 1`: 1, `a_b(x, "s:1,p\\,q")`: 2, `exists>=2 z a_b(z, x)`: 1,
		})
	})
}

// checkCounts compares the number of rows that the query and the evaluator give with the expected one.
func checkCounts(t *testing.T, db database, counts map[string]int) {
	s := db.open(t)
	for text, want := range counts {
		c, err := export.Of(logic.MustParse(text)).On(s)
		check(t, err)
		query, err := export.SQL(c, export.SQLOptions{})
		check(t, err)
		if rows, tuples := db.run(query), evaluated(t, s, c, false); len(rows) != want || len(tuples) != want {
			t.Errorf("%s: %d rows and %d tuples, want %d\n%s", text, len(rows), len(tuples), want, query)
		}
	}
}

func TestSQLiteReadsValuesAsTheyAreStored(t *testing.T) {
	db := newSQLite(t)
	db.run(`CREATE TABLE t (amount TEXT, seen TEXT, name TEXT COLLATE NOCASE, level INT);
		INSERT INTO t VALUES ('10', '2001-02-03', 'Ann', 1), ('9.5', '2001-02-03T10:00:00', 'ann', 'NA'), ('NA', '2001-02-04 00:30:00+02:00', 'Bo', 3), ('', '', '', NULL);
		SELECT 1`)
	checkCounts(t, db, map[string]int{
		`seen(x) > "2001-02-03" & seen(x) < "2001-02-04"`: 2, `name(x) = "ann"`: 1, `level(x) > 2`: 1, `!(level(x) > 0)`: 2,
		`x != "t:2"`: 3, `sum(z: level(z) * 0.1).(z != x) = 0.3`: 1,
	})
}

func TestSQLiteGivesNoOtherRowsThanTheEvaluator(t *testing.T) {
	db := newSQLite(t)
	db.run(`PRAGMA encoding = 'UTF-16le';
		CREATE TABLE u (mail TEXT COLLATE NOCASE PRIMARY KEY); CREATE TABLE p (id INTEGER PRIMARY KEY); CREATE TABLE b (id BLOB PRIMARY KEY);
		CREATE TABLE t (id INTEGER PRIMARY KEY, seen TEXT, a REAL, word TEXT,
			who TEXT COLLATE NOCASE REFERENCES u, up TEXT REFERENCES p, bits BLOB REFERENCES b);
		INSERT INTO u VALUES ('Ann'); INSERT INTO p VALUES (7); INSERT INTO b VALUES (x'00ff');
		INSERT INTO t VALUES (1, '2024-01-01 10:00:00+00', 9e999, 'Ā', 'ann', '07', x'00ff'),
			(2, '2024-01-01 12:00:00+0200', 1.5, 'z', 'Ann', '7', NULL), (3, '2024-01-01 13:00+02:00', NULL, 'z ', NULL, NULL, NULL);
		SELECT 1`)
	checkCounts(t, db, map[string]int{
		`seen(x) = "2024-01-01 10:00"`: 2, `exists z who(x, z)`: 1, `exists z up(x, z)`: 1, `bits(x, "b:00ff")`: 1,
		`a(x) > 0`: 1, `word(x) < "ä"`: 2, `word(x) > "z"`: 2,
	})
	testLoadedFile(t, db)
}

// testLoadedFile runs the query for a CSV file on a table to which a loader has given its own types.
func testLoadedFile(t *testing.T, db database) {
	const file = "id,at,vip,city\n1,2024-01-01T00:30:00+02:00,True,Montre\u0301al\n" +
		"2,2024-01-01T00:30:00,False, New\u00a0York\n"
	db.run("CREATE TABLE z (id INT, at TEXT, vip BOOLEAN, city TEXT);" +
		"INSERT INTO z VALUES (1, '2024-01-01T00:30:00+02:00', true, 'Montre\u0301al'), (2, '2024-01-01T00:30:00', false, " +
		"' New\u00a0York');" +
		"SELECT 1")
	defer db.run("DROP TABLE z; SELECT 1")
	s := database{address: filepath.Dir(write(t, "z.csv", file))}.open(t)
	for _, text := range []string{
		`at(x) < "2024-01-01"`, `vip(x) = "True"`, `city(x) = "Montréal"`, `city(x) != "Montréal"`, `city(x) = "New York"`,
		`contains(city(x), "MONTRÉAL")`, `weekday(at(x)) = 7`,
	} {
		c, err := export.Of(logic.MustParse(text)).On(s)
		check(t, err)
		query, err := export.SQL(c, export.SQLOptions{Dialect: db.dialect})
		check(t, err)
		rows, tuples := db.run(query), evaluated(t, s, c, false)
		if len(rows) != 1 || len(tuples) != 1 || "z:"+rows[0][0] != tuples[0][0] {
			t.Errorf("%s: the rows %v and the tuples %v\n%s", text, rows, tuples, query)
		}
	}
}

func TestSQLiteRecursion(t *testing.T) { testRecursion(t, newSQLite(t)) }

func testRecursion(t *testing.T, db database) {
	db.run(`CREATE TABLE person (id INT PRIMARY KEY, mother INT REFERENCES person, father INT REFERENCES person);
		INSERT INTO person VALUES (1, NULL, NULL), (2, 1, NULL), (3, NULL, 2), (4, 3, 1), (5, 4, NULL); SELECT 1`)
	s := db.open(t)
	const parent = "p(x, y) := mother(x, y) | father(x, y);"
	for program, refusal := range map[string]string{
		parent + "r(x, y) := p(x, y) | exists z (mother(x, z) & r(z, y)) | exists z (r(x, z) & father(z, y))": "",
		parent + "r(x, y) := p(x, y) | exists z (p(x, z) & s(z, y)); s(x, y) := exists z (p(x, z) & r(z, y))": "",
		parent + "r(x, y) := exists z (p(x, z) & (z = y | r(z, y)))":                                          "",
		parent +
			"r(x, y) := p(x, y) | exists z (r(x, z) & r(z, y))": "uses itself twice",
		parent +
			"r(x, y) := forall z (p(x, z) -> r(z, y))": "through forall",
	} {
		c, err := export.Of(logic.MustParse("r(x, y)")).On(s)
		check(t, err)
		for text := range strings.SplitSeq(program, ";") {
			d, err := logic.ParseDefinition(text)
			check(t, err)
			c.Definitions = append(c.Definitions, d)
		}
		query, err := export.SQL(c, export.SQLOptions{Dialect: db.dialect})
		if (err != nil) != (refusal != "") || !strings.Contains(fmt.Sprint(err), refusal) {
			t.Errorf("%s: %v, want %q", program, err, refusal)
		} else if err == nil && len(db.run(query)) != len(evaluated(t, s, c, false)) {
			t.Errorf("%s\ngives %v, want %v", query, db.run(query), evaluated(t, s, c, false))
		}
	}
}

func TestSQLiteRecursionKeepsToTheTablesAskedAbout(t *testing.T) {
	db := newSQLite(t)
	db.run(`CREATE TABLE person (id INT PRIMARY KEY, boss INT REFERENCES person);
		CREATE TABLE desk (id INT PRIMARY KEY, owner INT REFERENCES person);
		INSERT INTO person VALUES (1, NULL), (2, 1), (3, 2), (4, 3); INSERT INTO desk VALUES (2, 3), (3, 4); SELECT 1`)
	const text = "even(x) := !exists z boss(x, z) | exists y, z (boss(x, y) & boss(y, z) & even(z))"
	even, err := logic.ParseDefinition(text)
	check(t, err)
	for formula, want := range map[string][]string{
		"!even(x)":                         {"2", "4"},
		"exists z (boss(x, z) & !even(z))": {"3"},
		"exists z (owner(z, x) & even(z))": nil, // asks about desks, and through them about persons
	} {
		c, err := export.Of(logic.MustParse(formula)).On(db.open(t))
		check(t, err)
		c.Definitions = []logic.Definition{even}
		c.Sorts = [][]structure.Position{{{Relation: "person", Arity: 1, Argument: 1}}}
		query, err := export.SQL(c, export.SQLOptions{})
		if (err != nil) != (want == nil) {
			t.Errorf("%s: %v", formula, err)
		} else if err == nil && !slices.Equal(lines(db.run(query)), want) {
			t.Errorf("%s\ngives %v, want %v", query, db.run(query), want)
		}
	}
}

func TestSQLiteOnPlainTables(t *testing.T) { testPlainTables(t, newSQLite(t)) }

// testPlainTables loads a structure without a schema into one table per relation and attribute.
func testPlainTables(t *testing.T, db database) {
	for seed := range uint64(*rounds) / 2 {
		r := rand.New(rand.NewPCG(seed, 1))
		w := logictest.NewWorld(r, []string{"a", "o'b", `c\`, "4", "é"}, false)
		var script string
		for name, columns := range map[string]string{
			"element": "", "red": "", "blue": "", "E": ", c2 TEXT", "F": ", c2 TEXT", "T": ", c2 TEXT, c3 TEXT",
			"w": ", c2 TEXT, value NUMERIC",
			"a": ", value NUMERIC", "b": ", value NUMERIC", "kind": ", value TEXT", "tag": ", value TEXT",
			"born": ", value TEXT",
		} {
			script += fmt.Sprintf("DROP TABLE IF EXISTS %[1]q; CREATE TEMPORARY TABLE %[1]q (c1 TEXT%s);", name, columns)
		}
		insert := func(key logictest.Key, more ...string) {
			var cells []string
			for _, cell := range append(slices.DeleteFunc(key.Args[:], func(arg string) bool { return arg == "" }), more...) {
				cells = append(cells, literal(cell))
			}
			script += fmt.Sprintf("INSERT INTO %q VALUES (%s);", key.Name, strings.Join(cells, ", "))
		}
		for _, e := range w.Elements {
			insert(logictest.Key{Name: "element", Args: [3]string{e}})
		}
		for key, holds := range w.Facts {
			if holds {
				insert(key)
			}
		}
		for key, value := range w.Values {
			insert(key, value)
		}
		db.run(script + "SELECT 1")
		for s, i := w.Structure(), 0; i < 60; i++ {
			checkQuery(t, db, s, randomConcept(t, r, s, func(f logic.Formula) logic.Formula { return f }))
		}
	}
}

func TestSQLiteTakesThousandsOfParts(t *testing.T) {
	db := newSQLite(t)
	db.run(`CREATE TABLE t (id INTEGER PRIMARY KEY, n INT); INSERT INTO t VALUES (1, 5), (2, 2999), (3, 7000); SELECT 1`)
	var parts []string
	for i := range 3000 {
		parts = append(parts, fmt.Sprintf("n(x) = %d", i))
	}
	checkCounts(t, db, map[string]int{strings.Join(parts, " | "): 2})
}
