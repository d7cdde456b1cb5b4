// Package tuning holds the numbers that tune the default search. They were chosen on
// planted rules and by cross-validation; docs/search.md says what each one does.
//
// Work is counted in cells: about one for each value that is touched in memory, and a
// few for each that is read from the structure. It is never timed, so the answer does
// not depend on the machine.
package tuning

// The prices, in bits, of what the choice among equals does not pay for.
const (
	// LiteralBits pays for a literal's sign and its place in the formula.
	LiteralBits = 2
	// OperatorBits pays for a comparison, an aggregate or an operation of arithmetic.
	OperatorBits = 2
	// RareBits is added for what rules seldom use: closures, equivalences, remainders.
	RareBits = 3
	// ConstructBits is paid once by a formula with negations, and likewise with names, counts or arithmetic.
	ConstructBits = 2.5
	// LoneNameBits is added for naming an element that serves one example. It is divided
	// by the number of examples that the name serves.
	LoneNameBits = 16
)

// The objective.
const (
	// FormulaWeight scales the bits of a formula against those of its errors. It is below 1
	// because the code spends bits on what does not matter, such as the order of conjuncts.
	FormulaWeight = 0.85
	// DraftWeight takes its place while a part grows, or while the search takes a detour.
	DraftWeight = 0.6
	// EagerWeight takes its place while looking for a formula with no error.
	EagerWeight = 0.2
	// Purity is how many errors a covering clause would rather leave than make one.
	Purity = 4
	// NoiseBits is the prior against noise: a rate r of errors costs r times as many bits.
	NoiseBits = 200
	// CleanBits is the prior preference for labels without noise.
	CleanBits = 16
	// Ample is how many times its own bits each part of a formula with no error must tell,
	// for the search to end there.
	Ample = 1.5
	// Plateau is how many bits a growing part may cost beyond what it tells, in the first round.
	Plateau = 3
	// ShortBits is the most that a short formula costs: about eight atoms.
	ShortBits = 64
	// RareShare is the share of the examples under which a label counts as rare.
	RareShare = 0.1
)

// The contexts.
const (
	// FirstSample is the number of examples that the search starts on.
	FirstSample = 1200
	// LargestSample is the most examples that it searches on.
	LargestSample = 50_000
	// HubDegree is the number of matches a row above which a join is not read unasked.
	HubDegree = 16
	// DenseRows is the number of matches a row from which the existence of one says little.
	DenseRows = 3
	// RoughRows is about the number of rows, of each label, on which a growing part is tried.
	RoughRows = 4000
	// MostRows bounds the rows of one table.
	MostRows = 2 << 20
	// MostBytes bounds the memory of all tables.
	MostBytes = 300 << 20
	// ExploreCells scales the work on the atoms of a table, for each of its rows.
	ExploreCells = 2
	// MostRowWork is about the most work that a row of a new table takes.
	MostRowWork = 800
	// DepthBits is how much less the terms of a literal may cost for each join above it.
	DepthBits = 2
	// StockValues is the most values of one column or attribute that become literals.
	StockValues = 40
	// SharedValues is the number of ways in which a join is also tried with a value in common.
	SharedValues = 3
	// StockCuts is the number of thresholds on a number that become literals. The search
	// moves a threshold once it uses it.
	StockCuts = 8
)

// The budget. Each round has Growth times the work of the one before.
const (
	FirstWork = 12e6
	Growth    = 4
	MostWork  = 4e9
	// MostSearches is how many times MostWork the rules for all labels may take together.
	MostSearches = 4
	// FirstReach is the most bits of the terms of a literal in the first round, and
	// ReachStep what each round adds.
	FirstReach = 12
	ReachStep  = 4
	// PatienceWork is what the search spends without a gain, for each bit that
	// is left to save, up to MostProspect bits.
	PatienceWork = 1.2e6
	MostProspect = 1400
	// MostDivisor is the greatest number by which remainders are taken.
	MostDivisor = 5
	// FirstWidth is the number of drafts that the first round grows side by side.
	FirstWidth = 4
)
