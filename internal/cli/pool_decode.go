package cli

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"folearn/internal/lists"
	"folearn/querylearn/hypergraph"
)

type poolDecodeCmd struct {
	Design  string `arg:"" help:"The file that pool design saved."`
	Results string `arg:"" help:"CSV with the columns pool and result, such as the filled-in sheet."`
	jsonFlag
}

func (*poolDecodeCmd) Help() string {
	return "A result is 1 or 0, yes or no, positive or negative. Where no edges fit the results, the exit code is 1.\n\n" +
		examplesHelp("folearn pool decode examples/pooling/design.json examples/pooling/results.csv")
}

func (c *poolDecodeCmd) Run(e *env) error {
	design, err := hypergraph.Open(c.Design)
	if err != nil {
		return err
	}
	positive, err := design.ReadResults(c.Results)
	if err != nil {
		return err
	}
	done := e.progress.during("decoding")
	d, err := design.Decode(e.ctx, positive)
	done()
	if err != nil {
		return err
	}
	if c.JSON {
		err = e.json(decodingJSON(design, d))
	} else {
		printDecoding(e, design, d)
	}
	spec := design.Spec()
	bounds := "at most " + countOf(spec.Edges, "edge", "edges") + " of " + countOf(spec.Rank, "item", "items")
	const moreReacts = "or more reacts than was planned for"
	switch d.Verdict {
	case hypergraph.None:
		return fmt.Errorf("the results fit no hypergraph with %s: some are wrong, %s", bounds, moreReacts)
	case hypergraph.NotFound:
		return fmt.Errorf("the search found no hypergraph with %s that fits the results: some may be wrong, %s",
			bounds, moreReacts)
	}
	return err
}

func decodingJSON(design *hypergraph.Design, d *hypergraph.Decoding) map[string]any {
	edges := func(edges []hypergraph.Edge) []any {
		all := []any{}
		for _, edge := range edges {
			all = append(all, itemsJSON(design, edge))
		}
		return all
	}
	rivals, followUp := []any{}, []any{}
	for _, rival := range d.Rivals {
		rivals = append(rivals, edges(rival))
	}
	for _, f := range d.FollowUp {
		key, value := "items", itemsJSON(design, f.Items)
		if f.Repeat >= 0 {
			key, value = "repeat", f.Repeat+1
		} else if f.AllBut {
			key = "all_but"
		}
		followUp = append(followUp, map[string]any{key: value, "expect": f.Positive})
	}
	j := map[string]any{
		"edges": edges(d.Edges), "verdict": d.Verdict, "consistent": d.Fits(),
		"wrong": fromOne(d.Wrong), "rivals": rivals, "follow_up": followUp,
	}
	if d.Fits() {
		j["formula"] = design.Formula(d.Edges).String()
	} else {
		j["closest"] = edges(d.Closest)
	}
	return j
}

func printDecoding(e *env, design *hypergraph.Design, d *hypergraph.Decoding) {
	join := func(edges []hypergraph.Edge, between string) string {
		texts := lists.Map(edges, func(edge hypergraph.Edge) string { return strings.Join(design.Names(edge), " + ") })
		return cmp.Or(strings.Join(texts, between), "nothing reacts")
	}
	if d.Fits() {
		e.printf("%s\n\nThis fits %d of the %d results. ", join(d.Edges, "\n"), design.Pools()-len(d.Wrong), design.Pools())
	}
	switch d.Verdict {
	case hypergraph.Unique:
		e.printf("No other hypergraph within the design's bounds does.\n")
	case hypergraph.Likely:
		e.printf("No other hypergraph that fits was found.\n")
	case hypergraph.Several:
		e.printf("Several hypergraphs fit, and this has the fewest edges. Others:\n")
		for _, rival := range d.Rivals[:min(3, len(d.Rivals))] {
			e.printf("  %s\n", join(rival, ", "))
		}
	case hypergraph.None:
		e.printf("No hypergraph within the design's bounds fits the results.\n")
	case hypergraph.NotFound:
		e.printf("The search gave up before it found a hypergraph that fits the results.\n")
	}
	if d.Closest != nil {
		e.printf("The closest found: %s\n", join(d.Closest, ", "))
	} else if !d.Fits() {
		e.printf("If the pools below repeat, design again with a larger --edges or --rank.\n")
	}
	if len(d.Wrong) > 0 {
		e.printf("%s\n", wrapped("Pools that contradict it: "+strings.Trim(fmt.Sprint(fromOne(d.Wrong)), "[]")))
	}
	if len(d.FollowUp) > 0 {
		e.printf("\nFollow-up pools, with the result to expect:\n")
	}
	for _, f := range d.FollowUp {
		pool := strings.Join(design.Names(f.Items), " + ") + " alone"
		if f.Repeat >= 0 {
			pool = fmt.Sprintf("pool %d again", f.Repeat+1)
		} else if f.AllBut {
			pool = strings.Join(slices.Insert(design.Names(f.Items), 0, "all items"), " - ")
		}
		e.printf("  %s: %s\n", pool, map[bool]string{true: "positive", false: "negative"}[f.Positive])
	}
}
