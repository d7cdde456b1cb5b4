package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"folearn/internal/workbench/site"
)

// buildSite compiles the workbench to WebAssembly, and writes the site around it.
func buildSite(ctx context.Context, folder string) error {
	t, parts := target{"js", "wasm"}, site.Parts{Docs: os.DirFS("docs")}
	stage, err := os.MkdirTemp("", "folearn-site")
	if err != nil {
		return err
	}
	defer os.RemoveAll(stage)
	program := filepath.Join(stage, "workbench.wasm")
	if _, err := t.runGo(ctx, "build", "-trimpath", "-ldflags=-s -w", "-o", program, t.programs()); err != nil {
		return err
	}
	goroot, err := t.runGo(ctx, "env", "GOROOT")
	if err != nil {
		return err
	}
	var errs [3]error
	parts.Program, errs[0] = os.ReadFile(program)
	parts.Runtime, errs[1] = os.ReadFile(filepath.Join(goroot, "lib", "wasm", "wasm_exec.js"))
	parts.Notices, errs[2] = t.notices(ctx)
	if err := errors.Join(errs[:]...); err != nil {
		return err
	}
	if err := parts.Write(folder); err != nil {
		return err
	}
	fmt.Println(folder)
	return nil
}
