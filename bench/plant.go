package bench

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"

	"folearn/erm/learn"
	"folearn/logic"
	"folearn/logic/eval"
	"folearn/structure"
	"folearn/structure/load"
)

// MaxExamples is the most examples that a [Planting] draws.
const MaxExamples = 20_000_000

const (
	nearParameter = 0.1 // the share of draws that start at a parameter, so that it matters
	nearPair      = 0.8 // the share of longer tuples whose elements are close
	drawRounds    = 20  // of drawing, after which the rarer label stays rarer
)

// DefaultFormula returns the formula that is planted in g if none is given. It
// uses what g has of colours and weights, and one parameter.
func (g Graph) DefaultFormula() logic.Formula {
	const nearParameter = " | exists z (E(x1, z) & E(z, y1))"
	switch {
	case g.Family == haystackName:
		return logic.MustParse(haystackFormula)
	case g.Family == StringFamily:
		return logic.MustParse(`y1 < x1 & exists z (succ(z, x1) & letter(z) != "t")`)
	case g.Weights:
		return logic.MustParse("sum(z: a(z)).(E(x1, z)) >= 20")
	case g.Colours >= 2:
		return logic.MustParse("exists z (E(x1, z) & red(z) & forall w (E(z, w) -> !blue(w)))" + nearParameter)
	case g.Colours == 1:
		return logic.MustParse("exists z (E(x1, z) & red(z))" + nearParameter)
	}
	return logic.MustParse("false" + nearParameter)
}

// Planting says how to draw labelled examples from a structure.
type Planting struct {
	// Formula gives the labels. Its free variables are x1, x2, ... and the
	// parameters y1, y2, ..., which are chosen at random.
	Formula     logic.Formula
	Train, Test int     // the numbers of examples
	Noise       float64 // the chance that a training label is flipped
	// Among, if positive, confines x1 to that many first elements.
	Among int
	Seed  uint64
}

// Planting returns how to draw examples from g. The caller sets their numbers and the noise.
func (g Graph) Planting() Planting {
	p := Planting{Formula: g.DefaultFormula(), Seed: g.Seed}
	if g.Family == haystackName {
		p.Among = haystackHubs
	}
	return p
}

// Check returns an error if a number is out of range.
func (p Planting) Check() error {
	switch {
	case p.Train < 1 || p.Test < 0 || p.Train > MaxExamples-p.Test:
		return fmt.Errorf("the number of examples must be from 1 to %d", MaxExamples)
	case !(p.Noise >= 0 && p.Noise <= 1):
		return errors.New("the noise must be from 0 to 1")
	}
	return nil
}

// Planted is a formula and the examples that it labels.
type Planted struct {
	Formula     logic.Formula // with its parameters named
	Train, Test *load.Examples
	Positives   int // among the training examples, before noise
}

// Plant draws independent examples, each label about equally often if the
// formula allows that. Test labels are never flipped.
func (p Planting) Plant(ctx context.Context, s *structure.Structure) (*Planted, error) {
	if err := p.Check(); err != nil {
		return nil, err
	}
	if s.Size() == 0 {
		return nil, errors.New("the structure has no elements")
	}
	d := drawer{structure: s, among: s.Size(), random: rand.New(rand.NewPCG(p.Seed, 4))}
	if p.Among > 0 {
		d.among = min(p.Among, s.Size())
	}
	f, err := d.bind(p.Formula)
	if err != nil {
		return nil, err
	}
	if d.query, err = eval.Compile(s, f, learn.Variables(d.arity)); err != nil {
		return nil, err
	}
	planted := &Planted{Formula: f}
	if planted.Train, planted.Positives, err = d.examples(ctx, p.Train, p.Noise); err != nil {
		return nil, err
	}
	planted.Test, _, err = d.examples(ctx, p.Test, 0)
	return planted, err
}

// drawer draws tuples and labels them.
type drawer struct {
	structure  *structure.Structure
	query      *eval.Query
	arity      int
	among      int
	parameters []structure.Element
	random     *rand.Rand
}

// bind chooses f's parameters, and notes its arity.
func (d *drawer) bind(f logic.Formula) (logic.Formula, error) {
	d.arity = 1
	parameters := map[logic.Var]string{}
	for _, v := range logic.FreeVars(f) {
		i, err := strconv.Atoi(string(v[1:]))
		isNumbered := err == nil && 1 <= i && i <= structure.MaxArity
		switch {
		case !isNumbered || !strings.ContainsRune("xy", rune(v[0])):
			return nil, fmt.Errorf("the free variable %s is neither one of x1, x2, ... nor a parameter such as y1", v)
		case v[0] == 'x':
			d.arity = max(d.arity, i)
		default:
			parameters[v] = d.structure.Name(structure.Element(d.random.IntN(d.structure.Size())))
		}
	}
	f = logic.Simplify(logic.BindParameters(f, parameters))
	_, names := logic.LiftParameters(f)
	for _, name := range names {
		if e, ok := d.structure.Lookup(name); ok {
			d.parameters = append(d.parameters, e)
		}
	}
	return f, nil
}

func (d *drawer) appendTuple(tuples []structure.Element) []structure.Element {
	first := structure.Element(d.random.IntN(d.among))
	if len(d.parameters) > 0 && d.random.Float64() < nearParameter {
		first = learn.Walk(d.structure, d.parameters[d.random.IntN(len(d.parameters))], d.random)
	}
	tuples = append(tuples, first)
	for range d.arity - 1 {
		if d.random.Float64() < nearPair {
			tuples = append(tuples, learn.Walk(d.structure, first, d.random))
		} else {
			tuples = append(tuples, structure.Element(d.random.IntN(d.structure.Size())))
		}
	}
	return tuples
}

// balanced returns n tuples by label: half of each, or as many of the rarer as turn up.
func (d *drawer) balanced(ctx context.Context, n int) (negatives, positives []structure.Element, err error) {
	all, half := n*d.arity, (n+1)/2*d.arity
	var batch []structure.Element
	for round := 0; round < drawRounds && min(len(negatives), len(positives)) < half; round++ {
		batch = batch[:0]
		for range max(n, 100) {
			batch = d.appendTuple(batch)
		}
		holds, err := d.query.HoldsAll(ctx, batch)
		if err != nil {
			return nil, nil, err
		}
		for i, positive := range holds {
			if tuple := batch[i*d.arity:][:d.arity]; positive && len(positives) < all {
				positives = append(positives, tuple...)
			} else if !positive && len(negatives) < all {
				negatives = append(negatives, tuple...)
			}
		}
	}
	positives = positives[:min(len(positives), max(half, all-len(negatives)))]
	return negatives[:all-len(positives)], positives, nil
}

func (d *drawer) examples(ctx context.Context, n int, noise float64) (x *load.Examples, positive int, err error) {
	negatives, positives, err := d.balanced(ctx, n)
	if err != nil {
		return nil, 0, err
	}
	tuples, positive := slices.Concat(positives, negatives), len(positives)/d.arity
	x = &load.Examples{Relation: "f", Arity: d.arity, Path: "the planted examples"}
	for _, i := range d.random.Perm(n) {
		for _, e := range tuples[i*d.arity:][:d.arity] {
			x.Names = append(x.Names, d.structure.Name(e))
		}
		flipped := d.random.Float64() < noise
		x.Labels = append(x.Labels, strconv.FormatBool((i < positive) != flipped))
	}
	return x, positive, nil
}
