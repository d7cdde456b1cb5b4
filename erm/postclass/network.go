package postclass

import (
	"slices"

	"folearn/internal/bitset"
)

// maxKeptBlocks bounds the memory of the clashes to about 500 MB. The others are found again when needed.
const maxKeptBlocks = 1 << 25

// clashes lists the places of the negative vectors that each positive one clashes with.
type clashes struct {
	*index
	known  []blockList // by positive vector; nil if not known
	kept   int         // blocks
	buffer blockList
}

func (t *table) newClashes() *clashes {
	return &clashes{index: t.index(t.no), known: make([]blockList, len(t.yes))}
}

func (c *clashes) of(yes int) blockList {
	if c.known[yes] != nil {
		return c.known[yes]
	}
	c.buffer = c.appendAbove(c.buffer[:0], c.yes[yes], c.all)
	list := append(blockList{}, c.buffer...)
	if c.kept+len(list) <= maxKeptBlocks {
		c.known[yes], c.kept = list, c.kept+len(list)
	}
	return list
}

type arc struct{ from, flow int }

// A network carries weight from the positive vectors to the negative ones that they clash with.
type network struct {
	clashes         *clashes
	room            []int      // by negative vector
	inflow          [][]arc    // by negative vector
	full            bitset.Set // the negative vectors without room
	seenYes, seenNo bitset.Set
}

// push sends up to amount from a positive vector along unseen ones, and returns how much.
func (n *network) push(from, amount int) (sent int) {
	n.seenYes.Add(from)
	send := func(to, flow int) {
		at := slices.IndexFunc(n.inflow[to], func(a arc) bool { return a.from == from })
		if at < 0 {
			at, n.inflow[to] = len(n.inflow[to]), append(n.inflow[to], arc{from: from})
		}
		n.inflow[to][at].flow += flow
		sent += flow
	}
	targets := n.clashes.of(from)
	for to := range targets.except(n.full) {
		flow := min(n.room[to], amount-sent)
		n.room[to] -= flow
		if n.room[to] == 0 {
			n.full.Add(to)
		}
		send(to, flow)
		if sent == amount {
			return sent
		}
	}
	for to := range targets.except(n.seenNo) {
		n.seenNo.Add(to)
		for at, a := range n.inflow[to] {
			if a.flow == 0 || n.seenYes.Has(a.from) {
				continue
			}
			if flow := n.push(a.from, min(a.flow, amount-sent)); flow > 0 {
				n.inflow[to][at].flow -= flow
				send(to, flow)
				if sent == amount {
					return sent
				}
			}
		}
	}
	return sent
}
