package memory

import (
	"fmt"
	"os"
	"runtime/debug"
	"syscall"
)

// freeAddresses returns the bytes that `ulimit -v` leaves.
func freeAddresses() (uint64, error) {
	var limit syscall.Rlimit
	if err := syscall.Getrlimit(syscall.RLIMIT_AS, &limit); err != nil {
		return 0, err
	}
	status, err := os.ReadFile("/proc/self/statm")
	if err != nil {
		return 0, err
	}
	var pages uint64
	if _, err := fmt.Sscan(string(status), &pages); err != nil {
		return 0, err
	}
	return limit.Cur - min(limit.Cur, pages*uint64(os.Getpagesize())), nil
}

// useLargePages asks the system to back the next part of the heap with large pages. A short run
// otherwise spends a quarter of its time on page faults.
func useLargePages() {
	const size = 256 << 20
	if free, err := freeAddresses(); err != nil || free < 16*size {
		return
	}
	// The block is never touched. Once it is freed the heap grows into its addresses, which keep the advice.
	_ = syscall.Madvise(make([]byte, size), syscall.MADV_HUGEPAGE) // a system without them works as before
	debug.FreeOSMemory()
}
