package cli

import (
	"fmt"

	"folearn/gaifman/game"
	"folearn/logic"
	"folearn/structure"
)

func init() {
	register(command{name: "game", help: "Solve or play the Ehrenfeucht-Fraïssé and Splitter games.", group: groupTheory,
		order: 1, flags: &gameCmd{}})
}

type gameCmd struct {
	EF       efCmd       `cmd:"" name:"ef" help:"Say who wins the Ehrenfeucht-Fraïssé game, or play it."`
	Splitter splitterCmd `cmd:"" help:"Say how fast Splitter wins, or play against him."`
}

type efCmd struct {
	A         string `arg:"" help:"The first structure."`
	B         string `arg:"" help:"The second structure."`
	Rounds    int    `required:"" placeholder:"Q" help:"The number of rounds: the quantifier rank."`
	Pebbles   int    `min:"1" placeholder:"K" help:"Play with K pairs of pebbles: the logic with K variables."`
	Bijective bool   `aliases:"counting" help:"Play the bijective game: the logic with counting."`
	Play      string `enum:",spoiler,duplicator" default:"" overrides:"json" placeholder:"SIDE" help:"Play as spoiler or duplicator against the computer."`
	jsonFlag
	structureFlags
}

func (*efCmd) Help() string {
	return "Spoiler wins just when a sentence of rank Q tells A from B. " +
		"Such a sentence is printed: it holds in A and fails in B.\n\n" + shapesHelp + examplesHelp(
		"folearn game ef order:6 order:7 --rounds 3",
		"folearn game ef cycle:6 cycle:3+cycle:3 --rounds 5 --pebbles 2 --bijective",
		"folearn game ef a.graphml b.graphml --rounds 3 --play duplicator")
}

func (c *efCmd) Run(e *env) error {
	rules := game.Rules{Rounds: c.Rounds, Pebbles: c.Pebbles, Bijective: c.Bijective}
	if err := rules.Check(); err != nil {
		return usageError{err}
	}
	return c.withStructures(e, []string{c.A, c.B}, func(s []*structure.Structure) error {
		if c.Play != "" {
			return playEF(e, [2]*structure.Structure(s), rules, game.Player(c.Play))
		}
		stop := e.progress.during("solving")
		result, err := game.Solve(e.ctx, s[0], s[1], rules)
		stop()
		if err != nil {
			return err
		}
		e.printNotes(result.Notes)
		return c.print(e, result)
	})
}

func (c *efCmd) print(e *env, r *game.Result) error {
	switch {
	case c.JSON:
		report := sentenceReport(r)
		report["winner"], report["rounds"] = r.Winner, c.Rounds
		return e.json(report)
	case r.Winner == game.Duplicator:
		e.printf("Duplicator wins the game of %s.\n", countOf(c.Rounds, "round", "rounds"))
		e.printf("No %s tells %s from %s.\n", sentenceKind(c.Rounds, c.Pebbles, c.Bijective), c.A, c.B)
		if r.Isomorphic {
			e.printf("Nor does any other: they are isomorphic.\n")
		}
	default:
		e.printf("Spoiler wins in %s.\n", countOf(r.Rounds, "round", "rounds"))
		if r.Sentence != nil {
			e.printf("This sentence holds in %s and fails in %s:\n\n%s\n", c.A, c.B, logic.Pretty(r.Sentence, wideFormulaWidth))
		}
	}
	return nil
}

// sentenceReport returns the JSON keys that describe Spoiler's win, if any.
func sentenceReport(r *game.Result) map[string]any {
	report := map[string]any{}
	if r.Winner == game.Spoiler {
		report["rank"] = r.Rounds
	}
	if r.Sentence != nil {
		report["sentence"], report["size"] = r.Sentence.String(), logic.Size(r.Sentence)
	}
	return report
}

// sentenceKind names a logic. 0 variables stand for any number.
func sentenceKind(rank, variables int, counting bool) string {
	kind := "first-order sentence"
	if counting {
		kind = "counting sentence"
	}
	kind += fmt.Sprint(" of rank ", rank)
	if variables > 0 {
		kind += " with " + countOf(variables, "variable", "variables")
	}
	return kind
}
