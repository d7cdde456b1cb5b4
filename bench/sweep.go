package bench

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"folearn/erm/exact"
	"folearn/erm/learn"
	"folearn/internal/files"
	"folearn/internal/lists"
	"folearn/structure/load"
)

// Axis is the quantity that a [Sweep] varies.
type Axis string

// The axes.
const (
	SizeAxis     Axis = "size"
	DegreeAxis   Axis = "degree"
	RankAxis     Axis = "rank"
	ParamsAxis   Axis = "params"
	ExamplesAxis Axis = "examples"
)

// Naive names the baseline: the learner that tries every parameter tuple in the whole structure.
const Naive = "naive"

// learnerFlags has the flags of folearn fit that select each learner. The naive one is no part of fit.
var learnerFlags = map[string][]string{
	"search":      {},
	"exact-focn":  {"--exact", "--logic=focn"},
	"exact-local": {"--exact", "--local"},
	"exact-fo":    {"--exact"},
	"epsilon":     {"--epsilon=0.02"},
	"exact-mso":   {"--exact", "--logic=mso"},
	"exact-size":  {"--exact", "--max-size=4"},
	Naive:         nil,
}

// Sweep measures learners on generated indexes while one quantity grows. Each
// figure but the naive learner's is of a whole folearn process on a warm file.
type Sweep struct {
	Folearn  string // the path of the program
	Axis     Axis
	Values   []int
	Learners []string // of search, exact-focn, exact-local, exact-fo, epsilon, exact-mso, exact-size and naive

	// The task and the bounds, but for what Axis varies.
	Graph        Graph
	Planting     Planting
	Rank, Params int

	Timeout time.Duration // for one run; 0 for none
	Repeat  int           // runs, of which the median counts
	// NaiveTime is how long the naive learner runs before its time is scaled
	// up from the share of the parameter tuples that it tried.
	NaiveTime time.Duration
	// Progress, if not nil, is called before each step.
	Progress func(value int, step string)
}

// Point is one learner at one value of a sweep.
type Point struct {
	Value   int    `json:"value"`
	Learner string `json:"learner"`
	// Tried is the share of the parameter tuples behind an estimate.
	Tried float64 `json:"share_tried,omitempty"`
	Measurement
}

// varied returns the field that the axis names, or nil if there is no such axis.
func (s *Sweep) varied() *int {
	return map[Axis]*int{
		SizeAxis: &s.Graph.Size, DegreeAxis: &s.Graph.Degree, RankAxis: &s.Rank, ParamsAxis: &s.Params,
		ExamplesAxis: &s.Planting.Train,
	}[s.Axis]
}

// Check returns an error if some point of the sweep could not be run.
func (s Sweep) Check() error {
	if s.varied() == nil {
		return fmt.Errorf("cannot vary %q", s.Axis)
	}
	if len(s.Values) == 0 || len(s.Learners) == 0 {
		return errors.New("a sweep needs at least one value and one learner")
	}
	for _, learner := range s.Learners {
		if _, ok := learnerFlags[learner]; !ok {
			known := strings.Join(slices.Sorted(maps.Keys(learnerFlags)), ", ")
			return fmt.Errorf("no learner is named %q; there are %s", learner, known)
		}
	}
	for _, value := range s.Values {
		*s.varied() = value
		if s.Rank < 0 || s.Params < 0 {
			return errors.New("rank and parameters must not be negative")
		}
		if err := errors.Join(s.Graph.Check(), s.Planting.Check()); err != nil {
			return fmt.Errorf("at %s %d: %w", s.Axis, value, err)
		}
	}
	return nil
}

// Run returns the points, by learner and then by value. When ctx is cancelled
// it returns those that were finished. Its indexes are temporary files.
func (s Sweep) Run(ctx context.Context) ([]Point, error) {
	if err := s.Check(); err != nil {
		return nil, err
	}
	var indexes Indexes
	defer indexes.Close()
	var points []Point
	for _, p := range s.Points() {
		p, err := s.Measure(ctx, p, &indexes)
		if ctx.Err() != nil {
			break
		}
		if err != nil {
			return nil, err
		}
		points = append(points, p)
	}
	return points, nil
}

// Points lists what Run measures: each learner at each value.
func (s Sweep) Points() (points []Point) {
	// The naive learner runs in this process, and so comes last: on Linux its
	// memory would otherwise count towards that of every later child.
	learners := slices.Clone(s.Learners)
	if i := slices.Index(learners, Naive); i >= 0 {
		learners = append(slices.Delete(learners, i, i+1), Naive)
	}
	for _, learner := range learners {
		for _, value := range s.Values {
			points = append(points, Point{Value: value, Learner: learner})
		}
	}
	return points
}

func (s Sweep) report(value int, step string) {
	if s.Progress != nil {
		s.Progress(value, step)
	}
}

// Measure returns one of the sweep's Points with its figures. The sweep must have passed Check.
func (s Sweep) Measure(ctx context.Context, p Point, indexes *Indexes) (Point, error) {
	*s.varied() = p.Value
	s.report(p.Value, "generating")
	index, err := indexes.get(ctx, s.Folearn, s.generatorFlags())
	if err != nil {
		return p, err
	}
	s.report(p.Value, p.Learner)
	if p.Learner != Naive {
		bounds := []string{fmt.Sprint("--rank=", s.Rank), fmt.Sprint("--params=", s.Params)}
		flags := slices.Concat(learnerFlags[p.Learner], bounds)
		p.Measurement = fitRun{s.Folearn, index, Outputs(index)[2], flags, s.Timeout, s.Repeat}.measure(ctx)
	} else if err := s.naive(ctx, index, &p); err != nil {
		p.Status = err.Error()
	}
	return p, ctx.Err()
}

// generatorFlags returns the arguments with which folearn gen makes the sweep's task.
func (s Sweep) generatorFlags() []string {
	g, p := s.Graph, s.Planting
	flags := []string{
		g.Family, fmt.Sprint("--size=", g.Size), fmt.Sprint("--seed=", g.Seed),
		"--formula=" + p.Formula.String(), fmt.Sprint("--examples=", p.Train), fmt.Sprint("--noise=", p.Noise),
	}
	if g.Family != StringFamily {
		flags = append(flags, fmt.Sprint("--colours=", g.Colours), fmt.Sprint("--weights=", g.Weights))
	}
	readsCensus := func(learner string) bool {
		return learner == "exact-fo" || learner == "epsilon" || learner == "exact-mso"
	}
	if slices.ContainsFunc(s.Learners, readsCensus) {
		flags = append(flags, "--census")
	}
	if g.Degree > 0 {
		flags = append(flags, fmt.Sprint("--degree=", g.Degree))
	}
	return flags
}

// naive runs the naive learner in this process, and puts its figures in p.
func (s Sweep) naive(ctx context.Context, index string, p *Point) error {
	d, err := load.Open(ctx, index, load.Options{})
	if err != nil {
		return err
	}
	defer d.Close()
	_, elements, err := d.Examples.Resolve(d.Structure)
	if err != nil {
		return err
	}
	sample := learn.Sample{Arity: d.Examples.Arity, Elements: elements}
	sample.Positive = lists.Map(d.Examples.Labels, func(label string) bool { return label == "true" })
	problem := &learn.Problem{Structure: d.Structure, Sample: sample, Logic: learn.FOCN, Rank: s.Rank, Params: s.Params}
	if s.NaiveTime > 0 {
		// The first tuple pays for mapping the index in, which must not be scaled up.
		warm, stop := context.WithTimeout(ctx, s.NaiveTime)
		defer stop()
		if _, err := exact.Naive(warm, problem, 1); err != nil {
			return err
		}
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, s.NaiveTime)
		defer cancel()
	}
	run, err := exact.Naive(ctx, problem, 0)
	switch {
	case err != nil:
		return err
	case run.Tried == 0:
		return errTimeout
	case run.Tried < run.Total:
		p.Status, p.Tried = Estimated, run.Tried/run.Total
	default:
		p.Status, p.Errors = OK, &run.Errors
	}
	p.Wall = run.Elapsed.Seconds() * run.Total / run.Tried
	if s.Params > 0 {
		p.ElementsRead = new(d.Structure.Size()) // each is tried as a parameter
	}
	return nil
}

// Indexes keeps the generated tasks of a sweep in temporary files, so that all
// learners share them. The zero value is ready. It is not safe for concurrent use.
type Indexes struct {
	folder string
	remove func()
	paths  map[string]string // by the flags of folearn gen
}

// get returns the index that folearn gen makes with these flags.
func (x *Indexes) get(ctx context.Context, folearn string, flags []string) (path string, err error) {
	key := strings.Join(flags, "\n")
	if path, ok := x.paths[key]; ok {
		return path, nil
	}
	if x.folder == "" {
		if x.folder, err = os.MkdirTemp("", "folearn-bench-"); err != nil {
			return "", err
		}
		x.paths, x.remove = map[string]string{}, files.Temporary(x.folder)
	}
	path = filepath.Join(x.folder, strconv.Itoa(len(x.paths))+".folx")
	if _, _, err := (process{args: slices.Concat([]string{folearn, "gen", "-o", path}, flags)}).run(ctx); err != nil {
		return "", err
	}
	x.paths[key] = path
	return path, nil
}

// Close removes the files.
func (x *Indexes) Close() {
	if x.remove != nil {
		x.remove()
	}
	*x = Indexes{}
}
