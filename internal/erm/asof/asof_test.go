package asof_test

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"folearn/erm"
	"folearn/erm/learn"
	"folearn/internal/erm/asof"
	"folearn/logic"
	"folearn/logic/export"
	"folearn/structure"
	"folearn/structure/load"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

const tables = `
CREATE TABLE customer (id INTEGER PRIMARY KEY, joined DATE, plan TEXT);
CREATE TABLE review (id INTEGER PRIMARY KEY, customer_id INTEGER REFERENCES customer, held DATE, flagged TEXT);
CREATE TABLE remark (id INTEGER PRIMARY KEY, review_id INTEGER REFERENCES review, tone INTEGER);
CREATE TABLE purchase (id INTEGER PRIMARY KEY, buyer INTEGER REFERENCES customer, day DATE, amount INTEGER);
CREATE TABLE item (id INTEGER PRIMARY KEY, purchase_id INTEGER REFERENCES purchase, kind TEXT);
CREATE TABLE ticket (id INTEGER PRIMARY KEY, caller INTEGER REFERENCES customer, opened DATE, closed DATE);
CREATE TABLE refund (id INTEGER PRIMARY KEY, payee INTEGER REFERENCES customer, paid DATE);
CREATE TABLE knows (a INTEGER REFERENCES customer, b INTEGER REFERENCES customer, since DATE, PRIMARY KEY (a, b));
`

func day(n int) string { return time.Date(2024, 1, 1+n, 0, 0, 0, 0, time.UTC).Format(time.DateOnly) }

// shop returns the statements that fill a random database with reviewsEach reviews of each customer.
func shop(seed uint64, customers, reviewsEach int) string {
	random, text := rand.New(rand.NewPCG(seed, 0)), new(strings.Builder)
	insert := func(table, format string, values ...any) {
		fmt.Fprintf(text, "INSERT INTO "+table+" VALUES ("+format+");", values...)
	}
	const days = 16 // so few that rows often fall on an example's day
	purchases := 0
	for c := 1; c <= customers; c++ {
		insert("customer", "%d, '%s', 'plan%d'", c, day(random.IntN(days)-days/2), random.IntN(2))
		insert("knows", "%d, %d, '%s'", c, 1+random.IntN(customers), day(random.IntN(days)))
		held, isFlagged := 4+random.IntN(days-4), false
		for range 1 + random.IntN(4) {
			purchases++
			when, amount := random.IntN(days), random.IntN(100)
			isFlagged = isFlagged || when < held && amount > 60
			insert("purchase", "%d, %d, '%s', %d", purchases, c, day(when), amount)
			insert("item", "NULL, %d, 'kind%d'", purchases, random.IntN(2))
		}
		for k := range reviewsEach {
			id := (c-1)*reviewsEach + k + 1
			insert("review", "%d, %d, '%s', '%v'", id, c, day(held-k*random.IntN(3)), isFlagged)
			insert("remark", "NULL, %d, %d", id, random.IntN(3))
		}
		opened := random.IntN(days)
		insert("ticket", "NULL, %d, '%s', '%s'", c, day(opened), day(opened+random.IntN(6)))
	}
	for c := 1; c <= customers; c++ { // most refunds have no date
		insert("refund", "NULL, %d, iif(%[1]d %% 3 = 0, '%s', NULL)", c, day(random.IntN(days)))
	}
	return tables + text.String()
}

// forget deletes all that was unknown at the time of one review, which is written ID.
const forget = `
CREATE TEMP TABLE now AS SELECT held AS t, customer_id AS own FROM review WHERE id = ID;
DELETE FROM review WHERE held >= (SELECT t FROM now) AND id != ID;
DELETE FROM remark WHERE review_id NOT IN (SELECT id FROM review);
DELETE FROM purchase WHERE day >= (SELECT t FROM now);
DELETE FROM item WHERE purchase_id NOT IN (SELECT id FROM purchase);
DELETE FROM ticket WHERE opened >= (SELECT t FROM now);
UPDATE ticket SET closed = NULL WHERE closed >= (SELECT t FROM now);
DELETE FROM refund WHERE paid IS NULL OR paid >= (SELECT t FROM now);
DELETE FROM knows WHERE since >= (SELECT t FROM now);
DELETE FROM customer WHERE joined >= (SELECT t FROM now) AND id != (SELECT own FROM now);
UPDATE customer SET joined = NULL WHERE joined >= (SELECT t FROM now);
`

// open runs the statements in a new database, and reads it.
func open(t *testing.T, statements string, o load.Options) (*load.Dataset, *sql.DB) {
	path := filepath.Join(t.TempDir(), "shop.sqlite")
	db := must(sql.Open("sqlite", path))
	t.Cleanup(func() { _ = db.Close() })
	must(db.Exec("PRAGMA synchronous = OFF; BEGIN;" + statements + "COMMIT;"))
	o.Target = "review.flagged"
	return must(load.Open(t.Context(), path, o)), db
}

// learned returns the model that Fit makes of a formula, and the problem that it poses.
func learned(t *testing.T, d *load.Dataset, formula string, definitions ...logic.Definition) (m *erm.Model,
	p *learn.Problem) {
	o := erm.Options{Input: d.Options(), Learner: answering(formula, &p, definitions)}
	return must(erm.Fit(t.Context(), d.Structure, d.Examples, o)).Model, p
}

const mine = "customer_id(x1, c) & "

var formulas = []string{
	"exists c, z (" + mine + "buyer(z, c) & amount(z) > 50)",
	"exists c (" + mine + "!exists z (buyer(z, c) & day(z) >= held(x1) - 3))",
	"exists c (" + mine + "sum(z: amount(z)).(buyer(z, c)) > 60)",
	"exists c (" + mine + "held(x1) - max(z: day(z)).(buyer(z, c)) <= 2)",
	"exists c, z (" + mine + "caller(z, c) & missing(closed(z)))",
	"exists c, z (" + mine + "caller(z, c) & !(closed(z) - opened(z) < 3))",
	"exists c, z, i (" + mine + "buyer(z, c) & purchase_id(i, z) & kind(i) = \"kind1\")",
	"exists c, f (" + mine + "(knows(c, f) | knows(f, c)) & plan(f) = \"plan0\")",
	"exists c, r, z (" + mine + "customer_id(r, c) & review_id(z, r) & tone(z) = 2)",
	"exists c (" + mine + "joined(c) >= held(x1) - 6)",
	"exists c, z (" + mine + "payee(z, c))",
	"#(z).(kind(z) = \"kind0\") % 2 = 1",
	"sum(z: amount(z)).(true) % 2 = 1",
	"#(z).(held(z) >= \"2024-01-06\") % 2 = 1",
	"exists c (" + mine + "#(f).(reaches(c, f)) > 1)",
	"exists c (" + mine + "spender(c))",
	"quiet(x1)",
}

var definitions = []logic.Definition{
	must(logic.ParseDefinition("reaches(x, y) := closure(knows)")),
	must(logic.ParseDefinition("spender(x1) := exists z (buyer(z, x1) & amount(z) > 70)")),
	must(logic.ParseDefinition("quiet(r) := !exists c, z (customer_id(r, c) & buyer(z, c) & day(z) > held(r) - 5)")),
}

// The label that a model gives on the whole database is the one that its bare formula
// gives once the example's future is deleted. So is the result of its SQL.
func TestLabelsAreThoseOfThePast(t *testing.T) {
	for seed := range uint64(2) {
		statements := shop(seed, 8, 2)
		d, db := open(t, statements, load.Options{})
		var pasts []*structure.Structure
		for id := range d.Examples.Len() {
			past, _ := open(t, statements+strings.ReplaceAll(forget, "ID", fmt.Sprint(id+1)), load.Options{})
			pasts = append(pasts, past.Structure)
		}
		for _, text := range formulas {
			m, _ := learned(t, d, text, definitions...)
			if err := m.UnmarshalJSON(must(m.MarshalJSON())); err != nil {
				t.Fatal(err)
			}
			got, selected := must(m.Predict(t.Context(), d.Structure, d.Examples)), selectedBy(m, db)
			for i, past := range pasts {
				one := &load.Examples{Arity: 1, Names: d.Examples.Tuple(i), Labels: []string{""}}
				want := must(erm.NewModel(logic.MustParse(text), definitions...).Predict(t.Context(), past, one))[0]
				if got[i] != want || selected != nil && fmt.Sprint(selected[i+1]) != want {
					t.Errorf("seed %d: %s is %s of %s, in SQL %v; want %s", seed, text, got[i], one.Names,
						selected[i+1], want)
				}
			}
		}
	}
}

// selectedBy returns the keys that the model's SQL selects, or nil if it is recursive.
func selectedBy(m *erm.Model, db *sql.DB) map[int]bool {
	if m.Uses("reaches") {
		return nil
	}
	query := must(export.SQL(must(m.Concept()), export.SQLOptions{}))
	rows, selected := must(db.Query(query)), map[int]bool{}
	defer rows.Close()
	for id := 0; rows.Next(); selected[id] = true {
		must(0, rows.Scan(&id))
	}
	return selected
}

// A learner's view holds just the facts, and the values of their rows, that the past does.
func TestViewIsThePast(t *testing.T) {
	statements := shop(3, 6, 2)
	d, _ := open(t, statements, load.Options{})
	_, p := learned(t, d, "true")
	s := p.Structure
	for example := range p.Sample.Len() {
		past, _ := open(t, statements+strings.ReplaceAll(forget, "ID", fmt.Sprint(example+1)), load.Options{})
		for _, r := range s.Relations() {
			sees, then := p.View.Facts(r), past.Structure.Relation(r.Name(), r.Arity())
			for f := range structure.Fact(r.Len()) {
				tuple, exists := translate(s, past.Structure, r.Tuple(f))
				if got, want := sees == nil || sees(example, f), exists && then.Holds(tuple); got != want {
					t.Errorf("example %d: fact %d of %s is in view: %v, want %v", example, f, r.Name(), got, want)
				}
			}
		}
		for _, name := range []string{"joined", "held", "day", "opened", "closed"} {
			sees := p.View.Values(s.Attribute(name))
			for e := range s.Attribute(name).All() {
				if row, exists := past.Structure.Lookup(s.Name(e)); exists {
					if _, want := past.Structure.Attribute(name).Code(row); (sees == nil || sees(example, e)) != want {
						t.Errorf("example %d: %s of %s is in view: want %v", example, name, s.Name(e), want)
					}
				}
			}
		}
	}
}

// Customers who refer to each other in three ways have 16 paths from a review.
func TestViewFollowsManyPathsAsTheGuardsDo(t *testing.T) {
	const customers = 40
	random := rand.New(rand.NewPCG(1, 2))
	statements := `CREATE TABLE customer (id INTEGER PRIMARY KEY, joined DATE,
		a INTEGER REFERENCES customer, b INTEGER REFERENCES customer, c INTEGER REFERENCES customer);
		CREATE TABLE review (id INTEGER PRIMARY KEY, customer_id INTEGER REFERENCES customer, held DATE, flagged TEXT);`
	other := func() int { return 1 + random.IntN(customers) }
	for c := 1; c <= customers; c++ {
		statements += fmt.Sprintf("INSERT INTO customer VALUES (%d, '%s', %d, %d, iif(%[1]d > 9, %[5]d, NULL));",
			c, day(c), other(), other(), other())
		statements += fmt.Sprintf("INSERT INTO review VALUES (%d, %d, '%s', '%v');", c, other(), day(other()), c%2 == 0)
	}
	d, _ := open(t, statements, load.Options{})
	var p *learn.Problem
	must(erm.Fit(t.Context(), d.Structure, d.Examples, erm.Options{AsOf: "held", Learner: answering("true", &p, nil)}))
	rows := p.Structure.Relation("customer", 1)
	sees := p.View.Facts(rows)
	for f := range structure.Fact(rows.Len()) {
		name := p.Structure.Name(rows.Element(f, 0))
		for example, want := range must(p.Holds(t.Context(), logic.MustParse(fmt.Sprintf("customer(%q)", name)))) {
			if sees(example, f) != want {
				t.Errorf("example %d sees %s: %v, but by the guards %v", example, name, !want, want)
			}
		}
	}
}

func translate(from, to *structure.Structure, tuple []structure.Element) (same []structure.Element, exists bool) {
	for _, e := range tuple {
		other, found := to.Lookup(from.Name(e))
		if !found {
			return nil, false
		}
		same = append(same, other)
	}
	return same, true
}

func TestTheFutureDoesNotChangeWhatIsLearned(t *testing.T) {
	const isLate = " >= (SELECT max(held) FROM review)"
	statements := shop(4, 60, 1) + "UPDATE review SET held = min(held, '" + day(10) + "');" +
		"UPDATE review SET flagged = iif(EXISTS (SELECT 1 FROM purchase WHERE buyer = customer_id AND " +
		"day < held AND amount > 60), 'y', 'n');"
	var texts []string
	for _, change := range []string{
		"",
		"DELETE FROM purchase WHERE day" + isLate +
			"; DELETE FROM item WHERE purchase_id NOT IN (SELECT id FROM purchase);",
		"UPDATE purchase SET amount = 1000 * (SELECT flagged = 'y' FROM review WHERE customer_id = buyer) WHERE day" +
			isLate + ";",
	} {
		d, _ := open(t, statements+change, load.Options{})
		r := must(erm.Fit(t.Context(), d.Structure, d.Examples, erm.Options{Input: d.Options(), Rank: new(2)}))
		if texts = append(texts, r.Model.String()); r.Model.AsOf() != "review.held" || r.Train.Errors() > 3 {
			t.Errorf("%v as of %q makes %d errors", r.Model, r.Model.AsOf(), r.Train.Errors())
		}
	}
	if len(slices.Compact(slices.Clone(texts))) > 1 {
		t.Errorf("the formulas differ: %q", texts)
	}
}

func TestWhichDateIsTheTime(t *testing.T) {
	for _, c := range []struct{ change, choice, want string }{
		{"", "", "review.held"},
		{"", "none", ""},
		{"", "joined", "customer.joined"},
		{"", "2024-01-05", "2024-01-05"},
		{"UPDATE review SET held = '2020-01-01';", "", ""},
		{"ALTER TABLE review RENAME held TO signed_up;", "", ""},
		{"ALTER TABLE review ADD born DATE; UPDATE review SET born = date(held, '-30 years');", "", "review.held"},
		{"ALTER TABLE review ADD ended DATE; UPDATE review SET ended = held WHERE flagged = 'true';", "",
			"review.held"},
		{"ALTER TABLE review ADD sent DATE; UPDATE review SET sent = date(held, '+1 day');", "", "several"},
	} {
		d, _ := open(t, shop(5, 40, 1)+c.change, load.Options{})
		r, err := erm.Fit(t.Context(), d.Structure, d.Examples,
			erm.Options{AsOf: c.choice, Learner: answering("true", nil, nil)})
		got := "several"
		if _, several := errors.AsType[*asof.AmbiguousError](err); !several {
			got = must(r, err).Model.AsOf()
		}
		if got != c.want {
			t.Errorf("%q with the choice %q: as of %q, want %q", c.change, c.choice, got, c.want)
		}
	}
}

// A date that most rows lack hides the rows that could give an outcome away, but not products and the like.
func TestWhichRareDatesAreTimes(t *testing.T) {
	d, _ := open(t, `
CREATE TABLE brand (id INTEGER PRIMARY KEY, ended DATE);
CREATE TABLE product (id INTEGER PRIMARY KEY, brand_id INTEGER REFERENCES brand, ended DATE);
CREATE TABLE recall (id INTEGER PRIMARY KEY, product_id INTEGER REFERENCES product, ended DATE);
CREATE TABLE customer (id INTEGER PRIMARY KEY, ended DATE);
CREATE TABLE contract (id INTEGER PRIMARY KEY, customer_id INTEGER REFERENCES customer, ended DATE);
CREATE TABLE bill (id INTEGER PRIMARY KEY, contract_id INTEGER REFERENCES contract, product_id REFERENCES product);
CREATE TABLE review (id INTEGER PRIMARY KEY, customer_id INTEGER REFERENCES customer, ended DATE, flagged TEXT);
INSERT INTO brand VALUES (1, '2024-01-02'), (2, NULL), (3, NULL);
INSERT INTO product SELECT id, id, ended FROM brand;
INSERT INTO recall SELECT * FROM product;
INSERT INTO customer SELECT * FROM brand;
INSERT INTO contract SELECT * FROM product;
INSERT INTO bill SELECT id, id, id FROM brand;
INSERT INTO review SELECT *, id % 2 FROM product;`, load.Options{})
	var timed []string
	for _, table := range must(asof.TimelineOf(d.Structure)).Tables {
		if len(table.Time) > 0 {
			timed = append(timed, table.Name)
		}
	}
	if slices.Sort(timed); !slices.Equal(timed, []string{"contract", "recall"}) {
		t.Errorf("the tables with a time are %v", timed)
	}
}

func TestFoldsLearnFromThePast(t *testing.T) {
	d, _ := open(t, shop(6, 40, 2), load.Options{})
	var p *learn.Problem
	var ends []int64
	record := answering("true", &p, nil)
	o := erm.Options{Folds: 3, Horizon: new(1),
		Learner: func(ctx context.Context, problem *learn.Problem) (*learn.Hypothesis, error) {
			times, _ := problem.View.AsOf()
			ends = append(ends, slices.Max(times))
			return record(ctx, problem)
		}}
	r := must(erm.Fit(t.Context(), d.Structure, d.Examples, o))
	held, tested := d.Structure.Attribute("held"), r.Test.Examples()
	for i, fold := range r.Folds {
		later := 0 // than the labels that the fold learned from became known
		for _, time := range held.All() {
			if time > ends[1+i]+asof.Day {
				later++
			}
		}
		if later < tested || fold.Score.Examples() == 0 {
			t.Errorf("%d examples are tested from fold %d on, but only %d come after its labels", tested, i+1, later)
		}
		tested -= fold.Score.Examples()
	}
	if len(r.Folds) != 3 {
		t.Errorf("there are %d folds", len(r.Folds))
	}
}

// answering returns a learner that always gives one answer, and keeps its problem.
func answering(formula string, p **learn.Problem, d []logic.Definition) func(context.Context,
	*learn.Problem) (*learn.Hypothesis, error) {
	return func(_ context.Context, problem *learn.Problem) (*learn.Hypothesis, error) {
		if p != nil {
			*p = problem
		}
		return &learn.Hypothesis{Formula: logic.MustParse(formula), Definitions: d, Complete: true}, nil
	}
}
