// Package sqlrows reads the rows of a query through database/sql.
package sqlrows

import (
	"cmp"
	"context"
	"database/sql"
)

// Each passes the rows of a query to visit, which must not keep them.
func Each[Cell any](ctx context.Context, tx *sql.Tx, query string, args []any, visit func([]Cell) error) error {
	rows, err := tx.QueryContext(ctx, query, args...)
	if err != nil {
		return err
	}
	defer rows.Close()
	names, err := rows.Columns()
	row, pointers := make([]Cell, len(names)), make([]any, len(names))
	for i := range row {
		pointers[i] = &row[i]
	}
	for err == nil && rows.Next() {
		if err = rows.Scan(pointers...); err == nil {
			err = visit(row)
		}
	}
	return cmp.Or(err, rows.Err())
}
