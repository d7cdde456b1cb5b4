package cli

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"folearn/bench"
	"folearn/internal/files"
	"folearn/internal/lists"
	"folearn/internal/sheet"
)

// ScaleCmd is folearn bench scale.
type ScaleCmd struct {
	Vary     string   `default:"size" enum:"size,degree,rank,params,examples" help:"What grows: ${enum}."`
	Values   []amount `placeholder:"N" help:"Its values, such as 100k,1M,10M."`
	Learners []string `default:"search,exact-focn,exact-local,naive" help:"Any of search, exact-focn, exact-local, exact-fo, epsilon, exact-mso, exact-size and naive."`
	Output   []string `local:"" short:"o" placeholder:"FILE" sep:"none" help:"Write the figures (.csv) or a plot (.svg, .png). Repeats."`
	Family   string   `default:"regular" help:"A family from the list above."`
	plantFlags
	Rank      int  `default:"2" help:"The learners' bound on rank."`
	Params    int  `default:"1" help:"The learners' bound on parameters."`
	Timeout   span `default:"1m" help:"Interrupt a run after this long."`
	NaiveTime span `default:"2s" help:"Run the naive learner this long, and scale its time up to all parameter tuples."`
	Repeat    int  `default:"3" min:"1" help:"Take the median of this many runs."`
	jsonFlag
}

// Help returns the text below the command's summary.
func (*ScaleCmd) Help() string {
	return "Generates an index for each value, and times whole processes of fit on it. " +
		"The baseline is the naive learner, which tries every parameter tuple in the whole structure.\n\n" +
		FamiliesHelp() + "\n" + examplesHelp(
		"folearn bench scale --values 100k,1M,10M -o scale.csv -o scale.svg",
		"folearn bench scale --family stars --size 1M --vary degree --values 1k,10k,100k",
		"folearn bench scale --family string --learners exact-mso --examples 300 --noise 0.1",
		"folearn bench scale --family haystack --learners search --params 0")
}

// Run runs the command.
func (c *ScaleCmd) Run(e *env) error {
	return c.Measure(e, func(s bench.Sweep) ([]bench.Point, error) { return s.Run(e.ctx) })
}

// Measure prints and saves what run returns. If run fails, it still shows the part that was done.
func (c *ScaleCmd) Measure(e *env, run func(bench.Sweep) ([]bench.Point, error)) error {
	sweep, err := c.Sweep(e)
	if err != nil {
		return err
	}
	points, stopped := run(sweep)
	if stopped != nil && len(points) == 0 {
		return stopped
	}
	for _, output := range c.Output {
		err = errors.Join(err, files.WriteAtomic(output, func(w io.Writer) error {
			if format := files.Ext(output); format != ".csv" {
				return sweep.Plot(w, format[1:], points)
			}
			return c.writePoints(w, points)
		}))
	}
	return cmp.Or(errors.Join(err, c.print(e, points)), stopped, e.ctx.Err())
}

// Sweep turns the flags into a sweep, and checks them.
func (c *ScaleCmd) Sweep(e *env) (s bench.Sweep, err error) {
	s = bench.Sweep{
		Axis: bench.Axis(c.Vary), Learners: c.Learners, Rank: c.Rank, Params: c.Params,
		Timeout: time.Duration(c.Timeout), NaiveTime: time.Duration(c.NaiveTime), Repeat: c.Repeat,
		Progress: func(value int, step string) { e.progress.setf("%s %d: %s", c.Vary, value, step) },
	}
	s.Values = lists.Map(c.Values, func(value amount) int { return int(value) })
	slices.Sort(s.Values)
	s.Values = slices.Compact(s.Values)
	if len(s.Values) == 0 {
		s.Values = map[bench.Axis][]int{
			bench.SizeAxis: {10_000, 100_000, 1_000_000}, bench.DegreeAxis: {2, 4, 8, 16},
			bench.RankAxis: {0, 1, 2, 3}, bench.ParamsAxis: {0, 1, 2}, bench.ExamplesAxis: {100, 1000, 10_000},
		}[s.Axis]
	}
	if s.Graph, s.Planting, err = c.task(c.Family); err != nil {
		return s, err
	}
	if err := cmp.Or(c.check(e), s.Check()); err != nil {
		return s, usageError{err}
	}
	for _, output := range c.Output {
		if err := checkWritable(output); err != nil {
			return s, err
		}
	}
	s.Folearn, err = os.Executable()
	return s, err
}

func (c *ScaleCmd) check(e *env) error {
	for _, output := range c.Output {
		if !slices.Contains([]string{".csv", ".svg", ".png"}, strings.ToLower(filepath.Ext(output))) {
			return fmt.Errorf("-o %s: the name must end in .csv, .svg or .png", output)
		}
	}
	if !slices.Contains(c.Learners, bench.Naive) && e.given("naive-time") {
		return errors.New("--naive-time has no effect without the naive learner")
	}
	return e.refuse("when it is what varies; give --values", c.Vary)
}

func (c *ScaleCmd) writePoints(w io.Writer, points []bench.Point) error {
	table := sheet.NewWriter(w, strings.Split(c.Vary+"_value,learner,"+measureColumns+",share_tried", ",")...)
	for _, p := range points {
		tried := ""
		if p.Tried > 0 {
			tried = strconv.FormatFloat(p.Tried, 'g', 3, 64)
		}
		row := append([]string{strconv.Itoa(p.Value), p.Learner}, measureRecord(p.Measurement)...)
		_ = table.Write(append(row, tried)...) // Flush repeats any error
	}
	return table.Flush()
}

func (c *ScaleCmd) print(e *env, points []bench.Point) error {
	if c.JSON {
		return e.json(map[string]any{"vary": c.Vary, "points": points})
	}
	rows := [][]string{
		{"learner", c.Vary, "wall s", "CPU s", "MB", "elements read", "atoms", "errors", "test accuracy", ""},
	}
	for _, p := range points {
		row := slices.Concat(cells(p.Learner, p.Value), usageCells(p.Usage), []string{known(p.ElementsRead)},
			outcomeCells(p.Measurement))
		if p.Tried > 0 {
			row[len(row)-1] = fmt.Sprintf("from %.2g%% of the parameters", 100*p.Tried)
		} else if p.Failed() {
			e.notef("%s at %d: %s", p.Learner, p.Value, p.Status)
		}
		rows = append(rows, row)
	}
	printTable(e.stdout, rows)
	return nil
}
