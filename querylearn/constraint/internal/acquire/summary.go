package acquire

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"folearn/internal/lists"
	"folearn/querylearn/constraint/internal/expr"
)

func tidy(rule string) string {
	e, err := expr.Parse(rule)
	if err != nil {
		panic("acquire: wrote " + rule + ": " + err.Error())
	}
	return e.String()
}

// rule returns the family as one rule with loops, if its cells can be named so.
func (f *family) rule() (string, bool) {
	if f.shape == nil {
		return "", false
	}
	text, ok := f.shape.AllDifferent()
	if !ok || !f.form.differs {
		text, ok = f.shape.Rule(func(first, second string) string {
			return f.form.spell(func(position int) *expr.Expr {
				return &expr.Expr{Op: expr.Name, Text: []string{first, second}[position]}
			})
		})
	}
	if !ok {
		return "", false
	}
	return tidy(text), true
}

// words asks about a family in English.
func (b *Bias) words(f *family) string {
	groups := ""
	if f.shape != nil {
		groups, _ = f.shape.Groups()
	}
	first, last := b.Text(f.members[0]), b.Text(f.members[len(f.members)-1])
	switch {
	case groups != "" && f.form.differs:
		return "Must the cells of " + groups + " differ?"
	case groups != "":
		return fmt.Sprintf("Must any two cells of %s be related as in %s?", groups, first)
	case f.shape == nil:
		return fmt.Sprintf("Must what %s says hold for any variables, taken in their order?", first)
	}
	return fmt.Sprintf("Must all %d constraints from %s to %s hold?", len(f.members), first, last)
}

// Summarise writes ascending candidates as few rules: families with loops, cliques as alldifferent,
// and the rest one by one. Only the candidates and those in implied are used, and all of the former.
func (b *Bias) Summarise(candidates, implied []Candidate) []string {
	allowed, open := make([]bool, len(b.scopeOf)), make([]bool, len(b.scopeOf))
	for _, c := range candidates {
		allowed[c], open[c] = true, true
	}
	for _, c := range implied {
		allowed[c] = true
	}
	families := slices.DeleteFunc(b.listFamilies(), func(f *family) bool {
		return slices.ContainsFunc(f.members, func(c Candidate) bool { return !allowed[c] })
	})
	var rules []string
	for len(families) > 0 {
		count := func(f *family) (n float64) {
			for _, c := range f.members {
				if open[c] {
					n++
				}
			}
			return n
		}
		families = slices.DeleteFunc(families, func(f *family) bool { return count(f) < 3 })
		if len(families) == 0 {
			break
		}
		best := slices.MaxFunc(families, func(f, g *family) int {
			return cmp.Compare(count(f)+f.prior/2, count(g)+g.prior/2)
		})
		if rule, ok := best.rule(); ok {
			rules = append(rules, rule)
			for _, c := range best.members {
				open[c] = false
			}
		}
		families = slices.DeleteFunc(families, func(f *family) bool { return f == best })
	}
	var singles []string
	for _, c := range candidates {
		if !open[c] {
			continue
		}
		if rule, ok := b.clique(c, allowed, open); ok {
			rules = append(rules, rule)
		} else {
			singles = append(singles, b.Text(c))
		}
	}
	return append(rules, singles...)
}

// clique grows an inequality greedily to an alldifferent that replaces at least three open candidates.
func (b *Bias) clique(c Candidate, allowed, open []bool) (string, bool) {
	_, f := b.locate(c)
	edge := func(u, v int) Candidate { return b.scopes[b.pair(u, v)].candidate(f) }
	clique, covered := slices.Clone(b.vars(c)), []Candidate{c}
	for b.form(c).differs {
		var best []Candidate
		next := -1
		for v := range b.ranges {
			var fresh []Candidate
			fits := !slices.ContainsFunc(clique, func(u int) bool {
				if u != v && open[edge(u, v)] {
					fresh = append(fresh, edge(u, v))
				}
				return u == v || !allowed[edge(u, v)]
			})
			if fits && len(fresh) > len(best) {
				best, next = fresh, v
			}
		}
		if next < 0 {
			break
		}
		clique, covered = append(clique, next), append(covered, best...)
	}
	if len(covered) < 3 {
		return "", false
	}
	for _, c := range covered {
		open[c] = false
	}
	names := lists.Map(slices.Sorted(slices.Values(clique)), func(v int) string { return b.references[v].Text })
	return "alldifferent([" + strings.Join(names, ", ") + "])", true
}
