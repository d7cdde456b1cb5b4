package asof

import (
	"math"
	"slices"
	"sync"

	"folearn/internal/lists"
	"folearn/structure"
)

// This file works out the first time at which an example sees a row or a fact.

// The times of what is in every view, and of what is in none.
const (
	always = math.MinInt64
	never  = math.MaxInt64
)

// viewer is the example for which a time is wanted. That matters because an example always sees its own rows and
// those that it refers to. The zero viewer has no such rows.
type viewer struct {
	example []structure.Element
	ownsAll bool // it stands for all examples at once
}

// rowSince gives the first time at which a viewer sees a row. Nil stands for always.
type rowSince = func(viewer, structure.Element) int64

// fullName returns the name by which the cut-off knows a relation or attribute.
func fullName(name string, aliases []string, knows func(string) bool) string {
	if i := slices.IndexFunc(aliases, knows); i >= 0 {
		return aliases[i]
	}
	return name
}

// factSince returns the function that gives the time of a fact of r, or nil if all were always known.
func (p *Past) factSince(r *structure.Relation) func(viewer, structure.Fact) int64 {
	c := p.cutoff
	name := fullName(r.Name(), r.Aliases(), func(name string) bool { t, _ := c.reference(name); return t != nil })
	arguments := make([]rowSince, r.Arity())
	var ownDates rowSince // takes the fact's number for a row
	switch t := c.Table(name); {
	case slices.Contains(c.Labels, name) && r.Arity() == 1:
		arguments[0] = p.labelSince()
	case t != nil && t.Link:
		ownDates = p.earliestOf(t.Time)
		for i, to := range t.References[:min(len(t.References), r.Arity())] {
			if to.Belongs {
				arguments[i] = p.timeOf(c.Table(to.Table))
			} else {
				arguments[i] = p.visibleSince(c.Table(to.Table))
			}
		}
	case t != nil && r.Arity() == 1:
		arguments[0] = p.visibleSince(t)
	case r.Arity() == 2:
		if child, to := c.reference(name); child != nil {
			arguments[0], arguments[1] = p.visibleSince(child), p.visibleSince(c.Table(to.Table))
		}
	}
	if ownDates == nil && !slices.ContainsFunc(arguments, func(since rowSince) bool { return since != nil }) {
		return nil
	}
	return func(v viewer, f structure.Fact) int64 {
		latest := int64(always)
		if ownDates != nil {
			latest = ownDates(v, structure.Element(f))
		}
		for position, since := range arguments {
			if since != nil {
				latest = max(latest, since(v, r.Element(f, position)))
			}
		}
		return latest
	}
}

// date is an attribute whose values are known once their period has ended.
type date struct {
	attribute *structure.Attribute
	period    period
}

func (d date) since(e structure.Element) int64 {
	if code, ok := d.attribute.Code(e); ok {
		return d.period.end(code)
	}
	return never
}

// earliestOf gives a row the time of the earliest of the named dates. Without names it returns nil.
func (p *Past) earliestOf(names []string) rowSince {
	if len(names) == 0 {
		return nil
	}
	var dates []date
	for _, name := range names {
		if a := p.structure.Attribute(name); a != nil {
			dates = append(dates, date{a, p.cutoff.periodToWait(name)})
		}
	}
	return func(_ viewer, e structure.Element) int64 {
		earliest := int64(never)
		for _, d := range dates {
			earliest = min(earliest, d.since(e))
		}
		return earliest
	}
}

// timeOf gives a row of t its own time or that of the rows that it belongs to.
// The example and its parts were always there.
func (p *Past) timeOf(t *Table) rowSince {
	if !t.IsTimed() {
		return nil
	}
	since := p.earliestOf(t.Time)
	if since == nil {
		since = p.latestParent(t)
	}
	if !slices.Contains(p.cutoff.Subjects, t.Name) {
		return since
	}
	return func(v viewer, e structure.Element) int64 {
		if v.ownsAll || slices.Contains(v.example, e) {
			return always
		}
		return since(v, e)
	}
}

func (p *Past) latestParent(t *Table) rowSince {
	var references []*structure.Relation
	var parents []rowSince
	for _, r := range t.References {
		relation := p.structure.Relation(r.Relation, 2)
		if parent := p.cutoff.Table(r.Table); r.Belongs && relation != nil && parent.IsTimed() {
			references, parents = append(references, relation), append(parents, p.timeOf(parent))
		}
	}
	return func(v viewer, e structure.Element) int64 {
		latest := int64(always)
		for i, reference := range references {
			if parent, ok := parentOf(reference, e); ok {
				latest = max(latest, parents[i](v, parent))
			}
		}
		return latest
	}
}

// visibleSince is timeOf, but for the rows that the example refers to, which it always sees.
func (p *Past) visibleSince(t *Table) rowSince {
	since := p.timeOf(t)
	if since == nil {
		return nil
	}
	for position, subject := range p.cutoff.Subjects {
		leadsTo, otherwise := p.leadsTo(subject, t.Name), since
		if leadsTo == nil {
			continue
		}
		since = func(v viewer, e structure.Element) int64 {
			if v.ownsAll || v.example != nil && leadsTo(v.example[position], e) {
				return always
			}
			return otherwise(v, e)
		}
	}
	return since
}

// rowTest says whether references lead from one row to another.
type rowTest = func(from, to structure.Element) bool

// leadsTo returns that test for the rows of two tables, or nil if no references lead from the one to the other.
func (p *Past) leadsTo(from, to string) rowTest {
	key := [2]string{from, to}
	test, ok := p.rowTests.Load(key)
	if !ok {
		test, _ = p.rowTests.LoadOrStore(key, p.follow(p.cutoff.paths(from, to)))
	}
	return test.(rowTest)
}

// fewPaths are quicker to follow than to look up. Tables that refer to themselves several times have hundreds.
const fewPaths = 4

// follow returns the test of whether one of the paths leads from one row to another, or nil if there is no path.
func (p *Past) follow(paths [][]Reference) rowTest {
	if paths == nil {
		return nil
	}
	chains := lists.Map(paths, func(path []Reference) chain {
		return lists.Map(path, func(r Reference) *structure.Relation { return p.structure.Relation(r.Relation, 2) })
	})
	if len(chains) <= fewPaths {
		return func(from, to structure.Element) bool {
			return slices.ContainsFunc(chains, func(c chain) bool { return c.end(from) == to })
		}
	}
	var endsOf sync.Map // from a row to the rows that it leads to, in ascending order
	return func(from, to structure.Element) bool {
		ends, ok := endsOf.Load(from)
		if !ok {
			all := lists.Map(chains, func(c chain) structure.Element { return c.end(from) })
			slices.Sort(all)
			ends, _ = endsOf.LoadOrStore(from, slices.Clone(slices.Compact(all)))
		}
		_, found := slices.BinarySearch(ends.([]structure.Element), to)
		return found
	}
}

// chain has the relation of each reference in a path.
type chain []*structure.Relation

// end returns the row that the chain leads to, or a number that is no element.
func (c chain) end(row structure.Element) structure.Element {
	for _, reference := range c {
		parent, ok := parentOf(reference, row)
		if !ok {
			return math.MaxUint32
		}
		row = parent
	}
	return row
}

// labelSince gives another example's label the time at which its horizon has passed.
func (p *Past) labelSince() rowSince {
	stored := *p.cutoff
	stored.Date = ""
	timeOf, err := stored.Times(p.structure)
	return func(_ viewer, e structure.Element) int64 {
		if timeOf == nil || err != nil {
			return never
		}
		if then, ok := timeOf(e); ok {
			return instant.end(then + int64(stored.Horizon)*Day)
		}
		return never
	}
}
