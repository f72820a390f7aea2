package main

import (
	"errors"
	"fmt"
	"math"
	"os"
	"time"

	"github.com/stormproof/stormproof/internal/contract"
	"github.com/stormproof/stormproof/internal/export"
)

// liveRate leaves the verifier a core.
const liveRate = 50_000

func (b *bench) live() error {
	if err := b.untilReported(); err != nil {
		return err
	}
	return b.untilVerdict()
}

func (b *bench) untilReported() error {
	file, err := b.topology("poisoned", ourPending, "sequence", map[string]any{"rate": liveRate})
	out := b.path("poisoned")
	if err := errors.Join(err, os.RemoveAll(out)); err != nil {
		return err
	}
	ran := make(chan error)
	go func() {
		_, err := b.up(file, out, "--duration", "6s")
		ran <- err
	}()
	follow := b.command(b.path("verify"), "--follow", out, "--fail-fast")
	_ = follow.Run() // its status is looked at below
	reported := time.Now()
	if err := <-ran; err != nil {
		return err
	}
	if status := follow.ProcessState.ExitCode(); status != 1 {
		return fmt.Errorf("%s: exit status %d, where a violation was due", follow, status)
	}
	first, _, err := timesOf(out, contract.OpGiveUp)
	b.table.add(measureOf{name: "from a violation to its report", unit: "s", atMost: 1}, "a lost message", reported.Sub(first).Seconds(), "the limit", 3)
	return err
}

func (b *bench) untilVerdict() error {
	file, err := b.topology("subscription", ourPending, "sequence", map[string]any{"count": manyRoots, "rate": liveRate})
	out := b.path("watched")
	if err := errors.Join(err, os.RemoveAll(out)); err != nil {
		return err
	}
	used, err := b.run(nil, b.path("worker"), "up", file, "--out", out, "--strict")
	judged := time.Now()
	if err != nil {
		return err
	}
	_, last, err := timesOf(out, contract.OpSettle)
	b.table.add(measureOf{name: "from the last ack to the verdict", unit: "s", atMost: 1}, "6 million spans", judged.Sub(last).Seconds(), "the limit", 1)
	b.table.add(peakMemory, "worker up, 6 million spans", used.peak/1e6, "the limit", memoryLimit)
	return errors.Join(err, os.RemoveAll(out))
}

// timesOf returns the times of a run's first and last span with an op.
func timesOf(out, op string) (first, last time.Time, err error) {
	var earliest, latest int64 = math.MaxInt64, 0
	_, err = export.Read(journals(out), nil, func(span *export.Span) {
		if string(export.Find(span.Attributes, contract.AttrOp).Text) == op {
			earliest, latest = min(earliest, span.End), max(latest, span.End)
		}
	})
	return time.Unix(0, earliest), time.Unix(0, latest), err
}
