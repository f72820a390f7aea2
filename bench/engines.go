package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"os"
	"time"

	"github.com/stormproof/stormproof/internal/plain"
)

const (
	// window is how long each engine is measured for.
	window     = 10 * time.Second
	ourWarmUp  = 300 * time.Millisecond
	ourPending = 4000
	// keptUp is the least share of its set rate that a run must reach.
	keptUp = 0.95
)

var (
	throughput = measureOf{name: "acked roots", unit: "a second", atLeast: 1.25}
	latency    = measureOf{name: "p99 at half the baseline's rate", unit: "ms", atMost: 1.0 / 2}
	memory     = measureOf{name: "peak memory of all workers", unit: "MB", atMost: 1.0 / 5}
	overall    = measureOf{name: "geometric mean of acked roots", unit: "a second", atLeast: 2}
	busyCores  = measureOf{name: "CPU in use at the top rate", unit: "cores", atLeast: 0.9}
)

// figures are those of one run, in the form of run-example's measure.json.
type figures struct {
	Rate       float64  `json:"roots_per_second"`
	P99        float64  `json:"p99_ms"`
	Peak       float64  `json:"peak_rss_bytes"`
	AtHalfRate *figures `json:"at_half_rate"`
	cores      float64
}

func readFigures(path string) (f figures, err error) {
	text, err := os.ReadFile(path)
	if err == nil {
		err = json.Unmarshal(text, &f)
	}
	return f, err
}

func (b *bench) engines() error {
	for _, workload := range b.workloads {
		for _, workers := range b.workers {
			if err := b.compareEngines(workload, workers); err != nil {
				return err
			}
		}
	}
	b.table.addMean(overall, throughput)
	return nil
}

func (b *bench) compareEngines(workload string, workers int) error {
	against, baseline, err := b.baseline(workload, workers)
	if err != nil {
		return err
	}
	if baseline.Rate == 0 {
		return fmt.Errorf("%s acked nothing of %s on %d workers", against, workload, workers)
	}
	top, err := b.ours(workload, workers, "journal", 0)
	if err != nil {
		return err
	}
	paced, err := b.ours(workload, workers, "journal", baseline.Rate/2)
	if err != nil {
		return err
	}
	subject := workload + " on " + plain.Count(workers, "worker")
	// A p99 counts only if its run kept up. If ours did not, that is held against us.
	if paced.Rate < keptUp*baseline.Rate/2 {
		paced.P99 = math.Inf(1)
	}
	b.table.add(throughput, subject, top.Rate, against, baseline.Rate)
	if baseline.AtHalfRate.Rate >= keptUp*baseline.Rate/2 {
		b.table.add(latency, subject, paced.P99, against, baseline.AtHalfRate.P99)
	}
	b.table.add(memory, subject, top.Peak/1e6, against, baseline.Peak/1e6)
	if workers == 1 {
		b.table.add(busyCores, subject, top.cores, "of", 2)
	}
	return nil
}

func (b *bench) baseline(workload string, workers int) (name string, f figures, err error) {
	if !b.withoutStorm {
		f, err = b.storm(workload, workers, "--no-record")
		return "Storm", f, err
	}
	if f, err = b.ours(workload, workers, "sdk", 0); err != nil {
		return "", f, err
	}
	half, err := b.ours(workload, workers, "sdk", f.Rate/2)
	f.AtHalfRate = &half
	return "--recorder sdk", f, err
}

// ours runs a workload at a rate, or as fast as it goes if that is 0. The run must pass.
func (b *bench) ours(workload string, workers int, recorder string, rate float64) (figures, error) {
	out, report := b.path("ours"), b.path("measure.json")
	file, err := b.topology(workload, ourPending, "metered",
		map[string]any{"rate": rate, "warm_up": ourWarmUp.String(), "measure": window.String(), "report": report})
	if err != nil {
		return figures{}, err
	}
	var peak, cpu float64
	err = watching(100*time.Millisecond, func() {
		peak, cpu = max(peak, sumOverWorkers(out, memoryField("VmHWM"))), max(cpu, sumOverWorkers(out, cpuSeconds))
	}, func() error {
		_, err := b.up(file, out, "--workers", fmt.Sprint(workers), "--recorder", recorder)
		return err
	})
	if err == nil {
		_, err = b.prove(out, "--strict")
	}
	if err != nil {
		return figures{}, err
	}
	f, err := readFigures(report)
	f.Peak, f.cores = peak, cpu/(ourWarmUp+window).Seconds()
	return f, errors.Join(err, os.Remove(report), os.RemoveAll(out))
}
