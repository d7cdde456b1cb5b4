package structure

import "syscall"

// adviseHugePages asks for large pages, which spare a large array most of its
// page faults and address look-ups. It is only advice, so failure is harmless.
func adviseHugePages(memory []byte) { _ = syscall.Madvise(memory, syscall.MADV_HUGEPAGE) }

// adviseUnused gives pages back at once, where the collector would wait. Their contents are lost.
func adviseUnused(memory []byte) { _ = syscall.Madvise(memory, syscall.MADV_DONTNEED) }
