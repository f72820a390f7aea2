package kafka

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"net"
	"strconv"
	"sync/atomic"
	"time"
	"unsafe"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/stormproof/stormproof/runtime"
)

const (
	// retryInterval is how often a spout that cannot begin asks again.
	retryInterval = 250 * time.Millisecond
	// fencedRest lets a worker that was taken for dead learn so, before its task would take the seat back.
	fencedRest = time.Second
	// slowRebalance is worth a message. By default a broker holds a new group's first for 3 s.
	slowRebalance = 4 * time.Second
)

type spout struct {
	Source
	task   *runtime.Task
	topic  *topic
	member atomic.Pointer[member] // nil while it has no seat
	end    *end                   // nil unless UntilEnd
	queue  []batch

	direct    []int
	turn      int
	complaint string
}

func (s *spout) Open(task *runtime.Task) (err error) {
	if s.Group == "" {
		return errors.New("kafka needs a group")
	}
	s.task, s.direct = task, task.DirectTasks(s.Stream)
	s.topic, err = watchTopic(task, s.Cluster, s.Topic, s.awaitedGroup)
	return err
}

func (s *spout) awaitedGroup() string {
	if m := s.member.Load(); m != nil {
		if since := m.unsettled.Load(); since != nil && time.Since(*since) > slowRebalance {
			return fmt.Sprintf("group %q to rebalance, at the broker at %s", s.Group, m.topic.brokers)
		}
	}
	return ""
}

func (s *spout) Next(ctx context.Context, out *runtime.SpoutCollector) error {
	m := s.member.Load()
	if m == nil {
		return s.begin(ctx)
	}
	if len(s.queue) == 0 {
		if err := s.poll(ctx, m); err != nil {
			return err
		}
	}
	for ; len(s.queue) > 0; s.queue = s.queue[1:] {
		for b := &s.queue[0]; len(b.records) > 0 && !b.from.revoked.Load(); b.records = b.records[1:] {
			if err := s.take(b.from, b.records[0], out); err != nil {
				return err
			}
		}
	}
	s.queue = nil
	if s.end != nil && s.member.Load() != nil {
		return s.end.check(ctx, m)
	}
	return nil
}

// begin takes the task's seat, unless the broker cannot be reached.
func (s *spout) begin(ctx context.Context) (err error) {
	// Only these offsets are safe to wait for: an open transaction holds back all after it.
	offsets, err := s.topic.offsets(ctx, s.topic.admin.ListCommittedOffsets)
	if err != nil {
		rest(ctx, retryInterval) // the topic's watcher says why
		return nil
	}
	if s.UntilEnd {
		if s.end, err = agreeOnEnd(s.task, offsets); err != nil {
			return err
		}
	}
	if s.task.Index() == 0 {
		s.topic.clearSeats(ctx, s.Group, s.task.Parallelism())
	}
	if ctx.Err() != nil {
		return nil
	}
	m, err := join(s.task, s.Source, s.topic)
	if err == nil {
		s.member.Store(m)
	}
	return err
}

// poll fills the queue, and returns only the errors that must end the run.
func (s *spout) poll(ctx context.Context, m *member) error {
	patience := ctx
	if s.end != nil {
		var cancel context.CancelFunc
		patience, cancel = context.WithTimeout(ctx, checkInterval)
		defer cancel()
	}
	var trouble []kgo.FetchError
	s.queue, trouble = m.poll(patience)
	for _, t := range trouble {
		_, ofGroup := errors.AsType[*kgo.ErrGroupSession](t.Err)
		_, ofNetwork := errors.AsType[net.Error](t.Err)
		switch err := t.Err; {
		case isAny(err, context.Canceled, context.DeadlineExceeded):
		case errors.Is(err, kerr.FencedInstanceID):
			// franz-go would stay fenced for ever, and so would the rightful task if a zombie had come last.
			s.task.Logger().Warn().Str("group", s.Group).Msg("another process took this task's seat in the group")
			s.member.Store(nil)
			m.close()
			rest(ctx, fencedRest)
			return nil
		case errors.Is(err, kerr.OffsetOutOfRange):
			return fmt.Errorf("%s/%d no longer has the records that group %q was to read next; %s", t.Topic, t.Partition, s.Group, adviceOnRange)
		case hopeless(err) || errors.Is(err, kerr.UnknownTopicID) || !ofGroup && !ofNetwork && !kerr.IsRetriable(err) && !errors.Is(err, io.EOF):
			return fmt.Errorf("cannot read topic %q as group %q at %s: %w", s.Topic, s.Group, s.topic.brokers, err)
		case err.Error() != s.complaint:
			s.complaint = err.Error()
			s.task.Logger().Warn().Err(err).Msg("cannot read for now")
		}
	}
	return nil
}

// take emits a record, unless it is a transaction's marker or beyond the end.
func (s *spout) take(from *reading, record *kgo.Record, out *runtime.SpoutCollector) error {
	end := int64(math.MaxInt64)
	if s.end != nil {
		end = s.end.offsets[from.number]
	}
	if record.Offset >= end || record.Attrs.IsControl() {
		return from.skipTo(min(record.Offset+1, end))
	}
	err := from.skipTo(record.Offset)
	if err != nil {
		return err
	}
	var digits [20]byte
	id := from.idPrefix + string(strconv.AppendInt(digits[:0], record.Offset, 10))
	if origin := originOf(record); origin.IsValid() || len(s.direct) > 0 || s.Stream != "" && s.Stream != runtime.DefaultStream {
		_, err = out.Send(runtime.Message{
			ID: id, Values: []any{text(record.Key), text(record.Value)}, Origin: origin,
			Stream: s.Stream, Task: s.nextDirect(), Partition: from.Partition, Offset: record.Offset,
		})
	} else {
		err = from.Emit(id, record.Offset, text(record.Key), text(record.Value))
	}
	if err != nil {
		return fmt.Errorf("cannot emit %s: %w", id, err)
	}
	from.next = record.Offset + 1
	return nil
}

// skipTo records that the partition has nothing before an offset, so that the gap is committed and never blamed.
func (r *reading) skipTo(offset int64) error {
	if offset <= r.next {
		return nil
	}
	r.next = offset
	return r.Fetched(offset, 0)
}

// text needs no copy, since nothing writes to a fetched record.
func text(data []byte) any {
	if data == nil {
		return nil
	}
	return unsafe.String(unsafe.SliceData(data), len(data))
}

func (s *spout) nextDirect() int {
	if len(s.direct) == 0 {
		return 0
	}
	s.turn++
	return s.direct[s.turn%len(s.direct)]
}

func (s *spout) Commit(ctx context.Context, positions []runtime.Position) error {
	m := s.member.Load()
	if m == nil {
		return errors.New("the task has no seat in its group")
	}
	return m.commit(ctx, positions)
}

// Close keeps the seat for a successor, which then needs no rebalance.
func (s *spout) Close() error {
	if m := s.member.Load(); m != nil && s.task.RunEnded() {
		m.giveUpSeat()
	} else if m != nil {
		m.close()
	}
	s.topic.close()
	return nil
}
