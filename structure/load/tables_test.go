package load_test

import (
	"bytes"
	"compress/gzip"
	"database/sql"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"folearn/internal/structure/delimited"
	"folearn/structure"
	"folearn/structure/load"
	"folearn/structure/schema"
)

// tableFolder writes files, given as name, content, name, content, ...
func tableFolder(t testing.TB, contents ...string) string {
	t.Helper()
	folder := t.TempDir()
	for pair := range slices.Chunk(contents, 2) {
		if err := os.WriteFile(filepath.Join(folder, pair[0]), []byte(pair[1]), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	return folder
}

func openTables(t testing.TB, path string, o load.Options) *load.Dataset {
	t.Helper()
	d, err := load.Open(t.Context(), path, o)
	if err != nil {
		t.Fatal(err)
	}
	return d
}

func sqliteFile(t testing.TB, statements string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "a b#c.db")
	db, err := sql.Open("sqlite", path)
	if err != nil {
		t.Fatal(err)
	}
	defer db.Close()
	if _, err := db.Exec("PRAGMA synchronous = off;" + statements); err != nil {
		t.Fatal(err)
	}
	return path
}

// tableFacts lists all but the facts that say which table a row is in.
func tableFacts(s *structure.Structure) string {
	var lines []string
	names := func(tuple []structure.Element) (list []string) {
		for _, e := range tuple {
			list = append(list, s.Name(e))
		}
		return list
	}
	for _, r := range s.Relations() {
		for f := structure.Fact(0); int(f) < r.Len() && r.Arity() > 1; f++ {
			lines = append(lines, fmt.Sprint(r.Name(), names(r.Tuple(f))))
		}
	}
	for _, a := range s.Attributes() {
		for e, code := range a.All() {
			tuple := []structure.Element{e}
			if a.Relation() != nil {
				tuple = a.Relation().Tuple(structure.Fact(e))
			}
			lines = append(lines, fmt.Sprint(a.Name(), names(tuple), "=", a.Format(code)))
		}
	}
	slices.Sort(lines)
	return strings.Join(lines, " ")
}

var shopCSV = []string{
	"people.csv", "id,name,boss_id,rich\n1,Ann,,yes\n2,Bob,1.0,no\n3,,9,\n",
	"flights.csv", "person_id,no,day\n1,1,2020-01-31\n1,2,2020-02-01\n2,1,\n",
	"bags.csv", "person_id,no,kg\n1,2,20.5\n1,2,7\n",
	"knows.csv", "person1_id,person2_id,years\n1,2,3\n1,3,NA\n2,3,1\n",
}

const shopFacts = "bags_no[bags:1]=2 bags_no[bags:2]=2 " +
	"bags_person_id[bags:1 people:1] bags_person_id[bags:2 people:1] boss_id[people:2 people:1] " +
	"day[flights:1,1]=2020-01-31 day[flights:1,2]=2020-02-01 " +
	"flights_no[flights:1,1]=1 flights_no[flights:1,2]=2 flights_no[flights:2,1]=1 " +
	"flights_person_id[flights:1,1 people:1] flights_person_id[flights:1,2 people:1] " +
	"flights_person_id[flights:2,1 people:2] " +
	"kg[bags:1]=20.5 kg[bags:2]=7 knows[people:1 people:2] knows[people:1 people:3] knows[people:2 people:3] " +
	"name[people:1]=Ann name[people:2]=Bob person_id_no[bags:1 flights:1,2] person_id_no[bags:2 flights:1,2] " +
	"years[people:1 people:2]=3 years[people:2 people:3]=1"

const shopSQL = `
	CREATE TABLE people (id INTEGER PRIMARY KEY, name TEXT, boss_id REFERENCES People, rich TEXT);
	CREATE TABLE flights (person_id INT REFERENCES people (ID), no INT, day DATETIME, PRIMARY KEY (person_id, no)) WITHOUT ROWID;
	CREATE TABLE bags (person_id INT REFERENCES people, no INT, kg REAL, FOREIGN KEY (person_id, no) REFERENCES flights);
	CREATE TABLE knows (a INT REFERENCES people, b INT REFERENCES people, years INT, PRIMARY KEY (a, b));
	CREATE VIEW leak AS SELECT id, rich AS copy FROM people;
	INSERT INTO people VALUES (1, 'Ann', NULL, 'yes'), (2, 'Bob', 1, 'no'), (3, NULL, 9, '');
	INSERT INTO flights VALUES (1, 1, '2020-01-31'), (1, 2, '2020-02-01 00:00:00'), (2, 1, NULL);
	INSERT INTO bags VALUES (1, 2, 20.5), (1, 2, 7);
	INSERT INTO knows VALUES (1, 2, 3), (1, 3, 'NA'), (2, 3, 1)`

func TestInferredKeysMatchDeclaredOnes(t *testing.T) {
	database := sqliteFile(t, shopSQL)
	raw, _ := os.ReadFile(database)
	var zipped bytes.Buffer
	w := gzip.NewWriter(&zipped)
	if _, err := w.Write(raw); err != nil || w.Close() != nil {
		t.Fatal(err)
	}
	for _, path := range []string{
		tableFolder(t, shopCSV...), database, filepath.Join(tableFolder(t, "shop.gz", zipped.String()), "shop.gz"),
	} {
		d := openTables(t, path, load.Options{Target: "People.Rich"})
		if got := tableFacts(d.Structure); got != shopFacts {
			t.Errorf("%s:\n got %s\nwant %s", path, got, shopFacts)
		}
		if got := fmt.Sprint(d.Examples.Names, d.Examples.Labels,
			d.Unlabelled.Names); got != "[people:1 people:2] [yes no] [people:3]" {
			t.Errorf("%s: the examples are %s", path, got)
		}
		if notes := d.Structure.Notes(); len(notes) > 2 ||
			!strings.Contains(fmt.Sprint(notes), "boss_id matches no row of people") {
			t.Errorf("%s: the notes are %q", path, notes)
		}
		if d.Structure.Attribute("bags_kg") == nil || d.Structure.Relation("people_boss_id", 2) == nil {
			t.Errorf("%s: Table_column names nothing", path)
		}
	}
}

func TestPrintedSchemaIsASchemaFile(t *testing.T) {
	folder := tableFolder(t, append(shopCSV, "odd name.csv", "a->b,\"c, d\"\nx,1\nx,2\n")...)
	inferred := openTables(t, folder, load.Options{}).Structure
	description, _ := schema.Of(inferred)
	file := filepath.Join(tableFolder(t, "s", description.String()), "s")
	if got := tableFacts(openTables(t, folder, load.Options{Schema: file}).Structure); got != tableFacts(inferred) {
		t.Errorf("%s\ngives %s", description, got)
	}
}

func TestOneTable(t *testing.T) {
	var numbered strings.Builder
	for i := range 30 {
		fmt.Fprintf(&numbered, "%d,?,%d\n", 100000+min(i, 28)*37, i%2)
	}
	for _, c := range []struct{ name, text, schema, target, want string }{
		{"no header", "5,a\n6,a\n", "", "c2", "c1[t:1]=5 c1[t:2]=6"},
		{"target by position", "1,1\n1,2\n", "", "1", "c2[t:1]=1 c2[t:2]=2"},
		{"words under a header", "colour,shape\nred,box\nblue,ball\n", "", "shape", "colour[t:1]=red colour[t:2]=blue"},
		{"header in a comment", "# a,b\n1,2\n1,3\n", "", "b", "a[t:1]=1 a[t:2]=1"},
		{"ids that repeat", numbered.String(), "", "c3", ""},
		{"id by name", "x,userID,paid\n1,7,2\n1,7,3\n", "", "x", "paid[t:1]=2 paid[t:2]=3"},
		{"decimal commas", "a;b;y\n1.234;0,5;u\n2.000;-;v\n", "", "y", "a[t:1]=1234 a[t:2]=2000 b[t:1]=0.5"},
		{"decimal points", "a;b;y\n1.234;0.5;u\n2.000;;v\n", "", "y", "a[t:1]=1.234 a[t:2]=2 b[t:1]=0.5"},
		{"thousands", "a,y\n1.3k,u\n210,v\n", "", "y", "a[t:1]=1300 a[t:2]=210"},
		{"months", "d,e,y\n2024-05,Jan 2023,u\n2023-12,03/2022,v\n", "", "y",
			"d[t:1]=2024-05-01 d[t:2]=2023-12-01 e[t:1]=2023-01-01 e[t:2]=2022-03-01"},
		{"joined files", "a,b\n5,u\n\uFEFFa,b\n7,v\na,b\n9,v\n", "", "c2", "a[t:1]=5 a[t:2]=7 a[t:3]=9"},
		{"a key that is an attribute too", "k,y\na,u\nb,v\n", "key t(k)\ntext t(k)", "y", "k[t:a]=a k[t:b]=b"},
		{"money", "a,y\n\"$1,200\",u\n-$3.50,v\n", "", "y", "a[t:1]=1200 a[t:2]=-3.5"},
		{"accounts", "a,b,y\n\" $1,200.00 \",EUR 5,u\n($3.50),-7 EUR,v\n\" $-   \",EUR 0.5,u\n$ (2),\" - \",v\n", "", "y",
			"a[t:1]=1200 a[t:2]=-3.5 a[t:3]=0 a[t:4]=-2 b[t:1]=5 b[t:2]=-7 b[t:3]=0.5"},
		{"totals of money", "Rechnungsnummer;a;y\n51;1,50 €;u\n57;2 €;v\nSumme;3,50 €;\n", "", "y", "a[t:51]=1.5 a[t:57]=2"},
		{"totals in any language", "a,b,y\n" + strings.Repeat(",20,u\n", 8) + "Yhteensä,160,\n", "", "y",
			"b[t:1]=20 b[t:2]=20 b[t:3]=20 b[t:4]=20 b[t:5]=20 b[t:6]=20 b[t:7]=20 b[t:8]=20"},
		{"footnotes", "a,y\n5,u\n7,v\nTotal,\nSource: our books,\nEnd,\n", "", "y", "a[t:1]=5 a[t:2]=7"},
		{"a last row with a name only", "a,b,y\nx,1,u\nx,1,v\nAnn Lee,,\n", "", "y",
			"a[t:1]=x a[t:2]=x a[t:3]=Ann Lee b[t:1]=1 b[t:2]=1"},
		{"errors and months in German", "a;d;y\n#NV;1. März 2024;u\n#WERT!;02. Okt 24;v\n3;;u\n", "", "y",
			"a[t:3]=3 d[t:1]=2024-03-01 d[t:2]=2024-10-02"},
		{"a data frame's index", ",id,a,y\n0,7,1,u\n4,9,2,v\n", "", "y", "a[t:7]=1 a[t:9]=2"},
		{"codes", "zip,y\n0171,u\n171,v\n", "", "y", "zip[t:1]=0171 zip[t:2]=171"},
		{"units and totals", "w,y\nkg,\n1,u\n2,v\nTotal,3\n", "", "y", "w[t:1]=1 w[t:2]=2"},
		{"day first", "d,e,y\n31/01/2024,02/03/2024,u\n", "", "y", "d[t:1]=2024-01-31 e[t:1]=2024-03-02"},
		{"month first", "d,y\n1/31/24 2:05 PM,u\n", "", "y", "d[t:1]=2024-01-31 14:05:00"},
		{"month names", "d,y\n3-Feb-2001,u\n\"March 4, 2002\",v\n", "", "y", "d[t:1]=2001-02-03 d[t:2]=2002-03-04"},
		{"declared dates", "d,e,y\n01/02/2024,930105,u\n", "date t(d) mdy\ndate t(e) # packed", "y",
			"d[t:1]=2024-01-02 e[t:1]=1993-01-05"},
		{"declared key", "id,k,y\n1,a,u\n2,b,v\n", "key t(k)\nnumber t(id)", "y", "id[t:a]=1 id[t:b]=2"},
		{"declared reference", "k,up,y\na,,u\nb,a,v\n", "key t(k)\nreference t(up)->t", "y", "up[t:b t:a]"},
		{"no-break space", "a,y\nx\u00a0z,u\nx z,v\n", "", "y", "a[t:1]=x z a[t:2]=x z"},

		{"ambiguous date", "d,y\n01/02/2024,u\n", "", "y", `t.csv:2: "01/02/2024" in d may be 2024-02-01 or 2024-01-02`},
		{"ambiguous number", "a\ty\n1,234\tu\n", "", "y", `t.csv:2: "1,234" in a may be 1234 or 1.234`},
		{"points beside semicolons", "a;y\n1.250;u\n950;v\n", "", "y", `t.csv:2: "1.250" in a may be 1.250 or 1250`},
		{"no time", "k,y\n1,u\n", "time t(k)", "y", "s:1: the line has no effect: a table has one time"},
		{"a table as the target", "k,y\n1,u\n", "", "T", "T is hidden or is no link table"},
		{"no link", "k,y\na,u\n", "link t", "", "s:1: the line has no effect: a link table needs"},
		{"no columns", "k,y\na,u\n", "text t", "y", "s:1: the line has no effect"},
		{"two kinds", "k,y\n1,u\n", "text t(k)\nnumber t(k)", "y", "s:1: the line has no effect"},
		{"no key to refer to", "k,up,y\na,a,u\n", "key t()\nreference t(up) -> t", "y",
			"s:2: the line has no effect: t has no key"},
		{"unknown target", "age,y\n1,u\n", "", "aeg", `did you mean "age"?`},
		{"no such position", "1,2\n", "", "c7", "columns are c1 to c2"},
		{"false key", "k,y\na,u\na,v\n", "\nkey t(k)", "y", "s:2: t(k) is no key"},
		{"false kind", "k,y\na,u\n", "number t(k)", "y", `t.csv:2: "a" in k is no number`},
		{"bad statement", "k,y\na,u\n", "key t(k", "y", "s:1: a bracket is never closed"},
	} {
		folder := tableFolder(t, "t.csv", c.text, "s", c.schema)
		d, err := load.Open(t.Context(), filepath.Join(folder, "t.csv"),
			load.Options{As: "table", Target: c.target, Schema: filepath.Join(folder, "s")})
		if isError := !strings.Contains(c.want, "[") && c.want != ""; err != nil &&
			(!isError || !strings.Contains(err.Error(), c.want)) {
			t.Errorf("%s: %v", c.name, err)
		} else if err == nil && tableFacts(d.Structure) != c.want {
			t.Errorf("%s:\n got %s\nwant %s", c.name, tableFacts(d.Structure), c.want)
		}
	}
}

func TestReferencesByName(t *testing.T) {
	for want, tables := range map[string][]string{
		"Kunde[Aufträge:51 Kunden:13]": {"Kunden.csv", "Kunden-Nr.;Ort\n10;\n13;\n", "Aufträge.csv",
			"Auftrag;Kunde;x\n51;13;\n"},
		"user[posts:1 users:7]": {"users.json", `[{"id": 7}]`, "posts.jsonl",
			`{"id": 1, "user": 7} {"id": 2}`, "model.json", "{}"},
		"Kundennr[Aufträge:51 Kunden:13]": {"Kunden.csv", "id;Ort\n10;\n13;\n", "Aufträge.csv",
			"Auftragsnr;Kundennr;x\n51;13;\n"},
		"sku[orders:0 parts:b] sku[orders:1 parts:b]": {"parts.csv", ",sku,x\n0,a,\n1,b,\n", "orders.csv",
			",sku,x\n0,b,\n1,b,\n"},
	} {
		if got := tableFacts(openTables(t, tableFolder(t, tables...), load.Options{}).Structure); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestRepeatedID(t *testing.T) {
	const customers, tickets = "id,plan\n1,a\n2,b\n3,b\n", "id,customer_id\n1,1\n2,2\n3,2\n"
	with := func(row string) string { return tableFolder(t, "customer.csv", customers+row, "ticket.csv", tickets) }
	clean := openTables(t, with(""), load.Options{}).Structure
	known, _ := schema.Of(clean)
	for _, o := range []load.Options{{}, {Training: known}} {
		s := openTables(t, with("2,b\n"), o).Structure
		if tableFacts(s) != tableFacts(clean) || !strings.Contains(fmt.Sprint(s.Notes()), "customer.csv:5: the row with") {
			t.Errorf("a copied row gives %s and %q", tableFacts(s), s.Notes())
		}
	}
	for row, want := range map[string]string{"3,a\n": `customer.csv:5: the id "3" of customer comes again`,
		",a\n": "customer.csv:5: the id of customer is missing"} {
		if _, err := load.Open(t.Context(), with(row), load.Options{}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
		s := openTables(t, with(row), load.Options{Ignore: []string{"ticket.customer_id"}}).Structure
		if strings.Contains(tableFacts(s), "ticket:") || !strings.Contains(fmt.Sprint(s.Notes()), want) {
			t.Errorf("without the reference: %s and %q", tableFacts(s), s.Notes())
		}
	}
}

func TestIndexTakesKeysButNoNewRows(t *testing.T) {
	inFolder(t, map[string]string{
		"t.csv": "id,age,ok\n1,30,yes\n2,40,no\n", "new.csv": "id,age\n3,50\n", "keys.csv": "id,ok\n1,yes\n",
	})
	for _, target := range []string{"", "ok"} {
		if err := mustOpen(t, "t.csv", load.Options{As: "table", Target: target}).WriteIndex(t.Context(),
			target+"t.folx"); err != nil {
			t.Fatal(err)
		}
		d := mustOpen(t, target+"t.folx", load.Options{Target: "ok"})
		if _, err := d.Rows(t.Context(), "new.csv"); err == nil || !strings.Contains(err.Error(), "need the source tables") {
			t.Errorf("new rows: %v", err)
		}
		if rows, err := d.Rows(t.Context(), "keys.csv"); rows != nil || err != nil {
			t.Errorf("a list of keys: %v, %v", rows, err)
		}
	}
}

func TestDoubtfulCellsGetNotes(t *testing.T) {
	folder := tableFolder(t, "t.csv", "a,b,c\n1,Rome,1.3 kg\nabout 2,rome,2kg\n3,Rome,7\n4,Rome,2kg\n")
	notes := strings.Join(openTables(t, folder, load.Options{}).Structure.Notes(), "\n")
	for _, want := range []string{
		`t.csv:3: "about 2" is no number`, `t.csv:2: "1.3 kg" is no number`, `t.csv:3: b has both "Rome" and "rome"`,
	} {
		if !strings.Contains(notes, want) {
			t.Errorf("no note says %s:\n%s", want, notes)
		}
	}
}

func TestHiddenColumnsLeaveNoTrace(t *testing.T) {
	folder := tableFolder(t,
		append(shopCSV, "labels.csv", "person_id,label\n1,yes\n2.0,no\n", "broken.csv", "a,b\n1\n2,3\n4,5\n")...)
	o := load.Options{Target: "boss_id", Ignore: []string{"flights", "broken", "bags.kg", "Name", "years", "rich"},
		OtherFiles: []string{filepath.Join(folder, "labels.csv")}}
	d := openTables(t, folder, o)
	want := "knows[people:1 people:2] knows[people:1 people:3] knows[people:2 people:3] no[bags:1]=2 no[bags:2]=2 " +
		"person_id[bags:1 people:1] person_id[bags:2 people:1]"
	if got := tableFacts(d.Structure); got != want {
		t.Errorf(" got %s\nwant %s", got, want)
	}
	labels, err := d.ReadExamples(t.Context(), o.OtherFiles[0])
	if err != nil {
		t.Fatal(err)
	}
	if _, elements, err := labels.Resolve(d.Structure); err != nil || d.Structure.Name(elements[1]) != "people:2" {
		t.Errorf("a bare key names %v: %v", elements, err)
	}
}

func TestNewRowsAreReadAsTheOldOnes(t *testing.T) {
	folder := tableFolder(t, "train.csv", "size,code,y\n1,x,a\n1,7,b\n", "named.csv", "Y,CODE,Size\nb,07,3\n", "bare.csv",
		"3,07\n", "list.csv", "train:2,b\n")
	d := openTables(t, filepath.Join(folder, "train.csv"), load.Options{Target: "y"})
	known, _ := schema.Of(d.Structure)
	// The model's target counts, so "c2" below does not hide the second column.
	const want = "code[train:1]=07 size[train:1]=3"
	for file, label := range map[string]string{"named.csv": "b", "bare.csv": ""} {
		rows, err := d.Rows(t.Context(), filepath.Join(folder, file))
		if err != nil || rows == nil || tableFacts(rows.Structure) != want || rows.Examples.Labels[0] != label {
			t.Fatalf("%s: got %v, %v", file, rows, err)
		}
		if got := tableFacts(openTables(t, filepath.Join(folder, file),
			load.Options{Target: "c2", Training: known}).Structure); got != want {
			t.Errorf("%s as a structure: %s", file, got)
		}
	}
	if rows, err := d.Rows(t.Context(), filepath.Join(folder, "list.csv")); rows != nil || err != nil {
		t.Errorf("a list of examples is read as rows: %v", err)
	}
}

func TestNewRowsJoinTheDatabase(t *testing.T) {
	d := openTables(t, sqliteFile(t, shopSQL), load.Options{Target: "rich"})
	rows, err := d.Rows(t.Context(),
		filepath.Join(tableFolder(t, "new.csv", "id,name,boss_id\n7,Gus,2\n1,Ada,\n"), "new.csv"))
	if err != nil || rows == nil {
		t.Fatal(rows, err)
	}
	for _, want := range []string{"boss_id[people:7 people:2]", "name[people:1]=Ada", "knows[people:1 people:2]"} {
		if got := tableFacts(rows.Structure); !strings.Contains(got, want) ||
			fmt.Sprint(rows.Examples.Names) != "[people:7 people:1]" {
			t.Errorf("%v in %s lack %s", rows.Examples.Names, got, want)
		}
	}
}

func TestNewRowsComeFromTheTableOfTheTarget(t *testing.T) {
	folder := tableFolder(t, "people.csv", "id,age,rich\n1,30,yes\n",
		"new.json", `{"pets": [{"id": 5, "age": 2}], "people": [{"id": 2, "age": 40}]}`)
	d := openTables(t, filepath.Join(folder, "people.csv"), load.Options{Target: "rich"})
	rows, err := d.Rows(t.Context(), filepath.Join(folder, "new.json"))
	if err != nil || tableFacts(rows.Structure) != "age[people:2]=40" {
		t.Errorf("got %v, %v", rows, err)
	}
}

func TestSQLiteValues(t *testing.T) {
	for statements, want := range map[string]string{
		`CREATE TABLE t (k TEXT PRIMARY KEY, a TEXT, b BLOB, c REAL); INSERT INTO t VALUES ('x', 'NA', x'00', 0.1), ('y', ` +
			`'12', NULL, 9e999)`: "a[t:x]=NA a[t:y]=12 c[t:x]=0.1",
		`CREATE TABLE t (id TEXT, a TEXT); INSERT INTO t VALUES ('4', ` +
			`'1.50'), ('5', '')`: "a[t:4]=1.5",
		`CREATE TABLE t (k TEXT PRIMARY KEY, a INT); INSERT INTO t (rowid, k, a) VALUES ` +
			`(8, NULL, 1)`: "a[t:8]=1",
	} {
		if got := tableFacts(openTables(t, sqliteFile(t, statements), load.Options{}).Structure); got != want {
			t.Errorf("%s:\n got %s\nwant %s", statements, got, want)
		}
	}
}

func FuzzTables(f *testing.F) {
	f.Add(shopCSV[1], shopCSV[7], "key a(id)\nreference b(years) -> a", "rich")
	f.Add("Title\n\nd;n\n1.2.2003;1.234,5\n", "1 2\n", "date a(d) dmy", "")
	folder := f.TempDir()
	f.Fuzz(func(t *testing.T, a, b, statements, target string) {
		for name, text := range map[string]string{"a.csv": a, "b.csv": b, "schema": statements} {
			if err := os.WriteFile(filepath.Join(folder, name), []byte(text), 0o644); err != nil {
				t.Fatal(err)
			}
		}
		d, err := load.Open(t.Context(), folder, load.Options{Target: target, Schema: filepath.Join(folder, "schema")})
		if err != nil {
			return
		}
		known, err := schema.Of(d.Structure)
		if err != nil {
			t.Fatal(err)
		}
		again := openTables(t, folder, load.Options{Target: target, Training: known, Schema: filepath.Join(folder, "schema")})
		if tableFacts(again.Structure) != tableFacts(d.Structure) {
			t.Errorf("a model would read its own tables differently:\n%s\n%s", tableFacts(d.Structure),
				tableFacts(again.Structure))
		}
		_, _ = d.Rows(t.Context(), filepath.Join(folder, "b.csv")) // must not panic
	})
}

// BenchmarkTables reads 100,000 customers and their 1,000,000 orders.
func BenchmarkTables(b *testing.B) {
	var customers, orders strings.Builder
	customers.WriteString("id,country\n")
	orders.WriteString("id,customer_id,day,total,kind\n")
	for i := range 1_000_000 {
		if i < 100_000 {
			fmt.Fprintf(&customers, "%d,land %d\n", i, i%50)
		}
		fmt.Fprintf(&orders, "%d,%d,2020-01-%02d,%d.5,k%d\n", i, i*7919%100_000, 1+i%28, i%997, i%9)
	}
	folder := tableFolder(b, "customers.csv", customers.String(), "orders.csv", orders.String())
	database := sqliteFile(b, `CREATE TABLE customers (id INTEGER PRIMARY KEY, country TEXT);
		CREATE TABLE orders (id INTEGER PRIMARY KEY, customer_id INT REFERENCES customers, day DATE, total REAL, kind TEXT);
		WITH RECURSIVE n(i) AS (SELECT 0 UNION ALL SELECT i + 1 FROM n LIMIT 1000000)
		INSERT INTO orders SELECT i, i * 7919 % 100000, printf('2020-01-%02d', 1 + i % 28), i % 997 + 0.5, 'k' || (i % 9) FROM n;
		INSERT INTO customers SELECT id, 'land ' || (id % 50) FROM orders LIMIT 100000`)
	for name, path := range map[string]string{"csv": folder, "sqlite": database} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				openTables(b, path, load.Options{})
			}
		})
	}
}

func TestNewRowsMayLackUnusedColumns(t *testing.T) {
	file := filepath.Join(tableFolder(t, "new.csv", "id,name\n7,Gus\n"), "new.csv")
	for used, want := range map[string]string{
		"people_name": "<nil>", "boss_id": "lack the column boss_id", "people_boss_id": "lack the column boss_id",
	} {
		d := openTables(t, tableFolder(t, shopCSV...),
			load.Options{Target: "rich", Uses: func(name string) bool { return name == used }})
		rows, err := d.Rows(t.Context(), file)
		if !strings.Contains(fmt.Sprint(err), want) ||
			err == nil && !strings.Contains(tableFacts(rows.Structure), "name[people:7]=Gus") {
			t.Errorf("a model that uses %s: %v", used, err)
		}
	}
}

func TestHeaderOverrulesTheGuess(t *testing.T) {
	for header, c := range map[delimited.Header][2]string{
		delimited.WithHeader: {"2023,2024\n5,\n5,6\n", "2023[t:1]=5 2023[t:2]=5 2024[t:2]=6"},
		delimited.NoHeader:   {"name,5\nid,5\n", "c1[t:1]=name c1[t:2]=id c2[t:1]=5 c2[t:2]=5"},
	} {
		if got := tableFacts(openTables(t, tableFolder(t, "t.csv", c[0]), load.Options{Header: header}).Structure); got !=
			c[1] {
			t.Errorf("with %q: %s", header, got)
		}
	}
}

func TestRecordsWithATargetAreATable(t *testing.T) {
	folder := tableFolder(t, "t.json", `{"data": [{"kg": 1.125, "y": true}, {"kg": "2,5", "y": false}]}`, "new.json",
		"[\n{\n\"kg\": 3\n}\n]")
	d := openTables(t, filepath.Join(folder, "t.json"), load.Options{Target: "y"})
	rows, err := d.Rows(t.Context(), filepath.Join(folder, "new.json"))
	if got := tableFacts(d.Structure); got != "kg[t:1]=1.125 kg[t:2]=2.5" || rows == nil ||
		tableFacts(rows.Structure) != "kg[t:1]=3" {
		t.Errorf("got %s, and the new rows %v, %v", got, rows, err)
	}
}

func TestTablesInParts(t *testing.T) {
	inFolder(t, map[string]string{
		"db/towns.csv": "id\n1\n", "db/old/towns.csv": "id\n2\n",
		"db/sales/year=2023/part-0.csv": "id,town_id\n1,1\n", "db/sales/_SUCCESS": "",
		"db/sales/year=2023/part-01.csv": "",
		"bare/part-0.csv":                "ann,rome\nbob,rome\n", "bare/part-01.csv": "cy,bern\ndan,oslo\n",
		"db/sales/year=2024/a.csv": "kg,id,town_id\n5,2,1\n",
	})
	s := mustOpen(t, "db", load.Options{}).Structure
	const want = "kg[sales:2]=5 town_id[sales:1 towns:1] town_id[sales:2 towns:1] year[sales:1]=2023 year[sales:2]=2024"
	if got := tableFacts(s); got != want || fmt.Sprint(s.Notes()) != "[db: left out: old]" {
		t.Errorf("got %s and %q", got, s.Notes())
	}
	if s := mustOpen(t, "db/sales", load.Options{}).Structure; s.Size() != 2 || s.Name(1) != "sales:2" {
		t.Errorf("the folder by itself gives %s", tableFacts(s))
	}
	if _, err := load.Open(t.Context(), "bare", load.Options{}); !strings.Contains(fmt.Sprint(err), "header differs") {
		t.Errorf("a row passes for the header of one part: %v", err)
	}
}

func TestRareFormsOfSQLite(t *testing.T) {
	path := sqliteFile(t, `PRAGMA journal_mode = wal; CREATE TABLE t (id INTEGER PRIMARY KEY, at DATETIME);
		INSERT INTO t VALUES (1, '2024-01-31 10:00+02:00'); CREATE VIRTUAL TABLE doc USING fts5(body); CREATE VIEW v AS SELECT 1`)
	s := openTables(t, path, load.Options{}).Structure
	if got := tableFacts(s); got != "at[t:1]=2024-01-31 08:00:00" ||
		!strings.HasSuffix(fmt.Sprint(s.Notes()), "the virtual table doc, the view v]") {
		t.Errorf("got %s and %q", got, s.Notes())
	}
	if left, _ := os.ReadDir(filepath.Dir(path)); len(left) != 1 {
		t.Errorf("the folder holds %v", left)
	}
}

func TestAttributesAreReadAsAnyTable(t *testing.T) {
	for name, text := range map[string]string{
		"frame.csv":  ",id,kg\n0,1,5\n1,0,7\n",
		"report.csv": "Weights;\n\nnode;kg\n1;5,0\n0;7,0\nTotal;12,0\n",
		"list.json":  `[{"kg": 5, "id": 1}, {"kg": 7, "id": 0}]`,
	} {
		folder := tableFolder(t, "g", "0 1\n", name, text)
		d := openTables(t, filepath.Join(folder, "g"), load.Options{As: "edges", Attributes: filepath.Join(folder, name)})
		if got := tableFacts(d.Structure); got != "E[0 1] kg[0]=7 kg[1]=5" {
			t.Errorf("%s: %s", name, got)
		}
	}
}
