package kafka

import (
	"context"

	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"
)

// emptyBetween reports whether the broker shows that a partition has nothing to read in
// [from, to). A consumer steps over deleted and aborted records without a word, so
// at the end of a partition it cannot tell them from records that are slow to come.
func (t *topic) emptyBetween(ctx context.Context, partition int32, from, to int64) bool {
	ctx, cancel := context.WithTimeout(ctx, requestTime)
	defer cancel()
	for from < to {
		answer := t.fetch(ctx, partition, from)
		if answer == nil || answer.LastStableOffset < to {
			return false
		}
		if len(answer.RecordBatches) == 0 {
			return true
		}
		options := kgo.ProcessFetchPartitionOpts{Topic: t.name, Partition: partition, Offset: from, IsolationLevel: kgo.ReadCommitted()}
		fetched, next := kgo.ProcessFetchPartition(options, answer, kgo.DefaultDecompressor(), nil)
		if fetched.Err != nil || next <= from || len(fetched.Records) > 0 && fetched.Records[0].Offset < to {
			return false
		}
		from = next
	}
	return true
}

// fetch returns nil unless the partition's leader answers in full.
func (t *topic) fetch(ctx context.Context, partition int32, offset int64) *kmsg.FetchResponseTopicPartition {
	const readCommitted = 1
	cluster, err := t.admin.Metadata(ctx, t.name)
	if err != nil {
		return nil
	}
	details := cluster.Topics[t.name]
	place, known := details.Partitions[partition]
	if !known {
		return nil
	}
	wanted := kmsg.NewFetchRequestTopicPartition()
	wanted.Partition, wanted.FetchOffset, wanted.PartitionMaxBytes, wanted.CurrentLeaderEpoch = partition, offset, 1<<20, place.LeaderEpoch
	request := kmsg.NewPtrFetchRequest()
	request.IsolationLevel = readCommitted
	request.Topics = []kmsg.FetchRequestTopic{{Topic: t.name, TopicID: details.ID, Partitions: []kmsg.FetchRequestTopicPartition{wanted}}}
	response, err := request.RequestWith(ctx, t.client.Broker(int(place.Leader)))
	if err != nil || response.ThrottleMillis > 0 || len(response.Topics) != 1 || len(response.Topics[0].Partitions) != 1 {
		return nil
	}
	if answer := &response.Topics[0].Partitions[0]; answer.ErrorCode == 0 {
		return answer
	}
	return nil
}
