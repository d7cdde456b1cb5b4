// Command folearn learns logical formulas from examples.
// Run it with --help for its commands.
package main

import (
	"os"

	"folearn/internal/cli"
)

func main() { os.Exit(cli.Main(os.Args[1:])) }
