package structure

import (
	"math/bits"
	"slices"
)

// Rows of a fixed width lie end to end in one slice. They are sorted by
// distribution: one pass deals them into buckets by the leading bits of a
// column, and each bucket is sorted in turn, the small ones by insertion.

const (
	insertionLimit = 12
	// bucketBits keeps the cursors of one pass within the processor's caches.
	bucketBits = 11
)

// rowSorter holds the buffers that the passes share.
type rowSorter struct {
	width   int
	scratch []Element
	cursors []uint32 // a stack, with a frame per level of recursion
}

// sortRows sorts rows lexicographically, in place.
func sortRows(rows []Element, width int) {
	s := rowSorter{width: width}
	s.sort(rows, 0)
	release(s.scratch)
}

// sortChunks returns the rows of all chunks in one sorted slice, and uses up the chunks.
func sortChunks(chunks [][]Element, width int) []Element {
	if len(chunks) == 1 {
		sortRows(chunks[0], width)
		return chunks[0]
	}
	total := 0
	for _, chunk := range chunks {
		total += len(chunk)
	}
	rows := makeArray[Element](total)
	if total > 0 {
		s := rowSorter{width: width}
		s.distribute(rows, chunks, 0)
		release(append(chunks, s.scratch)...)
	}
	return rows
}

// sort sorts rows that agree before the given column.
func (s *rowSorter) sort(rows []Element, column int) {
	if len(rows) <= insertionLimit*s.width {
		s.insertionSort(rows, column)
		return
	}
	if s.isSorted(rows) {
		return
	}
	s.scratch = append(s.scratch[:0], rows...)
	s.distribute(rows, [][]Element{s.scratch}, column)
}

// distribute deals the rows of chunks into dst, and sorts them there.
func (s *rowSorter) distribute(dst []Element, chunks [][]Element, column int) {
	width := s.width
	low, high := ^Element(0), Element(0)
	for ; ; column++ {
		for _, chunk := range chunks {
			chunkLow, chunkHigh := columnRange(chunk, width, column)
			low, high = min(low, chunkLow), max(high, chunkHigh)
		}
		if low < high || column == width-1 {
			break
		}
		low, high = ^Element(0), 0
	}
	shift := max(bits.Len32(uint32(high-low))-min(bits.Len(uint(len(dst)/width)), bucketBits), 0)
	frame, buckets := len(s.cursors), int((high-low)>>shift)+1
	s.cursors = slices.Grow(s.cursors, buckets+1)[:frame+buckets+1]
	cursors := s.cursors[frame:]
	clear(cursors)
	for _, chunk := range chunks {
		for i := column; i < len(chunk); i += width {
			cursors[(chunk[i]-low)>>shift+1]++
		}
	}
	accumulate(cursors)
	for _, chunk := range chunks {
		for i := 0; i < len(chunk); i += width {
			cursor := &cursors[(chunk[i+column]-low)>>shift]
			row := dst[int(*cursor)*width:][:width]
			for j := range row {
				row[j] = chunk[i+j]
			}
			*cursor++
		}
	}
	if shift == 0 {
		column++
	}
	if column < width {
		start := 0
		for _, end := range cursors[:buckets] {
			if int(end) > start+1 {
				s.sort(dst[start*width:int(end)*width], column)
			}
			start = int(end)
		}
	}
	s.cursors = s.cursors[:frame]
}

func (s *rowSorter) insertionSort(rows []Element, column int) {
	width := s.width
	for i := width; i < len(rows); i += width {
		for j := i; j > 0 && rowLess(rows[j+column:j+width], rows[j-width+column:j]); j -= width {
			for k := j + column; k < j+width; k++ {
				rows[k], rows[k-width] = rows[k-width], rows[k]
			}
		}
	}
}

func (s *rowSorter) isSorted(rows []Element) bool {
	for i := s.width; i < len(rows); i += s.width {
		if rowLess(rows[i:i+s.width], rows[i-s.width:i]) {
			return false
		}
	}
	return true
}

func rowLess(a, b []Element) bool {
	for i, e := range a {
		if e != b[i] {
			return e < b[i]
		}
	}
	return false
}

// columnRange returns the least and the greatest element of a column.
func columnRange(rows []Element, width, column int) (low, high Element) {
	low = ^Element(0)
	for i := column; i < len(rows); i += width {
		low, high = min(low, rows[i]), max(high, rows[i])
	}
	return low, high
}
