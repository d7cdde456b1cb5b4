package feature

import (
	"math"
	"math/rand/v2"
	"testing"

	"folearn/erm/internal/ground"
	"folearn/logic"
)

func TestPartsOfDatesAgreeWithTheCalendar(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	// With few rows each date is looked up, and with many each day.
	for _, rows := range []int{1, 20, 2000} {
		days := make([]float64, rows)
		for row := range days {
			days[row] = float64(random.IntN(24*400)-24*200) / 24 // on both sides of 1970
		}
		days[rows/2] = math.NaN()
		dates := &Feature{Unit: Date, Table: &ground.Table{Rows: rows}, values: days, summary: summarise(days)}
		for _, part := range []logic.Part{logic.Year, logic.Month, logic.Weekday, logic.Hour} {
			for row, got := range partOfDates(part, dates) {
				if row == rows/2 && math.IsNaN(got) {
					continue
				}
				if date := instant(days[row]); got != float64(part.Of(date)) {
					t.Fatalf("part %v of %v is %v, want %d", part, date, got, part.Of(date))
				}
			}
		}
	}
}
