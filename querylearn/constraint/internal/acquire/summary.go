package acquire

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"folearn/internal/lists"
	"folearn/querylearn/constraint/internal/expr"
)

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
	return expr.MustParse(text).String(), true
}

// familyQuestion returns a question about the family that is expected to save the most questions.
func (l *Learner) familyQuestion() *Question {
	if !l.options.General {
		return nil
	}
	attested := make([]bool, l.formCount) // the forms of which the target is known to have a candidate
	for _, k := range l.clauses {
		if len(k.members) == 1 {
			attested[l.form(k.members[0]).id] = true
		}
	}
	var best *family
	top := 0.0
	for _, f := range l.families {
		leastChance := 0.5
		if f.form.differs || attested[f.form.id] {
			leastChance = 0.02
		}
		if f.granted || f.chance < leastChance {
			continue
		}
		uncovered := 0.0
		for _, c := range f.members {
			if at, form := l.locate(c); !l.settled[at].has(form) && !blocked(l.forbiddenSets(int(at), nil), only(form)) {
				uncovered++
			}
		}
		if score := f.chance * math.Log(uncovered); f.chance*uncovered >= 2 && score > top {
			best, top = f, score
		}
	}
	if best == nil {
		return nil
	}
	rule, _ := best.rule()
	return &Question{Family: best.members, Rule: rule, Words: l.words(best)}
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
// and the rest one by one. The rules cover every candidate, and beyond them only members of implied.
func (b *Bias) Summarise(candidates, implied []Candidate) []string {
	allowed, uncovered := make([]bool, len(b.scopeOf)), make([]bool, len(b.scopeOf))
	for _, c := range candidates {
		allowed[c], uncovered[c] = true, true
	}
	for _, c := range implied {
		allowed[c] = true
	}
	families := slices.DeleteFunc(b.listFamilies(), func(f *family) bool {
		return slices.ContainsFunc(f.members, func(c Candidate) bool { return !allowed[c] })
	})
	var rules []string
	count := func(f *family) (n float64) { // of its members that no rule covers yet
		for _, c := range f.members {
			if uncovered[c] {
				n++
			}
		}
		return n
	}
	for {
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
				uncovered[c] = false
			}
		}
		families = slices.DeleteFunc(families, func(f *family) bool { return f == best })
	}
	var singles []string
	for _, c := range candidates {
		if !uncovered[c] {
			continue
		}
		if rule, ok := b.clique(c, allowed, uncovered); ok {
			rules = append(rules, rule)
		} else {
			singles = append(singles, b.Text(c))
		}
	}
	return append(rules, singles...)
}

// clique grows an inequality greedily to an alldifferent that replaces at least three uncovered candidates.
func (b *Bias) clique(c Candidate, allowed, uncovered []bool) (string, bool) {
	_, f := b.locate(c)
	edge := func(u, v int) Candidate { return b.scopes[b.pair(u, v)].candidate(f) }
	clique, covered := slices.Clone(b.vars(c)), []Candidate{c}
	for b.form(c).differs {
		var best []Candidate
		next := -1
		for v := range b.ranges {
			var fresh []Candidate
			fits := !slices.ContainsFunc(clique, func(u int) bool {
				if u != v && uncovered[edge(u, v)] {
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
		uncovered[c] = false
	}
	names := lists.Map(slices.Sorted(slices.Values(clique)), func(v int) string { return b.references[v].Text })
	return "alldifferent([" + strings.Join(names, ", ") + "])", true
}
