package explain

import (
	"fmt"
	"strings"
	"unicode"

	"folearn/logic"
)

// String lays r out as an indented list, one claim to a line.
func (r *Reason) String() string {
	var o outline
	o.reason(r, 0)
	return o.String()
}

type outline struct{ strings.Builder }

func (o *outline) line(depth int, format string, args ...any) {
	fmt.Fprintf(o, "%s%s\n", strings.Repeat("  ", depth), fmt.Sprintf(format, args...))
}

// shorten keeps the start of a long text, whose parts are spelled out below it.
func shorten(text string, most int) string {
	if runes := []rune(text); len(runes) > most {
		return string(runes[:most-3]) + "..."
	}
	return text
}

func (o *outline) reason(r *Reason, depth int) {
	formula := r.Formula
	if len(r.Parts) > 0 || r.Cases != nil {
		formula = shorten(formula, 160)
	}
	o.line(depth, "%t: %s", r.Holds, formula)
	o.grounds(r, depth+1)
}

func (o *outline) grounds(r *Reason, depth int) {
	for _, v := range r.Values {
		if v.Value == nil {
			o.line(depth, "%s is missing", v.Term)
			continue
		}
		o.line(depth, "%s is %s", v.Term, quotedIfUnclear(*v.Value))
		if v.Cases != nil {
			o.list(v.Cases, depth+1)
		}
	}
	if r.Cases != nil {
		o.line(depth, "%s", r.Cases.summary())
		o.list(r.Cases, depth+1)
	}
	for _, part := range r.Parts {
		o.reason(part, depth)
	}
	if r.PartsLeftOut > 0 {
		o.line(depth, "and %d more parts", r.PartsLeftOut)
	}
}

// quotedIfUnclear quotes a value only if it could not be told from the text around it.
func quotedIfUnclear(value string) string {
	hasHiddenParts := strings.TrimSpace(value) != value || strings.ContainsFunc(value, unicode.IsControl)
	if value == "" || value == "missing" || hasHiddenParts {
		return logic.Text(value).String()
	}
	return value
}

func (c *Cases) summary() string {
	singular := map[Role]string{
		Witnesses: "witness", Counterexamples: "counterexample", Candidates: "candidate",
		Summands: "summand", Values: "value",
	}[c.Role]
	switch c.Total {
	case 0:
		return "no " + singular
	case 1:
		return "1 " + singular + ":"
	}
	return fmt.Sprintf("%d %s:", c.Total, c.Role)
}

func (o *outline) list(c *Cases, depth int) {
	for _, one := range c.First {
		bindings := make([]string, len(one.Values))
		for i, value := range one.Values {
			if !logic.Var(c.Variables[i]).IsNumber() {
				value = logic.Text(value).String()
			}
			bindings[i] = c.Variables[i] + " = " + value
		}
		text := strings.Join(bindings, ", ")
		if one.Weight != nil && c.Role == Summands {
			text += " adds " + *one.Weight
		} else if one.Weight != nil {
			text += " has " + quotedIfUnclear(*one.Weight)
		}
		o.line(depth, "%s", text)
		if one.Reason != nil && len(one.Reason.Parts) > 1 && !strings.HasPrefix(one.Reason.Formula, "!") {
			o.grounds(one.Reason, depth+1) // the whole would repeat the quantifier's body
		} else if one.Reason != nil {
			o.reason(one.Reason, depth+1)
		}
	}
	if more := c.Total - int64(len(c.First)); more > 0 {
		o.line(depth, "and %d more", more)
	}
}
