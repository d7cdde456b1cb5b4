package expr

import (
	"fmt"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"folearn/logic"
)

const maxDepth = 200

// Precedence levels, loosest first.
const (
	levelIff = iota + 1
	levelImplies
	levelOr
	levelAnd
	levelNot
	levelCompare
	levelAdd
	levelMul
	levelAtom
)

// infix returns the operator that a token spells, and its level, or level 0.
func infix(token string) (Op, int) {
	switch token {
	case "<->", "↔":
		return Iff, levelIff
	case "->", "→":
		return Implies, levelImplies
	case "|", "||", "or", `\/`, "∨":
		return Or, levelOr
	case "&", "&&", "and", `/\`, "∧":
		return And, levelAnd
	case "=", "==":
		return Eq, levelCompare
	case "!=", "<>", "≠":
		return Ne, levelCompare
	case "<":
		return Lt, levelCompare
	case "<=", "≤":
		return Le, levelCompare
	case ">":
		return Gt, levelCompare
	case ">=", "≥":
		return Ge, levelCompare
	case "+":
		return Add, levelAdd
	case "-":
		return Sub, levelAdd
	case "*":
		return Mul, levelMul
	case "/", "//", "div":
		return Div, levelMul
	case "%", "mod":
		return Mod, levelMul
	}
	return 0, 0
}

// parser reads by precedence climbing. After an error it sees only the end of the text.
type parser struct {
	text       string
	token      string
	start, end int // of the token
	last       int // the end of the token before it
	depth      int
	err        error
}

// Parse reads a rule or an arithmetic expression. An error is a [*logic.SyntaxError].
func Parse(text string) (*Expr, error) {
	p := &parser{text: text}
	p.next()
	e := p.expression(levelIff, false)
	if p.token != "" {
		p.fail("expected an operator")
	}
	if p.err != nil {
		return nil, p.err
	}
	return e, nil
}

// MustParse is like [Parse] for text that the program wrote itself.
func MustParse(text string) *Expr {
	e, err := Parse(text)
	if err != nil {
		panic("expr: " + text + ": " + err.Error())
	}
	return e
}

func (p *parser) fail(cause string) {
	if p.err == nil {
		found := "the end"
		if p.token != "" {
			found = fmt.Sprintf("%.40q", p.token)
		}
		p.err = &logic.SyntaxError{
			Line: 1, Column: utf8.RuneCountInString(p.text[:p.start]) + 1, Message: cause + ", found " + found, Source: p.text,
		}
	}
	p.token, p.start, p.end = "", len(p.text), len(p.text)
}

func inWord(r rune) bool { return r == '_' || unicode.IsLetter(r) || unicode.IsDigit(r) }

func (p *parser) next() {
	rest := strings.TrimLeftFunc(p.text[p.end:], unicode.IsSpace)
	p.last, p.start = p.end, len(p.text)-len(rest)
	p.token = rest[:tokenLength(rest)]
	p.end = p.start + len(p.token)
}

func tokenLength(text string) int {
	if word := len(text) - len(strings.TrimLeftFunc(text, inWord)); word > 0 || text == "" {
		return word
	}
	if text[0] == '`' {
		for i := 1; i < len(text); i++ {
			if strings.HasPrefix(text[i:], "``") {
				i++
			} else if text[i] == '`' {
				return i + 1
			}
		}
	}
	for n := min(3, len(text)); n >= 2; n-- {
		if _, level := infix(text[:n]); level > 0 || text[:n] == ".." {
			return n
		}
	}
	_, size := utf8.DecodeRuneInString(text)
	return size
}

func (p *parser) accept(token string) bool {
	if p.token != token {
		return false
	}
	p.next()
	return true
}

func (p *parser) expect(token string) {
	if !p.accept(token) {
		p.fail(fmt.Sprintf("expected %q", token))
	}
}

func (p *parser) descend() {
	p.depth++
	if p.depth > maxDepth {
		p.fail(fmt.Sprintf("more than %d levels of nesting", maxDepth))
	}
}

// expression reads operators of the given level or tighter. In a list, "|" starts the loops.
func (p *parser) expression(level int, inList bool) *Expr {
	defer func(depth int) { p.depth = depth }(p.depth)
	p.descend()
	left := p.operand(inList)
	for compared := false; ; {
		op, own := infix(p.token)
		if own < level || inList && p.token == "|" {
			return left
		}
		if own == levelCompare && compared {
			p.fail("comparisons do not chain: join them with &")
		}
		compared = own == levelCompare
		p.next()
		if op != Implies {
			own++
		}
		right := p.expression(own, inList)
		takesMany := op == Add || op == And || op == Or
		if left.Op == op && takesMany {
			left.Args = append(left.Args, right)
			continue
		}
		p.descend()
		left = New(op, left, right)
	}
}

func (p *parser) operand(inList bool) *Expr {
	switch {
	case p.accept("!") || p.accept("not") || p.accept("¬"):
		return New(Not, p.expression(levelNot, inList))
	case p.accept("-"):
		return New(Neg, p.expression(levelAtom, inList))
	case p.accept("true"):
		return &Expr{Op: Const, Value: 1, Name: "true"}
	case p.accept("false"):
		return &Expr{Op: Const, Name: "false"}
	case p.accept("("):
		defer p.expect(")")
		return p.expression(levelIff, false)
	case p.accept("["):
		return p.list()
	case len(p.token) > 2 && p.token[0] == '`':
		defer p.next()
		return &Expr{Op: Name, Name: strings.ReplaceAll(p.token[1:len(p.token)-1], "``", "`"), Text: p.token}
	case isIdentifier(p.token):
		return p.reference()
	}
	n, err := strconv.ParseInt(p.token, 10, 62) // room for every value that a term can have
	if err != nil {
		p.fail("expected a name, a bracket or a whole number of at most 18 digits")
	}
	p.next()
	return Int(int(n))
}

func isIdentifier(token string) bool {
	first, _ := utf8.DecodeRuneInString(token)
	_, level := infix(token)
	isKeyword := level > 0 || token == "in" || token == "where"
	return !isKeyword && (first == '_' || unicode.IsLetter(first))
}

// reference reads a name with its indices, or a call.
func (p *parser) reference() *Expr {
	e, start := &Expr{Op: Name, Name: p.token}, p.start
	p.next()
	if p.accept("(") {
		return p.call(e.Name)
	}
	for p.accept("[") {
		e.Args = append(e.Args, p.arguments("]")...)
	}
	e.Text = p.text[start:max(start, p.last)]
	return e
}

func (p *parser) call(name string) *Expr {
	ahead := *p
	ahead.next()
	if ahead.token != "in" {
		return &Expr{Op: Call, Name: name, Args: p.arguments(")")}
	}
	loops := p.loops(")")
	p.expect("(")
	body := p.expression(levelIff, false)
	p.expect(")")
	return &Expr{Op: Call, Name: name, Args: []*Expr{{Op: Comprehension, Args: []*Expr{body}, Loops: loops}}}
}

func (p *parser) arguments(closer string) []*Expr {
	args := []*Expr{p.expression(levelIff, false)}
	for p.accept(",") {
		args = append(args, p.expression(levelIff, false))
	}
	p.expect(closer)
	return args
}

func (p *parser) list() *Expr {
	first := p.expression(levelIff, true)
	switch {
	case p.accept("|"):
		return &Expr{Op: Comprehension, Args: []*Expr{first}, Loops: p.loops("]")}
	case p.accept(","):
		return New(List, append([]*Expr{first}, p.arguments("]")...)...)
	}
	p.expect("]")
	return New(List, first)
}

func (p *parser) loops(closer string) []Loop {
	var loops []Loop
	for more := true; more; more = p.accept(",") {
		loop := Loop{Name: p.token}
		if !isIdentifier(p.token) {
			p.fail("expected the name of an index")
		}
		p.descend()
		p.next()
		p.expect("in")
		loop.Low = p.expression(levelAdd, false)
		p.expect("..")
		loop.High = p.expression(levelAdd, false)
		if p.accept("where") {
			loop.Where = p.expression(levelIff, false)
		}
		loops = append(loops, loop)
	}
	p.expect(closer)
	return loops
}

// Reference returns the node that names a variable: as it is spelled, or else in backquotes.
func Reference(name string) *Expr {
	e, err := Parse(name)
	if err == nil && e.Text == name && name[0] != '`' {
		return e
	}
	return &Expr{Op: Name, Name: name, Text: "`" + strings.ReplaceAll(name, "`", "``") + "`"}
}
