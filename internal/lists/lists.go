// Package lists has the functions on slices that package slices lacks.
package lists

import "slices"

// Map returns the image of each item, or nil if there is none.
func Map[T, U any](items []T, change func(T) U) []U {
	if len(items) == 0 {
		return nil
	}
	images := make([]U, len(items))
	for i, item := range items {
		images[i] = change(item)
	}
	return images
}

// Filter returns the items to keep, in a new slice.
func Filter[S ~[]T, T any](items S, keep func(T) bool) S {
	var kept S
	for _, item := range items {
		if keep(item) {
			kept = append(kept, item)
		}
	}
	return kept
}

// All reports whether every item passes a test.
func All[T any](items []T, test func(T) bool) bool {
	return !slices.ContainsFunc(items, func(item T) bool { return !test(item) })
}
