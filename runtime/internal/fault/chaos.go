package fault

import (
	"math/rand/v2"
	"slices"
	"time"
)

const (
	// ChaosSpan is the time over which faults are drawn for a run of unknown length.
	ChaosSpan    = 3 * time.Second
	fewestFaults = 3
	mostFaults   = 6
	// Some faults are to end before gossip notices them, and some long after.
	shortest = 100 * time.Millisecond
	longest  = 3 * time.Second
	// FirstEarlySeed is the lowest seed whose first faults strike as the run begins,
	// while not every worker knows of it. Lower seeds are in people's scripts.
	FirstEarlySeed = 1_000_000
	earlySpan      = 30 * time.Millisecond
)

// Draw returns faults that begin within span, the same for the same arguments.
// They always leave enough workers for the run to finish.
func Draw(seed uint64, workers, quorum int, span time.Duration) []Fault {
	random := rand.New(rand.NewPCG(seed, 0))
	between := func(least, most time.Duration) time.Duration {
		return (least + time.Duration(random.Float64()*float64(most-least))).Round(10 * time.Millisecond)
	}
	times := make([]time.Duration, fewestFaults+random.IntN(mostFaults-fewestFaults+1))
	for i := range times {
		times[i] = between(0, span)
	}
	if seed >= FirstEarlySeed {
		for i := range 1 + random.IntN((len(times)+1)/2) {
			if times[i] = 0; random.IntN(3) == 0 {
				times[i] = time.Duration(random.Float64() * float64(min(earlySpan, span))).Round(time.Millisecond)
			}
		}
	}
	slices.Sort(times)

	var running []string
	for n := 1; n <= workers; n++ {
		running = append(running, WorkerName(n))
	}
	var faults []Fault
	for len(faults) < len(times) {
		victim := random.IntN(len(running))
		f := Fault{Kind: kinds[random.IntN(len(kinds))], Worker: running[victim], At: times[len(faults)]}
		switch {
		case f.Kind == Join:
			workers++
			f.Worker, running = "", append(running, WorkerName(workers))
		case f.Lasts():
			f.For = between(shortest, longest)
		case f.Kind != Kill && f.Kind != Leave:
		case len(running) <= max(quorum, 1):
			continue
		default:
			running = slices.Delete(running, victim, victim+1)
		}
		faults = append(faults, f)
	}
	return faults
}
