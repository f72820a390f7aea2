package core

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/stormproof/stormproof/runtime/internal/ledger"
)

const (
	// commitInterval bounds how much a source delivers again after a crash.
	commitInterval = 200 * time.Millisecond
	// CloseTime is how long a stopping worker waits for its tasks' code to return.
	CloseTime = 2 * time.Second
	// lastCommitTime is less than CloseTime, so that the spout can still be closed.
	lastCommitTime = time.Second
)

// Position is where a partition's next reader is to begin.
type Position struct {
	Partition *Partition
	Offset    int64
}

// positions is how far a spout's task has come. A message that was given up stays unfinished.
type positions struct {
	// Guarded by the slot's lock.
	partitions []*Partition
	// unplaced has a durable spout's unfinished messages without a partition, each with the id of the one before it.
	unplaced ledger.Ledger[string]
	numbered int64
	newest   string
	// held says that one of those will never finish, so that later ones need no place.
	held  bool
	loose loose
	// leftWork says that a message which this life no longer follows may come again.
	leftWork bool

	// committing is taken before the slot's lock. Waiting for a mutex would stop virtual time.
	committing chan struct{}
	commit     func(context.Context, []Position) error // or nil
	saved      string
	// caughtUp is nil unless the spout keeps marks.
	caughtUp func()
	// kept is closed after the last commit.
	kept chan struct{}
}

func (c *SpoutCollector) openMessage(m *message) {
	if m.from.Partition == nil && m.place == 0 && c.task.slot.component.FeedsState {
		c.loose.last++
		m.place = c.loose.last
		c.loose.open.Open(m.place, struct{}{})
	}
	if m.from.Partition != nil {
		m.from.Partition.setInFlight(m.from.Offset, true)
	} else if m.number == 0 && !c.held && c.task.slot.component.Durable {
		c.numbered++
		c.unplaced.Open(c.numbered, c.newest)
		m.number, c.newest = c.numbered, m.id
	}
}

// leaveUnfinished lets the spout emit or reject a message's record again.
func (c *SpoutCollector) leaveUnfinished(m *message) {
	if m.from.Partition != nil {
		m.from.Partition.setInFlight(m.from.Offset, false)
	}
}

// holdFor takes a message that will never be sent again, or nil.
func (c *SpoutCollector) holdFor(m *message) {
	if m != nil {
		c.held = c.held || m.number != 0
		c.noteGivenUp(m)
	}
}

func (c *SpoutCollector) finishMessage(m *message) {
	c.loose.open.Close(m.place)
	if c.unplaced.Close(m.number); m.from.Partition != nil {
		m.from.Partition.setInFlight(m.from.Offset, false)
		m.from.Partition.unfinished.Close(m.from.Offset)
	}
}

// SaveCheckpoint ends the run if it cannot.
func (t *Task) SaveCheckpoint(id string) error {
	if !t.core.mayCall() {
		return ErrStopped
	}
	t.FlushSpans() // a successor will skip these messages
	err := t.core.host.SaveCheckpoint(t.ID(), id)
	if err != nil {
		t.abort(err)
	}
	return err
}

// keepPositions commits until the task has stopped, and then once more.
func (c *SpoutCollector) keepPositions() {
	defer close(c.kept)
	t, complaint := c.task, ""
	attempt := func(ctx context.Context) {
		if err := t.Commit(ctx); err == nil {
			complaint = ""
		} else if err.Error() != complaint && err != ErrStopped && (ctx != t.ctx || ctx.Err() == nil) {
			complaint = err.Error()
			t.log.Warn().Err(err).Msg("cannot commit")
		}
	}
	for t.ctx.Err() == nil {
		select {
		case <-time.After(commitInterval):
			attempt(t.ctx)
		case <-t.ctx.Done():
		}
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(t.ctx), lastCommitTime)
	defer cancel()
	if attempt(ctx); c.caughtUp != nil && c.allCommitted() && t.core.mayCall() {
		c.caughtUp()
	}
}

func (c *SpoutCollector) allCommitted() bool {
	c.task.slot.mu.Lock()
	defer c.task.slot.mu.Unlock()
	_, _, open := c.loose.open.Oldest()
	return !open && !c.leftWork && !slices.ContainsFunc(c.partitions, (*Partition).uncommitted)
}

// keepsMarks reports whether the source's position outlives the run, and feeds keyed state.
func (c *SpoutCollector) keepsMarks() bool {
	return c.task.slot.component.FeedsState && c.task.slot.component.Reads != ""
}

// beginReading ends the run if it cannot.
func (c *SpoutCollector) beginReading() (err error) {
	if c.keepsMarks() && c.task.core.mayCall() {
		if c.caughtUp, err = c.task.core.host.BeginReading(); err != nil {
			c.task.abort(err)
		}
	}
	return err
}

// Commit records and commits the positions that have moved.
func (t *Task) Commit(ctx context.Context) error {
	c := t.spout
	if c == nil {
		return fmt.Errorf("%s is a bolt, and has nothing to commit", t.Component())
	}
	c.committing <- struct{}{}
	defer func() { <-c.committing }()
	if !t.core.mayCall() {
		return ErrStopped
	}
	doneThrough, moved, moveHorizons := c.recordCommits()
	if t.core.killed.Load() { // its journal has ended
		return ErrStopped
	}
	if doneThrough != "" && doneThrough != c.saved {
		if err := t.SaveCheckpoint(doneThrough); err != nil {
			return err
		}
		c.saved = doneThrough
	}
	if len(moved) > 0 {
		if err := c.commitTo(ctx, moved); err != nil {
			return err
		}
	}
	t.slot.mu.Lock()
	defer t.slot.mu.Unlock()
	for _, position := range moved {
		position.Partition.committed = position.Offset
	}
	moveHorizons()
	return nil
}

func (c *SpoutCollector) commitTo(ctx context.Context, moved []Position) error {
	c.task.core.recorder.Flush()
	if err := c.mark(moved, Marks.Reach); err != nil {
		return err
	}
	if err := guard(func() error { return c.commit(ctx, moved) }); err != nil {
		if _, panicked := errors.AsType[*panicError](err); panicked {
			c.task.abort(err)
		}
		return err
	}
	return c.mark(moved, Marks.Pass)
}

// mark ends the run if it cannot.
func (c *SpoutCollector) mark(positions []Position, note func(Marks, int64) error) error {
	t := c.task
	if !c.keepsMarks() {
		return nil
	}
	for _, p := range positions {
		if !t.core.mayCall() {
			return ErrStopped
		}
		if err := note(t.core.host.Marks(t.ID(), p.Partition.log.String()), p.Offset); err != nil {
			t.abort(fmt.Errorf("cannot read partition %s: %w", p.Partition.log, err))
			return err
		}
	}
	return nil
}

// recordCommits also returns the last message without a partition that is finished with all before it, or "".
func (c *SpoutCollector) recordCommits() (doneThrough string, moved []Position, moveHorizons func()) {
	c.task.slot.mu.Lock()
	defer c.task.slot.commitAndUnlock()
	for _, p := range c.partitions {
		if offset := p.position(); offset > p.committed && c.commit != nil {
			if moved = append(moved, Position{p, offset}); offset > p.recorded {
				p.reader.Commit(offset)
				p.recorded = offset
			}
		}
	}
	if _, before, found := c.unplaced.Oldest(); found {
		return before, moved, c.horizons()
	}
	return c.newest, moved, c.horizons()
}
