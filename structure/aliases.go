package structure

import (
	"slices"
	"sync"
)

// aliases finds relations and attributes by their other names. Most views are
// never asked, so the maps are made at the first call. A nil one finds nothing.
type aliases struct {
	relations  []*Relation
	attributes []*Attribute

	once        sync.Once
	toRelation  map[signature]*Relation
	toAttribute map[string]*Attribute
}

func (as *aliases) relation(alias signature) *Relation {
	if as == nil {
		return nil
	}
	as.once.Do(as.index)
	return as.toRelation[alias]
}

func (as *aliases) attribute(alias string) *Attribute {
	if as == nil {
		return nil
	}
	as.once.Do(as.index)
	return as.toAttribute[alias]
}

// index goes backward, so that the first owner of an alias keeps it.
func (as *aliases) index() {
	as.toRelation, as.toAttribute = map[signature]*Relation{}, map[string]*Attribute{}
	for _, r := range slices.Backward(as.relations) {
		for _, alias := range r.aliases {
			as.toRelation[signature{alias, r.arity}] = r
		}
	}
	for _, a := range slices.Backward(as.attributes) {
		for _, alias := range a.aliases {
			as.toAttribute[alias] = a
		}
	}
}
