package clustercli

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"strconv"
	"time"

	"folearn/erm"
	"folearn/erm/remote"
	"folearn/erm/shard"
	"folearn/internal/cli"
	"folearn/internal/cluster"
	"folearn/internal/files"
	"folearn/internal/lists"
	"folearn/structure/load"
)

// fitRun is folearn fit, as workers do it.
type fitRun struct{ cli.FitCmd }

type clusterFitCmd struct {
	fitRun
	Shard cli.Span `group:"Temporal:" default:"5s" placeholder:"D" help:"How long a range of parameters should take. By default 5s."`
	startFlags
}

func (*clusterFitCmd) Help() string {
	return "The flags and the result are those of folearn fit. " +
		"Ctrl-C leaves the run going; cancel ends it with the best so far.\n\n" + cli.ExamplesHelp(
		"folearn-cluster fit graph.folx labels.csv --exact --params 3",
		"folearn-cluster fit shop.folx --folds 10 --detach")
}

func (c *clusterFitCmd) Run(e *cli.Env) error {
	return c.start(e, fitJob, &c.fitRun, time.Duration(c.Shard))
}

func (c *fitRun) mapInputs(find func(string) (string, error)) error {
	paths, formulas := []*string{&c.Structure, &c.Examples, &c.Test, &c.Schema, &c.Attributes}, []*string{&c.Template}
	if _, err := strconv.Atoi(c.Folds); err != nil {
		paths = append(paths, &c.Folds)
	}
	for i := range c.Define {
		formulas = append(formulas, &c.Define[i])
	}
	return errors.Join(mapPaths(find, "", paths...), mapPaths(find, "@", formulas...))
}

func (c *fitRun) outputs() outputFlags {
	o := outputFlags{Report: c.Report, JSON: c.JSON}
	if c.Output != "" {
		o.Output = []string{c.Output}
	}
	return o
}

// searchesAtOnce bounds the parts that search for parameters, since each worker holds the state of each.
const searchesAtOnce = 16

func (c *fitRun) spread(e *cli.Env, follow follower) error {
	o, err := c.Options(e)
	if err != nil {
		return err
	}
	job := cluster.Job{Timeout: o.Timeout, AtOnce: cluster.Batch}
	hasParameters := o.Params == nil || *o.Params > 0
	if o.Template != nil || o.Exact && hasParameters {
		job.AtOnce = searchesAtOnce
	}
	o.Timeout = 0 // the workers keep the time
	o.Delegate = func(_ context.Context, plan *erm.Plan) (_ []*erm.Answer, err error) {
		if job.Parts > 0 {
			return nil, nil // Fit has fetched more rows of a database and starts again; it does that part here
		}
		job.Parts = plan.Parts()
		if job.Fingerprint, err = c.fingerprint(plan); err != nil {
			return nil, err
		}
		answers, err := follow(job)
		if err != nil {
			return nil, err
		}
		values, err := decodeAnswers[erm.Answer](answers)
		if err == nil && values[0] != nil {
			values[0].Elapsed = answers[0].Elapsed
		}
		return values, err
	}
	return c.Fit(e, o)
}

// fingerprint identifies the data. The plan's own fingerprint misses the table of --attributes beside an index.
func (c *fitRun) fingerprint(plan *erm.Plan) (string, error) {
	fingerprint, err := plan.Fingerprint()
	if err != nil || c.Attributes == "" {
		return fingerprint, err
	}
	table, err := files.ReadAll(c.Attributes)
	return fmt.Sprintf("%s %x", fingerprint, sha256.Sum256(table)), err
}

// fitWork is a fit on a worker.
type fitWork struct {
	*load.Dataset
	plan       *erm.Plan
	answerSize int
}

// errPlanned stops Fit once it has made its plan.
var errPlanned = errors.New("planned")

func (c *fitRun) open(e *cli.Env, w *workerCmd, job cluster.Job) (_ cluster.Work, fingerprint string, err error) {
	o, err := c.Options(e)
	if err != nil {
		return nil, "", privateError{err}
	}
	work := &fitWork{answerSize: job.AnswerSize()}
	o.Timeout, o.Jobs = 0, w.Jobs
	o.Input.OnDamage = func(error) {} // fitWork.Err reports it
	o.Delegate = func(_ context.Context, plan *erm.Plan) ([]*erm.Answer, error) {
		work.plan = plan
		return nil, errPlanned
	}
	d, examples, err := c.Read(e, &o)
	if err != nil {
		return nil, "", privateError{err}
	}
	work.Dataset = d
	defer func() {
		if err != nil {
			work.Close()
		}
	}()
	inputs := append([]string{examples.Path, examples.NegativesPath}, d.Inputs...)
	if o.Test != nil {
		inputs = append(inputs, o.Test.Path, o.Test.NegativesPath)
	}
	if !w.roots.Allow(lists.Filter(inputs, func(path string) bool { return path != "" })...) {
		return nil, "", errors.New("the data loads a file that is not under its --root")
	}
	if _, err := remote.Fit(e.Context(), work.Dataset, examples, o); work.plan == nil {
		return nil, "", privateError{err}
	}
	fingerprint, err = c.fingerprint(work.plan)
	return work, fingerprint, err
}

func (w *fitWork) Do(ctx context.Context, part int, run shard.Runner) (json.RawMessage, error) {
	answer, err := w.plan.Learn(ctx, part, run)
	if err != nil {
		return nil, err
	}
	text, err := json.Marshal(answer)
	if len(text) > w.answerSize {
		answer.Rules = nil
		return json.Marshal(answer)
	}
	return text, err
}

func (w *fitWork) Err() error { return w.Structure.Err() }
