package cli

import (
	"cmp"
	"fmt"
	"io"
	"strings"

	"folearn/gaifman"
	"folearn/gaifman/types"
	"folearn/internal/files"
	"folearn/structure"
)

func init() {
	register(command{name: "types", help: "Count and draw the types of a structure's elements.", group: groupTheory,
		order: 3, flags: &typesCmd{}})
}

type typesCmd struct {
	Structure string `arg:"" help:"A file, folder, database, index or shape."`
	Rank      int    `default:"2" placeholder:"Q" help:"Sort by the formulas of this rank. Default: 2."`
	Radius    int    `placeholder:"R" help:"Sort by the neighbourhoods of this radius instead."`
	Counting  bool   `help:"Let the formulas count."`
	Limit     int    `default:"20" placeholder:"N" help:"Show the N most common types. Default: 20."`
	Draw      string `short:"o" placeholder:"FILE.html" help:"Also write a page with a picture of each type shown."`
	jsonFlag
	structureFlags
}

func (*typesCmd) Help() string {
	return "Two elements have the same type of rank Q if no formula of that rank tells them apart, " +
		"and the same type of radius R if their neighbourhoods are isomorphic.\n\n" + shapesHelp +
		examplesHelp("folearn types examples/common-friend --rank 2", "folearn types grid:5x5 --radius 1 --draw types.html")
}

// shownType is one line of the report.
type shownType struct {
	Count    int      `json:"count"`
	Elements []string `json:"elements"`
	Formula  string   `json:"formula,omitempty"`
	Ball     int      `json:"ball,omitempty"`

	class types.Class
}

func (t shownType) description() string {
	if t.Ball > 0 {
		return "a ball of " + countOf(t.Ball, "element", "elements")
	}
	return cmp.Or(t.Formula, "(its formula takes too long to write)")
}

func (c *typesCmd) check(e *env) error {
	switch {
	case c.Rank < 0 || c.Rank >= gaifman.MaxWidth || c.Radius < 0 || c.Limit < 1:
		return usagef("--rank must lie between 0 and %d, --radius must not be negative, and --limit must be at least 1",
			gaifman.MaxWidth-1)
	case c.Draw != "" && !strings.HasSuffix(strings.ToLower(c.Draw), ".html"):
		return usagef("--draw writes a page, so end its name in .html")
	case e.given("radius"):
		return e.refuse("with --radius", "rank", "counting")
	}
	return nil
}

func (c *typesCmd) Run(e *env) error {
	if err := c.check(e); err != nil {
		return err
	}
	if c.Draw != "" {
		if err := checkWritable(c.Draw, c.Structure, c.Schema, c.Attributes); err != nil {
			return err
		}
	}
	return c.withStructures(e, []string{c.Structure}, func(all []*structure.Structure) error {
		s := all[0]
		e.printNotes(types.Notes(s))
		stop := e.progress.during("sorting")
		shown, total, err := c.sort(e, s)
		stop()
		if err != nil {
			return err
		}
		// A rank sees further than a legible picture reaches.
		measure, amount, radius := "rank", c.Rank, min(c.Rank, 2)
		if e.given("radius") {
			measure, amount, radius = "radius", c.Radius, c.Radius
		}
		heading := fmt.Sprintf("%s of %s %d among %s.", countOf(total, "type", "types"), measure, amount,
			countOf(s.Size(), "element", "elements"))
		if c.Draw != "" {
			if err := files.WriteAtomic(c.Draw, func(w io.Writer) error {
				return drawTypes(w, s, heading, shown, radius)
			}); err != nil {
				return err
			}
		}
		if c.JSON {
			return e.json(map[string]any{measure: amount, "elements": s.Size(), "count": total, "types": shown})
		}
		e.printf("%s\n", heading)
		for i, t := range shown {
			e.printf("\n%d. %s: %s\n   %s\n", i+1, countOf(t.Count, "element", "elements"), firstNames(s, t.class, 8),
				t.description())
		}
		if total > len(shown) {
			e.printf("\nAnd %s more; --limit shows them.\n", commas(total-len(shown)))
		}
		return nil
	})
}

// sort returns the most common types, and the number of all.
func (c *typesCmd) sort(e *env, s *structure.Structure) (shown []shownType, total int, err error) {
	ranked := &types.Ranked{}
	if e.given("radius") {
		ranked.Classes, err = types.ByRadius(e.ctx, s, c.Radius)
	} else {
		ranked, err = types.ByRank(e.ctx, s, c.Rank, c.Counting)
	}
	if err != nil {
		return nil, 0, err
	}
	shown = []shownType{}
	for i, class := range ranked.Classes[:min(c.Limit, len(ranked.Classes))] {
		t := shownType{Count: len(class), Elements: namesIn(s, class), class: class}
		if e.given("radius") {
			t.Ball = len(types.Ball(s, class[0], c.Radius))
		} else if f := ranked.Formula(i); f != nil {
			t.Formula = f.String()
		}
		shown = append(shown, t)
	}
	return shown, len(ranked.Classes), e.ctx.Err()
}
