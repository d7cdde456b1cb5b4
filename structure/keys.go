package structure

import "math/bits"

// keySet maps a set of elements or facts to positions in an array, in space
// proportional to the set and not to the universe. Keys that lie close
// together are dense: each number of their range has a position. Others are
// listed in order, under a directory of about one bucket per key.
type keySet struct {
	low, span uint32 // the keys lie in [low, low+span)
	shift     uint32
	keys      []uint32 // nil if dense
	buckets   []uint32 // bucket (key-low)>>shift starts at this index of keys
}

// isDense reports whether n entries justify an array over span keys.
func isDense(span uint32, n int) bool { return uint64(span) <= 4*uint64(n)+256 }

// newKeySet makes the set of the given keys, which ascend. It may keep the slice.
func newKeySet(keys []uint32) keySet {
	if len(keys) == 0 {
		return keySet{}
	}
	k := keySet{low: keys[0], span: keys[len(keys)-1] - keys[0] + 1}
	if isDense(k.span, len(keys)) {
		return k
	}
	k.keys = keys
	k.shift = uint32(bits.Len32(k.span) - bits.Len(uint(len(keys))))
	k.buckets = make([]uint32, (k.span-1)>>k.shift+2)
	for _, key := range keys {
		k.buckets[(key-k.low)>>k.shift+1]++
	}
	accumulate(k.buckets)
	return k
}

// accumulate replaces each count by the sum of the counts up to it.
func accumulate(counts []uint32) {
	var sum uint32
	for i, count := range counts {
		sum += count
		counts[i] = sum
	}
}

// len returns the number of positions.
func (k *keySet) len() int {
	if k.keys == nil {
		return int(k.span)
	}
	return len(k.keys)
}

// key returns the key at a position. The caller has checked k.keys.
func (k *keySet) key(position int) uint32 {
	if k.keys == nil {
		return k.low + uint32(position)
	}
	return k.keys[position]
}

// position returns the position of key, or -1.
func (k *keySet) position(key uint32, g *guard) int {
	key -= k.low
	if key >= k.span {
		return -1
	} else if k.keys == nil {
		return int(key)
	}
	return k.search(key, g)
}

func (k *keySet) search(offset uint32, g *guard) int {
	key := k.low + offset
	bucket := int(offset >> (k.shift & 31))
	bounds := k.buckets[bucket : bucket+2]
	if !intact(g, bounds) {
		return -1
	}
	low, high := int(bounds[0]), int(bounds[1])
	for low < high {
		middle := int(uint(low+high) >> 1)
		if !intact(g, k.keys[middle:middle+1]) {
			return -1
		}
		switch found := k.keys[middle]; {
		case found == key:
			return middle
		case found < key:
			low = middle + 1
		default:
			high = middle
		}
	}
	return -1
}
