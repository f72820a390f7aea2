package search

import (
	"math/rand/v2"
	"slices"
	"time"

	"github.com/stormproof/stormproof/runtime/internal/fault"
)

const (
	mostFaults = 4
	// commitInterval is the engine's, and noticeTime about how long a death takes to be noticed.
	commitInterval = 200 * time.Millisecond
	noticeTime     = time.Second
)

// kinds has more often what most bugs need: a crash, or a task that moves.
var kinds = []string{
	fault.Kill, fault.Kill, fault.Restart, fault.Restart, fault.Restart,
	fault.Leave, fault.Join, fault.Join, fault.Pause, fault.Partition, fault.Break, fault.Break, fault.Slow,
}

// Shape is what faults can be aimed at.
type Shape struct {
	Workers, Quorum int
	Components      []string
	// Rebalances says that the run has a broker whose groups can be upset.
	Rebalances bool
}

type dice struct{ *rand.Rand }

func (d dice) between(least, most time.Duration) time.Duration {
	return max(0, least+time.Duration(d.Int64N(int64(most-least)+1))).Round(time.Millisecond)
}

// Draw returns a schedule that leaves enough workers for the run to finish.
func (s Shape) Draw(seed uint64, number int, healthy Outcome) []fault.Fault {
	d := dice{rand.New(rand.NewPCG(seed, uint64(number)))}
	kinds := kinds
	if s.Rebalances {
		kinds = slices.Concat(kinds, []string{fault.Rebalance, fault.Rebalance, fault.Rebalance})
	}
	for {
		var faults []fault.Fault
		for count, spare := 1+d.IntN(mostFaults), s.Workers-max(s.Quorum, 1); len(faults) < count; {
			f := d.aim(faults, healthy)
			if f.Kind = kinds[d.IntN(len(kinds))]; f.Kind == fault.Kill || f.Kind == fault.Leave {
				if spare--; spare < 0 {
					f.Kind = fault.Restart
				}
			}
			if f.Worker = fault.WorkerName(1 + d.IntN(s.Workers)); len(s.Components) > 0 && d.IntN(2) == 0 {
				f.Worker = s.Components[d.IntN(len(s.Components))]
			}
			// Some are to end before anyone notices them, and some after.
			if f.Lasts() && d.IntN(2) == 0 {
				f.For = d.between(20*time.Millisecond, noticeTime)
			} else if f.Lasts() {
				f.For = d.between(noticeTime, 3*noticeTime)
			}
			faults = append(faults, f)
		}
		if faults, err := fault.Schedule(faults, s.Workers, s.Components); err == nil {
			return faults
		}
	}
}

// aim times a fault where bugs are.
func (d dice) aim(before []fault.Fault, healthy Outcome) (f fault.Fault) {
	const near = 4 * time.Millisecond
	if len(before) > 0 && d.IntN(2) == 0 { // during the reassignment that the last one brings
		switch last := before[len(before)-1]; {
		case last.Acks > 0: // acks stand still until then
			f.Acks = min(last.Acks+d.Int64N(8), healthy.Acked)
		case d.IntN(2) == 0:
			f.At = last.At + d.between(0, near)
		default:
			f.At = last.At + d.between(noticeTime-near, noticeTime+commitInterval)
		}
		return f
	}
	switch where := d.IntN(8); {
	case where == 0: // at the start
		f.At = d.between(0, near)
	case where <= 2 && healthy.Lasted > commitInterval: // round a commit
		commit := commitInterval * time.Duration(1+d.Int64N(int64(healthy.Lasted/commitInterval)))
		f.At = d.between(commit-near, commit+near)
	case where == 3 || healthy.Acked == 0:
		f.At = d.between(0, healthy.Lasted)
	case where == 4: // at the end
		f.Acks = max(1, healthy.Acked-d.Int64N(3))
	default:
		f.Acks = 1 + d.Int64N(healthy.Acked)
	}
	return f
}
