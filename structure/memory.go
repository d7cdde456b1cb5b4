package structure

import "unsafe"

const hugePage = 2 << 20

// makeArray is make, for arrays of integers that may be large.
func makeArray[T any](n int) []T {
	array := make([]T, n)
	if pages := wholePages(array); len(pages) > 0 {
		adviseHugePages(pages)
	}
	return array
}

// release frees the memory of arrays to which nothing refers any more.
func release[T any](arrays ...[]T) {
	for _, array := range arrays {
		if pages := wholePages(array); len(pages) > 0 {
			adviseUnused(pages)
		}
	}
}

// wholePages returns the huge pages that lie within a large array.
func wholePages[T any](array []T) []byte {
	memory := reinterpret[byte](array)
	if len(memory) < 2*hugePage {
		return nil
	}
	skip := int(-uintptr(unsafe.Pointer(&memory[0])) % hugePage)
	return memory[skip:][:(len(memory)-skip)&^(hugePage-1)]
}

// grow makes room for n more integers, and may release s. It doubles, where
// append would grow a large slice by a quarter and so copy it four times as often.
func grow[T any](s []T, n int) []T {
	if cap(s)-len(s) >= n {
		return s
	}
	defer release(s)
	return append(makeArray[T](2*len(s) + n + 16)[:0], s...)
}

// reinterpret views the memory of an array of integers as one of other integers.
func reinterpret[To, From any](from []From) []To {
	if len(from) == 0 {
		return nil
	}
	var to To
	return unsafe.Slice((*To)(unsafe.Pointer(&from[0])), uintptr(len(from))*unsafe.Sizeof(from[0])/unsafe.Sizeof(to))
}

// bytesOf views a string as bytes, which must not be changed.
func bytesOf(s string) []byte { return unsafe.Slice(unsafe.StringData(s), len(s)) }
