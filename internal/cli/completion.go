package cli

import (
	"slices"
	"strings"

	"github.com/alecthomas/kong"
)

func init() {
	register(command{name: "completion", help: "Print the script that makes a shell complete commands and flags.", group: groupSetup, order: 2, flags: &completionCmd{}})
}

type completionCmd struct {
	Shell string `arg:"" enum:"bash,zsh,fish" help:"One of ${enum}."`
	// The scripts call back with the command line up to the cursor, so they never grow stale.
	Line *string `hidden:""`
}

func (*completionCmd) Help() string {
	return "Put the line for your shell in its start-up file.\n\n" +
		examplesHelp("source <(folearn completion bash)", "source <(folearn completion zsh)", "folearn completion fish | source")
}

// Where folearn offers nothing, each shell falls back on file names.
const (
	bashCompletion = `_folearn() {
	COMPREPLY=($("$1" completion bash --line="${COMP_LINE:0:COMP_POINT}" 2>/dev/null))
}
complete -o default -F _folearn folearn
`
	zshCompletion = `_folearn() {
	local -a offers
	offers=($("${words[1]}" completion zsh --line="${words[1,CURRENT]}" 2>/dev/null))
	if (( ${#offers} )); then compadd -a offers; else _files; fi
}
(( $+functions[compdef] )) || { autoload -Uz compinit && compinit; }
compdef _folearn folearn
`
	fishCompletion = `complete -c folearn -a '(folearn completion fish --line=(commandline -cp) 2>/dev/null)'
`
)

func (c *completionCmd) Run(e *env) error {
	if c.Line == nil {
		e.printf("%s", map[string]string{"bash": bashCompletion, "zsh": zshCompletion, "fish": fishCompletion}[c.Shell])
		return nil
	}
	parser, err := newParser(commands)
	if err != nil {
		return err
	}
	cut := strings.LastIndexByte(*c.Line, ' ') + 1
	words, partial := strings.Fields((*c.Line)[:cut]), (*c.Line)[cut:]
	for _, offer := range offers(parser.Model.Node, words, partial) {
		if offer != "" && strings.HasPrefix(offer, partial) {
			e.printf("%s\n", offer)
		}
	}
	return nil
}

// offers returns what may follow the words, of which the first is the program.
func offers(node *kong.Node, words []string, partial string) (all []string) {
	if len(words) == 0 {
		return nil
	}
	for _, word := range words[1:] {
		if i := slices.IndexFunc(node.Children, func(child *kong.Node) bool { return child.Name == word }); i >= 0 {
			node = node.Children[i]
		}
	}
	for _, flag := range slices.Concat(node.AllFlags(true)...) {
		if "--"+flag.Name == words[len(words)-1] && !flag.IsBool() {
			return flag.EnumSlice()
		}
		if strings.HasPrefix(partial, "-") {
			all = append(all, "--"+flag.Name)
		}
	}
	for _, child := range node.Children {
		if !child.Hidden {
			all = append(all, child.Name)
		}
	}
	for _, positional := range node.Positional {
		all = append(all, positional.EnumSlice()...)
	}
	return all
}
