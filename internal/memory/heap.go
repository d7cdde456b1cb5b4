package memory

import (
	"runtime"
	"runtime/debug"
)

// smallHeap is the size, in bytes, up to which the heap may grow between collections however little of it is in use.
const smallHeap = 96 << 20

// TuneHeap suits the heap to a search, which makes much garbage and keeps little. It changes
// the whole process, so only a program should call it, once, at its start.
func TuneHeap() {
	usual := debug.SetGCPercent(-1)
	useLargePages()
	if usual > 0 {
		collectSeldom(usual)
	}
}

// collectSeldom sets the pace of the collector, now and after each collection until the heap is large.
func collectSeldom(usual int) {
	const leastLive = 4 << 20 // the runtime counts on so much in any case
	percent := int(100 * smallHeap / max(measure().live, leastLive))
	debug.SetGCPercent(max(usual, percent))
	if percent > usual {
		runtime.AddCleanup(new([64]byte), collectSeldom, usual)
	}
}
