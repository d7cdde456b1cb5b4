package postgres

import (
	"context"
	"slices"

	"folearn/structure"
)

const (
	// maxRadius is the most joins that [Source.Surround] follows from an example.
	maxRadius = 6
	// mostOwnRows bounds a join that may exceed the budget.
	mostOwnRows = 2_000_000
)

// Position returns the position of r's argument with that index, which is counted from 0.
func (r Relation) Position(index int) structure.Position {
	return structure.Position{Relation: r.Name, Arity: len(r.Tables), Argument: index + 1}
}

// Surroundings says how much lies at hand around some rows.
type Surroundings struct {
	// Radius is the number of joins that can be followed from the rows, or -1 for any number.
	Radius int
	// Blocked are the positions from which no join can be followed, as it leads to
	// too many rows: from a country to its customers, say.
	Blocked []structure.Position
}

// Surround fetches what lies around the given rows, one join further in each round,
// until about budget rows have come. Its cost does not depend on the database's size.
//
// A join that is too large when first met is blocked, and the others go on. One that
// grows too large later, as friends of friends do, ends the radius. The examples' own
// rows, such as an account's payments, matter most, and may take ten times the budget.
func (s *Source) Surround(ctx context.Context, start Rows, budget int) (Surroundings, error) {
	var around Surroundings
	seen, frontier, followed, before := start, start, map[structure.Position]bool{}, s.fetched
	for ; frontier.Len() > 0; around.Radius++ {
		if around.Radius == maxRadius || s.fetched-before > budget {
			return around, nil
		}
		reached, earlier := Rows{}, map[string]bool{}
		for at := range followed {
			earlier[at.Relation] = true
		}
		for _, r := range s.Relations() {
			for index, table := range r.Tables {
				at, from := r.Position(index), len(frontier[table])
				if from == 0 || slices.Contains(around.Blocked, at) {
					continue
				}
				// A row that many examples share counts once for each, since the learner joins it for each.
				limit := budget * from / max(from, start.Len())
				if !earlier[r.Name] && 2*from >= start.Len() {
					limit = max(limit, min(10*limit, mostOwnRows))
				}
				ends, err := s.Join(ctx, r, index, frontier, limit)
				switch {
				case err != nil:
					return around, err
				case ends == nil && followed[at]:
					return around, nil
				case ends == nil:
					around.Blocked = append(around.Blocked, at)
				}
				for _, rows := range ends {
					reached, followed[at] = reached.Union(rows), true
				}
			}
		}
		frontier = reached.Minus(seen)
		seen = seen.Union(frontier)
	}
	around.Radius = -1
	return around, nil
}
