package graph

import (
	"time"

	"github.com/stormproof/stormproof/assertions/internal/evidence"
)

// Settings say how a run is judged window by window.
type Settings struct {
	// Crashed and MaxSkew are what the user vouches for.
	Crashed []string
	MaxSkew time.Duration
	// Grace is how many of the newest spans stay in a window in any case.
	Grace int
	// Crowd is how many may stay before an answer that has outlasted the patience is no longer awaited.
	Crowd int
	// Patience is the least time for which an absent span is awaited.
	Patience time.Duration
	// Messages is how many are remembered at least, and Ranges how many runs of offsets for each partition.
	Messages, Ranges int
}

// Past is what a run's graphs keep of the windows before them.
type Past struct {
	Settings
	// counts has the spans of each shape that were let go.
	counts     []int
	hops       map[hop]time.Duration
	messages   recollection
	partitions map[partitionID]*partitionPast
	// sure has the stores that an ack, which may be gone, showed to be Sure.
	sure    map[evidence.Handle]bool
	repeats []Repeats
	replays bool
	resent  map[*evidence.Process]Resent
	resends map[string]bool
	// silent has the bolts that had never answered when copies of theirs were let go.
	silent []string
}

// Retired returns how many spans of a shape were let go.
func (g *Graph) Retired(shape int) int {
	if shape < len(g.past.counts) {
		return g.past.counts[shape]
	}
	return 0
}

// ForgetsIDs reports whether the ids of some messages are no longer remembered.
func (g *Graph) ForgetsIDs() bool { return g.past.messages.forgot }

// sumUp adds the view to the figures that are kept as sums.
func (g *Graph) sumUp() {
	repeats, replays := g.countRepeats()
	p := g.past
	p.repeats, p.replays, p.resent, p.resends, p.hops = repeats, replays, g.Resent(), g.resendingSpouts(), g.leastHops()
}
