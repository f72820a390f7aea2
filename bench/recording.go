package main

import (
	"errors"
	"os"
	"slices"
	"time"
)

// The journal adds so little that it takes many roots to show. The SDK would take minutes for them.
const recordedRoots, rootsForSDK = 1_500_000, 150_000

// spanCost is what a way of recording adds to a run, for each span.
type spanCost struct{ nanoseconds, bytes float64 }

// recording compares whole runs, so it counts the writes and the garbage collector too.
func (b *bench) recording() error {
	out := b.path("recorded")
	none, err := b.subscription(recordedRoots, out, "--recorder", "none")
	if err != nil {
		return err
	}
	var costs []spanCost
	for _, flags := range [][]string{nil, {"--recorder", "sdk"}, {"--compress", "zstd"}} {
		roots := recordedRoots
		if slices.Contains(flags, "sdk") {
			roots = rootsForSDK
		}
		used, err := b.subscription(roots, out, flags...)
		if err != nil {
			return err
		}
		spans, err := b.prove(out, "--strict")
		size, sizeErr := journalBytes(out)
		if err := errors.Join(err, sizeErr, os.RemoveAll(out)); err != nil {
			return err
		}
		costs = append(costs, spanCost{(float64(used.cpu) - float64(none.cpu)*float64(roots)/recordedRoots) / spans, size / spans})
	}
	journal, sdk, zstd := costs[0], costs[1], costs[2]
	b.table.add(measureOf{name: "CPU a span, net of none", unit: "ns", atMost: 1.0 / 20}, "the journal", journal.nanoseconds, "--recorder sdk", sdk.nanoseconds)
	b.table.add(measureOf{name: "CPU a span, net of none", unit: "ns"}, "--compress zstd", zstd.nanoseconds, "uncompressed", journal.nanoseconds)
	b.table.add(measureOf{name: "bytes a span", unit: "B"}, "--compress zstd", zstd.bytes, "uncompressed", journal.bytes)
	return nil
}

// idle watches four workers whose spout is asked for tuples, and has none.
func (b *bench) idle() error {
	out := b.path("idle")
	file, err := b.topology("subscription", ourPending, "metered", map[string]any{"rate": 0.001, "measure": "7500ms", "report": b.path("idle.json")})
	if err != nil {
		return err
	}
	var seconds []float64
	err = watching(time.Second, func() { seconds = append(seconds, sumOverWorkers(out, cpuSeconds)) }, func() error {
		_, err := b.up(file, out, "--workers", "4")
		return err
	})
	if err == nil {
		_, err = b.prove(out, "--strict")
	}
	if err != nil {
		return err
	}
	b.table.add(measureOf{name: "CPU of an idle worker", unit: "ms a second", atMost: 0.01}, "one of 4", (seconds[6]-seconds[1])/5/4*1000, "a core", 1000)
	return os.RemoveAll(out)
}
