package export

import (
	"maps"
	"slices"

	"folearn/internal/lists"
	"folearn/logic"
	"folearn/structure/schema"
)

// A column of a recursive query holds the keys of one table, but a rule such as !exists z boss(x, z) holds of the
// rows of all. So the query leaves out the tables that nothing asks it about.

// demand says that an argument of a recursive definition may be a row of a table.
type demand struct {
	relation string
	argument int
	table    *schema.Table
}

// ranges gives the tables whose rows matter to each variable.
type ranges map[logic.Var][]*schema.Table

// findDemands follows the variables from the model's sorts into the recursions, until nothing is added.
func (q *query) findDemands() {
	if len(q.recursives) == 0 {
		return
	}
	q.demands = map[demand]bool{}
	top := ranges{}
	for i, v := range q.Vars {
		top[v] = lists.Filter(q.universe, func(t *schema.Table) bool { return q.isInSort(i, t) })
	}
	q.addDemands(logic.And(q.formulas), top)
	for before := 0; before < len(q.demands); {
		before = len(q.demands)
		for _, r := range q.recursives {
			head := ranges{}
			for i, v := range r.vars {
				head[v] = lists.Filter(q.universe, func(t *schema.Table) bool { return q.demands[demand{r.name, i, t}] })
			}
			for _, rule := range r.rules {
				q.addDemands(logic.Exists{Vars: rule.vars, Body: rule.body()}, head)
			}
		}
	}
}

func (q *query) addDemands(n logic.Node, around ranges) {
	if a, ok := n.(logic.Atom); ok && q.recursiveNamed(a.Relation) != nil {
		for i, arg := range a.Args {
			tables := []*schema.Table{q.row(arg).table}
			if v, ok := arg.(logic.Var); ok {
				tables = around[v]
			}
			for _, t := range tables {
				q.demands[demand{a.Relation, i, t}] = true
			}
		}
	}
	if vars, body := logic.Binding(n); len(vars) > 0 {
		if logic.Is[logic.Forall](n) {
			body = logic.Negate(body)
		}
		around = maps.Clone(around)
		for _, v := range slices.DeleteFunc(slices.Clone(vars), logic.Var.IsNumber) {
			around[v] = q.tablesFor(v, body)
		}
	}
	for _, child := range logic.Children(n) {
		q.addDemands(child, around)
	}
}

// isDemanded reports whether anything asks r about the tables that its variables have now.
func (q *query) isDemanded(r *recursive) bool {
	for i, v := range r.vars {
		if !q.demands[demand{r.name, i, q.rows[v].table}] {
			return false
		}
	}
	return true
}
