package main

import (
	"context"
	"encoding/json"
	"os"
	"strconv"
	"strings"
	"time"

	"github.com/stormproof/stormproof/runtime"
)

const (
	// mostPending bounds the topology's max_pending.
	mostPending = 1 << 16
	// longestCatchUp is that of the built-in spouts, and of their twins on Storm.
	longestCatchUp = 100 * time.Millisecond
)

type options struct {
	// Path names a text, whose lines are emitted over and over. Without it the values are those of sequence.
	Path    string
	Rate    float64
	WarmUp  time.Duration `yaml:"warm_up"`
	Measure time.Duration
	// Report is the file that gets the figures, in the form of run-example's measure.json.
	Report string
}

// metered times each message from its emit until the spout hears that it was acked, as its twin on Storm does.
type metered struct {
	options
	lines     []string
	opened    time.Time
	gap, due  float64 // in nanoseconds
	last      int
	emittedAt [mostPending]time.Duration
	latencies histogram
}

func configure(o options) (runtime.SpoutSpec, error) {
	spec := runtime.SpoutSpec{Fields: []string{"modVal", "val"}, Durable: true}
	var lines []string
	if o.Path != "" {
		text, err := os.ReadFile(o.Path)
		if err != nil {
			return spec, err
		}
		spec.Fields, lines = []string{"line"}, strings.Split(strings.TrimSuffix(string(text), "\n"), "\n")
	}
	spec.New = func() runtime.Spout {
		m := &metered{options: o, lines: lines, opened: time.Now()}
		if o.Rate > 0 {
			m.gap = float64(time.Second) / o.Rate
		}
		return m
	}
	return spec, nil
}

func (m *metered) Next(_ context.Context, out *runtime.SpoutCollector) error {
	now := time.Since(m.opened)
	if now > m.WarmUp+m.Measure {
		return runtime.ErrExhausted
	}
	if m.due = max(m.due, float64(now-longestCatchUp)); m.due > float64(now) {
		return nil
	}
	m.due += m.gap
	m.last++
	m.emittedAt[m.last%mostPending] = now
	if m.lines != nil {
		return out.Emit(strconv.Itoa(m.last), m.lines[(m.last-1)%len(m.lines)])
	}
	return out.Emit(strconv.Itoa(m.last), m.last%10, m.last)
}

func (m *metered) Ack(id string) {
	number, _ := strconv.Atoi(id) // Next made it
	if now := time.Since(m.opened); m.WarmUp <= now && now < m.WarmUp+m.Measure {
		m.latencies.add(now - m.emittedAt[number%mostPending])
	}
}

func (m *metered) Fail(string) {}

func (m *metered) Close() error {
	report, err := json.Marshal(map[string]float64{
		"roots_per_second": float64(m.latencies.total) / m.Measure.Seconds(),
		"p50_ms":           m.latencies.quantile(0.5).Seconds() * 1000,
		"p99_ms":           m.latencies.quantile(0.99).Seconds() * 1000,
	})
	if err != nil {
		return err
	}
	return os.WriteFile(m.Report, report, 0o666)
}
