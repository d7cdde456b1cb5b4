package export

import (
	"folearn/internal/lists"
	"folearn/logic"
	"folearn/structure/schema"
	"slices"
)

// The FROM and WHERE that go through the tuples of a quantifier, a count or the whole query.

// blockPurpose is what a block is for.
type blockPurpose uint8

const (
	outermost blockPurpose = iota
	finding
	counting
)

// eachBlock calls use for each choice of tables for vars under which body can
// hold. During the call, vars stand for the block's rows.
func (q *query) eachBlock(vars []logic.Var, body logic.Formula, why blockPurpose, use func(*block)) {
	var choose func(rest []logic.Var)
	choose = func(rest []logic.Var) {
		if len(rest) == 0 {
			q.buildBlock(vars, body, why, use)
			return
		}
		for _, t := range q.tablesFor(rest[0], body) {
			if why != outermost || q.isInSort(slices.Index(vars, rest[0]), t) {
				q.rows[rest[0]] = row{table: t}
				choose(rest[1:])
				delete(q.rows, rest[0])
			}
		}
	}
	choose(vars)
}

// joiner gathers one block. It joins links, and the variables of nested
// quantifiers, since databases plan a join far better than a subquery.
type joiner struct {
	*query
	block
	why    blockPurpose
	vars   []logic.Var
	links  []string
	joins  []condition
	others []logic.Formula
}

const mostJoined = 16

func (q *query) buildBlock(vars []logic.Var, body logic.Formula, why blockPurpose, use func(*block)) {
	q.grow(1)
	j := &joiner{query: q, why: why}
	if why == outermost {
		clear(q.aliases)
	}
	for _, v := range vars {
		j.addRow(v, q.rows[v].table)
	}
	j.add(body)
	j.where = allOf(slices.Concat(j.joins, lists.Map(j.others, q.formula))...)
	if j.where != sqlFalse {
		use(&j.block)
	}
	for _, v := range j.vars[len(vars):] {
		delete(q.rows, v)
	}
	for _, key := range j.links {
		delete(q.joined, key)
	}
}

func (j *joiner) addRow(v logic.Var, t *schema.Table) {
	j.rows[v] = row{table: t, alias: j.aliases.name(string(v))}
	j.vars, j.from = append(j.vars, v), append(j.from, j.tableName(t)+" AS "+j.rows[v].alias)
}

func (j *joiner) add(f logic.Formula) {
	for _, part := range logic.Conjuncts(f) {
		if len(j.from) >= mostJoined || !logic.Mentions(part, j.vars...) || !j.join(part) {
			j.others = append(j.others, part)
		}
	}
}

// join reports whether f went into the FROM clause.
func (j *joiner) join(f logic.Formula) bool {
	switch f := f.(type) {
	case logic.Atom:
		t := j.link(f)
		if t == nil || !j.fits(t, f.Args) {
			return false
		}
		key, alias := j.linkKey(t, f.Args), j.aliases.name("l")
		j.from, j.joins = append(j.from, j.tableName(t)+" AS "+alias), append(j.joins, j.matches(t, alias, f.Args))
		if isSet(t) {
			j.joined[key], j.links = alias, append(j.links, key)
		}
		j.mayRepeat = j.mayRepeat || !isSet(t)
		return true
	case logic.Exists:
		tables := lists.Map(f.Vars, func(v logic.Var) []*schema.Table { return j.tablesFor(v, f.Body) })
		isFilter := j.why != finding && len(logic.FreeVars(f)) == 1 // joining would only add repeats
		isTableOpen := slices.ContainsFunc(tables, func(t []*schema.Table) bool { return len(t) != 1 })
		if isFilter || isTableOpen || len(j.from)+len(tables) > mostJoined {
			return false
		}
		for i, v := range f.Vars {
			j.addRow(v, tables[i][0])
		}
		j.mayRepeat = true
		j.add(f.Body)
		return true
	}
	return false
}
