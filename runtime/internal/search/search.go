// Package search looks for a schedule of faults under which a run fails, and
// shrinks it. It knows nothing of how a run is made.
package search

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/stormproof/stormproof/internal/plain"
	"github.com/stormproof/stormproof/runtime/internal/fault"
	"github.com/stormproof/stormproof/runtime/internal/layout"
)

// Outcome is what one run came to.
type Outcome struct {
	Failed bool
	// Lasted and Acked, of the run without faults, say where faults can fall.
	Lasted time.Duration
	Acked  int64
	// Overdue says that it was aborted as hung, and Missed which faults its end forestalled.
	Overdue bool
	Missed  []fault.Fault
}

// Search is one search.
type Search struct {
	// Shape is needed only once the first run is over.
	*Shape
	// Runs counts the schedules, of which the first is empty. Each later one follows from Seed and its number.
	Runs int
	Seed uint64
	// Only, if not empty, is the schedule of every run.
	Only []fault.Fault
	// A seed fixes the faults and not the run. So a smaller schedule has so many Tries
	// to fail, and the smallest is run twice as often.
	Tries int
	// Try runs a schedule. The last run that fails is one of the smallest schedule.
	Try func([]fault.Fault) (Outcome, error)
	// Shrinking, if set, is told of the first failure and of each smaller one.
	Shrinking func([]fault.Fault)
}

// Failure is the smallest schedule that was seen to fail.
type Failure struct {
	Faults []fault.Fault
	// Run is the number of the schedule that failed first, and Had how many faults that had.
	Run, Had int
	// Failed says in how many of Tried further runs the smallest failed.
	Failed, Tried int
}

// String tells how the failure was found.
func (f *Failure) String() string {
	text := fmt.Sprintf("Run %d failed with no fault at all.", f.Run)
	if f.Had > 0 {
		text = fmt.Sprintf("Run %d failed under %s, of which %d %s needed.", f.Run, plain.Count(f.Had, "fault"), len(f.Faults), map[bool]string{true: "is", false: "are"}[len(f.Faults) == 1])
	}
	if f.Tried == 0 {
		return text
	}
	return fmt.Sprintf("%s Tried again, that fails %d times of %d.", text, f.Failed, f.Tried)
}

// Run returns nil if every schedule passes. With an error it returns the failure so far, if any.
func (s Search) Run() (*Failure, error) {
	if s.Runs < 1 {
		return nil, fmt.Errorf("a search needs 1 run or more, and not %d", s.Runs)
	}
	var healthy Outcome
	var missed []fault.Fault
	struck := len(s.Only) == 0
	for n := 1; n <= s.Runs; n++ {
		faults := s.Only
		if n > 1 && len(faults) == 0 {
			faults = s.Draw(s.Seed, n, healthy)
		}
		outcome, err := s.Try(faults)
		if err != nil && len(faults) > 0 {
			return nil, fmt.Errorf("in run %d, under %s: %w", n, strings.Join(fault.Specs(faults), " "), err)
		} else if err != nil {
			return nil, err
		}
		if outcome.Failed {
			failure := &Failure{Faults: faults, Run: n, Had: len(faults)}
			if outcome.Overdue && len(faults) == 0 {
				return failure, nil // most likely an endless spout, and each try would take as long
			}
			if err := s.shrink(failure); err != nil {
				return failure, err
			}
			if err := s.lookForShorter(failure, healthy); err != nil {
				return failure, err
			}
			return failure, s.measure(failure)
		}
		if n == 1 {
			healthy = Outcome{Lasted: roughly(outcome.Lasted), Acked: outcome.Acked}
		}
		missed = outcome.Missed
		struck = struck || len(missed) == 0
	}
	if !struck {
		return nil, fmt.Errorf("every run ended before the faults %v; make it last longer", missed)
	}
	return nil, nil
}

// roughly rounds down to a doubling of 50 ms, so that a seed nearly always draws the same times.
func roughly(d time.Duration) time.Duration {
	rounded := 50 * time.Millisecond
	for rounded <= d/2 {
		rounded *= 2
	}
	return rounded
}

// shrink takes the first smaller schedule that fails, until none does.
func (s Search) shrink(f *Failure) error {
	tried := map[string]bool{}
	for smaller := true; smaller; {
		if smaller = false; s.Shrinking != nil {
			s.Shrinking(f.Faults)
		}
		for _, candidate := range simpler(f.Faults) {
			candidate, err := fault.Schedule(candidate, s.Workers, s.Components)
			name := fmt.Sprint(candidate)
			if err != nil || tried[name] {
				continue
			}
			tried[name] = true
			for try := 0; try < s.Tries && !smaller; try++ {
				outcome, err := s.Try(candidate)
				if smaller = outcome.Failed; err != nil {
					return err
				}
			}
			if smaller {
				f.Faults = candidate
				break
			}
		}
	}
	return nil
}

// lookForShorter is for faults that are needed only to bring a task to where the last
// one strikes. Leaving any out spoils the aim, and a fresh short schedule does better.
func (s Search) lookForShorter(f *Failure, healthy Outcome) error {
	const short, drawsForATry = 2, 30
	for n, left := s.Runs+1, drawsForATry*s.Tries; left > 0 && len(f.Faults) > short && len(s.Only) == 0; n++ {
		faults := s.Draw(s.Seed, n, healthy)
		if len(faults) > short {
			continue
		}
		outcome, err := s.Try(faults)
		if left--; err != nil {
			return err
		}
		if outcome.Failed {
			f.Faults = faults
			return s.shrink(f)
		}
	}
	return nil
}

// simpler lists each fault alone, and then all but one.
func simpler(faults []fault.Fault) (candidates [][]fault.Fault) {
	for i := 0; i < len(faults) && len(faults) > 2; i++ {
		candidates = append(candidates, faults[i:i+1])
	}
	for i := range slices.Backward(faults) {
		candidates = append(candidates, slices.Delete(slices.Clone(faults), i, i+1))
	}
	return candidates
}

func (s Search) measure(f *Failure) error {
	for ; f.Tried < 2*s.Tries; f.Tried++ {
		outcome, err := s.Try(f.Faults)
		if err != nil {
			return err
		}
		if outcome.Failed {
			f.Failed++
		}
	}
	return nil
}

// Patience is how long a run may take before it counts as hung, given how long a healthy one does.
func Patience(l *layout.Layout, healthy time.Duration) time.Duration {
	const slack, longestTimeout = 2 * time.Minute, time.Hour
	return slack + 10*healthy + min(l.Timeout, longestTimeout)*time.Duration(min(l.MaxAttempts, 100)+2)
}

// Lengthened is a run's duration, or 0, with time for each fault to end and be recovered
// from. A drain before that leaves messages open, however sound the topology is.
func Lengthened(duration time.Duration, faults []fault.Fault) time.Duration {
	if duration == 0 {
		return 0
	}
	for _, f := range faults {
		duration += f.For + 2*noticeTime
	}
	return duration
}
