package xlsx_test

import (
	"archive/zip"
	"bytes"
	"io"
	"strings"
	"testing"

	"folearn/internal/structure/listing"
	"folearn/internal/structure/table"
	"folearn/internal/structure/table/internal/tabletest"
	"folearn/internal/structure/table/xlsx"
	"folearn/structure/schema"
)

func workbook(t testing.TB, rows string) []byte {
	var data bytes.Buffer
	w := zip.NewWriter(&data)
	for name, text := range map[string]string{
		`_rels\.rels`: `<R><Relationship Type="x/officeDocument" Target="b/book.xml"/></R>`,
		"b/book.xml": `<workbook xmlns:r="r"><sheets><sheet name="Sheet1" r:id="a"/><sheet name="old" state="hidden" r:id="a"/></sheets>
			<calcPr fullCalcOnLoad="1"/></workbook>`,
		"b/_rels/book.xml.rels": `<R><Relationship Id="a" Type="x/worksheet" Target="/b/s.xml"/>
			<Relationship Type="x/sharedStrings" Target="t.xml"/><Relationship Type="x/styles" Target="y.xml"/></R>`,
		"b/t.xml": `<sst><si><t>Report</t></si><si><r><t>da</t></r><r><t>y</t></r><rPh><t>guide</t></rPh></si></sst>`,
		"b/y.xml": `<s><numFmts><numFmt numFmtId="164" formatCode="0&quot; days&quot;[Red]"/>
			<numFmt numFmtId="165" formatCode="mmmm"/><numFmt numFmtId="166" formatCode="d &quot;days&quot; h:mm"/></numFmts>
			<cellXfs><xf numFmtId="0"/><xf numFmtId="22"/><xf numFmtId="164"/><xf numFmtId="165"/><xf numFmtId="166"/></cellXfs></s>`,
		"b/s.xml": "<worksheet><sheetData>" + rows + "</sheetData></worksheet>",
	} {
		part, err := w.CreateHeader(&zip.FileHeader{Name: name})
		if err == nil {
			_, err = io.WriteString(part, text)
		}
		if err != nil {
			t.Fatal(err)
		}
	}
	w.Close()
	return data.Bytes()
}

const sheet = `<row r="1"><c r="A1" t="s"><v>0</v></c></row>
	<row r="3"><c r="B3" t="s"><v>1</v></c><c t="inlineStr"><is><t> n </t></is></c><c t="str"><f>A1</f><v>ok</v></c></row>
	<row r="4"><c r="B4" s="1"><v>45322.5</v></c><c s="2"><v>1.1000000000000001</v></c><c t="b"><v>1</v></c></row>
	<row r="5"><c r="B5" s="1"/><c r="C5" t="e"><v>#DIV/0!</v></c></row>`

const merged = `<row><c t="str"><v>area</v></c><c t="str"><v>sales</v></c></row><row><c/><c><v>2023</v></c><c><v>2024</v></c></row>
	<row><c t="str"><v>north</v></c><c><v>1</v></c><c><v>2</v></c></row><row><c/><c><v>3</v></c><c><v>4</v></c></row><row><c/><c><v>5</v></c></row>
	<mergeCell ref="A1:A2"/><mergeCell ref="B1:C1"/><mergeCell ref="A3:A4"/>`

// grouped has a title, and a header whose upper row fills as few cells as a title might.
const grouped = `<row><c t="str"><v>Report</v></c></row>
	<row><c t="str"><v>area</v></c><c t="str"><v>sales</v></c></row>
	<row><c/><c t="str"><v>a</v></c><c t="str"><v>b</v></c><c t="str"><v>c</v></c></row>
	<row><c t="str"><v>north</v></c><c><v>1</v></c><c><v>2</v></c><c><v>3</v></c></row>
	<mergeCell ref="A1:D1"/><mergeCell ref="A2:A3"/><mergeCell ref="B2:D2"/>`

// titled has two titles side by side, above a header that is whole.
const titled = `<row><c t="str"><v>Report</v></c><c/><c/><c t="str"><v>May</v></c></row>
	<row><c t="str"><v>area</v></c><c t="str"><v>a</v></c><c t="str"><v>b</v></c>
	<c t="str"><v>c</v></c><c t="str"><v>d</v></c></row>
	<row><c t="str"><v>north</v></c><c><v>1</v></c><c><v>2</v></c><c><v>3</v></c><c><v>4</v></c></row>
	<mergeCell ref="A1:C1"/><mergeCell ref="D1:E1"/>`

const rare = `<row><c t="str"><v>a_x0020_b</v></c><c t="str"><v>_x005F_x0020_</v></c><c t="str"><v>c</v></c></row>
	<row><c s="1"><v>15</v></c><c s="4"><v>1.5</v></c><c><f>A1</f><v>0</v></c></row>
	<row><c s="3"><v>45292</v></c><c s="4"><v>2</v></c><c><f>A1</f><v>4</v></c></row>`

func TestNumbersKeepTheirValues(t *testing.T) {
	const rows = `<row><c t="str"><v>kg</v></c><c t="str"><v>mixed</v></c></row>
		<row><c><v>1.234</v></c><c><v>1.125</v></c></row><row><c><v>10.125</v></c><c t="str"><v>2,5</v></c></row>`
	db := new(table.Database)
	if err := xlsx.Read(db, workbook(t, rows), "t", "f", table.Options{}); err != nil {
		t.Fatal(err)
	}
	description, err := table.Describe(db, table.Options{})
	if err != nil {
		t.Fatal(err)
	}
	s, _, err := table.Build(db, description)
	if err != nil {
		t.Fatal(err)
	}
	const want = "kg(t:1)=1.234 kg(t:2)=10.125 mixed(t:1)=1.125 mixed(t:2)=2.5"
	if got := listing.Of(s); !strings.Contains(got, want) || s.Notes()[0] != "f: left out: the hidden sheet old" {
		t.Errorf("got %s and %q", got, s.Notes())
	}
}

func TestRead(t *testing.T) {
	for rows, want := range map[string]string{
		sheet:                                    "t: day [2024-01-31 12:00:00|]; n [1.1|#N/A]; ok [true|]",
		`<row r="2"><c t="s"><v>7</v></c></row>`: `f[Sheet1]:2: a cell refers to the text "7", which the workbook lacks`,
		`<row><c r="ZZZZ1"><v>7</v></c></row>`:   "f[Sheet1]:1: the row has more than 16384 columns",
		merged:                                   "t: area [north|north|]; sales 2023 [1|3|5]; sales 2024 [2|4|]",
		grouped:                                  "t: area [north]; sales a [1]; sales b [2]; sales c [3]",
		titled:                                   "t: area [north]; a [1]; b [2]; c [3]; d [4]",
		rare:                                     "t: a b [1900-01-15|2024-01-01]; _x0020_ [1.5|2]; c [|4]",
		"":                                       "f: the workbook holds no table",
	} {
		db := new(table.Database)
		if got := tabletest.Show(db, xlsx.Read(db, workbook(t, rows), "t", "f", table.Options{})); got != want {
			t.Errorf(" got %s\nwant %s", got, want)
		}
	}
}

func TestHeaderIsReadAsInTraining(t *testing.T) {
	for column, want := range map[string]string{
		"b":       "t: c1 [north]; a [1]; b [2]; c [3]",
		"sales b": "t: area [north]; sales a [1]; sales b [2]; sales c [3]",
	} {
		training := &schema.Schema{Tables: []*schema.Table{{Name: "t", Columns: []*schema.Column{{Name: column}}}}}
		db := new(table.Database)
		err := xlsx.Read(db, workbook(t, grouped), "t", "f", table.Options{Training: training})
		if got := tabletest.Show(db, err); got != want {
			t.Errorf(" got %s\nwant %s", got, want)
		}
	}
}

func FuzzRead(f *testing.F) {
	f.Add(sheet)
	f.Add(merged)
	f.Fuzz(func(t *testing.T, rows string) {
		if db := new(table.Database); xlsx.Read(db, workbook(t, rows), "t", "f", table.Options{}) == nil {
			tabletest.Build(t, db)
		}
	})
}
