package logic

import "fmt"

// Kind is the type of a term's values.
type Kind string

// The kinds. A term of UnknownKind fits wherever a value does.
const (
	UnknownKind Kind = ""
	NumberKind  Kind = "number"
	TextKind    Kind = "text"
	DateKind    Kind = "date"
)

// Kinds gives the kinds of attributes, from which those of all terms follow.
type Kinds func(Attr) Kind

// Of returns the kind of a term that stands for a value, or says why it makes
// no sense. It does not look into the formulas within t. A quoted text is taken
// as a date, which is all that it can be in a computation.
func (k Kinds) Of(t Term) (Kind, error) {
	switch t := t.(type) {
	case Var:
		if !t.IsNumber() {
			return "", fmt.Errorf(
				"%s is an element, where a value is expected; read one of its attributes, as in value(%[1]s)", t)
		}
	case Text:
		return DateKind, nil
	case Attr:
		return k(t), nil
	case Sum:
		return NumberKind, k.expect(t.Weight, NumberKind)
	case DatePart:
		return NumberKind, k.expect(t.Date, DateKind)
	case Aggregate:
		if t.Op != Distinct {
			return k.quantity(t.Value)
		}
		_, err := k.Of(t.Value)
		return NumberKind, err
	case Arith:
		return k.ofArith(t)
	case Number, Count: // as below
	}
	return NumberKind, nil
}

func (k Kinds) expect(t Term, want Kind) error {
	kind, err := k.Of(t)
	if err == nil && kind != want && kind != UnknownKind {
		return wrongKind(t, kind, want)
	}
	return err
}

func wrongKind(t Term, kind, want Kind) error {
	if Is[Text](t) {
		kind = TextKind
	}
	return fmt.Errorf("%s is a %s, where a %s is expected", t, kind, want)
}

// quantity returns the kind of a term that must be a number or a date.
func (k Kinds) quantity(t Term) (Kind, error) {
	kind, err := k.Of(t)
	if kind == TextKind {
		return "", wrongKind(t, kind, NumberKind)
	}
	return kind, err
}

func (k Kinds) ofArith(a Arith) (Kind, error) {
	left, err := k.quantity(a.Left)
	if err != nil {
		return "", err
	}
	right, err := k.quantity(a.Right)
	isLeftDate, isRightDate := left == DateKind, right == DateKind
	isScaling := a.Op != Add && a.Op != Sub
	addsToDate, takesFromNumber := a.Op == Add && isLeftDate, a.Op == Sub && left == NumberKind
	needsNumberOnRight := isScaling || addsToDate || takesFromNumber
	switch {
	case err != nil:
		return "", err
	case isScaling && isLeftDate:
		return "", wrongKind(a.Left, left, NumberKind)
	case isRightDate && needsNumberOnRight:
		return "", wrongKind(a.Right, right, NumberKind)
	case isScaling, takesFromNumber, a.Op == Sub && isRightDate:
		return NumberKind, nil
	case a.Op == Add && (isLeftDate || isRightDate):
		return DateKind, nil
	case right == UnknownKind:
		return UnknownKind, nil
	}
	return left, nil
}

// Compared returns the kind of the values that c compares, or says why they
// cannot be compared. A literal beside an attribute takes that attribute's kind.
func (k Kinds) Compared(c Compare) (Kind, error) {
	if IsLiteral(c.Left) {
		c = c.Swapped()
	}
	for _, side := range []Term{c.Left, c.Right} {
		if v, ok := side.(Var); ok && !v.IsNumber() {
			return "", fmt.Errorf("%s compares an element with a value; if %s is a value, put it in quotes: %s",
				c, v, Text(v))
		}
	}
	left, err := k.Of(c.Left)
	if err != nil || Is[Attr](c.Left) && IsLiteral(c.Right) {
		return left, err
	}
	right, err := k.Of(c.Right)
	switch {
	case err != nil || left == UnknownKind:
		return right, err
	case right == left || right == UnknownKind:
		return left, nil
	case Is[Text](c.Right):
		return "", wrongKind(c.Right, right, left)
	}
	return "", fmt.Errorf("%s compares a %s with a %s", c, left, right)
}

// Check says why the terms of a [Compare], [Missing] or [HasWord] make no sense, or returns nil.
func (k Kinds) Check(test Formula) (err error) {
	switch test := test.(type) {
	case Compare:
		_, err = k.Compared(test)
	case Missing:
		_, err = k.Of(test.Term)
	case HasWord:
		if !Is[Attr](test.Text) || !isWord(test.Word) {
			return fmt.Errorf("%s: %s", test, containsUsage)
		}
		err = k.expect(test.Text, TextKind)
	}
	return err
}

const containsUsage = `contains takes a text attribute and one word, as in contains(note(x), "refund")`
