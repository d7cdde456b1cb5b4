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
	"folearn/internal/sheet"
)

func init() {
	register(command{name: "bench", help: "Measure folearn on task folders, or as the input grows.", group: groupBench,
		order: 2, flags: &struct {
			Tasks benchTasksCmd `cmd:"" help:"Run every task folder, beside any other programs."`
			Scale benchScaleCmd `cmd:"" help:"Sweep size, degree, rank, parameters or examples, and plot the cost."`
		}{}})
}

type benchTasksCmd struct {
	Dir     string   `arg:"" help:"A folder of Popper or Aleph tasks, or one such task. A task's test.pl gives the accuracy."`
	Flags   []string `arg:"" optional:"" help:"After --: flags for folearn fit."`
	Peer    []string `placeholder:"'[NAME:] CMD {}'" sep:"none" help:"Also run this shell command, with {} for the task's folder. Repeats."`
	Scorer  string   `placeholder:"'CMD {}'" help:"An untimed command that reads a peer's output and prints JSON with size and test, as fit does."`
	Timeout span     `default:"2m" help:"Interrupt a run after this long."`
	Repeat  int      `default:"1" help:"Take the median of this many runs."`
	CSV     string   `local:"" name:"csv" placeholder:"FILE" help:"Also write the runs as CSV; - prints them in place of the table."`
	jsonFlag
}

func (*benchTasksCmd) Help() string {
	return "Each figure is of a whole process, reading included. Testing is not timed.\n\n" + examplesHelp(
		"folearn bench tasks examples",
		"folearn bench tasks tasks --peer 'popper: python popper.py {}' --csv runs.csv",
		"folearn bench tasks tasks -- --logic fo")
}

func (c *benchTasksCmd) Run(e *env) error {
	return c.measure(e, func(s bench.Suite, tasks []string) ([]bench.Run, error) { return s.Run(e.ctx, tasks) })
}

// measure shows what run returns, even beside an error.
func (c *benchTasksCmd) measure(e *env, run func(bench.Suite, []string) ([]bench.Run, error)) error {
	suite, err := c.suite(e)
	if err != nil {
		return err
	}
	tasks, err := bench.Tasks(c.Dir)
	if err != nil {
		return err
	}
	if err := c.checkCSV(tasks); err != nil {
		return err
	}
	runs, stopped := run(suite, tasks)
	if stopped != nil && len(runs) == 0 {
		return stopped
	}
	if c.CSV == "-" {
		err = writeRows(e.stdout, runRecords(runs))
	} else if err = c.print(e, runs); c.CSV != "" {
		err = errors.Join(err, files.WriteAtomic(c.CSV, func(w io.Writer) error { return writeRows(w, runRecords(runs)) }))
	}
	if i := slices.IndexFunc(runs, func(r bench.Run) bool { return r.System == bench.Ours && r.Failed() }); i >= 0 &&
		err == nil {
		return fmt.Errorf("%s failed: %s", runs[i].Task, runs[i].Status)
	}
	return cmp.Or(err, stopped, e.ctx.Err())
}

func (c *benchTasksCmd) suite(e *env) (s bench.Suite, err error) {
	s = bench.Suite{
		Flags: c.Flags, Scorer: c.Scorer, Timeout: time.Duration(c.Timeout), Repeat: c.Repeat,
		Progress: func(task, system string) { e.progress.setf("%s on %s", system, task) },
	}
	switch {
	case c.Repeat < 1:
		return s, usagef("--repeat must be at least 1")
	case c.Scorer != "" && len(c.Peer) == 0:
		return s, usagef("--scorer has no effect without --peer")
	case c.CSV == "-" && c.JSON:
		return s, usagef("give either --json or --csv -")
	}
	taken := []string{bench.Ours}
	for _, text := range c.Peer {
		if !strings.Contains(text, "{}") {
			return s, usagef("--peer needs {} in its command, to stand for the task's folder")
		}
		name, line, named := strings.Cut(text, ": ")
		if !named || strings.Contains(name, " ") {
			name, line = filepath.Base(strings.Fields(text)[0]), text
		}
		for slices.Contains(taken, name) {
			name += "'"
		}
		taken = append(taken, name)
		s.Peers = append(s.Peers, bench.Peer{Name: name, Command: line})
	}
	s.Folearn, err = os.Executable()
	return s, err
}

// checkCSV fails before a long run if its results could not be saved.
func (c *benchTasksCmd) checkCSV(tasks []string) error {
	if c.CSV == "" || c.CSV == "-" {
		return nil
	}
	var inputs []string
	for _, task := range tasks {
		entries, _ := os.ReadDir(task) // bench.Tasks has just read it
		for _, entry := range entries {
			inputs = append(inputs, filepath.Join(task, entry.Name()))
		}
	}
	return checkWritable(c.CSV, inputs...)
}

func (c *benchTasksCmd) print(e *env, runs []bench.Run) error {
	summaries := bench.Summarise(runs)
	if c.JSON {
		return e.json(map[string]any{"runs": runs, "summary": summaries})
	}
	rows := [][]string{{"task", "system", "wall s", "CPU s", "MB", "size", "errors", "test accuracy", ""}}
	for _, r := range runs {
		rows = append(rows, slices.Concat([]string{r.Task, r.System}, usageCells(r.Usage), outcomeCells(r.Outcome),
			[]string{statusCell(r.Status)}))
	}
	printTable(e.stdout, rows)
	rows = [][]string{{"geometric mean", "tasks", "wall s", "CPU s", "MB", "wall / folearn's", "least", "mean test error"}}
	for _, s := range summaries {
		testError := ""
		if s.TestError != nil {
			testError = fmt.Sprintf("%.2f%%", 100**s.TestError)
		}
		ratios := []string{fmt.Sprintf("%.1f", s.Slowdown), fmt.Sprintf("%.1f", s.LeastSlowdown), testError}
		rows = append(rows, slices.Concat(cells(s.System, s.Tasks), usageCells(s.Usage), ratios))
	}
	e.printf("\n")
	printTable(e.stdout, rows)
	for _, r := range runs {
		if r.Failed() && r.System != bench.Ours {
			e.notef("%s on %s: %s", r.System, r.Task, r.Status)
		}
	}
	return nil
}

func statusCell(status string) string {
	switch status {
	case "ok":
		return ""
	case "timeout", "estimated":
		return status
	}
	return "failed"
}

// known prints a value, or nothing for nil.
func known[T any](value *T) string {
	if value == nil {
		return ""
	}
	return fmt.Sprint(*value)
}

// measured prints a quantity, or nothing for 0, which stands for unknown.
func measured(value float64, decimals int) string {
	if value == 0 {
		return ""
	}
	return strconv.FormatFloat(value, 'f', decimals, 64)
}

func usageCells(u bench.Usage) []string {
	return []string{measured(u.Wall, 3), measured(u.CPU, 3), measured(u.Memory, 0)}
}

func outcomeCells(o bench.Outcome) []string {
	accuracy := ""
	if o.Test != nil {
		accuracy = percent(1 - o.Test.ErrorRate())
	}
	return []string{known(o.Size), known(o.Errors), accuracy}
}

// measureColumns heads the cells of measureRecord.
const measureColumns = "status,wall_s,cpu_s,memory_mb,elements_read,size," +
	"train_errors,test_examples,test_errors,test_accuracy,test_f1"

func measureRecord(status string, u bench.Usage, o bench.Outcome) []string {
	test := make([]string, 4)
	if t := o.Test; t != nil {
		test = []string{strconv.Itoa(t.Examples), strconv.Itoa(t.Errors), fmt.Sprintf("%.4f", 1-t.ErrorRate()), ""}
		if t.F1 != nil {
			test[3] = fmt.Sprintf("%.4f", *t.F1)
		}
	}
	return append([]string{
		status, measured(u.Wall, 4), measured(u.CPU, 4), measured(u.Memory, 1), known(o.ElementsRead), known(o.Size),
		known(o.Errors),
	}, test...)
}

func runRecords(runs []bench.Run) [][]string {
	records := [][]string{strings.Split("task,system,"+measureColumns, ",")}
	for _, r := range runs {
		records = append(records, append([]string{r.Task, r.System}, measureRecord(r.Status, r.Usage, r.Outcome)...))
	}
	return records
}

func writeRows(w io.Writer, rows [][]string) error {
	table := sheet.NewWriter(w)
	for _, row := range rows {
		_ = table.Write(row...) // Flush repeats any error
	}
	return table.Flush()
}
