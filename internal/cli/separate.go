package cli

import (
	"errors"
	"fmt"
	"slices"

	"github.com/alecthomas/kong"

	"folearn/gaifman/game"
	"folearn/logic"
	"folearn/structure"
)

func init() {
	register(command{name: "separate", help: "Find a sentence of least rank that tells some structures from others.",
		group: groupTheory, order: 2, flags: &separateCmd{}})
}

// wordList is the value of a flag that takes all words up to the next flag.
type wordList []string

func (w *wordList) Decode(ctx *kong.DecodeContext) error {
	tokens := ctx.Scan.PopWhile(kong.Token.IsValue)
	if len(tokens) == 0 {
		return errors.New("expected at least one structure")
	}
	for _, token := range tokens {
		*w = append(*w, token.String())
	}
	return nil
}

type separateCmd struct {
	Positive  []string `arg:"" sep:"none" help:"The structures in which the sentence is to hold."`
	From      wordList `required:"" sep:"none" placeholder:"NEGATIVE..." help:"The structures in which it is to fail."`
	Rank      int      `placeholder:"Q" help:"Look no further than this rank."`
	Variables int      `aliases:"pebbles" placeholder:"K" help:"Use at most K variables."`
	Counting  bool     `aliases:"bijective" help:"Allow counting quantifiers, such as exists>=3."`
	jsonFlag
	structureFlags
}

func (*separateCmd) Help() string {
	return shapesHelp + examplesHelp(
		"folearn separate cycle:4 cycle:5 --from path:4 path:5",
		"folearn separate yes/*.gml --from no/*.gml --counting --variables 2")
}

func (c *separateCmd) Run(e *env) error {
	rules := game.Rules{Rounds: game.MaxRounds, Pebbles: c.Variables, Bijective: c.Counting}
	if e.given("rank") {
		rules.Rounds = c.Rank
	}
	if rules.Check() != nil || e.given("variables") && c.Variables == 0 {
		return usagef("--rank must lie between 0 and %d, and --variables between 1 and %[1]d", game.MaxRounds)
	}
	return c.withStructures(e, slices.Concat(c.Positive, c.From), func(s []*structure.Structure) error {
		stop := e.progress.during("solving")
		r, err := game.Separate(e.ctx, s[:len(c.Positive)], s[len(c.Positive):], rules)
		stop()
		if err != nil {
			return err
		}
		e.printNotes(r.Notes)
		switch {
		case r.Winner == game.Duplicator && r.Isomorphic:
			return fmt.Errorf("no sentence tells %s from %s: they are isomorphic", c.Positive[r.Alike[0]], c.From[r.Alike[1]])
		case r.Winner == game.Duplicator:
			return fmt.Errorf("no %s tells %s from %s", sentenceKind(rules.Rounds, c.Variables, c.Counting),
				c.Positive[r.Alike[0]], c.From[r.Alike[1]])
		case r.Sentence == nil:
			return fmt.Errorf("the least rank is %d, but no sentence was written", r.Rounds)
		case c.JSON:
			return e.json(sentenceReport(r))
		}
		e.printf("%s\n\nRank %d, the least possible. %s.\n", logic.Pretty(r.Sentence, wideFormulaWidth), r.Rounds,
			countOf(logic.Size(r.Sentence), "atom", "atoms"))
		return nil
	})
}
