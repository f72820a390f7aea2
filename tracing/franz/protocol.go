package franz

import (
	"cmp"
	"fmt"

	"github.com/twmb/franz-go/pkg/kmsg"
)

// sending takes a request that is about to leave, and returns the number of the latest fetch request.
func (r *Recorder) sending(request kmsg.Request) (int64, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	var err error
	switch request := request.(type) {
	case *kmsg.FetchRequest:
		err = r.fetching(request)
	case *kmsg.OffsetCommitRequest:
		for _, t := range request.Topics {
			for _, p := range t.Partitions {
				err = cmp.Or(err, r.committing(request.Group, t.Topic, t.TopicID, p.Partition, p.Offset))
			}
		}
	case *kmsg.TxnOffsetCommitRequest:
		for _, t := range request.Topics {
			for _, p := range t.Partitions {
				err = cmp.Or(err, r.committing(request.Group, t.Topic, t.TopicID, p.Partition, p.Offset))
			}
		}
	}
	return r.requests, err
}

// named is open for a topic that a request gives by its name or, in later versions, its id.
func (r *Recorder) named(topic string, id [16]byte, number int32) (*reading, error) {
	if topic = cmp.Or(topic, r.names[id]); topic == "" {
		return nil, fmt.Errorf("no metadata has named the topic with the id %x", id)
	}
	return r.open(partitionID{topic, number})
}

func (r *Recorder) committing(group, topic string, id [16]byte, number int32, offset int64) error {
	if group != r.group || offset < 0 { // the latter is no position
		return nil
	}
	p, err := r.named(topic, id, number)
	if err != nil {
		return err
	}
	return p.commit(offset)
}

// fetching notes the offsets asked for. Within a fetch session, a request leaves out those that stay the same.
func (r *Recorder) fetching(request *kmsg.FetchRequest) error {
	r.requests++
	for _, t := range request.Topics {
		for _, asked := range t.Partitions {
			p, err := r.named(t.Topic, t.TopicID, asked.Partition)
			if err != nil {
				return err
			}
			p.asked, p.since = asked.FetchOffset, r.requests
		}
	}
	return nil
}

// received takes an answer, and the number that sending gave for its request.
func (r *Recorder) received(answer kmsg.Response, number int64) {
	r.mu.Lock()
	defer r.mu.Unlock()
	switch answer := answer.(type) {
	case *kmsg.MetadataResponse:
		for _, t := range answer.Topics {
			if t.Topic != nil && t.TopicID != [16]byte{} {
				r.names[t.TopicID], r.ids[*t.Topic] = *t.Topic, fmt.Sprintf("%x", t.TopicID)
			}
		}
	case *kmsg.FetchResponse:
		for _, t := range answer.Topics {
			for _, got := range t.Partitions {
				p := r.readings[partitionID{cmp.Or(t.Topic, r.names[t.TopicID]), got.Partition}]
				if p != nil && got.ErrorCode == 0 && number >= p.since {
					p.answered(got.LogStartOffset, voidOf(p.asked, &got))
				}
			}
		}
	}
}
