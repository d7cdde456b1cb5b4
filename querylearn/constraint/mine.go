package constraint

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"folearn/internal/lists"
	"folearn/querylearn/constraint/internal/expr"
	"folearn/querylearn/constraint/internal/mine"
	"folearn/querylearn/constraint/internal/shape"
)

// maxMinedVariables bounds the size of an example to mine from.
const maxMinedVariables = 2500

// MineOptions adjusts [Mine]. The zero value tries global constraints and quantified rules, and has the
// default search describe the non-solutions that those accept.
type MineOptions struct {
	NoGlobals bool
	NoRules   bool
	NoSearch  bool
	// Soft lets up to a fifth of the solutions be wrong, and gives each rule a weight. That is also
	// done unasked if all but a few solutions obey a common rule, unless Exact is set.
	Soft, Exact bool
}

// Mined is a mined model, at the largest size of the solutions.
type Mined struct {
	*Model
	// Perhaps holds rules that the solutions obey and the model does not imply, but that could be chance.
	Perhaps []string `json:"perhaps,omitempty"`
	// SetAside names the solutions that were taken to be wrong, each with a rule or range that it breaks.
	SetAside []string `json:"set_aside,omitempty"`
	// Unused names the given tables and relations that no rule needs.
	Unused []string `json:"unused,omitempty"`
}

// Mine finds the most specific model that the solutions support, from as little as one.
// The examples may have different sizes, and bring different data. Non-solutions add the rules that
// it takes to reject them, if it finds such rules: [Model.Score] tells.
func Mine(ctx context.Context, examples []*Examples, o MineOptions) (*Mined, error) {
	instances, given, err := instancesOf(examples, o.Soft)
	if err != nil {
		return nil, err
	}
	result, err := mine.Mine(ctx, instances, mine.Options(o))
	if err != nil {
		return nil, err
	}
	mined := &Mined{
		Model: &Model{Definitions: result.Definitions, Arrays: result.Arrays, Rules: []string{}}, Perhaps: result.Perhaps,
	}
	for i, rule := range result.Rules {
		if result.Soft {
			mined.Soft = append(mined.Soft, SoftRule{rule, result.Weights[i]})
		} else {
			mined.Rules = append(mined.Rules, rule)
		}
	}
	for _, head := range result.Given {
		line, _ := writeGivenLine(head, given)
		mined.Given = append(mined.Given, line)
	}
	mined.Unused = lists.Filter(given.Names(), func(name string) bool {
		_, isNumber := given.Numbers[name]
		return !isNumber && !slices.Contains(lists.Map(result.Given, givenName), name)
	})
	for i := 0; i < len(examples) && result.Soft; i++ {
		if err := mined.noteSetAside(examples[i]); err != nil {
			return nil, err
		}
	}
	return mined, nil
}

// instancesOf groups the examples. The instances with a solution come first, by size, and given is the data of
// the largest of those.
func instancesOf(examples []*Examples, keepRepeats bool) (instances []mine.Instance, given expr.Data, err error) {
	for _, x := range examples {
		if instances, err = addInstance(instances, x); err != nil {
			return nil, given, err
		}
	}
	var solved, unsolved []mine.Instance
	for _, in := range instances {
		// The order of a file must not matter, and repeats are no further evidence.
		slices.SortFunc(in.Solutions, slices.Compare)
		if !keepRepeats {
			in.Solutions = slices.CompactFunc(in.Solutions, slices.Equal)
		}
		if len(in.Solutions) > 0 {
			solved = append(solved, in)
		} else if len(in.Given.Names()) > 0 { // without a solution, only its data tells its ranges
			unsolved = append(unsolved, in)
		}
	}
	if len(solved) == 0 {
		return nil, given, errors.New("mining needs at least one solution")
	}
	slices.SortStableFunc(solved, func(a, b mine.Instance) int { return len(a.Layout.Names) - len(b.Layout.Names) })
	return append(solved, unsolved...), solved[len(solved)-1].Given, nil
}

func (m *Mined) noteSetAside(x *Examples) error {
	score, err := m.Score(x)
	if err != nil {
		return err
	}
	for i, row := range x.Rows {
		if score.Broken[i] != "" && (row.Label == Solution || row.Label == Unlabelled) {
			m.SetAside = append(m.SetAside, fmt.Sprintf("%s: %s breaks %s", x.Path, row.Place, score.Broken[i]))
		}
	}
	return nil
}

// addInstance adds examples to the instance with their variables and data.
func addInstance(instances []mine.Instance, x *Examples) ([]mine.Instance, error) {
	if x.onlyTests() {
		return instances, nil
	}
	if len(x.Variables) > maxMinedVariables {
		return nil, fmt.Errorf("%s: an example to mine from has at most %d values, not %d",
			x.Path, maxMinedVariables, len(x.Variables))
	}
	var given expr.Data
	if x.Given != nil {
		given = x.Given.data
	}
	layout := x.Variables.layout()
	if err := checkGiven(given, layout, instances); err != nil {
		return nil, fmt.Errorf("%s: %w", x.Path, err)
	}
	at := slices.IndexFunc(instances, func(in mine.Instance) bool {
		return slices.Equal(in.Layout.Names, layout.Names) && reflect.DeepEqual(in.Given, given)
	})
	if at < 0 {
		at = len(instances)
		instances = append(instances, mine.Instance{Layout: layout, Given: given})
	}
	in, hull := &instances[at], x.Variables
	if x.Declared {
		in.Ranges = x.Variables.ranges()
	}
	for _, row := range x.Rows {
		if open := slices.Index(row.Values, Unset); open >= 0 && row.Label != Test {
			return nil, fmt.Errorf("%s: %s: %s has no value, and mining needs whole examples",
				x.Path, row.Place, x.Variables[open].Name)
		}
		switch row.Label {
		case NonSolution:
			in.NonSolutions = append(in.NonSolutions, row.Values)
		case Solution, Unlabelled:
			in.Solutions = append(in.Solutions, row.Values)
		case Test:
		}
	}
	if !x.Declared && len(in.Solutions) > 0 {
		all := slices.Concat(in.Solutions...)
		hull = Variables{{"values", slices.Min(all), slices.Max(all)}}
		if (hull[0].High-hull[0].Low+1)*len(x.Variables) > maxValues {
			return nil, fmt.Errorf("%s: the ranges have more than %d values in all", x.Path, maxValues)
		}
	}
	if err := hull.validate(); err != nil {
		return nil, fmt.Errorf("%s: %w", x.Path, err)
	}
	return instances, nil
}

// checkGiven makes sure that data is like that of the earlier instances, and shares no name with a variable.
func checkGiven(given expr.Data, layout *shape.Layout, earlier []mine.Instance) error {
	for _, a := range layout.Arrays {
		if slices.Contains(given.Names(), a.Name) {
			return fmt.Errorf("%s is both given and a variable", a.Name)
		}
	}
	for _, in := range earlier {
		for _, name := range slices.Concat(in.Given.Names(), given.Names()) {
			here, before := given.Kind(name), in.Given.Kind(name)
			// An empty relation has any number of arguments.
			if !strings.HasPrefix(here, before) && !strings.HasPrefix(before, here) {
				return fmt.Errorf("%s is %s here, and %s in earlier examples", name, here, before)
			}
		}
	}
	return nil
}
