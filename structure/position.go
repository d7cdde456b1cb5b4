package structure

// Position is an argument position of a relation. It holds names, so it means the same in every structure.
type Position struct {
	Relation string `json:"relation"`
	Arity    int    `json:"arity"`
	Argument int    `json:"argument"` // counted from 1
}

// Position returns the position of r's argument with that index, which is counted from 0.
func (r *Relation) Position(index int) Position { return Position{r.Name(), r.Arity(), index + 1} }
