package logic_test

import (
	"errors"
	"reflect"
	"strings"
	"testing"

	"folearn/logic"
)

func TestParseAndPrint(t *testing.T) {
	for _, c := range []struct{ text, printed string }{
		{`exists z (E(x1, z) & E(x2, z) & z != "Carol")`, ""},
		{`∃z (E(x,z) ∧ ¬red(z)) → ∀w (w ≠ x ∨ a(w) ≤ 2) ↔ b(x) ≥ 1`,
			`(exists z (E(x, z) & !red(z)) -> forall w (w != x | a(w) <= 2)) <-> b(x) >= 1`},
		{`not a(x) and b(x) or c(x)`, `(!a(x) & b(x)) | c(x)`},
		{`a() -> b() -> c()`, `a() -> (b() -> c())`},
		{`a(x) & exists z. b(z) | c(z)`, `a(x) & exists z (b(z) | c(z))`},
		{`E(7, 007) & x = 1.0 & w(x, -2.50) = 1.0 & zip(x) != 01234`,
			`E(7, "007") & x = "1.0" & w(x, "-2.50") = 1 & zip(x) != "01234"`},
		{`!x = y`, `!(x = y)`},
		{`exists>=3 z E(x, z)`, ""},
		{`∃≥3 z, w E(w, z)`, `exists>=3 z, w E(w, z)`},
		{`#(z).E(x, z) % 2 = 0`, `#(z).(E(x, z)) % 2 = 0`},
		{`sum(y: a(y)).(E(x, y)) <= sum(y: a(y)).(!E(x, y))`, ""},
		{`Σ(y, z: a(y) * b(y, z)).(true) > 0.50`, `sum(y, z: a(y) * b(y, z)).(true) > 0.5`},
		{`(1 + 2) * 3 - (4 - -5) = -a(x) + 1e3`, `(1 + 2) * 3 - (4 - -5) = 0 - a(x) + 1000`},
		{`exists $n ($n * 2 = #(z).(E(x, z)) & prime($n))`, ""},
		{`exists set X forall y (y in X <-> y < x)`, ""},
		{`sum(x, y) & set(x) & prime(x) & exists z in(z, x) & sum(x) > 1`, ""},
		{"true(x) & `not`(x) & `a b`(x) & `a``b`(x)", "`true`(x) & `not`(x) & `a b`(x) & `a``b`(x)"},
		{`x = "a\"b\\\n\u00e9\ud83d\ude00\xff\/"`, `x = "a\"b\\\né😀\xff/"`},
		{`(a() & b()) & c()`, ""},
		{`∀x: ~a(x) => b(x) /\ ⊤ \/ ⊥`, `forall x (!a(x) -> (b(x) & true) | false)`},
		{`∃x₁∃x' [x₁ <> x′ ⇔ a(x') ⩽ 2]`, `exists x1 exists x' (x1 != x' <-> a(x') <= 2)`},
		{`∃!x a(x) & ∄y b(y) & exists!=1 z c(z)`, `exists=1 x a(x) & !exists y b(y) & exists!=1 z c(z)`},
		{`\exists z \ \big(E(x_1, z) \land z \neq y \big) \to \lnot\top`, `exists z (E(x_1, z) & z != y) -> !true`},
		{`missing(a(x) / 2) & missing(x) & contains(a(x), "É") & contains(x, "a b") & year(born(x)) = year(x)`, ""},
		{"`missing`(a(x)) & `year`(a(x)) > min(x, y) & max(x)", ""},
		{`max(z: a(z)).(E(x, z)) ÷ mean(z: a(z)).red(z) > distinct(y, z: min(z)).(true)`,
			`max(z: a(z)).(E(x, z)) / mean(z: a(z)).(red(z)) > distinct(y, z: min(z)).(true)`},
		{`2 * [red(x)] - [a(x) > 1 & true] * [a(x) + 1] > -[true]`,
			`2 * [red(x)] - [a(x) > 1 & true] * (a(x) + 1) > 0 - [true]`},
		{`sum(y': a(y')).(true) > -1`, ""},
	} {
		if c.printed == "" {
			c.printed = c.text
		}
		f, err := logic.Parse(c.text)
		if err != nil {
			t.Errorf("Parse(%s): %v", c.text, err)
			continue
		}
		if f.String() != c.printed {
			t.Errorf("Parse(%s) prints as %s, want %s", c.text, f, c.printed)
		}
		checkRoundTrip(t, f)
	}
}

func checkRoundTrip(t *testing.T, f logic.Formula) {
	t.Helper()
	for _, text := range []string{f.String(), logic.Pretty(f, 30)} {
		again, err := logic.Parse(text)
		if err != nil || !reflect.DeepEqual(f, again) || !logic.Equal(f, again) {
			t.Fatalf("%s\nreads back as %v, %v", text, again, err)
		}
	}
}

func TestSyntaxErrors(t *testing.T) {
	for _, c := range []struct {
		text, cause  string
		line, column int
	}{
		{"", "empty", 1, 1},
		{"E(x, y) &", "ends too early: expected a formula", 1, 10},
		{"E(x, y) & & a(x)", `unexpected "&": expected a formula`, 1, 11},
		{"a(x) &\n  exists z (E(x, z)", "never closed", 2, 12},
		{"a(x))", "closes nothing", 1, 5},
		{"exists z E(x, z) & red(z)", "put brackets round its scope", 1, 24},
		{"a(x) b(x)", "expected an operator", 1, 6},
		{"a(x), b(x)", "write &", 1, 5},
		{"x = 'Carol'", "double quotes", 1, 5},
		{`x = "é" & y = "C`, "never closed", 1, 15},
		{"1 < a(x) < 3", "join comparisons", 1, 10},
		{"#(z)(E(x, z)) > 1", "the dot", 1, 5},
		{"#(z).(E(x, z))", "compare it", 1, 1},
		{"a(x) >= ", "expected a term", 1, 8},
		{"red", "alone is not a formula", 1, 1},
		{"a(x) = true", "in quotes", 1, 8},
		{"forall>=2 z a(z)", "a threshold is exists", 1, 1},
		{"exists z, z a(z)", "bound twice", 1, 1},
		{"a(x) > 1e999999999999", "1000 digits", 1, 8},
		{"a(x) := b(x)", "definition", 1, 1},
		{"[a(x))", "does not match the [", 1, 6},
		{"∀x∃yE(x,y)", "put a space", 1, 8},
		{"(∀x)(∃y)E(x,y)", "no brackets of its own", 1, 4},
		{"forall x, exists y, E(x, y)", "no comma follows", 1, 11},
		{"forall x y (E(x, y) -> E(y, x))", "put commas", 1, 21},
		{"Exists x a(x)", "write exists in place of Exists", 1, 8},
		{"a(x) implies b(x)", "write -> in place of implies", 1, 6},
		{"φ(x) = ∃z E(x, z)", "without a name", 1, 8},
		{"x E y", "before its arguments", 1, 3},
		{"a(x).", "full stop", 1, 5},
		{`contains(a(x), "two words")`, "one word", 1, 16},
		{"avg(z: a(z)).(true) > 1", "mean and distinct", 1, 6},
		{"max(z: a(z)) > 1", "a dot and a formula", 1, 14},
		{"2 * (a(x) > 1) > 1", "square brackets", 1, 5},
		{`\text{a}(x)`, "of LaTeX", 1, 1},
	} {
		_, err := logic.Parse(c.text)
		fault, ok := errors.AsType[*logic.SyntaxError](err)
		if !ok || !strings.Contains(fault.Message, c.cause) || fault.Line != c.line || fault.Column != c.column {
			t.Errorf("Parse(%q): %v\nwant %q at %d:%d", c.text, err, c.cause, c.line, c.column)
		}
	}
}

func TestNestingIsLimitedAndBreadthIsNot(t *testing.T) {
	const deep = 100_000
	for _, text := range []string{
		strings.Repeat("(", deep) + "a(x)" + strings.Repeat(")", deep),
		strings.Repeat("!", deep) + "a(x)",
		strings.Repeat("exists z ", deep) + "a(z)",
		strings.Repeat("exists z. a(z) & ", deep) + "a(z)",
		strings.Repeat("a(x) -> ", deep) + "a(x)",
		strings.Repeat("a(x) <-> ", deep) + "a(x)",
		strings.Repeat("1 + ", deep) + "1 = 2",
		strings.Repeat("1 + ", 2*logic.MaxNesting) + "1 = 2",
	} {
		if _, err := logic.Parse(text); err == nil || !strings.Contains(err.Error(), "nested more than") ||
			len(err.Error()) > 300 {
			t.Errorf("%.30s...: %.300v", text, err)
		}
	}
	if _, err := logic.Parse(strings.Repeat("true|", 500_001) + "true"); err == nil ||
		!strings.Contains(err.Error(), "too long") {
		t.Errorf("half a million connectives: %.300v", err)
	}
	f, err := logic.Parse(strings.Repeat("(!a(x) & b(x)) | ", 3000) + "c(x)")
	if err != nil || logic.Size(f) != 6001 {
		t.Errorf("a long flat formula: %v", err)
	}
	if _, err := logic.Parse(strings.Repeat("!#(y).a(y) + 1 > 2 & ", 2*logic.MaxNesting+1) + "true"); err != nil {
		t.Errorf("signs that do not nest: %.300v", err)
	}
}

func TestDefinitions(t *testing.T) {
	for _, text := range []string{
		"popular(x) := exists>=3 z E(z, x)", "reach(x, y) := closure(E)", "shut(x) := (closure(x))", "`a b`() := true",
	} {
		if d, err := logic.ParseDefinition(text); err != nil || d.String() != text {
			t.Errorf("ParseDefinition(%s) = %v, %v", text, d, err)
		}
	}
	for _, text := range []string{"a(x)", "a(x, x) := true", "a(x) := E(x, y)", "a(x) := closure(E)", `a("b") := true`} {
		if _, err := logic.ParseDefinition(text); err == nil {
			t.Errorf("ParseDefinition(%s) succeeds", text)
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add(`exists z. E(x, z) & !(z = "a\n") | #(u, v).(E(u, v)) % 2 >= -1.5e2`)
	f.Add("forall set X (x in X -> sum(y: `a b`(y) * $n).(true) < 3) <-> exists=2 w p()")
	f.Add(`(a(x) > 007 & !exists z, w (E(x, z) -> z != "b")) | ((c(x)) + 1 = 2 <-> forall z (((d(z)))))`)
	f.Add(`exists z (x in z & z = "a")`)
	f.Add(`exists set X (red(X) & a(X) > #(z).(E(X, z)))`)
	f.Add(`(a(x) & exists z, (b(z)) | (1 < 2 < 3)`)
	f.Add(`∃!x₁: [~a(x₁) => ∄y' \big(y' \neq x₁\big)]`)
	f.Add(`missing(a(x) / 2) | [E(x, x)] * max(z: a(z)).(E(x, z)) > year("2001-02-03" + a(x)) | contains(a(x), "b")`)
	f.Add(`distinct(z, w: "2001-02-03" - a(w)).(!E(z, w)) < mean($n: $n).([true] = 1) - hour(min(z: "2001-02-03").(true))`)
	f.Fuzz(func(t *testing.T, text string) {
		_, _ = logic.ParseDefinition(text)
		formula, err := logic.Parse(text)
		if err != nil {
			if !strings.HasSuffix(err.Error(), "^") {
				t.Fatalf("no caret in %v", err)
			}
			return
		}
		checkRoundTrip(t, formula)
		checkRoundTrip(t, logic.Simplify(formula))
		logic.English(formula)
	})
}
