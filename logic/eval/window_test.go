package eval_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	"folearn/logic"
	"folearn/logic/eval"
	"folearn/structure"
)

// history returns a structure whose first elements are examples. Each of these,
// and each event, is of one customer and has a time in 2024.
func history(t testing.TB, examples, customers, events int) (*structure.Structure, []structure.Element) {
	r, b := rand.New(rand.NewPCG(1, 1)), structure.NewBuilder()
	var asked []structure.Element
	for i := range examples + customers + events {
		if e := b.Element(strconv.Itoa(i)); i < examples {
			asked = append(asked, e)
		}
	}
	times := make([]string, 5000)
	for i := range times {
		times[i] = structure.FormatDate((1_704_067_200 + int64(i)*6301) * 1e6)
	}
	add := func(relation, date string, from, n int) {
		of, time := b.Relation(relation, 2), b.Attribute(date, structure.Date)
		for e := structure.Element(from); int(e) < from+n; e++ {
			of.Add(e, structure.Element(examples+r.IntN(customers)))
			_ = time.Set(e, times[r.IntN(len(times))])
		}
	}
	add("about", "held", 0, examples)
	add("by", "day", examples+customers, events)
	for e, amount := examples+customers, b.Attribute("amount", structure.Number); e < examples+customers+events; e++ {
		_ = amount.Set(structure.Element(e), strconv.Itoa(e%100))
	}
	return build(t, b), asked
}

var windows = map[string]string{
	"count":   `#(z).(by(z, c) & day(z) >= held(x) - 30 & day(z) < held(x)) % 2 = 0`,
	"sum":     `sum(z: amount(z)).(by(z, c) & held(x) - day(z) <= 90 & day(z) < held(x)) > 100`,
	"recency": `held(x) - max(z: day(z)).(by(z, c) & day(z) < held(x)) > 2`,
}

func window(test string) logic.Formula {
	return logic.MustParse("exists c (about(x, c) & " + test + ")")
}

func TestAWindowDoesNotCostItsHistory(t *testing.T) {
	const examples, events = 2000, 10_000
	s, asked := history(t, examples, 5, events)
	for name, test := range windows {
		q, err := eval.Compile(s, window(test), []logic.Var{"x"}, eval.WithJobs(1), eval.WithStepLimit(30*(examples+events)))
		if err == nil {
			_, err = q.HoldsAll(t.Context(), asked)
		}
		if err != nil {
			t.Errorf("%s: %v", name, err)
		}
	}
}

// log returns a structure of 3 customers and their events, and the day of each event. That is
// negative where there is none. Event i belongs to customer i%3, and customer c is held on day 10+c.
func log(t *testing.T, events int, dayOf func(event int) int) (*structure.Structure, []int) {
	b, days := structure.NewBuilder(), make([]int, events)
	date := func(day int) string { return structure.FormatDate(int64(19_000+day) * 86_400e6) }
	held, day := b.Attribute("held", structure.Date), b.Attribute("day", structure.Date)
	for c := range 3 {
		_ = held.Set(b.Element(fmt.Sprint("c", c)), date(10+c))
	}
	b.Element("web")
	for i := range days {
		event, customer := fmt.Sprint("e", i), fmt.Sprint("c", i%3)
		b.AddFact("by", event, customer)
		b.AddFact("has", customer, event)
		b.AddFact("via", "web", customer, event)
		if days[i] = dayOf(i); days[i] >= 0 {
			_ = day.Set(b.Element(event), date(days[i]))
		}
	}
	return build(t, b), days
}

func TestWindowsHoldTheEventsOfTheirDays(t *testing.T) {
	r := rand.New(rand.NewPCG(2, 2))
	orders := map[string]func(int) int{
		"by date":           func(i int) int { return i / 10 },
		"undated ends":      func(i int) int { return i/10 - 1 - 100*(i/190) },
		"by date with gaps": func(i int) int { return i/10 - 100*r.IntN(2) },
		"shuffled":          func(int) int { return r.IntN(22) - 2 },
	}
	tests := map[string]func(ago int) bool{
		"day(z) < held(x)":                           func(ago int) bool { return ago > 0 },
		"day(z) = held(x) - 2":                       func(ago int) bool { return ago == 2 },
		"held(x) - day(z) <= 3 & day(z) <= held(x)":  func(ago int) bool { return 0 <= ago && ago <= 3 },
		"held(x) - day(z) < 7/3 & day(z) != held(x)": func(ago int) bool { return ago <= 2 && ago != 0 },
		"day(z) + 1/7 >= held(x)":                    func(ago int) bool { return ago <= 0 },
		"day(z) = held(x) + 0.00000000000001":        func(int) bool { return false },
		"day(z) > held(x) - 1000000000000":           func(int) bool { return true },
		"day(z) > day(x)":                            func(int) bool { return false },
	}
	for order, dayOf := range orders {
		s, days := log(t, 200, dayOf)
		for test, holds := range tests {
			for c := range 3 {
				var ages []int
				total := 0
				for i, day := range days {
					if ago := 10 + c - day; i%3 == c && day >= 0 && holds(ago) {
						ages, total = append(ages, ago), total+ago
					}
				}
				claim := fmt.Sprintf("#(z).(B) = %d & sum(z: AGO).(B) = %d & ", len(ages), total)
				if ages == nil {
					claim += "missing(min(z: AGO).(B)) & missing(mean(z: AGO).(B))"
				} else {
					claim += fmt.Sprintf("min(z: AGO).(B) = %d & max(z: AGO).(B) = %d & mean(z: AGO).(B) = %d / %d",
						slices.Min(ages), slices.Max(ages), total, len(ages))
				}
				for _, guard := range []string{"by(z, x)", "has(x, z)", `via("web", x, z)`} {
					f := logic.MustParse(strings.NewReplacer("B", guard+" & "+test, "AGO", "held(x) - day(z)").Replace(claim))
					q, err := eval.Compile(s, f, []logic.Var{"x"})
					if err != nil {
						t.Fatal(err)
					}
					if ok, err := q.Holds(t.Context(), []structure.Element{structure.Element(c)}); !ok {
						t.Errorf("%s, customer %d: %s is false (%v)", order, c, f, err)
					}
				}
			}
		}
	}
}

func TestAWindowInALogIsBisected(t *testing.T) {
	s, _ := log(t, 9000, func(i int) int { return i / 3 })
	s = s.Tracked()
	f := logic.MustParse("#(z).(by(z, x) & held(x) - day(z) <= 3 & day(z) < held(x)) = 3 & " +
		"min(z: held(x) + 2000 - day(z)).(by(z, x) & day(z) < held(x) + 2000) = 1")
	q, err := eval.Compile(s, f, []logic.Var{"x"})
	if err != nil {
		t.Fatal(err)
	}
	if ok, err := q.Holds(t.Context(), []structure.Element{0}); !ok || s.ElementsRead() > 60 {
		t.Errorf("got %v and %v after reading %d elements", ok, err, s.ElementsRead())
	}
}

func BenchmarkWindows(b *testing.B) {
	for _, customers := range []int{1000, 100_000} {
		s, asked := history(b, 100_000, customers, 10_000_000)
		for name, test := range windows {
			b.Run(fmt.Sprint(name, "/", customers), func(b *testing.B) {
				for b.Loop() {
					q, _ := eval.Compile(s, window(test), []logic.Var{"x"})
					if _, err := q.HoldsAll(b.Context(), asked); err != nil {
						b.Fatal(err)
					}
				}
			})
		}
	}
}
