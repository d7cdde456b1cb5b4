package asof_test

import (
	"fmt"
	"testing"

	"folearn/structure"
	"folearn/structure/load"
)

// A row of the example's own day or month may be later than the example, and so is out of view.
func TestAPeriodMustHaveEnded(t *testing.T) {
	for _, c := range []struct {
		name, held string
		days       [3]string // of the purchases of three customers
		want       [3]bool
	}{
		{"days", "2024-05-17 09:00:00", [3]string{"2024-05-16", "2024-05-17", "2024-05-18"}, [3]bool{true}},
		{"months", "2024-05-17", [3]string{"2024-04-01", "2024-05-01", "2023-12-01"}, [3]bool{true, false, true}},
		{"first of a month", "2024-05-01", [3]string{"2024-04-01", "2024-05-01", "2024-06-01"}, [3]bool{true}},
		{"instants", "2024-05-17 09:00:00", [3]string{"2024-05-17", "2024-05-17 08:59:00", "2024-05-17 09:00:00"},
			[3]bool{true, true}},
	} {
		statements := tables
		for i, day := range c.days {
			statements += fmt.Sprintf("INSERT INTO customer VALUES (%[1]d, '2020-01-02', 'a');"+
				"INSERT INTO review VALUES (%[1]d, %[1]d, '%[2]s', '%[4]v');"+
				"INSERT INTO purchase VALUES (%[1]d, %[1]d, '%[3]s', 1);", i+1, c.held, day, i == 0)
		}
		d, db := open(t, statements, load.Options{})
		m, p := learned(t, d, "exists c, z ("+mine+"buyer(z, c))")
		if err := m.UnmarshalJSON(must(m.MarshalJSON())); err != nil {
			t.Fatal(err)
		}
		labels, selected := must(m.Predict(t.Context(), d.Structure, d.Examples)), selectedBy(m, db)
		if err := m.SetAsOf(d.Structure, nil, c.held); err != nil {
			t.Fatal(err)
		}
		onThatDay := must(m.Predict(t.Context(), d.Structure, d.Examples))
		sees := p.View.Facts(p.Structure.Relation("buyer", 2))
		for i, want := range c.want {
			got := [...]bool{sees(i, structure.Fact(i)), labels[i] == "true", selected[i+1], onThatDay[i] == "true"}
			if got != [...]bool{want, want, want, want} {
				t.Errorf("%s: %s is known to the view, predict, SQL and a fixed time: %v, want %v",
					c.name, c.days[i], got, want)
			}
		}
	}
}
