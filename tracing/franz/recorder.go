package franz

import (
	"fmt"
	"sync"

	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/stormproof/stormproof/tracing/consumer"
)

// Recorder hears from a service what became of its client's records. It is safe
// for concurrent use. It panics at a record of a partition that its client never read.
type Recorder struct {
	instance *consumer.Instance
	group    string
	// start is where the client begins in a partition without a commit.
	start kgo.Offset
	// finished is called without mu, since a test may crash the instance in it.
	finished func(count int)

	mu       sync.Mutex
	readings map[partitionID]*reading
	latest   *reading // spares most records the map
	// names and ids are what the brokers' metadata said of the topics.
	names map[[16]byte]string
	ids   map[string]string
	// requests counts the fetch requests, on all connections.
	requests int64
}

type partitionID struct {
	topic  string
	number int32
}

func newRecorder(instance *consumer.Instance, group string, start kgo.Offset, finished func(int)) *Recorder {
	return &Recorder{
		instance: instance, group: group, start: start, finished: finished,
		readings: map[partitionID]*reading{}, names: map[[16]byte]string{}, ids: map[string]string{},
	}
}

// Done records that records are finished: a crash could no longer undo their
// effect. Call it before they are marked or committed.
func (r *Recorder) Done(records ...*kgo.Record) {
	defer r.finished(len(records))
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, record := range records {
		r.of(record).journal.Done(record.Offset)
	}
}

// Reject records that a record is set aside on purpose, as in a dead-letter
// topic. The reason is kept as it is.
func (r *Recorder) Reject(record *kgo.Record, reason string) {
	defer r.finished(1)
	r.mu.Lock()
	defer r.mu.Unlock()
	r.of(record).journal.Reject(record.Offset, reason)
}

func (r *Recorder) of(record *kgo.Record) *reading {
	if id := (partitionID{record.Topic, record.Partition}); r.latest == nil || r.latest.id != id {
		if r.latest = r.readings[id]; r.latest == nil {
			panic(fmt.Sprintf("franz: this client was not seen to read %s/%d; was the record changed, or produced again, after it was polled?", id.topic, id.number))
		}
	}
	return r.latest
}

// open returns a partition's reading, which begins anew if the topic was replaced.
func (r *Recorder) open(id partitionID) (*reading, error) {
	old, topicID := r.readings[id], r.ids[id.topic]
	if old != nil && old.topicID == topicID {
		return old, nil
	}
	journal, err := r.instance.Partition(id.topic, topicID, id.number)
	if err != nil {
		return nil, err
	}
	if old == nil || old.journal != journal {
		r.readings[id], r.latest = &reading{id: id, journal: journal}, nil
	}
	r.readings[id].topicID = topicID
	return r.readings[id], nil
}

// assigned takes the offsets of partitions that the group has given to the
// client, before the user adjusts them.
func (r *Recorder) assigned(given offsets) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	for topic, partitions := range given {
		for number, offset := range partitions {
			p, err := r.open(partitionID{topic, number})
			if err != nil {
				return err
			}
			p.assign(r.requests+1, offset == r.start && isStart(offset))
			if offset != r.start {
				p.resume(offset.EpochOffset().Offset)
			}
		}
	}
	return nil
}

func isStart(offset kgo.Offset) bool {
	return offset == kgo.NewOffset().AtStart() || offset == kgo.NoResetOffset().AtStart() || offset == kgo.NewOffset().At(0)
}
