package cli

import (
	"cmp"
	"fmt"
	"html"
	"io"
	"strings"

	"folearn/gaifman"
	"folearn/gaifman/types"
	"folearn/internal/files"
	"folearn/logic/explain"
	"folearn/structure"
)

func init() {
	register(command{name: "types", help: "Count and draw the types of a structure's elements.", group: groupTheory,
		order: 3, flags: &typesCmd{}})
}

type typesCmd struct {
	Structure string `arg:"" help:"A file, folder, database, index or shape."`
	Rank      int    `default:"2" min:"0" placeholder:"Q" help:"Sort by the formulas of this rank. Default: 2."`
	Radius    int    `min:"0" overrides:"rank,counting" placeholder:"R" help:"Sort by the neighbourhoods of this radius instead."`
	Counting  bool   `help:"Let the formulas count."`
	Limit     int    `default:"20" min:"1" placeholder:"N" help:"Show the N most common types. Default: 20."`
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

func (c *typesCmd) Run(e *env) error {
	if c.Rank >= gaifman.MaxWidth {
		return usagef("--rank must lie between 0 and %d", gaifman.MaxWidth-1)
	}
	if c.Draw != "" && !strings.HasSuffix(strings.ToLower(c.Draw), ".html") {
		return usagef("--draw writes a page, so end its name in .html")
	}
	if err := checkWritable(c.Draw, c.Structure, c.Schema, c.Attributes); err != nil {
		return err
	}
	return c.withStructures(e, []string{c.Structure}, func(s []*structure.Structure) error { return c.show(e, s[0]) })
}

func (c *typesCmd) show(e *env, s *structure.Structure) error {
	e.printNotes(types.Notes(s))
	shown, total, err := c.sort(e, s)
	if err != nil {
		return err
	}
	measure, bound, radius := "rank", c.Rank, min(c.Rank, 2) // a picture of a larger radius is not legible
	if e.given("radius") {
		measure, bound, radius = "radius", c.Radius, c.Radius
	}
	heading := fmt.Sprintf("%s of %s %d among %s.", countOf(total, "type", "types"), measure, bound,
		countOf(s.Size(), "element", "elements"))
	if c.Draw != "" {
		draw := func(w io.Writer) error { return drawTypes(w, s, heading, shown, radius) }
		if err := files.WriteAtomic(c.Draw, draw); err != nil {
			return err
		}
	}
	if c.JSON {
		return e.json(map[string]any{measure: bound, "elements": s.Size(), "count": total, "types": shown})
	}
	e.printf("%s\n", heading)
	for i, t := range shown {
		e.printf("\n%d. %s: %s\n", i+1, countOf(t.Count, "element", "elements"), firstNames(s, t.class, 8))
		e.printf("   %s\n", t.description())
	}
	if total > len(shown) {
		e.printf("\nAnd %s more; --limit shows them.\n", commas(total-len(shown)))
	}
	return nil
}

// sort returns the most common types, and the number of all.
func (c *typesCmd) sort(e *env, s *structure.Structure) (shown []shownType, total int, err error) {
	defer e.progress.during("sorting")()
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

// drawTypes writes a page with the ball around one element of each type.
func drawTypes(w io.Writer, s *structure.Structure, heading string, shown []shownType, radius int) error {
	fmt.Fprintf(w, `<!doctype html><html lang="en"><meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1"><title>%s</title>
<style>body{font-family:sans-serif;margin:1em}
figure{display:inline-block;vertical-align:top;width:min(34em,90%%);margin:.5em 0;padding:.5em;border:1px solid #ccc}
svg{width:100%%;height:26em} code{display:block;margin-top:.5em}</style><h1>%[1]s</h1>
`, html.EscapeString(heading))
	for i, t := range shown {
		title := fmt.Sprintf("Type %d: %s", i+1, countOf(t.Count, "element", "elements"))
		fmt.Fprint(w, "<figure>")
		if err := explain.DrawBall(s, title, types.Ball(s, t.class[0], radius)).WriteSVG(w); err != nil {
			return err
		}
		fmt.Fprintf(w, "<figcaption>%s<code>%s</code></figcaption></figure>\n", html.EscapeString(firstNames(s, t.class, 8)),
			html.EscapeString(t.description()))
	}
	_, err := fmt.Fprintln(w, "</html>")
	return err
}
