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
	case "∃", "∀", "∄":
		return quantifierToken
	}
	if symbol == "∑" || slices.Contains(aggregateWords, symbol) {
		return aggregateToken
	}
	return symbolToken
}

// tokenizer is the grammar's lexer. It decides which words are keywords where
// they stand, and refuses deep nesting before the grammar spends time or stack on it.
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
	open     []bracket // innermost last
	chains   chains    // within the innermost bracket

	tokens, links int
}

type bracket struct {
	offset int
	around chains
}

// chains counts, by kind, the signs that nest without brackets.
type chains struct{ prefixes, scopes, iffs, arrows, operations int }

// add counts a token, and reports whether the formula is surely nested too deep. The builder has the exact count.
func (c *chains) add(token lexer.Token, previous string) bool {
	switch token.Type {
	case linkToken:
		c.prefixes, c.operations = 0, 0
	case comparisonToken:
		c.operations = 0
	case operationToken:
		c.operations++
	case quantifierToken:
		c.prefixes++
	}
	switch token.Value {
	case "!":
		c.prefixes++
	case ",":
		c.operations = 0
	case "->":
		c.arrows++
	case "<->":
		c.iffs, c.arrows = c.iffs+1, 0
	case ".", ":":
		if previous != ")" { // as it is in a count or sum
			c.scopes++
		}
	}
	const signsPerLevel = 2 // as in exists! and in 1 - -1
	return max(c.prefixes, c.scopes, c.iffs, c.arrows, c.operations) > signsPerLevel*MaxNesting
}

func (s *scanner) Next() (lexer.Token, error) {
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
	if err := s.matchBracket(token.Value); err != nil {
		return token, err
	}
	if s.chains.add(token, s.previous) {
		return token, tooDeep(s.text, s.at)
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

// matchBracket keeps track of the open brackets.
func (s *scanner) matchBracket(symbol string) error {
	switch {
	case symbol == "(" && len(s.open) == MaxNesting:
		return tooDeep(s.text, s.at)
	case symbol == "(":
		s.open, s.chains = append(s.open, bracket{s.at, s.chains}), chains{}
	case symbol == ")" && len(s.open) == 0:
		return errorAt(s.text, s.at, "this bracket closes nothing")
	case symbol == ")":
		last := s.open[len(s.open)-1]
		opening := s.text[last.offset]
		if (opening == '[') != (s.text[s.at] == ']') {
			return errorAt(s.text, s.at, "this bracket does not match the %c before it", opening)
		}
		s.open, s.chains = s.open[:len(s.open)-1], last.around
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
	isBinder := func() bool { return isCalled && bindsVariables(after[1:]) }
	switch {
	case word == "not":
		return "!"
	case word == "and":
		return "&"
	case word == "or":
		return "|"
	case (word == "sum" || word == "Σ") && isBinder():
		return "∑"
	case slices.Contains(aggregateWords, word) && isBinder():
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
	case word == "set" && kindOf(s.previous) == quantifierToken:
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
