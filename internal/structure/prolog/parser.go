package prolog

import (
	"fmt"
	"strconv"
	"strings"
	"sync"
)

// maxDepth limits the nesting of a term. The goals of a clause nest too.
const maxDepth = 1000

// operator gives the priority of an operator's term and the greatest
// priorities of its operands. The zero value is no operator.
type operator struct{ priority, left, right int }

// operators is a table by name, for each place in which an operator can stand.
type operators struct{ prefix, infix, postfix map[string]operator }

// standardOperators are those of SWI-Prolog, with Aleph's # and the not, !=,
// <= and .. of Datalog and answer-set programs.
const standardOperators = `1200 xfx :- --> =>
1200 fx :- ?-
1150 fx dynamic discontiguous initialization meta_predicate module_transparent multifile public table
1100 xfy ; |
1050 xfy -> *->
1000 xfy ,
990 xfx :=
900 fy \+ not
700 xfx < = =.. =@= \=@= =:= =< == =\= > >= @< @=< @> @>= \= \== as is != <= #= #\= #< #> #=< #>= in ins
600 xfx ..
500 yfx + - /\ \/ xor
500 fy # ?
400 yfx * / // mod rdiv << >> rem div divmod tdiv
200 xfx **
200 xfy ^ : ::
200 fy - + \`

func newOperators() *operators {
	ops := &operators{map[string]operator{}, map[string]operator{}, map[string]operator{}}
	for line := range strings.Lines(standardOperators) {
		fields := strings.Fields(line)
		priority, _ := strconv.Atoi(fields[0])
		for _, name := range fields[2:] {
			ops.define(priority, fields[1], name)
		}
	}
	return ops
}

// fixedOperators are the standard ones, for text that cannot define others.
var fixedOperators = sync.OnceValue(newOperators)

// define does what op/3 does.
func (ops *operators) define(priority int, kind, name string) {
	op := operator{priority, priority - 1, priority - 1}
	if strings.HasPrefix(kind, "y") {
		op.left++
	}
	if strings.HasSuffix(kind, "y") {
		op.right++
	}
	switch kind {
	case "fx", "fy":
		ops.prefix[name] = op
	case "xf", "yf":
		ops.postfix[name] = op
	case "xfx", "xfy", "yfx":
		ops.infix[name] = op
	}
}

type syntaxError struct {
	offset int
	cause  string
}

// parser reads a clause by operator precedence. After an error it sees only
// the end of the text, so that every loop ends.
type parser struct {
	*lexer
	ops   *operators
	token token // the next one
	depth int
	err   *syntaxError
}

// clause reads a term and its full stop, and leaves the lexer after that.
func (p *parser) clause() *term {
	p.advance()
	t := p.term(1200, false)
	if p.token.kind != endOfClause {
		p.unexpected("an operator or a full stop")
	}
	return t
}

func (p *parser) advance() token {
	passed := p.token
	if p.err == nil {
		p.token = p.next()
		if p.token.kind == badToken {
			p.fail(p.token.text)
		}
	}
	return passed
}

func (p *parser) fail(cause string) {
	if p.err == nil {
		p.err = &syntaxError{p.token.offset, cause}
	}
	p.token.kind = endOfText
}

func (p *parser) unexpected(wanted string) {
	p.fail(fmt.Sprintf("expected %s, but found %s", wanted, p.token))
}

func (p *parser) expect(mark, wanted string) {
	if !p.token.is(mark) {
		p.unexpected(wanted)
	}
	p.advance()
}

func (p *parser) deepen() {
	p.depth++
	if p.depth > maxDepth {
		p.fail(fmt.Sprintf("the term is nested more than %d deep", maxDepth))
	}
}

// term reads a term of at most the given priority. In an argument, a comma
// or a bar ends it.
func (p *parser) term(limit int, argument bool) *term {
	depth := p.depth
	p.deepen()
	left, priority := p.operand(limit, argument)
	applies := func(op operator) bool { return op.priority > 0 && op.priority <= limit && priority <= op.left }
	for p.mayBeOperator(argument) {
		name := p.token.text
		if op := p.ops.infix[name]; applies(op) {
			p.advance()
			if name == "|" {
				name = ";"
			}
			left, priority = apply(name, left, p.term(op.right, argument)), op.priority
		} else if op := p.ops.postfix[name]; applies(op) {
			p.advance()
			left, priority = apply(name, left), op.priority
		} else {
			break
		}
		p.deepen()
	}
	p.depth = depth
	return left
}

func (p *parser) mayBeOperator(argument bool) bool {
	isSeparator := p.token.is(",") || p.token.is("|")
	return p.token.kind == atomToken || isSeparator && !argument
}

func (p *parser) operand(limit int, argument bool) (t *term, priority int) {
	switch first := p.token; {
	case first.kind == numberToken:
		return &term{kind: number, name: p.advance().text}, 0
	case first.kind == variableToken:
		p.advance()
		if p.token.is("(") && !p.token.spaced {
			// Not Prolog, but facts such as Edge(a, b) can mean one thing only.
			return p.compound(first.text), 0
		}
		return &term{kind: variable, name: first.text}, 0
	case first.kind == atomToken || first.kind == quotedToken:
		return p.atomOrOperator(limit, argument)
	case first.is("("):
		p.advance()
		t = p.term(1200, false)
		p.expect(")", `")"`)
		return t, 0
	case first.is("["):
		return p.list(), 0
	case first.is("{"):
		t = &term{name: "{}"}
		p.advance()
		if !p.token.is("}") {
			t.args = []*term{p.term(1200, false)}
		}
		p.expect("}", `"}"`)
		return t, 0
	}
	p.unexpected("a term")
	return &term{}, 0
}

func (p *parser) atomOrOperator(limit int, argument bool) (t *term, priority int) {
	first := p.advance()
	isSign := first.text == "-" || first.text == "+"
	switch next := p.token; {
	case next.is("(") && !next.spaced:
		return p.compound(first.text), 0
	case first.kind == quotedToken:
	case isSign && next.kind == numberToken && !next.spaced:
		p.advance()
		if first.text == "-" && next.text != "0" {
			next.text = "-" + next.text
		}
		return &term{kind: number, name: next.text}, 0
	case p.ops.prefix[first.text].priority > 0 && p.startsTerm():
		op := p.ops.prefix[first.text]
		return apply(first.text, p.term(min(op.right, limit), argument)), min(op.priority, limit)
	}
	return &term{name: first.text}, 0
}

// startsTerm reports whether the next token can begin an operand.
func (p *parser) startsTerm() bool {
	switch t := p.token; t.kind {
	case atomToken:
		return p.ops.infix[t.text].priority == 0 || p.ops.prefix[t.text].priority > 0 || p.at(0) == '('
	case punctuation:
		return t.is("(") || t.is("[") || t.is("{")
	case endOfClause, endOfText:
		return false
	}
	return true
}

func (p *parser) compound(name string) *term {
	t := &term{name: name}
	p.advance()
	if !p.token.is(")") {
		t.args = p.arguments()
	}
	p.expect(")", `"," or ")"`)
	return t
}

func (p *parser) arguments() []*term {
	args := []*term{p.term(1200, true)}
	for p.token.is(",") {
		p.advance()
		args = append(args, p.term(1200, true))
	}
	return args
}

func (p *parser) list() *term {
	t := &term{kind: list}
	p.advance()
	if !p.token.is("]") {
		t.args = p.arguments()
		if p.token.is("|") {
			p.advance()
			if tail := p.term(1200, true); tail.kind == list {
				t.args = append(t.args, tail.args...)
			} else {
				t = apply(pairName, append(t.args, tail)...)
			}
		}
	}
	p.expect("]", `"," or "]"`)
	return t
}

// parseName returns the term that an element's name stands for: a number, a
// list or compound if the name is how one is written, and otherwise an atom.
func parseName(name string) *term {
	if isNumeral([]byte(name)) {
		return &term{kind: number, name: name}
	}
	if strings.ContainsAny(name, "(["+infixes) {
		if t := parseText(name); t != nil && t.isGround() && t.kind != number && t.elementName() == name {
			return t
		}
	}
	return &term{name: name}
}

// parseText reads back what term.String wrote. It returns nil for what is no term.
func parseText(text string) *term {
	p := parser{lexer: &lexer{text: []byte(text + " .")}, ops: fixedOperators()}
	if t := p.clause(); p.err == nil {
		return t
	}
	return nil
}
