package live

import (
	"encoding/json"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/stormproof/stormproof/assertions"
)

const (
	historyLength = 10 * time.Minute
	// mostCurves keeps the page small, whatever the runs are.
	mostCurves = 200
)

// history is the recent pace of each component.
type history struct {
	mu      sync.Mutex
	curves  []*curve
	sampled time.Time
}

type curve struct {
	Run       string `json:"run"`
	Component string `json:"component"`
	// Samples are of Unix milliseconds, done, failed, and p99 in microseconds.
	Samples [][4]int64 `json:"samples"`
}

// endsAt is true for the second of two runs that share an id.
func (c *curve) endsAt(now time.Time) bool {
	return len(c.Samples) > 0 && c.Samples[len(c.Samples)-1][0] == now.UnixMilli()
}

func (h *history) add(result *assertions.Result, now time.Time) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if now.Sub(h.sampled) < writeEvery {
		return
	}
	h.sampled = now
	for i := range result.Runs {
		if run := &result.Runs[i]; run.SoFar != nil {
			for _, pace := range run.SoFar.Components {
				if c := h.curveOf(run.ID, pace.Component); c != nil && !c.endsAt(now) {
					c.Samples = append(c.Samples, [4]int64{now.UnixMilli(), int64(pace.Done), int64(pace.Failed), pace.P99.Microseconds()})
				}
			}
		}
	}
	h.curves = slices.DeleteFunc(h.curves, func(c *curve) bool {
		for len(c.Samples) > 0 && c.Samples[0][0] < now.Add(-historyLength).UnixMilli() {
			c.Samples = c.Samples[1:]
		}
		return len(c.Samples) == 0
	})
}

func (h *history) curveOf(run, component string) *curve {
	if at := slices.IndexFunc(h.curves, func(c *curve) bool { return c.Run == run && c.Component == component }); at >= 0 {
		return h.curves[at]
	}
	if len(h.curves) == mostCurves {
		return nil
	}
	h.curves = append(h.curves, &curve{Run: strings.Clone(run), Component: strings.Clone(component)})
	return h.curves[len(h.curves)-1]
}

func (h *history) json() json.RawMessage {
	h.mu.Lock()
	defer h.mu.Unlock()
	text, _ := json.Marshal(append([]*curve{}, h.curves...)) // strings and ints always marshal
	return text
}
