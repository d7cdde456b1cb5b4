package export_test

import (
	"errors"
	"fmt"
	"regexp"
	"strings"
	"testing"

	"folearn/logic"
	"folearn/logic/export"
)

func ExampleProlog() {
	program, _ := export.Prolog(export.Of(logic.MustParse("exists z (parent(x, z) & parent(z, y)) & !tall(y)")))
	_, clauses, _ := strings.Cut(program, "\n\nconcept")
	fmt.Print("concept", clauses)
	// Output:
	// concept(X, Y) :-
	//     parent(X, Z),
	//     parent(Z, Y),
	//     \+ (tall(Y)).
}

func ExampleSQL() {
	query, _ := export.SQL(export.Of(logic.MustParse("red(x)")), export.SQLOptions{View: "reds"})
	fmt.Print(query)
	// Output:
	// CREATE VIEW "reds" AS
	// SELECT DISTINCT x."c1" AS "x"
	// FROM "element" AS x, "red" AS l
	// WHERE l."c1" = x."c1";
}

func ExampleLaTeX() {
	text, _ := export.LaTeX(export.Of(logic.MustParse(`exists>=2 z1 (E(x, z1) & z1 != "R&D")`)))
	fmt.Print(text)
	// Output:
	// \begin{align*}
	// \varphi(x) &:= \exists^{\geq 2} z_{1}\, \bigl(E(x, z_{1}) \land z_{1} \neq \text{``R\&D''}\bigr)
	// \end{align*}
}

func ExampleTPTP() {
	text, _ := export.TPTP(export.Of(logic.MustParse("exists>=2 z E(x, z)")))
	fmt.Print(text)
	// Output:
	// % exists>=2 z E(x, z)
	// fof(axiom_1, axiom, ! [X] : (is_concept(X) <=> ? [Z, Z1] : (r_E(X, Z) & r_E(X, Z1) & (Z != Z1)))).
}

func TestRefusalsNameTheirCause(t *testing.T) {
	sql := func(c export.Concept) (string, error) { return export.SQL(c, export.SQLOptions{}) }
	for _, c := range []struct {
		write      func(export.Concept) (string, error)
		text, want string
	}{
		{sql, `exists set X x in X`, "SQL cannot express a set"},
		{sql, `prime(#(z).(E(x, z)))`, "the numerical predicate prime"},
		{sql, `kind(x) = "a\u0000"`, "NUL"},
		{export.Prolog, `x < y`, "the order of elements"},
		{export.Prolog, `halt(x)`, "a relation named halt/1"},
		{export.Prolog, "`:`(x, y)", "a relation named ':'/2"},
		{export.SMTLIB, `sum(z: a(z)).(E(x, z)) > 1`, "SMT-LIB cannot express a sum"},
		{export.SMTLIB, `#(z).(E(x, z)) > #(z).(E(z, x))`, "a count"},
		{export.SMTLIB, `exists>=1000 z E(x, z)`, "a threshold above"},
		{export.SMTLIB, `reach(x, y)`, "a transitive closure"},
		{export.TPTP, `exists $n a(x) = 2 * $n`, "a number variable"},
		{export.TPTP, `kind(x) < "b"`, "TPTP cannot express the order of texts"},
	} {
		concept := export.Of(logic.MustParse(c.text))
		concept.Definitions = []logic.Definition{{Name: "reach", Vars: []logic.Var{"x", "y"}, Closure: "E"}}
		_, err := c.write(concept)
		if _, ok := errors.AsType[*export.UnsupportedError](err); !ok || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s: %v, want %s", c.text, err, c.want)
		}
	}
}

func TestSymbolsReadBack(t *testing.T) {
	for _, text := range []string{"E/2", "a/b c/0", "Total/1 number 2", "value/1 number -1 name", "born/2 date"} {
		var symbol export.Symbol
		check(t, symbol.UnmarshalText([]byte(text)))
		if again, _ := symbol.MarshalText(); string(again) != text {
			t.Errorf("%s reads back as %s", text, again)
		}
	}
	for _, text := range []string{"", "E", "E/-1", "E/99999999", "a/1 colour", "a/1 number x"} {
		if err := new(export.Symbol).UnmarshalText([]byte(text)); err == nil {
			t.Errorf("%q is accepted", text)
		}
	}
}

func TestDeepNestingKeepsTheOutputLinear(t *testing.T) {
	f := logic.MustParse(strings.Repeat("a(x) > 1 <-> ", 500) + "red(x)")
	for _, write := range []func(export.Concept) (string, error){export.Prolog, export.SMTLIB, export.TPTP} {
		c := export.Of(f)
		c.Vocabulary = export.Vocabulary{}
		text, err := write(c)
		if code := regexp.MustCompile(`(?m)^[%;] .*\n`).ReplaceAllString(text, ""); err != nil || len(code) > 200_000 {
			t.Errorf("%d bytes without the comments, %v", len(code), err)
		}
	}
}
