package erm

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"folearn/erm/learn"
	"folearn/internal/erm/syntax"
	"folearn/internal/lists"
	"folearn/logic"
	"folearn/structure"
	"folearn/structure/input"
)

// findOwnRelation looks for the examples' relation among the facts: by its
// name, or as the relation that a list of positive pairs repeats exactly.
func (t *task) findOwnRelation(x *input.Examples, train labelled) error {
	t.grouping.symmetric = t.KnownLabels && train.areMirrored()
	r := t.structure.Relation(x.Relation, train.arity)
	if r == nil && train.arity > 1 && !slices.Contains(train.classes, negative) {
		r = relationListedBy(t.structure, train)
	}
	if r == nil {
		return t.hideBuiltOn(x.Relation) // a target may have been taken out of the facts
	}
	if r.Len() == 0 {
		return nil
	}
	t.ownRelation, t.grouping = r.Name(), newGrouping(r, t.Seed)
	for position := range r.Arity() {
		t.isUnique = append(t.isUnique, r.MaxDegree(position) == 1)
	}
	if err := t.hideBuiltOn(t.ownRelation); err != nil {
		return err
	}
	if t.readsLots() {
		t.notef("%s also stands among the facts. They were dealt into %d lots, "+
			"and an example sees the other lots only.", t.ownRelation, learn.LotCount)
	} else {
		t.notef("%s also stands among the facts, and was hidden from the learner.", t.ownRelation)
	}
	return nil
}

// refuseDefinitionsOn fails if a definition reads a relation that holds labels.
func (t *task) refuseDefinitionsOn(relations []string) error {
	for _, d := range t.base.Definitions {
		if i := slices.IndexFunc(relations, func(name string) bool { return dependsOn(d, name) }); i >= 0 {
			return fmt.Errorf("the definition of %s uses %s, which is to be learned, and would give the labels away",
				d.Name, relations[i])
		}
	}
	return nil
}

// withoutTested returns the training examples, less the facts of the target that are also test examples.
func (t *task) withoutTested(train, test labelled) (labelled, error) {
	if t.ownRelation == "" || t.TestStructure != nil {
		return train, nil
	}
	rest, err := t.withhold(t.structure, test)
	if err != nil {
		return train, err
	}
	before, after := t.structure.Relation(t.ownRelation, train.arity), rest.Relation(t.ownRelation, train.arity)
	kept := train.filter(func(i int) bool { return before.Holds(train.tuple(i)) == after.Holds(train.tuple(i)) })
	if kept.len() == 0 {
		return train, errors.New("every training example is a test example too")
	}
	if n := train.len() - kept.len(); n > 0 {
		t.notef("Facts that the test examples label were left out of training: %d.", n)
	}
	return kept, nil
}

func relationListedBy(s *structure.Structure, train labelled) *structure.Relation {
	for _, r := range s.Relations() {
		listed := r.Arity() == train.arity && r.Len() <= 2*train.len()
		for i := 0; listed && i < train.len(); i++ {
			listed = r.Holds(train.tuple(i))
		}
		if listed && (r.Len() <= train.len() || r.Symmetric()) {
			return r
		}
	}
	return nil
}

func dependsOn(d logic.Definition, relation string) bool {
	return d.Closure == relation || d.Body != nil && slices.Contains(syntax.Relations(d.Body), relation)
}

// labelRelations returns the relations that hold labels: own, unless it is empty, and m's known labels.
func (m *Model) labelRelations(own string) (relations []string) {
	if own != "" {
		relations = append(relations, own)
	}
	for _, known := range m.Known {
		relations = append(relations, known.Relation)
	}
	return relations
}

// relationsInLots returns those of the labelRelations that no cut-off in time takes care of.
func (m *Model) relationsInLots(own string) []string {
	return slices.DeleteFunc(m.labelRelations(own), func(name string) bool {
		return m.Cutoff != nil && slices.Contains(m.Cutoff.Labels, name)
	})
}

// knownLabels lists the training tuples of each label, as relations with new names.
func (t *task) knownLabels(train labelled) []KnownLabel {
	known := make([]KnownLabel, len(t.labels))
	for c, label := range t.labels {
		name := "labelled_" + label
		for t.structure.Relation(name, train.arity) != nil {
			name += "_"
		}
		known[c].Relation = name
	}
	for i, c := range train.classes {
		known[c].Names = append(known[c].Names, lists.Map(train.tuple(i), t.structure.Name)...)
	}
	return known
}

// hideBuiltOn hides what rules derived from the relation to be learned.
func (t *task) hideBuiltOn(relation string) error {
	derived, err := t.structure.BuiltOn(relation)
	if err != nil || len(derived) == 0 {
		return err
	}
	t.notef("Hidden, since built on %s and so giving the labels away: %s.", relation, strings.Join(derived, ", "))
	t.structure, err = t.structure.Without(derived...)
	return err
}
