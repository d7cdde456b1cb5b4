package mso

import (
	"strings"

	"folearn/erm/learn"
	"folearn/logic"
)

// xpath returns an XPath 1.0 expression for the elements that a combination of the pool's features accepts, or "".
func (p *pool) xpath(combination logic.Formula) string {
	tag, predicates := "*", ""
	for _, part := range logic.Conjuncts(combination) {
		predicate, ok := p.predicate(part)
		if !ok {
			return ""
		}
		if name, isTag := tagTest(predicate); isTag && tag == "*" {
			tag = name
		} else {
			predicates += "[" + predicate + "]"
		}
	}
	for axis, step := range map[string]string{"[ancestor::": "//", "[parent::": "/"} {
		name, hasAxis := strings.CutPrefix(strings.TrimSuffix(predicates, "]"), axis)
		if hasAxis && isName(name) {
			return "//" + name + step + tag
		}
	}
	return "//" + tag + predicates
}

// tagTest returns the name in a predicate such as self::LINE.
func tagTest(predicate string) (string, bool) {
	name, ok := strings.CutPrefix(predicate, "self::")
	return name, ok && isName(name)
}

func isName(text string) bool { return text != "" && !strings.ContainsAny(text, " []*():/") }

func (p *pool) predicate(combination logic.Formula) (string, bool) {
	switch f := combination.(type) {
	case logic.Atom:
		text := p.features[learn.LiteralIndex(f)].xpath
		return text, text != ""
	case logic.Not:
		text, ok := p.predicate(f.Body)
		return "not(" + text + ")", ok
	case logic.And:
		return p.joinPredicates(f, " and ")
	case logic.Or:
		return p.joinPredicates(f, " or ")
	case logic.Iff: // negation turns a set of nodes into a truth value
		return p.joinPredicates([]logic.Formula{logic.Not{Body: f.Left}, logic.Not{Body: f.Right}}, " = ")
	}
	return "", false
}

func (p *pool) joinPredicates(parts []logic.Formula, operator string) (string, bool) {
	texts := make([]string, len(parts))
	for i, part := range parts {
		text, ok := p.predicate(part)
		if !ok {
			return "", false
		}
		switch part.(type) {
		case logic.Atom, logic.Not:
			texts[i] = text
		default:
			texts[i] = "(" + text + ")"
		}
	}
	return strings.Join(texts, operator), true
}
