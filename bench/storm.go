package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"
)

const stormPending = 4000

// stormSettings cost Storm the least CPU a root, short of a heap three times the size. docs/performance.md says what else was tried.
var stormSettings = []string{
	"topology.transfer.batch.size=100",
	"topology.transfer.buffer.size=8192",
	// An idle executor sleeps at once. By default it first spins, on cores that others need.
	"topology.bolt.wait.progressive.level2.count=0",
	"topology.backpressure.wait.progressive.level2.count=0",
	"topology.stats.sample.rate=0.0001",
	"worker.heap.memory.mb=256",
	"topology.worker.childopts=-XX:+UseSerialGC",
}

// producerBatch is 1 for the join, which with more stalls on several workers.
func producerBatch(workload string) string {
	if workload == "join" {
		return "topology.producer.batch.size=1"
	}
	return "topology.producer.batch.size=50"
}

// storm runs a workload on a local cluster, first as fast as it goes and then at half that rate.
func (b *bench) storm(workload string, workers int, flags ...string) (figures, error) {
	use := "sequence"
	if workload == "wordcount" {
		use = "lines"
	}
	file, err := b.topology(workload, stormPending, use, map[string]any{})
	if err != nil {
		return figures{}, err
	}
	out := b.path("storm")
	if err := os.RemoveAll(out); err != nil {
		return figures{}, err
	}
	warmUp := b.warmUp * time.Duration(max(2, workers)) // the JVMs share the cores to compile on
	args := append([]string{out, file, "--workers", fmt.Sprint(workers), "--warm-up", warmUp.String(), "--measure", window.String(), "--config", producerBatch(workload)}, flags...)
	for _, setting := range stormSettings {
		args = append(args, "--config", setting)
	}
	if _, err := b.run(nil, filepath.Join("tracing", "storm", "run-example"), args...); err != nil {
		return figures{}, err
	}
	return readFigures(filepath.Join(out, "measure.json"))
}

// stormRecorder measures what recording costs Storm itself.
func (b *bench) stormRecorder() error {
	if b.withoutStorm {
		return nil
	}
	plain, err := b.storm("subscription", 2, "--no-record")
	if err != nil {
		return err
	}
	recorded, err := b.storm("subscription", 2)
	if err != nil {
		return err
	}
	b.table.add(measureOf{name: "acked roots on Storm, recorded", unit: "a second", atLeast: 0.6}, "subscription on 2 workers", recorded.Rate, "unrecorded", plain.Rate)
	// The last tuples stay in Storm's partial batches, so the kill finds a few roots pending.
	_, err = b.prove(b.path("storm"), "--allow", "nothing-open")
	return errors.Join(err, os.RemoveAll(b.path("storm")))
}
