package cli

import (
	"go/ast"
	"go/token"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

func TestEscapesWhereverAWriteEnds(t *testing.T) {
	const text, want = "a\x1b[2J\r\u009b\x7f £é\u045b\t\n", `a\u001b[2J\u000d\u009b\u007f` + " £é\u045b\t\n"
	for cut := range len(text) {
		var x escaper
		if got := string(x.escape([]byte(text[:cut]))) + string(x.escape([]byte(text[cut:]))); got != want {
			t.Errorf("cut at %d: got %q, want %q", cut, got, want)
		}
	}
}

func TestNamesCannotSteerTheTerminal(t *testing.T) {
	path := filepath.Join(t.TempDir(), "rows.csv")
	rows := "co\x1b[2Jlour,label\n" + strings.Repeat("r\x1b[31med,yes\nblue,no\n", 10)
	if err := os.WriteFile(path, []byte(rows), 0o644); err != nil {
		t.Fatal(err)
	}
	for _, args := range [][]string{{"info", path}, {"fit", path, "--target", "label"}, {"fit", path + "\x1b[2J"}} {
		output, _ := exec.CommandContext(t.Context(), "folearn", args...).CombinedOutput() // the last one fails
		if text := string(output); strings.Contains(text, "\x1b") || !strings.Contains(text, "[2J") {
			t.Errorf("%q prints %q", args, text)
		}
	}
}

// Only the streams of env escape what they print, so no command may go round them.
func TestCommandsPrintOnlyThroughEnv(t *testing.T) {
	positions, found := token.NewFileSet(), false
	for _, file := range sourceFiles(t, positions) {
		path := filepath.ToSlash(positions.File(file.Pos()).Name())
		for node := range ast.Preorder(file) {
			name, ok := node.(*ast.SelectorExpr)
			if !ok || strings.Contains(path, "internal/release/") {
				continue
			}
			switch used := nodeName(name.X) + "." + name.Sel.Name; used {
			case "os.Stdout", "fmt.Print", "fmt.Printf", "fmt.Println":
				found = true
				if !strings.HasSuffix(path, "internal/cli/env.go") {
					t.Errorf("%s: uses %s", positions.Position(name.Pos()), used)
				}
			}
		}
	}
	if !found {
		t.Error("did not even find env's own use")
	}
}
