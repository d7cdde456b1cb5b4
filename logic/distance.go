package logic

// DistanceWord is how a [Distance] is written. A weight of that name goes in backquotes.
const DistanceWord = "dist"

// distanceName tells the built-in attribute of pairs from any stored one.
const distanceName = "\x00" + DistanceWord

// Distance returns the term dist(a, b): the length of a shortest path in the
// Gaifman graph, or infinity. It can only be compared with a number.
func Distance(a, b Term) Attr { return Attr{distanceName, []Term{a, b}} }

// IsDistance reports whether n has the form of a [Distance].
func IsDistance(n Node) bool {
	a, ok := n.(Attr)
	return ok && a.Name == distanceName && len(a.Args) == 2
}

// MentionsDistance reports whether n or a node below it is a [Distance].
func MentionsDistance(n Node) bool {
	for a := range All[Attr](n) {
		if IsDistance(a) {
			return true
		}
	}
	return false
}

// ExpandDistance writes a comparison of a distance with a whole number as a
// Boolean combination of tests "dist(a, b) <= r", which within builds, with r
// at least 0. It reports false if c is no such comparison.
func ExpandDistance(c Compare, within func(a, b Term, r int) Formula) (Formula, bool) {
	if IsDistance(c.Right) {
		c = c.Swapped()
	}
	bound, isNumber := c.Right.(Number)
	n, isWhole := bound.Int64()
	if !IsDistance(c.Left) || !isNumber || !isWhole {
		return nil, false
	}
	const longest = 1<<31 - 1
	ends, r := c.Left.(Attr).Args, int(min(max(n, -1), longest))
	// An upper bound on the distance is a lower bound on its negative.
	return c.Op.Swapped().byLowerBounds(-r, func(least int) Formula {
		if least > 0 {
			return Truth(false)
		}
		return within(ends[0], ends[1], -least)
	}), true
}

// attributeName returns a's name as it is written.
func attributeName(a Attr) string {
	switch {
	case IsDistance(a):
		return DistanceWord
	case a.Name == DistanceWord && len(a.Args) == 2:
		return "`" + DistanceWord + "`"
	}
	return calledName(a.Name, a.Args)
}
