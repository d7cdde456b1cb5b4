package constraint

// Score is how a model does on the examples of one size in one file.
type Score struct {
	Path      string `json:"file"`
	Variables int    `json:"variables"`
	// Each count is the number accepted, then the number in all.
	Solutions    [2]int `json:"solutions_accepted"`
	NonSolutions [2]int `json:"non_solutions_accepted"`
	Tests        [2]int `json:"tests_accepted"`
	// Broken holds the first rule that each example breaks, or "".
	Broken []string `json:"-"`
}

// Score checks the examples against the model at their size. Those without a label count as solutions.
func (m *Model) Score(x *Examples) (*Score, error) {
	in, rows, err := m.For(x)
	if err != nil {
		return nil, err
	}
	s := &Score{Path: x.Path, Variables: len(in.Variables)}
	for i, values := range rows {
		broken, _ := in.Check(values)
		s.Broken = append(s.Broken, broken)
		count := [...]*[2]int{
			Unlabelled: &s.Solutions, Solution: &s.Solutions, NonSolution: &s.NonSolutions, Test: &s.Tests,
		}[x.Rows[i].Label]
		count[1]++
		if broken == "" {
			count[0]++
		}
	}
	return s, nil
}
