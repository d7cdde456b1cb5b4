package erm

import (
	"fmt"
	"slices"

	"folearn/erm/learn"
	"folearn/internal/lists"
	"folearn/logic"
	"folearn/structure"
	"folearn/structure/schema"
)

// nameByText rewrites an answer so that it names the rows of look-up tables by their
// text, which outlasts a renumbering of their keys. It keeps to the problem's bounds.
func (t *task) nameByText(h *learn.Hypothesis, p *learn.Problem) {
	rewrite := func(f logic.Formula) logic.Formula {
		if f == nil {
			return nil
		}
		byText := t.withTexts(f)
		isTooDeep := p.Rank != learn.Unbounded && logic.Rank(byText) > p.Rank
		if isTooDeep || p.MaxSize > 0 && logic.Size(byText) > p.MaxSize {
			return f
		}
		return byText
	}
	h.Formula, h.Simpler = rewrite(h.Formula), rewrite(h.Simpler)
	h.Alternatives = lists.Map(h.Alternatives, rewrite)
}

func (t *task) withTexts(f logic.Formula) logic.Formula {
	const row = logic.Var("z")
	rewritten := logic.Rewrite(f, func(n logic.Node) logic.Node {
		switch n := n.(type) {
		case logic.Compare:
			if logic.Is[logic.Text](n.Left) {
				n.Left, n.Right = n.Right, n.Left
			}
			is := t.isRowWithText(n.Left, n.Right)
			switch {
			case is == nil || !logic.Is[logic.Var](n.Left):
			case n.Op == logic.Eq:
				return is
			case n.Op == logic.Ne:
				return logic.Not{Body: is}
			}
		case logic.Atom:
			for i, arg := range n.Args {
				if is := t.isRowWithText(row, arg); is != nil && !logic.Mentions(n, row) {
					n.Args = slices.Clone(n.Args)
					n.Args[i] = row
					return logic.Exists{Vars: []logic.Var{row}, Body: logic.Conjoin(n, is)}
				}
			}
		}
		return n
	})
	if logic.Equal(rewritten, f) {
		return f
	}
	return logic.Renumber(rewritten)
}

// isRowWithText returns the formula which says that row has the same text as the named row of a look-up table. It
// returns nil if name is no such row.
func (t *task) isRowWithText(row, name logic.Term) logic.Formula {
	text, _ := name.(logic.Text)
	for _, r := range t.rowTexts([]string{string(text)}) {
		value := logic.Attr{Name: t.structure.Attribute(r.Attribute).Name(), Args: []logic.Term{row}}
		return logic.Compare{Op: logic.Eq, Left: value, Right: logic.Text(r.Text)}
	}
	return nil
}

// RowText is the text by which people know a row of a look-up table. Such a table has a
// number as its key, and a text that no two rows share.
type RowText struct {
	Row       string `json:"row"`
	Attribute string `json:"attribute"`
	Text      string `json:"text"`
}

// rowTexts returns the texts of those of the named elements that are rows of look-up tables.
func (t *task) rowTexts(names []string) (texts []RowText) {
	for _, name := range names {
		table, key := t.base.Schema.Row(name)
		e, found := t.structure.Lookup(name)
		if table == nil || !found || len(key) != 1 || !structure.IsNumber(key[0]) {
			continue
		}
		rows := t.structure.Relation(table.Name, 1)
		for _, c := range table.Columns {
			a := t.structure.Attribute(c.Full)
			if rows != nil && a != nil && c.Kind == schema.Text && a.Distinct() == rows.Len() {
				code, _ := a.Code(e)
				texts = append(texts, RowText{name, c.Full, a.Format(code)})
				break
			}
		}
	}
	return texts
}

// checkRowTexts fails if a row that the rules name by its key has another key in s.
func (m *Model) checkRowTexts(s *structure.Structure) error {
	for _, r := range m.RowTexts {
		a := s.Attribute(r.Attribute)
		if a == nil || a.Relation() != nil {
			continue
		}
		wanted, occurs := a.Encode(r.Text)
		e, found := s.Lookup(r.Row)
		if occurs && (!found || orNoValue(a.Code(e)) != wanted) {
			return fmt.Errorf("the model names the row %s for %q, which has another key here; fit it again",
				r.Row, r.Text)
		}
	}
	return nil
}
