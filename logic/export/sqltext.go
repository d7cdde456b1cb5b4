package export

import (
	"fmt"
	"slices"
	"strings"

	"folearn/internal/lists"
)

// lineBreak stands for a new line while a query is put together, so that
// indenting never touches a name or a value. Those cannot contain it.
const lineBreak = "\x00"

const sqlWidth = 80

func indented(text string) string { return indentLines(text, lineBreak, 2) }

// bracket puts text in brackets, on lines of its own if it is long.
func bracket(text string) string {
	if len(text) <= sqlWidth {
		return "(" + strings.ReplaceAll(strings.ReplaceAll(text, lineBreak+"  ", " "), lineBreak, " ") + ")"
	}
	return "(" + indented(lineBreak+text) + lineBreak + ")"
}

// condition is a Boolean expression, in which NULL counts as false.
type condition struct {
	text     string
	operator string // AND or OR, if that is the outermost
	isExists bool
}

var (
	sqlTrue  = condition{text: "TRUE"}
	sqlFalse = condition{text: "FALSE"}
)

func truth(holds bool) condition {
	if holds {
		return sqlTrue
	}
	return sqlFalse
}

func allOf(parts ...condition) condition { return combine("AND", sqlTrue, sqlFalse, parts) }

func anyOf(parts ...condition) condition { return combine("OR", sqlFalse, sqlTrue, parts) }

func combine(operator string, neutral, decisive condition, parts []condition) condition {
	if slices.Contains(parts, decisive) {
		return decisive
	}
	parts = slices.DeleteFunc(parts, func(c condition) bool { return c == neutral })
	switch len(parts) {
	case 0:
		return neutral
	case 1:
		return parts[0]
	}
	const longestRun = 100 // SQLite counts a run of operators as nesting, and allows 1,000
	texts := lists.Map(parts, func(c condition) string {
		if c.operator != "" && (c.operator != operator || strings.Count(c.text, operator) > longestRun/10) {
			return bracket(c.text)
		}
		return c.text
	})
	join := func(texts []string) string { return strings.Join(texts, lineBreak+operator+" ") }
	for len(texts) > longestRun {
		texts = lists.Map(slices.Collect(slices.Chunk(texts, longestRun)), func(run []string) string {
			return bracket(join(run))
		})
	}
	return condition{text: join(texts), operator: operator}
}

func (c condition) not() condition {
	switch {
	case c == sqlTrue || c == sqlFalse:
		return truth(c == sqlFalse)
	case c.isExists:
		return condition{text: "NOT " + c.text}
	}
	return condition{text: bracket(c.text) + " IS NOT TRUE"}
}

// block is the FROM and WHERE of one SELECT.
type block struct {
	from      []string
	where     condition
	mayRepeat bool // a tuple of the block's own variables can come more than once
}

func (b *block) selecting(columns ...string) string {
	text := "SELECT " + strings.Join(columns, ", ")
	if len(b.from) > 0 {
		text += lineBreak + "FROM " + strings.Join(b.from, ", ")
	}
	if b.where != sqlTrue {
		text += lineBreak + "WHERE " + indented(b.where.text)
	}
	return text
}

func (b *block) selectingDistinct(columns ...string) string {
	if b.mayRepeat {
		return strings.Replace(b.selecting(columns...), "SELECT", "SELECT DISTINCT", 1)
	}
	return b.selecting(columns...)
}

func (b *block) exists() condition {
	return condition{text: "EXISTS " + bracket(b.selecting("1")), isExists: true}
}

func (q *query) identifier(name string) string {
	q.checkText(name)
	return `"` + strings.ReplaceAll(name, `"`, `""`) + `"`
}

// text quotes a value so that no setting of the server changes its meaning.
func (q *query) text(value string) string {
	q.checkText(value)
	quoted := "'" + strings.ReplaceAll(value, "'", "''") + "'"
	if q.dialect == PostgreSQL && strings.Contains(value, `\`) {
		return "E" + strings.ReplaceAll(quoted, `\`, `\\`)
	}
	return quoted
}

func (q *query) checkText(text string) {
	if strings.Contains(text, lineBreak) {
		q.refuse(fmt.Sprintf("the NUL character in %q", text), nil)
	}
}
