package scorecard

// The numbers that tune the learner were chosen by cross-validation.

// doubling is the number of points that double the odds, as is usual in credit scoring.
const doubling = 20

// The prices.
const (
	// A part must save a loss of so many nats for each of its bits. For labels, the price is halved from the highest
	// towards the lowest, until held-out examples do worse.
	highestPrice = 0.4
	lowestPrice  = 0.05
	// heldOutDeviations is by how many standard errors they must do worse.
	heldOutDeviations = 1.5
	heldOutOneIn      = 4
	// With safeExamples for each column of a lone table, the lowest price is safe.
	safeExamples = 100
	// quantityPrice takes its place for a quantity, whose term is to be read as a law.
	quantityPrice = 0.6
	// leastShare is added for each example, since a part that saves less is not worth reading.
	leastShare = 0.00004
	// partBits pays for a part's place and its weight.
	partBits = 6.0
	// cutBits scales the bits of a cut, since neighbouring cuts say much the same.
	cutBits = 0.5
	// lengthPrice is what a column must save for the square of its bits. Long terms are hard to read,
	// and so many that one of them fits any noise.
	lengthPrice = 0.001
	// An aggregate, and one with a refined filter, must save this much by itself to become a column.
	// The best of thousands fits noise too well for a low price to keep it out.
	leastAggregate = 3.0
	leastRefined   = 4.0
	// jointPrice is the loss that each further test of a conjunction must save beyond its bits.
	jointPrice = 1.8
)

// The prior of the weights, by its precision: one over its variance.
const (
	// shrinkage scales the estimate, which is made from weights that were chosen for being large.
	shrinkage = 3.0
	// tails is the degrees of freedom of the prior.
	tails          = 8.0
	firstPrecision = 2.0
	leastPrecision = 0.01
	mostPrecision  = 10.0
)

// The work.
const (
	trialRounds = 4 // at each price
	mostRounds  = 30
	// leastProgress is the share of all savings that a round must add, not to count as idle.
	leastProgress = 0.003
	// scanRows is how many times the sample a round reads in search of conjunctions, and
	// partners how many columns it tries for their further test.
	scanRows = 4
	partners = 24
	// joinWork is the work on further joins, as a multiple of that on one of the first.
	joinWork = 10
	// furtherRoutes bounds their number, and reach the bits of the references in one literal.
	furtherRoutes = 10
	reach         = 12
	// refinedUnused is how many aggregates are refined though no sum uses them, and refinements
	// how many literals are tried for each aggregate.
	refinedUnused = 4
	refinements   = 3
	// combinedNumbers is how many of the leading numbers are multiplied and divided in pairs.
	combinedNumbers = 4
)

// The small card that is tried beside a rule.
const (
	briefPrice  = 0.25
	votePrice   = 0.12 // for many labels, whose sums all need the same kind of line
	briefParts  = 24
	briefRounds = 6
	briefSample = 5000
	// briefShare divides the default search's work, to give that on joins.
	briefShare = 64
	// fewErrors are too few for a sum to mend.
	fewErrors = 3
	// overfitDeviations is by how many standard deviations a rule may err less in training than a sum that is as
	// good. A rule is fitted to the count of its errors, and a sum is not.
	overfitDeviations = 3.0
	// sumBits pays for the threshold of a sum, and for its being harder to read than a rule.
	sumBits = 10.0
)

// The sizes.
const (
	// largestSample is the most examples that are learned from.
	largestSample = 200_000
	// mostParts bounds the summands of one sum.
	mostParts = 400
	// mostTests is the length of the longest conjunction.
	mostTests = 3
	// mostCuts and aggregateCuts bound the thresholds on an attribute and on an aggregate.
	mostCuts      = 160
	aggregateCuts = 24
	// samplePerCut is the number of values that are sorted to find one threshold.
	samplePerCut = 32
	// fewestNamed is the number of examples that must have a text or element for a test to name it.
	fewestNamed = 3
	// mostColumns and mostCells bound the columns that are kept, and their values.
	mostColumns = 500
	mostCells   = 20 << 20
	// widestCount is the greatest standard deviation of a count that whole points may multiply.
	widestCount = 30.0
	// mostJoins is the length of the longest chain of joins.
	mostJoins = 3
)
