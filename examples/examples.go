// Package examples holds the small tasks that come with folearn. All their data is invented.
package examples

import "embed"

// Files has one folder for each task.
//
//go:embed */*
var Files embed.FS

// Task is one of the folders in Files.
type Task struct {
	Folder string
	About  string
	Flags  []string // for folearn fit, after the folder
}

// Tasks lists the folders in Files, the simplest first.
func Tasks() []Task {
	return []Task{
		{"grandparent", "a relation on pairs, from Prolog facts", nil},
		{"alices-friends", "three labelled people, and a formula that names one", nil},
		{"common-friend", "five labelled pairs, learned exactly", []string{"--exact", "--rank", "1"}},
		{"outvoted", "a rule that compares two counts", nil},
		{"shop", "two CSV tables with a column to explain, and two wrong labels", []string{"--target", "Customer.churned"}},
	}
}
