//go:build !unix

package pgtest

import "os/exec"

func dropRoot(*exec.Cmd, string) error { return nil }
