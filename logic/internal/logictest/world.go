// Package logictest makes random small structures and formulas, and evaluates
// formulas naively, as the oracle for tests of the simplifier, the evaluator and the exports.
package logictest

import (
	"math/rand/v2"
	"slices"
	"strconv"

	"folearn/structure"
)

// Key is a relation or attribute with its arguments. Unused arguments are empty.
type Key struct {
	Name string
	Args [3]string
}

// World is a structure as plain maps. It has the relations red/1, blue/1, E/2,
// F/2 (symmetric) and T/3; the numbers a, b and w (a weight on E); the texts
// kind and tag; and the date born.
type World struct {
	Elements []string
	Facts    map[Key]bool
	Values   map[Key]string
}

var (
	numbers = []string{"-2", "-0.5", "0", "0.1", "0.2", "0.3", "1", "2", "3", "7"}
	wide    = []string{"999999999999999999", "-4611686018427387904", "0.0000000000000000000001",
		"123456789012345678901234567890"}
	texts = []string{"ash", "Oak", "oak", "it's", `a\b"`, "é", "10%_"}
	dates = []string{"1999-12-31", "2001-02-03", "2001-02-04", "2001-02-04 18:20:01", "2020-01-01"}
)

func pick[T any](r *rand.Rand, items []T) T { return items[r.IntN(len(items))] }

// Names returns n plain names.
func Names(n int) []string {
	names := make([]string, n)
	for i := range names {
		names[i] = "e" + strconv.Itoa(i)
	}
	return names
}

// NewWorld returns a random world on the elements, often with a hub. With
// isWide, some numbers are too wide for machine integers.
func NewWorld(r *rand.Rand, elements []string, isWide bool) *World {
	w := &World{Elements: elements, Facts: map[Key]bool{}, Values: map[Key]string{}}
	set := func(name string, values []string, args ...string) {
		key := Key{Name: name}
		copy(key.Args[:], args)
		if r.IntN(5) > 0 {
			w.Values[key] = pick(r, values)
		}
	}
	large := numbers
	if isWide {
		large = slices.Concat(numbers, wide[:1+r.IntN(len(wide))])
	}
	for _, e := range elements {
		w.Facts[Key{"red", [3]string{e}}] = r.IntN(2) == 0
		w.Facts[Key{"blue", [3]string{e}}] = r.IntN(4) == 0
		set("a", numbers, e)
		set("b", large, e)
		set("kind", texts[:4], e)
		set("tag", texts[2:], e)
		set("born", dates, e)
	}
	hubby := slices.Concat(elements, slices.Repeat(elements[:1], r.IntN(len(elements))))
	for range r.IntN(3 * len(elements)) {
		x, y, z := pick(r, hubby), pick(r, hubby), pick(r, elements)
		switch r.IntN(4) {
		case 0:
			w.Facts[Key{"F", [3]string{x, y}}], w.Facts[Key{"F", [3]string{y, x}}] = true, true
		case 1:
			w.Facts[Key{"T", [3]string{x, y, z}}] = true
		default:
			w.Facts[Key{"E", [3]string{x, y}}] = true
			set("w", numbers, x, y)
		}
	}
	return w
}

// Structure returns w as a structure, with its elements in the same order.
func (w *World) Structure() *structure.Structure {
	b := structure.NewBuilder()
	for _, name := range w.Elements {
		b.Element(name)
	}
	relations := map[string]*structure.RelationBuilder{
		"red": b.Relation("red", 1), "blue": b.Relation("blue", 1),
		"E": b.Relation("E", 2), "F": b.Relation("F", 2), "T": b.Relation("T", 3),
	}
	attributes := map[string]*structure.AttributeBuilder{
		"a": b.Attribute("a", structure.Number), "b": b.Attribute("b", structure.Number),
		"kind": b.Attribute("kind", structure.Text), "tag": b.Attribute("tag", structure.Text),
		"born": b.Attribute("born", structure.Date),
	}
	weight := relations["E"].Weight("w", structure.Number)
	for key, holds := range w.Facts {
		if !holds {
			continue
		}
		var tuple []structure.Element
		for _, name := range key.Args {
			if name != "" {
				tuple = append(tuple, b.Element(name))
			}
		}
		row := relations[key.Name].Add(tuple...)
		if text, ok := w.Values[Key{"w", key.Args}]; ok && key.Name == "E" {
			must(weight.SetRow(row, text))
		}
	}
	for key, text := range w.Values {
		if key.Name != "w" {
			must(attributes[key.Name].Set(b.Element(key.Args[0]), text))
		}
	}
	s, err := b.Build()
	must(err)
	return s
}

func must(err error) {
	if err != nil {
		panic(err)
	}
}
