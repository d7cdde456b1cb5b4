package erm

import (
	"cmp"
	"fmt"
	"slices"

	"folearn/internal/lists"
	"folearn/internal/structure/delimited"
	"folearn/logic"
	"folearn/structure"
	"folearn/structure/schema"
)

// reading is an attribute that a model's formulas read, and the texts that they compare it with.
type reading struct {
	attribute string
	texts     []string
}

// readings lists the attributes in the rules and in the definitions that these use.
func (m *Model) readings() (all []reading) {
	add := func(name string) *reading {
		i := slices.IndexFunc(all, func(r reading) bool { return r.attribute == name })
		if i < 0 {
			i, all = len(all), append(all, reading{attribute: name})
		}
		return &all[i]
	}
	formulas := []logic.Formula{m.formulas()}
	for _, d := range m.UsedDefinitions() {
		if d.Body != nil {
			formulas = append(formulas, d.Body)
		}
	}
	logic.Walk(logic.And(formulas), func(n logic.Node) bool {
		if a, ok := n.(logic.Attr); ok {
			add(a.Name)
		}
		c, _ := n.(logic.Compare)
		for _, sides := range [][2]logic.Term{{c.Left, c.Right}, {c.Right, c.Left}} {
			a, isAttribute := sides[0].(logic.Attr)
			if text, isText := sides[1].(logic.Text); isAttribute && isText && (c.Op == logic.Eq || c.Op == logic.Ne) {
				r := add(a.Name)
				r.texts = appendNew(r.texts, string(text))
			}
		}
		return true
	})
	return all
}

// keepSpellings records in m's schema the texts that the rules compare each column with, so that a reader of new
// data can recognise them in another letter case. If s itself has such another spelling, that one remains a value
// of its own.
func (m *Model) keepSpellings(s *structure.Structure) {
	for _, r := range m.readings() {
		_, column := m.Schema.Attribute(r.attribute)
		a := s.Attribute(r.attribute)
		if column == nil || a == nil || a.Kind() != structure.Text || r.texts == nil {
			continue
		}
		column.Values, column.Others = r.texts, nil
		folded := lists.Map(r.texts, schema.Fold)
		for code := range int64(a.Distinct()) {
			value := a.Format(code)
			if slices.Contains(folded, schema.Fold(value)) && !slices.Contains(r.texts, value) {
				column.Others = append(column.Others, value)
			}
		}
	}
}

// ReadsAttributes reports whether the rules depend on any attribute.
func (m *Model) ReadsAttributes() bool { return len(m.readings()) > 0 }

// CheckData returns an error if a learned model would silently give wrong labels on s. That is so if a column that
// it reads is empty in every row or holds another kind of value than in training, or if no row of a table that it
// joins has a date or refers to a row. The notes name what may be right but deserves a look, such as an empty
// table. If rows is not nil, they are the new rows of one table, and the columns of that table are checked only in
// these rows.
func (m *Model) CheckData(s *structure.Structure, rows []structure.Element) (notes []string, err error) {
	if m.typed {
		return nil, nil
	}
	for _, r := range m.readings() {
		a := s.Attribute(r.attribute)
		if a == nil || m.Cutoff != nil && m.Cutoff.Date != "" && a == s.Attribute(m.Cutoff.Name) {
			continue // the evaluator names what is lacking
		}
		name, members := a.Name(), a.Relation()
		var others []string
		if table, column := m.Schema.Attribute(r.attribute); table != nil {
			name = table.Name + "." + column.Name
			members = s.Relation(table.Name, table.Arity())
			others = column.Others
		}
		if members != nil && members.Len() == 0 {
			continue
		}
		var among []structure.Element
		if len(rows) > 0 && members != nil && members.Arity() == 1 && members.Holds(rows[:1]) {
			among = rows
		}
		if err := checkValues(name, a, valuesOf(a, among), r.texts, others); err != nil {
			return nil, err
		}
		occurs := func(text string) bool { _, ok := a.Encode(text); return ok }
		if a.Kind() == structure.Text && r.texts != nil && !slices.ContainsFunc(r.texts, occurs) {
			notes = append(notes, fmt.Sprintf("The model compares %s with %q, which no row has.", name, r.texts[0]))
		}
	}
	return append(notes, m.emptyTables(s)...), cmp.Or(m.checkRowTexts(s), m.checkJoins(s))
}

// checkJoins returns an error if the model would see none of a table's rows, because
// they all lack their date or a row to refer to.
func (m *Model) checkJoins(s *structure.Structure) error {
	if m.Schema == nil {
		return nil
	}
	guarded, err := m.guardedOnAnyDay()
	if err != nil {
		return err
	}
	readings := guarded.readings()
	isRead := func(name string) bool {
		return slices.ContainsFunc(readings, func(r reading) bool { return r.attribute == name })
	}
	hasValues := func(name string) bool { a := s.Attribute(name); return a != nil && a.Len() > 0 }
	for _, table := range m.Schema.Tables {
		if rows := s.Relation(table.Name, table.Arity()); rows == nil || rows.Len() == 0 {
			continue
		}
		for _, r := range table.References {
			if facts := s.Relation(r.Full, 2); facts != nil && facts.Len() == 0 && guarded.follows(r) {
				return fmt.Errorf("the model follows %s.%s, which refers to no row of %s", table.Name, r.Name(), r.Table)
			}
		}
		if m.Cutoff == nil || m.Cutoff.Table(table.Name) == nil {
			continue
		}
		dates := m.Cutoff.Table(table.Name).Time
		if slices.ContainsFunc(dates, isRead) && !slices.ContainsFunc(dates, hasValues) {
			_, column := m.Schema.Attribute(dates[0])
			return fmt.Errorf("the model takes the time of a row from %s.%s, which is empty in every row",
				table.Name, column.Name)
		}
	}
	return nil
}

func (m *Model) follows(r *schema.Reference) bool {
	return r.Full != "" && (m.Uses(r.Full) || m.Uses(r.Printed()))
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
	isOfKind := func(kind structure.Kind) func(string) bool {
		return func(text string) bool { return kindOfText(text) == kind }
	}
	kind := kindOfText(values[0])
	isUniform := !slices.ContainsFunc(values, func(value string) bool { return kindOfText(value) != kind })
	if kind != structure.Text && isUniform && !slices.ContainsFunc(expected, isOfKind(kind)) {
		return fmt.Errorf("the model compares %s with texts such as %q, and here it holds %ss such as %s", name,
			expected[0], kind, values[0])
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

// emptyTables returns a note for each table without rows that the model joins.
func (m *Model) emptyTables(s *structure.Structure) (notes []string) {
	if m.Schema == nil {
		return nil
	}
	for _, table := range m.Schema.Tables {
		isUsed := m.Uses(table.Name) || slices.ContainsFunc(table.References, m.follows)
		if rows := s.Relation(table.Name, table.Arity()); isUsed && rows != nil && rows.Len() == 0 {
			notes = append(notes, fmt.Sprintf("The model reads the table %s, which has no rows.", table.Name))
		}
	}
	return notes
}
