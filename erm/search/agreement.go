package search

import (
	"slices"

	"folearn/logic"
	"folearn/structure"
)

const (
	// A value that fewer than leastColumns attributes can take is not worth counting.
	leastColumns = 4
	maxAnswers   = 12 // values of an attribute that are counted
)

// countAgreements returns, for each value that several attributes of an example can
// take, how many of them have it: the answers "yes" in a questionnaire, say.
func (s *search) countAgreements() []*quantity {
	type answer struct {
		of    *column
		value string
	}
	var answers []answer
	tests := map[answer][]*test{}
	codes := map[answer][]int64{}
	for _, q := range s.root.quantities {
		if len(q.needs) > 1 || q.needs[0].term != nil || q.attribute.Kind() == structure.Date || len(q.levels()) > maxAnswers {
			continue
		}
		for _, level := range q.levels() {
			key := answer{q.needs[0], q.attribute.Format(level)}
			if codes[key] == nil {
				answers, codes[key] = append(answers, key), make([]int64, s.root.rows)
			}
			tests[key] = append(tests[key], q.equals(level))
			for row, code := range q.codes {
				if code == level {
					codes[key][row]++
				}
			}
		}
	}
	answers = slices.DeleteFunc(answers, func(key answer) bool { return len(tests[key]) < leastColumns })
	var list []*quantity
	for _, key := range answers {
		list = append(list, &quantity{
			test: test{rank: 1}, table: s.root, codes: codes[key], scaled: true,
			// It takes little to say which, but much to read.
			cost: countingBits + log2(len(answers)) + 3*float32(len(tests[key])),
			term: func(sc *scope) logic.Term { return howMany(sc, key.of, tests[key]) },
		})
	}
	return list
}

// howMany counts the tests that hold. Each counts the example itself, or nothing.
func howMany(sc *scope, example *column, tests []*test) (sum logic.Term) {
	const v = logic.Var("v")
	for _, x := range tests {
		var term logic.Term = logic.Count{
			Vars: []logic.Var{v},
			Body: logic.And{logic.Compare{Op: logic.Eq, Left: v, Right: sc.term(example)}, x.write(sc)},
		}
		if sum != nil {
			term = logic.Arith{Op: logic.Add, Left: sum, Right: term}
		}
		sum = term
	}
	return sum
}
