package search

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"folearn/internal/bitset"
	"folearn/logic"
	"folearn/structure"
)

// grammar draws rules about the people of addPeople.
type grammar struct {
	*rand.Rand
	variables int
}

func (g *grammar) pick(choices ...string) string { return choices[g.IntN(len(choices))] }

// rule returns a formula about x with the given number of atoms.
func (g *grammar) rule(x string, atoms int) string {
	if atoms == 1 {
		return fmt.Sprintf(g.pick("red(%s)", "!blue(%s)", "green(%s)", "a(%s) >= 4", "a(%s) < 7", `job(%s) = "cook"`), x)
	}
	if g.IntN(2) == 0 {
		left := 1 + g.IntN(atoms-1)
		return "(" + g.rule(x, left) + g.pick(" & ", " | ") + g.rule(x, atoms-left) + ")"
	}
	g.variables++
	z := fmt.Sprintf("z%d", g.variables)
	join := fmt.Sprintf(g.pick("e(%s, %s)", "e(%[2]s, %[1]s)", "likes(%s, %s)", "boss(%s, %s)"), x, z)
	return fmt.Sprintf("%s %s (%s & %s)", g.pick("exists", "exists", "!exists", "exists>=2"), z, join, g.rule(z, atoms-1))
}

// TestRandomRulesAreFound is the gate on the search's quality and cost. A change that
// gains on either should move the bound with it.
func TestRandomRulesAreFound(t *testing.T) {
	const (
		rules      = 18
		examples   = 600
		leastFound = 35
		mostWork   = 7.5e9
	)
	s := world(seeded(1), 4000)
	g := grammar{Rand: seeded(2)}
	var misses []string
	var work int64
	for drawn := 0; drawn < rules; {
		rule := g.rule("x1", 3+drawn%3)
		if share := positiveShare(t, s, rule); share < 0.15 || share > 0.85 {
			continue
		}
		drawn++
		for _, noisePercent := range []int{0, 5} {
			task := plant(t, seeded(drawn), s, "person: "+rule, examples, noisePercent)
			h := must(Learn(t.Context(), task.problem))
			work += h.Work
			if err := task.check(t, h); err != nil {
				misses = append(misses, err.Error())
			}
		}
	}
	if found := 2*rules - len(misses); found < leastFound {
		t.Errorf("found %d of %d rules, want %d:\n%s", found, 2*rules, leastFound, strings.Join(misses, "\n"))
	}
	t.Logf("%d misses, in %d cells of work", len(misses), work)
	if work > mostWork {
		t.Errorf("the search took %d cells of work, want at most %d", work, int64(mostWork))
	}
}

// positiveShare returns the share of some people of whom a rule holds.
func positiveShare(t *testing.T, s *structure.Structure, rule string) float64 {
	sample := nearTuples(seeded(0), s, []string{"person"}, 500)
	holds := bitset.Of(accepted(t, s, must(logic.Parse(rule)), sample))
	return float64(holds.Count()) / float64(sample.Len())
}
