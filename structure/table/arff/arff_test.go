package arff_test

import (
	"strings"
	"testing"

	"folearn/structure/table"
	"folearn/structure/table/arff"
	"folearn/structure/table/internal/tabletest"
)

const header = "% votes\r\n@RELATION r\r\n@attribute 'a b' {no, 'yes,\\'s'}\r\n@Attribute n REAL\r\n@attribute d date \"yyyy-MM-dd\"\r\n@data\r\n"

func TestRead(t *testing.T) {
	for rows, want := range map[string]string{
		"no, 1.5,2020-01-02 % why\n'yes,\\'s',?,?": "t: a b text [no|yes,'s]; n number [1.5|NULL]; d [2020-01-02|NULL]",
		"{1 4}\r{0 '?'}, {2}":                      "t: a b text [no|?]; n number [4|0]; d [|]",
		"no,1":                                     "f:7: the row has 2 values, but there are 3 attributes",
		"\nno,x,?":                                 `f:8: "x" in n is no number`,
		"{3 x}":                                    `f:7: "3" is no index of an attribute, from 0 to 2`,
		"'no,1,?":                                  "f:7: a quote is never closed",
	} {
		db := new(table.Database)
		if got := tabletest.Show(db, arff.Read(db, strings.NewReader(header+rows), "t", "f")); got != want {
			t.Errorf("%q:\n got %s\nwant %s", rows, got, want)
		}
	}
}

func FuzzRead(f *testing.F) {
	f.Add(header + "no,1,?\n{1 2}")
	f.Fuzz(func(t *testing.T, text string) {
		if db := new(table.Database); arff.Read(db, strings.NewReader(text), "t", "f") == nil {
			tabletest.Build(t, db)
		}
	})
}
