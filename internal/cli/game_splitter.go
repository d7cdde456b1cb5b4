package cli

import (
	"fmt"
	"slices"

	"folearn/gaifman/splitter"
	"folearn/structure"
)

type splitterCmd struct {
	Structure string `arg:"" help:"A file, folder, database, index or shape."`
	Radius    int    `required:"" min:"0" placeholder:"R" help:"The radius of the ball that Connector keeps."`
	Play      string `enum:",splitter,connector" default:"" overrides:"json" placeholder:"SIDE" help:"Play as splitter or connector against the computer."`
	jsonFlag
	structureFlags
}

func (*splitterCmd) Help() string {
	return "In each round Connector picks a vertex, and only the ball around it stays. " +
		"Splitter deletes one vertex of it, and wins when none is left. The sparser the graph, the sooner he does.\n\n" +
		shapesHelp + examplesHelp(
		"folearn game splitter grid:5x5 --radius 2",
		"folearn game splitter examples/common-friend --radius 1 --play splitter")
}

func (c *splitterCmd) Run(e *env) error {
	return c.withStructures(e, []string{c.Structure}, func(s []*structure.Structure) error {
		stop := e.progress.during("solving")
		strategy, err := splitter.Solve(e.ctx, s[0], c.Radius)
		stop()
		if err != nil {
			return err
		}
		if c.Play != "" {
			return c.play(newOpponent(e), s[0], strategy)
		}
		return c.print(e, s[0], strategy)
	})
}

func (c *splitterCmd) verdict(g *splitter.Strategy) string {
	quality := "and no strategy is faster"
	if !g.Optimal {
		quality = "by deleting a vertex of greatest degree; the graph is too large to search for a faster strategy"
	}
	return fmt.Sprintf("Splitter wins in %s at radius %d, %s.", countOf(g.Rounds, "round", "rounds"), c.Radius, quality)
}

func (c *splitterCmd) print(e *env, s *structure.Structure, g *splitter.Strategy) error {
	play, err := g.Longest()
	if err != nil {
		return err
	}
	if c.JSON {
		rounds := []map[string]any{}
		for _, r := range play {
			rounds = append(rounds,
				map[string]any{"connector": s.Name(r.Centre), "ball": namesIn(s, r.Ball), "splitter": s.Name(r.Deleted)})
		}
		return e.json(map[string]any{
			"winner": "splitter", "radius": c.Radius, "rounds": g.Rounds, "optimal": g.Optimal, "play": rounds,
		})
	}
	e.printf("%s\nA longest play:\n\n", c.verdict(g))
	for i, r := range play {
		e.printf("%d. Connector picks %s and keeps %s. Splitter deletes %s.\n", i+1, s.Name(r.Centre),
			firstNames(s, r.Ball, 8), s.Name(r.Deleted))
	}
	return nil
}

func (c *splitterCmd) play(o opponent, s *structure.Structure, g *splitter.Strategy) error {
	o.printf("%s\n", c.verdict(g))
	rounds := 0
	for a := g.Start(); len(a) > 0; rounds++ {
		o.printf("\nRound %d.\n", rounds+1)
		centre, err := o.choose(s, a, "pick", c.Play == "connector", g.Connect)
		if err != nil {
			return err
		}
		ball := g.Ball(a, centre)
		deleted, err := o.choose(s, ball, "delete", c.Play == "splitter", g.Delete)
		if err != nil {
			return err
		}
		a = ball.Without(deleted)
	}
	o.printf("\nSplitter wins after %s of this play. Against Connector's best, the computer's strategy takes %d.\n",
		countOf(rounds, "round", "rounds"), g.Rounds)
	return nil
}

// choose asks the person for a vertex of the arena if it is their move, and otherwise takes the computer's best.
func (o opponent) choose(
	s *structure.Structure, arena splitter.Arena, verb string, isTheirMove bool,
	best func(splitter.Arena) (structure.Element, error),
) (e structure.Element, err error) {
	if !isTheirMove {
		if e, err = best(arena); err == nil {
			o.printf("The computer %ss %s.\n", verb, s.Name(e))
		}
		return e, err
	}
	err = o.ask(fmt.Sprintf("Which do you %s: %s?", verb, firstNames(s, arena, 40)), func(answer string) (err error) {
		if e, err = elementNamed(s, answer); err == nil && !slices.Contains(arena, e) {
			return fmt.Errorf("%s is no longer in play", answer)
		}
		return err
	})
	return e, err
}
