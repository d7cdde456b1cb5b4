package acquire

// Keys under which the searches that found no witness are remembered.

import (
	"bytes"
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"slices"
	"strings"

	"folearn/internal/lists"

	"gonum.org/v1/gonum/stat/combin"
)

// cacheKey returns all that decides whether there is a witness.
func (h *witnessSearch) cacheKey(k *kind) string {
	key := binary.AppendVarint(binary.AppendVarint(nil, int64(h.goal.id)), int64(k.id))
	add := func(n int, m mask) {
		key = binary.AppendVarint(key, int64(n))
		for _, word := range m {
			key = binary.AppendUvarint(key, word)
		}
	}
	for i, p := range h.parts {
		walls := p.forbiddenSets
		if k := h.scopes[p.at].kind; k.filled && len(k.classes) < 16 { // the same classes, whatever is forbidden
			walls = slices.DeleteFunc(slices.Clone(k.classes), func(class mask) bool { return !blocked(p.forbiddenSets, class) })
		}
		for _, wall := range walls {
			add(i, wall)
		}
	}
	for _, span := range slices.Concat(h.spans[:]...) {
		add(-1, mask{})
		for _, p := range span {
			add(p.part, p.forms)
		}
	}
	return string(key)
}

// canonical is like cacheKey, but dearer, and the same for every order of the variables.
func (h *witnessSearch) canonical() string {
	pictures := make([][2]string, len(h.parts))
	for i, p := range h.parts {
		if k := h.scopes[p.at].kind; k.filled && len(k.ranges) == 2 {
			pictures[i] = [2]string{p.picture(k, false), p.picture(k, true)}
		}
	}
	var keys []string
	for _, order := range combin.Permutations(len(h.vars), len(h.vars)) {
		var facts []string
		for position, v := range h.vars {
			facts = append(facts, fmt.Sprint(order[position], h.ranges[v]))
		}
		for i, p := range h.parts {
			if picture := pictures[i][0]; picture != "" {
				first, last := order[p.first], order[p.last]
				if first > last {
					first, last, picture = last, first, pictures[i][1]
				}
				facts = append(facts, fmt.Sprint(first, last, " ")+picture)
				continue
			}
			for _, wall := range p.forbiddenSets {
				facts = append(facts, h.clauseKey(order, piece{i, wall}))
			}
		}
		for _, span := range slices.Concat(h.spans[:]...) {
			facts = append(facts, h.clauseKey(order, span...))
		}
		slices.Sort(facts)
		keys = append(keys, "goal "+h.goal.tree.Renumber(order).Key()+"\n"+strings.Join(facts, "\n"))
	}
	digest := sha256.Sum256([]byte(slices.Min(keys)))
	return "canonical " + string(digest[:])
}

// picture returns a digest of the pairs of values that are blocked.
func (p part) picture(k *kind, transposed bool) string {
	rows, columns := k.ranges[0].Size(), k.ranges[1].Size()
	dots, dotOf := make([]byte, len(k.table)), bytes.Repeat([]byte{'.'}, len(k.classes))
	for class, violated := range k.classes {
		if blocked(p.forbiddenSets, violated) {
			dotOf[class] = '#'
		}
	}
	rowStep, columnStep := columns, 1
	if transposed {
		rowStep, columnStep = 1, rows
	}
	for row := range rows {
		for column, class := range k.table[row*columns:][:columns] {
			dots[row*rowStep+column*columnStep] = dotOf[class-1]
		}
	}
	return fmt.Sprintf("%x", sha256.Sum256(dots))
}

func (h *witnessSearch) clauseKey(order []int, pieces ...piece) string {
	var members []string
	for _, p := range pieces {
		s := &h.scopes[h.parts[p.part].at]
		positions := lists.Map(s.vars, func(v int) int { return order[slices.Index(h.vars, v)] })
		for f := range p.forms.all() {
			members = append(members, s.kind.forms[f].tree.Renumber(positions).Key())
		}
	}
	slices.Sort(members)
	return strings.Join(members, " or ")
}
