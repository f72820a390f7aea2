package main

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/stormproof/stormproof/internal/plain"
	"github.com/stormproof/stormproof/runtime"
)

var (
	keyedRate   = measureOf{name: "acked roots with keyed state", unit: "a second", atLeast: 0.5}
	restoring   = measureOf{name: "from an assignment to a restored state", unit: "s", atMost: 1}
	stateMemory = measureOf{name: "peak memory with keyed state", unit: "MB", atMost: 1.25}
	stateDisk   = measureOf{name: "peak size of the keyed state", unit: "MB", atMost: 1.25}
)

func (b *bench) state() error {
	for _, workers := range []int{1, 2} {
		plainCount, err := b.ours("wordcount", workers, "journal", 0)
		if err != nil {
			return err
		}
		keyed, err := b.ours("wordcount-keyed", workers, "journal", 0)
		if err != nil {
			return err
		}
		b.table.add(keyedRate, "wordcount on "+plain.Count(workers, "worker"), keyed.Rate, "a plain counter", plainCount.Rate)
	}
	if err := b.restore(); err != nil {
		return err
	}
	memory1, disk1, err := b.footprint(6 * time.Second)
	if err != nil {
		return err
	}
	memory10, disk10, err := b.footprint(60 * time.Second)
	if err != nil {
		return err
	}
	b.table.add(stateMemory, "wordcount of 1,200,000 lines", memory10/1e6, "of 120,000", memory1/1e6)
	b.table.add(stateDisk, "wordcount of 1,200,000 lines", disk10/1e6, "of 120,000", disk1/1e6)
	return nil
}

// restore kills the only worker once its task has a million keys, and times the next by its log.
func (b *bench) restore() error {
	const keys, more = 1_000_000, 10_000
	out := b.path("keys")
	file, err := b.topology("keys", ourPending, "sequence", map[string]any{"count": keys + more})
	if err != nil {
		return err
	}
	if _, err := b.up(file, out, "--workers=1", fmt.Sprintf("--fault=restart:w1@%dacks", keys)); err != nil {
		return err
	}
	if _, err := b.prove(out); err != nil {
		return err
	}
	if counts, err := runtime.ReadState[int, int](out, "count", "counts"); err != nil || len(counts) != keys+more {
		return errors.Join(err, fmt.Errorf("the state has %d keys", len(counts)))
	}
	log, err := os.ReadFile(filepath.Join(out, "logs", "w1.log"))
	last := map[string]time.Time{}
	for line := range bytes.Lines(log) {
		var entry struct {
			Message string
			Time    time.Time
		}
		err = errors.Join(err, json.Unmarshal(line, &entry))
		last[entry.Message] = entry.Time
	}
	b.table.add(restoring, "a million keys", last["restored"].Sub(last["assigned"]).Seconds(), "of", 2)
	return errors.Join(err, os.RemoveAll(out))
}

// footprint returns the peaks of a word count at 20,000 lines a second. It records nothing, since spans do grow.
func (b *bench) footprint(lasts time.Duration) (memory, disk float64, err error) {
	out := b.path("footprint")
	file, err := b.topology("wordcount-keyed", ourPending, "metered", map[string]any{"rate": 20_000, "measure": lasts.String(), "report": b.path("unread.json")})
	if err != nil {
		return 0, 0, err
	}
	err = watching(20*time.Millisecond, func() {
		logs, _ := filepath.Glob(filepath.Join(out, "state", "*", "*")) // the pattern is valid
		var size float64
		for _, log := range logs {
			if info, err := os.Stat(log); err == nil { // else it was just replaced
				size += float64(info.Size())
			}
		}
		memory, disk = max(memory, sumOverWorkers(out, memoryField("VmHWM"))), max(disk, size)
	}, func() error {
		_, err := b.up(file, out, "--workers=2", "--recorder=none")
		return err
	})
	return memory, disk, errors.Join(err, os.RemoveAll(out))
}
