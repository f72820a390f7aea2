package main

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/stormproof/stormproof/internal/contract"
	"github.com/stormproof/stormproof/internal/export"
)

// BenchmarkRecovery kills workers, in turn, and measures how long it is until acks flow again.
func BenchmarkRecovery(b *testing.B) {
	b.Run("one of three", func(b *testing.B) { recovery(b, 1, 3) })
	b.Run("seven of eight", func(b *testing.B) { recovery(b, 7, 8) })
}

func recovery(b *testing.B, victims, workers int) {
	var seconds []float64
	for b.Loop() {
		run, flags := len(seconds), []string{"../examples/faults.yaml", fmt.Sprint("--workers=", workers)}
		for n := range victims { // the time varies, so as not to keep step with gossip's probes
			flags = append(flags, fmt.Sprintf("--fault=kill:w%d@%dms", 1+(run+n)%workers, 500+run*37%600))
		}
		cmd, out := up(b, flags...)
		mustPass(b, cmd)
		seconds = append(seconds, outage(b, out).Seconds())
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(median(seconds), "median-s")
	b.ReportMetric(slices.Max(seconds), "worst-s")
}

// outage is the time from a run's fault to the first root that is acked after
// the tasks were assigned anew. Earlier acks may be of trees that spared the victim.
func outage(b *testing.B, out string) time.Duration {
	ends := spanEnds(b, out)
	killed := firstAfter(b, ends[contract.OpFault], 0)
	return time.Duration(firstAfter(b, ends["acked"], firstAfter(b, ends[contract.OpAssign], killed)) - killed)
}

// spanEnds returns the times of a run's spans, by op and by outcome.
func spanEnds(b *testing.B, out string) map[string][]int64 {
	ends := map[string][]int64{}
	_, err := export.Read([]string{out}, nil, func(span *export.Span) {
		for _, a := range span.Attributes {
			if key := string(a.Key); key == contract.AttrOp || key == contract.AttrOutcome {
				ends[string(a.Text)] = append(ends[string(a.Text)], span.End)
			}
		}
	})
	if err != nil {
		b.Fatal(err)
	}
	return ends
}

func firstAfter(b *testing.B, times []int64, after int64) int64 {
	b.Helper()
	later := slices.DeleteFunc(slices.Clone(times), func(end int64) bool { return end <= after })
	if len(later) == 0 {
		b.Fatal("the run lacks a span that was to follow")
	}
	return slices.Min(later)
}
