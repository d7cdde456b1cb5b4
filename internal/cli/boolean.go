package cli

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"time"

	"folearn/erm"
	"folearn/erm/postclass"
	"folearn/internal/files"
	"folearn/structure/load"
)

func init() {
	register(command{name: "boolean", help: "Fit a monotone rule to a table, or one whose cases must agree.",
		group: groupLearners, order: 4, flags: &booleanCmd{}})
}

type booleanCmd struct {
	Fit booleanFitCmd `cmd:"" help:"Find a short rule in a Post class, or the rows that make it impossible."`
}

func (c *booleanCmd) Help() string { return c.Fit.Help() }

type booleanFitCmd struct {
	Table    string   `arg:"" help:"A table, in any format that fit reads."`
	Target   string   `required:"" placeholder:"COLUMN" help:"The column with the two labels."`
	Class    string   `required:"" placeholder:"M|F3|F4|F7|F8" help:"M: monotone. F8: any mu positive cases share a bit. F7: both. F4, F3: the same with negative cases and a missing bit."`
	Mu       string   `placeholder:"N|inf" help:"How many cases must agree (default: 2)."`
	BestFit  bool     `help:"If no rule of the class fits every row, find one with the fewest errors."`
	Encoding string   `enum:"ordered,one-hot" default:"ordered" placeholder:"ordered|one-hot" help:"The bits of numbers and dates: at least each value (default), or equal to it."`
	Falling  []string `placeholder:"COLUMN" sep:"none" help:"An ordered column whose low values speak for the positive label. Repeats."`
	Folds    string   `placeholder:"N|FILE" help:"Cross-validate on N stratified folds, or on a file with one fold number per row."`
	Seed     uint64   `needs:"folds" placeholder:"S" help:"Seed the folds."`
	Timeout  span     `placeholder:"D" help:"Search for this long, and then stop with the best so far and a bound."`
	Output   string   `short:"o" placeholder:"MODEL.json" help:"Save the model, for predict, explain and export."`
	jsonFlag

	As     string   `group:"Reading the table:" placeholder:"FORMAT" help:"The format, if the name and content do not tell."`
	Ignore []string `group:"Reading the table:" placeholder:"NAME" sep:"none" help:"Hide a column. Repeats."`
	Schema string   `group:"Reading the table:" placeholder:"FILE" help:"Correct the keys and column types that were inferred."`
}

func (*booleanFitCmd) Help() string {
	return "A column of 0 and 1 is a bit as it stands, and text has one bit for each value.\n\n" + examplesHelp(
		"folearn boolean fit examples/post-classes/alarms.csv --target alarm --class F7 --mu 2",
		"folearn boolean fit tumours.csv --target malignant --class M --best-fit --folds 10")
}

func (c *booleanFitCmd) options(e *env) (o postclass.Options, err error) {
	o = postclass.Options{Class: postclass.Class(strings.ToUpper(c.Class)), BestFit: c.BestFit,
		OneHot: c.Encoding == "one-hot", Falling: c.Falling}
	switch {
	case o.Class == postclass.M && c.Mu != "":
		return o, e.refuse("with --class M", "mu")
	case o.Class == postclass.M:
	case c.Mu == "":
		o.Mu = 2
	case slices.Contains([]string{"inf", "infinity", "∞"}, strings.ToLower(c.Mu)):
		o.Mu = postclass.Infinity
	default:
		o.Mu, _ = strconv.Atoi(c.Mu) // Check refuses the 0 that a bad number leaves
	}
	if err := o.Check(); err != nil {
		return o, usageError{err}
	}
	return o, nil
}

func (c *booleanFitCmd) Run(e *env) error {
	o, err := c.options(e)
	if err != nil {
		return err
	}
	run := erm.Options{Seed: c.Seed, Timeout: time.Duration(c.Timeout),
		Input: load.Options{As: c.As, Ignore: c.Ignore, Schema: c.Schema, Target: c.Target}}
	if err := readFolds(c.Folds, &run); err != nil {
		return err
	}
	start := time.Now()
	d, err := openWith(e, c.Table, run.Input)
	if err != nil {
		return err
	}
	defer d.Close()
	if err := checkWritable(c.Output); err != nil {
		return err
	}
	loadTime := time.Since(start)
	done := e.progress.during("fitting")
	r, err := postclass.Fit(e.ctx, d.Structure, d.Examples, o, run)
	done()
	if err != nil {
		return fmt.Errorf("%s: %w", files.Name(c.Table), err)
	}
	if r.Fit != nil {
		r.Fit.LoadTime = loadTime
	}
	if c.JSON {
		return errors.Join(c.save(r), printBooleanJSON(e, r, o, d.Examples))
	}
	var text strings.Builder
	printBoolean(&text, r, o)
	return errors.Join(c.save(r), e.writeText("", text.String()))
}

func (c *booleanFitCmd) save(r *postclass.Result) error {
	switch {
	case c.Output == "":
		return nil
	case r.Fit == nil:
		return fmt.Errorf("%s was not written: no rule of the class fits; --best-fit finds the closest", c.Output)
	}
	return r.Fit.Save(c.Output)
}

func muJSON(mu int) any {
	if mu == postclass.Infinity {
		return "inf"
	}
	return mu
}

func printBooleanJSON(e *env, r *postclass.Result, o postclass.Options, examples *load.Examples) error {
	j := map[string]any{"consistent": r.Obstacle == nil, "class": o.Class, "bits": r.Bits, "examples": examples.Len(),
		"largest_mu": muJSON(r.MuAtLeast)}
	if o.Class != postclass.M {
		j["mu"] = muJSON(o.Mu)
	}
	if r.MuAtMost != r.MuAtLeast {
		j["largest_mu_at_most"] = r.MuAtMost
	}
	if r.Obstacle != nil {
		j["obstacle"] = r.Obstacle
	}
	if r.Fit != nil {
		var keys map[string]json.RawMessage
		data, err := r.Fit.MarshalJSON()
		if err = errors.Join(err, json.Unmarshal(data, &keys)); err != nil {
			return err
		}
		for key, value := range keys {
			j[key] = value
		}
	}
	return e.json(j)
}

func printBoolean(w io.Writer, r *postclass.Result, o postclass.Options) {
	class := string(o.Class)
	if o.Class != postclass.M {
		class += fmt.Sprint(" with mu = ", muJSON(o.Mu))
	}
	cases, share := "positive", "share a bit"
	if o.Class.Dual() {
		cases, share = "negative", "lack the same bit"
	}
	if r.Fit != nil {
		printResult(w, r.Fit)
		fmt.Fprintf(w, "\nThe rule is in the class %s, on %s.\n", class, countOf(r.Bits, "bit", "bits"))
	}
	if r.Obstacle != nil {
		why := map[postclass.ObstacleKind]string{
			postclass.Contradiction: "a positive and a negative row have the same bits",
			postclass.Inversion:     "the first row is positive, and the second has all its bits but is negative",
			postclass.Disagreement:  fmt.Sprintf("these %s rows do not %s", cases, share),
		}[r.Obstacle.Kind]
		fmt.Fprintln(w, wrapped(fmt.Sprintf("No rule in the class %s fits every row: %s:", class, why)))
		for i, line := range r.Obstacle.Lines {
			fmt.Fprintf(w, "  %s%s\n", r.Obstacle.Rows[i], atLine(line))
		}
	}
	switch {
	case r.MuAtLeast == postclass.Infinity:
		fmt.Fprintf(w, "All the %s rows %s, so they agree for every mu.\n", cases, share)
	case r.MuAtMost < 2:
		fmt.Fprintf(w, "The %s rows agree for no mu: some two do not %s.\n", cases, share)
	case r.MuAtMost == r.MuAtLeast:
		fmt.Fprintf(w, "The largest mu for which the %s rows agree is %d.\n", cases, r.MuAtLeast)
	default:
		fmt.Fprintf(w, "The largest mu for which the %s rows agree is between %d and %d.\n", cases, r.MuAtLeast, r.MuAtMost)
	}
	if r.Fit == nil {
		printWrappedNotes(w, r.Notes)
		fmt.Fprintln(w, "With --best-fit, the rule makes the fewest errors.")
	}
}
