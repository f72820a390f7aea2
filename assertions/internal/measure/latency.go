package measure

import (
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/stormproof/stormproof/assertions/internal/evidence"
	"github.com/stormproof/stormproof/assertions/internal/graph"
	"github.com/stormproof/stormproof/internal/plain"
)

// latency measures from each span's parent, which is on the same clock: a settle
// from its root, and an ack from its transfer.
func (j *judge) latency() Outcome {
	var times []time.Duration
	for e := range j.selected() {
		parent := j.Parent(e.span)
		if parent == graph.None || j.Shape(parent).Process != e.process {
			continue // a stray span, which a rule reports
		}
		from, to := j.End(parent), j.End(e.span)
		if from == evidence.NoTime || to == evidence.NoTime {
			return Outcome{Unknown: true, Found: "a time is absent, or was adjusted by Jaeger"}
		}
		// Jaeger's microseconds can make it a little negative.
		if to-from < -int64(time.Millisecond) {
			return Outcome{Unknown: true, Found: "the clock of " + e.process.Name() + " went back"}
		}
		times = append(times, time.Duration(max(to-from, 0)))
	}
	if len(times) == 0 {
		return Outcome{Found: "there is none to measure"}
	}
	slices.Sort(times)
	// The nearest rank. The small term keeps 99.9% of 1,000 from rounding up to all.
	rank := max(int(math.Ceil(j.claim.Percentile*float64(len(times))/100-1e-9)), 1)
	return Outcome{Holds: times[rank-1] <= j.claim.Within, Found: fmt.Sprintf("%v, over %s", times[rank-1], plain.Number(len(times)))}
}
