package erm

import (
	"cmp"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"folearn/logic"
	"folearn/structure"
	"folearn/structure/input"
)

// Condition turns the values of a target into the labels true and false. It is a
// comparison without its left side, such as "> 12", ">= 2024-01-01" or "= gold".
type Condition string

var comparison = regexp.MustCompile(`^([^<>=!]*?)\s*(<=|>=|!=|<|>|==?)\s*(\S.*?)\s*$`)

// SplitTarget divides a text such as "tenure > 12" into a column and a condition.
// The condition is empty if the text has none.
func SplitTarget(text string) (column string, c Condition) {
	parts := comparison.FindStringSubmatch(text)
	if parts == nil || strings.TrimSpace(parts[1]) == "" {
		return text, ""
	}
	return strings.TrimSpace(parts[1]), Condition(parts[2] + " " + parts[3])
}

func (c Condition) parse() (op logic.Op, bound string, err error) {
	parts := comparison.FindStringSubmatch(string(c))
	if parts == nil || parts[1] != "" {
		return op, "", fmt.Errorf("%q is no condition such as \"> 12\"", c)
	}
	op = map[string]logic.Op{"!=": logic.Ne, "<": logic.Lt, "<=": logic.Le, ">": logic.Gt, ">=": logic.Ge}[parts[2]]
	return op, strings.Trim(parts[3], `"'`), nil
}

// inWords says which values get the label, such as "more than 12".
func (c Condition) inWords(label string) string {
	op, bound, err := c.parse()
	if err != nil {
		return logic.ValueInWords(label)
	}
	if label != "true" {
		op = op.Negated()
	}
	words := [...]string{"", "not ", "less than ", "at most ", "more than ", "at least "}
	if !structure.IsNumber(bound) {
		words = [...]string{"", "not ", "before ", "no later than ", "after ", "no earlier than "}
	}
	return words[op] + logic.ValueInWords(bound)
}

// test returns the function that says whether a value meets the condition.
func (c Condition) test() (func(value string) (bool, error), error) {
	op, bound, err := c.parse()
	if err != nil {
		return nil, err
	}
	needsOrder := op != logic.Eq && op != logic.Ne
	if number, ok := parseQuantity(bound); ok {
		return func(value string) (bool, error) {
			if n, ok := parseQuantity(value); ok {
				return op.Holds(cmp.Compare(n, number)), nil
			}
			if needsOrder {
				return false, fmt.Errorf("%q is no number", value)
			}
			return op == logic.Ne, nil
		}, nil
	}
	if date, err := structure.ParseDate(bound); err == nil {
		return func(value string) (bool, error) {
			d, err := structure.ParseDate(value)
			return op.Holds(cmp.Compare(d, date)), err
		}, nil
	}
	if needsOrder {
		return nil, fmt.Errorf("%s needs a number or a date, not %q", op, bound)
	}
	return func(value string) (bool, error) { return op.Holds(strings.Compare(value, bound)), nil }, nil
}

// label returns the examples with the labels that the condition gives them.
func (c Condition) label(x *input.Examples) (*input.Examples, error) {
	if c == "" || x == nil {
		return x, nil
	}
	meets, err := c.test()
	if err != nil {
		return nil, err
	}
	labelled := *x
	labelled.Labels = make([]string, len(x.Labels))
	for i, value := range x.Labels {
		if value == "" {
			continue
		}
		holds, err := meets(value)
		if err != nil {
			return nil, fmt.Errorf("%s: the target is to be %s, but %w", x.Where(i), c, err)
		}
		labelled.Labels[i] = strconv.FormatBool(holds)
	}
	return &labelled, nil
}
