package export_test

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"folearn/internal/structure/prolog"
	"folearn/logic"
	"folearn/logic/export"
	"folearn/logic/internal/logictest"
	"folearn/structure"
	"folearn/structure/load"
)

func write(t *testing.T, name, text string) string {
	path := filepath.Join(t.TempDir(), name)
	check(t, os.WriteFile(path, []byte(text), 0o600))
	return path
}

// run returns a program's output, which must have nothing on standard error.
func run(t *testing.T, program string, args ...string) string {
	t.Helper()
	if _, err := exec.LookPath(program); err != nil {
		t.Skipf("%s is not installed", program)
	}
	var stderr bytes.Buffer
	command := exec.CommandContext(t.Context(), program, args...)
	command.Stderr, command.Env = &stderr, append(os.Environ(), "LC_ALL=C.UTF-8")
	output, err := command.Output()
	if err != nil || stderr.Len() > 0 {
		t.Fatalf("%s: %v\n%.2000s%.2000s", program, err, stderr.String(), output)
	}
	return string(output)
}

// checkPrograms runs the exports on the facts, once with all arguments free and once with each tuple given.
func checkPrograms(t *testing.T, facts string, s *structure.Structure, concepts []export.Concept) {
	t.Helper()
	var programs []string
	script := `solutions(G) :- G =.. [_|Args], ( setof(Args, G, All) -> true ; All = [] ),
		forall(member(Args, All), (G, show(Args))), writeln(end).
	show(Args) :- findall(T, (member(A, Args), format(atom(T), "~w", [A])), Ts), atomic_list_concat(Ts, '|', Line), writeln(Line).
	main :- consult(` + prolog.Quote(write(t, "facts.pl", facts)) + ")"
	for i, c := range concepts {
		c.Name = fmt.Sprint("concept", i)
		program, err := export.Prolog(c)
		if err != nil {
			t.Fatalf("%v: %v", c.Rules, err)
		}
		programs = append(programs, program)
		// Each program gets a module, since all have helpers of the same names.
		isolated := fmt.Sprintf(":- module(m%d, [%s/%d]).\n", i, c.Name, len(c.Vars)+len(c.Rules)-1) +
			strings.ReplaceAll(program, ":- dynamic(", ":- dynamic(user:")
		script += fmt.Sprintf(",\nuse_module(%s), solutions(%s(_%s))", prolog.Quote(write(t, "rule.pl", isolated)), c.Name,
			strings.Repeat(", _", len(c.Vars)+len(c.Rules)-2))
	}
	answers := strings.Split(run(t, "swipl", "-q", "-g", "main", "-t", "halt", write(t, "main.pl", script+".\n")), "end\n")
	for i, c := range concepts {
		got := slices.Compact(slices.Sorted(strings.FieldsFuncSeq(answers[i], func(r rune) bool { return r == '\n' })))
		if want := lines(evaluated(t, s, c, true)); !slices.Equal(got, want) {
			t.Fatalf("%s\ngives %q\nwant  %q", programs[i], got, want)
		}
	}
}

func TestPrologFindsTheEvaluatorsTuples(t *testing.T) {
	for seed := range uint64(*rounds) / 2 {
		r := rand.New(rand.NewPCG(seed, 2))
		s := logictest.NewWorld(r, []string{"dynamic", "O'b", `c\`, "4", "é", "f(x)"}, false).Structure()
		var facts strings.Builder
		check(t, prolog.Write(&facts, s))
		var concepts []export.Concept
		for range 60 {
			concepts = append(concepts, randomConcept(t, r, s, func(f logic.Formula) logic.Formula { return f }))
		}
		checkPrograms(t, facts.String(), s, concepts)
	}
}

func TestPrologReadsTermsListsAndNumbers(t *testing.T) {
	const facts = `size(a, 3). size(f(b), 0.1). size('new-york', 0.2). size(c-d, 7). size(g, 9007199254740993). ` +
		`holds(a, [p, [q]]). holds(e, []).`
	d, err := load.Open(t.Context(), write(t, "bk.pl", facts), load.Options{})
	check(t, err)
	var concepts []export.Concept
	for _, text := range []string{
		`exists z (size(x, z) & value(z) > 1)`, `size("f(b)", x) | size("new-york", x) | size("c-d", x)`, `size(x, 3)`,
		`value(x) > 9007199254740992.5`,
		`exists z (holds(x, z) & item_of("p", z))`, `holds(x, "[]")`, `!exists z (size(x, z) | size(z, x))`,
		`sum(z: value(z)).(value(z) < 1) = 0.3 & value(x) % 2 = 1`,
	} {
		c, err := export.Of(logic.MustParse(text)).On(d.Structure)
		check(t, err)
		concepts = append(concepts, c)
	}
	twoRules := concepts[0] // whose variables have the same names
	twoRules.Rules = append([]export.Rule{{Formula: logic.MustParse(`exists z holds(x, z)`), Label: "first"}},
		twoRules.Rules...)
	checkPrograms(t, facts, d.Structure, append(concepts, twoRules))
}

func TestPrologRunsNoBuiltInOfARelationsName(t *testing.T) {
	program, err := export.Prolog(export.Of(logic.MustParse(`writeln(x) & x = "printed'), halt, f('"`)))
	check(t, err)
	if output := run(t, "swipl", "-q", "-g", `\+ concept(_), \+ concept(a)`, "-t", "halt",
		write(t, "rule.pl", program)); output != "" {
		t.Errorf("the program printed %q", output)
	}
}

// TestZ3AgreesWithTheOracle pins the vocabulary to a world, and asks whether the concept can then differ from the
// truth.
func TestZ3AgreesWithTheOracle(t *testing.T) {
	var script strings.Builder
	var formulas []logic.Formula
	for seed := uint64(0); len(formulas) < 6**rounds; seed++ {
		r := rand.New(rand.NewPCG(seed, 3))
		w := logictest.NewWorld(r, logictest.Names(3), false)
		f := logictest.Generator{Rand: r, Elements: w.Elements, Plain: true}.Formula([]logic.Var{"x"}, 2)
		c, err := export.Concept{Vars: []logic.Var{"x"}, Rules: []export.Rule{{Formula: f}}}.On(w.Structure())
		check(t, err)
		text, err := export.SMTLIB(c)
		if err != nil || logic.Rank(f) == 0 || strings.Contains(text, "born") {
			continue
		}
		var differs []string
		for _, e := range w.Elements {
			differs = append(differs, fmt.Sprintf("(xor (is.concept e.%s) %t)", e, w.Holds(f, logictest.Env{"x": e})))
		}
		_, definition, _ := strings.Cut(strings.TrimSuffix(text, "(check-sat)\n"), "(define-fun")
		fmt.Fprintf(&script, "(push)%s(define-fun%s(assert (or %s))(check-sat)(pop)\n", worldInSMTLIB(w), definition,
			strings.Join(differs, " "))
		formulas = append(formulas, f)
	}
	output := run(t, "z3", "-t:5000", write(t, "all.smt2", script.String()))
	for i, answer := range strings.Split(strings.TrimSpace(output), "\n") {
		if answer != "unsat" && answer != "unknown" {
			t.Fatalf("%s: %s", formulas[i], answer)
		}
	}
	if proved := strings.Count(output, "unsat"); proved < len(formulas)*3/4 {
		t.Errorf("Z3 proves only %d of %d", proved, len(formulas))
	}
}

func worldInSMTLIB(w *logictest.World) string {
	text := "(declare-datatypes ((Element 0)) (((e.e0) (e.e1) (e.e2))))"
	at := func(key logictest.Key) string {
		test := "(and true"
		for i, arg := range key.Args {
			if arg != "" {
				test += fmt.Sprintf(" (= p%d e.%s)", i, arg)
			}
		}
		return test + ")"
	}
	parameters := []string{"", "((p0 Element))", "((p0 Element) (p1 Element))", "((p0 Element) (p1 Element) (p2 Element))"}
	for name, arity := range map[string]int{"red": 1, "blue": 1, "E": 2, "F": 2, "T": 3} {
		holds := "false"
		for key, isFact := range w.Facts {
			if isFact && key.Name == name {
				holds = "(or " + at(key) + " " + holds + ")"
			}
		}
		text += fmt.Sprintf("(define-fun r.%s %s Bool %s)", name, parameters[arity], holds)
	}
	for name, arity := range map[string]int{"a": 1, "b": 1, "w": 2, "kind": 1, "tag": 1} {
		sort, has, value := "Real", "false", "5.0"
		if len(name) > 1 {
			sort, value = "String", `"oak"`
		}
		for key, stored := range w.Values {
			if key.Name != name {
				continue
			}
			if sort == "String" {
				stored = `"` + strings.NewReplacer(`"`, `""`, "é", `\u{e9}`).Replace(stored) + `"`
			}
			has, value = "(or "+at(key)+" "+has+")", "(ite "+at(key)+" "+stored+" "+value+")"
		}
		text += fmt.Sprintf("(define-fun has.%[1]s %[2]s Bool %[3]s)(define-fun a.%[1]s %[2]s %[4]s %[5]s)", name,
			parameters[arity], has, sort, value)
	}
	return text
}

// expressible returns some random concepts with awkward names, in a language.
func expressible(t *testing.T, language func(export.Concept) (string, error), n int) (texts []string) {
	for seed := uint64(0); len(texts) < n; seed++ {
		r := rand.New(rand.NewPCG(seed, 4))
		s := logictest.NewWorld(r, []string{"a|b", `"`, `c\`, "é", "it's", "%$#_{^~"}, false).Structure()
		c := randomConcept(t, r, s, renamed)
		for i, symbol := range c.Vocabulary {
			c.Vocabulary[i].Name = renamed(logic.Atom{Relation: symbol.Name}).(logic.Atom).Relation
		}
		if text, err := language(c); err == nil {
			texts = append(texts, text)
		} else if !strings.Contains(err.Error(), "cannot express") {
			t.Fatalf("%v: %v", c.Rules, err)
		}
	}
	return texts
}

func TestZ3AcceptsWholeScripts(t *testing.T) {
	texts := expressible(t, export.SMTLIB, 5**rounds)
	if output := run(t, "z3", write(t, "all.smt2", strings.Join(texts, "(reset)\n"))); output != strings.Repeat("sat\n",
		len(texts)) {
		t.Errorf("Z3 says\n%s", output)
	}
}

func TestCVC5AcceptsTPTP(t *testing.T) {
	for _, text := range expressible(t, export.TPTP, 3**rounds) {
		run(t, "cvc5", "--lang=tptp", "--parse-only", write(t, "concept.p", text))
	}
}

// Many names are told apart by their bits, so no two of them may be equal.
func TestTPTPTellsManyNamesApart(t *testing.T) {
	var names logic.Or
	for i := range 700 {
		names = append(names, logic.Compare{Left: logic.Var("x"), Right: logic.Text(fmt.Sprint("n", i))})
	}
	text, err := export.TPTP(export.Of(names))
	if err != nil {
		t.Fatal(err)
	}
	for axiom, isRefuted := range map[string]bool{"e_n5 = e_n517": true, "e_n5 != e_n517": false} {
		problem := write(t, "names.p", text+"fof(claim, axiom, "+axiom+").\n")
		if output := run(t, "cvc5", "--lang=tptp", problem); strings.Contains(output, "Unsatisfiable") != isRefuted {
			t.Errorf("with %s, cvc5 says %s", axiom, output)
		}
	}
}

func TestLaTeXCompiles(t *testing.T) {
	document := `\documentclass{article}\usepackage{amsmath}\begin{document}` +
		strings.Join(expressible(t, export.LaTeX, 10**rounds), "\n") + `\end{document}`
	run(t, "pdflatex", "-halt-on-error", "-no-shell-escape", "-draftmode", "-output-directory", t.TempDir(),
		write(t, "all.tex", document))
}

// A relation that takes terms apart is infinite in Prolog, so a recursion must follow it from the given term.
func TestPrologFollowsAnInfiniteRelationForwards(t *testing.T) {
	for _, definition := range []string{
		"suffix(x, y) := closure(tail)", "suffix(x, y) := tail(x, y) | exists z (suffix(x, z) & tail(z, y))",
	} {
		d, err := logic.ParseDefinition(definition)
		if err != nil {
			t.Fatal(err)
		}
		c := export.Of(logic.MustParse("suffix(x, y)"))
		c.Definitions = []logic.Definition{d}
		program, err := export.Prolog(c)
		if err != nil {
			t.Fatal(err)
		}
		const goal = `call_with_time_limit(5, (concept([a,b,c], [c]), \+ concept([a,b,c], [b]),
			setof(Y, concept([a,b], Y), All), print(All)))`
		path := write(t, "concept.pl", program+"tail([_|T], T).\n")
		if got := run(t, "swipl", "-q", "-g", goal, "-t", "halt", path); got != "[[],[b]]" {
			t.Errorf("%s: got %q from\n%s", definition, got, program)
		}
	}
}
