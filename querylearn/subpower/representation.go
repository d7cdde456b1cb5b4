package subpower

import (
	"fmt"
	"iter"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/stat/combin"
)

// A fork is two tuples that agree before a variable, and there take the values
// of a minority pair.
type fork struct{ u, v Tuple }

// A Representation is a compact representation of a relation: a witness for
// each value of each projection to fewer than k variables, and a fork for each
// minority index. These tuples generate the relation under the edge operation.
// The order of the variables, which forks depend on, changes as needed, so a
// Representation is not safe for concurrent use.
type Representation struct {
	// Names is empty, or holds the name of each element. It is only stored.
	Names []string
	edge  *Edge
	order []int    // the variable at each position
	place []int    // the position of each variable
	rows  matrix   // the witnesses
	forks [][]fork // by variable, then by pair of values
}

// maxProjections bounds the values of small projections, which each constraint visits.
const maxProjections = 1 << 28

func empty(edge *Edge, arity int) (*Representation, error) {
	size := edge.size()
	if arity < 0 || arity > maxVariables {
		return nil, fmt.Errorf("%d variables: a compact representation has at most %d", arity, maxVariables)
	}
	r := &Representation{edge: edge, rows: newMatrix(arity, size)}
	for v := range arity {
		r.order, r.place = append(r.order, v), append(r.place, v)
	}
	if r.projections() > maxProjections || arity*size*max(arity, 48*size) > 2*maxProjections {
		return nil, fmt.Errorf("%d variables over %d elements are too many for a %d-edge operation", arity, size, edge.K)
	}
	for range arity {
		r.forks = append(r.forks, make([]fork, size*size))
	}
	return r, nil
}

// Full returns the representation of all tuples of the given arity.
func Full(edge *Edge, arity int) (*Representation, error) {
	r, err := empty(edge, arity)
	if err != nil {
		return nil, err
	}
	size := edge.size()
	r.rows.add(make(Tuple, arity))
	for v := range arity {
		units := make([]Tuple, size)
		for a := range units {
			units[a] = make(Tuple, arity)
			units[a][v] = uint8(a)
		}
		for _, u := range units {
			for _, w := range units {
				r.noteFork(v, u, w)
			}
		}
	}
	// A random row witnesses many projections at once.
	rng := rand.New(rand.NewPCG(1, 1))
	for vars, values := range r.everyProjection(r.width()) {
		if r.rows.first(vars, values, nil) < 0 {
			row := make(Tuple, arity)
			for v := range row {
				row[v] = uint8(rng.IntN(size))
			}
			r.rows.add(overwrite(row, vars, values))
		}
	}
	return r, nil
}

func overwrite(t Tuple, vars []int, values Tuple) Tuple {
	for i, v := range vars {
		t[v] = values[i]
	}
	return t
}

func project(dst, t Tuple, vars []int) Tuple {
	for _, v := range vars {
		dst = append(dst, t[v])
	}
	return dst
}

// Arity returns the number of variables.
func (r *Representation) Arity() int { return len(r.order) }

// Edge returns the operation that the relation is closed under.
func (r *Representation) Edge() *Edge { return r.edge }

// Any returns a tuple of the relation, or false if it is empty.
func (r *Representation) Any() (Tuple, bool) {
	if len(r.rows.rows) == 0 {
		return nil, false
	}
	return r.rows.rows[0], true
}

// Generators returns the distinct tuples of the representation.
func (r *Representation) Generators() []Tuple {
	all := slices.Clone(r.rows.rows)
	for _, f := range r.everyFork() {
		all = append(all, f.u, f.v)
	}
	return distinct(all)
}

// distinct sorts tuples in place, and returns each once.
func distinct(tuples []Tuple) []Tuple {
	slices.SortFunc(tuples, slices.Compare)
	return slices.CompactFunc(tuples, slices.Equal)
}

func (r *Representation) everyFork() iter.Seq2[int, *fork] {
	return func(yield func(int, *fork) bool) {
		for v, forks := range r.forks {
			for i := range forks {
				if forks[i].u != nil && !yield(v, &forks[i]) {
					return
				}
			}
		}
	}
}

func (r *Representation) fork(v int, a, b uint8) *fork {
	return &r.forks[v][int(a)*r.edge.size()+int(b)]
}

// noteFork records u and w, which agree before v, if they witness a new minority index.
func (r *Representation) noteFork(v int, u, w Tuple) {
	if f := r.fork(v, u[v], w[v]); u[v] != w[v] && f.u == nil && r.edge.minority(u[v], w[v]) {
		*f = fork{u, w}
	}
}

// noteFirstFork is noteFork at the first variable where u and w differ.
func (r *Representation) noteFirstFork(u, w Tuple) {
	if i := slices.IndexFunc(r.order, func(v int) bool { return u[v] != w[v] }); i >= 0 {
		r.noteFork(r.order[i], u, w)
	}
}

// width is the number of variables in the projections that have witnesses.
func (r *Representation) width() int { return min(r.edge.K-1, r.Arity()) }

// projections counts the possible values of all those projections.
func (r *Representation) projections() float64 {
	count := 1.0
	for i := range r.width() {
		count = count * float64((r.Arity()-i)*r.edge.size()) / float64(i+1)
	}
	return count
}

// subsets yields each increasing list of width numbers below n, in one reused slice.
func subsets(n, width int) iter.Seq[[]int] {
	return func(yield func([]int) bool) {
		vars := make([]int, width)
		for gen := combin.NewCombinationGenerator(n, width); gen.Next(); {
			if !yield(gen.Combination(vars)) {
				return
			}
		}
	}
}

// everyProjection yields each list of width variables with each list of values, in reused slices.
func (r *Representation) everyProjection(width int) iter.Seq2[[]int, Tuple] {
	return func(yield func([]int, Tuple) bool) {
		values := make(Tuple, width)
		for vars := range subsets(r.Arity(), width) {
			for more := true; more; more = advance(values, r.edge.size()) {
				if !yield(vars, values) {
					return
				}
			}
		}
	}
}

// advance counts digits up by one, and reports false when they wrap to zero.
func advance[T uint8 | int](digits []T, base int) bool {
	for i := len(digits) - 1; i >= 0; i-- {
		if int(digits[i])+1 < base {
			digits[i]++
			return true
		}
		digits[i] = 0
	}
	return false
}
