package triples

import (
	"context"
	"fmt"
	"maps"
	"math/rand/v2"
	"strings"
	"testing"

	"folearn/internal/structure/listing"
	"folearn/structure"
)

const (
	turtleHead = "@prefix : <e:> . @prefix rdfs: <" + rdfs + "> . PREFIX owl: <" + owl + "> @prefix xsd: <" + xsd + "> .\n"
	xmlHead    = `<!DOCTYPE RDF [<!ENTITY e "e:">]><r:RDF xmlns="e:" xmlns:e="&e;" xmlns:r="` + rdf + `">` + "\n"
)

// read takes the syntax from the start of the text.
func read(text string, hidden ...string) (*structure.Structure, error) {
	reader := ReadNTriples
	if strings.HasPrefix(text, "<!") {
		reader, text = ReadRDFXML, text+"</r:RDF>"
	} else if strings.HasPrefix(text, "@") {
		reader = ReadTurtle
	}
	b := structure.NewBuilder()
	if err := reader(context.Background(), b, strings.NewReader(text), "in", hidden...); err != nil {
		return nil, err
	}
	return b.Build()
}

var rdfCases = []struct{ text, only, want string }{
	{turtleHead + `:a :p :b.c, 1.5, -2e1; ; :q [ :p 'x\u00e9' ], """a"b""" . :b\-1 :p true.`, "",
		`p(_:[1]|xé) p(e:a|-2e1) p(e:a|1.5) p(e:a|e:b.c) p(e:b-1|true) q(e:a|_:[1]) q(e:a|a"b) ` +
			`value(-2e1)=-20 value(1.5)=1.5`},
	{"@base <http://h/a/b?q> . <../é> <#p> (<c>) .", "p first", "first(_:[1]|http://h/a/c) p(http://h/é|_:[1])"},
	{turtleHead + `<a> <p> "a", "x"@EN-gb, "x"@en-GB, "x@en" .`, "", `p(a|"a") p(a|"x@en") p(a|x@en-GB)`},
	{turtleHead + `:a :p "2001-02-03Z"^^xsd:date, "2001-02-03T24:00:00Z"^^xsd:dateTimeStamp .`, "date",
		`date(2001-02-03T24:00:00Z)=2001-02-04 date(2001-02-03Z)=2001-02-03`},
	{turtleHead + `:p rdfs:domain :D; rdfs:range :R . :a :p :b, 1; a owl:Thing, :I .
		:I owl:equivalentClass [ owl:intersectionOf (:J :K) ] . :U owl:unionOf (:V :R) .`, "D R I J K U V Thing",
		"D(e:a) I(e:a) J(e:a) K(e:a) R(e:b) U(e:b)"},
	{xmlHead + `<Cook r:about="&e;a" e:nick="A" xml:lang="fr"><p r:nodeID="n"/><p><r:Description r:about="e:b"/></p>
		<q r:parseType="Resource"><r:li r:datatype="` + xsd +
		`int"> 4</r:li></q><s r:parseType="Literal"><b>&lt;</b></s></Cook>`,
		"Cook nick p q s _1 value",
		`Cook(e:a) _1(_:[1]| 4) nick(e:a|A@fr) p(e:a|_:n) p(e:a|e:b) q(e:a|_:[1]) s(e:a|<b xmlns="e:">&lt;</b>) value( 4)=4`},
	{"<e:a> <f:p> _:b <e:graph> . # c\n<e:a> <g:p> \"\" .", "", `f:p(e:a|_:b) g:p(e:a|"")`},
}

func TestReadRDF(t *testing.T) {
	for _, c := range rdfCases {
		if s, err := read(c.text); err != nil {
			t.Errorf("%s\n%v", c.text, err)
		} else if got := listing.Of(s, strings.Fields(c.only)...); got != c.want {
			t.Errorf("%s\n got %s\nwant %s", c.text, got, c.want)
		}
	}
}

func TestRefusedRDF(t *testing.T) {
	for text, want := range map[string]string{
		turtleHead + ":a :p :b\n:c :p :d .":                   `in:3: expected a full stop, but found ":c :p :d ."`,
		turtleHead + ":a foaf:p :b .":                         "in:2: the prefix foaf: is not declared",
		turtleHead + ":a :p 'x\n' .":                          "in:2: this string is never closed",
		turtleHead + `:a :p "a" . <a> :p 1 .`:                 "in:2: the relative IRI <a> is spelled like a literal",
		turtleHead + strings.Repeat("(", maxDepth+1):          "in:2: brackets are nested more than",
		"<e:a> <e:p> <e:b> .\n\"x\" <e:p> <e:b> .":            `in:2: the literal "x" stands where`,
		xmlHead + `<A><p><B/><B/></p></A>`:                    "in:2: the property p holds more than one",
		turtleHead + "@BASE <e:> .":                           "in:2: @BASE must be written in small letters",
		turtleHead + "PREFIX a.: <e:>":                        "in:2: expected a prefix that ends in a colon",
		turtleHead + "_:a:b :p :o .":                          "in:2: the label of the blank node _:a:b holds a colon",
		turtleHead + ":s :p :-o .":                            "in:2: in :-o, the - after",
		turtleHead + `:s :a\%b%2F :o%2 .`:                     "in:2: in :o%2, two hexadecimal digits",
		turtleHead + `<e:a\u0020b> :p :o .`:                   `in:2: the IRI "e:a b" holds a blank`,
		xmlHead + `<r:li/>`:                                   "in:2: rdf:li cannot be a node",
		xmlHead + `<A r:li="1"/>`:                             "in:2: rdf:li cannot be an attribute",
		xmlHead + `<A><r:about r:resource="e:b"/></A>`:        "in:2: rdf:about cannot be a property",
		xmlHead + `<A r:aboutEach="#b"/>`:                     "in:2: rdf:aboutEach was withdrawn",
		xmlHead + `<A r:ID="a"/><B r:ID="a"/>`:                `in:2: rdf:ID="a" is given twice`,
		xmlHead + `<A r:nodeID="_:a"/>`:                       "in:2: rdf:nodeID must be a name",
		xmlHead + `<A><p r:parseType="Literal" e:q="1"/></A>`: "in:2: a property that has its object in attributes takes no",
		xmlHead + `<A xmlns=""/>`:                             "in:2: A has no namespace",
		xmlHead + strings.Repeat("<A><p>", maxDepth/2+1):      "in:2: the document is nested more than",
	} {
		if _, err := read(text); err == nil || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("%.300s\n got %v\nwant %s", text, err, want)
		}
	}
}

func TestHiddenClassLeavesType(t *testing.T) {
	s, err := read(turtleHead+":a a :A, :B . :p owl:inverseOf :q .", "A")
	if err != nil || listing.Of(s, "type", "A") != "A(e:a) type(e:a|e:B)" ||
		!strings.HasSuffix(s.Notes()[0], "from inverseOf") {
		t.Errorf("got %s, %v", listing.Of(s), err)
	}
}

// TestHierarchy compares the classes with a fixed point found by repeating the one rule.
func TestHierarchy(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	for range 50 {
		text, below, members := turtleHead, [][2]int{}, map[[2]int]bool{}
		for x := range 6 {
			low, high, class := rng.IntN(7), rng.IntN(7), rng.IntN(7)
			text += fmt.Sprintf(":C%d rdfs:subClassOf :C%d . :x%d a :C%d .\n", low, high, x, class)
			below, members[[2]int{x, class}] = append(below, [2]int{low, high}), true
		}
		for range below {
			for member := range maps.Clone(members) {
				for _, pair := range below {
					if pair[0] == member[1] {
						members[[2]int{member[0], pair[1]}] = true
					}
				}
			}
		}
		s, err := read(text)
		if err != nil {
			t.Fatal(err)
		}
		got := listing.Of(s)
		for i := range 6 * 7 {
			if fact := fmt.Sprintf("C%d(e:x%d)", i/6, i%6); strings.Contains(got, fact) != members[[2]int{i % 6, i / 6}] {
				t.Fatalf("%s\n%s is wrong in %s", text, fact, got)
			}
		}
	}
}

func FuzzRDF(f *testing.F) {
	for _, c := range rdfCases {
		f.Add(c.text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if _, err := read(text); err != nil && !strings.HasPrefix(err.Error(), "in:") {
			t.Errorf("the error does not name the input: %v", err)
		}
	})
}
