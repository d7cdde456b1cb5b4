package mso

import (
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"folearn/internal/lists"
	"folearn/internal/structure/document"
	"folearn/logic"
	"folearn/structure"
)

// naiveType writes out the MSO type of some elements and sets, by trying every further element and set.
func (m *model) naiveType(rank int, elements, sets []int) string {
	var atoms []byte
	for _, a := range elements {
		atoms = append(atoms, m.letters[a])
		for _, b := range elements {
			isNext := m.kind == document.XML && a < b && m.parents[a] == m.parents[b] &&
				!slices.Contains(m.parents[a+1:b], m.parents[a])
			atoms = append(atoms, byte(bit(a == b)+2*bit(m.above(a, b))+4*bit(m.parents[b] == a)+8*bit(isNext)))
		}
		for _, set := range sets {
			atoms = append(atoms, byte(set>>a&1))
		}
	}
	var moves []string
	for e := 0; e < len(m.letters) && rank > 0; e++ {
		moves = append(moves, m.naiveType(rank-1, append(slices.Clip(elements), e), sets))
	}
	// A last set, with no element after it, says nothing. Sets are tried on small documents only.
	for set := 0; rank > 1 && len(m.letters) <= 7 && set < 1<<len(m.letters); set++ {
		moves = append(moves, "set"+m.naiveType(rank-1, elements, append(slices.Clip(sets), set)))
	}
	slices.Sort(moves)
	return string(atoms) + "{" + strings.Join(slices.Compact(moves), ",") + "}"
}

// typedModel has few letters and long runs, so that types repeat.
func typedModel(r *rand.Rand, trial, size int) *model {
	m := randomModel(r, []document.Kind{document.String, document.Strings, document.XML}[trial%3], size, r.Float64())
	period := 1 + r.IntN(2)
	for v, letter := range m.letters {
		if letter != 0 && r.IntN(8) > 0 {
			m.letters[v] = "ab"[v%period]
		}
	}
	m.build()
	return m
}

func allElements(n int) (elements []structure.Element) {
	for e := range n {
		elements = append(elements, structure.Element(e))
	}
	return elements
}

func TestTypesAgreeWithTheGame(t *testing.T) {
	r, shared := rand.New(rand.NewPCG(1, 1)), 0
	for trial := range 150 {
		m := typedModel(r, trial, 2+r.IntN(22))
		rank, all := []int{0, 1, 2, 2}[r.IntN(4)], allElements(m.Size())
		params := r.Perm(m.Size())[:r.IntN(3)]
		named := lists.Map(params, func(e int) structure.Element { return all[e] })
		typer := must(NewTyper(t.Context(), m.Structure, isLetter, m.label))
		types := must(typer.Types(t.Context(), rank, all, named))
		naive := lists.Map(all, func(e structure.Element) string {
			return m.naiveType(rank, append([]int{int(e)}, params...), nil)
		})
		var yes, no []Type
		for e := range all {
			if first := slices.Index(types, types[e]); first != slices.Index(naive, naive[e]) {
				t.Fatalf("%v at rank %d with %v: %d has the type of %d, not of %d", m, rank, params, e, first,
					slices.Index(naive, naive[e]))
			} else if first < e {
				shared += bit(rank == 2)
			} else if r.IntN(2) == 0 {
				yes = append(yes, types[e])
			} else {
				no = append(no, types[e])
			}
		}
		f := must(typer.Separate(yes, no, "x", named, nil))
		for e := range all {
			if m.holds(f, values{"x": e}) != slices.Contains(yes, types[e]) || logic.Rank(f) > rank {
				t.Fatalf("%v at rank %d: %v is wrong at %d", m, rank, f, e)
			}
		}
		if again := typer.predicateOf(f, "x", named); slices.ContainsFunc(types, func(a Type) bool {
			return again(a) != slices.Contains(yes, a)
		}) {
			t.Fatalf("%v: the types misjudge %v", m, f)
		}
	}
	if shared < 30 {
		t.Errorf("only %d elements share a type of rank 2, which tests too little", shared)
	}
}

func TestBestParametersAgreeWithTryingAll(t *testing.T) {
	r, imperfect := rand.New(rand.NewPCG(2, 2)), 0
	for trial := range 48 {
		rank, count := r.IntN(3), 1+trial/3%2
		m := typedModel(r, trial, []int{1: 36 - 6*rank, 2: 16 - 3*rank}[count])
		typer := must(NewTyper(t.Context(), m.Structure, isLetter, m.label))
		all := allElements(m.Size())
		votes := lists.Map(r.Perm(m.Size())[:m.Size()*2/3], func(e int) Vote {
			yes := int64(r.IntN(2))
			return Vote{all[e], 2 * yes, 3 - 3*yes}
		})
		cost := func(params ...structure.Element) (total int64) {
			tally := map[Type]Vote{}
			for i, a := range must(typer.Types(t.Context(), rank,
				lists.Map(votes, func(v Vote) structure.Element { return v.Element }), params)) {
				tally[a] = Vote{For: tally[a].For + votes[i].For, Against: tally[a].Against + votes[i].Against}
			}
			for _, v := range tally {
				total += min(v.For, v.Against)
			}
			return total
		}
		least := int64(math.MaxInt64)
		for _, a := range all {
			for _, b := range all[:1+int(a)*(count-1)] {
				least = min(least, cost([]structure.Element{a, b}[:count]...))
			}
		}
		slack := int64(trial / 6 % 2 * 3)
		best := must(typer.BestParameters(t.Context(), rank, count, votes, math.MaxInt64, slack))
		if best.Cost != cost(best.Params...) || best.Cost > least+slack {
			t.Fatalf("%v at rank %d: %+v, and the least cost is %d", m, rank, best, least)
		}
		imperfect += bit(least > 0)
	}
	if imperfect < 8 {
		t.Errorf("only %d cases have errors, which tests too little", imperfect)
	}
}

func TestCensusGivesTheSameAnswers(t *testing.T) {
	r := rand.New(rand.NewPCG(3, 3))
	m := &model{kind: document.String, letters: make([]byte, leastCensused+12345)}
	for v := range m.letters {
		if m.letters[v] = "ab"[r.IntN(2)]; r.IntN(200_000) == 0 {
			m.letters[v] = 'c'
		}
	}
	m.build()
	indexed := must(AddCensus(t.Context(), m.Structure))
	elements := lists.Map(r.Perm(30), func(k int) structure.Element { return structure.Element(k * m.Size() / 30) })
	for _, text := range []string{
		`exists z (z < x & letter(z) = "c" & "500000" < z)`,
		`exists z (x < z & letter(z) = "c" & exists w (succ(z, w) & letter(w) = "a") & forall w (x < w & w < z -> ` +
			`letter(w) != "c"))`,
	} {
		f, vars := logic.MustParse(text), []logic.Var{"x"}
		got := must(Compile(indexed, f, vars, m.label)).holdsByCensus(t.Context(), elements)
		want := must(must(Compile(m.Structure, f, vars, m.label)).HoldsAll(t.Context(), elements))
		if !slices.Equal(got, want) || !slices.Contains(want, true) || !slices.Contains(want, false) {
			t.Errorf("%s: %v with the census, %v without", text, got, want)
		}
		// The evaluator asks for one element at a time, and one pass is then quicker than many uses of the census.
		q := must(Compile(indexed, f, vars, m.label))
		for e := range structure.Element(m.Size()/censusChunk + 1) {
			must(q.Holds(t.Context(), []structure.Element{e}))
		}
		if q.selected == nil {
			t.Errorf("%s: the census answers without end", text)
		}
	}
}
