package cli

import (
	"bytes"
	"fmt"
	"io"
	"os/exec"
	"slices"
	"strings"

	"folearn/erm"
	"folearn/internal/files"
	"folearn/internal/lists"
	"folearn/internal/logic/mso"
	"folearn/logic"
	"folearn/logic/eval"
)

func init() {
	register(command{name: "automaton", help: "Draw the minimal automaton of a formula on a string or tree.",
		group: groupTheory, order: 9, flags: &automatonCmd{}})
}

type automatonCmd struct {
	Model     string `arg:"" help:"A model saved by fit -o, a formula, or @FILE with a formula."`
	Structure string `arg:"" help:"The string or tree, whose labels are the automaton's alphabet."`
	Output    string `short:"o" overrides:"json" placeholder:"FILE" help:"Write the picture here. For .svg, .png and .pdf this runs Graphviz's dot."`
	Label     string `help:"Of a model with more than two labels, the one whose rule to draw."`
	jsonFlag
	structureFlags
}

func (*automatonCmd) Help() string {
	return "Prints DOT. Red arrows read the element that a variable stands for. The state that can never accept " +
		"is left out.\n\n" +
		examplesHelp(
			`folearn automaton 'exists z (z < x & letter(z) = "#")' notes.txt --as string -o after.svg`,
			"folearn automaton model.json play.xml --json")
}

// maxDrawn is the most transitions that Graphviz is asked to lay out.
const maxDrawn = 1000

func (c *automatonCmd) Run(e *env) error {
	m, err := readModel(c.Model)
	if err != nil {
		return err
	}
	f, err := c.formula(m)
	if err != nil {
		return err
	}
	d, err := c.openFor(e, m, c.Structure)
	if err != nil {
		return err
	}
	defer d.Close()
	q, err := mso.Compile(d.Structure, f, m.Variables, eval.Labeller(d.Structure, eval.WithDefinitions(m.Definitions...)))
	if err != nil {
		return err
	}
	a, err := q.Automaton(e.ctx)
	switch ext := files.Ext(c.Output); {
	case err != nil:
		return err
	case c.JSON:
		return e.json(a)
	case ext == ".svg", ext == ".png", ext == ".pdf":
		return files.WriteAtomic(c.Output, func(w io.Writer) error { return drawAutomaton(e, w, a, ext) })
	}
	return e.writeText(c.Output, a.DOT())
}

func (c *automatonCmd) formula(m *erm.Model) (logic.Formula, error) {
	if m.IsQuantity() {
		return nil, usagef("a model of a quantity has no automaton")
	}
	labels := lists.Map(m.Rules, func(rule erm.Rule) string { return rule.Label })
	switch i := slices.Index(labels, c.Label); {
	case len(labels) == 1 && c.Label == "":
		return m.Rules[0].Formula, nil
	case len(labels) == 1:
		return nil, usagef("--label has no effect on a model with one rule")
	case i >= 0:
		return m.Rules[i].Formula, nil
	}
	return nil, usagef("choose a rule with --label: %s", strings.Join(labels, ", "))
}

// drawAutomaton runs Graphviz.
func drawAutomaton(e *env, w io.Writer, a *mso.Automaton, ext string) error {
	if len(a.Transitions) > maxDrawn {
		return fmt.Errorf("the automaton has %d transitions, and a picture takes at most %d; "+
			"write a .dot file, or use --json", len(a.Transitions), maxDrawn)
	}
	var complaints bytes.Buffer
	dot := exec.CommandContext(e.ctx, "dot", "-T"+ext[1:])
	dot.Stdin, dot.Stdout, dot.Stderr = strings.NewReader(a.DOT()), w, &complaints
	if err := dot.Run(); err != nil {
		return fmt.Errorf("a %s file needs Graphviz, which a .dot file does not: %w %s", ext, err,
			bytes.TrimSpace(complaints.Bytes()))
	}
	return nil
}
