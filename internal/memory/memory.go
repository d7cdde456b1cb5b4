// Package memory tells a program that its memory is about to run out, while it
// can still say so. Otherwise the system kills it, or the Go runtime does.
package memory

import (
	"fmt"
	"math"
	"runtime/debug"
	"runtime/metrics"
	"time"

	"github.com/KimMachineGun/automemlimit/memlimit"
)

const (
	interval  = 10 * time.Millisecond
	smallHeap = 32 << 20 // bytes; a program that holds fewer never looks up its limits

	scarceShare    = 0.75 // of the room, in live objects
	collectShare   = 0.85 // of the room, at which the collector works harder
	exhaustedShare = 0.95 // of the ceiling
	// A growing slice leaves gaps in the address space that are too small for it.
	usableAddresses = 0.5
)

// Error says that a job needs more memory than there is.
type Error struct {
	Room int64 // in bytes
}

func (e Error) Error() string {
	return fmt.Sprintf("out of memory: this needs more than the %d MB that there is room for", e.Room>>20)
}

// Watch calls scarce once little memory is left. It calls exhausted when next to none is, and only then returns.
func Watch(scarce, exhausted func(error)) {
	var room, ceiling float64
	warned := false
	for range time.Tick(interval) {
		u := measure()
		if u.held < smallHeap {
			continue
		}
		if room == 0 {
			room, ceiling = findRoom()
			debug.SetMemoryLimit(min(debug.SetMemoryLimit(-1), int64(collectShare*room)))
		}
		if u.held > exhaustedShare*ceiling {
			exhausted(Error{int64(room)})
			return
		}
		if u.live > scarceShare*room && !warned {
			warned = true
			scarce(Error{int64(room)})
		}
	}
}

// usage is what the Go runtime has, in bytes. Mapped files are no part of it.
type usage struct {
	live   float64 // at the last collection
	held   float64
	mapped float64 // held, or handed back but still addressed
}

func measure() usage {
	samples := []metrics.Sample{
		{Name: "/gc/heap/live:bytes"}, {Name: "/memory/classes/total:bytes"}, {Name: "/memory/classes/heap/released:bytes"},
	}
	metrics.Read(samples)
	bytes := func(i int) float64 { return float64(samples[i].Value.Uint64()) }
	return usage{live: bytes(0), held: bytes(1) - bytes(2), mapped: bytes(1)}
}

// findRoom returns two limits. The ceiling is the least of the machine's memory, the container's and the
// address space. The room is the part of that which can be counted on. A greater GOMEMLIMIT overrides
// both, for those who count on swap.
func findRoom() (room, ceiling float64) {
	ceiling = math.MaxInt64 / 2
	for _, limit := range []memlimit.Provider{memlimit.FromSystem, memlimit.FromCgroup} {
		if bytes, err := limit(); err == nil {
			ceiling = min(ceiling, float64(bytes))
		}
	}
	room = ceiling
	if free, err := freeAddresses(); err == nil {
		mapped := measure().mapped
		room = min(room, mapped+usableAddresses*float64(free))
		ceiling = min(ceiling, mapped+float64(free))
	}
	if asked := debug.SetMemoryLimit(-1); asked < math.MaxInt64 {
		return max(room, float64(asked)), max(ceiling, float64(asked))
	}
	return room, ceiling
}
