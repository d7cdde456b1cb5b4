package remote

import (
	"errors"
	"testing"

	"folearn/erm"
	"folearn/internal/pgtest"
	"folearn/logic"
	"folearn/structure/load"
)

// On a long chain the surroundings end, and a formula that goes further must not be scored on them.
func TestFormulaBeyondTheFetchedRows(t *testing.T) {
	server := pgtest.Start(t)
	server.Exec(t,
		`CREATE TABLE link (id numeric PRIMARY KEY, next numeric, label boolean, ballast text DEFAULT repeat('x', 1000));
		INSERT INTO link SELECT i, i + 1.0, CASE WHEN i <= 2 THEN i = 1 END FROM generate_series(1, 3000) i;
		ALTER TABLE link ADD FOREIGN KEY (next) REFERENCES link NOT VALID`)
	d, err := load.Open(t.Context(), server.Address, load.Options{Target: "label", Local: true})
	if err != nil {
		t.Fatal(err)
	}
	defer d.Close()
	if err := d.FetchTarget(t.Context(), true); err != nil {
		t.Fatal(err)
	}
	o, _, err := prepare(t.Context(), d, d.Examples, erm.Options{})
	if err != nil || o.Rank == nil {
		t.Fatal(o.Rank, err)
	}
	// path says that a path of the given length starts at x1.
	path := func(length int) (f logic.Formula) {
		name := func(i int) logic.Var { return logic.Var(string(rune('x'-i)) + "1") }
		f = logic.Truth(true)
		for i := length; i > 0; i-- {
			f = logic.Exists{Vars: []logic.Var{name(i)},
				Body: logic.And{logic.Atom{Relation: "next", Args: logic.Terms(name(i-1), name(i))}, f}}
		}
		return f
	}
	if err := o.CheckFormula(path(*o.Rank), nil); err != nil {
		t.Errorf("a formula within the rank: %v", err)
	}
	if err := o.CheckFormula(path(*o.Rank+1), nil); !errors.Is(err, errOutside) {
		t.Errorf("a formula beyond the rank: %v", err)
	}
}
