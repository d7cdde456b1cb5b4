package search

import (
	"fmt"
	"folearn/erm/learn"
	"folearn/logic"
	"os"
	"strconv"
)

func tune(name string, def float64) float64 {
	if v, err := strconv.ParseFloat(os.Getenv("T_"+name), 64); err == nil {
		return v
	}
	return def
}

var debug = os.Getenv("T_DEBUG") != ""

func (s *search) dump() {
	if os.Getenv("T_DUMP") == "" {
		return
	}
	for _, c := range s.root.columns {
		if c.term != nil {
			sc := &scope{s.problem.Structure, map[*column]logic.Var{}, new(int), false}
			for i, v := range learn.Variables(s.sample.Arity) {
				sc.variables[s.root.columns[i]] = v
			}
			b := sc.open()
			b.need(c)
			fmt.Fprintf(os.Stderr, "col %d %.1f def %d %v\n", c.depth, c.cost, c.defined, b.parts)
		}
	}
	for _, n := range s.root.tests {
		fmt.Fprintf(os.Stderr, "lit %.1f %v\n", n.cost, s.render(n))
	}
}
func (s *search) show(what string, g *goal, n *node) {
	if os.Getenv("T_SHOW") != "" {
		fmt.Fprintf(os.Stderr, "%s want %d avoid %d %v %v\n", what, g.want, g.avoid, g.reach(n), s.render(n))
	}
}
