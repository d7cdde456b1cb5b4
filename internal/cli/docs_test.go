package cli

import (
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"folearn/examples"
)

const root = "../.."

// A shown command is a line of a fenced block, with the lines below it.
type shown struct {
	line   int
	text   string
	output []string
	run    bool // it stands in a console block
}

// shownCommands returns the prompts of console blocks, and the lines of other blocks that call folearn.
func shownCommands(page string) (all []shown) {
	language, fenced, continued := "", false, false
	for i, line := range strings.Split(page, "\n") {
		line = strings.Replace(strings.TrimSpace(line), "go run ./cmd/folearn", "folearn", 1)
		command, prompted := strings.CutPrefix(line, "$ ")
		switch last := len(all) - 1; {
		case strings.HasPrefix(line, "```"):
			language, fenced = line[3:], !fenced
		case continued:
			all[last].text = strings.TrimSuffix(all[last].text, `\`) + line
		case fenced && language == "console" && prompted:
			all = append(all, shown{line: i + 1, text: command, run: true})
		case fenced && language == "console" && last >= 0:
			all[last].output = append(all[last].output, line)
		case fenced && (strings.HasPrefix(command, "folearn ") || strings.HasPrefix(command, "folearn-cluster ")):
			all = append(all, shown{line: i + 1, text: command})
		}
		continued = fenced && len(all) > 0 && strings.HasSuffix(all[len(all)-1].text, `\`)
	}
	return all
}

// TestDocs runs each page's console blocks beside a copy of examples/, parses
// its other commands, and follows its links.
func TestDocs(t *testing.T) {
	pages, _ := filepath.Glob(root + "/docs/*.md")
	nested, _ := filepath.Glob(root + "/docs/*/*.md")
	readme := read(t, root+"/README.md")
	for _, path := range slices.Concat(pages, nested, []string{root + "/README.md"}) {
		t.Run(strings.TrimSuffix(filepath.Base(path), ".md"), func(t *testing.T) {
			t.Parallel()
			if name := "docs/" + filepath.Base(path); slices.Contains(pages, path) && !strings.Contains(readme, "("+name) {
				t.Errorf("the README does not list %s", name)
			}
			page, dir := read(t, path), t.TempDir()
			checkLinks(t, path, page)
			if err := os.CopyFS(filepath.Join(dir, "examples"), examples.Files); err != nil {
				t.Fatal(err)
			}
			for _, c := range shownCommands(page) {
				if c.run {
					c.execute(t, dir)
				} else {
					c.parse(t)
				}
			}
		})
	}
}

func read(t *testing.T, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func checkLinks(t *testing.T, path, page string) {
	prose := regexp.MustCompile("(?s)```.*?```|`[^`\n]*`").ReplaceAllString(page, "")
	for _, link := range regexp.MustCompile(`\]\(([^):#]+)[#)]`).FindAllStringSubmatch(prose, -1) {
		if _, err := os.Stat(filepath.Join(filepath.Dir(path), link[1])); err != nil {
			t.Errorf("the link to %s is broken", link[1])
		}
	}
}

func (c shown) execute(t *testing.T, dir string) {
	if _, err := exec.LookPath("sh"); err != nil {
		t.Skip("the commands need sh")
	}
	cmd := exec.CommandContext(t.Context(), "sh", "-c", c.text)
	cmd.Dir = dir
	output, err := cmd.CombinedOutput()
	if err != nil && cmd.ProcessState.ExitCode() == 127 { // how sh says that it found no such program
		t.Skipf("line %d needs another program: %s", c.line, output)
	}
	if showsFailure := slices.ContainsFunc(c.output, func(line string) bool {
		return strings.HasPrefix(line, "folearn: ")
	}); (err != nil) != showsFailure {
		t.Fatalf("line %d: %s: %v\n%s", c.line, c.text, err, output)
	}
	for _, line := range c.output {
		pattern := strings.ReplaceAll(regexp.QuoteMeta(line), `\.\.\.`, ".*")
		if line != "" && !regexp.MustCompile(`(?m)^[ \t]*`+pattern+`[ \t]*$`).Match(output) {
			t.Errorf("line %d: %s does not print\n%s\nbut\n%s", c.line, c.text, line, output)
			return
		}
	}
}

// ClusterProgram is set in clusterdocs_test.go.
var ClusterProgram func() Program

// parse checks the flags of a command, unless it is a pattern with placeholders.
func (c shown) parse(t *testing.T) {
	var args []string
	for _, word := range regexp.MustCompile(`(?:'[^']*'|"[^"]*"|[^\s'"])+`).FindAllString(c.text, -1)[1:] {
		if strings.ContainsAny(word[:1], "|<>#&;") || word == "2>&1" {
			break
		}
		if regexp.MustCompile(`^([A-Z]+(\.\w+|\.\.\.)?|\[.*|\.\.\.|--help|--version)$`).MatchString(word) {
			return
		}
		args = append(args, strings.Trim(word, `'"`))
	}
	known := commands
	if strings.HasPrefix(c.text, "folearn-cluster ") {
		known = ClusterProgram().commands()
	}
	parser, err := newParser(freshCopies(known))
	if err == nil {
		_, err = parser.Parse(args)
	}
	if err != nil {
		t.Errorf("line %d: %s: %v", c.line, c.text, err)
	}
}

// freshCopies returns the commands with flags that no parser has written to.
func freshCopies(commands []command) []command {
	fresh := slices.Clone(commands)
	for i := range fresh {
		fresh[i].flags = reflect.New(reflect.TypeOf(fresh[i].flags).Elem()).Interface()
	}
	return fresh
}
