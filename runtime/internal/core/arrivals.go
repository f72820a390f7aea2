package core

import (
	"fmt"

	"github.com/stormproof/stormproof/runtime/internal/acker"
	"github.com/stormproof/stormproof/runtime/internal/cargo"
	"github.com/stormproof/stormproof/runtime/internal/values"
	"github.com/stormproof/stormproof/tracing"
)

// Copies queues copies from another worker, each of which gets its credit in time unless this one stops.
func (w *Core) Copies(from cargo.Sender, copies []cargo.Copy) error {
	for i := range copies {
		if c := &copies[i]; !w.plausible(c) {
			return fmt.Errorf("a copy from task %d to task %d does not fit the topology", c.Source, c.Target)
		}
	}
	w.arrivals.RLock()
	defer w.arrivals.RUnlock()
	if w.stopped {
		return nil // they stay unconfirmed, so their sender drops them
	}
	inRuns(copies, func(c *cargo.Copy) int { return c.Target }, func(task int, run []cargo.Copy) {
		if inbox := w.slots[task].inbox; inbox != nil {
			inbox.deliver(from, run)
			return
		}
		for _, c := range run {
			w.drop(Arrival{Copy: c, Sender: from}, tracing.DropMoved)
		}
	})
	return nil
}

// plausible reports whether a copy can be handled without further checks.
func (w *Core) plausible(c *cargo.Copy) bool {
	if c.Stream >= len(w.layout.Streams) {
		return false
	}
	for _, tree := range c.Trees {
		if spout := w.layout.ComponentOf(tree.Spout); spout == nil || !spout.Spout {
			return false
		}
	}
	stream := w.layout.Streams[c.Stream]
	count, err := values.Check(c.Payload)
	return err == nil && count == len(stream.Fields) && w.peers.Load() != nil &&
		w.layout.ComponentOf(c.Source) == stream.From && stream.SubscriptionOf(w.layout.ComponentOf(c.Target)) != nil
}

// Answers takes answers from another worker.
func (w *Core) Answers(answers []acker.Answer) {
	inRuns(answers, func(a *acker.Answer) int { return a.Spout }, func(task int, run []acker.Answer) {
		if task < len(w.slots) {
			w.slots[task].hear(run)
		}
	})
}

// Lost drops copies that a Peer took and that will never be confirmed, and fails their trees.
func (w *Core) Lost(copies []cargo.Copy, reason tracing.DropReason) {
	for _, c := range copies {
		w.recorder.Drop(c.Target, c.Emit, reason)
		for _, tree := range c.Trees {
			w.answer(tree.Spout, []acker.Answer{{Kind: acker.Drop, Spout: tree.Spout, Root: tree.Root}})
		}
	}
}

// answer takes answers to the task that waits for them. If that has moved, its roots are abandoned and nobody minds.
func (w *Core) answer(spout int, answers []acker.Answer) {
	if peer := w.peerOf(spout); peer != nil {
		peer.Answer(answers)
	} else {
		w.slots[spout].hear(answers)
	}
}

// inRuns visits each stretch of items that are for one task.
func inRuns[T any](items []T, taskOf func(*T) int, visit func(task int, run []T)) {
	for len(items) > 0 {
		task, run := taskOf(&items[0]), 1
		for run < len(items) && taskOf(&items[run]) == task {
			run++
		}
		visit(task, items[:run])
		items = items[run:]
	}
}
