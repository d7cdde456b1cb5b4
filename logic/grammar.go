package logic

import (
	"errors"
	"sync"

	"github.com/alecthomas/participle/v2"
	"github.com/alecthomas/participle/v2/lexer"
)

// The grammar reads formulas and terms alike, because a bracket does not show
// which of the two it opens. That makes it LL(1), so parsing takes linear
// time. It recurses only at brackets: runs of operators are lists, which
// build.go folds by precedence. Each alternative that participle tries costs
// an allocation, so the operators of one kind are one kind of token.

type statementSyntax struct {
	Left *expressionSyntax `parser:"@@"`
	Body *expressionSyntax `parser:"(':=' @@)?"`
}

type expressionSyntax struct {
	Pos   lexer.Position
	First *unarySyntax  `parser:"@@"`
	Rest  []*linkSyntax `parser:"@@*"`
}

type linkSyntax struct {
	Op    string       `parser:"@Link"`
	Right *unarySyntax `parser:"@@"`
}

type unarySyntax struct {
	Pos      lexer.Position
	Prefixes []*prefixSyntax   `parser:"@@*"`
	Left     *arithmeticSyntax `parser:"@@"`
	Op       string            `parser:"(@(Comparison | '∈' | 'in')"`
	Right    *arithmeticSyntax `parser:"@@)?"`
}

type prefixSyntax struct {
	Pos    lexer.Position
	Not    bool     `parser:"@'!'"`
	Word   string   `parser:"| @Quantifier"`
	Set    bool     `parser:"(@'{}'"`
	Unique bool     `parser:"| @'!'"`
	Op     string   `parser:"| @Comparison"`
	Bound  string   `parser:"@('-'? Number))?"`
	Vars   []string `parser:"@Name (',' @Name)*"`
	Dot    bool     `parser:"@('.' | ':')?"`
}

type arithmeticSyntax struct {
	First *factorSyntax `parser:"@@"`
	Rest  []*stepSyntax `parser:"@@*"`
}

type stepSyntax struct {
	Op    string        `parser:"@Operation"`
	Right *factorSyntax `parser:"@@"`
}

type factorSyntax struct {
	Pos       lexer.Position
	Minus     bool              `parser:"@'-'?"`
	Bracket   lexer.Token       `parser:"(@'('"`
	Group     *expressionSyntax `parser:"@@ ')'"`
	Call      *callSyntax       `parser:"| @@"`
	Number    string            `parser:"| @Number"`
	Text      string            `parser:"| @Text"`
	Truth     string            `parser:"| @('⊤' | '⊥')"`
	Aggregate *aggregateSyntax  `parser:"| @@)"`
}

type callSyntax struct {
	Name    string              `parser:"@Name"`
	HasArgs bool                `parser:"(@'('"`
	Args    []*arithmeticSyntax `parser:"(@@ (',' @@)*)? ')')?"`
}

type aggregateSyntax struct {
	Word   string            `parser:"('#' | @Aggregate)"`
	Vars   []string          `parser:"'(' @Name (',' @Name)*"`
	Weight *arithmeticSyntax `parser:"(':' @@)? ')' '.'"`
	Group  *expressionSyntax `parser:"('(' @@ ')'"`
	Call   *callSyntax       `parser:"| @@)"`
}

var grammar = sync.OnceValue(func() *participle.Parser[statementSyntax] {
	return participle.MustBuild[statementSyntax](participle.Lexer(tokenizer{}), participle.UseLookahead(0))
})

func parseStatement(text string) (*statementSyntax, error) {
	if skipSpace(text) == "" {
		return nil, errorAt(text, 0, "the formula is empty")
	}
	statement, err := grammar().ParseString("", text)
	if err == nil {
		return statement, nil
	}
	if fault, ok := errors.AsType[*SyntaxError](err); ok {
		return nil, fault
	}
	if fault, ok := errors.AsType[participle.Error](err); ok {
		return nil, unexpected(text, fault.Position().Offset)
	}
	return nil, err
}

func opOf(symbol string) (Op, bool) {
	for op := Eq; op <= Ge; op++ {
		if op.String() == symbol {
			return op, true
		}
	}
	return 0, false
}
