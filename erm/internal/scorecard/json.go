package scorecard

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"folearn/internal/jsonfile"
	"folearn/logic"
)

type lineJSON struct {
	Formula string     `json:"formula,omitempty"`
	Points  float64    `json:"points,omitempty"`
	Term    string     `json:"term,omitempty"`
	Each    float64    `json:"each,omitempty"`
	Steps   []stepJSON `json:"steps,omitempty"`
}

type stepJSON struct {
	If     string  `json:"if"`
	Points float64 `json:"points"`
}

const missingWord = "missing"

// String returns the step's test without its term, such as ">= 30" or "missing".
func (s Step) String() string {
	if s.Value == nil {
		return missingWord
	}
	return s.Op.String() + " " + s.Value.String()
}

// MarshalJSON returns a formula with its points, or a term with its steps.
func (l Line) MarshalJSON() ([]byte, error) {
	if f := l.Condition(); f != nil {
		return jsonfile.Marshal(lineJSON{Formula: f.String(), Points: l.Each})
	}
	j := lineJSON{Term: l.Term.String(), Each: l.Each}
	for _, step := range l.Steps {
		j.Steps = append(j.Steps, stepJSON{step.String(), step.Points})
	}
	return jsonfile.Marshal(j)
}

// UnmarshalJSON reads what MarshalJSON writes.
func (l *Line) UnmarshalJSON(data []byte) error {
	var j lineJSON
	if err := jsonfile.Decode(data, &j); err != nil {
		return err
	}
	if j.Term == "" {
		f, err := logic.Parse(j.Formula)
		*l = Line{Term: logic.Indicator(f), Each: j.Points}
		return err
	}
	test, err := parseComparison(j.Term + " = 0")
	if err != nil {
		return err
	}
	*l = Line{Term: test.Left, Each: j.Each}
	for _, step := range j.Steps {
		test = logic.Compare{}
		if step.If != missingWord {
			if test, err = parseComparison("a(x) " + step.If); err != nil {
				return err
			}
		}
		l.Steps = append(l.Steps, Step{test.Op, test.Right, step.Points})
	}
	return nil
}

func parseComparison(text string) (logic.Compare, error) {
	f, err := logic.Parse(text)
	test, ok := f.(logic.Compare)
	if err == nil && !ok {
		err = fmt.Errorf("%s is no comparison", text)
	}
	return test, err
}

// Check returns an error if a card, which came from a file, is inconsistent.
func (c *Card) Check() error {
	hasSumForEachLabel := len(c.Sums) > 2 && !c.IsQuantity()
	switch {
	case len(c.Sums) != 1 && !hasSumForEachLabel:
		return fmt.Errorf("its scorecard has %d sums", len(c.Sums))
	case c.Doubling < 0:
		return errors.New(`the "doubling" of its scorecard is negative`)
	}
	const most = 1e100
	for _, sum := range c.Sums {
		for _, line := range append([]Line{{Term: logic.Int(1), Each: sum.Base}}, sum.Lines...) {
			if slices.ContainsFunc(line.Summands(), func(part Line) bool { return math.Abs(part.Each) > most }) {
				return fmt.Errorf("its scorecard gives more than %g points", most)
			}
		}
	}
	return nil
}
