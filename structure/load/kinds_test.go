package load_test

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"folearn/structure/load"
	"folearn/structure/schema"
)

// columnValues reads a table with the one attribute v, and returns its values or else the error.
func columnValues(t *testing.T, cells string, known *schema.Schema) (string, *schema.Schema) {
	t.Helper()
	text := "id;v\n"
	for i, cell := range strings.Fields(cells) {
		text += fmt.Sprintf("%d;%s\n", i+1, cell)
	}
	d, err := load.Open(t.Context(), tableFolder(t, "t.csv", text), load.Options{Training: known})
	if err != nil {
		return err.Error(), nil
	}
	var values []string
	for _, code := range d.Structure.Attribute("v").All() {
		values = append(values, d.Structure.Attribute("v").Format(code))
	}
	description, _ := schema.Of(d.Structure)
	return strings.Join(values, " "), description
}

func TestTruthValuesInOneColumn(t *testing.T) {
	for cells, want := range map[string]string{
		"yes Yes no yes N no TRUE 1": "yes yes no yes no no yes yes",
		"True true True NA False":    "True True True False",
		"F M f":                      "F M f",
		"f n y":                      "f n y",
		"yes no no -":                "yes no no -",
		"-1 0 1":                     "-1 0 1",
	} {
		if got, _ := columnValues(t, cells, nil); got != want {
			t.Errorf("%s: got %s, want %s", cells, got, want)
		}
	}
}

func TestTruthValuesInNewData(t *testing.T) {
	for _, c := range []struct{ old, fresh, want string }{
		{"true false", "t f T", "true false true"},
		{"true false", "1 0", "true false"},
		{"Y N", "TRUE FALSE", "Y N"},
		{"0 1", "yes no", "1 0"},
		{"0 1", "2 1", "2 1"},
		{"yes no", "yes maybe", "yes maybe"},
		{"yes no", "F M", `v held "yes" and "no" in training, but here "F" stands among other values`},
		{"F M", "false true", "false true"},
	} {
		_, known := columnValues(t, c.old, nil)
		if got, _ := columnValues(t, c.fresh, known); !strings.HasSuffix(got, c.want) {
			t.Errorf("%s after %s: got %s, want %s", c.fresh, c.old, got, c.want)
		}
	}
	_, first := columnValues(t, "yes no", nil)
	first.Version, first.Tables[0].Column("v").Truth = 1, nil
	if got, _ := columnValues(t, "yes yes Yes no", first); got != "yes yes Yes no" {
		t.Errorf("a schema of version 1 reads %s", got)
	}
}

// rowsOf writes a header and n rows, each from its number.
func rowsOf(header string, n int, row func(i int) string) string {
	lines := []string{header}
	for i := range n {
		lines = append(lines, row(i))
	}
	return strings.Join(lines, "\n")
}

func TestIDsAndReferences(t *testing.T) {
	folder := tableFolder(t,
		"trips.csv", rowsOf("km,plate,dest,tripID,yearID,driver_id,late", 40, func(i int) string {
			return fmt.Sprintf("%d,P%d,%s,%c,%d,%d,%d", i%7, i%10, []string{"AB", "CD", "17", "EF", "GH"}[i%5], 'a'+i%3,
				1990+i%9, i/2, i%2)
		}),
		"cars.csv", rowsOf("plate,copy,built", 7, func(i int) string { return fmt.Sprintf("P%d,P%[1]d,%d", i, 2000+i) }),
		"towns.csv", "short,alt\nAB,5\n17,6\nCD,7\nEF,8\n",
		"zones.csv",
		rowsOf("fee,yearID,tripID", 9, func(i int) string { return fmt.Sprintf("%d,%d,%c", i%2, 1990+i, 'a'+i%3) }),
		"prose.csv", "u,v\n0.5,0.5\n0.5,0.5\n")
	s := openTables(t, folder, load.Options{Target: "late"}).Structure
	description, _ := schema.Of(s)
	got := description.String() + strings.Join(s.Notes(), "\n")
	for _, want := range []string{
		"reference trips(plate) -> cars(plate)", "reference trips(dest) -> towns(short)",
		"text cars(copy)", "number trips(km, yearID)", "text trips(tripID)", "formulas do not use them: trips(driver_id)",
		"no join reaches zones; in a file for Options.Schema, `reference trips(yearID) -> zones(yearID)`",
		"no join reaches prose; in a file for Options.Schema, a line such as `reference prose(COLUMN) -> trips(COLUMN)`",
	} {
		if !strings.Contains(got, want) {
			t.Errorf("%q is not in\n%s", want, got)
		}
	}
}

func TestNewRowsMayBeSpelledInAnotherWay(t *testing.T) {
	folder := tableFolder(t, "t.csv", "id;boss_id;kg;day;y\n1;;1.250,5;13.01.2024;u\n2;1;2,5;02.03.2024;v\n")
	file := filepath.Join(tableFolder(t, "new.csv", "id,boss_id,kg,day\n3,2,1.5,1/31/2024\n"), "new.csv")
	rows, err := openTables(t, folder, load.Options{Target: "y"}).Rows(t.Context(), file)
	const want = "day[t:2]=2024-03-02 day[t:3]=2024-01-31 kg[t:1]=1250.5 kg[t:2]=2.5 kg[t:3]=1.5"
	if err != nil || !strings.HasSuffix(tableFacts(rows.Structure), want) {
		t.Errorf("got %v, %v", rows, err)
	}
}

func TestNewValuesMatchKnownOnesInAnyCase(t *testing.T) {
	_, known := columnValues(t, "gold GOLD tin tin", nil)
	known.Tables[0].Column("v").Values, known.Tables[0].Column("v").Others = []string{"gold"}, []string{"GOLD"}
	if got, _ := columnValues(t, "Gold GOLD gold Tin", known); got != "gold GOLD gold Tin" {
		t.Errorf("got %s", got)
	}
}

func TestCopiesOfTheTargetAreHidden(t *testing.T) {
	folder := tableFolder(t, "person.csv", "id,rich\n1,yes\n2,no\n3,\n",
		"profile.csv", "person_id,Rich\n1,high\n2,low\n",
		"visit.csv", "person_id,rich\n1,1\n1,1\n2,0\n3,1\n",
		"friend.csv", "person_id,rich\n1,yes\n1,no\n")
	o, index := load.Options{Target: "Person.RICH"}, filepath.Join(t.TempDir(), "index")
	if err := openTables(t, folder, load.Options{}).WriteIndex(t.Context(), index); err != nil {
		t.Fatal(err)
	}
	if s := openTables(t, index, o).Structure; len(s.Attributes()) != 1 || s.Attribute("friend_rich") == nil {
		t.Errorf("an index gives %s", tableFacts(s))
	}
	for range 2 {
		s := openTables(t, folder, o).Structure
		if all := s.Attributes(); len(all) != 1 || s.Attribute("friend_rich") == nil {
			t.Errorf("with the known tables %v: %s", o.Training, tableFacts(s))
		}
		o.Training, _ = schema.Of(s)
	}
}

func TestIgnoreTakesAReferenceInAnyCase(t *testing.T) {
	s := openTables(t, tableFolder(t, shopCSV...), load.Options{Ignore: []string{"Bags.Person_ID_No"}}).Structure
	if s.Relation("person_id_no", 2) != nil || s.Relation("bags_person_id", 2) == nil {
		t.Errorf("got %s", tableFacts(s))
	}
}

func TestLinkTableAsTarget(t *testing.T) {
	x := openTables(t, tableFolder(t, shopCSV...), load.Options{Target: "Knows"}).Examples
	if got := spell(x); got != "people:1|people:2=true people:1|people:3=true people:2|people:3=true" {
		t.Errorf("got %s", got)
	}
}

func TestLinesAboutTime(t *testing.T) {
	const lines = "time bags(person_id)\n|time flights(day)\nplanned flights(day)\n|time people()\n"
	file := filepath.Join(tableFolder(t, "s", strings.ReplaceAll(lines, "|", "")), "s")
	description, _ := schema.Of(openTables(t, tableFolder(t, shopCSV...), load.Options{Schema: file}).Structure)
	for want := range strings.SplitSeq(lines, "|") {
		if !strings.Contains(description.String(), want) {
			t.Errorf("%q is not in\n%s", want, description)
		}
	}
}

func TestIndexWithOtherTruthWordsIsRefused(t *testing.T) {
	_, known := columnValues(t, "true false", nil)
	folder := tableFolder(t, "t.csv", "id,v\n1,t\n2,f\n")
	index := filepath.Join(folder, "t.folx")
	if err := openTables(t, folder, load.Options{}).WriteIndex(t.Context(), index); err != nil {
		t.Fatal(err)
	}
	if _, err := load.Open(t.Context(), index, load.Options{Training: known}); !strings.Contains(fmt.Sprint(err),
		`has ["f" "t"] in v`) {
		t.Errorf("got %v", err)
	}
}

func TestAccentsOfADatabaseAreComposedForAModelOfAFile(t *testing.T) {
	_, known := columnValues(t, "Nîmes Rome", nil)
	path := sqliteFile(t, "CREATE TABLE t (id INTEGER PRIMARY KEY, v TEXT); INSERT INTO t VALUES (1, 'Ni\u0302mes')")
	if got := tableFacts(openTables(t, path, load.Options{Training: known}).Structure); got != "v[t:1]=Nîmes" {
		t.Errorf("got %+q", got)
	}
}
