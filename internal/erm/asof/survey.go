package asof

import (
	"math"
	"slices"
	"strings"

	"folearn/structure"
	"folearn/structure/schema"
)

// findings count, over some of the examples, the dated rows that they join.
type findings struct {
	examples, dated int // those looked at, and those with a time
	rows, hidden    int
}

// survey looks at an even sample of the examples.
func (c chooser) survey(cutoff *Cutoff) (findings, error) {
	timeOf, err := cutoff.Times(c.structure)
	if err != nil {
		return findings{}, err
	}
	time := func(i int) (int64, bool) { return timeOf(c.examples.Tuples[i*c.examples.Arity]) }
	reaches := []reach{related, wide}
	if _, column := c.schema.Attribute(cutoff.Column); column != nil && namesAStart(column.Name) {
		reaches = []reach{belonging}
	}
	return cutoff.Past(c.structure, c.schema).survey(c.examples, time, reaches...), nil
}

// namesAStart reports whether a column's name is that of a date of joining or of birth. The data cannot show it:
// customers who share a city, and joined at different times, look like orders that share a customer.
func namesAStart(column string) bool {
	stems := strings.Fields("join birth born dob hire regist signup sign_up signed_up founded since")
	return slices.ContainsFunc(stems, func(stem string) bool { return strings.Contains(strings.ToLower(column), stem) })
}

// reach says which rows a survey counts.
type reach int

const (
	belonging reach = iota // those that belong to the example
	related                // also those that belong to a row that it refers to
	wide                   // also other examples, and rows that share a class with it
)

// Hidden returns how many dated rows the examples join, and how many of those are out
// of their view. A row counts once for each example. With many examples or rows the
// numbers are estimates, and exact is false.
func (c *Cutoff) Hidden(s *structure.Structure, tables *schema.Schema, examples Examples,
	times []int64) (rows, hidden int, exact bool) {
	found := c.Past(s, tables).survey(examples, func(i int) (int64, bool) { return times[i], true }, related, wide)
	scale := float64(len(times)) / float64(max(1, found.examples))
	return int(math.Round(scale * float64(found.rows))), int(math.Round(scale * float64(found.hidden))), scale == 1
}

// survey counts dated rows, within the first of the reaches that has any.
func (p *Past) survey(examples Examples, timeOf func(example int) (int64, bool), reaches ...reach) (found findings) {
	n := len(examples.Tuples) / examples.Arity
	for _, reach := range reaches {
		found = findings{examples: min(n, surveyedExamples)}
		w := walker{Past: p, reach: reach, found: &found, joins: map[*Table][]join{}}
		for k := range found.examples {
			i := k * n / found.examples
			time, ok := timeOf(i)
			if !ok {
				continue
			}
			found.dated++
			w.time = time
			w.example, w.seen = examples.Tuples[i*examples.Arity:][:examples.Arity], map[structure.Element]bool{}
			w.walk()
		}
		if found.rows > 0 {
			break
		}
	}
	return found
}

// walker goes up the references from an example, and from each row down.
type walker struct {
	*Past
	reach reach
	found *findings
	joins map[*Table][]join

	example []structure.Element
	time    int64
	seen    map[structure.Element]bool
}

// join leads from a row to those of a table that refer to it.
type join struct {
	table    *Table
	relation *structure.Relation
	position int
	since    func(viewer, structure.Fact) int64
	counts   bool // the rows have a time that is not just that of the row above
}

func (w *walker) walk() {
	for _, e := range w.example {
		w.seen[e] = true
	}
	for i, e := range w.example {
		w.up(w.cutoff.Table(w.cutoff.Subjects[i]), e, LongestPath)
	}
}

func (w *walker) up(t *Table, row structure.Element, steps int) {
	w.down(t, row, LongestPath)
	if t == nil || steps == 0 || w.reach == belonging {
		return
	}
	for _, r := range t.References {
		relation := w.structure.Relation(r.Relation, 2)
		if relation == nil || isClass(relation) && w.reach != wide {
			continue
		}
		if parent, ok := parentOf(relation, row); ok && !w.seen[parent] {
			w.seen[parent] = true
			w.up(w.cutoff.Table(r.Table), parent, steps-1)
		}
	}
}

func (w *walker) down(t *Table, row structure.Element, steps int) {
	for _, j := range w.joinsAt(t) {
		facts := j.relation.At(j.position, row)
		// Rows are often stored by date, so a few of many are taken from all over.
		taken := min(facts.Len(), surveyedRows-len(w.seen))
		for i := range taken {
			f := facts.Get(i * facts.Len() / taken)
			child := j.relation.Element(f, 0)
			if !j.table.Link && w.seen[child] {
				continue
			}
			if j.counts {
				w.count(j.since(viewer{example: w.example}, f))
			} else if !j.table.Link && steps > 1 {
				w.down(j.table, child, steps-1)
			}
			if !j.table.Link {
				w.seen[child] = true
			}
		}
	}
}

// count notes a row that is known from some time on. One without a date says nothing of the example's.
func (w *walker) count(since int64) {
	if since == never {
		return
	}
	w.found.rows++
	if since > w.time {
		w.found.hidden++
	}
}

func (w *walker) joinsAt(parent *Table) []join {
	if joins, ok := w.joins[parent]; ok {
		return joins
	}
	var joins []join
	for _, t := range w.cutoff.Tables {
		for i, r := range t.References {
			if parent == nil || r.Table != parent.Name {
				continue
			}
			j := join{table: t, relation: w.structure.Relation(r.Relation, 2), position: 1}
			if t.Link {
				j.relation, j.position = w.structure.Relation(t.Name, len(t.References)), i
			}
			if j.relation == nil {
				continue
			}
			// Other examples count only where nothing else does, and never for sharing a class.
			if slices.Contains(w.cutoff.Subjects, t.Name) && (w.reach != wide || isClass(j.relation)) {
				continue
			}
			belongsElsewhere := func(other Reference) bool { return other.Belongs && other != r }
			j.since = w.factSince(j.relation)
			j.counts = j.since != nil && (len(t.Time) > 0 || slices.ContainsFunc(t.References, belongsElsewhere))
			joins = append(joins, j)
		}
	}
	w.joins[parent] = joins
	return joins
}

// isClass reports whether a reference leads to few rows, each of which many others share.
func isClass(reference *structure.Relation) bool {
	const shared = 4
	return reference.Distinct(1) <= fewRows && reference.Len() > shared*reference.Distinct(1)
}
