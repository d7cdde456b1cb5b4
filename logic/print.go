package logic

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"

	"folearn/internal/lists"
)

// How tightly a node binds. A child that binds more loosely than its place
// allows is bracketed.
const (
	levelIff = iota + 1
	levelImplies
	levelOr
	levelAnd
	levelCompare
	levelAdd
	levelMul
	levelPrimary
)

func level(n Node) int {
	switch n := n.(type) {
	case Iff:
		return levelIff
	case Implies:
		return levelImplies
	case Or:
		return levelOr
	case And:
		return levelAnd
	case Compare, In:
		return levelCompare
	case Arith:
		if n.Op == Add || n.Op == Sub {
			return levelAdd
		}
		return levelMul
	}
	return levelPrimary
}

func (f Truth) String() string     { return strconv.FormatBool(bool(f)) }
func (f Atom) String() string      { return flat(f) }
func (f Compare) String() string   { return flat(f) }
func (f In) String() string        { return flat(f) }
func (f Missing) String() string   { return flat(f) }
func (f HasWord) String() string   { return flat(f) }
func (f Not) String() string       { return flat(f) }
func (f And) String() string       { return flat(f) }
func (f Or) String() string        { return flat(f) }
func (f Implies) String() string   { return flat(f) }
func (f Iff) String() string       { return flat(f) }
func (f Exists) String() string    { return flat(f) }
func (f Forall) String() string    { return flat(f) }
func (f Threshold) String() string { return flat(f) }
func (f ExistsSet) String() string { return flat(f) }
func (f ForallSet) String() string { return flat(f) }
func (t Attr) String() string      { return flat(t) }
func (t Count) String() string     { return flat(t) }
func (t Sum) String() string       { return flat(t) }
func (t Aggregate) String() string { return flat(t) }
func (t DatePart) String() string  { return flat(t) }
func (t Arith) String() string     { return flat(t) }

func (v Var) String() string {
	if v.IsNumber() && isIdentifier(string(v[1:])) {
		return string(v)
	}
	if stem := strings.TrimRight(string(v), "'"); stem != string(v) && isIdentifier(stem) {
		return string(v)
	}
	if v == "set" {
		return "`set`"
	}
	return QuoteName(string(v))
}

// String quotes t as JSON does. A byte that is not UTF-8 is written \xNN.
func (t Text) String() string {
	var b strings.Builder
	b.WriteByte('"')
	for i, r := range string(t) {
		switch {
		case r == '"' || r == '\\':
			b.WriteByte('\\')
			b.WriteRune(r)
		case r == '\n':
			b.WriteString(`\n`)
		case r == '\t':
			b.WriteString(`\t`)
		case r == utf8.RuneError && !strings.HasPrefix(string(t[i:]), "\ufffd"):
			fmt.Fprintf(&b, `\x%02x`, t[i])
		case !unicode.IsPrint(r):
			for _, unit := range utf16.AppendRune(nil, r) {
				fmt.Fprintf(&b, `\u%04x`, unit)
			}
		default:
			b.WriteRune(r)
		}
	}
	b.WriteByte('"')
	return b.String()
}

func (d Definition) String() string {
	head := d.Head().String() + " := "
	if d.Body == nil {
		return head + "closure(" + QuoteName(d.Closure) + ")"
	}
	if atom, ok := d.Body.(Atom); ok && atom.Relation == "closure" {
		return head + "(" + atom.String() + ")"
	}
	return head + d.Body.String()
}

// QuoteName returns the name of a relation or attribute as formulas spell it:
// in backquotes if it is a reserved word or not an identifier.
func QuoteName(name string) string {
	isReserved := slices.Contains([]string{"exists", "forall", "true", "false", "not", "and", "or"}, name)
	if isIdentifier(name) && !isReserved {
		return name
	}
	return "`" + strings.ReplaceAll(name, "`", "``") + "`"
}

func isIdentifier(name string) bool { return name != "" && identifierLen(name) == len(name) }

// identifierLen returns the length of the identifier that text starts with, or 0.
func identifierLen(text string) int {
	for i, r := range text {
		isLaterDigit := i > 0 && unicode.IsDigit(r)
		if r != '_' && !unicode.IsLetter(r) && !isLaterDigit {
			return i
		}
	}
	return len(text)
}

// Pretty prints f for people: as String does, but broken over indented lines
// where it is wider than width. [Parse] reads the result as the same tree.
func Pretty(f Formula, width int) string {
	p := printer{width: max(width, 1)}
	p.node(f)
	return p.String()
}

func flat(n Node) string {
	var p printer
	p.node(n)
	return p.String()
}

type printer struct {
	strings.Builder
	width     int // 0 for one line
	limit     int // if positive, printing may stop after this many bytes
	indent    int
	lineStart int
}

func (p *printer) write(pieces ...string) {
	for _, piece := range pieces {
		p.WriteString(piece)
	}
}

func (p *printer) newline() {
	p.WriteByte('\n')
	p.lineStart = p.Len()
	p.WriteString(strings.Repeat("  ", p.indent))
}

// fits reports whether n and some more characters fit on the current line.
func (p *printer) fits(n Node, more int) bool {
	if p.width == 0 {
		return true
	}
	room := p.width - more - utf8.RuneCountInString(p.String()[p.lineStart:])
	trial := printer{limit: utf8.UTFMax * max(room, 1)}
	trial.node(n)
	return utf8.RuneCountInString(trial.String()) <= room
}

func (p *printer) isFull() bool { return p.limit > 0 && p.Len() > p.limit }

func (p *printer) node(n Node) {
	if p.isFull() {
		return
	}
	switch n := n.(type) {
	case Atom:
		p.call(calledName(n.Relation, n.Args), n.Args)
	case Attr:
		p.call(attributeName(n), n.Args)
	case Missing:
		p.call(missingWord, []Term{n.Term})
	case HasWord:
		p.call(containsWord, []Term{n.Text, Text(n.Word)})
	case DatePart:
		p.call(n.Part.String(), []Term{n.Date})
	case Compare:
		p.infix(n.Left, levelAdd, n.Op.String(), n.Right, levelAdd)
	case In:
		p.infix(n.Element, levelAdd, "in", n.Set, levelAdd)
	case Arith:
		p.infix(n.Left, level(n), n.Op.String(), n.Right, level(n)+1)
	case Not:
		p.write("!")
		p.operand(n.Body, levelPrimary)
	case And:
		p.chain(n, n, "&", "true")
	case Or:
		p.chain(n, n, "|", "false")
	case Implies:
		p.chain(n, []Formula{n.If, n.Then}, "->", "")
	case Iff:
		p.chain(n, []Formula{n.Left, n.Right}, "<->", "")
	case Exists:
		p.quantifier("exists", n.Vars, n.Body)
	case Forall:
		p.quantifier("forall", n.Vars, n.Body)
	case Threshold:
		p.quantifier("exists"+n.Op.String()+strconv.Itoa(n.N), n.Vars, n.Body)
	case ExistsSet:
		p.quantifier("exists set", n.Vars, n.Body)
	case ForallSet:
		p.quantifier("forall set", n.Vars, n.Body)
	case Count:
		if len(n.Vars) == 0 {
			p.enclose("[", n.Body, "]")
			return
		}
		p.write("#(", varList(n.Vars), ").")
		p.bracket(n.Body)
	case Sum:
		p.aggregate("sum", n.Vars, n.Weight, n.Body)
	case Aggregate:
		p.aggregate(n.Op.String(), n.Vars, n.Value, n.Body)
	default:
		p.write(n.String())
	}
}

func (p *printer) aggregate(word string, vars []Var, value Term, body Formula) {
	p.write(word, "(", varList(vars), ": ")
	p.node(value)
	p.write(").")
	p.bracket(body)
}

// calledName puts a name in backquotes where it would be read as a built-in one.
func calledName(name string, args []Term) string {
	if isBuiltIn(name, args) {
		return "`" + name + "`"
	}
	return QuoteName(name)
}

func varList(vars []Var) string { return strings.Join(lists.Map(vars, Var.String), ", ") }

func (p *printer) call(name string, args []Term) {
	p.write(name, "(")
	for i, arg := range args {
		if i > 0 {
			p.write(", ")
		}
		p.node(arg)
	}
	p.write(")")
}

func (p *printer) infix(left Term, leftLevel int, op string, right Term, rightLevel int) {
	p.operand(left, leftLevel)
	isScaled := Is[Number](left) && op == Mul.String()
	if isLong(right) && !isScaled && !p.fits(right, len(op)+2) {
		p.indent++
		p.newline()
		p.indent--
	} else {
		p.write(" ")
	}
	p.write(op, " ")
	p.operand(right, rightLevel)
}

// isLong reports whether a term has a formula of its own, or is a multiple of one that does.
func isLong(t Term) bool {
	if multiple, ok := t.(Arith); ok && multiple.Op == Mul && Is[Number](multiple.Left) {
		t = multiple.Right
	}
	_, body := Binding(t)
	return body != nil
}

// chain prints the parts of whole, each on a line of its own if they do not fit on one.
func (p *printer) chain(whole Formula, parts []Formula, op, empty string) {
	if len(parts) == 0 {
		p.write(empty)
	}
	// Some brackets are not needed but easier to read: those round & within |, and round -> within <->.
	least := levelCompare
	if level(whole) < levelOr {
		least = levelOr
	}
	isBroken := !p.fits(whole, 0)
	for i, part := range parts {
		if p.isFull() {
			return
		}
		if i > 0 {
			if isBroken {
				p.newline()
			} else {
				p.write(" ")
			}
			p.write(op, " ")
		}
		p.operand(part, least)
	}
}

func (p *printer) quantifier(word string, vars []Var, body Formula) {
	if len(vars) > 0 {
		p.write(word, " ", varList(vars), " ")
	}
	p.operand(body, levelPrimary)
}

func (p *printer) operand(n Node, least int) {
	if level(n) < least {
		p.bracket(n)
	} else {
		p.node(n)
	}
}

func (p *printer) bracket(n Node) { p.enclose("(", n, ")") }

func (p *printer) enclose(opening string, n Node, closing string) {
	p.write(opening)
	if Is[Atom](n) || p.fits(n, 1) {
		p.node(n)
	} else {
		p.indent++
		p.newline()
		p.node(n)
		p.indent--
		p.newline()
	}
	p.write(closing)
}
