package report

import (
	"math"
	"slices"
	"strings"

	"folearn/erm"
	"folearn/logic"
)

const (
	// rowsInView is how many wrong examples are listed before the rest is folded away.
	rowsInView = 8
	// mostValues bounds the values of one example. Those that the model reads come first.
	mostValues = 10
)

// mistakes lists the examples of one kind that were labelled wrongly.
type mistakes struct {
	IsHeldOut    bool
	Total        int
	InView, Rest []row
	// Why is the commonest reason, if it repeats. Its rows do not give it again.
	Why string
}

type row struct {
	Name, Label, Predicted, Why string
	Line                        int
	Values                      []value
	MoreValues                  int
}

type value struct {
	erm.Value
	IsUsed bool
}

// Listed returns the number of rows.
func (m mistakes) Listed() int { return len(m.InView) + len(m.Rest) }

func mistakesOf(r *erm.Result) (lists []mistakes) {
	if r.Test != nil {
		lists = append(lists, listOf(r.Model, r.TestMistakes, r.Test.Errors()))
		lists[0].IsHeldOut = true
	}
	training := listOf(r.Model, r.Mistakes, r.Train.Errors())
	if r.Test != nil { // these matter less, and are mostly the same
		training.InView, training.Rest = nil, slices.Concat(training.InView, training.Rest)
	}
	return append(lists, training)
}

func listOf(m *erm.Model, all []erm.Mistake, total int) mistakes {
	list, rows, reasons := mistakes{Total: total}, make([]row, len(all)), map[string]int{}
	for _, mistake := range all {
		reasons[mistake.Why]++
		if reasons[mistake.Why] > max(1, reasons[list.Why]) {
			list.Why = mistake.Why
		}
	}
	order := orderOf(m)
	for i, mistake := range all {
		rows[i] = rowOf(m, mistake, order)
		if mistake.Why == list.Why {
			rows[i].Why = ""
		}
	}
	cut := min(len(rows), rowsInView)
	list.InView, list.Rest = rows[:cut], rows[cut:]
	return list
}

// orderOf ranks the attributes that a model mentions: the earlier one comes, the higher its number.
// In a scorecard, the earlier ones carry more points.
func orderOf(m *erm.Model) map[string]int {
	order := map[string]int{}
	note := func(n logic.Node) bool {
		if a, ok := n.(logic.Attr); ok && order[a.Name] == 0 {
			order[a.Name] = math.MaxInt - len(order)
		}
		return true
	}
	if m.IsQuantity() {
		logic.Walk(m.Card.Sums[0].Term(), note)
	}
	for _, rule := range m.Rules {
		logic.Walk(rule.Formula, note)
	}
	return order
}

func rowOf(m *erm.Model, mistake erm.Mistake, order map[string]int) row {
	var used, others []value
	for _, v := range mistake.Values {
		if m.Uses(v.Name) {
			used = append(used, value{v, true})
		} else {
			others = append(others, value{v, false})
		}
	}
	slices.SortStableFunc(used, func(a, b value) int { return order[b.Name] - order[a.Name] })
	shown := min(len(mistake.Values), mostValues)
	return row{
		Name: strings.Join(mistake.Tuple, ", "), Label: mistake.Label, Predicted: mistake.Predicted,
		Why: mistake.Why, Line: mistake.Line,
		Values: append(used, others...)[:shown], MoreValues: len(mistake.Values) - shown,
	}
}
