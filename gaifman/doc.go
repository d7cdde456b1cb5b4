// Package gaifman computes what a formula of bounded quantifier rank can tell
// about a tuple, from the tuple's surroundings.
//
// Two tuples are linked at rank 0 if they share an element, or if some fact
// lies inside them and touches both. Tuples a and b are linked at rank j+1 if
// they are at rank j, or if for some z both (az, b) and (a, bz) are. In a graph
// that means a distance of at most 2^j.
//
// The local counting type of a tuple at rank 0 is the set of atoms that hold of
// it. At rank j+1 it is the type at rank j, with the multiset of the rank-j
// types of its extensions by one linked element. Within one structure, two
// tuples have the same such type just when no formula with counting of that
// rank separates them.
//
// A [Typer] computes these types. Given [Groups] from a [Census] of the
// structure it computes first-order types instead. [Typer.Separate] turns types
// back into a formula, and a [Walker] lists neighbourhoods.
//
// The source uses these words:
//
//	colour     the type of one element at rank 0
//	class      the type of one element at any rank
//	child      the type, one rank lower, of a tuple with one more element
//	label      the facts between two neighbours, with the colour of the second
//	wide       of a fact: on three or more elements
//	hub        an element with more than Options.HubDegree neighbours
//	zone       what lies around a hub, on paths that pass no other hub
//	fine type  the type where the hubs are cut out
//	far        not linked to the tuple
package gaifman
