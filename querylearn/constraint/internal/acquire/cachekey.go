package acquire

// Keys under which the searches that found no witness are remembered.

import (
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"slices"
	"strings"

	"gonum.org/v1/gonum/stat/combin"

	"folearn/internal/lists"
)

// cacheKey returns all that decides whether there is a witness.
func (w *witnessSearch) cacheKey(k *kind) string {
	key := binary.AppendVarint(binary.AppendVarint(nil, int64(w.goal.id)), int64(k.id))
	add := func(n int, m mask) {
		key = binary.AppendVarint(key, int64(n))
		for _, word := range m {
			key = binary.AppendUvarint(key, word)
		}
	}
	for i, p := range w.parts {
		forbiddenSets := p.forbiddenSets
		if k := w.scopes[p.at].kind; k.filled && len(k.classes) < 16 {
			// Different sets often block the same classes, so the classes make the better key.
			forbiddenSets = lists.Filter(k.classes, func(class mask) bool { return blocked(p.forbiddenSets, class) })
		}
		for _, forbidden := range forbiddenSets {
			add(i, forbidden)
		}
	}
	for _, span := range slices.Concat(w.spans[:]...) {
		add(-1, mask{})
		for _, p := range span {
			add(p.part, p.forms)
		}
	}
	return string(key)
}

// canonicalKey is like cacheKey, but slower, and the same for every order of the variables.
func (w *witnessSearch) canonicalKey() string {
	var keys []string
	for _, order := range combin.Permutations(len(w.vars), len(w.vars)) {
		var facts []string
		for position, v := range w.vars {
			facts = append(facts, fmt.Sprint(order[position], w.ranges[v]))
		}
		for i, p := range w.parts {
			for _, forbidden := range p.forbiddenSets {
				facts = append(facts, w.clauseKey(order, piece{i, forbidden}))
			}
		}
		for _, span := range slices.Concat(w.spans[:]...) {
			facts = append(facts, w.clauseKey(order, span...))
		}
		slices.Sort(facts)
		keys = append(keys, "goal "+w.goal.tree.Renumber(order).Key()+"\n"+strings.Join(facts, "\n"))
	}
	digest := sha256.Sum256([]byte(slices.Min(keys)))
	return "canonical " + string(digest[:])
}

func (w *witnessSearch) clauseKey(order []int, pieces ...piece) string {
	var members []string
	for _, p := range pieces {
		s := &w.scopes[w.parts[p.part].at]
		positions := lists.Map(s.vars, func(v int) int { return order[slices.Index(w.vars, v)] })
		for f := range p.forms.all() {
			members = append(members, s.kind.forms[f].tree.Renumber(positions).Key())
		}
	}
	slices.Sort(members)
	return strings.Join(members, " or ")
}
