package search

import (
	"math"

	"folearn/erm/internal/tuning"
)

// budget counts the work of all rounds, and says when more is not worth it.
type budget struct {
	share    float64 // of the usual work
	ceded    float64 // the part of the limit on work that goes to other searches
	spent    int64   // by the rounds before the present one
	began    int64   // the work before the present sample
	gainedAt int64   // the work by which the score last fell by more than chance
	excused  int64   // the work since then that does not count against patience
	score    float64 // at that time, on the present sample
	prospect float64 // the bits that may still be saved
	examples int
}

// restart forgets the scores, which are those of another sample.
func (b *budget) restart(examples int) {
	b.score, b.examples, b.began = math.Inf(1), examples, b.spent
}

// reach notes the best score after some work of the present round.
func (b *budget) reach(score, prospect float64, work int64) {
	b.prospect = prospect
	if score < b.score-tuning.RareBits-b.score/50 || math.IsInf(b.score, 1) {
		b.score, b.gainedAt, b.excused = score, b.spent+work, 0
	}
}

// left returns the work that remains after some work of the present round.
func (b *budget) left(work int64) int64 {
	return int64(b.share*(1-b.ceded)*tuning.MostWork) - b.spent - work
}

func (b *budget) isOverdrawn(work int64) bool { return b.left(work) < 0 }

// patience returns the work that the search may still take without a gain, after some work
// of the present round. It grows with the work that the last gain took, and with the bits
// that are left to save.
func (b *budget) patience(work int64) int64 {
	size := max(0.25, float64(b.examples)/tuning.FirstSample)
	size = min(size, math.Sqrt(size))
	granted := b.share * tuning.PatienceWork * size * min(b.prospect, tuning.MostProspect)
	return b.gainedAt + min(b.gainedAt-b.began, int64(3*granted)) + int64(granted) + b.excused - b.spent - work
}

func (b *budget) shouldGiveUp(work int64) bool { return b.prospect == 0 || b.patience(work) < 0 }
