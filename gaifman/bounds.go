package gaifman

import (
	"context"

	"folearn/structure"
)

// CountTypes returns the number of local types of single elements at a rank, or
// the number of elements if there are too many types to keep. It reads all
// elements, on that many goroutines.
func CountTypes(ctx context.Context, s *structure.Structure, rank, workers int, o Options) (int, error) {
	const mostTypes = 1 << 16
	classes, ok := (&Census{s: s, options: o}).scan(ctx, rank, workers, mostTypes)
	if ok {
		classes = mergeClasses(NewTyper(ctx, s, o), rank, classes)
	}
	if !ok || len(classes) > mostTypes {
		return s.Size(), ctx.Err()
	}
	return len(classes), ctx.Err()
}

// BallBound returns an upper bound on the number of elements within radius of
// any one: the most walks of at most that length that start at one element and
// never turn straight back. It is exact where short cycles are absent.
func BallBound(ctx context.Context, s *structure.Structure, radius int) (int, error) {
	// The walks from each element: of the current length, one shorter, and in all.
	walks, shorter, total := make([]int64, s.Size()), make([]int64, s.Size()), make([]int64, s.Size())
	for e := range walks {
		walks[e], total[e] = 1, 1
	}
	most, size := int64(1), int64(s.Size())
	var neighbours []structure.Element
	for length, grew := 1, true; length <= radius && most < size && grew; length++ {
		grew = false
		for e := range walks {
			if e%4096 == 0 && ctx.Err() != nil {
				return 0, ctx.Err()
			}
			neighbours = s.Neighbours(structure.Element(e), neighbours[:0])
			returns := int64(len(neighbours)) // ways to step out and back before a shorter walk
			if length > 2 {
				returns--
			}
			longer := -returns * shorter[e]
			for _, u := range neighbours {
				longer += walks[u]
			}
			shorter[e], total[e] = longer, total[e]+longer
			most, grew = max(most, total[e]), grew || longer > 0
		}
		walks, shorter = shorter, walks
	}
	return int(min(most, size)), nil
}
