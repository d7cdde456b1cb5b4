package table

import (
	"fmt"
	"slices"
	"strings"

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
	// OtherFiles are files to pass over in a folder of tables.
	OtherFiles []string
	// Training describes the tables that a model was fitted to. Tables that match
	// it are read as those were, and need not have the target column.
	Training *schema.Schema

	attributesOf *structure.Structure // see ForAttributes
}

// Hides reports whether the options hide a table, so that a reader may leave it without columns.
func (o Options) Hides(table string) bool {
	return slices.ContainsFunc(o.Ignore, func(name string) bool { return strings.EqualFold(name, table) })
}

func (o Options) isTarget(column string) bool {
	target := strings.ToLower(o.Target)
	column = strings.ToLower(column)
	followsTable := strings.HasSuffix(target, "."+column) && !isNumberOrDate(column)
	return column != "" && (target == column || followsTable)
}

// knownTable returns the known table if there is just one.
func (o Options) knownTable() *schema.Table {
	if o.Training == nil || len(o.Training.Tables) != 1 {
		return nil
	}
	return o.Training.Tables[0]
}

// described is a table whose description is being worked out.
type described struct {
	*schema.Table
	raw          *Table
	stem         string // see tableStem
	known        *schema.Table
	foldedKey    string // see folded; set when references are inferred
	knownColumns map[string]*schema.Column
	keyed        bool            // the Key is settled, even if it is empty
	fixed        map[string]bool // columns that may be in no inferred key or reference
	link         *bool           // set if a schema file or the known schema decides
	brokenKey    *Column         // named as the key, but with a gap or a repeat
	keyIndex     *keyIndex       // of the Key; made when first needed
}

// Column is that of schema.Table, but quick on a wide table.
func (t *described) Column(name string) *schema.Column {
	if i := t.raw.place(name); i >= 0 {
		return t.Columns[i]
	}
	return nil
}

type describer struct {
	db          *Database
	options     Options
	tables      []*described
	places      places[described]
	targetTable *described
	target      string // a column of targetTable
	statements  []statement
}

func (d *describer) table(name string) *described {
	return d.places.find(d.tables, name, func(t *described) string { return t.Name })
}

// Describe works out how db becomes a structure. A schema file counts most, then
// what the source declares, then the known schema, and last what names and values
// suggest. It adds notes to db, and may rename its tables and columns after the known ones.
func Describe(db *Database, o Options) (*schema.Schema, error) {
	d := &describer{db: db, options: o}
	for _, t := range db.Tables {
		defer t.forgetIndexes()
	}
	for _, pass := range []func() error{
		d.takeDeclarations, d.findTarget, d.readSchemaFile, d.checkKeys, d.infer, d.resolveReferences,
		d.markIDs, d.hideAndName, d.settleAllKinds, d.checkStatements, d.checkLinkTarget, d.noteUnreached,
	} {
		if err := pass(); err != nil {
			return nil, err
		}
	}
	s := &schema.Schema{Version: schema.Version, Source: db.Source}
	for _, t := range d.tables {
		s.Tables = append(s.Tables, t.Table)
	}
	if d.targetTable != nil {
		s.Target = &schema.Target{Table: d.targetTable.Name, Column: d.target}
	}
	return s, nil
}

func (d *describer) takeDeclarations() error {
	known, twins := d.matchKnown(), map[string]*Table{}
	for _, raw := range d.db.Tables {
		if twin := twins[raw.Name]; twin != nil {
			return fmt.Errorf("%s and %s both hold a table named %s", twin.File, raw.File, raw.Name)
		}
		twins[raw.Name] = raw
		t := &described{
			raw: raw, stem: tableStem(raw.Name), known: known[raw], keyed: raw.Key != nil, fixed: map[string]bool{},
		}
		t.Table = &schema.Table{Name: raw.Name, Path: raw.Path, Key: raw.Key}
		for _, c := range raw.Columns {
			t.Columns = append(t.Columns, &schema.Column{Name: c.Name, Kind: c.Kind, Storage: c.Storage})
		}
		for _, r := range raw.References {
			t.References = append(t.References, &schema.Reference{Columns: r.Columns, Table: r.Table, To: r.To})
		}
		d.tables = append(d.tables, t)
	}
	for _, t := range d.tables {
		if t.known != nil {
			t.follow(t.known)
		}
	}
	return nil
}

type tableColumn struct {
	table  *described
	column string
}

// findColumns returns the columns that a name stands for. It is COLUMN, TABLE.COLUMN
// or TABLE_COLUMN in any letter case, or the position in a lone table, such as c3.
func (d *describer) findColumns(name string) []tableColumn {
	for _, same := range []func(a, b string) bool{func(a, b string) bool { return a == b }, strings.EqualFold} {
		var found []tableColumn
		for _, t := range d.tables {
			for _, c := range t.Columns {
				if same(name, c.Name) || same(name, t.Name+"."+c.Name) || same(name, t.Name+"_"+c.Name) {
					found = append(found, tableColumn{t, c.Name})
				}
			}
		}
		if found != nil {
			return found
		}
	}
	if i, ok := position(name); ok && len(d.tables) == 1 && i < len(d.tables[0].Columns) {
		return []tableColumn{{d.tables[0], d.tables[0].Columns[i].Name}}
	}
	return nil
}

// isIgnored reports whether the options hide a column.
func (d *describer) isIgnored(t *described, column string) bool {
	return slices.ContainsFunc(d.options.Ignore, func(name string) bool {
		return slices.Contains(d.findColumns(name), tableColumn{t, column})
	})
}

// hint ends a message about an unknown column.
func (d *describer) hint(name string) string {
	if len(d.tables) == 1 && d.tables[0].raw.headless {
		return fmt.Sprintf("; %s has no header, so its columns are c1 to c%d", d.tables[0].raw.File, len(d.tables[0].Columns))
	}
	var names []string
	for _, t := range d.tables {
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

// checkKeys gives up a declared or known key whose values do not name the rows.
// SQLite, for one, admits NULL in a primary key.
func (d *describer) checkKeys() error {
	for _, t := range d.tables {
		if d.db.Partial || len(t.Key) == 0 {
			continue
		}
		key := t.raw.columns(t.Key)
		if row := d.db.fault(key...); row >= 0 {
			if len(key) == 1 && t.promisesKey(key[0]) && d.dropRepeats(t, key[0]) {
				continue
			}
			d.db.notef("%s: the key %s is missing or comes again, so the rows are numbered", t.raw.at(row),
				schema.List(t.Name, t.Key...))
			if len(key) == 1 && !t.fixed[t.Key[0]] {
				t.Column(t.Key[0]).Kind = schema.ID
			}
			t.Key, t.Inferred = nil, false
		}
	}
	return nil
}

// infer guesses foreign keys only where the source declares none.
func (d *describer) infer() error {
	if d.db.Partial {
		return nil
	}
	for _, t := range d.tables {
		d.inferKey(t)
	}
	if slices.ContainsFunc(d.db.Tables, func(t *Table) bool { return len(t.References) > 0 }) {
		return nil
	}
	for _, t := range d.tables {
		if err := d.checkBrokenKey(t); err != nil {
			return err
		}
	}
	d.inferReferences()
	return nil
}

// resolveReferences completes the foreign keys, and drops those that lead to no
// table, to a hidden one, or through the target.
func (d *describer) resolveReferences() error {
	for _, t := range d.tables {
		var kept []*schema.Reference
		for _, r := range t.References {
			parent := d.table(r.Table)
			if parent != nil && len(r.To) == 0 {
				r.To = parent.Key
			}
			if len(r.Columns) == 1 {
				t.Column(r.Columns[0]).Kind = schema.ID
			}
			switch {
			case parent != nil && d.options.Hides(parent.Name):
			case parent == nil || len(r.To) != len(r.Columns) || slices.Contains(parent.raw.columns(r.To), nil):
				d.db.notef("%s refers to a key of %s that does not exist, and is left out",
					schema.List(t.Name, r.Columns...), r.Table)
			case t == d.targetTable && slices.Contains(r.Columns, d.target):
			case parent == d.targetTable && slices.Contains(parent.raw.columns(r.To), parent.raw.Column(d.target)):
				for _, name := range r.Columns { // they are copies of the labels
					t.Column(name).Kind = schema.ID
				}
			default:
				r.Table, r.To = parent.Name, namesOf(parent.raw.columns(r.To))
				if !slices.ContainsFunc(kept, func(k *schema.Reference) bool {
					return k.Table == r.Table && slices.Equal(k.Columns, r.Columns)
				}) {
					kept = append(kept, r)
				}
			}
		}
		// Tuples of a link table follow its columns, in whatever order the source lists its keys.
		slices.SortStableFunc(kept, func(a, b *schema.Reference) int {
			return t.raw.place(a.Columns[0]) - t.raw.place(b.Columns[0])
		})
		t.References = kept
	}
	return nil
}

// isLink reports whether a table's rows are nothing but tuples of other rows. The
// target's rows are the examples, so they are always elements.
func (d *describer) isLink(t *described) bool {
	if len(t.References) < 2 || t == d.targetTable || d.referred(t) {
		return false
	}
	if t.link != nil {
		return *t.link
	}
	if len(t.Key) == 0 {
		return t.onlyRefers(t.raw.columnNames())
	}
	return t.onlyRefers(t.Key) && !slices.ContainsFunc(t.References, func(r *schema.Reference) bool {
		return slices.ContainsFunc(r.Columns, func(name string) bool { return !slices.Contains(t.Key, name) })
	})
}

// hideAndName drops the hidden tables, and names the columns that formulas may use.
func (d *describer) hideAndName() error {
	hidden, err := d.hiddenColumns()
	if err != nil {
		return err
	}
	d.tables = slices.DeleteFunc(d.tables, func(t *described) bool { return d.options.Hides(t.Name) })
	for _, t := range d.tables {
		t.References = slices.DeleteFunc(t.References, func(r *schema.Reference) bool {
			return slices.ContainsFunc(r.Columns, func(name string) bool { return hidden[tableColumn{t, name}] }) ||
				slices.Contains(d.options.Ignore, r.Name()) || slices.Contains(d.options.Ignore, t.Name+"_"+r.Name())
		})
	}
	taken, uses := map[string]int{}, map[string]int{}
	for _, t := range d.tables {
		t.Link, taken[t.Name] = d.isLink(t), 1
	}
	own := map[*schema.Symbol]string{}
	name := func(t *described, symbol *schema.Symbol, column string) {
		symbol.Full, own[symbol] = freeName(t.Name+"_"+column, taken), column
		uses[column]++
	}
	for _, t := range d.tables {
		for _, c := range t.Columns {
			if c.Kind != schema.ID && !hidden[tableColumn{t, c.Name}] {
				name(t, &c.Symbol, c.Name)
			}
		}
		for _, r := range t.References {
			if !t.Link {
				name(t, &r.Symbol, r.Name())
			}
		}
	}
	for symbol, column := range own {
		if uses[column] == 1 && taken[column] == 0 {
			symbol.Short = column
		}
	}
	return nil
}

// hiddenColumns returns the target and the ignored columns.
func (d *describer) hiddenColumns() (map[tableColumn]bool, error) {
	hidden := map[tableColumn]bool{{d.targetTable, d.target}: true}
	if d.targetTable != nil && d.options.Hides(d.targetTable.Name) {
		return nil, option.Errorf("{Ignore} hides %s, which holds the target", d.targetTable.Name)
	}
	for _, c := range d.copiesOfTarget() {
		hidden[c] = true
	}
	for _, name := range d.options.Ignore {
		found := d.findColumns(name)
		for _, c := range found {
			hidden[c] = true
		}
		isReference := slices.ContainsFunc(d.tables, func(t *described) bool {
			return slices.ContainsFunc(t.References, func(r *schema.Reference) bool {
				return name == r.Name() || name == t.Name+"_"+r.Name()
			})
		})
		if found == nil && d.table(name) == nil && !isReference && d.options.Training == nil {
			return nil, option.Errorf("{Ignore}: no table or column is named %q%s", name, d.hint(name))
		}
	}
	return hidden, nil
}

func (d *describer) settleAllKinds() error {
	for _, t := range d.tables {
		if err := d.settleKinds(t); err != nil {
			return err
		}
		for _, c := range t.Columns {
			d.matchKnownValues(t, c)
			d.composeAccents(t, c)
			if err := d.settleTruth(t, c); err != nil {
				return err
			}
		}
	}
	return nil
}
