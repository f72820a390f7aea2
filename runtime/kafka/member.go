package kafka

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"sync"
	"sync/atomic"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/stormproof/stormproof/runtime"
)

const (
	// sessionTime matters only to other programs in the group: a task's successor takes its seat at once.
	sessionTime = 10 * time.Second
	// heartbeatInterval is how soon a member learns of a rebalance.
	heartbeatInterval = 250 * time.Millisecond
	// handOverTime is how long a rebalance waits for records in flight. The next reader repeats any others.
	handOverTime = time.Second
	// rebalanceTime covers that, and a commit behind another.
	rebalanceTime = handOverTime + 3*requestTime
)

// member is a task's time in its seat in the group.
type member struct {
	client
	task  *runtime.Task
	topic *topic
	group string
	// unsettled is since when it has waited for its partitions, or nil.
	unsettled atomic.Pointer[time.Time]

	mu       sync.Mutex
	readings map[int32]*reading
}

// reading is a member's hold on one partition.
type reading struct {
	*runtime.Partition
	number int32
	// revoked is set before the partition is released.
	revoked atomic.Bool

	// These belong to Next.
	next     int64  // nothing below it is left to emit
	idPrefix string // of its messages
}

func join(task *runtime.Task, source Source, topic *topic) (m *member, err error) {
	m = &member{task: task, topic: topic, group: source.Group, readings: map[int32]*reading{}}
	m.unsettled.Store(new(time.Now()))
	m.client, err = source.Cluster.connect(task, nil,
		kgo.ConsumerGroup(source.Group), kgo.ConsumeTopics(source.Topic), kgo.InstanceID(seat(source.Topic, task.Index())),
		kgo.SessionTimeout(sessionTime), kgo.RebalanceTimeout(rebalanceTime), kgo.HeartbeatInterval(heartbeatInterval),
		// A seat taken over between the two rounds of a cooperative rebalance leaves
		// partitions unread, so that protocol is only for sharing with clients that have no other.
		kgo.Balancers(kgo.RangeBalancer(), kgo.CooperativeStickyBalancer()),
		kgo.DisableAutoCommit(), kgo.BlockRebalanceOnPoll(),
		kgo.ConsumeStartOffset(kgo.NewOffset().AtStart()), kgo.ConsumeResetOffset(kgo.NoResetOffset()),
		kgo.FetchIsolationLevel(kgo.ReadCommitted()), kgo.KeepControlRecords(), kgo.FetchMaxWait(500*time.Millisecond),
		kgo.OnPartitionsAssigned(func(context.Context, *kgo.Client, map[string][]int32) { m.unsettled.Store(nil) }),
		kgo.AdjustFetchOffsetsFn(m.resume), kgo.OnPartitionsRevoked(m.handOver), kgo.OnPartitionsLost(m.release),
	)
	return m, err
}

// resume begins to read the partitions that were just assigned.
func (m *member) resume(ctx context.Context, stored map[string]map[int32]kgo.Offset) (map[string]map[int32]kgo.Offset, error) {
	offsets := stored[m.topic.name]
	if len(offsets) == 0 {
		return stored, nil
	}
	starts, err := m.topic.offsets(ctx, m.topic.admin.ListStartOffsets)
	if err != nil {
		return nil, err
	}
	ends, err := m.topic.offsets(ctx, m.topic.admin.ListEndOffsets)
	if err != nil {
		return nil, err
	}
	for partition, offset := range offsets {
		start, hasStart := starts[partition]
		end, hasEnd := ends[partition]
		if at := offset.EpochOffset().Offset; !hasStart || !hasEnd {
			return nil, kerr.UnknownTopicOrPartition // it is very new
		} else if at >= 0 && (at < start || at > end) {
			err := fmt.Errorf("group %q is at offset %d of %s/%d, which now runs from %d to %d; %s", m.group, at, m.topic.name, partition, start, end, adviceOnRange)
			m.task.Abort(err)
			return nil, err
		}
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	for partition, offset := range offsets {
		log := runtime.Log{System: "kafka", Group: m.group, Topic: m.topic.name, ID: strconv.Itoa(int(partition))}
		at, resume := offset.EpochOffset().Offset, m.task.Resume
		if at < 0 {
			at, resume = starts[partition], m.task.Begin
			offsets[partition] = kgo.NewOffset().At(at)
		}
		m.readings[partition] = &reading{Partition: resume(log, at), number: partition, next: at, idPrefix: log.String() + "@"}
	}
	return stored, nil
}

const adviceOnRange = "to go on without the missing records, reset the group's offset, and with keyed state add --state-as-is"

// handOver commits what it can before partitions go to their next reader.
func (m *member) handOver(ctx context.Context, client *kgo.Client, revoked map[string][]int32) {
	defer m.release(ctx, client, revoked)
	readings := m.revoke(revoked)
	if len(readings) == 0 || ctx.Err() != nil {
		return
	}
	patience, cancel := context.WithTimeout(m.task.Context(), handOverTime)
	defer cancel()
	for slices.ContainsFunc(readings, func(r *reading) bool { return r.InFlight() > 0 }) && rest(patience, 5*time.Millisecond) {
	}
	_ = m.task.Commit(ctx) // failing costs only repeats
}

func (m *member) release(_ context.Context, _ *kgo.Client, lost map[string][]int32) {
	m.unsettled.CompareAndSwap(nil, new(time.Now()))
	for _, r := range m.revoke(lost) {
		r.Release()
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	maps.DeleteFunc(m.readings, func(_ int32, r *reading) bool { return r.revoked.Load() })
}

// revoke stops the emits from some partitions.
func (m *member) revoke(partitions map[string][]int32) (revoked []*reading) {
	for _, partition := range partitions[m.topic.name] {
		if r := m.reading(partition); r != nil {
			r.revoked.Store(true)
			revoked = append(revoked, r)
		}
	}
	return revoked
}

// reading returns nil for another member's partition.
func (m *member) reading(partition int32) *reading {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.readings[partition]
}

// batch is records in order, and the reading that they were fetched for.
type batch struct {
	from    *reading
	records []*kgo.Record
}

// poll holds rebalances off only until each record is tied to its reading, since an emit may wait for long.
func (m *member) poll(ctx context.Context) (batches []batch, trouble []kgo.FetchError) {
	fetches := m.PollFetches(ctx)
	defer m.AllowRebalance()
	fetches.EachPartition(func(p kgo.FetchTopicPartition) {
		if r := m.reading(p.Partition); r != nil && len(p.Records) > 0 {
			batches = append(batches, batch{r, p.Records})
		}
	})
	return batches, fetches.Errors()
}

func (m *member) commit(ctx context.Context, positions []runtime.Position) (err error) {
	offsets := map[int32]kgo.EpochOffset{}
	for _, position := range positions {
		partition, _ := strconv.ParseInt(position.Partition.Log().ID, 10, 32) // resume wrote it
		offsets[int32(partition)] = kgo.EpochOffset{Epoch: -1, Offset: position.Offset}
	}
	ctx, cancel := context.WithTimeout(ctx, requestTime)
	defer cancel()
	m.CommitOffsetsSync(ctx, map[string]map[int32]kgo.EpochOffset{m.topic.name: offsets},
		func(_ *kgo.Client, _ *kmsg.OffsetCommitRequest, response *kmsg.OffsetCommitResponse, failure error) {
			if err = failure; err != nil {
				return
			}
			for _, topic := range response.Topics {
				for _, partition := range topic.Partitions {
					err = cmp.Or(err, kerr.ErrorForCode(partition.ErrorCode))
				}
			}
		})
	return err
}
