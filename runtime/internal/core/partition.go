package core

import (
	"errors"
	"fmt"
	"slices"

	"github.com/stormproof/stormproof/runtime/internal/ledger"
	"github.com/stormproof/stormproof/tracing"
)

// Partition is one task's reading of one log. runtime.Partition explains its methods.
type Partition struct {
	spout *SpoutCollector
	log   tracing.Partition

	// Guarded by the slot's lock.
	origin
	reader *tracing.Reader
	// unfinished says of each such record whether it is in flight.
	unfinished ledger.Ledger[bool]
	inFlight   int
	// next follows the last record that was fetched.
	next int64
	// recorded is the position of the last commit span, and committed that of the last commit that succeeded.
	recorded, committed int64
	released            bool
}

// Start says why a reading begins where it does.
type Start uint8

// The starts. A reader that came now would share all but the last.
const (
	AtCommit Start = iota
	AtLogStart
	AtChoice
)

// Resume begins a reading.
func (t *Task) Resume(log tracing.Partition, offset int64, start Start) *Partition {
	c, recorder := t.spout, t.core.recorder
	if c == nil || log.String() == "" || offset < 0 {
		panic(fmt.Sprintf("cannot resume partition %q at offset %d: that needs a spout's task, a name, and an offset of 0 or more", log, offset))
	}
	p := &Partition{spout: c, log: log, reader: t.slot.spans.Reader(t.ID(), log), next: offset, recorded: offset, committed: offset}
	p.origin = c.partitionOrigin(p)
	refused := c.mark([]Position{{p, offset}}, func(m Marks, offset int64) error { return m.Resume(offset, start == AtCommit) }) != nil
	defer recorder.Flush()
	t.slot.mu.Lock()
	defer t.slot.commitAndUnlock()
	if i := slices.IndexFunc(c.partitions, func(other *Partition) bool { return other.log == log }); i >= 0 {
		c.partitions[i].release()
	}
	if p.released = c.revoked || refused; p.released {
		return p
	}
	// Of a spout that commits behind the engine's back, nothing may count as owed.
	if c.partitions = append(c.partitions, p); start != AtChoice && c.commit != nil {
		p.reader.Resume(offset)
	} else {
		p.reader.Jump(offset)
		p.recorded, p.committed = -1, -1 // so that the source learns of it at once
	}
	c.stir()
	return p
}

func (p *Partition) Log() tracing.Partition { return p.log }

// Emit sends a record as a message.
func (p *Partition) Emit(id string, offset int64, o Output) error {
	return p.spout.EmitFrom(Source{Partition: p, Offset: offset}, id, o, nil)
}

func (p *Partition) Fetched(offset, count int64) error {
	p.spout.task.slot.mu.Lock()
	defer p.spout.task.slot.commitAndUnlock()
	return p.fetch(offset, count)
}

func (p *Partition) fetch(offset, count int64) error {
	switch {
	case p.released || p.spout.revoked:
		return nil
	case offset < p.next || count < 0:
		return fmt.Errorf("cannot fetch %d records at offset %d of partition %s, which has been read up to %d; to go back, resume again", count, offset, p.log, p.next)
	}
	p.reader.Fetch(offset, count)
	for p.next = offset; p.next < offset+count; p.next++ {
		p.unfinished.Open(p.next, false)
	}
	return nil
}

func (p *Partition) Reject(offset int64, reason string) error {
	p.spout.task.slot.mu.Lock()
	defer p.spout.task.slot.commitAndUnlock()
	if p.released || p.spout.revoked {
		return nil
	}
	if err := p.checkAtHand(offset); err != nil {
		return err
	}
	if offset >= p.next {
		_ = p.fetch(offset, 1) // that offset is in order
	}
	p.reader.Reject(offset, orNoReason(reason))
	p.unfinished.Close(offset)
	return nil
}

func (p *Partition) Release() {
	p.spout.task.slot.mu.Lock()
	defer p.spout.task.slot.mu.Unlock()
	p.release()
}

func (p *Partition) release() {
	p.released, p.spout.leftWork = true, p.spout.leftWork || !p.released && p.uncommitted()
	p.spout.partitions = slices.DeleteFunc(p.spout.partitions, func(other *Partition) bool { return other == p })
}

func (p *Partition) uncommitted() bool { return p.committed < p.next }

// checkAtHand allows a new record, and one that is neither finished nor in flight.
func (p *Partition) checkAtHand(offset int64) error {
	if offset >= p.next {
		return nil
	}
	if inFlight := p.unfinished.At(offset); inFlight == nil || *inFlight {
		return fmt.Errorf("offset %d of partition %s is in flight, finished or out of order; a record is one message, and offsets rise", offset, p.log)
	}
	return nil
}

// checkEmit is for a record that a spout is about to emit.
func (p *Partition) checkEmit(c *SpoutCollector, id string, offset int64) error {
	switch {
	case p.spout != c:
		return errors.New("the partition was not resumed by this spout")
	case id == "":
		return fmt.Errorf("offset %d of partition %s needs a message id, or it could never be committed", offset, p.log)
	}
	return p.checkAtHand(offset)
}

func (p *Partition) setInFlight(offset int64, inFlight bool) {
	if offset >= p.next {
		p.next = offset + 1
		p.unfinished.Open(offset, false)
	}
	if state := p.unfinished.At(offset); state != nil && *state != inFlight {
		if *state = inFlight; inFlight {
			p.inFlight++
		} else {
			p.inFlight--
		}
	}
}

func (p *Partition) InFlight() int {
	p.spout.task.slot.mu.Lock()
	defer p.spout.task.slot.mu.Unlock()
	return p.inFlight
}

// position is the offset below which every record is finished.
func (p *Partition) position() int64 {
	if oldest, _, found := p.unfinished.Oldest(); found {
		return oldest
	}
	return p.next
}
