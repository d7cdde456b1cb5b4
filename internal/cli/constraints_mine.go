package cli

import (
	"fmt"
	"slices"
	"strings"

	"folearn/querylearn/constraint"
)

type constraintsMineCmd struct {
	Solutions []string `arg:"" help:"Tables or JSON files of solutions, of any sizes. They may hold non-solutions and tests too."`
	Only      string   `enum:",globals,rules,search" default:"" placeholder:"KIND" help:"Try only globals, only quantified rules, or only the search for what non-solutions share."`
	Soft      bool     `negatable:"" help:"Some examples may be wrong: learn weighted rules. The default if all but a few solutions obey a common rule."`
	arrangementFlag
	givenFlag
	modelOutput
}

func (*constraintsMineCmd) Help() string {
	return examplesHelp(
		"folearn constraints mine examples/constraints/sudoku.csv",
		"folearn constraints mine examples/constraints/queens.csv --only rules -o queens.json")
}

func (c *constraintsMineCmd) Run(e *env) error {
	if err := c.check(append(c.Solutions, c.Given)...); err != nil {
		return err
	}
	examples, err := c.read(c.Solutions, nil)
	if err != nil {
		return err
	}
	if err := c.giveTo(e, examples); err != nil {
		return err
	}
	if c.Only == "search" && (c.Soft || !slices.ContainsFunc(examples, hasNonSolution)) {
		return usagef("--only search needs non-solutions, and does not go with --soft")
	}
	defer e.progress.during("mining")()
	skips := func(kind string) bool { return c.Only != "" && c.Only != kind }
	mined, err := constraint.Mine(e.ctx, examples, constraint.MineOptions{
		NoGlobals: skips("globals"), NoRules: skips("rules"), NoSearch: skips("search"),
		Soft: c.Soft, Exact: e.given("soft") && !c.Soft || c.Only == "search",
	})
	if err != nil {
		return err
	}
	result := struct {
		*constraint.Mined
		Scores []*constraint.Score `json:"scores"`
	}{Mined: mined}
	var notes []string
	for _, x := range examples {
		score, err := mined.Score(x)
		if err != nil {
			return err
		}
		result.Scores = append(result.Scores, score)
		notes = append(notes, fmt.Sprintf("%s, %d variables: accepts %s.", x.Path, score.Variables, acceptedCounts(score)))
		isOneGrid := x.Unnamed && len(x.Rows) == 1 && strings.Contains(x.Variables[0].Name, ",")
		if isOneGrid && c.As == "" {
			notes = append(notes, "  Its table was read as one grid; --as rows reads one solution a row.")
		}
	}
	if len(examples) > mostScores {
		notes = []string{fmt.Sprintf("%d instances: accepts %s.", len(examples), acceptedCounts(result.Scores...))}
	}
	notes = slices.Concat(notes,
		someOf("These solutions were set aside as wrong:", mined.SetAside),
		someOf("No rule uses this data. Its indices must count as the arrays' do, from 1 in JSON:", mined.Unused),
		someOf("These hold too, but could be chance. More solutions, or a non-solution, would tell:", mined.Perhaps))
	if len(mined.SetAside) > 0 && !c.Soft {
		notes = append(notes,
			"A few solutions break rules that all others obey, so the rules are soft; --no-soft trusts every solution.")
	}
	return c.write(e, mined.Model, result, notes...)
}

func hasNonSolution(x *constraint.Examples) bool {
	return slices.ContainsFunc(x.Rows, func(row constraint.Example) bool { return row.Label == constraint.NonSolution })
}

// mostScores is how many groups of examples get a line each.
const mostScores = 8

func acceptedCounts(scores ...*constraint.Score) string {
	var counts []string
	for i, label := range []string{"solutions", "non-solutions", "tests"} {
		accepted, all := 0, 0
		for _, s := range scores {
			count := [][2]int{s.Solutions, s.NonSolutions, s.Tests}[i]
			accepted, all = accepted+count[0], all+count[1]
		}
		if all > 0 {
			counts = append(counts, fmt.Sprintf("%d of %d %s", accepted, all, label))
		}
	}
	return strings.Join(counts, ", ")
}
