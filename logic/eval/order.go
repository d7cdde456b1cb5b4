package eval

import (
	"fmt"

	"folearn/logic"
)

// ordered compares two elements by their places in a string or tree.
func (r *resolver) ordered(c logic.Compare, _, _ slot) *cond {
	panic(abort{fmt.Errorf("%s: only the elements of a string or tree have an order; compare their attributes instead", c)})
}
