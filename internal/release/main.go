// Command release builds the archives of a release, with their checksums.
// Run it at the top of a clone:
//
//	go run ./internal/release [-version V] [-o FOLDER] [OS/ARCH...]
//
// Or it builds the workbench and the docs as a site that any web server can host:
//
//	go run ./internal/release -site FOLDER
package main

import (
	"bytes"
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"strings"
	"syscall"

	"folearn/internal/files"
)

// A target is a system to build for, in the words of GOOS and GOARCH.
type target struct{ os, arch string }

// programs returns the packages that are built for the target.
func (t target) programs() string {
	if t.arch == "wasm" {
		return "./internal/workbench/wasm"
	}
	return "./cmd/..."
}

// A release is one version of the module in the current folder.
type release struct {
	version string
	out     string // the folder of the archives
}

func main() {
	var r release
	flag.StringVar(&r.version, "version", "", "what --version prints (default: as git describes the commit)")
	flag.StringVar(&r.out, "o", "dist", "the folder to write to")
	siteFolder := flag.String("site", "", "build the static site in this folder, in place of the archives")
	flag.Parse()
	targets := flag.Args()
	if len(targets) == 0 {
		targets = []string{"linux/amd64", "linux/arm64", "darwin/amd64", "darwin/arm64", "windows/amd64"}
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	var err error
	switch {
	case !files.Exists("go.mod"):
		err = errors.New("run this at the top of the clone")
	case *siteFolder != "":
		err = buildSite(ctx, *siteFolder)
	default:
		err = r.buildAll(ctx, targets)
	}
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, "release:", err)
		os.Exit(1)
	}
}

func (r release) buildAll(ctx context.Context, names []string) error {
	if r.version == "" {
		described, err := output(exec.CommandContext(ctx, "git", "describe", "--tags", "--always", "--dirty"))
		if err != nil {
			return fmt.Errorf("%w\ngive the version with -version", err)
		}
		r.version = described
	}
	if strings.ContainsAny(r.version, `/\ '"`) {
		return fmt.Errorf("the version %q cannot be part of a file name", r.version)
	}
	var targets []target
	for _, name := range names {
		system, arch, ok := strings.Cut(name, "/")
		if !ok {
			return fmt.Errorf("%q is no target: write OS/ARCH, such as linux/amd64, after the flags", name)
		}
		targets = append(targets, target{system, arch})
	}
	if err := os.MkdirAll(r.out, 0o777); err != nil {
		return err
	}
	for _, t := range targets {
		archive, err := r.build(ctx, t)
		if err != nil {
			return fmt.Errorf("%s/%s: %w", t.os, t.arch, err)
		}
		// After each target, so that a failure leaves no archive with a stale sum.
		if err := r.writeChecksums(); err != nil {
			return err
		}
		fmt.Println(archive)
	}
	return nil
}

// prefix starts the name of each archive, and of the one folder in it.
func (r release) prefix() string { return "folearn_" + r.version + "_" }

// build writes the archive of one target and returns its path.
func (r release) build(ctx context.Context, t target) (string, error) {
	notices, err := t.notices(ctx) // first, since compiling takes minutes
	if err != nil {
		return "", err
	}
	stage, err := os.MkdirTemp("", "folearn-release")
	if err != nil {
		return "", err
	}
	defer os.RemoveAll(stage)
	name := r.prefix() + t.os + "_" + t.arch
	folder := filepath.Join(stage, name)
	stamp := "-ldflags=-s -w -X folearn/internal/cli.version=" + r.version
	if _, err := t.runGo(ctx, "build", "-trimpath", stamp, "-o", folder+"/", t.programs()); err != nil {
		return "", err
	}
	if err := copyDocs(folder); err != nil {
		return "", err
	}
	if err := os.WriteFile(filepath.Join(folder, "THIRD-PARTY-NOTICES.txt"), notices, 0o666); err != nil {
		return "", err
	}
	return t.pack(filepath.Join(r.out, name), os.DirFS(stage))
}

// copyDocs copies docs/ and the pages at the top of the clone.
func copyDocs(folder string) error {
	pages, _ := filepath.Glob("*.md")
	licences, _ := filepath.Glob("LICENSE*")
	for _, page := range append(pages, licences...) {
		text, err := os.ReadFile(page)
		if err != nil {
			return err
		}
		if err := os.WriteFile(filepath.Join(folder, page), text, 0o666); err != nil {
			return err
		}
	}
	return os.CopyFS(filepath.Join(folder, "docs"), os.DirFS("docs"))
}

// runGo runs the go command for the target and returns what it prints.
func (t target) runGo(ctx context.Context, args ...string) (string, error) {
	cmd := exec.CommandContext(ctx, "go", args...)
	cmd.Env = append(os.Environ(), "GOOS="+t.os, "GOARCH="+t.arch, "CGO_ENABLED=0", "GOWORK=off")
	return output(cmd)
}

func output(cmd *exec.Cmd) (string, error) {
	var stderr bytes.Buffer
	cmd.Stderr = &stderr
	stdout, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("%s %s: %w\n%s", cmd.Args[0], cmd.Args[1], err, bytes.TrimSpace(stderr.Bytes()))
	}
	return strings.TrimSpace(string(stdout)), nil
}
