package constraint

import (
	"encoding/json"
	"fmt"
	"strings"

	"folearn/internal/jsonfile"
	"folearn/querylearn/constraint/internal/expr"
)

// Problem is the variables of a model to be learned, and the language of its constraints.
type Problem struct {
	Variables Variables `json:"variables"`
	// Language holds patterns over the letters a to d, such as "a != b" and "abs(a - b) = 1".
	// Each applies to every choice of variables, in every order. None means the six comparisons.
	Language []string `json:"language"`
}

// ReadProblem reads a problem from a JSON file.
func ReadProblem(path string) (*Problem, error) { return jsonfile.Read(path, ParseProblem) }

// ParseProblem is like [ReadProblem] for the contents of a file.
func ParseProblem(data []byte) (*Problem, error) {
	p := &Problem{}
	if err := jsonfile.Decode(data, p); err != nil {
		return nil, err
	}
	err := eachMember(data, "a problem", func(name string, _ json.RawMessage) error {
		if p.Language == nil && !strings.EqualFold(name, "variables") {
			return fmt.Errorf(`it has %q but no "language"`, name)
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	for _, pattern := range p.Language {
		if _, err := expr.Parse(pattern); err != nil {
			return nil, fmt.Errorf("pattern %.80q: %w", pattern, err)
		}
	}
	return p, p.Variables.validate()
}
