package lists

import "slices"

// Top keeps the items of the highest merit, the best first, and at most one of each family.
type Top[T any] struct {
	Limit   int
	Entries []Ranked[T]
}

// Ranked is an entry of a [Top].
type Ranked[T any] struct {
	Item   T
	Merit  float32
	family uint64
}

// Admits reports whether an item of this merit could be kept.
func (t *Top[T]) Admits(merit float32) bool {
	return len(t.Entries) < t.Limit || merit > t.Entries[len(t.Entries)-1].Merit
}

// Add keeps an item, unless enough others or one of its family have as much merit.
func (t *Top[T]) Add(item T, merit float32, family uint64) {
	if !t.Admits(merit) {
		return
	}
	at := slices.IndexFunc(t.Entries, func(other Ranked[T]) bool { return other.family == family })
	switch {
	case at >= 0 && t.Entries[at].Merit >= merit:
		return
	case at < 0 && len(t.Entries) < t.Limit:
		at, t.Entries = len(t.Entries), append(t.Entries, Ranked[T]{})
	case at < 0:
		at = len(t.Entries) - 1
	}
	for ; at > 0 && t.Entries[at-1].Merit < merit; at-- {
		t.Entries[at] = t.Entries[at-1]
	}
	t.Entries[at] = Ranked[T]{item, merit, family}
}

// Items returns the items that are kept, the best first.
func (t *Top[T]) Items() []T { return Map(t.Entries, func(e Ranked[T]) T { return e.Item }) }
