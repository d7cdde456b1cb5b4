package cli

import (
	"cmp"
	"fmt"
	"io"
	"path/filepath"
	"strconv"

	"folearn/internal/files"
	"folearn/internal/lists"
	"folearn/internal/structure/delimited"
	"folearn/querylearn/hypergraph"
)

func init() {
	register(command{name: "pool", help: "Plan pooled experiments, and find which combinations of items react.",
		group: groupLearners, order: 3, flags: &poolCmd{}})
}

type poolCmd struct {
	Design poolDesignCmd `cmd:"" help:"Plan all the pools at once."`
	List   poolListCmd   `cmd:"" help:"Print the items of each pool."`
	Decode poolDecodeCmd `cmd:"" help:"Find the combinations from the pools' results."`
}

func (*poolCmd) Help() string {
	return "A pool is positive when it holds all the items of some reacting combination, an edge.\n\n" + examplesHelp(
		"folearn pool design --items 1000 --edges 3 --rank 2 -o design.json",
		"folearn pool list design.json",
		"folearn pool decode design.json results.csv")
}

type poolDesignCmd struct {
	Items    string  `required:"" placeholder:"N|FILE" help:"The number of items, or a file with their names in its first column."`
	Edges    int     `required:"" placeholder:"S" help:"The most combinations that react."`
	Rank     int     `required:"" placeholder:"R" help:"The most items in a combination."`
	Failure  float64 `placeholder:"P" help:"Accept this chance of a wrong answer, for far fewer pools. By default the design is exact."`
	Errors   int     `placeholder:"E" help:"Tolerate this many wrong results."`
	PoolSize int     `placeholder:"N" help:"Put at most N items in a pool."`
	Seed     uint64  `placeholder:"S" help:"With --failure: draw another design."`
	Output   string  `short:"o" placeholder:"DESIGN.json" help:"Save the design. Without it, only the number of pools is shown."`
	Sheet    string  `placeholder:"FILE.csv" help:"Write a pipetting sheet: each pool's plate, well and items, and a column for its result."`
	jsonFlag
}

func (*poolDesignCmd) Help() string {
	return examplesHelp(
		"folearn pool design --items examples/pooling/items.csv --edges 2 --rank 2 -o design.json --sheet sheet.csv",
		"folearn pool design --items 10000 --edges 5 --rank 2 --failure 0.01 --errors 2 -o design.json")
}

func (c *poolDesignCmd) spec(e *env) (hypergraph.Spec, error) {
	spec := hypergraph.Spec{
		Edges: c.Edges, Rank: c.Rank, Failure: c.Failure, Errors: c.Errors, PoolSize: c.PoolSize, Seed: c.Seed,
	}
	var err error
	switch {
	case c.Failure == 0 && e.given("seed"):
		return spec, e.refuse("without --failure", "seed")
	case c.PoolSize == 0 && e.given("pool-size"):
		return spec, usagef("--pool-size must be at least the rank")
	case c.Sheet != "" && c.Output == "":
		return spec, usagef("--sheet needs -o: the results cannot be decoded without the design")
	case c.Sheet != "" && filepath.Clean(c.Sheet) == filepath.Clean(c.Output):
		return spec, usagef("-o and --sheet name the same file")
	}
	if spec.Items, err = strconv.Atoi(c.Items); err != nil {
		if _, isNumber := delimited.Number(c.Items, '.'); isNumber && !files.Exists(c.Items) {
			return spec, usagef("--items %s: write a number in plain digits, such as 10000", c.Items)
		}
		if spec.Names, err = hypergraph.ReadItems(c.Items); err != nil {
			return spec, err
		}
		spec.Items = len(spec.Names)
	}
	if err := spec.Check(); err != nil {
		return spec, usageError{err}
	}
	return spec, cmp.Or(checkWritable(c.Output, c.Items), checkWritable(c.Sheet, c.Items))
}

func (c *poolDesignCmd) Run(e *env) error {
	spec, err := c.spec(e)
	if err != nil {
		return err
	}
	done := e.progress.during("planning")
	design, err := hypergraph.Plan(e.ctx, spec)
	done()
	if err != nil {
		return err
	}
	if c.Output != "" {
		if err := design.Save(c.Output); err != nil {
			return err
		}
	}
	if c.Sheet != "" {
		write := func(w io.Writer) error { return design.WriteSheet(files.Interruptible(e.ctx, w)) }
		if err := files.WriteAtomic(c.Sheet, write); err != nil {
			return err
		}
	}
	if c.JSON {
		return e.json(map[string]any{
			"items": spec.Items, "pools": design.Pools(), "lower_bound": spec.LowerBound(),
			"exact": design.Exact(), "construction": design.Construction(),
		})
	}
	e.printf("%d pools for %d items. No exact design has fewer than %d.\n", design.Pools(), spec.Items, spec.LowerBound())
	promise := "It finds up to " + countOf(spec.Edges, "edge", "edges")
	promise += " of up to " + countOf(spec.Rank, "item", "items")
	if spec.Errors > 0 {
		promise += ", despite " + countOf(spec.Errors, "wrong result", "wrong results")
	}
	if !design.Exact() {
		promise += fmt.Sprintf(", and fails with a chance of at most %v", spec.Failure)
	}
	e.printf("%s.\nConstruction: %s.\n", promise, design.Construction())
	return nil
}

type poolListCmd struct {
	Design string `arg:"" help:"The file that pool design saved."`
	Sheet  bool   `xor:"form" help:"Print the pipetting sheet, with one line for each pool."`
	JSON   bool   `xor:"form" name:"json" help:"Print the result as JSON."`
}

func (*poolListCmd) Help() string {
	return "Prints CSV with one line for each item in a pool.\n\n" +
		examplesHelp("folearn pool list design.json > pools.csv")
}

func (c *poolListCmd) Run(e *env) error {
	design, err := hypergraph.Open(c.Design)
	switch {
	case err != nil:
		return err
	case c.Sheet:
		return design.WriteSheet(files.Interruptible(e.ctx, e.stdout))
	case c.JSON:
		pools := newJSONList(e, "pools")
		for _, items := range design.Members() {
			if err := pools.add(itemsJSON(design, items)); err != nil {
				return err
			}
		}
		return pools.close()
	}
	table := e.csv("pool", "item")
	for pool, items := range design.Members() {
		number := strconv.Itoa(pool + 1)
		for _, item := range items {
			if err := table.Write(number, design.Name(item)); err != nil {
				return err
			}
		}
		if err := e.ctx.Err(); err != nil {
			return err
		}
	}
	return table.Flush()
}

// itemsJSON gives items by name, or else by number from 1.
func itemsJSON(design *hypergraph.Design, items []int) any {
	if design.Spec().Names == nil {
		return fromOne(items)
	}
	return design.Names(items)
}

// fromOne never returns nil, so that JSON shows a list.
func fromOne(numbers []int) []int {
	return append([]int{}, lists.Map(numbers, func(n int) int { return n + 1 })...)
}
