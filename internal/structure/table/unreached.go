package table

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"folearn/internal/lists"
	"folearn/internal/option"
	"folearn/structure/schema"
)

// maxProposals bounds the tables for which noteUnreached searches the others' cells.
const maxProposals = 12

// noteUnreached names the tables that no chain of references joins to the target's
// table, or else to the most tables, since no formula can make use of them.
func (d *describer) noteUnreached() {
	if len(d.drafts) < 2 || d.options.Training != nil {
		return
	}
	groups := d.joinedGroups()
	main := slices.MaxFunc(groups, func(a, b []*draft) int { return len(a) - len(b) })
	if i := slices.IndexFunc(groups, func(g []*draft) bool { return slices.Contains(g, d.targetTable) }); i >= 0 {
		main = groups[i]
	}
	var unexplained []string
	for i, group := range slices.DeleteFunc(groups, func(g []*draft) bool { return g[0] == main[0] }) {
		names, line := lists.Map(group, draftName), ""
		if i < maxProposals && len(group)*len(main) <= maxTablesByValues && !d.Partial {
			line = d.propose(group, main)
		}
		if line == "" {
			unexplained = append(unexplained, names...)
		} else {
			d.Notef(option.Spell("no join reaches %s; in a file for {Schema}, `%s` would make one"), abridged(names), line)
		}
	}
	if unexplained != nil {
		from, to := schema.Quote(unexplained[0]), schema.Quote(cmp.Or(d.targetTable, main[0]).Name)
		d.Notef(option.Spell("no join reaches %s; in a file for {Schema}, "+
			"a line such as `reference %s(COLUMN) -> %s(COLUMN)` makes one"), abridged(unexplained), from, to)
	}
}

// joinedGroups divides the tables into those that references join.
func (d *describer) joinedGroups() (groups [][]*draft) {
	neighbours, seen := map[*draft][]*draft{}, map[*draft]bool{}
	for _, t := range d.drafts {
		for _, r := range t.References {
			parent := d.draft(r.Table)
			neighbours[t] = append(neighbours[t], parent)
			neighbours[parent] = append(neighbours[parent], t)
		}
	}
	for _, first := range d.drafts {
		var group []*draft
		for queue := []*draft{first}; len(queue) > 0; queue = queue[1:] {
			if t := queue[0]; !seen[t] {
				seen[t] = true
				group, queue = append(group, t), append(queue, neighbours[t]...)
			}
		}
		if group != nil {
			groups = append(groups, group)
		}
	}
	return groups
}

// propose returns the line for the likeliest reference between two groups of tables, or "".
// That is the one whose values are found most often, and reach most of the other table.
func (d *describer) propose(group, others []*draft) string {
	const leastScore = 20 * 100
	scores := map[string]int{"": leastScore}
	for _, t := range group {
		for _, other := range others {
			d.scoreReferences(t, other, scores)
			d.scoreReferences(other, t, scores)
		}
	}
	return slices.MaxFunc(slices.Sorted(maps.Keys(scores)), func(a, b string) int { return scores[a] - scores[b] })
}

// scoreReferences tries the columns that both tables have, alone and together, and
// each column of t against the parent's key or first column.
func (d *describer) scoreReferences(t, parent *draft, scores map[string]int) {
	try := func(to []string, candidates ...[]string) {
		key := parent.columns(to)
		if parent.anyField(to, isTarget) || !d.isKey(key...) {
			return
		}
		index, holdsWords := d.index(key...), mostCells(key[0], isWord)
		for _, from := range candidates {
			o, reach := d.sample(t.columns(from)...).overlap(parent, index, someValues), 100
			if !slices.Equal(from, to) && !holdsWords { // small numbers lie in any key
				reach = 100 * o.rows / max(1, min(parent.data.Len(), sampleCells))
			}
			line := fmt.Sprintf("reference %s -> %s", schema.List(t.Name, from...), schema.List(parent.Name, to...))
			scores[line] = o.percent*reach - len(from)
		}
	}
	var shared []string
	var singles [][]string
	for _, c := range t.fields {
		if c.isTarget || isBareID(c.Name) {
			continue
		}
		if !t.Refers(c.Name) {
			singles = append(singles, []string{c.Name})
		}
		if same := parent.field(c.Name); same != nil && same.Name == c.Name && !same.isTarget {
			shared = append(shared, c.Name)
			try([]string{c.Name}, []string{c.Name})
		}
	}
	if len(shared) > 1 {
		try(shared, shared)
	}
	if len(parent.Key) == 1 {
		try(parent.Key, singles...)
	} else if len(parent.Columns) > 0 {
		try([]string{parent.Columns[0].Name}, singles...)
	}
}
