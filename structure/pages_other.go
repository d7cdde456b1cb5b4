//go:build !linux

package structure

func adviseHugePages([]byte) {}

func adviseUnused([]byte) {}
