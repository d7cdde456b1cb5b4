package triples

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"folearn/structure"
)

// The hierarchy may take freeSteps to apply, and stepsEach for each triple. A
// step adds a member to a class, or looks at a class above it.
const freeSteps, stepsEach = 10_000_000, 64

// addClasses makes a unary relation of each class that has members, among which
// are those of the classes below it. It drops the facts of type that would give
// a hidden class away.
func (g *graph) addClasses(hidden []string) error {
	all := map[string][]structure.Element{} // by the IRI of a class
	limit := freeSteps + stepsEach*g.triples
	tooMany := fmt.Errorf("the classes imply more than %d facts", limit)
	members, steps := g.members(limit)
	if steps > limit {
		return tooMany
	}
	above := g.superclasses()
	for class, own := range members {
		slices.Sort(own)
		own = slices.Compact(own)
		seen := map[structure.Element]bool{class: true}
		for queue := []structure.Element{class}; len(queue) > 0; queue = queue[1:] {
			steps += len(own) + len(above[queue[0]])
			if steps > limit {
				return tooMany
			}
			if iri := g.b.Name(queue[0]); !g.isLiteral[queue[0]] && isOwnClass(iri) {
				all[iri] = append(all[iri], own...)
			}
			for _, next := range above[queue[0]] {
				if !seen[next] {
					seen[next], queue = true, append(queue, next)
				}
			}
		}
	}
	for iri, r := range g.relations(slices.Collect(maps.Keys(all)), 1) {
		for _, e := range all[iri] {
			r.Add(e)
		}
		isClass := func(name string) bool {
			return slices.Contains([]string{iri, lastPart(iri)}, strings.TrimSuffix(name, "/1"))
		}
		if slices.ContainsFunc(hidden, isClass) {
			g.dropType(g.b.Element(iri))
		}
	}
	g.noteAxioms()
	return nil
}

// isOwnClass is false of blank nodes, and of the classes of RDF and OWL themselves.
func isOwnClass(iri string) bool {
	startsWith := func(start string) bool { return strings.HasPrefix(iri, start) }
	return !slices.ContainsFunc([]string{"_:", rdf, rdfs, owl, xsd}, startsWith)
}

// members returns, by class, the elements that a type, a domain or a range puts
// there. It stops when its steps pass the limit.
func (g *graph) members(limit int) (members map[structure.Element][]structure.Element, steps int) {
	members = map[structure.Element][]structure.Element{}
	for pair := range slices.Chunk(g.pairs[rdf+"type"], 2) {
		members[pair[1]] = append(members[pair[1]], pair[0])
	}
	for side, axiom := range []string{rdfs + "domain", rdfs + "range"} {
		for stated := range slices.Chunk(g.pairs[axiom], 2) {
			for pair := range slices.Chunk(g.pairs[g.b.Name(stated[0])], 2) {
				steps++
				if steps > limit {
					return nil, steps
				} else if !g.isLiteral[pair[side]] {
					members[stated[1]] = append(members[stated[1]], pair[side])
				}
			}
		}
	}
	return members, steps
}

// superclasses returns the classes right above each. An intersection lies below
// its parts and a union above them.
func (g *graph) superclasses() map[structure.Element][]structure.Element {
	above := map[structure.Element][]structure.Element{}
	link := func(low, high structure.Element) { above[low] = append(above[low], high) }
	for pair := range slices.Chunk(g.pairs[rdfs+"subClassOf"], 2) {
		link(pair[0], pair[1])
	}
	for pair := range slices.Chunk(g.pairs[owl+"equivalentClass"], 2) {
		link(pair[0], pair[1])
		link(pair[1], pair[0])
	}
	parts := map[structure.Element][]structure.Element{} // of a cell of a list: its item, and the next cell
	for pair := range slices.Chunk(slices.Concat(g.pairs[rdf+"first"], g.pairs[rdf+"rest"]), 2) {
		parts[pair[0]] = append(parts[pair[0]], pair[1])
	}
	for _, operation := range []string{"intersectionOf", "unionOf"} {
		// Each cell stands for the intersection or union of the rest of its list.
		for todo := slices.Clone(g.pairs[owl+operation]); len(todo) > 0; todo = todo[2:] {
			whole, part := todo[0], todo[1]
			if g.b.Name(part) == rdf+"nil" {
				continue
			} else if operation == "unionOf" {
				link(part, whole)
			} else {
				link(whole, part)
			}
			for _, next := range parts[part] {
				todo = append(todo, part, next)
			}
			delete(parts, part)
		}
	}
	return above
}

func (g *graph) dropType(class structure.Element) {
	var kept []structure.Element
	for pair := range slices.Chunk(g.pairs[rdf+"type"], 2) {
		if pair[1] != class {
			kept = append(kept, pair...)
		}
	}
	g.pairs[rdf+"type"] = kept
}

// noteAxioms names those that a reasoner would derive more facts from.
func (g *graph) noteAxioms() {
	var found []string
	for _, iri := range []string{
		owl + "imports", owl + "sameAs", rdfs + "subPropertyOf", owl + "equivalentProperty", owl + "inverseOf",
		owl + "propertyChainAxiom", owl + "SymmetricProperty", owl + "TransitiveProperty",
		owl + "Restriction", owl + "oneOf",
	} {
		if _, isNamed := g.b.Lookup(iri); isNamed || g.pairs[iri] != nil {
			found = append(found, lastPart(iri))
		}
	}
	if found != nil {
		g.b.Notef("the class hierarchy, domains and ranges are applied, but nothing is derived from %s",
			strings.Join(found, ", "))
	}
}
