package sequence

import (
	"fmt"
	"strings"
	"testing"

	"folearn/internal/structure/document"
	"folearn/structure"
)

// dump lists the strings with their names and labels, or returns the error.
func dump(set *Set, err error) string {
	if err != nil {
		return err.Error()
	}
	d := document.Of(set.Structure)
	if d.Kind() == document.String {
		return fmt.Sprint(set.Structure.Size(), " ", d.Context(1))
	}
	var parts []string
	for i := range d.Strings() {
		parts = append(parts, fmt.Sprintf("%s=%s:%s", set.Structure.Name(d.Head(i)), d.Context(d.Head(i)), set.Labels[i]))
	}
	return strings.Join(parts, " ")
}

func TestReadText(t *testing.T) {
	for text, want := range map[string]string{
		"ab\nc":   `4 a«b»\nc`,
		"aé€😀":    "4 a«é»€😀",
		"a\n\xff": "f:2: the text is not UTF-8; save it as UTF-8",
		"":        "f: there is no text",
	} {
		if got := dump(ReadText([]byte(text), "f")); got != want {
			t.Errorf("%q: got %s, want %s", text, got, want)
		}
	}
}

func TestMoreLettersThanAByteHolds(t *testing.T) {
	var text []rune
	for r := range rune(300) {
		text = append(text, '一'+299-r)
	}
	set, err := ReadText([]byte(string(text)), "f")
	if err != nil {
		t.Fatal(err)
	}
	letter := set.Structure.Attribute(document.Letter)
	for i, r := range text {
		if code, _ := letter.Code(structure.Element(i)); letter.Format(code) != string(r) {
			t.Fatalf("position %d is %s", i+1, letter.Format(code))
		}
	}
}

func TestReadFASTA(t *testing.T) {
	for _, c := range []struct{ text, target, want string }{
		{">one\r\nAC gt\r\n\r\nN-\r\n", "", "6 A«C»GTN-"},
		{"; note\n>a first\nAC\nG\n>b\n>c\nT", "", "a=ACG: b=: c=T:"},
		{">a kind=x\nAC\n>b other=y\nG\n", "kind", "a=AC:x b=G:"},
		{">a\nA\n>a\nC\n", "", "1=A: 2=C:"},
		{">a\nA\n>a:1\nC\n", "", `f: the name "a:1" is used twice, for strings or their positions`},
		{">a\nA\nC7\n", "", `f:3: "7" is not a letter of a sequence`},
		{"ACGT\n", "", "f:1: a FASTA file starts with a line such as >name; for plain text use Options.As \"string\""},
	} {
		if got := dump(ReadFASTA([]byte(c.text), "f", c.target)); got != c.want {
			t.Errorf("%q: got %s, want %s", c.text, got, c.want)
		}
	}
}

func TestReadTable(t *testing.T) {
	for _, c := range []struct{ text, target, want string }{
		{"abba,yes\nab,no\n", "", "1=abba:yes 2=ab:no"},
		{"Label;String\nx;abba\ny;\"a;b\"\n", "", "1=abba:x 2=a;b:y"},
		{"p\tabba\t1\nq\tab\t0\n", "", "p=abba:1 q=ab:0"},
		{"kind,dna\nx,ACG\n,TT\n", "kind", "1=ACG:x 2=TT:"},
		{"name,string\np,ab\nq,ba\n", "", "p=ab: q=ba:"},
		{"id,string,label,note\np,ab,x,old\nq,ba,y,new\n", "", "p=ab:x q=ba:y"},
		{"abba\nab\n", "", "1=abba: 2=ab:"},
		{"% c\n@relation r\n@attribute 'n' string\n@attribute a {A}\n@attribute b {C}\n@attribute Class {x}\n@DATA\n" +
			"p1,A,C,x\n% c\np2,C,C,?\n", "", "p1=AC:x p2=CC:"},
		{"aa,bb,cc,dd,yes\nee,ff,gg,hh,no\n", "",
			"f: the table should have a string, a label and at most a name in each row; call the columns name, string and " +
				"label, and Options.Ignore the others"},
	} {
		if got := dump(ReadTable([]byte(c.text), "f", c.target, nil, "")); got != c.want {
			t.Errorf("%q: got %s, want %s", c.text, got, c.want)
		}
	}
}

func FuzzRead(f *testing.F) {
	f.Add(">a k=1\nACgt\n>b\nT\n")
	f.Add("name,string,k\np,ab,1\n")
	f.Add("@attribute a x\n@attribute k y\n@data\nA,b\n")
	f.Fuzz(func(t *testing.T, text string) {
		for _, target := range []string{"", "k"} {
			if dump(ReadFASTA([]byte(text+"\n>z\nAA"), "f", target)) == "" ||
				dump(ReadTable([]byte(text), "f", target, nil, "")) == "" {
				t.Error("there is neither a string nor an error")
			}
		}
	})
}
