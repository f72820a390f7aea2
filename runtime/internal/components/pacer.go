package components

import (
	"context"
	"time"
)

// longestCatchUp bounds the burst after a task was held up. Some catching up is
// needed, as timers are coarser than the gaps of a high rate.
const longestCatchUp = 100 * time.Millisecond

// pacer spaces one task's share of a component's messages. The zero pacer never waits.
type pacer struct {
	gap, offset time.Duration
	due         time.Time
}

// newPacer staggers the tasks, so that the component as a whole is even.
func newPacer(perSecond float64, index, parallelism int) pacer {
	if perSecond == 0 {
		return pacer{}
	}
	const century = 100 * 365 * 24 * time.Hour // keeps the least of rates from overflowing
	gap := time.Duration(min(float64(time.Second)*float64(parallelism)/perSecond, float64(century)))
	return pacer{gap: gap, offset: gap / time.Duration(parallelism) * time.Duration(index)}
}

// wait blocks until a message is due, and reports false if ctx ended first.
func (p *pacer) wait(ctx context.Context) bool {
	if p.gap == 0 {
		return ctx.Err() == nil
	}
	now := time.Now()
	if p.due.IsZero() {
		p.due = now.Add(p.offset)
	} else if now.Sub(p.due) > longestCatchUp {
		p.due = now.Add(-longestCatchUp)
	}
	if !sleep(ctx, p.due.Sub(now)) {
		return false
	}
	p.due = p.due.Add(p.gap)
	return true
}

// sleep reports false if ctx ended first.
func sleep(ctx context.Context, duration time.Duration) bool {
	if duration > 0 {
		timer := time.NewTimer(duration)
		defer timer.Stop()
		select {
		case <-timer.C:
		case <-ctx.Done():
		}
	}
	return ctx.Err() == nil
}
