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
			Tasks TasksCmd `cmd:"" help:"Run every task folder, beside any other programs."`
			Scale ScaleCmd `cmd:"" help:"Sweep size, degree, rank, parameters or examples, and plot the cost."`
		}{}})
}

// TasksCmd is folearn bench tasks.
type TasksCmd struct {
	Dir     string   `arg:"" help:"A folder of Popper or Aleph tasks, or one such task. A task's test.pl gives the accuracy."`
	Flags   []string `arg:"" optional:"" help:"After --: flags for folearn fit."`
	Peer    []string `placeholder:"'[NAME:] CMD {}'" sep:"none" help:"Also run this shell command, with {} for the task's folder. Repeats."`
	Scorer  string   `needs:"peer" placeholder:"'CMD {}'" help:"An untimed command that reads a peer's output and prints JSON with size and test, as fit does."`
	Timeout span     `default:"2m" help:"Interrupt a run after this long."`
	Repeat  int      `default:"1" min:"1" help:"Take the median of this many runs."`
	CSV     string   `local:"" name:"csv" placeholder:"FILE" help:"Also write the runs as CSV; - prints them in place of the table."`
	jsonFlag
}

// Help returns the text below the command's summary.
func (*TasksCmd) Help() string {
	return "Each figure is of a whole process, reading included. Testing is not timed.\n\n" + examplesHelp(
		"folearn bench tasks examples",
		"folearn bench tasks tasks --peer 'popper: python popper.py {}' --csv runs.csv",
		"folearn bench tasks tasks -- --logic fo")
}

// Run runs the command.
func (c *TasksCmd) Run(e *env) error {
	return c.Measure(e, func(s bench.Suite, tasks []string) ([]bench.Run, error) { return s.Run(e.ctx, tasks) })
}

// Measure prints and saves what run returns. If run fails, it still shows the part that was done.
func (c *TasksCmd) Measure(e *env, run func(bench.Suite, []string) ([]bench.Run, error)) error {
	suite, err := c.Suite(e)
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
	if c.CSV != "-" {
		err = c.print(e, runs)
	}
	if c.CSV != "" {
		err = errors.Join(err, e.writeTo(c.CSV, func(w io.Writer) error { return writeRuns(w, runs) }))
	}
	for _, r := range runs {
		if r.System == bench.Ours && r.Failed() {
			return cmp.Or(err, fmt.Errorf("%s failed: %s", r.Task, r.Status))
		}
	}
	return cmp.Or(err, stopped, e.ctx.Err())
}

// Suite turns the flags into a suite.
func (c *TasksCmd) Suite(e *env) (s bench.Suite, err error) {
	s = bench.Suite{
		Flags: c.Flags, Scorer: c.Scorer, Timeout: time.Duration(c.Timeout), Repeat: c.Repeat,
		Progress: func(task, system string) { e.progress.setf("%s on %s", system, task) },
	}
	if c.CSV == "-" && c.JSON {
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
func (c *TasksCmd) checkCSV(tasks []string) error {
	if isStdout(c.CSV) {
		return nil
	}
	var inputs []string
	for _, task := range tasks {
		inputs = append(inputs, files.List(task)...)
	}
	return checkWritable(c.CSV, inputs...)
}

func (c *TasksCmd) print(e *env, runs []bench.Run) error {
	summaries := bench.Summarise(runs)
	if c.JSON {
		return e.json(map[string]any{"runs": runs, "summary": summaries})
	}
	rows := [][]string{{"task", "system", "wall s", "CPU s", "MB", "size", "errors", "test accuracy", ""}}
	for _, r := range runs {
		rows = append(rows, slices.Concat([]string{r.Task, r.System}, usageCells(r.Usage), outcomeCells(r.Measurement)))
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

// outcomeCells returns the size, the errors, the test accuracy, and any status but "ok".
func outcomeCells(m bench.Measurement) []string {
	accuracy, status := "", ""
	if m.Test != nil {
		accuracy = percent(1 - m.Test.ErrorRate())
	}
	if m.Failed() {
		status = "failed"
	} else if m.Status != bench.OK {
		status = m.Status
	}
	return []string{known(m.Size), known(m.Errors), accuracy, status}
}

// measureColumns heads the cells of measureRecord.
const measureColumns = "status,wall_s,cpu_s,memory_mb,elements_read,size," +
	"train_errors,test_examples,test_errors,test_accuracy,test_f1"

func measureRecord(m bench.Measurement) []string {
	test := make([]string, 4)
	if t := m.Test; t != nil {
		test = []string{strconv.Itoa(t.Examples), strconv.Itoa(t.Errors), fmt.Sprintf("%.4f", 1-t.ErrorRate()), ""}
		if t.F1 != nil {
			test[3] = fmt.Sprintf("%.4f", *t.F1)
		}
	}
	return append([]string{
		m.Status, measured(m.Wall, 4), measured(m.CPU, 4), measured(m.Memory, 1),
		known(m.ElementsRead), known(m.Size), known(m.Errors),
	}, test...)
}

func writeRuns(w io.Writer, runs []bench.Run) error {
	table := sheet.NewWriter(w, strings.Split("task,system,"+measureColumns, ",")...)
	for _, r := range runs {
		_ = table.Write(append([]string{r.Task, r.System}, measureRecord(r.Measurement)...)...) // Flush repeats any error
	}
	return table.Flush()
}
