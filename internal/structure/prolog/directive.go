package prolog

import (
	"path/filepath"
	"slices"
	"strconv"

	"folearn/internal/files"
)

// loaders are the directives whose first argument names files to read.
var loaders = []string{"consult", "reconsult", "ensure_loaded", "include", "load_files", "use_module"}

// directive follows the directives that change what the file means.
func (r *reader) directive(goals *term, at place) error {
	for _, goal := range goals.operands(",", nil) {
		var err error
		switch {
		case goal.kind == list:
			err = r.load(goal, at)
		case goal.is("begin_in_pos", 0):
			r.label = "true"
		case goal.is("begin_in_neg", 0):
			r.label = "false"
		case goal.is("end_in_pos", 0), goal.is("end_in_neg", 0):
			r.label = ""
		case goal.kind != compound || len(goal.args) == 0:
		case goal.is("op", 3):
			r.defineOperators(goal)
		case goal.is("module", 2):
			for _, export := range goal.args[1].items() {
				if export.is("op", 3) {
					r.defineOperators(export)
				}
			}
		case goal.is("table", 1):
			r.leaveOutModed(goal.args[0], at)
		case goal.name == "dynamic":
			r.declare(goal.args[0])
		case slices.Contains(loaders, goal.name):
			err = r.load(goal.args[0], at)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// items returns the members of a list or of a sequence with commas.
func (t *term) items() []*term {
	if t.kind == list {
		return t.args
	}
	return t.operands(",", nil)
}

func (r *reader) defineOperators(op *term) {
	priority, err := strconv.Atoi(op.args[0].name)
	for _, name := range op.args[2].items() {
		if err == nil && name.name != "," {
			r.ops.define(priority, op.args[1].name, name.name)
		}
	}
}

// declare records dynamic predicates, which rules may use though they have no facts.
func (r *reader) declare(predicates *term) {
	for _, p := range predicates.items() {
		if p.is("/", 2) {
			if arity, err := strconv.Atoi(p.args[1].name); err == nil {
				r.predicate(p.args[0].name, arity).defined = true
			}
		}
	}
}

// leaveOutModed leaves out the predicates that are tabled with a mode, as in d(_, min).
func (r *reader) leaveOutModed(predicates *term, at place) {
	isMode := func(arg *term) bool { return arg.kind != variable && !arg.is("index", 0) }
	for _, p := range predicates.items() {
		switch {
		case p.is("as", 2):
			r.leaveOutModed(p.args[0], at)
		case p.is(":", 2):
			r.leaveOutModed(p.args[1], at)
		case p.kind != compound, p.is("/", 2), p.is("//", 2):
		case slices.ContainsFunc(p.args, isMode):
			r.predicate(p.name, len(p.args)).leaveOut(at, "its table keeps only some of its answers")
		}
	}
}

// load reads, once each, the files that a directive names.
func (r *reader) load(names *term, at place) error {
	for _, item := range names.items() {
		name, ok := fileName(item)
		if !ok {
			continue // such as library(lists)
		}
		path := name
		if !filepath.IsAbs(path) {
			path = filepath.Join(filepath.Dir(at.path), name)
		}
		if files.Exists(path+".pl") && (!files.Exists(path) || files.IsDir(path)) {
			path += ".pl"
		}
		resolved := resolve(path)
		relative, err := filepath.Rel(r.folder, resolved)
		switch {
		case err != nil || !filepath.IsLocal(relative):
			r.b.Notef("%s: %s is not loaded: it lies outside the task's folder", at, name)
		case !files.Exists(path):
			r.b.Notef("%s: %s is not loaded: there is no such file", at, name)
		case slices.ContainsFunc(r.Leave, func(other string) bool { return files.SameFile(path, other) }):
			r.b.Notef("%s: %s is not loaded: it is no part of the structure", at, name)
		case !r.loaded[resolved]:
			r.loaded[resolved] = true
			if err := r.readFile(path); err != nil {
				return err
			}
		}
	}
	return nil
}

func (r *reader) readFile(path string) error {
	if r.Opened != nil {
		r.Opened(path)
	}
	file, err := files.Encoding(r.Encoding).Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	return r.readText(file, path)
}

// fileName reads an atom, or atoms joined by slashes.
func fileName(t *term) (string, bool) {
	if t.is("/", 2) {
		folder, okFolder := fileName(t.args[0])
		name, okName := fileName(t.args[1])
		return filepath.Join(folder, name), okFolder && okName
	}
	return t.name, t.kind == compound && len(t.args) == 0
}

// resolve makes a path absolute and follows its links, as far as it can.
func resolve(path string) string {
	if absolute, err := filepath.Abs(path); err == nil {
		path = absolute
	}
	if target, err := filepath.EvalSymlinks(path); err == nil {
		return target
	}
	if folder, name := filepath.Split(path); name != "" {
		return filepath.Join(resolve(folder), name)
	}
	return path
}
