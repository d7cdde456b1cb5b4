package erm

import (
	"cmp"
	"fmt"
	"slices"

	"folearn/internal/erm/syntax"
	"folearn/internal/lists"
	"folearn/internal/structure/delimited"
	"folearn/logic"
	"folearn/structure"
	"folearn/structure/schema"
)

// readings returns the attributes in the rules and in the definitions that these use, and the texts that each is
// compared with.
func (m *Model) readings() (attributes []string, texts map[string][]string) {
	all := m.withBodies(m.UsedDefinitions())
	texts = map[string][]string{}
	for c := range logic.All[logic.Compare](all) {
		if logic.Is[logic.Text](c.Left) {
			c.Left, c.Right = c.Right, c.Left
		}
		a, isAttribute := c.Left.(logic.Attr)
		text, isText := c.Right.(logic.Text)
		isEquation := c.Op == logic.Eq || c.Op == logic.Ne
		if isAttribute && isText && isEquation {
			texts[a.Name] = syntax.AppendNew(texts[a.Name], string(text))
		}
	}
	return syntax.Attributes(all), texts
}

// keepSpellings records in m's schema the texts that the rules compare each column with, so that a reader of new
// data can recognise them in another letter case. If s itself has such another spelling, that one remains a value
// of its own.
func (m *Model) keepSpellings(s *structure.Structure) {
	attributes, textsOf := m.readings()
	for _, name := range attributes {
		_, column := m.Schema.Attribute(name)
		a, texts := s.Attribute(name), textsOf[name]
		if column == nil || a == nil || a.Kind() != structure.Text || texts == nil {
			continue
		}
		column.Values, column.Others = texts, nil
		folded := lists.Map(texts, schema.Fold)
		for code := range int64(a.Distinct()) {
			value := a.Format(code)
			if slices.Contains(folded, schema.Fold(value)) && !slices.Contains(texts, value) {
				column.Others = append(column.Others, value)
			}
		}
	}
}

// ReadsAttributes reports whether the rules depend on any attribute.
func (m *Model) ReadsAttributes() bool {
	return logic.Contains[logic.Attr](m.withBodies(m.UsedDefinitions()))
}

// CheckData returns an error if a learned model would silently give wrong labels on s. That is so if a column that
// it reads is empty in every row or holds another kind of value than in training, or if no row of a table that it
// joins has a date or refers to a row. The notes name what may be right but deserves a look, such as an empty
// table. If rows is not nil, they are the new rows of one table, and the columns of that table are checked only in
// these rows.
func (m *Model) CheckData(s *structure.Structure, rows []structure.Element) (notes []string, err error) {
	if m.handwritten {
		return nil, nil
	}
	attributes, texts := m.readings()
	for _, name := range attributes {
		columnNotes, err := m.checkColumn(s, name, texts[name], rows)
		if err != nil {
			return nil, err
		}
		notes = append(notes, columnNotes...)
	}
	tableNotes, err := m.checkTables(s)
	return append(notes, tableNotes...), cmp.Or(m.checkRowTexts(s), err)
}

// checkColumn is CheckData for one attribute, which the rules compare with some texts.
func (m *Model) checkColumn(s *structure.Structure, attribute string, texts []string,
	rows []structure.Element) (notes []string, err error) {
	a := s.Attribute(attribute)
	isReplacedByDate := m.Cutoff != nil && m.Cutoff.Date != "" && a == s.Attribute(m.Cutoff.Name)
	if a == nil || isReplacedByDate {
		return nil, nil // the evaluator names what is lacking
	}
	name, members := a.Name(), a.Relation()
	var others []string
	if table, column := m.Schema.Attribute(attribute); table != nil {
		name, others = table.Name+"."+column.Name, column.Others
		members = s.Relation(table.Name, table.Arity())
	}
	if members != nil && members.Len() == 0 {
		return nil, nil
	}
	isOfElements := members != nil && members.Arity() == 1
	if len(rows) == 0 || !isOfElements || !members.Holds(rows[:1]) {
		rows = nil
	}
	occurs := func(text string) bool {
		_, ok := a.Encode(text)
		return ok
	}
	if a.Kind() == structure.Text && texts != nil && !slices.ContainsFunc(texts, occurs) {
		notes = append(notes, fmt.Sprintf("The model compares %s with %q, which no row has.", name, texts[0]))
	}
	return notes, checkValues(name, a, valuesOf(a, rows), texts, others)
}

// checkTables returns a note for each table without rows that the model joins. It returns an error if the model
// would see none of a table's rows, because they all lack their date or a row to refer to.
func (m *Model) checkTables(s *structure.Structure) (notes []string, err error) {
	if m.Schema == nil {
		return nil, nil
	}
	guarded, err := m.guardedOnAnyDay()
	if err != nil {
		return nil, err
	}
	used := guarded.usedNames()
	isUsed := func(name string) bool { return slices.Contains(used, name) }
	isFollowed := func(r *schema.Reference) bool { return r.Full != "" && (isUsed(r.Full) || isUsed(r.Printed())) }
	hasValues := func(name string) bool { return s.Attribute(name) != nil && s.Attribute(name).Len() > 0 }
	for _, table := range m.Schema.Tables {
		rows := s.Relation(table.Name, table.Arity())
		if rows == nil {
			continue
		}
		if rows.Len() == 0 {
			if isUsed(table.Name) || slices.ContainsFunc(table.References, isFollowed) {
				notes = append(notes, fmt.Sprintf("The model reads the table %s, which has no rows.", table.Name))
			}
			continue
		}
		for _, r := range table.References {
			if facts := s.Relation(r.Full, 2); facts != nil && facts.Len() == 0 && isFollowed(r) {
				return nil, fmt.Errorf("the model follows %s.%s, which refers to no row of %s",
					table.Name, r.Name(), r.Table)
			}
		}
		if m.Cutoff == nil || m.Cutoff.Table(table.Name) == nil {
			continue
		}
		dates := m.Cutoff.Table(table.Name).Time
		if slices.ContainsFunc(dates, isUsed) && !slices.ContainsFunc(dates, hasValues) {
			_, column := m.Schema.Attribute(dates[0])
			return nil, fmt.Errorf("the model takes the time of a row from %s.%s, which is empty in every row",
				table.Name, column.Name)
		}
	}
	return notes, nil
}

// valuesChecked is how many different values of a column decide what kind it holds.
const valuesChecked = 1000

// valuesOf returns some different values that a has at the elements, or anywhere if they are nil.
func valuesOf(a *structure.Attribute, elements []structure.Element) (values []string) {
	if elements == nil && a.Kind() != structure.Text && a.Len() > 0 {
		least, _ := a.Range()
		return []string{a.Format(least)}
	}
	if elements == nil { // the codes of texts are their ranks
		for i := range min(a.Distinct(), valuesChecked) {
			values = append(values, a.Format(int64(i*a.Distinct()/min(a.Distinct(), valuesChecked))))
		}
	}
	seen := map[int64]bool{}
	for _, e := range elements {
		if code, ok := a.Code(e); ok && !seen[code] && len(seen) < valuesChecked {
			values, seen[code] = append(values, a.Format(code)), true
		}
	}
	return values
}

func checkValues(name string, a *structure.Attribute, values, expected, others []string) error {
	if len(values) == 0 {
		return fmt.Errorf("the model reads %s, which is empty in every row", name)
	}
	if a.Kind() != structure.Text || len(expected) == 0 {
		return nil
	}
	for _, text := range expected {
		if _, occurs := a.Encode(text); occurs {
			continue
		}
		for _, value := range values {
			if isSpellingOf(value, text) && !slices.Contains(others, value) && !slices.Contains(expected, value) {
				return fmt.Errorf("the model compares %s with %q, which is written %q here", name, text, value)
			}
		}
	}
	kinds := slices.Compact(lists.Map(values, kindOfText))
	if len(kinds) == 1 && kinds[0] != structure.Text && !slices.Contains(lists.Map(expected, kindOfText), kinds[0]) {
		return fmt.Errorf("the model compares %s with texts such as %q, and here it holds %ss such as %s",
			name, expected[0], kinds[0], values[0])
	}
	return nil
}

// isSpellingOf reports whether two texts are the same word, number or truth value.
func isSpellingOf(value, text string) bool {
	a, errA := logic.ParseNumber(value)
	b, errB := logic.ParseNumber(text)
	if errA == nil && errB == nil {
		return logic.Equal(a, b)
	}
	yes, isTruth := delimited.Truth(text)
	if same, ok := delimited.Truth(value); isTruth && ok && len(text) > 1 { // a lone letter may be a code
		return yes == same
	}
	return schema.Fold(value) == schema.Fold(text)
}

func kindOfText(text string) structure.Kind {
	if structure.IsNumber(text) {
		return structure.Number
	}
	if _, err := structure.ParseDate(text); err == nil {
		return structure.Date
	}
	return structure.Text
}
