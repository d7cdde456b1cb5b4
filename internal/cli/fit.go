package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"
	"time"

	"folearn/erm"
	"folearn/erm/learn"
	"folearn/erm/remote"
	"folearn/internal/files"
	"folearn/internal/memory"
	"folearn/internal/report"
	"folearn/structure/load"
)

func init() {
	register(command{name: "fit", help: "Learn a formula from a structure and labelled examples.", group: groupMain,
		order: 1, flags: &FitCmd{}})
}

// FitCmd is folearn fit. A cluster sends its flags to the workers, except those that are tagged "local".
// Package clustercli must know each flag that names a file.
type FitCmd struct {
	Structure string `arg:"" help:"Facts, a graph, tables, a database, an index, or a task folder."`
	Examples  string `arg:"" optional:"" help:"Prolog pos/neg facts, or CSV with the label last. Not needed with --target or a task folder."`

	Target  string `placeholder:"[TABLE.]COLUMN" help:"Take the labels from this column, of EXAMPLES or else of the structure, and hide it from the learner. A comparison, such as 'tenure > 12', makes two labels."`
	Output  string `local:"" short:"o" placeholder:"MODEL.json" help:"Save the model."`
	Report  string `local:"" placeholder:"FILE.html" help:"Write a page with the rule in English, each part's coverage and the errors."`
	Timeout span   `placeholder:"D" help:"Stop after this long, such as 10s or 2m, with the best so far. Ctrl-C does the same."`
	Jobs    int    `local:"" min:"1" placeholder:"N" help:"Use at most N cores. The formula is the same for any N."`
	Seed    uint64 `placeholder:"S" help:"Seed the folds, drawn negatives and samples."`
	jsonFlag

	Scores      bool     `group:"What to look for:" help:"Learn a scorecard, which adds up points and gives probabilities, in place of one rule."`
	Labels      string   `group:"What to look for:" placeholder:"KIND" help:"Whether labels that are numbers are classes or a quantity. By default a few whole numbers are classes."`
	Rank        *int     `group:"What to look for:" placeholder:"Q" help:"Upper bound on quantifier rank."`
	Params      *int     `group:"What to look for:" placeholder:"L" help:"Upper bound on the elements that the formula names."`
	MaxSize     int      `group:"What to look for:" min:"1" placeholder:"K" help:"Upper bound on the atoms of the formula. With --exact: prove the best such formula, and the shortest of those."`
	Logic       string   `group:"What to look for:" placeholder:"LOGIC" help:"fo, focn, fowa or mso. By default counts and sums appear where they earn their length."`
	Define      []string `group:"What to look for:" placeholder:"'NAME(x) := FORMULA'" sep:"none" help:"A further relation for the learner, at no cost in rank. Repeats."`
	KnownLabels bool     `group:"What to look for:" help:"Let the formula use the training labels of other elements, never an element's own."`
	Cost        costFlag `group:"What to look for:" placeholder:"FP:FN" help:"The weights of a false positive and a false negative."`
	Top         int      `group:"What to look for:" min:"1" placeholder:"N" help:"List up to N formulas, from short to accurate."`

	Exact    bool     `group:"Guarantees:" help:"Make the fewest errors of any formula within the bounds (default: fo, rank 2, 1 parameter)."`
	Epsilon  *float64 `group:"Guarantees:" placeholder:"E" help:"As --exact, with an error rate at most E above the optimum."`
	Local    bool     `group:"Guarantees:" help:"With --exact: read only the examples' surroundings."`
	Template string   `group:"Guarantees:" placeholder:"FORMULA" help:"Find the best parameters y1, y2, ... of this formula in x1, x2, ..."`

	AsOf      string `group:"Time:" placeholder:"COLUMN|DATE|none" help:"When each label is to be predicted: an example sees only what is dated before. By default, the date in its row."`
	Horizon   *int   `group:"Time:" placeholder:"DAYS" help:"How long after its example's time a label becomes known. Until then, nothing learns from it."`
	TestAfter string `group:"Time:" placeholder:"DATE" help:"Learn from the examples before this date, and test on the others."`

	Test  string `group:"Testing:" placeholder:"FILE" help:"Report the error on these held-out examples."`
	Folds string `group:"Testing:" placeholder:"N|FILE" help:"Cross-validate on N folds, stratified or in time, or on a file with one fold number per example."`

	structureFlags
}

// Help returns the text below the command's summary.
func (*FitCmd) Help() string {
	return "With no flags, fit returns the short formula that explains the examples best. " +
		"It needs no bias, modes or types.\n\n" +
		examplesHelp(
			"folearn fit examples/grandparent",
			"folearn fit friends.csv labels.csv --undirected -o model.json",
			"folearn fit shop.sqlite --target Customer.churned --folds 10 --report churn.html",
			"folearn fit customers.csv --target churned --scores --folds 10",
			"folearn fit examples/common-friend --exact --rank 1 --params 1")
}

// Run runs the command.
func (c *FitCmd) Run(e *env) error {
	memory.TuneHeap()
	o, err := c.Options(e)
	if err != nil {
		return err
	}
	return c.Fit(e, o)
}

// Fit reads the input, learns with these options, and prints and saves the result.
func (c *FitCmd) Fit(e *env, o erm.Options) error {
	start := time.Now()
	d, examples, err := c.Read(e, &o)
	if err != nil {
		return err
	}
	defer d.Close()
	if err := cmp.Or(checkWritable(c.Output), checkWritable(c.Report)); err != nil {
		return err
	}
	loadTime := time.Since(start)
	if o.Timeout > 0 {
		o.Timeout = max(1, o.Timeout-loadTime)
	}
	r, err := remote.Fit(e.ctx, d, examples, o)
	if err != nil {
		return err
	}
	r.Text, r.English = rulesText(r.Model), strings.Join(sentences(r.Model), " ")
	if o.Input.Attributes != "" {
		r.Model.Source = WithoutPasswords(c.Structure, []string{c.Structure})
	}
	r.LoadTime = loadTime
	if d.Unlabelled != nil && c.Examples == "" {
		r.Notes = append(r.Notes, fmt.Sprintf("%s no label; `folearn predict --unlabelled` gives them one.",
			countOf(d.Unlabelled.Len(), "row has", "rows have")))
	}
	suggestScores(r, o)
	// A file that cannot be written must not cost the user the formula.
	return errors.Join(c.save(e, r), c.print(e, r))
}

// Options turns the flags into options, and checks them before any input is read.
func (c *FitCmd) Options(e *env) (o erm.Options, err error) {
	o = erm.Options{
		Rank: c.Rank, Params: c.Params, Logic: learn.Logic(strings.ToLower(c.Logic)),
		Exact: c.Exact, Local: c.Local,
		Scores: c.Scores, Labels: erm.Kind(strings.ToLower(c.Labels)),
		KnownLabels: c.KnownLabels, Cost: learn.Cost(c.Cost), Top: c.Top, MaxSize: c.MaxSize,
		AsOf: c.AsOf, Horizon: c.Horizon, TestAfter: c.TestAfter,
		Timeout: time.Duration(c.Timeout), Jobs: c.Jobs, Seed: c.Seed, Progress: e.showLearning, Input: c.options(),
	}
	o.Input.OtherFiles = []string{c.Examples, c.Test, c.Folds}
	if c.Epsilon != nil {
		o.Exact, o.Epsilon = true, *c.Epsilon
	}
	switch {
	case c.Test != "" && c.Folds != "":
		return o, usagef("give either --test or --folds")
	case c.Output != "" && isSamePath(c.Output, c.Report):
		return o, usagef("-o and --report name the same file")
	}
	if c.Template != "" {
		if o.Template, err = readFormula(c.Template); err != nil {
			return o, fmt.Errorf("--template: %w", err)
		}
	}
	if o.Definitions, err = parseDefinitions(c.Define); err != nil {
		return o, err
	}
	if err := readFolds(c.Folds, &o); err != nil {
		return o, err
	}
	if err := o.Check(); err != nil {
		return o, usageError{err}
	}
	return o, nil
}

// readFolds puts the value of --folds in o. It is empty, a number or a file.
func readFolds(value string, o *erm.Options) (err error) {
	n, notNumber := strconv.Atoi(value)
	switch {
	case value == "":
	case notNumber != nil:
		o.FoldOf, err = erm.ReadFolds(value)
	case n < 2:
		err = usagef("--folds must be at least 2")
	default:
		o.Folds = n
	}
	return err
}

// Read opens the structure and the training examples, and completes o. The caller must Close the dataset.
func (c *FitCmd) Read(e *env, o *erm.Options) (d *load.Dataset, examples *load.Examples, err error) {
	o.Input.Local = true
	if o.Logic == learn.MSO && o.Input.As == "" {
		o.Input.As = stringFormat(c.Structure)
	}
	if c.Examples != "" {
		d, err = openWith(e, c.Structure, o.Input)
	} else {
		o.Condition, err = withTarget(c.Target, c.Structure, func(column string) (err error) {
			o.Input.Target = column
			d, err = openWith(e, c.Structure, o.Input)
			return err
		})
	}
	if err != nil {
		return nil, nil, err
	}
	o.Input, o.Stored = d.Options(), d.Definitions // an index knows how its own input was read
	examples, err = c.examples(e, d, o)
	if err == nil && c.Test != "" {
		o.TestStructure, o.Test, err = readTuples(e, d, c.Test, examples.Arity, examples.Columns)
	}
	if err != nil {
		return nil, nil, errors.Join(err, d.Close())
	}
	return d, examples, nil
}

// withTarget calls open with the column that --target names in the file at path. If the target is a comparison,
// such as "tenure > 12", it returns the condition. A column whose name only looks like one is tried first.
func withTarget(target, path string, open func(column string) error) (erm.Condition, error) {
	column, condition := erm.SplitTarget(target)
	if condition != "" && !IsStream(path) && open(target) == nil {
		return "", nil
	}
	return condition, open(column)
}

// stringFormat returns how to read for MSO a file that would otherwise be a graph or a table, or "".
func stringFormat(path string) string {
	switch files.Ext(path) {
	case ".csv", ".tsv", ".arff":
		return "strings"
	case ".txt", ".log", ".md":
		return "string"
	case ".json", ".jsonl", ".ndjson":
		return "json"
	}
	return ""
}

// examples returns the training examples: those of EXAMPLES, or else the structure's own.
func (c *FitCmd) examples(e *env, d *load.Dataset, o *erm.Options) (examples *load.Examples, err error) {
	switch {
	case c.Examples != "":
		o.Input.Target = ""
		o.Condition, err = withTarget(c.Target, c.Examples, func(column string) (err error) {
			examples, err = d.ReadExamples(e.ctx, c.Examples, load.WithLabel(column))
			return err
		})
		return examples, err
	case d.Examples == nil:
		return nil, usagef("the structure brings no examples: " +
			"give a file of EXAMPLES, or name the column of labels with --target")
	}
	return d.Examples, nil
}

func (c *FitCmd) save(e *env, r *erm.Result) error {
	if c.Output != "" {
		if err := r.Save(c.Output); err != nil {
			return err
		}
	}
	if c.Report == "" {
		return nil
	}
	ctx := context.WithoutCancel(e.ctx) // a run that was interrupted gets its report too
	return files.WriteAtomic(c.Report, func(w io.Writer) error { return report.Write(ctx, w, r, summary(r)) })
}

func (c *FitCmd) print(e *env, r *erm.Result) error {
	e.stdout.forPeople = true
	if c.JSON {
		return e.json(r)
	}
	return e.buffered(func(w io.Writer) error {
		printResult(w, r)
		return nil
	})
}
