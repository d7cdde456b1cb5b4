package logic

import (
	"io"
	"slices"
	"strings"

	"github.com/alecthomas/participle/v2/lexer"
)

// The kinds of token. A name or text keeps its quotes, and a symbol has one
// spelling whichever was typed, so that the grammar cannot confuse the two.
const (
	nameToken lexer.TokenType = iota + 1
	numberToken
	textToken
	symbolToken // any symbol but those below
	linkToken
	comparisonToken
	operationToken
	quantifierToken
	aggregateToken
)

func kindOf(symbol string) lexer.TokenType {
	switch symbol {
	case "&", "|", "->", "<->":
		return linkToken
	case "=", "!=", "<", "<=", ">", ">=":
		return comparisonToken
	case "+", "-", "*", "%", "/":
		return operationToken
	case "∃", "∀":
		return quantifierToken
	}
	if symbol == "∑" || slices.Contains(aggregateWords, symbol) {
		return aggregateToken
	}
	return symbolToken
}

// tokenizer is the grammar's lexer. It decides which words are keywords where
// they stand, and refuses deep nesting before the grammar recurses.
type tokenizer struct{}

func (tokenizer) Symbols() map[string]lexer.TokenType {
	return map[string]lexer.TokenType{
		"EOF": lexer.EOF, "Symbol": symbolToken, "Name": nameToken, "Number": numberToken, "Text": textToken,
		"Link": linkToken, "Comparison": comparisonToken, "Operation": operationToken, "Quantifier": quantifierToken,
		"Aggregate": aggregateToken,
	}
}

func (t tokenizer) Lex(name string, r io.Reader) (lexer.Lexer, error) {
	text, err := io.ReadAll(r)
	if err != nil {
		return nil, err
	}
	return t.LexString(name, string(text))
}

func (tokenizer) LexString(_, text string) (lexer.Lexer, error) {
	return &scanner{text: text}, nil
}

type scanner struct {
	text     string
	at       int
	previous string
	pending  []lexer.Token // the rest of a symbol that stands for several
	runs     runs
	open     []openBracket // innermost last

	tokens, links int
}

type openBracket struct {
	offset int
	runs   runs
}

// runs counts the operators, within one pair of brackets, that each make the tree deeper.
type runs struct{ prefixes, dots, implications, equivalences, steps int }

func (s *scanner) Next() (lexer.Token, error) {
	if len(s.pending) > 0 {
		token := s.pending[0]
		s.pending, s.previous = s.pending[1:], token.Value
		return token, nil
	}
	s.at = len(s.text) - len(skipSpace(s.text[s.at:]))
	token := lexer.Token{Type: lexer.EOF, Pos: lexer.Position{Offset: s.at}}
	if s.at == len(s.text) {
		if len(s.open) > 0 {
			return token, errorAt(s.text, s.open[len(s.open)-1].offset, "this bracket is never closed")
		}
		return token, nil
	}
	var length int
	token.Type, token.Value, length = s.scan(s.text[s.at:])
	if length == 0 {
		return token, errorAt(s.text, s.at, "%s", token.Value)
	}
	token = s.spellOut(token)
	if err := s.nest(token.Value); err != nil {
		return token, err
	}
	s.tokens++
	if token.Type == linkToken {
		s.links++
	}
	if s.tokens > maxTokens || s.links > maxLinks {
		return token, errorAt(s.text, s.at,
			"the formula is too long: it may have %d connectives, and %d words and signs in all", maxLinks, maxTokens)
	}
	s.at += length
	s.previous = token.Value
	return token, nil
}

// spellOut reads ∄ as !∃, and ∃! as ∃=1. It returns the first token, and keeps the second.
func (s *scanner) spellOut(token lexer.Token) lexer.Token {
	second := token
	switch {
	case token.Value == "∄":
		token.Value, second.Type, second.Value = "!", quantifierToken, "∃"
	case token.Value == "!" && s.previous == "∃":
		token.Type, token.Value, second.Type, second.Value = comparisonToken, "=", numberToken, "1"
	default:
		return token
	}
	s.pending = append(s.pending, second)
	return token
}

// nest refuses what is sure to be too deep, before the grammar has spent time on it.
func (s *scanner) nest(symbol string) error {
	r := &s.runs
	switch symbol {
	case "!", "∃", "∀":
		r.prefixes++
	case ".", ":":
		if s.previous != ")" {
			r.dots++
		}
	case "+", "-", "*", "%", "/":
		r.steps++
	case ",":
		r.steps = 0
	case "&", "|":
		r.prefixes, r.steps = 0, 0
	case "->":
		r.prefixes, r.steps, r.implications = 0, 0, r.implications+1
	case "<->":
		*r = runs{dots: r.dots, equivalences: r.equivalences + 1}
	case "(":
		s.open = append(s.open, openBracket{s.at, *r})
		*r = runs{}
	case ")":
		if len(s.open) == 0 {
			return errorAt(s.text, s.at, "this bracket closes nothing")
		}
		opening := s.open[len(s.open)-1]
		if (s.text[opening.offset] == '[') != (s.text[s.at] == ']') {
			return errorAt(s.text, s.at, "this bracket does not match the %c before it", s.text[opening.offset])
		}
		*r, s.open = opening.runs, s.open[:len(s.open)-1]
	}
	// The steps include signs, and both sides of a comparison.
	if max(len(s.open), r.prefixes, r.dots, r.implications, r.equivalences, r.steps/5) > MaxNesting {
		return tooDeep(s.text, s.at)
	}
	return nil
}

// scan reads the token that rest starts with. If there is none, length is 0 and value says why.
func (s *scanner) scan(rest string) (kind lexer.TokenType, value string, length int) {
	switch c := rest[0]; {
	case c == '"':
		return delimited(textToken, rest, textLen(rest), "this quote is never closed")
	case c == '`':
		return delimited(nameToken, rest, backquotedLen(rest), "this backquote is never closed")
	case c == '$':
		return delimited(nameToken, rest, numberVarLen(rest), "a number variable is $ and a name, such as $n")
	case isDigit(rest):
		return delimited(numberToken, rest, numberLen(rest), "")
	}
	if n := identifierLen(rest); n > 0 {
		name, n := withMarks(rest, n)
		if symbol := s.keyword(name, skipSpace(rest[n:])); symbol != "" {
			return kindOf(symbol), symbol, n
		}
		return nameToken, name, n
	}
	if symbol, n := scanSymbol(rest); n > 0 {
		return kindOf(symbol), symbol, n
	}
	return 0, adviceOnCharacter(rest), 0
}

func delimited(kind lexer.TokenType, rest string, length int, fault string) (lexer.TokenType, string, int) {
	if length == 0 {
		return kind, fault, 0
	}
	return kind, rest[:length], length
}

// keyword returns the symbol that word stands for before the text after, or
// "" if it is a name there.
func (s *scanner) keyword(word, after string) string {
	isCalled := strings.HasPrefix(after, "(")
	switch {
	case word == "not":
		return "!"
	case word == "and":
		return "&"
	case word == "or":
		return "|"
	case (word == "sum" || word == "Σ") && isCalled && bindsVariables(after[1:]):
		return "∑"
	case slices.Contains(aggregateWords, word) && isCalled && bindsVariables(after[1:]):
		return word
	case isCalled:
		return ""
	case word == "exists":
		return "∃"
	case word == "forall":
		return "∀"
	case word == "true":
		return "⊤"
	case word == "false":
		return "⊥"
	case word == "set" && (s.previous == "∃" || s.previous == "∀"):
		return "{}"
	}
	return ""
}

// bindsVariables reports whether text starts with names and then a colon.
func bindsVariables(text string) bool {
	for {
		text = skipSpace(text)
		n := max(identifierLen(text), backquotedLen(text), numberVarLen(text))
		if n > 0 {
			_, n = withMarks(text, n)
		}
		text = skipSpace(text[n:])
		if n == 0 || !strings.HasPrefix(text, ",") {
			return n > 0 && strings.HasPrefix(text, ":")
		}
		text = text[1:]
	}
}
