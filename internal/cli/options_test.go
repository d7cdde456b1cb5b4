package cli

import (
	"go/ast"
	"go/token"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/alecthomas/kong"

	"folearn/internal/option"
)

// notLibrary has the folders whose texts may hold flags: the programs, and what runs programs or shows how to.
var notLibrary = []string{
	"bench/", "cmd/", "examples/", "internal/cli/", "internal/cluster", "internal/pgtest/", "internal/release/",
	"internal/workbench/",
}

// TestLibraryNamesNoFlag reads every text of the library. A text names an option as package option says, and that
// option must be both a field that a Go caller can set and a flag of a command.
func TestLibraryNamesNoFlag(t *testing.T) {
	flags, positions := allFlags(t), token.NewFileSet()
	files := sourceFiles(t, positions)
	fields := optionFields(files)
	flagPattern, optionPattern := regexp.MustCompile(`--([a-z][a-z-]*|%)`), regexp.MustCompile(`\{([A-Z][a-z][\w.]*)[ }]`)
	mentions := 0
	for _, file := range files {
		path := strings.TrimPrefix(filepath.ToSlash(positions.File(file.Pos()).Name()), root+"/")
		if slices.ContainsFunc(notLibrary, func(folder string) bool { return strings.HasPrefix(path, folder) }) {
			continue
		}
		for node := range ast.Preorder(file) {
			text, ok := node.(*ast.BasicLit)
			if !ok {
				continue
			}
			for _, match := range flagPattern.FindAllStringSubmatch(text.Value, -1) {
				if flags[match[1]] || match[1] == "%" {
					t.Errorf("%s: names the flag %s; use package option", positions.Position(text.Pos()), match[0])
				}
			}
			for _, match := range optionPattern.FindAllStringSubmatch(text.Value, -1) {
				mentions++
				if name := match[1]; !flags[option.Flag(name)] || !fields[name] && !fields["Options."+name] {
					t.Errorf("%s: %s is not both a field and a flag", positions.Position(text.Pos()), name)
				}
				if !canSpell(file) {
					t.Errorf("%s: nothing in this file spells the option", positions.Position(text.Pos()))
				}
			}
		}
	}
	if mentions == 0 {
		t.Error("found no option in any message")
	}
}

func allFlags(t *testing.T) map[string]bool {
	parser, err := newParser(freshCopies(commands))
	if err != nil {
		t.Fatal(err)
	}
	flags := map[string]bool{}
	_ = kong.Visit(parser.Model, func(node kong.Visitable, next kong.Next) error {
		if flag, ok := node.(*kong.Flag); ok {
			flags[flag.Name] = true
		}
		return next(nil)
	})
	return flags
}

// optionFields returns the fields of all struct types, as Type.Field.
func optionFields(files []*ast.File) map[string]bool {
	fields := map[string]bool{}
	for _, file := range files {
		for node := range ast.Preorder(file) {
			spec, ok := node.(*ast.TypeSpec)
			if !ok {
				continue
			}
			if declared, ok := spec.Type.(*ast.StructType); ok {
				for _, field := range declared.Fields.List {
					for _, name := range field.Names {
						fields[spec.Name.Name+"."+name.Name] = true
					}
				}
			}
		}
	}
	return fields
}

func canSpell(file *ast.File) bool {
	return slices.ContainsFunc(file.Imports, func(spec *ast.ImportSpec) bool {
		return spec.Path.Value == `"folearn/internal/option"` || spec.Path.Value == `"folearn/structure/input"`
	})
}
