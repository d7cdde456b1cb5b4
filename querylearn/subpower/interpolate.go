package subpower

// Interpolate, and all that rests on it. The paper answers questions about a
// few variables by closing their projection under the operation, in time that
// grows as its size to the power k+1. Here those variables move to the front of
// the order instead, by swaps of neighbours, and there Interpolate answers.

import (
	"fmt"
	"iter"
	"slices"
)

// interpolate returns a tuple of the relation that agrees with its member b on
// prefix and has the value a at z, or nil. Prefix must lie before z in the
// order. If it is all that lies before z, nil proves that there is no such
// tuple. It takes O(n^(k-2)) operations on tuples.
func (r *Representation) interpolate(b Tuple, prefix []int, z int, a uint8) Tuple {
	if b[z] == a {
		return b
	}
	if f := r.fork(z, b[z], a); f.u != nil {
		return r.edge.P.of(b, f.u, f.v)
	}
	if r.edge.minority(b[z], a) {
		return nil // the tuple would make that fork with b
	}
	in := interpolation{r: r, b: b, prefix: prefix, z: z, a: a}
	if c := r.edge.D.At(a, b[z]); c != a {
		in.fork = *r.fork(z, a, c)
		if in.fork.u == nil {
			return nil
		}
	}
	for _, v := range prefix {
		if in.witness(nil, v) == nil {
			return nil
		}
	}
	return in.reach(len(prefix), nil)
}

type interpolation struct {
	r      *Representation
	b      Tuple
	prefix []int
	z      int
	a      uint8
	fork   fork // from a to D(a, b[z]), if they differ
	memo   map[string]Tuple
}

// witness returns a row that has a at z, and agrees with b on vars and more.
func (in *interpolation) witness(vars []int, more ...int) Tuple {
	var varSpace [8]int
	var valueSpace [8]uint8
	all := append(append(varSpace[:0], vars...), more...)
	values := append(project(valueSpace[:0], in.b, all), in.a)
	return in.r.rows.find(append(all, in.z), values, nil)
}

// reach returns a tuple that has a at z, and agrees with b on the first j
// variables of the prefix and on also, which has at most k-3 later ones.
func (in *interpolation) reach(j int, also []int) Tuple {
	edge := in.r.edge
	if j == 0 {
		return in.witness(also)
	}
	v := in.prefix[j-1]
	if len(also) < edge.K-3 {
		return in.reach(j-1, append(slices.Clip(also), v))
	}
	x := in.remembered(j-1, also)
	if x == nil || x[v] == in.b[v] {
		return x
	}
	// Each of k-1 tuples is wrong on a different part of the variables.
	args := []Tuple{nil, in.b, x, in.witness(also, v)}
	for i := range also {
		args = append(args, in.remembered(j-1, slices.Concat(also[:i], also[i+1:], []int{v})))
	}
	if slices.ContainsFunc(args[1:], func(t Tuple) bool { return t == nil }) {
		return nil
	}
	args[0], args[1] = x, edge.S.of(args[1:]...)
	if in.fork.u != nil {
		args[0] = edge.P.of(x, in.fork.u, in.fork.v)
	}
	return edge.E.apply(args[1], args...)
}

// remembered is reach, computed once. For k = 3 nothing is asked twice.
func (in *interpolation) remembered(j int, also []int) Tuple {
	if len(also) == 0 {
		return in.reach(j, also)
	}
	key := fmt.Sprint(j, also)
	t, known := in.memo[key]
	if !known {
		if in.memo == nil {
			in.memo = map[string]Tuple{}
		}
		t = in.reach(j, also)
		in.memo[key] = t
	}
	return t
}

// interpolateWhole interpolates t variable by variable. It returns the last tuple
// reached, and the variable at which it could not go on, or -1.
func (r *Representation) interpolateWhole(t Tuple) (Tuple, int) {
	b := r.rows.rows[0]
	for i, z := range r.order {
		next := r.interpolate(b, r.order[:i], z, t[z])
		if next == nil {
			return b, z
		}
		b = next
	}
	return b, -1
}

// witnessed reports whether every small projection of t has a witness.
func (r *Representation) witnessed(t Tuple) bool {
	var values Tuple
	for vars := range subsets(r.Arity(), r.width()) {
		values = project(values[:0], t, vars)
		if r.rows.first(vars, values, nil) < 0 {
			return false
		}
	}
	return true
}

// Contains reports whether t is in the relation, in O(n^k) time.
func (r *Representation) Contains(t Tuple) bool {
	if t.check(r.Arity(), r.edge.size()) != nil || !r.witnessed(t) {
		return false
	}
	_, stuck := r.interpolateWhole(t)
	return stuck < 0
}

// Within reports whether other contains the generators of r, and so all of r.
func (r *Representation) Within(other *Representation) bool {
	return !slices.ContainsFunc(r.Generators(), func(t Tuple) bool { return !other.Contains(t) })
}

// All yields the tuples of the relation, with polynomial delay.
func (r *Representation) All() iter.Seq[Tuple] {
	return func(yield func(Tuple) bool) {
		var walk func(b Tuple, i int) bool
		walk = func(b Tuple, i int) bool {
			if i == r.Arity() {
				// Only a learner's unfinished hypothesis can lack a witness.
				return !r.witnessed(b) || yield(b)
			}
			for a := range r.edge.size() {
				if next := r.interpolate(b, r.order[:i], r.order[i], uint8(a)); next != nil && !walk(next, i+1) {
					return false
				}
			}
			return true
		}
		if b, ok := r.Any(); ok {
			walk(b, 0)
		}
	}
}

// moveForward moves a variable forward to the given position.
func (r *Representation) moveForward(v, position int) {
	for r.place[v] > position {
		r.swap(r.place[v] - 1)
	}
}

// swap exchanges the variables at positions i and i+1. Only their own forks
// change. By Lemma 3.8, whether (a, b) forks can be tried on any one tuple that
// has a.
func (r *Representation) swap(i int) {
	x, y := r.order[i], r.order[i+1]
	gained := r.gainedForks(i)
	for j, f := range r.forks[x] {
		if f.u == nil {
			continue
		}
		f.v = r.interpolate(f.v, r.order[:i+1], y, f.u[y])
		if f.v == nil {
			f = fork{}
		}
		r.forks[x][j] = f
	}
	for _, f := range gained {
		r.noteFork(y, f.u, f.v)
	}
	r.order[i], r.order[i+1] = y, x
	r.place[y], r.place[x] = i, i+1
}

// gainedForks returns the forks that the variable at i+1 gains by moving to i.
func (r *Representation) gainedForks(i int) (gained []fork) {
	x, y, size := r.order[i], r.order[i+1], r.edge.size()
	if r.edge.K == 2 && !slices.ContainsFunc(r.forks[x], func(f fork) bool { return f.u != nil && f.u[y] != f.v[y] }) {
		return nil // all pairs are minority pairs, so x changes by forks alone, and none moves y
	}
	var wanted Tuple
	for a := range size {
		t := r.rows.find([]int{y}, Tuple{uint8(a)}, nil)
		wanted = wanted[:0] // the values that t does not yet fork to
		for b := 0; b < size && t != nil; b++ {
			isMissing := b != a && r.edge.minority(t[y], uint8(b)) && r.fork(y, t[y], uint8(b)).u == nil
			if isMissing && r.rows.first([]int{y}, Tuple{uint8(b)}, nil) >= 0 {
				wanted = append(wanted, uint8(b))
			}
		}
		for c := 0; c < size && len(wanted) > 0; c++ {
			via := r.interpolate(t, r.order[:i], x, uint8(c))
			if via == nil {
				continue
			}
			wanted = slices.DeleteFunc(wanted, func(b uint8) bool {
				end := r.interpolate(via, r.order[:i+1], y, b)
				if end != nil {
					gained = append(gained, fork{t, end})
				}
				return end != nil
			})
		}
	}
	return gained
}
