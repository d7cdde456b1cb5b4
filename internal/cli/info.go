package cli

import (
	"errors"
	"slices"
	"strings"

	"folearn/internal/erm/asof"
	"folearn/structure"
	"folearn/structure/load"
	"folearn/structure/schema"
)

func init() {
	register(command{name: "info", help: "Show what was read: relations, attributes, sizes and degrees.", group: groupData,
		order: 1, flags: &infoCmd{}})
}

type infoCmd struct {
	Structure string `arg:"" help:"A file, folder or database, or - for standard input."`
	Target    string `placeholder:"[TABLE.]COLUMN" help:"Read the labels from this column, as fit would."`
	Verify    bool   `help:"Check every byte of an index against its checksums."`
	structureFlags
	jsonFlag
}

func (*infoCmd) Help() string {
	return "For each argument position of a relation, \"distinct\" counts the elements that stand there, " +
		"and \"most\" the facts of the busiest one.\n\n" +
		examplesHelp("folearn info facts.pl", "folearn info shop.sqlite --target Customer.churned",
			"folearn info roads.folx --verify")
}

type infoReport struct {
	Format      string          `json:"format"`
	Elements    int             `json:"elements"`
	Facts       int             `json:"facts"`
	Degree      *degreeInfo     `json:"degree,omitempty"`
	Relations   []relationInfo  `json:"relations"`
	Attributes  []attributeInfo `json:"attributes"`
	Examples    *examplesInfo   `json:"examples,omitempty"`
	Definitions []string        `json:"definitions,omitempty"`
	Schema      *schema.Schema  `json:"schema,omitempty"`
	Times       []timeInfo      `json:"times,omitempty"`
	AsOf        string          `json:"as_of,omitempty"`
	Notes       []string        `json:"notes"`
	Verified    bool            `json:"verified,omitempty"`
}

// degreeInfo describes the Gaifman graph.
type degreeInfo struct {
	Edges int     `json:"edges"`
	Max   int     `json:"max"`
	Mean  float64 `json:"mean"`
}

type relationInfo struct {
	Name      string `json:"name"`
	Arity     int    `json:"arity"`
	Facts     int    `json:"facts"`
	Distinct  []int  `json:"distinct"`
	MaxDegree []int  `json:"max_degree"`
	Symmetric bool   `json:"symmetric"`
}

type attributeInfo struct {
	Name     string `json:"name"`
	Kind     string `json:"kind"`
	Relation string `json:"relation,omitempty"`
	Values   int    `json:"values"`
	Distinct int    `json:"distinct"`
	Min      string `json:"min,omitempty"`
	Max      string `json:"max,omitempty"`
}

type examplesInfo struct {
	Count      int            `json:"count"`
	Arity      int            `json:"arity"`
	Labels     map[string]int `json:"labels"`
	Unlabelled int            `json:"unlabelled"`
}

func (c *infoCmd) Run(e *env) error {
	e.stdout.forPeople = true
	o := c.options()
	o.Target, o.Local = c.Target, true
	d, err := openWith(e, c.Structure, o)
	if err != nil {
		return err
	}
	defer d.Close()
	if err := d.FetchSample(e.ctx); err != nil {
		return err
	}
	if c.Verify && d.Format != "index" {
		return usagef("--verify has no effect on input that is not an index")
	}
	if c.Verify {
		if err := d.Structure.Verify(); err != nil {
			return err
		}
	}
	report, err := describe(d)
	if err != nil {
		return err
	}
	report.Verified = c.Verify
	if c.JSON {
		return e.json(report)
	}
	return e.buffered(report.write)
}

// degreeLimit bounds the work of measuring the Gaifman graph, which no index stores.
const degreeLimit = 10_000_000

func describe(d *load.Dataset) (*infoReport, error) {
	s := d.Structure
	r := &infoReport{
		Format: d.Format, Elements: s.Size(), Definitions: d.Definitions, Examples: describeExamples(d),
		Relations: []relationInfo{}, Attributes: []attributeInfo{}, Notes: append([]string{}, s.Notes()...),
	}
	work := s.Size()
	for _, relation := range s.Relations() {
		r.Relations = append(r.Relations, describeRelation(relation))
		r.Facts += relation.Len()
		work += relation.Len() * relation.Arity() * (relation.Arity() - 1)
	}
	for _, a := range s.Attributes() {
		r.Attributes = append(r.Attributes, describeAttribute(a))
	}
	if work <= degreeLimit && s.Size() > 0 {
		r.Degree = describeDegrees(s)
	}
	var err error
	if r.Schema, err = schema.Of(s); err != nil {
		return nil, err
	}
	return r, r.addTimes(d)
}

func describeRelation(r *structure.Relation) relationInfo {
	info := relationInfo{
		Name: r.Name(), Arity: r.Arity(), Facts: r.Len(), Symmetric: r.Symmetric(), Distinct: []int{}, MaxDegree: []int{},
	}
	for position := range r.Arity() {
		info.Distinct = append(info.Distinct, r.Distinct(position))
		info.MaxDegree = append(info.MaxDegree, r.MaxDegree(position))
	}
	return info
}

func describeAttribute(a *structure.Attribute) attributeInfo {
	info := attributeInfo{Name: a.Name(), Kind: a.Kind().String(), Values: a.Len(), Distinct: a.Distinct()}
	if a.Relation() != nil {
		info.Relation = a.Relation().Name()
	}
	if least, most := a.Range(); a.Len() > 0 {
		info.Min, info.Max = a.Format(least), a.Format(most)
	}
	return info
}

func describeDegrees(s *structure.Structure) *degreeInfo {
	var info degreeInfo
	var neighbours []structure.Element
	for e := range structure.Element(s.Size()) {
		neighbours = s.Neighbours(e, neighbours[:0])
		info.Edges += len(neighbours)
		info.Max = max(info.Max, len(neighbours))
	}
	info.Mean = float64(info.Edges) / float64(s.Size())
	info.Edges /= 2
	return &info
}

func describeExamples(d *load.Dataset) *examplesInfo {
	if d.Examples == nil {
		return nil
	}
	info := &examplesInfo{Count: d.Examples.Len(), Arity: d.Examples.Arity, Labels: map[string]int{}}
	for _, label := range d.Examples.Labels {
		info.Labels[label]++
	}
	if d.Unlabelled != nil {
		info.Unlabelled = d.Unlabelled.Len()
	}
	return info
}

// timeInfo says where the rows of a table have their time from.
type timeInfo struct {
	Table   string   `json:"table"`
	Columns []string `json:"columns,omitempty"` // of which the earliest counts
	From    []string `json:"from,omitempty"`    // the tables that its rows belong to
}

// addTimes adds the tables' times, if any has one, and the as-of time that fit would choose.
func (r *infoReport) addTimes(d *load.Dataset) error {
	timeline, err := asof.TimelineOf(d.Structure)
	if err != nil || !slices.ContainsFunc(timeline.Tables, (*asof.Table).IsTimed) {
		return err
	}
	for _, t := range timeline.Tables {
		info := timeInfo{Table: t.Name}
		for _, name := range t.Time {
			if _, column := r.Schema.Attribute(name); column != nil {
				name = column.Name
			}
			info.Columns = append(info.Columns, name)
		}
		for _, reference := range t.References {
			if reference.Belongs && !slices.Contains(info.From, reference.Table) {
				info.From = append(info.From, reference.Table)
			}
		}
		r.Times = append(r.Times, info)
	}
	if d.Examples == nil || d.Examples.Len() == 0 || r.Schema == nil {
		return nil
	}
	s, tuples, err := d.Examples.Resolve(d.Structure)
	if err != nil {
		return err
	}
	cutoff, err := asof.Choose(s, asof.Examples{Arity: d.Examples.Arity, Tuples: tuples}, asof.Automatic)
	if ambiguous, ok := errors.AsType[*asof.AmbiguousError](err); ok {
		r.AsOf, err = strings.Join(ambiguous.Columns, " or "), nil
	} else if cutoff != nil {
		r.AsOf = cutoff.Title(r.Schema)
	}
	return err
}
