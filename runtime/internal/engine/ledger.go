package engine

import (
	"time"

	"github.com/stormproof/stormproof/runtime/internal/checkpoint"
)

// checkpointInterval bounds how much a durable spout emits again after a crash.
const checkpointInterval = 200 * time.Millisecond

// ledger lists the messages that are neither acked nor given up, oldest first.
type ledger struct {
	ring   message
	newest string // the id of the last message opened
	opened uint64
	// forgotten is the oldest message that will never be closed, or nil.
	forgotten *message
}

type ledgerEntry struct {
	before         string // the id of the message opened before this one
	number         uint64
	earlier, later *message
}

func (l *ledger) init() { l.ring.earlier, l.ring.later = &l.ring, &l.ring }

func (l *ledger) open(m *message) {
	l.opened++
	m.number, m.before, l.newest = l.opened, l.newest, m.id
	m.earlier, m.later = l.ring.earlier, &l.ring
	m.earlier.later, l.ring.earlier = m, m
}

func (l *ledger) close(m *message) {
	m.earlier.later, m.later.earlier = m.later, m.earlier
	m.earlier, m.later = nil, nil
}

// leaveOpen takes a message that will never be closed. The oldest such is enough
// to hold the checkpoint back.
func (l *ledger) leaveOpen(m *message) {
	if l.forgotten == nil || m.number < l.forgotten.number {
		l.forgotten, m = m, l.forgotten
	}
	if m != nil {
		l.close(m)
	}
}

// doneThrough returns the last message that is closed with all before it, or "".
func (l *ledger) doneThrough() string {
	if oldest := l.ring.later; oldest != &l.ring {
		return oldest.before
	}
	return l.newest
}

// keepCheckpoint loads the task's checkpoint, and saves it from then on. The
// channel is closed after the last save, once the task has stopped.
func (c *SpoutCollector) keepCheckpoint() (<-chan struct{}, error) {
	t := c.task
	file := checkpoint.File{Path: t.worker.dir.Checkpoint(t.ID()), Run: t.worker.run, Component: t.Component(), Task: t.ID()}
	saved, err := file.Load()
	if err != nil {
		return nil, err
	}
	t.checkpoint = saved
	finished := make(chan struct{})
	go func() {
		defer close(finished)
		for stopped := false; !stopped; {
			select {
			case <-time.After(checkpointInterval):
			case <-t.ctx.Done():
				stopped = true
			}
			t.slot.mu.Lock()
			done := c.ledger.doneThrough()
			t.slot.mu.Unlock()
			if done == "" || done == saved {
				continue
			}
			t.worker.recorder.Flush() // a successor will skip these messages
			if err := file.Save(done); err != nil {
				t.abort(err)
				return
			}
			saved = done
		}
	}()
	return finished, nil
}
