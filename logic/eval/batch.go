package eval

import (
	"folearn/internal/bitset"
	"folearn/structure"
)

// A rule that is fitted to a noisy table grows with its rows, but keeps repeating the same few tests.
// It is evaluated for a batch of tuples at a time, with one bit for each. A connective is then visited
// once for all of them, and a test runs at most once for each. Other formulas take one tuple
// after another, which keeps the surroundings of each in the processor's cache.

const batchTuples = 4096

// tupleSet is a set of the tuples of a batch.
type tupleSet [batchTuples / 64]uint64

// batch is some tuples, and what is known about them.
type batch struct {
	m      *machine
	slots  slots
	tuples []structure.Element
	tested []*testResults // by the id of a cond
}

// testResults says for which tuples a test has run, and for which it held.
type testResults struct{ done, held tupleSet }

// holdsEach writes into results whether the formula holds of each of the tuples.
func (q *Query) holdsEach(m *machine, tuples []structure.Element, results []bool) {
	width := len(q.vars)
	for i := range results {
		q.load(m, tuples[i*width:][:width]) // checks the elements
		results[i] = !q.inBatches && q.formula.test(m)
	}
	for start := 0; q.inBatches && start < len(results); start += batchTuples {
		b := batch{m, q.slots, tuples[start*width:], make([]*testResults, q.formula.id+1)} // parts have lower ids
		var held tupleSet
		copy(held[:], bitset.Full(min(batchTuples, len(results)-start)))
		b.keep(&held, q.formula, true)
		for i := range bitset.Set(held[:]).All {
			results[start+i] = true
		}
	}
}

// keep takes out of set the tuples for which c does not have the given truth value.
// It runs only those tests on a tuple that the tuple by itself would need.
func (b *batch) keep(set *tupleSet, c *cond, truth bool) {
	switch c.kind {
	case junctionKind(truth): // all parts must have that value
		for i := 0; i < len(c.parts) && !bitset.Set(set[:]).Empty(); i++ {
			b.keep(set, c.parts[i], truth)
		}
	case junctionKind(!truth):
		others := *set
		b.keep(&others, c, !truth)
		bitset.Set(set[:]).DeleteAll(others[:])
	default:
		if held := b.test(set, c); truth {
			bitset.Set(set[:]).Keep(held)
		} else {
			bitset.Set(set[:]).DeleteAll(held)
		}
	}
}

// test runs c on the tuples of set that it has not seen, and returns all of which it has held.
func (b *batch) test(set *tupleSet, c *cond) bitset.Set {
	if b.tested[c.id] == nil {
		b.tested[c.id] = new(testResults)
	}
	done, held := bitset.Set(b.tested[c.id].done[:]), bitset.Set(b.tested[c.id].held[:])
	for i := range bitset.Set(set[:]).Except(done) {
		b.m.scatter(b.slots, b.tuples[i*len(b.slots):])
		done.Add(i)
		if c.test(b.m) {
			held.Add(i)
		}
	}
	return held
}
