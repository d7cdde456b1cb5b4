package table

import (
	"fmt"
	"maps"
	"slices"

	"folearn/internal/option"
	"folearn/structure/schema"
)

// maxProposals bounds the tables for which noteUnreached searches the others' cells.
const maxProposals = 12

// noteUnreached names the tables that no chain of references joins to the target's
// table, or else to the most tables, since no formula can make use of them.
func (d *describer) noteUnreached() error {
	if len(d.tables) < 2 || d.options.Training != nil {
		return nil
	}
	groups := d.joinedGroups()
	main := slices.MaxFunc(groups, func(a, b []*described) int { return len(a) - len(b) })
	if i := slices.IndexFunc(groups, func(g []*described) bool { return slices.Contains(g, d.targetTable) }); i >= 0 {
		main = groups[i]
	}
	groups = slices.DeleteFunc(groups, func(g []*described) bool { return g[0] == main[0] })
	var unexplained []string
	for i, group := range groups {
		var names []string
		for _, t := range group {
			names = append(names, t.Name)
		}
		if i < maxProposals && len(group)*len(main) <= maxTablesByValues {
			if line := d.propose(group, main); line != "" {
				d.db.notef(option.Spell("no join reaches %s; in a file for {Schema}, `%s` would make one"), abridged(names), line)
				continue
			}
		}
		unexplained = append(unexplained, names...)
	}
	if unexplained != nil {
		from := main[0].Name
		if slices.Contains(main, d.targetTable) {
			from = d.targetTable.Name
		}
		d.db.notef(option.Spell("no join reaches %s; in a file for {Schema}, "+
			"a line such as `reference %s(COLUMN) -> %s(COLUMN)` makes one"),
			abridged(unexplained), schema.Quote(unexplained[0]), schema.Quote(from))
	}
	return nil
}

// joinedGroups divides the tables into those that references join.
func (d *describer) joinedGroups() (groups [][]*described) {
	neighbours, seen := map[*described][]*described{}, map[*described]bool{}
	for _, t := range d.tables {
		for _, r := range t.References {
			parent := d.table(r.Table)
			neighbours[t], neighbours[parent] = append(neighbours[t], parent), append(neighbours[parent], t)
		}
	}
	for _, first := range d.tables {
		var group []*described
		for queue := []*described{first}; len(queue) > 0; queue = queue[1:] {
			if t := queue[0]; !seen[t] {
				seen[t], group, queue = true, append(group, t), append(queue, neighbours[t]...)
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
func (d *describer) propose(group, others []*described) string {
	const leastScore = 20 * 100
	scores := map[string]int{}
	for _, t := range group {
		for _, other := range others {
			d.scoreReferences(t, other, scores)
			d.scoreReferences(other, t, scores)
		}
	}
	best, bestScore := "", leastScore
	for _, line := range slices.Sorted(maps.Keys(scores)) {
		if scores[line] > bestScore {
			best, bestScore = line, scores[line]
		}
	}
	return best
}

// scoreReferences tries the columns that both tables have, alone and together, and
// each column of t against the parent's key or first column.
func (d *describer) scoreReferences(t, parent *described, scores map[string]int) {
	if d.db.Partial || len(parent.Columns) == 0 {
		return
	}
	usable := func(t *described, name string) bool { return t != d.targetTable || name != d.target }
	try := func(to []string, candidates ...[]string) {
		key := parent.raw.columns(to)
		if !usable(parent, to[0]) {
			return
		}
		index := d.db.index(key, false)
		if index.fault >= 0 {
			return
		}
		for _, from := range candidates {
			o, reach := d.lookUp(t.raw.columns(from), parent, index, someValues), 100
			if !slices.Equal(from, to) && !mostCells(key[0], isWord) { // small numbers lie in any key
				reach = 100 * o.rows / max(1, min(parent.raw.Len(), sampleCells))
			}
			line := fmt.Sprintf("reference %s -> %s", schema.List(t.Name, from...), schema.List(parent.Name, to...))
			scores[line] = o.percent*reach - len(from)
		}
	}
	var shared []string
	var singles [][]string
	for _, c := range t.Columns {
		if !usable(t, c.Name) || isBareID(c.Name) {
			continue
		}
		if !t.Refers(c.Name) {
			singles = append(singles, []string{c.Name})
		}
		if parent.Column(c.Name) != nil && usable(parent, c.Name) {
			shared = append(shared, c.Name)
			try([]string{c.Name}, []string{c.Name})
		}
	}
	if len(shared) > 1 {
		try(shared, shared)
	}
	if len(parent.Key) == 1 {
		try(parent.Key, singles...)
	} else {
		try([]string{parent.Columns[0].Name}, singles...)
	}
}
