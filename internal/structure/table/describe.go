package table

import (
	"fmt"
	"slices"
	"strings"

	"folearn/internal/lists"
	"folearn/internal/option"
	"folearn/internal/structure/delimited"
	"folearn/internal/suggest"
	"folearn/structure"
	"folearn/structure/schema"
)

// Options say how to read a set of tables.
type Options struct {
	Target string   // COLUMN or TABLE.COLUMN: the labels
	Ignore []string // tables and columns to hide
	Schema string   // the path of a schema file
	// Header overrules the guess whether the first row of each table names its columns.
	Header delimited.Header
	// Training describes the tables that a model was fitted to. Tables that match
	// it are read as those were, and need not have the target column.
	Training *schema.Schema

	attributesOf *structure.Structure // see ForAttributes
}

// Hides reports whether the options hide a table, so that a reader may leave it without columns.
func (o Options) Hides(table string) bool {
	return slices.ContainsFunc(o.Ignore, func(name string) bool { return strings.EqualFold(name, table) })
}

// WasTrainedOn reports whether a table of the training has one of the columns, in any letter case.
func (o Options) WasTrainedOn(columns []string) bool {
	return slices.ContainsFunc(o.Training.Tables, func(t *schema.Table) bool {
		trained := indexByName(t.Columns, func(c *schema.Column) string { return c.Name })
		return slices.ContainsFunc(columns, func(name string) bool { return trained(plainName(name)) != nil })
	})
}

// draft is a table whose description is being worked out.
type draft struct {
	*schema.Table
	data    *Table
	fields  []*field
	field   func(name string) *field // in any letter case; nil if there is none
	trained *schema.Table            // as it was in training, or nil

	stem      string    // see tableStem
	place     int       // among the tables
	keyIndex  *keyIndex // of the Key; made when first needed
	keyGiven  bool      // the Key is not to be inferred, even if it is empty
	linkGiven *bool     // set if a schema file or the training decides whether it is a link table
	brokenKey *field    // named as the key, but with a gap or a repeat

	// See markJoins.
	isReferredTo bool
	isJoined     bool // to another table
}

// field is a column of a draft.
type field struct {
	*schema.Column
	table   *draft
	place   int // among the table's columns
	data    *Column
	trained *schema.Column // as it was in training, or nil

	kindGiven bool // so it may be in no inferred key or reference
	isTarget  bool
	isHidden  bool // from formulas: it is ignored, or is the target or a copy of that
}

func newDraft(data *Table) *draft {
	t := &draft{data: data, stem: tableStem(data.Name), keyGiven: data.Key != nil}
	t.Table = &schema.Table{Name: data.Name, Path: data.Path, Key: data.Key}
	for i, c := range data.Columns {
		t.Columns = append(t.Columns, &schema.Column{Name: c.Name, Kind: c.Kind, Storage: c.Storage})
		t.fields = append(t.fields, &field{Column: t.Columns[i], table: t, place: i, data: c})
	}
	t.field = indexByName(t.fields, func(c *field) string { return c.Name })
	for _, r := range data.References {
		t.References = append(t.References, new(*r))
	}
	return t
}

// columns returns the cells of the named columns, or nil if t lacks one of them.
func (t *draft) columns(names []string) (columns []*Column) {
	for _, name := range names {
		c := t.field(name)
		if c == nil {
			return nil
		}
		columns = append(columns, c.data)
	}
	return columns
}

// anyField reports whether one of the named columns passes the test.
func (t *draft) anyField(names []string, test func(*field) bool) bool {
	return slices.ContainsFunc(lists.Map(names, t.field), test)
}

func isTarget(c *field) bool  { return c.isTarget }
func isHidden(c *field) bool  { return c.isHidden }
func kindGiven(c *field) bool { return c.kindGiven }

type describer struct {
	*Database
	options     Options
	drafts      []*draft
	targetTable *draft
	target      string // a column of targetTable, which new rows for a model may lack
	statements  []statement
	draft       func(name string) *draft // in any letter case; nil if there is none

	// The tables that a column may be named after, while references are inferred.
	byStem, byKeyName map[string][]*draft
}

func draftName(t *draft) string { return t.Name }

// Describe works out how db becomes a structure. A schema file counts most, then
// what the source declares, then the training, and last what names and values suggest.
// It adds notes to db, and may rename its tables and columns after those of the training.
func Describe(db *Database, o Options) (*schema.Schema, error) {
	d := &describer{Database: db, options: o}
	for _, t := range db.Tables {
		defer t.forgetIndexes()
	}
	for _, pass := range []func() error{
		d.makeDrafts, d.findTarget, d.readSchemaFile, d.inferKeys, d.resolveReferences,
		d.markIDs, d.hide, d.settleKinds, d.checkStatements, d.checkLinkTarget,
	} {
		if err := pass(); err != nil {
			return nil, err
		}
	}
	d.noteUnreached()
	s := &schema.Schema{Version: schema.Version, Source: db.Source}
	s.Tables = lists.Map(d.drafts, func(t *draft) *schema.Table { return t.Table })
	if d.targetTable != nil {
		s.Target = &schema.Target{Table: d.targetTable.Name, Column: d.target}
	}
	return s, nil
}

// makeDrafts takes over what the source declares and what the training has settled.
func (d *describer) makeDrafts() error {
	trained, seen := d.matchTraining(), map[string]*Table{}
	for _, data := range d.Tables {
		if twin := seen[data.Name]; twin != nil {
			return fmt.Errorf("%s and %s both hold a table named %s", twin.File, data.File, data.Name)
		}
		seen[data.Name] = data
		t := newDraft(data)
		t.place = len(d.drafts)
		if trained[data] != nil {
			t.follow(trained[data])
		}
		d.drafts = append(d.drafts, t)
	}
	d.draft = indexByName(d.drafts, draftName)
	for _, name := range d.options.Ignore {
		for _, c := range d.findFields(name) {
			c.isHidden = true
		}
	}
	return nil
}

// findFields returns the columns that a name stands for. It is COLUMN, TABLE.COLUMN
// or TABLE_COLUMN in any letter case, or the position in a lone table, such as c3.
func (d *describer) findFields(name string) []*field {
	var exact, similar []*field
	for _, t := range d.drafts {
		for _, c := range t.fields {
			if slices.Contains(namesFor(t.Name, c.Name), name) {
				exact = append(exact, c)
			} else if NamesColumn(name, t.Name, c.Name) {
				similar = append(similar, c)
			}
		}
	}
	switch i, isPosition := position(name); {
	case exact != nil:
		return exact
	case similar == nil && isPosition && len(d.drafts) == 1 && i < len(d.drafts[0].fields):
		return d.drafts[0].fields[i : i+1]
	}
	return similar
}

// hint ends a message about an unknown column.
func (d *describer) hint(name string) string {
	if t := d.drafts[0]; len(d.drafts) == 1 && t.data.noHeader {
		return fmt.Sprintf("; %s has no header, so its columns are c1 to c%d", t.data.File, len(t.Columns))
	}
	var names []string
	for _, t := range d.drafts {
		for _, c := range t.Columns {
			if strings.Contains(name, ".") {
				names = append(names, t.Name+"."+c.Name)
			} else {
				names = append(names, c.Name, t.Name)
			}
		}
	}
	return suggest.Hint(name, slices.Values(names))
}

// resolveReferences completes the foreign keys, and drops those that lead to no
// table, to a hidden one, or through the target.
func (d *describer) resolveReferences() error {
	for _, t := range d.drafts {
		var kept []*schema.Reference
		for _, r := range t.References {
			isTwin := func(other *schema.Reference) bool { return other.Table == r.Table && madeOf(r.Columns)(other) }
			if d.resolve(t, r) && !slices.ContainsFunc(kept, isTwin) {
				kept = append(kept, r)
			}
		}
		// Tuples of a link table follow its columns, in whatever order the source lists its keys.
		slices.SortStableFunc(kept, func(a, b *schema.Reference) int {
			return t.field(a.Columns[0]).place - t.field(b.Columns[0]).place
		})
		t.References = kept
	}
	return nil
}

func (d *describer) resolve(t *draft, r *schema.Reference) (keep bool) {
	parent := d.draft(r.Table)
	if parent != nil && len(r.To) == 0 {
		r.To = parent.Key
	}
	if len(r.Columns) == 1 {
		t.field(r.Columns[0]).Kind = schema.ID
	}
	switch {
	case parent != nil && d.options.Hides(parent.Name):
	case parent == nil || len(parent.columns(r.To)) != len(r.Columns):
		from := schema.List(t.Name, r.Columns...)
		d.Notef("%s refers to a key of %s that does not exist, and is left out", from, r.Table)
	case t.anyField(r.Columns, isTarget):
	case parent.anyField(r.To, isTarget):
		for _, name := range r.Columns { // they are copies of the labels
			t.field(name).Kind = schema.ID
		}
	default:
		r.Table, r.To = parent.Name, namesOf(parent.columns(r.To))
		return true
	}
	return false
}

// hide drops the hidden tables and references, and gives formulas their names for the rest.
func (d *describer) hide() error {
	if d.targetTable != nil && d.options.Hides(d.targetTable.Name) {
		return option.Errorf("{Ignore} hides %s, which holds the target", d.targetTable.Name)
	}
	d.hideCopiesOfTarget()
	for _, name := range d.options.Ignore {
		found := d.findFields(name) != nil || d.draft(name) != nil
		for _, t := range d.drafts {
			isNamed := func(r *schema.Reference) bool { return len(r.Columns) > 1 && NamesColumn(name, t.Name, r.Name()) }
			found = found || slices.ContainsFunc(t.References, isNamed)
			t.References = slices.DeleteFunc(t.References, isNamed)
		}
		if !found && d.options.Training == nil {
			return option.Errorf("{Ignore}: no table or column is named %q%s", name, d.hint(name))
		}
	}
	d.drafts = slices.DeleteFunc(d.drafts, func(t *draft) bool { return d.options.Hides(t.Name) })
	d.draft = indexByName(d.drafts, draftName)
	for _, t := range d.drafts {
		t.References = slices.DeleteFunc(t.References, func(r *schema.Reference) bool {
			return t.anyField(r.Columns, isHidden)
		})
	}
	d.markJoins()
	d.nameSymbols()
	return nil
}

// nameSymbols gives each attribute and reference the name Table_column, and its own name too if that is unique.
func (d *describer) nameSymbols() {
	taken, uses := map[string]int{}, map[string]int{}
	for _, t := range d.drafts {
		t.Link, taken[t.Name] = d.isLink(t), 1
	}
	ownNames := map[*schema.Symbol]string{}
	name := func(t *draft, symbol *schema.Symbol, own string) {
		symbol.Full, ownNames[symbol] = freeName(t.Name+"_"+own, taken), own
		uses[own]++
	}
	for _, t := range d.drafts {
		for _, c := range t.fields {
			if c.Kind != schema.ID && !c.isHidden {
				name(t, &c.Symbol, c.Name)
			}
		}
		for _, r := range t.References {
			if !t.Link {
				name(t, &r.Symbol, r.Name())
			}
		}
	}
	for symbol, own := range ownNames {
		if uses[own] == 1 && taken[own] == 0 {
			symbol.Short = own
		}
	}
}

// isLink reports whether a table's rows are nothing but tuples of other rows. The
// target's rows are the examples, so they are always elements.
func (d *describer) isLink(t *draft) bool {
	switch {
	case len(t.References) < 2 || t == d.targetTable || t.isReferredTo:
		return false
	case t.linkGiven != nil:
		return *t.linkGiven
	case len(t.Key) == 0:
		return lists.All(namesOf(t.data.Columns), t.Refers)
	}
	return lists.All(t.fields, func(c *field) bool { return t.Refers(c.Name) == slices.Contains(t.Key, c.Name) })
}
