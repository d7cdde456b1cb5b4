package memory

import (
	"os"
	"runtime"
	"runtime/debug"
)

// leastGarbage is how many bytes the heap may grow by between collections, however little of it is in use.
const leastGarbage = 96 << 20

// TuneHeap suits the heap to a search, which makes much garbage: the collector runs seldom
// while the heap is small, and keeps a large one within half as much again. It changes the
// whole process, so only a program should call it, once, at its start. GOGC overrides it.
func TuneHeap() {
	if os.Getenv("GOGC") != "" {
		return
	}
	debug.SetGCPercent(-1)
	useLargePages()
	paceCollector(struct{}{})
}

// paceCollector sets when the next collection starts, and has itself called after that.
func paceCollector(none struct{}) {
	const leastLive = 4 << 20 // the runtime counts on so much in any case
	live := max(measure().live, leastLive)
	debug.SetGCPercent(int(100 * max(leastGarbage, live/2) / live))
	runtime.AddCleanup(new([64]byte), paceCollector, none)
}
