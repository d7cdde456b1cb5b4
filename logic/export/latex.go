package export

import (
	"fmt"
	"strings"
	"sync"

	"folearn/internal/lists"
	"folearn/internal/logic/abort"
	"folearn/internal/logic/columns"
	"folearn/logic"
)

// LaTeX returns c and its definitions as an align* environment, which needs the package amsmath.
func LaTeX(c Concept) (text string, err error) {
	defer abort.Catch(&err)
	c.check()
	var lines []string
	for _, d := range c.Definitions {
		head := latex(d.Head())
		if d.Body == nil {
			lines = append(lines, head+` &:= `+latexName(d.Closure)+`^{+}`+latexArgs(logic.Terms(d.Vars...)))
		} else {
			lines = append(lines, head+` &:= `+latexLines(columns.Shorten(d.Body, c.Schema)))
		}
	}
	head := `\varphi`
	if c.Name != "" {
		head = latexName(c.Name)
	}
	if len(c.Vars) > 0 {
		head += latexArgs(logic.Terms(c.Vars...))
	}
	for i, rule := range c.Rules {
		formula := latexLines(columns.Shorten(rule.Formula, c.Schema))
		if len(c.Rules) == 1 {
			lines = append(lines, head+` &:= `+formula)
		} else {
			word, label := [...]string{"if", "else if"}[min(i, 1)], latex(logic.Text(rule.Label))
			lines = append(lines, fmt.Sprintf(`%s = %s &\quad\text{%s } %s`, head, label, word, formula))
		}
	}
	if len(c.Rules) > 1 {
		lines = append(lines, head+" = "+latex(logic.Text(c.Default))+` &\quad\text{otherwise}`)
	}
	return "\\begin{align*}\n" + strings.Join(lines, " \\\\\n") + "\n\\end{align*}\n", nil
}

// latexLines writes f over several lines if it is long.
func latexLines(f logic.Formula) string {
	var w latexWriter
	w.node(f)
	return w.String()
}

func latex(n logic.Node) string {
	w := latexWriter{isFlat: true}
	w.node(n)
	return w.String()
}

type latexWriter struct {
	strings.Builder
	isFlat bool
	depth  int
}

// latexWidth is the length, in the printed syntax, above which a part is broken over lines.
const latexWidth = 64

func (w *latexWriter) write(pieces ...string) { w.WriteString(strings.Join(pieces, "")) }

func (w *latexWriter) node(n logic.Node) {
	switch n := n.(type) {
	case logic.Truth:
		w.write(map[logic.Truth]string{true: `\top`, false: `\bot`}[n])
	case logic.Var:
		w.write(latexVar(n))
	case logic.Text:
		w.write("\\text{``", latexText(string(n)), "''}")
	case logic.Number:
		w.write("{", n.String(), "}")
	case logic.Atom:
		w.write(latexName(n.Relation), latexArgs(n.Args))
	case logic.Attr:
		if logic.IsDistance(n) {
			n.Name = logic.DistanceWord
		}
		w.write(latexName(n.Name), latexArgs(n.Args))
	case logic.Missing:
		w.write(`\mathrm{missing}`, latexArgs([]logic.Term{n.Term}))
	case logic.HasWord:
		w.write(`\mathrm{contains}`, latexArgs([]logic.Term{n.Text, logic.Text(n.Word)}))
	case logic.DatePart:
		w.write(`\mathrm{`, n.Part.String(), "}", latexArgs([]logic.Term{n.Date}))
	case logic.Compare:
		w.chain(n, latexOp(n.Op))
	case logic.In:
		w.chain(n, `\in`)
	case logic.Arith:
		w.chain(n, [...]string{"+", "-", `\cdot`, `\bmod`, "/"}[n.Op])
	case logic.Not:
		w.write(`\neg `)
		w.operand(n, n.Body)
	case logic.And:
		w.chain(n, `\land`)
	case logic.Or:
		w.chain(n, `\lor`)
	case logic.Implies:
		w.chain(n, `\rightarrow`)
	case logic.Iff:
		w.chain(n, `\leftrightarrow`)
	default:
		w.binder(n)
	}
}

func (w *latexWriter) binder(n logic.Node) {
	vars, body := logic.Binding(n)
	list := strings.Join(lists.Map(vars, latexVar), ", ")
	switch n := n.(type) {
	case logic.Exists, logic.ExistsSet:
		w.write(`\exists `, list, `\, `)
	case logic.Forall, logic.ForallSet:
		w.write(`\forall `, list, `\, `)
	case logic.Threshold:
		w.write(fmt.Sprintf(`\exists^{%s %d} %s\, `, latexOp(n.Op), n.N, list))
	case logic.Count:
		if len(vars) == 0 {
			w.write(`\bigl[`)
			w.node(body)
			w.write(`\bigr]`)
			return
		}
		w.write(`\#(`, list, `).`)
		w.bracket(body)
		return
	case logic.Sum, logic.Aggregate:
		symbol := `\sum`
		if a, ok := n.(logic.Aggregate); ok {
			symbol = `\operatorname{` + a.Op.String() + "}"
		}
		w.write(`{\textstyle`, symbol, "_{", list, `}}\, `)
		w.operand(n, logic.Children(n)[0])
		w.write(".")
		w.bracket(body)
		return
	}
	w.operand(n, body)
}

func (w *latexWriter) chain(whole logic.Node, operator string) {
	isBroken := !w.isFlat && len(whole.String()) > latexWidth-2*w.depth
	for i, part := range logic.Children(whole) {
		if i > 0 && isBroken {
			w.write(" \\\\\n&", strings.Repeat(`\quad`, min(w.depth+1, 8)), " {}")
		}
		if i > 0 {
			w.write(" ", operator, " ")
		}
		w.operand(whole, part)
	}
}

// operand brackets every compound part, except a comparison under a connective and arithmetic under a comparison.
func (w *latexWriter) operand(whole, part logic.Node) {
	var needsBrackets bool
	switch part.(type) {
	case logic.Compare, logic.In:
		_, body := logic.Binding(whole)
		needsBrackets = body != nil || logic.Is[logic.Not](whole)
	case logic.Arith:
		needsBrackets = !logic.Is[logic.Compare](whole)
	case logic.And, logic.Or, logic.Implies, logic.Iff:
		needsBrackets = true
	}
	if needsBrackets {
		w.bracket(part)
	} else {
		w.node(part)
	}
}

func (w *latexWriter) bracket(n logic.Node) {
	w.depth++
	w.write(`\bigl(`)
	w.node(n)
	w.write(`\bigr)`)
	w.depth--
}

func latexOp(op logic.Op) string { return [...]string{"=", `\neq`, "<", `\leq`, ">", `\geq`}[op] }

func latexArgs(args []logic.Term) string {
	return "(" + strings.Join(lists.Map(args, func(t logic.Term) string { return latex(t) }), ", ") + ")"
}

func latexVar(v logic.Var) string {
	if plain := strings.TrimRight(string(v), "'"); plain != "" && plain != string(v) {
		return latexVar(logic.Var(plain)) + string(v[len(plain):])
	}
	name := strings.TrimPrefix(string(v), "$")
	stem := strings.TrimRight(name, "0123456789")
	if stem == "" || stem == name {
		return latexName(name)
	}
	return latexName(stem) + "_{" + name[len(stem):] + "}"
}

func latexName(name string) string {
	if len(name) == 1 && escaped(name, "", '%') == name {
		return name
	}
	return `\textit{` + latexText(name) + "}"
}

// latexText escapes what TeX treats specially, and breaks up ligatures such as -- and ?`.
func latexText(text string) string { return latexEscapes().Replace(printable(text)) }

var latexEscapes = sync.OnceValue(func() *strings.Replacer {
	return strings.NewReplacer(
		`\`, `\textbackslash{}`, "{", `\{`, "}", `\}`, "$", `\$`, "&", `\&`, "#", `\#`, "%", `\%`, "_", `\_`,
		"^", `\textasciicircum{}`, "~", `\textasciitilde{}`, "<", `\textless{}`, ">", `\textgreater{}`,
		"|", `\textbar{}`, "-", "-{}", "`", "{}`{}", "'", "{}'{}", `"`, "{}''{}",
	)
})
