package cli

import (
	"slices"
	"strings"

	"github.com/alecthomas/kong"

	"folearn/structure/load"
)

func init() { register(completionCommand()) }

func completionCommand() command {
	return command{name: "completion", help: "Print the script that makes a shell complete commands and flags.",
		group: groupSetup, order: 2, flags: &completionCmd{}}
}

type completionCmd struct {
	Shell string `arg:"" enum:"bash,zsh,fish" help:"One of ${enum}."`
	// The scripts call back with the command line up to the cursor, so they never grow stale.
	Line *string `hidden:""`
}

func (*completionCmd) Help() string {
	return "Put the line for your shell in its start-up file.\n\n" +
		forThisProgram(examplesHelp(`eval "$(folearn completion bash)"`, "source <(folearn completion zsh)",
			"folearn completion fish | source"))
}

// forThisProgram rewrites a text about folearn for folearn-cluster, if that is what runs.
// The names of shell functions take no hyphen.
func forThisProgram(text string) string {
	function := "_" + strings.ReplaceAll(program.Name, "-", "_")
	return strings.NewReplacer("_folearn", function, "folearn", program.Name).Replace(text)
}

// Where folearn offers nothing, each shell falls back on file names.
const (
	bashCompletion = `_folearn() {
	COMPREPLY=($("${1/#\~/$HOME}" completion bash --line="${COMP_LINE:0:COMP_POINT}" 2>/dev/null))
}
complete -o default -F _folearn folearn
`
	zshCompletion = `_folearn() {
	local -a offers
	offers=($(${~words[1]} completion zsh --line="${words[1,CURRENT-1]} $PREFIX" 2>/dev/null))
	compset -P '--[^=]#='
	if (( ${#offers} )); then compadd -a offers; else _files; fi
}
(( $+functions[compdef] )) || { autoload -Uz compinit && compinit; }
compdef _folearn folearn
`
	fishCompletion = `function __folearn_offers
	set -l flag (commandline -ct | string match -r -- '^--[^=]*=')
	set -l offers (folearn completion fish --line=(commandline -cp | string join ' ') 2>/dev/null)
	set -q offers[1]; and printf '%s\n' "$flag"$offers
end
complete -c folearn -e
complete -c folearn -f -n '__folearn_offers >/dev/null' -a '(__folearn_offers)'
`
)

func (c *completionCmd) Run(e *env) error {
	if c.Line == nil {
		scripts := map[string]string{"bash": bashCompletion, "zsh": zshCompletion, "fish": fishCompletion}
		e.printf("%s", forThisProgram(scripts[c.Shell]))
		return nil
	}
	parser, err := newParser(commands)
	if err != nil {
		return err
	}
	cut := strings.LastIndexByte(*c.Line, ' ') + 1
	words, partial := strings.Fields((*c.Line)[:cut]), (*c.Line)[cut:]
	if flag, value, joined := strings.Cut(partial, "="); joined && strings.HasPrefix(flag, "--") {
		words, partial = append(words, flag), value
	}
	if len(words) == 0 {
		return nil
	}
	for _, offer := range offers(parser.Model.Node, words[1:], partial) {
		if offer != "" && strings.HasPrefix(offer, partial) {
			e.printf("%s\n", offer)
		}
	}
	return nil
}

// offers returns what may follow the words, or nothing where a file belongs.
func offers(node *kong.Node, words []string, partial string) (all []string) {
	var pending *kong.Flag // the one whose value comes next
	arguments := 0
	for _, word := range words {
		child := slices.IndexFunc(node.Children, func(child *kong.Node) bool { return child.Name == word })
		switch {
		case pending != nil:
			pending = nil
		case child >= 0:
			node = node.Children[child]
		case len(word) > 1 && word[0] == '-':
			pending = flagWithValue(node, word)
		case len(node.Children) == 0:
			arguments++
		}
	}
	switch {
	case pending != nil:
		return valuesOf(pending)
	case strings.HasPrefix(partial, "-"):
		for _, flag := range slices.Concat(node.AllFlags(true)...) {
			all = append(all, "--"+flag.Name)
			if flag.Tag.Negatable != "" {
				all = append(all, "--no-"+flag.Name)
			}
		}
	case arguments < len(node.Positional):
		return node.Positional[arguments].EnumSlice()
	default:
		for _, child := range node.Children {
			if !child.Hidden {
				all = append(all, child.Name)
			}
		}
	}
	return all
}

func flagWithValue(node *kong.Node, word string) *kong.Flag {
	for _, flag := range slices.Concat(node.AllFlags(true)...) {
		if (word == "--"+flag.Name || word == "-"+string(flag.Short)) && !flag.IsBool() {
			return flag
		}
	}
	return nil
}

// valuesOf returns the words that a flag takes. Those that the library checks,
// and not the parser, stand in a placeholder such as M|F3|F4.
func valuesOf(flag *kong.Flag) []string {
	choices := strings.Split(flag.PlaceHolder, "|")
	areWords := flag.PlaceHolder == strings.ToLower(flag.PlaceHolder) // unlike N|FILE
	switch {
	case flag.Enum != "":
		return flag.EnumSlice()
	case flag.Name == "as":
		return load.Formats()
	case len(choices) > 2 || len(choices) == 2 && areWords:
		return choices
	}
	return nil
}
