//go:build !linux

package memory

import "errors"

// freeAddresses is known only on Linux.
func freeAddresses() (uint64, error) { return 0, errors.ErrUnsupported }

// useLargePages has an effect only on Linux.
func useLargePages() {}
