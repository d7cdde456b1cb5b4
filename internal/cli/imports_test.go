package cli

import (
	"go/parser"
	"go/token"
	"io/fs"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// mayImport gives, for each part of the module, the other parts that it may
// import; docs/architecture.md has the same table. "logic/*" is what lies below logic.
var mayImport = map[string][]string{
	"logic":      {"internal"},
	"structure":  {"internal"},
	"logic/*":    {"internal", "logic", "structure"},
	"gaifman":    {"internal", "logic", "structure", "logic/*"},
	"erm":        {"internal", "logic", "structure", "logic/*", "gaifman"},
	"bench":      {"internal", "logic", "structure", "logic/*", "gaifman", "erm"},
	"querylearn": {"internal", "logic", "structure", "logic/*", "erm"},
	"examples":   {},
}

// partOf counts internal/erm/mso to erm, and so for the other layers.
func partOf(pkg string) string {
	first, rest, nested := strings.Cut(pkg, "/")
	if layer, _, _ := strings.Cut(rest, "/"); first == "internal" && mayImport[layer] != nil {
		first = layer
	}
	if first == "logic" && nested {
		return "logic/*"
	}
	return first
}

func TestImportsFollowTheLayers(t *testing.T) {
	imports := moduleImports(t)
	if !slices.Contains(imports["erm"], "logic/eval") {
		t.Fatal("found no imports to check")
	}
	for pkg, imported := range imports {
		part := partOf(pkg)
		allowed, layered := mayImport[part]
		if !layered && part != "cmd" && part != "internal" {
			t.Errorf("%s belongs to no layer", pkg)
		}
		for _, other := range imported {
			switch {
			case !layered || partOf(other) == part:
			case !slices.Contains(allowed, partOf(other)):
				t.Errorf("%s must not import %s", pkg, other)
			case slices.ContainsFunc(imports[other], func(next string) bool {
				return partOf(other) == "internal" && partOf(next) != "internal"
			}):
				t.Errorf("%s must not import %s, which is more than plumbing", pkg, other)
			}
		}
	}
}

func TestOnlyTheClusterProgramLinksTemporal(t *testing.T) {
	for pkg, imported := range moduleImports(t) {
		if slices.Contains(imported, "internal/cluster/temporal") != (pkg == "cmd/folearn-cluster") {
			t.Errorf("%s imports %v", pkg, imported)
		}
	}
}

func TestLearningLinksNoDatabaseDriver(t *testing.T) {
	linked, err := exec.CommandContext(t.Context(), "go", "list", "-deps", "folearn/erm").Output()
	if err != nil || !strings.Contains(string(linked), "folearn/logic/eval") {
		t.Fatalf("go list: %v\n%s", err, linked)
	}
	for _, library := range []string{"sqlite", "pgx", "mysql", "parquet"} {
		if strings.Contains(string(linked), library) {
			t.Errorf("package erm links %s", library)
		}
	}
}

// moduleImports maps each package to the module's packages that it imports, outside its tests.
func moduleImports(t *testing.T) map[string][]string {
	imports := map[string][]string{}
	err := filepath.WalkDir(root, func(file string, _ fs.DirEntry, err error) error {
		if err != nil || filepath.Ext(file) != ".go" || strings.HasSuffix(file, "_test.go") ||
			strings.Contains(file, "testdata") {
			return err
		}
		parsed, err := parser.ParseFile(token.NewFileSet(), file, nil, parser.ImportsOnly)
		if err != nil {
			return err
		}
		pkg := path.Dir(strings.TrimPrefix(filepath.ToSlash(file), root+"/"))
		for _, spec := range parsed.Imports {
			if other, ours := strings.CutPrefix(strings.Trim(spec.Path.Value, `"`), "folearn/"); ours {
				imports[pkg] = append(imports[pkg], other)
			}
		}
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
	return imports
}
