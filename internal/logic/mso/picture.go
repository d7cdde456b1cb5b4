package mso

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"folearn/internal/lists"
	"folearn/internal/numbering"
	"folearn/logic"
)

// Automaton is a minimal automaton, written out for people. It reads a string
// from left to right, and a tree upwards from each node's first child and next
// sibling. State 0 is that of the empty string, or of no node.
type Automaton struct {
	IsTree    bool  `json:"tree"`
	States    int   `json:"states"` // with the one that can never accept, if there is one
	Accepting []int `json:"accepting"`
	// Transitions leaves out those into the state that can never accept.
	Transitions []Transition `json:"transitions"`
}

// Transition is a move of an [Automaton].
type Transition struct {
	From   []int    `json:"from"` // on a tree, the states of the first child and of the next sibling
	To     int      `json:"to"`
	Labels string   `json:"labels"`
	Marks  []string `json:"marks,omitempty"` // the variables and named elements that are at the element
}

// Automaton returns the automaton of the query.
func (q *Query) Automaton(ctx context.Context) (*Automaton, error) {
	m, err := q.built(ctx)
	if err != nil {
		return nil, err
	}
	names := lists.Map(q.vars, func(v logic.Var) string { return v.String() })
	for _, e := range q.named {
		names = append(names, logic.Text(q.document.Structure().Name(e)).String())
	}
	a := &Automaton{IsTree: m.document.IsTree(), States: m.states, Accepting: []int{}, Transitions: []Transition{}}
	letters, dead := m.letters(), m.dead
	number := func(q int) int { return q - bit(dead > 0 && q > dead) } // the dead state comes last
	for left := range m.states {
		if m.accepts[left] {
			a.Accepting = append(a.Accepting, number(left))
		}
		for right := range m.rights {
			from := []int{number(left), number(right)}[:1+bit(a.IsTree)]
			for marks := range 1 << m.variables {
				var marked []string
				eachBit(marks, func(i int) { marked = append(marked, names[i]) })
				row := m.moves[((marks*m.states+left)*m.rights+right)*m.classes:][:m.classes]
				for class, to := range row {
					if int(to) != dead && slices.Index(row, to) == class {
						labels := m.describe(letters, func(class int) bool { return row[class] == to })
						a.Transitions = append(a.Transitions, Transition{from, number(int(to)), labels, marked})
					}
				}
			}
		}
	}
	return a, nil
}

// describe names some classes by their letters, or else by the labels that set them apart.
func (m *machine) describe(letters [][]string, isIn func(class int) bool) string {
	var in, out []class
	for i, c := range m.alphabet.classes {
		if isIn(i) {
			in = append(in, c)
		} else {
			out = append(out, c)
		}
	}
	var cases []string
	switch {
	case len(out) == 0:
		return "any"
	case letters != nil:
		if slices.ContainsFunc(in, func(c class) bool { return !c.isHead }) {
			cases = append(cases, letterSet(letters, isIn))
		}
		if slices.ContainsFunc(in, func(c class) bool { return c.isHead }) {
			cases = append(cases, "start")
		}
	default:
		for _, c := range in {
			test, covered := m.setApart(c, in, out)
			cases = append(cases, test)
			if covered == len(in) {
				return test
			}
		}
	}
	return strings.Join(slices.Compact(slices.Sorted(slices.Values(cases))), " | ")
}

// setApart returns a conjunction that c satisfies and the others do not, of labels that hold if
// it can, and how many of the wanted classes satisfy that too.
func (m *machine) setApart(c class, wanted, others []class) (string, int) {
	var tests []string
	wanted, others = slices.Clone(wanted), slices.Clone(others)
	require := func(test string, differs func(class) bool) {
		if slices.ContainsFunc(others, differs) {
			tests = append(tests, test)
			others = slices.DeleteFunc(others, differs)
			wanted = slices.DeleteFunc(wanted, differs)
		}
	}
	for _, sign := range []bool{true, false} {
		for i, label := range m.fragment.labels {
			label = logic.Substitute(label, map[logic.Var]logic.Term{labelVar: logic.Var("_")})
			if !sign {
				label = logic.Negate(label)
			}
			if text := label.String(); c.holds[i] == sign {
				if _, isLoose := label.(logic.Or); isLoose {
					text = "(" + text + ")"
				}
				require(text, func(other class) bool { return other.holds[i] != sign })
			}
		}
	}
	require([]string{"!start", "start"}[bit(c.isHead)], func(other class) bool { return other.isHead != c.isHead })
	return strings.Join(tests, " & "), len(wanted)
}

// DOT draws the automaton in the language of Graphviz.
func (a *Automaton) DOT() string {
	var b strings.Builder
	fmt.Fprintf(&b, "digraph automaton {\n  rankdir=%s\n", []string{"LR", "BT"}[bit(a.IsTree)])
	b.WriteString("  fontname=Helvetica\n  node [shape=circle, fontname=Helvetica]\n  edge [fontname=Courier]\n")
	b.WriteString("  start [shape=none, label=\"\", width=0]\n  start -> 0\n")
	for _, q := range a.Accepting {
		fmt.Fprintf(&b, "  %d [shape=doublecircle]\n", q)
	}
	type edge struct {
		from, to int
		isMarked bool
	}
	var edges numbering.Map[edge, []string]
	for _, t := range a.Transitions {
		line := t.Labels
		if len(t.Marks) > 0 {
			line = strings.Join(t.Marks, ", ") + " at " + line
		}
		if a.IsTree {
			line = fmt.Sprintf(" next %d: %s ", t.From[1], line)
		}
		numbering.Append(&edges, edge{t.From[0], t.To, len(t.Marks) > 0}, line)
	}
	quote := strings.NewReplacer(`\`, `\\`, `"`, `\"`, "&", "&amp;", "\n", `\n`)
	for id, e := range edges.Keys.All {
		colour := []string{"black", "firebrick"}[bit(e.isMarked)]
		fmt.Fprintf(&b, "  %d -> %d [label=\"%s\", color=%s, fontcolor=%[4]s]\n", e.from, e.to,
			quote.Replace(strings.Join(edges.Values[id], "\n")), colour)
	}
	if a.IsTree {
		b.WriteString("  label=\"An arrow leads from the state of a node's first child to its own,\\ngiven that of its " +
			"next sibling. A missing child or sibling has state 0.\"\n")
	}
	return b.String() + "}\n"
}
