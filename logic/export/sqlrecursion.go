package export

import (
	"slices"
	"strconv"
	"strings"

	"folearn/internal/lists"
	"folearn/logic"
	"folearn/structure/schema"
)

// WITH RECURSIVE makes each new row from one known row of one table. So SQL can
// say a recursion whose rules, with the rest of its cycle written out, use it at most once.

// knownRow is the alias of the row from which PostgreSQL makes new ones.
const knownRow = "known"

// linearRules returns the rules of r with the rest of its cycle written out: those that
// do not use r, and those that use it once.
func (q *query) linearRules(r *recursive) (starts, steps []recursiveRule) {
	fresh := 0
	var unfold func(rule recursiveRule, path []*recursive)
	unfold = func(rule recursiveRule, path []*recursive) {
		q.grow(1 + logic.Size(rule.condition))
		switch {
		case len(rule.quorums) > 0:
			q.refuse("a recursion through forall or a threshold", r.definition)
		case len(rule.calls) > 1:
			q.refuse("a recursion that uses itself twice in one conjunction", r.definition)
		case len(rule.calls) == 0:
			starts = append(starts, rule)
			return
		}
		callee := q.recursiveNamed(rule.calls[0].Relation)
		if callee == r {
			steps = append(steps, rule)
			return
		} else if slices.Contains(path, callee) {
			q.refuse("several recursions within each other", r.definition)
		}
		for _, inner := range callee.rules {
			values := logic.Assign(callee.vars, rule.calls[0].Args)
			merged := recursiveRule{vars: slices.Clone(rule.vars), quorums: inner.quorums}
			for _, v := range inner.vars {
				fresh++
				merged.vars = append(merged.vars, v+logic.Var(" "+strconv.Itoa(fresh)))
				values[v] = merged.vars[len(merged.vars)-1]
			}
			merged.condition = logic.Conjoin(rule.condition, logic.Substitute(inner.condition, values))
			merged.calls = lists.Map(inner.calls, func(a logic.Atom) logic.Atom {
				return logic.Substitute(a, values).(logic.Atom)
			})
			unfold(merged, append(slices.Clip(path), callee))
		}
	}
	for _, rule := range r.rules {
		unfold(rule, nil)
	}
	return starts, steps
}

// defineRecursive adds a recursive query, which then serves as a link table.
func (q *query) defineRecursive(r *recursive) {
	if len(r.vars) == 0 {
		q.refuse("a recursion without variables", r.definition)
	}
	t := &schema.Table{Name: r.name, Link: true}
	for i := range r.vars {
		t.Key = append(t.Key, "c"+strconv.Itoa(i+1))
	}
	q.made[signature{name: r.name, arity: len(r.vars)}] = t
	starts, steps := q.linearRules(r)
	selects := q.ruleSelects(r, t, starts)
	if len(selects) == 0 {
		return // the relation is empty: t has no references, so no arguments fit it
	}
	further := q.ruleSelects(r, t, steps)
	const union = lineBreak + "UNION "
	if q.dialect == PostgreSQL && len(further) > 1 { // it lets a query name itself only once
		q.lateral = t
		further = []string{"SELECT step.* FROM " + q.identifier(t.Name) + " AS " + knownRow + ", LATERAL " +
			bracket(strings.Join(q.ruleSelects(r, t, steps), union)) + " AS step"}
		q.lateral = nil
	}
	head := r.name + "(" + strings.Join(t.Key, ", ") + ")"
	q.with = append(q.with, head+" AS "+bracket(strings.Join(append(selects, further...), union)))
}

// ruleSelects returns a SELECT for each rule and choice of tables. The first settles to which tables t refers.
func (q *query) ruleSelects(r *recursive, t *schema.Table, rules []recursiveRule) (selects []string) {
	for _, rule := range rules {
		vars := slices.Concat(r.vars, rule.vars)
		if len(vars) >= mostJoined || len(rule.calls) > 0 && len(logic.FreeVars(rule.calls[0])) == 0 {
			q.refuse("a recursive use that cannot be joined", r.definition)
		}
		q.eachBlock(vars, logic.RenameApart(rule.body(), vars...), finding, func(b *block) {
			if !q.isDemanded(r) {
				return
			}
			var columns []string
			for i, v := range r.vars {
				end, key := q.rows[v], q.identity(q.rows[v].table)
				if i == len(t.References) {
					reference := &schema.Reference{Columns: t.Key[i : i+1], Table: end.table.Name, To: key}
					t.References = append(t.References, reference)
				}
				if len(key) != 1 || t.References[i].Table != end.table.Name {
					q.refuse("a recursion over several tables or a composite key", r.definition)
				}
				columns = append(columns, q.column(end, key[0]))
			}
			b.mayRepeat = len(rule.calls) == 0 // UNION drops the others' repeats, but may be absent
			selects = append(selects, b.selectingDistinct(columns...))
		})
	}
	return selects
}
