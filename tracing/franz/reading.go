package franz

import (
	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/stormproof/stormproof/tracing/consumer"
)

// reading follows the client through one partition. No hook tells of a seek or a
// reset, so it holds the offset of each fetch request against where the last one ended.
type reading struct {
	id      partitionID
	topicID string
	journal *consumer.Partition

	// asked is the offset in the latest fetch request. Answers to requests before number since are stale.
	asked, since int64
	// fromStart is set if the group has no commit, and so begins at the start of the log.
	fromStart bool

	// Once begun, the journal shows the client to have come by all from floor up to next.
	// A commit raises the floor.
	begun       bool
	floor, next int64
	// void is how the broker's last answer ended.
	void void

	// buffered has the offsets of records that wait for a poll, and first is the first of them.
	buffered []int64
	first    *kgo.Record
}

func (p *reading) assign(since int64, fromStart bool) {
	p.recordFetch()
	p.since, p.fromStart, p.begun, p.void = since, fromStart, false, void{}
}

func (p *reading) resume(offset int64) {
	p.journal.Resume(offset)
	p.begun, p.floor, p.next = true, offset, offset
}

// answered takes the broker's answer to a fetch, before the client sees its records.
func (p *reading) answered(logStart int64, end void) {
	p.recordFetch()
	if !p.begun && p.fromStart && logStart >= 0 {
		p.resume(min(logStart, p.asked))
	}
	// The client drops its buffer in a pause or a rebalance, and asks again for
	// some of it. That is no jump: it still answers for the records below.
	if p.cross(p.asked); !p.begun || p.asked < p.floor || p.asked > p.next {
		p.journal.Jump(p.asked)
		p.begun, p.floor, p.next = true, p.asked, p.asked
	}
	if end.to > p.asked {
		p.void = end
	}
}

// cross goes on to offset if the broker has shown that no record lies on the way.
func (p *reading) cross(offset int64) {
	if p.begun && p.void.from <= p.next && p.next < offset && offset <= p.void.to {
		p.journal.Gap(offset)
		p.next = offset
	}
}

func (p *reading) commit(offset int64) error {
	if p.first != nil && p.buffered[0] < offset {
		p.recordFetch()
	}
	p.cross(offset)
	p.floor = max(p.floor, min(offset, p.next))
	return p.journal.Commit(offset)
}

func (p *reading) buffer(record *kgo.Record) {
	if p.first == nil {
		p.first = record
	}
	p.buffered = append(p.buffered, record.Offset)
}

// unbuffer records the whole buffer at its first record, since no hook marks
// the end of a poll and a write for each record would be slow.
func (p *reading) unbuffer(record *kgo.Record, polled bool) {
	if record != p.first {
		return
	}
	if polled {
		p.recordFetch()
	}
	p.buffered, p.first = p.buffered[:0], nil
}

func (p *reading) recordFetch() {
	if p.first != nil {
		p.journal.Fetch(p.buffered...)
		end := p.buffered[len(p.buffered)-1] + 1
		p.next, p.void.from = max(p.next, end), max(p.void.from, end)
		p.buffered, p.first = p.buffered[:0], nil
	}
}
