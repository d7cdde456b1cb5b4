//go:build unix

package constraint_test

import (
	"context"
	"syscall"
	"testing"
	"time"

	"folearn/querylearn/constraint"
)

func cpuTime() time.Duration {
	var usage syscall.Rusage
	if err := syscall.Getrusage(syscall.RUSAGE_SELF, &usage); err != nil {
		panic(err)
	}
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}

// measure reports the mean and the most questions over runs that differ in their seed, the mean
// CPU time, and the most CPU time between two questions. It checks each model against the target.
func measure(b *testing.B, t task, o constraint.AskOptions) {
	b.Helper()
	var questions, most int
	var total, longest time.Duration
	for oracle := t.oracle(b); b.Loop(); o.Seed++ {
		start := cpuTime()
		last := start
		outcome := must(constraint.Ask(b.Context(), &t.problem, func(ctx context.Context, n int, q constraint.Question) (bool, error) {
			longest = max(longest, cpuTime()-last)
			defer func() { last = cpuTime() }()
			return oracle(ctx, n, q)
		}, o))
		questions, most, total = questions+outcome.Queries, max(most, outcome.Queries), total+cpuTime()-start
		b.StopTimer()
		t.verify(b, outcome)
		b.StartTimer()
	}
	b.ReportMetric(float64(questions)/float64(b.N), "questions")
	b.ReportMetric(float64(most), "most")
	b.ReportMetric(total.Seconds()/float64(b.N), "cpu-s")
	b.ReportMetric(float64(longest.Milliseconds()), "cpu-ms-wait")
}

func BenchmarkAsk(b *testing.B) {
	for _, t := range tasks() {
		b.Run("plain/"+t.name, func(b *testing.B) { measure(b, t, constraint.AskOptions{}) })
		b.Run("general/"+t.name, func(b *testing.B) { measure(b, t, constraint.AskOptions{General: true}) })
		b.Run("hidden/"+t.name, func(b *testing.B) { measure(b, t.hidden(b), constraint.AskOptions{}) })
	}
}
