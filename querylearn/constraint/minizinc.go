package constraint

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"folearn/internal/jsonfile"
	"folearn/internal/lists"
	"folearn/querylearn/constraint/internal/expr"
	"folearn/querylearn/constraint/internal/shape"
	"folearn/querylearn/constraint/internal/solver"
)

// exporter writes an instance's model in MiniZinc.
type exporter struct {
	*Instance
	style    expr.Style
	names    map[string]string // the identifier of each name
	taken    map[string]bool   // the identifiers
	scalars  map[string]bool   // the variables that are no cell of a regular array
	defined  []string          // the globals written out so far
	includes []string
	lines    []string
}

// MiniZinc returns the model in MiniZinc, with its parameters, loops and global constraints.
// It prints each solution as a JSON object, and minimises the weight of broken soft rules.
func (in *Instance) MiniZinc() string {
	x := &exporter{Instance: in, names: map[string]string{}, taken: map[string]bool{}, scalars: map[string]bool{}}
	x.style = expr.Style{MiniZinc: true, Rename: x.reference, Functions: map[string]string{}}
	x.declarations()
	x.addf("")
	for _, rule := range in.rules {
		x.addf("constraint %s;", x.style.Print(x.parse(rule)))
	}
	x.permutations()
	var costs []string
	for _, s := range in.model.Soft {
		list := *expr.Passes(x.parse(s.Rule))
		list.Args = []*expr.Expr{expr.New(expr.Not, list.Args[0])}
		costs = append(costs, fmt.Sprintf("%d * sum(%s)", tenths(s.Weight), x.style.Print(&list)))
	}
	if len(costs) == 0 {
		x.addf("\nsolve satisfy;")
	} else {
		x.addf("\n%% The weights of the broken soft rules, in tenths.\nsolve minimize\n  %s;", strings.Join(costs, " +\n  "))
	}
	x.output()
	// Each global is included alone: globals.mzn as a whole fails with the Gecode that Debian ships.
	slices.Sort(x.includes)
	return strings.TrimSpace(strings.Join(slices.Concat(slices.Compact(x.includes), []string{""}, x.lines), "\n")) + "\n"
}

func (x *exporter) addf(format string, args ...any) {
	x.lines = append(x.lines, fmt.Sprintf(format, args...))
}

// identifier gives each name one of its own. MiniZinc reserves hundreds of words,
// but none is a letter with digits or repeats, and none ends in an underscore.
func (x *exporter) identifier(name string) string {
	if id, ok := x.names[name]; ok {
		return id
	}
	id := strings.Trim(strings.Map(func(r rune) rune {
		if r <= unicode.MaxASCII && (unicode.IsLetter(r) || unicode.IsDigit(r)) {
			return r
		}
		return '_'
	}, name), "_")
	if id == "" || id[0] <= '9' {
		id = "v" + id
	}
	if strings.Trim(id, id[:1]+"0123456789_") != "" {
		id += "_"
	}
	for stem, n := id, 2; x.taken[id]; n++ {
		id = fmt.Sprintf("%s_%d_", stem, n)
	}
	x.names[name], x.taken[id] = id, true
	return id
}

func (x *exporter) reference(e *expr.Expr, indices []string) string {
	if len(indices) == 0 || x.scalars[e.Text] {
		return x.identifier(e.WholeName())
	}
	return x.identifier(e.Name) + "[" + strings.Join(indices, ", ") + "]"
}

// parse reads a rule that the instance has accepted, and defines the globals that MiniZinc lacks.
func (x *exporter) parse(rule string) *expr.Expr {
	e := expr.MustParse(rule)
	e.Walk(x.define)
	return e
}

// define includes or defines the global that a node calls.
func (x *exporter) define(call *expr.Expr) {
	switch g, isGlobal := expr.LookupGlobal(call.Name); {
	case call.Op != expr.Call || slices.Contains(x.defined, call.Name):
	case call.Name == "circuit" || call.Name == "alldifferent_except_0":
		x.wrap(g)
	case g.Standard && !g.Condition:
		x.includes = append(x.includes, fmt.Sprintf(`include "%s_fn.mzn";`, call.Name))
	case g.Standard || call.Name == "alldifferent":
		x.includes = append(x.includes, fmt.Sprintf(`include "%s.mzn";`, call.Name))
	case isGlobal:
		x.defined = append(x.defined, g.Name)
		g.Body.Walk(x.define)
		head := "function var int:"
		if g.Condition {
			head = "predicate"
		}
		parameters := lists.Map(g.Parameters, x.listParameter)
		x.addf("%s %s(%s) =\n  %s;", head, g.Name, strings.Join(parameters, ", "), x.style.Print(g.Body))
	}
}

func (x *exporter) listParameter(name string) string {
	return "array[int] of var int: " + x.identifier(name)
}

// wrap defines a predicate around a global of MiniZinc's that cannot be negated, as a soft rule must be.
func (x *exporter) wrap(g expr.Global) {
	x.defined = append(x.defined, g.Name)
	x.includes = append(x.includes, fmt.Sprintf(`include "%s.mzn";`, g.Name))
	x.style.Functions[g.Name] = "is_" + g.Name
	g.Body.Walk(x.define)
	list, parameter := x.identifier("x"), x.listParameter("x")
	body := g.Name + "(" + list + ")"
	if g.Name == "circuit" {
		body = "length(" + list + `) != 1 /\ ` + body // on one node, solvers disagree
		x.addf("function var int: follow(array[int] of var int: xs, int: k) =\n" +
			"  if k = 0 then 1 else xs[max(1, min(length(xs), follow(xs, k - 1)))] endif;")
	}
	x.addf("predicate is_%s(%s) = %s;", g.Name, parameter, body)
	x.addf("predicate is_%s_reif(%s, var bool: holds) =\n  holds <-> %s;", g.Name, parameter, x.style.Print(g.Body))
}

// permutations adds that a long alldifferent with no value to spare takes each one.
// Solvers that take alldifferent apart into inequalities do not see this, and get lost.
func (x *exporter) permutations() {
	const long = 9
	tight := map[string]bool{} // whether all parts of a rule are such alldifferents
	for _, p := range x.hard {
		if soFar, seen := tight[p.rule]; soFar || !seen {
			values, ok := solver.Permutation(p.Expr, x.ranges)
			tight[p.rule] = ok && values.Size() >= long
		}
	}
	defined := false
	for _, rule := range x.rules {
		if !tight[rule] {
			continue
		}
		if !defined {
			defined = true
			x.addf("\n%% Implied, and only there to speed up the search.\n" +
				"predicate takes_all_values(array[int] of var int: xs) =\n" +
				"  length(xs) = ub_array(xs) - lb_array(xs) + 1 ->\n" +
				"    forall(v in lb_array(xs)..ub_array(xs))(exists(i in index_set(xs))(xs[i] = v));")
		}
		text := x.style.Print(x.parse(rule))
		if strings.Count(text, "alldifferent(") == 1 && !strings.Contains(text, "not ") {
			x.addf("constraint redundant_constraint(%s);", strings.Replace(text, "alldifferent(", "takes_all_values(", 1))
		}
	}
}

func (x *exporter) span(s span) string { return x.style.Print(s.low) + ".." + x.style.Print(s.high) }

func (x *exporter) declarations() {
	for _, a := range x.layout.Arrays {
		for _, v := range a.Vars {
			x.scalars[x.Variables[v].Name] = !a.Regular
		}
	}
	for _, text := range x.model.Definitions {
		name, e, _ := parseDefinition(text)
		if e.Op == expr.List {
			x.addf("array[int] of var int: %s = %s;", x.identifier(name), x.style.Print(e))
			continue
		}
		if value, err := x.env.Number(e); err != nil || value != x.parameters[name] {
			e = expr.Int(x.parameters[name])
		}
		x.addf("int: %s = %s;", x.identifier(name), x.style.Print(e))
	}
	for _, text := range x.model.Given {
		if g, _ := parseGivenLine(text); g.relation {
			x.relation(g)
		} else {
			x.table(g)
		}
	}
	sized := map[string]declaration{}
	for _, text := range x.model.Arrays {
		d, _ := parseDeclaration(text)
		sized[d.name] = d
	}
	for _, a := range x.layout.Arrays {
		if a.Regular {
			x.array(a, sized[a.Name])
			continue
		}
		for _, v := range a.Vars {
			name := x.Variables[v].Name
			x.addf("var %s: %s;", x.values(sized[name].values, x.ranges[v]), x.identifier(name))
		}
	}
}

func numberList(numbers []int) string { return strings.Join(lists.Map(numbers, strconv.Itoa), ", ") }

func (x *exporter) table(g givenLine) {
	indices := strings.Join(lists.Map(g.indices, x.span), ", ")
	x.addf("array[%s] of int: %s = array%dd(%[1]s, [%[4]s]);",
		indices, x.identifier(g.name), len(g.indices), numberList(g.table.Values))
}

// relation defines a test for indices and a predicate for variables. Both look a tuple up by its number.
func (x *exporter) relation(g givenLine) {
	name, tuples, codes := x.identifier(g.name), x.identifier(g.name+"_tuples"), x.identifier(g.name+"_codes")
	x.style.Functions[g.name] = name
	all := slices.Concat(g.tuples...)
	x.addf("array[int, 1..%d] of int: %s = array2d(1..%d, 1..%[1]d, [%[4]s]);",
		len(g.indices), tuples, len(g.tuples), numberList(all))
	all = append(all, 0)
	low, high := slices.Min(all), slices.Max(all)
	var parameters, cells, inside []string
	for i := range g.indices {
		a := fmt.Sprint("argument", i+1)
		parameters = append(parameters, a)
		cells = append(cells, fmt.Sprintf("%s[row, %d]", tuples, i+1))
		inside = append(inside, fmt.Sprintf("%s in %d..%d", a, low, high))
	}
	code := func(terms []string) string {
		text := terms[0]
		for _, term := range terms[1:] {
			text = fmt.Sprintf("(%s) * %d + %s", text, high-low+1, term)
		}
		return text
	}
	x.addf("set of int: %s = {%s | row in index_set_1of2(%s)};", codes, code(cells), tuples)
	body := fmt.Sprintf(`%s /\ %s in %s`, strings.Join(inside, ` /\ `), code(parameters), codes)
	x.addf("test %s(int: %s) =\n  %s;", name, strings.Join(parameters, ", int: "), body)
	x.addf("predicate %s(var int: %s) =\n  %s;", name, strings.Join(parameters, ", var int: "), body)
}

// values writes a range as it was declared, if it was and still has that value.
func (x *exporter) values(s span, r expr.Range) string {
	if s.low != nil {
		if declared, _ := s.evaluate(x.env); declared == r {
			return x.span(s)
		}
	}
	return r.String()
}

func (x *exporter) array(a *shape.Array, d declaration) {
	hull, indices := x.ranges[a.Vars[0]], make([]string, len(a.Ranges))
	for _, v := range a.Vars {
		hull = hull.Join(x.ranges[v])
	}
	for i, r := range a.Ranges {
		var index span
		if i < len(d.indices) {
			index = d.indices[i]
		}
		indices[i] = x.values(index, r)
	}
	x.addf("array[%s] of var %s: %s;", strings.Join(indices, ", "), x.values(d.values, hull), x.identifier(a.Name))
	for _, v := range a.Vars {
		if r := x.ranges[v]; r != hull {
			x.addf("constraint %s in %v;", x.style.Print(expr.Reference(x.Variables[v].Name)), r)
		}
	}
}

func (x *exporter) output() {
	var members []string
	member := func(name, value string) {
		quoted, _ := jsonfile.Marshal(name) // a string always encodes
		key := strings.NewReplacer(`\`, `\\`, `"`, `\"`).Replace(string(quoted))
		members = append(members, fmt.Sprintf(`"%s: ", %s(%s)`, key, value, x.identifier(name)))
	}
	for _, a := range x.layout.Arrays {
		if a.Regular {
			member(a.Name, "showJSON")
			continue
		}
		for _, v := range a.Vars {
			member(x.Variables[v].Name, "show")
		}
	}
	x.addf(`output ["{", %s, "}\n"];`, strings.Join(members, ",\n  \", \", "))
}
