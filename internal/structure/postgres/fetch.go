package postgres

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/jackc/pgx/v5/pgconn"

	"folearn/internal/lists"
	"folearn/internal/structure/table"
	"folearn/structure/schema"
)

const (
	// batchKeys is the most values in one look-up.
	batchKeys = 20_000
	// probeKeys is how many values show whether a look-up will pass its limit.
	probeKeys = 16
	// scanBytes is the size from which a table is worth a note if it lacks an index.
	scanBytes = 32 << 20
	// noLimit lets a look-up return any number of rows.
	noLimit = -1
)

// errTooMany says that a look-up has passed its limit.
var errTooMany = errors.New("too many rows")

// serverTable is a table and the rows fetched from it.
type serverTable struct {
	*table.Table
	described *schema.Table // nil if the table is hidden
	sql       string
	bytes     int64
	types     map[string]string // to which values are cast, for each column
	indexed   []string          // the first columns of the indexes

	atHand     map[string]bool // by RowID
	lookups    map[string]*lookup
	complete   bool
	joinFilter string // a further condition on the rows that a join fetches
}

// lookup finds rows by the values of some columns.
type lookup struct {
	columns []*table.Column
	unique  bool
	rows    map[string][]int32 // among the first `entered` rows
	entered int
	asked   map[string]bool // the values for which all rows are at hand
}

func (t *serverTable) column(name string) *table.Column {
	if i := slices.IndexFunc(t.RowID, func(c *table.Column) bool { return c.Name == name }); i >= 0 {
		return t.RowID[i]
	}
	return t.Column(name)
}

// keyOf joins a row's values in some columns by NUL, which no text in PostgreSQL holds.
func keyOf(columns []*table.Column, row int32) (key string, ok bool) {
	for i, c := range columns {
		cell, ok := c.Cell(int(row))
		if !ok {
			return "", false
		} else if i > 0 {
			cell = key + "\x00" + cell
		}
		key = cell
	}
	return key, true
}

// lookup returns the look-up by some columns, with all rows at hand entered.
func (t *serverTable) lookup(columns []string) *lookup {
	name := strings.Join(columns, "\x00")
	l := t.lookups[name]
	if l == nil {
		l = &lookup{columns: lists.Map(columns, t.column), unique: slices.Equal(columns, t.Key)}
		l.rows, l.asked = map[string][]int32{}, map[string]bool{}
		t.lookups[name] = l
	}
	for ; l.entered < t.Len(); l.entered++ {
		if key, ok := keyOf(l.columns, int32(l.entered)); ok {
			l.rows[key] = append(l.rows[key], int32(l.entered))
		}
	}
	return l
}

// lacking returns the keys for which rows may be left on the server.
func (t *serverTable) lacking(columns, keys []string) []string {
	if t.complete {
		return nil
	}
	l := t.lookup(columns)
	return slices.DeleteFunc(slices.Clone(keys), func(key string) bool {
		return l.asked[key] || l.unique && l.rows[key] != nil
	})
}

// find returns the rows whose columns have one of the distinct keys.
func (s *Source) find(ctx context.Context, t *serverTable, columns, keys []string) ([]int32, error) {
	return s.findSome(ctx, t, columns, keys, "", noLimit)
}

// findSome is find with a further condition, which starts with AND. If more than limit
// rows must be fetched, it keeps none of them and returns errTooMany.
func (s *Source) findSome(
	ctx context.Context, t *serverTable, columns, keys []string, also string, limit int,
) ([]int32, error) {
	lacking := t.lacking(columns, keys)
	if len(lacking) > 0 {
		s.noteScan(t, columns)
	}
	if limit != noLimit && len(lacking) > 0 {
		if err := s.probe(ctx, t, columns, lacking, limit); err != nil {
			return nil, err
		}
	}
	var fetched []record
	for batch := range slices.Chunk(lacking, batchKeys) {
		condition, args := t.among(columns, batch)
		condition += also
		if limit != noLimit {
			condition += " LIMIT " + strconv.Itoa(limit+1-len(fetched))
		}
		records, err := s.selectRows(ctx, t, condition, args)
		fetched = append(fetched, records...)
		if err != nil {
			return nil, err
		} else if limit != noLimit && len(fetched) > limit {
			return nil, errTooMany
		}
	}
	s.keep(t, fetched)
	l := t.lookup(columns)
	for _, key := range lacking {
		l.asked[key] = also == "" || !l.unique // a row that was left out may yet be asked for by its key
	}
	var rows []int32
	for _, key := range keys {
		rows = append(rows, l.rows[key]...)
	}
	return rows, nil
}

// probe counts the rows of a few keys, so that a hub costs little to find out.
func (s *Source) probe(ctx context.Context, t *serverTable, columns, keys []string, limit int) error {
	if len(keys) <= probeKeys || !t.hasIndex(columns) {
		return nil
	}
	var few []string
	for i := range probeKeys {
		few = append(few, keys[i*len(keys)/probeKeys])
	}
	most, found := 2*limit*probeKeys/len(keys)+probeKeys, 0
	condition, args := t.among(columns, few)
	query := fmt.Sprintf("SELECT FROM %s WHERE %s%s LIMIT %d", t.sql, condition, t.joinFilter, most+1)
	err := s.query(ctx, query, args, func([][]byte) { found++ })
	if err == nil && found > most {
		return errTooMany
	}
	return err
}

func (t *serverTable) hasIndex(columns []string) bool {
	return slices.ContainsFunc(columns, func(name string) bool {
		return name == "ctid" || slices.Contains(t.indexed, name)
	})
}

func (s *Source) noteScan(t *serverTable, columns []string) {
	note := schema.List(t.Name, columns...) + " has no index, so each look-up reads the whole table on the server"
	if t.bytes >= scanBytes && !t.hasIndex(columns) && !slices.Contains(s.notes, note) {
		s.notes = append(s.notes, note)
	}
}

// among returns the condition that the columns have one of the keys. The values go
// as parameters, one array for each column.
func (t *serverTable) among(columns, keys []string) (condition string, args [][]byte) {
	args = make([][]byte, len(columns))
	escape := strings.NewReplacer(`\`, `\\`, `"`, `\"`)
	for _, key := range keys {
		for i, value := range strings.SplitN(key, "\x00", len(columns)) {
			args[i] = append(append(append(args[i], `,"`...), escape.Replace(value)...), '"')
		}
	}
	var names, arrays []string
	for i, name := range columns {
		args[i] = append(args[i], '}')
		args[i][0] = '{'
		names = append(names, quote(name))
		arrays = append(arrays, fmt.Sprintf("$%d::%s[]", i+1, t.types[name]))
	}
	if len(columns) == 1 {
		return fmt.Sprintf("%s = ANY(%s)", names[0], arrays[0]), args
	}
	return fmt.Sprintf("(%s) IN (SELECT * FROM unnest(%s))", strings.Join(names, ", "), strings.Join(arrays, ", ")), args
}

// record is a row as the server sent it: the Columns and then the RowID, with nil for NULL.
type record [][]byte

// selection lists the columns to fetch. One that is hidden stays on the server.
func (s *Source) selection(t *serverTable) string {
	var list []string
	for _, c := range slices.Concat(t.Columns, t.RowID) {
		switch {
		case !s.needs(t, c.Name):
			list = append(list, "NULL")
		case t.types[c.Name] == "numeric" || c.Storage == schema.AsMoney: // so that the keys 1.0 and 1 match
			list = append(list, "trim_scale("+quote(c.Name)+"::numeric)::text")
		case c.Storage == schema.AsInterval && t.described.Column(c.Name).Kind == schema.Number:
			list = append(list, "(extract(epoch FROM "+quote(c.Name)+")::float8 / 86400)::text")
		default:
			list = append(list, quote(c.Name)+"::text")
		}
	}
	return strings.Join(list, ", ")
}

func (s *Source) needs(t *serverTable, column string) bool {
	c, target := t.described.Column(column), s.schema.Target
	isKey := slices.Contains(t.described.Key, column) || slices.Contains(t.Key, column)
	isTarget := target != nil && *target == (schema.Target{Table: t.Name, Column: column})
	if isVisible := c == nil || c.Full != ""; isVisible || isKey || isTarget || t.described.Refers(column) {
		return true
	}
	mayBeKey := c.Storage != schema.AsOther || t.types[column] == "uuid"
	if s.whole && c.Kind == schema.ID && mayBeKey { // the database may declare no keys
		return true
	}
	return slices.ContainsFunc(s.schema.Tables, func(child *schema.Table) bool {
		return slices.ContainsFunc(child.References, func(r *schema.Reference) bool {
			return r.Table == t.Name && slices.Contains(r.To, column)
		})
	})
}

func (s *Source) selectRows(ctx context.Context, t *serverTable, condition string, args [][]byte) ([]record, error) {
	var records []record
	var text []byte // many cells share one array, since the driver reuses its own
	query := fmt.Sprintf("SELECT %s FROM %s WHERE %s", s.selection(t), t.sql, condition)
	err := s.query(ctx, query, args, func(row [][]byte) {
		records = append(records, lists.Map(row, func(cell []byte) []byte {
			if cell == nil {
				return nil
			}
			if len(text)+len(cell) >= cap(text) {
				text = make([]byte, 0, len(cell)+16<<10)
			}
			text = append(text, cell...)
			return text[len(text)-len(cell):]
		}))
	})
	return records, err
}

// fetchWhere fetches the rows of a table that meet a condition.
func (s *Source) fetchWhere(ctx context.Context, t *serverTable, condition string) error {
	records, err := s.selectRows(ctx, t, condition, nil)
	if err == nil {
		s.keep(t, records)
	}
	return err
}

// keep adds the records that are new. It sorts them by key first, so that no
// result depends on the plan that the server chose.
func (s *Source) keep(t *serverTable, records []record) {
	columns := slices.Concat(t.Columns, t.RowID)
	order := lists.Map(t.described.Identity(), func(name string) int { return slices.Index(columns, t.column(name)) })
	slices.SortFunc(records, func(a, b record) (sign int) {
		for _, i := range order {
			sign = cmp.Or(sign, len(a[i])-len(b[i]), bytes.Compare(a[i], b[i]))
		}
		return sign
	})
	for _, r := range records {
		id := string(bytes.Join(r[len(t.Columns):], nil))
		if t.atHand[id] {
			continue
		}
		t.atHand[id] = true
		s.fetched++
		for i, c := range columns {
			if r[i] == nil {
				c.AddNull()
			} else {
				c.AddBytes(r[i])
			}
		}
	}
}

// findWritten is find for keys that people wrote, which may not even be values of
// the columns' types. Such a key has no row.
func (s *Source) findWritten(ctx context.Context, t *serverTable, columns, keys []string) ([]int32, error) {
	if len(t.lacking(columns, keys)) == 0 {
		return s.find(ctx, t, columns, keys)
	}
	if err := s.run(ctx, "SAVEPOINT typed"); err != nil {
		return nil, err
	}
	rows, err := s.find(ctx, t, columns, keys)
	const dataException = "22"
	if fault, ok := errors.AsType[*pgconn.PgError](err); !ok || !strings.HasPrefix(fault.Code, dataException) {
		return rows, cmp.Or(err, s.run(ctx, "RELEASE typed"))
	}
	if err := s.run(ctx, "ROLLBACK TO typed; RELEASE typed"); err != nil || len(keys) == 1 {
		return nil, err
	}
	for half := range slices.Chunk(keys, (len(keys)+1)/2) {
		more, err := s.findWritten(ctx, t, columns, half)
		rows = append(rows, more...)
		if err != nil {
			return nil, err
		}
	}
	return rows, nil
}
