package expr

import (
	"encoding/binary"
	"fmt"
	"maps"
	"slices"

	"folearn/internal/lists"
)

// Data is what an instance gives and no solver chooses, such as the edges of a graph or the durations of jobs.
type Data struct {
	Numbers   map[string]int
	Tables    map[string]Table
	Relations map[string][][]int // the tuples of one relation have one length
}

// Table is an array of numbers, row by row. Its indices count from 1.
type Table struct{ Sizes, Values []int }

// NewData returns empty data that can be added to.
func NewData() Data {
	return Data{Numbers: map[string]int{}, Tables: map[string]Table{}, Relations: map[string][][]int{}}
}

// Names returns all names, sorted.
func (d Data) Names() []string {
	names := slices.AppendSeq(slices.Collect(maps.Keys(d.Numbers)), maps.Keys(d.Tables))
	names = slices.AppendSeq(names, maps.Keys(d.Relations))
	slices.Sort(names)
	return names
}

// Kind says in words what a name stands for.
func (d Data) Kind(name string) string {
	if _, ok := d.Numbers[name]; ok {
		return "a number"
	} else if t, ok := d.Tables[name]; ok {
		return fmt.Sprintf("a %d-dimensional table", len(t.Sizes))
	}
	switch tuples, ok := d.Relations[name]; {
	case !ok:
		return "not given"
	case len(tuples) == 0:
		return "a relation"
	default:
		return fmt.Sprintf("a relation on %d-tuples", len(tuples[0]))
	}
}

// CheckName returns an error if rules could not use a name for data.
func CheckName(name string) error {
	if e := Reference(name); e.Text != name || len(e.Args) > 0 {
		return fmt.Errorf("%q is not a name: use letters, digits and underscores", name)
	}
	if _, global := globals()[name]; global || builtIn[name] != nil {
		return fmt.Errorf("%s is the name of a built-in function", name)
	}
	return nil
}

// relation is a list of tuples, with an index for testing membership.
type relation struct {
	tuples [][]int
	has    map[string]bool
}

// Give lets rules use the tables and relations of d.
func (env *Env) Give(d Data) {
	for name, t := range d.Tables {
		env.Arrays[name] = Array{FromOne(t.Sizes...), lists.Map(t.Values, Int)}
	}
	env.relations = map[string]relation{}
	for name, tuples := range d.Relations {
		r := relation{tuples, map[string]bool{}}
		for _, t := range tuples {
			r.has[tupleKey(t)] = true
		}
		env.relations[name] = r
	}
}

func tupleKey(t []int) string {
	var key []byte
	for _, n := range t {
		key = binary.AppendVarint(key, int64(n))
	}
	return string(key)
}

// member grounds the condition that a relation holds of the arguments of a call.
func (g *grounder) member(e *Expr, r relation) *Expr {
	if len(r.tuples) > 0 && len(r.tuples[0]) != len(e.Args) {
		return g.fail("%s takes %d arguments", e.Name, len(r.tuples[0]))
	}
	unguarded := len(g.nonzero)
	args := lists.Map(e.Args, g.number)
	var fixed []int
	for _, arg := range args {
		if arg.Op == Const {
			fixed = append(fixed, arg.Value)
		}
	}
	if len(fixed) == len(args) {
		return g.guard(Int(bit(r.has[tupleKey(fixed)])), unguarded)
	}
	g.spend(len(r.tuples))
	var options []*Expr
tuples:
	for _, t := range r.tuples {
		var equal []*Expr
		for i, arg := range args {
			if arg.Op != Const {
				equal = append(equal, New(Eq, arg, Int(t[i])))
			} else if arg.Value != t[i] {
				continue tuples
			}
		}
		options = append(options, joined(And, equal))
	}
	return g.guard(joined(Or, options), unguarded)
}
