package cli

import (
	"strings"

	"folearn/erm/hardness"
	"folearn/logic"
	"folearn/structure"
)

type learnerCall struct {
	Rank     int      `json:"rank"`
	Positive []string `json:"positive"`
	Negative []string `json:"negative"`
	Formula  *string  `json:"formula"` // null if none fits
}

// viaLearning decides a sentence with the learner as an oracle. The calls go
// to standard error, so that the result is the same as without.
func (c *evalCmd) viaLearning(e *env, s *structure.Structure, f logic.Formula, definitions []logic.Definition) error {
	names := func(tuple []structure.Element) (names []string) {
		for _, element := range tuple {
			names = append(names, s.Name(element))
		}
		return names
	}
	calls, made := []learnerCall{}, 0
	o := hardness.Options{Definitions: definitions, Jobs: c.Jobs, OnCall: func(call hardness.Call) {
		shown, answer := learnerCall{Rank: call.Rank, Positive: names(call.Positive), Negative: names(call.Negative)},
			"none, so the same type"
		made++
		if call.Formula != nil {
			answer = call.Formula.String()
			shown.Formula = &answer
		}
		if c.JSON {
			calls = append(calls, shown)
			return
		}
		e.notef("%slearn +(%s) -(%s) at rank %d: %s", strings.Repeat("  ", len(call.Positive)-1),
			strings.Join(shown.Positive, ", "), strings.Join(shown.Negative, ", "), call.Rank, answer)
	}}
	if !c.JSON {
		o.OnTry = func(v logic.Var, tuple []structure.Element) {
			e.notef("%stry %s = %s", strings.Repeat("  ", len(tuple)-1), v, s.Name(tuple[len(tuple)-1]))
		}
	}
	holds, err := hardness.Holds(e.ctx, s, f, o)
	if err != nil {
		return err
	} else if c.JSON {
		return e.json(map[string]any{"holds": holds, "calls": calls})
	}
	e.notef("Calls to the learner: %d", made)
	e.printf("%v\n", holds)
	return nil
}
