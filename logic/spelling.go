package logic

import (
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// People write one symbol in many ways: in ASCII, in Unicode, and in the LaTeX
// of their slides. The grammar sees only one of them.

// symbolOf returns the symbol that spelling stands for, or "".
func symbolOf(spelling string) string {
	switch spelling {
	case "(", ")", ",", ".", ":", ":=", "#", "!", "&", "|", "->", "<->", "∃", "∀", "∄", "∈", "∑", "⊤", "⊥",
		"=", "!=", "<", "<=", ">", ">=", "+", "-", "*", "%", "/":
		return spelling
	case "[":
		return "("
	case "]":
		return ")"
	case "¬", "~", `\neg`, `\lnot`:
		return "!"
	case "∧", "&&", `/\`, `\land`, `\wedge`:
		return "&"
	case "∨", "||", `\/`, `\lor`, `\vee`:
		return "|"
	case "→", "⟶", "⇒", "⟹", "=>", "-->", "==>", `\to`, `\rightarrow`, `\Rightarrow`, `\implies`:
		return "->"
	case "↔", "⟷", "⇔", "⟺", "<=>", `\leftrightarrow`, `\Leftrightarrow`, `\iff`:
		return "<->"
	case `\exists`:
		return "∃"
	case `\forall`:
		return "∀"
	case `\in`:
		return "∈"
	case `\top`:
		return "⊤"
	case `\bot`:
		return "⊥"
	case "==":
		return "="
	case "≠", "<>", `\ne`, `\neq`:
		return "!="
	case "≤", "⩽", `\le`, `\leq`, `\leqslant`:
		return "<="
	case "≥", "⩾", `\ge`, `\geq`, `\geqslant`:
		return ">="
	case "−":
		return "-"
	case "÷", `\div`:
		return "/"
	case "·", "×", `\cdot`:
		return "*"
	}
	return ""
}

// scanSymbol returns the symbol that text starts with. If there is none, length is 0.
func scanSymbol(text string) (symbol string, length int) {
	if command := latexCommand(text); symbolOf(command) != "" {
		return symbolOf(command), len(command)
	}
	for n := min(3, len(text)); n > 0; n-- {
		if symbol := symbolOf(text[:n]); symbol != "" && (text[0] != '\\' || text[:n] == `\/`) {
			return symbol, n
		}
	}
	return "", 0
}

// latexCommand returns the backslash that text starts with and the letters or the one sign after it, or "".
func latexCommand(text string) string {
	name, ok := strings.CutPrefix(text, `\`)
	if !ok || name == "" {
		return ""
	}
	after := strings.TrimLeftFunc(name, func(r rune) bool { return r < utf8.RuneSelf && unicode.IsLetter(r) })
	return text[:max(2, len(text)-len(after))]
}

// skipSpace skips blanks, and the commands with which LaTeX spaces a formula and sizes its brackets.
func skipSpace(text string) string {
	for {
		text = strings.TrimLeftFunc(text, unicode.IsSpace)
		switch command := latexCommand(text); command {
		case `\,`, `\;`, `\:`, `\ `, `\quad`, `\left`, `\right`, `\big`, `\bigl`, `\bigr`, `\Big`, `\Bigl`, `\Bigr`:
			text = text[len(command):]
		default:
			return text
		}
	}
}

// withMarks returns the name whose first n bytes are an identifier, with the
// subscripts and primes that follow it: x₁ is x1, and x′ is x'.
func withMarks(text string, n int) (name string, length int) {
	name = text[:n]
	marks := text[n:]
	marks = marks[:len(marks)-len(strings.TrimLeft(marks, "₀₁₂₃₄₅₆₇₈₉'′"))]
	return name + strings.Map(func(r rune) rune {
		if '₀' <= r && r <= '₉' {
			return r - '₀' + '0'
		}
		return '\''
	}, marks), n + len(marks)
}

// adviceOnCharacter says what to write in place of the character that text starts with.
func adviceOnCharacter(text string) string {
	r, _ := utf8.DecodeRuneInString(text)
	found := "unexpected character " + strconv.QuoteRune(r)
	switch r {
	case '\'', '‘', '’', '“', '”':
		return `put names and values in straight double quotes, as in "Carol"`
	case '^':
		return found + `: write & for "and", and a threshold as exists>=3 z`
	case '{', '}':
		return found + ": brackets are round or square, and a count is written #(z).(formula)"
	case '∉':
		return found + ": write !(x in X)"
	case '\\':
		return found + ": of LaTeX, only connectives, quantifiers and comparisons are read"
	}
	return found
}

// symbolFor returns how to write a word that people use for a connective or quantifier, or "".
func symbolFor(word string) string {
	switch lower := strings.ToLower(word); lower {
	case "and", "or", "not", "exists", "forall":
		return lower
	case "implies", "then":
		return "->"
	case "iff":
		return "<->"
	case "for", "all", "every":
		return "forall"
	case "exist", "there", "some":
		return "exists"
	}
	return ""
}
