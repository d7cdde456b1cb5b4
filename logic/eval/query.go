package eval

import (
	"context"
	"fmt"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"folearn/internal/logic/abort"
	"folearn/internal/logic/mso"
	"folearn/logic"
	"folearn/structure"
	"folearn/structure/schema"
)

// Query is a formula compiled for one structure. It is safe for concurrent use.
type Query struct {
	planner   *planner
	vars      []logic.Var
	slots     slots
	formula   *cond
	machines  sync.Pool
	regular   *mso.Query // if not nil, an automaton that runs the whole formula
	inBatches bool       // see batch.go

	// Tuples and Count go through the values of the first variable.
	firsts, countRest *lazyPlan
	listRest          []*lazyPlan // the ith lists the variables after the ith
}

// Compile checks f against s, in time linear in the size of f. The free
// variables of f must be among vars, which gives the order of a tuple's
// elements. An error names an unknown relation, attribute or element, and the nearest known one.
func Compile(s *structure.Structure, f logic.Formula, vars []logic.Var, options ...Option) (q *Query, err error) {
	defer abort.Catch(&err)
	r, bound := newResolver(s, vars, options)
	if regular := r.automaton(f, vars); regular != nil {
		q = newQuery(r.planner, vars, bound, r.accepted(regular, bound))
		q.regular = regular
		return q, nil
	}
	return newQuery(r.planner, vars, bound, r.overTables(f)), nil
}

func newResolver(s *structure.Structure, vars []logic.Var, options []Option) (*resolver, slots) {
	settings := newSettings(options)
	if len(vars) > logic.MaxNesting {
		abort.Errorf("the formula has %d free variables, and may have %d", len(vars), logic.MaxNesting)
	}
	isStored := func(name string, arity int) bool { return s.Relation(name, arity) != nil }
	r := &resolver{
		planner: newPlanner(s, settings), tables: abort.Must(schema.Of(s)), scope: map[logic.Var]slot{},
		definitions: logic.NewScope(settings.definitions, isStored), recursives: map[int]*recursive{},
		enclosing: min(settings.enclosing, len(settings.definitions)),
	}
	if i := slices.IndexFunc(vars, logic.Var.IsNumber); i >= 0 {
		r.variable(vars[i]) // fails: a tuple holds no numbers
	}
	bound, _ := r.bind(vars)
	return r, bound
}

func newQuery(p *planner, vars []logic.Var, bound slots, formula *cond) *Query {
	p.guardsLeft += 16 * p.nodes
	q := &Query{planner: p, vars: slices.Clone(vars), slots: bound, formula: formula}
	q.inBatches = p.repeats >= p.settings.manyRepeats*max(len(p.tests), 1)
	if len(vars) > 0 {
		first, rest := bound[:1], bound[1:]
		q.firsts = p.lazily(task{
			goal: listing, vars: union(first, rest.within(formula.free)), body: formula, out: first,
		})
		for i := range rest {
			q.listRest = append(q.listRest, p.lazily(task{goal: listing, vars: rest[i:], body: formula, out: rest[i:]}))
		}
		q.countRest = p.lazily(task{goal: counting, vars: rest, body: formula})
	}
	return q
}

// Vars returns the variables that a tuple gives values to. The caller must not change them.
func (q *Query) Vars() []logic.Var { return q.vars }

func (p *planner) newMachine(ctx context.Context) *machine {
	const cacheLine = 16 // elements
	env := append(make([]structure.Element, 0, len(p.initial)+cacheLine), p.initial...)
	return &machine{
		ctx: ctx, env: env, size: p.s.Size(), tuple: make([]structure.Element, 0, cacheLine),
		searches: map[*cond]*searchPair{}, tables: map[*cycle]*tables{},
	}
}

// with runs work on a machine, and returns what ended it early or made its result void.
func (q *Query) with(ctx context.Context, work func(*machine)) (err error) {
	defer abort.Catch(&err)
	m, ok := q.machines.Get().(*machine)
	if !ok {
		m = q.planner.newMachine(ctx)
	}
	m.ctx, m.lastStep = ctx, m.steps+q.planner.settings.stepLimit
	m.checkContext()
	work(m)
	q.machines.Put(m)
	return q.planner.s.Err()
}

func (q *Query) load(m *machine, tuple []structure.Element) {
	for i, e := range tuple {
		if int(e) >= q.planner.s.Size() {
			abort.Errorf("the structure has no element number %d", e)
		}
		m.env[q.slots[i]] = e
	}
	m.step()
}

// at runs work on a machine whose variables hold tuple.
func (q *Query) at(ctx context.Context, tuple []structure.Element, work func(*machine)) error {
	if len(tuple) != len(q.vars) {
		return fmt.Errorf("the formula takes tuples of length %d, not %d", len(q.vars), len(tuple))
	}
	return q.with(ctx, func(m *machine) {
		q.load(m, tuple)
		work(m)
	})
}

// Holds reports whether the formula holds of tuple. For a sentence, tuple is empty.
func (q *Query) Holds(ctx context.Context, tuple []structure.Element) (holds bool, err error) {
	err = q.at(ctx, tuple, func(m *machine) { holds = q.formula.test(m) })
	return holds && err == nil, err
}

// HoldsAll is Holds for many tuples, given one after another, on all cores.
// For a sentence the result is empty.
func (q *Query) HoldsAll(ctx context.Context, tuples []structure.Element) ([]bool, error) {
	n, err := q.countTuples(tuples)
	if err != nil {
		return nil, err
	}
	if q.regular != nil {
		return q.regular.HoldsAll(ctx, tuples)
	}
	results := make([]bool, n)
	err = q.inParallel(ctx, n, func(m *machine, s span) {
		q.holdsEach(m, tuples[s.start*len(q.vars):], results[s.start:s.end])
	})
	if err != nil {
		return nil, err
	}
	return results, nil
}

// countTuples returns how many tuples some elements make.
func (q *Query) countTuples(elements []structure.Element) (int, error) {
	n := len(elements) / max(len(q.vars), 1)
	if n*len(q.vars) != len(elements) {
		return 0, fmt.Errorf("%d elements do not make tuples of length %d", len(elements), len(q.vars))
	}
	return n, nil
}

func (q *Query) jobs() int {
	if jobs := q.planner.settings.jobs; jobs > 0 {
		return jobs
	}
	return runtime.GOMAXPROCS(0)
}

// inParallel shares out the numbers below n in spans.
func (q *Query) inParallel(ctx context.Context, n int, work func(*machine, span)) error {
	const least, most = 64, 4096
	jobs := min(q.jobs(), n/least)
	if jobs <= 1 {
		return q.with(ctx, func(m *machine) { work(m, span{0, n}) })
	}
	length := min(max(n/(16*jobs), least), most)
	var taken atomic.Int64
	group, ctx := errgroup.WithContext(ctx)
	for range jobs {
		group.Go(func() error {
			return q.with(ctx, func(m *machine) {
				for {
					start := int(taken.Add(int64(length))) - length
					if start >= n {
						return
					}
					work(m, span{start, min(start+length, n)})
				}
			})
		})
	}
	return group.Wait()
}
