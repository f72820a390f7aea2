package kafka

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/stormproof/stormproof/runtime"
)

// While the broker is down, the bolt goes on taking tuples, since it can extend only the
// timeouts of those that it holds. These bound it where max_pending does not.
const (
	mostHeld      = 1 << 20
	mostHeldBytes = 1 << 30
)

type bolt struct {
	Sink
	task     *runtime.Task
	topic    *topic
	producer client
	// sifter writes only the suspects, so that no other record gets into their batches.
	sifter client
	keeper sync.WaitGroup

	mu   sync.Mutex
	held map[*write]struct{}
	// again has the writes that franz-go gave up on through no fault of the record.
	again []*write
	// suspects were refused, perhaps for another record's sake.
	suspects  []*write
	suspected chan struct{}
}

// write is an input on its way to the broker.
type write struct {
	in         *runtime.Tuple
	out        *runtime.Collector
	key, value []byte
}

func (b *bolt) Open(task *runtime.Task) (err error) {
	b.task, b.held, b.suspected = task, map[*write]struct{}{}, make(chan struct{}, 1)
	if b.producer, err = b.newProducer(); err != nil {
		return err
	}
	if b.sifter, err = b.newProducer(); err != nil {
		b.producer.close()
		return err
	}
	if b.topic, err = watchTopic(task, b.Cluster, b.Topic, func() string { return "" }); err != nil {
		b.producer.close()
		b.sifter.close()
		return err
	}
	b.keeper.Go(b.keep)
	b.keeper.Go(b.siftSuspects)
	return nil
}

func (b *bolt) newProducer() (client, error) {
	// With the spans ahead of each request, no crash leaves a record in the topic that they cannot account for.
	return b.Cluster.connect(b.task, b.task.FlushSpans,
		kgo.DefaultProduceTopic(b.Topic), kgo.RequiredAcks(kgo.AllISRAcks()), kgo.UnknownTopicRetries(-1),
		kgo.ProducerLinger(0), kgo.MaxBufferedRecords(mostHeld), kgo.MaxBufferedBytes(mostHeldBytes),
	)
}

func (b *bolt) Execute(in *runtime.Tuple, out *runtime.Collector) (err error) {
	if in.IsTick() {
		return nil
	}
	w := &write{in: in, out: out}
	if w.key, err = bytesOf(in, "key"); err != nil {
		return err
	}
	if w.value, err = bytesOf(in, "value"); err != nil {
		return err
	}
	b.mu.Lock()
	b.held[w] = struct{}{}
	b.mu.Unlock()
	b.send(w)
	return nil
}

func bytesOf(in *runtime.Tuple, field string) ([]byte, error) {
	value, err := runtime.Field[any](in, field)
	switch value := value.(type) {
	case nil:
		return nil, err
	case string:
		return []byte(value), nil
	case []byte:
		return append([]byte{}, value...), nil // which is never a null
	}
	return json.Marshal(value)
}

func (w *write) record() *kgo.Record {
	return &kgo.Record{Key: w.key, Value: w.value, Headers: headersFor(w.in.Context())}
}

func (b *bolt) send(w *write) {
	b.producer.Produce(b.task.Context(), w.record(), func(_ *kgo.Record, err error) {
		if isRefusal(err) {
			b.suspect(w)
		} else {
			b.answer(w, err)
		}
	})
}

func isRefusal(err error) bool {
	return err != nil && isAny(err, kerr.MessageTooLarge, kerr.RecordListTooLarge, kerr.InvalidRecord, kerr.InvalidTimestamp)
}

func (b *bolt) answer(w *write, err error) {
	if err != nil && b.task.Context().Err() != nil {
		return // its message is replayed
	}
	refused := isRefusal(err)
	b.mu.Lock()
	if err == nil || refused {
		delete(b.held, w)
	} else {
		b.again = append(b.again, w)
	}
	first := len(b.again) == 1
	b.mu.Unlock()
	switch {
	case err == nil:
		w.out.Ack(w.in)
	case refused:
		w.out.Fail(w.in, fmt.Sprintf("topic %q does not take the record: %v", b.Topic, err))
	case hopeless(err):
		b.task.Abort(fmt.Errorf("cannot write to topic %q at %s: %w", b.Topic, b.topic.brokers, err))
	case first:
		b.task.Logger().Warn().Err(err).Msg("cannot write for now")
	}
}

// keep sees that waiting for the broker uses up none of a message's attempts.
func (b *bolt) keep() {
	interval := time.Second
	if timeout := b.task.Timeout(); timeout > 0 {
		interval = min(interval, timeout/4)
	}
	for rest(b.producer.Context(), interval) {
		b.mu.Lock()
		held, again := slices.Collect(maps.Keys(b.held)), b.again
		b.again = nil
		b.mu.Unlock()
		for _, w := range held {
			w.out.ExtendTimeout(w.in)
		}
		for _, w := range again {
			b.send(w)
		}
	}
}

func (b *bolt) Close() error {
	b.producer.close()
	b.sifter.close()
	b.keeper.Wait()
	b.topic.close()
	return nil
}
