package consumer

import (
	"errors"
	"slices"
	"sync"

	"github.com/stormproof/stormproof/tracing"
)

// mostWaiting bounds the finished records that a partition holds in memory.
const mostWaiting = 1 << 15

// ErrClosed refuses a commit that comes after [Instance.Close].
var ErrClosed = errors.New("the consumer's journal is closed, so a commit cannot be recorded")

// Partition records one instance's reading of one partition.
type Partition struct {
	recorder *tracing.Recorder

	mu     sync.Mutex
	reader *tracing.Reader
	// terse leaves out the messaging attributes, which are most of a span.
	terse *tracing.Reader
	// done has the finished records that are in no span yet. Sorted, most lie in a few runs.
	done   []int64
	closed bool
}

// Resume records that reading begins at the group's committed offset or, if it
// has none and then reads from the start, at the start of the log.
func (p *Partition) Resume(offset int64) { p.writeAhead(func() { p.reader.Resume(offset) }) }

// Jump records that reading begins or goes on at any other offset, as at the
// end of the log or after a seek. Without it, skipped records would pass for a gap in the log.
func (p *Partition) Jump(offset int64) { p.writeAhead(func() { p.reader.Jump(offset) }) }

// Fetch records that the log gave the records at these rising offsets, and had
// no others since the last. Call it before they are worked on. It writes to the
// file, so give it whole batches.
func (p *Partition) Fetch(offsets ...int64) {
	p.writeAhead(func() { p.inRuns(offsets, (*tracing.Reader).Fetch) })
}

// Gap records that the log has no record for this consumer between the last
// fetch and offset. It is needed only before a commit of such an offset, as one
// beyond a transaction's marker.
func (p *Partition) Gap(offset int64) { p.writeAhead(func() { p.reader.Fetch(offset, 0) }) }

// Done records that a record is finished: a crash could no longer undo its effect.
func (p *Partition) Done(offset int64) {
	p.mu.Lock()
	if p.done = append(p.done, offset); len(p.done) >= mostWaiting {
		p.recordDone()
	}
	p.mu.Unlock()
}

// Reject records that a record is set aside on purpose. The reason is kept as it is.
func (p *Partition) Reject(offset int64, reason string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.reader.Reject(offset, reason)
}

// Commit records that the group is about to be told to resume at offset, which
// is one more than the last record that it covers. Send the commit only if it returns nil.
func (p *Partition) Commit(offset int64) (err error) {
	p.writeAhead(func() {
		if p.closed {
			err = ErrClosed
		} else {
			p.recordDone()
			p.reader.Commit(offset)
		}
	})
	return err
}

func (p *Partition) writeAhead(record func()) {
	p.mu.Lock()
	record()
	p.mu.Unlock()
	p.recorder.Flush()
}

func (p *Partition) catchUp() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.recordDone()
}

func (p *Partition) close() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.recordDone()
	p.closed = true
}

func (p *Partition) recordDone() {
	slices.Sort(p.done)
	p.inRuns(p.done, (*tracing.Reader).Done)
	p.done = p.done[:0]
}

// inRuns records each run of offsets in a row. Only the first is described for
// people, since a compacted log may have a run for each record.
func (p *Partition) inRuns(offsets []int64, record func(r *tracing.Reader, first, count int64)) {
	for reader := p.reader; len(offsets) > 0; reader = p.terse {
		n := 1
		for n < len(offsets) && offsets[n] == offsets[n-1]+1 {
			n++
		}
		record(reader, offsets[0], int64(n))
		offsets = offsets[n:]
	}
}
