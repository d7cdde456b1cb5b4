package main

import (
	"bytes"
	"context"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"folearn/internal/files"
)

// A dependency is a module that is linked into the programs.
type dependency struct {
	root    string          // where its source is
	folders map[string]bool // of the packages in use and those above them, relative to root
}

// withoutLicence is the one module known to state no terms, and the notices say so.
// Temporal's API imports its generated protobuf options. Any other stops a release.
const withoutLicence = "github.com/nexus-rpc/nexus-proto-annotations v0.1.0"

// notices returns the licences of Go and of each module in the target's programs.
func (t target) notices(ctx context.Context) ([]byte, error) {
	dependencies, err := t.dependencies(ctx)
	if err != nil {
		return nil, err
	}
	text := bytes.NewBufferString("These programs include the following software.\n")
	for _, name := range slices.Sorted(maps.Keys(dependencies)) {
		d := dependencies[name]
		licences, err := d.licences()
		if err != nil {
			return nil, err
		}
		if len(licences) == 0 && name != withoutLicence {
			return nil, fmt.Errorf("found no licence of %s in %s", name, d.root)
		}
		if len(licences) == 0 {
			fmt.Fprintf(text, "\n======== %s ========\n\n", name)
			fmt.Fprintln(text, "This module is published without a licence text. Only folearn-cluster includes it.")
		}
		for _, licence := range licences {
			terms, err := os.ReadFile(filepath.Join(d.root, licence))
			if err != nil {
				return nil, err
			}
			fmt.Fprintf(text, "\n======== %s: %s ========\n\n%s\n", name, licence, bytes.TrimSpace(terms))
		}
	}
	return text.Bytes(), nil
}

// dependencies returns the target's dependencies by name and version.
func (t target) dependencies(ctx context.Context) (map[string]dependency, error) {
	goroot, err := t.runGo(ctx, "env", "GOROOT")
	if err != nil {
		return nil, err
	}
	if !files.Exists(filepath.Join(goroot, "LICENSE")) {
		goroot = filepath.Dir(goroot) // as Homebrew lays it out
	}
	const format = "{{if and .Module (not .Module.Main)}}{{.Module.Path}} " +
		"{{.Module.Version}}\t{{.Module.Dir}}\t{{.Dir}}{{end}}"
	packages, err := t.runGo(ctx, "list", "-deps", "-f", format, t.programs())
	if err != nil {
		return nil, err
	}
	all := map[string]dependency{"Go": {goroot, map[string]bool{".": true}}}
	for line := range strings.SplitSeq(packages, "\n") {
		fields := strings.Split(line, "\t")
		if len(fields) != 3 {
			continue
		}
		name, root := fields[0], fields[1]
		if _, seen := all[name]; !seen {
			all[name] = dependency{root, map[string]bool{".": true}}
		}
		for folder := fields[2]; len(folder) > len(root); folder = filepath.Dir(folder) {
			all[name].folders[filepath.ToSlash(folder[len(root)+1:])] = true
		}
	}
	return all, nil
}

// licences returns the files that hold the dependency's terms. A package may
// have its own, and a folder such as THIRD_PARTY_LICENSES counts whole.
func (d dependency) licences() (found []string, err error) {
	terms := regexp.MustCompile(`(?i)licen[cs]e|copying|copyright|notice|patents`)
	err = fs.WalkDir(os.DirFS(d.root), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		switch wanted := terms.MatchString(name); {
		case entry.IsDir() && !wanted && !d.folders[name]:
			return fs.SkipDir
		case !entry.IsDir() && wanted && path.Ext(name) != ".go":
			found = append(found, name)
		}
		return nil
	})
	return found, err
}
