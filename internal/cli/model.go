package cli

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"folearn/erm"
	"folearn/erm/remote"
	"folearn/internal/files"
	"folearn/internal/lists"
	"folearn/logic"
	"folearn/structure/load"
)

// readModel reads a MODEL argument: a saved model, a formula, or @FILE with a formula.
// As a model, a typed sentence gives every element the same label.
func readModel(arg string) (*erm.Model, error) {
	if arg == files.Stdin || files.Ext(arg) == ".json" || files.Exists(arg) {
		return erm.OpenModel(arg)
	}
	f, err := readFormula(arg)
	switch {
	case err == nil:
		return erm.NewModel(f), nil
	case strings.ContainsAny(arg, "@()=<> "):
		return nil, err
	}
	return nil, fmt.Errorf("%s: no such file, nor is it a formula", arg)
}

// defineFlag is embedded in the commands that take a typed formula in place of a model.
type defineFlag struct {
	Define []string `placeholder:"'NAME(x) := FORMULA'" sep:"none" help:"With a typed formula: a relation that it uses. Repeats."`
}

// modelOrSentence is readModel with the definitions of the flag. A typed sentence gets no variable.
func (f defineFlag) modelOrSentence(e *env, arg string) (*erm.Model, error) {
	m, err := readModel(arg)
	if err != nil {
		return nil, err
	}
	if !m.IsHandwritten() {
		return m, e.refuse("with a saved model, which carries its own", "define")
	}
	if len(logic.FreeVars(m.Rules[0].Formula)) == 0 {
		m.Variables = nil
	}
	return m, addDefinitions(m, f.Define)
}

// addDefinitions gives a typed model the values of --define, all of which it must use.
func addDefinitions(m *erm.Model, texts []string) (err error) {
	if m.Definitions, err = parseDefinitions(texts); err != nil {
		return err
	}
	used := m.UsedDefinitions()
	for _, d := range m.Definitions {
		if !slices.ContainsFunc(used, func(u logic.Definition) bool { return u.Name == d.Name }) {
			return usagef("--define has no effect: the formula does not use %s", logic.QuoteName(d.Name))
		}
	}
	return nil
}

// notStoredIn returns the definitions whose relations d does not hold already.
func notStoredIn(d *load.Dataset, definitions []logic.Definition) []logic.Definition {
	return lists.Filter(definitions, func(definition logic.Definition) bool {
		return !slices.Contains(d.Definitions, definition.String())
	})
}

// openFor is remote.OpenFor with the flags. The caller fetches with remote.ForModel, and must Close the dataset.
func (f *structureFlags) openFor(e *env, m *erm.Model, path string) (*load.Dataset, error) {
	o := f.options()
	o.Local, o.OnDamage = true, e.abortOnDamage
	defer e.progress.during("reading")()
	return unlessStopped(e.ctx, func() (*load.Dataset, error) {
		d, notes, err := remote.OpenFor(e.ctx, m, path, o)
		e.printNotes(notes)
		return d, err
	})
}

// asOfFlag is embedded in the commands that apply a model.
type asOfFlag struct {
	AsOf string `placeholder:"DATE" help:"Label as of this day, from what is dated before it. A typed formula also takes a column of dates."`
}

// setTime gives m the time of the flag, if there is one. sample names one tuple in d, or is nil.
func (f asOfFlag) setTime(e *env, m *erm.Model, d *load.Dataset, sample *load.Examples) error {
	if f.AsOf == "" {
		if m.Cutoff != nil && m.Cutoff.Date != "" {
			e.notef("Note: the labels are as of %s, the day that the model was fitted to; --as-of sets another.",
				m.Cutoff.Date)
		}
		return nil
	}
	if !m.IsHandwritten() {
		return m.SetAsOf(nil, nil, f.AsOf)
	}
	sample = cmp.Or(sample, d.Examples, d.Unlabelled)
	if sample == nil || sample.Len() == 0 {
		return m.SetAsOf(d.Structure, nil, f.AsOf)
	}
	s, elements, err := sample.Resolve(d.Structure)
	if err != nil {
		return err
	}
	return m.SetAsOf(s, elements, f.AsOf)
}

// askForDate adds a hint to the error of a model that lacks its as-of time.
func askForDate(err error) error {
	if errors.Is(err, erm.ErrNoDate) {
		return usagef("%v; give one day for all with --as-of DATE", err)
	}
	return err
}
