package dump_test

import (
	"fmt"
	"strings"
	"testing"

	"folearn/internal/structure/table"
	"folearn/internal/structure/table/dump"
	"folearn/internal/structure/table/internal/tabletest"
)

const sqliteDump = `PRAGMA foreign_keys=OFF;
BEGIN TRANSACTION;
CREATE TABLE [a b] (id INTEGER PRIMARY KEY, "key" TEXT DEFAULT 'it''s', kg REAL, twice AS (2 * kg), up REFERENCES "A B" ON DELETE SET DEFAULT);
INSERT INTO "a b" VALUES(4,replace('x\ny','\n',char(10)),0.10000000000000000555,NULL);
INSERT INTO "a b" (kg, up) VALUES(-2, 4), (1e999, 5);
INSERT INTO sqlite_schema(type,name)VALUES('table','doc');
CREATE TABLE IF NOT EXISTS 'doc_data'(id INTEGER PRIMARY KEY, block BLOB);
INSERT INTO doc_data VALUES(1,X'01');
CREATE TRIGGER log AFTER INSERT ON "a b" BEGIN SELECT CASE new.end WHEN 1 THEN 2 END; INSERT INTO "a b" (kg) VALUES(9); END;
DELETE FROM sqlite_sequence;
ATTACH 'other.db' AS other;
COMMIT;`

const postgresDump = `\restrict abc
SELECT pg_catalog.set_config('search_path', '', false);
CREATE FUNCTION public.f() RETURNS void AS $_$ BEGIN INSERT INTO t VALUES (9); END $_$;
CREATE TABLE public.t (id integer NOT NULL, c character(3) DEFAULT 'x'::bpchar, ok boolean, tags text[], note text) PARTITION BY RANGE (id);
CREATE TABLE public.t1 (id integer NOT NULL, c character(3), ok boolean, tags text[], note text);
CREATE TABLE other.t (t_id bigint, at timestamp(0) with time zone);
ALTER TABLE ONLY public.t ATTACH PARTITION public.t1 FOR VALUES FROM (1) TO (9);
COPY public.t1 (id, c, ok, tags, note) FROM stdin;
1	a  	t	{x}	one\ttwo\\
2	\N	f	\N	
\.
COPY other.t FROM PROGRAM 'date';
\! date
INSERT INTO other.t VALUES (1, '2024-01-31 10:00:00+02'::timestamp with time zone);
INSERT INTO public.t (id, ok, note) VALUES (3, true, E'\u00e9\'');
ALTER TABLE ONLY public.t ADD CONSTRAINT k PRIMARY KEY (id);
ALTER TABLE ONLY other.t ADD CONSTRAINT f FOREIGN KEY (t_id) REFERENCES public.t(id) ON DELETE CASCADE;`

var mysqlDump = strings.ReplaceAll(`/*M!999999\- enable the sandbox mode */
/*!40101 SET NAMES utf8mb4 */;
# a comment
DROP TABLE IF EXISTS ´t´;
CREATE TABLE ´t´ (´id´ int(11) AUTO_INCREMENT, ´s´ enum('a,b','c''s') COMMENT 'PRIMARY KEY', ´on´ bit(1), ´d´ date, ´raw´ blob,
  PRIMARY KEY (´id´), KEY ´i´ (´s´(2))) ENGINE=InnoDB;
/*!40000 ALTER TABLE ´t´ DISABLE KEYS */;
INSERT INTO ´t´ VALUES (1,'c\'s',_binary '\0','0000-00-00',0xFF),(NULL,"a,b",b'1','2024-01-31','a');
DELIMITER ;;
/*!50003 CREATE*/ /*!50017 DEFINER=´u´@´h´*/ /*!50003 TRIGGER log BEFORE INSERT ON t FOR EACH ROW BEGIN IF 1 THEN DELETE FROM t; END IF; END */;;
DELIMITER ;
LOAD DATA INFILE 'more.csv' INTO TABLE t;`, "´", "`")

const two = "CREATE TABLE t (a int, b text);\nINSERT INTO t VALUES (1, 'x');\n"

var cases = map[string]string{
	sqliteDump: "a b: id [4|5|6]; key [x\ny|it's|it's]; kg [0.1|-2|NULL]; twice [NULL|NULL|NULL]; up [NULL|4|5]" +
		" [id] [up]->a b [f: left out: the computed values of twice, the virtual table doc, the trigger log, " +
		"ATTACH on line 11]",
	postgresDump: "t: id [1|2|3]; c text [a|NULL|x]; ok text [true|false|true]; tags id [{x}|NULL|NULL]; note text " +
		"[one\ttwo\\||é']\n" +
		"other_t: t_id [1]; at [2024-01-31 10:00:00+02] [id] [] [t_id]->t" +
		" [f: left out: the function f, COPY on line 12, \\! on line 13]",
	mysqlDump: "t: id [1|2]; s text [c's|a,b]; on [0|1]; d [NULL|2024-01-31]; raw id [ff|61] [id]" +
		" [f: left out: the trigger log, LOAD on line 12]",
	"insert into t (a, b) values (1, 'x\\')":       "t: a [1]; b [x\\] [] []",
	two + "ALTER TABLE t ADD c int DEFAULT (7);":   "t: a [1]; b [x]; c [7] [] []",
	two + "DROP TABLE t; CREATE TABLE t (c date);": "t: c date [] [] []",
	two + "CREATE TABLE u (c int) INHERITS (t); INSERT INTO u VALUES (2, 'y', 3);": "t: a [1|2]; b [x|y] [] " +
		"[f: left out: the column c of u, whose rows are read as rows of t]",
	two + "UPDATE t SET a = 2;": "f:3: UPDATE is not run; load the dump into a " +
		"database, and read that",
	two + "UPDATE OR IGNORE t SET a = 2;": "f:3: UPDATE is not run; load the dump into a database, and read that",
	two + "DELETE LOW_PRIORITY FROM t;":   "f:3: DELETE is not run; load the dump into a database, and read that",
	two + "TRUNCATE u, t;":                "f:3: TRUNCATE is not run; load the dump into a database, and read that",
	"CREATE TABLE t (v character varying(3), c character(3)); INSERT INTO t VALUES ('a ', 'a ');": "t: v [a ]; " +
		"c text [a] [] []",
	two + "INSERT INTO t SELECT * FROM t;": "f:3: INSERT is read only with VALUES; load the dump " +
		"into a database, and read that",
	two + "INSERT INTO t VALUES (1 + 1, 'x');":                 `f:3: expected ')', not "+"`,
	two + "INSERT INTO t VALUES (now(), 'x');":                 `f:3: expected a constant, not "now"`,
	two + "INSERT INTO t VALUES (2);":                          "f:3: the row has 1 values, but t takes 2",
	two + "INSERT INTO t VALUES (2, 'y'":                       "f:3: expected ')', but the file ends; is it cut off?",
	two + "INSERT INTO t VALUES (2, 'y') INSERT INTO t VALUES": `f:3: expected a semicolon, not "INSERT"`,
	two + "COPY t FROM stdin;\n2\ty\n": `f:5: the rows of t do not end with \.; is ` +
		`the file cut off?`,
	two + "INSERT INTO t VALUES (2, '\xe9');": "f:3: a text in b is not UTF-8; name the file's " +
		"encoding with Options.Encoding",
	"CREATE TABLE t (a int, PRIMARY KEY (b));": `f: a key of t has the column "b", which the table lacks`,
	"INSERT INTO t VALUES (1);": "f:1: the rows of t come without its definition or the " +
		"names of its columns",
	"SELECT 1;": "f: it has no table",
}

func TestRead(t *testing.T) {
	for text, want := range cases {
		db, err := dump.Read([]byte(text), "f", table.Options{})
		got := tabletest.Show(db, err)
		if err == nil {
			for _, table := range db.Tables {
				got += fmt.Sprint(" ", table.Key)
				for _, r := range table.References {
					got += fmt.Sprint(" ", r.Columns, "->", r.Table)
				}
			}
			got += fmt.Sprint(" ", db.Notes)
		}
		if got != want {
			t.Errorf("%.60q:\n got %q\nwant %q", text, got, want)
		}
	}
}

func FuzzRead(f *testing.F) {
	for text := range cases {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if db, err := dump.Read([]byte(text), "f", table.Options{}); err == nil {
			tabletest.Build(t, db)
		}
	})
}

func BenchmarkRead(b *testing.B) {
	text := []byte("PRAGMA a; CREATE TABLE t (id INTEGER PRIMARY KEY, day DATE, total REAL, kind TEXT);\n")
	for i := range 200_000 {
		text = fmt.Appendf(text, "INSERT INTO t VALUES(%d,'2020-01-%02d',%d.5,'k%d');\n", i, 1+i%28, i%997, i%9)
	}
	b.SetBytes(int64(len(text)))
	for b.Loop() {
		if _, err := dump.Read(text, "f", table.Options{}); err != nil {
			b.Fatal(err)
		}
	}
}
